// Statistics of the matched pixels, from which significance and covariance follow.
struct MatchStatistics {
  // Covariance of the surface's slope at the peak, per pixel of lag: (range, azimuth, cross).
  slopeCovariance: vec3f,
  // How many independent samples the window holds.
  samples: f32,
  // Fractions of fill in the reference window, the matched window and the whole search area.
  fill: vec3f,
  // Of chance correlations between the two chips: high where a few bright patches dominate both.
  skewness: f32,
  // The match of the finest detail alone, in standard deviations.
  detail: f32,
}

// The peak's height in standard deviations of a chance match: Fisher's transform, then Wilson and
// Hilferty's for the long tail that bright patches give to chance. Such patches often correlate by
// chance, but the detail within them does not, so a match of detail is sufficient.
fn computeSignificance(peak: f32, statistics: MatchStatistics) -> f32 {
  let normal = atanh(clamp(peak, 0, 0.999999)) * sqrt(statistics.samples);
  // Equal to 6 (root - 1) / skewness, without dividing by a skewness of zero.
  let root = pow(1 + statistics.skewness * normal / 2, 1.0 / 3);
  return max(3 * normal / (1 + root + root * root) + statistics.skewness / 6 * min(normal / 5, 1), statistics.detail);
}
