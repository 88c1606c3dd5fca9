import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { pair, ZERO, type AxisPair } from '../../src/core/axes';
import type { Plane } from '../../src/core/plane';
import { computeMedian } from '../../src/core/statistics';
import {
  MIN_MEMORY_BUDGET,
  DEFAULT_MEMORY_BUDGET,
} from '../../src/engine/sample-cache/memory-budget';
import { memoryRaster } from '../../src/io/rasters/memory-raster';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import { getBounds, type ImagePair } from '../../src/model/raster';
import type { RadarGeometry } from '../../src/model/radar-geometry';
import { checkResampling } from '../../src/pipeline/coregistration/resample-secondary';
import {
  computeInterferogramView,
  selectCells,
} from '../../src/pipeline/coregistration/view-interferogram';
import { runPair } from '../../src/pipeline/run-pair';
import { createCorrection } from '../../src/postprocess/correction';
import { createRasters } from '../../src/simulate/rasters';
import { simulatePair } from '../../src/simulate/simulate';
import { measureBlocks } from '../support/coherence';
import { createConstantGrid, readResampled } from '../support/resampled';
import { getTestEngine } from '../support/gpu';
import { createExactOffsets, createRadar, createTestTerrain } from '../support/orbit-pair';

const BANDWIDTH = pair(0.67, 0.8);
const SHIFT = pair(0.43, -0.36);

function addPhase(
  samples: Float32Array,
  width: number,
  getCycles: (row: number, column: number) => number,
) {
  for (let index = 0; index < samples.length / 2; index++) {
    const angle = 2 * Math.PI * getCycles(Math.floor(index / width), index % width);
    const [real, imaginary, cosine, sine] = [
      samples[2 * index],
      samples[2 * index + 1],
      Math.cos(angle),
      Math.sin(angle),
    ];
    samples.set([real * cosine - imaginary * sine, real * sine + imaginary * cosine], 2 * index);
  }
}

/** Bursts of `burstLines`, whose carrier moves with the secondary's samples, as a timing error moves it. */
function simulateTops(size: AxisPair, offset: AxisPair, rate: number, burstLines = size.azimuth) {
  const simulated = simulatePair({ size, offset, bandwidth: BANDWIDTH });
  const createCarrier = (delay: number) => (row: number) =>
    (rate * ((row % burstLines) - delay - burstLines / 2) ** 2) / 2;
  addPhase(simulated.reference, size.range, createCarrier(0));
  addPhase(simulated.secondary, size.range, createCarrier(offset.azimuth));
  return simulated;
}

/** The largest mean phase of any 48 lines, away from the edges of bursts of `burstLines`. */
function measurePhaseBias(
  first: Float32Array,
  second: Float32Array,
  { range }: AxisPair,
  burstLines: number,
) {
  const length = 2 * burstLines * range;
  const phases = Array.from({ length: first.length / length }, (_, burst) => {
    const [a, b] = [first, second].map((samples) => samples.subarray(burst * length));
    return measureBlocks(a, b, pair(burstLines, range), pair(48, range - 16), 8).blocks;
  });
  return Math.max(...phases.flat().map(({ phase }) => Math.abs(phase)));
}

it('resampling keeps the phase of a squinted image, by the Doppler centroid of its header', async () => {
  const [size, cyclesPerLine] = [pair(128), 0.7];
  const simulated = simulatePair({ size, offset: SHIFT, bandwidth: BANDWIDTH });
  addPhase(simulated.reference, size.range, (row) => cyclesPerLine * row);
  addPhase(simulated.secondary, size.range, (row) => cyclesPerLine * (row - SHIFT.azimuth));
  const dopplerCentroidHertz = (cyclesPerLine + 0.05) / createRadar(0).lineIntervalSeconds;
  const images = createRasters(simulated, { radar: createRadar(0, { dopplerCentroidHertz }) });
  const resampled = await readResampled(await getTestEngine(), images, createConstantGrid(SHIFT));
  expect(measurePhaseBias(simulated.reference, resampled, size, size.azimuth)).toBeLessThan(0.05);
});

describe('resampling a TOPS pair', () => {
  const size = pair(1024, 128);
  const rate = 0.0072;

  it('regains the coherence by measured offsets, and the phase by true ones', async () => {
    const [engine, simulated] = [await getTestEngine(), simulateTops(size, SHIFT, rate)];
    const images = createRasters(simulated);
    const measureCoherence = (secondary: Float32Array) =>
      measureBlocks(simulated.reference, secondary, size, pair(16), 8).meanCoherence;
    const expected = measureCoherence(simulateTops(size, ZERO, rate).secondary);
    expect(measureCoherence(simulated.secondary)).toBeLessThan(expected - 0.1);

    const params = {
      ...DEFAULT_PARAMS,
      method: 'precise',
      search: pair(4),
      skip: pair(64, 24),
    } as const;
    const run = await runPair(engine, images, { params, gross: { kind: 'constant' } });
    for (const name of ['dense', 'polynomial'] as const) {
      const resampled = await readResampled(engine, images, createCorrection(run, name));
      expect(Math.abs(measureCoherence(resampled) - expected), name).toBeLessThan(0.01);
    }
    const resampled = await readResampled(engine, images, createConstantGrid(SHIFT));
    expect(measurePhaseBias(simulated.reference, resampled, size, size.azimuth)).toBeLessThan(0.05);
  });

  it('follows the bursts that the header describes, and refuses a mosaic that has no such header', async () => {
    const burstLines = size.azimuth / 2;
    const simulated = simulateTops(size, SHIFT, rate, burstLines);
    const valid = { row: 0, column: 0, height: burstLines, width: size.range };
    const list = [0, 0.9].map((firstLineSeconds) => ({ firstLineSeconds, valid }));
    const radar = createRadar(0, {
      steeringDegreesPerSecond: 1.6,
      bursts: { rowCount: burstLines, list },
    });
    const images = createRasters(simulated, { radar });
    const resampled = await readResampled(await getTestEngine(), images, createConstantGrid(SHIFT));
    expect(measurePhaseBias(simulated.reference, resampled, size, burstLines)).toBeLessThan(0.05);
    await expect(checkResampling(createRasters(simulated))).rejects.toThrow(
      /mosaic of TOPS bursts/,
    );
  });
});

