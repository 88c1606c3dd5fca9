// Projects many nearby points, and chooses a coordinate system for them.
import { InputError } from '../core/errors';
import { clamp } from '../core/math';
import type { GeocodeOptions } from '../model/geocode-options';
import type { Crs } from '../model/raster';
import { isGeographicCrs, loadDefinition, loadProjection } from './crs';
import { computeMetresPerDegree, wrapLongitude, type LatLon } from './ellipsoid';

const POLAR_LATITUDE = 60;
/** Linearising a projection over a cell of this size errs by about 0.2 m at most. */
const MAX_CELL_DEGREES = 0.02;
const MIN_CELLS_PER_SCENE = 64;

/** NSIDC's polar stereographic systems beyond 60 degrees, and otherwise the UTM zone. */
export function selectDefaultCrs({ latitude, longitude }: LatLon): Crs {
  if (Math.abs(latitude) > POLAR_LATITUDE) return latitude > 0 ? 'EPSG:3413' : 'EPSG:3031';
  const zone = 1 + (Math.floor((wrapLongitude(longitude, 0) + 180) / 6) % 60);
  return `EPSG:${(latitude < 0 ? 32700 : 32600) + zone}`;
}

/** Throws if the coordinate system is unsupported or does not suit `axes`. */
export async function assertMapSystem({ crs, axes }: GeocodeOptions): Promise<void> {
  if (!crs) return;
  await loadProjection(crs);
  if (axes === 'grid' && (await isGeographicCrs(crs)))
    throw new InputError(
      `Grid axes need a projected coordinate system, and ${crs.slice(0, 80)} is in degrees.`,
    );
}

export interface MapProjector {
  readonly isGeographic: boolean;
  /** The length of the system's unit. For degrees, that of a degree of the equator. */
  readonly metresPerUnit: number;
  /** Writes x and y, then the derivatives of x and of y by metres east and north. */
  project(this: void, latitude: number, longitude: number, out: Float64Array): void;
}

/**
 * proj4 takes microseconds a point, so the projection is linearised in small cells of latitude and
 * longitude. A geographic x lies within 180 degrees of `centralLongitude`.
 */
export async function createMapProjector(
  crs: Crs,
  centralLongitude: number,
  latitudeSpan: number,
): Promise<MapProjector> {
  const { isGeographic, forward } = await loadProjection(crs);
  const { Proj } = (await import('proj4')).default;
  const { to_meter: metresPerUnit = 1 } = new Proj(await loadDefinition(crs)) as {
    to_meter?: number;
  };
  // A power of two keeps the cells' edges on whole degrees, where projections are cut.
  const halvings = Math.ceil(Math.log2((MAX_CELL_DEGREES * MIN_CELLS_PER_SCENE) / latitudeSpan));
  const cellDegrees = MAX_CELL_DEGREES / 2 ** clamp(halvings, 0, 8);
  const maxRow = Math.round(90 / cellDegrees) - 1;
  const cells = new Map<number, number[]>();

  function linearise(latitude: number, longitude: number): number[] {
    const step = cellDegrees / 64;
    const [x, y] = forward([longitude, latitude]);
    const [eastward, northward] = [
      forward([longitude + step, latitude]),
      forward([longitude, latitude + step]),
    ];
    const slopes = [eastward[0] - x, northward[0] - x, eastward[1] - y, northward[1] - y].map(
      (change) => change / step,
    );
    const { east, north } = computeMetresPerDegree(latitude);
    return [x, y, ...slopes, east, north];
  }

  function project(latitude: number, unwrapped: number, out: Float64Array): void {
    if (!Number.isFinite(latitude + unwrapped)) return void out.fill(NaN);
    const longitude = wrapLongitude(unwrapped, 0);
    const row = Math.min(Math.floor(latitude / cellDegrees), maxRow);
    const column = Math.floor(longitude / cellDegrees);
    const [centreLatitude, centreLongitude] = [
      (row + 0.5) * cellDegrees,
      (column + 0.5) * cellDegrees,
    ];
    const key = row * 4 * (maxRow + 2) + column;
    let cell = cells.get(key);
    if (!cell) cells.set(key, (cell = linearise(centreLatitude, centreLongitude)));
    for (let axis = 0; axis < 2; axis++) {
      const [byLongitude, byLatitude] = [cell[2 + 2 * axis], cell[3 + 2 * axis]];
      out[axis] =
        cell[axis] +
        byLongitude * (longitude - centreLongitude) +
        byLatitude * (latitude - centreLatitude);
      out[2 + 2 * axis] = byLongitude / cell[6];
      out[3 + 2 * axis] = byLatitude / cell[7];
    }
    if (isGeographic) out[0] = wrapLongitude(out[0], centralLongitude);
  }
  return {
    isGeographic,
    metresPerUnit: isGeographic ? computeMetresPerDegree(0).east : metresPerUnit,
    project,
  };
}
