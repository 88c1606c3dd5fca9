import { describe, expect, test } from 'vitest';
import { AXES, pair, type AxisPair } from '../../src/core/axes';
import { resultAt, Status, type WindowResult } from '../../src/model/offset-field';
import { getWindowOrigin } from '../../src/model/window-grid';
import { createRasters } from '../../src/simulate/rasters';
import { simulatePair } from '../../src/simulate/simulate';
import { correlateAndScore, createGridRequest, expectSameResults } from '../support/correlation';
import { getTestEngine } from '../support/gpu';

const method = 'adaptive';
const SMALL = { method, window: pair(32), search: pair(8), skip: pair(32) } as const;

const createMargin = (column: number, centre: number, width: number) =>
  Math.tanh((column - centre) / width);

describe('a scene with rigid, shearing, weak and feature-only ground', () => {
  const simulated = simulatePair({
    size: pair(230, 330),
    texture: 0.4,
    carrier: pair(0.3, -0.2),
    coherence: (row) => (row < 110 ? 0.8 : row < 160 ? 0.35 : 0),
    offset: (_, column) => pair(2 * createMargin(column, 220, 25), -1.3),
  });
  const request = createGridRequest(createRasters(simulated), SMALL);
  const correlateGrid = async () => (await getTestEngine()).correlate(request);
  let grid: ReturnType<typeof correlateGrid> | undefined;

  function expectSameWindow(actual: WindowResult, expected: WindowResult): void {
    expect(actual.status).toBe(expected.status);
    expect(actual.azimuthWindow).toBe(expected.azimuthWindow);
    for (const axis of AXES) expect(actual[axis]).toBeCloseTo(expected[axis], 2);
  }

  test('does not depend on the batch', async () => {
    const results = await (grid ??= correlateGrid());
    expect(Math.min(...results.azimuthWindow!)).toBeLessThanOrEqual(32);
    expect(Math.max(...results.azimuthWindow!)).toBe(64);
    const engine = await getTestEngine();
    expectSameResults(await engine.correlate(request, { batchShape: pair(2, 4) }), results);
  });

  test('does not depend on the region or the skip', async () => {
    const results = await (grid ??= correlateGrid());
    const { count } = request.layout;
    const start = getWindowOrigin(request.layout, 2 * count.range + 5);
    const layout = { ...request.layout, start, skip: pair(16), count: pair(5) };
    const dense = await (await getTestEngine()).correlate({ ...request, layout });
    for (const step of [0, 1, 2]) {
      const expected = resultAt(results, (2 + step) * count.range + 5 + step);
      expectSameWindow(resultAt(dense, 12 * step), expected);
    }
  });

  test('gives a pin the value of the run, with its passes', async () => {
    const results = await (grid ??= correlateGrid());
    const engine = await getTestEngine();
    for (const index of [6, 27, 38]) {
      const origins = [getWindowOrigin(request.layout, index)];
      const layout = { kind: 'points', window: SMALL.window, origins } as const;
      const [{ result, detail }] = await engine.inspect({ ...request, layout });
      expectSameWindow(result, resultAt(results, index));
      const last = detail!.adaptation!.passes.at(-1)!;
      expect(last.offset).toEqual(pair(result.azimuth, result.range));
      expect(last.gradient[1]).toBe(result.azimuthByRange);
      const { values } = detail!.zoom;
      expect(values.indexOf(Math.max(...values))).toBe(values.length >> 1);
    }
  });
});

test('follows shear of 0.12 px per pixel in speckle, with smaller windows', async () => {
  const { accurate, overconfident, results } = await correlateAndScore(
    simulatePair({
      size: pair(260, 200),
      coherence: 0.8,
      offset: (_, column) => pair(4 * createMargin(column, 92, 33), 0.4),
    }),
    { method, search: pair(10), skip: pair(40, 17) },
  );
  expect(accurate).toBeGreaterThan(0.9);
  expect(overconfident).toBeLessThan(0.05);
  expect(Math.max(...results.azimuthByRange!)).toBeCloseTo(0.12, 1);
  expect(Math.min(...results.rangeWindow!)).toBeLessThan(48);
});

test('gives ice with only features no offset of the coherent rock beside it', async () => {
  const isCovered = (row: number, column: number) => column + 10 * Math.sin(row / 25) < 90;
  const { wrong, good } = await correlateAndScore(
    simulatePair({
      size: pair(170, 200),
      coherence: 0,
      texture: 0.6,
      textureScale: 2,
      offset: pair(3.3, -4.4),
      stationary: { isCovered, gain: 4, coherence: 0.9, texture: 0.3 },
    }),
    { method, search: pair(8), skip: pair(28, 9) },
  );
  expect(wrong).toBeLessThan(0.03);
  expect(good).toBeGreaterThan(0.6);
});

test('keeps the window within the scales that are set', async () => {
  const simulated = simulatePair({ size: pair(150), coherence: 0.45, offset: pair(1.3) });
  const getSizes = async (maxWindowScale: number) => {
    const { results } = await correlateAndScore(simulated, { ...SMALL, maxWindowScale });
    return results.rangeWindow!.filter((_, index) => results.status[index] === Status.ok);
  };
  expect(Math.max(...(await getSizes(1)))).toBe(32);
  expect(Math.max(...(await getSizes(1.5)))).toBe(48);
});

test.each<[number, AxisPair, number]>([
  [1, pair(48), 0.12],
  [3, pair(30, 75), 0.02],
  [4, pair(75, 30), 0.02],
])('measures at raw oversampling %d', async (rawOversampling, window, maxRms) => {
  const { good, rms, errorOverSigma } = await correlateAndScore(
    simulatePair({ size: pair(180), coherence: 0.8, offset: pair(1.3, -2.6) }),
    { ...SMALL, window, rawOversampling },
  );
  expect(good).toBe(1);
  expect(rms).toBeLessThan(maxRms);
  expect(errorOverSigma).toBeLessThan(1.6);
});

test('reports an offset beyond the search as anything but ok', async () => {
  const simulated = simulatePair({ size: pair(180), texture: 0.6, offset: pair(9.2, 0) });
  expect((await correlateAndScore(simulated, SMALL)).counts.ok).toBe(0);
});
