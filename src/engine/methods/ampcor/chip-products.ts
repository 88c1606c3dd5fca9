import source from '../../../../shaders/methods/ampcor/chip-products.wgsl?raw';
import { computeArea, pair, mapAxes } from '../../../core/axes';
import type { Recorder } from '../../../gpu/recorder';
import { createCellPerWindow } from '../../stages/cells';
import type { CrossCorrelationSums, Search } from '../../stages/search';

const THREADS = 128;
const LANES = 16;
const LAG_BLOCK = pair(4, LANES);
/** Taller cells would leave a GPU idle on a few large windows. */
const CELL = pair(128, 4 * LANES);
/** The cost of loads and addressing, as a fraction of the multiply-adds. */
const OVERHEAD = 1.6;

/**
 * Direct sums for the planes of `recordChips`. The shared stage iterates over columns, which suits many lags
 * on overlapping windows but leaves a GPU waiting on memory for a few lags on separate chips.
 */
export function recordChipProducts(recorder: Recorder, search: Search): CrossCorrelationSums {
  const { reference, secondary, window, lags, windowCount: items } = search;
  const cells = mapAxes((axis) => Math.ceil(window[axis] / CELL[axis]));
  const cellRows = Math.ceil(window.azimuth / cells.azimuth);
  const lagBlocks = mapAxes((axis) => Math.ceil(lags[axis] / LAG_BLOCK[axis]));
  const strands = items * computeArea(cells) * computeArea(lagBlocks);
  const products = recorder.scratch(
    'chip products',
    items * computeArea(cells) * computeArea(lags) * 4,
  );
  recorder.dispatch({
    kernel: {
      label: 'ampcor chip products',
      sources: [source],
      constants: {
        THREADS,
        LANES,
        LAG_ROWS: LAG_BLOCK.azimuth,
        LAG_COLUMNS: LAG_BLOCK.range,
        QUADS: LAG_BLOCK.range / 4 + 1,
      },
    },
    args: {
      items,
      window,
      lags,
      cells,
      cellRows,
      lagBlocks,
      referenceQuads: reference.rowStride / items / 4,
      secondaryQuads: secondary.rowStride / items / 4,
    },
    buffers: { reference: reference.buffer, secondary: secondary.buffer, products },
    groups: Math.ceil((strands * LANES) / THREADS),
    work: OVERHEAD * strands * (cellRows + LAG_BLOCK.azimuth) * CELL.range * computeArea(LAG_BLOCK),
  });
  return { buffer: products, layout: { ...createCellPerWindow(items), cells, perWindow: cells } };
}
