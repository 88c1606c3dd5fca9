import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { computeArea, AXES, pair, mapAxes, ZERO, type AxisPair } from '../../src/core/axes';
import { PARAM_TABLE, type Params } from '../../src/model/parameter-table';
import { parseParams, getSurfaceOversampling } from '../../src/model/parameters';
import type { CorrelationRequest } from '../../src/engine/request';
import { countStatuses, resultAt, Status } from '../../src/model/offset-field';
import {
  DEFAULT_MEMORY_BUDGET,
  MIN_MEMORY_BUDGET,
} from '../../src/engine/sample-cache/memory-budget';
import { getGrossOffset, getWindowOrigin, type WindowGrid } from '../../src/model/window-grid';
import { simulatePair } from '../../src/simulate/simulate';
import { memoryRaster } from '../../src/io/rasters/memory-raster';
import { runReferenceAmpcor, type ReferenceImage } from '../reference/ampcor';
import { getCell, createComplexGrid } from '../reference/dft';
import { getTestEngine } from '../support/gpu';

type Images = Record<'reference' | 'secondary', ReferenceImage>;

const SIZE = pair(64, 128);
const SHIFT = pair(1.3, -2.4);
const BASE = {
  method: 'ampcor',
  window: pair(16, 24),
  search: pair(4, 6),
  zoomSearch: 2,
  surfaceOversampling: 8,
  snrBox: 7,
} as const;

function simulateImages(options: Partial<Parameters<typeof simulatePair>[0]> = {}): Images {
  const simulated = simulatePair({ size: SIZE, offset: SHIFT, coherence: 0.9, ...options });
  const createImage = (samples: Float32Array) => ({
    height: SIZE.azimuth,
    width: SIZE.range,
    values: Float64Array.from(samples),
    isComplex: true,
  });
  return {
    reference: createImage(simulated.reference),
    secondary: createImage(simulated.secondary),
  };
}

function createRealImage(
  image: ReferenceImage,
  getValue: (magnitude: number) => number,
): ReferenceImage {
  const grid = createComplexGrid(image.height, image.width, (row, column) => [
    Math.fround(getValue(Math.hypot(...getCell(image, row, column)))),
    0,
  ]);
  return { ...grid, isComplex: false };
}

function createRequest(
  images: Images,
  changes: Partial<Params> = {},
  gross: CorrelationRequest['gross'] = ZERO,
) {
  const params = parseParams({ ...BASE, ...changes });
  const createRaster = ({ height, width, values, isComplex }: ReferenceImage) =>
    memoryRaster(
      { height, width, sampleType: isComplex ? 'CFloat32' : 'Float32' },
      Float32Array.from(values.filter((_, offset) => isComplex || offset % 2 === 0)),
    );
  const layout: WindowGrid = {
    kind: 'grid',
    window: params.window,
    start: pair(8, 10),
    skip: pair(13, 21),
    count: pair(3, 4),
  };
  const rasters = {
    reference: createRaster(images.reference),
    secondary: createRaster(images.secondary),
  };
  return { images: rasters, params, layout, gross };
}

const runCorrelation = async (request: CorrelationRequest) =>
  (await getTestEngine()).correlate(request);

async function expectModelResults(
  images: Images,
  changes: Partial<Params>,
  gross?: CorrelationRequest['gross'],
) {
  const request = createRequest(images, changes, gross);
  const results = await runCorrelation(request);
  const { params, layout } = request;
  results.status.forEach((_, index) => {
    const actual = resultAt(results, index);
    const expected = runReferenceAmpcor(
      images,
      getWindowOrigin(layout, index),
      getGrossOffset(request.gross, index),
      params,
    );
    const step = 1 / (params.rawOversampling * getSurfaceOversampling(params));
    for (const axis of AXES)
      expect(Math.abs(actual[axis] - expected[axis])).toBeLessThan(step / 100);
    for (const band of ['snr', 'peak', 'azimuthVariance', 'rangeVariance'] as const) {
      expect(actual[band] / expected[band]).toBeCloseTo(1, 3);
    }
    const both = Math.sqrt(expected.azimuthVariance * expected.rangeVariance);
    expect((actual.covariance - expected.covariance) / both).toBeCloseTo(0, 3);
  });
  return results;
}

