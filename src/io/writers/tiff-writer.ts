// A cloud-optimised TIFF of float32 bands: the directories first, then deflated tiles, from the
// smallest overview to full resolution.
import { computeArea, mapAxes, type AxisPair } from '../../core/axes';
import { InputError } from '../../core/errors';
import type { BandValues, RasterBand } from '../../model/map-raster';
import { MAX_FILE_BYTES } from './output-file';

/** A tag's number and its value: text, or numbers of the TIFF type SHORT, LONG or DOUBLE. */
export type TiffTag = readonly [number, string | Uint16Array | Uint32Array | Float64Array];

type Bytes = Uint8Array<ArrayBuffer>;

const HEADER_BYTES = 8;
const ENTRY_BYTES = 12;
const MAX_TILE_SIZE = 256;
/** A tile's byte count precedes it, and its last four bytes are repeated after it. */
const TILE_FRAME_BYTES = 8;
/** Bounds the uncompressed tiles that wait for the compressor's threads. */
const MAX_PENDING_TILES = 32;
const LAYOUT_ITEMS =
  'LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n' +
  'BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n ';
/** The text after the header by which GDAL recognises a COG. */
const LAYOUT_TEXT = `GDAL_STRUCTURAL_METADATA_SIZE=${String(LAYOUT_ITEMS.length).padStart(6, '0')} bytes\n${LAYOUT_ITEMS}`;
const NO_DATA_TAG: TiffTag = [42113, 'nan'];

const alignTo8Bytes = (bytes: number) => 8 * Math.ceil(bytes / 8);
const halveSize = (size: AxisPair) => mapAxes((axis) => Math.ceil(size[axis] / 2));

/** The mean of each 2 x 2 block, or its first value if `isCategorical`. NaN if most are missing. */
function computeOverview(values: BandValues, size: AxisPair, isCategorical: boolean): Float32Array {
  const { azimuth: height, range: width } = size;
  const overview = new Float32Array(computeArea(halveSize(size)));
  for (let row = 0, index = 0; row < height; row += 2) {
    const rowStep = row + 1 < height ? width : 0;
    for (let column = 0; column < width; column += 2) {
      const first = row * width + column;
      const columnStep = column + 1 < width ? 1 : 0;
      let sum = 0;
      let count = 0;
      for (let corner = 0; corner < 4; corner++) {
        const value = values[first + (corner >> 1) * rowStep + (corner & 1) * columnStep];
        if (Number.isNaN(value)) continue;
        sum += value;
        count++;
      }
      overview[index++] = isCategorical ? values[first] : count >= 2 ? sum / count : NaN;
    }
  }
  return overview;
}

/** The tile at `row` and `column`, after TIFF's predictor 3: differences of byte planes. */
function encodeTile(
  values: BandValues,
  size: AxisPair,
  tile: AxisPair,
  row: number,
  column: number,
): Bytes {
  const width = tile.range;
  const bytes = new Uint8Array(4 * computeArea(tile));
  const line = new Float32Array(width);
  const lineBytes = new Uint8Array(line.buffer);
  const [rowCount, columnCount] = [size.azimuth - row, Math.min(width, size.range - column)];
  for (let i = 0, offset = 0; i < Math.min(tile.azimuth, rowCount); i++) {
    const start = (row + i) * size.range + column;
    line.set(values.subarray(start, start + columnCount));
    for (let plane = 3, previous = 0; plane >= 0; plane--) {
      for (let j = plane; j < 4 * width; j += 4) {
        bytes[offset++] = lineBytes[j] - previous;
        previous = lineBytes[j];
      }
    }
  }
  return bytes;
}

export async function deflate(bytes: Bytes): Promise<Bytes> {
  const { readable, writable } = new CompressionStream('deflate');
  const writer = writable.getWriter();
  const [compressed] = await Promise.all([
    new Response(readable).bytes(),
    writer.write(bytes),
    writer.close(),
  ]);
  return compressed;
}

let compressTile = deflate;

/** For workers in browsers, whose `CompressionStream` runs on the calling thread. Node's has a thread pool. */
export function setTileCompressor(compress: typeof deflate): void {
  compressTile = compress;
}

/** A directory at `offset`, followed by the values that do not fit its entries. */
function encodeDirectory(tags: readonly TiffTag[], offset: number, isLast: boolean): Bytes {
  const entries = tags
    .map(([id, value]) => ({
      id,
      array: typeof value === 'string' ? new TextEncoder().encode(`${value}\0`) : value,
    }))
    .filter(({ array }) => array.length > 0)
    .sort((a, b) => a.id - b.id);
  const linkOffset = 2 + entries.length * ENTRY_BYTES;
  let valueOffset = alignTo8Bytes(linkOffset + 4);
  const bytes = new Uint8Array(
    entries.reduce((sum, { array }) => sum + alignTo8Bytes(array.byteLength), valueOffset),
  );
  const view = new DataView(bytes.buffer);
  view.setUint16(0, entries.length, true);
  view.setUint32(linkOffset, isLast ? 0 : offset + bytes.length, true);
  entries.forEach(({ id, array }, index) => {
    const entryOffset = 2 + index * ENTRY_BYTES;
    const value = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    view.setUint16(entryOffset, id, true);
    view.setUint16(
      entryOffset + 2,
      { 1: 2, 2: 3, 4: 4, 8: 12 }[array.BYTES_PER_ELEMENT] ?? 0,
      true,
    );
    view.setUint32(entryOffset + 4, array.length, true);
    if (value.length <= 4) return bytes.set(value, entryOffset + 8);
    view.setUint32(entryOffset + 8, offset + valueOffset, true);
    bytes.set(value, valueOffset);
    valueOffset += alignTo8Bytes(value.length);
  });
  return bytes;
}

