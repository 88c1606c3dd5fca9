import { pair, mapAxes, ZERO, type AxisPair } from '../core/axes';
import { InputError } from '../core/errors';
import type { Geolocation, RasterInfo } from '../model/raster';
import { MAX_HEIGHT } from '../model/terrain';
import { loadProjection } from './crs';
import { wrapLongitude, computeEastNorth, type EastNorth, type LatLon } from './ellipsoid';
import {
  createGridInterpolator,
  createGridInverse,
  type GeolocationGrid,
} from './geolocation-grid';
import { toMapCoordinates, fromMapCoordinates, type MapTransform } from './geotransform';

export type { LatLon };

/** Maps pixels to the ground and back. Pixels are indices, whole at centres, and may lie past its edges. */
export interface SensorModel {
  toLatLon(this: void, pixel: AxisPair): LatLon;
  /** Undefined for a position that has no pixel, even by extrapolation. */
  toPixel(this: void, latLon: LatLon): AxisPair | undefined;
  /** Converts an offset in pixels at `pixel` to a ground vector. */
  toEastNorth(this: void, pixel: AxisPair, offset: AxisPair): EastNorth;
  /** Set for a model on a DEM. False where `toLatLon` is only an estimate, because the DEM has no height. */
  hasHeight?(this: void, pixel: AxisPair): boolean;
}

/**
 * The key of the model that a geolocation grid was sampled from. JSON and structured clones omit a
 * symbol, so they keep the grid without the DEM; `applyTerrain` sets it again.
 */
export const EXACT_MODEL = Symbol('exact sensor model');

/** How many columns a terrain may yet move the ground of an image that no DEM has located. */
export function computeReliefColumns({ radar, geolocation }: RasterInfo): number {
  const isLocated = !radar || !geolocation || EXACT_MODEL in geolocation;
  return isLocated ? 0 : MAX_HEIGHT / radar.rangeSpacingMetres;
}

export async function createSensorModel(
  geolocation: Geolocation & { readonly [EXACT_MODEL]?: SensorModel },
): Promise<SensorModel> {
  return geolocation.kind === 'grid'
    ? (geolocation[EXACT_MODEL] ?? createLookupGridModel(geolocation))
    : createAffineModel(geolocation);
}

/** Undefined if the image has no geolocation or its CRS is unsupported. */
export async function tryCreateSensorModel(
  geolocation?: Geolocation,
): Promise<SensorModel | undefined> {
  try {
    return geolocation && (await createSensorModel(geolocation));
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** The size of `pixel` on the ellipsoid in metres, whatever the unit and the scale of the CRS. */
export function measureGroundSpacing({ toEastNorth }: SensorModel, pixel: AxisPair): AxisPair {
  return mapAxes((axis) => {
    const { east, north } = toEastNorth(pixel, { ...ZERO, [axis]: 1 });
    return Math.hypot(east, north);
  });
}

/** Sets `geolocation.groundSpacingMetres` of a geocoded image whose CRS is supported. */
export async function addGroundSpacing(info: RasterInfo): Promise<RasterInfo> {
  const { geolocation, height, width } = info;
  if (geolocation?.kind !== 'transform') return info;
  const sensorModel = await tryCreateSensorModel(geolocation);
  const spacing =
    sensorModel && measureGroundSpacing(sensorModel, pair((height - 1) / 2, (width - 1) / 2));
  return spacing && spacing.azimuth > 0 && spacing.range > 0
    ? { ...info, geolocation: { ...geolocation, groundSpacingMetres: spacing } }
    : info;
}

export function createEastNorthConverter(
  toLatLon: SensorModel['toLatLon'],
): SensorModel['toEastNorth'] {
  return (pixel, offset) => {
    // Over one pixel, so that the answer is linear in the offset.
    const length = Math.hypot(offset.azimuth, offset.range) || 1;
    const getEndpoint = (side: number) =>
      toLatLon(mapAxes((axis) => pixel[axis] + (side * offset[axis]) / length));
    const { east, north } = computeEastNorth(getEndpoint(-0.5), getEndpoint(0.5), toLatLon(pixel));
    return { east: east * length, north: north * length };
  };
}

async function createAffineModel(geolocation: MapTransform): Promise<SensorModel> {
  const projection = await loadProjection(geolocation.crs);
  const { transform } = geolocation;
  const toLatLon = (pixel: AxisPair) => {
    const [longitude, latitude] = projection.inverse(toMapCoordinates(geolocation, pixel));
    return { latitude, longitude: wrapLongitude(longitude, 0) };
  };
  const toPixel = ({ latitude, longitude }: LatLon) => {
    if (!(Math.abs(latitude) <= 90 && Number.isFinite(longitude))) return undefined;
    const [x, y] = projection.forward([wrapLongitude(longitude, 0), latitude]);
    // An image that spans the antimeridian has longitudes above 180.
    const unwrappedX = projection.isGeographic ? wrapLongitude(x, transform[0] + 90) : x;
    const pixel = fromMapCoordinates(geolocation, unwrappedX, y);
    return Number.isFinite(pixel.azimuth + pixel.range) ? pixel : undefined;
  };
  return { toLatLon, toPixel, toEastNorth: createEastNorthConverter(toLatLon) };
}

export function createLookupGridModel(grid: GeolocationGrid): SensorModel {
  const toLatLon = createGridInterpolator(grid);
  return {
    toLatLon,
    toPixel: createGridInverse(grid),
    toEastNorth: createEastNorthConverter(toLatLon),
  };
}
