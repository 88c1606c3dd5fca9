import amplitudesLib from '../../../../shaders/lib/amplitudes.wgsl?raw';
import matchLib from '../../../../shaders/lib/match.wgsl?raw';
import peakFitLib from '../../../../shaders/lib/peak-fit.wgsl?raw';
import reduceLib from '../../../../shaders/lib/reduce.wgsl?raw';
import subpixelPeakLib from '../../../../shaders/lib/subpixel-peak.wgsl?raw';
import windowLib from '../../../../shaders/lib/window.wgsl?raw';
import fit from '../../../../shaders/methods/precise/fit.wgsl?raw';
import neighbourhoodLib from '../../../../shaders/methods/precise/neighbourhood.wgsl?raw';
import refine from '../../../../shaders/methods/precise/refine.wgsl?raw';
import peakCurvatureLib from '../../../../shaders/methods/precise/peak-curvature.wgsl?raw';
import { computeArea, pair, type AxisPair } from '../../../core/axes';
import { chooseThreads, type Recorder, type Scratch } from '../../../gpu/recorder';
import type { Surface } from '../../inspection';
import type { Batch } from '../method';
import type { Amplitudes } from '../../stages/amplitudes';
import { designPeakInterpolator } from '../../stages/interpolators';
import { MATCH_BYTES, getMaskBinding } from '../../stages/search';
import type { Surfaces } from '../../stages/surfaces';

const LAGS = 7;
const FIT_THREADS = 64;
/** The adjacent samples of a row that share their loads of the secondary on a CPU. */
const CPU_SAMPLE_COLUMNS = 8;

/** The sizes of the structures in shaders/methods/precise/neighbourhood.wgsl and peak-curvature.wgsl. */
const VALUES_OFFSET = MATCH_BYTES + 8;
export const NEIGHBOURHOOD_BYTES = Math.ceil((VALUES_OFFSET + 4 * LAGS * LAGS) / 8) * 8;
export const PEAK_CURVATURE_BYTES = 32;

/**
 * At twice oversampling, speckle magnitudes have a nearly triangular spectrum that fills the band.
 * Texture adds far more power at low frequencies.
 */
export const INTERPOLATOR = designPeakInterpolator(
  LAGS,
  (frequency) => (1 - frequency / 0.52) ** 2 / (frequency + 0.03) ** 2,
);

/** What the passes over one batch share. */
export interface Refinement {
  readonly batch: Batch;
  readonly reference: Amplitudes;
  readonly secondary: Amplitudes;
  /** [candidate][window] */
  readonly neighbourhoods: Scratch;
  /** The best candidate of each window. */
  readonly matches: Scratch;
  readonly curvatures: Scratch;
}

export interface PeakCandidate extends Surfaces {
  readonly index: number;
  /** How far the reference was moved to make the surfaces, in samples. */
  readonly phase: AxisPair;
}

/** A wide window gets several warps if all of them are occupied, or if fewer would be slow. */
function chooseThreadCount(window: AxisPair): number {
  if (window.range > 512 && computeArea(window) > 512 * 768) return 256;
  const dividesEvenly = Math.ceil(window.range / 32) % 4 === 0;
  return window.range > 192 && (dividesEvenly || computeArea(window) > 256 * 256) ? 128 : 32;
}

export function recordRefine(
  recorder: Recorder,
  refinement: Refinement,
  candidate: PeakCandidate,
  inputMask?: Scratch,
): void {
  const { batch, reference, secondary, neighbourhoods } = refinement;
  const { window, search, snrBox } = batch.params;
  const { args, activeMask, fraction } = getMaskBinding({ ...batch, activeMask: inputMask });
  const FACTOR = reference.factor;
  const THREADS = chooseThreads(recorder, chooseThreadCount(window));
  const COLUMNS = recorder.isCpu ? Math.floor(CPU_SAMPLE_COLUMNS / FACTOR) : 1;
  const WIDTH = COLUMNS * FACTOR;
  const columns = Math.ceil(window.range / (THREADS * COLUMNS)) * THREADS * WIDTH;
  const rows = window.azimuth * FACTOR + 2 * LAGS;
  recorder.dispatch({
    kernel: {
      label: 'refine',
      sources: [windowLib, matchLib, amplitudesLib, reduceLib, neighbourhoodLib, refine],
      constants: {
        THREADS,
        FACTOR,
        LAGS,
        COLUMNS,
        WIDTH,
        SPAN: LAGS + WIDTH - 1,
        CELLS: LAGS * LAGS,
        QUADS: Math.ceil(LAGS / 4),
        MOMENT_ROWS: recorder.isCpu ? 4 : 8,
      },
    },
    args: {
      ...args,
      window,
      search,
      snrRadius: snrBox >> 1,
      candidate: candidate.index,
      phase: candidate.phase,
      referenceWidth: reference.tile.size.range,
      secondaryWidth: secondary.tile.size.range,
    },
    buffers: {
      reference: reference.values,
      secondary: secondary.values,
      windows: batch.windows,
      surfaces: candidate.surfaces,
      matches: candidate.matches,
      activeMask,
      neighbourhoods,
    },
    groups: batch.windowCount,
    work: fraction * batch.windowCount * (rows * columns * (LAGS * LAGS + 55) + 450_000),
  });
}

/** Chooses among the first `candidates`. */
export function recordFit(
  recorder: Recorder,
  refinement: Refinement,
  candidates: number,
  inputMask?: Scratch,
): void {
  const { batch, reference, neighbourhoods, matches, curvatures } = refinement;
  const { args, activeMask, fraction } = getMaskBinding({ ...batch, activeMask: inputMask });
  recorder.dispatch({
    kernel: {
      label: 'fit peak',
      sources: [matchLib, peakFitLib, subpixelPeakLib, neighbourhoodLib, peakCurvatureLib, fit],
      constants: { THREADS: FIT_THREADS, FACTOR: reference.factor, ...INTERPOLATOR },
    },
    args: { ...args, candidates },
    buffers: { neighbourhoods, activeMask, matches, curvatures },
    groups: Math.ceil(batch.windowCount / FIT_THREADS),
    work: fraction * batch.windowCount * 10_000,
  });
}

/** For the inspector: the values around the peak that each window's fit chose. */
export function readZooms(recorder: Recorder, refinement: Refinement): (index: number) => Surface {
  const { batch, reference } = refinement;
  const neighbourhoods = recorder.read(refinement.neighbourhoods);
  const matches = recorder.read(refinement.matches);
  return (index) => {
    const [lagColumn, lagRow] = new Int32Array(matches.bytes, index * MATCH_BYTES, 2);
    let offset = index * NEIGHBOURHOOD_BYTES;
    const isChosen = ([x, y]: Int32Array) => x === lagColumn && y === lagRow;
    while (!isChosen(new Int32Array(neighbourhoods.bytes, offset, 2))) {
      offset += batch.windowCount * NEIGHBOURHOOD_BYTES;
    }
    const values = new Float32Array(
      neighbourhoods.bytes,
      offset + VALUES_OFFSET,
      LAGS * LAGS,
    ).slice();
    const stepPx = 1 / reference.factor;
    const { search } = batch.params;
    const getFirstOffset = (lag: number, half: number) => (lag - (LAGS >> 1)) * stepPx - half;
    const first = pair(
      getFirstOffset(lagRow, search.azimuth),
      getFirstOffset(lagColumn, search.range),
    );
    return { height: LAGS, width: LAGS, values, first, stepPx };
  };
}
