import matchLib from '../../../shaders/lib/match.wgsl?raw';
import reduceLib from '../../../shaders/lib/reduce.wgsl?raw';
import windowLib from '../../../shaders/lib/window.wgsl?raw';
import boxMoments from '../../../shaders/stages/box-moments.wgsl?raw';
import normalise from '../../../shaders/stages/normalise.wgsl?raw';
import { computeArea, pair, type AxisPair } from '../../core/axes';
import { chooseThreads, WORK_PER_BYTE, type Recorder, type Scratch } from '../../gpu/recorder';
import type { Surface } from '../inspection';
import type { PlaneView } from './amplitudes';
import { MATCH_BYTES, getMaskBinding, type CrossCorrelationSums, type Search } from './search';

const THREADS = 128;
/** Loads that wait for memory together. One at a time, a window of 1024 px waits for 10 ms. */
const ROWS_PER_PASS = 8;
/** On a CPU, an iteration of a loop costs more than a load does. */
const CPU_LAGS_PER_PASS = 4;
const LONG_RUN = 16;
/** No window is shorter. */
const SHORT_RUN = 4;

export interface Surfaces {
  /** Normalised cross-correlation, f32 [window][lag row][lag column]. */
  readonly surfaces: Scratch;
  /** Each surface's highest cell: a `Match` of shaders/lib/match.wgsl. */
  readonly matches: Scratch;
}

/** For chips side by side: windows start only in the first `count` columns of every even `period`. */
export interface Starts {
  readonly period: number;
  readonly count: number;
}

function recordBoxSums(
  recorder: Recorder,
  source: PlaneView,
  length: number,
  isFirstRun: boolean,
  starts?: Starts,
): PlaneView {
  const { size, first, rowStride } = source;
  const { isCpu } = recorder;
  const rows = size.azimuth - length + 1;
  const startCount = starts?.count ?? rows;
  const gpuRun = length >= LONG_RUN ? LONG_RUN : SHORT_RUN;
  const run = isCpu ? Math.ceil(startCount / Math.ceil(startCount / length)) : gpuRun;
  const runsPerPeriod = Math.ceil(startCount / run);
  const period = starts?.period ?? runsPerPeriod * run;
  const periods = Math.ceil(rows / period);
  const runs = periods * runsPerPeriod;
  const outputStride = periods * period;
  const sums = recorder.scratch('box sums', size.range * outputStride * 8);
  recorder.dispatch({
    kernel: {
      label: 'box moments',
      sources: [boxMoments],
      constants: {
        RUN: isCpu ? 0 : run,
        IS_FIRST_RUN: isFirstRun,
        Source: isFirstRun ? 'f32' : 'vec2f',
        Sums: isCpu ? 'vec2f' : 'vec4f',
      },
    },
    args: { size, first, rowStride, length, outputStride, period, runsPerPeriod, run },
    buffers: { source: source.buffer, sums },
    groups: [Math.ceil(size.range / 32), Math.ceil(runs / 4)],
    work: size.range * runs * (20 * run + length) * WORK_PER_BYTE,
  });
  return { buffer: sums, size: pair(size.range, rows), first: 0, rowStride: outputStride };
}

/** The (sum, sum of squares) of a plane under a window at each position, as vec2f. */
export function recordMoments(
  recorder: Recorder,
  plane: PlaneView,
  window: AxisPair,
  starts?: Starts,
): PlaneView {
  const columnSums = recordBoxSums(recorder, plane, window.azimuth, true);
  const moments = recordBoxSums(recorder, columnSums, window.range, false, starts);
  recorder.recycle(columnSums.buffer);
  return moments;
}

/** Normalises `products` and recycles their buffer. `moments` are those of the search's secondary. */
export function recordSurfaces(
  recorder: Recorder,
  search: Search,
  products: CrossCorrelationSums,
  moments: PlaneView,
): Surfaces {
  const { reference, windows, windowCount, window, lags } = search;
  const { count, cells, perWindow, perSkip } = products.layout;
  const { args, activeMask, fraction } = getMaskBinding(search);
  const surfaces = recorder.scratch('surfaces', windowCount * computeArea(lags) * 4);
  const matches = recorder.scratch('whole-pixel matches', windowCount * MATCH_BYTES);
  recorder.dispatch({
    kernel: {
      label: 'normalise',
      sources: [windowLib, matchLib, reduceLib, normalise],
      constants: {
        THREADS: chooseThreads(recorder, THREADS),
        ROWS_PER_PASS,
        LAGS_PER_PASS: recorder.isCpu ? CPU_LAGS_PER_PASS : 1,
      },
    },
    args: {
      ...args,
      window,
      lags,
      count,
      cells,
      perWindow,
      perSkip,
      referenceFirst: reference.first,
      referenceStride: reference.rowStride,
      momentsStride: moments.rowStride,
    },
    buffers: {
      reference: reference.buffer,
      moments: moments.buffer,
      windows,
      products: products.buffer,
      activeMask,
      surfaces,
      matches,
    },
    groups: windowCount,
    work:
      fraction *
      windowCount *
      (computeArea(window) * 2 + computeArea(lags) * (16 + 3 * computeArea(perWindow)) + 3000) *
      WORK_PER_BYTE,
  });
  recorder.recycle(products.buffer);
  return { surfaces, matches };
}

/** One window's surface over a half range of `search`, from a read-back `surfaces` buffer. */
export function extractSurface(surfaces: Float32Array, index: number, search: AxisPair): Surface {
  const height = 2 * search.azimuth + 1;
  const width = 2 * search.range + 1;
  const values = surfaces.slice(index * height * width, (index + 1) * height * width);
  return { height, width, values, first: pair(-search.azimuth, -search.range), stepPx: 1 };
}
