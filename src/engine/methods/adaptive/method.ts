import windowLib from '../../../../shaders/lib/window.wgsl?raw';
import enlargeWindows from '../../../../shaders/methods/adaptive/enlarge-windows.wgsl?raw';
import { computeArea, mapAxes, type AxisPair } from '../../../core/axes';
import { memoize } from '../../../core/memoize';
import type { Recorder, Scratch } from '../../../gpu/recorder';
import type { Params } from '../../../model/parameter-table';
import { CARRIER_BLOCK, type PlaneView } from '../../stages/amplitudes';
import { recordProducts } from '../../stages/fft-products';
import { recordIfAnyActive } from '../../stages/gate';
import type { Search } from '../../stages/search';
import { recordSurfaces, type Surfaces } from '../../stages/surfaces';
import type { Batch, Method } from '../method';
import { aliasedMethod } from '../precise/aliased-method';
import { BAND_HALO, BAND_NAMES, FINE_PLANE_HALO, recordBands } from './bands';
import { readIntermediates } from './intermediates';
import {
  createTracking,
  TRACK_HALO,
  recordPass,
  recordResizingStart,
  recordResults,
  recordSelection,
  recordStart,
  type Attempt,
  type Tracking,
} from './tracks';

const THREADS = 256;
/** A track stops when it has converged, which on rigid ground takes one or two. */
const SEARCH_PASSES = 5;
const REFIT_PASSES = 8;
/** The pass of a refit after which every track leaves the medium band, counted from 0. */
const LAST_MEDIUM_PASS = 4;
const RESIZE_PASSES = 6;

/** The search has less of the speckle's bandwidth than the tracks do, so for a weak match it needs more ground. */
const SEARCH_ENLARGEMENT = 1.25;

function getSearchScale({ band, scale }: Attempt): number {
  return band === 'fine' && scale > 1 ? scale * SEARCH_ENLARGEMENT : scale;
}

/** The pixels that a window gains on each side at `scale`. */
function computeMargin({ window }: Params, scale: number): AxisPair {
  return mapAxes((axis) => Math.round((window[axis] * (scale - 1)) / 2));
}

function recordEnlargedWindows(recorder: Recorder, batch: Batch, margin: AxisPair): Scratch {
  const { windows, windowCount } = batch;
  const enlarged = recorder.scratch('enlarged windows', windows.bytes);
  recorder.dispatch({
    kernel: {
      label: 'enlarge windows',
      sources: [windowLib, enlargeWindows],
      constants: { THREADS },
    },
    args: { windowCount, margin },
    buffers: { windows, enlarged },
    groups: Math.ceil(windowCount / THREADS),
    work: 0,
  });
  return enlarged;
}

const getUnitMomentsRow = memoize((width: number, windowArea: number) =>
  new Float32Array(2 * width).map((_, index) => (index % 2) * windowArea),
);

/** A band has zero mean and constant variance, so its moments under a window need no sums. */
function createUnitMoments(recorder: Recorder, { secondary, window }: Search): PlaneView {
  const { size } = secondary;
  const moments = getUnitMomentsRow(2 ** Math.ceil(Math.log2(size.range)), computeArea(window));
  return { buffer: recorder.upload('unit moments', moments), size, first: 0, rowStride: 0 };
}

function recordSearch(
  recorder: Recorder,
  { batch, reference, secondary }: Tracking,
  attempt: Attempt,
  activeMask?: Scratch,
): Surfaces {
  const { params, limits } = batch;
  const { band } = attempt;
  const scale = getSearchScale(attempt);
  const margin = computeMargin(params, scale);
  const search: Search = {
    ...batch,
    reference: reference.planes[band],
    secondary: secondary.planes[band],
    windows: scale > 1 ? recordEnlargedWindows(recorder, batch, margin) : batch.windows,
    window: mapAxes((axis) => params.window[axis] + 2 * margin[axis]),
    lags: mapAxes((axis) => 2 * params.search[axis] + 1),
    activeMask,
  };
  const products = recordProducts(recorder, search, limits);
  return recordSurfaces(recorder, search, products, createUnitMoments(recorder, search));
}

