import { raceWithAbort } from '../core/async';
import { AXES, type AxisPair } from '../core/axes';
import { GpuError, InputError, getErrorMessage } from '../core/errors';
import type { Plane } from '../core/plane';
import type { Rect } from '../core/rect';
import type { AdapterSummary, DeviceOptions } from '../gpu/adapter';
import { DeviceLostError, OutOfMemoryError } from '../gpu/errors';
import { Gpu } from '../gpu/gpu';
import { listBurstRasters } from '../model/bursts';
import type { ImagePair, Raster } from '../model/raster';
import type { Warp } from '../model/warp';
import { isAliased, selectMethod } from './band-limit';
import type { Capacity } from './scheduler/capacity';
import type { WindowDiagnostics } from './scheduler/inspect-batch';
import { ThroughputEstimator } from './scheduler/throughput';
import { planBatches } from './scheduler/plan';
import { isReadBound, predictRun, getTypicalPart, recordTypicalBatches } from './scheduler/predict';
import { preloadImages } from './scheduler/preload';
import type { BatchContext } from './scheduler/record-batch';
import { runBatches, type Session } from './scheduler/run-batches';
import type { Inspection } from './inspection';
import { formInterferogram, type CellTile, type InterferogramSource } from './interferogram';
import { flagMaskedWindows } from './masking';
import type { Method } from './methods/method';
import { gatherBatches, type CorrelationRequest, type RunOptions } from './request';
import { copyIndexRuns, resultAt, Status, type OffsetField } from '../model/offset-field';
import {
  checkBudget,
  divideBudget,
  getDefaultBudget,
  MIN_MEMORY_BUDGET,
} from './sample-cache/memory-budget';
import { multilook } from './sample-cache/multilook';
import { getMaxTilePixels, resample } from './sample-cache/resample';
import { SampleCache } from './sample-cache/sample-cache';
import { getGrossOffset, windowCount, getWindowOrigin } from '../model/window-grid';

export interface EngineOptions extends DeviceOptions {
  /** All the GPU memory that the engine may hold. Images beyond it are streamed. */
  readonly memoryBudgetBytes?: number;
  /** The pages that are read at once, at most `READS_IN_FLIGHT`. */
  readonly readsInFlight?: number;
}

/** The run fails after this many device losses with no window finished in between. */
const MAX_DEVICE_LOSSES = 3;

function checkRequest({ params, layout, gross }: CorrelationRequest): void {
  if (AXES.some((axis) => layout.window[axis] !== params.window[axis])) {
    const [actual, expected] = [layout, params].map(
      ({ window }) => `${window.azimuth} x ${window.range}`,
    );
    throw new InputError(`layout.window (${actual}) differs from params.window (${expected}).`);
  }
  const expectedLength = 2 * windowCount(layout);
  if (gross instanceof Int32Array && gross.length !== expectedLength) {
    throw new InputError(
      `gross.length (${gross.length}) differs from twice the window count (${expectedLength}).`,
    );
  }
}

function resolveMethod(
  { images, params, masks }: CorrelationRequest,
  signal?: AbortSignal,
): Promise<Method> {
  return raceWithAbort(selectMethod(images, params.method, masks), signal);
}

/** Correlates windows on one GPU, and recovers from device loss and failed allocations. */
export class Engine {
  private reopening?: Promise<void>;
  private isDestroyed = false;

  constructor(
    private session: Session,
    private readonly options: EngineOptions,
    private budgetBytes: number,
  ) {}

  get adapter(): AdapterSummary {
    return this.session.gpu.adapter;
  }

  /** The largest tile to pass to `resample` or `formInterferogram`. */
  get maxTilePixels(): number {
    return getMaxTilePixels(this.session);
  }

  correlate(request: CorrelationRequest, options: RunOptions = {}): Promise<OffsetField> {
    return gatherBatches(windowCount(request.layout), options, (all) => this.run(request, all));
  }

  /** Passes the results to `onBatch` and keeps no copy of them. */
  stream(request: CorrelationRequest, options: RunOptions): Promise<void> {
    return this.run(request, options);
  }

