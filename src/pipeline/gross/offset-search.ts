import {
  subtractPairs,
  computeArea,
  pair,
  mapAxes,
  type Axis,
  type AxisPair,
} from '../../core/axes';
import { findBracket } from '../../core/interpolate';
import { searchBulkShift } from './bulk-shift';
import { matchesEverywhere } from './consensus';
import { LevelMatcher } from './match-level';
import {
  fillFromNearest,
  findNearestNode,
  getNodeOffset,
  type OffsetGrid,
} from '../../model/offset-grid';
import type { SearchContext } from './probe';
import { createFullResolutionLevel, computeLooks, Pyramid, getMaxSize } from './pyramid';
import { memoizePerPair } from './shared-task';

/** Rough offsets all over the reference, and those of the scene as a whole. */
export interface CoarseField {
  readonly grid: OffsetGrid;
  readonly bulk?: AxisPair;
}

/** At this size the widest search of a level spans a quarter of the image. */
const TOP_SIZE = 256;
const REDUCED_WINDOW = 32;
const FULL_WINDOW = 64;
const LEVEL_RATIO = 4;
const MIN_MATCHED_FRACTION = 0.005;

export function findNearestOffset(grid: OffsetGrid, { azimuth, range }: AxisPair): AxisPair {
  const node = findNearestNode(
    grid,
    findBracket(grid.rows, azimuth, 'hold'),
    findBracket(grid.columns, range, 'hold'),
  );
  return getNodeOffset(grid, node);
}

/** A finer level, with the coarser one's measurements wherever it has none of its own. */
function refineField(coarse: OffsetGrid | undefined, fine: OffsetGrid): OffsetGrid {
  if (!coarse) return fine;
  const width = fine.columns.length;
  const inherit = (axis: Axis) =>
    fine[axis].map((value, node) => {
      const position = pair(fine.rows[Math.floor(node / width)], fine.columns[node % width]);
      return Number.isNaN(value) ? findNearestOffset(coarse, position)[axis] : value;
    });
  return { ...fine, azimuth: inherit('azimuth'), range: inherit('range') };
}

/** From coarse to fine. The last lies a few steps above full resolution, or is the pyramid's base. */
function listReducedLooks(size: AxisPair, base: AxisPair): AxisPair[] {
  const levels = [];
  let looks = mapAxes((axis) => Math.max(base[axis], computeLooks(size[axis], TOP_SIZE)));
  while (computeArea(looks) > computeArea(base)) {
    levels.push(looks);
    const coarser = looks;
    looks = mapAxes((axis) => Math.max(base[axis], coarser[axis] / LEVEL_RATIO));
  }
  return computeArea(base) > LEVEL_RATIO ? [...levels, base] : levels;
}

async function searchField(
  context: SearchContext,
  alignment: AxisPair,
): Promise<CoarseField | undefined> {
  const pyramid = new Pyramid(context);
  const bulk = await searchBulkShift(context, pyramid);
  let measured: OffsetGrid | undefined;
  let filled: OffsetGrid | undefined;
  const expected = (position: AxisPair) =>
    filled ? findNearestOffset(filled, position) : (bulk ?? alignment);
  const addLevel = (level: OffsetGrid) => {
    // Among thousands of nodes a few agree by chance, which must not pass for a scene's shift.
    const matched = level.azimuth.filter((value) => !Number.isNaN(value)).length;
    if (!bulk && !filled && matched < MIN_MATCHED_FRACTION * level.azimuth.length) return;
    measured = refineField(measured, level);
    filled = fillFromNearest(measured);
  };
  const completeLevel = async (matcher: LevelMatcher) => {
    await matcher.searchAround(expected);
    addLevel(await matcher.finish());
  };
  const fullLevel = createFullResolutionLevel(context);
  const full = new LevelMatcher(fullLevel, FULL_WINDOW);
  // The reduced levels only tell the last one where to search. The bulk shift may do that alone.
  const mayBeRigid = bulk && (await matchesEverywhere(fullLevel, bulk));
  if (mayBeRigid) await full.searchAround(expected);
  if (!mayBeRigid || full.listGaps().length > 0) {
    for (const looks of listReducedLooks(getMaxSize(context.images, Math.max), pyramid.baseLooks))
      await pyramid.withLevel(looks, (level) =>
        completeLevel(new LevelMatcher(level, REDUCED_WINDOW)),
      );
  }
  await completeLevel(full);

  const grid =
    filled ??
    (bulk && {
      rows: [0],
      columns: [0],
      azimuth: Float32Array.of(bulk.azimuth),
      range: Float32Array.of(bulk.range),
    });
  if (!grid) return undefined;
  const aligned = (axis: Axis) => grid[axis].map((value) => value - alignment[axis]);
  return {
    grid: { ...grid, azimuth: aligned('azimuth'), range: aligned('range') },
    bulk: bulk && subtractPairs(bulk, alignment),
  };
}

/** Finds the offsets from coarse to fine, or undefined if the images do not match. */
export const findOffsetField = memoizePerPair(searchField);
