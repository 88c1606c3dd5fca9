// Estimates streaks as one profile across parallel lines, for each offset component.

import { AXES, mapAxes, type Axis, type AxisPair } from '../core/axes';
import { clamp } from '../core/math';
import { solveBanded } from '../core/solve';
import { computeQuantileInPlace, NMAD_FACTOR } from '../core/statistics';
import type { WindowOffsets } from '../model/run-record';
import { MIN_SCALE } from './robust-fit';
import { gatherValues, getWindowCentres, subsampleIndices } from './sampling';
import { detectStripes, type Stencil } from './stripe-direction';

const KNOTS_PER_LAG = 3;
const BANDWIDTH = KNOTS_PER_LAG + 2;
const MAX_SAMPLES = 200_000;
const MAX_REFINEMENT_SAMPLES = 20_000;
const MIN_SAMPLES = 20;
const ITERATIONS = 10;
/** The Cauchy constant: 95% as efficient as least squares on normal errors. */
const CAUCHY_SIGMAS = 2.385;
/** Penalties on the profile's level, slope and curvature, relative to the samples of one knot. */
const PENALTIES = [
  { weight: 1e-9, stencil: [1] },
  { weight: 1e-3, stencil: [-1, 1] },
  { weight: 0.05, stencil: [1, -2, 1] },
];
/** On unmarked ground, what varies linearly over this distance across the streaks counts as motion. */
const TREND_SPAN_PX = 4096;
/** Lower than that of the health summary, since the user expects streaks. */
const MIN_SIGNIFICANCE = { anyDirection: 6.5, oneDirection: 5.5 };
const ANGLE_RESOLUTION_DEGREES = 0.01;

/** What destriping subtracts from each window, in pixels. */
export interface Stripes extends WindowOffsets {
  /** From the range axis, positive toward later lines. */
  readonly degrees: number;
  /** Over stable ground. */
  readonly rms: AxisPair;
}

interface StripeModel {
  readonly stencil: Stencil;
  /**
   * Marked ground is known not to move, so its offsets are fitted. Elsewhere the differences between
   * neighbours are, in which a fault or a landslide makes only a few outliers.
   */
  readonly isMarked: boolean;
  /** The axis along which the differences are taken. */
  readonly axis: Axis;
  readonly windows: Uint32Array;
}

/** Maps window centres to knots, in which a neighbour lies `neighbourKnots` away. */
function createKnots({ stencil, axis }: StripeModel, degrees: number) {
  const { grid } = stencil;
  const { normal, distance } = stencil.project(degrees, axis);
  const spacing = Math.abs(distance) / KNOTS_PER_LAG;
  const spans = AXES.map(
    (each) => (normal[each] * grid.skip[each] * (grid.count[each] - 1)) / spacing,
  );
  const { azimuth: rows, range: columns } = getWindowCentres(grid);
  // One knot of padding on each side absorbs rounding.
  const first = 1 - Math.min(0, spans[0]) - Math.min(0, spans[1]);
  return {
    spacing,
    count: Math.ceil(Math.abs(spans[0]) + Math.abs(spans[1])) + 4,
    neighbourKnots: Math.sign(distance) * KNOTS_PER_LAG,
    getPosition: (index: number) =>
      first +
      (normal.azimuth * (rows[index] - rows[0]) + normal.range * (columns[index] - columns[0])) /
        spacing,
    getDistanceAlong: (index: number) =>
      normal.azimuth * columns[index] - normal.range * rows[index],
  };
}

function interpolateProfile(profile: Float64Array, position: number): number {
  const knot = Math.floor(position);
  return profile[knot] + (position - knot) * (profile[knot + 1] - profile[knot]);
}

