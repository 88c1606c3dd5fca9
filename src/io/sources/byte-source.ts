// Random access to the bytes of a file, with coalescing of nearby ranges.

import { InputError } from '../../core/errors';
import { formatCount } from '../../core/format';

export interface ByteRange {
  readonly offset: number;
  readonly into: Uint8Array;
}

/** Random access to one file, as it was when opened. */
export interface ByteSource {
  /** For messages. */
  readonly name: string;
  readonly size: number;
  /** Set if a seek must decode all preceding bytes. */
  readonly hasSlowSeek?: boolean;
  /**
   * Fills every range or throws. Ascending ranges that lie close are served by one read. Nothing is
   * written once the promise has settled.
   */
  read(ranges: readonly ByteRange[], signal?: AbortSignal): Promise<void>;
}

export function checkWithin(source: ByteSource, offset: number, length: number): void {
  if (offset >= 0 && length >= 0 && offset + length <= source.size) return;
  throw new InputError(
    `${source.name} is truncated or damaged: it holds ${formatCount(source.size)} bytes but refers ` +
      `to data up to byte ${formatCount(offset + length)}. Copy or download it again.`,
  );
}

export async function readBytes(
  source: ByteSource,
  offset: number,
  length: number,
  signal?: AbortSignal,
): Promise<Uint8Array<ArrayBuffer>> {
  checkWithin(source, offset, length);
  const into = new Uint8Array(length);
  await source.read([{ offset, into }], signal);
  return into;
}

/** Up to `length` bytes from the start. */
export function readStart(source: ByteSource, length: number): Promise<Uint8Array<ArrayBuffer>> {
  return readBytes(source, 0, Math.min(length, source.size));
}

/** Ascending ranges that one read of the bytes from `offset` to `end` can serve. */
export interface RangeRun {
  readonly offset: number;
  end: number;
  readonly ranges: ByteRange[];
}

/** Reading through a gap of up to `gapBytes` is cheaper than starting another read. */
export function coalesceRanges(
  source: ByteSource,
  ranges: readonly ByteRange[],
  { gapBytes, maxRanges = Infinity }: { gapBytes: number; maxRanges?: number },
): RangeRun[] {
  const runs: RangeRun[] = [];
  for (const range of ranges) {
    const { offset, into } = range;
    checkWithin(source, offset, into.length);
    if (into.length === 0) continue;
    const run = runs.at(-1);
    if (run && offset >= run.end && offset - run.end <= gapBytes && run.ranges.length < maxRanges) {
      run.ranges.push(range);
      run.end = offset + into.length;
    } else {
      runs.push({ offset, end: offset + into.length, ranges: [range] });
    }
  }
  return runs;
}

/** Creates a function that takes the bytes of a run in order, in pieces of any size. */
export function createRunFiller({
  ranges,
}: RangeRun): (bytes: Uint8Array, position: number) => void {
  let next = 0;
  return (bytes, position) => {
    const end = position + bytes.length;
    for (; next < ranges.length && ranges[next].offset < end; next++) {
      const { offset, into } = ranges[next];
      const from = Math.max(offset, position);
      const to = Math.min(offset + into.length, end);
      if (to > from) into.set(bytes.subarray(from - position, to - position), from - offset);
      if (to < offset + into.length) return;
    }
  };
}
