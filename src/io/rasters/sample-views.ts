// Strided views of sample buffers, and the copy and fill operations that rasters share.

import type { Rect } from '../../core/rect';
import { type Raster, type RasterInfo, ROW_MAJOR_ORDER } from '../../model/raster';
import { encodeComponents } from './decode';
import { getBytesPerSample, SAMPLE_TYPES } from '../../model/sample-type';

/** A raster that can also fill part of a wider target, as the piece of a mosaic does. */
export interface FileRaster extends Raster {
  /** Rows of `into` are `pitch` samples apart: by default, packed. */
  read(rect: Rect, into: Uint8Array, signal?: AbortSignal, pitch?: number): Promise<void>;
}

/** Samples at `offset + row * rowStride + column * pixelStride` in `bytes`. */
export interface SampleView {
  readonly bytes: Uint8Array;
  readonly offset: number;
  readonly pixelStride: number;
  readonly rowStride: number;
}

interface SampleShape {
  readonly height: number;
  readonly width: number;
  readonly sampleBytes: number;
}

/** The view of `part` in `bytes`, which hold the samples of `bounds`, packed. */
export function createPartView(
  bytes: Uint8Array,
  bounds: Rect,
  part: Rect,
  pixelStride: number,
): SampleView {
  const rowStride = bounds.width * pixelStride;
  const offset = (part.row - bounds.row) * rowStride + (part.column - bounds.column) * pixelStride;
  return { bytes, offset, pixelStride, rowStride };
}

/** A raster of tiles `tileWidth` wide. `readParts` fills one view for each tile's part of `rect`. */
export function createTiledRaster(
  info: RasterInfo,
  tileWidth: number,
  readParts: (
    rect: Rect,
    createTargetView: (part: Rect) => SampleView,
    signal?: AbortSignal,
  ) => Promise<void>,
): FileRaster {
  const sampleBytes = getBytesPerSample(info.sampleType);
  return {
    info,
    read: (rect, into, signal, pitch = rect.width) =>
      readParts(
        rect,
        (part) => createPartView(into, { ...rect, width: pitch }, part, sampleBytes),
        signal,
      ),
    // In a panel of its own width, a tile's rows are adjacent, as they are in the file.
    planStoredRead: (rect) => ({
      order: { ...ROW_MAJOR_ORDER, panelWidth: tileWidth, panelOffset: rect.column % tileWidth },
      read: (into) =>
        readParts(rect, (part) => {
          const panel = into.subarray((part.column - rect.column) * rect.height * sampleBytes);
          return createPartView(panel, { ...part, row: rect.row }, part, sampleBytes);
        }),
    }),
  };
}

/** A transposing copy goes in tiles of this side, so that both views stay in the CPU's cache. */
const TILE_SIDE = 128;

export function copySamples(from: SampleView, to: SampleView, shape: SampleShape): void {
  const { height, width, sampleBytes } = shape;
  if (from.pixelStride === sampleBytes && to.pixelStride === sampleBytes) {
    const rowBytes = width * sampleBytes;
    const rowStep = from.rowStride === rowBytes && to.rowStride === rowBytes ? height : 1;
    for (let row = 0; row < height; row += rowStep) {
      const start = from.offset + row * from.rowStride;
      const samples = from.bytes.subarray(start, start + rowStep * rowBytes);
      to.bytes.set(samples, to.offset + row * to.rowStride);
    }
    return;
  }
  const [sourceStart, targetStart] = [from, to].map(
    ({ bytes, offset }) => bytes.byteOffset + offset,
  );
  // The largest word of which every offset and stride is a multiple.
  const bits =
    8 |
    sampleBytes |
    sourceStart |
    targetStart |
    from.pixelStride |
    from.rowStride |
    to.pixelStride |
    to.rowStride;
  const wordBytes = bits & -bits;
  const source = viewWords(from.bytes.buffer, wordBytes);
  const target = viewWords(to.bytes.buffer, wordBytes, targetStart);
  const copyWords = WORD_COPIERS[wordBytes];
  const [fromStep, toStep] = [from.pixelStride / wordBytes, to.pixelStride / wordBytes];
  const tileWidth = Math.abs(from.pixelStride) > Math.abs(from.rowStride) ? TILE_SIDE : width;
  for (let top = 0; top < height; top += TILE_SIDE) {
    for (let left = 0; left < width; left += tileWidth) {
      const count = Math.min(tileWidth, width - left);
      for (let row = top; row < Math.min(top + TILE_SIDE, height); row++) {
        const start = (sourceStart + row * from.rowStride) / wordBytes + left * fromStep;
        const end = (row * to.rowStride) / wordBytes + left * toStep;
        for (let word = 0; word < sampleBytes / wordBytes; word++)
          copyWords(
            source,
            (start + word) | 0,
            fromStep | 0,
            target,
            (end + word) | 0,
            toStep | 0,
            count | 0,
          );
      }
    }
  }
}

