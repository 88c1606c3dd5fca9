import { expect, test } from 'vitest';
import {
  MAX_GEOJSON_BYTES,
  readPolygons,
  type PolygonsRequest,
} from '../../src/io/tables/polygons';
import { pair } from '../../src/core/axes';
import { createSensorModel } from '../../src/geometry/sensor-model';
import type { Geolocation, RasterInfo } from '../../src/model/raster';

const geolocation: Geolocation = {
  kind: 'transform',
  crs: 'EPSG:32633',
  transform: [500_000, 10, 0, 6_000_000, 0, -10],
};
const reference: RasterInfo = {
  name: 'scene.tif',
  format: 'GeoTIFF',
  height: 4000,
  width: 5000,
  sampleType: 'CFloat32',
  byteOrder: 'little',
  geolocation,
};

const createSquare = (x: number, y: number, side: number) => [
  [x, y],
  [x + side, y],
  [x + side, y + side],
  [x, y + side],
  [x, y],
];
const createPolygon = (...rings: number[][][]) => ({ type: 'Polygon', coordinates: rings });
const createFeature = (geometry: unknown, properties: unknown = null) => ({
  type: 'Feature',
  geometry,
  properties,
});
const createLayer = (...features: unknown[]) => ({ type: 'FeatureCollection', features });

function readGeoJson(content: unknown, options: Partial<PolygonsRequest> = {}) {
  const text = typeof content === 'string' ? content : JSON.stringify(content);
  const file = new File([text], 'rock.geojson');
  return readPolygons({ file, coordinates: 'geographic', role: 'stable', reference, ...options });
}

const matchPosition = (azimuth: number, range: number) => ({
  azimuth: expect.closeTo(azimuth, 2),
  range: expect.closeTo(range, 2),
});

test('converts longitude and latitude to pixels', async () => {
  const { toLatLon } = await createSensorModel(geolocation);
  const corners = [pair(100, 200), pair(100, 400), pair(300, 400)];
  const ring = corners.map(toLatLon).map(({ longitude, latitude }) => [longitude, latitude, 55]);
  const { regions } = await readGeoJson(createPolygon([...ring, ring[0]]));
  expect(regions).toMatchObject([{ name: 'rock', role: 'stable' }]);
  expect(regions[0].rings[0]).toEqual([
    matchPosition(100, 400),
    matchPosition(300, 400),
    matchPosition(100, 200),
  ]);
});

test('follows a long edge along its parallel', async () => {
  const { toLatLon } = await createSensorModel(geolocation);
  const { regions } = await readGeoJson(createPolygon(createSquare(15.1, 53.8, 0.3)));
  const southern = regions[0].rings[0].filter(
    (vertex) => Math.abs(toLatLon(vertex).latitude - 53.8) < 1e-6,
  );
  expect(southern.length).toBeGreaterThan(3);
});

test('reads a projected layer as QGIS saves it', async () => {
  const crs = { type: 'name', properties: { name: 'urn:ogc:def:crs:EPSG::32633' } };
  const { regions } = await readGeoJson({
    ...createLayer(createFeature(createPolygon(createSquare(501_005, 5_998_995, 100)))),
    crs,
  });
  expect(regions[0].rings[0]).toContainEqual(matchPosition(100, 100));
});

test('keeps names, roles, parts and holes, and skips features outside the image', async () => {
  const parts = {
    type: 'MultiPolygon',
    coordinates: [[createSquare(10, 20, 90), createSquare(40, 40, 9)], [createSquare(300, 20, 9)]],
  };
  const content = createLayer(
    createFeature(parts, { NAME: 'Lakes', Role: ' Excluded' }),
    createFeature({ type: 'Point', coordinates: [1, 2] }),
    createFeature(null),
    createFeature(createPolygon(createSquare(9000, 0, 5))),
    createFeature({
      type: 'GeometryCollection',
      geometries: [createPolygon(createSquare(0, 0, 5))],
    }),
  );
  const saved = `\uFEFF${JSON.stringify(content, undefined, 1).replaceAll('\n', '\r\n')}`;
  const { regions, missed } = await readGeoJson(saved, { coordinates: 'pixels' });
  expect(regions.map(({ name, role, rings }) => [name, role, rings.length])).toEqual([
    ['Lakes', 'excluded', 3],
    ['rock 3', 'stable', 1],
  ]);
  expect(regions[0].rings[0][0]).toEqual(pair(20, 10));
  expect(missed).toBe(1);
});

test('skips polygons on the other side of the Earth', async () => {
  const content = createLayer(
    createFeature(createPolygon(createSquare(-160, -50, 1))),
    createFeature(createPolygon(createSquare(15.1, 54, 0.01))),
  );
  expect(await readGeoJson(content)).toMatchObject({ regions: [{ name: 'rock 2' }], missed: 1 });
});

const nested = Array.from({ length: 50 }).reduce<unknown>(
  (inner) => createLayer(inner),
  createPolygon(createSquare(0, 0, 1)),
);

test.each([
  ['cut short', '{"type": "Poly', /rock\.geojson is not JSON/],
  ['of lines', { type: 'LineString', coordinates: createSquare(0, 0, 1) }, /holds no polygon/],
  [
    'with text for a number',
    createLayer(createFeature({ type: 'Polygon', coordinates: [[[1, 'x']]] })),
    /features\.0\.geometry\.coordinates\.0\.0\.1/,
  ],
  [
    'with latitude first',
    createPolygon(createSquare(54, 15.1, 0.01)),
    /No polygon .* lies on scene\.tif.*\[longitude, latitude\]/,
  ],
  [
    'in metres with no system',
    createPolygon(createSquare(501_000, 5_999_000, 9)),
    /no longitude and latitude/,
  ],
  [
    'with a misspelt role',
    createFeature(createPolygon(createSquare(15.1, 54, 0.01)), { role: 'exclude' }),
    /role "exclude".*excluded/,
  ],
  ['nested without end', nested, /nests collections/],
  ['over the limit', ' '.repeat(MAX_GEOJSON_BYTES + 1), /over the limit of 50 MB/],
])('rejects a file %s', async (_, content, message) => {
  await expect(readGeoJson(content)).rejects.toThrow(message);
});

test('requires pixel coordinates where the image has no geolocation', async () => {
  const withoutGeolocation = { ...reference, geolocation: undefined };
  await expect(
    readGeoJson(createPolygon(createSquare(15, 54, 1)), { reference: withoutGeolocation }),
  ).rejects.toThrow(/no geolocation/);
});