function listAttempts({ maxWindowScale }: Params): Attempt[] {
  const scales = [...new Set([1, maxWindowScale])];
  return BAND_NAMES.flatMap((band) => scales.map((scale) => ({ band, scale })));
}

function recordAdaptiveMatch(recorder: Recorder, batch: Batch, isAliased: boolean) {
  const { params, windowCount } = batch;
  const factor = params.rawOversampling;
  const isBandLimited =
    batch.reference.isComplex && batch.secondary.isComplex && factor > 1 && !isAliased;
  const [secondary, reference] = [batch.secondary, batch.reference].map((tile) =>
    recordBands(recorder, tile, {
      factor,
      isBandLimited,
      keepsSamples: batch.isPreview || isAliased,
    }),
  );
  const tracking = createTracking(recorder, batch, reference, secondary);
  const attempts = listAttempts(params);
  const recorded = attempts.map((attempt, index) => {
    const activeMask = index > 0 ? tracking.activeMask : undefined;
    const { surfaces, matches } = recordIfAnyActive(recorder, { activeMask, windowCount }, () => {
      // A window that skips this search skips the later ones too.
      if (attempt.band === 'coarse' && attempt.scale === 1) {
        reference.recordCoarseBand();
        secondary.recordCoarseBand();
      }
      return recordSearch(recorder, tracking, attempt, activeMask);
    });
    recordStart(recorder, tracking, attempt, { surfaces, matches }, activeMask);
    if (!batch.isPreview) recorder.recycle(surfaces, matches);
    const steps = Array.from({ length: SEARCH_PASSES }, (_, pass) =>
      recordPass(recorder, tracking, {
        trackCount: 2 * windowCount,
        fraction: Number(index === 0 && pass < 2),
      }),
    );
    recordSelection(recorder, tracking, index, attempts.at(index + 1));
    return { ...attempt, surfaces, steps };
  });
  const refitSteps = Array.from({ length: REFIT_PASSES }, (_, pass) =>
    recordPass(recorder, tracking, {
      trackCount: windowCount,
      leavesMedium: pass >= LAST_MEDIUM_PASS,
    }),
  );
  recordResizingStart(recorder, tracking);
  const resizeSteps = Array.from({ length: RESIZE_PASSES }, (_, pass) =>
    recordPass(recorder, tracking, {
      trackCount: windowCount,
      // The last size needs two passes to converge.
      canResize: pass < RESIZE_PASSES - 2,
    }),
  );
  if (isAliased) aliasedMethod.record(recorder, { ...batch, isPreview: false });
  recordResults(recorder, tracking, isAliased);
  return batch.isPreview
    ? readIntermediates(recorder, tracking, recorded, [refitSteps, resizeSteps])
    : undefined;
}

export const adaptiveMethod: Method = {
  getHalo(params) {
    const scale = params.maxWindowScale;
    const tracked = computeMargin(params, scale);
    const searched = computeMargin(params, getSearchScale({ band: 'fine', scale }));
    return mapAxes((axis) =>
      Math.max(tracked[axis] + TRACK_HALO + BAND_HALO[axis], searched[axis] + FINE_PLANE_HALO),
    );
  },
  alignment: CARRIER_BLOCK,
  record: (recorder, batch) => recordAdaptiveMatch(recorder, batch, false),
};

/**
 * `adaptive` for complex samples that are not band-limited: it correlates their magnitudes.
 * On rigid ground the fitted peak of `precise` has less bias, and gives the offset.
 */
export const aliasedAdaptiveMethod: Method = {
  ...adaptiveMethod,
  record: (recorder, batch) => recordAdaptiveMatch(recorder, batch, true),
};
