// Marks the cells that an active window covers. One invocation per cell.
//   activeMask   [group][window row][window column]
//   activeCells  [group][cell row][cell column]

@group(0) @binding(1) var<storage, read> activeMask: array<u32>;
@group(0) @binding(2) var<storage, read_write> activeCells: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let cell = flatGroup(id) * THREADS + i32(thread);
  if (cell >= args.cellCount) {
    return;
  }
  let group = cell / (args.cells.x * args.cells.y);
  let at = vec2i(cell % args.cells.x, cell / args.cells.x % args.cells.y);
  let first = max(at - args.perWindow + args.perSkip, vec2i(0)) / args.perSkip;
  let last = min(at / args.perSkip, args.count - 1);
  var isActive = 0u;
  for (var row = first.y; row <= last.y; row++) {
    for (var column = first.x; column <= last.x; column++) {
      isActive |= activeMask[(group * args.count.y + row) * args.count.x + column];
    }
  }
  activeCells[cell] = isActive;
}
