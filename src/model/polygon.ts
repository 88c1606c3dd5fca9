import type { AxisPair, Axis } from '../core/axes';
import { clamp } from '../core/math';
import { windowCentre, type WindowGrid } from './window-grid';

/** The even-odd rule tells parts from holes. */
export type Rings = readonly (readonly AxisPair[])[];

export function* listEdges(rings: Rings): Generator<readonly [AxisPair, AxisPair]> {
  for (const ring of rings) {
    for (let index = 0; index < ring.length; index++) yield [ring[index], ring.at(index - 1)!];
  }
}

export function computeCrossing(azimuth: number, from: AxisPair, to: AxisPair): number {
  const fraction = (azimuth - from.azimuth) / (to.azimuth - from.azimuth);
  return from.range + fraction * (to.range - from.range);
}

/** The index of the first element of `sorted` that is at least `value`. */
export function findLowerBound(sorted: Float64Array, value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A scanline fill: visits the runs of cells of `grid` whose centres are inside `rings`. */
export function forEachPolygonSpan(
  grid: WindowGrid,
  rings: Rings,
  visit: (row: number, start: number, end: number) => void,
): void {
  const first = windowCentre(grid, 0);
  const findFirstCell = (axis: Axis, pixel: number) =>
    clamp(Math.ceil((pixel - first[axis]) / grid.skip[axis]), 0, grid.count[axis]);
  const crossings = new Map<number, number[]>();
  for (const [from, to] of listEdges(rings)) {
    const end = findFirstCell('azimuth', Math.max(from.azimuth, to.azimuth));
    for (let row = findFirstCell('azimuth', Math.min(from.azimuth, to.azimuth)); row < end; row++) {
      const range = computeCrossing(first.azimuth + row * grid.skip.azimuth, from, to);
      const columns = crossings.get(row) ?? [];
      columns.push(findFirstCell('range', range));
      crossings.set(row, columns);
    }
  }
  for (const [row, columns] of crossings) {
    columns.sort((a, b) => a - b);
    for (let index = 0; index < columns.length; index += 2) {
      visit(row, columns[index], columns[index + 1]);
    }
  }
}
