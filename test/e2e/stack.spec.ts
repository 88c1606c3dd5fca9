import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import { expect, test } from '../support/browser';
import { writeImage } from '../support/simulated';

const DAYS = ['20240102', '20240114', '20240126', '20240207'];
const STEP_PX = pair(0.5, -0.75);

test('a dropped directory becomes a time series, which survives a reload', async ({
  app,
  page,
}, info) => {
  const [directory, size] = [info.outputPath('dates'), pair(128, 160)];
  for (const [index, day] of DAYS.entries()) {
    const offset = pair(index * STEP_PX.azimuth, index * STEP_PX.range);
    const { secondary } = simulatePair({ size, offset, coherence: 0.95 });
    await writeImage(directory, `${day}.slc`, secondary, size);
    if (index === 1) await writeImage(directory, `repeat_${day}.slc`, secondary, size);
  }
  await writeFile(join(directory, '20240219.tif'), 'II*\0 truncated');
  await page.goto('./#window=32,32&search=6,6&skip=32,32&method=precise');
  await app.drop([directory]);
  await expect(app.section('Left out')).toContainText('repeat_20240114.slc repeats the date');
  await expect(app.section('Left out')).toContainText('20240219.tif');

  const longPair = app
    .section('Network plot')
    .getByRole('button', { name: /^2024-01-02 → 2024-02-07/ });
  await longPair.press('Delete');
  await expect(app.section('Run')).toContainText('5 pairs');
  await app.run();
  await app.section('Time series').getByRole('figure').waitFor();
  await page.getByRole('application', { name: 'Map' }).click({ position: { x: 350, y: 85 } });
  const figure = app.section('Time series').getByRole('figure', { name: /from 5 of 5 pairs$/ });
  await expect(figure).toBeVisible();
  await expect(app.section('Time series').getByRole('combobox')).toHaveValue('pin 0');
  await app.expectAccessible();
  await page.screenshot({ path: info.outputPath('stack.png') });

  async function readPinSeries() {
    const { bytes } = await app.download(app.button('Save the series of pins and points as CSV'));
    const rows = bytes
      .toString()
      .split('\n')
      .filter((line) => line.startsWith('"Pin 2"'));
    return rows.map((line) => line.split(',').slice(4, 6).map(Number));
  }
  const series = await readPinSeries();
  expect(series).toHaveLength(DAYS.length);
  for (const [index, [azimuth, range]] of series.entries()) {
    expect(azimuth).toBeCloseTo(index * STEP_PX.azimuth, 1);
    expect(range).toBeCloseTo(index * STEP_PX.range, 1);
  }

  await expect(app.button('Project')).toHaveAccessibleDescription(
    'Your work is kept in this browser',
  );
  await page.reload();
  await expect(figure).toBeVisible();
  await expect(longPair).toHaveAccessibleName(/dropped$/);
  expect(await readPinSeries()).toEqual(series);
});
