// Where speckle has decorrelated and only texture matches, the surface is a broad peak under fine
// noise, and its highest local maximum may lie pixels from the centre. Smoothing finds the centre.
// Needs `surfaces: array<f32>`, [window][lag row][lag column], and `args.search`.

const BROAD_RADIUS = 6f;
const MIN_BROAD_RADIUS = 3f;
const BROAD_STEPS = 4;

struct BroadPeak {
  lag: vec2f,
  // Of the smoothed surface. The curvature is zero if no maximum was found.
  height: f32,
  curvature: vec3f,
  supportRadius: vec2f,
}

// The smoothing kernel (1 - u²)⁴, with its first two derivatives by the kernel's centre.
fn evaluateKernel(distance: f32, supportRadius: f32) -> vec3f {
  let u = distance / supportRadius;
  let rest = max(1 - u * u, 0);
  return rest * rest * vec3f(rest * rest, 8 * u * rest / supportRadius, (56 * u * u - 8) / (supportRadius * supportRadius));
}

fn loadSurface(window: i32, lag: vec2i) -> f32 {
  let last = 2 * args.search;
  let at = clamp(lag, vec2i(), last);
  return surfaces[(window * (last.y + 1) + at.y) * (last.x + 1) + at.x];
}

// The mean of the surface two pixels away, where the peak of speckle or of a point has ended.
fn computeShoulder(window: i32, lag: vec2f) -> f32 {
  let at = vec2i(round(lag));
  let rangeSum = loadSurface(window, at - vec2i(2, 0)) + loadSurface(window, at + vec2i(2, 0));
  return (rangeSum + loadSurface(window, at - vec2i(0, 2)) + loadSurface(window, at + vec2i(0, 2))) / 4;
}

// The height of a Gaussian peak before it was smoothed.
fn computeUnsmoothedHeight(peak: BroadPeak) -> f32 {
  let kernelVariance = peak.supportRadius * peak.supportRadius / 11;
  let divisor = select(1, peak.height, abs(peak.height) > 1e-20);
  let kept = max(1 - kernelVariance * peak.curvature.xy / divisor, vec2f(0.25));
  return peak.height * inverseSqrt(kept.x * kept.y);
}

fn fitBroadPeak(window: i32, start: vec2f) -> BroadPeak {
  let last = 2 * args.search;
  var peak = BroadPeak(start, 0, vec3f(), vec2f());
  for (var step = 0; step < BROAD_STEPS; step++) {
    // The kernel shrinks near the search boundary: a truncated one would bias the peak inward.
    let supportRadius = min(min(peak.lag, vec2f(last) - peak.lag) + 1, vec2f(BROAD_RADIUS));
    if (any(supportRadius < vec2f(MIN_BROAD_RADIUS))) {
      return BroadPeak();
    }
    let low = max(vec2i(ceil(peak.lag - supportRadius)), vec2i());
    let high = min(vec2i(peak.lag + supportRadius), last);
    // Element [i][j] is differentiated i times in azimuth and j times in range.
    var sums = mat3x3f();
    var weight = 0f;
    for (var row = low.y; row <= high.y; row++) {
      let azimuthWeights = evaluateKernel(f32(row) - peak.lag.y, supportRadius.y);
      for (var column = low.x; column <= high.x; column++) {
        let rangeWeights = evaluateKernel(f32(column) - peak.lag.x, supportRadius.x);
        // Relative to the last height, so that a high plateau cannot leak into the slope.
        let value = rangeWeights * (loadSurface(window, vec2i(column, row)) - peak.height);
        sums += mat3x3f(value * azimuthWeights.x, value * azimuthWeights.y, value * azimuthWeights.z);
        weight += rangeWeights.x * azimuthWeights.x;
      }
    }
    sums *= 1 / weight;
    peak.supportRadius = supportRadius;
    peak.height += sums[0][0];
    peak.curvature = -vec3f(sums[0][2], sums[2][0], sums[1][1]);
    if (!isPeaked(peak.curvature)) {
      return BroadPeak();
    }
    peak.lag += clamp(invertMatrix(peak.curvature) * vec2f(sums[0][1], sums[1][0]), vec2f(-1.5), vec2f(1.5));
  }
  return peak;
}
