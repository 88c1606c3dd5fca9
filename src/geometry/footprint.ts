// The ground that an image can show, and the Copernicus DEM tiles that cover it.
import { pair } from '../core/axes';
import { InputError } from '../core/errors';
import { createUniformNodes } from '../core/interpolate';
import type { RasterInfo } from '../model/raster';
import { RADIANS_PER_DEGREE, wrapLongitude, type LatLon } from './ellipsoid';
import { checkOrbit } from './orbit';
import { createRangeDopplerModel, GroundPosition } from './range-doppler';
import { createSensorModel } from './sensor-model';

/** Degrees. Across the antimeridian `west` or `east` lies beyond ±180. */
export interface Footprint {
  readonly south: number;
  readonly north: number;
  readonly west: number;
  readonly east: number;
}

const NODE_COUNT = 17;
/** From the Dead Sea to the Himalaya. An aircraft's near range reaches only some of them. */
const HEIGHTS = [-500, 0, 1000, 2000, 4000, 6500, 9000];
/** About 2 km, for the ground between the nodes and for slopes at the edge of the image. */
const MARGIN_DEGREES = 0.02;

/** `count` evenly spaced positions from the first pixel of an axis to its last. */
export function listAxisNodes(length: number, count: number): number[] {
  return createUniformNodes(0, Math.max(length - 1, 1) / (count - 1), count);
}

async function listGroundPositions(info: RasterInfo, maxHeight: number): Promise<LatLon[]> {
  const { name, radar, geolocation } = info;
  const pixels = listAxisNodes(info.height, NODE_COUNT).flatMap((row) =>
    listAxisNodes(info.width, NODE_COUNT).map((column) => pair(row, column)),
  );
  if (!radar) {
    if (geolocation) return pixels.map((await createSensorModel(geolocation)).toLatLon);
    throw new InputError(
      `${name} has no orbit and no geolocation, so a DEM or a height cannot be applied to it.`,
    );
  }
  checkOrbit(radar, info);
  const { locateAtHeight } = createRangeDopplerModel(radar);
  return pixels.flatMap(({ azimuth, range }) =>
    HEIGHTS.filter((height) => height <= maxHeight).map((height) => {
      const position = new GroundPosition();
      locateAtHeight(azimuth, range, height, position);
      return position;
    }),
  );
}

/** Holds the image for any terrain up to `maxHeight`. Throws `InputError` if it cannot be located. */
export async function computeFootprint(info: RasterInfo, maxHeight = Infinity): Promise<Footprint> {
  const positions = (await listGroundPositions(info, maxHeight)).filter(({ latitude }) =>
    Number.isFinite(latitude),
  );
  if (positions.length === 0)
    throw new InputError(
      `The orbit and slant ranges of ${info.name} do not intersect the Earth. Check its header.`,
    );
  const latitudes = positions.map(({ latitude }) => latitude);
  const longitudes = positions.map(({ longitude }) =>
    wrapLongitude(longitude, positions[0].longitude),
  );
  const south = Math.max(Math.min(...latitudes) - MARGIN_DEGREES, -90);
  const north = Math.min(Math.max(...latitudes) + MARGIN_DEGREES, 90);
  const margin = MARGIN_DEGREES / Math.cos(Math.max(north, -south) * RADIANS_PER_DEGREE);
  const [west, east] = [Math.min(...longitudes) - margin, Math.max(...longitudes) + margin];
  if (east - west < 180) return { south, north, west, east };
  // The image contains a pole, or nearly.
  return {
    south: south + north < 0 ? -90 : south,
    north: south + north < 0 ? north : 90,
    west: -180,
    east: 180,
  };
}

export function formatFootprint({ south, north, west, east }: Footprint): string {
  const [left, right] = [west, east].map((value) =>
    Math.abs(value) > 180 ? wrapLongitude(value, 0) : value,
  );
  return `latitude ${south.toFixed(2)} to ${north.toFixed(2)}, longitude ${left.toFixed(2)} to ${right.toFixed(2)}`;
}

/** The 1° tiles by their south-west corners, as in `Copernicus_DSM_COG_10_N46_00_E008_00_DEM`. */
export function listCopernicusTiles({ south, north, west, east }: Footprint): string[] {
  const listDegrees = (from: number, to: number) =>
    createUniformNodes(Math.floor(from), 1, Math.ceil(to) - Math.floor(from));
  const formatDegrees = (value: number, letters: string, digitCount: number) =>
    `${letters[Number(value < 0)]}${String(Math.abs(value)).padStart(digitCount, '0')}_00`;
  return listDegrees(south, north).flatMap((latitude) =>
    listDegrees(west, east).map(
      (longitude) =>
        `${formatDegrees(latitude, 'NS', 2)}_${formatDegrees(wrapLongitude(longitude, 0), 'EW', 3)}`,
    ),
  );
}

const MAX_LISTED_TILES = 40;

/** A sentence that names the DEM tiles for an image. Throws `InputError` if it cannot be located. */
export async function describeRequiredTiles(info: RasterInfo): Promise<string> {
  const footprint = await computeFootprint(info);
  const tiles = listCopernicusTiles(footprint);
  if (tiles.length > MAX_LISTED_TILES)
    return `The scene needs the ${tiles.length} Copernicus DEM tiles of ${formatFootprint(footprint)}.`;
  return `The scene needs the Copernicus DEM ${tiles.length > 1 ? 'tiles' : 'tile'} ${tiles.join(', ')}.`;
}
