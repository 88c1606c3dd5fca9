import { addPairs, type AxisPair } from '../core/axes';
import type { Plane } from '../core/plane';
import type { WindowResult } from '../model/offset-field';

/** Complex samples as (real, imaginary) pairs, row by row. Real images have zero imaginary parts. */
export interface Chip {
  readonly height: number;
  readonly width: number;
  readonly isComplex: boolean;
  readonly stored: Float32Array;
  /** The same samples as the method sees them, once it has removed their carrier. */
  readonly deramped: Float32Array;
}

/** Correlation values: cell (i, j) is at the total offset `first + (i, j) * stepPx`. */
export interface Surface extends Plane {
  readonly first: AxisPair;
  readonly stepPx: number;
}

/** The state of a window of the method `adaptive` after one pass. */
export interface AdaptationPass {
  /** The total offset, in pixels. */
  readonly offset: AxisPair;
  readonly windowSize: AxisPair;
  /** d azimuth / d azimuth, d azimuth / d range, d range / d azimuth, d range / d range. */
  readonly gradient: readonly [number, number, number, number];
  readonly peak: number;
}

export interface Adaptation {
  readonly passes: readonly AdaptationPass[];
  /** The secondary, resampled by the last pass onto the pixels of the reference's chip. */
  readonly warpedSecondary: Chip;
}

/** One window with its intermediates. A window that is `outside` has none. */
export interface Inspection {
  /** The first pixel of the window in the reference. */
  readonly origin: AxisPair;
  readonly gross: AxisPair;
  readonly result: WindowResult;
  readonly detail?: {
    readonly reference: Chip;
    /** The whole search area: the window plus the search on every side, moved by `gross`. */
    readonly secondary: Chip;
    /** Every whole lag searched. */
    readonly surface: Surface;
    /** The oversampled neighbourhood of the peak. */
    readonly zoom: Surface;
    readonly adaptation?: Adaptation;
  };
}

/** Adds `shift` to every offset in `detail`. */
export function shiftDetail(
  detail: NonNullable<Inspection['detail']>,
  shift: AxisPair,
): typeof detail {
  const { surface, zoom, adaptation } = detail;
  const addShift = (offset: AxisPair) => addPairs(offset, shift);
  return {
    ...detail,
    surface: { ...surface, first: addShift(surface.first) },
    zoom: { ...zoom, first: addShift(zoom.first) },
    adaptation: adaptation && {
      ...adaptation,
      passes: adaptation.passes.map((pass) => ({ ...pass, offset: addShift(pass.offset) })),
    },
  };
}
