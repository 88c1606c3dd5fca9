import CRC32 from 'crc-32';
import {
  Z_BUF_ERROR,
  Z_NO_FLUSH,
  Z_OK,
  Z_STREAM_END,
  zlibInflate,
  zlibInflateInit2,
  ZStream,
} from 'pako';
import {
  type ByteSource,
  type RangeRun,
  readBytes,
  createRunFiller,
  coalesceRanges,
} from './byte-source';
import type { DeflatedEntry } from './file-set';
import { createCorruptFileError } from '../errors';

const SUCCESS_STATUSES: readonly number[] = [Z_OK, Z_STREAM_END, Z_BUF_ERROR];
const RAW_DEFLATE = -15;
const INPUT_BYTES = 512 * 1024;
const OUTPUT_BYTES = 1024 * 1024;
/** A saved state takes about 45 KB. */
const MIN_CHECKPOINT_BYTES = 2 * OUTPUT_BYTES;
const MAX_CHECKPOINTS = 512;
const EMPTY_BYTES = new Uint8Array(0);

/** pako's whole state is plain data, which no native inflater offers. */
function cloneState(stream: ZStream): ZStream {
  const { input, output, avail_in } = stream;
  Object.assign(stream, { input: EMPTY_BYTES, output: EMPTY_BYTES, avail_in: 0 });
  const copy = structuredClone(stream);
  Object.assign(stream, { input, output, avail_in });
  return copy;
}

/**
 * Random access to deflated bytes. They can only be inflated from the start, so the inflater's
 * state is saved along the way and later reads resume from the nearest.
 */
export function createInflatingSource({ stored, size, checksum }: DeflatedEntry): ByteSource {
  const spacing = Math.max(MIN_CHECKPOINT_BYTES, size / MAX_CHECKPOINTS);
  let stream = new ZStream();
  zlibInflateInit2(stream, RAW_DEFLATE);
  const checkpoints = [cloneState(stream)];
  const checked = { bytes: 0, crc: 0 };
  let output: Uint8Array | undefined;
  let readQueue: Promise<unknown> = Promise.resolve();

  /** The checksum covers the whole entry, so damage shows only once its end has been reached. */
  function updateChecksum(bytes: Uint8Array, position: number): void {
    const uncheckedBytes = position + bytes.length - checked.bytes;
    if (uncheckedBytes > 0) {
      checked.crc = CRC32.buf(bytes.subarray(-uncheckedBytes), checked.crc);
      checked.bytes += uncheckedBytes;
    }
    if (checked.bytes === size && checksum !== undefined && checked.crc >>> 0 !== checksum >>> 0) {
      throw createCorruptFileError(stored.name, 'its checksum in the zip is wrong');
    }
  }

  /** Inflates the next bytes, stopping at `end` so that a following read can go on from there. */
  async function inflateNext(end: number): Promise<Uint8Array> {
    if (stream.avail_in === 0) {
      const input = await readBytes(
        stored,
        stream.total_in,
        Math.min(INPUT_BYTES, stored.size - stream.total_in),
      );
      Object.assign(stream, { input, next_in: 0, avail_in: input.length });
    }
    const before = stream.total_in;
    output ??= new Uint8Array(Math.min(OUTPUT_BYTES, size));
    Object.assign(stream, {
      output,
      next_out: 0,
      avail_out: Math.min(output.length, end - stream.total_out),
    });
    const status = zlibInflate(stream, Z_NO_FLUSH);
    const isStalled = stream.next_out === 0 && stream.total_in === before;
    if (isStalled || !SUCCESS_STATUSES.includes(status)) {
      const reason = stream.msg || 'the stream is truncated';
      stream = cloneState(checkpoints[0]);
      throw createCorruptFileError(stored.name, `it does not inflate (${reason})`);
    }
    if (stream.total_out >= checkpoints.length * spacing) checkpoints.push(cloneState(stream));
    return output.subarray(0, stream.next_out);
  }

  async function readRun(run: RangeRun, signal?: AbortSignal): Promise<void> {
    const nearest =
      checkpoints.findLast(({ total_out }) => total_out <= run.offset) ?? checkpoints[0];
    if (stream.total_out > run.offset || stream.total_out < nearest.total_out)
      stream = cloneState(nearest);
    const fill = createRunFiller(run);
    while (stream.total_out < run.end) {
      signal?.throwIfAborted();
      const position = stream.total_out;
      const bytes = await inflateNext(run.end);
      updateChecksum(bytes, position);
      fill(bytes, position);
    }
  }

  const source: ByteSource = {
    name: stored.name,
    size,
    hasSlowSeek: true,
    read(ranges, signal) {
      const reading = readQueue.then(async () => {
        for (const run of coalesceRanges(source, ranges, { gapBytes: spacing }))
          await readRun(run, signal);
      });
      readQueue = reading.catch(() => undefined);
      return reading;
    },
  };
  return source;
}
