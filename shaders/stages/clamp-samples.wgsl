// Clamps each component to MAX_SCALED_COMPONENT / levels.scale, so that no later product of scaled
// samples overflows. An invocation takes PIXELS pixels.
//   samples  [pixel]

@group(0) @binding(1) var<storage, read> levels: Levels;
@group(0) @binding(2) var<storage, read_write> samples: array<vec2f>;

const MAX_SCALED_COMPONENT = 1e9f;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  // Decoding has already limited components to 1e30, so a smaller scale needs no larger limit.
  let limit = vec2f(MAX_SCALED_COMPONENT / max(levels.scale, 1e-21));
  let first = flatGroup(id) * PIXELS * THREADS + i32(thread);
  // @if cpu
  // Nearly every invocation ends here, without the cost of the loop below.
  var largest = vec2f();
  // @unroll
  for (var step = 0; step < PIXELS; step++) {
    largest = max(largest, abs(samples[min(first + step * THREADS, args.pixels - 1)]));
  }
  if (all(largest <= limit)) {
    return;
  }
  // @endif
  // @unroll gpu
  for (var step = 0; step < PIXELS; step++) {
    let pixel = first + step * THREADS;
    if (pixel < args.pixels) {
      let sample = samples[pixel];
      if (any(abs(sample) > limit)) {
        samples[pixel] = clamp(sample, -limit, limit);
      }
    }
  }
}
