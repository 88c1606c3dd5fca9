import type { AxisPair } from '../core/axes';
import { QualityFlag, type FlaggedField } from '../model/quality-flags';
import { findDirtyCells } from './sampling';

/** The usual threshold (Westerweel and Scarano 2005). */
export const DEFAULT_MEDIAN_RESIDUAL = 2;
/** The paper's allowance for correlation noise, in pixels. */
export const NOISE_PX = 0.1;
/** A window with fewer valid neighbours than this is an outlier. */
const MIN_NEIGHBOURS = 2;

// Fixed point lets neighbours be sorted without branches.
const UNITS_PER_PIXEL = 2 ** 12;
const MISSING = 2 ** 29;

const sorted = new Int32Array(8);

/** Batcher's network, in registers. Each line puts two values in order. */
// prettier-ignore
function sortNeighbours(cells: Int32Array, cell: number, stride: number): void {
  let a = cells[cell - stride - 1], b = cells[cell - stride], c = cells[cell - stride + 1];
  let d = cells[cell - 1], e = cells[cell + 1];
  let f = cells[cell + stride - 1], g = cells[cell + stride], h = cells[cell + stride + 1];
  let x: number;
  x = b - a; x &= x >> 31; a = (a + x) | 0; b = (b - x) | 0;
  x = d - c; x &= x >> 31; c = (c + x) | 0; d = (d - x) | 0;
  x = f - e; x &= x >> 31; e = (e + x) | 0; f = (f - x) | 0;
  x = h - g; x &= x >> 31; g = (g + x) | 0; h = (h - x) | 0;
  x = c - a; x &= x >> 31; a = (a + x) | 0; c = (c - x) | 0;
  x = d - b; x &= x >> 31; b = (b + x) | 0; d = (d - x) | 0;
  x = g - e; x &= x >> 31; e = (e + x) | 0; g = (g - x) | 0;
  x = h - f; x &= x >> 31; f = (f + x) | 0; h = (h - x) | 0;
  x = c - b; x &= x >> 31; b = (b + x) | 0; c = (c - x) | 0;
  x = g - f; x &= x >> 31; f = (f + x) | 0; g = (g - x) | 0;
  x = e - a; x &= x >> 31; a = (a + x) | 0; e = (e - x) | 0;
  x = f - b; x &= x >> 31; b = (b + x) | 0; f = (f - x) | 0;
  x = g - c; x &= x >> 31; c = (c + x) | 0; g = (g - x) | 0;
  x = h - d; x &= x >> 31; d = (d + x) | 0; h = (h - x) | 0;
  x = e - c; x &= x >> 31; c = (c + x) | 0; e = (e - x) | 0;
  x = f - d; x &= x >> 31; d = (d + x) | 0; f = (f - x) | 0;
  x = c - b; x &= x >> 31; b = (b + x) | 0; c = (c - x) | 0;
  x = e - d; x &= x >> 31; d = (d + x) | 0; e = (e - x) | 0;
  x = g - f; x &= x >> 31; f = (f + x) | 0; g = (g - x) | 0;
  sorted[0] = a; sorted[1] = b; sorted[2] = c; sorted[3] = d;
  sorted[4] = e; sorted[5] = f; sorted[6] = g; sorted[7] = h;
}

const selectMin = (a: number, b: number) => a + ((b - a) & ((b - a) >> 31));
const selectMax = (a: number, b: number) => b - ((b - a) & ((b - a) >> 31));

/** The distance from `centre` that holds `span` + 1 of the first `count` sorted values. */
function computeRadius(centre: number, span: number, count: number): number {
  let minRadius = MISSING;
  for (let first = 0; first + span < count; first++) {
    minRadius = selectMin(
      minRadius,
      selectMax(centre - sorted[first], sorted[first + span] - centre),
    );
  }
  return minRadius;
}

/** Fixed-point offsets inside a border of missing cells, so that every cell has eight neighbours. */
function padField(values: Float32Array, flags: Uint8Array, size: AxisPair): Int32Array {
  const cells = new Int32Array((size.azimuth + 2) * (size.range + 2)).fill(MISSING);
  for (let row = 0, index = 0; row < size.azimuth; row++) {
    let cell = (row + 1) * (size.range + 2) + 1;
    for (let column = 0; column < size.range; column++, index++, cell++) {
      if (flags[index] === QualityFlag.ok) cells[cell] = values[index] * UNITS_PER_PIXEL;
    }
  }
  return cells;
}

function computeResidual(cells: Int32Array, cell: number, stride: number): number {
  sortNeighbours(cells, cell, stride);
  let count = 8;
  while (count > 0 && sorted[count - 1] === MISSING) count--;
  if (count < MIN_NEIGHBOURS) return Infinity;
  const low = (count - 1) >> 1;
  const high = count >> 1;
  const centre = (sorted[low] + sorted[high]) >> 1;
  const spread = (computeRadius(centre, low, count) + computeRadius(centre, high, count)) / 2;
  return Math.abs(cells[cell] - centre) / (spread + NOISE_PX * UNITS_PER_PIXEL);
}

/**
 * The normalised median test: each `ok` window's distance from the median of its eight `ok`
 * neighbours, over their median distance from it plus the noise, on the worse axis.
 * The values of other windows are undefined.
 */
export function createMedianTest(
  { azimuth, range }: Omit<FlaggedField, 'flags'>,
  size: AxisPair,
): (flags: Uint8Array) => Float32Array {
  const stride = size.range + 2;
  let last: { flags: Uint8Array; residuals: Float32Array } | undefined;
  return (flags) => {
    const residuals = last?.residuals.slice() ?? new Float32Array(flags.length);
    const dirtyMask = findDirtyCells(last?.flags, flags, size, 1);
    const [azimuthCells, rangeCells] = [
      padField(azimuth, flags, size),
      padField(range, flags, size),
    ];
    for (let row = 0, index = 0; row < size.azimuth; row++) {
      let cell = (row + 1) * stride + 1;
      for (let column = 0; column < size.range; column++, index++, cell++) {
        if (!dirtyMask[index] || flags[index] !== QualityFlag.ok) continue;
        residuals[index] = Math.max(
          computeResidual(azimuthCells, cell, stride),
          computeResidual(rangeCells, cell, stride),
        );
      }
    }
    last = { flags, residuals };
    return residuals;
  };
}
