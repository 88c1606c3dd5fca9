import { InputError } from '../../core/errors';
import { formatBytes } from '../../core/format';
import type { AdapterSummary } from '../../gpu/adapter';

const MIB = 2 ** 20;

/** An integrated GPU shares the computer's memory, and this much is safe beside 8 GB. */
export const DEFAULT_MEMORY_BUDGET = 1024 * MIB;
export const MIN_MEMORY_BUDGET = 16 * MIB;

/** WebGPU does not tell an adapter's memory. NVIDIA's have their own, and are too fast for small batches. */
export function getDefaultBudget({ vendor }: AdapterSummary): number {
  return (vendor === 'nvidia' ? 2 : 1) * DEFAULT_MEMORY_BUDGET;
}

/** Each read has a fixed cost, in Chrome and in Node, so a few large ones beat many small ones. */
export const READS_IN_FLIGHT = 8;
const MAX_PAGE_BYTES = 16 * MIB;
const MAX_SCRATCH_BYTES = 2048 * MIB;
const SCRATCH_FRACTION = 0.35;
/** The pool rounds scratch buffers up by as much as an eighth. */
const SCRATCH_SLACK = 1.125;

/** How the engine divides its GPU memory. */
export interface MemoryBudget {
  /** The maximum size of one read. */
  readonly pageBytes: number;
  /** One batch's working memory. */
  readonly scratchBytes: number;
  /** Stored samples kept between batches and runs. */
  readonly cacheBytes: number;
}

export function checkBudget(totalBytes: number): void {
  if (!(totalBytes >= MIN_MEMORY_BUDGET)) {
    throw new InputError(
      `The GPU memory budget must be at least ${formatBytes(MIN_MEMORY_BUDGET)}.`,
    );
  }
}

export function divideBudget(totalBytes: number): MemoryBudget {
  checkBudget(totalBytes);
  const pageBytes = Math.min(
    MAX_PAGE_BYTES,
    2 ** Math.floor(Math.log2(totalBytes / 8 / READS_IN_FLIGHT)),
  );
  const scratchBytes = Math.min(MAX_SCRATCH_BYTES, SCRATCH_FRACTION * totalBytes);
  const cacheBytes = totalBytes - SCRATCH_SLACK * scratchBytes - READS_IN_FLIGHT * pageBytes;
  return { pageBytes, scratchBytes, cacheBytes };
}

/** A budget whose cache holds `imageBytes` and the patches of previews. */
export function computeCacheBudget(imageBytes: number): number {
  const bytes = imageBytes + 2 * READS_IN_FLIGHT * MAX_PAGE_BYTES;
  const totalBytes = Math.min(
    bytes / (1 - SCRATCH_SLACK * SCRATCH_FRACTION),
    bytes + SCRATCH_SLACK * MAX_SCRATCH_BYTES,
  );
  return Math.ceil(totalBytes);
}
