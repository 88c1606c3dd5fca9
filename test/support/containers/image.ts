import type { Rect } from '../../../src/core/rect';
import { type ByteOrder, SAMPLE_TYPES } from '../../../src/model/sample-type';
import { createRandom } from '../../../src/core/random';

const ARRAYS = {
  CFloat32: Float32Array,
  CInt16: Int16Array,
  Float32: Float32Array,
  Int16: Int16Array,
  Float64: Float64Array,
};
export type WrittenType = keyof typeof ARRAYS;

export interface TestImage {
  readonly height: number;
  readonly width: number;
  readonly sampleType: WrittenType;
  /** Row by row, two to a complex sample. */
  readonly values: Float32Array;
}

function countComponents({ sampleType }: Pick<TestImage, 'sampleType'>): number {
  return SAMPLE_TYPES[sampleType].isComplex ? 2 : 1;
}

/** Whole numbers like those of a Sentinel-1 image, which every sample type holds exactly. */
export function createRandomImage(
  height: number,
  width: number,
  sampleType: WrittenType = 'CFloat32',
  seed = 1,
): TestImage {
  const random = createRandom(seed);
  const values = new Float32Array(height * width * countComponents({ sampleType }));
  for (let index = 0; index < values.length; index++)
    values[index] = Math.floor((random() - random()) * 300);
  return { height, width, sampleType, values };
}

/** Zero where `rect` leaves the image. */
export function cropImage(image: TestImage, { row, column, height, width }: Rect): TestImage {
  const components = countComponents(image);
  const values = new Float32Array(height * width * components);
  const rowValues = Math.min(width, image.width - column) * components;
  for (let line = 0; line < Math.min(height, image.height - row); line++) {
    const start = ((row + line) * image.width + column) * components;
    values.set(image.values.subarray(start, start + rowValues), line * width * components);
  }
  return { ...image, height, width, values };
}

/** The real (0) or imaginary (1) part. */
export function extractComponent(image: TestImage, part: number): TestImage {
  const values = new Float32Array(image.values.length / 2);
  for (let index = 0; index < values.length; index++)
    values[index] = image.values[2 * index + part];
  return { ...image, sampleType: image.sampleType === 'CInt16' ? 'Int16' : 'Float32', values };
}

/** Written without any of the project's code. */
export function encodeSamples(image: TestImage, byteOrder: ByteOrder = 'little'): Buffer {
  const stored = new ARRAYS[image.sampleType](image.values);
  const bytes = Buffer.from(stored.buffer);
  if (byteOrder === 'little') return bytes;
  return stored.BYTES_PER_ELEMENT === 2
    ? bytes.swap16()
    : stored.BYTES_PER_ELEMENT === 4
      ? bytes.swap32()
      : bytes.swap64();
}

export const toInt16 = (image: TestImage): TestImage => ({ ...image, sampleType: 'CInt16' });
