// Takes one Gauss-Newton step for each active track from the sums of its cells, and measures its evidence,
// covariance and preferred scale. One invocation per track.
//   cells  [track][cell row][cell column]

@group(0) @binding(1) var<storage, read> cells: array<Cell>;
@group(0) @binding(2) var<storage, read_write> tracks: array<Track>;
@group(0) @binding(3) var<storage, read_write> steps: array<Step>;

// What the inspector shows of a pass. Its size is 0 for a track that is not active.
struct Step {
  offset: vec2f,
  size: vec2f,
  gradient: mat2x2f,
  peak: f32,
}

// The samples per independent sample, times the square root of the determinant of the band's roughness.
const AREA_GAIN = 2.8;
// The widths of the profile's Gaussians, in half windows.
const PROFILE_WIDTHS = vec4f(0.15, 0.28, 0.55, 1e3);
// A cell with less than this fraction of a band's usual energy is mostly invalid, and keeps a lower weight.
const MIN_CELL_LEVEL = 0.05;
// Chi-squared values at which the linear and the quadratic terms are used.
const DEGREE_THRESHOLDS = vec2f(15, 24);
// Fitted terms raise the squared significance of a chance match by about this much each.
const TERM_PENALTY = 3;
// Tracks below this significance are chance, and are not refined further.
const MIN_SIGNIFICANCE = 2.5;
// The weight, in cells, of the noise that the correlation predicts against the scatter that is observed.
const PRIOR_CELLS = 4;
// In pixels: a window grows if its error exceeds the first, and where the motion curves it shrinks until the second.
const MAX_SIGMA = 0.04;
const MIN_SIGMA = 0.035;
// Ground deforms if its gradient moves the window's parts by this many pixels RMS, and by more than noise could hide.
const MIN_DEFORMATION = 0.05;
// Chi-squared values at which the bias of a linear fit, and the misfit of a quadratic one, are believed.
const RIGID_THRESHOLDS = vec2f(15, 15);
const DEFORMING_THRESHOLDS = vec2f(3.5, 10);
// A bias is added to the covariance above this chi-squared, even if it is not believed.
const SUSPECT_THRESHOLD = 3;
// The fraction of the noise near the centre that a quadratic fit leaves in its residuals.
const MISFIT_VARIANCE = 0.4;
// The square of a bias that stays under its threshold, relative to the variance of its estimate.
const UNSEEN_BIAS = 0.4;
// The slope's noise relative to that of unrelated bands, and to its scatter between cells. These and AREA_GAIN
// are fitted on simulated speckle.
const PREDICTED_GAIN = 0.6;
const NOISE_GAIN = 1.15;
// Scatter between cells beyond this multiple of chance is taken as a match in part of the window.
const MAX_CELL_SCATTER = 1.5;

// The statistics of a whole window.
struct Pool {
  peak: f32,
  energy: f32,
  // The variance of a chance correlation, times the energy over which it is taken.
  chance: f32,
  // Of the bands, and of the peak per unit of its height.
  roughness: vec3f,
  curvature: vec3f,
  // How far each cell's own correlation is trusted over the window's, from 0 to 1.
  heterogeneity: f32,
  // 1 where the valid samples surround the centre, and near 0 where they lie far to one side.
  centring: f32,
  evidence: Evidence,
}

fn getCellPosition(cell: i32, blocks: vec2i) -> vec2f {
  let at = vec2i(cell & (CELLS - 1), cell >> 3);
  return vec2f(getFirstBlock(at, blocks) + getFirstBlock(at + 1, blocks)) / vec2f(blocks) - 1;
}

fn getProfileWeights(position: vec2f) -> vec4f {
  return exp(-dot(position, position) / (2 * PROFILE_WIDTHS * PROFILE_WIDTHS));
}

fn computeTrace(matrix: mat2x2f) -> f32 {
  return matrix[0].x + matrix[1].y;
}

// Neighbouring sums of `length` samples are correlated, so their scatter understates the noise by this factor.
fn getScatterGain(area: f32, length: f32) -> f32 {
  return 1 + sqrt(area) / length;
}

// The samples per independent sample. The formula holds for a Gaussian spectrum. Where the image's spectrum is
// narrower than the band's filter, only a ring is left of it, whose correlation reaches further.
fn estimateArea(roughness: vec3f, band: i32) -> f32 {
  let area = AREA_GAIN * inverseSqrt(determinant(toMatrix(roughness)));
  let filterArea = select(10, select(f32(args.factor * args.factor), 2, args.isBandLimited != 0), band == FINE);
  return area * clamp(sqrt(area / filterArea), 1, 1.7);
}

