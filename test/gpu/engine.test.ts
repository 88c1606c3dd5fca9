import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CARRIER_BLOCK } from '../../src/engine/stages/amplitudes';
import { computeArea, pair, mapAxes } from '../../src/core/axes';
import { createEngine, type Engine } from '../../src/engine/engine';
import {
  countStatuses,
  createPendingField,
  Status,
  storeBatch,
} from '../../src/model/offset-field';
import {
  DEFAULT_MEMORY_BUDGET,
  MIN_MEMORY_BUDGET,
} from '../../src/engine/sample-cache/memory-budget';
import { createPoints, windowCentre, getWindowOrigin } from '../../src/model/window-grid';
import { openNodeWebGpu } from '../../src/node/gpu';
import { createRasters } from '../../src/simulate/rasters';
import { simulatePair } from '../../src/simulate/simulate';
import { memoryRaster } from '../../src/io/rasters/memory-raster';
import type { Raster } from '../../src/model/raster';
import { expectSameResults, createGridRequest } from '../support/correlation';
import { cropRaster } from '../support/crop';
import { getTestEngine } from '../support/gpu';
import { createRandom } from '../../src/core/random';

const simulated = simulatePair({
  size: pair(200, 290),
  offset: pair(1.4, -2.2),
  dopplerRate: 0.007,
});
const request = createGridRequest(createRasters(simulated), {
  window: pair(28, 36),
  search: pair(5),
  skip: pair(20, 25),
});
const total = computeArea(request.layout.count);
const expected = getTestEngine().then((engine) => engine.correlate(request));
const ROW_BY_ROW = { batchShape: pair(1, 99), batchesInFlight: 1 };

async function createTestEngine(memoryBudgetBytes?: number): Promise<Engine> {
  const engine = await createEngine(await openNodeWebGpu(), { memoryBudgetBytes });
  onTestFinished(() => engine.destroy());
  return engine;
}

const getDevice = (engine: Engine) => engine.withGpu(async ({ device }) => device);

async function failNextAllocation(engine: Engine): Promise<void> {
  const device = await getDevice(engine);
  const createBuffer = device.createBuffer.bind(device);
  let scratchCount = 0;
  device.createBuffer = (descriptor) => {
    // The device's largest buffer is more than the software adapter can allocate.
    const shouldFail = descriptor.label?.startsWith('scratch') && scratchCount++ < 1;
    return createBuffer(
      shouldFail ? { ...descriptor, size: device.limits.maxBufferSize } : descriptor,
    );
  };
}

function spyOnRaster(raster: Raster) {
  return { info: raster.info, read: vi.fn<Raster['read']>((...read) => raster.read(...read)) };
}

describe('a result depends only on the images, the window position and the parameters', () => {
  test('not on the batch shape, and streamed batches equal the returned field', async () => {
    const streamed = createPendingField(total);
    const onProgress = vi.fn<(progress: unknown) => void>();
    const options = {
      batchShape: pair(3, 4),
      onProgress,
      onBatch: storeBatch.bind(null, streamed),
    };
    const results = await (await getTestEngine()).correlate(request, options);
    expect(countStatuses(results.status).ok).toBe(total);
    expectSameResults(results, await expected);
    expect(streamed).toEqual(results);
    expect(onProgress).toHaveBeenLastCalledWith({ done: total, total });
  });

  test('not on whether the windows are a grid or a list', async () => {
    const centres = Array.from({ length: total }, (_, index) =>
      windowCentre(request.layout, index),
    );
    const layout = createPoints(centres, request.params.window);
    expectSameResults(
      await (await getTestEngine()).correlate({ ...request, layout }),
      await expected,
    );
  });

  test('not on the gross offsets, except that windows which leave an image are outside', async () => {
    const random = createRandom(1);
    const gross = Int32Array.from(
      { length: 2 * total },
      (_, offset) => [1, -2][offset % 2] + Math.round(4 * random() - 2),
    );
    const secondary = cropRaster(request.images.secondary, {
      row: 0,
      column: 0,
      height: 200,
      width: 256,
    });
    const results = await (
      await getTestEngine()
    ).correlate({ ...request, images: { ...request.images, secondary }, gross });
    const whole = await expected;
    for (let index = 0; index < total; index++) {
      const origin = getWindowOrigin(request.layout, index);
      const first = mapAxes(
        (axis) => origin[axis] + gross[2 * index + Number(axis === 'range')] - 5,
      );
      const isInside = first.azimuth >= 0 && first.range >= 0 && first.range + 46 <= 256;
      expect(results.status[index]).toBe(isInside ? Status.ok : Status.outside);
      expect(results.range[index]).toEqual(isInside ? expect.closeTo(whole.range[index], 2) : NaN);
    }
  });
});

