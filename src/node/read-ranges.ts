// Reads byte ranges of an open file straight into their targets.

import { readv, readvSync } from 'node:fs';
import { promisify } from 'node:util';
import { waitForAll } from '../core/async';
import { createFileChangedError } from '../io/errors';
import {
  coalesceRanges,
  type ByteRange,
  type ByteSource,
  type RangeRun,
} from '../io/sources/byte-source';

const readInPool = promisify(readv);
/** Below this, handing a read to the thread pool costs more than doing it. */
const POOL_READ_BYTES = 64 * 1024;
/** With its gaps a run stays within the 1024 buffers that one system call takes. */
const RUN_LIMITS = { gapBytes: 8 * 1024, maxRanges: 512 };
/** One thread copies about 2 GB/s from the system's cache, so a longer run is shared by several. */
const PIECE_BYTES = 4 * 2 ** 20;
const discarded = new Uint8Array(RUN_LIMITS.gapBytes);

/** The system scatters a run straight into its targets, so nothing is copied twice. */
function listReadTargets(run: RangeRun, from: number, to: number): Uint8Array[] {
  const targets: Uint8Array[] = [];
  let position = from;
  for (const { offset, into } of run.ranges) {
    if (offset + into.length <= position) continue;
    if (position >= to) break;
    if (offset > position) targets.push(discarded.subarray(0, Math.min(offset, to) - position));
    if (offset >= to) break;
    const isWhole = offset >= position && offset + into.length <= to;
    targets.push(isWhole ? into : into.subarray(Math.max(0, position - offset), to - offset));
    position = offset + into.length;
  }
  return targets;
}

/** `source.read` for a source whose bytes are those of the file `descriptor`. */
export function readRanges(
  source: ByteSource,
  descriptor: number,
  ranges: readonly ByteRange[],
): Promise<void> {
  async function readPiece(run: RangeRun, start: number): Promise<void> {
    const end = Math.min(start + PIECE_BYTES, run.end);
    for (let position = start; position < end;) {
      const targets = listReadTargets(run, position, end);
      const count =
        end - position < POOL_READ_BYTES
          ? readvSync(descriptor, targets, position)
          : (await readInPool(descriptor, targets, position)).bytesRead;
      if (count === 0) throw createFileChangedError(source.name);
      position += count;
    }
  }
  const reads: Promise<void>[] = [];
  for (const run of coalesceRanges(source, ranges, RUN_LIMITS)) {
    for (let start = run.offset; start < run.end; start += PIECE_BYTES)
      reads.push(readPiece(run, start));
  }
  return waitForAll(reads);
}
