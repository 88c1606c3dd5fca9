// Reads one block of `detail` row by row. Needs args.blocks, args.factor and args.tileWidth.
//   detail  see lib/amplitudes.wgsl, with `args.factor` samples a pixel; 0 is invalid
// With IS_HIGH_PASS it holds magnitudes, and a sample is read less the mean of its 3 x 3 neighbours. That
// flattens the spectrum of speckle, whose highest frequencies locate it best.

// Two 16-bit floats a word.
struct BlockSums {
  rows: vec4u,
  columns: vec4u,
  // The mean square of the valid samples, and their count.
  energy: u32,
}

// Row-filtered samples, and whether they and their neighbours in the row are valid (1) or not (0).
struct FilteredRow {
  samples: mat2x4f,
  smoothed: mat2x4f,
  validity: mat2x4f,
}

struct BlockReader {
  columns: array<i32, BLOCK + 2>,
  above: FilteredRow,
  middle: FilteredRow,
}

// The rows that are read before the first one is returned.
const LEAD_ROWS = select(0, 2, IS_HIGH_PASS);
const MIN_MAGNITUDE = 1e-12;

// Keeps the upper halves, which have the whole range of an f32.
fn packFloats(low: vec4f, high: vec4f) -> vec4u {
  return ((bitcast<vec4u>(low) + 0x8000) >> vec4u(16)) | ((bitcast<vec4u>(high) + 0x8000) & vec4u(0xffff0000));
}

fn unpackFloats(words: vec4u) -> mat2x4f {
  return mat2x4f(bitcast<vec4f>(words * 0x10000), bitcast<vec4f>(words & vec4u(0xffff0000)));
}

fn createBlockReader(blockColumn: i32) -> BlockReader {
  var reader = BlockReader();
  // @unroll
  for (var index = 0; index < 10; index++) {
    let column = clamp(blockColumn * BLOCK + index - 1, 0, args.blocks.x * BLOCK - 1);
    let pixel = i32((f32(column) + 0.5) / f32(args.factor));
    reader.columns[index] = (column - pixel * args.factor) * args.tileWidth + pixel;
  }
  return reader;
}

// Call it for each row from -LEAD_ROWS before the block's first.
fn readRow(reader: ptr<function, BlockReader>, row: i32) -> mat2x4f {
  let line = clamp(row + LEAD_ROWS / 2, 0, args.blocks.y * BLOCK - 1) * args.blocks.x * BLOCK;
  var values: array<f32, BLOCK + 2>;
  // @unroll
  for (var index = 0; index < 10; index++) {
    if (IS_HIGH_PASS || (index > 0 && index <= BLOCK)) {
      values[index] = detail[line + reader.columns[index]];
    }
  }
  var below = FilteredRow();
  var result = mat2x4f();
  // @unroll
  for (var half = 0; half < 2; half++) {
    const AT = 4 * half;
    let centre = vec4f(values[AT + 1], values[AT + 2], values[AT + 3], values[AT + 4]);
    let left = vec4f(values[AT], centre.xyz);
    let right = vec4f(centre.yzw, values[AT + 5]);
    below.samples[half] = centre;
    below.smoothed[half] = left + 2 * centre + right;
    below.validity[half] = step(vec4f(MIN_MAGNITUDE), min(centre, min(left, right)));
    let mean = (reader.above.smoothed[half] + 2 * reader.middle.smoothed[half] + below.smoothed[half]) / 16;
    let validity = reader.above.validity[half] * reader.middle.validity[half] * below.validity[half];
    result[half] = select(centre, (reader.middle.samples[half] - mean) * validity, IS_HIGH_PASS);
  }
  reader.above = reader.middle;
  reader.middle = below;
  return result;
}
