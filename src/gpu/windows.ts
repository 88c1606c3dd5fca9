import gatherSource from '../../shaders/windows/gather.wgsl?raw';
import { computeArea, ZERO, type AxisPair } from '../core/axes';
import { WORK_PER_BYTE, type Recorder, type Scratch } from './recorder';
import overlapAddSource from '../../shaders/windows/overlap-add.wgsl?raw';

const THREADS = 256;
const VALUE_BYTES = { f32: 4, vec2f: 8, vec4f: 16 } as const;

/** What one cell of a tile or window holds. */
type ValueType = keyof typeof VALUE_BYTES;

/** First cells of windows, as (x, y): every `stride`th vec2i of a buffer, from `index` on. */
export interface Origins {
  readonly buffer: Scratch;
  readonly stride?: number;
  readonly index?: number;
  /** Added to each. */
  readonly shift?: AxisPair;
}

export interface Gather {
  readonly type: ValueType;
  readonly tile: Scratch;
  readonly tileSize: AxisPair;
  readonly size: AxisPair;
  readonly origins: Origins;
  readonly first?: number;
  readonly count: number;
  readonly gathered: Scratch;
}

/** Copies `count` windows out of a tile, packed one after another. Beyond the tile they hold zeros. */
export function gatherWindows(recorder: Recorder, gather: Gather): void {
  const { type, tile, tileSize, size, origins, first = 0, count, gathered } = gather;
  const { stride: originStride = 1, index: originIndex = 0, shift = ZERO } = origins;
  const values = count * computeArea(size);
  recorder.dispatch({
    kernel: {
      label: 'gather windows',
      sources: [gatherSource],
      constants: { THREADS, Value: type },
    },
    args: { size, tileSize, first, count, originStride, originIndex, shift },
    buffers: { tile, origins: origins.buffer, gathered },
    groups: Math.ceil(values / THREADS),
    work: 2 * values * VALUE_BYTES[type] * WORK_PER_BYTE,
  });
}

export interface OverlapAdd {
  readonly type: ValueType;
  /** Packed one after another, in the grid's order. */
  readonly windows: Scratch;
  /** Set where each window is flat, and stored as that one value. */
  readonly isConstant?: boolean;
  readonly size: AxisPair;
  /** The grid of windows on the tile. It may reach past any edge. */
  readonly start: AxisPair;
  readonly skip: AxisPair;
  readonly count: AxisPair;
  readonly tileSize: AxisPair;
}

/** The adjoint of `gatherWindows` on a grid: a tile whose cells sum the windows that cover them. */
export function overlapAdd(recorder: Recorder, request: OverlapAdd): Scratch {
  const { type, windows, isConstant = false, ...args } = request;
  const cells = computeArea(args.tileSize);
  const tile = recorder.scratch('overlapped windows', cells * VALUE_BYTES[type]);
  recorder.dispatch({
    kernel: {
      label: 'overlap-add',
      sources: [overlapAddSource],
      constants: { THREADS, Value: type, IS_CONSTANT: isConstant },
    },
    args,
    buffers: { windows, tile },
    groups: Math.ceil(cells / THREADS),
    work:
      (cells + computeArea(args.count) * computeArea(args.size)) *
      VALUE_BYTES[type] *
      WORK_PER_BYTE,
  });
  return tile;
}
