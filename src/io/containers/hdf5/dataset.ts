// Parses the datatype, shape, storage layout and filters of an HDF5 dataset.

import type { Encoding } from '../../rasters/decode';
import { SAMPLE_TYPES, type SampleType } from '../../../model/sample-type';
import { type Cursor, type Container, createUnsupportedFeatureError } from './container';
import type { DecodeStep } from '../../codecs/decode-block';
import { findAddress, findMessageBody, MESSAGES, readMessages } from './groups';

export type Datatype = { readonly size: number } & (
  | ({ readonly kind: 'number' } & Encoding)
  | { readonly kind: 'int64' | 'text' | 'heap-text' | 'other' }
);

const CLASSES = { integer: 0, float: 1, string: 3, compound: 6, variable: 9, complex: 11 } as const;

function parseNumberType(
  component: string,
  isComplex: boolean,
  size: number,
  isBigEndian: boolean,
): Datatype {
  const sampleType = (Object.keys(SAMPLE_TYPES) as SampleType[]).find(
    (type) =>
      SAMPLE_TYPES[type].component === component && SAMPLE_TYPES[type].isComplex === isComplex,
  );
  return sampleType
    ? { kind: 'number', size, sampleType, byteOrder: isBigEndian ? 'big' : 'little' }
    : { kind: 'other', size };
}

function toComplexType(part: Datatype, size: number): Datatype {
  if (part.kind !== 'number' || size !== 2 * part.size) return { kind: 'other', size };
  return parseNumberType(
    SAMPLE_TYPES[part.sampleType].component,
    true,
    size,
    part.byteOrder === 'big',
  );
}

/** Complex numbers are a compound of two like members, the real one first. */
function readCompound(message: Cursor, version: number, members: number, size: number): Datatype {
  if (members !== 2 || size > 16) return { kind: 'other', size };
  const parts: Datatype[] = [];
  for (const [index, initial] of ['r', 'i'].entries()) {
    const name = message.terminatedText(version < 3 ? 8 : 1);
    const offset = message.uint(version < 3 ? 4 : 1);
    const part = readDatatype(message.skip(version === 1 ? 28 : 0));
    const isValidMember =
      part.kind === 'number' &&
      name.toLowerCase().startsWith(initial) &&
      offset === index * part.size;
    if (!isValidMember) return { kind: 'other', size };
    parts.push(part);
  }
  return JSON.stringify(parts[0]) === JSON.stringify(parts[1])
    ? toComplexType(parts[0], size)
    : { kind: 'other', size };
}

export function readDatatype(message: Cursor): Datatype {
  const [first, bits, size] = [message.uint(1), message.uint(3), message.uint(4)];
  const isBigEndian = (bits & 1) === 1;
  switch (first & 15) {
    case CLASSES.integer:
      message.skip(4);
      if (size === 8 && !isBigEndian) return { kind: 'int64', size };
      return parseNumberType(`${bits & 8 ? '' : 'u'}int${8 * size}`, false, size, isBigEndian);
    case CLASSES.float:
      message.skip(12);
      return parseNumberType(`float${8 * size}`, false, size, isBigEndian);
    case CLASSES.string:
      return { kind: 'text', size };
    case CLASSES.compound:
      return readCompound(message, first >> 4, bits & 0xffff, size);
    case CLASSES.variable:
      return { kind: (bits & 15) === 1 ? 'heap-text' : 'other', size };
    case CLASSES.complex:
      return toComplexType(readDatatype(message), size);
    default:
      return { kind: 'other', size };
  }
}

export interface Chunking {
  readonly kind: 'chunked';
  readonly shape: readonly number[];
  readonly index: 'btree' | 'single' | 'implicit' | 'fixed-array' | 'btree2';
  readonly address: number | undefined;
  /** The stored length and filter mask of a single filtered chunk. */
  readonly singleChunk?: readonly [number, number];
}

export type Storage =
  | { readonly kind: 'compact'; readonly bytes: Uint8Array }
  | { readonly kind: 'contiguous'; readonly address: number | undefined }
  | Chunking;

export interface Dataset {
  readonly shape: readonly number[];
  readonly maxShape: readonly number[];
  readonly type: Datatype;
  readonly storage: Storage;
  /** In the order in which the writer applied them. */
  readonly filters: readonly DecodeStep[];
  readonly fill?: Uint8Array;
}

