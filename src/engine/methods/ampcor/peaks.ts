import peakSearchLib from '../../../../shaders/methods/ampcor/search-oversampled-peak.wgsl?raw';
import findPeak from '../../../../shaders/methods/ampcor/find-peak.wgsl?raw';
import firstPeakLib from '../../../../shaders/methods/ampcor/first-peak.wgsl?raw';
import fitZoom from '../../../../shaders/methods/ampcor/fit-zoom.wgsl?raw';
import matchStatisticsLib from '../../../../shaders/lib/match-statistics.wgsl?raw';
import matchLib from '../../../../shaders/lib/match.wgsl?raw';
import noDataLib from '../../../../shaders/lib/no-data.wgsl?raw';
import reduceLib from '../../../../shaders/lib/reduce.wgsl?raw';
import resultLib from '../../../../shaders/lib/result.wgsl?raw';
import windowLib from '../../../../shaders/lib/window.wgsl?raw';
import { computeArea, mapAxes } from '../../../core/axes';
import { toFloatBits } from '../../../gpu/kernel';
import { chooseThreads, WORK_PER_BYTE, type Recorder, type Scratch } from '../../../gpu/recorder';
import type { Batch } from '../method';
import type { Params } from '../../../model/parameter-table';
import { getSurfaceOversampling } from '../../../model/parameters';
import { computeWeakThreshold } from '../../../model/significance';
import type { Chunk } from '../../stages/chunks';
import type { AmpcorPlan } from './plan';

const THREADS = 64;
/** The size of `FirstPeak` in shaders/methods/ampcor/first-peak.wgsl. */
export const FIRST_PEAK_BYTES = 64;
/** The inspector's zoom: five of the shader's patches a side, over about two cells each way. */
export const VIEW_SIDE = 35;

/** What the stages of one batch share. The buffers hold one entry per window. */
export interface AmpcorBatch extends Batch {
  readonly plan: AmpcorPlan;
  readonly firstPeaks: Scratch;
  readonly matches: Scratch;
  readonly statistics: Scratch;
  readonly views: Scratch;
  /** See `getZoomWeights`. */
  readonly weights: Scratch;
}

/** The steps of the oversampled zoom between two values of the inspector's view. */
export function getViewStride(params: Params): number {
  return Math.ceil(getSurfaceOversampling(params) / 8);
}

/** `surfaces` are whole-pixel ones in the two-pass workflow, and oversampled ones in the other. */
export function recordFirstPeaks(
  recorder: Recorder,
  batch: AmpcorBatch,
  surfaces: Scratch,
  chunk: Chunk,
): void {
  const { params, plan, windows, firstPeaks } = batch;
  const { rawOversampling, search } = params;
  const { isOnePass, zoomSearch } = plan;
  const step = isOnePass ? rawOversampling : 1;
  const lags = isOnePass ? plan.lags : mapAxes((axis) => 2 * search[axis] + 1);
  recorder.dispatch({
    kernel: {
      label: 'ampcor first peak',
      sources: [windowLib, reduceLib, firstPeakLib, findPeak],
      constants: { THREADS: chooseThreads(recorder, THREADS) },
    },
    args: {
      ...chunk,
      lags,
      step,
      border: isOnePass ? zoomSearch * step : 0,
      box: mapAxes((axis) => Math.min(params.snrBox, 2 * search[axis] + 1)),
      samples: computeArea(params.window) * step * step,
      zoomSearch,
      rawOversampling,
    },
    buffers: { surfaces, windows, firstPeaks },
    groups: chunk.items,
    work: chunk.items * (computeArea(lags) * 8 * WORK_PER_BYTE + 30_000),
  });
}

/** Writes the chunk's results. */
export function recordFinalPeaks(
  recorder: Recorder,
  batch: AmpcorBatch,
  surfaces: Scratch,
  chunk: Chunk,
): void {
  const { params, plan, windowCount, weights, firstPeaks, matches, statistics, views, results } =
    batch;
  recorder.dispatch({
    kernel: {
      label: 'ampcor fit zoom',
      sources: [
        matchLib,
        matchStatisticsLib,
        noDataLib,
        resultLib,
        reduceLib,
        firstPeakLib,
        peakSearchLib,
        fitZoom,
      ],
      constants: { THREADS: chooseThreads(recorder, THREADS), VIEW_SIDE, SIDE: plan.zoomSide },
    },
    args: {
      ...chunk,
      windowCount,
      lags: plan.lags,
      radius: plan.radius,
      includesEnd: plan.isOnePass ? 0 : 1,
      factor: getSurfaceOversampling(params),
      rawOversampling: params.rawOversampling,
      thresholdBits: toFloatBits(computeWeakThreshold(params)),
      viewStride: batch.isPreview ? getViewStride(params) : 0,
    },
    buffers: { surfaces, weights, firstPeaks, matches, statistics, views, results },
    groups: chunk.items,
    work: chunk.items * plan.zoomSide ** 2 * 3000,
  });
}
