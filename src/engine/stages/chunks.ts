import type { Batch } from '../methods/method';

/** A stage holds about four buffers at once, which leaves half the working memory to the tiles. */
const SCRATCH_FRACTION = 1 / 8;
/** WebGPU's default binding size, and enough to fill a large GPU. */
const MAX_BYTES = 128 * 2 ** 20;
/** Tiny chips laid side by side could otherwise exceed the limit on workgroups along one axis. */
const MAX_ITEMS = 16384;

/** Consecutive windows of a batch. */
export interface Chunk {
  readonly first: number;
  readonly items: number;
}

/**
 * Stages that hold whole chips take a batch in equal chunks, which reuse the same memory, so that
 * the batch can stay large enough for the other stages. `windowBytes` is for the largest buffer.
 */
export function splitIntoChunks(
  { windowCount, scratchBytes }: Pick<Batch, 'windowCount' | 'scratchBytes'>,
  windowBytes: number,
): Chunk[] {
  const bytes = Math.min(MAX_BYTES, SCRATCH_FRACTION * scratchBytes);
  const maxItems = Math.min(MAX_ITEMS, Math.max(1, Math.floor(bytes / windowBytes)));
  const count = Math.ceil(windowCount / maxItems);
  const size = Math.ceil(windowCount / count);
  return Array.from({ length: Math.ceil(windowCount / size) }, (_, index) => ({
    first: index * size,
    items: Math.min(size, windowCount - index * size),
  }));
}
