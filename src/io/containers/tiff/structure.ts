// Maps the strips or tiles of a TIFF to byte ranges, and opens a band as a raster.

import { computeArea } from '../../../core/axes';
import type { DecodeStep } from '../../codecs/decode-block';
import type { ByteSource } from '../../sources/byte-source';
import { READER_LIMITS } from '../../limits';
import {
  type BlockGrid,
  checkBlocks,
  type StoredBlock,
  createBlockRaster,
} from '../../rasters/block-raster';
import { type Strides, createRawRaster } from '../../rasters/raw-raster';
import { createLimitError, createUnsupportedError, createCorruptFileError } from '../../errors';
import type { RasterInfo } from '../../../model/raster';
import { getBytesPerSample, type SampleType } from '../../../model/sample-type';
import { type Directory, readDirectory } from './directory';
import { InputError } from '../../../core/errors';
import type { FileSet } from '../../sources/file-set';
import type { FileRaster } from '../../rasters/sample-views';

/** By SampleFormat and BitsPerSample. */
const SAMPLE_FORMATS: Readonly<
  Record<number, Readonly<Record<number, SampleType | undefined>> | undefined>
> = {
  1: { 1: 'Byte', 2: 'Byte', 4: 'Byte', 8: 'Byte', 16: 'UInt16', 32: 'UInt32' },
  2: { 8: 'Int8', 16: 'Int16', 32: 'Int32' },
  3: { 16: 'Float16', 32: 'Float32', 64: 'Float64' },
  5: { 32: 'CInt16', 64: 'CInt32' },
  6: { 32: 'CFloat16', 64: 'CFloat32', 128: 'CFloat64' },
};
const UNCOMPRESSED = 1;
const CODECS: Readonly<Record<number, 'lzw' | 'deflate' | 'packbits' | 'zstd' | undefined>> = {
  5: 'lzw',
  8: 'deflate',
  32773: 'packbits',
  32946: 'deflate',
  50000: 'zstd',
};
const OTHER_CODECS: Readonly<Record<number, string | undefined>> = {
  3: 'CCITTFAX3',
  4: 'CCITTFAX4',
  7: 'JPEG',
  34887: 'LERC',
  34925: 'LZMA',
  50001: 'WebP',
};
const REWRITE = 'Rewrite it with gdal_translate -co COMPRESS=DEFLATE.';

interface TiffStructure {
  readonly image: Pick<RasterInfo, 'width' | 'height' | 'sampleType' | 'byteOrder' | 'block'>;
  readonly bands: number;
  /** Strips that follow each other uncompressed are one flat raster. */
  getStorage(band: number): Strides | BlockGrid;
}

