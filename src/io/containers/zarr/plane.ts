// Exposes one two-dimensional plane of a Zarr array as a raster.

import { waitForAll } from '../../../core/async';
import { pair } from '../../../core/axes';
import { computeProduct } from '../../../core/math';
import { createRect, intersectRects, type Rect, snapOutward } from '../../../core/rect';
import type { RasterInfo } from '../../../model/raster';
import { getBytesPerSample, SAMPLE_TYPES, type SampleType } from '../../../model/sample-type';
import type { ZarrLayout } from '../../datasets/descriptor';
import { createCorruptFileError, createFileChangedError, createLimitError } from '../../errors';
import { READER_LIMITS } from '../../limits';
import { cacheBlock, getCachedBlock } from '../../rasters/block-raster';
import { encodeComponents } from '../../rasters/decode';
import { createRawRaster } from '../../rasters/raw-raster';
import {
  copySamples,
  createTiledRaster,
  type FileRaster,
  fillSamples,
  type SampleView,
} from '../../rasters/sample-views';
import type { ByteSource } from '../../sources/byte-source';
import type { FileSet } from '../../sources/file-set';
import { getBaseName, joinPath } from '../../sources/paths';
import { readNode, type ZarrArray } from './metadata';

const BATCH_BYTES = 32 * 1024 * 1024;
const MAX_CHUNKS_IN_FLIGHT = 64;

type Encoding = Pick<RasterInfo, 'sampleType' | 'byteOrder' | 'block'>;

interface ChunkReader extends Encoding {
  readonly shape: readonly number[];
  /** Copies `part` of the chunk at `position` to `to`. `part` counts from the chunk's first sample. */
  copyPart(position: number[], part: Rect, to: SampleView, signal?: AbortSignal): Promise<void>;
}

/** Uncompressed chunks are flat rasters, so only the bytes that are needed are read. */
function createPlainReader(
  files: FileSet,
  { path, rowAxis, layer }: ZarrLayout,
  { fileShape: shape, byteOrder, fillValue }: ZarrArray,
  sampleType: SampleType,
  formatKey: (position: readonly number[]) => string,
): ChunkReader {
  const sampleBytes = getBytesPerSample(sampleType);
  const [height, width] = shape.slice(rowAxis);
  const info = { name: path, format: 'Zarr', height, width, sampleType, byteOrder };
  const strides = {
    offset: (layer % shape[0]) * height * width * sampleBytes,
    pixelStride: sampleBytes,
    rowStride: width * sampleBytes,
  };
  const fill = SAMPLE_TYPES[sampleType].isComplex ? [0, 0] : [Number(fillValue)];
  const fillSample = encodeComponents(fill, info);
  /** Kept, so that a chunk that is deleted later fails and does not pass as one never written. */
  const sources = new Map<string, ByteSource>();
  return {
    shape,
    sampleType,
    byteOrder,
    async copyPart(position, part, to, signal) {
      const key = formatKey(position);
      const chunkPath = joinPath(path, key);
      if (!sources.has(key) && !(await files.getKind(chunkPath)))
        return fillSamples(to, part, fillSample);
      const source = sources.get(key) ?? (await files.open(chunkPath));
      sources.set(key, source);
      const expected = computeProduct(shape) * sampleBytes;
      if (source.size !== expected) {
        const reason = `it is truncated or belongs to another array (${source.size} bytes, expected ${expected})`;
        throw createCorruptFileError(joinPath(getBaseName(path), key), reason);
      }
      const into = to.bytes.subarray(to.offset);
      return createRawRaster(source, info, strides).read(
        part,
        into,
        signal,
        to.rowStride / sampleBytes,
      );
    },
  };
}

