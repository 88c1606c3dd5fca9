import { expect, test } from 'vitest';
import { AXES, pair, type AxisPair } from '../../src/core/axes';
import { findBracket, interpolateGrid } from '../../src/core/interpolate';
import { createRandom } from '../../src/core/random';
import { createPendingField, Status } from '../../src/model/offset-field';
import type { OffsetGrid } from '../../src/model/offset-grid';
import { windowCentre, type WindowGrid } from '../../src/model/window-grid';
import { createCorrection } from '../../src/postprocess/correction';
import { createOrbitImage } from '../support/orbit-scene';

const reference = { ...createOrbitImage(0, 0), height: 1000, width: 1000 };
const layout: WindowGrid = {
  kind: 'grid',
  window: pair(64),
  start: pair(20),
  skip: pair(30),
  count: pair(30),
};
const getRamp = (row: number, column: number) => pair(2 + 0.002 * row, -1 + 0.003 * column);

/** Noise of 0.02 px. With `hasDefects`, a gap of 8 x 8 windows, and false matches, alone and in a cluster. */
function createRun(getOffset: (row: number, column: number) => AxisPair, hasDefects = true) {
  const [results, random] = [createPendingField(900), createRandom(3)];
  for (let index = 0; index < 900; index++) {
    const [row, column] = [Math.floor(index / 30), index % 30];
    const centre = windowCentre(layout, index);
    const isClustered = Math.abs(row - 5) <= 1 && Math.abs(column - 24) <= 1;
    const isFalse = hasDefects && (index % 41 === 0 || isClustered);
    results.status[index] =
      hasDefects && row >> 3 === 2 && column >> 3 === 2 ? Status.weak : Status.ok;
    for (const axis of AXES) {
      const noise = (isFalse ? 30 : 0.07) * (random() - 0.5);
      results[axis][index] = getOffset(centre.azimuth, centre.range)[axis] + noise;
      results[`${axis}Variance`][index] = 0.02 ** 2;
    }
  }
  return { reference, layout, results };
}

function findLargestError(grid: OffsetGrid, getOffset: typeof getRamp): number {
  let largest = 0;
  for (let row = 0; row < 1000; row += 9) {
    for (let column = 0; column < 1000; column += 9) {
      const brackets = [
        findBracket(grid.rows, row, 'hold'),
        findBracket(grid.columns, column, 'hold'),
      ] as const;
      for (const axis of AXES) {
        const actual = interpolateGrid(grid[axis], grid.columns.length, ...brackets);
        largest = Math.max(largest, Math.abs(actual - getOffset(row, column)[axis]));
      }
    }
  }
  return largest;
}

test('the dense field keeps local motion, ignores false matches, and reaches across gaps and to the edges', () => {
  const getOffset = (row: number, column: number) => {
    const { azimuth, range } = getRamp(row, column);
    return pair(azimuth + Math.exp(-((row - 300) ** 2 + (column - 300) ** 2) / 100 ** 2), range);
  };
  const steps = { fit: { model: 'plane', perRegion: false, subtract: true } } as const;
  expect(
    findLargestError(createCorrection(createRun(getOffset), 'dense', steps), getOffset),
  ).toBeLessThan(0.1);
});

test('the dense field follows a steep, curved field to its last window and beyond', () => {
  const getOffset = (row: number, column: number) =>
    pair(-6e-6 * column ** 2, 6e-6 * (1000 - row) ** 2);
  const run = createRun(getOffset, false);
  // The last window of each row is 78 px inside the image, where the field changes by 0.9 px.
  expect(findLargestError(createCorrection(run, 'dense'), getOffset)).toBeLessThan(0.25);
});

test('the polynomial is the fit over the whole image', () => {
  expect(
    findLargestError(createCorrection(createRun(getRamp), 'polynomial'), getRamp),
  ).toBeLessThan(0.01);
});

test('the polynomial of each region steps where the regions meet', () => {
  const getOffset = (row: number, column: number) =>
    row < 500 ? getRamp(row, column) : pair(-0.001 * column, 0.4);
  const regions = [-1, 499.5].map((top) => ({
    name: `Burst at ${top}`,
    role: 'stable' as const,
    rings: [[pair(top, -1), pair(top, 1001), pair(top + 500.5, 1001), pair(top + 500.5, -1)]],
  }));
  const fit = { model: 'plane', perRegion: true, subtract: false } as const;
  const correction = createCorrection(createRun(getOffset), 'polynomial', { regions, fit });
  expect(findLargestError(correction, getOffset)).toBeLessThan(0.02);
});

test('a run without offsets has no dense field', () => {
  const run = createRun(getRamp);
  run.results.status.fill(Status.weak);
  expect(() => createCorrection(run, 'dense')).toThrow('No window of the run has an offset');
});
