import { AXES, pair, mapAxes, ZERO, type AxisPair } from '../../core/axes';
import { clamp } from '../../core/math';
import { getSize, type ImagePair } from '../../model/raster';
import type { Engine } from '../../engine/engine';
import { DEFAULT_PARAMS } from '../../model/parameters';
import { Status } from '../../model/offset-field';
import {
  createPoints,
  getWindowOrigin,
  type WindowGrid,
  type WindowLayout,
} from '../../model/window-grid';

export interface SearchContext {
  readonly engine: Engine;
  readonly images: ImagePair;
  readonly signal?: AbortSignal;
}

/** A pair with `looks` of its pixels averaged into one. */
export interface Level extends SearchContext {
  readonly looks: AxisPair;
}

/** A position in the reference and the offset to search around, both in full-resolution pixels. */
export interface Probe {
  readonly centre: AxisPair;
  readonly around: AxisPair;
}

/** In pixels of the level. */
export interface ProbeShape {
  readonly window: AxisPair;
  readonly search: AxisPair;
  readonly rawOversampling: number;
}

export interface Match {
  /** In full-resolution pixels. */
  readonly offset: AxisPair;
  readonly significance: number;
}

/** For when the offset is roughly known. */
export const NEAR_SEARCH = pair(16);
/** A few scattered probes are read as patches, where a grid would read whole lines. */
const MIN_GRID_COLUMNS = 16;

/** A grid if the origins form one, since the engine plans its rows whole. */
function createLayout(origins: readonly AxisPair[], window: AxisPair): WindowLayout {
  const [start] = origins;
  const points = { kind: 'points', window, origins } as const;
  const width = origins.findIndex(({ azimuth }) => azimuth !== start.azimuth);
  if (width < MIN_GRID_COLUMNS || origins.length % width !== 0) return points;
  const skip = pair(origins[width].azimuth - start.azimuth, origins[1].range - start.range);
  const count = pair(origins.length / width, width);
  const grid: WindowGrid = { kind: 'grid', window, start, skip, count };
  const isGrid =
    AXES.every((axis) => skip[axis] > 0) &&
    origins.every((origin, index) => isWithin(origin, getWindowOrigin(grid, index), ZERO));
  return isGrid ? grid : points;
}

/** Correlates the probes. Near an edge, windows and search areas slide inward instead of failing. */
export async function matchProbes(
  { engine, images, looks, signal }: Level,
  probes: readonly Probe[],
  shape: ProbeShape,
): Promise<(Match | undefined)[]> {
  const matches: (Match | undefined)[] = probes.map(() => undefined);
  const { window } = shape;
  const [first, second] = [getSize(images.reference.info), getSize(images.secondary.info)];
  const search = mapAxes((axis) =>
    Math.min(shape.search[axis], (second[axis] - window[axis]) >> 1),
  );
  if (AXES.some((axis) => search[axis] < 1 || window[axis] > first[axis])) return matches;

  const centres = probes.map(({ centre }) =>
    mapAxes((axis) => (centre[axis] + 0.5) / looks[axis] - 0.5),
  );
  const positioned = createPoints(centres, window).origins.flatMap((requested, index) => {
    const origin = mapAxes((axis) => clamp(requested[axis], 0, first[axis] - window[axis]));
    const around = mapAxes((axis) => Math.round(probes[index].around[axis] / looks[axis]));
    const gross = mapAxes((axis) => {
      const last = second[axis] - window[axis] - search[axis];
      return clamp(origin[axis] + around[axis], search[axis], last) - origin[axis];
    });
    const isInRange = AXES.every((axis) => Math.abs(gross[axis] - around[axis]) < 2 * search[axis]);
    return isInRange ? [{ index, origin, gross }] : [];
  });
  if (positioned.length === 0) return matches;

  const results = await engine.correlate(
    {
      images,
      params: { ...DEFAULT_PARAMS, method: 'precise', ...shape, search },
      layout: createLayout(
        positioned.map(({ origin }) => origin),
        window,
      ),
      gross: Int32Array.from(positioned.flatMap(({ gross }) => [gross.azimuth, gross.range])),
    },
    { signal },
  );
  positioned.forEach(({ index }, at) => {
    if (results.status[at] !== Status.ok) return;
    const offset = mapAxes((axis) => results[axis][at] * looks[axis]);
    matches[index] = { offset, significance: results.significance[at] };
  });
  return matches;
}

export function isWithin(a: AxisPair, b: AxisPair, tolerance: AxisPair): boolean {
  return (
    Math.abs(a.azimuth - b.azimuth) <= tolerance.azimuth &&
    Math.abs(a.range - b.range) <= tolerance.range
  );
}
