import { expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { createConversion } from '../../src/geometry/conversion';
import { createNorthUpGeolocation, createSyntheticRun } from '../support/synthetic-run';
import { createGrid } from '../support/synthetic-field';
import type { UnitChoice } from '../../src/model/unit-choice';

const RADAR = { spacingMetres: pair(14, 2.3), incidenceDegrees: 39 };
const GRID = createGrid(pair(4, 5));

test.each([
  ['px', 1, 'Range offset', 'px'],
  ['slant-m', 2.3, 'Slant range offset', 'm'],
  ['ground-m', 3.655, 'Ground range offset', 'm'],
  ['m/day', 0.3046, 'Ground range velocity', 'm/day'],
  ['m/yr', 111.24, 'Ground range velocity', 'm/yr'],
] as const)('one range pixel in %s is %d, labelled', async (unit, value, label, symbol) => {
  const run = createSyntheticRun(RADAR, GRID, () => ({ range: 1 }));
  const conversion = await createConversion({ run }, { unit });
  expect(conversion.convert(run.results).range[7] / value).toBeCloseTo(1, 3);
  expect([conversion.labels.range, conversion.symbol]).toEqual([label, symbol]);
});

test('a bulk shift stays in the pixels, and velocity requires a reference offset', async () => {
  const run = createSyntheticRun(RADAR, GRID, (_, index) => ({
    azimuth: index < 3 ? 46 : 40,
    range: -15,
  }));
  const convertStableWindow = async (
    choice: UnitChoice,
    stableMedian?: ReturnType<typeof pair>,
  ) => {
    const { symbol, withheld, convertAt } = await createConversion({ run, stableMedian }, choice);
    return { symbol, withheld, ...convertAt(9, pair(40, -15)) };
  };
  expect(await convertStableWindow({ unit: 'px', zero: 'median' })).toEqual({
    symbol: 'px',
    azimuth: 40,
    range: -15,
  });
  expect(await convertStableWindow({ unit: 'm/day' })).toMatchObject({
    symbol: 'px',
    withheld: expect.stringMatching(/\+40\.0, −15\.0.*need a reference offset/),
  });
  expect(await convertStableWindow({ unit: 'm/day', zero: 'median' })).toEqual({
    symbol: 'm/day',
    azimuth: 0,
    range: 0,
  });
  expect(await convertStableWindow({ unit: 'm/day', zero: 'stable-ground' })).toMatchObject({
    withheld: expect.stringMatching(/stable ground/),
  });
  expect(
    await convertStableWindow({ unit: 'm/day', zero: 'stable-ground' }, pair(46, -15)),
  ).toMatchObject({
    azimuth: expect.closeTo(-7),
  });
  expect(await convertStableWindow({ unit: 'slant-m', zero: 'motion' })).toMatchObject({
    azimuth: 560,
    range: expect.closeTo(-34.5),
  });
});

test('names the metadata that a unit lacks', async () => {
  const run = createSyntheticRun(
    { spacingMetres: RADAR.spacingMetres, date: undefined },
    GRID,
    () => ({}),
  );
  expect((await createConversion({ run }, { unit: 'm/yr' })).withheld).toMatch(
    /the incidence angle and both dates/,
  );
});

test('keeps the direction of a velocity when the later image is the reference', async () => {
  const run = createSyntheticRun({ ...RADAR, date: '2024-01-25T00:00:00Z' }, GRID, () => ({
    azimuth: -3,
  }));
  expect(
    (await createConversion({ run }, { unit: 'm/day' })).convertAt(0, pair(-3, 0)).azimuth,
  ).toBeCloseTo(3.5);
});

test('gives geocoded images east and north, without a reference offset', async () => {
  const run = createSyntheticRun(
    { geolocation: createNorthUpGeolocation('EPSG:32633', 499_900, 1000, 10) },
    GRID,
    () => ({
      azimuth: 36,
      range: -24,
    }),
  );
  const { labels, convertAt } = await createConversion({ run }, { unit: 'm/day' });
  expect([labels.azimuth, labels.range]).toEqual(['North velocity', 'East velocity']);
  // UTM's metres are 0.9996 of true ones on the central meridian.
  expect(convertAt(0, pair(36, -24))).toEqual({
    azimuth: expect.closeTo(-30 / 0.9996, 4),
    range: expect.closeTo(-20 / 0.9996, 4),
  });
});

test.each([
  ['far from', 400_000],
  ['around', -20_000],
])('converts a large grid %s a pole as it does single windows', async (_, x) => {
  const run = createSyntheticRun(
    { geolocation: createNorthUpGeolocation('EPSG:3031', x, 20_000, 100) },
    createGrid(pair(90, 100), pair(4)),
    () => ({ azimuth: 3, range: 4 }),
  );
  const { convert, convertAt } = await createConversion({ run }, { unit: 'ground-m' });
  const { azimuth, range } = convert(run.results);
  const errors = azimuth.map((north, index) => {
    const exact = convertAt(index, pair(3, 4));
    return Math.hypot(north - exact.azimuth, range[index] - exact.range);
  });
  expect(Math.max(...errors)).toBeLessThan(0.1);
});
