import amplitudesLib from '../../../../shaders/lib/amplitudes.wgsl?raw';
import sampleLib from '../../../../shaders/lib/sample.wgsl?raw';
import windowLib from '../../../../shaders/lib/window.wgsl?raw';
import samplePeaks from '../../../../shaders/methods/adaptive/sample-peaks.wgsl?raw';
import warpChips from '../../../../shaders/methods/adaptive/warp-chips.wgsl?raw';
import { computeArea, mapAxes, pair } from '../../../core/axes';
import type { Recorder, Scratch } from '../../../gpu/recorder';
import type { AdaptationPass, Chip } from '../../inspection';
import { readCarrier, recordAmplitudes } from '../../stages/amplitudes';
import { extractSurface } from '../../stages/surfaces';
import type { DescribeWindow } from '../method';
import {
  getBandArgs,
  getTrackArgs,
  SELECTION_BYTES,
  STEP_BYTES,
  TRACK_BYTES,
  TRACK_LIBS,
  type Attempt,
  type Tracking,
} from './tracks';

const THREADS = 64;
const LAGS = 7;

/** A search with the steps of its passes. */
export interface RecordedAttempt extends Attempt {
  readonly surfaces: Scratch;
  readonly steps: readonly Scratch[];
}

function readWarpedChips(recorder: Recorder, tracking: Tracking): (index: number) => Chip {
  const { batch, secondary, tracks } = tracking;
  const { windows, windowCount, params } = batch;
  const FACTOR = params.rawOversampling;
  const { values } = secondary.speckle ?? recordAmplitudes(recorder, batch.secondary, FACTOR);
  const area = computeArea(params.window);
  const chips = recorder.scratch('warped chips', windowCount * area * 8);
  recorder.dispatch({
    kernel: {
      label: 'warp chips',
      sources: [sampleLib, amplitudesLib, windowLib, ...TRACK_LIBS, warpChips],
      constants: { THREADS, FACTOR },
    },
    args: { ...getTrackArgs(batch), secondaryWidth: batch.secondary.size.range },
    buffers: { amplitudes: values, levels: batch.secondary.levels, windows, tracks, chips },
    groups: Math.ceil((windowCount * area) / THREADS),
    work: windowCount * area * 200,
  });
  const readback = recorder.read(chips);
  return (index) => {
    const stored = readback.floats().subarray(2 * index * area, 2 * (index + 1) * area);
    const { azimuth: height, range: width } = params.window;
    return { height, width, isComplex: false, stored, deramped: stored };
  };
}

function readZooms(recorder: Recorder, tracking: Tracking): (index: number) => Float32Array {
  const { batch, reference, secondary, tracks } = tracking;
  const { windows, windowCount } = batch;
  const zooms = recorder.scratch('zooms', windowCount * LAGS * LAGS * 4);
  recorder.dispatch({
    kernel: {
      label: 'sample peaks',
      sources: [windowLib, ...TRACK_LIBS, samplePeaks],
      constants: { LAGS },
    },
    args: getBandArgs(tracking),
    buffers: { reference: reference.packed, secondary: secondary.packed, windows, tracks, zooms },
    groups: windowCount,
    work: windowCount * LAGS * LAGS * 400_000,
  });
  const readback = recorder.read(zooms);
  return (index) => readback.floats().slice(index * LAGS * LAGS, (index + 1) * LAGS * LAGS);
}

/** Reads a `Step` of shaders/methods/adaptive/update-tracks.wgsl. An idle track has none. */
function parseStep(bytes: ArrayBuffer, trackIndex: number): AdaptationPass[] {
  const [range, azimuth, width, height, ...rest] = new Float32Array(
    bytes,
    trackIndex * STEP_BYTES,
    STEP_BYTES / 4,
  );
  const [rangeByRange, azimuthByRange, rangeByAzimuth, azimuthByAzimuth, peak] = rest;
  const gradient = [azimuthByAzimuth, azimuthByRange, rangeByAzimuth, rangeByRange] as const;
  const windowSize = pair(height, width);
  return width > 0 ? [{ offset: pair(azimuth, range), windowSize, gradient, peak }] : [];
}

export function readIntermediates(
  recorder: Recorder,
  tracking: Tracking,
  recorded: readonly RecordedAttempt[],
  /** The steps of the refit, and of the resizing. */
  laterSteps: readonly (readonly Scratch[])[],
): DescribeWindow {
  const { batch } = tracking;
  const { params, windowCount } = batch;
  const read = (scratch: Scratch) => recorder.read(scratch);
  const attempts = recorded.map(({ band, surfaces, steps }) => ({
    band,
    surfaces: read(surfaces),
    steps: steps.map(read),
  }));
  const later = laterSteps.map((steps) => steps.map(read));
  const selections = read(tracking.selections);
  const getWarpedChip = readWarpedChips(recorder, tracking);
  const getZoom = readZooms(recorder, tracking);
  const deramps = {
    reference: readCarrier(recorder, tracking.reference.carrier),
    secondary: readCarrier(recorder, tracking.secondary.carrier),
  };
  return (index) => {
    // `source` and `stages` of shaders/methods/adaptive/selection.wgsl.
    const [source, stages] = new Int32Array(
      selections.bytes,
      index * SELECTION_BYTES + TRACK_BYTES,
    );
    const { band, surfaces, steps } = attempts[source >> 1];
    const passes = [
      ...steps.flatMap(({ bytes }) => parseStep(bytes, (source & 1) * windowCount + index)),
      ...later
        .filter((_, stage) => stages & (1 << stage))
        .flat()
        .flatMap(({ bytes }) => parseStep(bytes, index)),
    ];
    const { offset } = passes.at(-1)!;
    const stepPx = band === 'fine' || stages & 1 ? 1 / params.rawOversampling : 1;
    const first = mapAxes((axis) => offset[axis] - (LAGS >> 1) * stepPx);
    return {
      surface: extractSurface(surfaces.floats(), index, params.search),
      zoom: { height: LAGS, width: LAGS, values: getZoom(index), first, stepPx },
      adaptation: { passes, warpedSecondary: getWarpedChip(index) },
      deramp: (image, origin, chip) => deramps[image](origin, chip),
    };
  };
}
