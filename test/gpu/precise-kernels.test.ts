import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeArea, AXES, pair, mapAxes, type AxisPair } from '../../src/core/axes';
import type { Surface } from '../../src/engine/inspection';
import { INTERPOLATOR } from '../../src/engine/methods/precise/refinement';
import { recordDirectProducts } from '../../src/engine/stages/direct-products';
import { designOversamplingFilter } from '../../src/engine/stages/interpolators';
import { recordMoments, recordSurfaces } from '../../src/engine/stages/surfaces';
import { createPoints, windowCentre } from '../../src/model/window-grid';
import { Recorder } from '../../src/gpu/recorder';
import { simulatePair } from '../../src/simulate/simulate';
import { memoryRaster } from '../../src/io/rasters/memory-raster';
import { computeNcc } from '../reference/ampcor';
import { createComplexGrid } from '../reference/dft';
import { PreciseReference, findSubpixelPeak } from '../reference/precise';
import { createGridRequest, OFFSET_TOLERANCE_PX } from '../support/correlation';
import { getTestEngine, getTestGpu } from '../support/gpu';
import { createRandom } from '../../src/core/random';

/** Float32 sums of a few thousand terms, less a mean four times their deviation. */
const SURFACE_TOLERANCE = 1e-4;

function computeMaxDifference(actual: ArrayLike<number>, expected: number[][]): number {
  return expected
    .flat()
    .reduce((maxValue, value, cell) => Math.max(maxValue, Math.abs(actual[cell] - value)), 0);
}

function createImage(
  samples: Float32Array,
  { azimuth: height, range: width }: AxisPair,
  isComplex: boolean,
) {
  const stored = isComplex
    ? samples
    : samples.filter((_, offset) => offset % 2 === 0).map((value) => value - 300);
  const grid = createComplexGrid(height, width, (row, column) => {
    const offset = row * width + column;
    return isComplex ? [stored[2 * offset], stored[2 * offset + 1]] : [stored[offset], 0];
  });
  const raster = memoryRaster(
    { height, width, sampleType: isComplex ? 'CFloat32' : 'Float32' },
    stored,
  );
  return { raster, exact: { ...grid, isComplex } };
}

const createPairArbitrary = (min: number, max: number) =>
  fc.record(
    { azimuth: fc.integer({ min, max }), range: fc.integer({ min, max }) },
    { noNullPrototype: true },
  );

test('every stage of precise equals its float64 version, whatever the shapes and batches', async () => {
  const engine = await getTestEngine();
  const cases = fc.record({
    seed: fc.nat(),
    window: createPairArbitrary(11, 37),
    search: createPairArbitrary(3, 9),
    skip: createPairArbitrary(9, 45),
    spare: createPairArbitrary(45, 110),
    batchShape: createPairArbitrary(1, 6),
    rawOversampling: fc.constantFrom(2, 2, 1, 3, 4),
    isComplex: fc.constantFrom(true, true, false),
  });
  const property = fc.property(cases, async ({ seed, spare, batchShape, isComplex, ...given }) => {
    const size = mapAxes((axis) => given.window[axis] + 2 * given.search[axis] + spare[axis]);
    const carrier = isComplex ? { carrier: pair(0.3, -0.2), dopplerRate: 0.004 } : {};
    const simulated = simulatePair({
      size,
      seed,
      coherence: 0.95,
      offset: pair(1.2, -0.9),
      ...carrier,
    });
    const [reference, secondary] = [simulated.reference, simulated.secondary].map((samples) =>
      createImage(samples, size, isComplex),
    );
    const request = createGridRequest(
      { reference: reference.raster, secondary: secondary.raster },
      given,
    );
    const exact = new PreciseReference([reference.exact, secondary.exact], request.params);
    const results = await engine.correlate(request, { batchShape });
    const indices = [0, computeArea(request.layout.count) - 1];
    const layout = createPoints(
      indices.map((index) => windowCentre(request.layout, index)),
      given.window,
    );

    for (const [point, { origin, detail, result }] of (
      await engine.inspect({ ...request, layout })
    ).entries()) {
      const computeExpectedSurface = ({ first, height, width }: Surface, stride: number) =>
        exact.computeSurface(origin, first, pair(height, width), stride);
      const { surface, zoom } = detail!;
      expect(
        computeMaxDifference(
          surface.values,
          computeExpectedSurface(surface, given.rawOversampling),
        ),
      ).toBeLessThan(SURFACE_TOLERANCE);
      const exactZoom = computeExpectedSurface(zoom, 1);
      expect(computeMaxDifference(zoom.values, exactZoom)).toBeLessThan(SURFACE_TOLERANCE);
      const subpixelPeak = findSubpixelPeak(exactZoom, INTERPOLATOR.WEIGHTS);
      expect(result.peak).toBeCloseTo(subpixelPeak.peak, 3);
      for (const axis of AXES) {
        const offset = zoom.first[axis] + ((zoom.width >> 1) + subpixelPeak[axis]) * zoom.stepPx;
        expect(Math.abs(result[axis] - offset)).toBeLessThan(OFFSET_TOLERANCE_PX);
        expect(Math.abs(results[axis][indices[point]] - offset)).toBeLessThan(OFFSET_TOLERANCE_PX);
      }
    }
  });
  await fc.assert(property, { seed: 2, numRuns: 8, endOnFailure: true });
});

