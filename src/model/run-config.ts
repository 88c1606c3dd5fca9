// What a user asks to have measured in a pair. `resolveRunConfig` in the pipeline completes it.
import type { AxisPair } from '../core/axes';
import { checkGrossFile, type GrossSource } from './gross-source';
import type { Params } from './parameter-table';
import { checkMaskSize, type MaskPart } from './pixel-mask';
import { getSize, type RasterInfo } from './raster';
import type { TerrainChoice } from './terrain';
import { createPoints, planGrid, type WindowLayout, type WindowPoints } from './window-grid';

/** A named position to measure, in pixel indices of the reference. */
export interface NamedPoint {
  readonly name: string;
  readonly centre: AxisPair;
  /** Kept for a reference with an orbit, where `centre` depends on the terrain. */
  readonly source?: { readonly latitude: number; readonly longitude: number };
}

/** All that determines the offsets, besides the images. Plain data. */
export interface RunConfig {
  readonly params: Params;
  /** If absent, `resolveRunConfig` selects the source. */
  readonly gross?: GrossSource;
  /** Windows at these positions instead of on the grid. */
  readonly points?: readonly NamedPoint[];
  /** Pixels that take no part in any window: the union of these parts. */
  readonly mask?: readonly MaskPart[];
  /** The DEM or height that `ImagePair.terrain` was loaded from. */
  readonly terrain?: TerrainChoice;
  /** The files that `ImagePair.prior` was opened from. */
  readonly prior?: readonly string[];
}

interface NamedPoints extends WindowPoints {
  readonly names: readonly string[];
}

/** The name of each window, if `layout` was planned from a list of points. */
export function getPointNames(layout: WindowLayout | NamedPoints): readonly string[] | undefined {
  return 'names' in layout ? layout.names : undefined;
}

/** The windows of `config`. Throws if they do not fit `reference`, or the gross file's length. */
export function planLayout(config: RunConfig, reference: RasterInfo): WindowLayout | NamedPoints {
  const { params, points, gross } = config;
  const layout = points
    ? {
        ...createPoints(
          points.map(({ centre }) => centre),
          params.window,
        ),
        names: points.map(({ name }) => name),
      }
    : planGrid(params, getSize(reference));
  checkMaskSize(config.mask, getSize(reference));
  if (gross?.kind === 'file') checkGrossFile(gross, layout);
  return layout;
}