fn poolCells(first: i32, blocks: vec2i, band: i32) -> Pool {
  var total = Cell();
  var cellSquares = vec2f();
  var profile = mat3x4f();
  var moments = vec4f();
  let fullEnergy = max(f32(blocks.x * blocks.y) / (CELLS * CELLS), 1) * BLOCK * BLOCK;
  for (var index = 0; index < CELLS * CELLS; index++) {
    let cell = cells[first + index];
    total = Cell(total.correlation + cell.correlation, total.curvature + cell.curvature, total.roughness + cell.roughness);
    let sums = cell.correlation.xy;
    cellSquares += select(vec2f(), vec2f(sums.x * sums.x / max(sums.y, 1), 1), sums.y > 1);
    let position = getCellPosition(index, blocks);
    // Near the centre each cell counts alike, or bright ground would extend over the darker ground beside it.
    let level = vec4f(vec2f(1 / max(sums.y / fullEnergy, MIN_CELL_LEVEL)), 1, 1);
    let weights = getProfileWeights(position) * level;
    moments += sums.y * vec4f(position, position * position);
    profile += mat3x4f(weights * sums.x, weights * sums.y, weights * weights * vec4f(vec2f(cell.roughness.w), vec2f(sums.y)));
  }
  var pool = Pool();
  pool.energy = max(total.correlation.y, 1);
  pool.peak = clamp(total.correlation.x / pool.energy, 1e-3, 0.9999);
  pool.roughness = total.roughness.xyz / pool.energy + vec3f(1e-4, 1e-4, 0);
  pool.roughness.z = clamp(pool.roughness.z, -0.98 * sqrt(pool.roughness.x * pool.roughness.y), 0.98 * sqrt(pool.roughness.x * pool.roughness.y));
  let area = estimateArea(pool.roughness, band);
  pool.chance = area * max(total.roughness.w, 1) / (BLOCK * BLOCK * pool.energy);

  // Patterns and a few dominant patches make chance matches likelier than the roughness predicts.
  let blockScatter = (total.curvature.w - pool.peak * pool.peak * total.roughness.w) * getScatterGain(area, BLOCK) / pool.energy;
  let cellScatter = max(cellSquares.x - pool.peak * pool.peak * pool.energy, 1e-9);
  let freedom = max(cellSquares.y - 1, 1);
  let noise = sqrt(max(clamp(cellScatter / freedom, pool.chance, MAX_CELL_SCATTER * pool.chance), blockScatter) / pool.energy);

  // The curvature's eigenvalues relative to the roughness: 1 where all that the bands hold matches equally.
  let curvature = total.curvature.xyz / (pool.peak * pool.energy);
  let relative = invertMatrix(pool.roughness) * toMatrix(curvature);
  let mean = computeTrace(relative) / 2;
  let least = mean - sqrt(max(mean * mean - determinant(relative), 0));
  pool.curvature = curvature + max(0.15 - least, 0) * pool.roughness;

  pool.heterogeneity = saturate(1 - pool.chance * (freedom + 2.5 * sqrt(2 * freedom)) / cellScatter);
  let excess = select(0, cellScatter - pool.chance * freedom, pool.heterogeneity > 0);
  let centroid = moments.xy / pool.energy;
  pool.centring = 1 / (1 + dot(centroid * centroid, 1 / (moments.zw / pool.energy - centroid * centroid + 1e-3)));
  let profileEnergy = max(profile[1], vec4f(1e-3));
  pool.evidence = Evidence(
    profile[0] / profileEnergy,
    sqrt(vec4f(vec2f(area / (BLOCK * BLOCK)), vec2f(pool.chance)) * max(profile[2], vec4f(1e-3))) / profileEnergy,
    min(pool.peak + excess / (pool.peak * pool.energy), 1),
    atanh(pool.peak) / noise,
    vec2f(mean, least) * pool.peak / noise,
    pool.centring * total.correlation.y * pool.energy / (max(total.roughness.w, 1) * f32(blocks.x * blocks.y)),
    (pool.curvature.x + pool.curvature.y) / 2,
  );
  return pool;
}

// (weight x the cell's residual offset, weight). A cell that moves otherwise has little correlation, and no weight.
fn weighCell(index: i32, pool: Pool, toPixels: mat2x2f) -> vec3f {
  let sums = cells[index].correlation;
  let matchedPeak = pool.evidence.matchedPeak;
  let logOdds = matchedPeak * (sums.x - matchedPeak * sums.y / 2) / pool.chance;
  let probability = mix(1, 1 / (1 + exp(-clamp(logOdds, -20, 20))), saturate(3 * pool.heterogeneity));
  let peak = max(probability * mix(pool.peak, sums.x / max(sums.y, 1), pool.heterogeneity), 0.02 * pool.peak);
  return vec3f(peak * (toPixels * sums.zw), peak * peak * sums.y + 1e-6) / (pool.peak * pool.peak * pool.energy);
}

