// Runs one request for each pair of bursts, and puts their windows back into the whole layout.
import { pair, ZERO, addPairs, subtractPairs, type AxisPair } from '../../core/axes';
import { getRectOrigin, moveRect } from '../../core/rect';
import type { Engine } from '../../engine/engine';
import { shiftDetail, type Inspection } from '../../engine/inspection';
import type { PairMasks, SampleMask } from '../../engine/masking';
import type { CorrelationRequest, RunOptions } from '../../engine/request';
import {
  ALL_BANDS,
  createPendingField,
  resultAt,
  Status,
  type OffsetField,
  type ResultBatch,
} from '../../model/offset-field';
import { getGrossOffset, getWindowOrigin, type WindowLayout } from '../../model/window-grid';
import { forEachWindowIn, getBurstShift, type Partition } from './assign-windows';

/** What is common to the requests, in the pixels of the whole images. */
type WholeRequest = Pick<CorrelationRequest, 'params' | 'layout' | 'masks'>;

interface Part {
  readonly request: CorrelationRequest;
  /** The index of each window in the whole layout, or -1 where it only completes a rectangle. */
  readonly indices: Int32Array;
  /** Turns the request's offsets into those of the whole images. */
  readonly shift: AxisPair;
}

function moveMask(mask: SampleMask, origin: AxisPair): SampleMask {
  const { azimuth, range } = origin;
  return {
    forEachSpan: (rect, visit) =>
      mask.forEachSpan(moveRect(rect, origin), (row, start, end) =>
        visit(row - azimuth, start - range, end - range),
      ),
  };
}

export function moveMasks(
  { reference, secondary }: PairMasks,
  origin: AxisPair,
  shift: AxisPair,
): PairMasks {
  return {
    reference: {
      ...moveMask(reference, origin),
      has: (row, column) => reference.has(row + origin.azimuth, column + origin.range),
    },
    secondary: moveMask(secondary, addPairs(origin, shift)),
  };
}

/** The smallest layout of the same kind that holds `members`, which ascend, and its windows' indices. */
function cropLayout(
  layout: WindowLayout,
  members: readonly number[],
  origin: AxisPair,
): [WindowLayout, Int32Array] {
  const getOrigin = (index: number) => subtractPairs(getWindowOrigin(layout, index), origin);
  if (layout.kind === 'points')
    return [
      { kind: 'points', window: layout.window, origins: members.map(getOrigin) },
      Int32Array.from(members),
    ];
  const width = layout.count.range;
  const [top, bottom] = [members[0], members.at(-1)!].map((index) => Math.floor(index / width));
  const [left, right] = [Math.min, Math.max].map((select) =>
    members.reduce((column, index) => select(column, index % width), members[0] % width),
  );
  const count = pair(bottom - top + 1, right - left + 1);
  const indices = new Int32Array(count.azimuth * count.range).fill(-1);
  for (const index of members)
    indices[(Math.floor(index / width) - top) * count.range + (index % width) - left] = index;
  return [{ ...layout, start: getOrigin(top * width + left), count }, indices];
}

function* listParts(
  whole: WholeRequest,
  { pairs, owners, statuses, gross }: Partition,
): Generator<Part> {
  for (const [owner, bursts] of pairs.entries()) {
    const { images, reference, warp, referenceFilter } = bursts;
    const members: number[] = [];
    forEachWindowIn(whole.layout, reference.rect, (index) => {
      if (owners[index] === owner && statuses[index] === Status.pending) members.push(index);
    });
    if (members.length === 0) continue;
    const origin = getRectOrigin(reference.rect);
    const [layout, indices] = cropLayout(whole.layout, members, origin);
    const shift = warp ? ZERO : getBurstShift(bursts);
    const getOwnGross = (index: number) => subtractPairs(getGrossOffset(gross, index), shift);
    const listOwnGross = () => {
      const offsets = new Int32Array(2 * indices.length);
      // A window that only completes the rectangle follows its neighbour, so that rows stay whole.
      for (let position = 0, index = members[0]; position < indices.length; position++) {
        if (indices[position] >= 0) index = indices[position];
        const { azimuth, range } = getOwnGross(index);
        offsets[2 * position] = azimuth;
        offsets[2 * position + 1] = range;
      }
      return offsets;
    };
    const request = {
      images,
      params: whole.params,
      layout,
      warps: warp && { reference: referenceFilter, secondary: warp },
      gross: gross instanceof Int32Array ? listOwnGross() : getOwnGross(0),
      masks: whole.masks && moveMasks(whole.masks, origin, shift),
    };
    yield { request, indices, shift };
  }
}

