// Lists the datasets in a set of files, and the reason for each file that has none.

import { InputError } from '../../core/errors';
import { addGroundSpacing } from '../../geometry/sensor-model';
import { selectPreciseDate } from '../../model/acquisition-time';
import type { DatasetDescriptor } from './descriptor';
import { joinComplexBands } from './complex-bands';
import type { FileSet } from '../sources/file-set';
import { getExtension, getDirectory, joinPath, getBaseName } from '../sources/paths';
import { createGeometryFinder } from './geometry-rasters';
import { createZarrLocator } from '../containers/zarr/locate';
import { parseDateInName } from '../headers/dates';
import { createDatasetFinder, mergeDuplicates } from './find';
import { READER_LIMITS } from '../limits';
import { FileError, type FileIssue } from '../errors';
import { SAMPLE_TYPES } from '../../model/sample-type';
import { formatCount } from '../../core/format';
import { HEADER_EXTENSIONS, isAuxiliaryName, isResourceFork } from '../drivers/driver';

/** Serializable, so that a worker can return it. */
export interface Discovery {
  readonly datasets: readonly DatasetDescriptor[];
  readonly problems: readonly FileIssue[];
}

type Report = (path: string, error: unknown) => undefined;

/** Rasters come before headers, since a raster merges the metadata of all its sidecars. */
async function listInputFiles(files: FileSet, report: Report): Promise<string[]> {
  const found: string[] = [];
  const findMetadataPath = createZarrLocator(files);
  const queue = [...files.given];
  for (const path of queue) {
    if (queue.length > READER_LIMITS.files) {
      throw new InputError(
        `There are over ${formatCount(READER_LIMITS.files)} files here. Open a smaller directory.`,
      );
    }
    if (isResourceFork(path)) continue;
    try {
      // A Zarr store counts as one file, however many chunks it has.
      const metadataPath = await findMetadataPath(path);
      if (metadataPath !== undefined) found.push(metadataPath);
      else if ((await files.getKind(path)) !== 'directory') found.push(path);
      else for (const name of await files.list(path)) queue.push(joinPath(path, name));
    } catch (error) {
      report(path, error);
    }
  }
  const isHeader = (path: string) => HEADER_EXTENSIONS.has(getExtension(path));
  return [...new Set(found)].sort((a, b) => Number(isHeader(a)) - Number(isHeader(b)));
}

/** Stack processors name the directory after the date, and the file alike for every date. */
function addDateFromPath(descriptor: DatasetDescriptor): DatasetDescriptor {
  const { info, path } = descriptor;
  const directoryName = getBaseName(getDirectory(path));
  const date =
    selectPreciseDate(info.date, parseDateInName(getBaseName(path))) ??
    (/^\d{8}$/.test(directoryName) ? parseDateInName(directoryName) : undefined);
  return date === undefined ? descriptor : { ...descriptor, info: { ...info, date } };
}

/** The quicklooks that TerraSAR-X, RADARSAT-2 and Capella products include. */
const PREVIEW_PATH =
  /(^|\/)(PREVIEW|AUXRASTER)\/[^/]+$|(^|\/)BrowseImage\.tif$|CAPELLA_[^/]+_preview\.tif$/;

function assignRoles(found: readonly DatasetDescriptor[]): DatasetDescriptor[] {
  // ISCE leaves a mosaic's VRT beside the raster that it has made of it.
  const vrtPaths = new Set(found.map(({ path }) => `${path}.vrt`));
  const descriptors = found.filter(({ path }) => !vrtPaths.has(path));
  const sourcePaths = new Set(
    descriptors.flatMap(({ path, paths }) => paths.filter((used) => used !== path)),
  );
  return descriptors.map((descriptor) => {
    const { isComplex } = SAMPLE_TYPES[descriptor.info.sampleType];
    const { path } = descriptor;
    if (!isComplex && (isAuxiliaryName(getBaseName(path)) || PREVIEW_PATH.test(path)))
      return { ...descriptor, role: 'auxiliary' };
    return sourcePaths.has(descriptor.path) ? { ...descriptor, role: 'part' } : descriptor;
  });
}

/** Finds every image among the given files and directories, and says why other files gave none. */
export async function discoverDatasets(files: FileSet, signal?: AbortSignal): Promise<Discovery> {
  const problems = new Map<string, FileIssue>();
  const report: Report = (path, error) => {
    if (!(error instanceof InputError)) throw error;
    const { message } = error;
    if (!problems.has(message))
      problems.set(message, {
        path,
        kind: error instanceof FileError ? error.kind : 'invalid',
        message,
      });
  };

  const listImages = createDatasetFinder(files);
  const found: DatasetDescriptor[][] = [];
  for (const path of await listInputFiles(files, report)) {
    signal?.throwIfAborted();
    found.push((await listImages(path).catch((error: unknown) => report(path, error))) ?? []);
  }
  const datasets = assignRoles(
    await joinComplexBands(files, mergeDuplicates(found.flat()), report),
  ).map(addDateFromPath);
  const addGeometry = createGeometryFinder(files, listImages, datasets);
  const descriptors: DatasetDescriptor[] = [];
  for (const descriptor of datasets) {
    const located = await addGeometry(descriptor);
    descriptors.push({ ...located, info: await addGroundSpacing(located.info) });
  }

  const used = new Set(descriptors.flatMap(({ paths }) => paths));
  return {
    datasets: descriptors,
    problems: [...problems.values()].filter(
      ({ kind, path }) => kind !== 'no-header' || !used.has(path),
    ),
  };
}
