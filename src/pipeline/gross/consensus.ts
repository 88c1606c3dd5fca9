import { subtractPairs, AXES, pair, mapAxes, type Axis, type AxisPair } from '../../core/axes';
import { computeMedian } from '../../core/statistics';
import { getSize } from '../../model/raster';
import { isBulkShift } from '../../geometry/alignment';
import {
  isWithin,
  matchProbes,
  NEAR_SEARCH,
  type Level,
  type Match,
  type Probe,
  type ProbeShape,
} from './probe';

const PROBE_FRACTIONS = [0.17, 0.5, 0.83];
const SIDES = [pair(-1, 0), pair(1, 0), pair(0, -1), pair(0, 1)];
const MIN_WINDOW = 8;

interface Attempt {
  readonly window: number;
  readonly search: AxisPair;
  readonly rawOversampling: number;
}

export const NEAR_PROBE: Attempt = { window: 64, search: NEAR_SEARCH, rawOversampling: 2 };

/** The first match that adjacent windows confirm, as when only one probe lies on land. */
async function confirmSingleMatch(
  level: Level,
  probes: readonly Probe[],
  matches: readonly (Match | undefined)[],
  shape: ProbeShape,
): Promise<AxisPair | undefined> {
  const { looks } = level;
  const size = getSize(level.images.reference.info);
  for (const [index, match] of matches.entries()) {
    if (!match) continue;
    const adjacent = SIDES.map((side) => ({
      centre: mapAxes(
        (axis) => probes[index].centre[axis] + side[axis] * shape.window[axis] * looks[axis],
      ),
      around: match.offset,
    })).filter(({ centre }) =>
      // One that had to slide back into the image would overlap the match that it is to confirm.
      AXES.every(
        (axis) =>
          Math.abs(2 * (centre[axis] / looks[axis]) - size[axis]) <=
          size[axis] - shape.window[axis] + 2,
      ),
    );
    const repeats = await matchProbes(level, adjacent, { ...shape, search: NEAR_SEARCH });
    const tolerance = mapAxes((axis) => 2 * looks[axis]);
    if (
      repeats.filter((other) => other && isWithin(other.offset, match.offset, tolerance)).length > 1
    ) {
      return match.offset;
    }
  }
  return undefined;
}

/** Matches probes that are spread over the scene. Undefined if the images overlap too little. */
async function matchSpreadProbes(level: Level, around: AxisPair, attempt: Attempt) {
  const { images, looks } = level;
  const [first, second] = [getSize(images.reference.info), getSize(images.secondary.info)];
  // Only where the secondary can hold the counterpart.
  const low = mapAxes((axis) => Math.max(0, -around[axis] / looks[axis]));
  const high = mapAxes((axis) => Math.min(first[axis], second[axis] - around[axis] / looks[axis]));
  // Probes that overlapped would make the same false match, and confirm each other.
  const window = mapAxes((axis) =>
    Math.min(attempt.window, 4 * Math.floor((high[axis] - low[axis]) / 12.2)),
  );
  if (AXES.some((axis) => window[axis] < MIN_WINDOW)) return undefined;
  const along = (axis: Axis) =>
    PROBE_FRACTIONS.map(
      (fraction) => (low[axis] + fraction * (high[axis] - low[axis])) * looks[axis],
    );
  const probes = along('azimuth').flatMap((row) =>
    along('range').map((column) => ({ centre: pair(row, column), around })),
  );
  const shape = { ...attempt, window };
  return { probes, shape, matches: await matchProbes(level, probes, shape) };
}

/** Whether all of a few probes across the scene match near `around`. */
export async function matchesEverywhere(level: Level, around: AxisPair): Promise<boolean> {
  return (await matchSpreadProbes(level, around, NEAR_PROBE))?.matches.every(Boolean) ?? false;
}

/**
 * The offset on which probes spread over the scene agree. A cluster at `around` takes precedence over
 * the rest: a glacier may cover more of a scene than the rock beside it.
 */
export async function findConsensus(
  level: Level,
  around: AxisPair,
  attempt: Attempt,
): Promise<AxisPair | undefined> {
  const { looks } = level;
  const spread = await matchSpreadProbes(level, around, attempt);
  if (!spread) return undefined;
  const { probes, shape, matches } = spread;
  const offsets = matches.flatMap((match) => match?.offset ?? []);

  const tolerance = mapAxes((axis) => looks[axis] * Math.max(2, attempt.search[axis] / 16));
  const clusters = offsets
    .map((offset) => offsets.filter((other) => isWithin(offset, other, tolerance)))
    .filter((cluster) => cluster.length > 1)
    .sort((a, b) => b.length - a.length)
    .map((cluster) => mapAxes((axis) => computeMedian(cluster.map((offset) => offset[axis]))));
  if (clusters.length === 0) return confirmSingleMatch(level, probes, matches, shape);
  const isStill = (offset: AxisPair) => !isBulkShift(subtractPairs(offset, around));
  return clusters.find(isStill) ?? clusters[0];
}
