// The library's entry point for Node.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { InputError } from './core/errors';
import type { AxisPair } from './core/axes';
import type { Engine } from './engine/engine';
import type { RunConfig } from './model/run-config';
import { type PairRun } from './pipeline/run-pair';
import type { Params } from './model/parameter-table';
import { parseParams } from './model/parameters';
import type { RunOptions } from './engine/request';
import type { RunRecord } from './model/run-record';
import * as gpu from './node/gpu';
import { ARGUMENT_SCHEMAS, parseArgument } from './library/arguments';
import * as rasterFiles from './node/open-raster';
import type { DatasetDescriptor } from './io/datasets/descriptor';
import * as metadata from './geometry/metadata-overrides';
import type { ImagePair, Raster } from './model/raster';
import * as terrainModel from './geometry/terrain-model';
import type { TerrainChoice } from './model/terrain';
import { applyOrbitFiles, openPriorFiles, openTerrain } from './node/open-terrain';
import { readMaskFile, readRegions } from './io/masks/read-mask';
import type { MaskPart } from './model/pixel-mask';
import { createDiskFileSet } from './node/files';
import type { MaskPolygon } from './model/postprocess-options';
import type { UnitChoice } from './model/unit-choice';
import { listOutputNames, selectFormat } from './io/writers/export-run';
import { listIsceRasterNames } from './io/writers/isce-raster';
import { DEFAULT_CORRECTION, type CorrectionName } from './model/correction';
import { assertRunOfPair, resampleSecondary } from './pipeline/coregistration/resample-secondary';
import { createCorrection } from './postprocess/correction';
import { resolveOutputLocation, writeOutputs } from './node/write-outputs';
import * as stacks from './node/correlate-stack';
import { listSeriesFiles } from './node/stack-files';
import { writeDecomposition } from './node/write-decomposition';
import { exportStack, selectStackGeocoding } from './io/writers/export-stack';
import { createStackProduct } from './io/writers/stack-product';
import { parseNetworkRule } from './model/stack';
import { exportRun, type ExportRunOptions, type PostprocessOptions } from './library/common';
import { readResultRuns } from './library/read-results';

export * from './library/common';
export type { StackRun } from './node/correlate-stack';

export interface WriteRunOptions extends ExportRunOptions {
  readonly overwrite?: boolean;
}

function assertAbsent(directory: string, names: readonly string[]): void {
  const path = names.map((name) => join(directory, name)).find((each) => existsSync(each));
  if (path) throw new InputError(`${path} exists. Set options.overwrite to replace it.`);
}

/** Writes the files of `driftscope run --op prefix`, and returns their paths, the main file first. */
export async function writeRun(
  run: RunRecord & Partial<PairRun>,
  prefix: string,
  options: WriteRunOptions = {},
): Promise<string[]> {
  parseArgument('run', run, ARGUMENT_SCHEMAS.record);
  parseArgument('prefix', prefix, ARGUMENT_SCHEMAS.path);
  parseArgument('options', options, ARGUMENT_SCHEMAS.writeOptions);
  const { overwrite, ...exportOptions } = options;
  const { directory, name } = resolveOutputLocation({ outputPrefix: prefix });
  const format = selectFormat(run.layout.kind === 'points', options);
  const replacedNames = listOutputNames(format, name);
  if (!overwrite) assertAbsent(directory, replacedNames);
  const files = await exportRun(run, name, exportOptions);
  await writeOutputs(directory, files, { replacedNames });
  return files.map((file) => join(directory, file.name));
}

export interface WriteResampledOptions extends Pick<RunOptions, 'signal' | 'onProgress'> {
  /** Default: `dense`. */
  readonly correction?: CorrectionName;
  /** The filters, stable ground and fit from which the correction is made. */
  readonly steps?: PostprocessOptions;
  readonly overwrite?: boolean;
}

