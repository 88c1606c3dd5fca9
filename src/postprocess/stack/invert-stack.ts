// Inverts a network of pairs to a time series. Each thread holds one block of cells of the pairs at a time.
import { mapAhead } from '../../core/async';
import { mapAxes, pair as createAxisPair } from '../../core/axes';
import { InputError } from '../../core/errors';
import { computeQuantiles } from '../../core/statistics';
import {
  hasPostprocessing,
  type MaskPolygon,
  type PostprocessOptions,
} from '../../model/postprocess-options';
import { createRawField, QualityFlag } from '../../model/quality-flags';
import {
  labelComponents,
  listElapsedDays,
  type DateSummary,
  type PairField,
  type PairSummary,
  type StackPair,
  type StackResult,
} from '../../model/stack';
import type { ReferenceOffsetName } from '../../model/unit-choice';
import { windowCount, type WindowLayout } from '../../model/window-grid';
import { postprocess, type MeasuredField } from '../postprocess';
import { hasStablePolygon } from '../stable-ground';
import {
  allocateCellResults,
  createCellInverter,
  listResultPlanes,
  type CellModel,
} from './invert-cells';
import type { FieldSummary, StackTask, StackTaskOutput } from './stack-tasks';

/** The windows of all pairs in one block. Each takes 20 bytes. */
const BLOCK_WINDOWS = 2 ** 21;
/** Whole pairs are read to summarise them, and this many of their windows at once. */
const MAX_SUMMARISED_WINDOWS = 2 ** 24;
/** A date is decorrelated if its best pair has under this fraction of the usual good windows, or weight. */
const MIN_RELATIVE_QUALITY = 0.1;
/** How well the medians of a loop of pairs close, in px². */
const MEDIAN_VARIANCE = 0.002;
/** The result takes 12 bytes for each cell and date. */
const MAX_CELL_DATES = 2 ** 30;

export interface StackInput<Source> {
  /** ISO 8601, rising. */
  readonly dates: readonly string[];
  readonly pairs: readonly StackPair[];
  readonly layout: WindowLayout;
  /** Where each of `pairs` is stored. */
  readonly sources: readonly Source[];
  /** Calls `runStackTask`, on one of `threadCount` threads. */
  runTask(this: void, task: StackTask<Source>): Promise<StackTaskOutput>;
  readonly threadCount: number;
  readonly regions?: readonly MaskPolygon[];
  /** The misregistration to subtract. Default: that of stable ground, if `regions` mark any. */
  readonly zero?: ReferenceOffsetName;
}

/** Throws what can be known before any pair is run. */
export function checkStackInput({
  dates,
  layout,
  regions,
  zero,
}: Pick<StackInput<never>, 'dates' | 'layout' | 'regions' | 'zero'>): void {
  if (zero === 'stable-ground' && !hasStablePolygon(regions))
    throw new InputError(
      'No stable ground is marked. Mark some, or choose another reference offset.',
    );
  checkStackSize(dates.length, layout);
}

export function checkStackSize(dateCount: number, layout: WindowLayout): void {
  if (dateCount * windowCount(layout) > MAX_CELL_DATES)
    throw new InputError(
      `${dateCount} dates of ${windowCount(layout)} windows are over the limit of ${MAX_CELL_DATES} values. Raise the skip or choose a smaller region.`,
    );
}

/** The good windows of a run after `steps`. Filled windows were not measured, so they are left out. */
export function createPairField(run: MeasuredField, steps: PostprocessOptions = {}): PairField {
  const fields = hasPostprocessing(steps) ? postprocess(run, steps) : createRawField(run.results);
  const { azimuthVariance, rangeVariance, covariance } = run.results;
  const maskOffsets = (offsets: Float32Array) =>
    offsets.map((value, index) => (fields.flags[index] === QualityFlag.ok ? value : NaN));
  const [azimuth, range] = [fields.azimuth, fields.range].map(maskOffsets);
  return { azimuth, range, azimuthVariance, rangeVariance, covariance };
}

