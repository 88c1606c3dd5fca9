// Fits a polynomial surface to samples that include outliers.

import { pair, type AxisPair } from '../core/axes';
import { solveSymmetric } from '../core/solve';
import { computeExtent, NMAD_FACTOR, computeQuantileInPlace } from '../core/statistics';
import type { FitModel } from '../model/postprocess-options';
import { createRandom } from '../core/random';

/** What each coefficient multiplies. Rows and columns are pixel indices of the reference. */
export const TERM_NAMES = ['1', 'row', 'column', 'row²', 'row·column', 'column²'] as const;
export const TERM_COUNTS: Record<FitModel, number> = { constant: 1, plane: 3, quadratic: 6 };

/** With 45% of windows wrong, all of these miss a clean set of six 2 times in 10,000. */
const TRIALS = 300;
const TRIAL_SAMPLES = 400;
const REFINEMENTS = 8;
/** Tukey's constant: 95% as efficient as least squares on normal errors. */
export const BIWEIGHT_SIGMAS = 4.685;
/** Keeps a slope that the windows do not determine, as across a single row, at zero. */
export const RIDGE = 1e-10;
/** In pixels. Rounded offsets can agree exactly, and a scale of zero would reject all the rest. */
export const MIN_SCALE = 0.004;

export interface Samples {
  readonly rows: Float64Array;
  readonly columns: Float64Array;
  readonly values: Float64Array;
}

export function evaluatePolynomial(
  coefficients: readonly number[],
  row: number,
  column: number,
): number {
  const c = coefficients;
  if (c.length === 1) return c[0];
  const plane = c[0] + c[1] * row + c[2] * column;
  return c.length === 3
    ? plane
    : plane + (c[3] * row + c[4] * column) * row + c[5] * column * column;
}

/** Weighted least squares by the normal equations, which are well conditioned on the unit square. */
class LeastSquares {
  private readonly terms = new Float64Array(TERM_NAMES.length).fill(1);
  private readonly sums: Float64Array;

  constructor(
    private readonly samples: Samples,
    private readonly size: number,
  ) {
    this.sums = new Float64Array(size * (size + 1));
  }

  add(index: number, weight: number): void {
    const { terms, sums, size, samples } = this;
    terms[1] = samples.rows[index];
    terms[2] = samples.columns[index];
    terms[3] = terms[1] * terms[1];
    terms[4] = terms[1] * terms[2];
    terms[5] = terms[2] * terms[2];
    for (let i = 0; i < size; i++) {
      const weighted = weight * terms[i];
      for (let j = i; j < size; j++) sums[i * (size + 1) + j] += weighted * terms[j];
      sums[i * (size + 1) + size] += weighted * samples.values[index];
    }
  }

  /** Leaves the sums empty for the next fit. */
  solve(): number[] {
    const { sums, size } = this;
    const stride = size + 1;
    for (let i = 1; i < size; i++) sums[i * stride + i] += RIDGE * sums[0];
    const solution = solveSymmetric(sums, size);
    sums.fill(0);
    return solution;
  }
}

function countWithin(
  { rows, columns, values }: Samples,
  indices: Uint32Array,
  surface: readonly number[],
  maxResidual: number,
): number {
  let count = 0;
  for (let position = 0; position < indices.length; position++) {
    const index = indices[position];
    const residual = values[index] - evaluatePolynomial(surface, rows[index], columns[index]);
    if (Math.abs(residual) < maxResidual) count++;
  }
  return count;
}

/** Least median of squares finds the majority's surface; Tukey's biweight then refines it. */
function fitOnUnitSquare(samples: Samples, size: number): number[] {
  const { rows, columns, values } = samples;
  const count = values.length;
  const random = createRandom(count);
  const drawIndex = () => Math.floor(random() * count);
  const computeResidual = (surface: number[], index: number) =>
    Math.abs(values[index] - evaluatePolynomial(surface, rows[index], columns[index]));
  const scratch = new Float64Array(count);
  const computeMedianResidual = (surface: number[], indices: Uint32Array) => {
    for (let position = 0; position < indices.length; position++)
      scratch[position] = computeResidual(surface, indices[position]);
    return computeQuantileInPlace(scratch, 0.5, indices.length);
  };
  const all = new Uint32Array(count).map((_, index) => index);
  const testIndices = count > TRIAL_SAMPLES ? new Uint32Array(TRIAL_SAMPLES).map(drawIndex) : all;
  const leastSquares = new LeastSquares(samples, size);

  let surface: number[] = [];
  for (let trial = 0, bestScore = Infinity; trial < TRIALS; trial++) {
    for (let term = 0; term < size; term++) leastSquares.add(drawIndex(), 1);
    const trialSurface = leastSquares.solve();
    // Counting is far faster than a median, and rules out most trials.
    if (2 * countWithin(samples, testIndices, trialSurface, bestScore) < testIndices.length)
      continue;
    const score = computeMedianResidual(trialSurface, testIndices);
    if (score < bestScore) [surface, bestScore] = [trialSurface, score];
  }
  for (let pass = 0; pass < REFINEMENTS; pass++) {
    const limit =
      BIWEIGHT_SIGMAS *
      Math.max(MIN_SCALE, NMAD_FACTOR * computeMedianResidual(surface, testIndices));
    for (let index = 0; index < count; index++) {
      const ratio = computeResidual(surface, index) / limit;
      if (ratio < 1) leastSquares.add(index, (1 - ratio * ratio) ** 2);
    }
    surface = leastSquares.solve();
  }
  return surface;
}

function normaliseCoordinates(positions: Float64Array) {
  const { min, max } = computeExtent(positions);
  const scale = max > min ? 2 / (max - min) : 0;
  const shift = (-scale * (min + max)) / 2;
  return { scale, shift, values: positions.map((position) => position * scale + shift) };
}

/** Converts a polynomial in `scale * position + shift` to one in pixel positions. */
export function convertToPixelTerms(
  surface: readonly number[],
  scale: AxisPair,
  shift: AxisPair,
): number[] {
  const [, cu = 0, cv = 0, cuu = 0, cuv = 0, cvv = 0] = surface;
  return [
    evaluatePolynomial(surface, shift.azimuth, shift.range),
    scale.azimuth * (cu + 2 * cuu * shift.azimuth + cuv * shift.range),
    scale.range * (cv + 2 * cvv * shift.range + cuv * shift.azimuth),
    cuu * scale.azimuth ** 2,
    cuv * scale.azimuth * scale.range,
    cvv * scale.range ** 2,
  ].slice(0, surface.length);
}

/** The coefficients of `TERM_NAMES`. Up to about 45% of the samples may be wrong, in any pattern. */
export function fitRobustSurface(samples: Samples, model: FitModel): number[] {
  const u = normaliseCoordinates(samples.rows);
  const v = normaliseCoordinates(samples.columns);
  const unit = { rows: u.values, columns: v.values, values: samples.values };
  const surface = fitOnUnitSquare(unit, TERM_COUNTS[model]);
  return convertToPixelTerms(surface, pair(u.scale, v.scale), pair(u.shift, v.shift));
}
