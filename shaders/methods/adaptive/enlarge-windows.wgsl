// Moves each window's first pixels outward by `args.margin`. One invocation per window.

@group(0) @binding(1) var<storage, read> windows: array<Window>;
@group(0) @binding(2) var<storage, read_write> enlarged: array<Window>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let window = flatGroup(id) * THREADS + i32(thread);
  if (window < args.windowCount) {
    enlarged[window] = Window(windows[window].reference - args.margin, windows[window].search - args.margin);
  }
}
