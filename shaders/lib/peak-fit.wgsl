// Interpolation of a surface known at LAGS x LAGS lags, near the middle one.
//   WEIGHTS  [lag][TERMS]: each lag's weight as a polynomial in the position, lowest power first

// Each lag's (weight, first derivative, second derivative) at a position.
fn evaluateWeights(position: f32) -> array<vec3f, LAGS> {
  var weights: array<vec3f, LAGS>;
  // @unroll gpu
  for (var lag = 0; lag < LAGS; lag++) {
    var horner = vec3f();
    // @unroll gpu
    for (var term = 0; term < TERMS; term++) {
      horner = horner * position + vec3f(WEIGHTS[lag * TERMS + TERMS - 1 - term], horner.x, 2 * horner.y);
    }
    weights[lag] = horner;
  }
  return weights;
}
