// The segments of a NITF 2.1 file (MIL-STD-2500C), as far as SICD uses them.

import { createCorruptFileError, createUnsupportedError } from '../errors';
import { decodeText } from '../headers/text';
import { type ByteSource, checkWithin, readBytes } from '../sources/byte-source';

const REMEDY = 'Convert it to a GeoTIFF with gdal_translate.';
const HEADER_LENGTH_OFFSET = 354;
const IMAGE_SIZE_OFFSET = 333;
/** The digits of each subheader length and data length, in the order of the file's segments. */
const LENGTH_DIGITS = {
  image: [6, 10],
  graphic: [4, 6],
  reserved: [0, 0],
  text: [4, 5],
  extension: [4, 9],
} as const;

export interface Segment {
  readonly kind: keyof typeof LENGTH_DIGITS;
  readonly headerOffset: number;
  readonly offset: number;
  readonly length: number;
}

/** Reads the fixed-width text fields of `length` bytes at `offset` in turn. */
async function openFields(source: ByteSource, offset: number, length: number) {
  const bytes = await readBytes(source, offset, length);
  let position = 0;
  const readText = (size: number) => decodeText(bytes.subarray(position, (position += size)));
  function readInteger(name: string, size: number): number {
    const text = readText(size);
    if (text.length === size && /^\d+$/.test(text)) return Number(text);
    throw createCorruptFileError(source.name, `its NITF field ${name} is not a number`);
  }
  return { readText, readInteger };
}

export async function listSegments(source: ByteSource): Promise<Segment[]> {
  const start = await openFields(source, 0, HEADER_LENGTH_OFFSET + 6);
  if (!/^(NITF02\.10|NSIF01\.00)/.test(start.readText(HEADER_LENGTH_OFFSET)))
    throw createUnsupportedError(source.name, 'has a NITF version other than 2.1', REMEDY);
  let end = start.readInteger('HL', 6);
  const { readText, readInteger } = await openFields(source, 0, end);
  readText(HEADER_LENGTH_OFFSET + 6);
  const segments: Segment[] = [];
  for (const kind of Object.keys(LENGTH_DIGITS) as Segment['kind'][]) {
    for (let count = readInteger(`for the ${kind} count`, 3); count > 0; count--) {
      const [headerLength, length] = LENGTH_DIGITS[kind].map((digits) =>
        readInteger(`for the ${kind} length`, digits),
      );
      segments.push({ kind, headerOffset: end, offset: end + headerLength, length });
      end += headerLength + length;
    }
  }
  checkWithin(source, 0, end);
  return segments;
}

/** The size of an image segment, which must hold uncompressed rows of interleaved bands. */
export async function readImageSubheader(source: ByteSource, { headerOffset, offset }: Segment) {
  const { readText, readInteger } = await openFields(source, headerOffset, offset - headerOffset);
  readText(IMAGE_SIZE_OFFSET);
  const [height, width] = [readInteger('NROWS', 8), readInteger('NCOLS', 8)];
  const hasCorners = !readText(23).endsWith(' ');
  readText(hasCorners ? 60 : 0);
  readText(80 * readInteger('NICOM', 1));
  const compression = readText(2);
  if (compression !== 'NC')
    throw createUnsupportedError(source.name, `uses NITF compression ${compression}`, REMEDY);
  const bandCount = readInteger('NBANDS', 1);
  for (let band = 0; band < bandCount; band++) {
    readText(12);
    const tableCount = readInteger('NLUTS', 1);
    if (tableCount > 0) readText(tableCount * readInteger('NELUT', 5));
  }
  const isPixelInterleaved = readText(2).endsWith('P') || bandCount === 1;
  const [blocksPerRow, , blockWidth] = ['NBPR', 'NBPC', 'NPPBH', 'NPPBV'].map((name) =>
    readInteger(name, 4),
  );
  if (!isPixelInterleaved || blocksPerRow !== 1)
    throw createUnsupportedError(source.name, 'stores its NITF image in blocks or by band', REMEDY);
  const pixelBytes = (bandCount * readInteger('NBPP', 2)) / 8;
  return { height, width, pixelBytes, rowBytes: Math.max(width, blockWidth) * pixelBytes };
}
