// Marks the masked samples of a tile as MISSING. One invocation per 32 pixels.
//   bits     [pixel / 32], a bit per pixel of the tile
//   samples  [pixel]

@group(0) @binding(1) var<storage, read> bits: array<u32>;
@group(0) @binding(2) var<storage, read_write> samples: array<vec2f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let word = flatGroup(group) * THREADS + i32(thread);
  if (word >= args.wordCount) {
    return;
  }
  for (var remaining = bits[word]; remaining != 0; remaining &= remaining - 1) {
    samples[32 * word + i32(firstTrailingBit(remaining))] = vec2f(0, MISSING);
  }
}
