// Where a window matches best. Pairs of statistics are (reference, secondary), over the matched pixels.
struct Match {
  // From the first pixel of the search area, in samples of the images that were correlated.
  lag: vec2i,
  // The peak lies this much further, in the same unit.
  remainder: vec2f,
  mean: vec2f,
  deviation: vec2f,
  peak: f32,
}

// The standard deviation, from the (sum, sum of squares) of `count` values. It is 0 where the values
// are so nearly constant that rounding would decide it.
fn computeDeviation(moments: vec2f, count: f32) -> f32 {
  let mean = moments.x / count;
  let variance = moments.y / count - mean * mean;
  return select(0, sqrt(max(variance, 1e-30)), variance > 2e-6 * mean * mean + 1e-30);
}

fn normaliseCovariance(covariance: f32, deviation: vec2f) -> f32 {
  // No deviation lies between 0 and 1e-15. The limit keeps the quotient from overflowing.
  let divisor = select(vec2f(1), deviation, deviation > vec2f());
  let limit = 2 * divisor.x * divisor.y;
  return select(0, clamp(clamp(covariance, -limit, limit) / divisor.x / divisor.y, -1, 1), all(deviation > vec2f()));
}

// (column, row) of a flat index under 2^20, without the cost of an integer division.
fn unflattenIndex(index: i32, width: i32) -> vec2i {
  let row = i32((f32(index) + 0.5) / f32(width));
  return vec2i(index - row * width, row);
}

// How far from the middle of three values a parabola through them peaks, on two axes at once.
fn fitParabolaPeak(before: vec2f, middle: f32, after: vec2f) -> vec2f {
  return (after - before) / max(2 * (2 * middle - before - after), vec2f(1e-9));
}
