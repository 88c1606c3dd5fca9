import { pair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import { expect, test } from '../support/browser';
import { InspectorPage } from '../support/inspector-page';
import { blockGpu } from '../support/page-workers';
import { writePair } from '../support/simulated';

test('a pinned window follows the parameters, and a failed one offers a fix', async ({
  app,
}, info) => {
  const scene = simulatePair({ size: pair(192, 256), offset: pair(1.25, -3.5) });
  const inspector = new InspectorPage(app);
  await app.setPairs({ Window: pair(32, 41), Search: 6 });
  await app.openPair(await writePair(info.outputPath(), scene));
  await expect(inspector.pins).toHaveCount(3);

  await inspector.addPin(pair(90, 120));
  const offset = await inspector.read('Offset');
  expect(offset.azimuth).toBeCloseTo(1.25, 1);
  expect(offset.range).toBeCloseTo(-3.5, 1);
  await expect(inspector.selected.getByRole('figure')).toHaveText([
    'Reference 32 × 41',
    'Secondary 44 × 53',
    'Correlation ±6 px',
    /^Peak/,
  ]);

  await app.fill('Search, range', 3);
  await expect(inspector.selected).toContainText('The peak lies on the boundary of the search');
  await app.button('Widen the search to 6 × 6').click();
  expect(await inspector.read('Offset')).toEqual(offset);
  expect(await inspector.centre()).toEqual(pair(90, 120));
  await expect(app.section('Compare pins').getByRole('row', { name: /ok$/ })).toHaveCount(4);

  await test.step('a stale preview keeps the contrast of its text', async () => {
    await blockGpu(app.page);
    await app.fill('Search, range', 7);
    await expect(inspector.selected.locator('canvas').first()).toHaveCSS('opacity', '0.45');
    await app.expectAccessible();
    await app.page.screenshot({ path: info.outputPath('stale-preview.png') });
  });
});
