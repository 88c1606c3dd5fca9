// The statistics of a whole chip that oversampling needs.
struct ChipStatistics {
  // The phase step from one pixel to the next, in turns: (range, azimuth).
  slope: vec2f,
  // The sign that all of a real chip's values share, or 0.
  sign: f32,
}

// By the series for a quarter of the angle, since WGSL's sine and cosine may be off by 2e-4.
fn toPhasor(turns: f32) -> vec2f {
  let x = 1.5707963 * (turns - round(turns));
  let s = x * x;
  let quarter = vec2f(1 - s / 2 * (1 - s / 12 * (1 - s / 30 * (1 - s / 56))), x * (1 - s / 6 * (1 - s / 20 * (1 - s / 42))));
  let half = multiplyComplex(quarter, quarter);
  return multiplyComplex(half, half);
}

fn derampSample(sample: vec2f, chipStatistics: ChipStatistics, at: vec2u) -> vec2f {
  return multiplyConjugate(sample, toPhasor(dot(chipStatistics.slope, vec2f(at))));
}

// ISCE takes the magnitude of an oversampled real image too, which is right only for values of one
// sign. Others, such as decibels around zero, keep their real part.
fn detectReal(value: vec2f, chipStatistics: ChipStatistics) -> f32 {
  return select(chipStatistics.sign * sqrt(dot(value, value)), value.x, chipStatistics.sign == 0);
}

// Beyond this many times the typical magnitude, a window's sums could overflow.
fn clampAmplitude(value: f32) -> f32 {
  return select(1e9f, value, abs(value) <= 1e9f);
}
