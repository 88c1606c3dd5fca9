import matchStatisticsLib from '../../../../shaders/lib/match-statistics.wgsl?raw';
import matchLib from '../../../../shaders/lib/match.wgsl?raw';
import noDataLib from '../../../../shaders/lib/no-data.wgsl?raw';
import subpixelPeakLib from '../../../../shaders/lib/subpixel-peak.wgsl?raw';
import resultLib from '../../../../shaders/lib/result.wgsl?raw';
import broadPeakLib from '../../../../shaders/methods/precise/fit-broad-peak.wgsl?raw';
import writeResults from '../../../../shaders/methods/precise/write-results.wgsl?raw';
import peakCurvatureLib from '../../../../shaders/methods/precise/peak-curvature.wgsl?raw';
import { pair, mapAxes, ZERO, type AxisPair } from '../../../core/axes';
import { toFloatBits } from '../../../gpu/kernel';
import type { Recorder, Scratch } from '../../../gpu/recorder';
import type { Batch, DescribeWindow, Method } from '../method';
import { getSurfaceOversampling } from '../../../model/parameters';
import { computeWeakThreshold } from '../../../model/significance';
import {
  AMPLITUDE_HALO,
  CARRIER_BLOCK,
  getPlaneView,
  recordAmplitudes,
  readCarrier,
} from '../../stages/amplitudes';
import { MATCH_STATISTICS_BYTES, recordMatchStatistics } from '../../stages/match-statistics';
import { recordProducts } from '../../stages/fft-products';
import { MATCH_BYTES, type Search } from '../../stages/search';
import { recordMoments, recordSurfaces, extractSurface } from '../../stages/surfaces';
import {
  NEIGHBOURHOOD_BYTES,
  readZooms,
  recordFit,
  recordRefine,
  PEAK_CURVATURE_BYTES,
  type PeakCandidate,
  type Refinement,
} from './refinement';

const THREADS = 64;

/** The amplitude match of a batch. `batch.results` holds its results. */
export interface AmplitudeMatch extends Refinement {
  readonly statistics: Scratch;
  readonly describe?: DescribeWindow;
}

/** Speckle's peak is under a pixel wide, so integer lags can straddle and miss a weak one. */
function listHalfPixelPhases(factor: number): AxisPair[] {
  const half = factor >> 1;
  return half > 0 ? [pair(half, half), pair(0, half), pair(half, 0)] : [];
}

function recordResults(
  recorder: Recorder,
  match: AmplitudeMatch,
  { index, phase, surfaces }: PeakCandidate,
  retryMask: Scratch,
): void {
  const { batch, matches, curvatures, statistics } = match;
  const { params, windowCount, results } = batch;
  recorder.dispatch({
    kernel: {
      label: 'write results',
      sources: [
        matchLib,
        matchStatisticsLib,
        noDataLib,
        subpixelPeakLib,
        resultLib,
        peakCurvatureLib,
        broadPeakLib,
        writeResults,
      ],
      constants: { THREADS, FACTOR: params.rawOversampling },
    },
    args: {
      windowCount,
      hasMask: Number(index > 0),
      phase,
      window: params.window,
      search: params.search,
      thresholdBits: toFloatBits(computeWeakThreshold(params)),
      stepsPerPixel:
        params.method === 'precise' ? params.rawOversampling * getSurfaceOversampling(params) : 0,
    },
    buffers: { matches, curvatures, statistics, surfaces, retryMask, results },
    groups: Math.ceil(windowCount / THREADS),
    work: windowCount * 2000,
  });
}

/**
 * Searches integer lags, refines the best on the oversampled amplitudes and computes its statistics.
 * Marginal windows are searched again at half-pixel lags, and keep their best candidate.
 */
export function recordAmplitudeMatch(recorder: Recorder, batch: Batch): AmplitudeMatch {
  const { params, windowCount } = batch;
  const reference = recordAmplitudes(recorder, batch.reference, params.rawOversampling);
  const secondary = recordAmplitudes(recorder, batch.secondary, params.rawOversampling);
  const moments = recordMoments(recorder, getPlaneView(secondary), params.window);
  const finerPhases = listHalfPixelPhases(params.rawOversampling);
  const candidates = 1 + finerPhases.length;
  const match: AmplitudeMatch = {
    batch,
    reference,
    secondary,
    neighbourhoods: recorder.scratch(
      'neighbourhoods',
      candidates * windowCount * NEIGHBOURHOOD_BYTES,
    ),
    matches: recorder.scratch('matches', windowCount * MATCH_BYTES),
    curvatures: recorder.scratch('curvatures', windowCount * PEAK_CURVATURE_BYTES),
    statistics: recorder.scratch('statistics', windowCount * MATCH_STATISTICS_BYTES),
  };
  const retryMask = recorder.scratch('retryMask', windowCount * 4);

  const recordCandidate = (index: number, phase: AxisPair, activeMask?: Scratch) => {
    const search: Search = {
      ...batch,
      reference: getPlaneView(reference, phase),
      secondary: getPlaneView(secondary),
      window: params.window,
      lags: mapAxes((axis) => 2 * params.search[axis] + 1),
      activeMask,
    };
    const correlation = recordSurfaces(
      recorder,
      search,
      recordProducts(recorder, search, batch.limits),
      moments,
    );
    const candidate = { ...correlation, index, phase };
    recordRefine(recorder, match, candidate, activeMask);
    return candidate;
  };
  const recordSelection = (last: PeakCandidate, activeMask?: Scratch) => {
    recordFit(recorder, match, last.index + 1, activeMask);
    recordMatchStatistics(recorder, batch, { ...match, activeMask });
    recordResults(recorder, match, last, retryMask);
  };

  const first = recordCandidate(0, ZERO);
  recordSelection(first);
  if (!batch.isPreview) recorder.recycle(first.surfaces);
  finerPhases.forEach((phase, index) => {
    const finer = recordCandidate(index + 1, phase, retryMask);
    if (finer.index === finerPhases.length) recordSelection(finer, retryMask);
    recorder.recycle(finer.surfaces);
  });
  return batch.isPreview
    ? { ...match, describe: readIntermediates(recorder, match, first.surfaces) }
    : match;
}

function readIntermediates(
  recorder: Recorder,
  match: AmplitudeMatch,
  surfaces: Scratch,
): DescribeWindow {
  const allSurfaces = recorder.read(surfaces);
  const getZoom = readZooms(recorder, match);
  const deramps = {
    reference: readCarrier(recorder, match.reference),
    secondary: readCarrier(recorder, match.secondary),
  };
  return (index) => ({
    surface: extractSurface(allSurfaces.floats(), index, match.batch.params.search),
    zoom: getZoom(index),
    deramp: (image, origin, chip) => deramps[image](origin, chip),
  });
}

export const preciseMethod: Method = {
  getHalo: () => AMPLITUDE_HALO,
  alignment: CARRIER_BLOCK,
  record: (recorder, batch) => recordAmplitudeMatch(recorder, batch).describe,
};
