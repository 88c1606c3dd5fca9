// Resamples the output of resample-range.wgsl onto the target's rows. An invocation takes COLUMNS
// neighbours in one target row, which share their filter.
//   rows     [source row][target column]
//   samples  [target row][target column]

@group(0) @binding(4) var<storage, read> rows: array<vec2f>;
@group(0) @binding(5) var<storage, read_write> samples: array<vec2f>;

fn getLineIndex(row: i32) -> i32 {
  return (args.sourceTop + clampToValid(vec2i(0, row)).y) * args.size.x;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let at = vec2i(id.xy) * vec2i(COLUMNS, 1);
  if (any(at >= args.size)) {
    return;
  }
  let position = vec2f(at) + vec2f((COLUMNS - 1) / 2.0, 0);
  let offset = interpolateOffset(position);
  let fraction = offset.y - floor(offset.y);
  let whole = at.y + i32(floor(offset.y));
  let sourceColumn = position.x + offset.x;

  // The tracked frequency holds half a line past `whole`, and is known only modulo 1.
  let rate = bitcast<f32>(args.rateBits) + bitcast<f32>(args.rateSlopeBits) * sourceColumn;
  let expected = bitcast<f32>(args.frequencyBits) + rate * (f32(whole - args.centreRow) + 0.5);
  let tracked = loadFrequency(vec2i(i32(sourceColumn), whole)).y;
  var state = createFilter(fraction, tracked + round(expected - tracked) + rate * (fraction - 0.5), rate);
  let last = args.size.x - 1;
  var sums: array<vec2f, COLUMNS>;
  for (var tap = 0; tap < args.tapCount; tap++) {
    let weight = takeWeight(&state);
    let line = getLineIndex(whole - countTapsBefore() + tap);
    // @unroll
    for (var column = 0; column < COLUMNS; column++) {
      sums[column] += multiplyComplex(rows[line + min(at.x + column, last)], weight);
    }
  }

  let nearest = whole + i32(fraction >= 0.5);
  // Components up to this size become zero, which removes the markers from a final output.
  let zeroed = vec2f(bitcast<f32>(args.zeroedBits));
  let isValid = clampToValid(vec2i(0, nearest)).y == nearest;
  let nearestLine = getLineIndex(nearest) + at.x;
  let otherLine = getLineIndex(2 * whole + 1 - nearest) + at.x;
  // @unroll
  for (var column = 0; column < COLUMNS; column++) {
    if (at.x + column <= last) {
      let value = selectOutput(sums[column], rows[nearestLine + column], rows[otherLine + column]);
      let marked = select(vec2f(0, MISSING), value, isValid);
      samples[(args.top + at.y) * args.size.x + at.x + column] = select(marked, vec2f(), abs(marked) <= zeroed);
    }
  }
}
