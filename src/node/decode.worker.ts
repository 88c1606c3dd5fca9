import { inflateSync } from 'node:zlib';
import { type BlockJob, decodeBlock, type Inflate } from '../io/codecs/decode-block';
import { serveJobs } from './thread-pool';

/** One output buffer with room to spare: zlib then neither joins pieces nor uses its shared pool. */
const inflate: Inflate = (bytes, maxBytes) =>
  inflateSync(bytes, {
    maxOutputLength: maxBytes,
    chunkSize: Math.max(maxBytes + 1, Buffer.poolSize),
  });

/** A block that comes in shared memory is returned in it. */
async function decodeJob(job: BlockJob): Promise<Uint8Array<ArrayBuffer>> {
  const decoded = await decodeBlock(job, inflate);
  const { buffer } = job.bytes;
  if (buffer instanceof ArrayBuffer || decoded.buffer === buffer) return decoded;
  const shared = new Uint8Array<ArrayBuffer>(buffer, 0, Math.min(decoded.length, job.decodedBytes));
  shared.set(decoded.subarray(0, shared.length));
  return shared;
}

serveJobs(decodeJob, ({ buffer }) => (buffer instanceof ArrayBuffer ? [buffer] : []));
