import { expect, test } from 'vitest';
import { computeComponent } from '../../src/postprocess/components';
import { createRawField } from '../../src/model/quality-flags';
import { computeSubpixelHistogram } from '../../src/postprocess/subpixel-histogram';
import {
  measureDiscontinuity,
  findSteepestPosition,
} from '../../src/postprocess/discontinuity-fit';
import { binProfile, sampleSwath, type Swath } from '../../src/postprocess/profile';
import { pair, type AxisPair } from '../../src/core/axes';
import { computeExtent, computeMedian } from '../../src/core/statistics';
import { createGrid, createSyntheticField } from '../support/synthetic-field';
import { generateNormalValues, createRandom } from '../../src/core/random';

const grid = createGrid(pair(60), pair(32), pair(32));
const noise = generateNormalValues(3600, createRandom(1));

function sampleAzimuthSwath(swath: Swath, getOffset: (centre: AxisPair) => number) {
  const { results } = createSyntheticField(grid, (centre, index) => ({
    azimuth: getOffset(centre) + 0.02 * noise[index] + (index % 23 === 0 ? 15 : 0),
  }));
  return sampleSwath({ ...createRawField(results), layout: grid }, swath, ({ azimuth }) => azimuth);
}

test('measures an oblique step on a slope, among false matches', () => {
  const swath = { from: pair(300), to: pair(1700), width: 400, pixelSize: pair(1) };
  const samples = sampleAzimuthSwath(
    swath,
    ({ azimuth, range }) => (azimuth + range > 2000 ? 1.5 : 0) + azimuth / 2000,
  );
  const profile = binProfile(samples);
  expect(computeMedian(profile.nmads)).toBeLessThan(0.1);
  const at = findSteepestPosition(profile) ?? NaN;
  expect(Math.abs(at - samples.length / 2)).toBeLessThan(samples.windowSpacing);
  const step = measureDiscontinuity(samples, { at, gap: 60, span: 800 });
  expect(step?.size).toBeCloseTo(1.5, 1);
  expect(step?.sigma).toBeLessThan(0.02);
});

test('lengths and widths are on the ground where pixels are not square', () => {
  const swath = {
    from: pair(995.5, 30),
    to: pair(995.5, 1030),
    width: 1000,
    pixelSize: pair(14, 4),
  };
  const { length, values } = sampleAzimuthSwath(swath, () => 0);
  expect(length).toBe(4000);
  expect(values).toHaveLength(3 * 32);
});

test('gives no step where one side has no windows', () => {
  const swath = { from: pair(500, -900), to: pair(500, 900), width: 200, pixelSize: pair(1) };
  expect(
    measureDiscontinuity(
      sampleAzimuthSwath(swath, () => 0),
      { at: 900, gap: 16, span: 800 },
    ),
  ).toBeUndefined();
});

test('excluding stable ground does not bias the subpixel histogram', () => {
  const { results } = createSyntheticField(grid, (_, index) => ({
    azimuth: 0.3 + Math.max(0, index - 2000) / 400,
  }));
  const { min, max } = computeExtent(
    computeSubpixelHistogram(results.azimuth, results.status, true).counts,
  );
  expect(max / min).toBeLessThan(1.4);
});

test.each([
  ['across', pair(-2, 0), 6],
  ['along', pair(0, 2), 4],
  ['magnitude', pair(1, 2), 5],
] as const)(
  'the component %s is in the unit, whether or not that mirrors the image',
  (component, offset, expected) => {
    const swath = { from: pair(50, 0), to: pair(50, 900), width: 100, pixelSize: pair(3, 2) };
    const zeroPx = pair(10, 20);
    const radar = { azimuth: pair(3, 0), range: pair(0, 2) };
    const northUp = { azimuth: pair(-3, 0), range: pair(0, 2) };
    for (const weights of [radar, northUp]) {
      const getValue = computeComponent(component, swath, { getJacobian: () => weights, zeroPx });
      expect(getValue(pair(10 + offset.azimuth, 20 + offset.range), 0)).toBeCloseTo(expected, 9);
    }
  },
);

test('the subpixel histogram shows peak locking', () => {
  const computeCentreRatio = (pull: number) => {
    const { results } = createSyntheticField(grid, (_, index) => {
      const offset = index / 600 - 3;
      return { azimuth: offset - pull * Math.sin(2 * Math.PI * offset) };
    });
    const { counts } = computeSubpixelHistogram(results.azimuth, results.status);
    return counts[counts.length >> 1] / counts[0];
  };
  expect(computeCentreRatio(0)).toBeCloseTo(1, 1);
  expect(computeCentreRatio(0.1)).toBeGreaterThan(3);
});
