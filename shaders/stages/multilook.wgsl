// Averages the amplitudes, or the real values, in each block of a tile. One invocation per block.
// Zeros and missing samples are left out, and a block with nothing else gets the bits of NaN.
//   samples  [tile row][tile column]
//   means    [block row][block column]

@group(0) @binding(1) var<storage, read> samples: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> means: array<u32>;

const NAN_BITS = 0x7fc00000u;
// A subnormal divisor may be flushed to zero.
const MIN_NORMAL = 0x1p-126f;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let block = flatGroup(group) * THREADS + i32(thread);
  if (block >= args.blocks.x * args.blocks.y) {
    return;
  }
  let first = vec2i(block % args.blocks.x, block / args.blocks.x) * args.looks;
  var sum = 0f;
  var count = 0f;
  for (var row = first.y; row < first.y + args.looks.y; row++) {
    for (var column = first.x; column < first.x + args.looks.x; column++) {
      let sample = samples[row * args.blocks.x * args.looks.x + column];
      let larger = max(abs(sample.x), abs(sample.y));
      if (larger >= MIN_NORMAL && sample.y != MISSING) {
        // Squares of the samples as they are could overflow or vanish.
        sum += select(sample.x, larger * length(sample / larger), args.isComplex != 0);
        count += 1;
      }
    }
  }
  means[block] = select(NAN_BITS, bitcast<u32>(sum / max(count, 1)), count > 0);
}
