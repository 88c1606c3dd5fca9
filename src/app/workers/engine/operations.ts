// The operations of the worker that owns the GPU. Every export can be called from the main thread.
import {
  ZERO,
  computeArea,
  mapAxes,
  pair as createAxisPair,
  type AxisPair,
} from '../../../core/axes';
import { InputError } from '../../../core/errors';
import type { Plane } from '../../../core/plane';
import type { Rect } from '../../../core/rect';
import { getAliasingWarning } from '../../../engine/band-limit';
import { computeChipSpectrum, type ChipSpectrum } from '../../../engine/chip-spectrum';
import { createEngine, type Engine } from '../../../engine/engine';
import type { Progress } from '../../../engine/request';
import { smoothField, type WeightedOffsets } from '../../../engine/smooth-field';
import {
  createPendingField,
  type OffsetField,
  type ResultBatch,
} from '../../../model/offset-field';
import type { Params } from '../../../model/parameter-table';
import { createBlobFileSet } from '../../../io/sources/blob-files';
import type { Prior } from '../../../model/prior';
import { getBounds, type ImagePair } from '../../../model/raster';
import type { RunField } from '../../../model/run';
import { planLayout, type RunConfig } from '../../../model/run-config';
import { createPoints, windowCount, type WindowGrid } from '../../../model/window-grid';
import { measureDisagreement, type ForwardRun } from '../../../pipeline/backward-check';
import type { OffsetGrid } from '../../../model/offset-grid';
import { createFlattenedError } from '../../../pipeline/coregistration/parts';
import {
  checkResampling,
  resampleSecondary,
  type Correction,
} from '../../../pipeline/coregistration/resample-secondary';
import { computeInterferogramView } from '../../../pipeline/coregistration/view-interferogram';
import type { ViewRequest } from '../../../pipeline/coregistration/view-plan';
import { findBulkShift } from '../../../pipeline/gross/bulk-shift';
import { detectRawPair } from '../../../pipeline/gross/detect-raw-pair';
import { createInitialMasks } from '../../../pipeline/pair-masks';
import { correlateWindows, inspectWindows, planRun, streamPlan } from '../../../pipeline/run-pair';
import { runStackPair } from '../../../pipeline/stack/run-stack-pair';
import { resampleAmplitude } from '../../../pipeline/tuning/align-chip';
import { planPatchGrid } from '../../../pipeline/tuning/patch-grid';
import { suggestParams } from '../../../pipeline/tuning/suggest';
import { runSweep } from '../../../pipeline/tuning/sweep';
import type { SweepParameter } from '../../../pipeline/tuning/sweep-parameters';
import {
  computeAmplitude,
  createView,
  findSurfaceCell,
  type WindowView,
} from '../../../pipeline/tuning/window-view';
import { createRasters } from '../../../simulate/rasters';
import { simulatePair } from '../../../simulate/simulate';
import type { ImageHandle, PairHandle, PriorSource } from '../image-handle';
import type { Task } from '../protocol';
import { loadTerrain } from '../terrain-source';
import { RemoteRaster } from './remote-raster';

export { connectReader } from '../reader-ports';

interface PairRequest {
  readonly pair: PairHandle;
  readonly config: RunConfig;
}

let engine: Promise<Engine> | undefined;

/** The one engine of the page. */
function getEngine(): Promise<Engine> {
  return (engine ??= createEngine(navigator.gpu));
}

/** One object per image: the engine caches samples by its identity. */
const rasters = new Map<number, RemoteRaster>();

function getRaster(handle: ImageHandle): RemoteRaster {
  const raster = rasters.get(handle.id) ?? new RemoteRaster(handle);
  raster.handle = handle;
  rasters.set(handle.id, raster);
  return raster;
}

function getImages({ reference, secondary }: PairHandle): ImagePair {
  return { reference: getRaster(reference), secondary: getRaster(secondary) };
}

let latestPrior: { id: number; opened: Promise<Prior> } | undefined;

