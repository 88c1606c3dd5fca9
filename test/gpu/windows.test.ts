import { expect, test } from 'vitest';
import { computeArea, AXES, pair } from '../../src/core/axes';
import { computeChipSpectrum } from '../../src/engine/chip-spectrum';
import { createPendingField, Status } from '../../src/model/offset-field';
import { smoothField } from '../../src/engine/smooth-field';
import { windowCentre, getWindowOrigin, type WindowGrid } from '../../src/model/window-grid';
import { Recorder } from '../../src/gpu/recorder';
import { gatherWindows, overlapAdd } from '../../src/gpu/windows';
import { createComplexGrid } from '../reference/dft';
import { getTestGpu } from '../support/gpu';
import { createRandom } from '../../src/core/random';

const random = createRandom(3);
const generateNoise = (length: number) => Float32Array.from({ length }, random);
const listIndices = (length: number) => Array.from({ length }, (_, index) => index);

const tileSize = pair(19, 23);
const GRIDS: Record<string, WindowGrid> = {
  'overlap and leave the tile': {
    kind: 'grid',
    window: pair(5, 8),
    start: pair(-2, 1),
    skip: pair(2, 3),
    count: pair(9, 7),
  },
  'leave gaps': {
    kind: 'grid',
    window: pair(3, 2),
    start: pair(1, 2),
    skip: pair(5, 7),
    count: pair(3),
  },
};

/** The tile cell behind each value of the packed windows, or -1 beyond the tile. */
function listTileCells(grid: WindowGrid): number[] {
  return listIndices(computeArea(grid.count) * computeArea(grid.window)).map((index) => {
    const origin = getWindowOrigin(grid, Math.floor(index / computeArea(grid.window)));
    const row = origin.azimuth + (Math.floor(index / grid.window.range) % grid.window.azimuth);
    const column = origin.range + (index % grid.window.range);
    const isInside = row >= 0 && column >= 0 && row < tileSize.azimuth && column < tileSize.range;
    return isInside ? row * tileSize.range + column : -1;
  });
}

test.each(Object.entries(GRIDS))('gathers and adds back windows that %s', async (_, grid) => {
  const cells = listTileCells(grid);
  const [tile, windows] = [generateNoise(computeArea(tileSize)), generateNoise(cells.length)];
  const origins = listIndices(computeArea(grid.count)).map((index) => getWindowOrigin(grid, index));
  const recorder = new Recorder();
  const shared = { type: 'f32', tileSize, size: grid.window } as const;
  const gathered = recorder.scratch('gathered', windows.byteLength);
  const buffer = recorder.upload(
    'origins',
    Int32Array.from(origins.flatMap((offset) => [offset.range, offset.azimuth])),
  );
  gatherWindows(recorder, {
    ...shared,
    tile: recorder.upload('tile', tile),
    origins: { buffer },
    count: origins.length,
    gathered,
  });
  const { start, skip, count } = grid;
  const added = overlapAdd(recorder, {
    ...shared,
    start,
    skip,
    count,
    windows: recorder.upload('windows', windows),
  });
  const readbacks = [recorder.read(gathered), recorder.read(added)];
  await (await getTestGpu()).run(recorder);

  expect([...readbacks[0].floats().subarray(0, cells.length)]).toEqual(
    cells.map((cell) => tile[cell] ?? 0),
  );
  const sums = new Float64Array(tile.length);
  cells.forEach((cell, index) => cell >= 0 && (sums[cell] += windows[index]));
  const actual = readbacks[1].floats();
  sums.forEach((sum, cell) => expect(actual[cell]).toBeCloseTo(sum, 5));
});

test.each([
  { count: pair(9, 14), window: pair(32, 50), skip: pair(8, 11) },
  { count: pair(2, 1030), window: pair(8, 9), skip: pair(8, 2) },
])(
  'the smooth field is the inverse-variance mean of the covering ok windows: %j',
  async (shape) => {
    const grid: WindowGrid = { kind: 'grid', start: pair(5), ...shape };
    const all = listIndices(computeArea(grid.count));
    const results = createPendingField(all.length);
    for (const name of [...AXES, 'azimuthVariance', 'rangeVariance'] as const) {
      results[name].set(generateNoise(all.length));
    }
    const statuses = Uint8Array.from(all, () => (random() < 0.5 ? Status.ok : Status.weak));
    const field = await smoothField(await getTestGpu(), grid, results, statuses);

    const centres = all.map((index) => windowCentre(grid, index));
    for (const cell of all) {
      const covering = all.filter(
        (index) =>
          statuses[index] === Status.ok &&
          AXES.every(
            (axis) => Math.abs(centres[index][axis] - centres[cell][axis]) < grid.window[axis] / 2,
          ),
      );
      for (const axis of AXES) {
        const sumWeighted = (getValue: (index: number) => number) =>
          covering.reduce(
            (sum, index) => sum + getValue(index) / results[`${axis}Variance`][index],
            0,
          );
        const mean = sumWeighted((index) => results[axis][index]) / sumWeighted(() => 1);
        expect(field[axis][cell]).toEqual(covering.length ? expect.closeTo(mean, 5) : NaN);
      }
    }
  },
);

test('a chip’s spectrum peaks at its carrier, whatever its scale', async () => {
  const [height, width] = [15, 24];
  const createWave = (azimuthCycles: number, rangeCycles: number) =>
    Float32Array.from(
      createComplexGrid(height, width, (row, column) => {
        const phase =
          2 * Math.PI * ((azimuthCycles * row) / height + (rangeCycles * column) / width);
        return [1e25 * Math.cos(phase), 1e25 * Math.sin(phase)];
      }).values,
    );
  const chip = {
    height,
    width,
    isComplex: true,
    stored: createWave(5, -7),
    deramped: createWave(-1, 2),
  };
  const { stored, deramped } = await computeChipSpectrum(await getTestGpu(), chip);
  const findPeakCells = (values: Float32Array) =>
    listIndices(values.length).filter((cell) => values[cell] > -100);
  expect(findPeakCells(stored.values)).toEqual([(7 + 5) * width + 12 - 7]);
  expect(findPeakCells(deramped.values)).toEqual([(7 - 1) * width + 12 + 2]);
});