/** The compressed tiles of each level, full resolution first: band by band, and row by row. */
async function compressLevels(
  sizes: readonly AxisPair[],
  tile: AxisPair,
  bands: readonly Pick<RasterBand, 'readPlane' | 'categories'>[],
): Promise<Bytes[][]> {
  const levels = sizes.map((): Promise<Bytes>[] => []);
  const pending: Promise<Bytes>[] = [];
  for (const band of bands) {
    let values = await band.readPlane(0);
    for (const [level, size] of sizes.entries()) {
      if (level > 0) values = computeOverview(values, sizes[level - 1], Boolean(band.categories));
      for (let row = 0; row < size.azimuth; row += tile.azimuth) {
        for (let column = 0; column < size.range; column += tile.range) {
          const compressed = compressTile(encodeTile(values, size, tile, row, column));
          // It is never awaited if an earlier one fails.
          compressed.catch(() => {});
          levels[level].push(compressed);
          if (pending.push(compressed) > MAX_PENDING_TILES) await pending.shift();
        }
      }
    }
  }
  return Promise.all(levels.map((tiles) => Promise.all(tiles)));
}

/** The file in chunks. Only compressed tiles are held. `extraTags` go to the full resolution. */
export async function* writeTiff(
  size: AxisPair,
  bands: readonly Pick<RasterBand, 'readPlane' | 'categories'>[],
  extraTags: readonly TiffTag[],
): AsyncGenerator<Bytes> {
  const tile = mapAxes((axis) => Math.min(MAX_TILE_SIZE, 16 * Math.ceil(size[axis] / 16)));
  const sizes = [size];
  for (let last = size; Math.max(last.azimuth, last.range) > MAX_TILE_SIZE;)
    sizes.push((last = halveSize(last)));
  const levels = await compressLevels(sizes, tile, bands);
  const tileOffsets = levels.map((tiles) => new Uint32Array(tiles.length));
  const repeatPerBand = (value: number) => new Uint16Array(bands.length).fill(value);
  const listTags = (level: number): TiffTag[] => [
    [254, Uint32Array.of(level > 0 ? 1 : 0)], // NewSubfileType: 1 is an overview
    [256, Uint32Array.of(sizes[level].range)], // ImageWidth
    [257, Uint32Array.of(sizes[level].azimuth)], // ImageLength
    [258, repeatPerBand(32)], // BitsPerSample
    [259, Uint16Array.of(8)], // Compression: deflate
    [262, Uint16Array.of(1)], // PhotometricInterpretation: black is zero
    [277, Uint16Array.of(bands.length)], // SamplesPerPixel
    [284, Uint16Array.of(2)], // PlanarConfiguration: separate
    [317, Uint16Array.of(3)], // Predictor: floating point
    [322, Uint16Array.of(tile.range)], // TileWidth
    [323, Uint16Array.of(tile.azimuth)], // TileLength
    [324, tileOffsets[level]], // TileOffsets
    [325, Uint32Array.from(levels[level], ({ length }) => length)], // TileByteCounts
    [338, repeatPerBand(0).slice(1)], // ExtraSamples: unspecified
    [339, repeatPerBand(3)], // SampleFormat: floating point
    NO_DATA_TAG,
    ...(level === 0 ? extraTags : []),
  ];
  const header = new Uint8Array(2 * Math.ceil((HEADER_BYTES + LAYOUT_TEXT.length) / 2));
  header.set([0x49, 0x49, 42, 0, header.length]);
  header.set(new TextEncoder().encode(LAYOUT_TEXT), HEADER_BYTES);

  let offset = header.length;
  const directoryOffsets = levels.map((_, level) => {
    const start = offset;
    offset += encodeDirectory(listTags(level), start, false).length;
    return start;
  });
  for (let level = levels.length - 1; level >= 0; level--) {
    levels[level].forEach(({ length }, index) => {
      tileOffsets[level][index] = offset + 4;
      offset += length + TILE_FRAME_BYTES;
    });
  }
  if (offset > MAX_FILE_BYTES) {
    throw new InputError(
      'The GeoTIFF would exceed the limit of 4 GB. Export ISCE files, or raise the skip.',
    );
  }
  yield header;
  for (const [level, start] of directoryOffsets.entries())
    yield encodeDirectory(listTags(level), start, level === levels.length - 1);
  for (const bytes of levels.toReversed().flat()) {
    yield new Uint8Array(Uint32Array.of(bytes.length).buffer);
    yield bytes;
    yield bytes.subarray(-4);
  }
}
