import type { BlockJob, DecodePool } from '../io/codecs/decode-block';
import { createThreadPool, MAX_THREADS } from './thread-pool';

const runJob = createThreadPool<BlockJob, Uint8Array<ArrayBuffer>>('decode');

/** More than the reads of a run have in flight. */
const MAX_SPARE_BYTES = 256 * 1024 * 1024;
const spareBuffers: ArrayBuffer[] = [];
let spareBytes = 0;

export const decodePool: DecodePool | undefined = runJob && {
  decode: (job) => runJob(job, job.bytes.buffer instanceof ArrayBuffer ? [job.bytes.buffer] : []),
  startThreads() {
    const emptyJob = { bytes: new Uint8Array(0), steps: [], minBytes: 0, decodedBytes: 0 };
    // A thread that fails to start fails the first real job too.
    for (let count = 0; count < MAX_THREADS; count++) runJob(emptyJob).catch(() => {});
  },
  acquireBuffer(minBytes) {
    const size = 2 ** Math.ceil(Math.log2(minBytes));
    const index = spareBuffers.findLastIndex(({ byteLength }) => byteLength === size);
    if (index < 0) return new SharedArrayBuffer(size) as unknown as ArrayBuffer;
    spareBytes -= size;
    return spareBuffers.splice(index, 1)[0];
  },
  releaseBuffer(buffer) {
    spareBuffers.push(buffer);
    spareBytes += buffer.byteLength;
    while (spareBytes > MAX_SPARE_BYTES) spareBytes -= spareBuffers.shift()!.byteLength;
  },
};
