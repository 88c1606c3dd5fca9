// Predicts each window's fringes from the difference between the two images' carriers, and computes
// its whole-pixel alignment. One invocation per window.
//   *Carrier  [row][column / BLOCK.x]

@group(0) @binding(1) var<storage, read> referenceCarrier: array<vec4f>;
@group(0) @binding(2) var<storage, read> secondaryCarrier: array<vec4f>;
@group(0) @binding(3) var<storage, read> referenceLevels: Levels;
@group(0) @binding(4) var<storage, read> secondaryLevels: Levels;
@group(0) @binding(5) var<storage, read> windows: array<Window>;
@group(0) @binding(6) var<storage, read> matches: array<Match>;
@group(0) @binding(7) var<storage, read_write> alignments: array<Alignment>;

fn toCycles(step: vec2f) -> f32 {
  let direction = select(vec2f(1, 0), step, dot(step, step) > 1e-12);
  return atan2(direction.y, direction.x) / TURN;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let window = flatGroup(id) * THREADS + i32(thread);
  if (window >= args.windowCount) {
    return;
  }
  let found = matches[window];
  let lag = (vec2f(found.lag) + found.remainder) / FACTOR;
  let whole = clamp(vec2i(round(lag)), vec2i(), 2 * args.search);
  let inReference = windows[window].reference;
  let inSecondary = windows[window].search + whole;

  let blocks = (vec2i(inReference.x, inSecondary.x) + args.window.x / 2) / BLOCK.x;
  var difference = vec4f();
  for (var row = 0; row < args.window.y; row++) {
    let a = referenceCarrier[(inReference.y + row) * args.referenceBlocks + blocks.x];
    let b = secondaryCarrier[(inSecondary.y + row) * args.secondaryBlocks + blocks.y];
    difference += vec4f(multiplyConjugate(a.xy, b.xy), multiplyConjugate(a.zw, b.zw));
  }
  alignments[window] = Alignment(
    inReference,
    inSecondary,
    lag - vec2f(whole),
    vec2f(whole - args.search),
    vec2f(referenceLevels.scale, secondaryLevels.scale) / max(found.mean, vec2f(1e-6)),
    vec2f(toCycles(difference.zw), toCycles(difference.xy)),
    vec2f(),
  );
}
