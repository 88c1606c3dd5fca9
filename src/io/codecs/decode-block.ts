// Applies the decompression and filter steps of one TIFF or HDF5 block.

import type { ZSTDDecoder } from 'zstddec';
import { decodeLzw, decodePackBits } from './lzw';
import {
  type Prediction,
  decodeHorizontalPredictor,
  decodeFloatPredictor,
  unshuffle,
} from './predictors';

export type DecodeStep =
  | { readonly kind: 'deflate' | 'lzw' | 'packbits' | 'zstd' | 'fletcher32' }
  | { readonly kind: 'unpack'; readonly bitCount: number; readonly rowSampleCount: number }
  | { readonly kind: 'shuffle'; readonly wordBytes: number }
  | ({ readonly kind: 'differences' | 'float-differences' } & Prediction);

type Bytes = Uint8Array<ArrayBuffer>;

/** Serializable, so that a worker can decode it. `bytes` may be transferred or overwritten. */
export interface BlockJob {
  readonly bytes: Bytes;
  readonly steps: readonly DecodeStep[];
  readonly minBytes: number;
  /** The maximum output size, whatever the stream declares. */
  readonly decodedBytes: number;
}

/** Threads that decode blocks. */
export interface DecodePool {
  decode(this: void, job: BlockJob): Promise<Bytes>;
  /** Otherwise each starts when it is first needed. */
  startThreads(): void;
  /** Reused memory that the threads share. A job whose `bytes` start it is decoded into it. */
  acquireBuffer(minBytes: number): ArrayBuffer;
  releaseBuffer(buffer: ArrayBuffer): void;
}

export type Inflate = (bytes: Bytes, maxBytes: number) => Bytes | Promise<Bytes>;

/** Bounds the output that a corrupt stream produces before it is stopped. */
const INPUT_CHUNK_BYTES = 256 * 1024;
const CHECKSUM_BYTES = 4;

const inflateStream: Inflate = async (bytes, maxBytes) => {
  const input = new ReadableStream<BufferSource>({
    start(controller) {
      for (let offset = 0; offset < bytes.length; offset += INPUT_CHUNK_BYTES)
        controller.enqueue(bytes.subarray(offset, offset + INPUT_CHUNK_BYTES));
      controller.close();
    },
  });
  const output = new Uint8Array(maxBytes);
  let written = 0;
  const write = (chunk: Uint8Array) => {
    if (written + chunk.length > maxBytes) throw new Error(`the output exceeds ${maxBytes} bytes`);
    output.set(chunk, written);
    written += chunk.length;
  };
  await input.pipeThrough(new DecompressionStream('deflate')).pipeTo(new WritableStream({ write }));
  return output.subarray(0, written);
};

let zstd: Promise<ZSTDDecoder> | undefined;

async function loadZstd(): Promise<ZSTDDecoder> {
  const decoder = new (await import('zstddec')).ZSTDDecoder();
  await decoder.init();
  return decoder;
}

/** HDF5's checksum: two running sums of big-endian 16-bit words, modulo 65535. */
function checkFletcher(bytes: Bytes): Bytes {
  const data = bytes.subarray(0, -CHECKSUM_BYTES);
  let [low, high] = [0, 0];
  for (let offset = 0; offset < data.length; offset += 2) {
    low = (low + ((data[offset] << 8) | (data[offset + 1] ?? 0))) % 65535;
    high = (high + low) % 65535;
  }
  const stored = new DataView(bytes.buffer, bytes.byteOffset + data.length);
  if (stored.getUint16(0, true) % 65535 !== low || stored.getUint16(2, true) % 65535 !== high) {
    throw new Error('its checksum is wrong');
  }
  return data;
}

/** One byte for each sample of 1, 2 or 4 bits. The highest bits come first, and rows end on whole bytes. */
function unpackBits(bytes: Bytes, bitCount: number, rowSampleCount: number, maxBytes: number) {
  const rowBytes = Math.ceil((rowSampleCount * bitCount) / 8);
  const output = new Uint8Array(
    Math.min(Math.floor(bytes.length / rowBytes) * rowSampleCount, maxBytes),
  );
  for (let index = 0, start = 0; index < output.length; start += rowBytes) {
    for (let bit = 0; bit < rowSampleCount * bitCount; bit += bitCount)
      output[index++] = ((bytes[start + (bit >> 3)] << (bit & 7)) & 0xff) >> (8 - bitCount);
  }
  return output;
}

async function applyDecodeStep(
  step: DecodeStep,
  bytes: Bytes,
  maxBytes: number,
  inflate: Inflate,
  input: ArrayBuffer,
): Promise<Bytes> {
  switch (step.kind) {
    case 'deflate':
      return inflate(bytes, maxBytes);
    case 'zstd':
      return (await (zstd ??= loadZstd())).decode(bytes, maxBytes) as Bytes;
    case 'lzw':
    case 'packbits': {
      const output = new Uint8Array(maxBytes);
      return output.subarray(0, (step.kind === 'lzw' ? decodeLzw : decodePackBits)(bytes, output));
    }
    case 'unpack':
      return unpackBits(bytes, step.bitCount, step.rowSampleCount, maxBytes);
    case 'fletcher32':
      return checkFletcher(bytes);
    case 'shuffle': {
      const canReuseInput = input !== bytes.buffer && input.byteLength >= bytes.length;
      const output = canReuseInput
        ? new Uint8Array(input, 0, bytes.length)
        : new Uint8Array(bytes.length);
      const alignedBytes = bytes.length - (bytes.length % step.wordBytes);
      unshuffle(bytes, output, step.wordBytes);
      output.set(bytes.subarray(alignedBytes), alignedBytes);
      return output;
    }
    default:
      (step.kind === 'differences' ? decodeHorizontalPredictor : decodeFloatPredictor)(bytes, step);
      return bytes;
  }
}

/** May overwrite the whole buffer of `job.bytes`. */
export async function decodeBlock(job: BlockJob, inflate = inflateStream): Promise<Bytes> {
  const hasChecksum = job.steps.some(({ kind }) => kind === 'fletcher32');
  const maxBytes = job.decodedBytes + (hasChecksum ? CHECKSUM_BYTES : 0);
  let { bytes } = job;
  for (const step of job.steps)
    bytes = await applyDecodeStep(step, bytes, maxBytes, inflate, job.bytes.buffer);
  if (bytes.length < job.minBytes)
    throw new Error(`the output has ${bytes.length} bytes, expected at least ${job.minBytes}`);
  return bytes;
}
