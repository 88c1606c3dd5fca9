import { expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { Status } from '../../src/model/offset-field';
import type { PostprocessOptions } from '../../src/model/postprocess-options';
import { postprocess, type MeasuredField } from '../../src/postprocess/postprocess';
import { computeFaultOffset } from '../../src/simulate/fault-scene';
import { computeGlacierOffset } from '../../src/simulate/glacier-scene';
import { computeLandslide, createNoisyField, createStreaks } from '../support/noisy-field';
import { createBoxPolygon } from '../support/synthetic-field';

const MARKED = { regions: [createBoxPolygon('stable', pair(0), pair(1024))] };

const listKinds = (run: MeasuredField, steps: PostprocessOptions = {}) =>
  postprocess(run, steps).health.map(({ kind }) => kind);

const createRamp = (seed: number) =>
  createNoisyField((row) => pair(0, row / 5000), { seed, skipPx: 32 });

function createStripes(seed: number) {
  const streaks = createStreaks(37 * seed, seed);
  return createNoisyField((row, column) => pair(streaks(row, column), 0), { seed, skipPx: 32 });
}

const SCENES: Record<string, (seed: number) => MeasuredField> = {
  ramp: createRamp,
  stripes: createStripes,
  scatter: (seed) =>
    createNoisyField(undefined, { seed, skipPx: 32, noisePx: 0.06, sigmaPx: 0.02 }),
  'search-boundary': (seed) => {
    const run = createNoisyField(undefined, { seed, skipPx: 32 });
    run.results.status.fill(Status.edge, 100, 130);
    return run;
  },
  'pixel-locking': (seed) => {
    const run = createNoisyField(
      (row, column) => pair(3 * Math.sin(row / 300) * Math.sin(column / 300), 0),
      { seed, skipPx: 32 },
    );
    // The bias of taking magnitudes before oversampling.
    run.results.azimuth.set(
      run.results.azimuth.map((value) => value - 0.17 * Math.sin(2 * Math.PI * value)),
    );
    return run;
  },
};

test.each(Object.keys(SCENES))('%s is reported on scenes that have it', (kind) => {
  for (let seed = 1; seed <= 5; seed++) {
    const run = SCENES[kind](seed);
    if (kind === 'pixel-locking') expect(listKinds(run)).toContain(kind);
    else expect([listKinds(run), listKinds(run, MARKED)]).toEqual([[kind], [kind]]);
  }
});

test.each([
  [256, 16],
  [512, 64],
  [1024, 32],
])('nothing is reported on still ground of %d px at skip %d, over 40 seeds', (sizePx, skipPx) => {
  const kinds = Array.from({ length: 40 }, (_, seed) =>
    listKinds(
      createNoisyField(() => pair(0, seed / 8), { sizePx, skipPx, seed }),
      seed % 2 ? MARKED : {},
    ),
  );
  expect(kinds.flat()).toEqual([]);
});

test.each([
  ['glacier', computeGlacierOffset],
  ['fault', computeFaultOffset],
  ['landslide', (row: number, column: number) => pair(computeLandslide(row, column), 0)],
] as const)('the motion of a %s is not reported as an artifact', (_name, truth) => {
  expect(listKinds(createNoisyField(truth))).toEqual([]);
});

test('a corrected artifact is no longer reported, and smoothing causes none', () => {
  const fit = { model: 'plane', perRegion: false, subtract: true } as const;
  expect(listKinds(createRamp(1), { fit, smoothing: 7 })).toEqual([]);
  expect(listKinds(createStripes(1), { destripe: 'auto' })).toEqual([]);
});

test.each([1, 2, 3, 4])(
  'a broad patch of motion is neither reported nor destriped, seed %d',
  (seed) => {
    const run = createNoisyField(
      (row, column) => {
        const radius = Math.hypot((row - 512) / (400 + 20 * seed), (column - 540) / 330);
        return pair(0, 4 * Math.cos((Math.PI / 2) * Math.min(radius, 1)) ** 2);
      },
      { seed, skipPx: 32, noisePx: 0.04, sigmaPx: 0.03 },
    );
    expect(listKinds(run)).not.toContain('stripes');
    expect(postprocess(run, { destripe: 'auto' }).stripes).toBeUndefined();
  },
);
