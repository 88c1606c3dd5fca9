import type { AxisPair } from '../core/axes';
import type { ImagePair, ImageRole } from '../model/raster';
import type { Params } from '../model/parameter-table';
import {
  allocateField,
  storeBatch,
  type ResultBatch,
  type OffsetField,
} from '../model/offset-field';
import type { Warp } from '../model/warp';
import type { GrossOffsets, WindowLayout } from '../model/window-grid';
import type { PairMasks } from './masking';

/** What to correlate. Where the windows lie comes from `layout` and `gross`, never from `params`. */
export interface CorrelationRequest {
  readonly images: ImagePair;
  readonly params: Params;
  readonly layout: WindowLayout;
  readonly gross: GrossOffsets;
  readonly masks?: PairMasks;
  /** Resample the images onto the grid of `layout` first. Offsets are then those that remain. */
  readonly warps?: Readonly<Partial<Record<ImageRole, Warp>>>;
}

export interface Progress {
  readonly done: number;
  readonly total: number;
}

export interface RunOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  /** Receives finished windows as they arrive. The receiver owns the batch. */
  readonly onBatch?: (batch: ResultBatch) => void;
  /** The maximum rows and columns of windows in a batch. Planned from the device if absent. */
  readonly batchShape?: AxisPair;
  readonly batchesInFlight?: number;
}

/** Assembles the results of `count` windows from the batches that `stream` emits. */
export async function gatherBatches(
  count: number,
  options: RunOptions,
  stream: (options: RunOptions) => Promise<void>,
): Promise<OffsetField> {
  const results = allocateField(count);
  await stream({
    ...options,
    onBatch(batch) {
      storeBatch(results, batch);
      options.onBatch?.(batch);
    },
  });
  return results;
}
