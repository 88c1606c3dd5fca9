import { computeExtent, computeSummary } from '../core/statistics';
import { evaluatePolynomial, fitRobustSurface } from './robust-fit';
import { gatherValues, subsampleIndices, filterWindows } from './sampling';
import type { Profile, SwathSamples } from './profile';

const MIN_WINDOWS = 5;
const MAX_WINDOWS = 5000;

export interface DiscontinuityPosition {
  /** The distance along the swath. */
  readonly at: number;
  /** Windows this close to it straddle the discontinuity, and are left out. */
  readonly gap: number;
  /** The length of each side's fit, beyond the gap. */
  readonly span: number;
}

/** A straight line through one side, by its value at the step. */
interface SideFit {
  readonly value: number;
  readonly slope: number;
  readonly sigma: number;
}

export interface Discontinuity {
  readonly before: SideFit;
  readonly after: SideFit;
  /** After minus before, with its formal error. */
  readonly size: number;
  readonly sigma: number;
}

function fitSide(
  samples: SwathSamples,
  { at, gap, span }: DiscontinuityPosition,
  sign: number,
): SideFit | undefined {
  const sideWindows = filterWindows(samples.distances.length, (index) => {
    const distance = sign * (samples.distances[index] - at);
    return distance > gap && distance <= gap + span;
  });
  if (sideWindows.length < MIN_WINDOWS) return undefined;
  const used = subsampleIndices(sideWindows, MAX_WINDOWS);
  const rows = gatherValues(samples.distances, used).map((distance) => distance - at);
  const values = gatherValues(samples.values, used);
  const { min, max } = computeExtent(rows);
  // A single row of windows does not determine a slope to extrapolate across the gap.
  const isSloped = max - min > samples.windowSpacing / 2;
  const columns = new Float64Array(rows.length);
  const line = fitRobustSurface({ rows, columns, values }, isSloped ? 'plane' : 'constant');
  const { nmad } = computeSummary(
    values.map((value, index) => value - evaluatePolynomial(line, rows[index], 0)),
  );
  const mean = rows.reduce((sum, row) => sum + row) / rows.length;
  const variance = rows.reduce((sum, row) => sum + (row - mean) ** 2, 0) / rows.length;
  const leverage = 1 + (isSloped ? mean ** 2 / variance : 0);
  const independent = Math.max(1, Math.min(used.length, sideWindows.length / samples.overlap));
  return { value: line[0], slope: line[1] ?? 0, sigma: nmad * Math.sqrt(leverage / independent) };
}

/** Extrapolates a robust line from each side to `position`. Undefined if a side has too few windows. */
export function measureDiscontinuity(
  samples: SwathSamples,
  position: DiscontinuityPosition,
): Discontinuity | undefined {
  const before = fitSide(samples, position, -1);
  const after = fitSide(samples, position, 1);
  if (!before || !after) return undefined;
  const sigma = Math.hypot(before.sigma, after.sigma);
  return { before, after, size: after.value - before.value, sigma };
}

/** The length of a step from two components at right angles, independent of the line's direction. */
export function computeTotalDiscontinuity(
  first: Discontinuity,
  second: Discontinuity,
): Pick<Discontinuity, 'size' | 'sigma'> {
  const size = Math.hypot(first.size, second.size);
  return { size, sigma: Math.hypot(first.size * first.sigma, second.size * second.sigma) / size };
}

/** Where the profile changes most between neighbouring bins: an initial estimate of the discontinuity. */
export function findSteepestPosition({ distances, medians }: Profile): number | undefined {
  const bins = [...medians.keys()].filter((bin) => !Number.isNaN(medians[bin]));
  let position: number | undefined;
  for (let next = 1, maxChange = -1; next < bins.length; next++) {
    const change = Math.abs(medians[bins[next]] - medians[bins[next - 1]]);
    if (change <= maxChange) continue;
    maxChange = change;
    position = (distances[bins[next]] + distances[bins[next - 1]]) / 2;
  }
  return position;
}
