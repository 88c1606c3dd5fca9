import { pair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import { expect, test } from '../support/browser';
import { writeResults } from '../support/synthetic-results';
import { MapPage, type Pixels } from '../support/map-page';
import { QualityPage } from '../support/quality-page';
import { writeImage, writePair } from '../support/simulated';

const FIJI = {
  kind: 'transform',
  crs: 'EPSG:4326',
  transform: [179.8, 1e-3, 0, -16.5, 0, -1e-3],
} as const;

/** The mean absolute difference between red and green. */
function computeTint({ data }: Pixels): number {
  let sum = 0;
  for (let index = 0; index < data.length; index += 4)
    sum += Math.abs(data[index] - data[index + 1]);
  return sum / (data.length / 4);
}

test('the amplitude zooms from the whole scene to single pixels, and back', async ({ app, page }, {
  outputDir,
}) => {
  const size = pair(1500, 2100);
  const computeDecibels = (row: number, column: number) =>
    10 * (row % 3) + (column % 7) + column / 100;
  const samples = new Float32Array(2 * size.azimuth * size.range).map((_, index) =>
    index % 2
      ? 0
      : 10 ** (computeDecibels(Math.floor(index / 2 / size.range), (index / 2) % size.range) / 20),
  );
  await app.chooseFiles(await writeImage(outputDir, 'steps.slc', samples, size));
  const map = new MapPage(app);
  await expect.poll(() => app.countMarks('first-picture')).toBe(1);
  const fittedZoom = await app
    .section('Under the pointer')
    .getByText(/^Zoom/)
    .first()
    .locator('..')
    .textContent();

  await map.movePointerTo(0.8, 0.7);
  const sample = await map.getReading('Sample');
  for (let notch = 0; notch < 7; notch++) await page.mouse.wheel(0, -240);
  await map.settle();
  expect(await map.getReading('Sample')).toBe(sample);
  for (const [x, y] of [
    [0.3, 0.3],
    [0.5, 0.36],
    [0.6, 0.6],
  ]) {
    await map.movePointerTo(x, y);
    const expected = computeDecibels(await map.getReading('Line'), await map.getReading('Sample'));
    expect(Math.abs((await map.getReading('Amplitude')) - expected)).toBeLessThan(0.06);
  }

  await map.movePointerTo(0.3, 0.3);
  const sampleBeforeDrag = await map.getReading('Sample');
  await map.drag([0.3, 0.3], [0.6, 0.5]);
  expect(await map.getReading('Sample')).toBe(sampleBeforeDrag);

  await page.keyboard.press('f');
  await expect(app.section('Under the pointer')).toContainText(fittedZoom!);
  await map.movePointerTo(0.3, 0.4);
  const boxCentre = await map.getReading('Sample');
  await page.keyboard.down('Control');
  await map.drag([0.2, 0.35], [0.4, 0.45]);
  await page.keyboard.up('Control');
  await map.movePointerTo(0.5, 0.5);
  expect(Math.abs((await map.getReading('Sample')) - boxCentre)).toBeLessThanOrEqual(2);
});

test('the composite turns grey once the offsets are applied, and the other layers hold the run’s values', async ({
  app,
}, { outputDir }) => {
  const map = new MapPage(app);
  await app.openPair(
    await writePair(
      outputDir,
      simulatePair({ size: pair(128), offset: pair(2, -3), coherence: 0.99 }),
    ),
  );
  await app.setPairs({ Window: 32, Search: 4, Skip: 12 });
  await app.run();

  await map.showOnly('Red/cyan, before');
  const before = computeTint(await map.readPixelsAround(0.5, 0.5, 200));
  await map.showOnly('Red/cyan, after');
  expect(computeTint(await map.readPixelsAround(0.5, 0.5, 200))).toBeLessThan(before / 3);

  await app.expandSection('Smooth field and gross offsets');
  await map.showOnly('Range offset, smooth');
  await map.movePointerTo(0.5, 0.5);
  await expect.poll(() => map.value('Range offset, smooth')).toBeCloseTo(-3, 1);
  expect(await map.value('Gross azimuth')).toBe(0);
  expect(await map.value('Peak')).toBeGreaterThan(0.9);
  expect(await map.value('Sigma')).toBeLessThan(0.05);
});

test('a swipe shows one run on each side of its divider', async ({ app, page }, { outputDir }) => {
  const map = new MapPage(app);
  for (const offset of [1, 2]) {
    await map.openResults(
      await writeResults(`${outputDir}/${offset}`, pair(40), (row) => pair(0, offset + row / 20)),
    );
  }
  await page.getByRole('combobox', { name: 'Compare with' }).selectOption({ index: 1 });
  const divider = page.getByRole('slider', { name: /^Swipe between/ });
  await expect(divider).toBeVisible();
  await map.showOnly('Magnitude');
  await map.movePointerTo(0.4, 0.5);
  const left = { value: await map.value('Magnitude'), colour: await map.readColour(0.4, 0.51) };
  await map.movePointerTo(0.6, 0.5);
  expect(left.value - (await map.value('Magnitude'))).toBeCloseTo(1);
  expect(await map.readColour(0.6, 0.51)).not.toEqual(left.colour);

  await map.drag([0.5, 0.7], [0.8, 0.7]);
  expect(await map.readColour(0.6, 0.51)).toEqual(left.colour);
});

test('the basemap is fetched only once it is switched on', async ({ app, page, context }, {
  outputDir,
}) => {
  const map = new MapPage(app);
  const green = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement('canvas'), { width: 256, height: 256 });
    Object.assign(canvas.getContext('2d')!, { fillStyle: '#0f0' }).fillRect(0, 0, 256, 256);
    return canvas.toDataURL().split(',')[1];
  });
  const requestedUrls: string[] = [];
  await page.route(
    ({ protocol }) => protocol === 'https:',
    (route) => {
      requestedUrls.push(route.request().url());
      const headers = { 'access-control-allow-origin': '*' };
      return route.fulfill({
        contentType: 'image/png',
        headers,
        body: Buffer.from(green, 'base64'),
      });
    },
  );
  await map.openResults(await writeResults(outputDir, pair(40), (row) => pair(row, 9), FIJI));
  await map.setView('Geographic');
  await page.keyboard.press('-');
  await map.movePointerTo(0.5, 0.5);
  const { latitude, longitude } = await map.readCoordinates();
  expect(requestedUrls).toEqual([]);

  // Nothing that the route misses may reach the real server.
  await context.setOffline(true);

  await page.getByRole('button', { name: /^Online basemap/ }).click();
  for (const x of [0.05, 0.95]) {
    await expect.poll(async () => (await map.readColour(x, 0.3))[1]).toBeGreaterThan(120);
  }
  await expect(page.getByRole('link', { name: '© OpenStreetMap contributors' })).toBeVisible();
  const level = Number(new URL(requestedUrls[0]).pathname.split('/')[1]);
  const mercatorY = Math.log(Math.tan(Math.PI / 4 + (latitude * Math.PI) / 360));
  const [x, y] = [(longitude + 180) / 360, (1 - mercatorY / Math.PI) / 2].map((fraction) =>
    Math.floor(fraction * 2 ** level),
  );
  expect(requestedUrls).toContain(`https://tile.openstreetmap.org/${level}/${x}/${y}.png`);
});

