// GDAL reads the GeoTIFF and NetCDF writers' files.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { computeDistanceMetres } from '../../src/geometry/ellipsoid';
import { loadProjection } from '../../src/geometry/crs';
import { exportRun } from '../../src/io/writers/export-run';
import { streamGeoTiff } from '../../src/io/writers/geotiff';
import { streamNetCdf } from '../../src/io/writers/netcdf';
import { createGeoreference, type MapRaster } from '../../src/model/map-raster';
import { writeOutputs } from '../../src/node/write-outputs';
import { driftscope } from '../support/driftscope';
import { getSamplePath } from '../support/samples';
import { createRadarRun } from '../support/synthetic-radar';
import { createTempDirectory } from '../support/temp-directory';

const directory = createTempDirectory();
const runProgram = (program: string, args: string[], input?: string) =>
  execFileSync(program, args, { input, encoding: 'utf8', stdio: 'pipe' }).trim();
const readValues = (path: string, ...args: string[]) =>
  runProgram('gdallocationinfo', ['-valonly', path, ...args])
    .split('\n')
    .map(Number);

function createRaster(
  crs: string,
  [left, top]: number[],
  posting: number,
  size = pair(3, 4),
): MapRaster {
  const readPlane = (timeIndex: number) =>
    Float32Array.from({ length: size.azimuth * size.range }, (_, cell) =>
      cell === 0 ? NaN : cell + timeIndex / 2,
    );
  return {
    size,
    georeference: createGeoreference({ crs, left, top, posting, size }),
    bands: [
      { name: 'east velocity', unit: 'm/yr', hasTimeAxis: true, readPlane },
      { name: 'status', unit: '', categories: ['ok', 'weak'], readPlane },
    ],
    times: ['2026-03-02T06:00:00Z', '2026-03-14T06:00:00Z'],
    metadata: { reference: 'a <&> é' },
  };
}

test('a GeoTIFF is a valid COG whose overviews average all but the codes', async () => {
  const raster = createRaster('EPSG:32633', [500_000, 5e6], 30, pair(530, 601));
  await writeOutputs(directory, [streamGeoTiff('cog', raster)]);
  const path = join(directory, 'cog.tif');
  const validator = [
    '-m',
    'osgeo_utils.samples.validate_cloud_optimized_geotiff',
    '--full-check=yes',
    path,
  ];
  expect(runProgram('/usr/bin/python3', validator)).toMatch(/is a valid cloud optimized GeoTIFF/);
  const { bands, metadata } = JSON.parse(runProgram('gdalinfo', ['-json', path]));
  expect(metadata.IMAGE_STRUCTURE).toMatchObject({ LAYOUT: 'COG', COMPRESSION: 'DEFLATE' });
  expect(bands[0]).toMatchObject({
    description: 'east velocity (m/yr)',
    overviews: [{ size: [301, 265] }, { size: [151, 133] }],
  });
  expect(readValues(path, '600', '529')).toEqual([530 * 601 - 1, 530 * 601 - 1]);
  const first = 520 * 601 + 580;
  expect(readValues(path, '-overview', '1', '580', '520')).toEqual([first + 301, first]);
});

test.each([
  ['EPSG:32760', 179.9, -17],
  ['EPSG:3031', -100, -75],
  ['EPSG:4326', 10, 50],
  ['EPSG:2263', -74, 40.7],
  ['EPSG:28992', 4.9, 52.4],
  ['+proj=laea +lat_0=60 +lon_0=10 +datum=WGS84', 12, 61],
])('NetCDF in %s has its location, times and units', async (crs, longitude, latitude) => {
  const corner = (await loadProjection(crs)).forward([longitude, latitude]);
  await writeOutputs(directory, [
    streamNetCdf('map', createRaster(crs, corner, crs === 'EPSG:4326' ? 0.01 : 100)),
  ]);
  const path = `NETCDF:${join(directory, 'map.nc')}:east_velocity`;
  const [x, y] = runProgram('gdaltransform', ['-t_srs', 'EPSG:4326', path], '0 0')
    .split(' ')
    .map(Number);
  expect(
    computeDistanceMetres({ longitude: x, latitude: y }, { longitude, latitude }),
  ).toBeLessThan(1);
  expect(readValues(path, '3', '1')).toEqual([7, 7.5]);
  expect(JSON.parse(runProgram('gdalinfo', ['-json', path])).metadata['']).toMatchObject({
    'NC_GLOBAL#reference': 'a <&> é',
    'east_velocity#units': 'm/Julian_year',
    NETCDF_DIM_time_VALUES: '{1772431200,1773468000}',
  });
});

test('NetCDF on the radar grid has latitudes and longitudes as coordinates', async () => {
  const { run } = await createRadarRun({
    nadir: { latitude: 46, longitude: 2 },
    getMotion: () => [2, 1, 0],
  });
  await writeOutputs(
    directory,
    await exportRun(run, 'netcdf', 'radar', { units: { unit: 'ground-m' } }),
  );
  const getPath = (variable: string) => `NETCDF:${join(directory, 'radar.nc')}:${variable}`;
  const { metadata } = JSON.parse(runProgram('gdalinfo', ['-json', getPath('east_offset')]));
  expect(metadata.GEOLOCATION.Y_DATASET).toMatch(/:latitude$/);
  expect(readValues(getPath('east_offset'), '3', '1')[0]).toBeCloseTo(2, 2);
});

test('the Amsterdam pair geocodes onto Amsterdam', async () => {
  const [reference, secondary] = ['20230319.slc', '20230331.slc'].map((name) =>
    getSamplePath('pairs/s1-snap-2023', name),
  );
  const flags =
    '--wh 24 --ww 48 --sh 3 --sw 3 --kh 12 --kw 48 --spacing 13.86,2.33 --incidence 39 --geocode'.split(
      ' ',
    );
  const { code, stderr } = await driftscope(['run', '-r', reference, '-s', secondary, ...flags], {
    cwd: directory,
  });
  expect(code, stderr).toBe(0);
  const path = join(directory, 'offset.tif');
  expect(runProgram('gdalsrsinfo', ['-o', 'epsg', path])).toBe('EPSG:32631');
  // Dam Square.
  const [east, north] = readValues(path, '-wgs84', '4.8936', '52.3731');
  expect(Math.hypot(east, north)).toBeLessThan(2);
});
