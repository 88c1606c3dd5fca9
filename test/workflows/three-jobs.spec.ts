import { readFile, writeFile } from 'node:fs/promises';
import { AXES, pair, mapAxes, type AxisPair } from '../../src/core/axes';
import { computeMedian, computeQuantiles } from '../../src/core/statistics';
import { FAULT, FAULT_TRACE } from '../../src/simulate/fault-scene';
import { GLACIER, computeGlacierOffset } from '../../src/simulate/glacier-scene';
import { simulatePair, type Scene } from '../../src/simulate/simulate';
import type { AppPage } from '../support/app-page';
import { expect, test } from '../support/browser';
import { driftscope } from '../support/driftscope';
import { QualityPage } from '../support/quality-page';
import { writePair } from '../support/simulated';

async function openScene(app: AppPage, scene: Scene) {
  const images = await writePair(test.info().outputPath('images'), simulatePair(scene));
  await app.openPair(images);
  return images;
}

/** Twelve days apart, with pixels that are 4 m square on the ground. */
async function typeMetadata(app: AppPage): Promise<void> {
  for (const [slot, date] of Object.entries({ reference: '2024-07-02', secondary: '2024-07-14' })) {
    await app.button(`Edit the ${slot}’s date and spacing`).click();
    await app.page.getByRole('dialog').getByLabel('Date').fill(date);
    if (slot === 'reference') {
      await app.fill('Azimuth spacing', 4);
      await app.fill('Range spacing', 2);
      await app.fill('Incidence', 30);
    }
    await app.page.keyboard.press('Escape');
    await expect(app.page.getByRole('dialog')).toBeHidden();
  }
}

test('a glaciologist gets the speed of the ice, zeroed on rock', async ({ app }) => {
  const quality = new QualityPage(app);
  const misregistration = pair(0.7, -0.9);
  const offset = (row: number, column: number) =>
    mapAxes((axis) => computeGlacierOffset(row, column)[axis] + misregistration[axis]);
  await openScene(app, { ...GLACIER, offset });
  await typeMetadata(app);
  await app.setPairs({ Window: 40, Search: 10, Skip: 40 });
  await app.run();

  await quality.open('Filters');
  await quality.switch('Median test filter').check();
  await expect(quality.readRemovedCount('Median test')).toHaveText(/^\d+$/);
  await quality.open('Stable ground');
  await quality.draw('Draw a polygon', [
    pair(60, 620),
    pair(60, 1100),
    pair(230, 1100),
    pair(230, 620),
  ]);
  await expect
    .poll(() => quality.row(/^Stable ground/, 'Median, px'))
    .toEqual(AXES.map((axis) => expect.closeTo(misregistration[axis], 1)));

  await app.showTab('Layers');
  await quality.choose('Unit', 'Metres per day');
  await app.page.getByRole('combobox', { name: 'Reference offset' }).selectOption('stable-ground');
  type Row = { row: number; column: number; speed_m_per_day: number | null; zero: string };
  const rows = await quality.exportRows<Row>(/^CSV/);
  expect(rows[0].zero).toContain('stable ground');

  const speeds = rows.flatMap(({ row, column, speed_m_per_day: measured }) => {
    const { azimuth, range } = computeGlacierOffset(row, column);
    return measured === null ? [] : { measured, truth: (Math.hypot(azimuth, range) * 4) / 12 };
  });
  const ice = speeds.filter(({ truth }) => truth > 1);
  expect(ice.length).toBeGreaterThan(120);
  const errors = ice.map(({ measured, truth }) => Math.abs(measured / truth - 1));
  const [usual, nearlyWorst] = computeQuantiles(errors, [0.5, 0.9]);
  expect(usual).toBeLessThan(0.02);
  expect(nearlyWorst).toBeLessThan(0.1);
  const rock = speeds.filter(({ truth }) => truth === 0);
  expect(computeMedian(rock.map(({ measured }) => measured))).toBeLessThan(0.02);
});

