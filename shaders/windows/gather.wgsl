// Copies windows out of a tile, one after another. One invocation moves one value.
// Window i starts at origins[(first + i) * originStride + originIndex] + shift.

@group(0) @binding(1) var<storage, read> tile: array<Value>;
@group(0) @binding(2) var<storage, read> origins: array<vec2i>;
@group(0) @binding(3) var<storage, read_write> gathered: array<Value>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = flatGroup(group) * THREADS + i32(thread);
  let row = index / args.size.x;
  let window = row / args.size.y;
  if (window >= args.count) {
    return;
  }
  let origin = origins[(args.first + window) * args.originStride + args.originIndex] + args.shift;
  let at = origin + vec2i(index % args.size.x, row % args.size.y);
  var value = Value();
  if (all(at >= vec2i()) && all(at < args.tileSize)) {
    value = tile[at.y * args.tileSize.x + at.x];
  }
  gathered[index] = value;
}
