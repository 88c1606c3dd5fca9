// The library's entry point for browsers and their workers. It takes `File` objects instead of paths.
import { GpuError } from './core/errors';
import * as engines from './engine/engine';
import { attachTerrain } from './geometry/terrain-model';
import type { DatasetDescriptor } from './io/datasets/descriptor';
import { openDataset } from './io/datasets/open';
import { describeProduct, type OpenOptions } from './io/datasets/product';
import { chooseImage } from './io/datasets/select';
import { readMaskFile, readRegions } from './io/masks/read-mask';
import { createBlobFileSet, toPathedFile } from './io/sources/blob-files';
import type { FileSet } from './io/sources/file-set';
import { ARGUMENT_SCHEMAS, parseArgument } from './library/arguments';
import { readResultRuns } from './library/read-results';
import type { Params } from './model/parameter-table';
import type { MaskPart } from './model/pixel-mask';
import type { MaskPolygon } from './model/postprocess-options';
import type { ImagePair, Raster } from './model/raster';
import type { TerrainChoice } from './model/terrain';

export * from './library/common';

/** An array, or the `FileList` of an input or a drop. */
export type Files = Iterable<File>;

function openFiles(files: Files): FileSet {
  const list = Symbol.iterator in Object(files) ? [...files] : files;
  return createBlobFileSet(parseArgument('files', list, ARGUMENT_SCHEMAS.files).map(toPathedFile));
}

/** Opens the browser's high-performance adapter. */
export async function createEngine(
  options: Pick<engines.EngineOptions, 'memoryBudgetBytes'> = {},
): Promise<engines.Engine> {
  parseArgument(
    'options',
    options,
    ARGUMENT_SCHEMAS.engineOptions.pick({ memoryBudgetBytes: true }),
  );
  if (!navigator.gpu)
    throw new GpuError(
      'navigator.gpu is undefined. WebGPU needs a recent browser, and HTTPS or localhost.',
    );
  return engines.createEngine(navigator.gpu, options);
}

/** Opens the raster that `files` hold, with its sidecars. */
export async function openRaster(files: Files, options: OpenOptions = {}): Promise<Raster> {
  parseArgument('options', options, ARGUMENT_SCHEMAS.openOptions);
  const product = await describeProduct(openFiles(files), options);
  const { datasets } = product;
  return openDataset(
    product.files,
    chooseImage(datasets[0].path, datasets, options.dataset, false),
  );
}

export async function listDatasets(files: Files): Promise<readonly DatasetDescriptor[]> {
  return (await describeProduct(openFiles(files))).datasets;
}

/** The same samples on a DEM or a constant height. */
export async function addTerrain(
  images: ImagePair,
  choice: Pick<TerrainChoice, 'datum'> & ({ files: Files } | { height: number }),
): Promise<ImagePair> {
  parseArgument('images', images, ARGUMENT_SCHEMAS.images);
  const hasFiles = 'files' in Object(choice);
  const files = hasFiles ? openFiles(Reflect.get(choice, 'files')) : createBlobFileSet([]);
  const named = hasFiles ? { ...choice, files: files.given } : choice;
  const parsed = parseArgument('choice', named, ARGUMENT_SCHEMAS.terrainChoice);
  const { createCheckedTerrain, readDem } = await import('./io/terrain/read-dem');
  const { info } = images.reference;
  return attachTerrain(
    images,
    await createCheckedTerrain(await readDem(files, parsed, info), info),
  );
}

/** The same samples with a velocity map, on which `correlate` then centres its searches. */
export async function addPrior(images: ImagePair, files: Files): Promise<ImagePair> {
  parseArgument('images', images, ARGUMENT_SCHEMAS.images);
  const { openPrior } = await import('./io/prior/open-prior');
  return { ...images, prior: await openPrior(openFiles(files)) };
}

/** Reads a raster, GeoJSON or a shapefile onto `reference`, for `options.mask` of `correlate`. */
export async function readMask(files: Files, reference: Raster): Promise<MaskPart[]> {
  parseArgument('reference', reference, ARGUMENT_SCHEMAS.raster);
  return [(await readMaskFile(openFiles(files), reference.info)).part];
}

/** Reads the same formats as stable ground, for `steps.regions`. */
export async function readStableGround(files: Files, reference: Raster): Promise<MaskPolygon[]> {
  parseArgument('reference', reference, ARGUMENT_SCHEMAS.raster);
  return (await readRegions(openFiles(files), reference.info, 'stable')).regions;
}

/** Opens the results of Driftscope or another program as runs. Maps are sampled in `images`, if given. */
export async function readResults(files: Files, images?: ImagePair, params?: Partial<Params>) {
  return readResultRuns(openFiles(files), images, params);
}
