// Derives an image's spacing, incidence and location from its orbit, alike for every mission.

import { RADIANS_PER_DEGREE } from '../../geometry/ellipsoid';
import {
  createOrbitInterpolator,
  createRadarGeometry,
  describeOrbitGap,
} from '../../geometry/orbit';
import { createRangeDopplerModel, GroundPosition } from '../../geometry/range-doppler';
import {
  getLineSeconds,
  LIGHT_SPEED,
  type RadarGeometry,
  type StateVector,
} from '../../model/radar-geometry';
import type { RasterInfo } from '../../model/raster';
import { createGridGeolocation, sampleIndices } from '../datasets/geolocation';
import { parseEpochMs, parseSecondsSince } from '../headers/dates';
import { describeSlantSpacing } from './radar-geometry';

/** Range times are those of the echo, out and back. */
export const METRES_PER_RANGE_SECOND = LIGHT_SPEED / 2;
const GRID_NODES = { rows: 9, columns: 33 };
/** Between state vectors closer than this, in seconds, rounded times and positions distort the velocity. */
const MIN_VECTOR_INTERVAL = 4;
/** How far an orbit may be continued past its state vectors, in seconds. */
const MAX_EXTRAPOLATION = 1;

/** A UTC time as text, or seconds since the header's `epochMs`. */
type HeaderTime = string | number | undefined;

/**
 * The header of an image whose rows are in order of time and whose columns run from near to far
 * range. Lengths are in metres and intervals in seconds. A missing number is NaN or undefined.
 */
export interface ZeroDopplerHeader {
  /** Needed where times are numbers. */
  readonly epochMs?: number;
  readonly stateVectors: readonly {
    readonly time: HeaderTime;
    readonly position: readonly number[];
    readonly velocity: readonly number[];
  }[];
  readonly firstLineTime: HeaderTime;
  readonly lineInterval: number;
  readonly nearRange: number;
  readonly rangeSpacing: number;
  /** Left or right, by its first letter. */
  readonly lookSide: string | undefined;
  /** Above the ellipsoid. */
  readonly sceneHeight: number | undefined;
  /** On the ground. This and the incidence serve only where the orbit is unusable. */
  readonly azimuthSpacing: number | undefined;
  readonly incidenceDegrees: number | undefined;
}

function thinStateVectors(vectors: readonly StateVector[]): StateVector[] {
  const [first, last] = [vectors[0], vectors[vectors.length - 1]];
  const kept = [first];
  for (const vector of vectors) {
    const gaps = [vector.seconds - kept[kept.length - 1].seconds, last.seconds - vector.seconds];
    if (Math.min(...gaps) >= MIN_VECTOR_INTERVAL) kept.push(vector);
  }
  return [...kept, last];
}

/** Capella's state vectors can end a few lines before the image does. */
function extendOrbit(radar: RadarGeometry, rowCount: number): RadarGeometry {
  const { orbit } = radar;
  const interpolate = createOrbitInterpolator(orbit);
  function extrapolate(
    { seconds: from }: StateVector,
    direction: number,
    row: number,
  ): StateVector[] {
    const shortfall = direction * (getLineSeconds(radar, row) - from);
    if (!(shortfall > 0 && shortfall <= MAX_EXTRAPOLATION)) return [];
    const [seconds, state] = [from + direction * MAX_EXTRAPOLATION, new Float64Array(9)];
    interpolate(seconds, state);
    const [x, y, z, vx, vy, vz] = state;
    return [{ seconds, position: [x, y, z], velocity: [vx, vy, vz] }];
  }
  const vectors = orbit.stateVectors;
  const stateVectors = [
    ...extrapolate(vectors[0], -1, 0),
    ...vectors,
    ...extrapolate(vectors[vectors.length - 1], 1, rowCount - 1),
  ];
  return { ...radar, orbit: { ...orbit, stateVectors } };
}

