import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { computeExtent, computeMedian } from '../../src/core/statistics';
import { createConversion } from '../../src/geometry/conversion';
import { loadProjection } from '../../src/geometry/crs';
import { findWindowGround } from '../../src/geometry/locate-windows';
import { parseCommandLine } from '../../src/io/command-line/parse-command-line';
import { readRunFlags } from '../../src/io/command-line/run-flags';
import { exportRun } from '../../src/io/writers/export-run';
import { createGeocodedRaster } from '../../src/io/writers/geocoded-raster';
import type { GeocodeOptions } from '../../src/model/geocode-options';
import { Status } from '../../src/model/offset-field';
import type { RunRecord } from '../../src/model/run-record';
import type { UnitChoice } from '../../src/model/unit-choice';
import { openRaster } from '../../src/node/open-raster';
import { computeComponent } from '../../src/postprocess/components';
import { writeFiles } from '../support/containers/files';
import { formatIsceXml } from '../support/containers/headers';
import { createGrid } from '../support/synthetic-field';
import { createRadarRun, type RadarScene } from '../support/synthetic-radar';
import { createNorthUpGeolocation, createSyntheticRun } from '../support/synthetic-run';
import { createTempDirectory } from '../support/temp-directory';

const directory = createTempDirectory();
const ALPS = { latitude: 46, longitude: 2 };
const METRES: UnitChoice = { unit: 'ground-m' };
/** Motion of (2, 1) m along a plane. */
const SLOPE: RadarScene = {
  nadir: ALPS,
  getHeight: (east, north) => 0.2 * east - 0.1 * north,
  getMotion: () => [2, 1, 0.3],
};

/** The planes of the map by band name, and the location of each cell's centre. */
async function geocode(run: RunRecord, options: GeocodeOptions = {}, units = METRES) {
  const { bands, size, georeference } = await createGeocodedRaster({ run, units }, options);
  if (georeference.kind !== 'transform') throw new Error('A map must have a transform.');
  const { crs, transform } = georeference;
  const { inverse } = await loadProjection(crs!);
  const entries = await Promise.all(
    bands.map(async (band) => [band.name, [...(await band.readPlane(0))]] as const),
  );
  const locateCell = (cell: number) => {
    const [longitude, latitude] = inverse([
      transform[0] + ((cell % size.range) + 0.5) * transform[1],
      transform[3] + (Math.floor(cell / size.range) + 0.5) * transform[5],
    ]);
    return { latitude, longitude };
  };
  return { planes: Object.fromEntries(entries), size, crs, transform, locateCell };
}

function expectEverywhere(values: ArrayLike<number>, expected: number, tolerance: number): void {
  const { min, max } = computeExtent(values);
  expect(Math.max(expected - min, max - expected)).toBeLessThan(tolerance);
}

const countFinite = (values: readonly number[]) => values.filter(Number.isFinite).length;

describe('east, north and up', () => {
  test.each(['right', 'left'] as const)(
    'follow the surface for a radar that looks %s',
    async (lookSide) => {
      const { run } = await createRadarRun({ ...SLOPE, lookSide });
      const {
        azimuth: north,
        range: east,
        up,
      } = (await createConversion({ run }, METRES)).convert(run.results);
      expectEverywhere(east, 2, 0.005);
      expectEverywhere(north, 1, 0.005);
      expectEverywhere(up!, 0.3, 0.005);
    },
  );

  test('are horizontal on request, on any slope', async () => {
    const { run } = await createRadarRun({ ...SLOPE, getMotion: () => [2, 1, 0] });
    const { planes } = await geocode(run, {}, { ...METRES, motion: 'horizontal' });
    expectEverywhere(planes['east offset'], 2, 0.005);
    expectEverywhere(planes['north offset'], 1, 0.005);
    expectEverywhere(planes['up offset'], 0, 1e-9);
  });

  test('come with the measured components and their unit vectors, which assume nothing', async () => {
    const motion = [2, 1, -3] as const;
    const { run } = await createRadarRun({ ...SLOPE, getMotion: () => motion });
    const { planes } = await geocode(run);
    expect(Object.keys(planes).slice(0, 4)).toEqual([
      'east offset',
      'north offset',
      'up offset',
      'east sigma',
    ]);
    for (const [vector, component] of [
      ['look', 'line-of-sight'],
      ['track', 'along-track'],
    ]) {
      const residuals = planes[`${component} offset`].map((value, cell) =>
        ['east', 'north', 'up'].reduce(
          (rest, axis, index) => rest - motion[index] * planes[`${vector} ${axis}`][cell],
          value,
        ),
      );
      expectEverywhere(residuals, 0, 0.003);
    }
    expectEverywhere(planes['look up'], 0.79, 0.02);
    expectEverywhere(planes['look east'], -0.6, 0.05);
    // 0.01 px of 4 m.
    expectEverywhere(planes['line-of-sight sigma'], 0.04, 1e-5);
  });

  test('have the sigma that the covariance implies, which grows as a slope nears layover', async () => {
    const sigmas = [];
    for (const slope of [0, 0.65]) {
      const { run } = await createRadarRun({
        ...SLOPE,
        count: pair(4, 3),
        getHeight: (east) => slope * east,
      });
      // With a correlation of -1 the error is exactly (0.01, -0.02) px.
      run.results.rangeVariance.fill(4e-4);
      run.results.covariance.fill(-2e-4);
      const error = (await createConversion({ run }, METRES)).convertAt(5, pair(0.01, -0.02));
      const { planes } = await geocode(run);
      sigmas.push(computeMedian(planes['east sigma']));
      expect(sigmas.at(-1)! / Math.abs(error.range)).toBeCloseTo(1, 1);
    }
    expect(sigmas[1]).toBeGreaterThan(4 * sigmas[0]);
  });

  test('give a profile its components, on a line that the slope turns', async () => {
    const { run, toPlane } = await createRadarRun(SLOPE);
    const { latitude, longitude } = run.ground!;
    const [from, to] = [0, 23 * 30].map((index) =>
      toPlane({ latitude: latitude[index], longitude: longitude[index] }),
    );
    const [east, north] = [to[0] - from[0], to[1] - from[1]];
    const swath = {
      from: pair(35.5),
      to: pair(35.5 + 23 * 16, 35.5),
      width: 1,
      pixelSize: pair(1),
    };
    const getValue = computeComponent('along', swath, await createConversion({ run }, METRES));
    const value = getValue(pair(run.results.azimuth[30], run.results.range[30]), 30);
    expect(value).toBeCloseTo((2 * east + north) / Math.hypot(east, north), 2);
  });
});

