// Lists the byte ranges of a dataset's chunks, for each supported kind of chunk index.

import { computeProduct } from '../../../core/math';
import { READER_LIMITS } from '../../limits';
import { createLimitError } from '../../errors';
import { listLeaves, listRecords } from './btrees';
import { type Container, REPACK_CHUNKS, CHECKSUM_BYTES, Cursor } from './container';
import type { Chunking, Dataset } from './dataset';

export interface Chunk {
  /** Its index along each axis, in chunks. */
  readonly position: readonly number[];
  readonly address: number | undefined;
  readonly length: number;
  /** A bit for each filter that was left out for this chunk. */
  readonly filterMask: number;
}

function checkChunkCount({ source }: Container, count: number): void {
  const limit = READER_LIMITS.blocks;
  if (count > limit)
    throw createLimitError(source.name, 'chunks in a dataset', { count, limit }, REPACK_CHUNKS);
}

/** The entries of a fixed array. Those on pages that were never written are left out. */
async function readFixedArrayEntries(
  file: Container,
  address: number,
): Promise<[number, Cursor][]> {
  const header = (await file.readAt(address, 24)).expect('FAHD').skip(2);
  const [entryBytes, pageBits] = header.uints(2, 1);
  const [count, blockAddress] = header.uints(2, 8);
  checkChunkCount(file, count);
  const pageSize = 2 ** pageBits;
  const pages = Math.ceil(count / pageSize);
  const bitmapBytes = pages > 1 ? Math.ceil(pages / 8) : 0;
  const bitmap = (await file.readAt(blockAddress, 14 + bitmapBytes))
    .expect('FADB')
    .skip(10)
    .take(bitmapBytes);
  const start = blockAddress + 14 + (pages > 1 ? bitmapBytes + CHECKSUM_BYTES : 0);
  const entries: [number, Cursor][] = [];
  for (let page = 0; page < pages; page++) {
    if (pages > 1 && !(bitmap[page >> 3] & (0x80 >> (page & 7)))) continue;
    const entryCount = Math.min(pageSize, count - page * pageSize);
    const body = await file.readAt(
      start + page * (pageSize * entryBytes + CHECKSUM_BYTES),
      entryCount * entryBytes,
    );
    for (let index = 0; index < entryCount; index++)
      entries.push([page * pageSize + index, new Cursor(body.take(entryBytes))]);
  }
  return entries;
}

export async function listChunks(
  file: Container,
  dataset: Dataset,
  chunking: Chunking,
): Promise<Chunk[]> {
  const { address, shape, singleChunk } = chunking;
  if (address === undefined) return [];
  const rank = shape.length;
  const chunkBytes = computeProduct(shape) * dataset.type.size;
  const counts = dataset.maxShape.map((size, axis) => Math.ceil(size / shape[axis]));
  const getChunkPosition = (index: number) =>
    counts.map((count, axis) => Math.floor(index / computeProduct(counts.slice(axis + 1))) % count);
  /** An address and, if there are filters, a length that takes the bytes not needed otherwise. */
  const readChunkLocation = (entry: Cursor, trailingBytes: number) =>
    dataset.filters.length === 0
      ? { address: entry.address(), length: chunkBytes, filterMask: 0 }
      : {
          address: entry.address(),
          length: entry.uint(entry.remaining - 4 - trailingBytes),
          filterMask: entry.uint(4),
        };

  switch (chunking.index) {
    case 'btree':
      return (await listLeaves(file, address, 16 + 8 * rank)).map(
        ({ key, address: chunkAddress }) => ({
          address: chunkAddress,
          length: key.uint(4),
          filterMask: key.uint(4),
          position: key.uints(rank, 8).map((first, axis) => first / shape[axis]),
        }),
      );
    case 'single':
      return [
        {
          position: shape.map(() => 0),
          address,
          length: singleChunk?.[0] ?? chunkBytes,
          filterMask: singleChunk?.[1] ?? 0,
        },
      ];
    case 'implicit':
      checkChunkCount(file, computeProduct(counts));
      return Array.from({ length: computeProduct(counts) }, (_, index) => ({
        position: getChunkPosition(index),
        address: address + index * chunkBytes,
        length: chunkBytes,
        filterMask: 0,
      }));
    case 'fixed-array':
      return (await readFixedArrayEntries(file, address)).map(([index, entry]) => ({
        ...readChunkLocation(entry, 0),
        position: getChunkPosition(index),
      }));
    case 'btree2':
      return (await listRecords(file, address)).map((record) => ({
        ...readChunkLocation(record, 8 * rank),
        position: record.uints(rank, 8),
      }));
  }
}
