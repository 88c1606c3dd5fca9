// What the fit adds to the best candidate's Match.
struct PeakCurvature {
  // Minus the surface's second derivatives, per pixel²: (range, azimuth, cross).
  curvature: vec3f,
  noise: f32,
  boundaryMax: f32,
}
