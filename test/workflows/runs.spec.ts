import { writeFile } from 'node:fs/promises';
import { computeArea, pair } from '../../src/core/axes';
import { createIsceRaster } from '../../src/io/writers/isce-raster';
import { simulatePair } from '../../src/simulate/simulate';
import { AppPage } from '../support/app-page';
import { expect, test } from '../support/browser';
import { QualityPage } from '../support/quality-page';
import { writePair } from '../support/simulated';

/** Offsets of (1.25, -0.5), with a lake in the first columns. */
async function runSmallPair(app: AppPage): Promise<void> {
  const coherence = (_: number, column: number) => (column < 100 ? 0 : 0.8);
  const simulated = simulatePair({ size: pair(256, 384), offset: pair(1.25, -0.5), coherence });
  await app.openPair(await writePair(test.info().outputPath('images'), simulated));
  await app.setPairs({ Window: 32, Search: 4, Skip: 32 });
  await app.run();
}

async function saveAll(files: readonly { name: string; bytes: Uint8Array }[]): Promise<string[]> {
  const paths = files.map(({ name }) => test.info().outputPath(name));
  await Promise.all(files.map(({ bytes }, index) => writeFile(paths[index], bytes)));
  return paths;
}

test('runs are filtered, kept and compared', async ({ app, page }) => {
  const quality = new QualityPage(app);
  await runSmallPair(app);

  await test.step('thresholds are visible and reversible, and never change the raw offsets', async () => {
    const raw = await app.exportOffsets();

    const filters = await quality.open('Filters');
    const untouched = await filters.getByText(/windows kept/).innerText();
    await expect(quality.readRemovedCount('Significance')).toHaveText(/^(1|2)\d$/);
    await app.fill('Significance threshold', 0);
    await expect(quality.readRemovedCount('Significance')).toHaveText('0');
    await app.fill('SNR threshold', 1e6);
    await expect(quality.switch('SNR filter')).toBeChecked();
    await expect(filters).toContainText('0 of 60 windows kept');
    expect(await app.exportOffsets()).toEqual(raw);

    await app.button('Clear filters, regions and corrections').click();
    await expect(filters).toContainText(untouched);
    expect([...(await app.exportIsce()).keys()].join()).not.toContain('filtered');
  });

  await test.step('runs keep their parameters, and are compared by swipe and by difference', async () => {
    await app.setPairs({ Window: 48, Skip: 24 });
    await app.run();

    await app.showTab('Runs');
    await quality.choose('Compare with', 'Run 1');
    await expect(page.getByRole('slider', { name: 'Swipe between Run 2 and Run 1' })).toBeVisible();
    expect(await quality.row('Parameters that differ', 'Window')).toEqual([48, 32]);
    await page.getByRole('radiogroup', { name: 'Comparison' }).getByText('Difference').click();
    expect(await quality.row(/^Run 2 − Run 1/, 'Median, px')).toEqual([
      expect.closeTo(0, 1),
      expect.closeTo(0, 1),
    ]);
    await app.expectAccessible();

    await app.button('Delete Run 1').click();
    await expect(page.getByRole('table', { name: /^Run 2 − Run 1/ })).toBeHidden();
    await app.button('Undo').and(page.getByRole('main').getByRole('button')).click();
    await expect(page.getByRole('radio', { name: 'Run 1' })).toBeChecked();
    await app.button('Restore the parameters of Run 1').click();
    await expect(app.field('Window, azimuth')).toHaveValue('32');
  });
});

test('a run is neither shown over nor compared with other images of its size', async ({
  app,
  page,
}) => {
  const quality = new QualityPage(app);
  await runSmallPair(app);
  await app.run();
  await app.showTab('Runs');
  await quality.choose('Compare with', 'Run 1');
  await page.getByRole('radiogroup', { name: 'Comparison' }).getByText('Difference').click();

  const other = simulatePair({ size: pair(256, 384), offset: pair(-2, 2), coherence: 0.9 });
  await app.openPair(await writePair(test.info().outputPath('others'), other));
  await app.run();
  await app.showTab('Runs');
  await expect(app.section('Compare')).toContainText('Run again with other parameters');
  await expect(page.getByRole('radio', { name: 'Run 1' })).toBeDisabled();
  await app.button('Delete Run 1').click();
  await app.button('Undo').and(page.getByRole('main').getByRole('button')).click();
  await expect(page.getByRole('radio', { name: 'Run 1' })).not.toBeChecked();
  await expect(page.getByRole('radio', { name: 'Run 3' })).toBeChecked();
});

test('exported results open as a run without their images, and names stay text in the report', async ({
  app,
  page,
  browser,
  appUrl,
}) => {
  await runSmallPair(app);
  const files = [...(await app.exportIsce())].map(([name, bytes]) => ({ name, bytes }));
  const paths = await saveAll(files);
  await page.close();

  const fresh = new AppPage(await browser.newPage());
  const quality = new QualityPage(fresh);
  await fresh.page.goto(appUrl);
  await fresh.showTab('Runs');
  await fresh.pick(fresh.button('Open results'), paths);
  await expect(fresh.page.getByRole('list', { name: 'Stored runs' })).toContainText(
    'window 32 · search 4',
  );
  const name = '<img src=x onerror="alert(1)"> & </title>';
  await fresh.button('Rename offset').click();
  await fresh.fill('Name of the run', name);
  await quality.open('Stable ground');
  const medians = await quality.row(/^Unmarked ground/, 'Median, px');
  expect(medians).toEqual([expect.closeTo(1.25, 1), expect.closeTo(-0.5, 1)]);

  const report = (await fresh.export(/^HTML report/)).bytes.toString();
  expect(report).not.toMatch(/<script|(src|href)="(?!data:)/);
  await fresh.page.goto('about:blank');
  await fresh.page.setContent(report);
  await expect(fresh.page.getByRole('heading', { level: 1 })).toContainText(name);
  await expect(fresh.page.getByRole('img', { name: /^Map of/ })).toHaveCount(6);
  expect(await quality.row(/^Unmarked ground/, 'Median, px')).toEqual(medians);
  expect(await quality.row('Parameters', 'Window')).toEqual([32]);
  await fresh.page.close();
});

test('a million windows open from files, and filter', async ({ app }) => {
  const quality = new QualityPage(app);
  const size = pair(1000);
  const snr = new Float32Array(computeArea(size)).map((_, index) => 1 + (index % 100));
  const offsets = {
    name: 'offset',
    unit: 'pixels',
    values: new Float32Array(computeArea(size)).fill(0.5),
  };
  const zeros = { ...offsets, values: new Float32Array(computeArea(size)) };
  const files = [
    ...createIsceRaster('dense.bip', size, [offsets, offsets]),
    ...createIsceRaster('dense_gross.bip', size, [zeros, zeros]),
    ...createIsceRaster('dense_cov.bip', size, [offsets, offsets, offsets]),
    ...createIsceRaster('dense_snr.bip', size, [{ name: 'SNR', unit: '', values: snr }]),
  ];
  await app.drop(await saveAll(files));
  await expect(app.page.getByText('Opened dense')).toBeVisible();

  await quality.open('Filters');
  await app.fill('SNR threshold', 11);
  await expect(quality.readRemovedCount('SNR')).toHaveText('100,000');
});
