import type { AxisPair } from '../../core/axes';
import type { Scratch } from '../../gpu/recorder';
import type { Batch } from '../methods/method';
import type { PlaneView } from './amplitudes';
import type { CellLayout } from './cells';

/** A correlation of windows at every whole lag, between any two planes. */
export interface Search extends Pick<
  Batch,
  'windows' | 'windowCount' | 'runWindowCount' | 'grid' | 'isPreview' | 'scratchBytes'
> {
  readonly reference: PlaneView;
  readonly secondary: PlaneView;
  readonly window: AxisPair;
  /** How many lags, from each window's `search` origin. */
  readonly lags: AxisPair;
  /** A u32 per window. If given, those with 0 are skipped, and their outputs are arbitrary. */
  readonly activeMask?: Scratch;
}

/** Sums of reference × secondary, with no mean removed. */
export interface CrossCorrelationSums {
  readonly buffer: Scratch;
  readonly layout: CellLayout;
}

/** The size of `Match` in shaders/lib/match.wgsl. */
export const MATCH_BYTES = 40;

/**
 * The arguments and buffer by which a kernel skips inactive windows. Without a mask it binds any
 * read-only buffer, so that one compiled kernel serves both cases.
 */
export function getMaskBinding({
  windows,
  windowCount,
  activeMask,
}: Pick<Search, 'windows' | 'windowCount' | 'activeMask'>) {
  return {
    args: { windowCount, hasMask: activeMask ? 1 : 0 },
    activeMask: activeMask ?? windows,
    /** Few windows are retried, so a masked pass is left out of the cost estimate. */
    fraction: activeMask ? 0 : 1,
  };
}