export async function readStructure(
  source: ByteSource,
  directory: Directory,
): Promise<TiffStructure> {
  const { name } = source;
  async function readInteger(tag: Parameters<Directory['numbers']>[0], fallback = 0) {
    const value = (await directory.numbers(tag))[0] ?? fallback;
    if (Number.isInteger(value) && value >= 1) return value;
    throw createCorruptFileError(name, `its ${tag} tag is missing or out of range`);
  }
  const width = await readInteger('width');
  const height = await readInteger('height');
  const bands = await readInteger('samplesPerPixel', 1);
  for (const [unit, count, limit] of [
    ['columns', width, READER_LIMITS.imageSide],
    ['rows', height, READER_LIMITS.imageSide],
    ['bands', bands, READER_LIMITS.bands],
  ] as const) {
    if (count > limit)
      throw createLimitError(name, unit, { count, limit }, 'Extract a subset with gdal_translate.');
  }
  const [format, bits] = [
    await readInteger('sampleFormat', 1),
    await readInteger('bitsPerSample', 1),
  ];
  const sampleType = SAMPLE_FORMATS[format]?.[bits];
  if (!sampleType || (await readInteger('fillOrder', 1)) !== 1) {
    throw createUnsupportedError(
      name,
      `has ${bits}-bit samples of TIFF format ${format}`,
      'Convert it with gdal_translate -ot Float32.',
    );
  }
  const compression = await readInteger('compression', UNCOMPRESSED);
  const codec = CODECS[compression];
  if (!codec && compression !== UNCOMPRESSED) {
    throw createUnsupportedError(
      name,
      `uses TIFF compression ${OTHER_CODECS[compression] ?? compression}`,
      REWRITE,
    );
  }

  const isTiled = (await directory.numbers('tileWidth')).length > 0;
  const shape = isTiled
    ? { azimuth: await readInteger('tileHeight'), range: await readInteger('tileWidth') }
    : { azimuth: Math.min(await readInteger('rowsPerStrip', height), height), range: width };
  const offsets = await directory.numbers(isTiled ? 'tileOffsets' : 'stripOffsets');
  const lengths = await directory.numbers(isTiled ? 'tileByteCounts' : 'stripByteCounts');
  const samplesPerPixel = (await readInteger('planarConfiguration', 1)) === 2 ? 1 : bands;
  const perPlane = Math.ceil(height / shape.azimuth) * Math.ceil(width / shape.range);
  if (
    offsets.length !== (perPlane * bands) / samplesPerPixel ||
    lengths.length !== offsets.length
  ) {
    throw createCorruptFileError(name, 'its count of strips or tiles does not match its size');
  }

  const sampleBytes = getBytesPerSample(sampleType);
  const pixelStride = sampleBytes * samplesPerPixel;
  const rowBytes = shape.range * pixelStride;
  const predictor = codec && codec !== 'packbits' ? await readInteger('predictor', 1) : 1;
  const steps: DecodeStep[] = codec ? [{ kind: codec }] : [];
  if (bits < 8) steps.push({ kind: 'unpack', bitCount: bits, rowSampleCount: rowBytes });
  if (predictor === 3 && directory.byteOrder === 'big') {
    // libtiff 4.5 scrambles these as it writes them, and they cannot be told from valid ones.
    throw createUnsupportedError(
      name,
      'is big-endian with the floating-point predictor',
      'Write it again as little-endian.',
    );
  }
  const isPredicted = (predictor === 2 || predictor === 3) && sampleBytes <= 8;
  if (isPredicted) {
    const kind = predictor === 2 ? 'differences' : 'float-differences';
    steps.push({
      kind,
      rowBytes,
      sampleBytes,
      samplesPerPixel,
      isBigEndian: directory.byteOrder === 'big',
    });
  }

  function indexPlane(plane: number): Strides | BlockGrid {
    const start = offsets[plane * perPlane];
    const decodedBytes = computeArea(shape) * pixelStride;
    const blocks = new Map<number, StoredBlock>();
    let isFlat = steps.length === 0 && !isTiled;
    for (let index = 0; index < perPlane; index++) {
      const [offset, length] = [
        offsets[plane * perPlane + index],
        lengths[plane * perPlane + index],
      ];
      const rows = isTiled
        ? shape.azimuth
        : Math.min(shape.azimuth, height - index * shape.azimuth);
      if (offset !== 0 || length !== 0)
        blocks.set(index, { offset, length, steps, minBytes: rows * rowBytes });
      isFlat &&= offset === start + index * decodedBytes && length >= rows * rowBytes;
    }
    if (isFlat) return { offset: start, pixelStride, rowStride: rowBytes };
    if (predictor !== 1 && !isPredicted && blocks.size > 0)
      throw createUnsupportedError(name, `uses TIFF predictor ${predictor}`, REWRITE);
    const grid = { shape, decodedBytes, firstByte: 0, pixelStride, blocks };
    checkBlocks(source, grid);
    return grid;
  }

  let sharedPlane: Strides | BlockGrid | undefined;
  function getStorage(band: number): Strides | BlockGrid {
    if (samplesPerPixel === 1) return indexPlane(band);
    // Interleaved bands share their blocks, which are indexed once.
    sharedPlane ??= indexPlane(0);
    const firstByte = band * sampleBytes;
    return 'blocks' in sharedPlane
      ? { ...sharedPlane, firstByte }
      : { ...sharedPlane, offset: sharedPlane.offset + firstByte };
  }

  const byteOrder = isPredicted ? 'little' : directory.byteOrder;
  return {
    image: { width, height, sampleType, byteOrder, block: codec && shape },
    bands,
    getStorage,
  };
}

export async function openTiff(
  files: FileSet,
  path: string,
  band: number,
  info: RasterInfo,
): Promise<FileRaster> {
  const source = await files.open(path);
  const structure = await readStructure(source, await readDirectory(source));
  const keys = ['width', 'height', 'sampleType', 'byteOrder'] as const;
  const mismatchedKey = keys.find((key) => structure.image[key] !== info[key]);
  if (mismatchedKey) {
    throw new InputError(
      `${source.name} has ${mismatchedKey} ${structure.image[mismatchedKey]} where ${info[mismatchedKey]} was expected. Open it again, unzipped if it is in a zip.`,
    );
  }
  const storage = structure.getStorage(band);
  return 'blocks' in storage
    ? createBlockRaster(source, info, storage, files.decodePool)
    : createRawRaster(source, info, storage);
}
