import { writeFile } from 'node:fs/promises';
import { pair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import type { AppPage } from '../support/app-page';
import { expect, test } from '../support/browser';
import { writePair } from '../support/simulated';

async function findMenuItem(app: AppPage, name: string) {
  await app.button('Paste, copy, save or load').click();
  return app.page.getByRole('menuitem', { name });
}

test('metadata is pasted, edited, copied, saved and exported', async ({ app, page }, testInfo) => {
  const scene = simulatePair({ size: pair(256), offset: pair(1), coherence: 0.9 });
  for (let index = 0; index < 70 * 256; index++) scene.reference.set([-9999, 0], 2 * index);
  await app.openPair(await writePair(testInfo.outputPath(), scene));
  await (await findMenuItem(app, 'Paste a command line')).click();
  await app
    .field('Command')
    .fill(
      '--spacing 14,2.3 --incidence 39 --reference-date 2022-04-14 --secondary-date 2022-04-26',
    );
  await app.button('Apply').click();
  await expect(app.slot('Secondary')).toContainText('2022-04-26 · 14 × 2.3 m · 39°');

  await app.button('Edit the reference’s date and spacing').click();
  await page.getByLabel('Time', { exact: true }).fill('10:22');
  await app.fill('No-data', -9999);
  await page.screenshot({ path: testInfo.outputPath('metadata-editor.png') });
  await app.expectAccessible();
  await page.keyboard.press('Escape');
  await expect(app.slot('Reference')).toContainText('2022-04-14 10:22');

  await (await findMenuItem(app, 'Copy as a command')).click();
  await expect(app.field('Command')).toHaveValue(
    /--spacing 14,2\.3 --incidence 39 --reference-date 2022-04-14T10:22:00Z --secondary-date 2022-04-26 --nodata -9999/,
  );
  await page.keyboard.press('Escape');

  const saved = await app.download(await findMenuItem(app, 'Save parameters'));
  await writeFile(testInfo.outputPath(saved.name), saved.bytes);
  await app.button('Edit the reference’s date and spacing').click();
  await app.fill('Incidence', 20);
  await page.keyboard.press('Escape');
  await app.pick(await findMenuItem(app, 'Load parameters'), testInfo.outputPath(saved.name));
  await expect(app.slot('Reference')).toContainText('39°');

  await app.run();
  await page.getByRole('combobox', { name: 'Unit' }).selectOption('m/day');
  await expect(app.section('Units')).toContainText('over 12 days');
  const summary = JSON.parse((await app.export(/^Run summary/)).bytes.toString());
  expect(summary.unitBasis).toMatchObject({ incidenceDegrees: 39, intervalDays: 12 });
  expect(summary.counts).toMatchObject({ 'no-data': 2, ok: 2 });
});
