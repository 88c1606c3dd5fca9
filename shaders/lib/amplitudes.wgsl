// Amplitudes oversampled by FACTOR are stored as [sample row][fraction of a column][pixel column].
// The samples at any one fraction thus form an ordinary whole-pixel image with a long row stride,
// and neighbouring invocations read neighbouring addresses.
fn getAmplitudeIndex(sample: vec2i, tileWidth: i32) -> i32 {
  let x = u32(sample.x);
  // SwiftShader divides one lane at a time, even by a constant.
  var column = x >> countTrailingZeros(u32(FACTOR));
  if (FACTOR == 3) {
    column = x / 3;
  }
  return (sample.y * FACTOR + i32(x - column * FACTOR)) * tileWidth + i32(column);
}