async function createDecodingReader(
  files: FileSet,
  { path, rowAxis, columnAxis, layer }: ZarrLayout,
  array: ZarrArray,
  sampleType: SampleType,
): Promise<ChunkReader> {
  const { shape, sampleCount, decodeChunk } = await (
    await import('./chunks')
  ).openChunks(files, path, array);
  const sampleBytes = getBytesPerSample(sampleType);
  const size = { count: sampleCount * sampleBytes, limit: READER_LIMITS.decodedBlockBytes };
  if (size.count > size.limit)
    throw createLimitError(
      getBaseName(path),
      'bytes in one chunk',
      size,
      'Rewrite it with smaller chunks.',
    );
  const layerAxis = 3 - rowAxis - columnAxis;
  /** The cache is keyed by identity. A key also keeps the strides of its chunk. */
  const keys = new Map<string, { stride: number[] }>();
  return {
    shape,
    sampleType,
    byteOrder: SAMPLE_TYPES[sampleType].isComplex ? array.byteOrder : 'little',
    block: pair(shape[rowAxis], shape[columnAxis]),
    async copyPart(position, part, to) {
      const key = keys.get(position.join()) ?? { stride: [] };
      keys.set(position.join(), key);
      const decode = async () => {
        const { data, stride } = await decodeChunk(position);
        key.stride = stride.map((step) => step * sampleBytes);
        return new Uint8Array(data.buffer, data.byteOffset, size.count);
      };
      const bytes = await (getCachedBlock(key) ?? cacheBlock(key, size.count, decode()));
      const [rowStride, pixelStride] = [key.stride[rowAxis], key.stride[columnAxis]];
      const layerOffset = shape.length > 2 ? (layer % shape[layerAxis]) * key.stride[layerAxis] : 0;
      const offset = layerOffset + part.row * rowStride + part.column * pixelStride;
      copySamples({ bytes, offset, pixelStride, rowStride }, to, { ...part, sampleBytes });
    },
  };
}

/** The raster's `info` holds only what the array itself says. */
export async function openPlane(
  files: FileSet,
  layout: ZarrLayout,
  array: ZarrArray,
  sampleType: SampleType,
): Promise<FileRaster> {
  const { path, rowAxis, columnAxis, layer } = layout;
  const isRowMajor = columnAxis === array.shape.length - 1 && rowAxis === columnAxis - 1;
  const reader =
    isRowMajor && array.formatPlainKey
      ? createPlainReader(files, layout, array, sampleType, array.formatPlainKey)
      : await createDecodingReader(files, layout, array, sampleType);
  const { shape, byteOrder, block } = reader;
  const chunkSize = pair(shape[rowAxis], shape[columnAxis]);
  const sampleBytes = getBytesPerSample(sampleType);
  const batchSize = Math.min(
    MAX_CHUNKS_IN_FLIGHT,
    Math.ceil(BATCH_BYTES / sampleBytes / computeProduct(shape)),
  );
  const [height, width] = [array.shape[rowAxis], array.shape[columnAxis]];
  const name = getBaseName(path);
  const info = { name, format: 'Zarr', height, width, sampleType, byteOrder, block };
  return createTiledRaster(info, chunkSize.range, async (rect, createTargetView, signal) => {
    const covered = snapOutward(rect, chunkSize);
    const copies: Promise<void>[] = [];
    for (let row = covered.row; row < rect.row + rect.height; row += chunkSize.azimuth) {
      for (
        let column = covered.column;
        column < rect.column + rect.width;
        column += chunkSize.range
      ) {
        if (copies.length === 0) signal?.throwIfAborted();
        const part = intersectRects(createRect(pair(row, column), chunkSize), rect) ?? rect;
        const position = shape.map((side, axis) =>
          Math.floor((axis === rowAxis ? row : axis === columnAxis ? column : layer) / side),
        );
        const to = createTargetView(part);
        const inChunk = { ...part, row: part.row - row, column: part.column - column };
        if (copies.push(reader.copyPart(position, inChunk, to, signal)) === batchSize)
          await waitForAll(copies.splice(0));
      }
    }
    await waitForAll(copies);
  });
}

export async function openZarr(
  files: FileSet,
  layout: ZarrLayout,
  info: RasterInfo,
): Promise<FileRaster> {
  const array = (await readNode(files, layout.path))?.array;
  const plane = array?.sampleType && (await openPlane(files, layout, array, array.sampleType));
  const keys = ['width', 'height', 'sampleType', 'byteOrder'] as const;
  if (!plane || keys.some((key) => plane.info[key] !== info[key]))
    throw createFileChangedError(info.name);
  return { ...plane, info };
}
