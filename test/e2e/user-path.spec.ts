import { pair } from '../../src/core/axes';
import { computeMedian } from '../../src/core/statistics';
import { simulatePair } from '../../src/simulate/simulate';
import { expect, test } from '../support/browser';
import { writePair } from '../support/simulated';

const SHIFT = pair(1.25, -3.5);

test('two files become a map and an export, and nothing leaves the computer', async ({
  app,
  page,
  context,
  appUrl,
}, testInfo) => {
  const requested: string[] = [];
  context.on('request', (request) => requested.push(request.url()));
  await page.reload();
  const scene = simulatePair({ size: pair(192, 256), offset: SHIFT });
  const files = await writePair(testInfo.outputPath(), scene, 'isce');

  await test.step('the first screen names the adapter and is accessible', async () => {
    await expect(page.getByRole('banner').getByRole('button', { name: /^GPU/ })).toBeVisible();
    await expect(app.button('Run')).toBeDisabled();
    await app.expectAccessible();
  });

  await test.step('a drop fills both slots', async () => {
    await app.drop([...files.secondary, ...files.reference]);
    await expect(app.slot('Reference')).toContainText('ref.slc');
    await expect(app.slot('Secondary')).toContainText('sec.slc');
    await expect(app.slot('Secondary')).toContainText('192 × 256 · CFloat32');
  });

  await test.step('the window count follows the parameters', async () => {
    await app.setPairs({ Window: pair(32, 48), Search: 6, Skip: 24 });
    await expect(app.section('Run')).toContainText('48 windows');
  });

  await test.step('a run gives the shift, with azimuth first', async () => {
    await app.run();
    await expect(app.section('Run')).toContainText('48 of 48 windows ok');
    const offsets = await app.exportOffsets();
    expect(offsets.azimuth).toHaveLength(48);
    expect(computeMedian(offsets.azimuth)).toBeCloseTo(SHIFT.azimuth, 1);
    expect(computeMedian(offsets.range)).toBeCloseTo(SHIFT.range, 1);
    await app.expectAccessible();
  });

  await test.step('after a swap the old result is off the map, and a new one has the other sign', async () => {
    await app.showTab('Setup');
    await app.button('Swap the images').click();
    await expect(app.slot('Reference')).toContainText('sec.slc');
    await expect(app.section('Run')).not.toContainText('Run 1');
    await app.run();
    expect(computeMedian((await app.exportOffsets()).range)).toBeCloseTo(-SHIFT.range, 1);
  });

  const origins = new Set(requested.map((url) => new URL(url).origin));
  expect([...origins]).toEqual([new URL(appUrl).origin]);
});

test('the content policy stops a request to another origin', async ({ app, appUrl }) => {
  // The same test server under its other name.
  const elsewhere = appUrl.replace('127.0.0.1', 'localhost');
  const violated = await app.page.evaluate(
    (url) =>
      new Promise((resolve) => {
        document.addEventListener('securitypolicyviolation', (event) =>
          resolve(event.effectiveDirective),
        );
        fetch(url, { mode: 'no-cors' }).then(
          () => resolve('nothing'),
          () => {},
        );
      }),
    elsewhere,
  );
  expect(violated).toBe('connect-src');
});
