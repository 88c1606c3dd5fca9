// For the inspector: resamples the secondary's amplitudes onto each nominal window, by the motion of its track.
// One invocation per pixel of a window.
//   amplitudes  see lib/amplitudes.wgsl
//   chips       [window][row][column], as a real image's samples

@group(0) @binding(1) var<storage, read> amplitudes: array<f32>;
@group(0) @binding(2) var<storage, read> levels: Levels;
@group(0) @binding(3) var<storage, read> windows: array<Window>;
@group(0) @binding(4) var<storage, read> tracks: array<Track>;
@group(0) @binding(5) var<storage, read_write> chips: array<vec2f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = flatGroup(id) * THREADS + i32(thread);
  let row = index / args.window.x;
  let window = row / args.window.y;
  if (window >= args.windowCount) {
    return;
  }
  let at = vec2i(index - row * args.window.x, row - window * args.window.y);
  let size = getWindowSize(tracks[window].band, tracks[window].scale);
  let position = clamp(vec2f(2 * at + 1 - args.window) / size, vec2f(-1), vec2f(1));
  let offset = limitOffset(evaluateMotion(tracks[window].motion, position)) * FACTOR;
  let first = (windows[window].search + args.search + at) * FACTOR + vec2i(floor(offset));
  var value = 0f;
  for (var corner = 0; corner < 4; corner++) {
    let step = vec2i(corner & 1, corner >> 1);
    let weights = 1 - abs(vec2f(step) - fract(offset));
    value += weights.x * weights.y * amplitudes[getAmplitudeIndex(first + step, args.secondaryWidth)];
  }
  chips[index] = vec2f((value + levels.floor) / levels.scale, 0);
}
