// Sums (value, value²) over `args.length` rows from every row, and writes the sums transposed, so
// that two runs give the moments of a window at every position. An invocation makes a run of sums of one
// column. It only ever adds: a running sum that subtracts loses its precision at a bright target.
//   source  [row][column] of Source: f32 values, or vec2f moments in the second run
//   sums    [column][row], of vec2f; a GPU writes two at once

@group(0) @binding(1) var<storage, read> source: array<Source>;
@group(0) @binding(2) var<storage, read_write> sums: array<Sums>;

fn loadMoments(row: i32, column: i32) -> vec2f {
  let value = vec2f(source[args.first + min(row, args.size.y - 1) * args.rowStride + column]);
  return select(value, vec2f(value.x, value.x * value.x), IS_FIRST_RUN);
}

@compute @workgroup_size(32, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let column = i32(id.x);
  // Each period's first runs are made, and the rest of it is skipped.
  let top = i32(id.y) / args.runsPerPeriod * args.period + i32(id.y) % args.runsPerPeriod * select(RUN, args.run, IS_CPU);
  if (column >= args.size.x || top >= args.outputStride) {
    return;
  }
  var leading = vec2f();
  // @if cpu
  // The run's partial sums wait in the output, since holding them in registers needs unrolled loads.
  let first = column * args.outputStride + top;
  let run = min(args.run, args.period - top % args.period);
  for (var row = args.length - 1; row >= run; row--) {
    leading += loadMoments(top + row, column);
  }
  for (var row = run - 1; row >= 0; row--) {
    leading += loadMoments(top + row, column);
    sums[first + row] = leading;
  }
  var trailing = vec2f();
  for (var row = 1; row < run; row++) {
    trailing += loadMoments(top + args.length + row - 1, column);
    sums[first + row] += trailing;
  }
  // @else
  for (var row = RUN; row < args.length; row++) {
    leading += loadMoments(top + row, column);
  }
  var totals: array<vec2f, RUN>;
  // @unroll
  for (var step = 0; step < RUN; step++) {
    leading += loadMoments(top + RUN - 1 - step, column);
    totals[RUN - 1 - step] = leading;
  }
  var trailing = vec2f();
  // @unroll
  for (var step = 0; step < RUN; step++) {
    totals[step] += trailing;
    trailing += loadMoments(top + args.length + step, column);
    if (step % 2 == 1) {
      sums[(column * args.outputStride + top + step) / 2] = vec4f(totals[max(step - 1, 0)], totals[step]);
    }
  }
  // @endif
}