/** The flag of each date. The largest connected set of dates has none. */
function flagDates(dateCount: number, pairs: readonly PairSummary[]): DateSummary['flag'][] {
  const findPoorDates = (getQuality: (pair: PairSummary) => number, usualQuantile: number) => {
    const best = new Float64Array(dateCount).fill(NaN);
    for (const each of pairs)
      for (const date of [each.reference, each.secondary])
        best[date] = Math.max(best[date] || 0, getQuality(each) || 0);
    const [usual] = computeQuantiles(best, [usualQuantile]);
    return Array.from(best, (quality) => quality <= MIN_RELATIVE_QUALITY * usual);
  };
  // A stack may have more dates without matches than with them, so this takes the upper quartile.
  const hasFewWindows = findPoorDates(({ goodFraction }) => goodFraction, 0.75);
  // Faint texture still matches, and its false matches belong to the date, so every loop closes.
  const hasLowWeight = findPoorDates(({ goodFraction, variance }) => goodFraction / variance, 0.5);
  const isDecorrelated = (date: number) => hasFewWindows[date] || hasLowWeight[date];
  const labels = labelComponents(
    dateCount,
    pairs.filter(
      ({ reference, secondary, goodFraction }) =>
        goodFraction > 0 && !isDecorrelated(reference) && !isDecorrelated(secondary),
    ),
  );
  const sizes = labels.map(() => 0);
  for (const label of labels) sizes[label]++;
  const largest = Math.max(...sizes) > 1 ? sizes.indexOf(Math.max(...sizes)) : -1;
  return labels.map((label, date) =>
    label === largest ? undefined : isDecorrelated(date) ? 'decorrelated' : 'disconnected',
  );
}

/** Decorrelation that grows with a pair's interval accumulates along the series, as a random walk. */
function fitRandomWalk(days: readonly number[], pairs: readonly PairSummary[]) {
  const points = pairs
    .filter(({ variance }) => variance > 0)
    .map(({ reference, secondary, variance }) => [days[secondary] - days[reference], variance]);
  const computeMean = (getValue: (point: number[]) => number) =>
    points.reduce((sum, point) => sum + getValue(point), 0) / points.length;
  const [meanDays, meanVariance] = [computeMean(([x]) => x), computeMean(([, y]) => y)];
  const spread = computeMean(([x]) => (x - meanDays) ** 2);
  const slope = computeMean(([x, y]) => (x - meanDays) * y) / spread;
  const scatter = computeMean(([x, y]) => (y - meanVariance - slope * (x - meanDays)) ** 2);
  const isSignificant = slope > 3 * Math.sqrt(scatter / spread / (points.length - 2));
  const walkFraction = isSignificant ? Math.min((slope * meanDays) / meanVariance, 1) : 0;
  return { whiteFraction: 1 - walkFraction, walkFractionPerDay: walkFraction / meanDays || 0 };
}

/** The model of the pairs between dates without a flag, and their indices. */
function createCellModel({
  dates,
  pairs,
  originIndex,
  isRegistered,
}: Omit<StackResult, keyof ReturnType<typeof allocateCellResults>>): CellModel & {
  readonly indices: number[];
} {
  const days = listElapsedDays(dates.map(({ date }) => date));
  const indices = [...pairs.keys()].filter(
    (index) => !dates[pairs[index].reference].flag && !dates[pairs[index].secondary].flag,
  );
  const used = indices.map((index) => pairs[index]);
  const corrections = Float64Array.from(
    dates.flatMap(({ misregistration: { azimuth, range } }) =>
      isRegistered ? [azimuth, range] : [0, 0],
    ),
  );
  return { days, pairs: used, indices, originIndex, corrections, ...fitRandomWalk(days, used) };
}

/** The flag and the misregistration of each date, which are those of a cell of the pairs' medians. */
function summariseDates(
  dates: readonly string[],
  pairs: readonly PairSummary[],
  firstDate = 0,
): DateSummary[] {
  const flags = flagDates(
    dates.length,
    pairs.filter(({ reference }) => reference >= firstDate),
  );
  const originIndex = flags.indexOf(undefined);
  const misregistration = createAxisPair(NaN);
  const flagged = dates.map((date, index) => ({ date, flag: flags[index], misregistration }));
  if (originIndex < 0) return flagged;
  const model = createCellModel({ dates: flagged, pairs, originIndex, isRegistered: false });
  const results = allocateCellResults(dates.length, 1);
  const fields = model.indices.map((index) => {
    const { misregistration: median, goodFraction } = pairs[index];
    const variance = Float32Array.of(MEDIAN_VARIANCE / goodFraction);
    return {
      azimuth: Float32Array.of(median.azimuth),
      range: Float32Array.of(median.range),
      azimuthVariance: variance,
      rangeVariance: variance,
      covariance: Float32Array.of(0),
    };
  });
  createCellInverter(model, results).invertBlock(fields);
  return flagged.map((date, index) => ({
    ...date,
    misregistration: mapAxes((axis) => results.displacements[index][axis][0]),
  }));
}

