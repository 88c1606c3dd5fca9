import amplitudesLib from '../../../shaders/lib/amplitudes.wgsl?raw';
import matchStatisticsLib from '../../../shaders/lib/match-statistics.wgsl?raw';
import matchLib from '../../../shaders/lib/match.wgsl?raw';
import reduceLib from '../../../shaders/lib/reduce.wgsl?raw';
import windowLib from '../../../shaders/lib/window.wgsl?raw';
import matchStatisticsSource from '../../../shaders/stages/match-statistics.wgsl?raw';
import { computeArea, type AxisPair } from '../../core/axes';
import { chooseThreads, type Recorder, type Scratch } from '../../gpu/recorder';
import type { Batch } from '../methods/method';
import { CARRIER_BLOCK, type Amplitudes } from './amplitudes';
import { OVERSAMPLING_TAPS } from './interpolators';
import { getMaskBinding } from './search';

/** The size of `MatchStatistics` in shaders/lib/match-statistics.wgsl. */
export const MATCH_STATISTICS_BYTES = 48;

export interface MatchStatisticsInput {
  readonly reference: Amplitudes;
  readonly secondary: Amplitudes;
  /** A `Match` a window, in samples of the amplitudes. Their tiles need a halo of one pixel. */
  readonly matches: Scratch;
  /** Receives a `MatchStatistics` a window. */
  readonly statistics: Scratch;
  readonly activeMask?: Scratch;
}

/** A batch holds too few large windows to fill a GPU, unless each takes more threads. */
function chooseThreadCount(window: AxisPair): number {
  return computeArea(window) > 256 * 256 ? 256 : 64;
}

export function recordMatchStatistics(
  recorder: Recorder,
  batch: Batch,
  input: MatchStatisticsInput,
): void {
  const { reference, secondary, matches, statistics } = input;
  const { windows, windowCount, params } = batch;
  const { args, activeMask, fraction } = getMaskBinding({ ...batch, activeMask: input.activeMask });
  const countFillWords = ({ blockColumns }: Amplitudes) =>
    (blockColumns * CARRIER_BLOCK.range) / 32;
  // The step from a real image's level down to its fill rings through the oversampling filter.
  const hasRinging =
    reference.factor > 1 && !(reference.tile.isComplex && secondary.tile.isComplex);
  recorder.dispatch({
    kernel: {
      label: 'match statistics',
      sources: [
        windowLib,
        matchLib,
        matchStatisticsLib,
        amplitudesLib,
        reduceLib,
        matchStatisticsSource,
      ],
      constants: {
        THREADS: chooseThreads(recorder, chooseThreadCount(params.window)),
        FACTOR: reference.factor,
      },
    },
    args: {
      ...args,
      window: params.window,
      search: params.search,
      referenceWidth: reference.tile.size.range,
      secondaryWidth: secondary.tile.size.range,
      referenceWords: countFillWords(reference),
      secondaryWords: countFillWords(secondary),
      fillRadius: hasRinging ? OVERSAMPLING_TAPS / 2 : 0,
    },
    buffers: {
      reference: reference.values,
      secondary: secondary.values,
      referenceFill: reference.fill,
      secondaryFill: secondary.fill,
      windows,
      matches,
      activeMask,
      statistics,
    },
    groups: windowCount,
    work: fraction * windowCount * (computeArea(params.window) * 160 + 220_000),
  });
}
