// Draws marked pixels as a translucent overlay, at about the resolution of the screen.
import { mapAxes, pair, type AxisPair } from '../../../core/axes';
import { memoizeLast } from '../../../core/memoize';
import type { Plane } from '../../../core/plane';
import { snapOutward, type Rect } from '../../../core/rect';
import { rasterizeMask, type MaskPart, type PixelMask } from '../../../model/pixel-mask';
import { getSize, type RasterInfo } from '../../../model/raster';
import { boxToRect, intersectBoxes, rectToBox } from '../box';
import { createColourTable, parseHex } from '../colour-scale';
import type { MapViewport } from '../viewport';
import type { RasterDrawItem } from './raster-layer';
import type { TextureCache } from './texture-cache';

const MAX_VISIBLE_CELLS = 1024;
/** The plane is computed again only when the view crosses a multiple of this many cells. */
const SNAP_CELLS = 128;
const OPACITY = 0.45;

/** `colour` is `#rrggbb`. */
export function createMaskItemBuilder(colour: string) {
  const colours = createColourTable(() => parseHex(colour.slice(1)));
  const getMask = memoizeLast((parts: readonly MaskPart[], info: RasterInfo) =>
    rasterizeMask(parts, getSize(info)),
  );
  const getPlane = memoizeLast((mask: PixelMask, key: string): Plane => {
    const { rect, looks } = JSON.parse(key) as { rect: Rect; looks: AxisPair };
    const [height, width] = [rect.height / looks.azimuth, rect.width / looks.range];
    const values = new Float32Array(height * width).fill(NaN);
    for (let line = 0; line < height; line++) {
      const row = rect.row + Math.floor((line + 0.5) * looks.azimuth);
      const toCell = (column: number) =>
        line * width + Math.round((column - rect.column) / looks.range);
      mask.forEachSpan({ ...rect, row, height: 1 }, (_, start, end) =>
        values.fill(0, toCell(start), toCell(end)),
      );
    }
    return { height, width, values };
  });
  return (
    parts: readonly MaskPart[],
    info: RasterInfo | undefined,
    { visible, projection: { mesh } }: MapViewport,
    textures: TextureCache,
  ): RasterDrawItem[] => {
    if (parts.length === 0 || !info || !visible) return [];
    const view = boxToRect(visible);
    const size = pair(view.height, view.width);
    const looks = mapAxes(
      (axis) => 2 ** Math.max(0, Math.ceil(Math.log2(size[axis] / MAX_VISIBLE_CELLS))),
    );
    const rect = snapOutward(
      view,
      mapAxes((axis) => SNAP_CELLS * looks[axis]),
    );
    const first = textures.getPlane(
      getPlane(getMask(parts, info), JSON.stringify({ rect, looks })),
    );
    const extent = rectToBox(rect);
    const bounds = intersectBoxes(extent, mesh.box);
    return bounds
      ? [{ mode: 'image', opacity: OPACITY, colours, mesh, bounds, extent, first }]
      : [];
  };
}
