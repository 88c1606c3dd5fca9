// Names of the form `HDF5:file:/path`, as GDAL and PyCuAmpcor write them.
import { InputError } from '../../core/errors';
import type { FileSet } from '../sources/file-set';
import { createDescriptor, type DatasetDescriptor } from './descriptor';
import { discoverDatasets } from './discover';

export const HDF5_PREFIX = 'HDF5:';

/** The file may be quoted. Otherwise the dataset follows the last `:/`, or else the last `:`. */
export function parseHdf5Name(name: string): { path: string; dataset: string } {
  const text = name.slice(HDF5_PREFIX.length);
  const [, path, dataset] =
    /^"([^"]+)":(.+)$/.exec(text) ?? /^(.+):(\/.*)$/.exec(text) ?? /^(.+):(.+)$/.exec(text) ?? [];
  if (!path) throw new InputError(`${name} names no dataset. Expected HDF5:FILE:/PATH.`);
  return { path, dataset: dataset.split('/').filter(Boolean).join('/') };
}

/** Any 2-D dataset of the given file, with the metadata of its product if a driver lists it. */
export async function describeHdf5Dataset(
  files: FileSet,
  dataset: string,
): Promise<DatasetDescriptor> {
  const [path] = files.given;
  const source = await files.open(path);
  const listed = (await discoverDatasets(files)).datasets.find((each) => each.dataset === dataset);
  if (listed) return listed;
  const { openContainer } = await import('../containers/hdf5/container');
  const { planImageDataset } = await import('../containers/hdf5/plane');
  const plan = await planImageDataset(await openContainer(source), path, dataset);
  if (!plan) throw new InputError(`${source.name} has no two-dimensional dataset /${dataset}.`);
  const info = { ...plan.info, name: `${source.name} ${dataset}` };
  return createDescriptor({ path, dataset, paths: [path], info, layout: plan.layout });
}