test('ISCE’s geometry rasters give each window its location, slope and incidence', async () => {
  const { run, locatePixel } = await createRadarRun({ ...SLOPE, count: pair(4, 5) });
  const size = { height: 110, width: 130 };
  const pixels = Array.from({ length: size.height * size.width }, (_, index) =>
    locatePixel(pair(Math.floor(index / size.width), index % size.width)),
  );
  const planes = { lat: 'latitude', lon: 'longitude', hgt: 'height', los: 'incidence' } as const;
  const files = Object.entries(planes).flatMap(([name, key]) => [
    [`${name}.rdr`, new Uint8Array(Float64Array.from(pixels, (pixel) => pixel[key]).buffer)],
    [`${name}.rdr.xml`, formatIsceXml({ ...size, sampleType: 'Float64' })],
  ]);
  writeFiles(directory, {
    ...Object.fromEntries(files),
    'a.slc': new Uint8Array(8 * pixels.length),
    'a.slc.xml': formatIsceXml({ ...size, sampleType: 'CFloat32' }),
  });
  const raster = await openRaster(join(directory, 'a.slc'));
  const ground = await findWindowGround({ reference: raster, secondary: raster }, run.layout);
  expect(ground!.longitude[7]).toBeCloseTo(run.ground!.longitude[7], 7);
  const map = await geocode({ ...run, reference: raster.info, secondary: raster.info, ground });
  expectEverywhere(map.planes['east offset'], 2, 0.01);
  expectEverywhere(map.planes['north offset'], 1, 0.01);
  expectEverywhere(map.planes['up offset'], 0.3, 0.01);
});

