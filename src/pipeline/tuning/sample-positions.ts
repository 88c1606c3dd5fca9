import { pair, mapAxes, type AxisPair } from '../../core/axes';
import { createRect, type Rect } from '../../core/rect';
import type { Params } from '../../model/parameter-table';

/** The pixels on which a window can be centred with its search area inside `area`. Never empty. */
export function getCentreBounds(
  area: Rect,
  { window, search }: Pick<Params, 'window' | 'search'>,
): Rect {
  const size = pair(area.height, area.width);
  const reach = mapAxes((axis) =>
    Math.min(Math.ceil(window[axis] / 2) + search[axis], Math.floor((size[axis] - 1) / 2)),
  );
  return createRect(
    pair(area.row + reach.azimuth, area.column + reach.range),
    mapAxes((axis) => size[axis] - 2 * reach[axis]),
  );
}

/** At most `count` distinct pixels in even rows: as square a pattern as `mostRows` allows. */
export function distributePositions(area: Rect, count: number, mostRows = count): AxisPair[] {
  const squareRows = Math.round(Math.sqrt((count * area.height) / area.width));
  const rows = Math.max(1, Math.min(squareRows, mostRows, count, area.height));
  const columns = Math.min(Math.floor(count / rows), area.width);
  return Array.from({ length: rows * columns }, (_, index) =>
    pair(
      area.row + Math.floor(((Math.floor(index / columns) + 0.5) * area.height) / rows),
      area.column + Math.floor((((index % columns) + 0.5) * area.width) / columns),
    ),
  );
}
