import { expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { computeDistanceMetres } from '../../src/geometry/ellipsoid';
import { createSensorModel } from '../../src/geometry/sensor-model';
import { INVALID_POSITION, readPoints } from '../../src/io/tables/points';
import type { Geolocation } from '../../src/model/raster';
import { createRasterInfo, createNorthUpGeolocation } from '../support/synthetic-run';

/** A geolocation grid with uneven nodes, taken from a map projection. */
async function createGeolocationGrid(geolocation: Geolocation): Promise<Geolocation> {
  const { toLatLon } = await createSensorModel(geolocation);
  const [rows, columns] = [
    [0, 150, 400, 799],
    [0, 300, 450, 700, 999],
  ];
  const locations = rows.flatMap((row) => columns.map((column) => toLatLon(pair(row, column))));
  const [latitudes, longitudes] = [
    locations.map((p) => p.latitude),
    locations.map((p) => p.longitude),
  ];
  return { kind: 'grid', rows, columns, latitudes, longitudes };
}

test('puts the centre of a pixel half a pixel in from the transform’s corner', async () => {
  const { toLatLon } = await createSensorModel(
    createNorthUpGeolocation('EPSG:32631', 499_995, 5, 10),
  );
  expect(toLatLon(pair(0)).latitude).toBeCloseTo(0, 9);
  expect(toLatLon(pair(0)).longitude).toBeCloseTo(3, 9);
});

test.each([
  ['in UTM', createNorthUpGeolocation('EPSG:32760', 300_000, 5_200_000, 30)],
  ['across the antimeridian', createNorthUpGeolocation('EPSG:4326', 179.8, -16, 0.0005)],
  ['over the north pole', createNorthUpGeolocation('EPSG:3413', -20_000, 15_000, 40)],
  [
    'over the south pole',
    createNorthUpGeolocation('+proj=stere +lat_0=-90 +lat_ts=-71 +datum=WGS84', -9000, 15_000, 40),
  ],
])('transforms and grids agree, and round-trip pixels, %s', async (_, geolocation) => {
  const exact = await createSensorModel(geolocation);
  const gridded = await createSensorModel(await createGeolocationGrid(geolocation));
  for (const pixel of [pair(0), pair(377.25, 512.5), pair(799, 999), pair(-20, 1030)]) {
    const location = exact.toLatLon(pixel);
    expect(Math.abs(location.longitude)).toBeLessThanOrEqual(180);
    expect(computeDistanceMetres(location, gridded.toLatLon(pixel))).toBeLessThan(3);
    for (const { toPixel, toLatLon } of [exact, gridded]) {
      expect(toPixel(toLatLon(pixel))).toEqual({
        azimuth: expect.closeTo(pixel.azimuth, 3),
        range: expect.closeTo(pixel.range, 3),
      });
    }
  }
});

test('converts offsets to true east and north', async () => {
  // 90° east of its central meridian, a north polar map has north to the left and east at the top.
  const { toPixel, toEastNorth } = await createSensorModel(
    createNorthUpGeolocation('EPSG:3995', 0, 0, 100),
  );
  const pixel = toPixel({ latitude: 71, longitude: 90 })!;
  expect(toEastNorth(pixel, pair(-3, -2))).toEqual({
    east: expect.closeTo(300, 2),
    north: expect.closeTo(200, 2),
  });
});

test('rejects an unknown coordinate system by name', async () => {
  await expect(createSensorModel(createNorthUpGeolocation('EPSG:1234', 0, 0, 1))).rejects.toThrow(
    /EPSG:1234.*gdalwarp/,
  );
});

test('reads points by pixel or by latitude and longitude', async () => {
  const info = createRasterInfo({
    geolocation: await createGeolocationGrid(
      createNorthUpGeolocation('EPSG:32631', 498_995, 2005, 10),
    ),
  });
  expect(await readPoints('p.csv', 'Line;Sample\n10,5;20', info)).toEqual([
    { name: '1', centre: pair(10.5, 20) },
  ]);
  expect(await readPoints('p.csv', 'Station,Lon,Lat\nHERE,3,0\nFAR,-177,0', info)).toEqual([
    { name: 'HERE', centre: { azimuth: expect.closeTo(200, 2), range: expect.closeTo(100, 2) } },
    { name: 'FAR', centre: INVALID_POSITION },
  ]);
  await expect(readPoints('p.csv', 'lat,lon\n120,3', info)).rejects.toThrow(/line 2.*swapped/);
  await expect(readPoints('p.csv', 'lat,lon\n0,3', createRasterInfo())).rejects.toThrow(
    /a\.slc has no geolocation/,
  );
});

test('maps a location in a burst overlap to the pixel farther from its burst’s edge', async () => {
  const { toPixel } = await createSensorModel({
    kind: 'grid',
    rows: [0, 1000, 1001, 2001],
    columns: [0, 500],
    latitudes: [0, 0.1, 0.09, 0.19].flatMap((latitude) => [latitude, latitude]),
    longitudes: [0, 1, 2, 3].flatMap(() => [10, 10.1]),
  });
  const rows = [0.05, 0.092, 0.098, 0.15].map(
    (latitude) => toPixel({ latitude, longitude: 10.05 })?.azimuth,
  );
  expect(rows).toEqual([500, 920, 1081, 1601].map((row) => expect.closeTo(row, 1)));
});
