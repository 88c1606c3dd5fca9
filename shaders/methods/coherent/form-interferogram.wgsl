// Forms each window's interferogram at its nearest whole lag, removes the predicted fringes and sums
// it over LOOKS x LOOKS pixels. One invocation per sum.
//   reference, secondary  [row][column]
//   interferograms        [window][row][column]

@group(0) @binding(1) var<storage, read> reference: array<vec2f>;
@group(0) @binding(2) var<storage, read> secondary: array<vec2f>;
@group(0) @binding(3) var<storage, read> alignments: array<Alignment>;
@group(0) @binding(4) var<storage, read_write> interferograms: array<vec2f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let output = flatGroup(id) * THREADS + i32(thread);
  let line = output / args.looked.x;
  let window = line / args.looked.y;
  if (window >= args.windowCount) {
    return;
  }
  let aligned = alignments[window];
  let first = vec2i(output % args.looked.x, line % args.looked.y) * LOOKS;
  var sum = vec2f();
  for (var look = 0; look < LOOKS * LOOKS; look++) {
    let at = first + vec2i(look % LOOKS, look / LOOKS);
    let a = aligned.reference + at;
    let b = aligned.secondary + at;
    let product = multiplyConjugate(
      reference[a.y * args.referenceWidth + a.x] * aligned.gain.x,
      secondary[b.y * args.secondaryWidth + b.x] * aligned.gain.y,
    );
    sum += select(vec2f(), multiplyConjugate(product, toPhasor(dot(aligned.fringes, vec2f(at)))), all(at < args.window));
  }
  interferograms[output] = sum;
}
