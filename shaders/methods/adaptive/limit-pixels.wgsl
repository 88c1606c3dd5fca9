// Gives each pixel its scaled value or magnitude, limited to about the range of its neighbours, or INVALID.
// An undeclared fill value would otherwise ring through the oversampling filter, at the same position in both
// images. One invocation per pixel.
//   fill  [row][column / 32], a bit per pixel

@group(0) @binding(1) var<storage, read> samples: array<vec2f>;
@group(0) @binding(2) var<storage, read> levels: Levels;
@group(0) @binding(3) var<storage, read> fill: array<u32>;
@group(0) @binding(4) var<storage, read_write> pixels: array<f32>;

// A pixel may leave the range of its neighbours by this multiple of that range.
const MAX_EXCURSION = 3;

fn loadValue(at: vec2i, scale: f32) -> f32 {
  let index = at.y * args.size.x + at.x;
  if (IS_COMPLEX) {
    return length(samples[index] * scale);
  }
  return clamp(samples[index].x * scale, -1e9, 1e9);
}

@compute @workgroup_size(64, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let at = vec2i(id.xy);
  if (any(at >= args.size)) {
    return;
  }
  let scale = levels.scale;
  // The two lowest and the two highest neighbours: the outer ones may be outliers too.
  var lowest = vec2f(-INVALID);
  var highest = vec2f(INVALID);
  // @unroll
  for (var index = 0; index < 8; index++) {
    const CELL = index + i32(index >= 4);
    let neighbour = loadValue(clamp(at + 2 * vec2i(CELL % 3 - 1, CELL / 3 - 1), vec2i(), args.size - 1), scale);
    lowest = min(lowest, vec2f(neighbour, max(lowest.x, neighbour)));
    highest = max(highest, vec2f(neighbour, min(highest.x, neighbour)));
  }
  let excursion = MAX_EXCURSION * (highest.y - lowest.y);
  let value = loadValue(at, scale);
  let limited = select(value, clamp(value, lowest.y - excursion, highest.y + excursion), excursion > 0);
  let index = at.y * args.size.x + at.x;
  let isInvalid = (extractBits(fill[index >> 5], id.x & 31, 1) != 0) | (samples[index].y == REPEATED) | (IS_COMPLEX & (value < 1e-12));
  pixels[index] = select(limited, INVALID, isInvalid);
}
