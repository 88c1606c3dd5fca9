// Opens an HDF5 file: signature, superblock and bounds-checked reads of its structures.

import { type ByteSource, readBytes, checkWithin } from '../../sources/byte-source';
import { READER_LIMITS } from '../../limits';
import { createLimitError, type FileError, createUnsupportedError } from '../../errors';

const utf8 = new TextDecoder();

/** Reads the little-endian fields of an HDF5 structure in turn. Throws past its end. */
export class Cursor {
  readonly #bytes: Uint8Array;
  #position = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get remaining(): number {
    return this.#bytes.length - this.#position;
  }

  take(length: number): Uint8Array {
    if (!(length >= 0 && length <= this.remaining))
      throw new Error('an HDF5 structure is truncated');
    return this.#bytes.subarray(this.#position, (this.#position += length));
  }

  skip(length: number): this {
    this.take(length);
    return this;
  }

  uint(length: number): number {
    return this.take(length).reduceRight((value, byte) => value * 256 + byte, 0);
  }

  uints(count: number, length: number): number[] {
    return Array.from({ length: count }, () => this.uint(length));
  }

  /** Undefined for the address of all ones, which denotes unallocated storage. */
  address(): number | undefined {
    const value = this.uint(8);
    return value >= 2 ** 64 ? undefined : value;
  }

  /** A string in a field of `length` bytes, up to its first zero. */
  text(length: number): string {
    return utf8.decode(this.take(length)).split('\0', 1)[0];
  }

  /** A string that ends with a zero, in a field padded to a multiple of `alignment`. */
  terminatedText(alignment = 1): string {
    const length = this.#bytes.indexOf(0, this.#position) + 1 - this.#position;
    return this.text(Math.ceil(length / alignment) * alignment);
  }

  expect(signature: string): this {
    if (this.text(signature.length) !== signature)
      throw new Error(`an HDF5 ${signature} block is missing`);
    return this;
  }
}

const SIGNATURE = '\x89HDF\r\n\x1a\n';
/** The signature may follow a user block. */
const SIGNATURE_OFFSETS = [0, 512, 1024, 2048, 4096];

export async function findSuperblockOffset(source: ByteSource): Promise<number | undefined> {
  const start = await readBytes(source, 0, Math.min(source.size, 4096 + SIGNATURE.length));
  return SIGNATURE_OFFSETS.find(
    (offset) =>
      String.fromCharCode(...start.subarray(offset, offset + SIGNATURE.length)) === SIGNATURE,
  );
}

/**
 * An HDF5 file, read as the HDF5 File Format Specification 3.0 describes it. The HDF5 library
 * reads synchronously on one thread; knowing where the bytes lie lets us read them in parallel.
 */
export interface Container {
  readonly source: ByteSource;
  /** The file offset of address 0. */
  readonly base: number;
  readonly root: number;
  /** Reads up to `length` bytes: fewer at the end of the file. */
  readAt(address: number | undefined, length: number): Promise<Cursor>;
}

/** Metadata structures are small and clustered, so they are read in pages. */
const PAGE_BYTES = 32 * 1024;
export const CHECKSUM_BYTES = 4;
export const REPACK_CHUNKS = 'Rewrite it with h5repack -l CHUNK=512x512.';

export function createUnsupportedFeatureError({ name }: ByteSource, feature: string): FileError {
  return createUnsupportedError(name, `uses ${feature}`, 'Rewrite it with h5repack -f GZIP=1.');
}

export async function openContainer(source: ByteSource): Promise<Container> {
  const base = await findSuperblockOffset(source);
  if (base === undefined) throw new Error('it has no HDF5 signature');
  const pages = new Map<number, Uint8Array>();
  let structureCount = 0;

  async function readAt(address: number | undefined, maxLength: number): Promise<Cursor> {
    if (address === undefined) throw new Error('an HDF5 structure has no address');
    // This also ends the traversal of structures that a corrupt file links in a cycle.
    if (++structureCount > READER_LIMITS.hdf5Structures) {
      const limit = READER_LIMITS.hdf5Structures;
      throw createLimitError(source.name, 'HDF5 index structures', { limit }, REPACK_CHUNKS);
    }
    const offset = (base ?? 0) + address;
    checkWithin(source, offset, 0);
    const length = Math.min(maxLength, source.size - offset);
    if (length > READER_LIMITS.hdf5StructureBytes) {
      const size = { count: maxLength, limit: READER_LIMITS.hdf5StructureBytes };
      throw createLimitError(source.name, 'bytes in one HDF5 structure', size, REPACK_CHUNKS);
    }
    const start = offset - (offset % PAGE_BYTES);
    if (offset + length > start + PAGE_BYTES)
      return new Cursor(await readBytes(source, offset, length));
    const page =
      pages.get(start) ??
      (await readBytes(source, start, Math.min(PAGE_BYTES, source.size - start)));
    pages.set(start, page);
    return new Cursor(page.subarray(offset - start, offset - start + length));
  }

  checkWithin(source, base, 96);
  const superblock = (await readAt(0, 96)).skip(8);
  const version = superblock.uint(1);
  const isVersion0Or1 = version < 2;
  const sizes = superblock.skip(isVersion0Or1 ? 4 : 0).uints(2, 1);
  if (version > 3 || sizes.some((size) => size !== 8))
    throw createUnsupportedFeatureError(source, 'an unusual HDF5 superblock');
  const end = superblock
    .skip(isVersion0Or1 ? 9 + 4 * version : 1)
    .skip(16)
    .uint(8);
  checkWithin(source, 0, end);
  return { source, base, root: superblock.skip(isVersion0Or1 ? 16 : 0).uint(8), readAt };
}
