// A track is one candidate motion of one window, refined over several passes. Vectors are (range, azimuth)
// in pixels, and symmetric matrices are (range, azimuth, cross). Needs args.window, args.search and args.factor.

const FINE = 0;
const COARSE = 1;
// The fine band at whole pixels. Its peak is wider, so it finds a steep gradient from further away.
const MEDIUM = 2;

const IDLE = 0;
const ACTIVE = 1;
const FINISHED = 2;

// The offset as a polynomial of the position (u, v), which runs from -1 to 1 across the track's window.
// Each matrix has a column for each component of the offset.
struct Motion {
  // Of 1, u and v.
  linear: mat2x3f,
  // Of u², uv and v².
  quadratic: mat2x3f,
}

// What a pass measured.
struct Evidence {
  // The correlation near the centre under Gaussian weights of three widths, then in the whole window.
  profile: vec4f,
  // The standard deviation of each by chance.
  profileNoise: vec4f,
  // The correlation in the parts of the window that match.
  matchedPeak: f32,
  significance: f32,
  // The significance of the peak's curvature: on average, and in the direction where it is least.
  sharpness: vec2f,
  // The fraction of the window that is valid in both images, or less if that lies to one side of the centre.
  coverage: f32,
  // The peak's curvature over its height, per square pixel.
  narrowness: f32,
}

struct Track {
  motion: Motion,
  evidence: Evidence,
  covariance: vec3f,
  // The size of the window relative to the nominal one, and the size that would measure best.
  scale: f32,
  preferredScale: f32,
  // The offset at the centre.
  offset: vec2f,
  // The fraction of the peak's height that the ridges along its row and column of the surface do not explain.
  prominence: f32,
  band: i32,
  state: i32,
  // The highest degree of `motion` that is in use.
  degree: i32,
  hasShrunk: i32,
}

// Sums over one of the CELLS x CELLS parts of a track's window, of the reference r and the warped secondary s.
// Derivatives are per sample.
struct Cell {
  // rs, the energy sqrt(r² s²), and the slope of rs.
  correlation: vec4f,
  // Minus the second derivatives of rs; the sum of squares of the blocks' rs.
  curvature: vec4f,
  // The same of r² and s², scaled to the energy; the sum of squares of the blocks' energy.
  roughness: vec4f,
}

const CELLS = 8;
// How far beyond the search a deformed window may read, in pixels.
const MAX_OVERSHOOT = 4;

fn getBandFactor(band: i32) -> i32 {
  return select(1, args.factor, band == FINE);
}

// Where a band starts in the packed bands of the two images.
fn getFirstWords(band: i32, coarseWords: vec2i) -> vec2i {
  return select(coarseWords + (band - COARSE) * (coarseWords / (args.factor * args.factor)), vec2i(), band == FINE);
}

fn countBlocks(band: i32, scale: f32) -> vec2i {
  return max(vec2i(vec2f(args.window * getBandFactor(band)) * scale / BLOCK + 0.501), vec2i(2));
}

fn getWindowSize(band: i32, scale: f32) -> vec2f {
  return vec2f(countBlocks(band, scale) * BLOCK) / f32(getBandFactor(band));
}

// The first sample of a window of `blocks`, from the first pixel of the nominal one, whose centre it shares.
fn getWindowCorner(band: i32, blocks: vec2i) -> vec2i {
  return (((args.window - 1) * getBandFactor(band)) >> vec2u(1)) - blocks * (BLOCK / 2);
}

// The first block of a cell. Cells differ in size by at most one block.
fn getFirstBlock(cell: vec2i, blocks: vec2i) -> vec2i {
  return select(min(cell, blocks), (cell * blocks + CELLS / 2) >> vec2u(3), blocks >= vec2i(CELLS));
}

fn getQuadraticBasis(position: vec2f) -> vec3f {
  return position.xxy * position.xyy;
}

fn evaluateMotion(motion: Motion, position: vec2f) -> vec2f {
  return vec3f(1, position) * motion.linear + getQuadraticBasis(position) * motion.quadratic;
}

fn getConstantTerm(linear: mat2x3f) -> vec2f {
  return vec2f(linear[0].x, linear[1].x);
}

// The change of the offset per pixel in range, and in azimuth.
fn getGradient(track: Track) -> mat2x2f {
  let size = getWindowSize(track.band, track.scale);
  let slopes = transpose(track.motion.linear);
  return mat2x2f(slopes[1] * 2 / size.x, slopes[2] * 2 / size.y);
}

fn limitOffset(offset: vec2f) -> vec2f {
  let maxOffset = vec2f(args.search + MAX_OVERSHOOT);
  return clamp(offset, -maxOffset, maxOffset);
}

fn createTranslation(offset: vec2f) -> mat2x3f {
  return mat2x3f(vec3f(offset.x, 0, 0), vec3f(offset.y, 0, 0));
}

// Activates the track in another band or at another scale, with the same motion on the ground.
fn restartTrack(track: Track, band: i32, scale: f32) -> Track {
  var resized = track;
  let ratio = getWindowSize(band, scale) / getWindowSize(track.band, track.scale);
  // @unroll
  for (var axis = 0; axis < 2; axis++) {
    resized.motion.linear[axis] *= vec3f(1, ratio);
    resized.motion.quadratic[axis] *= getQuadraticBasis(ratio);
  }
  resized.band = band;
  resized.scale = scale;
  resized.state = ACTIVE;
  return resized;
}

fn resizeTrack(track: Track) -> Track {
  var resized = restartTrack(track, track.band, track.preferredScale);
  resized.hasShrunk |= i32(track.preferredScale < track.scale);
  return resized;
}

// The RMS of a motion over its window, roughly.
fn measureMotion(motion: Motion) -> f32 {
  let linear = motion.linear[0] * motion.linear[0] + motion.linear[1] * motion.linear[1];
  let quadratic = motion.quadratic[0] * motion.quadratic[0] + motion.quadratic[1] * motion.quadratic[1];
  return sqrt(dot(linear, vec3f(1, 0.33, 0.33)) + dot(quadratic, vec3f(0.1)));
}

fn getDeformation(motion: Motion) -> Motion {
  return Motion(motion.linear - createTranslation(getConstantTerm(motion.linear)), motion.quadratic);
}

fn toMatrix(symmetric: vec3f) -> mat2x2f {
  return mat2x2f(symmetric.xz, symmetric.zy);
}

fn toSymmetric(matrix: mat2x2f) -> vec3f {
  return vec3f(matrix[0].x, matrix[1].y, matrix[0].y);
}

fn computeOuterSquare(vector: vec2f) -> vec3f {
  return vector.xyx * vector.xyy;
}
