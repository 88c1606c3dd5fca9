// Reductions over a workgroup of THREADS invocations, a multiple of 8. Every invocation must call
// them, and every one gets the result. The order of the sums is fixed.

var<workgroup> partials: array<vec4f, THREADS>;
var<workgroup> groupPartials: array<vec4f, 8>;

fn workgroupSum(value: vec4f, thread: i32) -> vec4f {
  partials[thread] = value;
  workgroupBarrier();
  // @if cpu
  var total = vec4f();
  for (var i = 0; i < hideBound(THREADS); i++) {
    total += partials[i];
  }
  workgroupBarrier();
  return total;
  // @else
  if (thread < 8) {
    var part = vec4f();
    for (var i = 0; i < THREADS / 8; i++) {
      part += partials[thread + 8 * i];
    }
    groupPartials[thread] = part;
  }
  workgroupBarrier();
  return ((groupPartials[0] + groupPartials[1]) + (groupPartials[2] + groupPartials[3])) +
    ((groupPartials[4] + groupPartials[5]) + (groupPartials[6] + groupPartials[7]));
  // @endif
}

// Of two (value, index) pairs, the one with the higher value; on a tie, the lower index.
fn selectMax(a: vec2f, b: vec2f) -> vec2f {
  return select(a, b, b.x > a.x || (b.x == a.x && b.y < a.y));
}

fn workgroupMax(entry: vec2f, thread: i32) -> vec2f {
  partials[thread] = vec4f(entry, 0, 0);
  workgroupBarrier();
  // @if cpu
  var highest = partials[0].xy;
  for (var i = 1; i < hideBound(THREADS); i++) {
    highest = selectMax(highest, partials[i].xy);
  }
  workgroupBarrier();
  // @else
  if (thread < 8) {
    var part = entry;
    for (var i = 1; i < THREADS / 8; i++) {
      part = selectMax(part, partials[thread + 8 * i].xy);
    }
    groupPartials[thread] = vec4f(part, 0, 0);
  }
  workgroupBarrier();
  var highest = groupPartials[0].xy;
  for (var i = 1; i < 8; i++) {
    highest = selectMax(highest, groupPartials[i].xy);
  }
  // @endif
  return highest;
}
