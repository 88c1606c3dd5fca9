// Finds the datasets of one file, through its driver or its sidecars.

import { InputError, getErrorMessage } from '../../core/errors';
import { selectPreciseDate } from '../../model/acquisition-time';
import type { DatasetDescriptor } from './descriptor';
import { type FileSet, listFiles, findFile } from '../sources/file-set';
import { getExtension, getDirectory, getBaseName, stripExtension } from '../sources/paths';
import { selectDriver } from '../drivers/driver-table';
import { READER_LIMITS } from '../limits';
import { FileError, MissingFilesError, createCorruptFileError } from '../errors';
import { HEADER_EXTENSIONS, isIgnoredFile } from '../drivers/driver';

/** Sidecars named after a raster. The first gives the layout, and the others add metadata. */
const SIDECAR_EXTENSIONS = ['.xml', '.vrt', '.hdr', '.par', '.rsc'];
/** These may replace the raster's extension. */
const REPLACING_EXTENSIONS = ['.hdr', '.prm', '.par', '.vrt'];

function omitUndefined<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, each]) => each !== undefined)) as T;
}

/** One descriptor for each id: the first, with any further metadata of the later ones. */
export function mergeDuplicates(descriptors: readonly DatasetDescriptor[]): DatasetDescriptor[] {
  const merged = new Map<string, DatasetDescriptor>();
  for (const descriptor of descriptors) {
    const first = merged.get(descriptor.id) ?? descriptor;
    const named =
      first.info.band?.name === undefined && descriptor.info.band?.name ? descriptor : first;
    const { name, band } = named.info;
    const info = omitUndefined({
      ...descriptor.info,
      ...omitUndefined(first.info),
      name,
      band,
      date: selectPreciseDate(first.info.date, descriptor.info.date),
    });
    const paths = [...new Set([...first.paths, ...descriptor.paths])];
    merged.set(descriptor.id, { ...first, label: named.label, info, paths });
  }
  return [...merged.values()];
}

/** Creates a function that finds the images of one file: a header, a container or a bare raster. */
export function createDatasetFinder(
  files: FileSet,
): (path: string) => Promise<DatasetDescriptor[]> {
  const cache = new Map<string, Promise<DatasetDescriptor[] | undefined>>();

  /** Undefined if the file is neither a header nor a container. `chain` holds those that led here. */
  async function readCached(
    path: string,
    chain: readonly string[],
  ): Promise<DatasetDescriptor[] | undefined> {
    if (chain.includes(path)) {
      const cycle = [...chain.slice(chain.indexOf(path)), path].map(getBaseName).join(' → ');
      throw new InputError(`${getBaseName(path)} refers to itself (${cycle}). Break the cycle.`);
    }
    const vrts = [...chain, path].filter((each) => getExtension(each) === '.vrt');
    if (vrts.length > READER_LIMITS.vrtDepth) {
      throw new InputError(
        `${getBaseName(vrts[0])} nests VRTs more than ${READER_LIMITS.vrtDepth} deep. Flatten it.`,
      );
    }
    const key = `${vrts.length} ${path}`;
    if (!cache.has(key)) cache.set(key, readWithDriver(path, [...chain, path]));
    return cache.get(key);
  }

  async function readWithDriver(
    path: string,
    chain: readonly string[],
  ): Promise<DatasetDescriptor[] | undefined> {
    const listImages = async (other: string) => {
      const images = await findImages(other, chain);
      if (images.length === 0)
        throw new InputError(
          `${getBaseName(path)} refers to ${getBaseName(other)}, which holds no image.`,
        );
      return images;
    };
    const driver = await selectDriver(files, path);
    return driver?.({ files, listImages }, path).catch((error: unknown) => {
      if (error instanceof InputError) throw error;
      throw createCorruptFileError(
        getBaseName(path),
        `its structure cannot be parsed (${getErrorMessage(error)})`,
        error,
      );
    });
  }

  async function findThroughSidecars(
    path: string,
    chain: readonly string[],
  ): Promise<DatasetDescriptor[]> {
    const findSidecars = (stem: string, extensions: readonly string[]) =>
      Promise.all(extensions.map((extension) => findFile(files, stem + extension)));
    const sidecarSearches = [
      () => findSidecars(path, SIDECAR_EXTENSIONS),
      () => findSidecars(stripExtension(path), REPLACING_EXTENSIONS),
      () => listFiles(files, getDirectory(path), /\.(ann|prm)$/),
    ];
    for (const headers of sidecarSearches) {
      const found: DatasetDescriptor[] = [];
      for (const header of await headers()) {
        if (header === undefined || chain.includes(header)) continue;
        const images = await readCached(header, chain).catch((error: unknown) => {
          // A header that refers to missing files does not describe this raster.
          if (error instanceof MissingFilesError) return [];
          throw error;
        });
        found.push(
          ...(images ?? []).filter(
            ({ paths, layout }) => paths.includes(path) && layout.kind !== 'mosaic',
          ),
        );
      }
      if (found.length > 0) return mergeDuplicates(found);
    }
    return [];
  }

  async function findImages(path: string, chain: readonly string[]): Promise<DatasetDescriptor[]> {
    const own = await readCached(path, chain);
    if (own) return own;
    if (HEADER_EXTENSIONS.has(getExtension(path)) || isIgnoredFile(path)) return [];
    const described = await findThroughSidecars(path, chain);
    if (described.length > 0) return described;
    const name = getBaseName(path);
    throw new FileError(
      'no-header',
      `${name} has no sidecar that gives its size and type. Add its header ` +
        `(${name}.xml, .vrt, .hdr, .par or .rsc, or a .PRM or .ann file).`,
    );
  }

  return (path) => findImages(path, []);
}
