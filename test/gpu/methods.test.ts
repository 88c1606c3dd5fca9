import { describe, expect, test } from 'vitest';
import { computeArea, AXES, pair, type AxisPair } from '../../src/core/axes';
import { expandRect, intersectRects, createRect, type Rect } from '../../src/core/rect';
import { computeMedian } from '../../src/core/statistics';
import { listAdvice } from '../../src/pipeline/advice';
import { resultAt, Status } from '../../src/model/offset-field';
import { createPoints, getWindowOrigin } from '../../src/model/window-grid';
import { createRasters } from '../../src/simulate/rasters';
import { simulatePair, type SimulatedPair } from '../../src/simulate/simulate';
import { memoryRaster } from '../../src/io/rasters/memory-raster';
import {
  expectSameResults,
  createGridRequest,
  correlateAndScore,
  OFFSET_TOLERANCE_PX,
} from '../support/correlation';
import { getTestEngine } from '../support/gpu';
import { createRandom } from '../../src/core/random';

const SMALL_SEARCH = { search: pair(4) };

function fillRect(
  simulated: SimulatedPair,
  { row, column, height, width }: Rect,
  value: number,
): SimulatedPair {
  const fillSamples = (samples: Float32Array) => {
    const copy = samples.slice();
    for (let line = row; line < row + height; line++) {
      const first = 2 * (line * simulated.size.range + column);
      copy.fill(value, first, first + 2 * width);
    }
    return copy;
  };
  return {
    ...simulated,
    reference: fillSamples(simulated.reference),
    secondary: fillSamples(simulated.secondary),
  };
}

test.each([
  { carrier: pair(0.35, 0), offset: pair(0.25, 0), window: pair(64) },
  { carrier: pair(0, 0.35), offset: pair(0, 0.25), window: pair(64) },
  { carrier: pair(0.35, 0), offset: pair(0.25, 0), window: pair(32, 128) },
])(
  'an off-centre spectrum $carrier leaves a bias under 0.01 px with windows $window',
  async ({ window, ...scene }) => {
    const { good, bias } = await correlateAndScore(simulatePair({ size: pair(340), ...scene }), {
      ...SMALL_SEARCH,
      window,
      skip: window,
    });
    expect(good).toBe(1);
    for (const axis of AXES) expect(Math.abs(bias[axis])).toBeLessThan(0.01);
  },
);

describe('empty areas', () => {
  const simulated = simulatePair({ size: pair(400, 336), offset: pair(1.3, -2.4) });
  const clean = correlateAndScore(simulated, SMALL_SEARCH);
  const patch = { row: 140, column: 10, height: 80, width: 100 };

  test.each([
    ['zero lines', { row: 0, column: 0, height: 150, width: 336 }, 0],
    ['one zero line', { row: 100, column: 0, height: 1, width: 336 }, 0],
    ['a constant patch', patch, 700],
    ['a NaN patch', patch, NaN],
    ['an infinite patch', patch, Infinity],
  ])('%s: no-data there, and the rest unchanged', async (_, rect, value) => {
    const { results, layout } = await correlateAndScore(
      fillRect(simulated, rect, value),
      SMALL_SEARCH,
    );
    const before = (await clean).results;
    const windowCounts = { affected: 0, unaffected: 0 };
    for (let index = 0; index < computeArea(layout.count); index++) {
      const own = createRect(getWindowOrigin(layout, index), layout.window);
      const result = resultAt(results, index);
      if (intersectRects(own, rect)) {
        windowCounts.affected++;
        expect(result).toMatchObject({ status: 'no-data', azimuth: NaN, range: NaN, snr: NaN });
      } else if (!intersectRects(expandRect(own, pair(16)), rect)) {
        windowCounts.unaffected++;
        expect(result.status).toBe('ok');
        for (const axis of AXES)
          expect(Math.abs(result[axis] - before[axis][index])).toBeLessThan(OFFSET_TOLERANCE_PX);
      }
    }
    expect(Math.min(windowCounts.affected, windowCounts.unaffected)).toBeGreaterThan(3);
  });
});

test.each([0, 0.6])('the search size does not change a result, at texture %s', async (texture) => {
  const images = createRasters(
    simulatePair({ size: pair(200, 330), offset: pair(2.4, -3.3), texture }),
  );
  const layout = createPoints([pair(70, 100), pair(130, 165), pair(100, 230)], pair(64));
  const engine = await getTestEngine();
  const runSearch = (search: AxisPair) =>
    engine.correlate({ ...createGridRequest(images, { search }), layout });
  const [narrow, wide] = [await runSearch(pair(8)), await runSearch(pair(32, 64))];
  expect([...wide.status]).toEqual([Status.ok, Status.ok, Status.ok]);
  expectSameResults(wide, narrow);
});

