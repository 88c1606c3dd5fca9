import { describe, expect, test } from 'vitest';
import { postprocess, createPostprocessor } from '../../src/postprocess/postprocess';
import { QualityFlag } from '../../src/model/quality-flags';
import { createMedianTest } from '../../src/postprocess/median-test';
import { classifyWindows } from '../../src/postprocess/mask-polygons';
import {
  parsePostprocessOptions,
  type MaskPolygon,
  type PostprocessOptions,
} from '../../src/model/postprocess-options';
import { pair, type AxisPair } from '../../src/core/axes';
import { computeExtent, computeMedian } from '../../src/core/statistics';
import { Status } from '../../src/model/offset-field';
import { createPoints, windowCentre, getWindowOrigin } from '../../src/model/window-grid';
import { createBoxPolygon, createGrid, createSyntheticField } from '../support/synthetic-field';
import { createRandom } from '../../src/core/random';

const grid = createGrid(pair(40, 60));
const getCellIndex = (row: number, column: number) => row * 60 + column;
const computeMaxMagnitude = (values: ArrayLike<number>) =>
  Math.max(-computeExtent(values).min, computeExtent(values).max);
const createFitOptions = (
  model: 'constant' | 'plane' | 'quadratic',
  perRegion = false,
): PostprocessOptions => ({
  fit: { model, perRegion, subtract: true },
});

describe('filters', () => {
  test('each removes its own windows and counts them', () => {
    const overridesByIndex = new Map([
      [getCellIndex(3, 3), { snr: 2 }],
      [getCellIndex(3, 9), { snr: 2, peak: 0.01 }],
      [getCellIndex(9, 3), { peak: 0.01 }],
      [getCellIndex(9, 9), { rangeVariance: 1 }],
      [getCellIndex(0, 0), { azimuth: 5 }],
    ]);
    const run = createSyntheticField(grid, (_, index) => overridesByIndex.get(index) ?? {});
    const steps = { minSnr: 5, minPeak: 0.1, maxSigma: 0.5, maxMedianResidual: 2 };
    const { counts, azimuth } = postprocess(run, steps);
    expect(counts).toMatchObject({
      ok: 2395,
      'low-snr': 2,
      'low-peak': 1,
      'high-sigma': 1,
      outlier: 1,
    });
    for (const index of overridesByIndex.keys()) expect(azimuth[index]).toBeNaN();
  });

  test('leave the raw results bit-identical, and can be disabled again', () => {
    const random = createRandom(1);
    const run = createSyntheticField(grid, ({ range }) => ({
      azimuth: range / 999 + random(),
      snr: 50 * random(),
    }));
    const before = structuredClone(run);
    const process = createPostprocessor(run);
    const regions = [createBoxPolygon('excluded', pair(0), pair(300))];
    const all = { minSnr: 9, minSignificance: 3, maxMedianResidual: 2, fillGaps: 4, regions };
    expect(process({ ...all, ...createFitOptions('plane'), smoothing: 3 }).azimuth).not.toEqual(
      before.results.azimuth,
    );
    expect(run).toEqual(before);
    expect(process({}).azimuth).toEqual(before.results.azimuth);
  });

  test('a lower significance threshold restores weak windows', () => {
    const process = createPostprocessor(
      createSyntheticField(grid, () => ({ azimuth: 1.5, significance: 4, status: Status.weak })),
    );
    expect(process({}).counts).toMatchObject({ ok: 0, weak: 2400 });
    const lowered = process({ minSignificance: 3, maxMedianResidual: 2 });
    expect(lowered.counts).toMatchObject({ ok: 2400, weak: 0 });
    expect(lowered.azimuth[7]).toBe(1.5);
    expect(process({ minSignificance: 4.5 }).counts.ok).toBe(0);
  });

  test('incremental option changes equal a fresh post-processing run', () => {
    const random = createRandom(3);
    const run = createSyntheticField(grid, () => ({
      azimuth: random(),
      range: random(),
      snr: 100 * random(),
      significance: 100 * random(),
    }));
    const process = createPostprocessor(run);
    for (let move = 0; move < 12; move++) {
      const steps: PostprocessOptions = {
        minSignificance: 10 + 2 * random(),
        minSnr: 10 + 2 * random(),
        maxMedianResidual: 1,
        smoothing: move < 6 ? 3 : 5,
        fillGaps: 3,
      };
      expect(process(steps)).toEqual(postprocess(run, steps));
    }
  });

  test('results without a significance keep their statuses, with a warning', () => {
    const processed = postprocess(
      createSyntheticField(grid, () => ({ significance: NaN })),
      { minSignificance: 5 },
    );
    expect(processed.counts.ok).toBe(2400);
    expect(processed.warnings).toEqual([expect.stringContaining('no significance')]);
  });

  test('the median test follows its definition beside gaps and borders', () => {
    const random = createRandom(2);
    const { results } = createSyntheticField(grid, () => ({
      azimuth: 2000 + 3 * random(),
      status: random() < 0.4 ? Status.weak : Status.ok,
    }));
    const residuals = createMedianTest(results, grid.count)(results.status);
    results.azimuth.forEach((value, index) => {
      if (results.status[index] !== Status.ok) return;
      const near = [-61, -60, -59, -1, 1, 59, 60, 61]
        .map((step) => index + step)
        .filter(
          (other) =>
            results.status[other] === Status.ok && Math.abs((other % 60) - (index % 60)) <= 1,
        )
        .map((other) => results.azimuth[other]);
      const centre = computeMedian(near);
      const expected =
        Math.abs(value - centre) / (computeMedian(near.map((v) => Math.abs(v - centre))) + 0.1);
      if (near.length < 2) expect(residuals[index]).toBe(Infinity);
      else expect(Math.abs(residuals[index] - expected)).toBeLessThan(0.005 * (1 + expected));
    });
  });

  test('the median test keeps both sides of a fault', () => {
    const run = createSyntheticField(grid, ({ azimuth, range }) => ({
      azimuth: range > azimuth + 200 ? 3 : -3,
    }));
    expect(postprocess(run, { maxMedianResidual: 2 }).counts.outlier).toBeLessThanOrEqual(2);
  });
});

