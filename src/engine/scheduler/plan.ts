import { pair } from '../../core/axes';
import { InputError } from '../../core/errors';
import { formatBytes } from '../../core/format';
import type { Rect } from '../../core/rect';
import type { ImageRole } from '../../model/raster';
import { planSourceTile } from '../sample-cache/resample';
import { planTile } from '../sample-cache/tile-plan';
import { windowCount, type WindowGrid } from '../../model/window-grid';
import {
  arePatchesFaster,
  computeBlockSize,
  computeBlockShape,
  fitsOnDevice,
  getMaxBindingBytes,
  canFitStrips,
  type Capacity,
} from './capacity';
import {
  countWindows,
  hasConstantGross,
  getOriginSpan,
  positionWindows,
  getRowExtent,
  findSharedGrid,
  sliceRow,
  getColumnStep,
  type Span,
  type WindowRow,
} from './placement';
import { planSources, recordBatch, type BatchShape, type BatchContext } from './record-batch';

export interface BatchPlan extends BatchShape {
  readonly kind: 'batch';
  readonly rows: readonly WindowRow[];
  /** Reads only its tiles' rectangles, not the whole lines that they lie on. */
  readonly readsPatches: boolean;
}

export type PlanItem = BatchPlan | { readonly kind: 'outside'; readonly spans: readonly Span[] };

/** Whole lines, just the tiles' rectangles, or whichever is faster for each batch. */
type ReadStrategy = 'strips' | 'patches' | 'quicker';

/** Scattered windows are split down the image until they span no more, so files are read in order. */
const MAX_SPAN_ROWS = 2048;
/** A new shape reallocates, so blocks are resized only once the throughput changes by this factor. */
const REPLAN_RATIO = 2;

/** Whole lines read fastest, unless few of their samples are needed or they do not fit. */
function readsStrips(context: BatchContext, capacity: Capacity): boolean {
  const { layout, images } = context.request;
  if (context.isPreview || layout.kind === 'points') return !context.isPreview;
  const oneRow = computeBlockShape(context, layout, pair(1, layout.count.range));
  return (
    4 * oneRow.tiles.reference.size.range >= images.reference.info.width &&
    canFitStrips(context, oneRow, capacity)
  );
}

/** The rows and columns of windows in a full batch of a grid. */
export function getFullBlock(context: BatchContext, grid: WindowGrid, capacity: Capacity) {
  return computeBlockSize(context, grid, capacity, readsStrips(context, capacity));
}

function hasThroughputChanged({ maxWork: before }: Capacity, { maxWork: now }: Capacity): boolean {
  return Math.max(now / before, before / now) > REPLAN_RATIO;
}

/** Blocks in bands from the top down, each with the capacity that it was sized for. */
function* splitIntoBlocks(
  context: BatchContext,
  grid: WindowGrid,
  getCapacity: () => Capacity,
): Generator<[Rect, Capacity]> {
  let capacity = getCapacity();
  let block = getFullBlock(context, grid, capacity);
  for (let row = 0, height; row < grid.count.azimuth; row += height) {
    const rowsLeft = grid.count.azimuth - row;
    if (hasThroughputChanged(capacity, getCapacity())) {
      capacity = getCapacity();
      block = getFullBlock(context, { ...grid, count: pair(rowsLeft, grid.count.range) }, capacity);
    }
    height = Math.min(block.azimuth, rowsLeft);
    for (let column = 0; column < grid.count.range; column += block.range) {
      const width = Math.min(block.range, grid.count.range - column);
      yield [{ row, column, height, width }, capacity];
    }
  }
}

function getBatchShape({ request, method }: BatchContext, rows: readonly WindowRow[]): BatchShape {
  const planImageTile = (image: ImageRole) =>
    planTile(
      rows.map((row) => getRowExtent(request, image, row)),
      method.getHalo(request.params),
      method.alignment,
    );
  const tiles = { reference: planImageTile('reference'), secondary: planImageTile('secondary') };
  // Cells are addressed from the first window, which needs each tile in one piece.
  const isWhole = tiles.reference.slots.length === 1 && tiles.secondary.slots.length === 1;
  return {
    windowCount: countWindows(rows),
    grid: isWhole ? findSharedGrid(request.layout, rows) : undefined,
    tiles,
    sources: planSources(request, (warp, image) =>
      planSourceTile(warp, request.images[image].info, tiles[image]),
    ),
  };
}

