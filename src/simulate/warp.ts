import { computeArea, type AxisPair } from '../core/axes';

/** The offset of the ground at a position in the reference, in pixel indices. */
export type OffsetFunction = (row: number, column: number) => AxisPair;

const PHASES = 4096;
/** Beyond this, dividing by the response exceeds the precision of float32. */
const MAX_BANDWIDTH = 0.9;
/** What remains after this change is smaller again by the field's gradient. */
const CONVERGENCE_PX = 1e-3;
const MAX_ITERATIONS = 6;

/**
 * A short kernel that resamples exactly, to about 1e-3, once the spectrum has been divided by its
 * response: the "exponential of semicircle" of Barnett, Magland and af Klinteberg (2019).
 */
export interface WarpKernel {
  readonly taps: number;
  /** `taps` weights for each of `PHASES + 1` fractions of a pixel. */
  readonly weights: Float32Array;
  getResponse(frequency: number): number;
}

export function createWarpKernel(bandwidth: number): WarpKernel {
  if (bandwidth > MAX_BANDWIDTH) {
    throw new RangeError(
      `bandwidth (${bandwidth}) exceeds ${MAX_BANDWIDTH}, the maximum for a varying offset.`,
    );
  }
  const taps = 2 * Math.ceil(1.25 / Math.sqrt(1 - bandwidth));
  const steepness = 0.97 * Math.PI * taps * (1 - bandwidth / 2);
  const evaluateKernel = (distance: number) =>
    Math.exp(steepness * (Math.sqrt(Math.max(0, 1 - ((2 * distance) / taps) ** 2)) - 1));
  const weights = Float32Array.from({ length: (PHASES + 1) * taps }, (_, index) =>
    evaluateKernel((index % taps) - (taps / 2 - 1) - Math.floor(index / taps) / PHASES),
  );
  const getResponse = (frequency: number) => {
    const step = 1 / 16;
    let sum = 0;
    for (let distance = step / 2; distance < taps / 2; distance += step) {
      sum += evaluateKernel(distance) * Math.cos(2 * Math.PI * frequency * distance);
    }
    return 2 * step * sum;
  };
  return { taps, weights, getResponse };
}

/**
 * The (azimuth, range) offset of the ground that moves to each pixel of a row. The field is defined
 * at the source position, which is found by fixed-point iteration.
 */
export function solveSourceOffsets(field: OffsetFunction, row: number, width: number) {
  const offsets = new Float64Array(2 * width);
  let { azimuth, range } = field(row, 0);
  for (let column = 0; column < width; column++) {
    for (
      let iteration = 0, change = Infinity;
      iteration < MAX_ITERATIONS && change > CONVERGENCE_PX;
      iteration++
    ) {
      const next = field(row - azimuth, column - range);
      change = Math.abs(next.azimuth - azimuth) + Math.abs(next.range - range);
      ({ azimuth, range } = next);
    }
    offsets[2 * column] = azimuth;
    offsets[2 * column + 1] = range;
  }
  return offsets;
}

/** Moves each point of a periodic image by its offset, into an image of `size`. */
export function warpImage(
  source: Float32Array,
  period: AxisPair,
  size: AxisPair,
  getSourceOffsets: (row: number) => Float64Array,
  rowKernel: WarpKernel,
  columnKernel: WarpKernel,
): Float32Array<ArrayBuffer> {
  const warped = new Float32Array(2 * computeArea(size));
  const { taps: rowTaps, weights: rowWeights } = rowKernel;
  const { taps: columnTaps, weights: columnWeights } = columnKernel;
  const rowMask = (period.azimuth - 1) | 0;
  const columnMask = (period.range - 1) | 0;
  const rowStride = period.range << 1;
  for (let row = 0, outputOffset = 0; row < size.azimuth; row++) {
    const offsets = getSourceOffsets(row);
    for (let column = 0; column < size.range; column++, outputOffset += 2) {
      const azimuth = offsets[2 * column];
      const range = offsets[2 * column + 1];
      const wholeRow = Math.floor(row - azimuth) | 0;
      const wholeColumn = Math.floor(column - range) | 0;
      const rowWeightOffset = rowTaps * (((row - azimuth - wholeRow) * PHASES + 0.5) | 0);
      const columnWeightOffset = columnTaps * (((column - range - wholeColumn) * PHASES + 0.5) | 0);
      const firstRow = wholeRow + 1 - (rowTaps >> 1);
      const firstColumn = wholeColumn + 1 - (columnTaps >> 1);
      let real = 0;
      let imaginary = 0;
      for (let i = 0; i < rowTaps; i++) {
        const rowStart = ((firstRow + i) & rowMask) * rowStride;
        let rowReal = 0;
        let rowImaginary = 0;
        for (let j = 0; j < columnTaps; j++) {
          const offset = rowStart + 2 * ((firstColumn + j) & columnMask);
          const weight = columnWeights[columnWeightOffset + j];
          rowReal += weight * source[offset];
          rowImaginary += weight * source[offset + 1];
        }
        real += rowWeights[rowWeightOffset + i] * rowReal;
        imaginary += rowWeights[rowWeightOffset + i] * rowImaginary;
      }
      warped[outputOffset] = real;
      warped[outputOffset + 1] = imaginary;
    }
  }
  return warped;
}
