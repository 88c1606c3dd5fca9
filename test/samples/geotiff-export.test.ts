import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { pair, type AxisPair } from '../../src/core/axes';
import { windowCentre } from '../../src/model/window-grid';
import type { ExportProduct } from '../../src/io/writers/export-product';
import { exportGeoTiff } from '../../src/io/writers/export-run';
import { computeDistanceMetres } from '../../src/geometry/ellipsoid';
import { createSensorModel } from '../../src/geometry/sensor-model';
import type { Geolocation, RasterInfo } from '../../src/model/raster';
import { createNorthUpGeolocation, createSyntheticRun } from '../support/synthetic-run';
import { createGrid } from '../support/synthetic-field';

const directory = mkdtempSync(join(tmpdir(), 'driftscope-'));
afterAll(() => rmSync(directory, { recursive: true }));

const GRID = createGrid(pair(300, 250), pair(2, 3), pair(64, 33));
const CELL = pair(211, 17);
const INDEX = CELL.azimuth * GRID.count.range + CELL.range;

function runGdal(program: string, args: string[], input?: string): string {
  // GDAL would otherwise take EPSG:3411 and 3412 for their successors, which lie 30 m away.
  const env = { ...process.env, OSR_USE_NON_DEPRECATED: 'NO' };
  return execFileSync(program, args, { input, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

async function writeGeoTiff(info: Partial<RasterInfo>, extras: Partial<ExportProduct> = {}) {
  const run = createSyntheticRun(info, GRID, (_, index) => ({ azimuth: 1.25, range: index }));
  const { name, bytes } = await exportGeoTiff('offset', { run, ...extras });
  const path = join(directory, name);
  writeFileSync(path, bytes);
  return { path, gdalInfo: JSON.parse(runGdal('gdalinfo', ['-json', path])) };
}

function transformCell(path: string, cell: AxisPair, ...options: string[]): number[] {
  return runGdal('gdaltransform', [...options, path], `${cell.range + 0.5} ${cell.azimuth + 0.5}`)
    .split(' ')
    .map(Number);
}

/** The distance between the window's centre and GDAL's location of its cell. */
async function measureErrorMetres(path: string, geolocation: Geolocation, ...options: string[]) {
  const [longitude, latitude] = transformCell(path, CELL, '-t_srs', 'EPSG:4326', ...options);
  const { toLatLon } = await createSensorModel(geolocation);
  return computeDistanceMetres({ latitude, longitude }, toLatLon(windowCentre(GRID, INDEX)));
}

test('GDAL reads names, units, no-data, values and the reference offset', async () => {
  const info = { name: 'Ný <a> &amp; "b".slc', spacingMetres: pair(14, 2.3) };
  const { path, gdalInfo } = await writeGeoTiff(info, {
    units: { unit: 'slant-m', zero: 'motion' },
  });
  expect(gdalInfo.bands.slice(0, 4)).toMatchObject([
    { description: 'azimuth offset (px)', unit: 'px', type: 'Float32', noDataValue: 'NaN' },
    { description: 'range offset (px)' },
    { description: 'azimuth offset (m)', unit: 'm' },
    { description: 'slant range offset (m)' },
  ]);
  expect(gdalInfo.metadata['']).toMatchObject({
    REFERENCE: info.name,
    ZERO: 'real motion: nothing subtracted',
  });
  const values = runGdal('gdallocationinfo', ['-valonly', path, '249', '299'])
    .split('\n')
    .map(Number);
  expect(values.slice(0, 3)).toEqual([1.25, 74_999, 17.5]);
});

test('without geolocation, cells map to reference pixels and no CRS is written', async () => {
  const { path, gdalInfo } = await writeGeoTiff({});
  const { azimuth, range } = windowCentre(GRID, INDEX);
  expect(gdalInfo.coordinateSystem?.wkt ?? '').toBe('');
  expect(transformCell(path, CELL).slice(0, 2)).toEqual([range + 0.5, azimuth + 0.5]);
});

const convertToWkt = (definition: string, dialect: string) =>
  runGdal('gdalsrsinfo', ['--single-line', '-o', dialect, definition]);
const POLAR = '+proj=stere +lat_0=90 +lat_ts=75 +lon_0=-30 +datum=WGS84';

test.each([
  ...[
    2193, 3031, 3032, 3035, 3057, 3338, 3411, 3412, 3413, 3976, 3995, 3996, 5041, 6931, 6932, 7855,
    25833, 26906, 28355, 32633, 32661, 32761,
  ].map((code) => createNorthUpGeolocation(`EPSG:${code}`, 600_000, 1_500_000, 20)),
  createNorthUpGeolocation('EPSG:4326', 179.9, 60, 0.001),
  createNorthUpGeolocation('+proj=longlat +datum=WGS84', 10, 60, 0.001),
  ...[
    POLAR,
    convertToWkt(POLAR, 'wkt1'),
    convertToWkt(POLAR, 'wkt2'),
    convertToWkt('EPSG:3413', 'wkt1'),
    convertToWkt('EPSG:3031', 'wkt_esri'),
    '+proj=stere +lat_0=-90 +lon_0=20 +k=0.994 +x_0=2000000 +y_0=2000000 +a=6378273 +b=6356889.449',
    '+proj=utm +zone=19 +south +datum=WGS84',
    '+proj=laea +lat_0=60 +lon_0=10 +datum=WGS84',
    '+proj=aea +lat_0=50 +lon_0=-154 +lat_1=55 +lat_2=65 +datum=WGS84',
    '+proj=lcc +lat_0=65 +lon_0=-19 +lat_1=64 +lat_2=66 +datum=WGS84',
  ].map((crs) => createNorthUpGeolocation(crs, 600_000, 1_500_000, 20)),
  { kind: 'transform', crs: 'EPSG:32633', transform: [500_000, 8, 6, 6e6, 6, -8] } as const,
])('GDAL locates a cell at its window’s centre, by a geotransform in $crs', async (geolocation) => {
  const { path, gdalInfo } = await writeGeoTiff({ geolocation });
  expect(gdalInfo.geoTransform).toHaveLength(6);
  expect(await measureErrorMetres(path, geolocation)).toBeLessThan(0.01);
});

test.each<[string, Geolocation]>([
  [
    'a grid across the antimeridian',
    {
      kind: 'grid',
      rows: [0, 799],
      columns: [0, 999],
      latitudes: [52, 52.02, 51.9, 51.92],
      longitudes: [179.9, -179.9, 179.93, -179.87],
    },
  ],
  [
    'a projection that GeoTIFF keys cannot express',
    createNorthUpGeolocation('+proj=sinu +datum=WGS84', 600_000, 1_500_000, 20),
  ],
])(
  'GDAL locates a cell at its window’s centre, by control points, for %s',
  async (_, geolocation) => {
    const { path, gdalInfo } = await writeGeoTiff({ geolocation });
    expect(gdalInfo.gcps.gcpList).toHaveLength(441);
    expect(await measureErrorMetres(path, geolocation, '-order', '3')).toBeLessThan(0.1);
  },
);
