import { expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import type { FitModel, MaskPolygon } from '../../src/model/postprocess-options';
import { postprocess, type MeasuredField } from '../../src/postprocess/postprocess';
import { createNoisyField } from '../support/noisy-field';
import { createBoxPolygon } from '../support/synthetic-field';

function computeFit(
  run: MeasuredField,
  model: FitModel,
  tolerance?: number,
  regions?: MaskPolygon[],
) {
  return postprocess(run, { regions, fit: { model, tolerance, perRegion: false, subtract: false } })
    .fits[0];
}

test.each([
  ['constant', 16, [0.3]],
  ['constant', 64, [0.3]],
  ['plane', 16, [0.3, 2e-4, -1e-4]],
] as const)(
  'over 50 seeds, a %s at skip %d is within two standard errors in 43',
  (model, skipPx, expected) => {
    const [constant, rowSlope = 0, columnSlope = 0] = expected;
    const truth = (row: number, column: number) =>
      pair(constant + rowSlope * row + columnSlope * column, 0);
    const fits = Array.from(
      { length: 50 },
      (_, seed) =>
        computeFit(createNoisyField(truth, { sizePx: 384, skipPx, seed }), model).azimuth,
    );
    for (const [term, value] of expected.entries()) {
      const scores = fits.map(
        (fit) => Math.abs(fit.coefficients[term] - value) / fit.standardErrors[term],
      );
      expect(scores.filter((score) => score < 2).length).toBeGreaterThanOrEqual(43);
      // Inflated errors would pass the first check.
      expect(scores.filter((score) => score > 0.5).length).toBeGreaterThanOrEqual(20);
    }
  },
);

test.each([
  [0, undefined, 'within'],
  [0.01, undefined, 'cannot tell'],
  [-0.03, undefined, 'outside'],
  [-0.03, 0.05, 'within'],
])('a misregistration of %s px at tolerance %s: %s', (range, tolerance, expected) => {
  const fit = computeFit(
    createNoisyField(() => pair(0, range)),
    'constant',
    tolerance,
  );
  expect([fit.verdict, fit.range.verdict, fit.azimuth.verdict]).toEqual([
    expected,
    expected,
    'within',
  ]);
});

test('a plane through a small region cannot tell for the whole run', () => {
  const run = createNoisyField(undefined, { noisePx: 0.005 });
  expect(computeFit(run, 'plane').verdict).toBe('within');
  const regions = [createBoxPolygon('stable', pair(0), pair(160))];
  expect(computeFit(run, 'plane', undefined, regions).verdict).toBe('cannot tell');
});
