import { expect, test } from 'vitest';
import { computeArea, pair } from '../../src/core/axes';
import { splitIntoChunks } from '../../src/engine/stages/chunks';
import { recordFftProducts, recordProducts } from '../../src/engine/stages/fft-products';
import type { Search } from '../../src/engine/stages/search';
import { Recorder } from '../../src/gpu/recorder';
import { getTestGpu } from '../support/gpu';
import { createRandom } from '../../src/core/random';

const size = pair(40, 50);
const random = createRandom(5);
const [reference, secondary] = [0, 1].map(() =>
  Float32Array.from({ length: computeArea(size) }, random),
);
const WINDOW_ORIGINS = [
  [3, 1, 0, 4],
  [0, 0, 0, 0],
  [20, 11, 9, 13],
];

function createSearch(recorder: Recorder, changes: Partial<Search>): Search {
  const createPlane = (values: Float32Array) => ({
    buffer: recorder.upload('plane', values),
    size,
    first: 0,
    rowStride: size.range,
  });
  return {
    reference: createPlane(reference),
    secondary: createPlane(secondary),
    windows: recorder.upload('windows', Int32Array.from(WINDOW_ORIGINS.flat())),
    windowCount: WINDOW_ORIGINS.length,
    window: pair(13, 22),
    lags: pair(7, 16),
    isPreview: false,
    runWindowCount: 1,
    // Enough for two windows per chunk.
    scratchBytes: 64_000,
    ...changes,
  };
}

test('FFT products equal the float64 sums for the windows in activeMask', async () => {
  const gpu = await getTestGpu();
  const recorder = new Recorder(gpu.isCpu);
  const search = createSearch(recorder, {
    activeMask: recorder.upload('activeMask', Uint32Array.of(1, 0, 1)),
  });
  const readback = recorder.read(recordFftProducts(recorder, search, gpu.limits).buffer);
  await gpu.run(recorder);

  const { window, lags } = search;
  const getOffset = (cell: number, width: number) =>
    Math.floor(cell / width) * size.range + (cell % width);
  for (const index of [0, 2]) {
    const [x, y, searchX, searchY] = WINDOW_ORIGINS[index];
    for (let lag = 0; lag < computeArea(lags); lag++) {
      let sum = 0;
      for (let pixel = 0; pixel < computeArea(window); pixel++) {
        const offset = getOffset(pixel, window.range);
        sum +=
          reference[y * size.range + x + offset] *
          secondary[searchY * size.range + searchX + getOffset(lag, lags.range) + offset];
      }
      expect(readback.floats()[index * computeArea(lags) + lag] / sum).toBeCloseTo(1, 5);
    }
  }
});

test.each([false, true])(
  'wide searches use the FFT, and dense grids shared sums (isCpu: %s)',
  (isCpu) => {
    const usesFft = (changes: Partial<Search>) => {
      const recorder = new Recorder(isCpu);
      const search = createSearch(recorder, {
        window: pair(64),
        windowCount: 10_000,
        runWindowCount: 10_000,
        ...changes,
      });
      recordProducts(recorder, search, { maxComputeWorkgroupStorageSize: 16384 });
      return recorder.steps.some((step) => step.kernel.label.includes('FFT'));
    };
    expect(usesFft({ lags: pair(201) })).toBe(true);
    expect(usesFft({ lags: pair(41), grid: { count: pair(100), skip: pair(8) } })).toBe(false);
  },
);

test('chunks cover a batch exactly, even when one window exceeds the chunk size', () => {
  expect(
    splitIntoChunks({ windowCount: 10, scratchBytes: 8000 }, 300).map(({ first, items }) => [
      first,
      items,
    ]),
  ).toEqual([
    [0, 3],
    [3, 3],
    [6, 3],
    [9, 1],
  ]);
  expect(
    splitIntoChunks({ windowCount: 2, scratchBytes: 8000 }, 2 ** 30).map(({ items }) => items),
  ).toEqual([1, 1]);
});
