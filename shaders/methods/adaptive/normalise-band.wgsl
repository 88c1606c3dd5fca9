// Turns a plane into a band. It removes what is constant along a row or a column, such as sensor stripes
// and the edges of gaps, and divides by the local standard deviation. One invocation per block.
//   packed  [row][column / 4], from `args.firstWord`
//   detail  receives the band too, if IS_IN_PLACE

@group(0) @binding(1) var<storage, read> sums: array<BlockSums>;
@group(0) @binding(2) var<storage, read_write> detail: array<f32>;
@group(0) @binding(3) var<storage, read_write> packed: array<u32>;

// Below this, relative to the tile's typical magnitude, detail is rounding error.
const MIN_VARIANCE = 1e-12;
// A block with more than this multiple of the variance around it is an edge or a target, and is weighted down.
const MAX_CONTRAST = 1.5;
// The weight stays above this.
const MIN_WEIGHT = 0.1;

fn getBlockIndex(block: vec2i) -> i32 {
  let inside = clamp(block, vec2i(), args.blocks - 1);
  return inside.y * args.blocks.x + inside.x;
}

// (variance, count of valid samples)
fn loadEnergy(block: vec2i) -> vec2f {
  let energy = unpackFloats(vec4u(sums[getBlockIndex(block)].energy));
  return vec2f(energy[0].x + MIN_VARIANCE, energy[1].x);
}

fn computeGain(block: vec2i) -> f32 {
  var near = vec2f(MIN_VARIANCE, 1);
  var logarithms = vec2f(0, 1e-3);
  let own = loadEnergy(block).x;
  for (var y = -2; y <= hideBound(2); y++) {
    // @unroll
    for (var column = 0; column < 5; column++) {
      const x = column - 2;
      let energy = loadEnergy(block + vec2i(x, y));
      near += f32(max(2 - abs(x), 0) * max(2 - abs(y), 0)) * energy.y * vec2f(energy.x, 1);
      logarithms += energy.y * vec2f(log2(max(energy.x / own, MIN_WEIGHT / 4)), 1);
    }
  }
  let variance = max(near.x / near.y, own / 2);
  let weight = clamp(MAX_CONTRAST * own * exp2(logarithms.x / logarithms.y) / variance, MIN_WEIGHT, 1);
  return sqrt(weight / variance);
}

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let block = vec2i(id.xy);
  if (any(block >= args.blocks)) {
    return;
  }
  let gain = computeGain(block);
  var rowMeans = mat2x4f();
  var columnMeans = mat2x4f();
  let perSample = select(0, 1 / f32((2 * args.stripeRadius + 1) * BLOCK), args.stripeRadius > 0);
  for (var step = -args.stripeRadius; step <= args.stripeRadius; step++) {
    rowMeans += unpackFloats(sums[getBlockIndex(block + vec2i(step, 0))].rows) * perSample;
    columnMeans += unpackFloats(sums[getBlockIndex(block + vec2i(0, step))].columns) * perSample;
  }

  var reader = createBlockReader(block.x);
  for (var row = -LEAD_ROWS; row < hideBound(BLOCK); row++) {
    let stored = readRow(&reader, block.y * BLOCK + row);
    if (row < 0) {
      continue;
    }
    // @unroll
    for (var half = 0; half < 2; half++) {
      let centred = select(vec4f(), stored[half] - rowMeans[0].x - columnMeans[half], stored[half] != vec4f());
      let values = clamp(centred * gain, vec4f(-CLIP), vec4f(CLIP));
      let word = 2 * ((block.y * BLOCK + row) * args.blocks.x + block.x) + half;
      packed[args.firstWord + word] = pack4x8snorm(values / CLIP);
      // @unroll
      for (var index = 0; index < 4; index++) {
        if (IS_IN_PLACE) {
          detail[4 * word + index] = values[index];
        }
      }
    }
    rowMeans = mat2x4f(vec4f(rowMeans[0].yzw, rowMeans[1].x), rowMeans[1].yzwx);
  }
}