fn subtractMotions(a: Motion, b: Motion) -> Motion {
  return Motion(a.linear - b.linear, a.quadratic - b.quadratic);
}

// `misfit` is the error that the quadratic leaves at the centre.
fn chooseScale(track: Track, variances: vec2f, isCurved: bool, misfit: vec2f) -> f32 {
  let sigma = sqrt(max(variances.x, variances.y));
  var ratio = select(max(sigma / MAX_SIGMA, 1), 1, track.hasShrunk != 0);
  if (any(misfit != vec2f())) {
    // The misfit falls with the fourth power of the size.
    ratio = min(pow((variances.x + variances.y) / (4 * dot(misfit, misfit)), 0.1), 0.8);
  }
  if (isCurved && sigma < MIN_SIGMA) {
    ratio = min(ratio, sigma / MIN_SIGMA);
  }
  // A window that is no longer significant would lock onto noise.
  ratio = max(ratio, clamp(6 / track.evidence.significance, 0.5, 1));
  let scale = clamp(track.scale * ratio, bitcast<f32>(args.minScaleBits), bitcast<f32>(args.maxScaleBits));
  let isWorthPass = abs(log(scale / track.scale)) > 0.12 && any(countBlocks(track.band, scale) != countBlocks(track.band, track.scale));
  return select(track.scale, scale, isWorthPass);
}

