/**
 * Solves symmetric positive definite equations, which need no pivoting, by Gaussian elimination.
 * `rows` holds `size` rows of
 * `size` coefficients and a right-hand side. Only the upper triangle is read, and it is overwritten.
 */
export function solveSymmetric(rows: Float64Array, size: number): number[] {
  const stride = size + 1;
  for (let pivot = 0; pivot < size; pivot++) {
    for (let i = pivot + 1; i < size; i++) {
      const factor = rows[pivot * stride + i] / rows[pivot * stride + pivot];
      for (let j = i; j <= size; j++) rows[i * stride + j] -= factor * rows[pivot * stride + j];
    }
  }
  const solution = Array.from({ length: size }, () => 0);
  for (let i = size - 1; i >= 0; i--) {
    let rest = rows[i * stride + size];
    for (let j = i + 1; j < size; j++) rest -= rows[i * stride + j] * solution[j];
    solution[i] = rest / rows[i * stride + i];
  }
  return solution;
}

/**
 * Solves symmetric positive definite banded equations. Row `i` of `band` holds the coefficients from
 * the diagonal rightward. Both arguments are overwritten, and `rightSide` is returned as the solution.
 */
export function solveBanded<Values extends Float64Array>(
  band: Float64Array,
  rightSide: Values,
): Values {
  const size = rightSide.length;
  const width = band.length / size;
  for (let pivot = 0; pivot < size; pivot++) {
    for (let i = 1; i < width && pivot + i < size; i++) {
      const factor = band[pivot * width + i] / band[pivot * width];
      for (let j = i; j < width; j++)
        band[(pivot + i) * width + j - i] -= factor * band[pivot * width + j];
      rightSide[pivot + i] -= factor * rightSide[pivot];
    }
  }
  for (let row = size - 1; row >= 0; row--) {
    for (let j = 1; j < width && row + j < size; j++)
      rightSide[row] -= band[row * width + j] * rightSide[row + j];
    rightSide[row] /= band[row * width];
  }
  return rightSide;
}