describe('near the search limit', () => {
  const size = pair(300);

  test('a shift of (18.3, -17.6) is found within 0.05 px', async () => {
    const { results, good } = await correlateAndScore(
      simulatePair({ size, offset: pair(18.3, -17.6) }),
    );
    expect(good).toBe(1);
    expect(Math.max(...results.azimuth.map((value) => Math.abs(value - 18.3)))).toBeLessThan(0.05);
    expect(Math.max(...results.range.map((value) => Math.abs(value + 17.6)))).toBeLessThan(0.05);
  });

  test('a weak peak 3 px inside the search boundary does not get the status edge', async () => {
    const simulated = simulatePair({ size, coherence: 0.3, offset: pair(2.4, -4.7) });
    const { counts } = await correlateAndScore(simulated, { search: pair(8), skip: pair(32) });
    expect(counts.ok).toBeGreaterThan(30);
    expect(counts.edge).toBeLessThanOrEqual(2);
  });

  test.each([0, 0.6])(
    'a shift of (23, 0) gives no ok window, and advice, at texture %s',
    async (texture) => {
      const { counts, params, results } = await correlateAndScore(
        simulatePair({ size, offset: pair(23, 0), texture }),
      );
      expect(counts.ok).toBe(0);
      // Texture slopes up to the boundary, which the health summary reports. Speckle alone is weak.
      if (texture > 0) expect(counts.edge).toBeGreaterThan(results.status.length / 2);
      else expect(listAdvice(counts, params).join()).toMatch(/widen the search/i);
    },
  );
});

test('the SNR varies by under 20% with the fraction of the offset', async () => {
  const snrs = [];
  for (const fraction of [0, 0.25, 0.5]) {
    const simulated = simulatePair({
      size: pair(300),
      coherence: 0.6,
      offset: pair(2 + fraction, -fraction),
    });
    snrs.push(
      computeMedian(
        (await correlateAndScore(simulated, { search: pair(12), skip: pair(32) })).results.snr,
      ),
    );
  }
  expect(Math.min(...snrs) / Math.max(...snrs)).toBeGreaterThan(0.8);
});

test('a surface factor rounds offsets to its steps', async () => {
  const simulated = simulatePair({ size: pair(150), offset: pair(0.3, -0.8) });
  const { results } = await correlateAndScore(simulated, {
    ...SMALL_SEARCH,
    surfaceOversampling: 2,
  });
  expect([results.azimuth[0], results.range[0]]).toEqual([0.25, -0.75]);
});

describe('extreme samples', () => {
  const size = pair(210);
  const simulated = simulatePair({ size, offset: pair(1.3, -2.4) });
  const scaleSamples = (samples: Float32Array, scale: number) =>
    samples.map((value) => (value / 100) * scale);

  test.each(['precise', 'coherent'] as const)(
    'scales of 1e-20 and 1e20 change nothing for %s',
    async (method) => {
      const extreme = {
        reference: scaleSamples(simulated.reference, 1e-20),
        secondary: scaleSamples(simulated.secondary, 1e20),
      };
      const { results, good } = await correlateAndScore(
        { ...simulated, ...extreme },
        { ...SMALL_SEARCH, method },
      );
      expect(good).toBe(1);
      expectSameResults(
        results,
        (await correlateAndScore(simulated, { ...SMALL_SEARCH, method })).results,
      );
    },
  );

  test.each(['precise', 'coherent'] as const)(
    'a reflector 60 dB above the clutter gives %s no wrong window',
    async (method) => {
      const brightness = (row: number, column: number) =>
        row === 100 && column === 101 ? 1000 : 1;
      const withReflector = simulatePair({ size, offset: pair(1.3, -2.4), brightness });
      const { results, layout, wrong, rms } = await correlateAndScore(withReflector, {
        ...SMALL_SEARCH,
        method,
        skip: pair(16),
      });
      expect(wrong).toBe(0);
      expect(rms).toBeLessThan(0.05);
      // One point is coherent with any other, so `coherent` may flag the windows that contain it as weak.
      const reflectorRect = expandRect(createRect(pair(100, 101), pair(1)), pair(8));
      const isClear = (index: number) =>
        !intersectRects(createRect(getWindowOrigin(layout, index), layout.window), reflectorRect);
      const checkedStatuses = results.status.filter(
        (_, index) => method === 'precise' || isClear(index),
      );
      expect(new Set(checkedStatuses)).toEqual(new Set([Status.ok]));
    },
  );

  test.each([-14, 30_000])(
    'real images around %d are matched as stored, despite isolated NaNs',
    async (level) => {
      const createRealRaster = (samples: Float32Array) =>
        memoryRaster(
          { height: size.azimuth, width: size.range, sampleType: 'Float32' },
          samples
            .filter((_, offset) => offset % 2 === 0)
            .map((value, offset) => (offset % 3001 === 0 ? NaN : level + value / 20)),
        );
      const request = createGridRequest(
        {
          reference: createRealRaster(simulated.reference),
          secondary: createRealRaster(simulated.secondary),
        },
        SMALL_SEARCH,
      );
      const results = await (await getTestEngine()).correlate(request);
      expect([...results.status]).toEqual([0, 0, 0, 0]);
      expect(Math.max(...results.azimuth.map((value) => Math.abs(value - 1.3)))).toBeLessThan(0.03);
      await expect(
        (await getTestEngine()).correlate(
          createGridRequest(request.images, { ...SMALL_SEARCH, method: 'coherent' }),
        ),
      ).rejects.toThrow(/coherent needs complex samples, and the reference is real/);
    },
  );
});

