import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ThroughputEstimator } from '../../src/engine/scheduler/throughput';
import type { AdapterSummary } from '../../src/gpu/adapter';

const DISCRETE_GPU = { vendor: 'nvidia', isSoftware: false } as AdapterSummary;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function runBatch(throughput: ThroughputEstimator, work: number, seconds: number): void {
  const submittedAt = performance.now();
  vi.advanceTimersByTime(1000 * seconds);
  throughput.record(work, submittedAt);
}

test.each([0.05, 0.15, 2])(
  'a small batch delayed by %s s does not change workPerBatch',
  (seconds) => {
    const throughput = new ThroughputEstimator(DISCRETE_GPU);
    const before = throughput.workPerBatch;
    runBatch(throughput, before / 1000, seconds);
    expect(throughput.workPerBatch).toBe(before);
  },
);

test('batches that finish together after a pause of the host do not change the estimate', () => {
  const throughput = new ThroughputEstimator(DISCRETE_GPU);
  const before = throughput.workPerBatch;
  runBatch(throughput, before, 0.025);
  const submittedAt = performance.now();
  vi.advanceTimersByTime(100);
  for (let batch = 0; batch < 3; batch++) throughput.record(before, submittedAt);
  expect(throughput.workPerBatch / before).toBeCloseTo(1, 3);
});

test('slow trials of a few windows do not replace the estimate from a run', () => {
  const throughput = new ThroughputEstimator(DISCRETE_GPU);
  const before = throughput.workPerBatch;
  runBatch(throughput, before, 0.025);
  for (let trial = 0; trial < 4; trial++) runBatch(throughput, before / 20, 0.01);
  expect(throughput.workPerBatch / before).toBeCloseTo(1, 3);
});

test('a device 30 times slower than assumed has batches of 25 ms after two', () => {
  const throughput = new ThroughputEstimator(DISCRETE_GPU);
  const rate = throughput.workPerSecond / 30;
  for (let batch = 0; batch < 2; batch++)
    runBatch(throughput, throughput.workPerBatch, throughput.workPerBatch / rate);
  expect(throughput.workPerBatch / rate).toBeCloseTo(0.025, 3);
});

test('calibration finds the rate of a slow device, through a pause of the host', async () => {
  const throughput = new ThroughputEstimator(DISCRETE_GPU);
  const rate = throughput.workPerSecond / 30;
  let batches = 0;
  await throughput.calibrate(() => {
    const work = throughput.workPerBatch;
    return async () => runBatch(throughput, work, work / rate + (++batches === 2 ? 1 : 0));
  });
  expect(throughput.workPerSecond / rate).toBeCloseTo(1, 1);
});