async function loadPrior({ id, names, files }: PriorSource): Promise<Prior> {
  if (files.length < names.length)
    throw new InputError(
      `The prior ${names.join(', ')} is not open. Choose it again under Region and gross offsets, or remove it.`,
    );
  const { openPrior } = await import('../../../io/prior/open-prior');
  if (latestPrior?.id !== id) latestPrior = { id, opened: openPrior(createBlobFileSet(files)) };
  return latestPrior.opened;
}

async function loadImages(pair: PairHandle): Promise<ImagePair> {
  return {
    ...getImages(pair),
    terrain: await loadTerrain(pair.terrain),
    prior: pair.prior && (await loadPrior(pair.prior)),
  };
}

export async function closeImage(id: number): Promise<void> {
  const raster = rasters.get(id);
  rasters.delete(id);
  if (raster) (await getEngine()).forget(raster);
}

/** Applies the user's memory budget, if there is one, and returns the adapter and its memory in use. */
export async function configureDevice({ budgetBytes }: { budgetBytes?: number }) {
  const engine = await getEngine();
  if (budgetBytes !== undefined) engine.setMemoryBudget(budgetBytes);
  const { name, vendor, isSoftware } = engine.adapter;
  return { adapter: { name, vendor, isSoftware }, bytesInUse: engine.getMemoryInUse() };
}

export async function preload(pair: PairHandle, { signal }: Task): Promise<void> {
  await (await getEngine()).preload(getImages(pair), signal);
}

export async function warmUp({ pair, config }: PairRequest): Promise<void> {
  const layout = planLayout(config, pair.reference.info);
  await (
    await getEngine()
  ).warmUp({ images: getImages(pair), params: config.params, layout, gross: ZERO });
}

const WARM_UP_SCENE_PX = 128;

/** Compiles the kernels of a preview with `params` on a small scene, while a sample is simulated. */
export async function warmUpPreview(params: Params): Promise<void> {
  const size = createAxisPair(WARM_UP_SCENE_PX);
  const [engine, images] = [await getEngine(), createRasters(simulatePair({ size }))];
  const layout = createPoints([createAxisPair(WARM_UP_SCENE_PX / 2)], params.window);
  await inspectWindows(engine, images, { params }, layout).finally(() => {
    engine.forget(images.reference);
    engine.forget(images.secondary);
  });
}

/** Settles when the latest preview has. */
let latestPreview: Promise<unknown> = Promise.resolve();

/** Starts after the preview, whose reads, kernels and submissions it would delay. */
export async function checkBulkShift(
  { mask, ...pair }: PairHandle & Pick<RunConfig, 'mask'>,
  { signal }: Task,
) {
  await latestPreview;
  const [engine, images] = [await getEngine(), getImages(pair)];
  // The terrain's own query reports why it cannot be loaded.
  const terrain = await loadTerrain(pair.terrain).catch(() => undefined);
  if (terrain && (await detectRawPair(engine, { ...images, terrain }, signal))) return undefined;
  return findBulkShift(engine, images, signal, mask);
}

export function checkAliasing(
  request: { pair: PairHandle; method: Params['method'] } & Pick<RunConfig, 'mask'>,
) {
  const images = getImages(request.pair);
  return getAliasingWarning(images, request.method, createInitialMasks(images, request.mask));
}

/** Sixteen of the largest windows, with all their intermediates, would take a gigabyte. */
const MAX_PREVIEW_BATCH_PIXELS = 4e6;

type PreviewRequest = PairRequest & { readonly centres: readonly AxisPair[] };

export function computePreview(request: PreviewRequest, task: Task): Promise<WindowView[]> {
  const views = computeViews(request, task);
  latestPreview = views.catch(() => {});
  return views;
}

