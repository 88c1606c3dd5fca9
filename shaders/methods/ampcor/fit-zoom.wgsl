// Finds the final peak in each window's zoom, and writes the window's result. A workgroup takes one.
//   surfaces  [window - args.first][lag row][lag column]
//   views     [window][VIEW_SIDE][VIEW_SIDE], for the inspector

@group(0) @binding(1) var<storage, read> surfaces: array<f32>;
@group(0) @binding(2) var<storage, read> weights: array<vec2f>;
@group(0) @binding(3) var<storage, read> firstPeaks: array<FirstPeak>;
@group(0) @binding(4) var<storage, read> matches: array<Match>;
@group(0) @binding(5) var<storage, read> statistics: array<MatchStatistics>;
@group(0) @binding(6) var<storage, read_write> views: array<f32>;
@group(0) @binding(7) var<storage, read_write> results: array<f32>;

// A whole period, and the ascent may wrap around its ends.
const FULL_REGION = Region(vec2i(), vec2i(SIDE - 1), vec2i(-(1 << 24)), vec2i(1 << 24));

fn createRegion(cell: vec2i) -> Region {
  if (args.radius == 0) {
    return FULL_REGION;
  }
  let first = max(cell - args.radius, vec2i());
  let end = min((cell + args.radius) * args.factor + args.includesEnd, vec2i(SIDE * args.factor));
  return Region(first, min(cell + args.radius, vec2i(SIDE)), first * args.factor, end - 1);
}

fn writeResults(window: i32, found: FirstPeak, position: vec2i, height: f32) {
  let observed = statistics[window];
  // A bright target beside the window rings through the oversampled cut-out and can mask the match
  // there, so the zoom must confirm the first peak.
  let isConfirmed = all(abs(position - found.zoomPeak * args.factor) <= vec2i(args.factor * args.rawOversampling));
  // One-pass looks one pixel each way from the first peak, which bounds an axis with a search of 0.
  let isAtLimit = args.includesEnd == 0 && any(abs(2 * (position - found.zoomPeak * args.factor) + 1) >= vec2i(2 * args.radius * args.factor - 1));
  let significance = select(0, computeSignificance(min(found.peak, height), observed), isConfirmed || found.isOnEdge != 0);
  let isEmpty = isNoData(matches[window], observed, significance < bitcast<f32>(args.thresholdBits));
  writeResult(window, args.windowCount, Result(
    found.zoomOffset + vec2f(position) / f32(args.factor * args.rawOversampling),
    found.snr,
    found.peak,
    found.covariance,
    significance,
    -1,
    select(select(MATCHED, ON_EDGE, found.isOnEdge != 0 || isAtLimit), NO_DATA, isEmpty),
  ));
}

fn writeView(window: i32, centre: vec2i, thread: i32) {
  const PATCHES = VIEW_SIDE / PATCH;
  for (var index = 0; index < PATCHES * PATCHES; index++) {
    let corner = vec2i(index % PATCHES, index / PATCHES) * PATCH;
    let middle = centre + (corner + MIDDLE - VIEW_SIDE / 2) * args.viewStride;
    interpolateRows(middle, args.viewStride, FULL_REGION, thread);
    for (var cell = thread; cell < PATCH * PATCH; cell += THREADS) {
      let height = computePatchHeight(middle, args.viewStride, FULL_REGION, cell);
      views[(window * VIEW_SIDE + corner.y + cell / PATCH) * VIEW_SIDE + corner.x + cell % PATCH] = level + height;
    }
    workgroupBarrier();
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
  let item = flatGroup(id);
  if (item >= args.items) {
    return;
  }
  let thread = i32(index);
  let window = args.first + item;
  let found = firstPeaks[window];
  zoomStart = (item * args.lags.y + found.zoomCorner.y) * args.lags.x + found.zoomCorner.x;
  let best = findMaxPosition(createRegion(found.zoomPeak), thread);
  if (thread == 0) {
    writeResults(window, found, wrapIndex(best.position), level + best.height);
  }
  if (args.viewStride > 0) {
    writeView(window, best.position, thread);
  }
}
