// Computes the BlockSums of a plane. One invocation per block.
//   sums  [block row][block column]

@group(0) @binding(1) var<storage, read> detail: array<f32>;
@group(0) @binding(2) var<storage, read_write> sums: array<BlockSums>;

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let block = vec2i(id.xy);
  if (any(block >= args.blocks)) {
    return;
  }
  var reader = createBlockReader(block.x);
  var rows = mat2x4f();
  var columns = mat2x4f();
  var energy = vec2f();
  for (var row = -LEAD_ROWS; row < hideBound(BLOCK); row++) {
    let values = readRow(&reader, block.y * BLOCK + row) * f32(row >= 0);
    let counts = vec4f(values[0] != vec4f()) + vec4f(values[1] != vec4f());
    columns += values;
    rows = mat2x4f(vec4f(rows[0].yzw, rows[1].x), vec4f(rows[1].yzw, dot(values[0] + values[1], vec4f(1))));
    energy += vec2f(dot(values[0], values[0]) + dot(values[1], values[1]), dot(counts, vec4f(1)));
  }
  let meanSquare = energy.x / max(energy.y, 1);
  sums[block.y * args.blocks.x + block.x] =
    BlockSums(packFloats(rows[0], rows[1]), packFloats(columns[0], columns[1]), packFloats(vec4f(meanSquare), vec4f(energy.y)).x);
}
