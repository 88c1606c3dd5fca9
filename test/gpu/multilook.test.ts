import { expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { MIN_MEMORY_BUDGET } from '../../src/engine/sample-cache/memory-budget';
import { memoryRaster } from '../../src/io/rasters/memory-raster';
import type { Raster } from '../../src/model/raster';
import { getTestEngine } from '../support/gpu';
import { createRandom } from '../../src/core/random';

test('averages amplitudes, leaving out zero fill and the samples past the last block', async () => {
  const samples = Int16Array.of(3, 4, 0, 0, 0, 0, 0, 0, 9, 9, 0, -7, 0, 0, 0, 0, 0, 0, 9, 9);
  const raster = memoryRaster({ height: 2, width: 5, sampleType: 'CInt16' }, samples);
  const { values } = await (await getTestEngine()).multilook(raster, pair(2));
  expect([...values]).toEqual([expect.closeTo(6, 5), NaN]);
});

test('keeps the sign of real values, and leaves out NaN and the no-data value', async () => {
  const samples = Float32Array.of(-2, NaN, -9999, -4, 1e25, 3e25, Infinity, 0);
  const raster = memoryRaster({ height: 1, width: 8, sampleType: 'Float32' }, samples);
  const withNoData = { ...raster, info: { ...raster.info, noData: -9999 } };
  const { values } = await (await getTestEngine()).multilook(withNoData, pair(1, 4));
  expect([values[0], values[1] / 1e25]).toEqual([expect.closeTo(-3, 5), expect.closeTo(2, 5)]);
});

test('a wide image in tall blocks is reduced within the memory budget', async () => {
  const [height, width] = [128, 30_000];
  const samples = new Float32Array(2 * height * width).fill(1);
  const flat = memoryRaster({ height, width, sampleType: 'CFloat32' }, samples);
  const engine = await getTestEngine();
  engine.setMemoryBudget(MIN_MEMORY_BUDGET);
  let maxValue = 0;
  const tiled: Raster = {
    info: { ...flat.info, block: pair(128) },
    read(...read) {
      maxValue = Math.max(maxValue, engine.getMemoryInUse());
      return flat.read(...read);
    },
  };
  const { values } = await engine.multilook(tiled, pair(8));
  expect(values.every((mean) => Math.abs(mean - Math.SQRT2) < 1e-5)).toBe(true);
  expect(maxValue).toBeLessThanOrEqual(MIN_MEMORY_BUDGET);
});

test.each([
  { height: 700, width: 301, looks: pair(8, 4) },
  { height: 17, width: 40_003, looks: pair(8, 2) },
])('joins the parts of an image of $height × $width', async ({ height, width, looks }) => {
  const random = createRandom(1);
  const samples = Float32Array.from({ length: 2 * height * width }, () => 1e22 * (random() - 0.5));
  const engine = await getTestEngine();
  engine.setMemoryBudget(MIN_MEMORY_BUDGET);
  const raster = memoryRaster({ height, width, sampleType: 'CFloat32' }, samples);
  const reduced = await engine.multilook(raster, looks);
  expect(reduced).toMatchObject({
    height: Math.floor(height / looks.azimuth),
    width: Math.floor(width / looks.range),
  });
  const errors = reduced.values.map((mean, block) => {
    const [row, column] = [Math.floor(block / reduced.width), block % reduced.width];
    let sum = 0;
    for (let i = row * looks.azimuth; i < (row + 1) * looks.azimuth; i++) {
      for (let j = column * looks.range; j < (column + 1) * looks.range; j++)
        sum += Math.hypot(samples[2 * (i * width + j)], samples[2 * (i * width + j) + 1]);
    }
    return Math.abs((mean * looks.azimuth * looks.range) / sum - 1);
  });
  expect(errors.reduce((maxError, error) => Math.max(maxError, error))).toBeLessThan(1e-5);
});
