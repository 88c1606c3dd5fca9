// Copies a rectangle of a page of stored samples into a tile, as vec2f. An invocation takes ROWS pixels
// of one column.
//   page     COMPONENT_BYTES-wide numbers as the file holds them, in the page's SampleOrder
//   samples  [tile row][tile column]

@group(0) @binding(1) var<storage, read> page: array<u32>;
@group(0) @binding(2) var<storage, read_write> samples: array<vec2f>;

// Larger magnitudes are fill values such as -3.4e38, and would overflow any filter.
const MAX_MAGNITUDE = 1e30f;
const MAX_FLOAT_BITS = 0x7f7fffffu;
// How far along its row a substitute for a missing real sample is searched for.
const SUBSTITUTE_RADIUS = 4;

fn loadWord(index: i32) -> u32 {
  let word = page[index];
  if (!IS_BIG_ENDIAN || COMPONENT_BYTES == 1) {
    return word;
  }
  let swapped = ((word & 0x00ff00ffu) << 8) | ((word >> 8) & 0x00ff00ffu);
  return select((swapped << 16) | (swapped >> 16), swapped, COMPONENT_BYTES == 2);
}

// Drops the low 29 bits. NaN, infinity and what f32 cannot hold become the largest f32.
fn narrowDouble(high: u32, low: u32) -> u32 {
  let exponent = i32((high >> 20) & 0x7ffu) - 1023 + 127;
  let bits = (high & 0x80000000u) | (u32(exponent) << 23) | ((high & 0xfffffu) << 3) | (low >> 29);
  return select(select(bits, 0u, exponent <= 0), MAX_FLOAT_BITS, exponent >= 255);
}

// The bits of the component as an f32. They stay u32 until tested, because WGSL leaves any
// expression with a NaN or infinite value undefined.
fn readComponentBits(index: i32) -> u32 {
  if (COMPONENT_BYTES == 8) {
    let high = i32(!IS_BIG_ENDIAN);
    return narrowDouble(loadWord(2 * index + high), loadWord(2 * index + 1 - high));
  }
  if (IS_FLOAT && COMPONENT_BYTES == 4) {
    return loadWord(index);
  }
  const PER_WORD = max(4 / COMPONENT_BYTES, 1);
  const BITS = 32u / PER_WORD;
  let word = loadWord(index >> countTrailingZeros(u32(PER_WORD)));
  let first = u32(index & (PER_WORD - 1)) * BITS;
  let bits = extractBits(word, first, BITS);
  if (IS_FLOAT) {
    let isFinite = (bits & 0x7c00u) != 0x7c00u;
    return select(MAX_FLOAT_BITS, bitcast<u32>(unpack2x16float(select(0u, bits, isFinite)).x), isFinite);
  }
  return bitcast<u32>(select(f32(bits), f32(extractBits(bitcast<i32>(word), first, BITS)), IS_SIGNED));
}

// NaN and infinity become the largest f32, which isPresent rejects.
fn loadComponent(index: i32) -> f32 {
  let bits = readComponentBits(index);
  return bitcast<f32>(select(bits, MAX_FLOAT_BITS, (bits & 0x7fffffffu) > MAX_FLOAT_BITS));
}

fn computeSampleIndex(at: vec2i) -> i32 {
  if (IS_ROW_MAJOR) {
    return at.y * args.pageSize.x + at.x;
  }
  let reversed = select(at, args.pageSize - 1 - at, args.isReversed == vec2i(1));
  let stored = select(reversed, reversed.yx, args.isTransposed == 1);
  let size = select(args.pageSize, args.pageSize.yx, args.isTransposed == 1);
  let panelStart = stored.x - (stored.x + args.panelOffset) % args.panelWidth;
  let left = max(panelStart, 0);
  let width = min(panelStart + args.panelWidth, size.x) - left;
  return left * size.y + stored.y * width + stored.x - left;
}

fn loadSample(at: vec2i) -> vec2f {
  let index = computeSampleIndex(at);
  if (IS_COMPLEX) {
    let planar = vec2i(index, index + args.pageSize.x * args.pageSize.y);
    let parts = select(2 * index + vec2i(0, 1), planar, !IS_ROW_MAJOR && args.isPlanar == 1);
    return vec2f(loadComponent(parts.x), loadComponent(parts.y));
  }
  return vec2f(loadComponent(index), 0);
}

fn isPresent(sample: vec2f) -> bool {
  let isNoData = HAS_NO_DATA && sample.x == bitcast<f32>(args.noDataBits) && sample.y == 0;
  return all(abs(sample) <= vec2f(MAX_MAGNITUDE)) && !isNoData;
}

// Zero is an ordinary complex sample, but in a real image it may be an extreme outlier.
fn findSubstitute(at: vec2i) -> f32 {
  if (IS_COMPLEX) {
    return 0;
  }
  for (var step = 2; step < 2 * SUBSTITUTE_RADIUS + 2; step++) {
    let column = at.x + select(1, -1, (step & 1) == 0) * (step >> 1);
    let neighbour = loadSample(vec2i(clamp(column, 0, args.pageSize.x - 1), at.y));
    if (isPresent(neighbour)) {
      return neighbour.x;
    }
  }
  return 0;
}

fn decodePixel(step: vec2i) {
  if (any(step >= args.size)) {
    return;
  }
  let at = clamp(args.fromPage + step, vec2i(0), args.pageSize - 1);
  var sample = loadSample(at);
  if (!isPresent(sample)) {
    sample = vec2f(findSubstitute(at), MISSING);
  }
  if (any(at != args.fromPage + step)) {
    sample = select(vec2f(sample.x, REPEATED), vec2f(), IS_COMPLEX);
  }
  let to = args.toTile + step;
  samples[to.y * args.tileWidth + to.x] = sample;
}

@compute @workgroup_size(64, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  // @unroll gpu
  for (var row = 0; row < ROWS; row++) {
    decodePixel(vec2i(i32(id.x), i32(id.y) * ROWS + row));
  }
}
