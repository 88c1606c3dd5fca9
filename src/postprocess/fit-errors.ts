// Standard errors of a robust polynomial fit, where the errors of two windows correlate as their overlap.

import { mapAxes, type Axis, type AxisPair } from '../core/axes';
import { solveSymmetric } from '../core/solve';
import { computeExtent, computeMedian, NMAD_FACTOR, type Extent } from '../core/statistics';
import { BIWEIGHT_SIGMAS, convertToPixelTerms, MIN_SCALE, RIDGE, type Samples } from './robust-fit';

export type Bounds = Readonly<Record<Axis, Extent>>;

type Vector = readonly number[];

const computeDotProduct = (a: Vector, b: Vector) =>
  a.reduce((sum, value, index) => sum + value * b[index], 0);

export function computeBounds(rows: ArrayLike<number>, columns: ArrayLike<number>): Bounds {
  return { azimuth: computeExtent(rows), range: computeExtent(columns) };
}

/** XᵀX, XᵀRX and the sum of the squares of R, for the terms X and the overlap fractions R. */
function sumOverlaps(positions: readonly AxisPair[], terms: readonly Vector[], window: AxisPair) {
  const size = terms[0].length;
  const createMatrix = () =>
    terms[0].map((_, i) => terms[0].map((_, j) => (i === j && i > 0 ? RIDGE * terms.length : 0)));
  const [normal, overlapped] = [createMatrix(), createMatrix()];
  const later = new Float64Array(size);
  let squareSum = 0;
  for (const [index, { azimuth, range }] of positions.entries()) {
    later.fill(0);
    squareSum++;
    // `positions` ascend in azimuth.
    for (let other = index + 1; other < positions.length; other++) {
      const rowOverlap = 1 - (positions[other].azimuth - azimuth) / window.azimuth;
      if (rowOverlap <= 0) break;
      const overlap = rowOverlap * (1 - Math.abs(positions[other].range - range) / window.range);
      if (overlap <= 0) continue;
      squareSum += 2 * overlap * overlap;
      for (let i = 0; i < size; i++) later[i] += overlap * terms[other][i];
    }
    const own = terms[index];
    for (let i = 0; i < size; i++) {
      for (let j = 0; j < size; j++) {
        normal[i][j] += own[i] * own[j];
        overlapped[i][j] += own[i] * own[j] + own[i] * later[j] + later[i] * own[j];
      }
    }
  }
  return { normal, overlapped, squareSum };
}

/**
 * The sandwich estimate for Tukey's biweight. `values` are the residuals of a fit of `termCount`
 * terms. The surface's error is valid within `bounds`.
 */
export function estimateFitErrors(
  { rows, columns, values }: Samples,
  termCount: number,
  window: AxisPair,
  bounds: Bounds,
) {
  const scale = mapAxes((axis) => 2 / Math.max(1, bounds[axis].max - bounds[axis].min));
  const shift = mapAxes((axis) => (-scale[axis] * (bounds[axis].min + bounds[axis].max)) / 2);
  const computeTerms = ({ azimuth, range }: AxisPair) => {
    const [u, v] = [azimuth * scale.azimuth + shift.azimuth, range * scale.range + shift.range];
    return [1, u, v, u * u, u * v, v * v].slice(0, termCount);
  };
  const limit =
    BIWEIGHT_SIGMAS * Math.max(MIN_SCALE, NMAD_FACTOR * computeMedian(values.map(Math.abs)));
  const inliers: AxisPair[] = [];
  let [influenceSquares, slopeSum] = [0, 0];
  for (const [index, residual] of values.entries()) {
    const square = (residual / limit) ** 2;
    if (square >= 1) continue;
    inliers.push({ azimuth: rows[index], range: columns[index] });
    influenceSquares += (residual * (1 - square) ** 2) ** 2;
    slopeSum += (1 - square) * (1 - 5 * square);
  }
  inliers.sort((a, b) => a.azimuth - b.azimuth);
  const { normal, overlapped, squareSum } = sumOverlaps(inliers, inliers.map(computeTerms), window);
  const solveNormal = (rightSide: Vector) =>
    solveSymmetric(
      Float64Array.from(normal.flatMap((row, i) => [...row, rightSide[i]])),
      termCount,
    );
  // The fit absorbs this many windows' worth of noise, which the residuals therefore lack.
  const absorbedCount = overlapped.reduce((sum, row, i) => sum + solveNormal(row)[i], 0);
  const freeCount = Math.max(1e-3, inliers.length - absorbedCount);
  const variance = (influenceSquares / freeCount) * (inliers.length / slopeSum) ** 2;
  // Student's factor, so that two standard errors cover 95% with few independent windows too.
  const degreesOfFreedom = freeCount ** 2 / squareSum;
  const studentFactor = 1 + 1.25 / degreesOfFreedom + 2 / degreesOfFreedom ** 2;
  const computeError = (factors: Vector) => {
    const solution = solveNormal(factors);
    const product = overlapped.map((row) => computeDotProduct(row, solution));
    return studentFactor * Math.sqrt(variance * Math.abs(computeDotProduct(solution, product)));
  };
  const pixelTerms = normal.map((row, i) =>
    convertToPixelTerms(
      row.map((_, j) => Number(i === j)),
      scale,
      shift,
    ),
  );
  return {
    standardErrors: normal.map((_, term) => computeError(pixelTerms.map((each) => each[term]))),
    computeSurfaceError: (position: AxisPair) => computeError(computeTerms(position)),
  };
}