function expectShift(results: Record<keyof AxisPair, Float32Array>, tolerance: number) {
  for (const axis of AXES) {
    for (const offset of results[axis])
      expect(Math.abs(offset - SHIFT[axis])).toBeLessThan(tolerance);
  }
}

describe('matches the float64 model', () => {
  test.each<Partial<Params>>([
    {},
    { algorithm: 'direct', peakFit: 'sinc' },
    { window: pair(15, 23), deramp: 'none', rawOversampling: 3, surfaceOversampling: 5 },
    { deramp: 'linear', derampAxis: 'range' },
    { workflow: 'one-pass' },
    { workflow: 'one-pass', peakFit: 'sinc', snrBox: 4, surfaceOversampling: 1 },
    { window: pair(11, 37), zoomSearch: 1, rawOversampling: 4 },
  ])('with %j', async (changes) => {
    expectShift(await expectModelResults(simulateImages(), changes), 0.6);
  });

  test('with a linear deramp, which centres a different carrier on each axis', async () => {
    const images = simulateImages({ carrier: pair(0.35, -0.2) });
    expectShift(await expectModelResults(images, { deramp: 'linear' }), 0.12);
  });

  test('with a gross offset for each window, some of which put the peak near the boundary', async () => {
    const gross = Int32Array.from({ length: 24 }, (_, offset) => (offset % 5) - 2);
    expectShift(await expectModelResults(simulateImages(), {}, gross), 0.6);
  });

  test('for decibels on both sides of zero, whose sign it preserves', async () => {
    const { reference, secondary } = simulateImages();
    const toDecibels = (magnitude: number) => 20 * Math.log10(magnitude) + 2;
    const images = {
      reference: createRealImage(reference, toDecibels),
      secondary: createRealImage(secondary, toDecibels),
    };
    expectShift(await expectModelResults(images, {}), 0.6);
  });

  test('for a real image against a complex one, just as for two complex ones', async () => {
    const images = simulateImages();
    const mixed = await expectModelResults(
      { ...images, reference: createRealImage(images.reference, Number) },
      {},
    );
    const complex = await runCorrelation(createRequest(images));
    for (const axis of AXES) expect(mixed[axis]).toEqual(complex[axis]);
  });

  test.each(['fft', 'sinc'] as const)(
    'for unrelated images by %s, with the status weak',
    async (peakFit) => {
      const { status } = await expectModelResults(simulateImages({ coherence: 0 }), { peakFit });
      expect(countStatuses(status).weak).toBe(12);
    },
  );
});

test('matches the float64 model for random shapes and options', async () => {
  const createPairArbitrary = (min: number, max: number) =>
    fc.record({ azimuth: fc.integer({ min, max }), range: fc.integer({ min, max }) });
  const changes = fc.record({
    window: createPairArbitrary(8, 22),
    search: createPairArbitrary(1, 8),
    zoomSearch: fc.integer({ min: 1, max: 3 }),
    rawOversampling: fc.integer({ min: 2, max: 4 }),
    surfaceOversampling: fc.integer({ min: 1, max: 7 }),
    snrBox: fc.integer({ min: 3, max: 12 }),
    deramp: fc.constantFrom(...PARAM_TABLE.deramp.choices),
    workflow: fc.constantFrom(...PARAM_TABLE.workflow.choices),
    peakFit: fc.constantFrom(...PARAM_TABLE.peakFit.choices),
  });
  const images = simulateImages();
  const matchesModel = async (overrides: Partial<Params>) => {
    await expectModelResults(images, overrides);
  };
  await fc.assert(fc.property(changes, matchesModel), {
    seed: 1,
    numRuns: 3,
    endOnFailure: true,
  });
});

test('a reflector 60 dB above the clutter never gives a wrong `ok`', async () => {
  const images = simulateImages();
  const { values } = images.secondary;
  values[2 * (30 * SIZE.range + 50)] =
    1000 * Math.sqrt(values.reduce((sum, value) => sum + value ** 2, 0) / computeArea(SIZE));
  const request = createRequest(images);
  const layout = { ...request.layout, skip: pair(3, 5), count: pair(10, 11) };
  const { azimuth, range, status } = await runCorrelation({ ...request, layout });
  const errors = azimuth
    .map((_, offset) => Math.hypot(azimuth[offset] - SHIFT.azimuth, range[offset] - SHIFT.range))
    .filter((_, offset) => status[offset] === Status.ok);
  expect(errors.length).toBeGreaterThan(40);
  expect(Math.max(...errors)).toBeLessThan(0.6);
});

