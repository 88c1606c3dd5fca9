import { InputError } from '../../core/errors';
import type { FileSet } from '../sources/file-set';
import type { DatasetDescriptor } from './descriptor';
import { discoverDatasets } from './discover';
import { describeHeaderlessDataset, type HeaderlessSpec } from './headerless';

export interface OpenOptions {
  /** Picks among the rasters of a product, or the bands of a file (from 1, or by name). */
  readonly dataset?: string;
  /** Describes a raster that has no sidecar. */
  readonly headerless?: HeaderlessSpec;
}

export interface Product {
  readonly files: FileSet;
  /** Never empty. */
  readonly datasets: readonly DatasetDescriptor[];
  /** The files beside them that could not be read. */
  readonly problems?: readonly { readonly message: string }[];
}

/** The rasters in `files`. Throws with the reasons if there is none. */
export async function describeProduct(
  files: FileSet,
  { headerless }: OpenOptions = {},
): Promise<Product> {
  const [path] = files.given;
  if (headerless)
    return { files, datasets: [await describeHeaderlessDataset(files, path, headerless)] };
  const { datasets, problems } = await discoverDatasets(files);
  if (datasets.length > 0) return { files, datasets, problems };
  const reasons = problems.map(({ message }) => message).join('\n');
  throw new InputError(reasons || `${path} holds no image. Name a raster or its sidecar.`);
}