/** Writes the files of `driftscope run --resample path`, and returns their paths, the raster first. */
export async function writeResampled(
  engine: Engine,
  images: ImagePair,
  run: RunRecord,
  path: string,
  options: WriteResampledOptions = {},
): Promise<string[]> {
  parseArgument('engine', engine, ARGUMENT_SCHEMAS.engine);
  parseArgument('images', images, ARGUMENT_SCHEMAS.images);
  parseArgument('run', run, ARGUMENT_SCHEMAS.record);
  parseArgument('path', path, ARGUMENT_SCHEMAS.path);
  const {
    correction = DEFAULT_CORRECTION,
    steps,
    overwrite,
  } = parseArgument('options', options, ARGUMENT_SCHEMAS.resampleOptions);
  assertRunOfPair(run, images);
  const [directory, name] = [dirname(path), basename(path)];
  if (!overwrite) assertAbsent(directory, listIsceRasterNames(name));
  const offsets = createCorrection(run, correction, steps);
  const files = await resampleSecondary(
    engine,
    images,
    name,
    { name: correction, offsets },
    options,
  );
  await writeOutputs(directory, files);
  return files.map((file) => join(directory, file.name));
}

export interface CorrelateStackOptions
  extends Pick<RunConfig, 'terrain' | 'prior' | 'mask'>, Pick<RunOptions, 'signal' | 'onProgress'> {
  /** `sequential:N`, `days:N` or `single`. */
  readonly network?: string;
  readonly steps?: PostprocessOptions;
  readonly zero?: UnitChoice['zero'];
}

/** Measures a network of pairs on the grid of the first date, and inverts it to a time series. */
export async function correlateStack(
  engine: Engine,
  rasters: readonly Raster[],
  params: Partial<Params> = {},
  options: CorrelateStackOptions = {},
): Promise<stacks.StackRun> {
  parseArgument('engine', engine, ARGUMENT_SCHEMAS.engine);
  parseArgument('rasters', rasters, ARGUMENT_SCHEMAS.rasters);
  parseArgument('params', params, ARGUMENT_SCHEMAS.params);
  const { network, terrain, prior, mask, steps } = parseArgument(
    'options',
    options,
    ARGUMENT_SCHEMAS.stackOptions,
  );
  const rule = network === undefined ? undefined : parseNetworkRule(network, 'options.network');
  const config = { params: parseParams(params), terrain, prior, mask };
  return stacks.correlateStack(engine, rasters, config, { ...options, steps, network: rule });
}

export type StackUnits = Partial<Omit<UnitChoice, 'zero'>>;

/** The time series of `stack` on its windows: in metres, unless `withheld` says why it is in pixels. */
export async function convertStack(stack: stacks.StackRun, units: StackUnits = {}) {
  parseArgument('stack', stack, ARGUMENT_SCHEMAS.stack);
  parseArgument('units', units, ARGUMENT_SCHEMAS.stackUnits);
  const { components, unit, withheld, getDisplacement, getVelocity, getSeries } =
    await createStackProduct(stack, { ...units, zero: stack.zero });
  return { components, unit, withheld, getDisplacement, getVelocity, getSeries };
}

/** Writes the time series of `driftscope stack --op directory`, and returns the paths. */
export async function writeStack(
  stack: stacks.StackRun,
  directory: string,
  options: Pick<WriteRunOptions, 'geocode' | 'overwrite'> & { readonly units?: StackUnits } = {},
): Promise<string[]> {
  parseArgument('stack', stack, ARGUMENT_SCHEMAS.stack);
  parseArgument('directory', directory, ARGUMENT_SCHEMAS.path);
  parseArgument('options', options, ARGUMENT_SCHEMAS.writeStackOptions);
  const replacedNames = listSeriesFiles(directory);
  if (!options.overwrite) assertAbsent(directory, replacedNames);
  const geocode = selectStackGeocoding(stack.grid, Boolean(stack.ground), options.geocode);
  const units = { ...options.units, zero: stack.zero, geocode };
  const files = await exportStack(await createStackProduct(stack, units));
  await writeOutputs(directory, files, { replacedNames });
  return files.map(({ name }) => join(directory, name));
}

/** Writes `prefix.tif` as `driftscope decompose` does. `notes` say where a component is not resolved. */
export async function decompose(
  paths: readonly string[],
  prefix: string,
  options: Pick<WriteRunOptions, 'overwrite'> = {},
): Promise<{ path: string; notes: string[] }> {
  parseArgument('paths', paths, ARGUMENT_SCHEMAS.paths);
  parseArgument('prefix', prefix, ARGUMENT_SCHEMAS.path);
  parseArgument('options', options, ARGUMENT_SCHEMAS.overwriteOptions);
  const location = resolveOutputLocation({ outputPrefix: prefix });
  const fileName = `${location.name}.tif`;
  if (!options.overwrite) assertAbsent(location.directory, [fileName]);
  const notes = await writeDecomposition(paths, location);
  return { path: join(location.directory, fileName), notes };
}

