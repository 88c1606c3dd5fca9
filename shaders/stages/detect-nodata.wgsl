// One pass over every pixel of a tile: marks fill, and sums the lag-1 products that locate the
// spectrum's centre. A workgroup takes one BLOCK; LANES invocations share each of its rows.
//   samples      [row][column]
//   fill         [row][column / 32], a bit per pixel
//   lagProducts  [row][column / BLOCK.x]: (azimuth, range) sums of unit complex products

@group(0) @binding(1) var<storage, read> samples: array<vec2f>;
@group(0) @binding(2) var<storage, read> levels: Levels;
@group(0) @binding(3) var<storage, read_write> fill: array<u32>;
@group(0) @binding(4) var<storage, read_write> lagProducts: array<vec4f>;

const WORDS = BLOCK.x / 32;
// On a CPU a lane takes the 32 adjacent pixels of one word, so that it loads each of them once.
const LANES = select(8, WORDS, IS_CPU);
// Dark integer images hold isolated zeros and equal neighbours, but not this many in a line.
const FILL_RUN = 8;

var<workgroup> parts: array<vec4f, BLOCK.y * LANES>;
var<workgroup> bits: array<atomic<u32>, BLOCK.y * WORDS>;

fn loadSample(at: vec2i) -> vec2f {
  return samples[at.y * args.size.x + at.x];
}

fn isInRun(at: vec2i, direction: vec2i) -> bool {
  let value = loadSample(at);
  var length = 1;
  for (var side = -1; side <= hideBound(1); side += 2) {
    var next = at + side * direction;
    while (length < FILL_RUN && all(next >= vec2i(0)) && all(next < args.size) && all(loadSample(next) == value)) {
      length++;
      next += side * direction;
    }
  }
  return length >= FILL_RUN;
}

// Zero fill may be one line thin. Any other constant must be a patch.
fn isFill(at: vec2i, value: vec2f) -> bool {
  if (value.y == REPEATED) {
    return false;
  }
  let alongRange = isInRun(at, vec2i(1, 0));
  let alongAzimuth = isInRun(at, vec2i(0, 1));
  return value.y == MISSING || select(alongRange && alongAzimuth, alongRange || alongAzimuth, all(value == vec2f()));
}

// The bits of `mask` that lie in a run of FILL_RUN set bits.
fn keepRuns(mask: u32) -> u32 {
  const_assert FILL_RUN == 8;
  var runs = mask & (mask >> 1);
  runs &= runs >> 2;
  runs &= runs >> 4;
  runs |= runs << 1;
  runs |= runs << 2;
  return runs | (runs << 4);
}

// Unit products weight every pixel equally, so that a bright target cannot bias the estimate.
fn normaliseProduct(product: vec2f) -> vec2f {
  let power = dot(product, product);
  return select(vec2f(), product * inverseSqrt(max(power, 1e-30)), (power > 1e-30) & (power <= 1e30));
}

@compute @workgroup_size(LANES, BLOCK.y)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
  let lane = i32(local.x);
  let line = i32(local.y);
  let corner = vec2i(group.xy) * BLOCK;
  let row = min(corner.y + line, args.size.y - 1);
  let scale = levels.scale;
  var sums = vec4f();
  // @if cpu
  var next = loadSample(vec2i(min(corner.x + 32 * lane, args.size.x - 1), row));
  var candidates = 0u;
  var zeros = 0u;
  var stepBit = 1u;
  // @endif
  for (var step = 0; step < hideBound(BLOCK.x / LANES); step++) {
    let column = select(step * LANES + lane, 32 * lane + step, IS_CPU);
    let at = vec2i(min(corner.x + column, args.size.x - 1), row);
    // @if cpu
    let value = next;
    // @else
    let value = loadSample(at);
    // @endif
    // The block's last column uses its left neighbour instead, so that no sum depends on where the tile ends.
    let isLast = (column == BLOCK.x - 1) | (at.x == args.size.x - 1);
    let beside = loadSample(at + vec2i(select(1, -1, isLast), 0));
    if (IS_COMPLEX) {
      let below = loadSample(vec2i(at.x, min(row + 1, args.size.y - 1)));
      let alongRange = normaliseProduct(multiplyConjugate(beside * scale, value * scale));
      sums += vec4f(normaliseProduct(multiplyConjugate(below * scale, value * scale)), select(alongRange, vec2f(), isLast));
    }
    let isCandidate = all(value == beside) | all(abs(value) <= vec2f(0, MISSING)) | (value.y == MISSING);
    // @if cpu
    next = select(beside, value, isLast);
    candidates |= select(0, stepBit, isCandidate);
    zeros |= select(0, stepBit, all(value == vec2f()) & (corner.x + column < args.size.x));
    stepBit *= 2;
    // @else
    if (isCandidate && isFill(at, value)) {
      atomicOr(&bits[line * WORDS + column / 32], 1u << u32(column % 32));
    }
    // @endif
  }
  // @if cpu
  let zeroFill = keepRuns(zeros);
  atomicStore(&bits[line * WORDS + lane], zeroFill);
  candidates &= ~zeroFill;
  // SwiftShader runs a branch even if no invocation takes it, so the rare test has its own loop.
  for (; candidates != 0; candidates &= candidates - 1) {
    let bit = firstTrailingBit(candidates);
    let at = vec2i(min(corner.x + 32 * lane + i32(bit), args.size.x - 1), row);
    atomicOr(&bits[line * WORDS + lane], u32(isFill(at, loadSample(at))) << bit);
  }
  // @endif
  parts[line * LANES + lane] = sums;
  workgroupBarrier();

  if (corner.y + line >= args.size.y) {
    return;
  }
  let block = row * args.blockColumns + i32(group.x);
  if (lane < WORDS) {
    fill[block * WORDS + lane] = atomicLoad(&bits[line * WORDS + lane]);
  }
  if (lane == 0) {
    var total = vec4f();
    for (var other = 0; other < hideBound(LANES); other++) {
      total += parts[line * LANES + other];
    }
    lagProducts[block] = total;
  }
}
