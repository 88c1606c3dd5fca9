import { AXES, pair, mapAxes, type Axis, type AxisPair } from '../../core/axes';
import { memoize } from '../../core/memoize';
import type { Batch } from '../methods/method';

/** Longer cells would leave a GPU idle on a few large windows. */
const MAX_CELL_LENGTH = 64;

/** Which cells of a products buffer, [group][cell row][cell column][lag], make up each window. */
export interface CellLayout {
  /** Windows that share no cells are each a group of their own. */
  readonly groups: number;
  /** Windows, and cells, in a group. */
  readonly count: AxisPair;
  readonly cells: AxisPair;
  /** A window takes `perWindow` cells, starting `perSkip` after its neighbour's first. */
  readonly perWindow: AxisPair;
  readonly perSkip: AxisPair;
}

/** Some of a group's cell rows, or of its cell columns. */
export interface Segments {
  /** (start, length, index, 0) for each. */
  readonly table: Int32Array;
  readonly count: number;
  /** Their lengths within one skip, and the pixels that all of them cover. */
  readonly lengths: readonly number[];
  readonly covered: number;
}

export interface Cells extends CellLayout {
  /** On each axis, those before the cut that a window's end makes in a skip, then those after it. */
  readonly kinds: Readonly<Record<Axis, readonly Segments[]>>;
}

export function createCellPerWindow(windowCount: number): CellLayout {
  const one = pair(1);
  return { groups: windowCount, count: one, cells: one, perWindow: one, perSkip: one };
}

function splitEvenly(length: number): number[] {
  const parts = Math.ceil(length / MAX_CELL_LENGTH);
  return Array.from({ length: parts }, (_, part) => Math.floor((length + part) / parts));
}

/** Cuts one axis wherever a window starts or ends. The cuts repeat with the skip. */
function cutAxis(window: number, givenSkip: number, count: number) {
  const skip = count > 1 ? givenSkip : window;
  const wholeSkips = Math.floor(window / skip);
  const cut = window % skip;
  const head = splitEvenly(cut);
  const tail = wholeSkips > 0 ? splitEvenly(skip - cut) : [];
  const perSkip = head.length + tail.length;
  const perWindow = wholeSkips * perSkip + head.length;
  const createSegments = (
    lengths: number[],
    firstPixel: number,
    firstCell: number,
    skips: number,
  ): Segments => {
    const table = new Int32Array(4 * skips * lengths.length);
    let covered = 0;
    for (let period = 0, offset = 0; period < skips; period++) {
      for (
        let part = 0, start = firstPixel;
        part < lengths.length;
        start += lengths[part++], offset += 4
      ) {
        table[offset] = period * skip + start;
        table[offset + 1] = lengths[part];
        table[offset + 2] = period * perSkip + firstCell + part;
        covered += lengths[part];
      }
    }
    return { table, count: skips * lengths.length, lengths, covered };
  };
  const kinds = [
    createSegments(head, 0, 0, count + wholeSkips),
    createSegments(tail, cut, head.length, count + wholeSkips - 1),
  ].filter((kind) => kind.count > 0);
  return { kinds, perSkip, perWindow, cells: (count - 1) * perSkip + perWindow };
}

/** Every pass over a batch, and every batch of a run, asks for the same cuts. */
const getAxisCuts = memoize(
  ({ window, skip, count }: Record<'window' | 'skip' | 'count', number>) =>
    cutAxis(window, skip, count),
);

export function cutIntoCells(window: AxisPair, windowCount: number, grid: Batch['grid']): Cells {
  const { count, skip } = grid ?? { count: pair(1), skip: window };
  const [azimuth, range] = AXES.map((axis) =>
    getAxisCuts({ window: window[axis], skip: skip[axis], count: count[axis] }),
  );
  const cuts = { azimuth, range };
  return {
    groups: grid ? 1 : windowCount,
    count,
    cells: mapAxes((axis) => cuts[axis].cells),
    perWindow: mapAxes((axis) => cuts[axis].perWindow),
    perSkip: mapAxes((axis) => cuts[axis].perSkip),
    kinds: { azimuth: azimuth.kinds, range: range.kinds },
  };
}
