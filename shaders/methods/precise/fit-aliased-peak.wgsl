// Amends the results of a pair that could not be oversampled. Whole lags undersample the peak of
// speckle, so interpolating them biases the offset by up to 0.3 px. A model of the peak does not:
//   height × max(1 - (a x² + b y² + 2 c x y) / EXPONENT, 0)^EXPONENT, with (x, y) from its centre,
// is fitted to 5 x 5 lags by damped Gauss-Newton steps. One invocation per window.
//   neighbourhoods  [window], at whole lags
//   results         hold the interpolated match

@group(0) @binding(1) var<storage, read> neighbourhoods: array<Neighbourhood>;
@group(0) @binding(2) var<storage, read_write> results: array<f32>;

const RADIUS = 2;
const SIDE = 2 * RADIUS + 1;
const EXPONENT = 6f;
// x and y of the centre, height, a, b and c.
const PARAMETERS = 6;
const ITERATIONS = 10;
const MAX_STEP = 0.3;
// The shape is damped more: the lags around a narrow peak hardly constrain it.
const POSITION_DAMPING = 0.003;
const SHAPE_DAMPING = 0.03;
// (a, b) of a band that fills the sampling rate are 3.3, and of one that fills a fifth of it 0.13.
const MIN_CURVATURE = 0.1;
const MAX_CURVATURE = 2.6;

// Fitted on simulated speckle: adjacent residuals are correlated, and the model is not exact.
const RESIDUAL_GAIN = 1.5;
const MODEL_VARIANCE = 0.015 * 0.015;
// An interpolated match with more variance is a broad peak of texture, which the model does not fit.
const MAX_MATCH_VARIANCE = 0.25 * 0.25;
const MAX_CORRECTION_PX = 0.75;
// The interpolated match keeps this bias where the fit is rejected.
const INTERPOLATION_VARIANCE = 0.2 * 0.2;

// The normal equations, then their right-hand side and the first two columns of the identity.
const COLUMNS = PARAMETERS + 3;
var<private> system: array<array<f32, COLUMNS>, PARAMETERS>;
var<private> values: array<f32, SIDE * SIDE>;

fn getCellLag(cell: i32) -> vec2i {
  return vec2i(cell % SIDE, cell / SIDE) - RADIUS;
}

// Removes the texture's baseline, which is the mean of the outer lags, and scales the peak to 1.
// Returns the centroid of the squared inner values.
fn loadValues(window: i32) -> vec2f {
  var baseline = 0f;
  for (var cell = 0; cell < SIDE * SIDE; cell++) {
    let lag = getCellLag(cell);
    values[cell] = neighbourhoods[window].values[(lag.y + LAGS / 2) * LAGS + lag.x + LAGS / 2];
    baseline += select(0, values[cell] / (8 * RADIUS), any(abs(lag) == vec2i(RADIUS)));
  }
  baseline = max(baseline, 0);
  let height = max(values[SIDE * SIDE / 2] - baseline, 1e-3);
  var moments = vec3f(0, 0, 1e-6);
  for (var cell = 0; cell < SIDE * SIDE; cell++) {
    let lag = getCellLag(cell);
    values[cell] = (values[cell] - baseline) / height;
    let weight = select(0, max(values[cell], 0), all(abs(lag) < vec2i(RADIUS)));
    moments += weight * weight * vec3f(vec2f(lag), 1);
  }
  return moments.xy / moments.z;
}

// Fills `system`, and returns the sum of squared residuals.
fn linearizeModel(centre: vec2f, height: f32, peakShape: vec3f) -> f32 {
  system = array<array<f32, COLUMNS>, PARAMETERS>();
  var squares = 0f;
  for (var cell = 0; cell < SIDE * SIDE; cell++) {
    let d = vec2f(getCellLag(cell)) - centre;
    let terms = vec3f(d * d, 2 * d.x * d.y);
    let base = max(1 - dot(peakShape, terms) / EXPONENT, 0);
    let fifthPower = base * base * base * base * base;
    let slope = height * fifthPower;
    let residual = values[cell] - slope * base;
    let byCentre = 2 * slope * (peakShape.xy * d + peakShape.z * d.yx);
    let byShape = -slope * terms;
    var row = array(byCentre.x, byCentre.y, fifthPower * base, byShape.x, byShape.y, byShape.z, residual);
    for (var i = 0; i < PARAMETERS; i++) {
      for (var j = 0; j <= PARAMETERS; j++) {
        system[i][j] += row[i] * row[j];
      }
    }
    squares += residual * residual;
  }
  for (var i = 0; i < PARAMETERS; i++) {
    system[i][i] += select(SHAPE_DAMPING, POSITION_DAMPING, i < 3);
  }
  system[0][PARAMETERS + 1] = 1;
  system[1][PARAMETERS + 2] = 1;
  return squares;
}

// Gauss-Jordan elimination. The damping bounds every pivot from below.
fn solveSystem() {
  for (var pivot = 0; pivot < PARAMETERS; pivot++) {
    let divisor = max(system[pivot][pivot], POSITION_DAMPING);
    for (var j = 0; j < COLUMNS; j++) {
      system[pivot][j] /= divisor;
    }
    for (var i = 0; i < PARAMETERS; i++) {
      let factor = select(system[i][pivot], 0, i == pivot);
      for (var j = 0; j < COLUMNS; j++) {
        system[i][j] -= factor * system[pivot][j];
      }
    }
  }
}

fn getStep(parameter: i32) -> f32 {
  return clamp(system[parameter][PARAMETERS], -MAX_STEP, MAX_STEP);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let window = flatGroup(id) * THREADS + i32(thread);
  if (window >= args.windowCount) {
    return;
  }
  var centre = loadValues(window);
  var height = 1f;
  var peakShape = vec3f(1.5, 1.5, 0);
  var squares = 0f;
  for (var iteration = 0; iteration < ITERATIONS; iteration++) {
    squares = linearizeModel(centre, height, peakShape);
    solveSystem();
    centre += vec2f(getStep(0), getStep(1));
    height += getStep(2);
    let diagonal = clamp(peakShape.xy + vec2f(getStep(3), getStep(4)), vec2f(MIN_CURVATURE), vec2f(MAX_CURVATURE));
    let maxCross = 0.95 * sqrt(diagonal.x * diagonal.y);
    peakShape = vec3f(diagonal, clamp(peakShape.z + getStep(5), -maxCross, maxCross));
  }

  var result = readResult(window, args.windowCount);
  let offset = vec2f(neighbourhoods[window].middle.lag - args.search) + centre;
  if (all(result.covariance.xy < vec2f(MAX_MATCH_VARIANCE)) && all(abs(offset - result.offset) < vec2f(MAX_CORRECTION_PX))) {
    let inverse = vec3f(system[0][PARAMETERS + 1], system[1][PARAMETERS + 2], system[0][PARAMETERS + 2]);
    result.offset = offset;
    result.covariance = inverse * RESIDUAL_GAIN * squares / (SIDE * SIDE - PARAMETERS) + vec3f(1, 1, 0) * MODEL_VARIANCE;
    result = quantiseResult(args.stepsPerPixel, result);
  } else {
    result.covariance += vec3f(1, 1, 0) * INTERPOLATION_VARIANCE;
  }
  writeResult(window, args.windowCount, result);
}
