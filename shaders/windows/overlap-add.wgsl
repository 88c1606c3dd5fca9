// The adjoint of gathering a grid of windows: adds each window back at its position in a tile. One
// invocation sums the windows that cover one cell, so there are no atomics and the order is fixed.

@group(0) @binding(1) var<storage, read> windows: array<Value>;
@group(0) @binding(2) var<storage, read_write> tile: array<Value>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = flatGroup(group) * THREADS + i32(thread);
  if (index >= args.tileSize.x * args.tileSize.y) {
    return;
  }
  let at = vec2i(index % args.tileSize.x, index / args.tileSize.x) - args.start;
  var sum = Value();
  if (all(at >= vec2i())) {
    let first = max(at - args.size + args.skip, vec2i()) / args.skip;
    let last = min(at / args.skip, args.count - 1);
    for (var row = first.y; row <= last.y; row++) {
      for (var column = first.x; column <= last.x; column++) {
        let window = row * args.count.x + column;
        let within = at - vec2i(column, row) * args.skip;
        sum += windows[select((window * args.size.y + within.y) * args.size.x + within.x, window, IS_CONSTANT)];
      }
    }
  }
  tile[index] = sum;
}
