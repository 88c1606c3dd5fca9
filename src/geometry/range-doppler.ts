// The range-Doppler sensor model: a pixel is the circle at its slant range in the zero-Doppler plane
// of its time. The solvers write into arguments, since a swath calls them millions of times.
import type { AxisPair } from '../core/axes';
import { clamp } from '../core/math';
import {
  getLineSeconds,
  LIGHT_SPEED,
  type RadarGeometry,
  type Vector3,
} from '../model/radar-geometry';
import type { Terrain } from '../model/terrain';
import {
  ECCENTRICITY_SQUARED,
  EQUATORIAL_RADIUS,
  RADIANS_PER_DEGREE,
  rotateToEastNorthUp,
} from './ellipsoid';
import { createOrbitInterpolator } from './orbit';

/** A position as Earth-fixed metres, and as degrees with metres above the ellipsoid. */
export class GroundPosition {
  x = NaN;
  y = NaN;
  z = NaN;
  latitude = NaN;
  longitude = NaN;
  height = NaN;

  setGeodetic(latitude: number, longitude: number, height: number): this {
    const sine = Math.sin(latitude * RADIANS_PER_DEGREE);
    const radius = EQUATORIAL_RADIUS / Math.sqrt(1 - ECCENTRICITY_SQUARED * sine * sine);
    const fromAxis = (radius + height) * Math.cos(latitude * RADIANS_PER_DEGREE);
    this.x = fromAxis * Math.cos(longitude * RADIANS_PER_DEGREE);
    this.y = fromAxis * Math.sin(longitude * RADIANS_PER_DEGREE);
    this.z = (radius * (1 - ECCENTRICITY_SQUARED) + height) * sine;
    this.latitude = latitude;
    this.longitude = longitude;
    this.height = height;
    return this;
  }
}

export type MutablePixel = { -readonly [Axis in keyof AxisPair]: number };

/** Unit vectors as east, north and up at a ground position. */
export interface ViewVectors {
  /** From the ground to the sensor. */
  readonly look: Vector3;
  /** Along the sensor's velocity. */
  readonly track: Vector3;
}

/** The solvers return false, and write NaN, where there is no solution. */
export interface RangeDopplerModel {
  /** The sensor's position, velocity and acceleration at a pixel's time, in `state[0..9]`. */
  getState(this: void, row: number, column: number, state: Float64Array): void;
  locateAtHeight(
    this: void,
    row: number,
    column: number,
    height: number,
    out: GroundPosition,
  ): boolean;
  /** In layover this is one of the solutions. A neighbour's height as `startHeight` saves steps. */
  locateOnTerrain(
    this: void,
    row: number,
    column: number,
    terrain: Terrain,
    out: GroundPosition,
    startHeight?: number,
  ): boolean;
  /** The pixel may lie outside the image. In a burst overlap it is the one farther from an edge. */
  project(this: void, ground: Pick<GroundPosition, 'x' | 'y' | 'z'>, out: MutablePixel): boolean;
  getViewVectors(this: void, row: number, column: number, ground: GroundPosition): ViewVectors;
}

const HEIGHT_TOLERANCE_METRES = 1e-3;
/** A Newton step this short is the last: its error is quadratic, and under 1e-7 s. */
const MAX_LINEAR_SECONDS = 1e-3;
const MAX_STEPS = 60;
/** Start heights that are tried when a search runs into a void or off the DEM. */
const RESTART_COUNT = 12;
const POLAR_RATIO = Math.sqrt(1 - ECCENTRICITY_SQUARED);

