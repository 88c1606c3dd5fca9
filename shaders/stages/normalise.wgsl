// Adds a window's cells, turns the sums into normalised cross-correlation with the means removed,
// and finds the highest. A workgroup takes one window.
//   products  [group][cell row][cell column][lag]
//   moments   the secondary's (sum, sum of squares) under a window, by its first pixel
//   surfaces  [window][lag row][lag column]

@group(0) @binding(1) var<storage, read> reference: array<f32>;
@group(0) @binding(2) var<storage, read> moments: array<vec2f>;
@group(0) @binding(3) var<storage, read> windows: array<Window>;
@group(0) @binding(4) var<storage, read> products: array<f32>;
@group(0) @binding(5) var<storage, read> activeMask: array<u32>;
@group(0) @binding(6) var<storage, read_write> surfaces: array<f32>;
@group(0) @binding(7) var<storage, read_write> matches: array<Match>;

fn loadMoments(at: vec2i) -> vec2f {
  return moments[at.y * args.momentsStride + at.x];
}

// A step beyond the last lag repeats `firstLag`.
fn getLag(firstLag: i32, step: i32) -> i32 {
  let lag = firstLag + step * THREADS;
  return select(firstLag, lag, lag < args.lags.x * args.lags.y);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
  let window = flatGroup(id);
  if (window >= args.windowCount || (args.hasMask != 0 && activeMask[window] == 0)) {
    return;
  }
  let thread = i32(index);
  let origins = windows[window];
  let pixels = f32(args.window.x * args.window.y);

  var part = vec2f();
  let corner = args.referenceFirst + origins.reference.y * args.referenceStride + origins.reference.x;
  const LANES = min(THREADS, 32);
  for (var column = thread % LANES; column < args.window.x; column += LANES) {
    for (var top = thread / LANES; top < args.window.y; top += ROWS_PER_PASS * THREADS / LANES) {
      // @unroll
      for (var step = 0; step < ROWS_PER_PASS; step++) {
        let row = top + step * THREADS / LANES;
        let stored = reference[corner + min(row, args.window.y - 1) * args.referenceStride + column];
        let value = select(0, stored, row < args.window.y);
        part += vec2f(value, value * value);
      }
    }
  }
  let own = workgroupSum(vec4f(part, 0, 0), thread).xy;
  let referenceMean = own.x / pixels;
  let referenceDeviation = computeDeviation(own, pixels);

  let lagCount = args.lags.x * args.lags.y;
  let windowRow = window / args.count.x;
  let cellRow = windowRow / args.count.y * args.cells.y + windowRow % args.count.y * args.perSkip.y;
  let firstCell = cellRow * args.cells.x + window % args.count.x * args.perSkip.x;
  var best = vec2f(-2, 0);
  for (var firstLag = thread; firstLag < lagCount; firstLag += LAGS_PER_PASS * THREADS) {
    var sums = array<f32, LAGS_PER_PASS>();
    for (var column = 0; column < args.perWindow.x; column++) {
      for (var row = 0; row < args.perWindow.y; row++) {
        // @unroll
        for (var step = 0; step < LAGS_PER_PASS; step++) {
          sums[step] += products[(firstCell + row * args.cells.x + column) * lagCount + getLag(firstLag, step)];
        }
      }
    }
    // @unroll
    for (var step = 0; step < LAGS_PER_PASS; step++) {
      let lag = getLag(firstLag, step);
      let other = loadMoments(origins.search + unflattenIndex(lag, args.lags.x));
      let value = normaliseCovariance((sums[step] - referenceMean * other.x) / pixels, vec2f(referenceDeviation, computeDeviation(other, pixels)));
      surfaces[window * lagCount + lag] = value;
      best = selectMax(best, vec2f(value, f32(lag)));
    }
  }
  best = workgroupMax(best, thread);

  if (thread == 0) {
    let lag = unflattenIndex(i32(best.y), args.lags.x);
    let other = loadMoments(origins.search + lag);
    let deviation = vec2f(referenceDeviation, computeDeviation(other, pixels));
    matches[window] = Match(lag, vec2f(), vec2f(referenceMean, other.x / pixels), deviation, best.x);
  }
}
