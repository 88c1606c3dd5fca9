/** Order statistics in linear time. NaN and infinite values are ignored; no values give NaN. */

/** Makes the median absolute deviation of a normal distribution equal to its sigma. */
export const NMAD_FACTOR = 1.4826;

export interface Extent {
  readonly min: number;
  readonly max: number;
}

/** `counts` divides `min` to `max` evenly; `max` itself falls in the last bin. */
export interface Histogram extends Extent {
  readonly counts: Uint32Array;
}

export interface Summary {
  readonly count: number;
  readonly median: number;
  readonly nmad: number;
}

/** A copy of the finite values. With `limit`, an even sample of at most that many. */
export function filterFinite(values: ArrayLike<number>, limit = Infinity): Float64Array {
  const finite = new Float64Array(Math.min(values.length, limit));
  const stride = values.length / finite.length;
  let count = 0;
  for (let taken = 0; taken < finite.length; taken++) {
    // The jitter keeps a sample of a grid from falling on a few columns.
    const index = stride === 1 ? taken : Math.floor((taken + ((taken * 0.618034) % 1)) * stride);
    const value = values[index];
    if (Number.isFinite(value)) finite[count++] = value;
  }
  return finite.subarray(0, count);
}

/** Hoare's selection: puts the value of `rank` in place, with none larger before it. */
function quickselect(values: Float64Array, count: number, rank: number): number {
  let low = 0;
  let high = count - 1;
  while (low < high) {
    const pivot = values[rank];
    let left = low;
    let right = high;
    while (left <= right) {
      while (values[left] < pivot) left++;
      while (values[right] > pivot) right--;
      if (left > right) break;
      const swapped = values[left];
      values[left++] = values[right];
      values[right--] = swapped;
    }
    if (right < rank) low = left;
    if (rank < left) high = right;
  }
  return values[rank];
}

/** For hot loops: reorders the first `count` values, which must all be finite. */
export function computeQuantileInPlace(
  values: Float64Array,
  quantile: number,
  count = values.length,
): number {
  if (count === 0) return NaN;
  const position = quantile * (count - 1);
  const rank = Math.ceil(position);
  const above = quickselect(values, count, rank);
  if (rank === position) return above;
  let below = values[0];
  for (let index = 1; index < rank; index++) if (values[index] > below) below = values[index];
  return above + (position - rank) * (above - below);
}

/** Quantiles run from 0 to 1. Between ranks the value is interpolated, as numpy does. */
export function computeQuantiles(
  values: ArrayLike<number>,
  quantiles: readonly number[],
): number[] {
  const finite = filterFinite(values);
  return quantiles.map((quantile) => computeQuantileInPlace(finite, quantile));
}

export function computeMedian(values: ArrayLike<number>): number {
  return computeQuantileInPlace(filterFinite(values), 0.5);
}

/** The median, and the normalised median absolute deviation: a robust estimate of sigma. */
export function computeSummary(values: ArrayLike<number>): Summary {
  const finite = filterFinite(values);
  const centre = computeQuantileInPlace(finite, 0.5);
  for (let index = 0; index < finite.length; index++) {
    finite[index] = Math.abs(finite[index] - centre);
  }
  return {
    count: finite.length,
    median: centre,
    nmad: NMAD_FACTOR * computeQuantileInPlace(finite, 0.5),
  };
}

export function computeExtent(values: ArrayLike<number>): Extent {
  let min = Infinity;
  let max = -Infinity;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (!Number.isFinite(value)) continue;
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return min <= max ? { min, max } : { min: NaN, max: NaN };
}

/** Values outside the range are left out. */
export function computeHistogram(
  values: ArrayLike<number>,
  bins: number,
  { min, max }: Extent = computeExtent(values),
): Histogram {
  const counts = new Uint32Array(bins);
  const scale = max > min ? bins / (max - min) : 0;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (value >= min && value <= max)
      counts[Math.min(bins - 1, Math.floor((value - min) * scale))]++;
  }
  return { min, max, counts };
}
