// Newton's method on an interpolated surface.

// How far from the middle lag the interpolation holds.
const FIT_RADIUS = 1.25;

// `curvature` is minus the second derivatives: (x, y, cross).
fn isPeaked(curvature: vec3f) -> bool {
  return curvature.x > 0 && curvature.x * curvature.y - curvature.z * curvature.z > 1e-20;
}

fn invertMatrix(curvature: vec3f) -> mat2x2f {
  let determinant = curvature.x * curvature.y - curvature.z * curvature.z;
  return mat2x2f(curvature.y, -curvature.z, -curvature.z, curvature.x) * (1 / determinant);
}

// One step of Newton's method toward the maximum; zero where the surface is not concave.
fn stepTowardPeak(position: vec2f, slope: vec2f, curvature: vec3f) -> vec2f {
  if (!isPeaked(curvature)) {
    return position;
  }
  let step = clamp(invertMatrix(curvature) * slope, vec2f(-0.5), vec2f(0.5));
  return clamp(position + step, vec2f(-FIT_RADIUS), vec2f(FIT_RADIUS));
}
