import { pair, mapAxes, ZERO, type AxisPair } from '../../core/axes';
import { createRect, uniteRects, type Rect } from '../../core/rect';
import { IMAGE_ROLES, type ImageRole } from '../../model/raster';
import type { Batch } from '../methods/method';
import type { Params } from '../../model/parameter-table';
import type { CorrelationRequest } from '../request';
import { Status } from '../../model/offset-field';
import { getGrossOffset, getWindowOrigin, type WindowLayout } from '../../model/window-grid';

/** Consecutive windows. */
export interface Span {
  readonly index: number;
  readonly length: number;
}

/**
 * Neighbours in a row of a grid that have one gross offset, or a single window. Planning works on
 * these, so that a run of millions of windows takes negligible CPU time.
 */
export interface WindowRow extends Span {
  /** The first pixel of the first window. */
  readonly origin: AxisPair;
  readonly gross: AxisPair;
}

/** Windows this many pixels apart are positioned one by one, so that the gaps need not be prepared. */
const MAX_GAP = 512;

export function getColumnStep(layout: WindowLayout): number {
  return layout.kind === 'grid' ? layout.skip.range : 0;
}

/** Only then does every block of a grid share its sums, and cost what it was sized for. */
export function hasConstantGross({ gross }: CorrelationRequest): boolean {
  return !(gross instanceof Int32Array);
}

export function countWindows(spans: readonly Span[]): number {
  return spans.reduce((sum, { length }) => sum + length, 0);
}

/** The window in the reference, the search area in the secondary. */
export function getChipSize(image: ImageRole, { window, search }: Params): AxisPair {
  return image === 'reference' ? window : mapAxes((axis) => window[axis] + 2 * search[axis]);
}

/** What a row's chips cover in one image. */
export function getRowExtent(
  { params, layout }: CorrelationRequest,
  image: ImageRole,
  row: WindowRow,
): Rect {
  const { origin, length } = row;
  const { window } = params;
  const gross = image === 'reference' ? ZERO : row.gross;
  const search = image === 'reference' ? ZERO : params.search;
  // Unrolled, since this runs several times for each window that has its own gross offset.
  return {
    row: origin.azimuth + gross.azimuth - search.azimuth,
    column: origin.range + gross.range - search.range,
    height: window.azimuth + 2 * search.azimuth,
    width: window.range + 2 * search.range + (length - 1) * getColumnStep(layout),
  };
}

/** The bounding rectangle of the window origins. */
export function getOriginSpan(rows: readonly WindowRow[], step: number): Rect {
  return uniteRects(
    rows.map(({ origin, length }) => createRect(origin, pair(0, (length - 1) * step))),
  );
}

/** Windows `from` up to `to` of a row. */
export function sliceRow(row: WindowRow, from: number, to: number, step: number): WindowRow {
  const origin = pair(row.origin.azimuth, row.origin.range + from * step);
  return { index: row.index + from, length: to - from, origin, gross: row.gross };
}

/** Which of a row's windows lie inside both images, as a range that may be empty. */
function findInsideRange(request: CorrelationRequest, row: WindowRow): [from: number, to: number] {
  const step = Math.max(1, getColumnStep(request.layout));
  let [from, to] = [0, row.length];
  for (const image of IMAGE_ROLES) {
    // A resampled image has no edges: it is invalid wherever its source ends.
    if (request.warps?.[image]) continue;
    const { height, width } = request.images[image].info;
    const extent = getRowExtent(request, image, row);
    if (extent.row < 0 || extent.row + extent.height > height) return [0, 0];
    from = Math.max(from, Math.ceil(-extent.column / step));
    to = Math.min(to, row.length - Math.ceil((extent.column + extent.width - width) / step));
  }
  return from < to ? [from, to] : [0, 0];
}

/**
 * Positions the windows in a block of a grid (a point list counts as one row), and separates those that
 * leave an image. Given `status`, it takes only those that are still pending.
 */
export function positionWindows(
  request: CorrelationRequest,
  block: Rect,
  status?: Uint8Array,
): { inside: WindowRow[]; outside: Span[] } {
  const { layout, gross } = request;
  const step = getColumnStep(layout);
  const isOnePerRow = layout.kind === 'points' || step > layout.window.range + MAX_GAP;
  const isPending = (index: number) => !status || status[index] === Status.pending;
  const varying = gross instanceof Int32Array ? gross : undefined;
  const canJoin = (first: number, next: number) =>
    isPending(next) &&
    (!varying ||
      (varying[2 * first] === varying[2 * next] &&
        varying[2 * first + 1] === varying[2 * next + 1]));
  const inside: WindowRow[] = [];
  const outside: Span[] = [];
  for (let gridRow = block.row; gridRow < block.row + block.height; gridRow++) {
    const start = block.column + (layout.kind === 'grid' ? gridRow * layout.count.range : 0);
    const end = start + block.width;
    for (let index = start, next; index < end; index = next) {
      next = index + 1;
      if (!isPending(index)) continue;
      if (!isOnePerRow && !varying && !status) next = end;
      while (!isOnePerRow && next < end && canJoin(index, next)) next++;
      const row = {
        index,
        length: next - index,
        origin: getWindowOrigin(layout, index),
        gross: getGrossOffset(gross, index),
      };
      const [from, to] = findInsideRange(request, row);
      if (from > 0) outside.push({ index, length: from });
      if (to > from) inside.push(to - from === row.length ? row : sliceRow(row, from, to, step));
      if (to < row.length) outside.push({ index: index + to, length: row.length - to });
    }
  }
  return { inside, outside };
}

/** The grid that the rows form, if they lie one under another and have one gross offset. */
export function findSharedGrid(layout: WindowLayout, rows: readonly WindowRow[]): Batch['grid'] {
  const [{ index, length, gross }] = rows;
  if (layout.kind !== 'grid') return undefined;
  const isBlock = rows.every(
    (row, rowIndex) =>
      row.index === index + rowIndex * layout.count.range &&
      row.length === length &&
      row.gross.azimuth === gross.azimuth &&
      row.gross.range === gross.range,
  );
  return isBlock ? { count: pair(rows.length, length), skip: layout.skip } : undefined;
}