// The fraction of an estimated error that is real, given its chi-squared with two degrees of freedom.
fn computeTrust(chiSquared: f32, threshold: f32) -> f32 {
  return select(0, 1 - 2 / max(chiSquared, 2), chiSquared > threshold);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = flatGroup(id) * THREADS + i32(thread);
  if (index >= args.trackCount) {
    return;
  }
  if (tracks[index].state != ACTIVE) {
    if (args.hasSteps != 0) {
      steps[index].size = vec2f();
    }
    return;
  }
  var track = tracks[index];
  let factor = f32(getBandFactor(track.band));
  let blocks = countBlocks(track.band, track.scale);
  let first = index * CELLS * CELLS;
  let pool = poolCells(first, blocks, track.band);
  // Differences over one sample overstate the curvature that acts on the slope, which spans two.
  let toPixels = invertMatrix(pool.curvature * factor * computeOuterSquare(sqrt(1 - 0.15 * min(pool.curvature.xy, vec2f(3)))));

  // Offsets are taken from the constant term, which keeps their precision.
  let origin = getConstantTerm(track.motion.linear);
  let previous = getDeformation(track.motion);
  var equations = NormalEquations();
  for (var cell = 0; cell < CELLS * CELLS; cell++) {
    let position = getCellPosition(cell, blocks);
    let observed = weighCell(first + cell, pool, toPixels);
    addObservation(&equations, position, observed.z, observed.xy + observed.z * evaluateMotion(previous, position));
  }
  let fit = solveMotion(equations);

  let fitted = subtractMotions(fit.quadratic, previous);
  var scatter = vec4f();
  // The residuals near the centre, their weight, and their variance relative to the noise.
  var central = vec4f(0, 0, 1e-9, 1e-9);
  for (var cell = 0; cell < CELLS * CELLS; cell++) {
    let observed = weighCell(first + cell, pool, toPixels);
    let position = getCellPosition(cell, blocks);
    let residual = observed.xy - observed.z * evaluateMotion(fitted, position);
    let gaussian = getProfileWeights(position).y;
    scatter += vec4f(computeOuterSquare(residual), observed.z * observed.z);
    central += gaussian * vec4f(residual, observed.z, gaussian * observed.z);
  }
  let weight = 1 / fit.variances.x;
  let cellCount = weight * weight / scatter.w;
  let cellLength = BLOCK * sqrt(max(f32(blocks.x * blocks.y) / (CELLS * CELLS), 1));
  let observedNoise = NOISE_GAIN * scatter.xyz / weight * getScatterGain(pool.chance, cellLength);
  let predictedNoise = toSymmetric(toPixels * toMatrix(pool.roughness) * toPixels) *
    (PREDICTED_GAIN * pool.chance * (1 - pool.peak * pool.peak) / (pool.peak * pool.peak * pool.energy));
  let noise = (cellCount * observedNoise + PRIOR_CELLS * predictedNoise) / (max(cellCount - 6, 0) + PRIOR_CELLS) + vec3f(1e-8, 1e-8, 0);
  let information = invertMatrix(noise);

  let chiSquared = vec2f(computeTrace(information * fit.linearGain), computeTrace(information * fit.quadraticGain));
  let hasCurvature = all(blocks > vec2i(2)) && chiSquared.y > DEGREE_THRESHOLDS.y;
  let degree = select(i32(chiSquared.x > DEGREE_THRESHOLDS.x || track.degree > 0), 2, hasCurvature);
  var next = Motion(createTranslation(fit.constant), mat2x3f());
  if (degree == 2) {
    next = fit.quadratic;
  } else if (degree == 1) {
    next.linear = fit.linear;
  }
  let change = subtractMotions(next, previous);
  let step = measureMotion(change);
  // The slope is linear in the offset only within about a sample of the peak.
  let damping = min(1, inverseSqrt(pool.roughness.x + pool.roughness.y) * 1.5 / (factor * max(step, 1e-9)));
  track.motion = Motion(track.motion.linear + change.linear * damping, track.motion.quadratic + change.quadratic * damping);

  let significance = pool.evidence.significance;
  let termCount = f32(track.degree * (track.degree + 3));
  track.evidence = pool.evidence;
  track.evidence.narrowness *= factor * factor;
  track.evidence.significance = track.prominence * sqrt(max(significance * significance - TERM_PENALTY * termCount, 0));
  track.degree = degree;

  // Curvature biases a linear fit, and higher terms bias a quadratic one. Where the ground deforms both are
  // likely, and less evidence is asked of them.
  let gradient = getDeformation(Motion(fit.linear, mat2x3f()));
  let minDeformation = max(MIN_DEFORMATION, 2 * sqrt(fit.variances.z * (noise.x + noise.y)));
  let isDeforming = hasCurvature || track.hasShrunk != 0 || (degree > 0 && measureMotion(gradient) > minDeformation);
  let thresholds = select(RIGID_THRESHOLDS, DEFORMING_THRESHOLDS, isDeforming) + select(1e9, 0.0, all(blocks > vec2i(2)));
  let bias = getConstantTerm(fit.linear) - getConstantTerm(fit.quadratic.linear);
  // A larger window has already shown the curvature of a track that has shrunk.
  let isKnownCurved = track.hasShrunk != 0 && all(blocks > vec2i(3));
  let biasChiSquared = dot(bias, information * bias) / fit.variances.z;
  let biasTrust = select(computeTrust(biasChiSquared, thresholds.x), 1, isKnownCurved);
  let misfitTrust = computeTrust(dot(central.xy, information * central.xy) / (MISFIT_VARIANCE * central.w), thresholds.y);
  let misfit = 2 * central.xy / central.z * sqrt(misfitTrust);
  // A match in part of the window is extrapolated to the centre, and its covariance must show that.
  let isLinear = degree > 0 || biasTrust > 0 || pool.heterogeneity > 0 || pool.centring < 0.8;
  track.offset = origin + (select(fit.constant, getConstantTerm(fit.linear), isLinear) - biasTrust * bias) * damping;
  let covariance = noise * (select(fit.variances.x, fit.variances.y, isLinear) + max(biasTrust, select(0, UNSEEN_BIAS, isDeforming)) * fit.variances.z);
  let isCurved = biasTrust > 0 && (isKnownCurved || biasChiSquared > RIGID_THRESHOLDS.x);
  track.preferredScale = chooseScale(track, covariance.xy, isCurved, misfit);

  // What is suspected but not corrected still belongs in the covariance.
  let suspectedBias = select(vec2f(), bias * sqrt(saturate(1 - SUSPECT_THRESHOLD / max(biasChiSquared, 1))), biasTrust == 0 && all(blocks > vec2i(2)));
  let unseenMisfit = select(0, UNSEEN_BIAS * 4 * MISFIT_VARIANCE * central.w / (central.z * central.z), biasTrust > 0);
  let tolerance = clamp(3 * sqrt(covariance.x + covariance.y), 0.02, 0.1 / factor);
  let isConverged = step < tolerance;
  track.covariance = covariance + noise * unseenMisfit + computeOuterSquare(misfit) + computeOuterSquare(suspectedBias) +
    select(vec3f(step * step, step * step, 0) / 4, vec3f(), isConverged);
  track.state = select(ACTIVE, FINISHED, isConverged || significance < MIN_SIGNIFICANCE);
  if (args.hasSteps != 0) {
    steps[index] = Step(track.offset, getWindowSize(track.band, track.scale), getGradient(track), pool.peak);
  }
  if (args.canResize != 0 && step < 2 * tolerance && track.preferredScale != track.scale) {
    track = resizeTrack(track);
  }
  if (track.band == MEDIUM && significance >= MIN_SIGNIFICANCE && (isConverged || args.leavesMedium != 0)) {
    track = restartTrack(track, FINE, track.scale);
  }
  tracks[index] = track;
}
