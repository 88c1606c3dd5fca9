import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { computeMedian } from '../../src/core/statistics';
import { computeCoordinateShift } from '../../src/geometry/alignment';
import { findBulkShift } from '../../src/pipeline/gross/bulk-shift';
import { runPair } from '../../src/pipeline/run-pair';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import { countStatuses } from '../../src/model/offset-field';
import { buildContents } from '../../src/io/writers/export-product';
import { computeDistanceMetres } from '../../src/geometry/ellipsoid';
import { createSensorModel } from '../../src/geometry/sensor-model';
import { openProduct, openRaster } from '../../src/node/open-raster';
import { getTestEngine } from '../support/gpu';
import { getSamplePath } from '../support/samples';

function listFiles(directory: string, extension: string): string[] {
  const path = getSamplePath(directory);
  return readdirSync(path)
    .filter((name) => name.endsWith(extension))
    .sort()
    .map((name) => join(path, name));
}

test('finds the sea ice’s drift with a small search, at 83.5°N and in km/day', async () => {
  const [reference, secondary] = await Promise.all(
    listFiles('pairs/s1-sea-ice-2020', '.tif').map((path) => openRaster(path)),
  );
  const [engine, images] = [await getTestEngine(), { reference, secondary }];
  const shift = await findBulkShift(engine, images);
  expect(Math.hypot(shift!.azimuth - 36, shift!.range + 28)).toBeLessThan(2);

  const params = { ...DEFAULT_PARAMS, search: pair(4) };
  const run = await runPair(engine, images, { params, gross: { kind: 'auto' } });
  const { ok, outside } = countStatuses(run.results.status);
  expect(ok / (run.results.status.length - outside)).toBeGreaterThan(0.95);
  const { listBands } = await buildContents({ run, units: { unit: 'km/day' } });
  const medians = Object.fromEntries(
    listBands().map(({ name, values }) => [name, computeMedian(values)]),
  );
  // (+36, -28) pixels of 100 m in 0.96 days, on a grid that is rotated 10.5° from north there.
  expect(medians.speed).toBeCloseTo(4.77, 1);
  expect(Math.abs(medians['north velocity'] + 3.17)).toBeLessThan(0.2);
  expect(Math.abs(medians['east velocity'] + 3.57)).toBeLessThan(0.2);

  const { toLatLon } = await createSensorModel(reference.info.geolocation!);
  expect(toLatLon(pair(350, 567))).toEqual({
    latitude: expect.closeTo(83.54574, 4),
    longitude: expect.closeTo(10.51882, 4),
  });
});

test('round-trips locations in every burst of a Sentinel-1 swath', async () => {
  const { datasets } = await openProduct(listFiles('formats/sentinel1-safe', '.SAFE')[0]);
  const { height, width, geolocation } = datasets[0].info;
  const { toLatLon, toPixel } = await createSensorModel(geolocation!);
  for (let row = 0; row < height; row += 97) {
    const location = toLatLon(pair(row, (row * 13) % width));
    expect(computeDistanceMetres(location, toLatLon(toPixel(location)!))).toBeLessThan(0.01);
  }
});

test('one UAVSAR pass at two bandwidths is refused without its orbits', async () => {
  const [reference, secondary] = await Promise.all(
    ['formats/nisar-rslc/SanAnd_129.h5', 'field/uavsar-two-bandwidths/SanAnd_138.h5'].map((path) =>
      openRaster(getSamplePath(path), { dataset: 'A HH' }),
    ),
  );
  expect(() =>
    computeCoordinateShift({ ...reference.info, radar: undefined }, secondary.info),
  ).toThrow(/range spacing is 6\.246 m in .* and 3\.123 m in/);
});
