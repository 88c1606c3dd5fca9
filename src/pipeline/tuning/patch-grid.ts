import { pair, mapAxes } from '../../core/axes';
import { intersectRects, getRectOrigin, type Rect } from '../../core/rect';
import type { Params } from '../../model/parameter-table';
import type { WindowGrid } from '../../model/window-grid';
import { getCentreBounds } from './sample-positions';

/** A grid of at most `maxWindows` over what is in view, never finer than the run's own. */
export function planPatchGrid(
  image: Rect,
  view: Rect,
  params: Params,
  maxWindows: number,
): WindowGrid | undefined {
  const area = intersectRects(getCentreBounds(image, params), view);
  if (!area) return undefined;
  const size = pair(area.height, area.width);
  let skip = params.skip;
  const countAt = () => mapAxes((axis) => Math.max(1, Math.floor(size[axis] / skip[axis])));
  for (let factor = 1.1; countAt().azimuth * countAt().range > maxWindows; factor *= 1.1) {
    skip = mapAxes((axis) => Math.round(params.skip[axis] * factor));
  }
  const count = countAt();
  const first = getRectOrigin(area);
  const start = mapAxes((axis) =>
    Math.floor(
      first[axis] + (size[axis] - (count[axis] - 1) * skip[axis] - params.window[axis]) / 2,
    ),
  );
  return { kind: 'grid', window: params.window, start, skip, count };
}
