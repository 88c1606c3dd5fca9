// Correlates the oversampled amplitudes around a whole-pixel peak. A workgroup takes one window, and
// each invocation COLUMNS pixel columns at a time, with all LAGS x LAGS sums in registers.
//   reference, secondary  see lib/amplitudes.wgsl
//   surfaces              [window][lag row][lag column], made with the reference moved by args.phase samples
//   neighbourhoods        [candidate][window]

@group(0) @binding(1) var<storage, read> reference: array<f32>;
@group(0) @binding(2) var<storage, read> secondary: array<f32>;
@group(0) @binding(3) var<storage, read> windows: array<Window>;
@group(0) @binding(4) var<storage, read> surfaces: array<f32>;
@group(0) @binding(5) var<storage, read> matches: array<Match>;
@group(0) @binding(6) var<storage, read> activeMask: array<u32>;
@group(0) @binding(7) var<storage, read_write> neighbourhoods: array<Neighbourhood>;

const MIDDLE = LAGS / 2;
// The fit is trusted this far from the middle lag; further out, the lags are moved and summed again.
const MAX_REMAINDER = 0.85;
const MAX_MOVES = 2;
const BOUNDARY_RADIUS = 4;

var<workgroup> values: array<f32, LAGS * LAGS>;
// Column moments, [lag row][column], that leave and enter as the range lag increases.
var<workgroup> leaving: array<vec2f, LAGS * LAGS>;
var<workgroup> entering: array<vec2f, LAGS * LAGS>;
var<workgroup> middle: Match;

var<private> products: array<f32, LAGS * LAGS>;
var<private> referenceMoments: vec2f;
var<private> secondaryMoments: array<vec2f, LAGS>;

fn loadSurface(window: i32, lag: vec2i) -> f32 {
  let lags = 2 * args.search + 1;
  let at = clamp(lag, vec2i(), lags - 1);
  return surfaces[(window * lags.y + at.y) * lags.x + at.x];
}

// A parabola would pull speckle's narrow peak toward the whole pixel.
fn estimateRemainder(window: i32, found: Match) -> vec2f {
  let before = vec2f(loadSurface(window, found.lag - vec2i(1, 0)), loadSurface(window, found.lag - vec2i(0, 1)));
  let after = vec2f(loadSurface(window, found.lag + vec2i(1, 0)), loadSurface(window, found.lag + vec2i(0, 1)));
  return (after - before) / max(found.peak + max(before, after) - 2 * min(before, after), vec2f(1e-9));
}

fn measureNeighbourhood(window: i32, peak: vec2i, thread: i32) -> vec2f {
  let first = max(peak - args.snrRadius, vec2i());
  let size = min(peak + args.snrRadius, 2 * args.search) - first + 1;
  var squares = vec4f();
  for (var cell = thread; cell < size.x * size.y; cell += THREADS) {
    let lag = first + unflattenIndex(cell, size.x);
    let value = loadSurface(window, lag);
    squares += select(vec4f(), vec4f(value * value, 1, 0, 0), any(abs(lag - peak) > vec2i(1)));
  }
  squares = workgroupSum(squares, thread);

  const SIDE = 2 * BOUNDARY_RADIUS + 1;
  var boundaryMax = vec2f(-1, 0);
  for (var cell = thread; cell < SIDE * SIDE; cell += THREADS) {
    let lag = clamp(peak + vec2i(cell % SIDE, cell / SIDE) - BOUNDARY_RADIUS, vec2i(), 2 * args.search);
    // The peak's own flank is no indication of a match beyond the boundary.
    if (any(abs(lag - args.search) == args.search) && any(abs(lag - peak) > vec2i(1))) {
      boundaryMax.x = max(boundaryMax.x, loadSurface(window, lag));
    }
  }
  return vec2f(select(-1, squares.x / max(squares.y, 1), squares.y > 0), workgroupMax(boundaryMax, thread).x);
}

