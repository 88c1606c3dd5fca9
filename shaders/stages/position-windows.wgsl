// Expands rows of evenly spaced windows into one Window each. One invocation per window.

struct Row {
  first: Window,
  // The batch's windows before this row.
  before: i32,
}

@group(0) @binding(1) var<storage, read> rows: array<Row>;
@group(0) @binding(2) var<storage, read_write> windows: array<Window>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let window = flatGroup(id) * THREADS + i32(thread);
  if (window >= args.windowCount) {
    return;
  }
  var low = 0;
  var high = args.rowCount;
  while (high - low > 1) {
    let middle = (low + high) / 2;
    if (rows[middle].before <= window) {
      low = middle;
    } else {
      high = middle;
    }
  }
  let along = vec2i((window - rows[low].before) * args.step, 0);
  windows[window] = Window(rows[low].first.reference + along, rows[low].first.search + along);
}
