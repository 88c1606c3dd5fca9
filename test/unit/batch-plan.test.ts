import { expect, onTestFinished, test, vi } from 'vitest';
import { pair, ZERO } from '../../src/core/axes';
import type { Capacity } from '../../src/engine/scheduler/capacity';
import { ThroughputEstimator } from '../../src/engine/scheduler/throughput';
import { planBatches } from '../../src/engine/scheduler/plan';
import { recordBatch, type BatchContext } from '../../src/engine/scheduler/record-batch';
import { METHOD_BY_NAME } from '../../src/engine/methods/method-table';
import { parseParams } from '../../src/model/parameters';
import { DEFAULT_MEMORY_BUDGET, divideBudget } from '../../src/engine/sample-cache/memory-budget';
import { planGrid, windowCount } from '../../src/model/window-grid';
import type { AdapterSummary } from '../../src/gpu/adapter';
import type { Raster } from '../../src/model/raster';

const SIZE = pair(5000, 16_000);
const image = {
  info: { height: SIZE.azimuth, width: SIZE.range, sampleType: 'CFloat32' },
} as Raster;
const params = parseParams({ method: 'precise', skip: pair(24) });
const layout = planGrid(params, SIZE);
const budget = divideBudget(DEFAULT_MEMORY_BUDGET);
const context: BatchContext = {
  request: { images: { reference: image, secondary: image }, params, layout, gross: ZERO },
  method: METHOD_BY_NAME.precise,
  isPreview: false,
  scratchBytes: budget.scratchBytes,
  limits: {
    maxBufferSize: 2 ** 28,
    maxStorageBufferBindingSize: 2 ** 27,
    maxComputeWorkgroupStorageSize: 2 ** 14,
    maxComputeInvocationsPerWorkgroup: 256,
  } as GPUSupportedLimits,
};

/** Plans under a capacity that depends on the batches so far, and checks that every window comes once. */
function planAndCheckBatches(
  getCapacity: (batches: number) => Omit<Capacity, keyof typeof budget>,
) {
  const batches: { rows: number; work: number }[] = [];
  const visits = new Uint8Array(windowCount(layout));
  for (const item of planBatches(context, () => ({ ...budget, ...getCapacity(batches.length) }))) {
    if (item.kind === 'outside') throw new Error('Every window lies inside.');
    batches.push({ rows: item.rows.length, work: recordBatch(context, item).recorder.work });
    for (const { index, length } of item.rows)
      for (let window = index; window < index + length; window++) visits[window]++;
  }
  expect(new Set(visits)).toEqual(new Set([1]));
  return batches;
}

test('batches grow to full size after an underestimated throughput', () => {
  const steady = planAndCheckBatches(() => ({ maxWork: 1e11 }));
  const recovering = planAndCheckBatches((batches) => ({ maxWork: batches === 0 ? 1e9 : 1e11 }));
  expect(recovering[0].work).toBeLessThan(1e9);
  expect(recovering.at(-1)!.work).toBeGreaterThan(steady.at(-1)!.work / 2);
});

test('batches shrink after an overestimated throughput', () => {
  const batches = planAndCheckBatches((before) => ({ maxWork: before === 0 ? 1e11 : 1e10 }));
  expect(batches[0].work).toBeGreaterThan(1e10);
  expect(batches.at(-1)!.work).toBeLessThan(1e10);
});

test('bands are thin only while the lines are still being read', () => {
  const findMaxRows = (isReadBound: boolean) =>
    Math.max(
      ...planAndCheckBatches(() => ({ maxWork: 1e12, isReadBound })).map(({ rows }) => rows),
    );
  expect(findMaxRows(true)).toBe(Math.ceil(layout.count.azimuth / 16));
  expect(findMaxRows(false)).toBeGreaterThan(1.5 * findMaxRows(true));
});

test('a band holds several rows where the strips of one nearly fill half of the cache', () => {
  const size = pair(5000, 28_000);
  const info = { ...image.info, width: size.range, block: pair(512) };
  const images = { reference: { ...image, info }, secondary: { ...image, info } };
  const request = { ...context.request, images, layout: planGrid(params, size) };
  const [first] = planBatches({ ...context, request }, () => ({ ...budget, maxWork: 1e12 }));
  expect(first.kind === 'batch' && first.rows.length).toBeGreaterThan(8);
});

test('batches stay large on a GPU where one window takes longer than a batch should', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const large = parseParams({ method: 'precise', window: pair(256), skip: pair(16) });
  const request = { ...context.request, params: large, layout: planGrid(large, SIZE) };
  const throughput = new ThroughputEstimator({
    vendor: 'nvidia',
    isSoftware: false,
  } as AdapterSummary);
  for (const item of planBatches({ ...context, request }, () => ({
    ...budget,
    ...throughput.capacity,
  }))) {
    if (item.kind === 'outside') throw new Error('Every window lies inside.');
    const submittedAt = performance.now();
    vi.advanceTimersByTime(60);
    throughput.record(recordBatch({ ...context, request }, item).recorder.work, submittedAt);
    expect(item.windowCount).toBeGreaterThan(16);
  }
});
