import { computeArea, pair, mapAxes, type AxisPair } from '../../core/axes';
import type { Rect } from '../../core/rect';
import { IMAGE_ROLES, type ImageRole } from '../../model/raster';
import type { MemoryBudget } from '../sample-cache/memory-budget';
import { formatRectKey, getStoredBytes, listStrips } from '../sample-cache/page-layout';
import { estimateSourceTile } from '../sample-cache/resample';
import type { WindowGrid } from '../../model/window-grid';
import { getChipSize, hasConstantGross } from './placement';
import {
  getStoredTile,
  planSources,
  recordBatch,
  type BatchShape,
  type BatchContext,
} from './record-batch';

/** The limits on one batch. */
export interface Capacity extends MemoryBudget {
  /** Keeps a submission short: previews and cancellation wait for it, and desktops reset a busy GPU. */
  readonly maxWork: number;
  /** A batch of fewer windows leaves some of the device's cores idle. */
  readonly saturatingWindowCount?: number;
  readonly maxWindows?: AxisPair;
  /** Reading the run's lines will take about as long as computing, or longer. */
  readonly isReadBound?: boolean;
}

/** Taller bands waste less on their overlap, but delay the first results and hold more lines. */
const MAX_BAND_ROWS = 1024;
/** A thinner band would be mostly latency. */
const MIN_BAND_ROWS = 128;
/** The GPU idles until the first band is read, and the readers while the last is computed. */
const BANDS_WHILE_READING = 16;
/** A fraction of the cache. The next band is read alongside, whatever their alignment to the strips. */
const BAND_FRACTION = 0.4;
/** Tiles are this many times wider than tall, since a band's lines are read whole anyway. */
const TILE_ASPECT = 4;
/** A CPU's tiles are small, so their margins count, and those are least at this aspect. */
const CPU_TILE_ASPECT = 1.5;
const MAX_MARGIN_FACTOR = 2.5;

/** Skipping to the next line's samples costs about as much as reading this much. */
const SEEK_BYTES = 128 * 1024;

/**
 * A batch takes at least as long as one of its windows. Held to a shorter time, batches would
 * shrink to one window without getting faster, so the fewer the windows, the longer it may take.
 */
function computeMaxWork(
  { windowCount }: BatchShape,
  { maxWork, saturatingWindowCount = 1 }: Capacity,
) {
  return maxWork * Math.max(1, Math.sqrt(saturatingWindowCount / windowCount));
}

/**
 * A tile's area over that of its windows' skips. A CPU's batch may take this much longer,
 * since a shorter one would be mostly margin.
 */
function computeMarginFactor({ windowCount, grid, tiles }: BatchShape): number {
  const ratio = grid
    ? computeArea(tiles.secondary.size) / (windowCount * computeArea(grid.skip))
    : 1;
  return Math.min(Math.max(ratio, 1), MAX_MARGIN_FACTOR);
}

export function fitsOnDevice(
  context: BatchContext,
  shape: BatchShape,
  capacity: Capacity,
): boolean {
  const { recorder } = recordBatch(context, shape);
  return (
    recorder.largestBytes <= getMaxBindingBytes(context.limits) &&
    recorder.totalBytes <= capacity.scratchBytes &&
    recorder.work <=
      computeMaxWork(shape, capacity) * (context.isCpu ? computeMarginFactor(shape) : 1)
  );
}

/** Kernels index with i32, whatever the device allows. */
export function getMaxBindingBytes(limits: GPUSupportedLimits): number {
  return Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize, 2 ** 31 - 16);
}

function getStripBytes(
  { request }: BatchContext,
  shape: BatchShape,
  { pageBytes }: Capacity,
): number {
  let bytes = 0;
  for (const image of IMAGE_ROLES) {
    const { info } = request.images[image];
    const strips = getStoredTile(shape, image).slots.flatMap(({ rect }) =>
      listStrips(info, rect, pageBytes),
    );
    for (const strip of new Map(strips.map((rect) => [formatRectKey(rect), rect])).values()) {
      bytes += getStoredBytes(info, strip);
    }
  }
  return bytes;
}

/** Whether the strips under a batch leave enough of the cache free to read ahead. */
export function canFitStrips(
  context: BatchContext,
  shape: BatchShape,
  capacity: Capacity,
): boolean {
  return getStripBytes(context, shape, capacity) <= capacity.cacheBytes / 2;
}

