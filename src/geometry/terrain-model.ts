// Locates an image on the terrain: the `SensorModel` of an orbit and a DEM.
import { pair, type AxisPair } from '../core/axes';
import { InputError } from '../core/errors';
import type { RadarGeometry } from '../model/radar-geometry';
import type { RasterInfo, ImagePair } from '../model/raster';
import type { Terrain } from '../model/terrain';
import { listAxisNodes } from './footprint';
import { replaceInfo } from './metadata-overrides';
import { createRangeDopplerModel, GroundPosition } from './range-doppler';
import {
  createEastNorthConverter,
  createSensorModel,
  EXACT_MODEL,
  type SensorModel,
} from './sensor-model';

const NODE_COUNT = 21;

/** Shapes and the map extend past the DEM, so its middle height is used where it has none. */
function createTerrainModel(radar: RadarGeometry, terrain: Terrain): SensorModel {
  const { locateOnTerrain, locateAtHeight, project } = createRangeDopplerModel(radar);
  const middleHeight = (terrain.minHeight + terrain.maxHeight) / 2;
  const position = new GroundPosition();
  const getLatLon = () => ({ latitude: position.latitude, longitude: position.longitude });
  return {
    toLatLon({ azimuth, range }) {
      if (!locateOnTerrain(azimuth, range, terrain, position))
        locateAtHeight(azimuth, range, middleHeight, position);
      return getLatLon();
    },
    toPixel({ latitude, longitude }) {
      if (!(Math.abs(latitude) <= 90)) return undefined;
      const height = terrain.getHeight(latitude, longitude);
      const pixel = { azimuth: NaN, range: NaN };
      position.setGeodetic(latitude, longitude, Number.isNaN(height) ? middleHeight : height);
      return project(position, pixel) ? pixel : undefined;
    },
    // At one height: on a slope that faces the sensor, a pixel spans any distance.
    toEastNorth: createEastNorthConverter(({ azimuth, range }) => {
      locateAtHeight(azimuth, range, middleHeight, position);
      return getLatLon();
    }),
    hasHeight: ({ azimuth, range }) => locateOnTerrain(azimuth, range, terrain, position),
  };
}

/** The first and last row of each burst, since the ground steps back between bursts. */
function listNodeRows({ radar, height }: RasterInfo): number[] {
  const { list = [], rowCount = 0 } = radar?.bursts ?? {};
  if (list.length < 2) return listAxisNodes(height, NODE_COUNT);
  return list.flatMap((_, burst) =>
    listAxisNodes(rowCount, 3).map((row) => burst * rowCount + row),
  );
}

/** `info` with a geolocation that follows `terrain`. An image without an orbit is unchanged. */
export function applyTerrain(info: RasterInfo, terrain: Terrain | undefined): RasterInfo {
  if (!info.radar || !terrain) return info;
  const model = createTerrainModel(info.radar, terrain);
  const [rows, columns] = [listNodeRows(info), listAxisNodes(info.width, NODE_COUNT)];
  const nodes = rows.flatMap((row) => columns.map((column) => model.toLatLon(pair(row, column))));
  const latitudes = nodes.map(({ latitude }) => latitude);
  if (!latitudes.every(Number.isFinite)) return { ...info, geolocation: undefined };
  const longitudes = nodes.map(({ longitude }) => longitude);
  const grid = {
    kind: 'grid',
    rows,
    columns,
    latitudes,
    longitudes,
    [EXACT_MODEL]: model,
  } as const;
  return { ...info, geolocation: grid };
}

/** `images` on `terrain`, which the geolocation of the reference then follows. */
export function attachTerrain(images: ImagePair, terrain: Terrain | undefined): ImagePair {
  const { reference } = images;
  return {
    ...images,
    reference: replaceInfo(reference, applyTerrain(reference.info, terrain)),
    terrain,
  };
}

/** Throws if a shape in map coordinates would lie on a raw product by its coarse grid, which ignores relief. */
export function checkShapeTerrain(
  { name, radar, acquisition }: RasterInfo,
  shapes: readonly { readonly name: string; readonly source?: object }[],
): void {
  const shape = radar && acquisition && shapes.find(({ source }) => source);
  if (!shape) return;
  throw new InputError(
    `"${shape.name}" is given in map coordinates, and its pixels in ${name} depend on the height of the ground. ` +
      'Add a DEM (--dem), or one height for a flat scene (--dem-height).',
  );
}

/** The ground position of each pixel. Its values are NaN where `terrain` has no height. */
export async function locatePixels(
  info: RasterInfo,
  terrain: Terrain,
  pixels: readonly AxisPair[],
): Promise<GroundPosition[]> {
  const model = info.radar && createRangeDopplerModel(info.radar);
  const lookup = !model && info.geolocation ? await createSensorModel(info.geolocation) : undefined;
  return pixels.map((pixel) => {
    const position = new GroundPosition();
    model?.locateOnTerrain(pixel.azimuth, pixel.range, terrain, position);
    if (!lookup) return position;
    const { latitude, longitude } = lookup.toLatLon(pixel);
    return position.setGeodetic(latitude, longitude, terrain.getHeight(latitude, longitude));
  });
}
