import { pair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import { expect, test as base } from '../support/browser';
import { InspectorPage } from '../support/inspector-page';
import { MapPage } from '../support/map-page';
import { QualityPage } from '../support/quality-page';
import { writePair } from '../support/simulated';

/** The range offset tells the row at which it was measured. */
const offset = (row: number) => pair(1.25, -2 - row / 200);
const scene = simulatePair({ size: pair(256, 320), coherence: 0.9, offset });

const test = base.extend<{ inspector: InspectorPage; map: MapPage }>({
  map: ({ app }, provide) => provide(new MapPage(app)),
  inspector: async ({ app }, provide, info) => {
    await app.setPairs({ Window: 24, Search: 5, Skip: 32 });
    await app.openPair(await writePair(info.outputPath(), scene));
    const inspector = new InspectorPage(app);
    await inspector.settle();
    await provide(inspector);
  },
});

test('pins, result cells and the live patch are used on the map', async ({
  app,
  page,
  map,
  inspector,
}) => {
  await test.step('windows are pinned, dragged, stepped and removed', async () => {
    await map.movePointerTo(0.7, 0.35);
    await page.mouse.down();
    await page.mouse.up();
    await expect(inspector.pins).toHaveCount(4);
    const clicked = await inspector.centre();

    await map.drag([0.7, 0.35], [0.85, 0.65]);
    const dragged = await inspector.centre();
    expect(dragged.azimuth - clicked.azimuth).toBeGreaterThan(80);
    expect((await inspector.read('Offset')).range).toBeCloseTo(offset(dragged.azimuth).range, 1);

    await page.keyboard.press('ArrowLeft');
    expect(await inspector.centre()).toEqual({ ...dragged, range: dragged.range - 32 });
    await page.keyboard.press('Delete');
    await expect(inspector.pins).toHaveCount(3);

    await app.button('Spread pins over the scene').click();
    await expect(inspector.pins).toHaveCount(16);
    await expect(app.button('Pin a window by position')).toBeDisabled();
    await app.button('Restore').click();
    await expect(inspector.pins).toHaveCount(3);
  });

  await test.step('a result cell opens in the inspector with the run’s numbers', async () => {
    await app.run();
    await map.showOnly('Range offset');
    await map.movePointerTo(0.7, 0.35);
    const shown = await map.value('Range offset');
    await page.mouse.down();
    await page.mouse.up();
    await expect(inspector.selected).toContainText('Result cell');
    expect(Math.abs((await inspector.read('Offset')).range - shown)).toBeLessThan(0.006);

    const { azimuth } = await inspector.centre();
    await page.keyboard.press('ArrowDown');
    expect((await inspector.centre()).azimuth).toBe(azimuth + 32);

    const closer = await app.expandSection('Diagnostics');
    for (const name of [
      'Flicker',
      /error ellipse/,
      /along azimuth/,
      'Reference, stored',
      'Secondary, deramped',
    ]) {
      await expect(closer.getByRole('figure', { name })).toBeVisible();
    }
    await expect(closer).toContainText('Second-best peak');
    await inspector.settle();
    await expect(closer.locator('[aria-busy=true]')).toHaveCount(0);
    await app.expectAccessible();
  });

  await test.step('the live patch is not drawn on the colour scale of a corrected run', async () => {
    const quality = new QualityPage(app);
    await quality.open('Ramp correction');
    await quality.choose('Fit', 'Plane');
    await quality.switch('Subtract the fit').check();
    await map.openLayerSettings('Range offset');
    const bound = async () => Number(await app.field('Upper bound').inputValue());
    await expect.poll(bound).toBeLessThan(0.2);
    await map.surface.press('p');
    await expect.poll(bound).toBeGreaterThan(2);
    await expect(app.section('Run')).toContainText('raw offsets while the live patch is on');
    await map.surface.press('p');
    await expect.poll(bound).toBeLessThan(0.2);
  });
});

test('the live patch, a sweep, a suggestion and a preset lead to parameters', async ({
  app,
  page,
  map,
  inspector,
}) => {
  const tuning = await app.expandSection('Tuning');
  const plain = await map.readColour(0.7, 0.35);
  await tuning.getByRole('switch', { name: 'Live patch' }).check();
  await expect(tuning.getByRole('status')).toHaveText(/^(\d+) of \1 windows are good/);
  expect(await map.readColour(0.7, 0.35)).not.toEqual(plain);
  await app.fill('Search, range', 1);
  await expect(tuning.getByRole('status')).toHaveText(/^\d of \d\d windows are good/);
  await app.button('Undo').click();
  await tuning.getByRole('switch', { name: 'Live patch' }).uncheck();

  // `adaptive` adds a halo to every sample window, which makes trials slow on a software adapter.
  await page.getByRole('combobox', { name: 'Method' }).selectOption('precise');
  await app.expandSection('Sweep');
  await app.button('Start the sweep').click();
  await app.button('Apply 48 × 48').click();
  await expect(app.field('Window, range')).toHaveValue('48');
  await tuning.getByRole('figure', { name: 'Precision, px' }).click({ position: { x: 46, y: 40 } });
  await expect(app.field('Window, range')).toHaveValue('16');

  await app.button('Suggest').click();
  await expect(tuning.getByRole('listitem')).toHaveText([
    /^Window 32 × 32/,
    /^Search 6 × 8/,
    /^Skip 16 × 16/,
  ]);
  await expect(app.field('Search, range')).toHaveValue('8');
  await inspector.settle();
  await app.expectAccessible();

  await app.button('Presets').click();
  await page.getByRole('menuitem', { name: 'NISAR' }).click();
  await expect(app.field('Skip, range')).toHaveValue('15');
  await app.button('Undo').click();
  await expect(app.field('Skip, range')).toHaveValue('16');
});
