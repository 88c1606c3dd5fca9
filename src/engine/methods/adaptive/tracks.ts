import matchLib from '../../../../shaders/lib/match.wgsl?raw';
import reduceLib from '../../../../shaders/lib/reduce.wgsl?raw';
import resultLib from '../../../../shaders/lib/result.wgsl?raw';
import subpixelPeakLib from '../../../../shaders/lib/subpixel-peak.wgsl?raw';
import windowLib from '../../../../shaders/lib/window.wgsl?raw';
import bandLib from '../../../../shaders/methods/adaptive/band.wgsl?raw';
import correlateCells from '../../../../shaders/methods/adaptive/correlate-cells.wgsl?raw';
import fitMotionLib from '../../../../shaders/methods/adaptive/fit-motion.wgsl?raw';
import selectTracks from '../../../../shaders/methods/adaptive/select-tracks.wgsl?raw';
import selectionLib from '../../../../shaders/methods/adaptive/selection.wgsl?raw';
import startResizing from '../../../../shaders/methods/adaptive/start-resizing.wgsl?raw';
import startTracks from '../../../../shaders/methods/adaptive/start-tracks.wgsl?raw';
import trackLib from '../../../../shaders/methods/adaptive/track.wgsl?raw';
import updateTracks from '../../../../shaders/methods/adaptive/update-tracks.wgsl?raw';
import writeResults from '../../../../shaders/methods/adaptive/write-results.wgsl?raw';
import { computeArea } from '../../../core/axes';
import { toFloatBits } from '../../../gpu/kernel';
import { chooseThreads, type Recorder, type Scratch } from '../../../gpu/recorder';
import { Status } from '../../../model/offset-field';
import { getSurfaceOversampling } from '../../../model/parameters';
import { computeWeakThreshold } from '../../../model/significance';
import { getMaskBinding } from '../../stages/search';
import type { Surfaces } from '../../stages/surfaces';
import type { Batch } from '../method';
import { BAND_NAMES, type BandName, type Bands } from './bands';

const THREADS = 64;
/**
 * SwiftShader runs the code of an idle workgroup too, so on a CPU a few share all tracks.
 * The count is prime, so that no column of a grid falls to one of them.
 */
const CPU_GROUP_COUNT = 61;
/** The sizes of the structures in track.wgsl and selection.wgsl of shaders/methods/adaptive/. */
export const TRACK_BYTES = 192;
export const SELECTION_BYTES = TRACK_BYTES + 32;
const CELLS_BYTES = 64 * 48;
/** That of `Step` in update-tracks.wgsl. */
export const STEP_BYTES = 40;

export const TRACK_LIBS = [bandLib, trackLib];

/** `MAX_OVERSHOOT` of track.wgsl, plus the rounding of a window to blocks and the interpolator's support. */
export const TRACK_HALO = 8;
/** A nominal window has no data below this `coverage`: scattered specks, or 37% along one side. */
const MIN_COVERAGE = 0.04;

/** The ranks of shaders/methods/adaptive/selection.wgsl that end a window's searches. */
const SUFFICIENT_RANKS = { coarse: 4, final: 5 };

/** The state that all passes over one batch share. */
export interface Tracking {
  readonly batch: Batch;
  readonly reference: Bands;
  readonly secondary: Bands;
  readonly tracks: Scratch;
  readonly cells: Scratch;
  readonly noise: Scratch;
  readonly selections: Scratch;
  /** The windows that need the next search. */
  readonly activeMask: Scratch;
  /** Bound in place of the steps that only a preview keeps. */
  readonly noSteps: Scratch;
}

/** One search of a window, in one band, at `scale` times its nominal size. */
export interface Attempt {
  readonly band: BandName;
  readonly scale: number;
}

export function createTracking(
  recorder: Recorder,
  batch: Batch,
  reference: Bands,
  secondary: Bands,
): Tracking {
  const { windowCount } = batch;
  return {
    batch,
    reference,
    secondary,
    tracks: recorder.scratch('tracks', 2 * windowCount * TRACK_BYTES),
    cells: recorder.scratch('cells', 2 * windowCount * CELLS_BYTES),
    noise: recorder.scratch('surface noise', windowCount * 4),
    selections: recorder.scratch('selections', windowCount * SELECTION_BYTES),
    activeMask: recorder.scratch('active windows', windowCount * 4),
    noSteps: recorder.scratch('no steps', STEP_BYTES),
  };
}

export function getTrackArgs({ params, windowCount }: Batch) {
  const { window, search, rawOversampling } = params;
  return { windowCount, window, search, factor: rawOversampling };
}

/** For the kernels that read the packed bands. */
export function getBandArgs({ batch, reference, secondary }: Tracking) {
  return {
    ...getTrackArgs(batch),
    referenceWidth: batch.reference.size.range,
    secondaryWidth: batch.secondary.size.range,
    referenceCoarse: reference.coarseWord,
    secondaryCoarse: secondary.coarseWord,
  };
}

