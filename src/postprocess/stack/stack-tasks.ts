// The parts of an inversion that run on other threads. A task is plain data: it names its pairs by
// their sources, such as files, which the thread reads for itself.
import { mapAxes } from '../../core/axes';
import { computeMedian } from '../../core/statistics';
import type { MaskPolygon } from '../../model/postprocess-options';
import type { PairField, PairSummary, StackPair } from '../../model/stack';
import { windowCount, type WindowLayout } from '../../model/window-grid';
import { classifyWindows, MaskClass } from '../mask-polygons';
import { filterWindows } from '../sampling';
import { hasStablePolygon } from '../stable-ground';
import {
  allocateCellResults,
  createCellInverter,
  listResultPlanes,
  type CellModel,
} from './invert-cells';

/** A prime, so that the sample of a grid does not fall on a few columns. */
const MAX_SUMMARY_WINDOWS = 4093;

export type FieldSummary = Omit<PairSummary, keyof StackPair>;

/** It summarises one pair, or inverts a block of cells to the planes of `listResultPlanes`. */
export type StackTask<Source> =
  | {
      readonly source: Source;
      readonly layout: WindowLayout;
      readonly regions: readonly MaskPolygon[];
    }
  | {
      readonly sources: readonly Source[];
      readonly model: CellModel;
      readonly start: number;
      readonly count: number;
    };
export type StackTaskOutput = FieldSummary | Float32Array[];

export function summarisePair(
  field: PairField,
  layout: WindowLayout,
  regions: readonly MaskPolygon[] = [],
): FieldSummary {
  const classes = classifyWindows(layout, regions);
  const minClass = hasStablePolygon(regions) ? 1 : MaskClass.unmarked;
  const stable = filterWindows(classes.length, (index) => classes[index] >= minClass);
  const { azimuth, azimuthVariance, rangeVariance } = field;
  let goodCount = 0;
  for (let index = 0; index < azimuth.length; index++)
    if (!Number.isNaN(azimuth[index])) goodCount++;
  const goodFraction = goodCount / azimuth.length;
  const computeGoodMedian = (windows: Uint32Array, getValue: (index: number) => number) => {
    const stride = Math.max(1, (windows.length * goodFraction) / MAX_SUMMARY_WINDOWS);
    const values = new Float64Array(windows.length / stride);
    for (let position = 0; position < values.length; position++) {
      const index = windows[Math.floor(position * stride)];
      values[position] = Number.isNaN(azimuth[index]) ? NaN : getValue(index);
    }
    return computeMedian(values);
  };
  return {
    goodFraction,
    misregistration: mapAxes((axis) => computeGoodMedian(stable, (index) => field[axis][index])),
    variance: computeGoodMedian(
      filterWindows(classes.length, () => true),
      (index) => azimuthVariance[index] + rangeVariance[index],
    ),
  };
}

/** `readPair` returns `count` windows of a pair, from window `start` on. */
export async function runStackTask<Source>(
  task: StackTask<Source>,
  readPair: (source: Source, start: number, count: number) => PairField | Promise<PairField>,
): Promise<StackTaskOutput> {
  if ('source' in task) {
    const { source, layout, regions } = task;
    return summarisePair(await readPair(source, 0, windowCount(layout)), layout, regions);
  }
  const { sources, model, start, count } = task;
  const fields: PairField[] = [];
  for (const source of sources) fields.push(await readPair(source, start, count));
  const results = allocateCellResults(model.days.length, count);
  createCellInverter(model, results).invertBlock(fields);
  return listResultPlanes(results);
}

export function listOutputBuffers(output: StackTaskOutput): ArrayBuffer[] {
  return Array.isArray(output) ? output.map(({ buffer }) => buffer as ArrayBuffer) : [];
}
