// Weighted least squares for a Motion, as a linear fit plus what the quadratic terms add to it.

struct NormalEquations {
  linearByLinear: mat3x3f,
  linearByQuadratic: mat3x3f,
  quadraticByQuadratic: mat3x3f,
  right: Motion,
}

// Variances and gains are relative to the noise of an observation of weight 1.
struct MotionFit {
  constant: vec2f,
  linear: mat2x3f,
  quadratic: Motion,
  // Of `constant`, of the linear fit's constant term, and of that term less the quadratic fit's.
  variances: vec3f,
  // The decrease in the sum of squared residuals from the linear terms, and from the quadratic terms.
  linearGain: mat2x2f,
  quadraticGain: mat2x2f,
}

// Keeps the terms that a sliver of valid ground cannot determine near zero.
const RIDGE = 1e-3;

fn multiplyOuter(a: vec3f, b: vec3f) -> mat3x3f {
  return mat3x3f(a * b.x, a * b.y, a * b.z);
}

fn createDiagonal(diagonal: vec3f) -> mat3x3f {
  return mat3x3f(vec3f(diagonal.x, 0, 0), vec3f(0, diagonal.y, 0), vec3f(0, 0, diagonal.z));
}

fn invertSymmetric(m: mat3x3f) -> mat3x3f {
  let adjugate = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
  return adjugate * (1 / dot(m[0], adjugate[0]));
}

fn addObservation(equations: ptr<function, NormalEquations>, position: vec2f, weight: f32, weightedOffset: vec2f) {
  let linear = vec3f(1, position);
  let quadratic = getQuadraticBasis(position);
  equations.linearByLinear += multiplyOuter(linear, weight * linear);
  equations.linearByQuadratic += multiplyOuter(linear, weight * quadratic);
  equations.quadraticByQuadratic += multiplyOuter(quadratic, weight * quadratic);
  equations.right.linear += mat2x3f(linear * weightedOffset.x, linear * weightedOffset.y);
  equations.right.quadratic += mat2x3f(quadratic * weightedOffset.x, quadratic * weightedOffset.y);
}

fn solveMotion(equations: NormalEquations) -> MotionFit {
  let weight = equations.linearByLinear[0].x;
  let right = equations.right;
  let constant = getConstantTerm(right.linear) / weight;
  let linearInverse = invertSymmetric(equations.linearByLinear + createDiagonal(vec3f(0, 1, 1) * RIDGE * weight));
  let linear = linearInverse * right.linear;

  let projection = linearInverse * equations.linearByQuadratic;
  let coupling = transpose(equations.linearByQuadratic);
  let quadraticInverse = invertSymmetric(equations.quadraticByQuadratic + createDiagonal(vec3f(RIDGE * weight)) - coupling * projection);
  let unexplained = right.quadratic - coupling * linear;
  let quadratic = quadraticInverse * unexplained;
  let toConstant = transpose(projection)[0];
  return MotionFit(
    constant,
    linear,
    Motion(linear - projection * quadratic, quadratic),
    vec3f(1 / weight, linearInverse[0].x, dot(toConstant, quadraticInverse * toConstant)),
    transpose(right.linear) * linear - toMatrix(weight * computeOuterSquare(constant)),
    transpose(unexplained) * quadratic,
  );
}
