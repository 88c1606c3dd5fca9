// Warps the secondary by a track's motion, and computes the sums of each Cell of its window.
// A workgroup takes every `args.groupCount`th track. Each block is shifted as a whole, so that its samples share the weights of the
// interpolator: a cubic B-spline, which blurs a little but has almost no phase error.
//   reference, secondary  the packed bands
//   tracks                [peak][window]
//   cells                 [track][cell row][cell column]

@group(0) @binding(1) var<storage, read> reference: array<u32>;
@group(0) @binding(2) var<storage, read> secondary: array<u32>;
@group(0) @binding(3) var<storage, read> windows: array<Window>;
@group(0) @binding(4) var<storage, read> tracks: array<Track>;
@group(0) @binding(5) var<storage, read_write> cells: array<Cell>;

// Twelve samples of a row, of which the first BLOCK + 1 are used.
alias Row = mat3x4f;

// The twelve samples that start `skipped` bytes into `words`.
fn unpackRow(words: vec4u, skipped: i32) -> Row {
  let shift = 8 * u32(skipped);
  // The product shifts left by 32 - shift. SwiftShader multiplies far faster than it shifts.
  let aligned = (words.xyz >> vec3u(shift)) | (words.yzw * (2 * (0x80000000u >> shift)));
  return Row(unpack4x8snorm(aligned.x), unpack4x8snorm(aligned.y), unpack4x8snorm(aligned.z));
}

fn shiftRow(row: Row) -> Row {
  return Row(vec4f(row[0].yzw, row[1].x), vec4f(row[1].yzw, row[2].x), vec4f(row[2].yzw, 0));
}

fn multiplyRows(a: Row, b: Row) -> f32 {
  return dot(a[0], b[0]) + dot(a[1], b[1]);
}

fn getSplineWeights(fraction: f32) -> vec4f {
  let t = vec2f(fraction, 1 - fraction);
  let outer = t * t * t / 6;
  let inner = 2.0 / 3 - t * t + 3 * outer;
  // This third difference cancels most of the spline's phase error, for bandwidths of 40 to 95%.
  return vec4f(outer.y, inner, outer.x) + 0.045 * t.x * t.y * (t.y - t.x) * vec4f(1, -3, 3, -1);
}

// The differences along range, azimuth and the two diagonals.
fn differentiate(above: Row, below: Row) -> array<Row, 4> {
  return array(shiftRow(above) - above, below - above, shiftRow(below) - above, shiftRow(above) - below);
}

fn multiplyDifferences(a: array<Row, 4>, b: array<Row, 4>) -> vec3f {
  return vec3f(multiplyRows(a[0], b[0]), multiplyRows(a[1], b[1]), (multiplyRows(a[2], b[2]) - multiplyRows(a[3], b[3])) / 4);
}

fn interpolateRow(word: i32, skipped: i32, weights: vec4f) -> Row {
  let stored = unpackRow(vec4u(secondary[word], secondary[word + 1], secondary[word + 2], secondary[word + 3]), skipped);
  let once = shiftRow(stored);
  let twice = shiftRow(once);
  return weights.x * stored + weights.y * once + weights.z * twice + weights.w * shiftRow(twice);
}

