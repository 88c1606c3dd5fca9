import { AXES, pair, mapAxes, type Axis, type AxisPair } from '../../core/axes';
import { InputError } from '../../core/errors';
import { formatCount, formatDuration, formatSize } from '../../core/format';
import { PARAM_TABLE, type Params } from '../../model/parameter-table';
import { Status } from '../../model/offset-field';
import type { RunRecord } from '../../model/run-record';
import { computeWeakThreshold } from '../../model/significance';
import { getGrossOffset } from '../../model/window-grid';
import { computeGroundSpacing } from '../../geometry/units';
import { getSize, type RasterInfo } from '../../model/raster';
import {
  correlateSample,
  predictCost,
  scoreQuality,
  sampleCentres,
  type TrialContext,
  type Trial,
} from './trials';

export interface Suggestion extends Trial {
  readonly reasons: Readonly<Record<'window' | 'search' | 'skip', string>>;
}

/** Each is the side of a square with the window's area. */
const WINDOW_SIDES = [32, 48, 64, 96, 128];
const PROBE_SIDE = 64;
const PROBE_SEARCHES = [24, 96];
/** A wide search costs many times as much, so it is tried on fewer windows. */
const WIDE_PROBE_STRIDE = 5;
const MAX_ASPECT_RATIO = 8;
/** The wide probe is skipped if the narrow one matches this fraction and has no peak on the boundary. */
const MIN_MATCH_FRACTION = 0.5;
/** A chance match barely passes the threshold, and must not set the search. */
const CONFIDENT_MATCH_FACTOR = 1.4;
const SEARCH_HEADROOM = { factor: 1.25, pixels: 3 };
const TARGET_PRECISION_PX = 0.05;
const OK_FRACTION_TOLERANCE = 0.05;
const RUN_LIMITS = { seconds: 120, windows: 4e6 };

const formatPercent = (fraction: number) => `${Math.round(100 * fraction)}%`;

/** About square on the ground, in multiples of 8, and no more than half the image. */
function computeWindowSize(side: number, reference: RasterInfo): AxisPair {
  const spacing = computeGroundSpacing(reference) ?? pair(1);
  const aspect = Math.min(
    MAX_ASPECT_RATIO,
    Math.max(1 / MAX_ASPECT_RATIO, spacing.range / spacing.azimuth),
  );
  const requested = pair(side * Math.sqrt(aspect), side / Math.sqrt(aspect));
  return mapAxes((axis) => {
    const maxSize = Math.max(PARAM_TABLE.window.min, Math.floor(getSize(reference)[axis] / 2));
    return Math.min(
      8 * Math.round(requested[axis] / 8),
      maxSize > 8 ? maxSize - (maxSize % 8) : maxSize,
    );
  });
}

/** Small enough to leave most of the image to the windows. */
function limitSearch(reference: RasterInfo, requested: AxisPair): AxisPair {
  return mapAxes((axis) =>
    Math.max(1, Math.min(requested[axis], Math.floor(getSize(reference)[axis] / 6))),
  );
}

/** The maximum distance of the confident matches from the centre of the search. */
function computeMaxOffset({ params, results, gross }: RunRecord) {
  const threshold = CONFIDENT_MATCH_FACTOR * computeWeakThreshold(params);
  const confident = [...results.status.keys()].filter(
    (index) => results.significance[index] >= threshold,
  );
  const getMaxDistance = (axis: Axis) =>
    Math.max(
      0,
      ...confident.map((index) =>
        Math.abs(results[axis][index] - getGrossOffset(gross, index)[axis]),
      ),
    );
  return {
    matches: confident.length,
    radius: mapAxes(getMaxDistance),
    meetsBoundary: confident.some((index) => results.status[index] === Status.edge),
  };
}

async function chooseSearch(
  context: TrialContext,
  centres: readonly AxisPair[],
  [narrow, wide]: readonly Params[],
) {
  let best = computeMaxOffset(await correlateSample(context, centres, narrow));
  if (best.meetsBoundary || best.matches < MIN_MATCH_FRACTION * centres.length) {
    const some = centres.filter((_, index) => index % WIDE_PROBE_STRIDE === 0);
    const far = computeMaxOffset(await correlateSample(context, some, wide));
    if (AXES.some((axis) => far.radius[axis] > narrow.search[axis] - 1)) {
      best = { ...far, radius: mapAxes((axis) => Math.max(far.radius[axis], best.radius[axis])) };
    }
  }
  const { info } = context.images.reference;
  if (best.matches === 0) {
    return {
      search: narrow.search,
      reason:
        'No sample window has a confident match, so this value is not based on a measurement.',
    };
  }
  const { radius, matches, meetsBoundary } = best;
  const { factor, pixels } = SEARCH_HEADROOM;
  return {
    search: limitSearch(
      info,
      mapAxes((axis) => 2 * Math.ceil((factor * radius[axis] + pixels) / 2)),
    ),
    reason:
      `The largest of ${matches} confident matches lies ${radius.azimuth.toFixed(1)} px in azimuth and ` +
      `${radius.range.toFixed(1)} px in range from the gross offset; the rest is headroom.` +
      (meetsBoundary ? ' Some lie farther still: try the automatic gross offset.' : ''),
  };
}

