import { deflateSync } from 'node:zlib';
import type { ByteOrder } from '../../../src/model/sample-type';
import { encodeSamples, cropImage, type TestImage } from './image';

export interface TiffOptions {
  readonly byteOrder?: ByteOrder;
  /** Writes a complex image as two real samples per pixel, as RADARSAT-2 does. */
  readonly asTwoSamples?: boolean;
  readonly isBigTiff?: boolean;
  readonly tile?: number;
  readonly stripRows?: number;
  readonly compression?: keyof typeof COMPRESSIONS;
  /** Where the first strip or tile lies. */
  readonly firstOffset?: number;
  /** Further tags, or other values for the usual ones. Fractions are written as doubles. */
  readonly tags?: Readonly<Record<number, readonly number[] | string>>;
}

function encodeLzw(bytes: Uint8Array): Buffer {
  const output = Buffer.alloc(2 * bytes.length + 8);
  const table = new Map<number, number>();
  let [written, bits, bitCount, width, prefix] = [0, 0, 0, 9, bytes[0]];
  const writeCode = (code: number) => {
    bits = (bits << width) | code;
    for (bitCount += width; bitCount >= 8; bitCount -= 8)
      output[written++] = bits >>> (bitCount - 8);
  };
  writeCode(256);
  for (const byte of bytes.subarray(1)) {
    const existingCode = table.get(prefix * 256 + byte);
    if (existingCode === undefined) {
      writeCode(prefix);
      table.set(prefix * 256 + byte, 258 + table.size);
      if (258 + table.size === 1 << width) width++;
      if (258 + table.size === 4094) {
        writeCode(256);
        table.clear();
        width = 9;
      }
    }
    prefix = existingCode ?? byte;
  }
  for (const code of [prefix, 257, 0]) writeCode(code);
  return output.subarray(0, written);
}

const COMPRESSIONS = {
  none: { code: 1, encode: (bytes: Buffer) => bytes },
  lzw: { code: 5, encode: encodeLzw },
  deflate: { code: 8, encode: (bytes: Buffer) => deflateSync(bytes, { level: 1 }) },
};
const FORMATS = {
  CFloat32: [6, 64],
  CInt16: [5, 32],
  Float32: [3, 32],
  Int16: [2, 16],
  Float64: [3, 64],
};

/** The header with the directory, then the strips or tiles, each with its offset. */
export function encodeTiffSegments(
  image: TestImage,
  options: TiffOptions = {},
): [number, Buffer][] {
  const {
    byteOrder = 'little',
    isBigTiff = false,
    tile,
    stripRows = 1,
    compression = 'none',
  } = options;
  const { code, encode } = COMPRESSIONS[compression];
  const blocks: Buffer[] = [];
  for (let row = 0; row < image.height; row += tile ?? stripRows) {
    for (let column = 0; column < image.width; column += tile ?? image.width) {
      const height = tile ?? Math.min(stripRows, image.height - row);
      blocks.push(
        encode(
          encodeSamples(
            cropImage(image, { row, column, height, width: tile ?? image.width }),
            byteOrder,
          ),
        ),
      );
    }
  }
  const firstOffset = options.firstOffset ?? 1024 + 16 * blocks.length;
  let end = firstOffset;
  const offsets = blocks.map(({ length }) => (end += length) - length);
  const lengths = blocks.map(({ length }) => length);
  const [format, bits] = FORMATS[image.sampleType];
  const tags = Object.entries({
    256: [image.width],
    257: [image.height],
    258: [bits],
    259: [code],
    262: [1],
    339: [format],
    ...(tile
      ? { 322: [tile], 323: [tile], 324: offsets, 325: lengths }
      : { 273: offsets, 278: [stripRows], 279: lengths }),
    ...(options.asTwoSamples && {
      258: [bits / 2, bits / 2],
      277: [2],
      339: [format - 3, format - 3],
    }),
    ...options.tags,
  }) as [string, readonly number[] | string][];

  const applyByteOrder = (bytes: Buffer) => (byteOrder === 'big' ? bytes.reverse() : bytes);
  const encodeUint = (value: number, size: number) =>
    applyByteOrder(Buffer.from(BigUint64Array.of(BigInt(value)).buffer, 0, size));
  const word = isBigTiff ? 8 : 4;
  const parts = [
    Buffer.from(byteOrder === 'big' ? 'MM' : 'II'),
    encodeUint(isBigTiff ? 43 : 42, 2),
  ];
  parts.push(
    ...(isBigTiff
      ? [encodeUint(8, 2), encodeUint(0, 2), encodeUint(16, 8), encodeUint(tags.length, 8)]
      : [encodeUint(8, 4), encodeUint(tags.length, 2)]),
  );
  const values: Buffer[] = [encodeUint(0, word)];
  let valueOffset = Buffer.concat(parts).length + tags.length * (4 + 2 * word) + word;
  function encodeField(value: readonly number[] | string): [type: number, items: Buffer[]] {
    if (typeof value === 'string')
      return [2, [...Buffer.from(`${value}\0`)].map((byte) => Buffer.of(byte))];
    if (value.some((each) => !Number.isInteger(each) || each < 0)) {
      return [12, value.map((each) => applyByteOrder(Buffer.from(Float64Array.of(each).buffer)))];
    }
    const [type, size] = value.every((each) => each < 65_536)
      ? [3, 2]
      : isBigTiff
        ? [16, 8]
        : [4, 4];
    return [type, value.map((each) => encodeUint(each, size))];
  }
  for (const [tag, value] of tags) {
    const [type, items] = encodeField(value);
    const bytes = Buffer.concat(items);
    const isInline = bytes.length <= word;
    parts.push(encodeUint(Number(tag), 2), encodeUint(type, 2), encodeUint(items.length, word));
    parts.push(isInline ? Buffer.concat([bytes], word) : encodeUint(valueOffset, word));
    if (isInline) continue;
    values.push(bytes);
    valueOffset += bytes.length;
  }
  return [
    [0, Buffer.concat([...parts, ...values])],
    [firstOffset, Buffer.concat(blocks)],
  ];
}

export function encodeTiff(image: TestImage, options?: TiffOptions): Buffer {
  const [[, header], [firstOffset, blocks]] = encodeTiffSegments(image, options);
  return Buffer.concat([Buffer.concat([header], firstOffset), blocks]);
}