test('a geodesist measures the slip of a fault within 5%', async ({ app, page }) => {
  const quality = new QualityPage(app);
  const { through, strike, slipPx } = FAULT_TRACE;
  await openScene(app, FAULT);
  await typeMetadata(app);
  await app.setPairs({ Window: 40, Search: 4, Skip: 40 });
  await app.run();
  await quality.choose('Unit', 'Ground metres');

  await quality.open('Profile');
  const beside = (away: number) =>
    pair(through.azimuth + away * strike.range, through.range - away * strike.azimuth);
  await quality.draw('Draw a line', [beside(-400), beside(330)]);
  await quality.switch('Measure a step').check();
  const slipMetres = 4 * slipPx;
  const [step] = await quality.row(/^Across the line/, 'Step, B − A');
  const [whole] = await quality.row(/^Across the line/, 'Length of the whole step');
  for (const slip of [-step, whole]) expect(Math.abs(slip / slipMetres - 1)).toBeLessThan(0.05);
  expect(Math.abs(Number(await app.field('Step at').inputValue()) - 4 * 400)).toBeLessThan(4 * 40);
  await app.expectAccessible();

  const profile = await quality.exportRows<Record<string, number>>(/^Profile/);
  const offsets = profile.map((row) => row['Across the line, median (m)']);
  expect(Math.sign(offsets[offsets.length - 1] - offsets[0])).toBe(Math.sign(step));

  await page.setContent((await app.export(/^HTML report/)).bytes.toString());
  expect(await quality.row(/^Across the line/, 'Step, B − A')).toEqual([step]);
  await expect(page.getByRole('img', { name: /^Profile from A to B/ })).toBeVisible();
});

test('an engineer finds a misregistration plane within 0.02 px, and removes it', async ({
  app,
}) => {
  const quality = new QualityPage(app);
  const size = pair(640, 896);
  const plane = (row: number, column: number) =>
    pair(0.4 + 6e-4 * row - 3e-4 * column, -1.2 + 2e-4 * row + 9e-4 * column);
  const isLandslide = (row: number, column: number) => row > 380 && column > 560;
  const images = await openScene(app, {
    size,
    offset: (row, column) => (isLandslide(row, column) ? pair(3, 2) : plane(row, column)),
    coherence: (row, column) => (row < 150 && column < 250 ? 0 : 0.8),
  });
  await app.setPairs({ Window: 48, Search: 6, Skip: 40 });
  await app.run();

  await quality.open('Ramp correction');
  await quality.choose('Fit', 'Plane');
  const [constant, byRow, byColumn] = await Promise.all(
    ['Constant, px', '× row', '× column'].map((term) => quality.row(/^Fit/, term)),
  );
  const corners: AxisPair[] = [pair(0), pair(0, size.range), pair(size.azimuth, 0), size];
  for (const { azimuth: row, range: column } of corners) {
    AXES.forEach((axis, at) => {
      const fitted = constant[at] + byRow[at] * row + byColumn[at] * column;
      expect(Math.abs(fitted - plane(row, column)[axis])).toBeLessThan(0.02);
    });
  }

  const landslide = test.info().outputPath('landslide.geojson');
  const ring = [
    [530, 350],
    [900, 350],
    [900, 650],
    [530, 650],
    [530, 350],
  ];
  await writeFile(landslide, JSON.stringify({ type: 'Polygon', coordinates: [ring] }));
  await quality.open('Stable ground');
  await quality.choose('Mark ground as', 'Excluded');
  await quality.loadGeoJson(landslide, 'pixels');
  await expect(app.section('Filters')).toContainText(/\d+ excluded/);
  await quality.switch('Subtract the fit').check();
  await app.expectAccessible();

  const files = await app.exportIsce();
  const listValues = (name: string) => new Float32Array(files.get(name)!.slice().buffer);
  const listSizes = (name: string) => listValues(name).map(Math.abs);
  expect(computeQuantiles(listSizes('offset_filtered.bip'), [0.9])[0]).toBeLessThan(0.04);
  expect(computeMedian(listSizes('offset.bip'))).toBeGreaterThan(0.3);
  const summary = new TextDecoder().decode(files.get('offset.json'));
  expect(summary).toContain('"name": "landslide"');
  expect(summary).toContain('"subtract": true');

  await test.step('the command line takes the same steps from the saved parameters', async () => {
    await app.showTab('Setup');
    await app.button('Paste, copy, save or load').click();
    const saved = await app.download(app.page.getByRole('menuitem', { name: 'Save parameters' }));
    const [params, output] = [saved.name, 'batch'].map((name) => test.info().outputPath(name));
    await writeFile(params, saved.bytes);
    const inputs = ['-r', images.reference[0], '-s', images.secondary[0], '--params', params];
    expect(await driftscope(['run', ...inputs, '--op', output])).toMatchObject({ code: 0 });
    const batch = new Float32Array(new Uint8Array(await readFile(`${output}_filtered.bip`)).buffer);
    expect([...batch]).toEqual(
      Array.from(listValues('offset_filtered.bip'), (value) =>
        Number.isNaN(value) ? NaN : expect.closeTo(value, 3),
      ),
    );
  });
});
