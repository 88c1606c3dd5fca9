// Moves each amplitude match one Gauss-Newton step toward the peak of the complex correlation, and
// after the last step updates its result. One invocation per window.
//   pieceSums  [window][piece]
//   results    hold the amplitude match

@group(0) @binding(1) var<storage, read> pieceSums: array<Sums>;
@group(0) @binding(2) var<storage, read_write> alignments: array<Alignment>;
@group(0) @binding(3) var<storage, read_write> results: array<f32>;

// The amplitude match is never this far off, and the interpolator holds no further.
const MAX_MOVE = 0.5;
// Noise moves the peak by less than this many of the amplitude match's standard deviations.
const MAX_SIGMAS = 3;
// The interpolator's own error of about 0.0012 px, which no window size lowers.
const INTERPOLATION_VARIANCE = 1.5e-6;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let window = flatGroup(id) * THREADS + i32(thread);
  if (window >= args.windowCount) {
    return;
  }
  var sums = Sums();
  for (var piece = 0; piece < args.pieceCount; piece++) {
    sums = addSums(sums, pieceSums[window * args.pieceCount + piece]);
  }
  let powers = max(sums.products.zw, vec2f(1e-10));
  let product = sums.products.xy / sqrt(powers.x) / sqrt(powers.y);
  let slope = sums.slope / sqrt(powers.x) / sqrt(powers.y);
  let own = sums.selfSlope / powers.y;
  let roughness = sums.roughness / powers.y;

  let coherenceSquared = clamp(dot(product, product), 1e-12, 0.999999);
  // Minus half the second derivatives of the squared coherence, over the squared coherence.
  let curvature = roughness.xyz - vec3f(dot(own.xy, own.xy), dot(own.zw, own.zw), dot(own.xy, own.zw));
  let rise = vec2f(dot(slope.xy, product), dot(slope.zw, product)) / coherenceSquared - own.xz;
  let aligned = alignments[window];
  let moved = clamp(stepTowardPeak(aligned.moved, rise, curvature), vec2f(-MAX_MOVE), vec2f(MAX_MOVE));
  if (args.stepsLeft > 0) {
    alignments[window].moved = moved;
    return;
  }

  var result = readResult(window, args.windowCount);
  result.coherence = sqrt(coherenceSquared);
  var significance = 0f;
  if (isPeaked(curvature) && all(abs(moved) < vec2f(MAX_MOVE))) {
    // A flat band's curvature is (π bandwidth)² / 3, and the bandwidths count the independent samples.
    let fractions = min(sqrt(3 * curvature.xy) / (TURN / 2), vec2f(1));
    let unevenSamples = (1 + coherenceSquared) * powers.x / max(roughness.w, 1e-10);
    let samples = max(unevenSamples * fractions.x * fractions.y, 1);
    // The Cramér-Rao bound (Bamler and Eineder 2005), with the window's own band and sample count.
    let spread = invertMatrix(curvature) * ((1 - coherenceSquared) / (2 * coherenceSquared * samples));
    // Across a seam between subswaths no one carrier or fringe rate holds, and the amplitudes are nearer.
    if (all(moved * moved < MAX_SIGMAS * MAX_SIGMAS * result.covariance.xy)) {
      result.covariance = vec3f(spread[0][0], spread[1][1], spread[0][1]) + vec3f(1, 1, 0) * INTERPOLATION_VARIANCE;
      result.offset = aligned.wholeOffset + aligned.fraction + moved;
    }
    // Chance reaches this coherence with probability (1 - γ²)^samples, at each fringe rate tried.
    let logLikelihood = -samples * log(1 - coherenceSquared) - log(f32(args.window.x * args.window.y));
    significance = sqrt(2 * max(logLikelihood, 0));
  }
  // The amplitudes selected the lag, so the significance is the lower of the two.
  result.significance = min(result.significance, significance);
  writeResult(window, args.windowCount, quantiseResult(args.stepsPerPixel, result));
}