describe('memory', () => {
  const size = pair(2048, 1024);
  const { reference, secondary } = simulatePair({ size: pair(128, 1024), offset: pair(0.4, 1.3) });
  const createTiledRaster = (period: Float32Array) => {
    const samples = new Float32Array(2 * computeArea(size));
    for (let offset = 0; offset < samples.length; offset += period.length)
      samples.set(period, offset);
    return spyOnRaster(
      memoryRaster({ height: size.azimuth, width: size.range, sampleType: 'CFloat32' }, samples),
    );
  };
  const createSparseRequest = () =>
    createGridRequest(
      { reference: createTiledRaster(reference), secondary: createTiledRaster(secondary) },
      { window: pair(32), search: pair(3), skip: pair(128, 600), count: pair(16, 2) },
    );

  test('images beyond the budget stream through it, with the results of resident ones', async () => {
    const [small, large] = [await createTestEngine(MIN_MEMORY_BUDGET), await getTestEngine()];
    let maxValue = 0;
    const streamed = await small.correlate(createSparseRequest(), {
      onBatch: () => (maxValue = Math.max(maxValue, small.getMemoryInUse())),
    });
    expect(maxValue).toBeLessThanOrEqual(MIN_MEMORY_BUDGET);
    expect(countStatuses(streamed.status).ok).toBe(32);
    expectSameResults(streamed, await large.correlate(createSparseRequest()));
  });

  test('preloaded images are not read again, until `forget` evicts them', async () => {
    const engine = await getTestEngine();
    const images = {
      reference: spyOnRaster(request.images.reference),
      secondary: spyOnRaster(request.images.secondary),
    };
    const pointRequest = {
      ...request,
      images,
      layout: createPoints([pair(100)], request.params.window),
    };
    await engine.preload(images);
    images.reference.read.mockClear();
    await engine.inspect(pointRequest);
    await engine.correlate(pointRequest);
    expect(images.reference.read).not.toHaveBeenCalled();
    const bytesBefore = engine.getMemoryInUse();
    engine.forget(images.reference);
    expect(bytesBefore - engine.getMemoryInUse()).toBe(simulated.reference.byteLength);
    await engine.correlate(pointRequest);
    expect(images.reference.read).toHaveBeenCalled();
  });
});

test('a run that was warmed up compiles nothing', async () => {
  const engine = await getTestEngine();
  const other = createGridRequest(request.images, {
    window: pair(12, 14),
    search: pair(3),
    rawOversampling: 1,
  });
  const compile = vi.spyOn(await getDevice(engine), 'createComputePipelineAsync');
  await expected;
  await engine.warmUp(other);
  expect(compile).toHaveBeenCalled();
  compile.mockClear();
  await engine.correlate(other);
  expect(compile).not.toHaveBeenCalled();
  compile.mockRestore();
});