test('the map is restored after its WebGL context is lost', async ({ app, page }, {
  outputDir,
}) => {
  const map = new MapPage(app);
  await map.openResults(await writeResults(outputDir, pair(40), (row) => pair(0, row)));
  await map.showOnly('Magnitude');
  const colour = await map.readColour(0.5, 0.51);
  const paintCount = await app.countMarks('first-results-painted');
  await map.surface
    .locator('canvas')
    .evaluate((canvas: HTMLCanvasElement) =>
      canvas.getContext('webgl2')!.getExtension('WEBGL_lose_context')!.loseContext(),
    );
  await expect.poll(() => app.countMarks('first-results-painted')).toBeGreaterThan(paintCount);
  expect(await map.readColour(0.5, 0.51)).toEqual(colour);
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('the status line shows every value, and the help names the axes that are drawn', async ({
  app,
  page,
}, { outputDir }) => {
  const map = new MapPage(app);
  await map.openResults(await writeResults(outputDir, pair(40), () => pair(-120, -109), FIJI));
  await map.showOnly('Azimuth offset', 'Range offset', 'Magnitude', 'SNR', 'Status');
  const mapBox = await map.surface.boundingBox();
  await map.movePointerTo(0.5, 0.5);
  const statusLine = app.section('Under the pointer');
  for (const name of ['Line', 'Azimuth offset', 'Range offset', 'Magnitude', 'SNR', 'Status']) {
    await expect(statusLine.getByText(name).last()).toBeInViewport({ ratio: 1 });
  }
  expect((await statusLine.boundingBox())!.height, 'the values need two rows').toBeGreaterThan(30);
  expect(await map.surface.boundingBox()).toEqual(mapBox);

  const settings = await map.openLayerSettings('Azimuth offset');
  await expect(settings).toContainText('Positive is down the image');
  await expect(settings).not.toContainText(/north/i);
  await page.getByRole('combobox', { name: 'Unit' }).selectOption('ground-m');
  await expect(page.getByRole('group', { name: 'North offset settings' })).toContainText(
    'Positive is north.',
  );
});

test('a polygon closes on its first vertex or a double click, and a drag draws a line', async ({
  app,
  page,
}, { outputDir }) => {
  const map = new MapPage(app);
  const quality = new QualityPage(app);
  await map.openResults(await writeResults(outputDir, pair(40), (row) => pair(0, row)));
  const hint = app.section('Drawing');
  const clickAt = async (x: number, y: number, clickCount = 1) => {
    await map.movePointerTo(x, y);
    for (let count = 1; count <= clickCount; count++) {
      await page.mouse.down({ clickCount: count });
      await page.mouse.up({ clickCount: count });
    }
  };
  await quality.open('Stable ground');
  for (const closesOnFirstVertex of [true, false]) {
    await app.button('Draw a polygon').click();
    await clickAt(0.4, 0.3);
    await clickAt(0.6, 0.3);
    await expect(app.button('Finish')).toBeDisabled();
    await clickAt(0.6, 0.6, closesOnFirstVertex ? 1 : 2);
    if (closesOnFirstVertex) await clickAt(0.402, 0.302);
    await expect(hint).toBeHidden();
  }

  await quality.open('Profile');
  await app.button('Draw a line').click();
  await map.drag([0.3, 0.8], [0.7, 0.8]);
  await expect(hint).toBeHidden();
});
