// Converts between the pixels of a geocoded raster and its own coordinate system.
import { pair, type AxisPair } from '../core/axes';
import type { Geolocation } from '../model/raster';

export type MapTransform = Extract<Geolocation, { kind: 'transform' }>;

/** The [x, y] of a pixel in the image's own coordinate system. */
export function toMapCoordinates({ transform }: MapTransform, pixel: AxisPair): [number, number] {
  const [row, column] = [pixel.azimuth + 0.5, pixel.range + 0.5];
  return [
    transform[0] + column * transform[1] + row * transform[2],
    transform[3] + column * transform[4] + row * transform[5],
  ];
}

/** Converts a vector in map coordinates to pixels. */
export function mapVectorToPixels({ transform }: MapTransform, dx: number, dy: number): AxisPair {
  const [, xPerColumn, xPerRow, , yPerColumn, yPerRow] = transform;
  const determinant = xPerColumn * yPerRow - xPerRow * yPerColumn;
  return {
    azimuth: (xPerColumn * dy - yPerColumn * dx) / determinant + 0,
    range: (yPerRow * dx - xPerRow * dy) / determinant + 0,
  };
}

/** The inverse of `toMapCoordinates`. */
export function fromMapCoordinates(map: MapTransform, x: number, y: number): AxisPair {
  const { azimuth, range } = mapVectorToPixels(map, x - map.transform[0], y - map.transform[3]);
  return pair(azimuth - 0.5, range - 0.5);
}
