// Adds cells side by side into window-wide ones. A workgroup makes four neighbours at every lag,
// which share most of their cells and so most of the loads.
//   products  [cell row][cell column][lag]
//   joined    [cell row][window column][lag]

@group(0) @binding(1) var<storage, read> products: array<f32>;
@group(0) @binding(2) var<storage, read> wantedCells: array<u32>;
@group(0) @binding(3) var<storage, read_write> joined: array<f32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row = flatGroup(id) / args.quadsAcross;
  if (row >= args.rows) {
    return;
  }
  let column = flatGroup(id) % args.quadsAcross * 4;
  let outputs = min(4, args.count.x - column);
  let first = row * args.cells.x + column * args.perSkip.x;
  let starts = vec4i(0, 1, 2, 3) * args.perSkip.x;
  var isWanted = args.isSelective == 0;
  for (var output = 0; output < outputs && !isWanted; output++) {
    isWanted = wantedCells[first + starts[output]] != 0;
  }
  if (!isWanted) {
    return;
  }
  let cellCount = starts[outputs - 1] + args.perWindow.x;
  for (var lag = i32(thread); lag < args.lagCount; lag += THREADS) {
    var sums = vec4f();
    for (var cell = 0; cell < cellCount; cell++) {
      let isInside = (starts <= vec4i(cell)) & (vec4i(cell) < starts + args.perWindow.x);
      sums += select(vec4f(), vec4f(products[(first + cell) * args.lagCount + lag]), isInside);
    }
    // @unroll
    for (var output = 0; output < 4; output++) {
      if (output < outputs) {
        joined[(row * args.count.x + column + output) * args.lagCount + lag] = sums[output];
      }
    }
  }
}
