import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { DEFAULT_PARAMS, parseParams } from '../../src/model/parameters';
import { planGrid, windowCount } from '../../src/model/window-grid';
import { fitParams } from '../../src/app/features/images/fit-params';

test('any image of eight pixels or more gets parameters that fit it', async () => {
  const side = fc.integer({ min: 8, max: 400 });
  const fits = fc.property(side, side, (height, width) => {
    const size = pair(height, width);
    const params = parseParams({ ...DEFAULT_PARAMS, ...fitParams(DEFAULT_PARAMS, size) });
    expect(windowCount(planGrid(params, size))).toBeGreaterThan(0);
  });
  await fc.assert(fits, { seed: 1 });
});

test('parameters that fit are left alone', () => {
  expect(fitParams(DEFAULT_PARAMS, pair(104, 5000))).toBeUndefined();
});
