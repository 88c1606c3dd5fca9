import { pair } from '../core/axes';
import type { Plane } from '../core/plane';
import type { RasterInfo } from '../model/raster';
import type { Terrain } from '../model/terrain';
import { EQUATORIAL_RADIUS, RADIANS_PER_DEGREE } from './ellipsoid';
import { locatePixels } from './terrain-model';

const MAX_SIDE = 640;
/** East, north and up of a sun in the north-west, 45° above the horizon. */
const SUN = [-0.5, 0.5, Math.SQRT1_2];

/** The terrain's illumination from 0 to 1, on cells that tile the image. NaN where it has no height. */
export async function computeHillshade(info: RasterInfo, terrain: Terrain): Promise<Plane> {
  const [height, width] = [Math.min(info.height, MAX_SIDE), Math.min(info.width, MAX_SIDE)];
  const values = new Float32Array(height * width);
  const { getHeight, postingMetres } = terrain;
  const step = postingMetres / (EQUATORIAL_RADIUS * RADIANS_PER_DEGREE);
  for (let row = 0; row < height; row++) {
    const pixels = Array.from({ length: width }, (_, column) =>
      pair(((row + 0.5) * info.height) / height - 0.5, ((column + 0.5) * info.width) / width - 0.5),
    );
    (await locatePixels(info, terrain, pixels)).forEach(
      ({ latitude, longitude, height: centre }, column) => {
        const eastStep = step / Math.cos(latitude * RADIANS_PER_DEGREE);
        const east = (getHeight(latitude, longitude + eastStep) - centre) / postingMetres;
        const north = (getHeight(latitude + step, longitude) - centre) / postingMetres;
        const shade = (SUN[2] - SUN[0] * east - SUN[1] * north) / Math.hypot(east, north, 1);
        values[row * width + column] = Math.max(shade, 0);
      },
    );
  }
  return { height, width, values };
}