  /** Correlates a few windows with their intermediates. Its reads take priority over a full run's. */
  async inspect(
    request: CorrelationRequest,
    { signal }: Pick<RunOptions, 'signal'> = {},
  ): Promise<Inspection[]> {
    const details = new Map<number, WindowDiagnostics>();
    const count = windowCount(request.layout);
    const results = await gatherBatches(count, { signal }, (all) =>
      this.run(request, all, details),
    );
    return Array.from({ length: count }, (_, index) => ({
      origin: getWindowOrigin(request.layout, index),
      gross: getGrossOffset(request.gross, index),
      result: resultAt(results, index),
      detail: details.get(index),
    }));
  }

  /** How long `correlate` would take now. If nothing has been timed yet, it times one batch. */
  async predictSeconds(
    request: CorrelationRequest,
    { signal }: Pick<RunOptions, 'signal'> = {},
  ): Promise<number> {
    const work = this.createBatchContext(request, await resolveMethod(request, signal), false);
    const { throughput } = this.session;
    if (!throughput.isMeasured) {
      await throughput.calibrate(() => {
        const part = getTypicalPart(work, this.getCapacity());
        return () => this.stream(part, { signal });
      });
    }
    return predictRun(this.session, work, this.getCapacity());
  }

  /** Compiles the kernels of a run that may follow, so that its first results come sooner. */
  async warmUp(request: CorrelationRequest): Promise<void> {
    const work = this.createBatchContext(request, await resolveMethod(request), false);
    const recordings = recordTypicalBatches(work, this.getCapacity());
    await this.withGpu((gpu) =>
      Promise.all(recordings.map(({ recorder }) => gpu.compile(recorder))),
    );
  }

  /** Uploads as much of a pair as fits in the free part of the memory budget. */
  async preload(images: ImagePair, signal?: AbortSignal): Promise<void> {
    await raceWithAbort(
      Promise.all([isAliased(images.reference), isAliased(images.secondary)]),
      signal,
    );
    return this.runWithRecovery(({ cache }) => preloadImages(cache, images, signal));
  }

  /** An image's amplitudes, averaged over blocks of `looks`. */
  multilook(raster: Raster, looks: AxisPair, signal?: AbortSignal): Promise<Plane> {
    return this.runWithRecovery((session) => multilook(session, raster, looks, signal));
  }

  /** `rect` of the target grid of `warp`, as (real, imaginary) pairs. */
  resample(raster: Raster, warp: Warp, rect: Rect, signal?: AbortSignal): Promise<Float32Array> {
    return this.runWithRecovery((session) => resample(session, raster, warp, rect, signal));
  }

  formInterferogram(source: InterferogramSource, tile: CellTile, signal?: AbortSignal) {
    return this.runWithRecovery((session) => formInterferogram(session, source, tile, signal));
  }

  /** Runs other kernels on the device. `work` is repeated after a device loss. */
  withGpu<T>(work: (gpu: Gpu) => Promise<T>): Promise<T> {
    return this.runWithRecovery(({ gpu }) => work(gpu));
  }

  /** Frees an image's samples. They are kept by the identity of the Raster object. */
  forget(raster: Raster): void {
    for (const each of [raster, ...listBurstRasters(raster)]) this.session.cache.forget(each);
  }

  setMemoryBudget(bytes: number): void {
    if (bytes === this.budgetBytes) return;
    this.session.cache.resize(divideBudget(bytes));
    this.session.gpu.releaseMemory();
    this.budgetBytes = bytes;
  }

  getMemoryInUse(): number {
    return this.session.cache.bytes + this.session.gpu.workingBytes;
  }

  destroy(): void {
    this.isDestroyed = true;
    this.session.gpu.destroy();
  }

  private createBatchContext(
    request: CorrelationRequest,
    method: Method,
    isPreview: boolean,
  ): BatchContext {
    checkRequest(request);
    return {
      request,
      isPreview,
      method,
      limits: this.session.gpu.limits,
      isCpu: this.session.gpu.isCpu,
      scratchBytes: this.session.cache.budget.scratchBytes,
    };
  }

