import {
  ECCENTRICITY_SQUARED,
  EQUATORIAL_RADIUS,
  wrapLongitude,
  RADIANS_PER_DEGREE,
  type LatLon,
} from '../../geometry/ellipsoid';
import { rectToBox, interpolateBox, sampleBox, toPosition, type Point } from './box';
import { yieldToEventLoop } from '../../core/async';
import type { AxisPair } from '../../core/axes';
import type { SensorModel } from '../../geometry/sensor-model';
import { getBounds, type RasterInfo } from '../../model/raster';
import type { Projection } from '../store/view';
import { WarpMesh } from './mesh';

/**
 * An oblique stereographic projection in metres, with north up at `centre`. It is conformal, and
 * has no seam at the poles or the antimeridian.
 */
export class StereographicProjection {
  readonly #sine: number;
  readonly #cosine: number;
  /** The ellipsoid's radii of curvature at the centre, which make the scale true along both axes. */
  readonly #radius: Point;

  constructor(readonly centre: LatLon) {
    this.#sine = Math.sin(centre.latitude * RADIANS_PER_DEGREE);
    this.#cosine = Math.cos(centre.latitude * RADIANS_PER_DEGREE);
    const curvatureTerm = 1 - ECCENTRICITY_SQUARED * this.#sine ** 2;
    const eastward = EQUATORIAL_RADIUS / Math.sqrt(curvatureTerm);
    this.#radius = { x: eastward, y: (eastward * (1 - ECCENTRICITY_SQUARED)) / curvatureTerm };
  }

  project({ latitude, longitude }: LatLon): Point {
    const [sine, cosine] = [
      Math.sin(latitude * RADIANS_PER_DEGREE),
      Math.cos(latitude * RADIANS_PER_DEGREE),
    ];
    const longitudeDelta = (longitude - this.centre.longitude) * RADIANS_PER_DEGREE;
    const scale = 2 / (1 + this.#sine * sine + this.#cosine * cosine * Math.cos(longitudeDelta));
    return {
      x: this.#radius.x * scale * cosine * Math.sin(longitudeDelta),
      y:
        -this.#radius.y *
        scale *
        (this.#cosine * sine - this.#sine * cosine * Math.cos(longitudeDelta)),
    };
  }

  unproject(point: Point): LatLon {
    const inverseScale = 1 / this.getScaleFactor(point);
    const east = (inverseScale * point.x) / this.#radius.x;
    const north = (-inverseScale * point.y) / this.#radius.y;
    const up = 2 * inverseScale - 1;
    const outward = up * this.#cosine - north * this.#sine;
    const polar = up * this.#sine + north * this.#cosine;
    return {
      latitude: Math.atan2(polar, Math.hypot(east, outward)) / RADIANS_PER_DEGREE,
      longitude: wrapLongitude(
        this.centre.longitude + Math.atan2(east, outward) / RADIANS_PER_DEGREE,
        0,
      ),
    };
  }

  /** Metres on the map for each metre on the ground. */
  getScaleFactor({ x, y }: Point): number {
    return 1 + ((x / this.#radius.x) ** 2 + (y / this.#radius.y) ** 2) / 4;
  }
}

const GEOGRAPHIC_DIVISIONS = 64;
/** Relief shifts the ground within a few pixels, so a mesh on a DEM is denser. */
const TERRAIN_DIVISIONS = 256;
const NODES_PER_TASK = 4096;

/** Maps reference pixels to world coordinates, which are pixels for `radar` and otherwise metres. */
export interface MapProjection {
  readonly name: Projection;
  readonly mesh: WarpMesh;
  readonly stereographic?: StereographicProjection;
}

type Size = Pick<RasterInfo, 'height' | 'width'>;

export function createRadarProjection(size: Size): MapProjection {
  return { name: 'radar', mesh: new WarpMesh(rectToBox(getBounds(size)), 1, (pixel) => pixel) };
}

export function createGroundProjection(size: Size, spacingMetres: AxisPair): MapProjection {
  const mesh = new WarpMesh(rectToBox(getBounds(size)), 1, ({ x, y }) => ({
    x: x * spacingMetres.range,
    y: y * spacingMetres.azimuth,
  }));
  return { name: 'ground', mesh };
}

export async function createGeographicProjection(
  size: Size,
  { toLatLon, hasHeight }: SensorModel,
): Promise<MapProjection> {
  const box = rectToBox(getBounds(size));
  const divisions = hasHeight ? TERRAIN_DIVISIONS : GEOGRAPHIC_DIVISIONS;
  const stereographic = new StereographicProjection(
    toLatLon(toPosition(interpolateBox(box, 0.5, 0.5))),
  );
  const nodes: Point[] = [];
  for (const pixel of sampleBox(box, divisions)) {
    if (hasHeight && nodes.length % NODES_PER_TASK === 0) await yieldToEventLoop();
    nodes.push(stereographic.project(toLatLon(toPosition(pixel))));
  }
  const mesh = new WarpMesh(box, divisions, (_, index) => nodes[index]);
  return { name: 'geographic', mesh, stereographic };
}
