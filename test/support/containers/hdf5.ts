import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Group } from 'h5wasm';
import { extractComponent, type TestImage } from './image';

type Hdf5Attributes = Readonly<Record<string, string | Float64Array>>;

export type Hdf5Dataset = Omit<Parameters<Group['create_dataset']>[0], 'name'> & {
  attributes?: Hdf5Attributes;
};

export function createComplexDataset(image: TestImage, chunks?: number[]): Hdf5Dataset {
  const data = new Map([
    ['r', extractComponent(image, 0).values],
    ['i', extractComponent(image, 1).values],
  ]);
  return {
    data,
    shape: [image.height, image.width],
    ...(chunks && { chunks, compression: 'gzip', compression_opts: 1 }),
  };
}

/** A file as the HDF5 library itself writes it, in its earliest format or its latest. */
export async function encodeHdf5(
  datasets: Readonly<Record<string, Hdf5Dataset>>,
  libver?: 'latest',
  rootAttributes: Hdf5Attributes = {},
): Promise<Buffer> {
  const { File, ready } = await import('h5wasm/node');
  await ready;
  const directory = mkdtempSync(join(tmpdir(), 'driftscope-'));
  const path = join(directory, 'made.h5');
  const file = new File(path, 'w', { libver });
  for (const [name, value] of Object.entries(rootAttributes)) file.create_attribute(name, value);
  for (const [datasetPath, { attributes = {}, ...dataset }] of Object.entries(datasets)) {
    const names = datasetPath.split('/');
    const group = names
      .slice(0, -1)
      .reduce<Group>(
        (parent, name) =>
          parent.keys().includes(name) ? (parent.get(name) as Group) : parent.create_group(name),
        file,
      );
    const created = group.create_dataset({ ...dataset, name: names[names.length - 1] });
    for (const [name, value] of Object.entries(attributes)) created.create_attribute(name, value);
  }
  file.close();
  const bytes = readFileSync(path);
  rmSync(directory, { recursive: true });
  return bytes;
}
