// Inflates one zip entry into an open file, and reports its progress.

import { createReadStream, writeFileSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { crc32, createInflateRaw } from 'node:zlib';

export interface InflateJob {
  readonly zipPath: string;
  /** The first and last byte of the deflated stream. */
  readonly start: number;
  readonly end: number;
  readonly size: number;
  readonly checksum: number | undefined;
  readonly descriptor: number;
}

/** The last byte is reported only after the checksum has matched. */
export type InflateReport = { readonly writtenBytes: number } | { readonly damage: string };

const CHUNK_BYTES = 1024 * 1024;
const { zipPath, start, end, size, checksum, descriptor } = workerData as InflateJob;
const postReport = (report: InflateReport) => parentPort?.postMessage(report);

async function writeChunks(chunks: AsyncIterable<Buffer>): Promise<void> {
  let [writtenBytes, crc] = [0, 0];
  for await (const chunk of chunks) {
    writtenBytes += chunk.length;
    if (writtenBytes > size) break;
    crc = crc32(chunk, crc);
    writeFileSync(descriptor, chunk);
    if (writtenBytes < size) postReport({ writtenBytes });
  }
  if (writtenBytes !== size) postReport({ damage: `it does not inflate to ${size} bytes` });
  else if (crc !== (checksum ?? crc) >>> 0)
    postReport({ damage: 'its checksum in the zip is wrong' });
  else postReport({ writtenBytes });
}

// With room for several chunks, zlib works on the next while this thread writes the last.
const options = { chunkSize: CHUNK_BYTES, highWaterMark: 4 * CHUNK_BYTES };
await pipeline(
  createReadStream(zipPath, { start, end, highWaterMark: CHUNK_BYTES }),
  createInflateRaw(options),
  writeChunks,
).catch((error: NodeJS.ErrnoException) => {
  if (!error.code?.startsWith('Z_')) throw error;
  postReport({ damage: `it does not inflate (${error.message})` });
});
