import { expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { readRunFlags } from '../../src/io/command-line/run-flags';
import type { PostprocessOptions } from '../../src/model/postprocess-options';
import { postprocess } from '../../src/postprocess/postprocess';
import type { GroundMap } from '../../src/simulate/simulate';
import { computeLandslide, createNoisyField, createStreaks } from '../support/noisy-field';
import { createBoxPolygon } from '../support/synthetic-field';

const REGIONS = [
  createBoxPolygon('stable', pair(0), pair(1024)),
  createBoxPolygon('moving', pair(380, 250), pair(710, 580)),
];

/** Compares the destriped azimuth offsets with those of the same scene without streaks. */
function measureResidual(
  motion: GroundMap,
  streaks: GroundMap,
  steps: PostprocessOptions,
  skipPx = 32,
) {
  const simulate = (gain: number) =>
    createNoisyField((row, column) => pair(motion(row, column) + gain * streaks(row, column), 0), {
      skipPx,
    });
  const expected = simulate(0).results.azimuth;
  const { azimuth, stripes } = postprocess(simulate(1), steps);
  const squareSum = expected.reduce((sum, value, index) => sum + (azimuth[index] - value) ** 2, 0);
  const peakIndex = expected.indexOf(Math.max(...expected));
  return {
    stripes: stripes!,
    rms: Math.sqrt(squareSum / expected.length),
    peakRatio: azimuth[peakIndex] / expected[peakIndex],
  };
}

test.each([
  [20, 32, { destripe: 'auto' }],
  [20, 64, { destripe: 'auto' }],
  [-70, 32, { destripe: 'auto' }],
  [20, 16, { destripe: 20 }],
  [20, 32, { destripe: 'auto', regions: REGIONS }],
] satisfies [number, number, PostprocessOptions][])(
  'streaks at %d degrees fall under 0.06 px and a landslide keeps its peak, at skip %d (case %#)',
  (degrees, skipPx, steps) => {
    const streaks = createStreaks(degrees, skipPx);
    const { stripes, rms, peakRatio } = measureResidual(computeLandslide, streaks, steps, skipPx);
    expect(stripes.degrees).toBeCloseTo(degrees, 0);
    expect(rms).toBeLessThan(0.06);
    expect(Math.abs(peakRatio - 1)).toBeLessThan(0.15);
    expect(stripes.rms.range).toBe(0);
  },
);

test('a fault that crosses the streaks and a ramp are preserved', () => {
  const motion: GroundMap = (row, column) => (column > 300 + 0.4 * row ? 1.5 : -1.5) + row / 2000;
  expect(measureResidual(motion, createStreaks(20, 1), { destripe: 'auto' }).rms).toBeLessThan(
    0.06,
  );
});

test('banding along the lines is removed at 0 degrees', () => {
  const bands: GroundMap = (row) => (Math.floor(row / 128) % 2 ? 0.2 : -0.2);
  expect(measureResidual(computeLandslide, bands, { destripe: 0 }).rms).toBeLessThan(0.06);
});

test('without streaks, auto removes nothing and says so', () => {
  const run = createNoisyField((row, column) => pair(computeLandslide(row, column), 0));
  const { azimuth, warnings } = postprocess(run, { destripe: 'auto' });
  expect(azimuth).toEqual(run.results.azimuth);
  expect(warnings.join()).toContain('found no streaks');
});

test('lines that cross no stable ground are left as they are, with a warning', () => {
  const streaks = createStreaks(0, 1);
  const run = createNoisyField((row, column) => pair(streaks(row, column), 0));
  const regions = [createBoxPolygon('stable', pair(0), pair(600, 1024))];
  const { azimuth, warnings } = postprocess(run, { destripe: 0, regions });
  expect(azimuth.at(-1)).toBe(run.results.azimuth.at(-1));
  expect(warnings.join()).toContain('cross no stable ground');
});

test('--destripe takes auto or degrees', () => {
  const read = (text: string) => readRunFlags(['--destripe', text]).destripe;
  expect(['auto', '0', '-20.5'].map(read)).toEqual(['auto', 0, -20.5]);
  for (const text of ['', '20,5', '200', 'NaN'])
    expect(() => read(text)).toThrow('auto or degrees');
});
