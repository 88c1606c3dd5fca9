// The inversion of a stack, what is derived from it, and the decomposition of tracks. The worker keeps
// a blob of each pair and the latest time series, so that a request names them and carries no field.
import { mapAxes } from '../../../core/axes';
import type { Plane } from '../../../core/plane';
import { openDataset } from '../../../io/datasets/open';
import { describeProduct } from '../../../io/datasets/product';
import { createBlobFileSet } from '../../../io/sources/blob-files';
import { unpackField, type PackedField } from '../../../io/storage/stored-run';
import {
  exportSeriesCsv,
  exportStack,
  selectStackGeocoding,
} from '../../../io/writers/export-stack';
import { streamGeoTiff } from '../../../io/writers/geotiff';
import { collectFile, type StreamedFile } from '../../../io/writers/output-file';
import {
  createStackProduct,
  type StackProduct,
  type StackRecord,
  type StackUnits,
} from '../../../io/writers/stack-product';
import type { PostprocessOptions } from '../../../model/postprocess-options';
import type { StackField, StackPair } from '../../../model/stack';
import { decomposeTracks } from '../../../pipeline/stack/decompose';
import {
  createPairField,
  invertStack,
  listUsedPairs,
} from '../../../postprocess/stack/invert-stack';
import { summarisePair, type FieldSummary } from '../../../postprocess/stack/stack-tasks';
import { encodePairField, readPairBlob } from '../pair-blob';
import type { Task } from '../protocol';
import { getReaderCount, selectReader } from '../reader-ports';

const MAX_SCALE_CELLS = 4096;

export interface StackRequest extends Omit<StackRecord, 'result' | 'ground'> {
  /** Never used again for other members. */
  readonly id: string;
  readonly dates: readonly string[];
  /** `key` names a run with the post-processing that was applied to it. */
  readonly pairs: readonly (StackPair & { readonly key: string })[];
  readonly regions: PostprocessOptions['regions'];
  readonly units: StackUnits;
}

const cachedPairs = new Map<string, { blob: Blob; summary: FieldSummary }>();
/** That of the pair that was cached last. The pairs of one request have the same windows. */
let ground: StackRecord['ground'];
let latest: { readonly id: string; readonly product: Promise<StackProduct> } | undefined;

/** Frees every pair but `keys`, and returns those of `keys` that must be sent. */
export function listMissingPairs(keys: readonly string[]): string[] {
  const kept = new Set(keys);
  for (const key of cachedPairs.keys()) if (!kept.has(key)) cachedPairs.delete(key);
  return keys.filter((key) => !cachedPairs.has(key));
}

export async function cachePair(input: PackedField & { key: string; steps: PostprocessOptions }) {
  const { key, steps } = input;
  const run = await unpackField(input);
  const field = createPairField(run, steps);
  const summary = summarisePair(field, run.layout, steps.regions);
  cachedPairs.set(key, { blob: encodePairField(field), summary });
  ground = run.ground;
}

export function summarisePairs(keys: readonly string[]): FieldSummary[] {
  return keys.map((key) => cachedPairs.get(key)!.summary);
}

function getProduct(request: StackRequest): Promise<StackProduct> {
  const { id, grid, params, layout, pairs, units } = request;
  async function createProduct() {
    const result = await invertStack({
      ...request,
      zero: units.zero,
      sources: pairs.map(({ key }) => cachedPairs.get(key)!.blob),
      runTask: (task) => selectReader().call('runBlobTask', task, { priority: 'bulk' }),
      threadCount: getReaderCount(),
    });
    const geocode = selectStackGeocoding(grid, ground !== undefined, units.geocode);
    return createStackProduct({ grid, params, layout, ground, result }, { ...units, geocode });
  }
  if (latest?.id !== id) latest = { id, product: createProduct() };
  return latest.product;
}

/** The mean square of an even sample of the cells that have a value. */
function computeMeanSquare({ azimuth, range }: StackField): number {
  let [sum, count] = [0, 0];
  for (
    let index = 0;
    index < azimuth.length;
    index += Math.ceil(azimuth.length / MAX_SCALE_CELLS)
  ) {
    const square = azimuth[index] ** 2 + range[index] ** 2;
    if (square >= 0) [sum, count] = [sum + square, count + 1];
  }
  return sum / count || 0;
}