test('coherent compensates for fringes and a carrier difference, and reports the coherence', async () => {
  const scene = {
    size: pair(270),
    coherence: 0.6,
    offset: pair(-1.6, 0.35),
    fringes: pair(0.011, 0.137),
    dopplerChange: 0.2,
  };
  const { good, rms, results } = await correlateAndScore(simulatePair(scene), {
    ...SMALL_SEARCH,
    method: 'coherent',
  });
  expect(good).toBe(1);
  expect(rms).toBeLessThan(0.02);
  expect(computeMedian(results.coherence)).toBeCloseTo(0.6, 1);
});

test('coherent measures a window of many uneven pieces', async () => {
  const scene = {
    size: pair(560),
    coherence: 0.6,
    offset: pair(1.3, -0.6),
    fringes: pair(0.011, 0.05),
  };
  const { good, rms, results } = await correlateAndScore(simulatePair(scene), {
    ...SMALL_SEARCH,
    window: pair(540, 530),
    method: 'coherent',
  });
  expect(good).toBe(1);
  expect(rms).toBeLessThan(0.003);
  expect(results.coherence[0]).toBeCloseTo(0.6, 1);
});

test('the significance and variance of a very large window scale with its area', async () => {
  const simulated = simulatePair({ size: pair(670), coherence: 0.6, offset: pair(1.3, -0.6) });
  const small = await correlateAndScore(simulated, {
    ...SMALL_SEARCH,
    window: pair(210),
    skip: pair(210),
  });
  const large = await correlateAndScore(simulated, { ...SMALL_SEARCH, window: pair(630) });
  const computeRatio = (name: 'peak' | 'significance' | 'azimuthVariance') =>
    large.results[name][0] / computeMedian(small.results[name]);
  expect(large.good).toBe(1);
  expect(large.rms).toBeLessThan(0.005);
  expect(computeRatio('peak')).toBeCloseTo(1, 1);
  expect(computeRatio('significance') / 3).toBeCloseTo(1, 1);
  // 1 / 9, plus the aliasing variance, which is independent of the window size.
  expect(computeRatio('azimuthVariance')).toBeGreaterThan(1 / 9);
  expect(computeRatio('azimuthVariance')).toBeLessThan(1 / 6);
});

test.each([4, 8])('a smooth real image matches itself exactly at search %d', async (search) => {
  const size = pair(150);
  const random = createRandom(1);
  const waves = Array.from({ length: 40 }, () => [random() - 0.5, random() - 0.5, 7 * random()]);
  const samples = Float32Array.from({ length: computeArea(size) }, (_, index) => {
    const [row, column] = [Math.floor(index / size.range), index % size.range];
    return waves.reduce((sum, [a, b, phase]) => sum + Math.sin(a * row + b * column + phase), 0);
  });
  const image = memoryRaster(
    { height: size.azimuth, width: size.range, sampleType: 'Float32' },
    samples,
  );
  const params = { window: pair(32), search: pair(search), skip: pair(24) };
  const { azimuth, range } = await (
    await getTestEngine()
  ).correlate(createGridRequest({ reference: image, secondary: image }, params));
  expect(Math.max(...[...azimuth, ...range].map(Math.abs))).toBeLessThan(0.01);
});

test('where only texture correlates, precise fits its broad peak and coherent finds no match', async () => {
  const scene = { size: pair(540), coherence: 0, texture: 0.4, offset: pair(1.3, -0.6) };
  const [simulated, search] = [simulatePair(scene), pair(10)];
  const { good, rms, errorOverSigma } = await correlateAndScore(simulated, { search });
  // The highest local maximum of these surfaces is 0.5 px off, and a whole pixel in one window of five.
  expect(good).toBeGreaterThan(0.95);
  expect(rms).toBeLessThan(0.3);
  expect(errorOverSigma).toBeGreaterThan(0.75);
  expect(errorOverSigma).toBeLessThan(1.33);
  const coherent = await correlateAndScore(simulated, {
    search,
    skip: pair(128),
    method: 'coherent',
  });
  expect(coherent.counts.ok).toBe(0);
});
