import type { Params } from './parameter-table';
import { hasRawValues, Status, type OffsetField } from './offset-field';

/** The chance allowed that noise passes, summed over the whole-pixel lags searched. */
const FALSE_MATCH_RATE = 0.0007;

/** The value that a standard normal exceeds with a small probability (Abramowitz and Stegun 26.2.23). */
function computeNormalQuantile(tail: number): number {
  const t = Math.sqrt(-2 * Math.log(tail));
  return (
    t -
    (2.515517 + t * (0.802853 + t * 0.010328)) /
      (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
  );
}

/** The significance under which a window is `weak`. A wider search gives noise more chances. */
export function computeWeakThreshold({ search }: Pick<Params, 'search'>): number {
  return computeNormalQuantile(
    FALSE_MATCH_RATE / ((2 * search.azimuth + 1) * (2 * search.range + 1)),
  );
}

/** The entry of `OffsetField.onEdge` for a window with this status. */
export function encodeRejection(status: number): number {
  if (status === Status.ambiguous || status === Status.mixed) return status;
  return Number(status === Status.edge);
}

/** The statuses under another threshold. Noise often peaks on the boundary, so `weak` beats `edge`. */
export function recomputeStatuses(results: OffsetField, threshold: number): Uint8Array {
  const { onEdge, significance } = results;
  const statuses = results.status.slice();
  for (let index = 0; index < statuses.length; index++) {
    if (!hasRawValues(statuses[index])) continue;
    const ifSignificant = onEdge[index] === 1 ? Status.edge : onEdge[index];
    statuses[index] = significance[index] >= threshold ? ifSignificant : Status.weak;
  }
  return statuses;
}
