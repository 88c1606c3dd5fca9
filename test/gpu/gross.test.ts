import { expect, test } from 'vitest';
import { pair, ZERO } from '../../src/core/axes';
import { findBulkShift } from '../../src/pipeline/gross/bulk-shift';
import { inspectWindows, planWindows, runPair } from '../../src/pipeline/run-pair';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import { countStatuses, createPendingField, storeBatch } from '../../src/model/offset-field';
import { getGrossOffset, planGrid, createPoints, windowCentre } from '../../src/model/window-grid';
import { createRasters } from '../../src/simulate/rasters';
import { scoreResults } from '../../src/simulate/accuracy';
import { simulatePair } from '../../src/simulate/simulate';
import { cropRaster } from '../support/crop';
import { createNorthUpGeolocation } from '../support/synthetic-run';
import { getTestEngine } from '../support/gpu';
import type { RunConfig } from '../../src/model/run-config';

const params = {
  ...DEFAULT_PARAMS,
  method: 'precise' as const,
  window: pair(32),
  search: pair(6),
  skip: pair(32),
};
const AUTO: RunConfig = { params, gross: { kind: 'auto' } };

test('finds a quarter-image shift in pure speckle, between images of different size', async () => {
  const { reference, secondary } = createRasters(
    simulatePair({ size: pair(256), offset: pair(0.25) }),
  );
  const images = {
    reference,
    secondary: cropRaster(secondary, { row: 62, column: 40, height: 190, width: 200 }),
  };
  const engine = await getTestEngine();
  expect(await findBulkShift(engine, images)).toEqual(pair(-62, -40));
  const run = await runPair(engine, images, AUTO);
  expect(run).toMatchObject({
    gross: pair(-62, -40),
    givenGross: ZERO,
    layout: planGrid(params, pair(256)),
  });
  expect(countStatuses(run.results.status)).toMatchObject({ ok: 16, outside: 20 });
  expect(scoreResults(run.results, run.layout, () => pair(-61.75, -39.75)).rms).toBeLessThan(0.05);
});

test('tracks a fast glacier beside stable rock, in both the run and the preview', async () => {
  const offset = (_: number, column: number) => (column >= 198 ? pair(45, -9) : ZERO);
  const scene = simulatePair({ size: pair(320), offset });
  const [engine, images] = [await getTestEngine(), createRasters(scene)];
  expect(await findBulkShift(engine, images)).toBeUndefined();
  const { results, layout, gross } = await runPair(engine, images, AUTO);
  expect(scoreResults(results, layout, scene.truth)).toMatchObject({ good: 1, wrong: 0 });

  const [rock, ice] = [29, 30];
  expect(getGrossOffset(gross, rock)).toEqual(ZERO);
  const pins = createPoints(
    [rock, ice].map((index) => windowCentre(layout, index)),
    params.window,
  );
  expect(await inspectWindows(engine, images, AUTO, pins)).toMatchObject(
    [rock, ice].map((index) => ({
      gross: getGrossOffset(gross, index),
      result: { azimuth: expect.closeTo(results.azimuth[index], 3) },
    })),
  );
});

test('tracks a fast stream that lies between the probes of the bulk shift', async () => {
  const offset = (_: number, column: number) =>
    column >= 256 && column < 448 ? pair(45, 0) : ZERO;
  const scene = simulatePair({ size: pair(256, 1024), offset });
  const run = await runPair(await getTestEngine(), createRasters(scene), AUTO);
  const [rock, ice] = [6, 10].map((column) => run.results.azimuth[column]);
  expect([rock, ice]).toEqual([expect.closeTo(0, 1), expect.closeTo(45, 1)]);
});

test('gives unrelated images no shift', async () => {
  const [first, second] = [1, 9].map((seed) =>
    createRasters(simulatePair({ size: pair(192), texture: 0.7, seed })),
  );
  const images = { reference: first.reference, secondary: second.secondary };
  expect((await runPair(await getTestEngine(), images, AUTO)).gross).toEqual(ZERO);
});

test('the difference between two geocoded extents is not motion, to a fraction of a pixel', async () => {
  const { reference, secondary } = createRasters(
    simulatePair({ size: pair(128), offset: pair(1.25, -2) }),
  );
  const part = { row: 20, column: 11, height: 108, width: 117 };
  const images = {
    reference: {
      ...reference,
      info: {
        ...reference.info,
        geolocation: createNorthUpGeolocation('EPSG:32633', 5000, 9000, 10),
      },
    },
    // Its grid is declared 0.3 px further east than its samples, which makes the ground move east.
    secondary: cropRaster(secondary, part, {
      geolocation: createNorthUpGeolocation('EPSG:32633', 5113, 8800, 10),
    }),
  };
  const engine = await getTestEngine();
  const config = {
    params,
    points: [
      { name: 'A', centre: pair(70.5) },
      { name: 'Off', centre: pair(20) },
    ],
  };
  const streamed = createPendingField(2);
  const run = await runPair(engine, images, config, {
    onBatch: (batch) => storeBatch(streamed, batch),
  });
  const motion = { azimuth: expect.closeTo(1.25, 1), range: expect.closeTo(-1.7, 1) };
  expect({ azimuth: run.results.azimuth[0], range: run.results.range[0] }).toEqual(motion);
  expect([run.gross, streamed, countStatuses(streamed.status).outside]).toEqual([
    ZERO,
    run.results,
    1,
  ]);
  expect((await inspectWindows(engine, images, config, run.layout))[0]).toMatchObject({
    gross: ZERO,
    result: motion,
  });
  expect(await findBulkShift(engine, images)).toBeUndefined();
});

test('a cancelled automatic search rejects, and the next one succeeds', async () => {
  const images = createRasters(simulatePair({ size: pair(128), offset: pair(12, 0) }));
  const [engine, controller] = [await getTestEngine(), new AbortController()];
  const cancelled = runPair(engine, images, AUTO, { signal: controller.signal });
  controller.abort();
  await expect(cancelled).rejects.toThrow(/aborted/);
  expect((await runPair(engine, images, AUTO)).gross).toEqual(pair(12, 0));
});

test.each([
  [10, ZERO],
  [9, pair(2, -5)],
])('with a search of %i, a bulk shift of (2, -5) centres it on %o', async (search, gross) => {
  const images = createRasters(simulatePair({ size: pair(64) }));
  const config: RunConfig = {
    params: { ...params, search: pair(search) },
    gross: { kind: 'bulk', shift: pair(2, -5) },
  };
  const plan = await planWindows(
    await getTestEngine(),
    images,
    config,
    planGrid(config.params, pair(64)),
  );
  expect(plan).toMatchObject({ gross, givenGross: ZERO });
});

test('takes the bulk shift from the ground that the mask leaves, or else from all of it', async () => {
  const offset = (_: number, column: number) => (column < 110 ? pair(8, 0) : pair(0, -12));
  const images = createRasters(simulatePair({ size: pair(200, 320), offset }));
  const engine = await getTestEngine();
  const createMask = (left: number) => [
    { name: 'ice', rings: [[pair(-1, left), pair(-1, 320), pair(200, 320), pair(200, left)]] },
  ];
  expect(await findBulkShift(engine, images)).toEqual(pair(0, -12));
  const config = { params: { ...params, count: pair(1) }, mask: createMask(110) };
  expect((await runPair(engine, images, config)).gross).toEqual(pair(8, 0));
  expect(await findBulkShift(engine, images, undefined, createMask(2))).toEqual(pair(0, -12));
});
