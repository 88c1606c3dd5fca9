import { describe, expect, it } from 'vitest';
import { pair, type AxisPair } from '../../src/core/axes';
import { Status, createPendingField } from '../../src/model/offset-field';
import { createPoints } from '../../src/model/window-grid';
import { createAccuracyScene, scoreResults } from '../../src/simulate/accuracy';
import { simulatePair } from '../../src/simulate/simulate';

const size = pair(128, 256);

/** The normalised sum of b(p + lag) a*(p) over some rows of a periodic pair. */
function computeLagProduct(
  a: Float32Array,
  b: Float32Array,
  lag: AxisPair,
  [first, end] = [0, size.azimuth],
) {
  let [real, imaginary, powerA, powerB] = [0, 0, 0, 0];
  for (let row = first; row < end; row++) {
    for (let column = 0; column < size.range; column++) {
      const i = 2 * (row * size.range + column);
      const laggedRow = (row + lag.azimuth) & (size.azimuth - 1);
      const j = 2 * (laggedRow * size.range + ((column + lag.range) & (size.range - 1)));
      real += b[j] * a[i] + b[j + 1] * a[i + 1];
      imaginary += b[j + 1] * a[i] - b[j] * a[i + 1];
      powerA += a[i] ** 2 + a[i + 1] ** 2;
      powerB += b[j] ** 2 + b[j + 1] ** 2;
    }
  }
  return {
    magnitude: Math.hypot(real, imaginary) / Math.sqrt(powerA * powerB),
    cycles: Math.atan2(imaginary, real) / (2 * Math.PI),
  };
}

function computeRelativeDifference(a: Float32Array, b: Float32Array): number {
  const squares = a.reduce((sum, value, index) => sum + (value - b[index]) ** 2, 0);
  return Math.sqrt(squares / a.reduce((sum, value) => sum + value ** 2, 0));
}

describe('simulatePair', () => {
  it('repeats for a seed and differs between seeds', () => {
    const simulateSecondary = (seed: number) =>
      simulatePair({ size: pair(20, 33), seed }).secondary;
    expect(simulateSecondary(1)).toHaveLength(2 * 20 * 33);
    expect(simulateSecondary(1)).toEqual(simulateSecondary(1));
    expect(computeRelativeDifference(simulateSecondary(1), simulateSecondary(2))).toBeGreaterThan(
      1,
    );
  });

  it('shifts the secondary by the offset, periodically at the edges', () => {
    const offset = pair(3, -7);
    const { reference, secondary } = simulatePair({ size, offset, coherence: 1, texture: 0.6 });
    expect(computeLagProduct(reference, secondary, offset).magnitude).toBeCloseTo(1, 6);
  });

  it('applies a spatially varying coherence', () => {
    const coherence = (row: number) => (row < 64 ? 0.9 : 0.3);
    const { reference, secondary } = simulatePair({ size, coherence });
    expect(computeLagProduct(reference, secondary, pair(0), [4, 60]).magnitude).toBeCloseTo(0.9, 1);
    expect(computeLagProduct(reference, secondary, pair(0), [68, 124]).magnitude).toBeCloseTo(
      0.3,
      1,
    );
  });

  // A shift of 0.001 px changes such speckle by 1.5e-3.
  it.each([pair(0.8), pair(0.67, 0.88), pair(0.9)])(
    'moves a field as an exact shift does, at bandwidth $azimuth x $range',
    (bandwidth) => {
      const offset = pair(1.37, -4.81);
      const exact = simulatePair({ size, bandwidth, offset }).secondary;
      const warped = simulatePair({ size, bandwidth, offset: () => offset }).secondary;
      expect(computeRelativeDifference(exact, warped)).toBeLessThan(1.5e-3);
    },
  );

  it('takes the offset at the position in the reference', () => {
    const offset = (row: number) => pair(row / 10, 0);
    const { reference, secondary } = simulatePair({ size, offset, coherence: 1 });
    expect(computeLagProduct(reference, secondary, pair(10, 0), [100, 101]).magnitude).toBeCloseTo(
      1,
      5,
    );
  });

  it('centres the spectrum on the carrier, and sweeps it in TOPS data', () => {
    const { reference } = simulatePair({ size, carrier: pair(0.35, -0.2) });
    expect(computeLagProduct(reference, reference, pair(1, 0)).cycles).toBeCloseTo(0.35, 1);
    expect(computeLagProduct(reference, reference, pair(0, 1)).cycles).toBeCloseTo(-0.2, 1);
    const tops = simulatePair(createAccuracyScene('tops', size)).reference;
    expect(computeLagProduct(tops, tops, pair(1, 0), [100, 108]).cycles).toBeCloseTo(
      0.0072 * 40,
      1,
    );
  });
});

it('scores good, wrong and missing windows separately', () => {
  const results = createPendingField(4);
  results.azimuth.set([1.1, 0.9, 5, 1]);
  results.range.set([2.1, 2.1, 2, 2]);
  results.status.set([Status.ok, Status.ok, Status.ok, Status.weak]);
  const layout = createPoints([pair(10), pair(20), pair(30), pair(40)], pair(8));
  const score = scoreResults(results, layout, () => pair(1, 2));
  expect(score).toMatchObject({ good: 0.5, wrong: 0.25, missing: 0.25 });
  expect(score.rms).toBeCloseTo(0.1);
  expect(score.bias.range).toBeCloseTo(0.1);
});
