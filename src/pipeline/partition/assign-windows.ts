// Gives each window to the pair of bursts that holds it best, with its geometric offset and status.
import { mapAxes, pair, ZERO, subtractPairs, type AxisPair } from '../../core/axes';
import { getRectOrigin, moveRect, type Rect } from '../../core/rect';
import { Status } from '../../model/offset-field';
import type { WindowOffsets } from '../../model/run-record';
import { windowCount, type GrossOffsets, type WindowLayout } from '../../model/window-grid';
import type { BurstPair } from './burst-pairs';

export interface Partition {
  readonly pairs: readonly BurstPair[];
  /** For each window, its index in `pairs`, or -1. */
  readonly owners: Int16Array;
  /** `pending` for the windows to correlate. */
  readonly statuses: Uint8Array;
  /** In the pixels of the whole images. Absent if the pairs have no warp. */
  readonly geometric?: WindowOffsets;
  /** The centre of each search, less `geometric`. */
  readonly gross: GrossOffsets;
}

/** The centres of the searches, either as total offsets or as motion beyond the geometric offsets. */
export interface SearchCentres {
  readonly gross: GrossOffsets;
  readonly isTotal: boolean;
}

/** Visits the windows that lie within `rect`. */
export function forEachWindowIn(
  layout: WindowLayout,
  rect: Rect,
  visit: (index: number, row: number, column: number) => void,
): void {
  const first = getRectOrigin(rect);
  const last = pair(
    rect.row + rect.height - layout.window.azimuth,
    rect.column + rect.width - layout.window.range,
  );
  if (layout.kind === 'points') {
    layout.origins.forEach(({ azimuth, range }, index) => {
      if (
        azimuth >= first.azimuth &&
        azimuth <= last.azimuth &&
        range >= first.range &&
        range <= last.range
      )
        visit(index, azimuth, range);
    });
    return;
  }
  const { start, skip, count } = layout;
  const from = mapAxes((axis) => Math.max(Math.ceil((first[axis] - start[axis]) / skip[axis]), 0));
  const to = mapAxes((axis) => Math.min((last[axis] - start[axis]) / skip[axis], count[axis] - 1));
  for (let row = from.azimuth; row <= to.azimuth; row++) {
    for (let column = from.range; column <= to.range; column++)
      visit(
        row * count.range + column,
        start.azimuth + row * skip.azimuth,
        start.range + column * skip.range,
      );
  }
}

/** The position of the secondary's burst in its image, minus that of the reference's. */
export function getBurstShift({ reference, secondary }: BurstPair): AxisPair {
  return subtractPairs(getRectOrigin(secondary.rect), getRectOrigin(reference.rect));
}

/** The distance from a span around `centre` to the nearer end of another. Negative if it leaves it. */
function computeMargin(centre: number, length: number, first: number, validLength: number): number {
  return (validLength - length) / 2 - Math.abs(centre - first - (validLength - 1) / 2);
}

/**
 * A window needs valid samples in both bursts, around the centre of its search. The rest of its
 * search area may be invalid, or the overlap of two bursts would hold fewer windows.
 */
export function assignWindows(
  pairs: readonly BurstPair[],
  layout: WindowLayout,
  { gross, isTotal }: SearchCentres,
): Partition {
  const count = windowCount(layout);
  const { window } = layout;
  const isWarped = pairs[0].warp !== undefined;
  const owners = new Int16Array(count).fill(-1);
  const costs = new Float32Array(count).fill(Infinity);
  const statuses = new Uint8Array(count).fill(Status.outside);
  const createBand = () => new Float32Array(count).fill(NaN);
  const geometric = isWarped ? { azimuth: createBand(), range: createBand() } : undefined;
  const residuals = isWarped && isTotal ? new Int32Array(2 * count) : undefined;
  const offset = { ...ZERO };

  pairs.forEach((bursts, owner) => {
    const {
      reference: { rect, valid },
      secondary: { valid: otherValid },
      warp,
    } = bursts;
    const shift = getBurstShift(bursts);
    const scale = warp?.scale ?? pair(1);
    const area = moveRect(valid, getRectOrigin(rect));
    forEachWindowIn(layout, area, (index, top, left) => {
      const row = top - rect.row + (window.azimuth - 1) / 2;
      const column = left - rect.column + (window.range - 1) / 2;
      let rowGross = gross instanceof Int32Array ? gross[2 * index] : gross.azimuth;
      let columnGross = gross instanceof Int32Array ? gross[2 * index + 1] : gross.range;
      if (warp) warp.getOffset(row, column, offset);
      else Object.assign(offset, { azimuth: -shift.azimuth, range: -shift.range });
      if (residuals) {
        rowGross = Math.round((rowGross - shift.azimuth - offset.azimuth) / scale.azimuth);
        columnGross = Math.round((columnGross - shift.range - offset.range) / scale.range);
      }
      const rowMargin = Math.min(
        computeMargin(row, window.azimuth, valid.row, valid.height),
        computeMargin(
          row + offset.azimuth + rowGross * scale.azimuth,
          window.azimuth * scale.azimuth,
          otherValid.row,
          otherValid.height,
        ),
      );
      const columnMargin = Math.min(
        computeMargin(column, window.range, valid.column, valid.width),
        computeMargin(
          column + offset.range + columnGross * scale.range,
          window.range * scale.range,
          otherValid.column,
          otherValid.width,
        ),
      );
      const cost = 1 / (1 + rowMargin) + 1 / (1 + columnMargin);
      if (rowMargin < 0 || columnMargin < 0 || cost >= costs[index]) return;
      costs[index] = cost;
      owners[index] = owner;
      const status = warp?.getStatus(top - rect.row, left - rect.column, window) ?? Status.ok;
      statuses[index] = status === Status.ok ? Status.pending : status;
      if (geometric) {
        const hasTerrain = status !== Status.noTerrain;
        geometric.azimuth[index] = hasTerrain ? shift.azimuth + offset.azimuth : NaN;
        geometric.range[index] = hasTerrain ? shift.range + offset.range : NaN;
      }
      if (residuals) {
        residuals[2 * index] = rowGross;
        residuals[2 * index + 1] = columnGross;
      }
    });
  });
  return { pairs, owners, statuses, geometric, gross: residuals ?? gross };
}
