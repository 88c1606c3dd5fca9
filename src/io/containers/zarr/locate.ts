// Finds the Zarr store that a path belongs to, without loading the Zarr reader.

import type { FileSet } from '../../sources/file-set';
import { getBaseName, getDirectory, joinPath } from '../../sources/paths';

/** The files that make a directory a Zarr group or array. */
const METADATA_NAMES = ['zarr.json', '.zgroup', '.zarray'];
const CHUNK_NAME = /^(c|\d+)(\.\d+)*$/;
const MEMBER_NAME = /^(zarr\.json|\.z(group|array|attrs|metadata))$/;

export async function findMetadataFile(
  files: FileSet,
  directory: string,
): Promise<string | undefined> {
  for (const name of METADATA_NAMES) {
    if ((await files.getKind(joinPath(directory, name))) === 'file')
      return joinPath(directory, name);
  }
  return undefined;
}

/**
 * Creates a function that gives the root metadata file of a store, for any of the store's
 * directories, metadata files and chunks. The root is needed since I and Q may be two arrays.
 */
export function createZarrLocator(files: FileSet): (path: string) => Promise<string | undefined> {
  const roots = new Map<string, Promise<string | undefined>>();

  async function searchDirectory(directory: string): Promise<string | undefined> {
    const own = await findMetadataFile(files, directory);
    const parent = getDirectory(directory);
    if (parent === directory || !(own ?? CHUNK_NAME.test(getBaseName(directory)))) return own;
    return (await findRoot(parent)) ?? own;
  }

  function findRoot(directory: string): Promise<string | undefined> {
    if (!roots.has(directory)) roots.set(directory, searchDirectory(directory));
    return roots.get(directory)!;
  }

  return async (path) => {
    if ((await files.getKind(path)) === 'directory') return findRoot(path);
    const name = getBaseName(path);
    return MEMBER_NAME.test(name) || CHUNK_NAME.test(name)
      ? findRoot(getDirectory(path))
      : undefined;
  };
}
