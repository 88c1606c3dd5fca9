// Finds the subpixel peak of each candidate's interpolated surface and keeps the highest.
// One invocation per window.
//   neighbourhoods  [candidate][window]

@group(0) @binding(1) var<storage, read> neighbourhoods: array<Neighbourhood>;
@group(0) @binding(2) var<storage, read> activeMask: array<u32>;
@group(0) @binding(3) var<storage, read_write> matches: array<Match>;
@group(0) @binding(4) var<storage, read_write> curvatures: array<PeakCurvature>;

const NEWTON_STEPS = 5;
// Candidates often converge on one peak, and rounding must not choose among them.
const MIN_GAIN = 1e-5;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let window = flatGroup(id) * THREADS + i32(thread);
  if (window >= args.windowCount || (args.hasMask != 0 && activeMask[window] == 0)) {
    return;
  }
  var highest = -2f;
  for (var candidate = 0; candidate < args.candidates; candidate++) {
    // @if cpu
    let near = &neighbourhoods[candidate * args.windowCount + window];
    // @else
    let near = neighbourhoods[candidate * args.windowCount + window];
    // @endif
    var found = near.middle;
    var curvature = vec3f();
    found.remainder = clamp(found.remainder, vec2f(-FIT_RADIUS), vec2f(FIT_RADIUS));
    for (var step = 0; step < NEWTON_STEPS; step++) {
      let rangeWeights = evaluateWeights(found.remainder.x);
      let azimuthWeights = evaluateWeights(found.remainder.y);
      // Element [i][j] is the surface differentiated i times in azimuth and j times in range.
      var derivatives = mat3x3f();
      // @unroll gpu
      for (var row = 0; row < LAGS; row++) {
        var line = vec3f();
        // @unroll gpu
        for (var column = 0; column < LAGS; column++) {
          // Relative to the middle, so that a broad peak's height cannot leak into its slope.
          line += (near.values[row * LAGS + column] - near.middle.peak) * rangeWeights[column];
        }
        derivatives += mat3x3f(line * azimuthWeights[row].x, line * azimuthWeights[row].y, line * azimuthWeights[row].z);
      }
      found.peak = min(near.middle.peak + derivatives[0][0], 1);
      curvature = -vec3f(derivatives[0][2], derivatives[2][0], derivatives[1][1]);
      found.remainder = stepTowardPeak(found.remainder, vec2f(derivatives[0][1], derivatives[1][0]), curvature);
    }
    if (found.peak > highest + MIN_GAIN) {
      highest = found.peak;
      matches[window] = found;
      curvatures[window] = PeakCurvature(curvature * FACTOR * FACTOR, near.noise, near.boundaryMax);
    }
  }
}
