import { describe, expect, test } from 'vitest';
import { computeArea, pair } from '../../src/core/axes';
import { findFastLength, listRadices, hasRadices } from '../../src/gpu/fft/lengths';
import { planFft, type FftRequest } from '../../src/gpu/fft/plan';
import { createReadPort, createWritePort } from '../../src/gpu/fft/ports';
import { recordPasses } from '../../src/gpu/fft/record';
import { Recorder } from '../../src/gpu/recorder';
import { getCell, createComplexGrid, computeDft2d, type ComplexGrid } from '../reference/dft';
import { getTestGpu } from '../support/gpu';
import { generateNormalValues, createRandom } from '../../src/core/random';

type Request = Omit<FftRequest, 'label'>;

const DEFAULT_LIMITS = { maxComputeWorkgroupStorageSize: 16384 };
const TOLERANCE = 1e-5;

const generateNoise = (count: number) =>
  Float32Array.from(generateNormalValues(count, createRandom(count)));

async function runTransform(request: Request, input: Float32Array, items: number, floats: number) {
  const gpu = await getTestGpu();
  const recorder = new Recorder(gpu.isCpu);
  const { passes } = planFft({ ...request, label: 'test' }, DEFAULT_LIMITS);
  const output = recorder.scratch('output', 4 * floats);
  const buffers = { input: recorder.upload('input', input), output };
  recordPasses(recorder, passes, buffers, { items });
  const readback = recorder.read(output);
  await gpu.run(recorder);
  return readback.floats();
}

/** The maximum error, relative to the RMS of the expected values. */
function computeRelativeError(actual: ArrayLike<number>, expected: readonly number[]): number {
  const rms = Math.sqrt(expected.reduce((sum, value) => sum + value ** 2, 0) / expected.length);
  return (
    expected.reduce(
      (maxValue, value, offset) => Math.max(maxValue, Math.abs(actual[offset] - value)),
      0,
    ) / rms
  );
}

function flattenGrid(grid: ComplexGrid, size = pair(grid.height, grid.width), isReal = false) {
  const { values } = createComplexGrid(size.azimuth, size.range, (row, column) =>
    getCell(grid, row, column),
  );
  return [...values].filter((_, offset) => !isReal || offset % 2 === 0);
}

/** The errors of the forward transform of noise, and of the scaled inverse of its exact spectrum. */
async function measureMaxError(request: Omit<Request, 'direction'>, items: number) {
  const { size, isReal } = request;
  const plan = planFft({ ...request, label: 'test', direction: 'forward' }, DEFAULT_LIMITS);
  const { transformSize, spectrumSize } = plan;
  const values = generateNoise(2 * items * computeArea(size));
  const grids = Array.from({ length: items }, (_, item) =>
    createComplexGrid(transformSize.azimuth, transformSize.range, (row, column) => {
      if (row >= size.azimuth || column >= size.range) return [0, 0];
      const offset = 2 * (item * computeArea(size) + row * size.range + column);
      return [values[offset], isReal ? 0 : values[offset + 1]];
    }),
  );
  const samples = grids.flatMap((grid) => flattenGrid(grid, size, isReal));
  const spectra = grids.flatMap((grid) => flattenGrid(computeDft2d(grid, -1), spectrumSize));
  const measureError = async (transformRequest: Request, from: number[], to: number[]) =>
    computeRelativeError(
      await runTransform(transformRequest, Float32Array.from(from), items, to.length),
      to,
    );
  return Math.max(
    await measureError({ ...request, direction: 'forward' }, samples, spectra),
    await measureError(
      { ...request, direction: 'inverse', scale: 1 / computeArea(transformSize) },
      spectra,
      samples,
    ),
  );
}

describe('plans', () => {
  test('split every length with small factors into radices that multiply to it', () => {
    for (let length = 2; length <= 4096; length++) {
      if (!hasRadices(length)) continue;
      expect(listRadices(length).reduce((product, radix) => product * radix)).toBe(length);
    }
  });

  test('pad to the next fast length, not the next power of two', () => {
    expect([64, 67, 104, 131, 1031].map(findFastLength)).toEqual([64, 70, 105, 135, 1050]);
  });

  test('use one pass for a line that fits maxComputeWorkgroupStorageSize, and two otherwise', () => {
    const countPasses = (length: number, maxComputeWorkgroupStorageSize: number) =>
      planFft(
        { label: 'test', size: pair(1, length), direction: 'forward' },
        { maxComputeWorkgroupStorageSize },
      ).passes.length;
    expect([countPasses(2048, 16384), countPasses(4096, 16384), countPasses(4096, 32768)]).toEqual([
      1, 2, 1,
    ]);
  });
});

describe('within the default limits, forward and inverse match the float64 DFT', () => {
  test.each([2, 17, 67, 72, 104, 1000, 4093, 4096])('for complex lines of %i', async (length) => {
    const items = length < 200 ? 37 : 1;
    expect(await measureMaxError({ size: pair(1, length) }, items)).toBeLessThan(TOLERANCE);
  });

  test.each([
    { size: pair(1, 15), isReal: true },
    { size: pair(12, 37) },
    { size: pair(37, 20), isReal: true },
    { size: pair(11, 13), padTo: pair(19, 13), isReal: true },
  ])('for %j', async (request) => {
    expect(await measureMaxError(request, 3)).toBeLessThan(TOLERANCE);
  });

  test('for a batch of interleaved lines, written with gaps between them', async () => {
    const [length, items, pitch] = [24, 5, 30];
    const input = generateNoise(2 * length * items);
    const read = createReadPort({ name: 'input', strides: { item: 1, line: 0, index: items } });
    const write = createWritePort({ name: 'output', strides: { item: pitch, line: 0, index: 1 } });
    const request = { size: pair(1, length), direction: 'forward', read, write } as const;
    const output = await runTransform(request, input, items, 2 * pitch * items);
    for (let item = 0; item < items; item++) {
      const line = createComplexGrid(1, length, (_, index) => {
        const offset = 2 * (index * items + item);
        return [input[offset], input[offset + 1]];
      });
      const error = computeRelativeError(
        output.subarray(2 * pitch * item),
        flattenGrid(computeDft2d(line, -1)),
      );
      expect(error).toBeLessThan(TOLERANCE);
    }
  });
});
