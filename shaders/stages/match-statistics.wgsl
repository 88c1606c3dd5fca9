// Computes the MatchStatistics of each match. A workgroup takes one window, a PART at a time.
//
// Independent samples are pixels / a, where a sums the product of the two chips' normalised
// autocorrelations over all lags. Summing it outright would cost as much as the match, so it is
// split: texture is measured exactly on sums of 4 x 4 pixels, and the speckle left inside those
// blocks is taken as a Gaussian whose width follows from differences between neighbours.
// The same blocks give the slope's covariance, which thereby allows for uneven brightness.
//   reference, secondary  see lib/amplitudes.wgsl
//   *Fill                 [row][column / 32], a bit per pixel

@group(0) @binding(1) var<storage, read> reference: array<f32>;
@group(0) @binding(2) var<storage, read> secondary: array<f32>;
@group(0) @binding(3) var<storage, read> referenceFill: array<u32>;
@group(0) @binding(4) var<storage, read> secondaryFill: array<u32>;
@group(0) @binding(5) var<storage, read> windows: array<Window>;
@group(0) @binding(6) var<storage, read> matches: array<Match>;
@group(0) @binding(7) var<storage, read> activeMask: array<u32>;
@group(0) @binding(8) var<storage, read_write> statistics: array<MatchStatistics>;

const SIDE = 4;
const PART = 64;
const BLOCKS = PART / SIDE;
// A workgroup covers this many pixels in one step. An invocation takes one column of one block on a
// GPU, and a whole block on a CPU.
const SWEEP = select(vec2i(32, THREADS / 32 * SIDE), vec2i(THREADS * SIDE, SIDE), IS_CPU);
// Neighbours are this many samples away: half a pixel, where the images allow.
const NEAR = max(FACTOR / 2, 1);
// Central differences understate speckle's slope by about this factor.
const SLOPE_GAIN = 1.25;

// Scales the skewness of chance, which is exact only for patches one block wide. Fitted so that
// unrelated textured scenes pass no more often than plain ones.
const SKEWNESS_GAIN = 0.6;

// Sums over part of a block, of the standardised chips r and s.
struct Column {
  // r, s and the slope
  linear: vec4f,
  // r², s², rs and 1
  quadratic: vec4f,
}

var<workgroup> columns: array<Column, THREADS>;
var<workgroup> blocks: array<vec2f, BLOCKS * BLOCKS>;

struct Sums {
  // Squared differences to the near neighbours and between them, (range, azimuth), of each chip.
  near: vec4f,
  far: vec4f,
}

// The indices, (reference, secondary), of the match's first sample and of its neighbours in range.
struct Corner {
  before: vec2i,
  centre: vec2i,
  after: vec2i,
}

fn getIndexPair(origins: Window, lag: vec2i, step: i32) -> vec2i {
  return vec2i(
    getAmplitudeIndex(origins.reference * FACTOR + vec2i(step, 0), args.referenceWidth),
    getAmplitudeIndex(origins.search * FACTOR + lag + vec2i(step, 0), args.secondaryWidth),
  );
}

fn loadPair(index: vec2i) -> vec2f {
  return vec2f(reference[index.x], secondary[index.y]);
}

fn accumulateColumn(corner: Corner, found: Match, top: vec2i, sums: ptr<function, Sums>) -> Column {
  let gain = select(vec2f(), 1 / max(found.deviation, vec2f(1e-20)), found.deviation > vec2f());
  let rowStride = FACTOR * vec2i(args.referenceWidth, args.secondaryWidth);
  var total = Column();
  // @unroll gpu
  for (var row = 0; row < 4; row++) {
    let at = min(top + vec2i(0, row), args.window - 1);
    let isInside = f32(all(at == top + vec2i(0, row)));
    let weight = gain * isInside;
    let offset = at.y * FACTOR * rowStride + at.x;
    let index = corner.centre + offset;
    let centre = loadPair(index);
    let before = vec4f(loadPair(corner.before + offset), loadPair(index - NEAR * rowStride));
    let after = vec4f(loadPair(corner.after + offset), loadPair(index + NEAR * rowStride));
    let near = (after - centre.xyxy) * weight.xyxy;
    let far = (after - before) * weight.xyxy;
    sums.near += near * near;
    sums.far += far * far;
    let value = (centre - found.mean) * weight;
    let slope = (far.xz + far.yw) / (4 * NEAR);
    let misfit = value.x - value.y - SLOPE_GAIN * dot(found.remainder, slope);
    total.linear += vec4f(value, misfit * slope * FACTOR);
    total.quadratic += vec4f(value.xyx * value.xyy, isInside);
  }
  return total;
}