/** Opens the GPU, or the fastest software adapter. */
export async function createEngine(options: gpu.NodeEngineOptions = {}): Promise<Engine> {
  parseArgument('options', options, ARGUMENT_SCHEMAS.engineOptions);
  return gpu.createNodeEngine(options);
}

/** The adapters that `options.adapterIndex` counts, the fastest kind first. */
export function listAdapters() {
  return gpu.listAdapters();
}

/** Opens a raster, a sidecar or a product. */
export async function openRaster(
  path: string,
  options: rasterFiles.OpenOptions = {},
): Promise<Raster> {
  parseArgument('path', path, ARGUMENT_SCHEMAS.path);
  parseArgument('options', options, ARGUMENT_SCHEMAS.openOptions);
  return rasterFiles.openRaster(path, options);
}

export async function listDatasets(path: string): Promise<readonly DatasetDescriptor[]> {
  parseArgument('path', path, ARGUMENT_SCHEMAS.path);
  return rasterFiles.listDatasets(path);
}

/** The same samples with the orbits of Sentinel-1 `.EOF` files, or of directories of them. */
export async function addOrbits(images: ImagePair, paths: readonly string[]): Promise<ImagePair> {
  parseArgument('images', images, ARGUMENT_SCHEMAS.images);
  parseArgument('paths', paths, ARGUMENT_SCHEMAS.paths);
  const [reference, secondary] = await Promise.all(
    [images.reference, images.secondary].map(async (raster) =>
      metadata.replaceInfo(raster, await applyOrbitFiles(raster.info, paths)),
    ),
  );
  return terrainModel.attachTerrain({ ...images, reference, secondary }, images.terrain);
}

/** The same samples on a DEM or a constant height, which `correlate` and every location then use. */
export async function addTerrain(images: ImagePair, choice: TerrainChoice): Promise<ImagePair> {
  parseArgument('images', images, ARGUMENT_SCHEMAS.images);
  const terrain = await openTerrain(
    parseArgument('choice', choice, ARGUMENT_SCHEMAS.terrainChoice),
    images.reference.info,
  );
  return terrainModel.attachTerrain(images, terrain);
}

/** The same samples with a velocity map, on which `correlate` then centres its searches. */
export async function addPrior(images: ImagePair, paths: readonly string[]): Promise<ImagePair> {
  parseArgument('images', images, ARGUMENT_SCHEMAS.images);
  parseArgument('paths', paths, ARGUMENT_SCHEMAS.paths);
  return { ...images, prior: await openPriorFiles(paths) };
}

/** The latitude, longitude and ellipsoidal height of each pixel; NaN where the terrain has no height. */
export async function locatePixels(
  raster: Raster,
  choice: TerrainChoice,
  pixels: readonly AxisPair[],
) {
  parseArgument('raster', raster, ARGUMENT_SCHEMAS.raster);
  parseArgument('pixels', pixels, ARGUMENT_SCHEMAS.pixels);
  const terrain = await openTerrain(
    parseArgument('choice', choice, ARGUMENT_SCHEMAS.terrainChoice),
    raster.info,
  );
  const positions = await terrainModel.locatePixels(raster.info, terrain, pixels);
  return positions.map(({ latitude, longitude, height }) => ({ latitude, longitude, height }));
}

/** Reads a raster, GeoJSON or a shapefile onto `reference`, for `options.mask` of `correlate`. */
export async function readMask(path: string, reference: Raster): Promise<MaskPart[]> {
  parseArgument('path', path, ARGUMENT_SCHEMAS.path);
  parseArgument('reference', reference, ARGUMENT_SCHEMAS.raster);
  return [(await readMaskFile(createDiskFileSet([path]), reference.info)).part];
}

/** Reads the same formats as stable ground, for `steps.regions`. */
export async function readStableGround(path: string, reference: Raster): Promise<MaskPolygon[]> {
  parseArgument('path', path, ARGUMENT_SCHEMAS.path);
  parseArgument('reference', reference, ARGUMENT_SCHEMAS.raster);
  return (await readRegions(createDiskFileSet([path]), reference.info, 'stable')).regions;
}

/** Opens the results of Driftscope or another program as runs. Maps are sampled in `images`, if given. */
export async function readResults(path: string, images?: ImagePair, params?: Partial<Params>) {
  parseArgument('path', path, ARGUMENT_SCHEMAS.path);
  return readResultRuns(createDiskFileSet([path]), images, params);
}