/** By the number in a version 4 layout, with the bytes of parameters that follow it. */
const INDEXES = {
  1: ['single', 0],
  2: ['implicit', 0],
  3: ['fixed-array', 1],
  5: ['btree2', 6],
} as const;
const FILTERS: Readonly<Record<number, 'deflate' | 'shuffle' | 'fletcher32' | 'zstd' | undefined>> =
  {
    1: 'deflate',
    2: 'shuffle',
    3: 'fletcher32',
    32015: 'zstd',
  };
const OTHER_FILTERS: Readonly<Record<number, string | undefined>> = {
  4: 'SZIP',
  32000: 'LZF',
  32001: 'Blosc',
};

function readStorage({ source }: Container, message: Cursor): Storage {
  const [version, kind] = message.uints(2, 1);
  if (version < 3 || kind > 2)
    throw createUnsupportedFeatureError(source, 'a virtual or very old HDF5 dataset');
  if (kind === 0) return { kind: 'compact', bytes: message.take(message.uint(2)) };
  if (kind === 1) return { kind: 'contiguous', address: message.address() };
  // A chunk has one more dimension than its dataset: the bytes of an element.
  if (version === 3) {
    const [rank, address] = [message.uint(1), message.address()];
    return { kind: 'chunked', index: 'btree', address, shape: message.uints(rank - 1, 4) };
  }
  const [flags, rank, sizeBytes] = message.uints(3, 1);
  const shape = message.uints(rank, sizeBytes).slice(0, -1);
  const number = message.uint(1);
  if (flags & 1 || !(number in INDEXES))
    throw createUnsupportedFeatureError(source, 'an HDF5 dataset that can grow along one axis');
  const [index, parameterBytes] = INDEXES[number as keyof typeof INDEXES];
  const singleChunk =
    index === 'single' && flags & 2 ? ([message.uint(8), message.uint(4)] as const) : undefined;
  return {
    kind: 'chunked',
    index,
    shape,
    singleChunk,
    address: message.skip(parameterBytes).address(),
  };
}

function readFilters({ source }: Container, message: Cursor, wordBytes: number): DecodeStep[] {
  const [version, count] = message.uints(2, 1);
  message.skip(version === 1 ? 6 : 0);
  return Array.from({ length: count }, () => {
    const id = message.uint(2);
    const nameBytes = version === 1 || id >= 256 ? message.uint(2) : 0;
    const values = message.skip(2).uint(2);
    message.skip(nameBytes + 4 * (values + (version === 1 ? values % 2 : 0)));
    const kind = FILTERS[id];
    if (!kind)
      throw createUnsupportedFeatureError(source, `the HDF5 filter ${OTHER_FILTERS[id] ?? id}`);
    return kind === 'shuffle' ? { kind, wordBytes } : { kind };
  });
}

function readFill(message: Cursor, size: number): Uint8Array | undefined {
  const isDefined =
    message.uint(1) < 3 ? message.skip(2).uint(1) === 1 : (message.uint(1) & 0x20) !== 0;
  return isDefined && message.uint(4) === size ? message.take(size) : undefined;
}

/** Undefined if there is no dataset at `path`. */
export async function findDataset(file: Container, path: string): Promise<Dataset | undefined> {
  const address = await findAddress(file, path);
  const messages = address === undefined ? [] : await readMessages(file, address);
  const { dataspace, datatype, layout, filters, fillValue, externalFiles } = MESSAGES;
  const [space, typeBody, layoutBody, pipeline, fill, external] = await Promise.all(
    [dataspace, datatype, layout, filters, fillValue, externalFiles].map((type) =>
      findMessageBody(file, messages, type),
    ),
  );
  if (!space || !typeBody || !layoutBody) return undefined;
  if (external) throw createUnsupportedFeatureError(file.source, 'HDF5 data in external files');
  const [version, rank, flags] = space.uints(3, 1);
  const shape = space.skip(version === 1 ? 5 : 1).uints(rank, 8);
  const type = readDatatype(typeBody);
  return {
    shape,
    maxShape: flags & 1 ? space.uints(rank, 8) : shape,
    type,
    storage: readStorage(file, layoutBody),
    filters: pipeline ? readFilters(file, pipeline, type.size) : [],
    fill: fill && readFill(fill, type.size),
  };
}
