// Finds the ChipStatistics of chips. A workgroup takes one.
// `args.derampedAxes` is 1 on each axis whose slope is kept, and 0 on the others.
//   chips  [chip][row][column]

@group(0) @binding(1) var<storage, read> chips: array<vec2f>;
@group(0) @binding(2) var<storage, read> levels: Levels;
@group(0) @binding(3) var<storage, read_write> chipStatistics: array<ChipStatistics>;

fn toTurns(phasor: vec2f) -> f32 {
  // atan2(0, 0) is undefined.
  return atan2(phasor.y, select(phasor.x, 1, all(phasor == vec2f()))) / 6.2831853;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
  let chip = flatGroup(id);
  if (chip >= args.items) {
    return;
  }
  let thread = i32(index);
  let pixels = args.size.x * args.size.y;
  var products = vec4f();
  var signs = vec4f();
  for (var pixel = thread; pixel < pixels; pixel += THREADS) {
    let at = chip * pixels + pixel;
    let sample = chips[at] * levels.scale;
    signs += vec4f(f32(sample.x > 0), f32(sample.x < 0), 0, 0);
    if ((pixel + 1) % args.size.x > 0) {
      products += vec4f(multiplyConjugate(chips[at + 1] * levels.scale, sample), 0, 0);
    }
    if (pixel + args.size.x < pixels) {
      products += vec4f(0, 0, multiplyConjugate(chips[at + args.size.x] * levels.scale, sample));
    }
  }
  products = workgroupSum(products, thread);
  signs = sign(workgroupSum(signs, thread));
  if (thread == 0) {
    chipStatistics[chip] = ChipStatistics(vec2f(args.derampedAxes) * vec2f(toTurns(products.xy), toTurns(products.zw)), signs.x - signs.y);
  }
}
