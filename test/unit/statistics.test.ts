import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  filterFinite,
  computeHistogram,
  computeMedian,
  computeQuantiles,
  computeSummary,
} from '../../src/core/statistics';
import { generateNormalValues, createRandom } from '../../src/core/random';

test('quantiles equal those of the sorted finite values, ties included', async () => {
  const value = fc.oneof(fc.integer({ min: -3, max: 3 }), fc.float({ min: -1e6, max: 1e6 }));
  const property = fc.property(fc.array(value, { maxLength: 60 }), (drawn) => {
    const values = [...drawn, 1, NaN, Infinity];
    const sorted = values.filter(Number.isFinite).sort((a, b) => a - b);
    const fractions = [0.5, 0, 0.98, 0.25, 1];
    computeQuantiles(values, fractions).forEach((actual, index) => {
      const position = fractions[index] * (sorted.length - 1);
      const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
      expect(actual).toBeCloseTo(below + (position % 1) * (above - below), 6);
    });
  });
  await fc.assert(property, { seed: 1 });
});

test('no values give NaN', () => {
  expect(computeMedian([NaN])).toBeNaN();
  expect(computeSummary([])).toEqual({ count: 0, median: NaN, nmad: NaN });
});

test('the NMAD of normal values is their sigma, despite a few outliers', () => {
  const values = generateNormalValues(50_000, createRandom(1)).fill(1e9, 0, 100);
  expect(computeSummary(values).nmad).toBeCloseTo(1, 1);
});

test('a sample of a grid does not fall on one column', () => {
  const columns = Float32Array.from({ length: 100_000 }, (_, index) => index % 100);
  expect(new Set(filterFinite(columns, 1000)).size).toBe(100);
});

test('a histogram holds both ends of its range and nothing beyond', () => {
  const { counts } = computeHistogram([-1, 0, 0.4, 0.5, 1, 2, NaN], 2, { min: 0, max: 1 });
  expect([...counts]).toEqual([2, 2]);
});
