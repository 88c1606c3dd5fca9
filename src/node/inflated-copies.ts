// Random access to large deflated zip entries. zlib cannot resume in the middle of a stream, so a
// thread inflates the entry once, into a temporary file that has no name and so cannot be left behind.

import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, openSync, rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { createCorruptFileError } from '../io/errors';
import type { ByteRange, ByteSource } from '../io/sources/byte-source';
import type { DeflatedEntry } from '../io/sources/file-set';
import type { InflateJob, InflateReport } from './inflate.worker';
import { readRanges } from './read-ranges';

const WORKER_FILE = './inflate.worker.mjs';
const WORKER_URL = new URL(WORKER_FILE, import.meta.url);
/** Smaller entries, and reads that end within this many bytes, do not repay starting a thread. */
const [MIN_ENTRY_BYTES, HEADER_BYTES] = [16 * 2 ** 20, 2 ** 20];
/** A Sentinel-1 pair has six subswaths in use at once. */
const MAX_COPIES = 8;

/** In order of last use. */
const copies = new Map<DeflatedEntry, InflatedCopy>();

class InflatedCopy {
  readCount = 0;
  readonly #descriptor: number;
  readonly #worker: Worker;
  #writtenBytes = 0;
  #damage?: string;
  #hasExited = false;
  #progress = Promise.withResolvers<void>();

  constructor({ zipPath, start, stored, size, checksum }: DeflatedEntry) {
    const path = join(tmpdir(), `driftscope-${randomUUID()}`);
    const descriptor = (this.#descriptor = openSync(path, 'wx+', 0o600));
    rmSync(path);
    const end = start + stored.size - 1;
    const workerData: InflateJob = { zipPath, start, end, size, checksum, descriptor };
    this.#worker = new Worker(WORKER_URL, { workerData, execArgv: [] })
      .on('message', (report: InflateReport) => {
        if ('damage' in report) this.#damage = report.damage;
        else this.#writtenBytes = report.writtenBytes;
        this.#progress.resolve();
        this.#progress = Promise.withResolvers();
      })
      // Such as a full disk. `exit` follows.
      .on('error', () => {})
      .on('exit', () => {
        this.#hasExited = true;
        this.#progress.resolve();
      });
  }

  /** Returns false if the copy could not be written up to `endOffset`. */
  async read(
    source: ByteSource,
    ranges: readonly ByteRange[],
    endOffset: number,
    signal?: AbortSignal,
  ): Promise<boolean> {
    this.readCount++;
    this.#worker.ref();
    try {
      while (this.#writtenBytes < endOffset && !this.#damage && !this.#hasExited) {
        await this.#progress.promise;
        signal?.throwIfAborted();
      }
      if (this.#damage) throw createCorruptFileError(source.name, this.#damage);
      if (this.#writtenBytes < endOffset) return false;
      await readRanges(source, this.#descriptor, ranges);
      return true;
    } finally {
      // Inflating ahead must not keep the process alive.
      if (--this.readCount === 0) this.#worker.unref();
    }
  }

  close(): void {
    void this.#worker.terminate().then(() => closeSync(this.#descriptor));
  }
}

function releaseCopy(entry: DeflatedEntry): void {
  if (copies.get(entry)?.readCount !== 0) return;
  copies.get(entry)?.close();
  copies.delete(entry);
}

/** Undefined if the temporary directory is not writable, or has less than twice the space. */
function tryCreateCopy(entry: DeflatedEntry): InflatedCopy | undefined {
  for (const oldest of copies.keys()) if (copies.size >= MAX_COPIES) releaseCopy(oldest);
  try {
    const { bavail, bsize } = statfsSync(tmpdir());
    return bavail * bsize > 2 * entry.size ? new InflatedCopy(entry) : undefined;
  } catch {
    return undefined;
  }
}

/** `inflating` serves the reads for which there is no copy. */
export function createCopyingSource(inflating: ByteSource, entry: DeflatedEntry): ByteSource {
  // The worker is a file of the build.
  if (entry.size < MIN_ENTRY_BYTES || !existsSync(WORKER_URL)) return inflating;
  let canCopy = true;
  return {
    ...inflating,
    async read(ranges, signal) {
      const endOffset = ranges.reduce(
        (end, { offset, into }) => Math.max(end, offset + into.length),
        0,
      );
      if (canCopy && endOffset > HEADER_BYTES) {
        const copy = copies.get(entry) ?? tryCreateCopy(entry);
        copies.delete(entry);
        if (copy) copies.set(entry, copy);
        // Reading no ranges of the zip tells whether it has changed.
        canCopy = Boolean(
          await copy
            ?.read(inflating, ranges, endOffset, signal)
            .finally(() => entry.stored.read([])),
        );
        if (canCopy) return;
        releaseCopy(entry);
      }
      await inflating.read(ranges, signal);
    },
  };
}