// `corner` and `first` are the samples where the window and its first lag begin.
fn sumProducts(corner: vec2i, first: vec2i, pivot: f32, thread: i32) {
  products = array<f32, LAGS * LAGS>();
  referenceMoments = vec2f();
  let rows = args.window.y * FACTOR;
  // @if cpu
  for (var column = thread * COLUMNS; column < args.window.x; column += THREADS * COLUMNS) {
    var referenceAt = getAmplitudeIndex(corner, args.referenceWidth) + column;
    var secondaryAt = array<i32, FACTOR>();
    // @unroll
    for (var part = 0; part < FACTOR; part++) {
      secondaryAt[part] = getAmplitudeIndex(first + vec2i(part, 0), args.secondaryWidth) + column;
    }
    // The reference's last LAGS rows, the latest first. Samples outside the window count as zero.
    var recent = array<array<f32, WIDTH>, LAGS>();
    for (var row = 0; row < rows + LAGS - 1; row++) {
      // @unroll
      for (var step = 0; step < LAGS; step++) {
        recent[LAGS - 1 - step] = recent[max(LAGS - 2 - step, 0)];
      }
      // @unroll
      for (var sample = 0; sample < WIDTH; sample++) {
        let stored = reference[referenceAt + sample % FACTOR * args.referenceWidth + sample / FACTOR];
        let value = select(0, stored - pivot, (row < rows) & (column + sample / FACTOR < args.window.x));
        recent[0][sample] = value;
        referenceMoments += vec2f(value, value * value);
      }
      var moving = array<f32, SPAN>();
      // @unroll
      for (var sample = 0; sample < SPAN; sample++) {
        moving[sample] = secondary[secondaryAt[sample % FACTOR] + sample / FACTOR];
      }
      referenceAt += FACTOR * args.referenceWidth;
      // @unroll
      for (var part = 0; part < FACTOR; part++) {
        secondaryAt[part] += FACTOR * args.secondaryWidth;
      }
      // @unroll
      for (var lagRow = 0; lagRow < LAGS; lagRow++) {
        // @unroll
        for (var lagColumn = 0; lagColumn < LAGS; lagColumn++) {
          // @unroll
          for (var sample = 0; sample < WIDTH; sample++) {
            let sum = &products[lagRow * LAGS + lagColumn];
            *sum = fma(recent[lagRow][sample], moving[sample + lagColumn], *sum);
          }
        }
      }
    }
  }
  // @else
  for (var column = thread; column < args.window.x; column += THREADS) {
    var referenceAt = getAmplitudeIndex(corner, args.referenceWidth) + column;
    var secondaryAt = array<i32, FACTOR>();
    // @unroll
    for (var part = 0; part < FACTOR; part++) {
      secondaryAt[part] = getAmplitudeIndex(first + vec2i(part, 0), args.secondaryWidth) + column;
    }
    // The reference's last LAGS rows, in a ring. Rows past the window's end count as zero.
    var recent = array<f32, LAGS * FACTOR>();
    for (var top = 0; top < rows + LAGS - 1; top += LAGS) {
      // @unroll
      for (var step = 0; step < LAGS; step++) {
        var moving = array<f32, SPAN>();
        // @unroll
        for (var lagColumn = 0; lagColumn < SPAN; lagColumn++) {
          moving[lagColumn] = secondary[secondaryAt[lagColumn % FACTOR] + lagColumn / FACTOR];
        }
        // @unroll
        for (var part = 0; part < FACTOR; part++) {
          let value = select(0, reference[referenceAt] - pivot, top + step < rows);
          recent[step * FACTOR + part] = value;
          referenceMoments += vec2f(value, value * value);
          referenceAt += args.referenceWidth;
          secondaryAt[part] += FACTOR * args.secondaryWidth;
          // @unroll
          for (var lagRow = 0; lagRow < LAGS; lagRow++) {
            // @unroll
            for (var lagColumn = 0; lagColumn < LAGS; lagColumn++) {
              products[lagRow * LAGS + lagColumn] += recent[(step + LAGS - lagRow) % LAGS * FACTOR + part] * moving[part + lagColumn];
            }
          }
        }
      }
    }
  }
  // @endif
}

fn loadMoments(index: i32, pivot: f32) -> vec2f {
  let value = secondary[index] - pivot;
  return vec2f(value, value * value);
}

// The secondary's moments at the first range lag, for each azimuth lag, and the columns that change.
fn sumMoments(first: vec2i, pivot: f32, thread: i32) {
  secondaryMoments = array<vec2f, LAGS>();
  let size = args.window * FACTOR;
  let stride = FACTOR * args.secondaryWidth;
  for (var column = thread; column < size.x + LAGS - 1; column += THREADS) {
    let top = getAmplitudeIndex(first + vec2i(column, 0), args.secondaryWidth);
    var sum = vec2f();
    for (var row = 0; row < size.y; row += MOMENT_ROWS) {
      // @unroll
      for (var step = 0; step < MOMENT_ROWS; step++) {
        sum += select(vec2f(), loadMoments(top + (row + step) * stride, pivot), row + step < size.y);
      }
    }
    // @unroll gpu
    for (var lagRow = 0; lagRow < LAGS; lagRow++) {
      if (column < LAGS - 1) {
        leaving[lagRow * LAGS + column] = sum;
      }
      if (column < size.x) {
        secondaryMoments[lagRow] += sum;
      } else {
        entering[lagRow * LAGS + column - size.x] = sum;
      }
      sum += loadMoments(top + (size.y + lagRow) * stride, pivot) - loadMoments(top + lagRow * stride, pivot);
    }
  }
}

