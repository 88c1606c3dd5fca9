// Opens the entries of a zip archive as byte sources. Loaded on first use.

import { type Entry, Reader, ZipReader } from '@zip.js/zip.js/lib/zip-core-custom.js';
import { InputError, getErrorMessage } from '../../core/errors';
import { createUnsupportedError, createCorruptFileError } from '../errors';
import { type ByteSource, checkWithin, readBytes } from './byte-source';
import type { Archive, FileSet } from './file-set';
import { createInflatingSource } from './inflating-source';
import { buildPathTree, joinPath, getBaseName } from './paths';
import { createDataView } from '../rasters/decode';

const STORED = 0;
const DEFLATED = 8;
const LOCAL_HEADER = { bytes: 30, signature: 0x04034b50 };

class SourceReader extends Reader<ByteSource> {
  readonly #source: ByteSource;

  constructor(source: ByteSource) {
    super(source);
    this.#source = source;
    this.size = source.size;
  }

  override readUint8Array(offset: number, length: number): Promise<Uint8Array> {
    return readBytes(this.#source, offset, Math.min(length, this.size - offset));
  }
}

async function openEntry(files: FileSet, zipPath: string, entry: Entry): Promise<ByteSource> {
  const zip = await files.open(zipPath);
  const { compressionMethod, compressedSize, uncompressedSize } = entry;
  const name = getBaseName(entry.filename);
  if (entry.encrypted) throw createUnsupportedError(zip.name, 'is encrypted', 'Unzip it first.');
  if (compressionMethod !== STORED && compressionMethod !== DEFLATED) {
    throw createUnsupportedError(
      zip.name,
      `uses compression method ${compressionMethod}`,
      'Unzip it first.',
    );
  }
  const header = createDataView(await readBytes(zip, entry.offset, LOCAL_HEADER.bytes));
  if (header.getUint32(0, true) !== LOCAL_HEADER.signature)
    throw createCorruptFileError(
      zip.name,
      `${name} is not at the offset that the zip directory gives`,
    );
  const start =
    entry.offset + LOCAL_HEADER.bytes + header.getUint16(26, true) + header.getUint16(28, true);
  checkWithin(zip, start, compressedSize);
  const stored: ByteSource = {
    name,
    size: compressedSize,
    async read(ranges, signal) {
      for (const { offset, into } of ranges) checkWithin(stored, offset, into.length);
      await zip.read(
        ranges.map(({ offset, into }) => ({ offset: start + offset, into })),
        signal,
      );
    },
  };
  if (compressionMethod === STORED) return stored;
  const deflated = { zipPath, stored, start, size: uncompressedSize, checksum: entry.signature };
  const inflating = createInflatingSource(deflated);
  return files.wrapDeflatedEntry?.(inflating, deflated) ?? inflating;
}

export async function openArchive(files: FileSet, zipPath: string): Promise<Archive> {
  const zip = await files.open(zipPath);
  const listed = await new ZipReader(new SourceReader(zip)).getEntries().catch((error: unknown) => {
    throw createCorruptFileError(
      zip.name,
      `it is truncated or is not a zip (${getErrorMessage(error)})`,
      error,
    );
  });
  const entries = new Map(
    listed
      .filter(({ directory }) => !directory)
      .map((entry) => [joinPath('', entry.filename), entry]),
  );
  const sources = new Map<string, Promise<ByteSource>>();
  return {
    ...buildPathTree(entries.keys()),
    async open(path) {
      const entry = entries.get(path);
      if (!entry) throw new InputError(`${zip.name} does not hold ${path}. Check the path.`);
      const source = sources.get(path) ?? openEntry(files, zipPath, entry);
      sources.set(path, source);
      return source;
    },
  };
}
