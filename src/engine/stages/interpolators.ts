import { solveSymmetric } from '../../core/solve';

/** How much an error matters at a frequency from 0 to 0.5 cycles per sample. */
export type FrequencyWeight = (frequency: number) => number;

const FREQUENCIES = Array.from({ length: 200 }, (_, step) => (step + 0.5) / 400);

/** Tap `(taps - 1) >> 1` lies at position 0. */
function getTapPosition(tap: number, taps: number): number {
  return tap - ((taps - 1) >> 1);
}

/**
 * The tap weights that give a signal's `order`th derivative at `position` with the least weighted
 * error over frequency.
 */
function fitFilterTaps(
  taps: number,
  getWeight: FrequencyWeight,
  position: number,
  order = 0,
): number[] {
  const errorWeights = FREQUENCIES.map(getWeight);
  const computeMoment = (distance: number, power: number) =>
    FREQUENCIES.reduce((sum, frequency, index) => {
      const turn = 2 * Math.PI * frequency;
      return (
        sum +
        errorWeights[index] * turn ** power * Math.cos(turn * distance + (power * Math.PI) / 2)
      );
    }, 0);
  const between = Array.from({ length: taps }, (_, distance) => computeMoment(distance, 0));
  const rows = Array.from({ length: taps }, (_, row) => [
    ...between.map((_, column) => between[Math.abs(row - column)]),
    computeMoment(position - getTapPosition(row, taps), order),
  ]);
  return solveSymmetric(Float64Array.from(rows.flat()), taps);
}

export const OVERSAMPLING_TAPS = 12;

/** Radar spectra fill about 80% of the band, and some 90%. */
export const weightRadarBand: FrequencyWeight = (frequency) =>
  1 / (1 + Math.exp((frequency - 0.41) / 0.01));

/** `OVERSAMPLING_TAPS` weights for each of the fractions 1/factor, 2/factor, ... of a pixel. */
export function designOversamplingFilter(factor: number): number[] {
  return Array.from({ length: factor - 1 }, (_, part) => {
    const weights = fitFilterTaps(OVERSAMPLING_TAPS, weightRadarBand, (part + 1) / factor);
    // A constant must stay constant, or a real image's mean would be modulated by the sample grid.
    const gain = weights.reduce((sum, weight) => sum + weight);
    return weights.map((weight) => weight / gain);
  }).flat();
}

const TERMS = 12;

/** The constants of shaders/lib/peak-fit.wgsl, for a surface with the given spectrum. */
export function designPeakInterpolator(lags: number, getWeight: FrequencyWeight) {
  let factorial = 1;
  const byPower = Array.from({ length: TERMS }, (_, power) => {
    factorial *= Math.max(1, power);
    return fitFilterTaps(lags, getWeight, 0, power).map((weight) => weight / factorial);
  });
  const WEIGHTS = Array.from({ length: lags }, (_, lag) => byPower.map((taps) => taps[lag])).flat();
  return { LAGS: lags, TERMS, WEIGHTS };
}
