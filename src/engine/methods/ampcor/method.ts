import { computeArea, pair, mapAxes, ZERO, type AxisPair } from '../../../core/axes';
import type { Recorder, Scratch } from '../../../gpu/recorder';
import type { Origins } from '../../../gpu/windows';
import type { Batch, DescribeWindow, Method } from '../method';
import { getSurfaceOversampling } from '../../../model/parameters';
import { getPlaneView, recordAmplitudes } from '../../stages/amplitudes';
import { splitIntoChunks } from '../../stages/chunks';
import { recordDirectProducts } from '../../stages/direct-products';
import { MATCH_STATISTICS_BYTES, recordMatchStatistics } from '../../stages/match-statistics';
import { recordProducts, type RecordProducts } from '../../stages/fft-products';
import type { Search } from '../../stages/search';
import { recordMoments, recordSurfaces, type Starts, type Surfaces } from '../../stages/surfaces';
import { recordChipProducts } from './chip-products';
import { getChipBytes, createChipSource, recordChips, type ChipSource } from './chips';
import { readIntermediates, type ChunkStatistics } from './intermediates';
import { getZoomWeights } from './interpolators';
import { getOversampledPitch, getOversampledSize } from './oversampling-plan';
import {
  FIRST_PEAK_BYTES,
  recordFinalPeaks,
  recordFirstPeaks,
  VIEW_SIDE,
  type AmpcorBatch,
} from './peaks';
import { planAmpcor } from './plan';

/** The run length of equal pixels that fill detection reads. */
const MIN_HALO = 8;

/** Both algorithms give the same sums, so `fft` takes the direct ones where they are faster. */
function correlateChips(
  recorder: Recorder,
  { params, limits }: Batch,
  search: Search,
  recordDirect: RecordProducts,
  starts?: Starts,
): Surfaces {
  const products =
    params.algorithm === 'direct'
      ? recordDirect(recorder, search)
      : recordProducts(recorder, search, limits, recordDirect);
  const moments = recordMoments(recorder, search.secondary, search.window, starts);
  const correlation = recordSurfaces(recorder, search, products, moments);
  recorder.recycle(moments.buffer);
  return correlation;
}

function searchWholePixels(recorder: Recorder, batch: Batch): Surfaces & { statistics: Scratch } {
  const { window, search } = batch.params;
  const reference = recordAmplitudes(recorder, batch.reference, 1);
  const secondary = recordAmplitudes(recorder, batch.secondary, 1);
  const whole = {
    ...batch,
    reference: getPlaneView(reference),
    secondary: getPlaneView(secondary),
    window,
    lags: mapAxes((axis) => 2 * search[axis] + 1),
  };
  const correlation = correlateChips(recorder, batch, whole, recordDirectProducts);
  const statistics = recorder.scratch('statistics', batch.windowCount * MATCH_STATISTICS_BYTES);
  recordMatchStatistics(recorder, batch, {
    reference,
    secondary,
    matches: correlation.matches,
    statistics,
  });
  recorder.recycle(reference.values, secondary.values);
  return { ...correlation, statistics };
}

function createChipSources(batch: AmpcorBatch): [ChipSource, ChipSource] {
  const { params, plan, windows, limits } = batch;
  const createSource = (image: 'reference' | 'secondary', origins: Origins, trim: AxisPair) => {
    const oversampling = {
      label: `ampcor oversample ${image}`,
      size: mapAxes((axis) => params.window[axis] + 2 * plan.margins[image][axis]),
      trim,
      factor: params.rawOversampling,
      deramp: params.deramp,
      derampAxis: params.derampAxis,
      isComplex: batch[image].isComplex,
      skipsCells: image === 'secondary' && !plan.isOnePass,
    };
    return createChipSource(batch[image], origins, oversampling, limits);
  };
  const margin = plan.margins.reference;
  const aroundWindow = { buffer: windows, stride: 2, shift: mapAxes((axis) => -margin[axis]) };
  const aroundSearch = { buffer: windows, stride: 2, index: 1, shift: pair(-plan.zoomSearch) };
  const aroundPeak = { buffer: batch.firstPeaks, stride: FIRST_PEAK_BYTES / 8 };
  return [
    createSource('reference', aroundWindow, margin),
    createSource('secondary', plan.isOnePass ? aroundSearch : aroundPeak, ZERO),
  ];
}

