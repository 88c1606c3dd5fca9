import { describe, expect, test } from 'vitest';
import { computeArea, pair } from '../../src/core/axes';
import { listAdvice } from '../../src/pipeline/advice';
import { createAccuracyScene } from '../../src/simulate/accuracy';
import { simulatePair } from '../../src/simulate/simulate';
import { expectSameResults, correlateAndScore } from '../support/correlation';

const METHODS = ['precise', 'coherent'] as const;

/** The maximum RMS error in pixels, for `precise` and `coherent`. */
const TARGETS = [
  ['coherence-95', 0.006, 0.005],
  ['coherence-80', 0.0105, 0.0085],
  ['coherence-60', 0.02, 0.015],
  ['coherence-40', 0.042, 0.026],
  ['coherence-30', 0.072, 0.036],
  ['doppler', 0.0105, 0.0085],
  ['tops', 0.012, 0.011],
  ['mosaic', 0.012, 0.013],
  ['fringes', 0.02, 0.015],
  ['textured', 0.034, 0.028],
] as const;

test.each(TARGETS)(
  '%s: precise is within %s px and coherent within %s',
  async (name, ...targets) => {
    const simulated = simulatePair(createAccuracyScene(name, pair(1280)));
    for (const [index, method] of METHODS.entries()) {
      const { rms, good, wrong } = await correlateAndScore(simulated, { method });
      expect(rms).toBeLessThanOrEqual(targets[index]);
      expect(good).toBeGreaterThanOrEqual(name === 'coherence-30' ? 0.8 : 0.98);
      expect(wrong).toBeLessThanOrEqual(0.01);
    }
  },
);

describe.each(['coherence-40', 'coherence-95', 'textured'] as const)(
  'covariances on %s',
  (name) => {
    test.each([32, 64, 128])('are calibrated for windows of %d', async (side) => {
      const simulated = simulatePair(createAccuracyScene(name, pair(10 * side)));
      for (const method of METHODS) {
        const { errorOverSigma } = await correlateAndScore(simulated, {
          method,
          window: pair(side),
          skip: pair(side),
          search: pair(7),
        });
        expect(errorOverSigma).toBeGreaterThan(0.75);
        expect(errorOverSigma).toBeLessThan(1.33);
      }
    });
  },
);

describe.each([0, 0.6])('unrelated images at texture %s', (texture) => {
  test.each([8, 20, 100])(
    'are weak in 99 windows of 100 at search %d, with the reason',
    async (search) => {
      const size = pair(1024 + 2 * search);
      const [one, other] = [1, 2].map((seed) => simulatePair({ size, seed, texture }));
      const { counts, layout, params } = await correlateAndScore(
        { ...one, secondary: other.secondary },
        { search: pair(search), skip: pair(search > 20 ? 88 : 48) },
      );
      expect(counts.weak / computeArea(layout.count)).toBeGreaterThanOrEqual(0.99);
      expect(listAdvice(counts, params)[0]).toMatch(/unrelated or decorrelated/);
    },
  );
});

test('over 65,535 windows are all computed, with the same results in any batches', async () => {
  const simulated = simulatePair({ size: pair(270), coherence: 0.995, offset: pair(0.3, -0.6) });
  const params = { window: pair(8), search: pair(2), skip: pair(1) };
  const { results, good } = await correlateAndScore(simulated, params, {
    batchShape: pair(7, 300),
  });
  expect(results.status.length).toBeGreaterThan(65_535);
  expect(good).toBeGreaterThan(0.99);
  const other = await correlateAndScore(simulated, params, { batchShape: pair(61, 23) });
  expectSameResults(other.results, results);
});
