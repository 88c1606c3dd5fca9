import { afterAll, expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { createEngine } from '../../src/engine/engine';
import { Status } from '../../src/model/offset-field';
import { METHODS } from '../../src/model/parameter-table';
import { openNodeWebGpu } from '../../src/node/gpu';
import { createRasters } from '../../src/simulate/rasters';
import { simulatePair } from '../../src/simulate/simulate';
import { createGridRequest, expectSameResults } from '../support/correlation';

const webgpu = await openNodeWebGpu();
const engines = await Promise.all([true, false].map((isCpu) => createEngine(webgpu, { isCpu })));
afterAll(() => engines.forEach((engine) => engine.destroy()));

const SIZE = pair(220, 230);
const simulated = simulatePair({
  size: SIZE,
  coherence: 0.8,
  offset: pair(1.3, -2.4),
  carrier: pair(0.3, -0.2),
});
// The first windows hold zero fill, and the last are unrelated and so are searched again.
simulated.reference.fill(0, 2 * 12 * SIZE.range, 2 * 13 * SIZE.range);
simulated.secondary.copyWithin(2 * 110 * SIZE.range, 0);
const images = createRasters(simulated);

test.each(METHODS)('%s gives the same results with CPU and GPU kernel shapes', async (method) => {
  const sizes = { window: pair(30, 43), search: pair(5, 8), skip: pair(22, 33) };
  const request = createGridRequest(images, { method, ...sizes });
  const [cpu, gpu] = await Promise.all(engines.map((engine) => engine.correlate(request)));
  expect([...gpu.status]).toEqual(expect.arrayContaining([Status.ok, Status.weak]));
  expectSameResults(cpu, gpu);
  for (const band of ['snr', 'peak', 'significance', 'azimuthVariance', 'rangeVariance'] as const) {
    gpu[band].forEach((expected, index) => {
      if (gpu.status[index] !== Status.ok) return;
      expect(cpu[band][index] / expected, `${band} of window ${index}`).toBeCloseTo(1, 2);
    });
  }
});
