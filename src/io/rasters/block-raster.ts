// Reads rasters stored in blocks, through an LRU cache of decoded blocks.

import { waitForAll } from '../../core/async';
import { type AxisPair, computeArea } from '../../core/axes';
import { InputError, getErrorMessage } from '../../core/errors';
import { containsRect, intersectRects, type Rect, createRect, snapOutward } from '../../core/rect';
import { type DecodePool, type DecodeStep, decodeBlock } from '../codecs/decode-block';
import { type ByteRange, type ByteSource, checkWithin } from '../sources/byte-source';
import { formatMebibytes, READER_LIMITS } from '../limits';
import { getBounds, type RasterInfo } from '../../model/raster';
import { getBytesPerSample } from '../../model/sample-type';
import { addRowRanges } from './raw-raster';
import { createCorruptFileError } from '../errors';
import {
  type FileRaster,
  copySamples,
  createPartView,
  createFillSample,
  createTiledRaster,
  fillSamples,
} from './sample-views';

/** Per thread. The web app reads in about eight threads. */
const MAX_CACHE_BYTES = 64 * 1024 * 1024;

interface CacheEntry {
  readonly size: number;
  readonly bytes: Promise<Uint8Array>;
}

/** In order of last use. Blocks that are still being decoded are here too, so none is decoded twice. */
const entries = new Map<object, CacheEntry>();
let cachedBytes = 0;

function evictEntry(key: object): void {
  cachedBytes -= entries.get(key)?.size ?? 0;
  entries.delete(key);
}

function insertEntry(key: object, entry: CacheEntry): void {
  evictEntry(key);
  for (const oldest of entries.keys()) {
    if (cachedBytes + entry.size <= MAX_CACHE_BYTES) break;
    evictEntry(oldest);
  }
  entries.set(key, entry);
  cachedBytes += entry.size;
}

export function getCachedBlock(key: object): Promise<Uint8Array> | undefined {
  const entry = entries.get(key);
  if (entry) insertEntry(key, entry);
  return entry?.bytes;
}

export function cacheBlock(
  key: object,
  size: number,
  bytes: Promise<Uint8Array>,
): Promise<Uint8Array> {
  insertEntry(key, { size, bytes });
  bytes.catch(() => evictEntry(key));
  return bytes;
}

export interface StoredBlock {
  readonly offset: number;
  readonly length: number;
  /** None if the samples are stored as they are. */
  readonly steps: readonly DecodeStep[];
  /** The minimum decoded size. The last strip of a TIFF may be shorter than the others. */
  readonly minBytes: number;
}

/** An image cut into equal blocks: the strips or tiles of a TIFF, the chunks of an HDF5 dataset. */
export interface BlockGrid {
  readonly shape: AxisPair;
  readonly decodedBytes: number;
  /** Where this band's first sample lies in a decoded block, and the step to its next. */
  readonly firstByte: number;
  readonly pixelStride: number;
  /** Row by row. Blocks that were never written are left out. */
  readonly blocks: ReadonlyMap<number, StoredBlock>;
  readonly fillSample?: Uint8Array;
}

interface BlockRead {
  readonly block: StoredBlock;
  readonly blockRect: Rect;
  readonly part: Rect;
}

const BATCH_BYTES = 32 * 1024 * 1024;
/** Smaller blocks would make the pool's list of buffers long. */
const MIN_POOLED_BYTES = 64 * 1024;
/** Opening a compressed image of this size starts all threads, so that they are ready for its run. */
const LARGE_IMAGE_BYTES = 256 * 1024 * 1024;

/** Validates the offsets and sizes of all blocks before any is read. */
export function checkBlocks(source: ByteSource, grid: BlockGrid): void {
  const { decodedBytes } = grid;
  for (const { offset, length, steps, minBytes } of grid.blocks.values()) {
    checkWithin(source, offset, length);
    if (steps.length === 0 && length < minBytes)
      throw createCorruptFileError(
        source.name,
        `the block at byte ${offset} has ${length} bytes, expected ${minBytes}`,
      );
    if (decodedBytes > READER_LIMITS.decodedBlockBytes) {
      throw new InputError(
        `${source.name} has blocks of ${formatMebibytes(decodedBytes)}, and a decoded block may hold at most ` +
          `${formatMebibytes(READER_LIMITS.decodedBlockBytes)}. Rewrite it with smaller tiles or chunks.`,
      );
    }
    if (length > 2 * decodedBytes + 65_536)
      throw createCorruptFileError(
        source.name,
        `the block at byte ${offset} has ${length} bytes, too many for ${decodedBytes} decoded bytes`,
      );
  }
}

