// Opens `-r` and `-s` under PyCuAmpcor's `--reader`, `--width`, `--length` and `--data-type`.
import { InputError } from '../core/errors';
import type { RunFlags } from '../io/command-line/run-flags';
import { discoverDatasets } from '../io/datasets/discover';
import { HDF5_PREFIX } from '../io/datasets/hdf5-name';
import type { RasterInfo } from '../model/raster';
import { SAMPLE_TYPES } from '../model/sample-type';
import { createDiskFileSet } from '../node/files';
import { openProduct, type Product } from '../node/open-raster';

async function hasAnyHeader(path: string): Promise<boolean> {
  const { datasets, problems } = await discoverDatasets(createDiskFileSet([path]));
  return datasets.length > 0 || problems.some(({ kind }) => kind !== 'no-header');
}

/** A header wins over `--width` unless `--reader` is `raw`, since it also knows the byte order. */
export async function openImageArgument(
  name: string,
  { reader, width, dataType }: RunFlags,
): Promise<Product> {
  if (name.startsWith(HDF5_PREFIX)) return openProduct(name);
  if (reader === 'hdf5') return openProduct(HDF5_PREFIX + name);
  if (width === undefined || reader === 'gdal') return openProduct(name);
  const sampleType = dataType === 'float32' ? 'Float32' : 'CFloat32';
  const hasHeader = reader !== 'raw' && (await hasAnyHeader(name));
  return openProduct(
    name,
    hasHeader ? {} : { headerless: { width, sampleType, byteOrder: 'little' } },
  );
}

/** Throws if the flags state another size than the image has, or real samples for a complex one. */
export function assertStatedLayout(info: RasterInfo, { width, height, dataType }: RunFlags): void {
  const conflicts = [
    (height ?? info.height) !== info.height && `--length ${height}`,
    (width ?? info.width) !== info.width && `--width ${width}`,
    dataType === 'float32' && SAMPLE_TYPES[info.sampleType].isComplex && '--data-type float32',
  ].filter(Boolean);
  if (conflicts.length === 0) return;
  throw new InputError(
    `${info.name} has ${info.height} lines of ${info.width} ${info.sampleType} samples, which contradicts ${conflicts.join(' and ')}.`,
  );
}
