// Turns lag-1 sums into the carrier's phase step, from each line to the next and from each sample
// to the next. One invocation per (row, block). In TOPS data the azimuth step turns a full cycle in
// about 150 lines, so it is smoothed over a few lines only; the range step is one for each block.
//   lagProducts, carrier  [row][block]: (azimuth, range) complex numbers, of length 1 in `carrier`

@group(0) @binding(1) var<storage, read> lagProducts: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> carrier: array<vec4f>;

// A full band has no centre, and two images must not each pick one from their noise: a sum within
// three deviations of zero is pulled to the step 1.
fn computeStep(sum: vec2f, termCount: i32) -> vec2f {
  let pulled = sum + vec2f(4 * max(0, 3 * sqrt(f32(termCount)) - length(sum)), 0);
  return normalize(select(vec2f(1, 0), pulled, dot(pulled, pulled) > 1e-12));
}

fn loadProducts(row: i32, block: i32) -> vec4f {
  return lagProducts[clamp(row, 0, args.blocks.y - 1) * args.blocks.x + block];
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let at = vec2i(id.xy);
  if (any(at >= args.blocks)) {
    return;
  }
  var azimuthSum = vec2f();
  for (var line = -SMOOTHING_RADIUS; line <= hideBound(SMOOTHING_RADIUS); line++) {
    azimuthSum += loadProducts(at.y + line, at.x).xy;
  }
  var rangeSum = vec2f();
  for (var line = 0; line < hideBound(BLOCK.y); line++) {
    rangeSum += loadProducts(at.y / BLOCK.y * BLOCK.y + line, at.x).zw;
  }
  carrier[at.y * args.blocks.x + at.x] =
    vec4f(computeStep(azimuthSum, (2 * SMOOTHING_RADIUS + 1) * BLOCK.x), computeStep(rangeSum, BLOCK.y * BLOCK.x));
}
