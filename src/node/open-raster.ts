import { existsSync } from 'node:fs';
import type { DatasetDescriptor } from '../io/datasets/descriptor';
import { chooseImage } from '../io/datasets/select';
import { describeHdf5Dataset, HDF5_PREFIX, parseHdf5Name } from '../io/datasets/hdf5-name';
import { describeProduct, type OpenOptions, type Product } from '../io/datasets/product';
import { openDataset } from '../io/datasets/open';
import type { Raster } from '../model/raster';
import { createDiskFileSet } from './files';

export type { OpenOptions, Product };

/** The rasters at a path: a raster, any of its sidecars, a product's directory, a zip or `HDF5:file:/path`. */
export async function openProduct(path: string, options?: OpenOptions): Promise<Product> {
  if (path.startsWith(HDF5_PREFIX)) {
    const name = parseHdf5Name(path);
    const files = createDiskFileSet([name.path]);
    return { files, datasets: [await describeHdf5Dataset(files, name.dataset)] };
  }
  // ISCE names a merged image that exists only as its VRT.
  const existingPath = !existsSync(path) && existsSync(`${path}.vrt`) ? `${path}.vrt` : path;
  return describeProduct(createDiskFileSet([existingPath]), options);
}

export async function listDatasets(path: string): Promise<readonly DatasetDescriptor[]> {
  return (await openProduct(path)).datasets;
}

export async function openRaster(path: string, options: OpenOptions = {}): Promise<Raster> {
  const { files, datasets } = await openProduct(path, options);
  return openDataset(files, chooseImage(path, datasets, options.dataset, false));
}

/** Every band of a file, in order. */
export async function openBands(path: string): Promise<Raster[]> {
  const { files, datasets } = await openProduct(path);
  return Promise.all(datasets.map((candidate) => openDataset(files, candidate)));
}
