// Decodes the chunks of a Zarr array with zarrita.

import * as zarr from 'zarrita';
import { getErrorMessage, InputError } from '../../../core/errors';
import { computeProduct } from '../../../core/math';
import { getBytesPerSample, SAMPLE_TYPES } from '../../../model/sample-type';
import { createCorruptFileError, createUnsupportedError } from '../../errors';
import { decodeText } from '../../headers/text';
import { READER_LIMITS } from '../../limits';
import { readBytes } from '../../sources/byte-source';
import type { FileSet } from '../../sources/file-set';
import { getBaseName, joinPath } from '../../sources/paths';
import type { ZarrArray } from './metadata';

/** zarrita has no complex types. It decodes byte strings of the same size, and leaves their byte order. */
function declareByteStrings(metadata: Uint8Array, sampleBytes: number): Uint8Array {
  const replacements = new Map([
    ['dtype', `|S${sampleBytes}`],
    ['data_type', `v2:S${sampleBytes}`],
    ['endian', 'little'],
    ['fill_value', ''],
  ]);
  const parsed: unknown = JSON.parse(decodeText(metadata));
  const text = JSON.stringify(parsed, (key, value: unknown) => replacements.get(key) ?? value);
  return new TextEncoder().encode(text);
}

/** Real samples come out little-endian, and complex samples as stored. */
export async function openChunks(files: FileSet, path: string, { sampleType }: ZarrArray) {
  const name = getBaseName(path) || 'The Zarr array';
  async function getRange(key: string, range?: zarr.RangeQuery): Promise<Uint8Array | undefined> {
    if ((await files.getKind(joinPath(path, key))) !== 'file') return undefined;
    const source = await files.open(joinPath(path, key));
    const { offset = 0, length = source.size } =
      range && 'suffixLength' in range
        ? { offset: source.size - range.suffixLength, length: range.suffixLength }
        : (range ?? {});
    if (length > 2 * READER_LIMITS.decodedBlockBytes)
      throw createCorruptFileError(name + key, `a chunk has ${length} bytes`);
    const bytes = await readBytes({ ...source, name: name + key }, offset, length);
    const isComplex = sampleType && SAMPLE_TYPES[sampleType].isComplex;
    return isComplex && /^\/(\.zarray|zarr\.json)$/.test(key)
      ? declareByteStrings(bytes, getBytesPerSample(sampleType))
      : bytes;
  }

  function throwInputError(subject: string, error: unknown): never {
    if (error instanceof InputError) throw error;
    if (error instanceof zarr.UnknownCodecError)
      throw createUnsupportedError(
        name,
        `uses the Zarr codec ${error.codec}`,
        'Rewrite it with zstd.',
      );
    const detail = getErrorMessage(error instanceof Error ? (error.cause ?? error) : error);
    throw createCorruptFileError(name, `${subject} does not decode (${detail})`, error);
  }

  const array = await zarr
    .open({ get: (key) => getRange(key), getRange } satisfies zarr.AsyncReadable, { kind: 'array' })
    .catch((error: unknown) => throwInputError('its metadata', error));
  const sampleCount = computeProduct(array.chunks);

  /** The values of the chunk at `position`, and their stride along each axis. */
  async function decodeChunk(position: number[]) {
    const subject = `chunk ${position.join()}`;
    const { data, stride } = await array
      .getChunk(position)
      .catch((error: unknown) => throwInputError(subject, error));
    if (data.length !== sampleCount)
      throw createCorruptFileError(
        name,
        `${subject} has ${data.length} samples, expected ${sampleCount}`,
      );
    return { data: data as ArrayBufferView & Iterable<number | bigint>, stride };
  }
  return { shape: array.chunks, sampleCount, decodeChunk };
}

/** The values of a one-dimensional array of real numbers. */
export async function readVector(
  files: FileSet,
  path: string,
  array: ZarrArray,
): Promise<number[]> {
  const { sampleCount, decodeChunk } = await openChunks(files, path, array);
  const values: number[] = [];
  for (let index = 0; index * sampleCount < array.shape[0]; index++) {
    for (const value of (await decodeChunk([index])).data) values.push(Number(value));
  }
  return values.slice(0, array.shape[0]);
}
