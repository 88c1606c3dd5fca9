import { raceWithAbort } from '../../core/async';
import type { Gpu } from '../../gpu/gpu';
import type { ResultBatch } from '../../model/offset-field';
import { IMAGE_ROLES } from '../../model/raster';
import {
  PATCH_FRACTION,
  type Lease,
  type SampleCache,
  type PageRequest,
} from '../sample-cache/sample-cache';
import { Priority } from '../sample-cache/staging';

import { collectBatch, createOutsideBatch } from './collect';
import { readDiagnostics, type WindowDiagnostics } from './inspect-batch';
import type { ThroughputEstimator } from './throughput';
import type { BatchPlan, PlanItem } from './plan';
import { getStoredTile, recordBatch, type BatchContext } from './record-batch';

/** An open device with its cache and throughput estimate. A device loss invalidates all of them. */
export interface Session {
  readonly gpu: Gpu;
  readonly cache: SampleCache;
  readonly throughput: ThroughputEstimator;
}

export interface BatchCallbacks {
  readonly signal?: AbortSignal;
  readonly batchesInFlight?: number;
  onBatch(batch: ResultBatch): void;
  onDetail?(index: number, detail: WindowDiagnostics): void;
}

/** One running and one queued keeps the GPU busy; a third covers the time to record the next. */
const FULL_BATCHES_IN_FLIGHT = 3;
/** Short batches need a deeper queue, or the GPU idles while this thread copies strips. */
const MAX_BATCHES_IN_FLIGHT = 8;
/** Reading further ahead than this gains nothing. */
const READ_AHEAD_BYTES = 768 * 2 ** 20;
const MAX_BATCHES_AHEAD = 64;

interface PendingBatch {
  readonly plan: BatchPlan;
  readonly lease: Lease;
}

interface SubmittedBatch {
  readonly done: Promise<void>;
  readonly work: number;
}

function listPageRequests({ request }: BatchContext, plan: BatchPlan): PageRequest[] {
  return IMAGE_ROLES.flatMap((image) =>
    getStoredTile(plan, image).slots.map(({ rect }) => ({
      raster: request.images[image],
      rect,
      asPatch: plan.readsPatches,
    })),
  );
}

/** Records a batch and waits for its kernels and samples. Gives its work and the function that runs it. */
async function prepareBatch(
  { gpu, throughput }: Session,
  context: BatchContext,
  { plan, lease }: PendingBatch,
  callbacks: BatchCallbacks,
) {
  const { rows } = plan;
  const recorded = recordBatch(context, plan, { rows, pages: lease.pages });
  const { recorder, batch } = recorded;
  const written = recorder.read(batch.results);
  const details = context.isPreview ? readDiagnostics(recorded, rows) : undefined;
  const [compiled] = await Promise.all([gpu.compile(recorder), lease.ready]);
  const run = async () => {
    const finished = gpu.run(recorder, compiled);
    const submittedAt = performance.now();
    await finished;
    if (!context.isPreview) throughput.record(recorder.work, submittedAt);
    if (callbacks.signal?.aborted) return;
    details?.().forEach((detail, index) => callbacks.onDetail?.(index, detail));
    callbacks.onBatch(collectBatch(context.request.params, rows, written.floats()));
  };
  return { run, work: recorder.work };
}

/** Runs a plan with reading, uploading and computing overlapped. */
export async function runBatches(
  session: Session,
  context: BatchContext,
  items: Iterator<PlanItem>,
  callbacks: BatchCallbacks,
): Promise<void> {
  const { cache, throughput } = session;
  const { signal, batchesInFlight } = callbacks;
  const waiting: PendingBatch[] = [];
  const running: SubmittedBatch[] = [];
  const isQueueFull = () => {
    if (batchesInFlight) return running.length >= batchesInFlight;
    const queued = running.reduce((sum, batch) => sum + batch.work, 0);
    // A preview waits for the whole queue, and a software adapter's batches are long.
    const hasEnough = session.gpu.adapter.isSoftware
      ? queued > throughput.workPerBatch / 2
      : running.length >= FULL_BATCHES_IN_FLIGHT && queued > 2 * throughput.workPerBatch;
    return hasEnough || running.length >= MAX_BATCHES_IN_FLIGHT;
  };
  const priority = context.isPreview ? Priority.preview : Priority.run;
  let next: IteratorResult<PlanItem, unknown> | undefined;
  const readAhead = () => {
    const readAheadBytes = Math.min(
      READ_AHEAD_BYTES,
      (1 - PATCH_FRACTION) * cache.budget.cacheBytes,
    );
    // Planning far ahead only delays the first batch, unless there is reading to start.
    while (waiting.length < (cache.isLoading ? MAX_BATCHES_AHEAD : 2)) {
      next ??= items.next();
      if (next.done) return;
      const plan = next.value;
      if (plan.kind === 'outside') callbacks.onBatch(createOutsideBatch(plan.spans));
      else {
        const pageRequests = listPageRequests(context, plan);
        if (waiting.length > 0 && cache.countLeasedBytes(pageRequests, priority) > readAheadBytes)
          return;
        waiting.push({ plan, lease: cache.lease(pageRequests, priority) });
      }
      next = undefined;
    }
  };
  try {
    for (readAhead(); waiting.length > 0; readAhead()) {
      const { lease } = waiting[0];
      const prepared = await raceWithAbort(
        prepareBatch(session, context, waiting[0], callbacks),
        signal,
      );
      while (isQueueFull()) await raceWithAbort(running.shift()!.done, signal);
      waiting.shift();
      const done = prepared.run();
      running.push({ done, work: prepared.work });
      // A rejection is reported later, when the batch is awaited in order.
      done.catch(() => {});
      // The queue keeps order, so the pages may be overwritten as soon as the batch is in it.
      lease.release();
    }
    await raceWithAbort(Promise.all(running.map(({ done }) => done)), signal);
  } finally {
    for (const { lease } of waiting) lease.release();
    // A retry must not receive results that arrive late from this attempt.
    if (!signal?.aborted) await Promise.allSettled(running.map(({ done }) => done));
  }
}
