import type { AxisPair } from '../../core/axes';
import type { Recorder, Scratch } from '../../gpu/recorder';
import type { Adaptation, Chip, Surface } from '../inspection';
import type { Params } from '../../model/parameter-table';

/**
 * Part of one image on the GPU: a rectangle, or several stacked. Either way each window finds its
 * halo around it, and tile coordinates equal image coordinates modulo the method's alignment.
 */
export interface Tile {
  readonly size: AxisPair;
  readonly isComplex: boolean;
  /** vec2f per pixel, row by row, unscaled and finite: see shaders/lib/sample.wgsl. */
  readonly samples: Scratch;
  /** One `Levels` of shaders/lib/sample.wgsl. */
  readonly levels: Scratch;
}

/** Windows that are correlated together. All of them lie inside both images. */
export interface Batch {
  readonly params: Params;
  readonly limits: GPUSupportedLimits;
  /** The working memory that the whole batch should stay within. */
  readonly scratchBytes: number;
  readonly reference: Tile;
  readonly secondary: Tile;
  readonly windowCount: number;
  /** Those of the whole run, which share the cost of compiling a kernel. */
  readonly runWindowCount: number;
  /** One `Window` of shaders/lib/window.wgsl for each. */
  readonly windows: Scratch;
  /** Set when the windows form a grid, row by row, with one gross offset: they can share sums. */
  readonly grid?: { readonly count: AxisPair; readonly skip: AxisPair };
  /** To be filled through shaders/lib/result.wgsl. */
  readonly results: Scratch;
  /** The caller will ask for intermediates, and prefers kernels that need no new compilation. */
  readonly isPreview: boolean;
}

/** What the inspector shows of one window. Offsets in the surfaces and passes leave out the gross offset. */
export interface Intermediates {
  readonly surface: Surface;
  readonly zoom: Surface;
  readonly adaptation?: Adaptation;
  /** A chip as the method sees it. `origin` is its first pixel in that image's tile. */
  deramp(
    image: 'reference' | 'secondary',
    origin: AxisPair,
    chip: Omit<Chip, 'deramped'>,
  ): Float32Array;
}

/** Called once the recording has run, with a window's index in the batch. */
export type DescribeWindow = (index: number) => Intermediates;

export interface Method {
  /** The pixels needed around each window and search area. */
  getHalo(params: Params): AxisPair;
  /** Tile edges lie on multiples of this in the image. */
  readonly alignment: AxisPair;
  /** Records a batch's kernels. Only a preview needs the returned function. */
  record(recorder: Recorder, batch: Batch): DescribeWindow | undefined;
}