describe('error recovery', () => {
  test('a lost device keeps the finished windows, and a new one finishes the rest', async () => {
    const engine = await createTestEngine();
    const device = await getDevice(engine);
    let delivered = 0;
    const results = await engine.correlate(request, {
      ...ROW_BY_ROW,
      onBatch: ({ results: { status } }) =>
        (delivered += status.length) > total / 3 && device.destroy(),
    });
    expect(await getDevice(engine)).not.toBe(device);
    expect(delivered).toBe(total);
    expectSameResults(results, await expected);
  });

  test('a device that cannot be reopened is reported as lost, and the next run retries', async () => {
    const engine = await createTestEngine();
    const { webgpu, device } = await engine.withGpu((gpu) => Promise.resolve(gpu));
    vi.spyOn(webgpu, 'requestAdapter').mockResolvedValueOnce(null);
    device.destroy();
    await device.lost;
    await expect(engine.correlate(request)).rejects.toThrow(/lost and could not be opened again/);
    expectSameResults(await engine.correlate(request), await expected);
  });

  test('a failed allocation shrinks the batches, and the run completes', async () => {
    const engine = await createTestEngine();
    await failNextAllocation(engine);
    const shrink = vi.spyOn(engine, 'setMemoryBudget');
    expectSameResults(await engine.correlate(request), await expected);
    expect(shrink).toHaveBeenCalledExactlyOnceWith(DEFAULT_MEMORY_BUDGET / 2);
  });

  test('concurrent work that bound a failed allocation also completes', async () => {
    const engine = await createTestEngine();
    const multilookImages = () =>
      Promise.all(
        Object.values(request.images).map((raster: Raster) => engine.multilook(raster, pair(4))),
      );
    const planes = await multilookImages();
    await engine.withGpu(async (gpu) => gpu.releaseMemory());
    await failNextAllocation(engine);
    expect(await multilookImages()).toEqual(planes);
  });

  test('a validation error fails the run, and the next run succeeds', async () => {
    const engine = await getTestEngine();
    const device = await getDevice(engine);
    const createEncoder = device.createCommandEncoder.bind(device);
    await expected;
    vi.spyOn(device, 'createCommandEncoder').mockImplementationOnce(() => {
      const encoder = createEncoder();
      encoder.popDebugGroup();
      return encoder;
    });
    await expect(engine.correlate(request)).rejects.toThrow(/The GPU refused the work/);
    expectSameResults(await engine.correlate(request), await expected);
  });

  test('a failed read fails the run with its own message', async () => {
    const secondary = spyOnRaster(request.images.secondary);
    secondary.read.mockRejectedValueOnce(new Error('sec.slc has vanished'));
    const [engine, retryRequest] = [
      await getTestEngine(),
      { ...request, images: { ...request.images, secondary } },
    ];
    await expect(engine.correlate(retryRequest)).rejects.toThrow('sec.slc has vanished');
    expectSameResults(await engine.correlate(retryRequest), await expected);
  });

  test('no batch is delivered after an abort', async () => {
    const [engine, controller] = [await getTestEngine(), new AbortController()];
    const onBatch = vi.fn<() => void>(() => controller.abort());
    const run = engine.correlate(request, {
      batchShape: ROW_BY_ROW.batchShape,
      signal: controller.signal,
      onBatch,
    });
    await expect(run).rejects.toMatchObject({ name: 'AbortError' });
    await (await getDevice(engine)).queue.onSubmittedWorkDone();
    await engine.inspect({ ...request, layout: createPoints([pair(100)], request.params.window) });
    expect(onBatch).toHaveBeenCalledOnce();
  });

  test('a window too large for the device is rejected with a suggested fix', async () => {
    const huge = {
      info: { ...request.images.reference.info, height: 4000, width: 4000 },
      read: vi.fn<Raster['read']>(),
    };
    const tooLarge = createGridRequest(
      { reference: huge, secondary: huge },
      { window: pair(1024), search: pair(256), rawOversampling: 4, count: pair(1) },
    );
    await expect((await getTestEngine()).correlate(tooLarge)).rejects.toThrow(
      /Choose a smaller window, search or raw oversampling/,
    );
    // Only the patches of the band-limit test are read.
    expect(huge.read.mock.calls.filter(([rect]) => rect.width > CARRIER_BLOCK.range)).toEqual([]);
  });
});
