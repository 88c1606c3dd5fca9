// Gives each pixel the mean of its oversampled magnitudes, or INVALID. One invocation per four pixels.
//   amplitudes  see lib/amplitudes.wgsl
//   fill        [row][column / 32], a bit per pixel

@group(0) @binding(1) var<storage, read> amplitudes: array<vec4f>;
@group(0) @binding(2) var<storage, read> fill: array<u32>;
@group(0) @binding(3) var<storage, read_write> pixels: array<vec4f>;

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let at = vec2i(id.xy);
  let width = args.size.x >> 2;
  if (at.y >= args.size.y) {
    return;
  }
  let index = at.y * width + at.x;
  var isValid = ((vec4u(fill[index >> 3]) >> (4 * (id.x & 7) + vec4u(0, 1, 2, 3))) & vec4u(1)) == vec4u();
  var sum = vec4f();
  // @unroll
  for (var plane = 0; plane < PLANES; plane++) {
    let values = amplitudes[(at.y * PLANES + plane) * width + at.x];
    sum += values;
    isValid &= values > vec4f(1e-12);
  }
  pixels[index] = select(vec4f(INVALID), sum / PLANES, isValid);
}