test.each(
  [
    { window: pair(16, 24), skip: pair(8, 8), lags: pair(9, 5) },
    { window: pair(21, 13), skip: pair(4, 5), lags: pair(47, 3) },
    { window: pair(9, 70), skip: pair(12, 75), lags: pair(3, 7) },
  ].flatMap((sizes) => [false, true].map((isCpu) => ({ ...sizes, isCpu }))),
)(
  'shared sums with fitted kernels equal float64 correlation for $window at skip $skip (isCpu: $isCpu)',
  async ({ window, skip, lags, isCpu }) => {
    const [gpu, recorder, random] = [await getTestGpu(), new Recorder(isCpu), createRandom(3)];
    const count = pair(3, 6);
    const size = mapAxes((axis) => (count[axis] - 1) * skip[axis] + window[axis] + lags[axis] - 1);
    const images = [0, 1].map(() => Float32Array.from({ length: computeArea(size) }, random));
    const [reference, secondary] = images.map((values) => ({
      buffer: recorder.upload('plane', values),
      size,
      first: 0,
      rowStride: size.range,
    }));
    const origins = Array.from({ length: computeArea(count) }, (_, index) =>
      pair(Math.floor(index / count.range) * skip.azimuth, (index % count.range) * skip.range),
    );
    const windowOrigins = Int32Array.from(
      origins.flatMap(({ azimuth, range }) => [range, azimuth, range, azimuth]),
    );
    const windows = recorder.upload('windows', windowOrigins);
    const search = {
      reference,
      secondary,
      windows,
      windowCount: origins.length,
      window,
      lags,
      grid: { count, skip },
      isPreview: false,
      // So long a run gets fitted kernels.
      runWindowCount: 1e9,
      scratchBytes: 1e6,
    };
    const products = recordDirectProducts(recorder, search);
    const surfaces = recorder.read(
      recordSurfaces(recorder, search, products, recordMoments(recorder, secondary, window))
        .surfaces,
    );
    await gpu.run(recorder);

    origins.forEach((origin, index) => {
      const extractChip = (values: Float32Array, { azimuth: height, range: width }: AxisPair) =>
        Array.from({ length: height }, (_, row) => {
          const first = (origin.azimuth + row) * size.range + origin.range;
          return [...values.subarray(first, first + width)];
        });
      const exact = computeNcc(
        extractChip(images[0], window),
        extractChip(
          images[1],
          mapAxes((axis) => window[axis] + lags[axis] - 1),
        ),
      );
      expect(
        computeMaxDifference(surfaces.floats().subarray(index * computeArea(lags)), exact),
      ).toBeLessThan(SURFACE_TOLERANCE);
    });
  },
);

test('the oversampling filter delays 80% of the band by half a sample, to within 4%', () => {
  const taps = designOversamplingFilter(2);
  for (let frequency = 0; frequency <= 0.4; frequency += 0.01) {
    const gain = taps.reduce(
      (sum, tap, offset) =>
        sum + tap * Math.cos(2 * Math.PI * frequency * (offset - (taps.length - 1) / 2)),
      0,
    );
    expect(Math.abs(gain - 1)).toBeLessThan(0.04);
  }
});

test('a dispatch of more workgroups than one dimension allows runs every workgroup', async () => {
  const [gpu, recorder, groups] = [await getTestGpu(), new Recorder(), 70_000];
  const indices = recorder.scratch('indices', groups * 4);
  const source = `@group(0) @binding(1) var<storage, read_write> indices: array<i32>;
    @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
      if (flatGroup(id) < args.groups) { indices[flatGroup(id)] = flatGroup(id); }
    }`;
  recorder.dispatch({
    kernel: { label: 'count', sources: [source] },
    args: { groups },
    buffers: { indices },
    groups,
    work: 0,
  });
  const written = recorder.read(indices);
  await gpu.run(recorder);
  expect(new Int32Array(written.bytes).findIndex((value, index) => value !== index)).toBe(-1);
});
