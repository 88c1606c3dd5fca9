import { computeArea, pair, mapAxes } from '../../core/axes';
import { createRect } from '../../core/rect';
import type { Recorder } from '../../gpu/recorder';
import { IMAGE_ROLES } from '../../model/raster';
import type { CorrelationRequest } from '../request';
import { getGrossOffset, windowCount, getWindowOrigin } from '../../model/window-grid';
import { computeBlockShape, type Capacity } from './capacity';
import { getFullBlock, planBatches } from './plan';
import { recordBatch, type BatchContext } from './record-batch';
import type { Session } from './run-batches';

/** The CPU time of a run, which no GPU shortens: start-up, and delivering each result. */
const START_SECONDS = 0.006;
const SECONDS_PER_WINDOW = 4e-8;

/** The windows of one full batch from the middle of a request, to time the device on. */
export function getTypicalPart(context: BatchContext, capacity: Capacity): CorrelationRequest {
  const { request } = context;
  const { layout } = request;
  if (layout.kind === 'points') return request;
  const count = getFullBlock(context, layout, capacity);
  const first = mapAxes((axis) => (layout.count[axis] - count[axis]) >> 1);
  const index = first.azimuth * layout.count.range + first.range;
  const part = { ...layout, start: getWindowOrigin(layout, index), count };
  return { ...request, layout: part, gross: getGrossOffset(request.gross, index) };
}

/** Recordings like those of a request's batches, with how many of each it would take. */
export function recordTypicalBatches(
  context: BatchContext,
  capacity: Capacity,
): { recorder: Recorder; batchCount: number }[] {
  const { layout } = context.request;
  if (layout.kind === 'grid') {
    const count = getFullBlock(context, layout, capacity);
    const { recorder } = recordBatch(context, computeBlockShape(context, layout, count));
    return [{ recorder, batchCount: computeArea(layout.count) / computeArea(count) }];
  }
  return [...planBatches(context, () => capacity)]
    .filter((item) => item.kind === 'batch')
    .map((plan) => ({ recorder: recordBatch(context, plan).recorder, batchCount: 1 }));
}

function predictReadSeconds(
  { cache }: Session,
  { request: { images, layout } }: BatchContext,
): number {
  const rows = [0, windowCount(layout) - 1].map((index) => getWindowOrigin(layout, index).azimuth);
  const lines = Math.abs(rows[1] - rows[0]) + layout.window.azimuth;
  let unreadBytes = 0;
  for (const raster of IMAGE_ROLES.map((image) => images[image])) {
    unreadBytes += cache.countMissingBytes(
      raster,
      createRect(pair(Math.min(...rows), 0), pair(lines, raster.info.width)),
    );
  }
  return unreadBytes / cache.bytesPerSecond;
}

function predictComputeSeconds(
  { throughput }: Session,
  context: BatchContext,
  capacity: Capacity,
): number {
  const total = recordTypicalBatches(context, capacity).reduce(
    (sum, { recorder, batchCount }) => sum + recorder.work * batchCount,
    0,
  );
  return total / throughput.workPerSecond;
}

/** Whether a full run's lines take at least half as long to read as to compute. */
export function isReadBound(session: Session, context: BatchContext, capacity: Capacity): boolean {
  if (context.isPreview || context.request.layout.kind !== 'grid') return false;
  const reading = predictReadSeconds(session, context);
  return reading > 0 && 2 * reading > predictComputeSeconds(session, context, capacity);
}

/** Reading and computing overlap, so a run takes as long as the slower of the two. */
export function predictRun(session: Session, context: BatchContext, capacity: Capacity): number {
  const slower = Math.max(
    predictComputeSeconds(session, context, capacity),
    predictReadSeconds(session, context),
  );
  return START_SECONDS + SECONDS_PER_WINDOW * windowCount(context.request.layout) + slower;
}