// Pairs are (reference, secondary). `firstWords` and `skipped` locate the first sample that is read.
fn correlateBlock(firstWords: vec2i, skipped: vec2i, strides: vec2i, fraction: vec2f) -> Cell {
  let across = getSplineWeights(fraction.x);
  let down = getSplineWeights(fraction.y);
  var recent: array<Row, 3>;
  var r = Row();
  var s = Row();
  var products = vec3f();
  var slope = vec2f();
  var curvature = vec3f();
  var roughness = mat2x3f();
  for (var row = 0; row < hideBound(3); row++) {
    recent = array(recent[1], recent[2], interpolateRow(firstWords.y + row * strides.y, skipped.y, across));
  }
  for (var row = 0; row <= hideBound(BLOCK); row++) {
    let at = firstWords + vec2i(row, row + 3) * strides;
    let filtered = interpolateRow(at.y, skipped.y, across);
    let nextS = down.x * recent[0] + down.y * recent[1] + down.z * recent[2] + down.w * filtered;
    let nextR = unpackRow(vec4u(reference[at.x], reference[at.x + 1], reference[at.x + 2], 0), skipped.x);
    recent = array(recent[1], recent[2], filtered);
    if (row > 0) {
      let dr = differentiate(r, nextR);
      let ds = differentiate(s, nextS);
      products += vec3f(multiplyRows(r, s), multiplyRows(r, r), multiplyRows(s, s));
      // This form is zero for equal chips, whatever lies at the block's edges.
      slope += vec2f(multiplyRows(r, ds[0]) - multiplyRows(s, dr[0]), multiplyRows(r, ds[1]) - multiplyRows(s, dr[1])) / 2;
      curvature += multiplyDifferences(dr, ds);
      roughness += mat2x3f(multiplyDifferences(dr, dr), multiplyDifferences(ds, ds));
    }
    r = nextR;
    s = nextS;
  }
  const GAIN = CLIP * CLIP;
  let energy = GAIN * sqrt(products.y * products.z);
  let product = GAIN * products.x;
  return Cell(
    vec4f(product, energy, GAIN * slope),
    vec4f(GAIN * curvature, product * product),
    vec4f(roughness * (energy / 2 / max(products.yz, vec2f(1e-12))), energy * energy),
  );
}

fn correlateTrack(index: i32, thread: i32) {
  let motion = tracks[index].motion;
  let band = tracks[index].band;
  let origins = windows[select(index, index - args.windowCount, index >= args.windowCount)];
  let factor = getBandFactor(band);
  let blocks = countBlocks(band, tracks[index].scale);
  let corner = getWindowCorner(band, blocks);
  let strides = (vec2i(args.referenceWidth, args.secondaryWidth) * factor) >> vec2u(2);
  let bandWords = getFirstWords(band, vec2i(args.referenceCoarse, args.secondaryCoarse));

  for (var cell = thread; cell < CELLS * CELLS; cell += THREADS) {
    let at = vec2i(cell & (CELLS - 1), cell >> 3);
    let start = getFirstBlock(at, blocks);
    let end = getFirstBlock(at + 1, blocks);
    var total = Cell();
    for (var block = start; all(block < end);) {
      let offset = limitOffset(evaluateMotion(motion, vec2f(2 * block + 1) / vec2f(blocks) - 1)) * f32(factor);
      let inReference = origins.reference * factor + corner + block * BLOCK;
      let inSecondary = (origins.search + args.search) * factor + corner + block * BLOCK + vec2i(floor(offset)) - 1;
      let columns = vec2i(inReference.x, inSecondary.x);
      let firstWords = bandWords + vec2i(inReference.y, inSecondary.y) * strides + (columns >> vec2u(2));
      let sums = correlateBlock(firstWords, columns & vec2i(3), strides, fract(offset));
      total = Cell(total.correlation + sums.correlation, total.curvature + sums.curvature, total.roughness + sums.roughness);
      block = select(vec2i(block.x + 1, block.y), vec2i(start.x, block.y + 1), block.x + 1 == end.x);
    }
    cells[index * CELLS * CELLS + cell] = total;
  }
}

fn findActiveTrack(first: i32) -> i32 {
  var index = first;
  while (index < args.trackCount && tracks[index].state != ACTIVE) {
    index += args.groupCount;
  }
  return index;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  if (flatGroup(id) >= args.groupCount) {
    return;
  }
  for (var index = findActiveTrack(flatGroup(id)); index < args.trackCount; index = findActiveTrack(index + args.groupCount)) {
    correlateTrack(index, i32(thread));
  }
}
