import { expect, test } from 'vitest';
import { AXES } from '../../src/core/axes';
import { createRandom } from '../../src/core/random';
import { solveSymmetric } from '../../src/core/solve';
import {
  labelComponents,
  parseNetworkRule,
  proposeNetwork,
  type PairField,
  type StackResult,
} from '../../src/model/stack';
import { invertStack, listUsedPairs } from '../../src/postprocess/stack/invert-stack';
import {
  getTrueDisplacement,
  INTERVAL_DAYS,
  listDates,
  simulateNetwork,
  slicePairField,
} from '../support/synthetic-network';

const SCENE = { dateCount: 20, cellCount: 1500 };

function computeRms(values: readonly number[]): number {
  const finite = values.filter(Number.isFinite);
  return Math.sqrt(finite.reduce((sum, value) => sum + value ** 2, 0) / finite.length);
}

function listErrors({ displacements, originIndex }: StackResult): number[] {
  return displacements.flatMap((field, date) =>
    AXES.flatMap((axis) =>
      [...field[axis]].map((value) => value - getTrueDisplacement(date - originIndex)[axis]),
    ),
  );
}

const propose = (rule: string, count: number) =>
  proposeNetwork(listDates(count), parseNetworkRule(rule, '--network'));

test('rules propose their pairs, and the default survives the loss of any date', () => {
  const counts = ['sequential:1', 'days:24', 'single'].map((rule) => propose(rule, 5).length);
  expect(counts).toEqual([4, 7, 4]);
  for (const text of ['sequential:0', 'days', 'days:1.5', 'single:2', ''])
    expect(() => parseNetworkRule(text, '--network')).toThrow(/--network must be/);
  const pairs = proposeNetwork(listDates(20));
  expect(pairs).toHaveLength(54);
  for (let lost = 0; lost < 20; lost++) {
    const kept = pairs.filter(
      ({ reference, secondary }) => reference !== lost && secondary !== lost,
    );
    expect(new Set(labelComponents(20, kept)).size).toBe(2);
  }
});

test('an irregular network has the solution of dense weighted least squares', async () => {
  const random = createRandom(3);
  const pairs = propose('sequential:11', 12).filter(
    ({ reference, secondary }) => secondary === reference + 1 || random() < 0.25,
  );
  const input = simulateNetwork({ dateCount: 12, cellCount: 1, pairs });
  const rows = new Float64Array(11 * 12);
  pairs.forEach(({ reference, secondary }, index) => {
    const { azimuth, azimuthVariance } = input.sources[index];
    const terms = [
      [reference - 1, -1],
      [secondary - 1, 1],
    ].filter(([date]) => date >= 0);
    for (const [row, sign] of terms)
      for (const [column, value] of [...terms, [11, azimuth[0]]])
        rows[12 * row + column] += (sign * value) / azimuthVariance[0];
  });
  const { displacements } = await invertStack(input);
  expect(displacements.slice(1).map(({ azimuth }) => azimuth[0])).toEqual(
    solveSymmetric(rows, 11).map((value) => expect.closeTo(value, 5)),
  );
});

/** Of every date and of the velocity, in both axes. */
function expectHonestSigmas(result: StackResult): void {
  const cases = [
    ...result.displacements
      .map((field, date) => ({ field, truth: getTrueDisplacement(date) }))
      .slice(1),
    { field: result.velocity, truth: getTrueDisplacement(1 / INTERVAL_DAYS) },
  ];
  for (const { field, truth } of cases)
    for (const axis of AXES) {
      const ratio = computeRms(
        Array.from(result.azimuthFraction, (fraction, cell) => {
          const variance = field.variance[cell] * (axis === 'azimuth' ? fraction : 1 - fraction);
          return (field[axis][cell] - truth[axis]) / Math.sqrt(variance);
        }),
      );
      expect(ratio).toBeGreaterThan(0.7);
      expect(ratio).toBeLessThan(1.5);
    }
}

function addOutlier(field: PairField, cell: number, random: () => number): void {
  const [length, angle] = [2 + 6 * random(), 2 * Math.PI * random()];
  field.azimuth[cell] += length * Math.cos(angle);
  field.range[cell] += length * Math.sin(angle);
}

test.each([
  { ownFraction: 0.02 },
  { ownFraction: 0.3 },
  { ownFraction: 1 },
  { isRandomWalk: true },
  { pairs: propose('single', 20) },
])('errors match their sigmas at every date and in the velocity: %$', async (change) => {
  expectHonestSigmas(await invertStack(simulateNetwork({ ...SCENE, ...change })));
});

test('10% of wrong pairs, scattered over single cells, cost little', async () => {
  const input = simulateNetwork({ ...SCENE, cellCount: 10_000 });
  const clean = computeRms(listErrors(await invertStack(input)));
  const random = createRandom(101);
  for (const field of input.sources)
    for (const cell of field.azimuth.keys()) if (random() < 0.1) addOutlier(field, cell, random);
  const result = await invertStack(input);
  const errors = listErrors(result);
  expect(computeRms(errors)).toBeLessThan(1.5 * clean);
  expect(errors.filter(Number.isFinite).length / errors.length).toBeGreaterThan(0.95);
  expectHonestSigmas(result);
});

