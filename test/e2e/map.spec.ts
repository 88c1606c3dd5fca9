import { pair } from '../../src/core/axes';
import { COLOUR_TABLES } from '../../src/app/map/colour-scale';
import { expect, test } from '../support/browser';
import { writeResults } from '../support/synthetic-results';
import { MapPage } from '../support/map-page';

const getVikColour = (entry: number) => [...COLOUR_TABLES.vik.subarray(4 * entry, 4 * entry + 3)];

test('a result layer shows each cell in the colour of its value, on screen and in a PNG', async ({
  app,
  page,
}, { outputDir }) => {
  const map = new MapPage(app);
  // Wider than one texture: 1 px on the left, 3 px from the second texture on, and a weak strip.
  const getOffset = (row: number, column: number) =>
    row < 200 ? undefined : pair(0, column < 1024 ? 1 : 3);
  await map.openResults(await writeResults(outputDir, pair(601, 1301), getOffset));
  await map.showOnly('Range offset');
  const settings = await map.openLayerSettings('Range offset');
  await app.fill('Opacity', 100);
  await app.fill('Lower bound', -4);
  await app.fill('Upper bound', 4.02);

  await expect(
    app.section('Legend').getByRole('figure', { name: 'Range offset: −4 to 4.02 px' }),
  ).toBeVisible();
  expect(await map.readColour(0.5, 0.5)).toEqual(getVikColour(159));
  expect(await map.readColour(0.9, 0.5)).toEqual(getVikColour(223));
  expect(await map.readColour(0.5, 0.3)).toEqual(await map.readColour(0.5, 0.1));
  await map.movePointerTo(0.9, 0.5);
  expect(await map.getReading('Range offset')).toBe(3);
  await map.movePointerTo(0.5, 0.3);
  await expect(app.section('Under the pointer')).toContainText('Status weak');

  const png = await map.decode((await app.export(/^PNG/)).bytes);
  const box = (await map.surface.boundingBox())!;
  const getColour = (pixel: number) => [...png.data.subarray(4 * pixel, 4 * pixel + 3)];
  expect(getColour(Math.round(box.height / 2) * png.width + Math.round(0.9 * png.width))).toEqual(
    getVikColour(223),
  );
  const strip = Array.from({ length: (png.height - box.height) * png.width }, (_, index) =>
    getColour(box.height * png.width + index).join(),
  );
  expect(strip).toEqual(
    expect.arrayContaining([getVikColour(10).join(), getVikColour(255).join()]),
  );

  await settings.getByRole('button', { name: 'Full range' }).click();
  await expect(app.field('Lower bound')).toHaveValue('-3');
  await settings.getByRole('slider', { name: 'Upper bound' }).press('ArrowLeft');
  await expect(settings.getByRole('button', { name: 'Pin the upper bound' })).toHaveAttribute(
    'aria-pressed',
    'true',
  );
  await page.keyboard.press('8');
  await expect(app.section('Legend').getByRole('figure', { name: 'Status' })).toContainText('weak');

  await app.expectAccessible();
});