describe('regions', () => {
  test('a grid and the same windows as points get the same mask classes', () => {
    const outline = [pair(-50, 300), pair(700, 2500), pair(600, 900), pair(1500, 100)];
    const hole = [pair(300, 400), pair(300, 700), pair(600, 500)];
    const regions: MaskPolygon[] = [
      createBoxPolygon('excluded', pair(900, 0), pair(1000, 400)),
      { name: 'Rock', role: 'stable', rings: [outline, hole] },
    ];
    const origins = Array.from({ length: 2400 }, (_, index) => getWindowOrigin(grid, index));
    const labels = classifyWindows(grid, regions);
    expect(labels).toEqual(
      classifyWindows({ kind: 'points', window: grid.window, origins }, regions),
    );
    expect(
      [getCellIndex(5, 12), getCellIndex(10, 14), getCellIndex(28, 8)].map(
        (index) => labels[index],
      ),
    ).toEqual([2, 0, -2]);
  });

  test('moving ground keeps its offsets and stays out of the statistics', () => {
    const run = createSyntheticField(grid, ({ range }) => ({ azimuth: range < 1500 ? 4 : 1 }));
    const { summary, azimuth } = postprocess(run, {
      regions: [createBoxPolygon('moving', pair(0), pair(9000, 1500))],
    });
    expect(summary.azimuth).toEqual({ count: 40 * 14, median: 1, nmad: 0 });
    expect(azimuth[0]).toBe(4);
  });
});

