import { pair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import { expect, test } from '../support/browser';
import { QualityPage } from '../support/quality-page';
import { writePair } from '../support/simulated';

test('a double click runs once, the map switches layers, and a difference is exported', async ({
  app,
  page,
}) => {
  const images = simulatePair({ size: pair(192), offset: pair(1.25, -0.5), coherence: 0.9 });
  await app.openPair(await writePair(test.info().outputPath(), images));
  await app.setPairs({ Window: 32, Search: 4 });
  const layerSwitch = page.getByRole('radiogroup', { name: 'Result layer' });
  await expect(layerSwitch).toBeHidden();
  await app.button('Run').dblclick();
  await expect(app.section('Run')).toContainText('Run 1 finished');
  expect(await app.countMarks('run-start')).toBe(1);

  for (const name of ['Azimuth', 'Range', 'SNR', 'Magnitude']) {
    await layerSwitch.getByText(name).click();
    await expect(layerSwitch.getByRole('radio', { name })).toBeChecked();
    await expect(app.section('Legend').getByRole('figure', { name })).toBeVisible();
    await expect(app.section('Legend').getByRole('figure')).toHaveCount(1);
  }
  await app.expectAccessible();

  await app.run();
  await app.showTab('Runs');
  await new QualityPage(app).choose('Compare with', 'Run 1');
  await page.getByRole('radiogroup', { name: 'Comparison' }).getByText('Difference').click();
  await app.button('Export').click();
  await expect(page.getByRole('menu')).toContainText('Run 2 alone, not the difference');
  const { name, bytes } = await app.download(
    page.getByRole('menuitem', { name: 'Difference as GeoTIFF' }),
  );
  expect(name).toMatch(/^difference.*\.tif$/);
  expect(bytes.toString()).toContain('difference azimuth offset');
  expect((await app.export(/^HTML report/)).bytes.toString()).toContain('Run 2 − Run 1');
});
