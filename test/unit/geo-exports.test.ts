import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { postprocess } from '../../src/postprocess/postprocess';
import { pair } from '../../src/core/axes';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import { Status } from '../../src/model/offset-field';
import { windowCentre } from '../../src/model/window-grid';
import { exportCsv } from '../../src/io/writers/csv';
import type { ExportProduct } from '../../src/io/writers/export-product';
import { sampleAtCentres } from '../../src/io/writers/geometry';
import { exportGeoTiff } from '../../src/io/writers/export-run';
import { INVALID_POSITION } from '../../src/io/tables/points';
import { openBands } from '../../src/node/open-raster';
import { readPixels } from '../../src/io/rasters/decode';
import { memoryRaster } from '../../src/io/rasters/memory-raster';
import {
  createRasterInfo,
  createNorthUpGeolocation,
  createSyntheticRun,
} from '../support/synthetic-run';
import { createBoxPolygon, createGrid } from '../support/synthetic-field';
import { createTempDirectory } from '../support/temp-directory';
import { planLayout } from '../../src/model/run-config';

const directory = createTempDirectory();
const RADAR = { spacingMetres: pair(14, 2.3), incidenceDegrees: 39 };

async function exportCsvRows(product: ExportProduct) {
  const text = new TextDecoder().decode((await exportCsv('out', product)).bytes);
  return Papa.parse<Record<string, unknown>>(text, {
    header: true,
    dynamicTyping: true,
    skipEmptyLines: true,
  }).data;
}

test.each([pair(16, 9), pair(7, 10)])(
  'geometry is that of the centres of %o windows',
  async (window) => {
    const grid = createGrid(pair(3, 4), pair(11, 13), window);
    const createLookupRaster = (getValue: (index: number) => number) =>
      memoryRaster(
        { height: 70, width: 80, sampleType: 'Float64' },
        Float64Array.from({ length: 5600 }, (_, index) => getValue(index)),
      );
    const centres = Array.from({ length: 12 }, (_, index) => windowCentre(grid, index));
    expect([
      ...(await sampleAtCentres(
        createLookupRaster((index) => Math.floor(index / 80)),
        grid,
      )),
    ]).toEqual(centres.map((centre) => centre.azimuth));
    expect([
      ...(await sampleAtCentres(
        createLookupRaster((index) => index % 80),
        grid,
      )),
    ]).toEqual(centres.map((centre) => centre.range));
  },
);

test('geometry averages across the antimeridian, and is NaN beside missing values or off the raster', async () => {
  const raster = memoryRaster(
    { height: 1, width: 4, sampleType: 'Float32' },
    Float32Array.of(179, -179.5, 5, 0),
  );
  const grid = { ...createGrid(pair(1, 3), pair(2), pair(1, 2)), start: pair(0) };
  expect([...(await sampleAtCentres(raster, grid, { isAngle: true, noData: 0 }))]).toEqual([
    179.75,
    NaN,
    NaN,
  ]);
});

test('a GeoTIFF holds total offsets in bands 1 and 2, with NaN for failed windows', async () => {
  const run = createSyntheticRun({}, createGrid(pair(2, 3)), (_, index) => ({
    azimuth: 1.25,
    range: -index,
    status: index === 4 ? Status.weak : Status.ok,
  }));
  const path = join(directory, 'out.tif');
  await writeFile(path, (await exportGeoTiff('out', { run })).bytes);
  const bands = await Promise.all(
    (await openBands(path)).map(async (band) => [...(await readPixels(band))]),
  );
  expect(bands[0]).toEqual([1.25, 1.25, 1.25, 1.25, NaN, 1.25]);
  expect(bands[1]).toEqual([-0, -1, -2, -3, NaN, -5]);
  expect(bands.at(-1)).toEqual([0, 0, 0, 0, 4, 0]);
});

test('CSV gives named points their coordinates and labelled units, and keeps names as text', async () => {
  const points = [{ name: '=cmd|x', centre: pair(99.5, 199.5) }];
  const layout = planLayout({ params: DEFAULT_PARAMS, points }, createRasterInfo());
  const run = createSyntheticRun(
    { geolocation: createNorthUpGeolocation('EPSG:32631', 498_000, 1000, 10) },
    layout,
    () => ({
      range: 1200,
    }),
  );
  expect(await exportCsvRows({ run, units: { unit: 'km/day' } })).toMatchObject([
    {
      name: "'=cmd|x",
      row: 99.5,
      column: 199.5,
      latitude: 0,
      longitude: 3,
      x: 500_000,
      y: 0,
      range_offset_px: 1200,
      east_velocity_km_per_day: 1.0004,
      status: 'ok',
    },
  ]);
});

test('exports require a reference offset, and record it with the post-processing options', async () => {
  const run = createSyntheticRun(RADAR, createGrid(pair(3, 6)), ({ range }) => ({
    azimuth: range < 100 ? 40 : 46,
    range: -15,
  }));
  await expect(exportGeoTiff('out', { run, units: { unit: 'm/day' } })).rejects.toThrow(
    /need a reference offset/,
  );
  const steps = {
    regions: [
      createBoxPolygon('stable', pair(0), pair(999, 100)),
      createBoxPolygon('excluded', pair(0, 200), pair(999)),
    ],
  };
  const rows = await exportCsvRows({
    run,
    steps,
    processed: postprocess(run, steps),
    units: { unit: 'm/day', zero: 'stable-ground' },
  });
  expect(rows.slice(0, 6).map((row) => row.azimuth_velocity_m_per_day)).toEqual([
    0,
    0,
    7,
    7,
    7,
    null,
  ]);
  expect(rows[0]).toMatchObject({
    azimuth_offset_px: 40,
    zero: expect.stringMatching(/^stable ground: azimuth 40\.0000 px/),
  });
  expect(JSON.parse(String(rows[0].processing)).steps).toEqual({ regionCount: 2 });
  expect(rows[5].status).toBe('excluded');
});

test('a point that has no pixel gets no coordinates in CSV', async () => {
  const config = { params: DEFAULT_PARAMS, points: [{ name: 'FAR', centre: INVALID_POSITION }] };
  const geolocation = createNorthUpGeolocation('EPSG:32633', 500_000, 6_000_000, 10);
  const run = createSyntheticRun({ geolocation }, planLayout(config, createRasterInfo()), () => ({
    status: Status.outside,
  }));
  const [header, row] = new TextDecoder()
    .decode((await exportCsv('out', { run })).bytes)
    .split('\n');
  expect(header).toMatch(/^name,row,column,latitude,longitude,x,y,azimuth/);
  expect(row).toMatch(/^FAR,{7}.*outside$/);
  expect(row.split(',')).toHaveLength(header.split(',').length);
});
