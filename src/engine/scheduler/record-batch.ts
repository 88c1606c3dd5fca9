import windowLib from '../../../shaders/lib/window.wgsl?raw';
import positionWindowsSource from '../../../shaders/stages/position-windows.wgsl?raw';
import { Recorder, type Scratch } from '../../gpu/recorder';
import { IMAGE_ROLES, type ImageRole } from '../../model/raster';
import { recordMask } from '../masking';
import type { Batch, DescribeWindow, Method } from '../methods/method';
import type { CorrelationRequest } from '../request';
import { mapSlots } from '../../model/acquisition';
import type { Warp } from '../../model/warp';
import { recordTile } from '../sample-cache/load-tile';
import { recordResampledTile } from '../sample-cache/resample';
import type { Page } from '../sample-cache/sample-cache';
import { getOriginInTile, type TilePlan } from '../sample-cache/tile-plan';
import { windowCount as countLayoutWindows } from '../../model/window-grid';
import { countResultWords } from './collect';
import { getRowExtent, getColumnStep, type WindowRow } from './placement';

/** The state shared by all batches of a request. */
export interface BatchContext extends Pick<Batch, 'limits' | 'scratchBytes' | 'isPreview'> {
  readonly request: CorrelationRequest;
  readonly method: Method;
  readonly isCpu?: boolean;
}

/** The properties that determine a batch's cost. */
export interface BatchShape extends Pick<Batch, 'windowCount' | 'grid'> {
  readonly tiles: Readonly<Record<ImageRole, TilePlan>>;
  /** What each tile is resampled from, where the request has a warp for it. */
  readonly sources?: Readonly<Partial<Record<ImageRole, TilePlan>>>;
}

/** `BatchShape.sources` for the warps of `request`. */
export function planSources(
  { warps }: CorrelationRequest,
  planSource: (warp: Warp, image: ImageRole) => TilePlan,
): BatchShape['sources'] {
  return warps && mapSlots((image) => warps[image] && planSource(warps[image], image));
}

/** The part of an image that a batch reads. */
export function getStoredTile({ tiles, sources }: BatchShape, image: ImageRole): TilePlan {
  return sources?.[image] ?? tiles[image];
}

export interface BatchContents {
  readonly rows: readonly WindowRow[];
  /** For each slot of the reference's tile, then of the secondary's. */
  readonly pages: readonly (readonly Page[])[];
}

export interface RecordedBatch {
  readonly recorder: Recorder;
  readonly batch: Batch;
  readonly describe?: DescribeWindow;
}

const THREADS = 256;
/** The size of `Row` in shaders/stages/position-windows.wgsl. */
const ROW_WORDS = 6;

function recordWindows(
  recorder: Recorder,
  request: CorrelationRequest,
  shape: BatchShape,
  rows: readonly WindowRow[],
): Scratch {
  const { windowCount, tiles } = shape;
  const table = new Int32Array(ROW_WORDS * rows.length);
  let before = 0;
  rows.forEach((row, index) => {
    let offset = ROW_WORDS * index;
    for (const image of IMAGE_ROLES) {
      const origin = getOriginInTile(tiles[image], index, getRowExtent(request, image, row));
      table[offset++] = origin.range;
      table[offset++] = origin.azimuth;
    }
    table[offset] = before;
    before += row.length;
  });
  const windows = recorder.scratch('windows', windowCount * 16);
  recorder.dispatch({
    kernel: {
      label: 'position windows',
      sources: [windowLib, positionWindowsSource],
      constants: { THREADS },
    },
    args: { windowCount, rowCount: rows.length, step: getColumnStep(request.layout) },
    buffers: { rows: recorder.upload('window rows', table), windows },
    groups: Math.ceil(windowCount / THREADS),
    work: 0,
  });
  return windows;
}

/** Without `contents` the recording cannot run, but reports its memory, work and kernels. */
export function recordBatch(
  context: BatchContext,
  shape: BatchShape,
  contents?: BatchContents,
): RecordedBatch {
  const { request, method, limits, scratchBytes, isPreview } = context;
  const { windowCount, grid, tiles, sources } = shape;
  const recorder = new Recorder(context.isCpu);
  const referenceSlots = tiles.reference.slots.length;
  const recordImage = (image: ImageRole, pages?: BatchContents['pages']) => {
    const [{ info }, warp, source] = [
      request.images[image],
      request.warps?.[image],
      sources?.[image],
    ];
    return warp && source
      ? recordResampledTile(recorder, info, warp, { source, target: tiles[image] }, pages)
      : recordTile(recorder, info, tiles[image], pages);
  };
  const batch: Batch = {
    params: request.params,
    limits,
    scratchBytes,
    isPreview,
    windowCount,
    runWindowCount: countLayoutWindows(request.layout),
    grid,
    windows: recordWindows(recorder, request, shape, contents?.rows ?? []),
    reference: recordImage('reference', contents?.pages.slice(0, referenceSlots)),
    secondary: recordImage('secondary', contents?.pages.slice(referenceSlots)),
    results: recorder.scratch('results', windowCount * countResultWords(request.params) * 4),
  };
  if (request.masks && contents)
    for (const image of IMAGE_ROLES)
      recordMask(recorder, batch[image], tiles[image], request.masks[image]);
  return { recorder, batch, describe: method.record(recorder, batch) };
}
