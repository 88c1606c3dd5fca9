// Multilooks reference times conjugate secondary in one slot of two tiles. An invocation takes a cell
// of args.blocks blocks of LOOKS x LOOKS samples. Its coherence is the mean of theirs, so that fringes
// lower it no more in a large cell than in a small one.
//   reference, secondary  [tile row][tile column]
//   cycles                [row][column]: the phase to remove, at multiples of args.nodeStep
//   cells                 [row][column]: (phase, coherence), or zeros without data

@group(0) @binding(1) var<storage, read> reference: array<vec2f>;
@group(0) @binding(2) var<storage, read> referenceLevels: Levels;
@group(0) @binding(3) var<storage, read> secondary: array<vec2f>;
@group(0) @binding(4) var<storage, read> secondaryLevels: Levels;
@group(0) @binding(5) var<storage, read> cycles: array<f32>;
@group(0) @binding(6) var<storage, read_write> cells: array<vec2f>;

fn computeGeometricPhasor(at: vec2i) -> vec2f {
  let corner = (at - args.firstNode) / args.nodeStep;
  let weight = vec2f(at - args.firstNode - corner * args.nodeStep) / vec2f(args.nodeStep);
  let top = corner.y * args.nodeColumns + corner.x;
  let bottom = top + args.nodeColumns;
  let nodes = vec4f(cycles[top], cycles[top + 1], cycles[bottom], cycles[bottom + 1]) - round(cycles[top]);
  let row = mix(nodes.xy, nodes.zw, weight.y);
  let turns = mix(row.x, row.y, weight.x);
  let angle = radians(360.0) * (turns - round(turns));
  return vec2f(cos(angle), sin(angle));
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let cell = flatGroup(id) * 64 + i32(thread);
  if (cell >= args.count.x * args.count.y) {
    return;
  }
  let origin = vec2i(cell % args.count.x, cell / args.count.x) * args.step;
  let scales = vec2f(referenceLevels.scale, secondaryLevels.scale);
  var total = vec2f();
  var coherenceSum = 0.0;
  var blockCount = 0.0;
  for (var block = 0; block < args.blocks.x * args.blocks.y; block++) {
    let first = origin + LOOKS * vec2i(block % args.blocks.x, block / args.blocks.x);
    var sum = vec2f();
    var powers = vec2f();
    var sampleCount = 0;
    for (var look = 0; look < hideBound(LOOKS * LOOKS); look++) {
      let at = first + vec2i(look % LOOKS, look / LOOKS);
      let index = (args.top + at.y) * args.width + at.x;
      let a = reference[index];
      let b = secondary[index];
      let isValid = any(abs(a) > vec2f(REPEATED)) && any(abs(b) > vec2f(REPEATED));
      let scaled = select(vec4f(), vec4f(a * scales.x, b * scales.y), isValid);
      var product = multiplyConjugate(scaled.xy, scaled.zw);
      if (HAS_PHASE) {
        product = multiplyConjugate(product, computeGeometricPhasor(at));
      }
      sum += product;
      powers += vec2f(dot(scaled.xy, scaled.xy), dot(scaled.zw, scaled.zw));
      sampleCount += i32(isValid);
    }
    let norm = sqrt(powers.x) * sqrt(powers.y);
    // Fewer samples would bias the coherence upward.
    if (2 * sampleCount > LOOKS * LOOKS && norm > 0) {
      total += sum;
      coherenceSum += length(sum / norm);
      blockCount += 1;
    }
  }
  let result = vec2f(atan2(total.y, total.x), coherenceSum / max(blockCount, 1));
  cells[args.firstCell + cell] = select(vec2f(), result, blockCount > 0);
}
