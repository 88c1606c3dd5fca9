// Points, polygons and masks are stored in pixels. Those with a `source` in map coordinates lie on
// other pixels of a radar image for each terrain.
import { createSensorModel } from '../../geometry/sensor-model';
import { PixelMask, rasterizeMask, type MaskPart } from '../../model/pixel-mask';
import type { MaskPolygon } from '../../model/postprocess-options';
import { getSize, type RasterInfo } from '../../model/raster';
import type { RunConfig } from '../../model/run-config';
import { INVALID_POSITION } from '../tables/points';
import { createGeographicProjection, type OutlineProjection } from '../tables/polygons';
import { resampleMapMask } from './raster-mask';

export interface Shapes extends Pick<RunConfig, 'points' | 'mask'> {
  readonly regions?: MaskPolygon[];
}

/** `shapes` on the geolocation of `reference`. A shape without a `source` keeps its pixels. */
export async function locateShapes(shapes: Shapes, reference: RasterInfo): Promise<Shapes> {
  if (!reference.radar || !reference.geolocation) return shapes;
  // Each projection counts its vertices against the limit.
  const projections = new Map<string | undefined, Promise<OutlineProjection>>();
  async function locatePart<Part extends MaskPart>(part: Part): Promise<Part> {
    const { name, source } = part;
    if (!source) return part;
    if ('transform' in source) {
      const mask = await resampleMapMask(name, PixelMask.decode(source.pixels), source, reference);
      return { ...part, rings: [], pixels: mask.encode() };
    }
    const project = await projections.getOrInsertComputed(source.crs, (crs) =>
      createGeographicProjection(name, reference, crs),
    );
    const polygons = source.outlines.map((rings) => ({ name, rings: project({ rings }).rings }));
    if (part.pixels)
      return { ...part, pixels: rasterizeMask(polygons, getSize(reference)).encode() };
    const rings = polygons.flatMap((polygon) => polygon.rings);
    return rings.length > 0 ? { ...part, rings } : part;
  }
  const { toPixel } = await createSensorModel(reference.geolocation);
  const { points, mask, regions } = shapes;
  return {
    points: points?.map((point) =>
      point.source ? { ...point, centre: toPixel(point.source) ?? INVALID_POSITION } : point,
    ),
    mask: mask && (await Array.fromAsync(mask, locatePart)),
    regions: regions && (await Array.fromAsync(regions, locatePart)),
  };
}
