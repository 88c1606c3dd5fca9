// Resamples each source row onto the target's columns. An invocation takes ROWS rows of one target
// column, which share their filter.
//   source  [source row][source column]
//   rows    [source row][target column]

@group(0) @binding(4) var<storage, read> source: array<vec2f>;
@group(0) @binding(5) var<storage, read_write> rows: array<vec2f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let column = i32(id.x);
  let top = i32(id.y) * ROWS;
  if (column >= args.size.x) {
    return;
  }
  // Newton's method finds the target row that maps to these source rows.
  let middle = f32(top) + (ROWS - 1) / 2.0;
  let scale = bitcast<f32>(args.azimuthScaleBits);
  var position = vec2f(f32(column), middle / scale);
  position.y += (middle - position.y - interpolateOffset(position).y) / scale;
  let offset = interpolateOffset(position).x;
  let fraction = offset - floor(offset);
  let whole = column + i32(floor(offset));

  let frequency = loadFrequency(vec2i(whole, top)).x + bitcast<f32>(args.bandShiftBits);
  var state = createFilter(fraction, frequency, 0);
  let line = (args.sourceTop + top) * args.sourceSize.x;
  var sums: array<vec2f, ROWS>;
  for (var tap = 0; tap < args.tapCount; tap++) {
    let weight = takeWeight(&state);
    let index = line + clampToValid(vec2i(whole - countTapsBefore() + tap, 0)).x;
    // @unroll
    for (var row = 0; row < ROWS; row++) {
      sums[row] += multiplyComplex(source[index + row * args.sourceSize.x], weight);
    }
  }

  let nearest = whole + i32(fraction >= 0.5);
  let nearestColumn = clampToValid(vec2i(nearest, 0)).x;
  let otherColumn = clampToValid(vec2i(2 * whole + 1 - nearest, 0)).x;
  // @unroll
  for (var row = 0; row < ROWS; row++) {
    let first = line + row * args.sourceSize.x;
    let value = selectOutput(sums[row], source[first + nearestColumn], source[first + otherColumn]);
    rows[(args.sourceTop + top + row) * args.size.x + column] = select(vec2f(0, MISSING), value, nearestColumn == nearest);
  }
}
