import { InputError } from '../../core/errors';
import { type DatasetDescriptor, createDescriptor } from '../datasets/descriptor';
import type { FileSet } from '../sources/file-set';
import { getBaseName } from '../sources/paths';
import type { RasterInfo } from '../../model/raster';
import { getBytesPerSample } from '../../model/sample-type';
import { formatCount } from '../../core/format';

export const INTERLEAVES = { BIP: 'pixel', BIL: 'line', BSQ: 'band' } as const;

/** A flat binary file as its header describes it. */
export interface RawDescription {
  readonly info: Omit<RasterInfo, 'name'>;
  readonly bands?: number;
  readonly bandNames?: readonly (string | undefined)[];
  readonly interleave?: (typeof INTERLEAVES)[keyof typeof INTERLEAVES];
  readonly headerBytes?: number;
  readonly rowPrefixBytes?: number;
}

export function computeExpectedBytes(description: RawDescription): number {
  const { info, bands = 1, headerBytes = 0, rowPrefixBytes = 0 } = description;
  const rowBytes = rowPrefixBytes + info.width * bands * getBytesPerSample(info.sampleType);
  return headerBytes + info.height * rowBytes;
}

export function describeSizeMismatch(
  path: string,
  size: number,
  describedBy: string,
  { height, width, sampleType }: RawDescription['info'],
  expected: number,
): InputError {
  const remedy =
    size < expected
      ? 'It is truncated, or the size is wrong: copy it again, or correct'
      : 'The size or type is wrong: correct';
  return new InputError(
    `${getBaseName(path)} holds ${formatCount(size)} bytes, but ${describedBy} describes ` +
      `${formatCount(expected)} (width ${width}, height ${height}, ${sampleType}). ${remedy} ${describedBy}.`,
  );
}

/** The dataset name, display name and band index that identify one band of a file. */
export function createBandIdentity(path: string, index: number, count: number, name?: string) {
  const suffix = count === 1 ? '' : ` ${name ?? `band ${index + 1}`}`;
  return {
    dataset: count === 1 ? undefined : String(index + 1),
    naming: {
      name: getBaseName(path) + suffix,
      band: count === 1 && name === undefined ? undefined : { index, count, name },
    },
  };
}

/** One descriptor a band. The file must have exactly the size described. */
export async function describeRawBands(
  files: FileSet,
  path: string,
  headerPath: string | undefined,
  description: RawDescription,
): Promise<DatasetDescriptor[]> {
  const {
    info,
    bands = 1,
    interleave = 'pixel',
    headerBytes = 0,
    rowPrefixBytes = 0,
  } = description;
  const { size } = await files.open(path);
  const expected = computeExpectedBytes(description);
  if (size !== expected)
    throw describeSizeMismatch(path, size, getBaseName(headerPath ?? 'the form'), info, expected);

  const sampleBytes = getBytesPerSample(info.sampleType);
  const rowBytes = info.width * sampleBytes;
  const bandStride = { pixel: sampleBytes, line: rowBytes, band: rowBytes * info.height }[
    interleave
  ];
  return Array.from({ length: bands }, (_, index) => {
    const { dataset, naming } = createBandIdentity(
      path,
      index,
      bands,
      description.bandNames?.[index],
    );
    return createDescriptor({
      path,
      dataset,
      paths: headerPath === undefined ? [path] : [path, headerPath],
      info: { ...info, ...naming },
      layout: {
        kind: 'raw',
        path,
        offset: headerBytes + rowPrefixBytes + index * bandStride,
        pixelStride: sampleBytes * (interleave === 'pixel' ? bands : 1),
        rowStride: rowPrefixBytes + rowBytes * (interleave === 'band' ? 1 : bands),
      },
    });
  });
}