it('resamples to the same samples in the strips of the smallest memory budget', async () => {
  const engine = await getTestEngine();
  const images = createRasters(
    simulatePair({ size: pair(128, 2048), offset: SHIFT, carrier: pair(0.2, 0) }),
  );
  const expected = await readResampled(engine, images, createConstantGrid(SHIFT));
  onTestFinished(() => engine.setMemoryBudget(DEFAULT_MEMORY_BUDGET));
  engine.setMemoryBudget(MIN_MEMORY_BUDGET);
  expect(engine.maxTilePixels).toBeLessThan(64 * 2048);
  const actual = await readResampled(engine, images, createConstantGrid(SHIFT));
  const findLargest = (values: Float32Array) => values.reduce((a, b) => Math.max(a, Math.abs(b)));
  expect(findLargest(actual.map((value, index) => value - expected[index]))).toBeLessThan(
    1e-3 * findLargest(expected),
  );
});

describe('the interferogram of a view', () => {
  const size = pair(256);
  const getMedian = ({ values }: Plane) => computeMedian(values);
  const computeView = async (
    images: ImagePair,
    offset: AxisPair,
    step: number,
    maxSamples?: number,
  ) =>
    computeInterferogramView(
      await getTestEngine(),
      images,
      createConstantGrid(offset),
      { area: getBounds(images.reference.info), step: pair(step) },
      undefined,
      maxSamples,
    );

  it.each([
    ['overlapping cells', 4, undefined],
    ['large cells', 32, undefined],
    ['a sample of the lines', 4, 50_000],
  ])('has the same coherence and phase in %s', async (_, step, maxSamples) => {
    const offset = pair(2.4, -3.3);
    const simulated = simulatePair({ size, offset, coherence: 0.7 });
    addPhase(simulated.secondary, size.range, () => -0.2);
    const { before, after } = await computeView(createRasters(simulated), offset, step, maxSamples);
    expect(after.phase.height).toBe(maxSamples ? 4 : size.azimuth / step);
    expect(getMedian(before.coherence)).toBeLessThan(0.2);
    expect(Math.abs(getMedian(after.coherence) - 0.7)).toBeLessThan(0.02);
    expect(Math.abs(getMedian(after.phase) - 0.4 * Math.PI)).toBeLessThan(0.03);
  });

  it('reads the secondary once for both sides of the divider', async () => {
    const offset = pair(20.4, -3.3);
    const images = createRasters(simulatePair({ size, offset }));
    await checkResampling(images);
    const read = vi.spyOn(images.secondary, 'read');
    const area = { row: 64, column: 64, height: 64, width: 64 };
    const engine = await getTestEngine();
    await computeInterferogramView(engine, images, createConstantGrid(offset), {
      area,
      step: pair(8),
    });
    expect(read).toHaveBeenCalledOnce();
  });

  it('starts with a draft only where whole rows of a wide file must be read', () => {
    const { info } = createRasters(simulatePair({ size: pair(16) })).reference;
    const area = { row: 0, column: 0, height: 2048, width: 2048 };
    const select = (readsWholeRows: boolean, allowsDraft: boolean) =>
      selectCells(
        { info: { ...info, width: 16384 }, readsWholeRows },
        { area, step: pair(8), allowsDraft },
        2 ** 26,
      );
    const final = { isDraft: false, layout: { step: pair(8), isSampled: false } };
    expect([select(false, true), select(true, false)]).toEqual([final, final]);
    expect(select(true, true)).toEqual({
      isDraft: true,
      layout: { step: pair(48, 32), isSampled: true },
    });
  });

  it('is free of the phase of the baseline and the terrain', async () => {
    const radars = [createRadar(), createRadar(300, { nearRangeMetres: 849_850 })];
    const terrain = createTestTerrain(
      (east, north) => 60 + 60 * Math.sin(east / 400 + north / 700),
      120,
    );
    const getOffset = createExactOffsets(radars[0], radars[1], terrain);
    const small = pair(128);
    const simulated = simulatePair({ size: small, offset: getOffset, coherence: 0.95 });
    const { nearRangeMetres, rangeSpacingMetres, wavelengthMetres } = radars[0];
    const getRangeDifference = (row: number, column: number) =>
      radars[1].nearRangeMetres +
      getOffset(row, column).range * rangeSpacingMetres -
      nearRangeMetres;
    addPhase(
      simulated.reference,
      small.range,
      (row, column) => (2 * getRangeDifference(row, column)) / wavelengthMetres!,
    );
    const createRaster = (samples: Float32Array, radar: RadarGeometry) =>
      memoryRaster(
        { height: 128, width: 128, sampleType: 'CFloat32', radar, acquisition: {} },
        samples,
      );
    const images = {
      reference: createRaster(simulated.reference, radars[0]),
      secondary: createRaster(simulated.secondary, radars[1]),
      terrain,
    };
    const { after } = await computeView(images, ZERO, 8);
    expect(getMedian(after.coherence)).toBeGreaterThan(0.9);
    expect(computeMedian(after.phase.values.map(Math.abs))).toBeLessThan(0.1);
  });
});