function splitInHalf(
  rows: readonly WindowRow[],
  step: number,
  prefersRows: boolean,
): WindowRow[][] {
  const span = getOriginSpan(rows, step);
  if (span.height > 0 && (prefersRows || span.height > Math.min(span.width, MAX_SPAN_ROWS))) {
    const isUpper = ({ origin }: WindowRow) => origin.azimuth < span.row + span.height / 2;
    return [rows.filter(isUpper), rows.filter((row) => !isUpper(row))];
  }
  if (span.width === 0) return [rows.slice(0, rows.length >> 1), rows.slice(rows.length >> 1)];
  const [left, right]: WindowRow[][] = [[], []];
  for (const row of rows) {
    const before = Math.ceil((span.column + span.width / 2 - row.origin.range) / Math.max(1, step));
    if (before >= row.length) left.push(row);
    else if (before <= 0) right.push(row);
    else {
      left.push(sliceRow(row, 0, before, step));
      right.push(sliceRow(row, before, row.length, step));
    }
  }
  return [left, right];
}

/** One window runs even past the budgets, as long as the device can bind its buffers. */
function assertBindable(context: BatchContext, shape: BatchShape): void {
  const requiredBytes = recordBatch(context, shape).recorder.largestBytes;
  const maxBytes = getMaxBindingBytes(context.limits);
  if (requiredBytes <= maxBytes) return;
  throw new InputError(
    `One window needs a buffer of ${formatBytes(requiredBytes)}, and this GPU allows ${formatBytes(maxBytes)}. ` +
      'Choose a smaller window, search or raw oversampling.',
  );
}

function* splitToFit(
  context: BatchContext,
  rows: readonly WindowRow[],
  capacity: Capacity,
  reading: ReadStrategy,
): Generator<BatchPlan> {
  const { layout } = context.request;
  const shape = getBatchShape(context, rows);
  const step = getColumnStep(layout);
  const prefersPatches =
    reading === 'patches' || (reading === 'quicker' && arePatchesFaster(context, shape, capacity));
  const exceedsCache = !prefersPatches && !canFitStrips(context, shape, capacity);
  const isTooTall = exceedsCache && getOriginSpan(rows, step).height > 0;
  // A grid with one gross offset is at most one block, which was sized to fit.
  const isSized = shape.grid !== undefined && hasConstantGross(context.request);
  const fitsBatch = () => isSized || fitsOnDevice(context, shape, capacity);
  if (shape.windowCount === 1) {
    assertBindable(context, shape);
  } else if (isTooTall || !fitsBatch()) {
    // Strips that the cache holds serve both halves, which neither would see on its own.
    const splitStrategy = prefersPatches || exceedsCache ? reading : 'strips';
    for (const half of splitInHalf(rows, step, isTooTall))
      yield* splitToFit(context, half, capacity, splitStrategy);
    return;
  }
  yield { kind: 'batch', ...shape, rows, readsPatches: prefersPatches || exceedsCache };
}

/** Cuts a request into batches, from the top of the image down. Given `status`, only its pending windows. */
export function* planBatches(
  context: BatchContext,
  getCapacity: () => Capacity,
  status?: Uint8Array,
): Generator<PlanItem> {
  const { layout } = context.request;
  const fallbackStrategy = layout.kind === 'points' ? 'quicker' : 'strips';
  const reading = readsStrips(context, getCapacity()) ? fallbackStrategy : 'patches';
  const blocks: Iterable<[Rect, Capacity]> =
    layout.kind === 'grid'
      ? splitIntoBlocks(context, layout, getCapacity)
      : [[{ row: 0, column: 0, height: 1, width: windowCount(layout) }, getCapacity()]];
  for (const [block, capacity] of blocks) {
    const { inside, outside } = positionWindows(context.request, block, status);
    if (outside.length > 0) yield { kind: 'outside', spans: outside };
    if (inside.length > 0) yield* splitToFit(context, inside, capacity, reading);
  }
}
