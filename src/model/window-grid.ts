import { computeArea, AXES, mapAxes, type Axis, type AxisPair } from '../core/axes';
import { InputError } from '../core/errors';
import { formatCount } from '../core/format';
import { AUTOMATIC, PARAM_TABLE, type Params } from './parameter-table';

export const MAX_WINDOWS = 50_000_000;

/** Evenly spaced windows, numbered row by row. `start` is the first pixel of the first one. */
export interface WindowGrid {
  readonly kind: 'grid';
  readonly window: AxisPair;
  readonly start: AxisPair;
  readonly skip: AxisPair;
  readonly count: AxisPair;
}

/** Windows anywhere, by their first pixels. */
export interface WindowPoints {
  readonly kind: 'points';
  readonly window: AxisPair;
  readonly origins: readonly AxisPair[];
}

export type WindowLayout = WindowGrid | WindowPoints;

/** Whole-pixel centre of the search: one for all windows, or (azimuth, range) for each in turn. */
export type GrossOffsets = AxisPair | Int32Array;

/** ISCE's grid over a reference image of `size`. Throws if no window fits. */
export function planGrid(params: Params, size: AxisPair): WindowGrid {
  const { window, search, skip, grossOffset } = params;
  const margin = Math.max(params.margin, ...AXES.map((axis) => Math.abs(grossOffset[axis])));
  const toCorner = (axis: Axis) => (params.useCenter ? Math.floor(window[axis] / 2) : 0);
  const start = mapAxes((axis) =>
    params.start[axis] === AUTOMATIC ? margin + search[axis] : params.start[axis] - toCorner(axis),
  );
  const count = mapAxes((axis) => {
    const end =
      params.end[axis] === AUTOMATIC
        ? size[axis] - margin - search[axis]
        : params.end[axis] + toCorner(axis);
    const spare = end - start[axis] - window[axis];
    if (window[axis] > size[axis] || (params.count[axis] <= 0 && spare < 0)) {
      throw new InputError(describeGridError(params, axis, size[axis], margin));
    }
    if (params.count[axis] > 0) return params.count[axis];
    const fittingCount = Math.floor(spare / skip[axis]) + 1;
    // ISCE's count omits the last window that fits. It is kept where it is the only one.
    return params.coverRegion && params.end[axis] !== AUTOMATIC
      ? fittingCount
      : Math.max(1, fittingCount - 1);
  });
  if (computeArea(count) > MAX_WINDOWS) {
    throw new InputError(
      `${formatCount(computeArea(count))} windows are over the limit of ` +
        `${formatCount(MAX_WINDOWS)}. Raise the skip or choose a smaller region.`,
    );
  }
  return { kind: 'grid', window, start, skip, count };
}

function describeGridError(params: Params, axis: Axis, size: number, margin: number): string {
  const { window, search, start, end } = params;
  const subject = `Window in ${axis} (${PARAM_TABLE.window.flags[axis][0]}) is ${window[axis]} px`;
  const image = `the reference has ${size} ${axis === 'azimuth' ? 'lines' : 'samples'}`;
  if (window[axis] > size) return `${subject}, but ${image}. Choose a smaller window.`;
  if (start[axis] !== AUTOMATIC || end[axis] !== AUTOMATIC) {
    return `${subject} and does not fit between the start and end pixels (${image}). Widen the region or choose a smaller window.`;
  }
  const needed = window[axis] + 2 * (search[axis] + margin);
  return `${subject}: with search ±${search[axis]} and margin ${margin} it needs ${needed}, but ${image}. Choose a smaller window, search or margin.`;
}

/** Windows centred, to within half a pixel, on the given pixel indices. */
export function createPoints(centres: readonly AxisPair[], window: AxisPair): WindowPoints {
  const origins = centres.map((centre) =>
    mapAxes((axis) => Math.round(centre[axis] - (window[axis] - 1) / 2)),
  );
  return { kind: 'points', window, origins };
}

export function windowCount(layout: WindowLayout): number {
  return layout.kind === 'grid' ? computeArea(layout.count) : layout.origins.length;
}

export function getWindowOrigin(layout: WindowLayout, index: number): AxisPair {
  if (layout.kind === 'points') return layout.origins[index];
  const { start, skip, count } = layout;
  return {
    azimuth: start.azimuth + Math.floor(index / count.range) * skip.azimuth,
    range: start.range + (index % count.range) * skip.range,
  };
}

/** Where a window's result belongs, in pixel indices. */
export function windowCentre(layout: WindowLayout, index: number): AxisPair {
  const { azimuth, range } = getWindowOrigin(layout, index);
  // Exports call this for every window, and `mapAxes` would take several times as long.
  return {
    azimuth: azimuth + (layout.window.azimuth - 1) / 2,
    range: range + (layout.window.range - 1) / 2,
  };
}

/** The window whose cell (one skip wide, around its centre) holds a position in pixel indices. */
export function findWindowIndex(grid: WindowGrid, position: AxisPair): number | undefined {
  const first = windowCentre(grid, 0);
  const cell = mapAxes((axis) => Math.round((position[axis] - first[axis]) / grid.skip[axis]));
  const isInside = AXES.every((axis) => cell[axis] >= 0 && cell[axis] < grid.count[axis]);
  return isInside ? cell.azimuth * grid.count.range + cell.range : undefined;
}

export function getGrossOffset(gross: GrossOffsets, index: number): AxisPair {
  return gross instanceof Int32Array
    ? { azimuth: gross[2 * index], range: gross[2 * index + 1] }
    : gross;
}

/** One axis of `gross` for each of `count` windows. */
export function getGrossBand(gross: GrossOffsets, axis: Axis, count: number): Float32Array {
  const band = new Float32Array(count);
  if (!(gross instanceof Int32Array)) return band.fill(gross[axis]);
  const first = AXES.indexOf(axis);
  for (let index = 0; index < count; index++) band[index] = gross[2 * index + first];
  return band;
}

/** Gross offsets for each window: whole pixels, and zero for NaN. */
export function roundOffsets({ azimuth, range }: Readonly<Record<Axis, Float32Array>>): Int32Array {
  return new Int32Array(2 * azimuth.length).map((_, index) =>
    Math.round((index % 2 ? range : azimuth)[index >> 1]),
  );
}