async function chooseWindow(
  context: TrialContext,
  centres: readonly AxisPair[],
  candidates: readonly Params[],
) {
  const records = await Promise.all(
    candidates.map((params) => correlateSample(context, centres, params)),
  );
  const trials = records.map(scoreQuality);
  const bestFraction = Math.max(...trials.map(({ okFraction }) => okFraction));
  if (bestFraction < OK_FRACTION_TOLERANCE) {
    throw new InputError(
      `Only ${formatPercent(bestFraction)} of ${centres.length} sample windows match, at any size. Check that ` +
        'the images show the same ground, or choose the automatic gross offset under "Region and gross offsets".',
    );
  }
  const reliable = trials.filter(
    ({ okFraction }) => okFraction >= bestFraction - OK_FRACTION_TOLERANCE,
  );
  const precise = reliable.find(({ precisionPx }) => precisionPx <= TARGET_PRECISION_PX);
  const trial = precise ?? reliable[0];
  const { groundMetres, okFraction, precisionPx } = trial;
  const shape = groundMetres
    ? `${formatSize(mapAxes((axis) => Math.round(groundMetres[axis])))} m on the ground.`
    : 'The spacing is unknown, so pixels are taken as square.';
  const goal = precise ? ` and is precise to ${TARGET_PRECISION_PX} px` : '';
  return {
    trial,
    reason:
      `${shape} It is the smallest size that has nearly the best fraction of good windows${goal}: ` +
      `${formatPercent(okFraction)} good, sigma ${precisionPx.toPrecision(2)} px.`,
  };
}

async function chooseSkip(context: TrialContext, given: Params) {
  const half = mapAxes((axis) => Math.ceil(given.window[axis] / 2));
  for (let factor = 1; ; factor *= 2) {
    const params = { ...given, skip: mapAxes((axis) => half[axis] * factor) };
    const cost = await predictCost(context, params);
    const isTooMuch = cost.seconds > RUN_LIMITS.seconds || cost.windows > RUN_LIMITS.windows;
    if (isTooMuch && factor < 64 && !context.config.points) continue;
    const why =
      factor === 1
        ? 'Half the window, which keeps all the detail that it resolves'
        : 'Coarser than half the window, to keep the run short';
    const reason = `${why}: ${formatCount(cost.windows)} windows in about ${formatDuration(cost.seconds)}.`;
    return { params, cost, reason };
  }
}

/** Chooses window, search and skip from sample windows of the scene, and says why. */
export async function suggestParams(context: TrialContext): Promise<Suggestion> {
  const { info } = context.images.reference;
  const { params: given } = context.config;
  // The variances of `ampcor` are not calibrated, so they cannot say which window is enough.
  const method = given.method === 'ampcor' ? 'precise' : given.method;
  // If `adaptive` could enlarge its windows here, it would hide that a nominal size is too small.
  const base: Params = { ...given, method, maxWindowScale: 1 };
  const probes = PROBE_SEARCHES.map((search) => ({
    ...base,
    window: computeWindowSize(PROBE_SIDE, info),
    search: limitSearch(info, pair(search)),
  }));
  const windows = WINDOW_SIDES.map((side) => computeWindowSize(side, info)).filter(
    (size, index, all) => index === 0 || AXES.some((axis) => size[axis] !== all[index - 1][axis]),
  );
  const listCandidates = (search: AxisPair) =>
    windows.map((size) => ({ ...base, window: size, search }));
  const centres = sampleCentres(context, listCandidates(probes[0].search));

  const search = await chooseSearch(context, centres, probes);
  const size = await chooseWindow(context, centres, listCandidates(search.search));
  const skip = await chooseSkip(context, {
    ...size.trial.params,
    method: given.method,
    maxWindowScale: given.maxWindowScale,
  });
  return {
    ...size.trial,
    ...skip.cost,
    params: skip.params,
    reasons: { window: size.reason, search: search.reason, skip: skip.reason },
  };
}
