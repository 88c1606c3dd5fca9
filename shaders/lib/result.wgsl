// Needs `results: array<f32>`, which holds each common band for all windows in turn, then the outcomes,
// then the adaptation bands if the method is `adaptive`. The order is that of BAND_TABLE in src/model/offset-field.ts.

// Whether a match is weak is decided later, from its significance.
const MATCHED = 0;
const NO_DATA = 1;
const ON_EDGE = 3;
const AMBIGUOUS = 5;
const MIXED = 6;
// Windows with these outcomes lose their values, as with NO_DATA.
const MASKED = 7;
const LAYOVER = 8;
const SHADOW = 9;
const NO_TERRAIN = 10;

struct Result {
  // (range, azimuth) in pixels from the centre of the search.
  offset: vec2f,
  snr: f32,
  peak: f32,
  // Of range, of azimuth, and between them.
  covariance: vec3f,
  significance: f32,
  // Ignored unless the method is `coherent`.
  coherence: f32,
  outcome: i32,
}

fn writeResult(window: i32, windowCount: i32, result: Result) {
  results[window] = result.offset.y;
  results[window + windowCount] = result.offset.x;
  results[window + 2 * windowCount] = result.snr;
  results[window + 3 * windowCount] = result.peak;
  results[window + 4 * windowCount] = result.covariance.y;
  results[window + 5 * windowCount] = result.covariance.x;
  results[window + 6 * windowCount] = result.covariance.z;
  results[window + 7 * windowCount] = result.significance;
  results[window + 8 * windowCount] = result.coherence;
  results[window + 9 * windowCount] = f32(result.outcome);
}

// `windowSize` is (range, azimuth) in pixels. `gradient * step` is the change of the (range, azimuth)
// offset over a (range, azimuth) step.
fn writeAdaptation(window: i32, windowCount: i32, windowSize: vec2f, gradient: mat2x2f) {
  results[window + 10 * windowCount] = windowSize.y;
  results[window + 11 * windowCount] = windowSize.x;
  results[window + 12 * windowCount] = gradient[1].y;
  results[window + 13 * windowCount] = gradient[0].y;
  results[window + 14 * windowCount] = gradient[1].x;
  results[window + 15 * windowCount] = gradient[0].x;
}

fn readResult(window: i32, windowCount: i32) -> Result {
  var values: array<f32, 10>;
  for (var band = 0; band < 10; band++) {
    values[band] = results[window + band * windowCount];
  }
  let covariance = vec3f(values[5], values[4], values[6]);
  return Result(vec2f(values[1], values[0]), values[2], values[3], covariance, values[7], values[8], i32(values[9]));
}

// Rounds the offset to a fraction of a pixel, which adds to its variance. No steps means continuous.
fn quantiseResult(stepsPerPixel: i32, exact: Result) -> Result {
  var result = exact;
  if (stepsPerPixel > 0) {
    let steps = f32(stepsPerPixel);
    result.offset = round(exact.offset * steps) / steps;
    result.covariance += vec3f(1, 1, 0) / (12 * steps * steps);
  }
  return result;
}
