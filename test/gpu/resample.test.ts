import { describe, expect, it } from 'vitest';
import { pair, type AxisPair } from '../../src/core/axes';
import { createRandom } from '../../src/core/random';
import type { Rect } from '../../src/core/rect';
import { memoryRaster } from '../../src/io/rasters/memory-raster';
import type { Warp } from '../../src/model/warp';
import { getTestEngine } from '../support/gpu';

const [HEIGHT, WIDTH] = [320, 256];
const TARGET: Rect = { row: 21, column: 14, height: 270, width: 75 };

type Signal = (row: number, column: number) => readonly [real: number, imaginary: number];

/** Tones within ±`halfBand` of `centre`, on a carrier whose azimuth frequency grows by `rate` per line. */
function createSignal(centre: AxisPair, halfBand: AxisPair, rate = 0): Signal {
  const random = createRandom(7);
  const tones = Array.from({ length: 40 }, () => [
    centre.azimuth + halfBand.azimuth * (2 * random() - 1),
    centre.range + halfBand.range * (2 * random() - 1),
    random(),
  ]);
  return (row, column) => {
    const chirp = (rate * (row - HEIGHT / 2) ** 2) / 2;
    let [real, imaginary] = [0, 0];
    for (const [azimuth, range, phase] of tones) {
      const angle = 2 * Math.PI * (azimuth * row + range * column + phase + chirp);
      real += Math.cos(angle);
      imaginary += Math.sin(angle);
    }
    return [real, imaginary];
  };
}

function sampleSignal(signal: Signal, { row, column, height, width }: Rect): Float32Array {
  const values = new Float32Array(2 * height * width);
  for (let index = 0; index < height * width; index++)
    values.set(signal(row + Math.floor(index / width), column + (index % width)), 2 * index);
  return values;
}

const BOUNDS = { row: 0, column: 0, height: HEIGHT, width: WIDTH };
type Offset = (row: number, column: number) => AxisPair;

async function resample(samples: Float32Array, getOffset: Offset, changes: Partial<Warp> = {}) {
  const step = pair(8, 16);
  const warp: Warp = {
    step,
    getNodes: (nodeRow, first, count) =>
      Float32Array.from({ length: 2 * count }, (_, index) => {
        const offset = getOffset(nodeRow * step.azimuth, (first + (index >> 1)) * step.range);
        return index % 2 ? offset.azimuth : offset.range;
      }),
    scale: pair(1),
    decimation: pair(1),
    bandShift: 0,
    valid: BOUNDS,
    carrier: { frequency: 0, centreRow: HEIGHT / 2, rates: [0, 0] },
    ...changes,
  };
  const raster = memoryRaster({ height: HEIGHT, width: WIDTH, sampleType: 'CFloat32' }, samples);
  return (await getTestEngine()).resample(raster, warp, TARGET);
}

/** The RMS of the complex error over that of the signal. */
function computeError(actual: Float32Array, signal: Signal, getOffset: Offset): number {
  const expected = sampleSignal((row, column) => {
    const { azimuth, range } = getOffset(row, column);
    return signal(row + azimuth, column + range);
  }, TARGET);
  const error = expected.reduce((sum, value, index) => sum + (actual[index] - value) ** 2, 0);
  return Math.sqrt(error / expected.reduce((sum, value) => sum + value ** 2, 0));
}

const shear: Offset = (row, column) =>
  pair(3.3 + 0.002 * row - 0.0005 * column, 40.6 + 0.001 * row + 0.01 * column);

describe('the resampler', () => {
  it.each([
    ['a centred spectrum', pair(0), 0],
    ['a carrier on both axes', pair(0.3, -0.2), 0],
    ['a Doppler centroid beyond half the sampling rate', pair(0.7, 0), 0],
    ['a TOPS sweep of several cycles', pair(0.05, 0), 0.0073],
  ])('keeps the amplitude and phase of %s', async (_, centre, rate) => {
    const signal = createSignal(centre, pair(0.35, 0.38), rate);
    const frequency = Math.round(4 * centre.azimuth) / 4;
    const carrier = { frequency, centreRow: HEIGHT / 2, rates: [rate, rate] } as const;
    const actual = await resample(sampleSignal(signal, BOUNDS), shear, { carrier });
    expect(computeError(actual, signal, shear)).toBeLessThan(0.03);
  });

  it('keeps only the common band of a source with twice the sampling rate', async () => {
    const [common, other] = [-0.22, 0.22].map((range) =>
      createSignal(pair(0, range), pair(0.35, 0.15)),
    );
    const second = sampleSignal(other, BOUNDS);
    const samples = sampleSignal(common, BOUNDS).map((value, index) => value + second[index]);
    const getOffset: Offset = (_, column) => pair(0.25, 10.4 + column);
    const actual = await resample(samples, getOffset, {
      scale: pair(1, 2),
      decimation: pair(1, 2),
      bandShift: -0.22,
    });
    expect(computeError(actual, common, getOffset)).toBeLessThan(0.05);
  });

  it('keeps invalid samples invalid, and no others', async () => {
    const samples = sampleSignal(createSignal(pair(0), pair(0.35)), BOUNDS);
    samples.fill(0, 2 * 100 * WIDTH, 2 * 101 * WIDTH);
    samples.fill(NaN, 2 * (150 * WIDTH + 50), 2 * (150 * WIDTH + 52));
    const valid = { ...BOUNDS, height: 280, width: 90 };
    const actual = await resample(samples, () => pair(2.3, 9.6), { valid });
    for (let index = 0; index < actual.length / 2; index++) {
      const row = TARGET.row + Math.floor(index / TARGET.width) + 2;
      const column = TARGET.column + (index % TARGET.width) + 10;
      const isInvalid =
        row === 100 || row >= 280 || column >= 90 || (row === 150 && column >> 1 === 25);
      if (!(Math.hypot(actual[2 * index], actual[2 * index + 1]) > 0) !== isInvalid)
        expect.fail(`Source pixel (${row}, ${column}) should ${isInvalid ? 'not ' : ''}be valid.`);
    }
  });
});