function searchOversampled(recorder: Recorder, batch: AmpcorBatch): ChunkStatistics[] {
  const { plan, isPreview, scratchBytes } = batch;
  const sources = createChipSources(batch);
  const window = getOversampledSize(sources[0]);
  const pitches = sources.map(getOversampledPitch);
  const chunks = splitIntoChunks(
    batch,
    Math.max(...sources.map(getChipBytes), computeArea(plan.lags) * 8),
  );
  const sideBySide = new Int32Array(4 * chunks[0].items);
  for (let item = 0; item < chunks[0].items; item++) {
    sideBySide[4 * item] = item * pitches[0];
    sideBySide[4 * item + 2] = item * pitches[1];
  }
  const windows = recorder.upload('chip windows', sideBySide);
  const starts = { period: pitches[1], count: plan.lags.range };

  return chunks.map((chunk) => {
    const [reference, secondary] = sources.map((source) =>
      recordChips(recorder, source, chunk, batch.firstPeaks),
    );
    const rowsUsed = window.azimuth + plan.lags.azimuth - 1;
    const search = {
      reference: reference.plane,
      secondary: { ...secondary.plane, size: pair(rowsUsed, secondary.plane.size.range) },
      windows,
      windowCount: chunk.items,
      window,
      lags: plan.lags,
      isPreview,
      runWindowCount: batch.runWindowCount,
      scratchBytes,
    };
    const { surfaces, matches } = correlateChips(
      recorder,
      batch,
      search,
      recordChipProducts,
      starts,
    );
    if (plan.isOnePass) recordFirstPeaks(recorder, batch, surfaces, chunk);
    recordFinalPeaks(recorder, batch, surfaces, chunk);
    recorder.recycle(reference.plane.buffer, secondary.plane.buffer, surfaces, matches);
    if (!isPreview) recorder.recycle(reference.chipStatistics, secondary.chipStatistics);
    return { ...chunk, reference: reference.chipStatistics, secondary: secondary.chipStatistics };
  });
}

/** One-pass also searches whole pixels, but only for the statistics behind the significance. */
function recordMethod(recorder: Recorder, input: Batch): DescribeWindow | undefined {
  const { params, windowCount, isPreview } = input;
  const plan = planAmpcor(params);
  const { surfaces, matches, statistics } = searchWholePixels(recorder, input);
  const interpolator = {
    peakFit: params.peakFit,
    side: plan.zoomSide,
    factor: getSurfaceOversampling(params),
  };
  const batch: AmpcorBatch = {
    ...input,
    plan,
    matches,
    statistics,
    firstPeaks: recorder.scratch('first peaks', windowCount * FIRST_PEAK_BYTES),
    views: recorder.scratch('zoom views', isPreview ? windowCount * VIEW_SIDE ** 2 * 4 : 0),
    weights: recorder.upload('zoom weights', getZoomWeights(interpolator)),
  };
  if (!plan.isOnePass)
    recordFirstPeaks(recorder, batch, surfaces, { first: 0, items: windowCount });
  if (!isPreview) recorder.recycle(surfaces);
  const chipStatistics = searchOversampled(recorder, batch);
  return isPreview ? readIntermediates(recorder, batch, surfaces, chipStatistics) : undefined;
}

/** PyCuAmpcor's algorithm, which reproduces its results. */
export const ampcorMethod: Method = {
  getHalo: (params) =>
    mapAxes((axis) => Math.max(MIN_HALO, planAmpcor(params).margins.reference[axis])),
  alignment: pair(1),
  record: recordMethod,
};
