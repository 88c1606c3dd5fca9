// Finds the highest cell of the first surface, with ISCE's SNR and covariance there. A workgroup
// takes one window. The surface has `args.step` cells per pixel, and `args.border` unsearched cells
// around the search.
//   surfaces  [window - args.first][lag row][lag column]

@group(0) @binding(1) var<storage, read> surfaces: array<f32>;
@group(0) @binding(2) var<storage, read> windows: array<Window>;
@group(0) @binding(3) var<storage, read_write> firstPeaks: array<FirstPeak>;

// ISCE's sentinel covariance for a peak with degenerate curvature.
const UNKNOWN_COVARIANCE = vec3f(99, 99, 0);

var<private> surfaceStart: i32;

fn loadSurface(lag: vec2i) -> f32 {
  return surfaces[surfaceStart + lag.y * args.lags.x + lag.x];
}

fn isInSurface(lag: vec2i) -> bool {
  return all(lag >= vec2i()) && all(lag < args.lags);
}

fn getCell(index: i32, width: i32) -> vec2i {
  return vec2i(index % width, index / width);
}

fn findMaxCell(thread: i32) -> vec2i {
  let size = args.lags - 2 * args.border;
  var best = vec2f(-2, 0);
  for (var cell = thread; cell < size.x * size.y; cell += THREADS) {
    best = selectMax(best, vec2f(loadSurface(getCell(cell, size.x) + args.border), f32(cell)));
  }
  return getCell(i32(workgroupMax(best, thread).y), size.x) + args.border;
}

fn computeMeanSquare(peak: vec2i, thread: i32) -> f32 {
  var squares = vec4f();
  for (var cell = thread; cell < args.box.x * args.box.y; cell += THREADS) {
    let lag = peak + (getCell(cell, args.box.x) - args.box / 2) * args.step;
    if (all(lag >= vec2i(args.border)) && all(lag < args.lags - args.border) && any(lag != peak)) {
      let value = loadSurface(lag);
      squares += vec4f(value * value, 1, 0, 0);
    }
  }
  squares = workgroupSum(squares, thread);
  return squares.x / max(squares.y, 1);
}

// 2e H⁻¹ + (N e² / 2) H⁻², where e = 1 - peak and H = N × curvature. N is kept out of the products,
// which would overflow with it.
fn computeCovariance(peak: vec2i) -> vec3f {
  if (!isInSurface(peak - args.step) || !isInSurface(peak + args.step)) {
    return UNKNOWN_COVARIANCE;
  }
  let rangeStep = vec2i(args.step, 0);
  let azimuthStep = rangeStep.yx;
  let height = loadSurface(peak);
  let curvature = vec3f(
    2 * height - loadSurface(peak + rangeStep) - loadSurface(peak - rangeStep),
    2 * height - loadSurface(peak + azimuthStep) - loadSurface(peak - azimuthStep),
    (loadSurface(peak + azimuthStep + rangeStep) + loadSurface(peak - azimuthStep - rangeStep) -
      loadSurface(peak + azimuthStep - rangeStep) - loadSurface(peak - azimuthStep + rangeStep)) / 4,
  );
  let samples = f32(args.samples);
  let det = curvature.x * curvature.y - curvature.z * curvature.z;
  if (abs(det) * samples * samples < 0.01) {
    return UNKNOWN_COVARIANCE;
  }
  let inverse = vec3f(curvature.yx, -curvature.z) / det;
  let squared = vec3f(inverse.xy * inverse.xy + inverse.z * inverse.z, inverse.z * (inverse.x + inverse.y));
  let misfit = max(1 - height, 0);
  return (2 * misfit * inverse + misfit * misfit / 2 * squared) / samples;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
  let item = flatGroup(id);
  if (item >= args.items) {
    return;
  }
  let thread = i32(index);
  surfaceStart = item * args.lags.x * args.lags.y;
  let lag = findMaxCell(thread);
  let noise = computeMeanSquare(lag, thread);
  if (thread > 0) {
    return;
  }

  let window = args.first + item;
  let middle = args.lags / 2;
  let radius = args.zoomSearch * args.step;
  let corner = clamp(lag - radius, vec2i(), args.lags - 1 - 2 * radius);
  let skippedCells = vec2i(lag - radius > corner);
  let peak = loadSurface(lag);
  firstPeaks[window] = FirstPeak(
    windows[window].search + corner,
    // Without a border, the zoom is a surface of its own from a second pass.
    select(corner, vec2i(), args.border == 0),
    vec2f(corner - middle) / f32(args.step) + vec2f(skippedCells) / f32(args.rawOversampling),
    (lag - corner) * args.rawOversampling / args.step - skippedCells,
    computeCovariance(lag),
    peak,
    peak * peak / max(noise, 1e-30),
    // An axis with a search of 0 has one lag, which is no boundary.
    u32(any((abs(lag - middle) == middle - args.border) & (lag != middle))),
    vec2u(skippedCells),
  );
}
