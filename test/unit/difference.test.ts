import { expect, test } from 'vitest';
import { computeDifference } from '../../src/postprocess/difference';
import { countQualityFlags, createRawField } from '../../src/model/quality-flags';
import { pair } from '../../src/core/axes';
import { computeExtent } from '../../src/core/statistics';
import { Status } from '../../src/model/offset-field';
import { createPoints, type WindowLayout } from '../../src/model/window-grid';
import { createGrid, createSyntheticField } from '../support/synthetic-field';

function createSlope(layout: WindowLayout, added = 0, failed = -1) {
  const { results } = createSyntheticField(layout, ({ azimuth, range }, index) => ({
    azimuth: azimuth / 100 + range / 300 + added,
    status: index === failed ? Status.weak : Status.ok,
  }));
  return { ...createRawField(results), layout };
}

test('on the same grid, only the windows that one run lacks are lost', () => {
  const grid = createGrid(pair(5, 7));
  const { azimuth, flags } = computeDifference(
    createSlope(grid, 0.25, 3),
    createSlope(grid, 0, 17),
  );
  expect(countQualityFlags(flags)).toMatchObject({ ok: 33, weak: 2 });
  expect([azimuth[3], azimuth[17], azimuth[18]]).toEqual([NaN, NaN, expect.closeTo(0.25, 5)]);
});

test('another grid is interpolated at the window centres', () => {
  const fine = createGrid(pair(20, 30), pair(7, 9), pair(100));
  const { azimuth } = computeDifference(
    createSlope(fine, 0.25),
    createSlope(createGrid(pair(12, 15))),
  );
  expect(azimuth.some(Number.isNaN)).toBe(false);
  expect(computeExtent(azimuth)).toEqual({
    min: expect.closeTo(0.25, 5),
    max: expect.closeTo(0.25, 5),
  });
});

test('windows beyond the other run have no difference', () => {
  const { flags } = computeDifference(
    createSlope(createGrid(pair(4, 6))),
    createSlope(createGrid(pair(4, 2))),
  );
  expect(countQualityFlags(flags)).toMatchObject({ ok: 8, outside: 16 });
});

test('listed points are matched by position, whatever their order and window', () => {
  const first = createPoints([pair(100), pair(200), pair(300)], pair(33));
  const second = createPoints([pair(300), pair(100)], pair(65));
  expect([...computeDifference(createSlope(first, 1), createSlope(second)).azimuth]).toEqual([
    expect.closeTo(1, 5),
    NaN,
    expect.closeTo(1, 5),
  ]);
});

test.each([
  [pair(0), pair(5, 7)],
  [pair(37, 11), pair(13, 9)],
])('a gradient leaves no stripe along the edges of an unlike grid: %$', (start, skip) => {
  const coarse = createGrid(pair(3, 4), pair(40, 30), pair(60));
  const fine = createGrid(pair(50), skip, start);
  const { azimuth, flags } = computeDifference(createSlope(fine, 0.25), createSlope(coarse));
  expect(countQualityFlags(flags).ok).toBeGreaterThan(50);
  expect(computeExtent(azimuth)).toEqual({
    min: expect.closeTo(0.25, 5),
    max: expect.closeTo(0.25, 5),
  });
});