// The correlation within one block, so that each block has equal weight however bright it is.
fn computeBlockCorrelation(linear: vec2f, quadratic: vec4f) -> f32 {
  let centred = quadratic.xyz - linear.xyx * linear.xyy / max(quadratic.w, 1);
  let hasVariance = all(centred.xy > 1e-4 * quadratic.xy + 1e-12);
  let gain = inverseSqrt(max(centred.xy, vec2f(1e-12)));
  return select(0, centred.z * gain.x * gain.y, hasVariance);
}

// The sum of squares of a Gaussian autocorrelation, in pixels along one axis. If it is q at the
// near neighbour, then far / near is (1 - q⁴) / (1 - q).
fn estimateSpeckleLength(ratio: vec4f) -> vec4f {
  var q = vec4f(1);
  for (var step = 0; step < 5; step++) {
    q -= (1 + q * (1 + q * (1 + q)) - clamp(ratio, vec4f(1), vec4f(3.9))) / (1 + q * (2 + 3 * q));
  }
  let samples = NEAR * sqrt(-1.5708 / log(max(q, vec4f(1e-3))));
  return clamp(samples / FACTOR, vec4f(1.0 / min(FACTOR, 2)), vec4f(SIDE));
}

fn loadFillWord(inSecondary: bool, row: i32, word: i32) -> u32 {
  if (inSecondary) {
    return secondaryFill[row * args.secondaryWords + word];
  }
  return referenceFill[row * args.referenceWords + word];
}