/** By word size. Integers keep every bit pattern, where floats could change that of a NaN. */
const WORD_ARRAYS = { 1: Int8Array, 2: Int16Array, 4: Int32Array, 8: BigInt64Array };
type Words = Record<number, number | bigint>;

export function viewWords(buffer: ArrayBufferLike, wordBytes: number, start = 0) {
  return new WORD_ARRAYS[wordBytes as 1](
    buffer as ArrayBuffer,
    start,
    Math.floor((buffer.byteLength - start) / wordBytes),
  );
}

type WordCopier = (
  source: Words,
  from: number,
  fromStep: number,
  target: Words,
  to: number,
  toStep: number,
  count: number,
) => void;

/**
 * The same loop for each word size, since V8 compiles a function for the arrays that it has seen.
 * With `| 0` it keeps the indices as integers, which doubles the speed.
 */
const WORD_COPIERS: Readonly<Record<number, WordCopier>> = {
  1(source, from, fromStep, target, to, toStep, count) {
    for (; count > 0; count--, from = (from + fromStep) | 0, to = (to + toStep) | 0)
      target[to] = source[from];
  },
  2(source, from, fromStep, target, to, toStep, count) {
    for (; count > 0; count--, from = (from + fromStep) | 0, to = (to + toStep) | 0)
      target[to] = source[from];
  },
  4(source, from, fromStep, target, to, toStep, count) {
    for (; count > 0; count--, from = (from + fromStep) | 0, to = (to + toStep) | 0)
      target[to] = source[from];
  },
  8(source, from, fromStep, target, to, toStep, count) {
    for (; count > 0; count--, from = (from + fromStep) | 0, to = (to + toStep) | 0)
      target[to] = source[from];
  },
};

/** The bytes of one sample where the file stores none: its no-data value, or zero. */
export function createFillSample(info: RasterInfo): Uint8Array {
  const value = info.noData ?? 0;
  return encodeComponents(SAMPLE_TYPES[info.sampleType].isComplex ? [value, 0] : [value], info);
}

export function fillSamples(
  to: SampleView,
  size: { height: number; width: number },
  sample: Uint8Array,
): void {
  const { bytes, offset, rowStride } = to;
  const end = offset + size.width * sample.length;
  bytes.set(sample, offset);
  for (let filled = sample.length; offset + filled < end; filled *= 2) {
    bytes.copyWithin(offset + filled, offset, Math.min(offset + filled, end - filled));
  }
  for (let row = 1; row < size.height; row++)
    bytes.copyWithin(offset + row * rowStride, offset, end);
}

const SCRATCH_BYTES = 4 * 1024 * 1024;
const MAX_POOLED_BUFFERS = 8;
const scratchPool: Uint8Array[] = [];

/** Visits `rect` a few rows at a time, with a pooled buffer, since page faults are slow. */
export async function forEachStrip(
  rect: Rect,
  pixelBytes: number,
  visit: (strip: Rect, scratch: Uint8Array) => Promise<void>,
): Promise<void> {
  const rowBytes = rect.width * pixelBytes;
  const fits = rowBytes <= SCRATCH_BYTES;
  const scratch = fits
    ? (scratchPool.pop() ?? new Uint8Array(SCRATCH_BYTES))
    : new Uint8Array(rowBytes);
  const stripRows = Math.floor(scratch.length / rowBytes);
  for (let first = 0; first < rect.height; first += stripRows) {
    const height = Math.min(stripRows, rect.height - first);
    await visit({ ...rect, row: rect.row + first, height }, scratch.subarray(0, height * rowBytes));
  }
  if (fits && scratchPool.length < MAX_POOLED_BUFFERS) scratchPool.push(scratch);
}
