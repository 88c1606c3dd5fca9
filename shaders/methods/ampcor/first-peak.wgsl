// The result of the first search of a window, and the position of the zoom on its peak.
struct FirstPeak {
  // Two-pass: the first pixel of the cut-out in the secondary's tile.
  cut: vec2i,
  // The zoom's first cell in the oversampled surface, and that cell's offset in pixels.
  zoomCorner: vec2i,
  zoomOffset: vec2f,
  // The peak's cell in the zoom.
  zoomPeak: vec2i,
  covariance: vec3f,
  peak: f32,
  snr: f32,
  isOnEdge: u32,
  // Two-pass: the cells that the oversampled cut-out drops at its start. The zoom has an even side,
  // so it omits the last lag, or the first if the peak lies past the middle.
  skippedCells: vec2u,
}
