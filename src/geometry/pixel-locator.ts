// Follows the ground at a pixel when it moves, for maps of motion.
import { subtractPairs, type AxisPair } from '../core/axes';
import { InputError } from '../core/errors';
import { selectBurst } from '../model/radar-geometry';
import type { RasterInfo } from '../model/raster';
import type { Terrain } from '../model/terrain';
import type { LatLon } from './ellipsoid';
import { createRangeDopplerModel, GroundPosition } from './range-doppler';
import { createSensorModel } from './sensor-model';

/** The ground at a pixel, and the offset of the pixel when that ground moves. Undefined if it has none. */
type PixelLocator = (
  pixel: AxisPair,
) => { position: LatLon; getOffset(moved: LatLon): AxisPair | undefined } | undefined;

/** `subject` is the map that is to be located in the image, for error messages. */
export async function createPixelLocator(
  info: RasterInfo,
  terrain: Terrain | undefined,
  subject: string,
): Promise<PixelLocator> {
  const { radar, geolocation, name } = info;
  const subtract = (moved: AxisPair | undefined, pixel: AxisPair | undefined) =>
    moved && pixel && subtractPairs(moved, pixel);
  if (radar && terrain) {
    // Stacked bursts overlap, so ground that moves must stay in its own burst.
    const { list, rowCount = Infinity } = radar.bursts ?? {};
    const models = (list?.map((_, index) => selectBurst(radar, index)) ?? [radar]).map(
      createRangeDopplerModel,
    );
    return ({ azimuth, range }) => {
      const model = models.at(Math.max(Math.floor(azimuth / rowCount), 0));
      const [position, pixel] = [new GroundPosition(), { azimuth: azimuth % rowCount, range }];
      if (!model?.locateOnTerrain(pixel.azimuth, range, terrain, position)) return undefined;
      const getOffset = ({ latitude, longitude }: LatLon) => {
        const moved = { azimuth: NaN, range: NaN };
        model.project(
          new GroundPosition().setGeodetic(
            latitude,
            longitude,
            terrain.getHeight(latitude, longitude),
          ),
          moved,
        );
        return subtract(moved, pixel);
      };
      return { position, getOffset };
    };
  }
  if (radar)
    throw new InputError(
      `${subject} needs a DEM, or one height for a flat scene, to be located in ${name}.`,
    );
  if (!geolocation)
    throw new InputError(
      `${subject} cannot be located in ${name}, which has no orbit and no geolocation.`,
    );
  const { toLatLon, toPixel } = await createSensorModel(geolocation);
  return (pixel) => {
    const position = toLatLon(pixel);
    return { position, getOffset: (moved) => subtract(toPixel(moved), toPixel(position)) };
  };
}
