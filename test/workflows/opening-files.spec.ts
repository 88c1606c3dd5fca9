import { mkdir, rm, symlink, truncate, utimes } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import { expect, test } from '../support/browser';
import { writeImage, writePair } from '../support/simulated';

const scene = simulatePair({ size: pair(128) });

const write = (name: string, directory = '') =>
  writeImage(test.info().outputPath(directory), name, scene.reference, scene.size);

test('files come in any order, and dates order the pair', async ({ app }) => {
  const [later, laterHeader] = await write('a_20240114.slc');
  const [earlier, earlierHeader] = await write('b_20240102.slc');
  await app.drop([later]);
  await expect(app.section('Images')).toContainText('a_20240114.slc has no sidecar');
  await app.drop([earlierHeader]);
  await expect(app.section('Images')).toContainText(/needs b_20240102.*missing/);
  await app.drop([laterHeader]);
  await expect(app.slot('Reference')).toContainText('2024-01-14');
  await app.drop([earlier]);
  await expect(app.slot('Reference')).toContainText('2024-01-02');
  await expect(app.slot('Secondary')).toContainText('2024-01-14');
  await expect(app.section('Images')).not.toContainText(/sidecar|missing/);
});

test('a directory of three dates gives a stack, of which any pair can be selected', async ({
  app,
  page,
}) => {
  // With equal names, samples and modification times, only the dates tell the images apart.
  for (const day of ['20240102', '20240114', '20240126']) {
    const [raster] = await write('merged.slc', `stack/${day}`);
    await utimes(raster, 1e9, 1e9);
  }
  await app.drop([test.info().outputPath('stack')]);
  await page.getByRole('button', { name: /^2024-01-02 → 2024-01-26/ }).press('Enter');
  await app.showTab('Setup');
  await expect(app.slot('Reference')).toContainText('2024-01-02');
  await expect(app.slot('Secondary')).toContainText('2024-01-26');
  await app.button('More ways to open').click();
  await page.getByRole('menuitem', { name: 'Choose among the images found…' }).click();
  const chooser = page.getByRole('dialog', { name: 'Choose the images' });
  await chooser.getByRole('radio', { name: 'Reference: merged.slc, 2024-01-14' }).check();
  await app.expectAccessible();
  await chooser.getByRole('button', { name: 'Open', exact: true }).click();
  await expect(app.slot('Reference')).toContainText('2024-01-14');
});

test('a headerless raster is described in a form, and its metadata typed in', async ({
  app,
  page,
}) => {
  const [raster, header] = await write('bare.dat');
  await rm(header);
  await app.drop([raster], app.slot('Secondary'));
  await app.button('Enter its layout').click();
  await app.fill('Width', 100);
  await expect(page.getByRole('dialog')).toContainText('not a whole number of 100-sample');
  await app.fill('Width', 128);
  await app.expectAccessible();
  await app.button('Open').click();
  await expect(app.slot('Secondary')).toContainText('128 × 128');

  await app.button('Edit the secondary’s date and spacing').click();
  await page.getByLabel('Date', { exact: true }).fill('2024-03-05');
  await app.fill('Azimuth spacing', 14);
  await app.fill('Range spacing', '2,3');
  await app.fill('Incidence', 39);
  await expect(app.slot('Secondary')).toContainText('2024-03-05 · 14 × 2.3 m · 39°');
});

test('a directory of symbolic links is explained, and the links themselves open', async ({
  app,
  page,
}) => {
  const directory = test.info().outputPath('links');
  await mkdir(directory, { recursive: true });
  const files = await write('linked.slc');
  const links = files.map((path) => join(directory, basename(path)));
  await Promise.all(files.map((path, index) => symlink(path, links[index])));
  await app.drop([directory]);
  await expect(page.getByRole('alert')).toContainText('Drop the links themselves');
  await app.drop(links);
  await expect(app.slot('Reference')).toContainText('linked.slc');
});

test('bad input is explained, and what was loaded stays', async ({ app, page }) => {
  await app.openPair(await writePair(test.info().outputPath(), scene));
  const cut = await write('<b>cut.slc');
  await truncate(cut[0], 1000);
  await app.chooseFiles(cut, 'Reference');
  await expect(app.section('Images').getByRole('alert')).toContainText(/<b>cut\.slc.*1,000 bytes/);
  await expect(app.slot('Reference')).toContainText('ref.slc');

  await app.fill('Window, azimuth', 200);
  await expect(app.section('Run').getByRole('alert')).toContainText(/200 px.*128 lines.*smaller/);
  await expect(app.button('Run')).toBeDisabled();
  await app.button('Undo').click();
  await expect(app.button('Run')).toBeEnabled();

  await app.fill('Skip, range', '1.5');
  await expect(page.getByText(/Skip, range must be a whole number.*Still using 64/)).toBeVisible();
  await app.field('Skip, range').press('Escape');
  await expect(app.field('Skip, range')).toHaveValue('64');
});

test('images that share name, size and time are still told apart', async ({ app }) => {
  const shifted = simulatePair({ size: pair(128), offset: pair(2, 0) });
  for (const slot of ['reference', 'secondary'] as const) {
    const files = await writeImage(
      test.info().outputPath(slot),
      'merged.slc',
      shifted[slot],
      shifted.size,
    );
    for (const path of files) await utimes(path, 1e9, 1e9);
    await app.drop(files);
  }
  await expect(app.slot('Secondary')).toContainText('merged.slc');
  await app.run();
  expect((await app.exportOffsets()).azimuth[0]).toBeCloseTo(2, 1);
});
