import windowLib from '../../../shaders/lib/window.wgsl?raw';
import cellProducts from '../../../shaders/stages/cell-products.wgsl?raw';
import joinCells from '../../../shaders/stages/join-cells.wgsl?raw';
import markCells from '../../../shaders/stages/mark-cells.wgsl?raw';
import { computeArea, pair, mapAxes } from '../../core/axes';
import { WORK_PER_BYTE, type Recorder, type Scratch } from '../../gpu/recorder';
import { cutIntoCells, type Cells, type Segments } from './cells';
import { getMaskBinding, type CrossCorrelationSums, type Search } from './search';

const THREADS = 128;
/** Registers hold this many sums, and this many reference pixels, without spilling. */
const MAX_LAGS = 44;
const MAX_ROWS = 32;
/** A load costs about as much as this many multiply-adds. */
const LOAD_COST = 5;
const CPU_LOAD_COST = 12;
/** The azimuth lags that share each load of the secondary on a CPU. More take too long to compile. */
const CPU_LAG_ROWS = 2;
/** Under this many multiply-adds in a run, compiling a kernel to fit would cost more time than it saves. */
const SPECIALISATION_THRESHOLD = 1e10;
const CPU_SPECIALISATION_THRESHOLD = 1e9;
/** With more cells in a window than this, adding them one axis at a time is faster. */
const MAX_CELLS_AT_ONCE = 6;

/** The rows and lags that one invocation of the products kernel holds. */
interface Blocking {
  readonly rows: number;
  readonly lags: number;
  /** Both divide their ranges, so the kernel needs no masks. */
  readonly isExact: boolean;
}

const GENERIC_BLOCKING: Blocking = { rows: 8, lags: 14, isExact: false };

/** Per lag chunk and pixel column, over one skip's cells. */
function estimateColumnCost(heights: readonly number[], rows: number, lags: number): number {
  const steps = heights.reduce((sum, height) => sum + Math.ceil(height / rows), 0);
  return steps * (rows * lags + LOAD_COST * (2 * rows + lags));
}

function fitBlocking(heights: readonly number[], lagRows: number): Blocking {
  const lags = Math.ceil(lagRows / Math.ceil(lagRows / MAX_LAGS));
  let rows = 1;
  for (let trial = 2; trial <= MAX_ROWS; trial++) {
    if (estimateColumnCost(heights, trial, lags) < estimateColumnCost(heights, rows, lags))
      rows = trial;
  }
  return {
    rows,
    lags,
    isExact: lagRows % lags === 0 && heights.every((height) => height % rows === 0),
  };
}

/** The kernel of a CPU keeps values between steps, so more rows would only lengthen its compilation. */
function fitCpuBlocking(heights: readonly number[], lagRows: number): Blocking {
  return { ...GENERIC_BLOCKING, lags: fitBlocking(heights, lagRows).lags };
}

function chooseBlocking(
  { isCpu }: Recorder,
  { window, windowCount, runWindowCount, grid, lags, isPreview }: Search,
): typeof fitBlocking {
  const { groups, kinds } = cutIntoCells(window, windowCount, grid);
  const covered = mapAxes((axis) => kinds[axis].reduce((sum, kind) => sum + kind.covered, 0));
  const perWindow = (groups * computeArea(covered) * computeArea(lags)) / windowCount;
  const threshold = isCpu ? CPU_SPECIALISATION_THRESHOLD : SPECIALISATION_THRESHOLD;
  if (isPreview || perWindow * runWindowCount <= threshold) return () => GENERIC_BLOCKING;
  return isCpu ? fitCpuBlocking : fitBlocking;
}

function estimateProductsWork(
  { lags }: Search,
  rows: Segments,
  columns: Segments,
  blocking: Blocking,
): number {
  const strips = lags.range * Math.ceil(lags.azimuth / blocking.lags);
  const visitedColumns = (columns.covered * rows.count) / rows.lengths.length;
  const stored = rows.count * columns.count * computeArea(lags) * 4 * WORK_PER_BYTE;
  return (
    strips * visitedColumns * estimateColumnCost(rows.lengths, blocking.rows, blocking.lags) +
    stored
  );
}

function estimateCpuProductsWork(
  { lags }: Search,
  rows: Segments,
  columns: Segments,
  { rows: stepColumns, lags: heldLags }: Blocking,
): number {
  const strips = Math.ceil(lags.azimuth / CPU_LAG_ROWS) * Math.ceil(lags.range / heldLags);
  const stepCost = stepColumns * (CPU_LAG_ROWS * heldLags + CPU_LOAD_COST * (CPU_LAG_ROWS + 1));
  const rowCost = columns.lengths.reduce(
    (sum, width) => sum + Math.ceil(width / stepColumns) * stepCost + CPU_LOAD_COST * heldLags,
    0,
  );
  const visitedRows = rows.covered + rows.count * (CPU_LAG_ROWS - 1);
  const stored = rows.count * columns.count * computeArea(lags) * 4 * WORK_PER_BYTE;
  return (strips * visitedRows * rowCost * columns.count) / columns.lengths.length + stored;
}

