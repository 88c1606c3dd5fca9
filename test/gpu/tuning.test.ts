import { describe, expect, it } from 'vitest';
import { AXES, pair } from '../../src/core/axes';
import { inspectWindows } from '../../src/pipeline/run-pair';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import { createPoints } from '../../src/model/window-grid';
import { createRasters } from '../../src/simulate/rasters';
import { simulatePair, type Scene } from '../../src/simulate/simulate';
import type { RasterInfo } from '../../src/model/raster';
import { suggestParams } from '../../src/pipeline/tuning/suggest';
import { runSweep } from '../../src/pipeline/tuning/sweep';
import { getTestEngine } from '../support/gpu';

async function createTuningContext(scene: Omit<Scene, 'size'>, info?: Partial<RasterInfo>) {
  const images = createRasters(simulatePair({ size: pair(256), ...scene }), info);
  const params = { ...DEFAULT_PARAMS, window: pair(32), search: pair(4) };
  return { engine: await getTestEngine(), images, config: { params }, samples: 4 };
}

it('keeps a window’s centre, and GPU memory, through 500 changes of its size', async () => {
  const { engine, images, config } = await createTuningContext({
    coherence: 1,
    offset: pair(0.25, -0.25),
  });
  const centre = pair(100, 131);
  const sizes = [pair(10, 13), pair(11, 14), pair(13, 10)];
  const memory = [];
  for (let change = 0; change < 500; change++) {
    const params = { ...config.params, window: sizes[change % sizes.length], search: pair(2) };
    const [{ origin, result }] = await inspectWindows(
      engine,
      images,
      { params },
      createPoints([centre], params.window),
    );
    for (const axis of AXES) {
      expect(
        Math.abs(origin[axis] + (params.window[axis] - 1) / 2 - centre[axis]),
      ).toBeLessThanOrEqual(0.5);
    }
    expect(result.status).toBe('ok');
    memory.push(engine.getMemoryInUse());
  }
  expect(Math.max(...memory)).toBe(Math.max(...memory.slice(0, 2 * sizes.length)));
});

describe('a sweep', () => {
  it('reports few valid windows for a search smaller than the offset', async () => {
    const context = await createTuningContext({ offset: pair(5.5, 0) });
    const trials = await runSweep(
      { ...context, config: { params: { ...context.config.params, window: pair(24) } } },
      'search',
    );
    const fractions = Object.fromEntries(
      trials.map(({ params, okFraction }) => [params.search.range, okFraction]),
    );
    expect(fractions[2]).toBeLessThan(0.05);
    expect(fractions[8]).toBeGreaterThan(0.95);
    expect(trials.at(-1)?.seconds).toBeGreaterThan(0);
  });

  it('includes the quantisation of a low surface oversampling in precisionPx', async () => {
    const trials = await runSweep(
      await createTuningContext({ coherence: 0.95, offset: pair(0.125) }),
      'surfaceOversampling',
    );
    expect(trials[0].precisionPx).toBeGreaterThan(0.1);
    expect(trials.at(-1)?.precisionPx).toBeLessThan(0.02);
  });
});

describe('a suggestion', () => {
  it('is square on the ground and has a search slightly larger than the offset', async () => {
    const spacing = { spacingMetres: pair(16, 2), incidenceDegrees: 30 };
    const { params, okFraction, reasons } = await suggestParams(
      await createTuningContext({ offset: pair(1.5, -9.3) }, spacing),
    );
    expect(params).toMatchObject({ window: pair(16, 64), search: pair(6, 16), skip: pair(8, 32) });
    expect(okFraction).toBeGreaterThan(0.95);
    expect(reasons.window).toContain('256 × 256 m on the ground');
  });

  it('selects a larger window where coherence is low', async () => {
    const { params, okFraction } = await suggestParams(
      await createTuningContext({ coherence: 0.35 }),
    );
    expect(params.window.range).toBeGreaterThanOrEqual(64);
    expect(okFraction).toBeGreaterThan(0.9);
  });

  it('is rejected for unrelated images', async () => {
    await expect(suggestParams(await createTuningContext({ coherence: 0 }))).rejects.toThrow(
      /show the same ground/,
    );
  });
});
