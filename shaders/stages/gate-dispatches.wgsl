// Zeroes the workgroup counts of later dispatches if no window is active. One invocation.
//   grids  [dispatch][x, y, z]

@group(0) @binding(1) var<storage, read> activeMask: array<u32>;
@group(0) @binding(2) var<storage, read_write> grids: array<u32>;

@compute @workgroup_size(1)
fn main() {
  for (var window = 0; window < args.windowCount; window++) {
    if (activeMask[window] != 0) {
      return;
    }
  }
  for (var step = 0; step < args.stepCount; step++) {
    grids[3 * step] = 0;
  }
}
