import { describe, expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import {
  createAccuracyScene,
  simulateUnrelatedPair,
  UNRELATED_SCENES,
} from '../../src/simulate/accuracy';
import { ARTIFACT_PARAMS, createArtifactScene } from '../../src/simulate/artifact-scenes';
import { createDeformationScene, DEFORMATION_PARAMS } from '../../src/simulate/deformation-scenes';
import { simulatePair } from '../../src/simulate/simulate';
import { correlateAndScore } from '../support/correlation';

const method = 'adaptive';

function expectCalibratedSigma(errorOverSigma: number): void {
  expect.soft(errorOverSigma, 'RMS of error over sigma').toBeGreaterThan(0.75);
  expect.soft(errorOverSigma, 'RMS of error over sigma').toBeLessThan(1.33);
}

test.each([
  ['shear-speckle', 97, 0.5],
  ['shear-features', 68, 0.5],
  ['rotation', 58, 0.5],
  ['fault', 97, 1],
  ['landslides', 98, 0.5],
  ['bright-rock', 88, 4],
  ['bright-targets', 97, 1],
  ['patchy-coherence', 92, 1],
  ['crevasses', 97, 1],
] as const)(
  '%s: at least %d percent are accurate and at most %s percent wrong',
  async (name, minAccurate, maxWrong) => {
    const score = await correlateAndScore(simulatePair(createDeformationScene(name)), {
      ...DEFORMATION_PARAMS,
      method,
      skip: pair(32),
    });
    expect.soft(100 * score.accurate, 'accurate').toBeGreaterThanOrEqual(minAccurate);
    expect.soft(100 * score.wrong, 'wrong').toBeLessThanOrEqual(maxWrong);
    expect.soft(100 * score.overconfident, 'overconfident').toBeLessThanOrEqual(4);
    expectCalibratedSigma(score.errorOverSigma);
  },
);

test.each([
  ['fill-specks', 95],
  ['infinite-specks', 95],
  ['zero-columns', 95],
  ['saturated-bytes', 90],
  ['dim-gaps', 80],
  ['noisy-border', 60],
  ['interference', 80],
  ['lattice', 75],
  ['shore', 0],
  ['gain-stripes', 0],
] as const)(
  '%s: at least %d percent are measured and at most 2 percent wrong',
  async (name, minMeasured) => {
    const score = await correlateAndScore(simulatePair(createArtifactScene(name)), {
      ...ARTIFACT_PARAMS,
      method,
    });
    expect.soft(100 * score.measured, 'measured').toBeGreaterThanOrEqual(minMeasured);
    expect.soft(100 * score.mismatched, 'wrong').toBeLessThanOrEqual(2);
    if (minMeasured > 0) expect.soft(score.errorOverSigma, 'error over sigma').toBeLessThan(1.5);
  },
);

test.each([
  ['coherence-95', 0.006],
  ['coherence-80', 0.0105],
  ['coherence-60', 0.02],
  ['coherence-40', 0.042],
  ['coherence-30', 0.072],
  ['doppler', 0.0105],
  ['tops', 0.012],
  ['mosaic', 0.012],
  ['fringes', 0.02],
  ['textured', 0.034],
] as const)('%s: the RMS error is within %s px, with calibrated sigmas', async (name, maxRms) => {
  const simulated = simulatePair(createAccuracyScene(name, pair(1024)));
  const score = await correlateAndScore(simulated, { method });
  expect.soft(score.rms, 'RMS error').toBeLessThanOrEqual(maxRms);
  expect.soft(score.good, 'good').toBeGreaterThanOrEqual(name === 'coherence-30' ? 0.8 : 0.98);
  expect.soft(score.wrong, 'wrong').toBeLessThanOrEqual(0.01);
  expectCalibratedSigma(score.errorOverSigma);
});

test('sigmas are calibrated on rigid ground where only features match', async () => {
  const simulated = simulatePair(createAccuracyScene('features', pair(1024)));
  expectCalibratedSigma((await correlateAndScore(simulated, { method })).errorOverSigma);
});

describe.each(Object.entries(UNRELATED_SCENES))('%s', (_name, ground) => {
  test.each([16, 32, 64])('99 percent of windows of %d px are rejected', async (side) => {
    const simulated = simulateUnrelatedPair({ ...ground, size: pair(side > 16 ? 1024 : 512) });
    const params = { window: pair(side), search: pair(12), skip: pair(Math.min(side, 48)) };
    const { missing } = await correlateAndScore(simulated, { ...params, method });
    expect(missing).toBeGreaterThanOrEqual(0.99);
  });
});
