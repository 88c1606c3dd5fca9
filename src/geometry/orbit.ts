// Interpolates state vectors, and checks that they cover an acquisition.
import { InputError } from '../core/errors';
import { clamp } from '../core/math';
import { getLineSeconds, type Orbit, type RadarGeometry } from '../model/radar-geometry';

/** Writes the position, velocity and acceleration to `state[0..9]`. */
export type OrbitInterpolator = (seconds: number, state: Float64Array) => void;

const NODE_COUNT = 4;
const TERM_COUNT = 2 * NODE_COUNT;
/** State vectors that are kept before and after the acquisition. */
const MARGIN_VECTOR_COUNT = 8;
/** Four-point Hermite interpolation of a low orbit stays within decimetres up to this interval. */
const MAX_INTERVAL_SECONDS = 500;

/** The monomial coefficients of the polynomial through `values`; a repeated node takes its slope. */
function fitPolynomial(nodes: number[], values: number[], slopes: number[]): Float64Array {
  const differences = [...values];
  for (let order = 1; order < nodes.length; order++) {
    for (let index = nodes.length - 1; index >= order; index--) {
      const span = nodes[index] - nodes[index - order];
      differences[index] = span
        ? (differences[index] - differences[index - 1]) / span
        : slopes[index];
    }
  }
  const terms = new Float64Array(TERM_COUNT);
  for (let index = nodes.length - 1; index >= 0; index--) {
    for (let power = TERM_COUNT - 1; power >= 0; power--)
      terms[power] = (power ? terms[power - 1] : differences[index]) - nodes[index] * terms[power];
  }
  return terms;
}

/** Four-point Hermite interpolation: linear is 95 m off in range, two-point Hermite up to 0.26 px. */
export function createOrbitInterpolator({ stateVectors }: Orbit): OrbitInterpolator {
  const times = Float64Array.from(stateVectors, ({ seconds }) => seconds);
  const lastSegment = times.length - 2;
  const segments = Array.from({ length: lastSegment + 1 }, (_, segment) => {
    const start = clamp(segment - 1, 0, times.length - NODE_COUNT);
    const vectors = stateVectors
      .slice(start, start + NODE_COUNT)
      .flatMap((vector) => [vector, vector]);
    return [0, 1, 2].map((axis) =>
      fitPolynomial(
        vectors.map(({ seconds }) => seconds - times[segment]),
        vectors.map(({ position }) => position[axis]),
        vectors.map(({ velocity }) => velocity[axis]),
      ),
    );
  });
  let segment = 0;
  return (seconds, state) => {
    while (segment > 0 && seconds < times[segment]) segment--;
    while (segment < lastSegment && seconds >= times[segment + 1]) segment++;
    const elapsed = seconds - times[segment];
    for (let axis = 0; axis < 3; axis++) {
      const terms = segments[segment][axis];
      let position = 0;
      let velocity = 0;
      let acceleration = 0;
      for (let power = TERM_COUNT - 1; power >= 0; power--) {
        acceleration = acceleration * elapsed + 2 * velocity;
        velocity = velocity * elapsed + position;
        position = position * elapsed + terms[power];
      }
      state[axis] = position;
      state[3 + axis] = velocity;
      state[6 + axis] = acceleration;
    }
  };
}

function formatTime({ epochMs }: Orbit, seconds: number): string {
  return new Date(epochMs + 1000 * seconds).toJSON()?.slice(0, 19) ?? 'an invalid time';
}

/** The times of the first and the last of `rowCount` lines, in ascending order. */
function getTimeSpan(radar: RadarGeometry, rowCount: number): number[] {
  return [0, rowCount - 1].map((row) => getLineSeconds(radar, row)).sort((a, b) => a - b);
}

/** Why the orbit cannot locate an image of `rowCount` rows, or undefined if it can. */
export function describeOrbitGap(radar: RadarGeometry, rowCount: number): string | undefined {
  const { orbit } = radar;
  const times = orbit.stateVectors.map(({ seconds }) => seconds);
  const [start, end] = getTimeSpan(radar, rowCount);
  const [first, last] = [times[0], times[times.length - 1]];
  const formatSpan = (from: number, to: number) =>
    `${formatTime(orbit, from)} to ${formatTime(orbit, to)}`;
  if (times.length < 2) return `it has ${times.length} state vectors`;
  if (!(first <= start && last >= end))
    return `its state vectors span ${formatSpan(first, last)}, and the image ${formatSpan(start, end)}`;
  const gap = times.findIndex(
    (time, index) =>
      time > start && times[index - 1] < end && time - times[index - 1] > MAX_INTERVAL_SECONDS,
  );
  return gap < 0
    ? undefined
    : `it has no state vector from ${formatSpan(times[gap - 1], times[gap])}`;
}

/** Throws `InputError` if the orbit of `radar` does not cover the image. */
export function checkOrbit(radar: RadarGeometry, image: { name: string; height: number }): void {
  const gap = describeOrbitGap(radar, image.height);
  if (gap === undefined) return;
  throw new InputError(
    `The orbit ${radar.orbit.fileName ?? 'in the header'} does not cover ${image.name}: ${gap}.`,
  );
}

/**
 * What a driver calls on the values of a header: undefined unless all are usable. Sorts the state
 * vectors, and drops invalid and repeated ones and those far from the image's `rowCount` rows.
 */
export function createRadarGeometry(
  radar: RadarGeometry,
  rowCount: number,
): RadarGeometry | undefined {
  const { orbit, nearRangeMetres, rangeSpacingMetres, lineIntervalSeconds } = radar;
  const [start, end] = getTimeSpan(radar, rowCount);
  const vectors = orbit.stateVectors
    .filter(
      ({ seconds, position, velocity }) =>
        Number.isFinite(seconds) && Math.hypot(...position) > 6e6 && Math.hypot(...velocity) > 0,
    )
    .toSorted((a, b) => a.seconds - b.seconds)
    .filter(({ seconds }, index, all) => seconds !== all[index - 1]?.seconds);
  const isUsable =
    Number.isFinite(orbit.epochMs + start + end) &&
    nearRangeMetres > 0 &&
    Math.abs(rangeSpacingMetres * lineIntervalSeconds) > 0;
  if (!isUsable || vectors.length < 2) return undefined;
  const countBefore = (time: number) => vectors.filter(({ seconds }) => seconds < time).length;
  const stateVectors = vectors.slice(
    Math.max(countBefore(start) - MARGIN_VECTOR_COUNT, 0),
    countBefore(end) + MARGIN_VECTOR_COUNT,
  );
  return { ...radar, orbit: { ...orbit, stateVectors } };
}
