import { expect, test } from 'vitest';
import { pair, type AxisPair } from '../../src/core/axes';
import type { GrossSource } from '../../src/model/gross-source';
import { countStatuses, Status } from '../../src/model/offset-field';
import { parseParams } from '../../src/model/parameters';
import { windowCentre } from '../../src/model/window-grid';
import { runPair } from '../../src/pipeline/run-pair';
import { createRasters } from '../../src/simulate/rasters';
import { simulatePair } from '../../src/simulate/simulate';
import { expectSameResults } from '../support/correlation';
import { getTestEngine } from '../support/gpu';

const size = pair(128, 192);
const shift = pair(7, -9);
const scene = simulatePair({ size, offset: pair(7.25, -9.5), coherence: 0.9 });
const [top, bottom, left, right] = [44, 68, 61, 103];
const mask = [
  {
    name: 'box',
    rings: [[pair(top, left), pair(top, right), pair(bottom, right), pair(bottom, left)]],
  },
];
const isMasked = ({ azimuth, range }: AxisPair) =>
  azimuth >= top && azimuth < bottom && range >= left && range < right;

/** The scene with `getValue` written over the masked ground of each image. */
function overwriteMasked(getValue: (index: number) => number) {
  const overwrite = (samples: typeof scene.reference, by: AxisPair) =>
    samples.map((value, index) => {
      const position = pair(
        Math.floor(index / 2 / size.range) - by.azimuth,
        ((index >> 1) % size.range) - by.range,
      );
      return isMasked(position) ? getValue(index) : value;
    });
  return createRasters({
    ...scene,
    reference: overwrite(scene.reference, pair(0)),
    secondary: overwrite(scene.secondary, shift),
  });
}

const grid = {
  rows: [0],
  columns: [0],
  azimuth: Float32Array.of(shift.azimuth),
  range: Float32Array.of(shift.range),
};

test.each<['adaptive' | 'precise', GrossSource]>([
  ['precise', { kind: 'constant' }],
  ['precise', { kind: 'tie-points', name: 'points', grid }],
  ['adaptive', { kind: 'constant' }],
])('masked pixels of both images count as NaN for %s, case %#', async (method, gross) => {
  const engine = await getTestEngine();
  const grossOffset = gross.kind === 'constant' ? shift : pair(0);
  const params = parseParams({
    method,
    grossOffset,
    window: pair(24),
    search: pair(3),
    skip: pair(20),
    start: pair(14),
    count: pair(4, 7),
  });
  const clutter = overwriteMasked((index) => 30 * scene.reference[index]);
  const { results, layout } = await runPair(
    engine,
    clutter,
    { params, gross, mask },
    { batchShape: pair(2, 4) },
  );
  const { results: expected } = await runPair(
    engine,
    overwriteMasked(() => NaN),
    { params, gross },
  );
  expected.status.forEach((_, index) => {
    if (!isMasked(windowCentre(layout, index))) return;
    expected.status[index] = Status.masked;
    expected.azimuth[index] = expected.range[index] = NaN;
  });
  expectSameResults(results, expected);
  const counts = countStatuses(results.status);
  expect(counts.masked).toBe(4);
  expect(counts.ok).toBeGreaterThanOrEqual(12);
});
