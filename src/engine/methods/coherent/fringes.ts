import alignmentLib from '../../../../shaders/methods/coherent/alignment.wgsl?raw';
import findFringes from '../../../../shaders/methods/coherent/find-fringes.wgsl?raw';
import formInterferogram from '../../../../shaders/methods/coherent/form-interferogram.wgsl?raw';
import predictFringes from '../../../../shaders/methods/coherent/predict-fringes.wgsl?raw';
import matchLib from '../../../../shaders/lib/match.wgsl?raw';
import reduceLib from '../../../../shaders/lib/reduce.wgsl?raw';
import sampleLib from '../../../../shaders/lib/sample.wgsl?raw';
import windowLib from '../../../../shaders/lib/window.wgsl?raw';
import { computeArea, mapAxes, type AxisPair } from '../../../core/axes';
import { createCachedPlanner, planFft } from '../../../gpu/fft/plan';
import { recordPasses } from '../../../gpu/fft/record';
import { chooseThreads, WORK_PER_BYTE, type Recorder, type Scratch } from '../../../gpu/recorder';
import type { AmplitudeMatch } from '../precise/method';
import { CARRIER_BLOCK } from '../../stages/amplitudes';

const THREADS = 64;
/** One workgroup scans a spectrum, so beyond this it takes more threads. */
const MANY_BINS = 256 * 256;
/** The size of `Alignment` in shaders/methods/coherent/alignment.wgsl. */
const ALIGNMENT_BYTES = 56;
/** Fringes are found within 1 / (2 LOOKS) cycles per pixel of those that the carriers predict. */
const LOOKS = 2;

/** Padded to twice its size, so that a fringe rate between two bins keeps most of its height. */
const planSpectrum = createCachedPlanner((size: AxisPair, limits) =>
  planFft(
    {
      label: 'fringe spectrum',
      size,
      direction: 'forward',
      padTo: mapAxes((axis) => 2 * size[axis]),
    },
    limits,
  ),
);

function recordPrediction(
  recorder: Recorder,
  { batch, reference, secondary, matches }: AmplitudeMatch,
): Scratch {
  const { windows, windowCount, params } = batch;
  const alignments = recorder.scratch('alignments', windowCount * ALIGNMENT_BYTES);
  recorder.dispatch({
    kernel: {
      label: 'predict fringes',
      sources: [sampleLib, windowLib, matchLib, alignmentLib, predictFringes],
      constants: { THREADS, FACTOR: reference.factor, BLOCK: CARRIER_BLOCK },
    },
    args: {
      windowCount,
      window: params.window,
      search: params.search,
      referenceBlocks: reference.blockColumns,
      secondaryBlocks: secondary.blockColumns,
    },
    buffers: {
      referenceCarrier: reference.carrier,
      secondaryCarrier: secondary.carrier,
      referenceLevels: batch.reference.levels,
      secondaryLevels: batch.secondary.levels,
      windows,
      matches,
      alignments,
    },
    groups: Math.ceil(windowCount / THREADS),
    work: windowCount * params.window.azimuth * 32 * WORK_PER_BYTE,
  });
  return alignments;
}

/** Returns an `Alignment` a window, with the fringes of its interferogram. */
export function recordFringes(recorder: Recorder, match: AmplitudeMatch): Scratch {
  const { reference, secondary, windowCount, params, limits } = match.batch;
  const alignments = recordPrediction(recorder, match);
  const looked = mapAxes((axis) => Math.ceil(params.window[axis] / LOOKS));
  const interferograms = recorder.scratch('interferograms', windowCount * computeArea(looked) * 8);
  recorder.dispatch({
    kernel: {
      label: 'form interferogram',
      sources: [sampleLib, alignmentLib, formInterferogram],
      constants: { THREADS, LOOKS },
    },
    args: {
      windowCount,
      window: params.window,
      looked,
      referenceWidth: reference.size.range,
      secondaryWidth: secondary.size.range,
    },
    buffers: {
      reference: reference.samples,
      secondary: secondary.samples,
      alignments,
      interferograms,
    },
    groups: Math.ceil((windowCount * computeArea(looked)) / THREADS),
    work: windowCount * computeArea(params.window) * 100,
  });

  const { passes, spectrumSize: bins } = planSpectrum(looked, limits);
  const spectra = recorder.scratch('fringe spectra', windowCount * computeArea(bins) * 8);
  recordPasses(
    recorder,
    passes,
    { input: interferograms, output: spectra },
    { items: windowCount },
  );
  recorder.dispatch({
    kernel: {
      label: 'find fringes',
      sources: [matchLib, reduceLib, alignmentLib, findFringes],
      constants: {
        THREADS: chooseThreads(recorder, computeArea(bins) > MANY_BINS ? 4 * THREADS : THREADS),
        LOOKS,
      },
    },
    args: { windowCount, bins },
    buffers: { spectra, alignments },
    groups: windowCount,
    work: windowCount * computeArea(bins) * 8 * WORK_PER_BYTE,
  });
  return alignments;
}