describe('a geocoded map', () => {
  /** The motion encodes the position, at 1 mm for each metre. */
  const RAMP: Omit<RadarScene, 'nadir'> = {
    getHeight: (east, north) => 300 + 60 * Math.sin(east / 700) * Math.cos(north / 900),
    getMotion: (east, north) => [east / 1000, north / 1000, 0],
  };
  const HORIZONTAL: UnitChoice = { ...METRES, motion: 'horizontal' };

  test.each([
    { nadir: ALPS, crs: undefined, expectedCrs: 'EPSG:32632' },
    { nadir: { latitude: -75, longitude: 20 }, crs: undefined, expectedCrs: 'EPSG:3031' },
    { nadir: { latitude: 0, longitude: 175.9635 }, crs: 'EPSG:4326', expectedCrs: 'EPSG:4326' },
    { nadir: { latitude: 40, longitude: -79.3 }, crs: 'EPSG:2263', expectedCrs: 'EPSG:2263' },
  ])('puts each value where it belongs in $expectedCrs', async ({ nadir, crs, expectedCrs }) => {
    const { run, toPlane } = await createRadarRun({ ...RAMP, nadir });
    const map = await geocode(run, { crs }, HORIZONTAL);
    expect(map.crs).toBe(expectedCrs);
    if (crs === 'EPSG:4326') {
      const { min, max } = computeExtent(run.ground!.longitude);
      expect(max - min).toBeGreaterThan(359);
    }
    const errors = map.planes['east offset'].map((value, cell) => {
      const [east, north] = toPlane(map.locateCell(cell));
      return Math.hypot(1000 * value - east, 1000 * map.planes['north offset'][cell] - north);
    });
    expect(countFinite(errors)).toBeGreaterThan(0.9 * 24 * 30);
    expect(errors.length).toBeLessThan(4 * 24 * 30);
    expect(computeMedian(errors)).toBeLessThan(3);
  });

  test('leaves a gap its area and its status, and lets no rejected value spread', async () => {
    const isRejected = (index: number) => index % 30 === 10 || index % 30 === 11;
    const scene = {
      ...SLOPE,
      getStatus: (index: number) => (isRejected(index) ? Status.weak : Status.ok),
    };
    const { run } = await createRadarRun(scene);
    run.results.range.forEach((_, index) => isRejected(index) && (run.results.range[index] = 99));
    const { planes } = await geocode(run, { posting: 20 });
    const gapCells = [...planes.status.keys()].filter(
      (cell) => planes.status[cell] === Status.weak,
    );
    expect(gapCells.length / countFinite(planes.status)).toBeCloseTo(2 / 30, 2);
    expect(countFinite(gapCells.map((cell) => planes['east offset'][cell]))).toBe(0);
    expect(countFinite(planes['east offset']) + gapCells.length).toBe(countFinite(planes.status));
    expectEverywhere(planes['east offset'], 2, 0.005);
  });

  test('averages the windows of a coarse cell', async () => {
    const { run } = await createRadarRun(SLOPE);
    run.results.azimuth.forEach(
      (value, index) => (run.results.azimuth[index] = value + (index % 2 ? 0.1 : -0.1)),
    );
    const { planes } = await geocode(run, { posting: 600 });
    expect(computeMedian(planes['north offset'].map((value) => Math.abs(value - 1)))).toBeLessThan(
      0.07,
    );
  });

  test('has exactly the edges of its bounding box, and refuses one that misses the scene', async () => {
    const { run } = await createRadarRun(SLOPE);
    const { transform } = await geocode(run);
    const [left, top] = [transform[0] + 1003, transform[3] - 507];
    const map = await geocode(run, { posting: 50, bbox: [left, top - 1000, left + 500, top] });
    expect([map.transform, map.size]).toEqual([[left, 50, 0, top, 0, -50], pair(20, 10)]);
    await expect(geocode(run, { bbox: [0, 0, 10, 10] })).rejects.toThrow(/misses the scene/);
    await expect(geocode(run, { posting: 0.1 })).rejects.toThrow(/over the limit of 30,000,000/);
    await expect(geocode(run, { crs: 'EPSG:4326', axes: 'grid' })).rejects.toThrow(/projected/);
    await expect(geocode({ ...run, ground: undefined })).rejects.toThrow(/needs a DEM/);
    await expect(exportRun(run, 'csv', 'a', { geocode: {} })).rejects.toThrow(/geotiff or netcdf/);
  });

  test('around a pole has grid axes in the map’s scale, and true ones on the ground', async () => {
    const geolocation = createNorthUpGeolocation('EPSG:3031', -30_000, 30_000, 100);
    const run = createSyntheticRun({ geolocation }, createGrid(pair(30), pair(16)), () => ({
      azimuth: -3,
      range: 4,
    }));
    const grid = await geocode(run, { axes: 'grid' });
    expect(countFinite(grid.planes['grid east offset'])).toBeGreaterThan(900);
    expectEverywhere(grid.planes['grid east offset'], 400, 4);
    expectEverywhere(grid.planes['grid north offset'], 300, 4);
    // EPSG:3031 has a scale of 0.9728 at the pole.
    const { planes } = await geocode(run, { crs: 'EPSG:4326' });
    expectEverywhere(planes['ground distance'], 500 / 0.9728, 0.5);
  });
});

test('the flags take a code, negative edges and no value', () => {
  expect(
    readRunFlags(['--geocode', 'epsg:3031', '--bbox', '-5e5', '-4', '6', '7.5', '--redo']),
  ).toEqual({
    geocode: { crs: 'EPSG:3031' },
    bbox: [-5e5, -4, 6, 7.5],
    redo: true,
  });
  expect(readRunFlags(['--geocode', '--op', 'a']).geocode).toEqual({});
  expect(() => readRunFlags(['--bbox', '1', '2', '3'])).toThrow('followed by XMIN YMIN XMAX YMAX');
  expect(() => parseCommandLine('--bbox 1 2 3 x')).toThrow('four numbers');
});
