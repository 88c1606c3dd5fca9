// A tile's samples are vec2f: (real, imaginary), or (value, 0) for a real image. Beyond the image a
// complex tile holds zeros, and a real one repeats its edge.

// Replaces the imaginary part where a sample was NaN, infinite or the no-data value. It is
// too small to matter in any sum.
const MISSING = 0x1p-120f;
// Likewise where a real tile repeats its edge, which would otherwise pass for a constant patch.
const REPEATED = 0x1p-119f;

// Multiplying by `scale`, a power of two, brings a tile's typical magnitude near 1, so that squares
// neither overflow nor vanish. `floor` is a scaled value near the low end of a real image (0 for a
// complex one): subtracting it keeps sums of squares from cancelling.
struct Levels {
  scale: f32,
  floor: f32,
}

fn multiplyComplex(a: vec2f, b: vec2f) -> vec2f {
  return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

fn multiplyConjugate(a: vec2f, b: vec2f) -> vec2f {
  return vec2f(a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y);
}