export function createRangeDopplerModel(radar: RadarGeometry): RangeDopplerModel {
  const { orbit, nearRangeMetres, rangeSpacingMetres, lineIntervalSeconds, bursts } = radar;
  const interpolateOrbit = createOrbitInterpolator(orbit);
  const firstSeconds = orbit.stateVectors[0].seconds;
  const lastSeconds = orbit.stateVectors.at(-1)!.seconds;
  const extrapolationSeconds = (lastSeconds - firstSeconds) / (orbit.stateVectors.length - 1);
  const side = radar.lookSide === 'right' ? 1 : -1;
  const state = new Float64Array(9);
  /** The radius vectors of the range circle, towards nadir and across track; then the up vector. */
  const circle = new Float64Array(9);

  const getBistaticDelay = (slantRange: number) =>
    (slantRange - (radar.bistaticRangeMetres ?? slantRange)) / LIGHT_SPEED;

  function getState(row: number, column: number, out: Float64Array): void {
    const delay = getBistaticDelay(nearRangeMetres + column * rangeSpacingMetres);
    interpolateOrbit(getLineSeconds(radar, row) + delay, out);
  }

  /** Sets `circle`, and returns the cosine of the look angle at which it meets a local sphere. */
  function setCircle(row: number, column: number, height: number): number {
    getState(row, column, state);
    const slantRange = nearRangeMetres + column * rangeSpacingMetres;
    let acrossSquared = 0;
    let speedSquared = 0;
    let radiusSquared = 0;
    for (let axis = 0; axis < 3; axis++) {
      const next = (axis + 1) % 3;
      const last = (axis + 2) % 3;
      circle[3 + axis] = state[3 + next] * state[last] - state[3 + last] * state[next];
      acrossSquared += circle[3 + axis] * circle[3 + axis];
      speedSquared += state[3 + axis] * state[3 + axis];
      radiusSquared += state[axis] * state[axis];
    }
    const scale = slantRange / Math.sqrt(acrossSquared);
    const downScale = scale / Math.sqrt(speedSquared);
    for (let axis = 0; axis < 3; axis++) {
      const next = 3 + ((axis + 1) % 3);
      const last = 3 + ((axis + 2) % 3);
      circle[axis] = downScale * (state[next] * circle[last] - state[last] * circle[next]);
    }
    for (let axis = 3; axis < 6; axis++) circle[axis] *= side * scale;
    const flattening = (ECCENTRICITY_SQUARED * state[2] * state[2]) / radiusSquared;
    const groundRadius = EQUATORIAL_RADIUS * Math.sqrt(1 - flattening) + height;
    return Math.min(
      (radiusSquared + slantRange * slantRange - groundRadius * groundRadius) /
        (2 * slantRange * Math.sqrt(radiusSquared)),
      0.9999,
    );
  }

  /** Moves `out` along the circle, by Bowring's formula. Returns d(height) / d(cosine). */
  function setPosition(cosine: number, out: GroundPosition): number {
    const sine = Math.sqrt(1 - cosine * cosine);
    const x = (out.x = state[0] + cosine * circle[0] + sine * circle[3]);
    const y = (out.y = state[1] + cosine * circle[1] + sine * circle[4]);
    const z = (out.z = state[2] + cosine * circle[2] + sine * circle[5]);
    const fromAxis = Math.sqrt(x * x + y * y);
    const reduced = fromAxis * POLAR_RATIO;
    const norm = 1 / Math.sqrt(z * z + reduced * reduced);
    const scale = ECCENTRICITY_SQUARED * EQUATORIAL_RADIUS * norm * norm * norm;
    const polar = z + (scale / POLAR_RATIO) * z * z * z;
    const equatorial = fromAxis - scale * reduced * reduced * reduced;
    const length = Math.sqrt(polar * polar + equatorial * equatorial);
    const upZ = (circle[6] = polar / length);
    const upOutward = (circle[7] = equatorial / length);
    out.height =
      fromAxis * upOutward +
      z * upZ -
      EQUATORIAL_RADIUS * Math.sqrt(1 - ECCENTRICITY_SQUARED * upZ * upZ);
    const cotangent = cosine / sine;
    const outward =
      x * (circle[0] - cotangent * circle[3]) + y * (circle[1] - cotangent * circle[4]);
    return (outward * upOutward) / fromAxis + upZ * (circle[2] - cotangent * circle[5]);
  }

  function setAngles(out: GroundPosition): void {
    out.latitude = Math.atan2(circle[6], circle[7]) / RADIANS_PER_DEGREE;
    out.longitude = Math.atan2(out.y, out.x) / RADIANS_PER_DEGREE;
  }

  function clearPosition(out: GroundPosition): false {
    out.x = out.y = out.z = out.latitude = out.longitude = out.height = NaN;
    return false;
  }

  function locateAtHeight(row: number, column: number, height: number, out: GroundPosition) {
    let cosine = setCircle(row, column, height);
    for (let step = 0; step < MAX_STEPS && cosine > 0; step++) {
      const slope = setPosition(cosine, out);
      if (Math.abs(height - out.height) < HEIGHT_TOLERANCE_METRES) {
        setAngles(out);
        return true;
      }
      cosine = Math.min(cosine + (height - out.height) / slope, (1 + cosine) / 2);
    }
    return clearPosition(out);
  }

  /** The secant method on the height above the terrain, with bisection once it has changed sign. */
  function intersectTerrain(start: number, terrain: Terrain, out: GroundPosition): boolean {
    let cosine = start;
    let previous = NaN;
    let previousError = NaN;
    let above = NaN;
    let below = NaN;
    for (let step = 0; step < MAX_STEPS; step++) {
      const slope = setPosition(cosine, out);
      setAngles(out);
      const error = out.height - terrain.getHeight(out.latitude, out.longitude);
      if (Math.abs(error) < HEIGHT_TOLERANCE_METRES) return true;
      if (Number.isNaN(error)) {
        if (step === 0 || step > RESTART_COUNT) return false;
        cosine = (cosine + previous) / 2;
        continue;
      }
      if (error > 0) above = cosine;
      else below = cosine;
      const secant = (error - previousError) / (cosine - previous);
      let next = cosine - error / (secant / slope > 0.1 ? secant : step ? slope / 4 : slope);
      const isSlow = Math.abs(error) > 0.5 * Math.abs(previousError);
      const product = (next - above) * (next - below);
      if (product >= 0 || (product < 0 && isSlow)) next = (above + below) / 2;
      previous = cosine;
      previousError = error;
      cosine = next;
    }
    // A cliff between two tiles or heights has no exact solution.
    return Math.abs(above - below) < 1e-9;
  }

  function locateOnTerrain(
    row: number,
    column: number,
    terrain: Terrain,
    out: GroundPosition,
    startHeight = NaN,
  ) {
    const { minHeight, maxHeight } = terrain;
    const start = Number.isNaN(startHeight) ? (minHeight + maxHeight) / 2 : startHeight;
    if (intersectTerrain(setCircle(row, column, start), terrain, out)) return true;
    for (let restart = 0; restart <= RESTART_COUNT; restart++) {
      const height = minHeight + ((maxHeight - minHeight) * restart) / RESTART_COUNT;
      if (intersectTerrain(setCircle(row, column, height), terrain, out)) return true;
    }
    return clearPosition(out);
  }

  function convertToRow(lineSeconds: number): number {
    if (!bursts) return (lineSeconds - radar.firstLineSeconds) / lineIntervalSeconds;
    const { list, rowCount } = bursts;
    let row = NaN;
    let minDistance = Infinity;
    for (let index = 0; index < list.length; index++) {
      const line = (lineSeconds - list[index].firstLineSeconds) / lineIntervalSeconds;
      const distance = Math.abs(line - (rowCount - 1) / 2);
      if (distance >= minDistance) continue;
      minDistance = distance;
      row = index * rowCount + line;
    }
    return row;
  }

  const startSeconds = clamp(radar.firstLineSeconds, firstSeconds, lastSeconds);
  /** The state at the last solution of `project`, which serves its neighbours in a row as it is. */
  const near = new Float64Array(9);
  const nearSeconds = Float64Array.of(NaN);

  /** Newton's method on the zero-Doppler condition. */
  function project({ x, y, z }: Pick<GroundPosition, 'x' | 'y' | 'z'>, out: MutablePixel) {
    if (Number.isNaN(nearSeconds[0])) interpolateOrbit((nearSeconds[0] = startSeconds), near);
    for (let step = 0; step < MAX_STEPS; step++) {
      const dx = x - near[0];
      const dy = y - near[1];
      const dz = z - near[2];
      const along = dx * near[3] + dy * near[4] + dz * near[5];
      const correction =
        along /
        (near[3] * near[3] +
          near[4] * near[4] +
          near[5] * near[5] -
          dx * near[6] -
          dy * near[7] -
          dz * near[8]);
      const seconds = nearSeconds[0] + correction;
      if (!(
        seconds > firstSeconds - extrapolationSeconds &&
        seconds < lastSeconds + extrapolationSeconds
      ))
        break;
      if (Math.abs(correction) > MAX_LINEAR_SECONDS) {
        interpolateOrbit((nearSeconds[0] = seconds), near);
        continue;
      }
      const across =
        dx * (near[4] * near[2] - near[5] * near[1]) +
        dy * (near[5] * near[0] - near[3] * near[2]) +
        dz * (near[3] * near[1] - near[4] * near[0]);
      if (across * side < 0) break;
      const slantRange = Math.sqrt(dx * dx + dy * dy + dz * dz - along * correction);
      out.azimuth = convertToRow(seconds - getBistaticDelay(slantRange));
      out.range = (slantRange - nearRangeMetres) / rangeSpacingMetres;
      return true;
    }
    out.azimuth = out.range = nearSeconds[0] = NaN;
    return false;
  }

  function getViewVectors(row: number, column: number, ground: GroundPosition): ViewVectors {
    getState(row, column, state);
    const normalize = (x: number, y: number, z: number) => {
      const length = Math.sqrt(x * x + y * y + z * z);
      return rotateToEastNorthUp([x / length, y / length, z / length], ground);
    };
    return {
      look: normalize(state[0] - ground.x, state[1] - ground.y, state[2] - ground.z),
      track: normalize(state[3], state[4], state[5]),
    };
  }

  return { getState, locateAtHeight, locateOnTerrain, project, getViewVectors };
}
