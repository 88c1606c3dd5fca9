// Looks for the artifacts that a specialist would check in a result.

import { AXES, computeArea, type Axis, type AxisPair } from '../core/axes';
import { formatCount } from '../core/format';
import {
  computeExtent,
  filterFinite,
  computeMedian,
  computeQuantiles,
  NMAD_FACTOR,
} from '../core/statistics';
import { QualityFlag, type QualityFlagName } from '../model/quality-flags';
import type { MeasuredField } from './postprocess';
import { evaluatePolynomial } from './robust-fit';
import { gatherValues, getWindowCentres, subsampleIndices, filterWindows } from './sampling';
import type { ClassifiedField } from './stable-ground';
import { detectStripes, type Stencil } from './stripe-direction';
import { fitWindows, type Fit } from './surface-correction';

const MAX_SAMPLES = 1500;
const MAX_FRACTION_SAMPLES = 8000;
const MIN_EDGE_FRACTION = 0.01;
const MIN_EDGE_WINDOWS = 3;
const MIN_RAMP_PX = 0.05;
const MIN_RAMP_SIGMAS = 5;
/** Of the best of all directions. Noise stayed under it in 1,000 simulated scenes. */
const MIN_STRIPE_SIGNIFICANCE = 8;
/** Ground whose scatter is within this factor of its sigmas is free of artifacts. */
const MAX_CLEAN_RATIO = 1.25;
const BLOCKS_PER_AXIS = 4;
/** The 80th percentile of deviations over their median is 1.9 for noise, and far more for local motion. */
const MAX_TAIL_RATIO = 3.5;
/** Calibrated sigmas are within a third of the scatter. */
const MIN_SCATTER_RATIO = 1.6;
const MIN_SCATTER_PX = 0.005;
const MIN_INDEPENDENT_WINDOWS = 16;

export interface HealthIssue {
  readonly kind: 'pixel-locking' | 'search-boundary' | 'ramp' | 'stripes' | 'scatter';
  /** The offset component that shows it most. */
  readonly axis?: Axis;
  readonly message: string;
}

export interface HealthInput {
  readonly run: MeasuredField;
  /** The offsets after filters and corrections, before smoothing. */
  readonly field: ClassifiedField;
  readonly counts: Readonly<Record<QualityFlagName, number>>;
  /** Whether the user marked stable ground. Otherwise real motion must not pass for an artifact. */
  readonly isMarked: boolean;
  readonly window: AxisPair;
  /** Absent for a list of points. */
  readonly stencil?: Stencil;
}

const describeGround = (isMarked: boolean) => (isMarked ? 'stable ground' : 'unmarked ground');

/** Whether offsets gather at both ends of most whole-pixel intervals. Still ground fills only one end. */
function isPixelLocked(offsets: Float64Array): boolean {
  const intervals = new Map<number, { lower: number; middle: number; upper: number }>();
  for (const offset of offsets) {
    const counts = intervals.getOrInsertComputed(Math.floor(offset), () => ({
      lower: 0,
      middle: 0,
      upper: 0,
    }));
    const fraction = offset - Math.floor(offset);
    // The middle is twice as wide as each end.
    if (fraction < 0.15) counts.lower++;
    else if (fraction > 0.85) counts.upper++;
    else if (Math.abs(fraction - 0.5) < 0.15) counts.middle += 0.5;
  }
  const spanned = intervals
    .values()
    .toArray()
    .map(({ lower, middle, upper }) => ({ ends: Math.min(lower, upper), middle }))
    .filter(({ ends }) => ends >= 5);
  // A single interval with an empty middle is a step of one pixel.
  if (spanned.length === 1 && spanned[0].middle === 0) return false;
  const locked = spanned.filter(({ ends, middle }) => ends > 2 * middle);
  const excess = locked.reduce((sum, { ends, middle }) => sum + ends - middle, 0);
  const variance = locked.reduce((sum, { ends, middle }) => sum + ends + middle / 2, 0);
  return 2 * locked.length > spanned.length && excess > 3 * Math.sqrt(variance);
}

