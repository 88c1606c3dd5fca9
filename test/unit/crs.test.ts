// Expected coordinates are from GDAL 3.6.
import { mkdtempSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { pair, ZERO } from '../../src/core/axes';
import { createCrsTags } from '../../src/io/writers/geotiff-keys';
import { writeTiff, type TiffTag } from '../../src/io/writers/tiff-writer';
import { isGeographicCrs, loadProjection } from '../../src/geometry/crs';
import { computeDistanceMetres, type LatLon } from '../../src/geometry/ellipsoid';
import { createSensorModel } from '../../src/geometry/sensor-model';
import { computeGroundSpacing } from '../../src/geometry/units';
import { openRaster } from '../../src/node/open-raster';
import type { RasterInfo } from '../../src/model/raster';

const directory = mkdtempSync(join(tmpdir(), 'driftscope-'));
afterAll(() => rmSync(directory, { recursive: true }));

/** Writes and opens a GeoTIFF of one pixel, `step` map units wide and centred on (x, y). */
async function openGeoTiff(keyTags: TiffTag[], x: number, y: number, step = 10) {
  const path = join(directory, 'image.tif');
  const tags: TiffTag[] = [
    [33550, Float64Array.of(step, step, 0)],
    [33922, Float64Array.of(0, 0, 0, x - step / 2, y + step / 2, 0)],
    ...keyTags,
  ];
  await writeFile(path, writeTiff(pair(1), [{ readPlane: () => Float32Array.of(1) }], tags));
  return (await openRaster(path)).info;
}

async function measureLocationError({ geolocation }: RasterInfo, expected: LatLon) {
  return computeDistanceMetres((await createSensorModel(geolocation!)).toLatLon(ZERO), expected);
}

test.each([
  [4547, 114.5, 30, 548_243.449, 3_320_218.65, 10, 10, 10],
  [6318, -100, 40, -100, 40, 1e-4, 11.1, 8.54],
  [3857, 20, 69, 2_226_389.816, 10_750_786.535, 10, 3.59, 3.59],
  [2263, -73.9, 40.7, 1_011_978.077, 194_321.166, 10, 3.048, 3.048],
  [28992, 5.5, 52.1, 162_728.689, 456_867.562, 10, 10, 10],
  [27700, -2.5, 54, 367_322.031, 456_112.323, 10, 10, 10],
  [2053, 28.5, -26, 50_059.251, 2_876_930.325, 10, 10, 10],
])(
  'EPSG:%i is exported, read, located and measured',
  async (code, longitude, latitude, x, y, step, rowMetres, columnMetres) => {
    const info = await openGeoTiff((await createCrsTags(`EPSG:${code}`))!, x, y, step);
    expect(info.geolocation).toMatchObject({ crs: `EPSG:${code}` });
    expect(await measureLocationError(info, { latitude, longitude })).toBeLessThan(1);
    expect(computeGroundSpacing(info)).toEqual({
      azimuth: expect.closeTo(rowMetres, 1),
      range: expect.closeTo(columnMetres, 1),
    });
  },
);

test.each([
  [4547, false],
  [4087, false],
  [6318, true],
  [4807, true],
])('the GeoTIFF model type of EPSG:%i comes from its definition', async (code, isGeographic) => {
  expect(await isGeographicCrs(`EPSG:${code}`)).toBe(isGeographic);
  const [[, keys]] = (await createCrsTags(`EPSG:${code}`))!;
  expect(keys.slice(4, 8)).toEqual(Uint16Array.of(1024, 0, 1, isGeographic ? 2 : 1));
});

/** The tags of a user-defined transverse Mercator CRS. */
function createUserDefinedTags(geographicCode: number, unitCode: number, values: number[]) {
  const codes = { 1024: 1, 2048: geographicCode, 3072: 32767, 3075: 1, 3076: unitCode };
  const entries = [
    ...Object.entries(codes).map(([key, value]) => [Number(key), 0, 1, value]),
    // The longitude and latitude of the origin, and the false easting.
    ...[3080, 3081, 3082].map((key, index) => [key, 34736, 1, index]),
  ];
  return [
    [34735, Uint16Array.of(1, 1, 0, entries.length, ...entries.flat())],
    [34736, Float64Array.from(values)],
  ] satisfies TiffTag[];
}

test('reads a user-defined CRS in US survey feet', async () => {
  const tags = createUserDefinedTags(4326, 9003, [-100, 30, 656_166.667]);
  const info = await openGeoTiff(tags, 700_000, 100_000);
  const expected = { longitude: -99.861_146_09, latitude: 30.274_881_28 };
  expect(await measureLocationError(info, expected)).toBeLessThan(0.01);
  expect(computeGroundSpacing(info)?.range).toBeCloseTo(3.048, 3);
});

test('applies the datum shift of a user-defined CRS', async () => {
  const info = await openGeoTiff(createUserDefinedTags(4277, 9001, [-3, 49, 1000]), 1e4, 5e5);
  const expected = { longitude: -2.865_742_88, latitude: 53.494_820_69 };
  expect(await measureLocationError(info, expected)).toBeLessThan(2);
});

test.each([
  ['EPSG:4087', /EPSG:4087 .* within 10 m/],
  ['EPSG:4807', /EPSG:4807 .* within 10 m/],
  ['EPSG:5703', /EPSG:5703 is not supported/],
  ['+proj=longlat +ellps=airy +nadgrids=local.gsb', /grid file/],
])('rejects %s', async (crs, expected) => {
  await expect(loadProjection(crs)).rejects.toThrow(expected);
});

test('an image in an unsupported CRS opens without a ground spacing', async () => {
  const info = await openGeoTiff((await createCrsTags('EPSG:4087'))!, 1e5, 1e5);
  expect(computeGroundSpacing(info)).toBeUndefined();
});