  private getCapacity({ batchShape }: RunOptions = {}): Capacity {
    return {
      ...this.session.cache.budget,
      ...this.session.throughput.capacity,
      maxWindows: batchShape,
    };
  }

  private async run(
    request: CorrelationRequest,
    options: RunOptions,
    details?: Map<number, WindowDiagnostics>,
  ): Promise<void> {
    options.signal?.throwIfAborted();
    const method = await resolveMethod(request, options.signal);
    const total = windowCount(request.layout);
    const status = new Uint8Array(total).fill(Status.pending);
    let done = 0;
    const attempt = (session: Session) => {
      const work = this.createBatchContext(request, method, details !== undefined);
      const isReading = isReadBound(session, work, this.getCapacity(options));
      const capacity = () => ({ ...this.getCapacity(options), isReadBound: isReading });
      return runBatches(session, work, planBatches(work, capacity, done > 0 ? status : undefined), {
        ...options,
        onDetail: (index, detail) => details?.set(index, detail),
        onBatch: (batch) => {
          if (request.masks) flagMaskedWindows(batch, request.layout, request.masks.reference);
          copyIndexRuns(status, batch.results.status, batch.runs);
          done += batch.results.status.length;
          options.onBatch?.(batch);
          options.onProgress?.({ done, total });
        },
      });
    };
    await this.runWithRecovery(attempt, () => done);
  }

  private async runWithRecovery<T>(
    attempt: (session: Session) => Promise<T>,
    progress = () => 0,
  ): Promise<T> {
    for (let losses = 0; ;) {
      if (this.session.gpu.isLost && !this.isDestroyed) await this.reopen();
      if (this.isDestroyed) throw new GpuError('The engine has been destroyed.');
      const { session, budgetBytes } = this;
      const before = progress();
      try {
        return await attempt(session);
      } catch (error) {
        // Losing the device also unmaps the buffers being read into, which fails in many ways.
        if (error instanceof DeviceLostError || session.gpu.isLost) {
          session.gpu.destroy();
          losses = progress() > before ? 1 : losses + 1;
          if (losses < MAX_DEVICE_LOSSES) continue;
          throw new GpuError(
            `The GPU device was lost ${losses} times in a row: ${getErrorMessage(error)}`,
            { cause: error },
          );
        }
        if (!(error instanceof OutOfMemoryError) || budgetBytes === MIN_MEMORY_BUDGET) throw error;
        this.setMemoryBudget(
          Math.min(this.budgetBytes, Math.max(MIN_MEMORY_BUDGET, budgetBytes / 2)),
        );
      }
    }
  }

  private reopen(): Promise<void> {
    const { webgpu } = this.session.gpu;
    return (this.reopening ??= Gpu.open(webgpu, this.options)
      .then((gpu) => {
        this.session = createSession(gpu, this.budgetBytes, this.options);
        if (this.isDestroyed) gpu.destroy();
      })
      .catch((cause: unknown) => {
        // After its GPU process has crashed a few times, Chrome offers no adapter until it restarts.
        throw new GpuError(
          'The GPU device was lost and could not be opened again. Restart the browser or program.',
          { cause },
        );
      })
      .finally(() => (this.reopening = undefined)));
  }
}

function createSession(gpu: Gpu, budgetBytes: number, { readsInFlight }: EngineOptions): Session {
  return {
    gpu,
    cache: new SampleCache(gpu.device, divideBudget(budgetBytes), readsInFlight),
    throughput: new ThroughputEstimator(gpu.adapter),
  };
}

export async function createEngine(webgpu: GPU, options: EngineOptions = {}): Promise<Engine> {
  if (options.memoryBudgetBytes !== undefined) checkBudget(options.memoryBudgetBytes);
  const gpu = await Gpu.open(webgpu, options);
  const { memoryBudgetBytes = getDefaultBudget(gpu.adapter) } = options;
  return new Engine(createSession(gpu, memoryBudgetBytes, options), options, memoryBudgetBytes);
}
