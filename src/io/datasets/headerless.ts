import { InputError } from '../../core/errors';
import type { DatasetDescriptor } from './descriptor';
import type { FileSet } from '../sources/file-set';
import { describeRawBands } from '../drivers/raw-bands';
import { parseDateInName } from '../headers/dates';
import { type ByteOrder, getBytesPerSample, type SampleType } from '../../model/sample-type';
import { formatCount } from '../../core/format';

/** The user-supplied layout of a raster that has no header. */
export interface HeaderlessSpec {
  readonly width: number;
  readonly sampleType: SampleType;
  readonly byteOrder: ByteOrder;
  /** By default, as many rows as the file holds. */
  readonly height?: number;
  readonly headerBytes?: number;
}

/** The rows that a file of `size` bytes holds. Throws if the spec does not fit it. */
export function computeHeaderlessHeight(name: string, size: number, spec: HeaderlessSpec): number {
  const { width, sampleType, headerBytes = 0 } = spec;
  if (!Number.isInteger(width) || width < 1) {
    throw new InputError(`The width of ${name} must be a whole number, 1 or more.`);
  }
  if (!Number.isInteger(headerBytes) || headerBytes < 0) {
    throw new InputError(`The header bytes of ${name} must be a whole number, 0 or more.`);
  }
  const height = (size - headerBytes) / (width * getBytesPerSample(sampleType));
  if (Number.isInteger(height) && height >= 1) return height;
  throw new InputError(
    `${name} holds ${formatCount(size - headerBytes)} bytes of samples, not a whole number of ` +
      `${formatCount(width)}-sample ${sampleType} rows. Check the width and the sample type.`,
  );
}

export async function describeHeaderlessDataset(
  files: FileSet,
  path: string,
  spec: HeaderlessSpec,
): Promise<DatasetDescriptor> {
  const { width, sampleType, byteOrder, headerBytes } = spec;
  const { name, size } = await files.open(path);
  const rows = computeHeaderlessHeight(name, size, spec);
  const height = spec.height ?? rows;
  const info = { format: 'raw', width, height, sampleType, byteOrder, date: parseDateInName(name) };
  const [descriptor] = await describeRawBands(files, path, undefined, { info, headerBytes });
  return descriptor;
}