function findPixelLocking({ run, field: { flags } }: HealthInput): HealthIssue | undefined {
  const kept = filterWindows(flags.length, (index) => flags[index] === QualityFlag.ok);
  const windows = subsampleIndices(kept, MAX_FRACTION_SAMPLES);
  const axis = AXES.find((each) => isPixelLocked(gatherValues(run.results[each], windows)));
  const message = `The ${axis} offsets are pulled toward whole pixels. Oversampling before taking magnitudes, as the default method does, avoids this.`;
  return axis && { kind: 'pixel-locking', axis, message };
}

function findBoundaryPeaks({ counts: { ok, edge }, field }: HealthInput): HealthIssue | undefined {
  if (edge < Math.max(MIN_EDGE_WINDOWS, MIN_EDGE_FRACTION * (ok + edge))) return undefined;
  return {
    kind: 'search-boundary',
    message: `${formatCount(edge)} of ${formatCount(field.flags.length)} windows peak on the boundary of the search. Widen the search or set a gross offset.`,
  };
}

function computeResiduals(
  { run, field }: HealthInput,
  plane: Fit,
  windows: Uint32Array,
  axis: Axis,
) {
  const { azimuth: rows, range: columns } = getWindowCentres(run.layout);
  return Float64Array.from(windows, (index) =>
    Math.abs(
      field[axis][index] -
        evaluatePolynomial(plane[axis].coefficients, rows[index], columns[index]),
    ),
  );
}

function findRamp(input: HealthInput, windows: Uint32Array, plane: Fit): HealthIssue | undefined {
  const { run, isMarked } = input;
  const centres = getWindowCentres(run.layout);
  const lengths = AXES.map((axis) => {
    const { min, max } = computeExtent(gatherValues(centres[axis], windows));
    return max - min;
  });
  const ramps = AXES.flatMap((axis) => {
    const [, ...slopes] = plane[axis].coefficients.map(Math.abs);
    const span = slopes[0] * lengths[0] + slopes[1] * lengths[1];
    const isSignificant = slopes.some(
      (slope, index) => slope > MIN_RAMP_SIGMAS * plane[axis].standardErrors[index + 1],
    );
    // A plane through part of a deforming scene leaves large residuals in the rest.
    const [residual] = computeQuantiles(computeResiduals(input, plane, windows, axis), [0.8]);
    const sigma = Math.sqrt(computeMedian(gatherValues(run.results[`${axis}Variance`], windows)));
    const isPlanar = residual < 3 * sigma || residual < span / (isMarked ? 3 : 8);
    return span >= MIN_RAMP_PX && isSignificant && isPlanar ? { axis, span } : [];
  });
  const ramp = ramps.sort((a, b) => b.span - a.span).at(0);
  return (
    ramp && {
      kind: 'ramp',
      axis: ramp.axis,
      message: `The ${ramp.axis} offsets have a ramp of ${ramp.span.toFixed(2)} px over ${describeGround(isMarked)}. Unless it is motion, fit a plane and subtract it.`,
    }
  );
}

/** Each window's absolute deviation and its expected sigma, which are NaN where they are unknown. */
function listDeviations(
  input: HealthInput,
  windows: Uint32Array,
  plane: Fit,
  axis: Axis,
  direction: Axis,
) {
  const { run, field, stencil, isMarked } = input;
  const variances = run.results[`${axis}Variance`];
  if (isMarked || !stencil) {
    const sigmas = gatherValues(variances, windows).map((variance) =>
      isMarked ? Math.sqrt(variance) : NaN,
    );
    return { deviations: computeResiduals(input, plane, windows, axis), sigmas };
  }
  // Second differences cancel smooth motion. Their variance is about six times that of one window.
  const stride = stencil.getStride(direction);
  return {
    deviations: Float64Array.from(windows, (index) =>
      Math.abs(stencil.computeSecondDifference(field[axis], index, direction) / Math.sqrt(6)),
    ),
    sigmas: Float64Array.from(windows, (index) =>
      Math.sqrt((variances[index - stride] + 4 * variances[index] + variances[index + stride]) / 6),
    ),
  };
}

/** The positions in `windows` of those in each block of a partition of their bounding box. */
function groupByBlock({ run }: HealthInput, windows: Uint32Array): number[][] {
  const centres = getWindowCentres(run.layout);
  const [blockRows, blockColumns] = AXES.map((axis) => {
    const positions = gatherValues(centres[axis], windows);
    const { min, max } = computeExtent(positions);
    return positions.map((position) =>
      Math.floor((BLOCKS_PER_AXIS * (position - min)) / (max - min + 1)),
    );
  });
  const getBlock = (position: number) =>
    blockRows[position] * BLOCKS_PER_AXIS + blockColumns[position];
  return [...Map.groupBy(windows.keys(), getBlock).values()];
}