// Fills `values` and `middle`. The first LAGS invocations each take one range lag.
fn normaliseProducts(lag: vec2i, pivot: vec2f, thread: i32) {
  let count = f32(args.window.x * args.window.y * FACTOR * FACTOR);
  // @unroll gpu
  for (var lagRow = 0; lagRow < LAGS; lagRow++) {
    // On a CPU each row is shifted to the front, because a computed index would keep `products` in memory.
    // @if cpu
    const FIRST = 0;
    // @else
    const FIRST = lagRow * LAGS;
    // @endif
    let moments = workgroupSum(vec4f(referenceMoments, secondaryMoments[lagRow]), thread);
    var product = 0f;
    // @unroll
    for (var quad = 0; quad < QUADS; quad++) {
      let sums = workgroupSum(vec4f(
        products[FIRST + 4 * quad],
        products[FIRST + min(4 * quad + 1, LAGS - 1)],
        products[FIRST + min(4 * quad + 2, LAGS - 1)],
        products[FIRST + min(4 * quad + 3, LAGS - 1)],
      ), thread);
      product += dot(sums, vec4f(vec4i(4 * quad) + vec4i(0, 1, 2, 3) == vec4i(thread)));
    }
    // @if cpu
    // @unroll
    for (var cell = 0; cell < CELLS; cell++) {
      products[cell] = products[min(cell + LAGS, CELLS - 1)];
    }
    // @endif
    if (thread < LAGS) {
      var other = moments.zw;
      for (var column = 0; column < thread; column++) {
        other += entering[lagRow * LAGS + column] - leaving[lagRow * LAGS + column];
      }
      let mean = pivot + vec2f(moments.x, other.x) / count;
      let deviation = vec2f(computeDeviation(moments.xy, count), computeDeviation(other, count));
      let value = normaliseCovariance((product - moments.x * mean.y) / count, deviation);
      values[lagRow * LAGS + thread] = value;
      if (lagRow == MIDDLE && thread == MIDDLE) {
        middle = Match(lag, vec2f(), mean, deviation, value);
      }
    }
  }
}

// Where `values` peaks, from its middle, by a parabola on each axis.
fn estimatePeak(thread: i32) -> vec2f {
  var best = vec2f(-2, 0);
  for (var cell = thread; cell < LAGS * LAGS; cell += THREADS) {
    best = selectMax(best, vec2f(values[cell], f32(cell)));
  }
  best = workgroupMax(best, thread);
  let cell = i32(best.y);
  let at = vec2i(cell % LAGS, cell / LAGS);
  let isInner = (at > vec2i()) & (at < vec2i(LAGS - 1));
  let step = select(vec2i(), vec2i(1, LAGS), isInner);
  let before = vec2f(values[cell - step.x], values[cell - step.y]);
  let after = vec2f(values[cell + step.x], values[cell + step.y]);
  return vec2f(at - MIDDLE) + fitParabolaPeak(before, best.x, after);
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
  let output = args.candidate * args.windowCount + window;
  let around = measureNeighbourhood(window, found.lag, thread);

  let lastLag = 2 * args.search * FACTOR;
  let guess = vec2i(round((vec2f(found.lag) + estimateRemainder(window, found)) * FACTOR));
  var lag = clamp(guess - args.phase, vec2i(), lastLag);
  for (var moves = 0; moves <= MAX_MOVES; moves++) {
    let first = origins.search * FACTOR + lag - MIDDLE;
    sumMoments(first, found.mean.y, thread);
    sumProducts(origins.reference * FACTOR, first, found.mean.x, thread);
    normaliseProducts(lag, found.mean, thread);
    workgroupBarrier();
    let rough = estimatePeak(thread);
    if (thread == 0) {
      middle.remainder = rough;
    }
    let remainder = workgroupUniformLoad(&middle).remainder;
    let next = clamp(lag + vec2i(round(remainder)), vec2i(), lastLag);
    if (all(abs(remainder) <= vec2f(MAX_REMAINDER)) || all(next == lag) || all(found.deviation * found.deviation.yx == vec2f())) {
      break;
    }
    lag = next;
  }

  for (var cell = thread; cell < LAGS * LAGS; cell += THREADS) {
    neighbourhoods[output].values[cell] = values[cell];
  }
  if (thread == 0) {
    neighbourhoods[output].middle = middle;
    neighbourhoods[output].noise = around.x;
    neighbourhoods[output].boundaryMax = around.y;
  }
}
