import { viewComponents, createDataView } from '../../rasters/decode';
import { type ByteSource, checkWithin, readBytes } from '../../sources/byte-source';
import { decodeText } from '../../headers/text';
import { READER_LIMITS } from '../../limits';
import { createLimitError, createCorruptFileError } from '../../errors';
import { type ByteOrder, getBytesPerSample, type SampleType } from '../../../model/sample-type';

export const TAGS = {
  width: 256,
  height: 257,
  bitsPerSample: 258,
  compression: 259,
  fillOrder: 266,
  imageDescription: 270,
  stripOffsets: 273,
  samplesPerPixel: 277,
  rowsPerStrip: 278,
  stripByteCounts: 279,
  planarConfiguration: 284,
  software: 305,
  predictor: 317,
  tileWidth: 322,
  tileHeight: 323,
  tileOffsets: 324,
  tileByteCounts: 325,
  sampleFormat: 339,
  pixelScale: 33550,
  tiePoints: 33922,
  transformation: 34264,
  geoKeys: 34735,
  geoDoubles: 34736,
  gdalMetadata: 42112,
  gdalNoData: 42113,
} as const;
type Tag = keyof typeof TAGS;

const FIELD_TYPES: Readonly<Record<number, SampleType | 'UInt64' | undefined>> = {
  1: 'Byte',
  2: 'Byte',
  3: 'UInt16',
  4: 'UInt32',
  8: 'Int16',
  9: 'Int32',
  11: 'Float32',
  12: 'Float64',
  16: 'UInt64',
};
/** A tag is a 16-bit number and occurs once. */
const MAX_ENTRIES = 65_536;
const REWRITE_TILED =
  'Rewrite it with gdal_translate -co TILED=YES -co BLOCKXSIZE=512 -co BLOCKYSIZE=512.';

/** The tags of a TIFF's first image, which is the full-size one. Values are read on request. */
export interface Directory {
  readonly byteOrder: ByteOrder;
  readonly isBigTiff: boolean;
  /** Empty if the tag is absent. */
  numbers(tag: Tag): Promise<ArrayLike<number>>;
  text(tag: Tag): Promise<string>;
}

export async function readDirectory(source: ByteSource): Promise<Directory> {
  const readView = async (offset: number, length: number) =>
    createDataView(await readBytes(source, offset, length));
  const header = await readView(0, 16);
  const isLittleEndian = header.getUint8(0) === 0x49;
  const byteOrder = isLittleEndian ? 'little' : 'big';
  const isBigTiff = header.getUint16(2, isLittleEndian) === 43;
  const [wordBytes, countBytes] = isBigTiff ? [8, 8] : [4, 2];
  const readWord = (view: DataView, byteOffset: number) =>
    isBigTiff
      ? Number(view.getBigUint64(byteOffset, isLittleEndian))
      : view.getUint32(byteOffset, isLittleEndian);

  const start = readWord(header, wordBytes);
  const countView = await readView(start, countBytes);
  const count = isBigTiff ? readWord(countView, 0) : countView.getUint16(0, isLittleEndian);
  if (start < 8 || count > MAX_ENTRIES)
    throw createCorruptFileError(
      source.name,
      'its TIFF directory offset or entry count is invalid',
    );
  const entryBytes = 4 + 2 * wordBytes;
  const entries = await readBytes(source, start + countBytes, count * entryBytes);
  const view = createDataView(entries);
  const entryOffsets = new Map(
    Array.from({ length: count }, (_, index) => [
      view.getUint16(index * entryBytes, isLittleEndian),
      index * entryBytes,
    ]),
  );

  async function readTagValue(
    tag: Tag,
  ): Promise<{ type: SampleType | 'UInt64'; bytes: Uint8Array }> {
    const byteOffset = entryOffsets.get(TAGS[tag]);
    if (byteOffset === undefined) return { type: 'Byte', bytes: new Uint8Array(0) };
    const type = FIELD_TYPES[view.getUint16(byteOffset + 2, isLittleEndian)];
    const valueCount = readWord(view, byteOffset + 4);
    if (!type) throw createCorruptFileError(source.name, `its ${tag} tag has an invalid type`);
    const length = valueCount * (type === 'UInt64' ? 8 : getBytesPerSample(type));
    const valueOffset = byteOffset + 4 + wordBytes;
    if (length <= wordBytes)
      return { type, bytes: entries.subarray(valueOffset, valueOffset + length) };
    const offset = readWord(view, valueOffset);
    checkWithin(source, offset, length);
    const [unit, limit, remedy] = /^(strip|tile)/.test(tag)
      ? ['strips or tiles', READER_LIMITS.blocks, REWRITE_TILED]
      : [`values in its ${tag} tag`, READER_LIMITS.tiffTagValues, 'Rewrite it without that tag.'];
    if (valueCount > limit)
      throw createLimitError(source.name, unit, { count: valueCount, limit }, remedy);
    return { type, bytes: await readBytes(source, offset, length) };
  }

  return {
    byteOrder,
    isBigTiff,
    async numbers(tag) {
      const { type, bytes } = await readTagValue(tag);
      if (type !== 'UInt64') return viewComponents(bytes, { sampleType: type, byteOrder });
      const words = createDataView(bytes);
      return Float64Array.from({ length: bytes.length / 8 }, (_, index) =>
        Number(words.getBigUint64(8 * index, isLittleEndian)),
      );
    },
    text: async (tag) => decodeText((await readTagValue(tag)).bytes).replaceAll('\0', ''),
  };
}
