// Oversampled correlation at LAGS x LAGS lags around one candidate peak.
struct Neighbourhood {
  // At the middle lag, with a rough `remainder`.
  middle: Match,
  // Mean square of the whole-pixel surface around the main lobe; negative if it has no such cells.
  noise: f32,
  // The surface's highest value on the search boundary nearby; -1 if the boundary is far.
  boundaryMax: f32,
  values: array<f32, LAGS * LAGS>,
}