async function computeViews(
  { pair, config, centres }: PreviewRequest,
  task: Task,
): Promise<WindowView[]> {
  const [engine, images] = [await getEngine(), await loadImages(pair)];
  const { window, search } = config.params;
  const searched = computeArea(mapAxes((axis) => window[axis] + 2 * search[axis]));
  const batchSize = Math.ceil(MAX_PREVIEW_BATCH_PIXELS / searched);
  const views = [];
  for (let first = 0; first < centres.length; first += batchSize) {
    const layout = createPoints(centres.slice(first, first + batchSize), window);
    const inspections = await inspectWindows(engine, images, config, layout, {
      signal: task.signal,
    });
    views.push(...inspections.map(createView));
  }
  for (const { pictures } of views) {
    if (pictures) task.transfer(pictures.reference.values.buffer, pictures.secondary.values.buffer);
  }
  return views;
}

export interface DiagnosticsResult {
  readonly spectra: Readonly<Record<'reference' | 'secondary', ChipSpectrum>>;
  /** The reference chip, and the secondary moved back by the offset, if there is one. */
  readonly flicker?: readonly [Plane, Plane];
}

/** What the inspector shows of one window only on request. */
export async function computeDiagnostics(
  { pair, config, centre }: PairRequest & { centre: AxisPair },
  { signal }: Task,
): Promise<DiagnosticsResult | undefined> {
  const engine = await getEngine();
  const { window } = config.params;
  const layout = createPoints([centre], window);
  const [{ result, detail }] = await inspectWindows(
    engine,
    await loadImages(pair),
    config,
    layout,
    {
      signal,
    },
  );
  if (!detail) return undefined;
  const [reference, secondary] = await engine.withGpu((gpu) =>
    Promise.all([
      computeChipSpectrum(gpu, detail.reference),
      computeChipSpectrum(gpu, detail.secondary),
    ]),
  );
  const start = findSurfaceCell(detail.surface, result);
  return {
    spectra: { reference, secondary },
    flicker: Number.isNaN(result.azimuth)
      ? undefined
      : [
          computeAmplitude(detail.reference),
          detail.adaptation
            ? computeAmplitude(detail.adaptation.warpedSecondary)
            : resampleAmplitude(detail.secondary, start, window),
        ],
  };
}

const MAX_PATCH_WINDOWS = 1600;
const MAX_SOFTWARE_PATCH_WINDOWS = 200;

/** Correlates a coarse grid over the part of the reference that is in view. */
export async function correlatePatch(
  { pair, config, view }: PairRequest & { view: Rect },
  { signal }: Task,
) {
  const engine = await getEngine();
  const maxCount = engine.adapter.isSoftware ? MAX_SOFTWARE_PATCH_WINDOWS : MAX_PATCH_WINDOWS;
  const layout = planPatchGrid(getBounds(pair.reference.info), view, config.params, maxCount);
  return layout && correlateWindows(engine, await loadImages(pair), config, layout, { signal });
}

export async function computeSuggestion({ pair, config }: PairRequest, { signal }: Task) {
  return suggestParams({
    engine: await getEngine(),
    images: await loadImages(pair),
    config,
    signal,
  });
}

/** Emits the fraction of the values that have been tried. */
export async function computeSweep(
  { pair, config, subject }: PairRequest & { subject: SweepParameter },
  task: Task<number>,
) {
  const context = {
    engine: await getEngine(),
    images: await loadImages(pair),
    config,
    signal: task.signal,
  };
  return runSweep(context, subject, (fraction) => task.emit(fraction));
}

export type RunUpdate =
  | { readonly type: 'planned'; readonly config: RunConfig; readonly field: RunField }
  | { readonly type: 'batch'; readonly batch: ResultBatch };

function listBuffers(results: OffsetField): ArrayBufferLike[] {
  return [...new Set(Object.values(results).map(({ buffer }) => buffer))];
}

