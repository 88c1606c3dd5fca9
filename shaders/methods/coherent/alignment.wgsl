// A window's position in the two complex tiles, once its amplitudes have been matched.
struct Alignment {
  reference: vec2i,
  // The whole pixel nearest the match, how far past it the match lies, and that pixel's offset.
  secondary: vec2i,
  fraction: vec2f,
  wholeOffset: vec2f,
  // Brings the (reference, secondary) amplitudes near 1.
  gain: vec2f,
  // Of reference × conjugate secondary, in cycles per pixel.
  fringes: vec2f,
  // How far the complex samples have moved the match.
  moved: vec2f,
}

const TURN = 6.283185307;

// WGSL's sine and cosine are accurate only within half a turn of zero.
fn toPhasor(cycles: f32) -> vec2f {
  let angle = TURN * (cycles - round(cycles));
  return normalize(vec2f(cos(angle), sin(angle)));
}
