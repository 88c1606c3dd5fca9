// What both passes of the resampler share. Positions are relative to one slot of the target tile
// and to its slot of the source tile.
//   nodes    [row][column]: source minus target position, at multiples of args.step
//   weights  [phase 0 to PHASES][args.tapCount]
//   carrier  see stages/track-carrier.wgsl

@group(0) @binding(1) var<storage, read> nodes: array<vec2f>;
@group(0) @binding(2) var<storage, read> weights: array<f32>;
@group(0) @binding(3) var<storage, read> carrier: array<vec4f>;

const TURN = 6.283185307179586;

fn interpolateOffset(position: vec2f) -> vec2f {
  let cell = (position - vec2f(args.firstNode)) / vec2f(args.step);
  let corner = clamp(vec2i(floor(cell)), vec2i(0), args.nodeCount - 2);
  let weight = cell - vec2f(corner);
  let top = corner.y * args.nodeCount.x + corner.x;
  let bottom = top + args.nodeCount.x;
  return mix(mix(nodes[top], nodes[top + 1], weight.x), mix(nodes[bottom], nodes[bottom + 1], weight.x), weight.y);
}

fn clampToValid(at: vec2i) -> vec2i {
  return clamp(clamp(at, args.validFirst, args.validLast), vec2i(0), args.sourceSize - 1);
}

// The tracked (range, azimuth) frequency at a source pixel, in cycles per sample.
fn loadFrequency(at: vec2i) -> vec2f {
  if (!IS_COMPLEX) {
    return vec2f();
  }
  let inside = clampToValid(at);
  let steps = carrier[(args.sourceTop + inside.y) * args.blockColumns + inside.x / BLOCK.x];
  return vec2f(atan2(steps.w, steps.z), atan2(steps.y, steps.x)) / TURN;
}

fn createPhasor(cycles: f32) -> vec2f {
  let angle = TURN * (cycles - round(cycles));
  return vec2f(cos(angle), sin(angle));
}

// The filter for one fraction, moved to a carrier whose phase at distance d from the interpolated
// point is frequency * d + rate * d^2 / 2. The output therefore keeps the carrier's phase.
struct Filter {
  index: i32,
  blend: f32,
  phasor: vec2f,
  step: vec2f,
  curvature: vec2f,
}

// The tap that lies on the whole pixel before the interpolated point.
fn countTapsBefore() -> i32 {
  return args.tapCount / 2 - 1;
}

fn createFilter(fraction: f32, frequency: f32, rate: f32) -> Filter {
  let phase = min(i32(fraction * PHASES), PHASES - 1);
  let distance = -f32(countTapsBefore()) - fraction;
  return Filter(
    phase * args.tapCount,
    fraction * PHASES - f32(phase),
    createPhasor(-(frequency + rate * distance / 2) * distance),
    createPhasor(-(frequency + rate * (distance + 0.5))),
    createPhasor(-rate),
  );
}

fn takeWeight(state: ptr<function, Filter>) -> vec2f {
  let weight = state.phasor * mix(weights[state.index], weights[state.index + args.tapCount], state.blend);
  state.index++;
  state.phasor = multiplyComplex(state.phasor, state.step);
  state.step = multiplyComplex(state.step, state.curvature);
  return weight;
}

// Missing samples, zero fill and constant patches are copied, so that they are still detected.
fn selectOutput(filtered: vec2f, nearest: vec2f, other: vec2f) -> vec2f {
  let isCopied = nearest.y == MISSING || all(nearest == vec2f()) || all(nearest == other);
  return select(select(vec2f(filtered.x, 0), filtered, IS_COMPLEX), nearest, isCopied);
}
