import { describe, expect, test } from 'vitest';
import { pair, type AxisPair } from '../../src/core/axes';
import { parseCsvRows } from '../support/v1-fixtures';
import { createConversion } from '../../src/geometry/conversion';
import { exportRun } from '../../src/io/writers/export-run';
import { Status } from '../../src/model/offset-field';
import { parseParams } from '../../src/model/parameters';
import { createRawField } from '../../src/model/quality-flags';
import type { RasterInfo } from '../../src/model/raster';
import type { RunRecord } from '../../src/model/run-record';
import { computeStrain, createStrainScaling } from '../../src/postprocess/strain';
import { createGrid, createSyntheticField } from '../support/synthetic-field';

const grid = createGrid(pair(4, 5), pair(16, 32));
const IMAGE = {
  name: 'a',
  format: 'raw',
  height: 400,
  width: 400,
  sampleType: 'CFloat32',
  byteOrder: 'little',
} as const;

function createRun(
  getOffset: (centre: AxisPair) => AxisPair,
  info: Partial<RasterInfo> = {},
): RunRecord {
  return {
    ...createSyntheticField(grid, getOffset),
    reference: { ...IMAGE, ...info, date: '2024-01-01T06:00:00Z' },
    secondary: { ...IMAGE, ...info, date: '2024-01-11T06:00:00Z' },
    params: parseParams({ method: 'precise' }),
    gross: pair(0),
    givenGross: pair(0),
  };
}

async function expectStrain(run: RunRecord, unit: 'px' | 'm/day' | 'm/yr', expected: number[]) {
  const scaling = createStrainScaling(
    await createConversion({ run }, { unit, zero: 'motion' }),
    10,
  );
  const strain = computeStrain({ ...run, ...createRawField(run.results) }, scaling)!;
  Object.values(strain).forEach((values, index) => {
    for (const value of values) expect(value).toBeCloseTo(expected[index], 5);
  });
}

describe('shear, divergence and rotation', () => {
  test.each<[string, (centre: AxisPair) => AxisPair, number[]]>([
    ['dilation', ({ azimuth, range }) => pair(0.01 * azimuth, 0.01 * range), [0, 0.02, 0]],
    ['pure shear', ({ azimuth, range }) => pair(0.01 * azimuth, -0.01 * range), [0.01, 0, 0]],
    // The right side moves up the image.
    [
      'a counterclockwise turn',
      ({ azimuth, range }) => pair(-0.01 * range, 0.01 * azimuth),
      [0, 0, 0.01],
    ],
    ['simple shear', ({ range }) => pair(0.02 * range, 0), [0.01, 0, -0.01]],
  ])('of %s in pixels', (_, getOffset, expected) =>
    expectStrain(createRun(getOffset), 'px', expected),
  );

  test('of a rigid turn on anisotropic pixels are a rotation rate alone', async () => {
    // 14 m in azimuth and 2 / sin(30°) = 4 m in ground range.
    const run = createRun(
      ({ azimuth, range }) => pair((-0.01 * 4 * range) / 14, (0.01 * 14 * azimuth) / 4),
      { spacingMetres: pair(14, 2), incidenceDegrees: 30 },
    );
    await expectStrain(run, 'm/day', [0, 0, 0.001]);
    await expectStrain(run, 'm/yr', [0, 0, 0.36525]);
  });

  test('keep the sense of rotation in a north-up image', async () => {
    const transform = [500_000, 10, 0, 7_000_000, 0, -20] as const;
    const run = createRun(({ azimuth, range }) => pair(-0.005 * range, 0.02 * azimuth), {
      geolocation: { kind: 'transform', crs: 'EPSG:32622', transform },
    });
    await expectStrain(run, 'm/day', [0, 0, 0.001]);
  });

  test('are never taken across a gap or the end of a row', () => {
    const { results } = createSyntheticField(grid, (_, index) => ({
      range: index % 5 > 1 ? 9 : 0,
      status: index % 5 === 1 ? Status.weak : Status.ok,
    }));
    const { divergence } = computeStrain({ layout: grid, results, ...createRawField(results) })!;
    expect([...divergence.subarray(5, 10)]).toEqual([NaN, NaN, 0, 0, 0]);
  });

  test('come from the gradient bands unless a fit was subtracted', async () => {
    const rigid = createRun(({ azimuth }) => pair(0.01 * azimuth, 0));
    const fill = (value: number) => new Float32Array(20).fill(value);
    const results = {
      ...rigid.results,
      azimuthWindow: fill(16),
      rangeWindow: fill(32),
      azimuthByAzimuth: fill(0.25),
      azimuthByRange: fill(0),
      rangeByAzimuth: fill(0),
      rangeByRange: fill(0),
    };
    const run = { ...rigid, results, params: parseParams({ method: 'adaptive' }) };
    const readRow = async (options = {}) =>
      parseCsvRows(
        new TextDecoder().decode((await exportRun(run, 'csv', 'a', options))[0].bytes),
      )[1];
    expect(await readRow()).toMatchObject({
      divergence: 0.25,
      azimuth_window_px: 16,
      range_window_px: 32,
    });
    results.azimuthByAzimuth.fill(0);
    expect(Number((await readRow()).divergence), 'where no gradient was fitted').toBeCloseTo(
      0.01,
      5,
    );
    results.azimuthByAzimuth.fill(0.25);
    const corrected = await readRow({ steps: { fit: { model: 'plane', subtract: true } } });
    expect(Number(corrected.divergence)).toBeCloseTo(0, 6);

    const files = await exportRun(run, 'isce', 'a');
    const readPixel = (name: string, bandCount: number) => [
      ...new Float32Array(files.find((file) => file.name === name)!.bytes.buffer, 0, bandCount),
    ];
    expect(readPixel('a_window.bip', 2)).toEqual([16, 32]);
    expect(readPixel('a_strain.bip', 3)).toEqual([0.125, 0.25, 0]);
    expect((await exportRun(rigid, 'isce', 'a')).map(({ name }) => name)).not.toContain(
      'a_window.bip',
    );
  });
});
