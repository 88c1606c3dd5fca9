import matchLib from '../../../../shaders/lib/match.wgsl?raw';
import resultLib from '../../../../shaders/lib/result.wgsl?raw';
import fitAliasedPeak from '../../../../shaders/methods/precise/fit-aliased-peak.wgsl?raw';
import neighbourhoodLib from '../../../../shaders/methods/precise/neighbourhood.wgsl?raw';
import type { Recorder } from '../../../gpu/recorder';
import type { Batch, Method } from '../method';
import { getSurfaceOversampling } from '../../../model/parameters';
import { preciseMethod, recordAmplitudeMatch } from './method';
import { INTERPOLATOR } from './refinement';

const THREADS = 32;

function recordAliasedMatch(recorder: Recorder, batch: Batch) {
  const { params, windowCount, results } = batch;
  const { neighbourhoods, describe } = recordAmplitudeMatch(recorder, {
    ...batch,
    params: { ...params, rawOversampling: 1, surfaceOversampling: 0 },
  });
  recorder.dispatch({
    kernel: {
      label: 'fit aliased peak',
      sources: [matchLib, resultLib, neighbourhoodLib, fitAliasedPeak],
      constants: { THREADS, LAGS: INTERPOLATOR.LAGS },
    },
    args: {
      windowCount,
      search: params.search,
      stepsPerPixel: params.rawOversampling * getSurfaceOversampling(params),
    },
    buffers: { neighbourhoods, results },
    groups: Math.ceil(windowCount / THREADS),
    work: windowCount * 30_000,
  });
  return describe;
}

/** `precise` for samples that are not band-limited: it fits the peak instead of oversampling them. */
export const aliasedMethod: Method = { ...preciseMethod, record: recordAliasedMatch };
