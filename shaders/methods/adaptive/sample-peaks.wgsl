// For the inspector: correlates each track's deformed window at LAGS x LAGS shifts around its motion, a sample
// of its band apart. One invocation per shift.
//   reference, secondary  the packed bands
//   zooms                 [window][shift row][shift column]

@group(0) @binding(1) var<storage, read> reference: array<u32>;
@group(0) @binding(2) var<storage, read> secondary: array<u32>;
@group(0) @binding(3) var<storage, read> windows: array<Window>;
@group(0) @binding(4) var<storage, read> tracks: array<Track>;
@group(0) @binding(5) var<storage, read_write> zooms: array<f32>;

// A larger window is subsampled to this many points on each axis.
const MAX_POINTS = 64;

fn unpackSample(word: u32, index: i32) -> f32 {
  return f32(extractBits(bitcast<i32>(word), 8 * u32(index & 3), 8));
}

@compute @workgroup_size(LAGS, LAGS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_id) shift: vec3u) {
  let window = flatGroup(id);
  if (window >= args.windowCount) {
    return;
  }
  let motion = tracks[window].motion;
  let band = tracks[window].band;
  let factor = getBandFactor(band);
  let blocks = countBlocks(band, tracks[window].scale);
  let origins = windows[window];
  let corner = getWindowCorner(band, blocks);
  let strides = vec2i(args.referenceWidth, args.secondaryWidth) * factor;
  let firstSamples = 4 * getFirstWords(band, vec2i(args.referenceCoarse, args.secondaryCoarse));
  let size = blocks * BLOCK;
  let step = (size + MAX_POINTS - 1) / MAX_POINTS;
  var sums = vec3f();
  for (var y = 0; y < size.y; y += step.y) {
    for (var x = 0; x < size.x; x += step.x) {
      let at = corner + vec2i(x, y);
      let offset = limitOffset(evaluateMotion(motion, vec2f(2 * vec2i(x, y) + 1) / vec2f(size) - 1)) * f32(factor);
      let inReference = origins.reference * factor + at;
      let inSecondary = (origins.search + args.search) * factor + at + vec2i(floor(offset)) + vec2i(shift.xy) - LAGS / 2;
      let first = firstSamples + vec2i(inReference.y, inSecondary.y) * strides + vec2i(inReference.x, inSecondary.x);
      var values = vec2f(unpackSample(reference[first.x >> 2], first.x), 0);
      for (var tap = 0; tap < 4; tap++) {
        let index = first.y + (tap >> 1) * strides.y + (tap & 1);
        let weights = 1 - abs(vec2f(vec2i(tap & 1, tap >> 1)) - fract(offset));
        values.y += weights.x * weights.y * unpackSample(secondary[index >> 2], index);
      }
      sums += computeOuterSquare(values);
    }
  }
  zooms[(window * LAGS + i32(shift.y)) * LAGS + i32(shift.x)] = sums.z * inverseSqrt(max(sums.x * sums.y, 1));
}