export function createBlockRaster(
  source: ByteSource,
  info: RasterInfo,
  grid: BlockGrid,
  pool?: DecodePool,
): FileRaster {
  const decode = pool?.decode ?? decodeBlock;
  const { shape, decodedBytes, firstByte, pixelStride } = grid;
  const sampleBytes = getBytesPerSample(info.sampleType);
  const blocksPerRow = Math.ceil(info.width / shape.range);
  const fillSample = grid.fillSample ?? createFillSample(info);
  const batchSize = Math.ceil(BATCH_BYTES / decodedBytes);

  const [firstBlock] = grid.blocks.values();
  if (firstBlock?.steps.length && grid.blocks.size * decodedBytes >= LARGE_IMAGE_BYTES)
    pool?.startThreads();

  /** Whether the read covers the whole block, so that no other read needs it cached. */
  function coversWholeBlock({ blockRect, part }: BlockRead): boolean {
    const hasOneBand = decodedBytes === computeArea(shape) * sampleBytes;
    return hasOneBand && containsRect(part, intersectRects(blockRect, getBounds(info))!);
  }

  /** Other reads may come to wait for these blocks, so no caller's signal stops them. */
  function visitBlocks(
    blockReads: readonly BlockRead[],
    visit: (bytes: Uint8Array, blockRead: BlockRead) => void,
  ): Promise<void> {
    const cached = blockReads.map(({ block }) => getCachedBlock(block));
    // New buffers for every block of a run would keep the garbage collector busy.
    const borrowed = blockReads.map((blockRead, index) =>
      !cached[index] && decodedBytes >= MIN_POOLED_BYTES && coversWholeBlock(blockRead)
        ? pool?.acquireBuffer(Math.max(blockRead.block.length, decodedBytes))
        : undefined,
    );
    const ranges = blockReads.map(({ block: { offset, length } }, index) => ({
      offset,
      into: borrowed[index]
        ? new Uint8Array(borrowed[index], 0, length)
        : new Uint8Array(cached[index] ? 0 : length),
    }));
    // Even with nothing to read, this tells whether the file has changed.
    const reading = source.read(ranges);
    const visits = blockReads.map(async (blockRead, index) => {
      const [{ block }, buffer] = [blockRead, borrowed[index]];
      const decodeStored = () =>
        decode({ ...block, bytes: ranges[index].into, decodedBytes }).catch((error: unknown) => {
          throw createCorruptFileError(
            source.name,
            `the block at byte ${block.offset} does not decode (${getErrorMessage(error)})`,
            error,
          );
        });
      const decoding = buffer
        ? undefined
        : (cached[index] ?? cacheBlock(block, decodedBytes, reading.then(decodeStored)));
      await reading;
      visit(await (decoding ?? decodeStored()), blockRead);
      if (buffer) pool?.releaseBuffer(buffer);
    });
    return waitForAll(visits);
  }

  return createTiledRaster(info, shape.range, async (rect, createTargetView, signal) => {
    const createSourceView = (bytes: Uint8Array, { blockRect, part }: BlockRead, start: number) => {
      const view = createPartView(bytes, blockRect, part, pixelStride);
      return { ...view, offset: start + firstByte + view.offset };
    };
    const directRanges: ByteRange[] = [];
    const encodedReads: BlockRead[] = [];
    const alignedRect = snapOutward(rect, shape);
    for (
      let row = alignedRect.row;
      row < alignedRect.row + alignedRect.height;
      row += shape.azimuth
    ) {
      for (
        let column = alignedRect.column;
        column < alignedRect.column + alignedRect.width;
        column += shape.range
      ) {
        const blockRect = createRect({ azimuth: row, range: column }, shape);
        const part = intersectRects(blockRect, rect) ?? rect;
        const block = grid.blocks.get((row / shape.azimuth) * blocksPerRow + column / shape.range);
        if (!block) {
          fillSamples(createTargetView(part), part, fillSample);
        } else if (block.steps.length > 0 || pixelStride !== sampleBytes) {
          encodedReads.push({ block, blockRect, part });
        } else {
          const to = createTargetView(part);
          const from = createSourceView(to.bytes, { block, blockRect, part }, block.offset);
          addRowRanges(directRanges, from, to, part.height, part.width * sampleBytes);
        }
      }
    }
    if (directRanges.length > 0) await source.read(directRanges, signal);
    for (let first = 0; first < encodedReads.length; first += batchSize) {
      signal?.throwIfAborted();
      await visitBlocks(encodedReads.slice(first, first + batchSize), (bytes, blockRead) => {
        const { part } = blockRead;
        const from = createSourceView(bytes, blockRead, 0);
        copySamples(from, createTargetView(part), { ...part, sampleBytes });
      });
    }
  });
}
