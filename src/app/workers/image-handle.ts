import type { PathedFile } from '../../io/sources/blob-files';
import type { RasterInfo } from '../../model/raster';
import type { TerrainSource } from './terrain-source';

/** Names an open image in any worker. The id is never used again for other pixels. */
export interface ImageHandle {
  readonly id: number;
  readonly info: RasterInfo;
}

export interface PairHandle {
  readonly reference: ImageHandle;
  readonly secondary: ImageHandle;
  readonly terrain?: TerrainSource;
  readonly prior?: PriorSource;
}

/** The id is never used again for other files. */
export interface PriorSource {
  readonly id: number;
  readonly names: readonly string[];
  /** Those of `names` that are open. */
  readonly files: readonly PathedFile[];
}
