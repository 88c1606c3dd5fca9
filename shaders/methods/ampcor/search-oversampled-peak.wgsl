// Finds the maximum of a SIDE x SIDE zoom as if it had been oversampled `args.factor` times, without
// building that surface: the workgroup ascends from each cell that could lie beside the maximum, by
// ever finer patches of PATCH x PATCH positions. Every invocation must call these functions.
// Needs `surfaces`, and `weights`: two periods of the interpolator's response, one entry per position.

const PATCH = 7;
const MIDDLE = PATCH / 2;
// Between cells, the surface rises by less than this fraction of its whole span.
const MAX_RISE = 0.3;
const MAX_STARTS = 32;
const MAX_PATCHES = 16;
const NO_HEIGHT = -4f;

var<private> zoomStart: i32;
// Heights are measured from the highest cell, which keeps the precision that a flat top needs.
var<private> level: f32;
// The sum of the cells with alternating signs. Its bin leaves a real part when both axes are padded.
var<private> nyquist: f32;

// [row of the zoom][column of the patch]
var<workgroup> interpolatedRows: array<f32, SIDE * PATCH>;
var<workgroup> uniformMax: vec2f;

// The cells to start from, and the positions that the ascent may reach. Both ranges are inclusive.
struct Region {
  firstCell: vec2i,
  lastCell: vec2i,
  low: vec2i,
  high: vec2i,
}

struct SearchPoint {
  position: vec2i,
  height: f32,
}

// As workgroupMax, but known by the compiler to be uniform, so that it can end a loop with barriers.
fn reduceUniformMax(entry: vec2f, thread: i32) -> vec2f {
  let highest = workgroupMax(entry, thread);
  if (thread == 0) {
    uniformMax = highest;
  }
  return workgroupUniformLoad(&uniformMax);
}

fn loadZoom(cell: vec2i) -> f32 {
  return surfaces[zoomStart + cell.y * args.lags.x + cell.x] - level;
}

// The zoom repeats, so the cell after the last is the first.
fn getStartHeight(cell: vec2i) -> f32 {
  return loadZoom(select(cell, vec2i(), cell == vec2i(SIDE)));
}

fn wrapIndex(position: vec2i) -> vec2i {
  let period = SIDE * args.factor;
  return (position % period + period) % period;
}

fn getPatchPosition(centre: vec2i, stride: i32, index: i32, region: Region) -> vec2i {
  return clamp(centre + (vec2i(index % PATCH, index / PATCH) - MIDDLE) * stride, region.low, region.high);
}

// Fills `interpolatedRows` for a patch. A barrier must come before the next call.
fn interpolateRows(centre: vec2i, stride: i32, region: Region, thread: i32) {
  for (var index = thread; index < SIDE * PATCH; index += THREADS) {
    let at = wrapIndex(getPatchPosition(centre, stride, index % PATCH, region)).x + SIDE * args.factor;
    var sum = 0f;
    for (var column = 0; column < hideBound(SIDE); column++) {
      sum += loadZoom(vec2i(column, index / PATCH)) * weights[at - column * args.factor].x;
    }
    interpolatedRows[index] = sum;
  }
  workgroupBarrier();
}

fn computePatchHeight(centre: vec2i, stride: i32, region: Region, index: i32) -> f32 {
  let at = wrapIndex(getPatchPosition(centre, stride, index, region)) + SIDE * args.factor;
  var height = -nyquist * weights[at.x].y * weights[at.y].y;
  for (var row = 0; row < hideBound(SIDE); row++) {
    height += interpolatedRows[row * PATCH + index % PATCH] * weights[at.y - row * args.factor].x;
  }
  return height;
}

fn findLocalMax(cell: vec2i, region: Region, thread: i32) -> SearchPoint {
  var best = SearchPoint(clamp(cell * args.factor, region.low, region.high), 0);
  var stride = (args.factor + MIDDLE - 1) / MIDDLE;
  for (var patches = 0; patches < MAX_PATCHES && stride > 0; patches++) {
    let centre = best.position;
    interpolateRows(centre, stride, region, thread);
    var own = vec2f(NO_HEIGHT, PATCH * PATCH);
    for (var index = thread; index < PATCH * PATCH; index += THREADS) {
      own = selectMax(own, vec2f(computePatchHeight(centre, stride, region, index), f32(index)));
    }
    let highest = reduceUniformMax(own, thread);
    best = SearchPoint(getPatchPosition(centre, stride, i32(highest.y), region), highest.x);
    // A maximum on the patch's boundary may not be a local maximum of the surface.
    if (all(abs(best.position - centre) < vec2i(MIDDLE * stride))) {
      stride = select((stride + 3) / 4, 0, stride == 1);
    }
  }
  return best;
}

// Sets `level` and `nyquist`, and returns the zoom's span.
fn measureZoom(region: Region, thread: i32) -> f32 {
  var extremes = vec2f(NO_HEIGHT);
  var alternating = 0f;
  for (var index = thread; index < SIDE * SIDE; index += THREADS) {
    let cell = vec2i(index % SIDE, index / SIDE);
    let value = loadZoom(cell);
    let isInside = all(cell >= region.firstCell) && all(cell <= region.lastCell);
    alternating += select(value, -value, (cell.x + cell.y) % 2 == 1);
    extremes = max(extremes, vec2f(select(NO_HEIGHT, value, isInside), -value));
  }
  nyquist = workgroupSum(vec4f(alternating), thread).x;
  let highest = reduceUniformMax(extremes.xx, thread).x;
  level = highest;
  return highest + reduceUniformMax(extremes.yy, thread).x;
}

fn isOnRidge(cell: vec2i, region: Region) -> bool {
  let before = max(cell - 1, region.firstCell);
  let after = min(cell + 1, region.lastCell);
  let alongRange = max(getStartHeight(vec2i(before.x, cell.y)), getStartHeight(vec2i(after.x, cell.y)));
  let alongAzimuth = max(getStartHeight(vec2i(cell.x, before.y)), getStartHeight(vec2i(cell.x, after.y)));
  return getStartHeight(cell) >= min(alongRange, alongAzimuth);
}

// Tries the starts from the highest down, until none could rise above the best so far.
fn findMaxPosition(region: Region, thread: i32) -> SearchPoint {
  let rise = MAX_RISE * measureZoom(region, thread);
  let size = region.lastCell - region.firstCell + 1;
  var best = SearchPoint(vec2i(), NO_HEIGHT / 2);
  var tried = vec2f(-NO_HEIGHT, 0);
  for (var starts = 0; starts < MAX_STARTS; starts++) {
    var next = vec2f(NO_HEIGHT, 0);
    for (var index = thread; index < size.x * size.y; index += THREADS) {
      let cell = region.firstCell + vec2i(index % size.x, index / size.x);
      let start = vec2f(getStartHeight(cell), f32(index));
      if (start.x + rise > best.height && any(selectMax(start, tried) != start) && isOnRidge(cell, region)) {
        next = selectMax(next, start);
      }
    }
    tried = reduceUniformMax(next, thread);
    if (tried.x == NO_HEIGHT) {
      break;
    }
    let reached = findLocalMax(region.firstCell + vec2i(i32(tried.y) % size.x, i32(tried.y) / size.x), region, thread);
    if (reached.height > best.height) {
      best = reached;
    }
  }
  return best;
}
