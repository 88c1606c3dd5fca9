// Converts between stored bytes and numbers, and reads pixels from a raster.

import { InputError } from '../../core/errors';
import { containsRect, type Rect } from '../../core/rect';
import { getBounds, type Raster, type RasterInfo } from '../../model/raster';
import { getBytesPerSample, COMPONENT_BYTES, SAMPLE_TYPES } from '../../model/sample-type';

export type Encoding = Pick<RasterInfo, 'sampleType' | 'byteOrder'>;

const COMPONENT_ARRAYS = {
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  float16: Float16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
} as const;

/** Reverses each word in place. */
export function swapBytes(bytes: Uint8Array, wordBytes: number): void {
  const view = createDataView(bytes);
  const end = bytes.length;
  if (wordBytes === 2) {
    for (let offset = 0; offset < end; offset += 2)
      view.setInt16(offset, view.getInt16(offset), true);
  } else if (wordBytes === 4) {
    for (let offset = 0; offset < end; offset += 4)
      view.setInt32(offset, view.getInt32(offset), true);
  } else if (wordBytes === 8) {
    for (let offset = 0; offset < end; offset += 8) {
      const high = view.getInt32(offset);
      view.setInt32(offset, view.getInt32(offset + 4), true);
      view.setInt32(offset + 4, high, true);
    }
  }
}

/**
 * The numbers in `bytes`, two to a complex sample, in the array type nearest to the stored one.
 * Where the machine can read the bytes as they are, the result shares their memory.
 */
export function viewComponents(bytes: Uint8Array, encoding: Encoding): ArrayLike<number> {
  const { component } = SAMPLE_TYPES[encoding.sampleType];
  const size = COMPONENT_BYTES[component];
  const isBigEndian = encoding.byteOrder === 'big';
  const native = isBigEndian || bytes.byteOffset % size ? new Uint8Array(bytes) : bytes;
  if (isBigEndian) swapBytes(native, size);
  const buffer = native.buffer as ArrayBuffer;
  return new COMPONENT_ARRAYS[component](buffer, native.byteOffset, native.length / size);
}

/** Like `viewComponents`, as float32. */
export function decodeFloat32(bytes: Uint8Array, encoding: Encoding): Float32Array {
  const values = viewComponents(bytes, encoding);
  return values instanceof Float32Array ? values : new Float32Array(values);
}

/** The bytes of `values`, two to a complex sample. */
export function encodeComponents(values: ArrayLike<number>, encoding: Encoding): Uint8Array {
  const { component } = SAMPLE_TYPES[encoding.sampleType];
  const stored = new COMPONENT_ARRAYS[component](values.length);
  stored.set(values);
  const bytes = new Uint8Array(stored.buffer);
  if (encoding.byteOrder === 'big') swapBytes(bytes, COMPONENT_BYTES[component]);
  return bytes;
}

/** The stored bytes of `rect`, packed. */
export async function readSamples(raster: Raster, rect: Rect, signal?: AbortSignal) {
  const { name, height, width } = raster.info;
  // Past its edge a flat file would give the samples of the next row.
  const isIntegral = [rect.row, rect.column, rect.height, rect.width].every(Number.isInteger);
  if (!isIntegral || !containsRect(getBounds(raster.info), rect)) {
    throw new InputError(
      `${JSON.stringify(rect)} must be whole pixels inside ${name}, of height ${height} and width ${width}.`,
    );
  }
  const bytes = new Uint8Array(
    rect.height * rect.width * getBytesPerSample(raster.info.sampleType),
  );
  await raster.read(rect, bytes, signal);
  return bytes;
}

/** The values in `rect`, row by row, two to a complex sample. No-data values are left as stored. */
export async function readPixels(
  raster: Raster,
  rect: Rect = getBounds(raster.info),
  signal?: AbortSignal,
): Promise<Float32Array> {
  return decodeFloat32(await readSamples(raster, rect, signal), raster.info);
}

/** `readPixels` in double precision, which latitudes and longitudes need. */
export async function readPixels64(
  raster: Raster,
  rect: Rect = getBounds(raster.info),
  signal?: AbortSignal,
): Promise<Float64Array> {
  const values = viewComponents(await readSamples(raster, rect, signal), raster.info);
  return values instanceof Float64Array ? values : new Float64Array(values);
}

export function createDataView(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