export function recordStart(
  recorder: Recorder,
  { batch, tracks, noise }: Tracking,
  { band, scale }: Attempt,
  { surfaces, matches }: Surfaces,
  inputMask?: Scratch,
): void {
  const { args, activeMask, fraction } = getMaskBinding({ ...batch, activeMask: inputMask });
  const { search, snrBox } = batch.params;
  recorder.dispatch({
    kernel: {
      label: 'start tracks',
      sources: [matchLib, reduceLib, ...TRACK_LIBS, startTracks],
      constants: { THREADS: chooseThreads(recorder, THREADS) },
    },
    args: {
      ...getTrackArgs(batch),
      ...args,
      band: BAND_NAMES.indexOf(band),
      scaleBits: toFloatBits(scale),
      snrRadius: snrBox >> 1,
    },
    buffers: { surfaces, matches, activeMask, tracks, noise },
    groups: batch.windowCount,
    work: fraction * batch.windowCount * computeArea(search) * 800,
  });
}

export interface PassOptions {
  readonly trackCount: number;
  readonly canResize?: boolean;
  /** Moves the tracks of the medium band to the fine one, even if they have not converged. */
  readonly leavesMedium?: boolean;
  /** The fraction of the windows that the cost estimate counts. */
  readonly fraction?: number;
}

/** Refines the active tracks once. For a preview, it returns a `Step` for each track. */
export function recordPass(
  recorder: Recorder,
  tracking: Tracking,
  { trackCount, canResize = false, leavesMedium = false, fraction = 0 }: PassOptions,
): Scratch {
  const { batch, reference, secondary, tracks, cells } = tracking;
  const { windows, windowCount, params } = batch;
  const args = { ...getTrackArgs(batch), trackCount };
  const steps = batch.isPreview
    ? recorder.scratch('steps', trackCount * STEP_BYTES)
    : tracking.noSteps;
  const groupCount = recorder.isCpu ? Math.min(trackCount, CPU_GROUP_COUNT) : trackCount;
  recorder.dispatch({
    kernel: {
      label: 'correlate cells',
      sources: [windowLib, ...TRACK_LIBS, correlateCells],
      constants: { THREADS: chooseThreads(recorder, THREADS) },
    },
    args: { ...getBandArgs(tracking), trackCount, groupCount },
    buffers: { reference: reference.packed, secondary: secondary.packed, windows, tracks, cells },
    groups: groupCount,
    work: fraction * windowCount * computeArea(params.window) * args.factor ** 2 * 70,
  });
  recorder.dispatch({
    kernel: {
      label: 'update tracks',
      sources: [subpixelPeakLib, ...TRACK_LIBS, fitMotionLib, updateTracks],
      constants: { THREADS },
    },
    args: {
      ...args,
      canResize: Number(canResize),
      leavesMedium: Number(leavesMedium),
      hasSteps: Number(batch.isPreview),
      isBandLimited: Number(reference.speckle !== undefined),
      minScaleBits: toFloatBits(params.minWindowScale),
      maxScaleBits: toFloatBits(params.maxWindowScale),
    },
    buffers: { cells, tracks, steps },
    groups: Math.ceil(trackCount / THREADS),
    work: fraction * windowCount * 100_000,
  });
  return steps;
}

export function recordSelection(
  recorder: Recorder,
  { batch, tracks, noise, selections, activeMask }: Tracking,
  searchIndex: number,
  next?: Attempt,
): void {
  const isCoarseRetry = next?.band === 'coarse' && next.scale > 1;
  recorder.dispatch({
    kernel: {
      label: 'select tracks',
      sources: [...TRACK_LIBS, selectionLib, selectTracks],
      constants: {
        THREADS,
        MIN_COVERAGE,
        MATCHED: Status.ok,
        AMBIGUOUS: Status.ambiguous,
        MIXED: Status.mixed,
      },
    },
    args: {
      ...getTrackArgs(batch),
      searchIndex,
      isLast: Number(!next),
      sufficientRank: SUFFICIENT_RANKS[isCoarseRetry ? 'coarse' : 'final'],
      thresholdBits: toFloatBits(computeWeakThreshold(batch.params)),
    },
    buffers: { noise, tracks, selections, activeMask },
    groups: Math.ceil(batch.windowCount / THREADS),
    work: batch.windowCount * 5000,
  });
}

export function recordResizingStart(
  recorder: Recorder,
  { batch, tracks, selections }: Tracking,
): void {
  recorder.dispatch({
    kernel: {
      label: 'start resizing',
      sources: [...TRACK_LIBS, selectionLib, startResizing],
      constants: { THREADS, MATCHED: Status.ok },
    },
    args: {
      ...getTrackArgs(batch),
      thresholdBits: toFloatBits(computeWeakThreshold(batch.params)),
    },
    buffers: { tracks, selections },
    groups: Math.ceil(batch.windowCount / THREADS),
    work: batch.windowCount * 5000,
  });
}

/** With `hasRigidResults`, the batch's results already hold those of a fixed window. */
export function recordResults(
  recorder: Recorder,
  { batch, reference, tracks, selections }: Tracking,
  hasRigidResults: boolean,
): void {
  const { params, windowCount, results } = batch;
  recorder.dispatch({
    kernel: {
      label: 'write adaptive results',
      sources: [resultLib, ...TRACK_LIBS, selectionLib, writeResults],
      constants: { THREADS, MIN_COVERAGE },
    },
    args: {
      ...getTrackArgs(batch),
      isBandLimited: Number(reference.speckle !== undefined),
      hasRigidResults: Number(hasRigidResults),
      stepsPerPixel: params.rawOversampling * getSurfaceOversampling(params),
    },
    buffers: { selections, tracks, results },
    groups: Math.ceil(windowCount / THREADS),
    work: windowCount * 5000,
  });
}