export async function invertStack<Source>(
  input: StackInput<Source>,
  signal?: AbortSignal,
  firstDate = 0,
): Promise<StackResult> {
  checkStackInput(input);
  const { dates: times, layout, sources, threadCount, zero } = input;
  const regions = zero === 'median' ? [] : (input.regions ?? []);
  const cellCount = windowCount(layout);
  const runTasks = <Output extends StackTaskOutput>(
    tasks: StackTask<Source>[],
    aheadCount: number,
  ) =>
    mapAhead(tasks, aheadCount, async (task) => {
      signal?.throwIfAborted();
      return (await input.runTask(task)) as Output;
    });
  const summaries = await Array.fromAsync(
    runTasks<FieldSummary>(
      sources.map((source) => ({ source, layout, regions })),
      Math.min(threadCount, Math.floor(MAX_SUMMARISED_WINDOWS / cellCount)),
    ),
  );
  const pairs = input.pairs.map(({ reference, secondary }, index) => ({
    reference,
    secondary,
    ...summaries[index],
  }));
  const dates = summariseDates(times, pairs, firstDate);
  const originIndex = dates.findIndex(({ flag }) => !flag);
  if (originIndex < 0)
    throw new InputError(
      `None of the ${pairs.length} pairs has a good window, so there is no time series. Tune the parameters on one pair.`,
    );
  const isRegistered = zero ? zero !== 'motion' : hasStablePolygon(regions);
  if (isRegistered && Number.isNaN(dates[originIndex].misregistration.azimuth))
    throw new InputError(
      `No good window of ${times[originIndex].slice(0, 10)} lies on stable ground. Mark more, or choose another reference offset.`,
    );
  const summary = {
    // Without stable ground of its own, a date cannot be tied to the others.
    dates: dates.map((date) =>
      isRegistered && Number.isNaN(date.misregistration.azimuth)
        ? { ...date, flag: date.flag ?? ('disconnected' as const) }
        : date,
    ),
    pairs,
    originIndex,
    isRegistered,
  };
  const model = createCellModel(summary);
  const results = allocateCellResults(times.length, cellCount);
  const usedSources = model.indices.map((index) => sources[index]);
  const blockCells = Math.ceil(BLOCK_WINDOWS / usedSources.length);
  const blocks = Array.from({ length: Math.ceil(cellCount / blockCells) }, (_, index) => {
    const start = index * blockCells;
    return { sources: usedSources, model, start, count: Math.min(blockCells, cellCount - start) };
  });
  const planes = listResultPlanes(results);
  let offset = 0;
  for await (const block of runTasks<Float32Array[]>(blocks, threadCount)) {
    block.forEach((values, index) => planes[index].set(values, offset));
    offset += blockCells;
  }
  // If the origin's pairs contradict each other in nearly every cell, the next date replaces it.
  const goodFractions = pairs.map((each) =>
    each.reference === originIndex ? each.goodFraction : 0,
  );
  const minCellCount = MIN_RELATIVE_QUALITY * Math.max(...goodFractions) * cellCount;
  const solvedCount = results.pairCount.reduce((sum, count) => sum + Math.sign(count), 0);
  if (solvedCount >= minCellCount || dates.filter(({ flag }) => !flag).length <= 3)
    return { ...summary, ...results };
  return invertStack(input, signal, originIndex + 1);
}

/** For each pair of `result`, whether a cell's series used it. `fields` hold that one cell of each pair. */
export function listUsedPairs(result: StackResult, fields: readonly PairField[]): boolean[] {
  const model = createCellModel(result);
  const inverter = createCellInverter(model, allocateCellResults(result.dates.length, 1));
  inverter.invertBlock(model.indices.map((index) => fields[index]));
  const used = new Set(model.indices.filter((_, position) => inverter.isUsed(position)));
  return result.pairs.map((_, index) => used.has(index));
}
