import { writeFileSync } from 'node:fs';
import { pair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import { expect, test } from '../support/browser';
import { InspectorPage } from '../support/inspector-page';
import { writePair } from '../support/simulated';

test('a dropped mask applies to pins, is undone, and is kept through a reload', async ({
  app,
  page,
}, info) => {
  const scene = simulatePair({ size: pair(128, 192), offset: pair(1.25, -1.5) });
  const inspector = new InspectorPage(app);
  await app.setPairs({ Window: 24, Search: 4 });
  await app.openPair(await writePair(info.outputPath(), scene));
  await inspector.addPin(pair(64, 40));
  const path = info.outputPath('lake.geojson');
  const ring = [
    [-1, -1],
    [48, -1],
    [48, 128],
    [-1, 128],
  ];
  writeFileSync(path, JSON.stringify({ type: 'Polygon', coordinates: [ring] }));

  const section = await app.expandSection('Mask');
  await section.getByText('Drop a raster').scrollIntoViewIfNeeded();
  await app.drop([path], section.getByText('Drop a raster'));
  await expect(section).toContainText('25% of the reference');
  await expect(inspector.selected).toContainText('The centre of the window is masked.');
  await app.button('Undo').click();
  await expect(inspector.selected).toContainText('Sigma');
  await app.button('Redo').click();
  await expect(inspector.selected).toContainText('The centre of the window is masked.');

  await expect(app.button('Project')).toHaveAccessibleDescription(/is kept/);
  await page.reload();
  await expect(await app.expandSection('Mask')).toContainText('lake.geojson');
});