function computeLengths(components: readonly Float32Array[]): Float32Array {
  return components[0].map((_, index) =>
    Math.sqrt(components.reduce((sum, values) => sum + values[index] ** 2, 0)),
  );
}

/** The length, then each component. */
function listPlanes({ values }: ReturnType<StackProduct['getVelocity']>): Float32Array[] {
  const components = values.map((band) => new Float32Array(band.values));
  return [computeLengths(components), ...components];
}

export async function invertPairs(request: StackRequest) {
  const product = await getProduct(request);
  const { result, components, unit, velocityUnit, withheld } = product;
  const { dates, originIndex, isRegistered, closure, pairCount } = result;
  const velocity = product.getVelocity();
  const meanSquares = result.displacements.map(computeMeanSquare);
  return {
    dates,
    originIndex,
    isRegistered,
    closure,
    pairCount,
    components,
    unit,
    velocityUnit,
    withheld,
    velocity: listPlanes(velocity),
    velocitySigma: closure.map((_, index) =>
      velocity.sigmas.reduce((max, { values }) => Math.max(max, values[index]), 0),
    ),
    maxDisplacement: listPlanes(
      product.getDisplacement(meanSquares.indexOf(Math.max(...meanSquares))),
    ),
  };
}

export async function getDisplacement({
  request,
  dateIndex,
}: {
  request: StackRequest;
  dateIndex: number;
}) {
  return listPlanes((await getProduct(request)).getDisplacement(dateIndex));
}

/** The series of one cell, and each pair's measurement in the same components, less any misregistration. */
export async function getCellSeries({ request, cell }: { request: StackRequest; cell: number }) {
  const product = await getProduct(request);
  const { result } = product;
  const fields = await Promise.all(
    request.pairs.map(({ key }) => readPairBlob(cachedPairs.get(key)!.blob, cell, 1)),
  );
  const usedMask = listUsedPairs(result, fields);
  const pairs = request.pairs.map(({ reference, secondary }, index) => {
    const [from, to] = [reference, secondary].map((date) => result.dates[date].misregistration);
    const offset = mapAxes(
      (axis) => fields[index][axis][0] - (result.isRegistered ? to[axis] - from[axis] : 0),
    );
    return {
      reference,
      secondary,
      isUsed: usedMask[index],
      values: product.convertOffset(cell, offset),
    };
  });
  return { dates: product.getSeries(cell), pairs };
}

async function collectAsFile(streamed: StreamedFile): Promise<File> {
  const { name, bytes } = await collectFile(streamed);
  return new File([bytes], name);
}

/** All files of the stack, or the one called `name`. */
export async function exportStackFiles({
  request,
  name,
}: {
  request: StackRequest;
  name?: string;
}): Promise<File[]> {
  const files = [];
  for (const file of await exportStack(await getProduct(request)))
    if (file.name === (name ?? file.name)) files.push(await collectAsFile(file));
  return files;
}

export async function exportSeries({
  request,
  points,
}: {
  request: StackRequest;
  points: Parameters<typeof exportSeriesCsv>[1];
}): Promise<File> {
  const { name, bytes } = exportSeriesCsv(await getProduct(request), points);
  return new File([bytes], name);
}

async function openTrack(file: File) {
  const { files, datasets } = await describeProduct(createBlobFileSet([{ path: file.name, file }]));
  return {
    name: file.name,
    bands: await Promise.all(datasets.map((plan) => openDataset(files, plan))),
  };
}

/** The GeoTIFF of east, north and up, with those three bands for display. */
export async function decomposeFiles(files: readonly File[], task: Task) {
  const { raster, notes } = await decomposeTracks(await Promise.all(files.map(openTrack)));
  const components = [];
  for (const band of raster.bands.slice(0, 3)) {
    const plane: Plane = {
      height: raster.size.azimuth,
      width: raster.size.range,
      values: new Float32Array(await band.readPlane(0)),
    };
    task.transfer(plane.values.buffer);
    components.push({ name: band.name, unit: band.unit, plane });
  }
  return { notes, components, file: await collectAsFile(streamGeoTiff('decomposition', raster)) };
}