/** Each offset component's scatter along each direction, where it exceeds the sigmas or there are none. */
function measureScatter(input: HealthInput, windows: Uint32Array, plane: Fit) {
  const { field, stencil, isMarked } = input;
  const disjointFraction =
    field.stable.length / windows.length / (stencil ? computeArea(stencil.lag) : 1);
  const blocks = groupByBlock(input, windows);
  const samples = AXES.flatMap((axis) =>
    AXES.map((direction) => ({ axis, ...listDeviations(input, windows, plane, axis, direction) })),
  );
  // An artifact affects all ground alike. What concentrates in part of unmarked ground, or spares a
  // quarter of it, is motion.
  const isConcentrated = samples.some(({ deviations }) => {
    const [median, tail] = computeQuantiles(deviations, [0.5, 0.8]);
    return tail > MAX_TAIL_RATIO * Math.max(median, MIN_SCATTER_PX);
  });
  if (isConcentrated && !isMarked) return [];
  return samples.flatMap(({ axis, deviations, sigmas }) => {
    const ratios = deviations.map((value, index) => (NMAD_FACTOR * value) / sigmas[index]);
    const [ratio, scatter] = [computeMedian(ratios), NMAD_FACTOR * computeMedian(deviations)];
    const blockRatios = blocks.map((block) =>
      computeMedian(block.map((position) => ratios[position])),
    );
    const [testedRatio] = isMarked ? [ratio] : computeQuantiles(blockRatios, [0.25]);
    if (testedRatio < MAX_CLEAN_RATIO || !(scatter >= MIN_SCATTER_PX)) return [];
    const independentCount = filterFinite(ratios).length * Math.min(1, disjointFraction);
    return { axis, scatter, ratio, independentCount };
  });
}

type Scatter = ReturnType<typeof measureScatter>[number];

function findStripes(
  { stencil, isMarked }: HealthInput,
  measures: Scatter[],
): HealthIssue | undefined {
  const axes = AXES.filter((axis) => measures.some((measure) => measure.axis === axis));
  const stripes = stencil && detectStripes(stencil, axes, MIN_STRIPE_SIGNIFICANCE).at(0);
  return (
    stripes && {
      kind: 'stripes',
      axis: stripes.axis,
      message: `The ${stripes.axis} offsets have stripes on ${describeGround(isMarked)}, about ${stripes.degrees}° from the range axis. Unless they are motion, destripe them.`,
    }
  );
}

function findScatter({ isMarked }: HealthInput, measures: Scatter[]): HealthIssue | undefined {
  const excess = measures.find(
    ({ ratio, independentCount }) =>
      independentCount >= MIN_INDEPENDENT_WINDOWS &&
      ratio > MIN_SCATTER_RATIO + 4 / Math.sqrt(independentCount),
  );
  if (!excess) return undefined;
  const { axis, scatter, ratio } = excess;
  const advice = isMarked
    ? 'Take the scatter as the error.'
    : 'If that ground moves, mark some that is stable.';
  return {
    kind: 'scatter',
    axis,
    message: `The ${axis} offsets scatter by ${scatter.toPrecision(2)} px on ${describeGround(isMarked)}, ${ratio.toFixed(1)} times their sigmas. ${advice}`,
  };
}

/** At most one issue of each kind, and none if all is well. */
export function assessHealth(input: HealthInput): HealthIssue[] {
  const { run, field, window } = input;
  const windows = subsampleIndices(field.stable, MAX_SAMPLES);
  const plane = fitWindows(field, run.layout, windows, { model: 'plane' }, window);
  const measures = plane ? measureScatter(input, windows, plane) : [];
  const issues = [
    findPixelLocking(input),
    findBoundaryPeaks(input),
    plane && findRamp(input, windows, plane),
    // Stripes explain the scatter that they cause.
    findStripes(input, measures) ?? findScatter(input, measures),
  ];
  return issues.filter((issue) => issue !== undefined);
}