test('gives the same offsets when the memory budget splits a batch into chunks', async () => {
  const engine = await getTestEngine();
  const request = createRequest(simulateImages());
  const dense = { ...request, layout: { ...request.layout, skip: pair(4, 7), count: pair(8, 13) } };
  const whole = await engine.correlate(dense);
  engine.setMemoryBudget(MIN_MEMORY_BUDGET);
  const chunked = await engine
    .correlate(dense)
    .finally(() => engine.setMemoryBudget(DEFAULT_MEMORY_BUDGET));
  expect(countStatuses(whole.status).ok).toBe(104);
  for (const name of [...AXES, 'status'] as const) expect(chunked[name]).toEqual(whole[name]);
});

test('a peak on the search boundary has the status `edge` and keeps its values', async () => {
  const results = await expectModelResults(simulateImages({ offset: pair(4, 0) }), {});
  expect(countStatuses(results.status).edge).toBe(12);
  expect(resultAt(results, 0)).toMatchObject({
    azimuthVariance: 99,
    rangeVariance: 99,
    covariance: 0,
  });
});

test('one-pass with a search of 0 finds a fraction of a pixel on that axis, and no more', async () => {
  const changes = { workflow: 'one-pass', search: pair(0, 6) } as const;
  const near = await expectModelResults(simulateImages({ offset: pair(0.3, -2.4) }), changes);
  expect(countStatuses(near.status).ok).toBe(12);
  const far = await runCorrelation(
    createRequest(simulateImages({ offset: pair(1.2, -2.4) }), changes),
  );
  expect(countStatuses(far.status).ok).toBe(0);
  expect(() => parseParams({ ...changes, method: 'precise' })).toThrow(/--sh.*--wf 1/);
});

test.each([0, NaN])(
  'lines of %d give `no-data` and leave the other windows unchanged',
  async (fill) => {
    const images = simulateImages();
    const clean = await runCorrelation(createRequest(images));
    for (const { values } of Object.values(images)) values.fill(fill, 0, 2 * 12 * SIZE.range);
    const corrupted = await runCorrelation(createRequest(images));
    expect(countStatuses(corrupted.status.subarray(0, 4))['no-data']).toBe(4);
    expect(countStatuses(corrupted.status.subarray(4)).ok).toBe(8);
    for (const axis of AXES) expect(corrupted[axis].subarray(4)).toEqual(clean[axis].subarray(4));
  },
);

test.each([1e-20, 1e20])('samples scaled by %d give the same offsets', async (scale) => {
  const images = simulateImages();
  const plain = await runCorrelation(createRequest(images, { deramp: 'linear' }));
  for (const { values } of Object.values(images)) values.set(values.map((value) => value * scale));
  const scaled = await runCorrelation(createRequest(images, { deramp: 'linear' }));
  for (const name of [...AXES, 'status'] as const) expect(scaled[name]).toEqual(plain[name]);
});

test('the preview returns the run’s offsets, a zoom that peaks at them, and the chip’s magnitudes', async () => {
  const request = createRequest(simulateImages(), {}, pair(1, -1));
  const results = await runCorrelation(request);
  const inspections = await (await getTestEngine()).inspect(request, {});
  expect(inspections).toHaveLength(12);
  inspections.forEach(({ result, detail }, index) => {
    const { zoom, reference } = detail!;
    const highest = zoom.values.indexOf(Math.max(...zoom.values));
    const cell = pair(Math.floor(highest / zoom.width), highest % zoom.width);
    const inRun = mapAxes((axis) => results[axis][index]);
    expect(result).toMatchObject(inRun);
    expect(mapAxes((axis) => zoom.first[axis] + cell[axis] * zoom.stepPx)).toEqual(inRun);
    expect(
      reference.deramped[0] / Math.hypot(reference.stored[0], reference.stored[1]),
    ).toBeCloseTo(1, 6);
  });
});

test('rejects a one-pass search over its limit, and suggests two-pass', async () => {
  const request = createRequest(simulateImages(), {
    workflow: 'one-pass',
    search: pair(256),
    rawOversampling: 4,
  });
  await expect(runCorrelation(request)).rejects.toThrow(/one-pass.*Choose two-pass/);
});
