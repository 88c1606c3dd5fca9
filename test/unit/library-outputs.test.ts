import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import {
  convertUnits,
  openRaster,
  pair,
  postprocess,
  QUALITY_FLAG_NAMES,
  readPixels,
  Status,
  writeRun,
} from '../../src/index';
import { createSyntheticRun } from '../support/synthetic-run';
import { createGrid } from '../support/synthetic-field';
import { createTempDirectory } from '../support/temp-directory';

const directory = createTempDirectory();
const createRun = (azimuth: number, weakIndex: number) =>
  createSyntheticRun(
    { spacingMetres: pair(4, 2), incidenceDegrees: 30 },
    createGrid(pair(2)),
    (_, index) => ({
      azimuth,
      range: 1,
      status: index === weakIndex ? Status.weak : Status.ok,
    }),
  );
const [run, otherRun] = [createRun(1.5, 0), createRun(0.25, 3)];

test('postprocess flags the windows that a step removes', () => {
  const { azimuth, flags } = postprocess(run, { minSnr: 101 });
  expect([...azimuth]).toEqual(Array(4).fill(NaN));
  expect(QUALITY_FLAG_NAMES[flags[1]]).toBe('low-snr');
  expect(() => postprocess(run, { minPeak: 2 })).toThrow(/steps\.minPeak is 2/);
});

test('convertUnits applies the steps and then the unit', async () => {
  const { azimuth, range, symbol } = await convertUnits(run, { unit: 'm/day' });
  expect([[...azimuth], range[1], symbol]).toEqual([
    [NaN, 0.5, 0.5, 0.5],
    expect.closeTo(4 / 12),
    'm/day',
  ]);
  const steps = { fit: { model: 'constant', subtract: true } } as const;
  expect((await convertUnits(run, { unit: 'ground-m' }, steps)).azimuth[1]).toBeCloseTo(0);
  await expect(convertUnits(createRun(30, 0), { unit: 'm/day' })).rejects.toThrow(
    /need a reference offset/,
  );
});

test('writeRun replaces files only with overwrite, and then removes stale ones', async () => {
  const prefix = join(directory, 'twice');
  await writeRun(run, prefix, { steps: { minSnr: 1 } });
  await expect(writeRun(run, prefix)).rejects.toThrow(/twice\.bip exists.*overwrite/);
  await writeRun(run, prefix, { overwrite: true });
  expect(() => readFileSync(`${prefix}_filtered.bip`)).toThrow('ENOENT');
  const options = { units: { unit: 'm/day' }, overwrite: true } as const;
  await expect(writeRun(run, prefix, options)).rejects.toThrow(/hold pixels/);
});

test('a difference is written with its label and without the quality bands of one run', async () => {
  const [prefix, options] = [
    join(directory, 'difference'),
    { subtract: otherRun, units: { unit: 'slant-m' } },
  ] as const;
  const [csvPath, summaryPath] = await writeRun(run, prefix, { ...options, format: 'csv' });
  const rows = Papa.parse<object>(readFileSync(csvPath, 'utf8'), { header: true }).data;
  expect(rows[0]).toMatchObject({ status: 'weak', difference: expect.stringContaining('minus') });
  expect(rows[1]).toMatchObject({
    difference_azimuth_offset_px: '1.25',
    difference_azimuth_offset_m: '5',
  });
  expect(rows[1]).not.toHaveProperty('snr');
  expect(JSON.parse(readFileSync(summaryPath, 'utf8')).difference.counts).toMatchObject({
    ok: 2,
    weak: 2,
  });

  const [tiffPath] = await writeRun(run, prefix, { ...options, format: 'geotiff' });
  const azimuth = await readPixels(await openRaster(tiffPath, { dataset: '1' }));
  expect([...azimuth]).toEqual([NaN, 1.25, 1.25, NaN]);
  expect(readFileSync(tiffPath, 'latin1')).toMatch(
    /"DIFFERENCE".*difference azimuth offset \(px\)/,
  );
});

test('a difference is refused where it would mislead', async () => {
  const prefix = join(directory, 'refused');
  await expect(writeRun(run, prefix, { subtract: otherRun })).rejects.toThrow(/GeoTIFF or CSV/);
  const longer = {
    ...otherRun,
    secondary: { ...otherRun.secondary, date: '2024-01-25T00:00:00Z' },
  };
  await expect(
    writeRun(run, prefix, { format: 'csv', units: { unit: 'm/day' }, subtract: longer }),
  ).rejects.toThrow(/not 12 and 24 days/);
});
