import { expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { createPendingField, Status } from '../../src/model/offset-field';
import { createPoints } from '../../src/model/window-grid';
import { scoreResults } from '../../src/simulate/accuracy';
import { createArtifactScene, type ArtifactSceneName } from '../../src/simulate/artifact-scenes';
import { simulatePair } from '../../src/simulate/simulate';

test.each<[ArtifactSceneName, (value: number) => boolean, number]>([
  ['fill-specks', (value) => value === -9999, 5e-4],
  ['infinite-specks', (value) => value === -Infinity, 2e-3],
  ['saturated-bytes', (value) => value === 255, 0.25],
  ['noisy-border', (value) => value < -38, 0.33],
])('%s has its artifact in the stated fraction of pixels', (name, isArtifact, expected) => {
  const { secondary } = simulatePair(createArtifactScene(name));
  const ratio = secondary.filter(isArtifact).length / secondary.length / expected;
  expect(Math.abs(ratio - 1)).toBeLessThan(0.3);
});

test('a stationary surface is the same on both dates, and its true offset is zero', () => {
  const { reference, secondary, truth } = simulatePair({
    size: pair(64),
    offset: pair(3, 0),
    stationary: { isCovered: (row) => row < 32, gain: 1, coherence: 1 },
  });
  const getRow = (image: Float32Array, row: number) => image.slice(128 * row, 128 * (row + 1));
  expect(getRow(secondary, 10)).toEqual(getRow(reference, 10));
  expect(getRow(secondary, 50)).not.toEqual(getRow(reference, 50));
  expect([truth(10, 0), truth(50, 0)]).toEqual([pair(0), pair(3, 0)]);
});

test('the scorer classifies each window by its worse axis and its sigma', () => {
  const errors = [0.05, 0.15, 0.4, 0.8, 2, 0];
  const sigmas = [0.001, 0.01, 0.2, 0.1, 1, 0.1];
  const results = createPendingField(errors.length);
  results.azimuth.fill(0);
  results.azimuthVariance.fill(1);
  results.range.set(errors);
  results.rangeVariance.set(sigmas.map((sigma) => sigma ** 2));
  results.status.fill(Status.ok).fill(Status.weak, 5);
  const centres = errors.map(() => pair(0));
  expect(scoreResults(results, createPoints(centres, pair(8)), () => pair(0))).toMatchObject({
    accurate: 2 / 6,
    overconfident: 2 / 6,
    measured: 3 / 6,
    mismatched: 1 / 6,
    wrong: 1 / 6,
    missing: 1 / 6,
  });
});