fn computeFillFraction(inSecondary: bool, first: vec2i, size: vec2i, thread: i32) -> f32 {
  let start = first - args.fillRadius;
  let end = first + size + args.fillRadius;
  var count = 0u;
  for (var row = start.y + thread; row < end.y; row += THREADS) {
    for (var word = start.x / 32; word * 32 < end.x; word++) {
      let low = max(start.x - word * 32, 0);
      let bits = u32(min(end.x - word * 32, 32) - low);
      count += countOneBits(extractBits(loadFillWord(inSecondary, row, word), u32(low), bits));
    }
  }
  return f32(count) / f32(args.window.x * args.window.y);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
  let window = flatGroup(id);
  if (window >= args.windowCount || (args.hasMask != 0 && activeMask[window] == 0)) {
    return;
  }
  let thread = i32(index);
  let origins = windows[window];
  let found = matches[window];
  let corner = Corner(getIndexPair(origins, found.lag, -NEAR), getIndexPair(origins, found.lag, 0), getIndexPair(origins, found.lag, NEAR));

  var sums: Sums;
  var slopes = vec3f();
  // Cubes of the two chips' block sums, then the blocks' correlations and their squares.
  var counts = vec4f();
  // The 13 block lags within two blocks that are not each other's mirror images, two to an element.
  var lagged: array<vec4f, 7>;
  for (var top = 0; top < args.window.y; top += PART) {
    for (var left = 0; left < args.window.x; left += PART) {
      let size = min(args.window - vec2i(left, top), vec2i(PART));
      for (var y = 0; y < size.y; y += SWEEP.y) {
        for (var x = 0; x < size.x; x += SWEEP.x) {
          // @if cpu
          let at = vec2i(x + thread * SIDE, y);
          // @else
          let at = vec2i(x + thread % SWEEP.x, y + thread / SWEEP.x * SIDE);
          columns[thread] = accumulateColumn(corner, found, vec2i(left, top) + at, &sums);
          workgroupBarrier();
          // @endif
          if (IS_CPU || thread % SIDE == 0) {
            var block = vec4f();
            var quadratic = vec4f();
            // @unroll gpu
            for (var column = 0; column < 4; column++) {
              // @if cpu
              let part = accumulateColumn(corner, found, vec2i(left + column, top) + at, &sums);
              // @else
              let part = columns[thread + column];
              // @endif
              block += part.linear;
              quadratic += part.quadratic;
            }
            let blockCorrelation = computeBlockCorrelation(block.xy, quadratic);
            counts += vec4f(block.xy * block.xy * block.xy, blockCorrelation, blockCorrelation * blockCorrelation);
            blocks[at.y / SIDE * BLOCKS + at.x / SIDE] = block.xy;
            slopes += block.zwz * block.zww;
          }
          // @if gpu
          workgroupBarrier();
          // @endif
        }
      }
      // @if cpu
      workgroupBarrier();
      // @endif

      let count = (size + SIDE - 1) / SIDE;
      for (var block = thread; block < count.y * BLOCKS; block += THREADS) {
        let at = vec2i(block % BLOCKS, block / BLOCKS);
        let own = select(vec2f(), blocks[block], at.x < count.x);
        // @unroll
        for (var lag = 0; lag < 13; lag++) {
          let to = at + vec2i((lag + 2) % 5 - 2, (lag + 2) / 5);
          let isInside = (to.x >= 0) & all(to < count);
          let product = own * select(vec2f(), blocks[select(0, to.y * BLOCKS + to.x, isInside)], isInside);
          lagged[lag / 2] += select(vec4f(product, 0, 0), vec4f(0, 0, product), lag % 2 == 1);
        }
      }
      workgroupBarrier();
    }
  }

  let pixels = f32(args.window.x * args.window.y);
  var texture = 0f;
  var betweenBlocks = vec2f();
  // @unroll gpu
  for (var lag = 0; lag < 7; lag++) {
    let both = workgroupSum(lagged[0], thread) / (SIDE * pixels);
    // Shifting keeps every index constant, and so `lagged` in registers.
    // @unroll
    for (var step = 0; step < 6; step++) {
      lagged[step] = lagged[step + 1];
    }
    texture += select(2.0, 1.0, lag == 0) * both.x * both.y + 2 * both.z * both.w;
    if (lag == 0) {
      betweenBlocks = both.xy;
    }
  }
  let lengths = estimateSpeckleLength(workgroupSum(sums.far, thread) / max(workgroupSum(sums.near, thread), vec4f(1e-20)));
  let speckleArea = sqrt(lengths.x * lengths.y * lengths.z * lengths.w);
  let withinBlocks = max(1 - betweenBlocks / SIDE, vec2f());
  let area = max(max(texture, 0) + withinBlocks.x * withinBlocks.y * speckleArea, 0.25);

  counts = workgroupSum(counts, thread);
  const BLOCK_AREA = SIDE * SIDE;
  let patchBlocks = max(texture / max(betweenBlocks.x * betweenBlocks.y, 1e-6), 1);
  let thirdCumulant = counts.x / pixels * counts.y / (BLOCK_AREA * BLOCK_AREA) * patchBlocks * patchBlocks;
  let skewness = SKEWNESS_GAIN * max(thirdCumulant, 0) / pow(pixels * area, 1.5);
  // Speckle nearly as large as a block correlates neighbouring blocks.
  let detail = counts.z * inverseSqrt(max(counts.w, 1e-6) * (1 + speckleArea / SIDE));
  let slopeCovariance = workgroupSum(vec4f(slopes, 0), thread).xyz / (pixels * pixels);

  let matched = origins.search + (found.lag + FACTOR / 2) / FACTOR;
  let fill = workgroupSum(vec4f(
    computeFillFraction(false, origins.reference, args.window, thread),
    computeFillFraction(true, matched, args.window, thread),
    computeFillFraction(true, origins.search, args.window + 2 * args.search, thread),
    0,
  ), thread).xyz;
  if (thread == 0) {
    statistics[window] = MatchStatistics(slopeCovariance, pixels / area, fill, skewness, detail);
  }
}
