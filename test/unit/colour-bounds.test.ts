import { expect, test } from 'vitest';
import { getLayerView } from '../../src/app/map/layer-view';
import { createUnits } from '../../src/app/map/field-set';
import type { Scene } from '../../src/app/map/scene';
import { pair, ZERO } from '../../src/core/axes';
import { createConversion } from '../../src/geometry/conversion';
import type { UnitName } from '../../src/model/unit-choice';
import { createSyntheticRun } from '../support/synthetic-run';
import { createGrid } from '../support/synthetic-field';

async function createScene(unit: UnitName): Promise<Scene> {
  const run = createSyntheticRun(
    { spacingMetres: pair(14, 2.3), incidenceDegrees: 39 },
    createGrid(pair(2)),
    () => ({}),
  );
  const conversion = await createConversion({ run }, { unit, zero: 'motion' });
  const units = createUnits(conversion, { left: 0, top: 0, right: 100, bottom: 100 });
  return { projections: {}, alignment: ZERO, units, hasCoherence: false };
}

test.each([
  ['slant-m', 5],
  ['ground-m', undefined],
  ['px', undefined],
] as const)('a bound pinned in slant metres has, in %s, the value %s', async (unit, expected) => {
  const { boundsUnit } = getLayerView('range', await createScene('slant-m'), undefined).style;
  expect(getLayerView('range', await createScene(unit), { boundsUnit, max: 5 }).style.max).toBe(
    expected,
  );
});
