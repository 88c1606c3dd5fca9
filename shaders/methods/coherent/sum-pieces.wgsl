// Sums the products of the reference, the interpolated secondary and its slopes. A workgroup takes one
// piece of a window, and an invocation iterates over the rows of one column at a time.
// The secondary's carrier is removed for the interpolation, and the same phase is removed from the
// reference: tracked phase drifts, and two separate tracks would destroy the coherence.
//   reference, secondary  [row][column]
//   secondaryCarrier      [row][column / BLOCK.x]
//   pieceSums             [window][piece row][piece column]

@group(0) @binding(1) var<storage, read> reference: array<vec2f>;
@group(0) @binding(2) var<storage, read> secondary: array<vec2f>;
@group(0) @binding(3) var<storage, read> secondaryCarrier: array<vec4f>;
@group(0) @binding(4) var<storage, read> alignments: array<Alignment>;
@group(0) @binding(5) var<storage, read_write> pieceSums: array<Sums>;

const RADIUS = LAGS / 2;

// Weights for the value and for the slope. The range weights are complex: they carry the range carrier.
var<workgroup> rangeWeights: array<vec4f, LAGS>;
var<workgroup> azimuthWeights: array<vec2f, LAGS>;

fn loadCarrier(at: vec2i) -> vec4f {
  return secondaryCarrier[at.y * args.secondaryBlocks + at.x / BLOCK.x];
}

fn setWeights(aligned: Alignment, thread: i32) {
  if (thread < 2) {
    let weights = evaluateWeights(aligned.fraction[thread] + aligned.moved[thread]);
    let step = loadCarrier(aligned.secondary + args.window / 2).zw;
    var turn = vec2f(aligned.gain.y, 0);
    // @unroll gpu
    for (var tap = 0; tap < LAGS; tap++) {
      if (thread == 0) {
        rangeWeights[tap] = vec4f(turn * weights[tap].x, turn * weights[tap].y);
      } else {
        azimuthWeights[tap] = weights[tap].xy;
      }
      turn = multiplyConjugate(turn, step);
    }
  }
  workgroupBarrier();
}

fn sumColumn(aligned: Alignment, top: vec2i, rows: i32, sums: ptr<function, Sums>) {
  // @if cpu
  // Workgroup memory is as slow as any other here.
  let rangeWeights = rangeWeights;
  let azimuthWeights = azimuthWeights;
  // @endif
  // Each row's value and its range slope.
  var recent: array<vec4f, LAGS>;
  var deramp = vec2f(1, 0);
  var middleDeramp = vec2f(1, 0);
  var fringeCorrection = toPhasor(-dot(aligned.fringes, vec2f(top))) * aligned.gain.x;
  let fringeStep = toPhasor(-aligned.fringes.y);
  for (var row = -RADIUS; row < rows + RADIUS; row++) {
    let at = aligned.secondary + top + vec2i(0, row);
    var line = vec4f();
    // @unroll
    for (var tap = 0; tap < LAGS; tap++) {
      let sample = secondary[at.y * args.secondaryWidth + at.x + tap - RADIUS];
      line += rangeWeights[tap] * sample.x + rangeWeights[tap].yxwz * vec2f(-sample.y, sample.y).xyxy;
      recent[tap] = recent[min(tap + 1, LAGS - 1)];
    }
    recent[LAGS - 1] = vec4f(multiplyComplex(line.xy, deramp), multiplyComplex(line.zw, deramp));
    deramp = multiplyConjugate(deramp, loadCarrier(at).xy);
    if (row >= RADIUS) {
      var value = vec4f();
      var azimuthSlope = vec2f();
      // @unroll
      for (var tap = 0; tap < LAGS; tap++) {
        value += recent[tap] * azimuthWeights[tap].x;
        azimuthSlope += recent[tap].xy * azimuthWeights[tap].y;
      }
      let own = aligned.reference + top + vec2i(0, row - RADIUS);
      let r = multiplyComplex(reference[own.y * args.referenceWidth + own.x], multiplyComplex(middleDeramp, fringeCorrection));
      let s = value.xy;
      fringeCorrection = multiplyComplex(fringeCorrection, fringeStep);
      sums.products += vec4f(multiplyConjugate(s, r), dot(r, r), dot(s, s));
      sums.slope += vec4f(multiplyConjugate(value.zw, r), multiplyConjugate(azimuthSlope, r));
      sums.selfSlope += vec4f(multiplyConjugate(value.zw, s), multiplyConjugate(azimuthSlope, s));
      sums.roughness += vec4f(dot(value.zw, value.zw), dot(azimuthSlope, azimuthSlope), dot(value.zw, azimuthSlope), dot(r, r) * dot(s, s));
    }
    if (row >= 0) {
      middleDeramp = multiplyConjugate(middleDeramp, loadCarrier(at - vec2i(0, RADIUS)).xy);
    }
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
  let piece = flatGroup(id);
  let line = piece / args.pieces.x;
  let window = line / args.pieces.y;
  if (window >= args.windowCount) {
    return;
  }
  let thread = i32(index);
  let aligned = alignments[window];
  let first = vec2i(piece % args.pieces.x, line % args.pieces.y) * args.piece;
  let end = min(first + args.piece, args.window);
  setWeights(aligned, thread);
  var sums = Sums();
  for (var column = first.x + thread; column < end.x; column += THREADS) {
    sumColumn(aligned, vec2i(column, first.y), end.y - first.y, &sums);
  }
  let whole = Sums(
    workgroupSum(sums.products, thread),
    workgroupSum(sums.slope, thread),
    workgroupSum(sums.selfSlope, thread),
    workgroupSum(sums.roughness, thread),
  );
  if (thread == 0) {
    pieceSums[piece] = whole;
  }
}
