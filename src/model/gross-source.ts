import { AXES, isZeroPair, type Axis, type AxisPair } from '../core/axes';
import { InputError } from '../core/errors';
import { PARAM_TABLE, type Params } from './parameter-table';
import { Status } from './offset-field';
import type { RunRecord } from './run-record';
import { listCentres, fillFromNearest, type OffsetGrid, removeSpikes } from './offset-grid';
import { windowCount, type WindowLayout } from './window-grid';

/**
 * Where the search of each window is centred. Plain data.
 *
 * - `constant`: on the parameter `grossOffset`.
 * - `bulk`: on a shift that Driftscope found, if the search needs it and no constant is given.
 * - `auto`: on a field that Driftscope finds, or on the constant if it finds none.
 * - `predicted`: on the geometric offsets plus the motion of a prior, as far as there are any.
 * - `file`, `tie-points`, `result`: on offsets that the user gave, in place of the constant.
 */
export type GrossSource =
  | { readonly kind: 'constant' }
  | { readonly kind: 'bulk'; readonly shift: AxisPair }
  | { readonly kind: 'auto' }
  | { readonly kind: 'predicted' }
  | { readonly kind: 'file'; readonly name: string; readonly offsets: Int32Array }
  | { readonly kind: 'tie-points' | 'result'; readonly name: string; readonly grid: OffsetGrid };

const GROSS_FILE_FORMAT = 'little-endian int32 (azimuth, range) pairs, one pair a window';
const PAIR_BYTES = 8;
/** A gross offset needs no finer detail, and the source is sent along with every preview. */
const MAX_RESULT_NODES_PER_AXIS = 256;

/** Moving the search takes windows at the edge out of the image, so it is done only where it helps. */
export function needsCentring(shift: AxisPair, { search, grossOffset }: Params): boolean {
  const isOverruled = !isZeroPair(grossOffset);
  return !isOverruled && AXES.some((axis) => Math.abs(shift[axis]) > search[axis] / 2);
}

/** ISCE's per-window gross offsets. Their count is checked against the grid when it is planned. */
export function readGrossFile(name: string, bytes: Uint8Array): GrossSource {
  if (bytes.length === 0 || bytes.length % PAIR_BYTES !== 0) {
    throw new InputError(
      `${name} holds ${bytes.length} bytes, which is no whole number of ${PAIR_BYTES}-byte pairs. Expected ${GROSS_FILE_FORMAT}.`,
    );
  }
  const offsets = new Int32Array(new Uint8Array(bytes).buffer);
  // Read as int32, the bits of floats, of text and of big-endian integers are all this large.
  const invalidIndex = offsets.findIndex((value) => Math.abs(value) > PARAM_TABLE.grossOffset.max);
  if (invalidIndex >= 0) {
    throw new InputError(
      `${name} gives window ${invalidIndex >> 1} an offset of ${offsets[invalidIndex]} px, so it probably holds ` +
        `floats, text or big-endian numbers. Expected ${GROSS_FILE_FORMAT}.`,
    );
  }
  return { kind: 'file', name, offsets };
}

/** Throws unless the file has one pair for each window of `layout`. */
export function checkGrossFile(
  { name, offsets }: { readonly name: string; readonly offsets: Int32Array },
  layout: WindowLayout,
): void {
  const count = windowCount(layout);
  if (offsets.length === 2 * count) return;
  const windows =
    layout.kind === 'grid'
      ? `${layout.count.azimuth} × ${layout.count.range} = ${count} windows`
      : `${count} points`;
  throw new InputError(
    `${name} holds ${offsets.byteLength} bytes (${offsets.length / 2} pairs), but ${windows} need ` +
      `${8 * count} bytes: ${GROSS_FILE_FORMAT}. Use the window, search, skip and region that the file was made for.`,
  );
}

/** The good offsets of an earlier run, without lone false matches and with its gaps filled. */
export function grossFromResult(
  name: string,
  { layout, results, geometric }: Pick<RunRecord, 'layout' | 'results' | 'geometric'>,
): GrossSource {
  if (layout.kind !== 'grid') {
    throw new InputError(`${name} is a list of points. Choose a result that was run on a grid.`);
  }
  const centres = listCentres(layout);
  const [rows, columns] = [centres.rows, centres.columns].map((nodes) => {
    const stride = Math.ceil(nodes.length / MAX_RESULT_NODES_PER_AXIS);
    return [...nodes.keys()].filter((index) => index % stride === 0);
  });
  const getGoodOffsets = (axis: Axis) =>
    new Float32Array(rows.length * columns.length).map((_, node) => {
      const row = rows[Math.floor(node / columns.length)];
      const index = row * layout.count.range + columns[node % columns.length];
      if (results.status[index] !== Status.ok) return NaN;
      return results[axis][index] + (geometric?.[axis][index] ?? 0);
    });
  const grid = fillFromNearest(
    removeSpikes({
      rows: rows.map((row) => centres.rows[row]),
      columns: columns.map((column) => centres.columns[column]),
      azimuth: getGoodOffsets('azimuth'),
      range: getGoodOffsets('range'),
    }),
  );
  if (!grid) throw new InputError(`${name} has no good windows to follow. Choose another result.`);
  return { kind: 'result', name, grid };
}

/** For sidecars and reports. */
export function describeGross(source: GrossSource = { kind: 'constant' }): string {
  if (source.kind === 'bulk') return `bulk shift (${source.shift.azimuth}, ${source.shift.range})`;
  return 'name' in source ? `${source.kind}: ${source.name}` : source.kind;
}
