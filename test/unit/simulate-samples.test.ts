import { expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { GLACIER } from '../../src/simulate/glacier-scene';
import { simulateImage, simulatePair, tabulateRow } from '../../src/simulate/simulate';

test.each([0, 0.5])(
  'images made from tabulated rows equal the pair, with texture %d',
  (texture) => {
    const scene = { ...GLACIER, size: pair(60, 200), texture };
    const rows = Array.from({ length: 60 }, (_, row) => tabulateRow(scene, row));
    const expected = simulatePair(scene);
    for (const slot of ['reference', 'secondary'] as const)
      expect(simulateImage(scene, slot, rows)).toEqual(expected[slot]);
  },
);
