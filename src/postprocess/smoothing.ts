import type { AxisPair } from '../core/axes';
import { computeQuantileInPlace } from '../core/statistics';
import { findDirtyCells } from './sampling';

/** The median of the values in a square of `side` cells around each one. NaN cells stay NaN. */
function smoothDirtyCells(
  dirtyMask: Uint8Array,
  values: Float32Array,
  smoothed: Float32Array,
  size: AxisPair,
  side: number,
): void {
  const { azimuth: height, range: width } = size;
  const radius = side >> 1;
  const neighbours = new Float64Array(side * side);
  for (let row = 0; row < height; row++) {
    const top = Math.max(0, row - radius);
    const bottom = Math.min(height - 1, row + radius);
    for (let column = 0; column < width; column++) {
      const index = row * width + column;
      if (!dirtyMask[index]) continue;
      smoothed[index] = NaN;
      if (Number.isNaN(values[index])) continue;
      const left = Math.max(0, column - radius);
      const right = Math.min(width - 1, column + radius);
      let count = 0;
      for (let y = top; y <= bottom; y++) {
        for (let x = left; x <= right; x++) {
          const value = values[y * width + x];
          if (!Number.isNaN(value)) neighbours[count++] = value;
        }
      }
      smoothed[index] = computeQuantileInPlace(neighbours, 0.5, count);
    }
  }
}

/** Smooths one field as it changes. It keeps `values`, which must not be altered afterwards. */
export function createSmoother(
  size: AxisPair,
): (values: Float32Array, side: number) => Float32Array {
  let last: { side: number; bits: Int32Array; smoothed: Float32Array } | undefined;
  return (values, side) => {
    // Compared as bits, NaN equals itself.
    const bits = new Int32Array(values.buffer, values.byteOffset, values.length);
    const previous = last?.side === side ? last : undefined;
    const smoothed = previous?.smoothed ?? new Float32Array(values.length);
    smoothDirtyCells(
      findDirtyCells(previous?.bits, bits, size, side >> 1),
      values,
      smoothed,
      size,
      side,
    );
    last = { side, bits, smoothed };
    return smoothed.slice();
  };
}
