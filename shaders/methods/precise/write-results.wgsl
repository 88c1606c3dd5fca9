// Turns each match into its result, and sets `retryMask` for those that need a finer search.
// One invocation per window. A masked pass writes only the windows in `retryMask`.
//   surfaces  made with the reference moved by args.phase samples

@group(0) @binding(1) var<storage, read> matches: array<Match>;
@group(0) @binding(2) var<storage, read> curvatures: array<PeakCurvature>;
@group(0) @binding(3) var<storage, read> statistics: array<MatchStatistics>;
@group(0) @binding(4) var<storage, read> surfaces: array<f32>;
@group(0) @binding(5) var<storage, read_write> retryMask: array<u32>;
@group(0) @binding(6) var<storage, read_write> results: array<f32>;

// A chance peak may pass the threshold by this much while a higher one lies between whole pixels.
const RETRY_MARGIN = 0.75;
// A broad texture peak has shoulders of this fraction of its height, and its highest local maximum
// stands out by chance by this many standard deviations of the surface's slope.
const BROAD_SHOULDER = 0.45;
const NOISE_PEAK_SIGMAS = 1.5;

// The slope's variance is measured by central differences, which miss more of the misfit as the
// match improves and what remains of it grows finer. Fitted on simulated speckle.
fn getSlopeCalibration(peak: f32) -> f32 {
  // At factor 3 the differences span less of a pixel, and miss less.
  return select(0.9, 0.62, FACTOR == 3) / (1 - 0.7 * peak);
}

// The RMS pull toward whole samples that aliased magnitudes leave, in pixels. No window size lowers it.
fn computeAliasingError(peak: f32) -> f32 {
  return select(select(0.001, 0.0028, FACTOR == 2) * peak, 0.125, FACTOR == 1);
}

fn computePeakCovariance(curvature: vec3f, slope: vec3f) -> vec3f {
  let inverse = invertMatrix(curvature);
  let spread = inverse * mat2x2f(slope.x, slope.z, slope.z, slope.y) * inverse;
  return vec3f(spread[0][0], spread[1][1], spread[0][1]);
}

fn computeFineCovariance(found: Match, peakShape: PeakCurvature, observed: MatchStatistics) -> vec3f {
  let aliasing = computeAliasingError(found.peak);
  let slope = observed.slopeCovariance * getSlopeCalibration(found.peak);
  return computePeakCovariance(peakShape.curvature, slope) + vec3f(1, 1, 0) * aliasing * aliasing;
}

fn computeFineSlopeVariance(observed: MatchStatistics) -> f32 {
  return (observed.slopeCovariance.x + observed.slopeCovariance.y) / 2;
}

// The ground at a window's edges makes the peak asymmetric, which biases its smoothed maximum.
fn computeAsymmetryVariance() -> f32 {
  return 10 / f32(args.window.x * args.window.y);
}

// The smoothed slope's noise is speckle times the texture's own slope, plus speckle times speckle.
// The fine slope's variance gives the speckle's strength; the factors are fitted on simulations.
fn computeBroadCovariance(broad: BroadPeak, observed: MatchStatistics) -> vec3f {
  let slope = 0.9 * broad.curvature / max(1 - broad.height, 0.01) + vec3f(0.0014, 0.0014, 0);
  return computePeakCovariance(broad.curvature, computeFineSlopeVariance(observed) * slope) + vec3f(1, 1, 0) * computeAsymmetryVariance();
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let window = flatGroup(id) * THREADS + i32(thread);
  if (window >= args.windowCount || (args.hasMask != 0 && retryMask[window] == 0)) {
    return;
  }
  let found = matches[window];
  let peakShape = curvatures[window];
  let observed = statistics[window];
  let threshold = bitcast<f32>(args.thresholdBits);
  var lag = (vec2f(found.lag) + found.remainder) / FACTOR;

  // A ridge or saddle fixes no position, however high it is.
  var isMaximum = isPeaked(peakShape.curvature) && all(abs(found.remainder) < vec2f(FIT_RADIUS));
  var covariance = vec3f(vec2f(args.search * args.search), 0);
  if (isMaximum) {
    covariance = computeFineCovariance(found, peakShape, observed);
  }
  let phase = vec2f(args.phase) / FACTOR;
  let isNoisy = !isMaximum || min(covariance.x, covariance.y) > 2 * computeAsymmetryVariance();
  if (isNoisy && computeShoulder(window, lag + phase) > BROAD_SHOULDER * found.peak) {
    let broad = fitBroadPeak(window, lag + phase);
    let noisePeak = found.peak - computeUnsmoothedHeight(broad);
    if (isPeaked(broad.curvature) && noisePeak < NOISE_PEAK_SIGMAS * sqrt(computeFineSlopeVariance(observed))) {
      isMaximum = true;
      lag = broad.lag - phase;
      covariance = computeBroadCovariance(broad, observed);
    }
  }
  let offset = lag - vec2f(args.search);

  // Where texture rises toward a match beyond the search, noise makes local maxima on the slope.
  // A boundary that is itself no higher than noise shows no slope, however faint the peak.
  let noisePeak = 3 * sqrt(max(1 - found.peak * found.peak, 0) / f32(args.window.x * args.window.y));
  let isOnSlope = peakShape.boundaryMax > max(found.peak - noisePeak, noisePeak);
  let isOnEdge = any(abs(offset) > vec2f(args.search) - 0.5) || isOnSlope;
  let significance = select(0, computeSignificance(found.peak, observed), isMaximum || isOnEdge);

  retryMask[window] = u32(!isDominatedByFill(found, observed) && significance < threshold + RETRY_MARGIN);

  let noise = select(peakShape.noise, 1 / observed.samples, peakShape.noise <= 0);
  let outcome = select(select(MATCHED, ON_EDGE, isOnEdge), NO_DATA, isNoData(found, observed, significance < threshold));
  let result = Result(offset, found.peak * found.peak / max(noise, 1e-30), found.peak, covariance, significance, -1, outcome);
  writeResult(window, args.windowCount, quantiseResult(args.stepsPerPixel, result));
}