test.each([
  { name: 'are outvoted', wrong: ['8-9', '8-11'], missing: ['5-6', '5-7', '6-7'], expected: 8 },
  {
    name: 'against one pair and the trend give no value',
    wrong: ['0-2', '0-3'],
    missing: [],
    expected: NaN,
  },
])('two wrong pairs that agree $name', async ({ wrong, missing, expected }) => {
  const input = simulateNetwork({ dateCount: 14, cellCount: 50 });
  input.pairs.forEach(({ reference, secondary }, index) => {
    const [name, { range }] = [`${reference}-${secondary}`, input.sources[index]];
    if (wrong.includes(name)) range[0] += 4;
    if (missing.some((other) => other === name)) range[0] = NaN;
  });
  const date = (await invertStack(input)).displacements[8].range[0] / getTrueDisplacement(1).range;
  expect(date).toEqual(Number.isNaN(expected) ? NaN : expect.closeTo(expected, -0.5));
});

test('a step at the first date is kept, also with one wrong pair', async () => {
  const input = simulateNetwork({ dateCount: 10, cellCount: 50 });
  input.pairs.forEach(({ reference, secondary }, index) => {
    if (reference === 0) input.sources[index].range[0] += secondary === 2 ? -3 : 5;
  });
  const { displacements } = await invertStack(input);
  expect(displacements[9].range[0]).toBeCloseTo(5 + getTrueDisplacement(9).range, 0);
});

test('blocks of cells are joined in order', async () => {
  const input = simulateNetwork({ dateCount: 3, cellCount: 750_000 });
  const cell = 749_999;
  const alone = await invertStack({
    ...input,
    layout: simulateNetwork({ dateCount: 3, cellCount: 1 }).layout,
    sources: input.sources.map((field) => slicePairField(field, cell, 1)),
  });
  expect((await invertStack(input)).velocity.range[cell]).toBe(alone.velocity.range[0]);
});

test('10% of wrong pairs cost little, also where they cut off the first date', async () => {
  for (let seed = 1; seed <= 10; seed++) {
    const input = simulateNetwork({ ...SCENE, cellCount: 100, seed });
    const clean = computeRms(listErrors(await invertStack(input)));
    const random = createRandom(100 + seed);
    const ranked = input.sources.map((field) => ({ field, rank: random() }));
    for (const { field } of ranked.sort((a, b) => a.rank - b.rank).slice(0, 6))
      for (const cell of field.azimuth.keys()) addOutlier(field, cell, random);
    const errors = listErrors(await invertStack(input));
    expect(computeRms(errors)).toBeLessThan(1.5 * clean);
    expect(errors.filter(Number.isFinite).length / errors.length).toBeGreaterThan(0.9);
  }
});

test('dates and cells that the network does not connect have no value', async () => {
  const input = simulateNetwork({ dateCount: 8, cellCount: 3 });
  input.pairs.forEach(({ reference, secondary }, index) => {
    const { azimuth } = input.sources[index];
    if (reference === 0) azimuth.fill(NaN);
    if (reference <= 4 && secondary > 4) azimuth[1] = NaN;
    azimuth[2] = NaN;
  });
  const result = await invertStack(input);
  expect(result.dates.map(({ flag }) => flag ?? '').join()).toBe('decorrelated,,,,,,,');
  expect(result.originIndex).toBe(1);
  const listKnown = (cell: number) =>
    result.displacements.map(({ range }) => Number(Number.isFinite(range[cell]))).join('');
  expect([0, 1, 2].map(listKnown)).toEqual(['01111111', '01111000', '00000000']);
  expect([...result.pairCount]).toEqual([15, 6, 0]);
  expect([result.velocity.range[2], result.closure[2]]).toEqual([NaN, NaN]);
  const used = listUsedPairs(
    result,
    input.sources.map((field) => slicePairField(field, 1, 1)),
  );
  expect(used).toEqual(
    input.pairs.map(({ reference, secondary }) => reference > 0 && secondary < 5),
  );
});

test('a date whose matches are faint is flagged, and one loop that fails gives no value', async () => {
  const input = simulateNetwork({ dateCount: 4, cellCount: 4 });
  input.pairs.forEach(({ secondary }, index) => {
    if (secondary === 3) input.sources[index].azimuthVariance.fill(1);
  });
  input.sources[0].range[0] += 3;
  const { dates, displacements } = await invertStack(input);
  expect(dates[3].flag).toBe('decorrelated');
  expect(displacements.map(({ range }) => range[0])).toEqual([NaN, NaN, NaN, NaN]);
  expect(displacements[2].range[1]).toBeCloseTo(getTrueDisplacement(2).range, 0);
});