/** Whether a batch's own rectangles read sooner than the strips that they lie on. */
export function arePatchesFaster(
  context: BatchContext,
  shape: BatchShape,
  capacity: Capacity,
): boolean {
  let bytes = 0;
  for (const image of IMAGE_ROLES) {
    const { info } = context.request.images[image];
    for (const { rect } of getStoredTile(shape, image).slots) {
      const wholeLines = getStoredBytes(info, { ...rect, width: info.width });
      const skipping = getStoredBytes(info, rect) + rect.height * SEEK_BYTES;
      // Many whole lines are no faster than strips, which the batches beside them share.
      bytes += wholeLines < capacity.pageBytes ? Math.min(wholeLines, skipping) : skipping;
    }
  }
  return bytes < 0.9 * getStripBytes(context, shape, capacity);
}

/** A block of `count` windows of a grid, at its worst-case alignment and gross offsets. */
export function computeBlockShape(
  { request, method }: BatchContext,
  { skip }: WindowGrid,
  count: AxisPair,
): BatchShape {
  const halo = method.getHalo(request.params);
  const planImageTile = (image: ImageRole) => {
    const size = mapAxes((axis) => {
      const extent =
        (count[axis] - 1) * skip[axis] + getChipSize(image, request.params)[axis] + 2 * halo[axis];
      return (Math.ceil((extent - 1) / method.alignment[axis]) + 1) * method.alignment[axis];
    });
    const rect: Rect = { row: 0, column: 0, height: size.azimuth, width: size.range };
    return { size, slots: [{ rect, top: 0 }] };
  };
  const tiles = { reference: planImageTile('reference'), secondary: planImageTile('secondary') };
  const grid = hasConstantGross(request) ? { count, skip } : undefined;
  const sources = planSources(request, (warp, image) =>
    estimateSourceTile(warp, tiles[image].size),
  );
  return { windowCount: computeArea(count), grid, tiles, sources };
}

/** The largest value from 1 to `maxCount` that is accepted, to within a few percent; 1 if none is. */
function findMaxPassing(maxCount: number, isAccepted: (value: number) => boolean): number {
  if (isAccepted(maxCount)) return maxCount;
  let [low, high] = [1, maxCount];
  while (high > 1.08 * low + 1) {
    const middle = Math.round(Math.sqrt(low * high) + 0.25);
    if (isAccepted(middle)) low = middle;
    else high = middle;
  }
  return low;
}

/** In lines. */
function findMaxBandRows(
  { count, skip, window }: WindowGrid,
  halo: AxisPair,
  awaitsStrips = false,
): number {
  const maxLines = Math.max(MAX_BAND_ROWS, 4 * window.azimuth);
  if (!awaitsStrips) return maxLines;
  const readBoundLines = (count.azimuth * skip.azimuth) / BANDS_WHILE_READING;
  const overlap = window.azimuth + 2 * halo.azimuth;
  return Math.min(maxLines, Math.max(readBoundLines, MIN_BAND_ROWS, 2 * overlap));
}

/** The rows and columns of windows in each batch of a grid. */
export function computeBlockSize(
  context: BatchContext,
  grid: WindowGrid,
  capacity: Capacity,
  readsStrips: boolean,
): AxisPair {
  const { skip } = grid;
  const halo = context.method.getHalo(context.request.params);
  const bandLines = findMaxBandRows(grid, halo, readsStrips && capacity.isReadBound);
  const maxCount = mapAxes((axis) =>
    Math.min(grid.count[axis], capacity.maxWindows?.[axis] ?? Infinity),
  );
  const getBandBytes = (rows: number) =>
    getStripBytes(
      context,
      computeBlockShape(context, grid, pair(rows, grid.count.range)),
      capacity,
    );
  // The strips of a tiled file can be so tall that those of one row hold several more.
  const maxBandBytes = Math.max(BAND_FRACTION * capacity.cacheBytes, getBandBytes(1));
  const maxRows = findMaxPassing(
    Math.min(maxCount.azimuth, Math.ceil(bandLines / skip.azimuth)),
    (rows) => !readsStrips || getBandBytes(rows) <= maxBandBytes,
  );
  const computeShape = (windows: number) => {
    const aspect = context.isCpu ? CPU_TILE_ASPECT : TILE_ASPECT;
    const preferredRows = Math.sqrt((windows * skip.range) / skip.azimuth / aspect);
    const rows = Math.min(
      maxRows,
      windows,
      Math.ceil(Math.max(preferredRows, windows / maxCount.range)),
    );
    return pair(rows, Math.min(maxCount.range, Math.floor(windows / rows)));
  };
  const count = computeShape(
    findMaxPassing(maxRows * maxCount.range, (windows) =>
      fitsOnDevice(context, computeBlockShape(context, grid, computeShape(windows)), capacity),
    ),
  );
  // Equal blocks, rather than full ones and a small remainder.
  return mapAxes((axis) => Math.ceil(grid.count[axis] / Math.ceil(grid.count[axis] / count[axis])));
}
