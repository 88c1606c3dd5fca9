import alignmentLib from '../../../../shaders/methods/coherent/alignment.wgsl?raw';
import refineCoherentOffset from '../../../../shaders/methods/coherent/refine-coherent-offset.wgsl?raw';
import sumPieces from '../../../../shaders/methods/coherent/sum-pieces.wgsl?raw';
import sumsLib from '../../../../shaders/methods/coherent/sums.wgsl?raw';
import peakFitLib from '../../../../shaders/lib/peak-fit.wgsl?raw';
import reduceLib from '../../../../shaders/lib/reduce.wgsl?raw';
import resultLib from '../../../../shaders/lib/result.wgsl?raw';
import sampleLib from '../../../../shaders/lib/sample.wgsl?raw';
import subpixelPeakLib from '../../../../shaders/lib/subpixel-peak.wgsl?raw';
import { computeArea, pair, mapAxes } from '../../../core/axes';
import { InputError } from '../../../core/errors';
import { chooseThreads, type Recorder, type Scratch } from '../../../gpu/recorder';
import type { Batch, Method } from '../method';
import { getSurfaceOversampling } from '../../../model/parameters';
import { preciseMethod, recordAmplitudeMatch, type AmplitudeMatch } from '../precise/method';
import { CARRIER_BLOCK } from '../../stages/amplitudes';
import { designPeakInterpolator, weightRadarBand } from '../../stages/interpolators';
import { recordFringes } from './fringes';

const INTERPOLATOR = designPeakInterpolator(13, weightRadarBand);
const STEPS = 2;
const THREADS = 32;
/** A batch takes at least as long as one piece, however few windows it has. */
const MAX_PIECE_SIZE = pair(128, 2 * THREADS);
/** The size of `Sums` in shaders/methods/coherent/sums.wgsl. */
const SUMS_BYTES = 64;

function recordSteps(recorder: Recorder, match: AmplitudeMatch, alignments: Scratch): void {
  const { reference, secondary, windowCount, params, results } = match.batch;
  const { window } = params;
  const pieces = mapAxes((axis) => Math.ceil(window[axis] / MAX_PIECE_SIZE[axis]));
  const pieceSums = recorder.scratch('piece sums', windowCount * computeArea(pieces) * SUMS_BYTES);
  const columns = Math.ceil(window.range / THREADS) * THREADS;
  const rows = window.azimuth + pieces.azimuth * INTERPOLATOR.LAGS;
  for (let stepsLeft = STEPS - 1; stepsLeft >= 0; stepsLeft--) {
    recorder.dispatch({
      kernel: {
        label: 'sum pieces',
        sources: [sampleLib, reduceLib, peakFitLib, alignmentLib, sumsLib, sumPieces],
        constants: {
          THREADS: chooseThreads(recorder, THREADS),
          BLOCK: CARRIER_BLOCK,
          ...INTERPOLATOR,
        },
      },
      args: {
        windowCount,
        window,
        pieces,
        piece: pair(Math.ceil(window.azimuth / pieces.azimuth), MAX_PIECE_SIZE.range),
        referenceWidth: reference.size.range,
        secondaryWidth: secondary.size.range,
        secondaryBlocks: match.secondary.blockColumns,
      },
      buffers: {
        reference: reference.samples,
        secondary: secondary.samples,
        secondaryCarrier: match.secondary.carrier,
        alignments,
        pieceSums,
      },
      groups: windowCount * computeArea(pieces),
      work: windowCount * (columns * rows * 350 + computeArea(pieces) * 45_000),
    });
    recorder.dispatch({
      kernel: {
        label: 'refine coherent offset',
        sources: [subpixelPeakLib, resultLib, alignmentLib, sumsLib, refineCoherentOffset],
        constants: { THREADS },
      },
      args: {
        windowCount,
        window,
        pieceCount: computeArea(pieces),
        stepsLeft,
        stepsPerPixel: params.rawOversampling * getSurfaceOversampling(params),
      },
      buffers: { pieceSums, alignments, results },
      groups: Math.ceil(windowCount / THREADS),
      work: windowCount * 5_000,
    });
  }
}

function recordMethod(recorder: Recorder, batch: Batch) {
  const { reference, secondary } = batch;
  if (!reference.isComplex || !secondary.isComplex) {
    throw new InputError(
      `The method coherent needs complex samples, and the ${reference.isComplex ? 'secondary' : 'reference'} is real-valued. Choose the method precise.`,
    );
  }
  const match = recordAmplitudeMatch(recorder, batch);
  recordSteps(recorder, match, recordFringes(recorder, match));
  return match.describe;
}

/** Finds the match by its amplitudes, as `precise` does, then sharpens it with the complex samples. */
export const coherentMethod: Method = { ...preciseMethod, record: recordMethod };
