import { expect, test, vi } from 'vitest';
import { pair } from '../../src/core/axes';
import { computeCoordinateShift } from '../../src/geometry/alignment';
import { expandGrossFile, sampleGrossGrid } from '../../src/pipeline/gross/explicit-offsets';
import { SharedTask } from '../../src/pipeline/gross/shared-task';
import { grossFromResult, readGrossFile, type GrossSource } from '../../src/model/gross-source';
import { readTiePoints } from '../../src/io/tables/tie-points';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import { Status } from '../../src/model/offset-field';
import { createPoints, windowCentre, type WindowLayout } from '../../src/model/window-grid';
import { createRasterInfo, createNorthUpGeolocation } from '../support/synthetic-run';
import { createGrid, createSyntheticField } from '../support/synthetic-field';
import { planLayout } from '../../src/model/run-config';

function sampleGross(source: GrossSource, layout: WindowLayout): number[] {
  return 'grid' in source ? [...sampleGrossGrid(source.grid, layout)] : [];
}

test('interpolates shuffled tie points on an uneven grid at the window centres', () => {
  const computeTrueOffset = (row: number, column: number) => [
    0.031 * row - 4,
    7 - 0.023 * column + 1e-5 * row * column,
  ];
  const lines = [900, 0, 130].flatMap((column) =>
    [55, 800, 0, 310].map((row) => [row, column, ...computeTrueOffset(row, column)].join()),
  );
  const source = readTiePoints('ties.csv', ['Row,Column,Azimuth,Range', ...lines].join('\n'));
  const grid = createGrid(pair(7, 9), pair(97));
  const centres = Array.from({ length: 63 }, (_, index) => windowCentre(grid, index));
  const expected = centres.flatMap(({ azimuth, range }) =>
    computeTrueOffset(azimuth, range).map((value) => Math.round(value) + 0),
  );
  expect(sampleGross(source, grid)).toEqual(expected);
  expect(sampleGross(source, createPoints([centres[20]], grid.window))).toEqual(
    expected.slice(40, 42),
  );
});

test('names a missing or contradicted tie point', () => {
  const read = (body: string) => () =>
    readTiePoints('ties.csv', `row,column,azimuth,range\n${body}`);
  expect(read('0,0,1,1\n0,9,1,1\n5,0,1,1')).toThrow(/no tie point at row 5, column 9/);
  expect(read('0,0,1,1\n0,0,2,1')).toThrow(/lines 2 and 3 give different offsets/);
});

test('rejects a gross file of the wrong type or length, with what was expected', () => {
  const read = (values: Int32Array | Float32Array) =>
    readGrossFile('gross.bin', new Uint8Array(values.buffer));
  expect(() => read(Float32Array.of(0, 2))).toThrow(/floats, text or big-endian.*int32/);
  expect(() => read(Int32Array.of(1, 2, 3))).toThrow(/holds 12 bytes/);
  const config = { params: DEFAULT_PARAMS, gross: read(Int32Array.of(1, 2)) };
  expect(() => planLayout(config, createRasterInfo())).toThrow(
    /gross\.bin holds 8 bytes.*10 × 14 = 140 windows need 1120 bytes/,
  );
});

test('gives a preview the gross offset of the nearest window in the file', () => {
  const grid = createGrid(pair(2, 3));
  const offsets = Int32Array.from({ length: 12 }, (_, index) => index);
  const pins = createPoints([pair(80, 90), pair(0, 999)], grid.window);
  expect([...expandGrossFile(offsets, grid, pins)]).toEqual([8, 9, 4, 5]);
});

test('derives gross offsets from an earlier result despite gaps and an outlier', () => {
  const grid = createGrid(pair(5, 8));
  const earlier = createSyntheticField(grid, (_, index) => {
    if (index === 9) return { azimuth: -17, range: 11 };
    return index === 22
      ? { status: Status.weak, azimuth: 99 }
      : { azimuth: index % 8 < 4 ? 0.2 : 29.8 };
  });
  const expected = Array.from({ length: 40 }, (_, index) => [index % 8 < 4 ? 0 : 30, 0]).flat();
  expect(sampleGross(grossFromResult('Run 1', earlier), grid)).toEqual(expected);
  expect(() =>
    grossFromResult(
      'Run 2',
      createSyntheticField(grid, () => ({ status: Status.weak })),
    ),
  ).toThrow(/no good windows/);
});

test('aligns geocoded images by their coordinates, and refuses those that cannot be', () => {
  const createInfoAt = (x: number, y: number, spacing = 10, crs = 'EPSG:32633') =>
    createRasterInfo({ geolocation: createNorthUpGeolocation(crs, x, y, spacing) });
  expect(computeCoordinateShift(createInfoAt(1000, 5000), createInfoAt(1205, 5300))).toEqual(
    pair(30, -20.5),
  );
  expect(computeCoordinateShift(createInfoAt(1000, 5000), createRasterInfo())).toEqual(pair(0));
  const wkt = 'PROJCS["WGS 84 / UTM zone 33N",AUTHORITY["EPSG","32633"]]';
  expect(computeCoordinateShift(createInfoAt(0, 0), createInfoAt(20, 0, 10, wkt))).toEqual(
    pair(0, -2),
  );
  expect(() => computeCoordinateShift(createInfoAt(0, 0), createInfoAt(0, 0, 20))).toThrow(
    /10 × -10 and .* 20 × -20.*gdalwarp/,
  );
  expect(() =>
    computeCoordinateShift(createInfoAt(0, 0), createInfoAt(0, 0, 10, 'EPSG:32634')),
  ).toThrow(/different coordinate systems/);
  expect(() => computeCoordinateShift(createInfoAt(0, 0), createInfoAt(50_000, 0))).toThrow(
    /do not overlap/,
  );
});

test('a shared task continues after one caller aborts, stops after the last, and restarts', async () => {
  const shared = new SharedTask<number>();
  const signals: AbortSignal[] = [];
  let finish: (value: number) => void = () => {};
  const work = (signal: AbortSignal) => {
    signals.push(signal);
    return new Promise<number>((resolve) => (finish = resolve));
  };
  const startAndAbort = async () => {
    const controller = new AbortController();
    const waiting = shared.getResult(work, controller.signal);
    controller.abort();
    await expect(waiting).rejects.toThrow(/aborted/);
  };
  await startAndAbort();
  await vi.waitFor(() => expect(signals[0].aborted).toBe(true));
  const pending = shared.getResult(work);
  await startAndAbort();
  finish(7);
  expect([await pending, await shared.getResult(work), signals.length]).toEqual([7, 7, 2]);
});
