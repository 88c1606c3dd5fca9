// Selects and gathers subsets of windows.

import { filterFinite } from '../core/statistics';
import type { Axis, AxisPair } from '../core/axes';
import { windowCentre, windowCount, type WindowLayout } from '../model/window-grid';

/** At most `limit` of the window indices, evenly spread. */
export function subsampleIndices(windows: Uint32Array, limit: number): Uint32Array {
  return windows.length <= limit ? windows : new Uint32Array(filterFinite(windows, limit));
}

export function gatherValues(values: ArrayLike<number>, windows: Uint32Array): Float64Array {
  const gathered = new Float64Array(windows.length);
  for (let position = 0; position < windows.length; position++)
    gathered[position] = values[windows[position]];
  return gathered;
}

/** The indices, from 0 up to `count`, that pass a test. */
export function filterWindows(count: number, predicate: (index: number) => boolean): Uint32Array {
  const windows = new Uint32Array(count);
  let found = 0;
  for (let index = 0; index < count; index++) if (predicate(index)) windows[found++] = index;
  return windows.subarray(0, found);
}

export type Centres = Readonly<Record<Axis, Float32Array>>;

const centresCache = new WeakMap<WindowLayout, Centres>();

/** Every window's centre in pixel indices, so that one loop serves grids and point lists alike. */
export function getWindowCentres(layout: WindowLayout): Centres {
  const cached = centresCache.get(layout);
  if (cached) return cached;
  const count = windowCount(layout);
  const centres = { azimuth: new Float32Array(count), range: new Float32Array(count) };
  const [width, skip] = layout.kind === 'grid' ? [layout.count.range, layout.skip.range] : [1, 0];
  for (let start = 0; start < count; start += width) {
    const { azimuth, range } = windowCentre(layout, start);
    for (let column = 0; column < width; column++) {
      centres.azimuth[start + column] = azimuth;
      centres.range[start + column] = range + column * skip;
    }
  }
  centresCache.set(layout, centres);
  return centres;
}

/**
 * 1 for each cell within `radius` of one that differs from `before`, or for all without it. Moving
 * a threshold changes few cells, so a neighbourhood step need only be repeated at these.
 */
export function findDirtyCells(
  before: ArrayLike<number> | undefined,
  after: ArrayLike<number>,
  { range: width }: AxisPair,
  radius: number,
): Uint8Array {
  const dirtyMask = new Uint8Array(after.length);
  if (!before) return dirtyMask.fill(1);
  for (let index = 0; index < after.length; index++) {
    if (before[index] === after[index]) continue;
    // Reaching past the end of a row only repeats a few cells needlessly.
    for (let rowOffset = -radius; rowOffset <= radius; rowOffset++) {
      const middle = index + rowOffset * width;
      const last = Math.min(middle + radius, dirtyMask.length - 1);
      for (let cell = Math.max(0, middle - radius); cell <= last; cell++) dirtyMask[cell] = 1;
    }
  }
  return dirtyMask;
}
