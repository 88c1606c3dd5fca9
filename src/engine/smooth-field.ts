import { computeArea, pair, mapAxes, type Axis, type AxisPair } from '../core/axes';
import { expandRect, intersectRects, createRect, type Rect } from '../core/rect';
import type { Gpu } from '../gpu/gpu';
import { Recorder } from '../gpu/recorder';
import { overlapAdd } from '../gpu/windows';
import { Status, type OffsetField } from '../model/offset-field';
import type { WindowGrid } from '../model/window-grid';

export type WeightedOffsets = Pick<OffsetField, Axis | 'azimuthVariance' | 'rangeVariance'>;

/** With the widest overlap around it, a block of this side still fits the default binding size. */
const BLOCK_CELLS = 1024;
/** Identical images report no variance at all. */
const MIN_VARIANCE = 1e-8;

/**
 * At the centre of each cell of the grid, the inverse-variance mean of the `ok` windows that cover
 * it, or NaN where none does.
 */
export async function smoothField(
  gpu: Gpu,
  grid: WindowGrid,
  results: WeightedOffsets,
  statuses: Uint8Array,
): Promise<Record<Axis, Float32Array>> {
  const radius = mapAxes((axis) => Math.floor((grid.window[axis] - 1) / 2 / grid.skip[axis]));
  const whole = createRect(pair(0), grid.count);
  const azimuth = new Float32Array(computeArea(grid.count));
  const range = new Float32Array(computeArea(grid.count));
  for (let row = 0; row < whole.height; row += BLOCK_CELLS) {
    for (let column = 0; column < whole.width; column += BLOCK_CELLS) {
      const block = intersectRects(whole, createRect(pair(row, column), pair(BLOCK_CELLS)))!;
      const paddedBlock = intersectRects(whole, expandRect(block, radius))!;
      const terms = computeWeightedTerms(results, statuses, paddedBlock, whole.width);
      const sums = await sumOverlapping(gpu, terms, paddedBlock, block, radius);
      forEachCell(block, whole.width, (index, offset) => {
        azimuth[index] = sums[offset] / sums[offset + 1];
        range[index] = sums[offset + 2] / sums[offset + 3];
      });
    }
  }
  return { azimuth, range };
}

/** Visits each cell's index in the grid, and the first of its four terms in a packed block. */
function forEachCell(
  block: Rect,
  gridWidth: number,
  visit: (index: number, offset: number) => void,
) {
  for (let row = 0, offset = 0; row < block.height; row++) {
    const first = (block.row + row) * gridWidth + block.column;
    for (let column = 0; column < block.width; column++, offset += 4) visit(first + column, offset);
  }
}

/** For each axis, the weighted offset and its weight. */
function computeWeightedTerms(
  results: WeightedOffsets,
  statuses: Uint8Array,
  block: Rect,
  width: number,
) {
  const terms = new Float32Array(4 * block.height * block.width);
  const storeTerms = (termIndex: number, offset: number, variance: number) => {
    if (!Number.isFinite(offset) || !(variance >= 0)) return;
    terms[termIndex + 1] = 1 / Math.max(variance, MIN_VARIANCE);
    terms[termIndex] = offset * terms[termIndex + 1];
  };
  forEachCell(block, width, (index, offset) => {
    if (statuses[index] !== Status.ok) return;
    storeTerms(offset, results.azimuth[index], results.azimuthVariance[index]);
    storeTerms(offset + 2, results.range[index], results.rangeVariance[index]);
  });
  return terms;
}

/** A flat window is separable, so it is added along each axis in turn. */
async function sumOverlapping(
  gpu: Gpu,
  terms: Float32Array,
  paddedBlock: Rect,
  block: Rect,
  radius: AxisPair,
) {
  const recorder = new Recorder(gpu.isCpu);
  const flat = { type: 'vec4f', isConstant: true, skip: pair(1) } as const;
  const narrowed = pair(paddedBlock.height, block.width);
  const rowSums = overlapAdd(recorder, {
    ...flat,
    windows: recorder.upload('weighted offsets', terms),
    size: pair(1, 2 * radius.range + 1),
    start: pair(0, paddedBlock.column - block.column - radius.range),
    count: pair(paddedBlock.height, paddedBlock.width),
    tileSize: narrowed,
  });
  const columnSums = overlapAdd(recorder, {
    ...flat,
    windows: rowSums,
    size: pair(2 * radius.azimuth + 1, 1),
    start: pair(paddedBlock.row - block.row - radius.azimuth, 0),
    count: narrowed,
    tileSize: pair(block.height, block.width),
  });
  const sums = recorder.read(columnSums);
  await gpu.run(recorder);
  return sums.floats();
}
