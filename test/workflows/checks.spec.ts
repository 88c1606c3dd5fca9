import { pair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import { expect, test } from '../support/browser';
import { QualityPage } from '../support/quality-page';
import { writePair } from '../support/simulated';

test('the health summary leads to a ramp, and the backward check survives a reload', async ({
  app,
  page,
}) => {
  const offset = (row: number) => pair(0.2, row / 400);
  const images = simulatePair({ size: pair(256), offset, coherence: 0.9 });
  await app.openPair(await writePair(test.info().outputPath(), images));
  await app.setPairs({ Window: 32, Search: 4, Skip: 32 });
  await app.run();
  await expect(app.section('Run')).toContainText('The range offsets have a ramp');
  await app.button('Show ramp').click();
  await expect(app.section('Legend').getByRole('figure', { name: 'Range' })).toBeVisible();

  const quality = new QualityPage(app);
  await quality.choose('Fit', 'Plane');
  await expect(app.section('Ramp correction')).toContainText('outside the tolerance of 0.01 px');
  await app.fill('Tolerance', 1);
  await expect(app.section('Ramp correction')).toContainText('within the tolerance of 1 px');
  await quality.switch('Subtract the fit').check();
  await expect(app.section('Run')).not.toContainText('ramp');

  await quality.open('Destriping');
  await quality.choose('Remove streaks', 'Given direction');
  await app.button('Show what was removed').click();
  await expect(app.section('Legend').getByRole('figure', { name: 'stripes' })).toBeVisible();

  await quality.open('Backward check');
  await app.button('Correlate backward').click();
  await expect(app.section('Legend').getByRole('figure', { name: 'Disagreement' })).toBeVisible();
  await app.fill('Disagreement threshold', 0);
  await expect(quality.readRemovedCount('Disagreement')).toHaveText(/^[1-9]/);
  await app.fill('Disagreement threshold', 0.5);
  await expect(quality.readRemovedCount('Disagreement')).toHaveText('0');
  await app.expectAccessible();

  await page.reload();
  await app.showTab('Quality');
  await expect(app.section('Backward check')).toContainText('Done');
});