describe('robust fits', () => {
  const evaluatePlane = ({ azimuth, range }: AxisPair) => 0.7 + 4e-4 * azimuth - 3e-4 * range;
  const evaluateQuadratic = (centre: AxisPair) =>
    evaluatePlane(centre) + 2e-7 * centre.range * (centre.range - centre.azimuth);
  const clusters = {
    'one corner': ({ azimuth, range }: AxisPair) => azimuth + range < 1440,
    'one side': ({ range }: AxisPair) => range < 710,
    blobs: ({ azimuth, range }: AxisPair) => Math.sin(azimuth / 90) * Math.sin(range / 110) > 0.17,
  };

  for (const [model, truth] of [
    ['plane', evaluatePlane],
    ['quadratic', evaluateQuadratic],
  ] as const) {
    test.each(Object.entries(clusters))(
      `find a ${model} within 0.02 px with 35 percent of windows wrong in %s`,
      (_, isWrong) => {
        const random = createRandom(3);
        const run = createSyntheticField(grid, (centre) => ({
          azimuth: truth(centre) + 0.06 * (random() - 0.5) + (isWrong(centre) ? 2 : 0),
          range: truth(centre) + (isWrong(centre) ? 40 : 0.06) * (random() - 0.5),
        }));
        const centres = Array.from({ length: 2400 }, (_, index) => windowCentre(grid, index));
        expect(centres.filter(isWrong).length / 2400).toBeGreaterThanOrEqual(0.35);
        const processed = postprocess(run, createFitOptions(model));
        for (const axis of ['azimuth', 'range'] as const) {
          const errors = centres.map(
            (centre, index) => run.results[axis][index] - processed[axis][index] - truth(centre),
          );
          expect(computeMaxMagnitude(errors)).toBeLessThan(0.02);
        }
      },
    );
  }

  test('give coefficients in pixel indices, and subtract only on request', () => {
    const run = createSyntheticField(grid, (centre) => ({ azimuth: evaluateQuadratic(centre) }));
    const { fits, azimuth } = postprocess(run, {
      fit: { model: 'quadratic', perRegion: false, subtract: false },
    });
    expect(fits[0].azimuth.coefficients).toEqual([
      expect.closeTo(0.7, 6),
      ...[4e-4, -3e-4].map((slope) => expect.closeTo(slope, 9)),
      ...[0, -2e-7, 2e-7].map((curve) => expect.closeTo(curve, 12)),
    ]);
    expect(azimuth).toEqual(run.results.azimuth);
  });

  test('per region leave under 0.01 px of a step between subswaths', () => {
    const random = createRandom(4);
    const noise = Float32Array.from({ length: 2400 }, () => 0.04 * (random() - 0.5));
    const run = createSyntheticField(grid, (centre, index) => ({
      azimuth: evaluatePlane(centre) + (centre.range > 1000 ? 0.1 : 0) + noise[index],
    }));
    const regions = [
      createBoxPolygon('stable', pair(0), pair(900, 1000)),
      createBoxPolygon('stable', pair(0, 1000), pair(900, 2000)),
    ];
    const computeResidual = (perRegion: boolean) => {
      const { azimuth } = postprocess(run, { regions, ...createFitOptions('plane', perRegion) });
      return computeMaxMagnitude(azimuth.map((value, index) => value - noise[index]));
    };
    expect(computeResidual(true)).toBeLessThan(0.01);
    expect(computeResidual(false)).toBeGreaterThan(0.03);
  });

  test('set the azimuth slope to zero for a single row', () => {
    const run = createSyntheticField(createGrid(pair(1, 50)), ({ range }) => ({
      range: range / 1000,
    }));
    const { coefficients } = postprocess(run, createFitOptions('plane')).fits[0].range;
    expect(coefficients).toEqual([0, 0, 1e-3].map((value) => expect.closeTo(value, 6)));
  });

  test('warn when stable ground contains too few windows', () => {
    const regions = [createBoxPolygon('stable', pair(0), pair(100))];
    const processed = postprocess(
      createSyntheticField(grid, () => ({ azimuth: 2 })),
      { regions, ...createFitOptions('plane') },
    );
    expect(processed.warnings).toEqual([expect.stringContaining('needs 9 good windows and has 4')]);
    expect(processed.azimuth[0]).toBe(2);
  });

  test('correct listed points from the nearest region', () => {
    const points = createPoints(
      [10, 20, 30, 200, 800, 970, 980, 990].map((column) => pair(50, column)),
      pair(33),
    );
    const run = createSyntheticField(points, ({ range }) => ({ azimuth: range < 500 ? 1 : 2 }));
    const regions = [
      createBoxPolygon('stable', pair(0), pair(99)),
      createBoxPolygon('stable', pair(0, 900), pair(99, 999)),
    ];
    expect(
      computeMaxMagnitude(
        postprocess(run, { regions, ...createFitOptions('constant', true) }).azimuth,
      ),
    ).toBe(0);
  });
});

describe('smoothing and filling', () => {
  test('the median removes a spike and keeps gaps', () => {
    const run = createSyntheticField(grid, (_, index) => ({
      azimuth: index === getCellIndex(5, 5) ? 9 : 1,
      status: index === getCellIndex(5, 6) ? Status.weak : Status.ok,
    }));
    const { azimuth } = postprocess(run, { smoothing: 3 });
    expect([azimuth[getCellIndex(5, 5)], azimuth[getCellIndex(5, 6)]]).toEqual([1, NaN]);
  });

  test('small enclosed gaps are filled and marked; large, open and excluded ones stay', () => {
    const small = [getCellIndex(5, 5), getCellIndex(5, 6), getCellIndex(6, 6)];
    const left = [
      ...[1, 2, 3, 4].map((column) => getCellIndex(20, column)),
      getCellIndex(0, 9),
      getCellIndex(9, 59),
    ];
    const slope = ({ azimuth, range }: AxisPair) => azimuth / 100 - range / 50;
    const run = createSyntheticField(grid, (centre, index) =>
      [...small, ...left].includes(index) ? { status: Status.weak } : { azimuth: slope(centre) },
    );
    const regions = [createBoxPolygon('excluded', pair(1000), pair(1020))];
    const { azimuth, flags, counts } = postprocess(run, { fillGaps: 3, regions });
    expect(counts).toMatchObject({ filled: 3, excluded: 1 });
    for (const index of small) {
      expect(flags[index]).toBe(QualityFlag.filled);
      expect(azimuth[index]).toBeCloseTo(slope(windowCentre(grid, index)), 5);
    }
    for (const index of [...left, getCellIndex(30, 30)]) expect(azimuth[index]).toBeNaN();
  });
});

test.each([
  [{ minSnr: -1 }, /^saved\.json: steps\.minSnr/],
  [{ minSNR: 1 }, /minSNR/],
  [{ fit: { model: 'cubic' } }, /steps\.fit\.model.*quadratic/],
])('steps of %j are rejected with the key', (overrides, message) => {
  expect(() => parsePostprocessOptions(overrides, 'saved.json')).toThrow(message);
});
