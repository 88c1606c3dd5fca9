import type { Axis } from '../core/axes';
import type { RasterInfo } from './raster';
import type { Params } from './parameter-table';
import type { OffsetField } from './offset-field';
import type { TerrainChoice } from './terrain';
import type { GrossOffsets, WindowLayout } from './window-grid';
import type { WindowGround } from './window-ground';

/** A sub-pixel offset for each window. */
export type WindowOffsets = Readonly<Record<Axis, Float32Array>>;

/** A run's results with all that made them. Plain data: it can be stored or sent to a worker. */
export interface RunRecord<Layout extends WindowLayout = WindowLayout> {
  readonly reference: RasterInfo;
  readonly secondary: RasterInfo;
  readonly params: Params;
  readonly terrain?: TerrainChoice;
  readonly layout: Layout;
  /** The centre of each search: what the user gave plus what Driftscope found. */
  readonly gross: GrossOffsets;
  /** The part that the user gave, which ISCE's offsets file leaves out unless asked to merge it. */
  readonly givenGross: GrossOffsets;
  /**
   * The offsets that orbits and terrain predict for stable ground, NaN where there is no terrain.
   * `results` and `gross` leave them out, so that they hold only motion, in the reference's pixels.
   */
  readonly geometric?: WindowOffsets;
  /** The motion that a velocity map predicts, NaN where it has no value. */
  readonly prior?: WindowOffsets;
  /** Present if the run had terrain or full-resolution geometry rasters. */
  readonly ground?: WindowGround;
  readonly results: OffsetField;
}
