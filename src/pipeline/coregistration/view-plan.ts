import { mapAxes, pair, type AxisPair } from '../../core/axes';
import { intersectRects, snapOutward, type Rect } from '../../core/rect';

export interface ViewRequest {
  readonly area: Rect;
  /** The size of the finest cells that the screen can show. */
  readonly step: AxisPair;
  /** Whether coarser cells may be returned where the files would take long to read. */
  readonly allowsDraft?: boolean;
}

/** Half of the engine's `LOOKS`. */
const MIN_STEP_PX = 4;
const MAX_CELLS_PER_SIDE = 1024;
/** An area grows to multiples of this many cells, so that a small pan needs no new one. */
const AREA_CELLS = 16;

/** The area and the cells for `visible`, of which one pixel covers `pixelSize` screen pixels. */
export function planInterferogramView(bounds: Rect, visible: Rect, pixelSize: AxisPair) {
  const size = pair(visible.height, visible.width);
  const step = mapAxes((axis) => {
    const pixels = Math.max(MIN_STEP_PX, 1.5 / pixelSize[axis], size[axis] / MAX_CELLS_PER_SIDE);
    return 2 ** Math.ceil(Math.log2(pixels));
  });
  const snapped = snapOutward(
    visible,
    mapAxes((axis) => AREA_CELLS * step[axis]),
  );
  return { area: intersectRects(snapped, bounds)!, step };
}
