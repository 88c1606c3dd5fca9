import { AXES, type Axis, type AxisPair, mapAxes } from '../../../core/axes';
import { PARAM_TABLE, type Params } from '../../../model/parameter-table';

/** Enough cells along an axis to read as a map. */
const TARGET_CELL_COUNT = 24;
const MIN_SKIP = 4;

const floorToPowerOfTwo = (limit: number) => 2 ** Math.floor(Math.log2(Math.max(1, limit)));

/** A smaller window, search and skip for an image that the current ones do not fit, or nothing. */
export function fitParams(
  { window, search, skip }: Params,
  size: AxisPair,
): Pick<Params, 'window' | 'search' | 'skip'> | undefined {
  const fitsAxis = (axis: Axis) => window[axis] + 2 * search[axis] <= size[axis];
  if (AXES.every(fitsAxis)) return undefined;
  const shrink = (current: AxisPair, fraction: number, min: number) =>
    mapAxes((axis) =>
      Math.max(min, Math.min(current[axis], floorToPowerOfTwo(size[axis] * fraction))),
    );
  const fitted = {
    window: shrink(window, 1 / 2, PARAM_TABLE.window.min),
    search: shrink(search, 1 / 8, PARAM_TABLE.search.min),
  };
  const getSpareLength = (axis: Axis) => size[axis] - fitted.window[axis] - 2 * fitted.search[axis];
  if (AXES.some((axis) => getSpareLength(axis) < 0)) return undefined;
  const getMaxSkip = (axis: Axis) =>
    Math.max(MIN_SKIP, floorToPowerOfTwo(getSpareLength(axis) / TARGET_CELL_COUNT));
  return { ...fitted, skip: mapAxes((axis) => Math.min(skip[axis], getMaxSkip(axis))) };
}
