// Small raw pairs on a circular orbit, whose speckle is displaced as the terrain and baseline demand.
import { mapAxes, pair, ZERO, type AxisPair } from '../../src/core/axes';
import { computeMetresPerDegree } from '../../src/geometry/ellipsoid';
import { createRangeDopplerModel, GroundPosition } from '../../src/geometry/range-doppler';
import type { RadarGeometry } from '../../src/model/radar-geometry';
import type { Terrain } from '../../src/model/terrain';
import { computeState } from './orbit-scene';

/** Flies north over the equator at longitude 0, `eastMetres` to the east of it, and looks east. */
export function createRadar(eastMetres = 0, changes: Partial<RadarGeometry> = {}): RadarGeometry {
  const stateVectors = Array.from({ length: 9 }, (_, index) => {
    const state = computeState(0, 0, 10 * (index - 4));
    const [x, , z] = state.position;
    return { ...state, position: [x, eastMetres, z] as const };
  });
  return {
    orbit: { epochMs: 0, stateVectors },
    firstLineSeconds: 0,
    lineIntervalSeconds: 2e-3,
    nearRangeMetres: 850e3,
    rangeSpacingMetres: 5,
    wavelengthMetres: 0.0555,
    lookSide: 'right',
    ...changes,
  };
}

/** Heights by metres east and north of the first pixel of `createRadar()` on the ellipsoid. */
export function createTestTerrain(
  getHeight: (east: number, north: number) => number,
  maxHeight: number,
): Terrain {
  const origin = new GroundPosition();
  createRangeDopplerModel(createRadar()).locateAtHeight(0, 0, 0, origin);
  const { east, north } = computeMetresPerDegree(0);
  return {
    choice: { files: ['dem.tif'] },
    getHeight: (latitude, longitude) =>
      getHeight((longitude - origin.longitude) * east, latitude * north),
    postingMetres: 10,
    minHeight: 0,
    maxHeight,
  };
}

/** The geometric offset of a pixel, by iteration on the terrain. */
export function createExactOffsets(
  reference: RadarGeometry,
  secondary: RadarGeometry,
  terrain: Terrain,
) {
  const [first, second] = [reference, secondary].map(createRangeDopplerModel);
  const [ground, pixel] = [new GroundPosition(), { ...ZERO }];
  return (row: number, column: number): AxisPair => {
    first.locateOnTerrain(row, column, terrain, ground);
    second.project(ground, pixel);
    return mapAxes((axis) => pixel[axis] - pair(row, column)[axis]);
  };
}