/** Sends an empty field, then the batches that fill it. */
export async function streamRun(
  { pair, config }: PairRequest,
  task: Task<RunUpdate>,
): Promise<void> {
  const [engine, images] = [await getEngine(), await loadImages(pair)];
  const { signal } = task;
  const { config: resolved, plan } = await planRun(engine, images, config, signal);
  const { layout, gross, givenGross, geometric, prior, ground } = plan;
  let isPlanPending = true;
  const sendPlan = () => {
    if (!isPlanPending) return;
    isPlanPending = false;
    // Made here because filling millions of cells would block the main thread.
    const results = createPendingField(windowCount(layout));
    task.emit(
      {
        type: 'planned',
        config: resolved,
        field: { layout, gross, givenGross, geometric, prior, ground, results },
      },
      listBuffers(results),
    );
  };
  // The GPU and the readers get their work first.
  setTimeout(sendPlan);
  await streamPlan(engine, images, plan, {
    signal,
    onBatch(batch) {
      sendPlan();
      task.emit({ type: 'batch', batch }, listBuffers(batch.results));
    },
  }).finally(() => (isPlanPending = false));
}

/** Measures one pair of a stack at the windows of `grid`. */
export async function measureStackPair(
  { pair, grid, config }: PairRequest & { readonly grid: ImageHandle },
  task: Task<Progress>,
): Promise<RunField> {
  const images = { ...(await loadImages(pair)), grid: getRaster(grid) };
  const options = { signal: task.signal, onProgress: (progress: Progress) => task.emit(progress) };
  const run = await runStackPair(await getEngine(), images, config, options);
  const { layout, gross, givenGross, geometric, prior, ground, results } = run;
  task.transfer(...listBuffers(results));
  return { layout, gross, givenGross, geometric, prior, ground, results };
}

export async function checkBackward(
  { pair, forward }: { pair: PairHandle; forward: ForwardRun },
  task: Task<Progress>,
): Promise<Float32Array> {
  const options = { signal: task.signal, onProgress: (progress: Progress) => task.emit(progress) };
  return measureDisagreement(await getEngine(), await loadImages(pair), forward, options);
}

async function loadPhasePair(pair: PairHandle): Promise<ImagePair> {
  for (const handle of [pair.reference, pair.secondary])
    if (await getRaster(handle).hasBaseband()) throw createFlattenedError(handle.info);
  return { ...getImages(pair), terrain: await loadTerrain(pair.terrain) };
}

export async function computeInterferogram(
  { pair, offsets, view }: { pair: PairHandle; offsets: OffsetGrid; view: ViewRequest },
  { signal }: Task,
) {
  return computeInterferogramView(
    await getEngine(),
    await loadPhasePair(pair),
    offsets,
    view,
    signal,
  );
}

interface ResampleRequest {
  readonly pair: PairHandle;
  readonly correction: Correction;
  /** Must be empty. */
  readonly directory: FileSystemDirectoryHandle;
  readonly fileName: string;
}

/** A file gets its contents only when it is closed, and the sidecars come last. Returns what was assumed. */
export async function writeResampled(
  { pair, correction, directory, fileName }: ResampleRequest,
  task: Task<Progress>,
) {
  const images = await loadPhasePair(pair);
  const options = { signal: task.signal, onProgress: (progress: Progress) => task.emit(progress) };
  const files = await resampleSecondary(await getEngine(), images, fileName, correction, options);
  for (const { name, bytes } of files) {
    const writable = await (await directory.getFileHandle(name, { create: true })).createWritable();
    try {
      for await (const chunk of bytes instanceof Uint8Array ? [bytes] : bytes)
        await writable.write(chunk);
      await writable.close();
    } catch (error) {
      await writable.abort();
      await directory.removeEntry(name);
      throw error;
    }
  }
  return checkResampling(images);
}

interface SmoothRequest {
  readonly grid: WindowGrid;
  readonly offsets: WeightedOffsets;
  readonly flags: Uint8Array;
}

export async function computeSmoothField({ grid, offsets, flags }: SmoothRequest, task: Task) {
  const engine = await getEngine();
  const values = await engine.withGpu((gpu) => smoothField(gpu, grid, offsets, flags));
  task.transfer(values.azimuth.buffer, values.range.buffer);
  return values;
}
