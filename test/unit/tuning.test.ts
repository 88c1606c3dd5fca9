import { describe, expect, it } from 'vitest';
import { pair } from '../../src/core/axes';
import { containsRect, expandRect, createRect } from '../../src/core/rect';
import { DEFAULT_PARAMS, parseParams } from '../../src/model/parameters';
import { mapBands, type WindowResult } from '../../src/model/offset-field';
import { createPoints, windowCount, getWindowOrigin } from '../../src/model/window-grid';
import { simulatePair } from '../../src/simulate/simulate';
import { resampleAmplitude } from '../../src/pipeline/tuning/align-chip';
import { diagnoseWindow } from '../../src/pipeline/tuning/diagnosis';
import { computeErrorEllipse } from '../../src/pipeline/tuning/error-ellipse';
import { planPatchGrid } from '../../src/pipeline/tuning/patch-grid';
import { PRESETS } from '../../src/pipeline/tuning/presets';
import { getCentreBounds, distributePositions } from '../../src/pipeline/tuning/sample-positions';
import { listSweepValues } from '../../src/pipeline/tuning/sweep-parameters';
import {
  computeAmplitude,
  extractProfile,
  findSecondPeak,
} from '../../src/pipeline/tuning/window-view';

const image = createRect(pair(0), pair(900, 5000));

describe('a failed window', () => {
  const diagnoseResult = (changes: Partial<WindowResult>, size = pair(1000)) =>
    diagnoseWindow(
      { gross: pair(100, 0), result: { ...mapBands(() => 0), status: 'ok', ...changes } },
      DEFAULT_PARAMS,
      size,
    );

  it('is offered a wider search on the axis where it met the boundary', () => {
    const { fixes } = diagnoseResult({ status: 'edge', azimuth: 103, range: -20 })!;
    expect(fixes).toEqual([
      { label: 'Widen the search to 20 × 40', changes: { search: pair(20, 40) } },
    ]);
  });

  it('is offered only fixes that fit the image', () => {
    const { fixes } = diagnoseResult({ status: 'weak' }, pair(104, 1000))!;
    expect(fixes.map(({ changes }) => changes)).toEqual([
      { window: pair(64, 128) },
      { search: pair(20, 40) },
    ]);
    expect(diagnoseResult({ status: 'weak' }, pair(104))?.fixes).toEqual([]);
  });
});

describe('a correlation surface', () => {
  const values = new Float32Array(7 * 9);
  values.set([0.5, 0.9, 0.7, 0.6, 0.5], 2 * 9 + 1);
  values[6 * 9 + 8] = 0.3;
  const surface = { height: 7, width: 9, values, first: pair(-3, 6), stepPx: 1 };

  it('has its second-best peak on another local maximum, not on the flank of the best', () => {
    expect(findSecondPeak(surface, pair(-1, 8))).toEqual({
      offset: pair(3, 14),
      value: Math.fround(0.3),
    });
  });

  it('is cut through the peak along either axis', () => {
    const { offsets, values: cut } = extractProfile(surface, pair(-0.8, 8.3), 'azimuth');
    expect([offsets[2], cut[2], cut.length]).toEqual([-1, Math.fround(0.9), 7]);
    expect(extractProfile(surface, pair(-0.8, 8.3), 'range').values[3]).toBeCloseTo(0.7);
  });
});

it('rotates the error ellipse along correlated errors', () => {
  const ellipse = computeErrorEllipse({
    azimuthVariance: 2.5,
    rangeVariance: 2.5,
    covariance: 1.5,
  });
  expect(ellipse.degrees).toBeCloseTo(45);
  expect(ellipse.major).toBeCloseTo(2 * 2.448, 2);
  expect(ellipse.minor).toBeCloseTo(2.448, 2);
});

it('moves the secondary back onto the reference for the flicker', () => {
  const size = pair(32, 64);
  const { reference, secondary } = simulatePair({
    size,
    coherence: 1,
    bandwidth: pair(0.6),
    offset: pair(5.4, 8.7),
  });
  const chip = { height: 32, width: 64, isComplex: true };
  const original = computeAmplitude({ ...chip, stored: reference }).values;
  const aligned = resampleAmplitude(
    { ...chip, stored: secondary, deramped: secondary },
    pair(5.4, 8.7),
    pair(16, 40),
  );
  const errors = aligned.values.map((value, offset) =>
    Math.abs(value - original[64 * Math.floor(offset / 40) + (offset % 40)]),
  );
  // Amplitudes are about 75.
  expect(Math.max(...errors)).toBeLessThan(3);
});

describe('sample windows', () => {
  it('keep their search areas inside the image, in no more bands than asked for', () => {
    const centres = distributePositions(getCentreBounds(image, DEFAULT_PARAMS), 256, 4);
    expect(centres).toHaveLength(256);
    expect(new Set(centres.map(({ azimuth }) => azimuth)).size).toBe(4);
    const { origins, window } = createPoints(centres, DEFAULT_PARAMS.window);
    expect(
      origins.filter(
        (origin) =>
          !containsRect(image, expandRect(createRect(origin, window), DEFAULT_PARAMS.search)),
      ),
    ).toEqual([]);
  });

  it('are never repeated in an image with few valid positions', () => {
    expect(
      distributePositions(getCentreBounds(createRect(pair(0), pair(84, 107)), DEFAULT_PARAMS), 256),
    ).toHaveLength(6);
  });
});

it('keeps the live patch coarse, in view and inside the image', () => {
  const params = { ...DEFAULT_PARAMS, skip: pair(4, 8) };
  const grid = planPatchGrid(image, createRect(pair(0, 1000), pair(600, 900)), params, 200)!;
  expect(windowCount(grid)).toBeGreaterThan(150);
  expect(windowCount(grid)).toBeLessThanOrEqual(200);
  const allowed = createRect(pair(20, 1000 - 32), pair(612, 964));
  for (const index of [0, windowCount(grid) - 1]) {
    expect(containsRect(allowed, createRect(getWindowOrigin(grid, index), grid.window))).toBe(true);
  }
});

it('sweeps a window in its own shape, through its present size', () => {
  const windows = listSweepValues({ ...DEFAULT_PARAMS, window: pair(40, 400) }, 'window').map(
    ({ window }) => window,
  );
  expect(windows).toEqual([16, 24, 32, 40, 48, 64, 96].map((side) => pair(side, 10 * side)));
});

it.each(PRESETS)('applies the preset $name without moving the region', ({ params }) => {
  const applied = parseParams({ margin: 50, grossOffset: pair(3, 4), ...params });
  expect(applied).toMatchObject({ ...params, margin: 50, grossOffset: pair(3, 4) });
});