function convertHeader(header: ZeroDopplerHeader, rowCount: number) {
  const epochMs = header.epochMs ?? parseEpochMs(String(header.firstLineTime));
  const toSeconds = (time: HeaderTime) =>
    typeof time === 'number' ? time : parseSecondsSince(time, epochMs);
  const stateVectors = header.stateVectors
    .map(({ time, position: [x, y, z], velocity: [vx, vy, vz] }): StateVector => ({
      seconds: toSeconds(time),
      position: [x, y, z],
      velocity: [vx, vy, vz],
    }))
    .filter(({ seconds }) => Number.isFinite(seconds))
    .sort((a, b) => a.seconds - b.seconds);
  const firstLineSeconds = toSeconds(header.firstLineTime);
  const date: string | null = new Date(Math.round(epochMs + 1000 * firstLineSeconds)).toJSON();
  if (stateVectors.length < 2 || !/^[lr]/i.test(header.lookSide ?? '')) return { date };
  const radar: RadarGeometry = {
    orbit: { epochMs, stateVectors: thinStateVectors(stateVectors) },
    firstLineSeconds,
    lineIntervalSeconds: header.lineInterval,
    nearRangeMetres: header.nearRange,
    rangeSpacingMetres: header.rangeSpacing,
    lookSide: /^l/i.test(header.lookSide ?? '') ? 'left' : 'right',
  };
  const usable = createRadarGeometry(radar, rowCount);
  return { date, radar: usable && extendOrbit(usable, rowCount) };
}

/** Undefined if a pixel's range does not reach the surface at `sceneHeight`. */
function measureGeometry(radar: RadarGeometry, { height, width }: RasterInfo, sceneHeight: number) {
  const { locateAtHeight, getViewVectors } = createRangeDopplerModel(radar);
  function locatePixel(row: number, column: number): GroundPosition {
    const position = new GroundPosition();
    locateAtHeight(row, column, sceneHeight, position);
    return position;
  }
  const geolocation = createGridGeolocation(
    sampleIndices(Math.max(height, 2), GRID_NODES.rows).flatMap((row) =>
      sampleIndices(Math.max(width, 2), GRID_NODES.columns).map((column) => {
        const { latitude, longitude } = locatePixel(row, column);
        return { row, column, latitude, longitude };
      }),
    ),
  );
  const [row, column] = [(height - 1) / 2, (width - 1) / 2];
  const [before, centre, after] = [-0.5, 0, 0.5].map((step) => locatePixel(row + step, column));
  const azimuth = Math.hypot(after.x - before.x, after.y - before.y, after.z - before.z);
  const incidenceDegrees =
    Math.acos(getViewVectors(row, column, centre).look[2]) / RADIANS_PER_DEGREE;
  if (!geolocation || !(azimuth > 0 && incidenceDegrees < 90)) return undefined;
  return {
    radar,
    geolocation,
    incidenceDegrees,
    spacingMetres: { azimuth, range: radar.rangeSpacingMetres },
  };
}

/** Where the orbit is unusable, the image keeps its own `geolocation` and gets the header's spacing. */
export function describeZeroDopplerImage(image: RasterInfo, header: ZeroDopplerHeader): RasterInfo {
  const { date, radar } = convertHeader(header, image.height);
  const isCovered = radar && describeOrbitGap(radar, image.height) === undefined;
  const reason = `${image.name} has neither a usable orbit nor an azimuth spacing.`;
  const geometry = (isCovered && measureGeometry(radar, image, header.sceneHeight || 0)) || {
    ...describeSlantSpacing(header.azimuthSpacing, header.rangeSpacing, reason),
    incidenceDegrees: header.incidenceDegrees || undefined,
  };
  return { ...image, ...geometry, date: date ?? image.date };
}

/** Withholds metres from an image that is not on a zero-Doppler grid. `cause` follows its name. */
export function describeUnmodelledImage(
  image: RasterInfo,
  cause: string,
  rangeSpacing?: number,
): RasterInfo {
  return {
    ...image,
    rangeSpacingMetres: rangeSpacing || undefined,
    unknownSpacingReason: `${image.name} ${cause}. Driftscope models only continuous zero-Doppler grids, so its offsets stay in pixels.`,
  };
}
