import { pair, type AxisPair } from '../../src/core/axes';
import {
  computeEastNorth,
  computeMetresPerDegree,
  RADIANS_PER_DEGREE,
  type LatLon,
} from '../../src/geometry/ellipsoid';
import { locateWindows } from '../../src/geometry/locate-windows';
import { createRangeDopplerModel, GroundPosition } from '../../src/geometry/range-doppler';
import type { RadarGeometry, Vector3 } from '../../src/model/radar-geometry';
import type { RunRecord } from '../../src/model/run-record';
import { createConstantTerrain, type Terrain } from '../../src/model/terrain';
import { createGrid } from './synthetic-field';
import { createSyntheticRun } from './synthetic-run';

const ALTITUDE = 700_000;
const SPEED = 7500;

/** A circular orbit that passes over `nadir` at time 0, on a heading of -12 degrees. */
function createRadar(nadir: LatLon, lookSide: RadarGeometry['lookSide']): RadarGeometry {
  const heading = -12 * RADIANS_PER_DEGREE;
  const { east, north } = computeMetresPerDegree(nadir.latitude);
  const [start, next] = [0, 1].map((metres) => {
    const latitude = nadir.latitude + (metres * Math.cos(heading)) / north;
    const longitude = nadir.longitude + (metres * Math.sin(heading)) / east;
    const { x, y, z } = new GroundPosition().setGeodetic(latitude, longitude, ALTITUDE);
    return [x, y, z];
  });
  const radius = Math.hypot(...start);
  const step = next.map((value, axis) => value - start[axis]);
  const along = step.map((value) => (value * radius) / Math.hypot(...step));
  const combine = (a: number, b: number): Vector3 => [
    a * start[0] + b * along[0],
    a * start[1] + b * along[1],
    a * start[2] + b * along[2],
  ];
  const rate = SPEED / radius;
  const stateVectors = Array.from({ length: 10 }, (_, index) => {
    const seconds = 10 * (index - 3);
    const [cosine, sine] = [Math.cos(rate * seconds), Math.sin(rate * seconds)];
    return {
      seconds,
      position: combine(cosine, sine),
      velocity: combine(-rate * sine, rate * cosine),
    };
  });
  return {
    orbit: { epochMs: 0, stateVectors },
    firstLineSeconds: 0,
    lineIntervalSeconds: 1e-3,
    nearRangeMetres: 850_000,
    rangeSpacingMetres: 4,
    lookSide,
  };
}

export interface RadarScene {
  readonly nadir: LatLon;
  readonly lookSide?: RadarGeometry['lookSide'];
  readonly count?: AxisPair;
  /** These two take metres east and north of the image's first pixel on the ellipsoid. */
  readonly getHeight?: (east: number, north: number) => number;
  /** The displacement in metres: east, north and up. */
  readonly getMotion: (east: number, north: number) => Vector3;
  readonly getStatus?: (index: number) => number;
}

/** A run whose offsets are the pixels of the displaced ground minus those of the ground. */
export async function createRadarRun(scene: RadarScene) {
  const { nadir, lookSide = 'right', count = pair(24, 30), getHeight = () => 0 } = scene;
  const radar = createRadar(nadir, lookSide);
  const model = createRangeDopplerModel(radar);
  const origin = new GroundPosition();
  model.locateAtHeight(0, 0, 0, origin);
  const toPlane = (location: LatLon) => {
    const { east, north } = computeEastNorth(origin, location, origin);
    return [east, north] as const;
  };
  const terrain: Terrain = {
    ...createConstantTerrain(0),
    getHeight: (latitude, longitude) => getHeight(...toPlane({ latitude, longitude })),
    minHeight: -1000,
    maxHeight: 9000,
  };
  const layout = createGrid(count, pair(16), pair(32));
  const run = createSyntheticRun({ radar }, layout, (centre, index) => {
    const position = locatePixel(centre);
    const { latitude, longitude, height } = position;
    const [east, north, up] = scene.getMotion(...toPlane(position));
    const lengths = computeMetresPerDegree(latitude);
    const pixel = { azimuth: 0, range: 0 };
    model.project(
      position.setGeodetic(
        latitude + north / lengths.north,
        longitude + east / lengths.east,
        height + up,
      ),
      pixel,
    );
    return {
      azimuth: pixel.azimuth - centre.azimuth,
      range: pixel.range - centre.range,
      status: scene.getStatus?.(index),
    };
  });
  const located: RunRecord = {
    ...run,
    ground: await locateWindows(run.reference, layout, terrain),
  };
  function locatePixel({ azimuth, range }: AxisPair) {
    const position = new GroundPosition();
    model.locateOnTerrain(azimuth, range, terrain, position);
    const { look } = model.getViewVectors(azimuth, range, position);
    return Object.assign(position, { incidence: Math.acos(look[2]) / RADIANS_PER_DEGREE });
  }
  return { run: located, toPlane, locatePixel };
}
