// Splits the valid pixels of a plane into their local mean, under a 5 x 5 binomial filter whose taps are
// `args.step` apart, and the detail that remains. An invocation makes four columns of RUN rows, all `args.step` apart.
//   means    INVALID where the pixel is. With `args.isMagnitude`, their logarithms, and the detail is relative
//   detail   0 where the pixel is invalid
//   samples  if HAS_SAMPLES, the detail as a real tile, with less of its highest frequencies: in a detected
//            image they are aliased, and would pull offsets toward whole pixels

@group(0) @binding(1) var<storage, read> pixels: array<f32>;
@group(0) @binding(2) var<storage, read_write> means: array<f32>;
@group(0) @binding(3) var<storage, read_write> detail: array<f32>;
@group(0) @binding(4) var<storage, read_write> samples: array<vec2f>;

// Sums along one row, as (values, weights), under the wide filter and a narrow one.
struct FilteredRow {
  wide: mat2x4f,
  narrow: mat2x4f,
  pixels: vec4f,
}

fn filterRow(line: i32, left: i32) -> FilteredRow {
  var values: array<f32, 8>;
  // @unroll
  for (var index = 0; index < 8; index++) {
    values[index] = pixels[line + clamp(left + (index - 2) * args.step, 0, args.size.x - 1)];
  }
  var taps: array<mat2x4f, 5>;
  // @unroll
  for (var tap = 0; tap < 5; tap++) {
    let four = vec4f(values[tap], values[tap + 1], values[tap + 2], values[tap + 3]);
    let isValid = four != vec4f(INVALID);
    taps[tap] = mat2x4f(select(vec4f(), four, isValid), vec4f(isValid));
  }
  let beside = taps[1] + taps[3];
  return FilteredRow(taps[0] + taps[4] + 4 * beside + 6 * taps[2], beside + 2 * taps[2], vec4f(values[2], values[3], values[4], values[5]));
}

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let step = args.step;
  // Steps interleave, so that neighbouring invocations read neighbouring pixels.
  let left = i32(id.x) + 3 * step * i32((f32(id.x) + 0.5) / f32(step));
  let top = i32(id.y) * RUN * step + i32(id.z);
  var recent: array<FilteredRow, 5>;
  for (var run = -4; run < hideBound(RUN); run++) {
    let row = top + run * step;
    recent = array(recent[1], recent[2], recent[3], recent[4], filterRow(clamp(row + 2 * step, 0, args.size.y - 1) * args.size.x, left));
    if (run < 0 || row >= args.size.y) {
      continue;
    }
    let wide = recent[0].wide + recent[4].wide + 4 * (recent[1].wide + recent[3].wide) + 6 * recent[2].wide;
    let narrow = recent[1].narrow + recent[3].narrow + 2 * recent[2].narrow;
    let isValid = recent[2].pixels != vec4f(INVALID);
    let mean = wide[0] / max(wide[1], vec4f(1));
    let isMagnitude = args.isMagnitude != 0;
    let divisor = select(vec4f(1), max(mean, vec4f(1e-12)), isMagnitude);
    let level = select(vec4f(INVALID), select(mean, log(divisor), isMagnitude), isValid);
    let difference = select(vec4f(), select(mean, recent[2].pixels, isValid) - mean, isValid) / divisor;
    let smoothDifference = select(vec4f(), narrow[0] / max(narrow[1], vec4f(1)) - mean, isValid) / divisor;
    // @unroll
    for (var index = 0; index < 4; index++) {
      let column = left + index * step;
      if (column < args.size.x) {
        let at = row * args.size.x + column;
        detail[at] = difference[index];
        if (step == 1) {
          means[at] = level[index];
        }
        if (HAS_SAMPLES) {
          samples[at] = vec2f(smoothDifference[index], 0);
        }
      }
    }
  }
}