/** A piecewise linear profile, by iteratively reweighted least squares. */
function fitProfile(model: StripeModel, component: Axis, degrees: number) {
  const { stencil, isMarked, axis, windows } = model;
  const knots = createKnots(model, degrees);
  const { count, neighbourKnots } = knots;
  const offsets = stencil.field[component];
  const stride = stencil.getStride(axis);
  const positions = Float64Array.from(windows, knots.getPosition);
  const values = Float64Array.from(windows, (index) =>
    isMarked ? offsets[index] : offsets[index + stride] - offsets[index],
  );
  const median = computeQuantileInPlace(values.slice(), 0.5);
  // A ramp along the streaks adds only a constant to differences, but marked ground needs a term for it.
  const distances = Float64Array.from(windows, (index) =>
    isMarked ? knots.getDistanceAlong(index) : 0,
  );
  const meanDistance = distances.reduce((sum, distance) => sum + distance) / windows.length;
  const weights = new Float64Array(windows.length).fill(1);
  const residuals = new Float64Array(windows.length);
  const terms = new Float64Array(BANDWIDTH);
  let profile = new Float64Array(count);
  for (let iteration = 0, slope = 0; iteration < ITERATIONS; iteration++) {
    const band = new Float64Array(count * BANDWIDTH);
    const rightSide = new Float64Array(count);
    const addEquation = (
      first: number,
      factors: ArrayLike<number>,
      value: number,
      weight: number,
    ) => {
      for (let i = 0; i < factors.length; i++) {
        if (factors[i] === 0) continue;
        rightSide[first + i] += weight * factors[i] * value;
        for (let j = i; j < factors.length; j++)
          band[(first + i) * BANDWIDTH + j - i] += weight * factors[i] * factors[j];
      }
    };
    const getValue = (sample: number) =>
      values[sample] - median - slope * (distances[sample] - meanDistance);
    for (let sample = 0; sample < windows.length; sample++) {
      const knot = Math.floor(positions[sample]);
      const fraction = positions[sample] - knot;
      const sign = isMarked ? 1 : -Math.sign(neighbourKnots);
      terms[0] = sign * (1 - fraction);
      terms[1] = sign * fraction;
      terms[KNOTS_PER_LAG] = isMarked ? 0 : -terms[0];
      terms[KNOTS_PER_LAG + 1] = isMarked ? 0 : -terms[1];
      addEquation(
        sign > 0 && !isMarked ? knot - KNOTS_PER_LAG : knot,
        terms,
        getValue(sample),
        weights[sample],
      );
    }
    const hasSamples = Array.from({ length: count }, (_, knot) => band[knot * BANDWIDTH] > 0);
    const density = windows.length / hasSamples.filter(Boolean).length;
    for (const { weight, stencil: factors } of PENALTIES) {
      for (let knot = 0; knot + factors.length <= count; knot++)
        addEquation(knot, factors, 0, weight * density);
    }
    profile = solveBanded(band, rightSide);
    let [productSum, squareSum] = [0, Number.MIN_VALUE];
    for (let sample = 0; sample < windows.length; sample++) {
      const own = interpolateProfile(profile, positions[sample]);
      const fitted = isMarked
        ? own
        : interpolateProfile(profile, positions[sample] + neighbourKnots) - own;
      const residual = getValue(sample) - fitted;
      const distance = distances[sample] - meanDistance;
      residuals[sample] = Math.abs(residual);
      productSum += weights[sample] * distance * residual;
      squareSum += weights[sample] * distance * distance;
    }
    slope += productSum / squareSum;
    const scale = Math.max(MIN_SCALE, NMAD_FACTOR * computeQuantileInPlace(residuals.slice(), 0.5));
    for (let sample = 0; sample < windows.length; sample++)
      weights[sample] = 1 / (1 + (residuals[sample] / (CAUCHY_SIGMAS * scale)) ** 2);
  }
  const isCovered = new Uint8Array(count);
  for (const position of positions) {
    const knot = Math.round(position);
    isCovered.fill(1, Math.max(0, knot - BANDWIDTH), knot + BANDWIDTH + 1);
  }
  return {
    knots,
    profile,
    isCovered,
    cost: residuals.reduce((sum, value) => sum + Math.sqrt(value), 0),
  };
}

/**
 * Subtracts a line fitted over `spanKnots` around each knot, so that constants and ramps stay in
 * the offsets. The Hann taper keeps a partial period of the streaks from tilting it.
 */
