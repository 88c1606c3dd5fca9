// COSAR, the raster format of TerraSAR-X: big-endian bursts of annotated range lines.

import type { RasterInfo } from '../../model/raster';
import type { CosarLayout, RasterPlan } from '../datasets/descriptor';
import { createCorruptFileError, createLimitError, createUnsupportedError } from '../errors';
import { READER_LIMITS } from '../limits';
import { createDataView } from '../rasters/decode';
import type { FileRaster } from '../rasters/sample-views';
import { type ByteRange, checkWithin, readBytes } from '../sources/byte-source';
import type { FileSet } from '../sources/file-set';

const SAMPLE_BYTES = 4;
/** Each line starts with the 1-based indices of its first and last valid sample. */
const PREFIX_BYTES = 8;
const ANNOTATION_LINES = 4;
const HEADER = { bytes: 36, width: 8, height: 12, signature: 28, version: 32 };
const SIGNATURE = 0x43534152;
const SAMPLE_TYPES = new Map([
  [1, 'CInt16'],
  [2, 'CFloat16'],
] as const);

/** One plan for each burst. Only ScanSAR products have several. */
export async function planCosarBursts(files: FileSet, path: string): Promise<RasterPlan[]> {
  const source = await files.open(path);
  const { name } = source;
  const bursts: RasterPlan[] = [];
  let start = 0;
  do {
    const header = createDataView(await readBytes(source, start, HEADER.bytes));
    if (header.getUint32(HEADER.signature) !== SIGNATURE)
      throw createCorruptFileError(name, `the burst at byte ${start} has no CSAR signature`);
    const version = header.getUint32(HEADER.version);
    const sampleType = SAMPLE_TYPES.get(version as 1);
    if (!sampleType)
      throw createUnsupportedError(name, `has COSAR version ${version}`, 'Convert it with SNAP.');
    const [width, height] = [header.getUint32(HEADER.width), header.getUint32(HEADER.height)];
    if (Math.min(width, height) < 1 || Math.max(width, height) > READER_LIMITS.imageSide)
      throw createCorruptFileError(name, `a burst has width ${width} and height ${height}`);
    if (bursts.length === READER_LIMITS.bands)
      throw createLimitError(
        name,
        'bursts',
        { limit: READER_LIMITS.bands },
        'Convert it with SNAP.',
      );
    // All lines are as long as those of the first burst.
    const lineBytes = PREFIX_BYTES + SAMPLE_BYTES * (bursts[0]?.info.width ?? width);
    if (lineBytes !== PREFIX_BYTES + SAMPLE_BYTES * width)
      throw createUnsupportedError(name, 'has bursts of different widths', 'Convert it with SNAP.');
    const offset = start + ANNOTATION_LINES * lineBytes;
    checkWithin(source, offset, height * lineBytes);
    bursts.push({
      info: { name, format: 'COSAR', width, height, sampleType, byteOrder: 'big' },
      layout: { kind: 'cosar', path, offset },
    });
    start = offset + height * lineBytes;
  } while (start < source.size);
  return bursts;
}

/** Samples outside a line's valid range are not focused, and read as zero. */
export async function openCosar(
  files: FileSet,
  { path, offset }: CosarLayout,
  info: RasterInfo,
): Promise<FileRaster> {
  const source = await files.open(path);
  const lineBytes = PREFIX_BYTES + SAMPLE_BYTES * info.width;
  return {
    info,
    async read({ row, column, height, width }, into, signal, pitch = width) {
      const prefixes = new Uint8Array(height * PREFIX_BYTES);
      const lines = Array.from({ length: height }, (_, line) =>
        into.subarray(line * pitch * SAMPLE_BYTES, (line * pitch + width) * SAMPLE_BYTES),
      );
      const ranges = lines.flatMap((samples, line): ByteRange[] => {
        const start = offset + (row + line) * lineBytes;
        return [
          {
            offset: start,
            into: prefixes.subarray(line * PREFIX_BYTES, (line + 1) * PREFIX_BYTES),
          },
          { offset: start + PREFIX_BYTES + column * SAMPLE_BYTES, into: samples },
        ];
      });
      await source.read(ranges, signal);
      const bounds = createDataView(prefixes);
      for (const [line, samples] of lines.entries()) {
        const first = bounds.getInt32(line * PREFIX_BYTES) - 1 - column;
        const end = bounds.getInt32(line * PREFIX_BYTES + 4) - column;
        samples.fill(0, 0, Math.max(first, 0) * SAMPLE_BYTES);
        samples.fill(0, Math.max(end, 0) * SAMPLE_BYTES);
      }
    },
  };
}