/** The windows of `results` whose entry in `indices` is not -1, as a batch of the whole layout. */
function selectWindows(results: OffsetField, indices: ArrayLike<number>): ResultBatch {
  const [kept, runs]: number[][] = [[], []];
  for (let position = 0, end = -1; position < indices.length; position++) {
    const index = indices[position];
    if (index < 0) continue;
    kept.push(position);
    if (index === end) runs[runs.length - 1]++;
    else runs.push(index, 1);
    end = index + 1;
  }
  if (kept.length === indices.length) return { runs: Uint32Array.from(runs), results };
  const selected = { ...results };
  for (const name of [...ALL_BANDS, 'status', 'onEdge'] as const) {
    const values = results[name];
    if (!values) continue;
    const copy = values.slice(0, kept.length);
    for (let position = 0; position < kept.length; position++)
      copy[position] = values[kept[position]];
    Object.assign(selected, { [name]: copy });
  }
  return { runs: Uint32Array.from(runs), results: selected };
}

/** The windows whose status the geometry has decided. */
function createRejectedBatch({ statuses }: Partition): ResultBatch {
  const indices: number[] = [];
  statuses.forEach((status, index) => status !== Status.pending && indices.push(index));
  const results = createPendingField(indices.length);
  indices.forEach((index, position) => (results.status[position] = statuses[index]));
  return selectWindows(results, indices);
}

export async function streamPartition(
  engine: Engine,
  whole: WholeRequest,
  partition: Partition,
  options: RunOptions,
): Promise<void> {
  let done = 0;
  const emitBatch = (batch: ResultBatch) => {
    const { length } = batch.results.status;
    if (length === 0) return;
    options.onBatch?.(batch);
    options.onProgress?.({ done: (done += length), total: partition.statuses.length });
  };
  emitBatch(createRejectedBatch(partition));
  for (const { request, indices, shift } of listParts(whole, partition)) {
    const onBatch = ({ runs, results }: ResultBatch) => {
      const batchIndices = new Int32Array(results.status.length);
      for (let run = 0, position = 0; run < runs.length; position += runs[run + 1], run += 2)
        batchIndices.set(indices.subarray(runs[run], runs[run] + runs[run + 1]), position);
      for (let position = 0; position < batchIndices.length; position++) {
        results.azimuth[position] += shift.azimuth;
        results.range[position] += shift.range;
      }
      emitBatch(selectWindows(results, batchIndices));
    };
    await engine.stream(request, { ...options, onBatch, onProgress: undefined });
  }
}

export async function inspectPartition(
  engine: Engine,
  whole: WholeRequest,
  partition: Partition,
  signal?: AbortSignal,
): Promise<Inspection[]> {
  const rejected = { ...createPendingField(partition.statuses.length), status: partition.statuses };
  const inspections = Array.from(partition.statuses, (_, index): Inspection => ({
    origin: getWindowOrigin(whole.layout, index),
    gross: getGrossOffset(partition.gross, index),
    result: resultAt(rejected, index),
  }));
  for (const { request, indices, shift } of listParts(whole, partition)) {
    (await engine.inspect(request, { signal })).forEach(({ result, detail }, position) => {
      const index = indices[position];
      if (index < 0) return;
      inspections[index] = {
        ...inspections[index],
        result: { ...result, ...addPairs(result, shift) },
        detail: detail && shiftDetail(detail, shift),
      };
    });
  }
  return inspections;
}
