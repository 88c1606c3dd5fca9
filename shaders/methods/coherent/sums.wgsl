// With r the reference and s the secondary. Pairs of complex numbers are (range, azimuth).
struct Sums {
  // conj(r) s, |r|² and |s|²
  products: vec4f,
  // conj(r) ∇s
  slope: vec4f,
  // conj(s) ∇s
  selfSlope: vec4f,
  // Re(conj(∇s) ∇s) as (range, azimuth, cross), and |r|² |s|²
  roughness: vec4f,
}

fn addSums(a: Sums, b: Sums) -> Sums {
  return Sums(a.products + b.products, a.slope + b.slope, a.selfSlope + b.selfSlope, a.roughness + b.roughness);
}
