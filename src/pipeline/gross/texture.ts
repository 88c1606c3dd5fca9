import type { Plane } from '../../core/plane';
import { filterFinite, computeSummary } from '../../core/statistics';

const TREND_RADIUS = 6;
const CLIP_SIGMAS = 2;

/** Sums over the finite values of some rows. `TREND_RADIUS + 1` empty columns pad each side. */
interface ColumnSums {
  readonly sums: Float64Array;
  readonly counts: Int32Array;
}

function addRow({ sums, counts }: ColumnSums, row: Float32Array, sign: number): void {
  for (let column = 0; column < row.length; column++) {
    if (!Number.isFinite(row[column])) continue;
    sums[column + TREND_RADIUS + 1] += sign * row[column];
    counts[column + TREND_RADIUS + 1] += sign;
  }
}

function subtractMeans({ sums, counts }: ColumnSums, row: Float32Array): void {
  const side = 2 * TREND_RADIUS + 1;
  let sum = 0;
  let count = 0;
  for (let column = 0; column < side; column++) {
    sum += sums[column];
    count += counts[column];
  }
  for (let column = 0; column < row.length; column++) {
    sum += sums[column + side] - sums[column];
    count += counts[column + side] - counts[column];
    row[column] -= sum / count;
  }
}

/** Each value less the mean of the finite ones in a box around it, from running sums. */
function removeTrend({ height, width, values }: Plane): Float32Array {
  const detail = values.slice();
  const paddedWidth = width + 2 * (TREND_RADIUS + 1);
  const columns = { sums: new Float64Array(paddedWidth), counts: new Int32Array(paddedWidth) };
  // Empty outside the plane.
  const getRow = (plane: Float32Array, row: number) =>
    plane.subarray(Math.max(0, row * width), Math.max(0, (row + 1) * width));
  for (let row = -TREND_RADIUS; row < height; row++) {
    addRow(columns, getRow(values, row + TREND_RADIUS), 1);
    addRow(columns, getRow(values, row - TREND_RADIUS - 1), -1);
    subtractMeans(columns, getRow(detail, row));
  }
  return detail;
}

/** Close to tanh(value / limit), at a fraction of its cost. */
function applySoftClip(values: Float32Array, limit: number): void {
  for (let cell = 0; cell < values.length; cell++) {
    const held = Math.max(-3, Math.min(3, values[cell] / limit));
    values[cell] = (held * (27 + held * held)) / (27 + 9 * held * held);
  }
}

/**
 * The fine detail of a reduced image, with bright points clipped. Broad patches and lone reflectors
 * match between any two scenes, so left in they would give shifts to unrelated images.
 */
export function extractTexture(plane: Plane): Plane {
  const values = removeTrend(plane);
  const limit = CLIP_SIGMAS * computeSummary(filterFinite(values, 20_000)).nmad;
  applySoftClip(values, limit);
  return { ...plane, values };
}
