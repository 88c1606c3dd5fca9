// Starts a track at each of the two highest peaks of a window's surface. A workgroup takes one window.
//   surfaces  [window][lag row][lag column], not divided by the secondary's deviation
//   tracks    [peak][window]
//   noise     [window]: the mean square of the surface in the SNR box

@group(0) @binding(1) var<storage, read> surfaces: array<f32>;
@group(0) @binding(2) var<storage, read> matches: array<Match>;
@group(0) @binding(3) var<storage, read> activeMask: array<u32>;
@group(0) @binding(4) var<storage, read_write> tracks: array<Track>;
@group(0) @binding(5) var<storage, read_write> noise: array<f32>;

// The second peak is followed if it has this fraction of the first one's height, or is this significant.
const RIVAL_FRACTION = 0.7;
const RIVAL_SIGMAS = 3.9;
// The pixels per independent sample of the fine band at whole pixels.
const SAMPLE_AREA = 1.5;
// A peak between whole lags leaves at least this fraction of its interpolated height at the nearest one.
const MIN_SAMPLED_FRACTION = 0.55;
// Ridges are measured between these distances from a peak, in lags, and count above this fraction of its height.
const PEAK_RADIUS = 4;
const RIDGE_RADIUS = 16;
const MIN_RIDGE = 0.3;

fn loadLag(first: i32, lag: vec2i) -> f32 {
  let inside = clamp(lag, vec2i(), 2 * args.search);
  return surfaces[first + inside.y * (2 * args.search.x + 1) + inside.x];
}

// The weight of the lag at `distance`, in a cubic interpolator with a wide passband.
fn getCubicWeight(distance: vec2f) -> f32 {
  let x = abs(distance);
  let weights = select(((5 - x) * x - 8) * x + 4, (x - 2) * x * x + 1, x < vec2f(1));
  return weights.x * weights.y;
}

// (lag, interpolated height) of a local maximum. The height is 0 if `lag` is not one.
fn measurePeak(first: i32, lag: vec2i, value: f32) -> vec3f {
  var before = vec2f();
  var after = vec2f();
  var isMaximum = true;
  for (var index = 0; index < 9 && isMaximum; index++) {
    let step = unflattenIndex(index, 3) - 1;
    let neighbour = loadLag(first, lag + step);
    isMaximum = neighbour <= value;
    before = select(before, vec2f(neighbour), vec2i(index) == vec2i(3, 1));
    after = select(after, vec2f(neighbour), vec2i(index) == vec2i(5, 7));
  }
  let position = vec2f(lag) + fitParabolaPeak(before, value, after);
  var height = 0f;
  for (var index = 0; index < 16 && isMaximum; index++) {
    let tap = vec2i(floor(position)) + vec2i(index & 3, index >> 2) - 1;
    height += getCubicWeight(vec2f(tap) - position) * loadLag(first, tap);
  }
  return vec3f(position, height);
}

// Sensor stripes along both axes make two ridges, whose crossing would pass for a peak.
fn measureProminence(first: i32, peak: vec3f) -> f32 {
  let lag = vec2i(round(peak.xy));
  var ridges = 0f;
  for (var axis = 0; axis < 2; axis++) {
    let along = vec2i(1 - axis, axis);
    var sum = vec2f();
    for (var step = -RIDGE_RADIUS; step <= RIDGE_RADIUS; step++) {
      let at = lag + step * along;
      let isOnRidge = abs(step) > PEAK_RADIUS && all(at >= vec2i()) && all(at <= 2 * args.search);
      sum += select(vec2f(), vec2f(loadLag(first, at), 1), isOnRidge);
    }
    ridges += max(sum.x, 0) / max(sum.y, PEAK_RADIUS) / max(peak.z, 1e-9);
  }
  return saturate(1 - select(0, ridges, ridges > MIN_RIDGE));
}

fn createTrack(first: i32, peak: vec3f, isActive: bool) -> Track {
  var track = Track();
  if (isActive) {
    track.prominence = measureProminence(first, peak);
  }
  track.offset = peak.xy - vec2f(args.search);
  track.motion.linear = createTranslation(track.offset);
  track.scale = bitcast<f32>(args.scaleBits);
  track.band = args.band;
  track.state = select(IDLE, ACTIVE, isActive);
  return track;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) invocation: u32) {
  let window = flatGroup(id);
  let thread = i32(invocation);
  if (window >= args.windowCount || (args.hasMask != 0 && activeMask[window] == 0)) {
    return;
  }
  let lags = 2 * args.search + 1;
  let first = window * lags.x * lags.y;
  let highestLag = matches[window].lag;
  // The two bands have about the same deviation.
  let deviation = max(matches[window].deviation.x, 1e-3);
  let chance = deviation * sqrt(SAMPLE_AREA / f32(args.window.x * args.window.y)) / bitcast<f32>(args.scaleBits);
  let minRival = min(RIVAL_FRACTION * matches[window].peak, RIVAL_SIGMAS * chance);

  var highest = vec3f(vec2f(highestLag), 0);
  var second = vec3f();
  var squares = vec2f();
  for (var index = thread; index < lags.x * lags.y; index += THREADS) {
    let lag = unflattenIndex(index, lags.x);
    let value = surfaces[first + index];
    let apart = abs(lag - highestLag);
    let distance = max(apart.x, apart.y);
    squares += select(vec2f(), vec2f(value * value, 1), (distance > 1) & (distance <= args.snrRadius));
    if (value > MIN_SAMPLED_FRACTION * minRival) {
      let peak = measurePeak(first, lag, value);
      second = select(select(second, peak, peak.z > second.z), highest, peak.z > highest.z);
      highest = select(highest, peak, peak.z > highest.z);
    }
  }
  squares = workgroupSum(vec4f(squares, 0, 0), thread).xy;
  if (thread == 0) {
    noise[window] = select(chance * chance, squares.x / max(squares.y, 1), squares.x > 0) / (deviation * deviation);
  }
  for (var slot = 0; slot < hideBound(2); slot++) {
    if (i32(workgroupMax(vec2f(highest.z, f32(thread)), thread).y) == thread) {
      tracks[slot * args.windowCount + window] = createTrack(first, highest, slot == 0 || highest.z > max(minRival, 0));
      highest = second;
    }
  }
}
