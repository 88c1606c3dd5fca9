import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pair } from '../../src/core/axes';
import { expect, test } from '../support/browser';
import { MapPage, parseShown, type Pixels } from '../support/map-page';
import { getSamplePath } from '../support/samples';

const pairs = getSamplePath('pairs');

/** The axis along which the white strokes lie, in degrees clockwise from up, below 180. */
function measureStrokeAngle({ width, height, data }: Pixels): number {
  const getBrightness = (x: number, y: number) => data[4 * (y * width + x)];
  let [cosine, sine] = [0, 0];
  for (let y = 1; y < height - 1; y++) {
    for (let x = 1; x < width - 1; x++) {
      const [gradientX, gradientY] = [
        getBrightness(x + 1, y) - getBrightness(x - 1, y),
        getBrightness(x, y + 1) - getBrightness(x, y - 1),
      ];
      cosine += gradientX ** 2 - gradientY ** 2;
      sine += 2 * gradientX * gradientY;
    }
  }
  return ((Math.atan2(sine, cosine) * 90) / Math.PI + 180) % 180;
}

test('the sea-ice pair opens with two drops and shows its drift at 83.5°N', async ({
  app,
  page,
}) => {
  const map = new MapPage(app);
  const directory = join(pairs, 's1-sea-ice-2020');
  for (const name of readdirSync(directory).sort()) {
    await app.drop([join(directory, name)]);
    await expect(app.section('Images').getByText(name)).toBeVisible();
  }
  await app.run();

  await map.movePointerTo(0.5, 0.5);
  expect(Math.abs((await map.value('Azimuth offset')) - 36)).toBeLessThan(2);
  expect(Math.abs((await map.value('Range offset')) + 28)).toBeLessThan(2);

  await page.getByRole('combobox', { name: 'Unit' }).selectOption('Kilometres per day');
  await map.setView('Geographic');
  await map.movePointerTo(0.5, 0.5);
  // The centre of the image, by gdalinfo.
  expect(await map.readCoordinates()).toEqual({
    latitude: expect.closeTo(83.546, 2),
    longitude: expect.closeTo(10.519, 1),
  });
  await expect(
    app.section('Legend').getByRole('figure', { name: /^Speed.*km\/day$/ }),
  ).toBeVisible();
  await expect(map.readLayerText('Speed')).toHaveText(/^4\.\d+ km\/day$/);

  const bearing = parseShown(
    (await map.readLayerText('Arrows').textContent())?.replace('toward ', ''),
  );
  // The drift heads 218° on the polar grid, whose north is 10.5° east of true north here.
  expect(Math.abs(bearing - 228.5)).toBeLessThan(3);
  await map.showOnly('Arrows');
  const drawn = measureStrokeAngle(await map.readPixelsAround(0.5, 0.5, 160));

  expect(Math.abs(drawn - (bearing % 180))).toBeLessThan(10);
});

test('the Amsterdam pair lies on Amsterdam, given its latitude and longitude rasters', async ({
  app,
}) => {
  const map = new MapPage(app);
  const directory = join(pairs, 's1-snap-2023');
  const names = readdirSync(directory).filter((name) => !name.endsWith('.znap'));
  await app.drop(names.map((name) => join(directory, name)));
  await map.setView('Geographic');
  await app.setPairs({ Window: pair(16, 32), Search: 4, Skip: pair(8, 16) });
  await app.run();

  await map.movePointerTo(0.5, 0.5);

  const centre = await map.readCoordinates();

  expect(centre.latitude).toBeCloseTo(52.372, 2);
  expect(centre.longitude).toBeCloseTo(4.896, 2);
  expect(await map.getReading('Magnitude')).toBeLessThan(0.5);

  await map.movePointerTo(0.5, 0.3);
  expect((await map.readCoordinates()).latitude).toBeGreaterThan(centre.latitude);
  await map.movePointerTo(0.7, 0.5);
  expect((await map.readCoordinates()).longitude).toBeGreaterThan(centre.longitude);
});
