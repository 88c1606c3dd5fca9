// The zero-Doppler geometry of an image in slant range. Plain data; `src/geometry/range-doppler.ts`
// computes with it. All times are seconds since `orbit.epochMs`.
import type { AxisPair } from '../core/axes';
import { clamp } from '../core/math';
import type { Rect } from '../core/rect';

export const LIGHT_SPEED = 299_792_458;

export type Vector3 = readonly [x: number, y: number, z: number];

/** Earth-fixed (WGS 84), in metres and metres per second. */
export interface StateVector {
  readonly seconds: number;
  readonly position: Vector3;
  readonly velocity: Vector3;
}

export interface Orbit {
  /** Unix time in milliseconds. Near the acquisition, so that float64 seconds keep nanoseconds. */
  readonly epochMs: number;
  /** In ascending order of time. */
  readonly stateVectors: readonly StateVector[];
  /** The file that they were read from, if it is not the image's own header. */
  readonly fileName?: string;
}

export interface RadarBurst {
  readonly firstLineSeconds: number;
  /** The identifier and the time since the ascending node recur on each pass. */
  readonly id?: number;
  readonly nodeSeconds?: number;
  /** The samples that hold data, with rows counted from the burst's first. */
  readonly valid: Rect;
}

/** A burst of an image that was joined from several. */
export interface JoinedBurst {
  /** The row and column of its first sample. `rect` rounds them. */
  readonly origin: AxisPair;
  readonly rect: Rect;
  /** The samples that hold data, in the burst's own pixels. */
  readonly valid: Rect;
  readonly steeringDegreesPerSecond?: number;
}

export interface RadarGeometry {
  readonly orbit: Orbit;
  /** The time of the centre of row 0. */
  readonly firstLineSeconds: number;
  readonly lineIntervalSeconds: number;
  /** The slant range of the centre of column 0. */
  readonly nearRangeMetres: number;
  readonly rangeSpacingMetres: number;
  /**
   * Sentinel-1 corrects the bistatic delay for this slant range only: the zero-Doppler time of a
   * sample is its line's time plus `(slantRange - bistaticRangeMetres) / LIGHT_SPEED`.
   */
  readonly bistaticRangeMetres?: number;
  readonly wavelengthMetres?: number;
  /** Typical of the scene, where the header states it. */
  readonly dopplerCentroidHertz?: number;
  readonly lookSide: 'left' | 'right';
  /** The relative orbit, which repeats within one mission. */
  readonly track?: number;
  /** Bursts that are stacked in the rows, `rowCount` rows each. Absent if time is linear in the row. */
  readonly bursts?: { readonly rowCount: number; readonly list: readonly RadarBurst[] };
  /** The overlapping bursts that the image was joined from. Its time is linear in the row. */
  readonly joinedBursts?: readonly JoinedBurst[];
  /** The rate at which a TOPS antenna sweeps in azimuth. */
  readonly steeringDegreesPerSecond?: number;
}

/** The geometry of one burst as an image of its own. Its rows extend linearly past its edges. */
export function selectBurst(radar: RadarGeometry, index: number): RadarGeometry {
  const { rowCount, list } = radar.bursts!;
  const { firstLineSeconds } = list[index];
  return { ...radar, firstLineSeconds, bursts: { rowCount, list: [list[index]] } };
}

/** The time of a line. Rows beyond the image continue its first or last burst. */
export function getLineSeconds(radar: Omit<RadarGeometry, 'orbit'>, row: number): number {
  const { bursts, firstLineSeconds, lineIntervalSeconds } = radar;
  if (!bursts) return firstLineSeconds + row * lineIntervalSeconds;
  const { list, rowCount } = bursts;
  const index = clamp(Math.floor((row + 0.5) / rowCount) || 0, 0, list.length - 1);
  return list[index].firstLineSeconds + (row - index * rowCount) * lineIntervalSeconds;
}