function recordMarks(recorder: Recorder, activeMask: Scratch, cells: Cells): Scratch {
  const { count, perWindow, perSkip } = cells;
  const cellCount = cells.groups * computeArea(cells.cells);
  const activeCells = recorder.scratch('active cells', cellCount * 4);
  recorder.dispatch({
    kernel: { label: 'mark cells', sources: [markCells], constants: { THREADS } },
    args: { cellCount, cells: cells.cells, count, perWindow, perSkip },
    buffers: { activeMask, activeCells },
    groups: Math.ceil(cellCount / THREADS),
    work: 0,
  });
  return activeCells;
}

function recordJoin(
  recorder: Recorder,
  search: Search,
  parts: CrossCorrelationSums,
  activeCells: Scratch,
): CrossCorrelationSums {
  const { groups, count, cells, perWindow, perSkip } = parts.layout;
  const { args, fraction } = getMaskBinding(search);
  const lagCount = computeArea(search.lags);
  const [rows, quadColumns] = [groups * cells.azimuth, Math.ceil(count.range / 4)];
  const outputs = rows * count.range;
  const joined = recorder.scratch('joined cells', outputs * lagCount * 4);
  recorder.dispatch({
    kernel: { label: 'join cells', sources: [joinCells], constants: { THREADS } },
    args: { ...args, rows, quadColumns, lagCount, count, cells, perWindow, perSkip },
    buffers: { products: parts.buffer, activeCells, joined },
    groups: rows * quadColumns,
    work: fraction * outputs * lagCount * (12 + 0.5 * perWindow.range) * WORK_PER_BYTE,
  });
  recorder.recycle(parts.buffer);
  const layout = {
    groups,
    count,
    cells: pair(cells.azimuth, count.range),
    perWindow: pair(perWindow.azimuth, 1),
    perSkip: pair(perSkip.azimuth, 1),
  };
  return { buffer: joined, layout };
}

/** Sums products directly, sharing them between the windows of a grid. */
export function recordDirectProducts(recorder: Recorder, search: Search): CrossCorrelationSums {
  const { reference, secondary, windows, lags, activeMask } = search;
  const layout = cutIntoCells(search.window, search.windowCount, search.grid);
  const { groups, cells, kinds } = layout;
  const selectBlocking = chooseBlocking(recorder, search);
  const { args, fraction } = getMaskBinding(search);
  const activeCells = activeMask ? recordMarks(recorder, activeMask, layout) : windows;
  const products = recorder.scratch(
    'cell products',
    groups * computeArea(cells) * computeArea(lags) * 4,
  );
  const planes = { reference: reference.buffer, secondary: secondary.buffer };
  const [heldLags, laneLags] = recorder.isCpu
    ? [lags.range, lags.azimuth]
    : [lags.azimuth, lags.range];
  const lagRows = recorder.isCpu ? CPU_LAG_ROWS : 1;
  const laneCount = Math.ceil(laneLags / lagRows);
  const estimateWork = recorder.isCpu ? estimateCpuProductsWork : estimateProductsWork;
  // Each kind of cell has its own dispatch, or narrow cells would wait on wide ones beside them.
  for (const rows of kinds.azimuth) {
    const blocking = selectBlocking(rows.lengths, heldLags);
    const lagChunks = Math.ceil(heldLags / blocking.lags);
    const [rowQuads, lagQuads] = [Math.ceil(blocking.rows / 4), Math.ceil(blocking.lags / 4)];
    const constants = {
      THREADS,
      ROW_QUADS: rowQuads,
      LAG_QUADS: lagQuads,
      SPAN_QUADS: rowQuads + lagQuads,
      ROWS: blocking.rows,
      LAGS: blocking.lags,
      SPAN: blocking.rows + blocking.lags - 1,
      LAG_ROWS: lagRows,
      KEPT: blocking.lags - 1,
      IS_EXACT: blocking.isExact,
    };
    const cellRows = recorder.upload('cell rows', rows.table);
    for (const columns of kinds.range) {
      const cellColumns = recorder.upload('cell columns', columns.table);
      recorder.dispatch({
        kernel: { label: 'cell products', sources: [windowLib, cellProducts], constants },
        args: {
          hasMask: args.hasMask,
          lags,
          lagChunks,
          laneCount,
          groups,
          cells,
          chosen: pair(rows.count, columns.count),
          referenceFirst: reference.first,
          referenceStride: reference.rowStride,
          secondaryFirst: secondary.first,
          secondaryStride: secondary.rowStride,
        },
        buffers: { ...planes, windows, cellRows, cellColumns, activeCells, products },
        groups: Math.ceil((groups * rows.count * columns.count * lagChunks * laneCount) / THREADS),
        work: fraction * groups * estimateWork(search, rows, columns, blocking),
      });
    }
  }
  const parts = { buffer: products, layout };
  const shouldJoin =
    layout.perWindow.range > 1 && computeArea(layout.perWindow) > MAX_CELLS_AT_ONCE;
  return shouldJoin ? recordJoin(recorder, search, parts, activeCells) : parts;
}