function detrendProfile(profile: Float64Array, isCovered: Uint8Array, spanKnots: number) {
  const [first, end] = [isCovered.indexOf(1), isCovered.lastIndexOf(1) + 1];
  const length = Math.min(Math.round(spanKnots), end - first);
  const fitLine = (start: number) => {
    let [total, x, y, xx, xy] = [0, 0, 0, 0, 0];
    for (let step = 0; step < length; step++) {
      const weight = isCovered[start + step] * Math.sin((Math.PI * (step + 0.5)) / length) ** 2;
      total += weight;
      x += weight * step;
      y += weight * profile[start + step];
      xx += weight * step * step;
      xy += weight * step * profile[start + step];
    }
    const slope = (total * xy - x * y) / (total * xx - x * x);
    return (knot: number) => y / total + slope * (knot - start - x / total);
  };
  const lines = new Map<number, (knot: number) => number>();
  return profile.map((value, knot) => {
    if (!isCovered[knot]) return 0;
    const start = clamp(knot - (length >> 1), first, end - length);
    return value - lines.getOrInsertComputed(start, fitLine)(knot);
  });
}

/** A pattern search for the direction whose profile fits best. */
function refineDirection(model: StripeModel, component: Axis, startDegrees: number): number {
  const sampled = { ...model, windows: subsampleIndices(model.windows, MAX_REFINEMENT_SAMPLES) };
  const evaluate = (degrees: number) => ({
    degrees,
    cost: fitProfile(sampled, component, degrees).cost,
  });
  let best = evaluate(startDegrees);
  for (let step = 2; step > ANGLE_RESOLUTION_DEGREES; step /= 2) {
    for (const trial of [best.degrees - step, best.degrees + step].map(evaluate))
      if (trial.cost < best.cost) best = trial;
  }
  return Number(best.degrees.toFixed(2));
}

/** What `stripes` holds, as a sentence. */
export function describeStripes({ degrees, rms }: Stripes): string {
  return (
    `Removed streaks at ${degrees}° from the range axis: ` +
    `${rms.azimuth.toFixed(3)} px RMS in azimuth and ${rms.range.toFixed(3)} px in range.`
  );
}

/** Undefined, with the reason in `warnings`, if no streaks can be estimated. */
export function estimateStripes(
  stencil: Stencil,
  direction: 'auto' | number,
  isMarked: boolean,
  warnings: string[],
): Stripes | undefined {
  const { field } = stencil;
  const found =
    direction === 'auto'
      ? detectStripes(stencil, AXES, MIN_SIGNIFICANCE.anyDirection).at(0)
      : undefined;
  const startDegrees = direction === 'auto' ? found?.degrees : direction;
  if (startDegrees === undefined) {
    warnings.push(
      'Destriping found no streaks and removed nothing. Give their direction if you see some.',
    );
    return undefined;
  }
  const { axis } = stencil.project(startDegrees);
  const usable = field.stable.filter((index) => isMarked || stencil.hasNeighbour(index, axis, 1));
  if (usable.length < MIN_SAMPLES) {
    warnings.push(
      `Destriping removed nothing: it needs ${MIN_SAMPLES} good windows on stable ground and has ${usable.length}.`,
    );
    return undefined;
  }
  const model = { stencil, isMarked, axis, windows: subsampleIndices(usable, MAX_SAMPLES) };
  const degrees = found ? refineDirection(model, found.axis, startDegrees) : startDegrees;
  const detections = detectStripes(stencil, AXES, MIN_SIGNIFICANCE.oneDirection, [startDegrees]);
  const uncoveredWindows = new Set<number>();
  const [azimuth, range] = AXES.map((component) => {
    const removed = new Float32Array(field.flags.length);
    // A component without streaks is left as it is. Sparse steps, as between bursts, are detected in neither.
    if (detections.length > 0 && !detections.some((each) => each.axis === component))
      return removed;
    const { knots, profile, isCovered } = fitProfile(model, component, degrees);
    const streaks = detrendProfile(
      profile,
      isCovered,
      isMarked ? Infinity : TREND_SPAN_PX / knots.spacing,
    );
    return removed.map((_, index) => {
      const position = knots.getPosition(index);
      if (!isCovered[Math.round(position)] && !Number.isNaN(field[component][index]))
        uncoveredWindows.add(index);
      return interpolateProfile(streaks, position);
    });
  });
  if (isMarked && uncoveredWindows.size > 0) {
    warnings.push(
      `${uncoveredWindows.size} windows were not destriped, since their lines cross no stable ground. Mark more of it.`,
    );
  }
  const removed = { azimuth, range };
  const rms = mapAxes((each) => {
    const values = gatherValues(removed[each], model.windows);
    return Math.sqrt(values.reduce((sum, value) => sum + value * value, 0) / values.length);
  });
  return { ...removed, degrees, rms };
}
