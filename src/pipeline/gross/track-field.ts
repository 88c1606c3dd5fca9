import {
  addPairs,
  AXES,
  mapAxes,
  ZERO,
  roundPair,
  type Axis,
  type AxisPair,
} from '../../core/axes';
import { findBracket, interpolateGrid, type Bracket } from '../../core/interpolate';
import type { Params } from '../../model/parameter-table';
import {
  windowCentre,
  windowCount,
  type GrossOffsets,
  type WindowLayout,
} from '../../model/window-grid';
import { computeCoordinateShift } from '../../geometry/alignment';
import type { CoarseField } from './offset-search';
import { forEachCentre, getNodeOffset, type OffsetGrid } from '../../model/offset-grid';
import { isWithin, matchProbes, type Match, type SearchContext } from './probe';
import { createFullResolutionLevel } from './pyramid';

const MIN_LATTICE_PX = 16;

/** How far from its centre a search can be trusted to find an offset that is known only roughly. */
function computeSearchRadius({ search }: Params): AxisPair {
  return mapAxes((axis) => Math.max(0.5, 0.7 * search[axis]));
}

/**
 * Gross offsets stay at zero, or at the bulk shift, wherever the search reaches from there, and
 * beyond that move in steps of nearly the search range: windows that share one can share work.
 */
function createLatticeSampler({ bulk = ZERO }: CoarseField, params: Params) {
  const radius = computeSearchRadius(params);
  const step = mapAxes((axis) => Math.max(1, params.search[axis] - 1));
  const base = isWithin(bulk, ZERO, radius) ? ZERO : roundPair(bulk);
  return (axis: Axis, offset: number) => {
    const rest = offset - base[axis];
    return (
      base[axis] + (Math.abs(rest) <= radius[axis] ? 0 : step[axis] * Math.round(rest / step[axis]))
    );
  };
}

function listCorners({ columns }: OffsetGrid, row: Bracket, column: Bracket): number[] {
  return [row.lower, row.upper].flatMap((i) => [
    i * columns.length + column.lower,
    i * columns.length + column.upper,
  ]);
}

/** Marks each cell, by its first node, whose corners differ by too much for one search to span. */
function findSteepCells(grid: OffsetGrid, { search }: Params): Uint8Array {
  const { rows, columns } = grid;
  const isSteep = new Uint8Array(rows.length * columns.length);
  const [down, across] = [rows.length > 1 ? columns.length : 0, columns.length > 1 ? 1 : 0];
  for (const axis of AXES) {
    const values = grid[axis];
    // The last column starts no cell, so its marks are never read.
    for (let node = 0; node + down + across < values.length; node++) {
      const [a, b] = [values[node], values[node + across]];
      const [c, d] = [values[node + down], values[node + down + across]];
      if (Math.max(a, b, c, d) - Math.min(a, b, c, d) > search[axis] / 2) isSteep[node] = 1;
    }
  }
  return isSteep;
}

interface RetryPlan {
  readonly centre: AxisPair;
  /** The gross offsets that may be right there. */
  readonly candidates: readonly AxisPair[];
  readonly windows: number[];
}

/**
 * Gross offsets that follow a found field. Where it is steep, as on a glacier's margin, its nodes
 * cannot say which side a window is on, so each side's offset is tried. Those trials lie on a lattice
 * fixed to the image, which keeps a window's offset the same whichever other windows are run.
 */
export async function trackField(
  context: SearchContext,
  field: CoarseField,
  layout: WindowLayout,
  params: Params,
): Promise<GrossOffsets> {
  const { grid } = field;
  const width = grid.columns.length;
  const stepped = createLatticeSampler(field, params);
  const radius = computeSearchRadius(params);
  const isSteep = findSteepCells(grid, params);
  const lattice = mapAxes((axis) => Math.max(MIN_LATTICE_PX, params.window[axis] / 4));
  const retries = new Map<string, RetryPlan>();

  function planRetry(centre: AxisPair): RetryPlan {
    const row = findBracket(grid.rows, centre.azimuth, 'hold');
    const column = findBracket(grid.columns, centre.range, 'hold');
    const between = mapAxes((axis) => interpolateGrid(grid[axis], width, row, column));
    const steppedPair = (offset: AxisPair) => mapAxes((axis) => stepped(axis, offset[axis]));
    const candidates = [steppedPair(between)];
    for (const corner of listCorners(grid, row, column).map((node) => getNodeOffset(grid, node))) {
      if (!candidates.some((gross) => isWithin(corner, gross, radius)))
        candidates.push(steppedPair(corner));
    }
    return { centre, candidates, windows: [] };
  }

  const gross = new Int32Array(2 * windowCount(layout));
  forEachCentre(layout, grid, (index, row, column) => {
    gross[2 * index] = stepped('azimuth', interpolateGrid(grid.azimuth, width, row, column));
    gross[2 * index + 1] = stepped('range', interpolateGrid(grid.range, width, row, column));
    if (!isSteep[row.lower * width + column.lower]) return;
    const own = windowCentre(layout, index);
    const centre = mapAxes((axis) => Math.round(own[axis] / lattice[axis]) * lattice[axis]);
    const key = `${centre.azimuth},${centre.range}`;
    const retry = retries.get(key) ?? planRetry(centre);
    retries.set(key, retry);
    retry.windows.push(index);
  });

  const alignment = computeCoordinateShift(
    context.images.reference.info,
    context.images.secondary.info,
  );
  const shape = { window: params.window, search: params.search, rawOversampling: 2 };
  const trials = [...retries.values()].flatMap((retry) =>
    retry.candidates.length > 1 ? retry.candidates.map((candidate) => ({ retry, candidate })) : [],
  );
  const probes = trials.map(({ retry, candidate }) => ({
    centre: retry.centre,
    around: addPairs(candidate, alignment),
  }));
  const best = new Map<RetryPlan, Match>();
  (await matchProbes(createFullResolutionLevel(context), probes, shape)).forEach((match, at) => {
    const { retry } = trials[at];
    if (match && match.significance > (best.get(retry)?.significance ?? 0)) best.set(retry, match);
  });
  for (const [{ windows }, { offset }] of best) {
    const winner = AXES.map((axis) => stepped(axis, offset[axis] - alignment[axis]));
    for (const index of windows) gross.set(winner, 2 * index);
  }
  const isConstant = gross.every((value, at) => value === gross[at % 2]);
  return isConstant && gross.length > 0 ? { azimuth: gross[0], range: gross[1] } : gross;
}
