import type { Rect } from '../../src/core/rect';
import type { Raster, RasterInfo } from '../../src/model/raster';

/** Part of a raster as an image of its own. */
export function cropRaster(raster: Raster, part: Rect, info: Partial<RasterInfo> = {}): Raster {
  return {
    info: { ...raster.info, height: part.height, width: part.width, ...info },
    read: (rect, into, signal) =>
      raster.read(
        { ...rect, row: rect.row + part.row, column: rect.column + part.column },
        into,
        signal,
      ),
  };
}
