import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findBracket, interpolate, interpolateGrid } from '../../src/core/interpolate';

/** The weight of one node's hat function, straight from its definition. */
function evaluateHat(nodes: readonly number[], index: number, position: number): number {
  const clamped = Math.min(Math.max(position, nodes[0]), nodes[nodes.length - 1]);
  if (clamped === nodes[index]) return 1;
  const neighbour = nodes[clamped < nodes[index] ? index - 1 : index + 1];
  return Math.max(0, (clamped - neighbour) / (nodes[index] - neighbour));
}

const unevenNodes = fc
  .uniqueArray(fc.integer({ min: -5000, max: 5000 }), { minLength: 1, maxLength: 12 })
  .map((nodes) => nodes.map((node) => node / 3).sort((a, b) => a - b));
const position = fc.double({ min: -2000, max: 2000, noNaN: true });

test('matches a float64 sum of hat functions on uneven grids, and clamps at the edges', async () => {
  const expectAgreement = (rows: number[], columns: number[], row: number, column: number) => {
    const values = rows.flatMap((i) => columns.map((j) => 50 * Math.sin(i + 2 * j)));
    const expected = values.reduce(
      (sum, value, node) =>
        sum +
        value *
          evaluateHat(rows, Math.floor(node / columns.length), row) *
          evaluateHat(columns, node % columns.length, column),
      0,
    );
    const actual = interpolateGrid(
      values,
      columns.length,
      findBracket(rows, row, 'hold'),
      findBracket(columns, column, 'hold'),
    );
    expect(actual).toBeCloseTo(expected, 9);
  };
  await fc.assert(fc.property(unevenNodes, unevenNodes, position, position, expectAgreement), {
    seed: 3,
    numRuns: 300,
  });
});

test('gives each node its own value, and extends the outermost slopes on request', () => {
  const [nodes, values] = [
    [0, 1, 10],
    [5, 7, -2],
  ];
  const interpolateAt = (coordinate: number) =>
    interpolate(values, findBracket(nodes, coordinate, 'extend'));
  expect([-1, 0, 1, 4, 10, 12].map(interpolateAt)).toEqual([3, 5, 7, 4, -2, -4]);
});
