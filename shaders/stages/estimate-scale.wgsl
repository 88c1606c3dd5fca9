// Finds a tile's Levels from THREADS samples spread over it. One workgroup.
//   samples  [pixel]

@group(0) @binding(1) var<storage, read> samples: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> levels: Levels;

const THREADS = 128;
// Retries to skip fill, so that a small area of data still sets the levels.
const MAX_ATTEMPTS = 32;

var<workgroup> sizes: array<f32, THREADS>;
var<workgroup> lowest: f32;
var<workgroup> middle: f32;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) index: u32) {
  let thread = i32(index);
  var sample = vec2f();
  for (var attempt = 0u; attempt < MAX_ATTEMPTS && all(sample == vec2f()); attempt++) {
    let found = samples[((index * MAX_ATTEMPTS + attempt) * 2654435761u) % u32(args.pixels)];
    sample = select(found, vec2f(), found.y == MISSING || found.y == REPEATED);
  }
  let size = max(abs(sample.x), abs(sample.y));
  sizes[thread] = size;
  workgroupBarrier();

  var rank = 0;
  var count = 0;
  for (var other = 0; other < THREADS; other++) {
    let otherSize = sizes[other];
    count += i32(otherSize > 0);
    rank += i32(otherSize > 0 && (otherSize < size || (otherSize == size && other < thread)));
  }
  if (size > 0 && rank == count / 2) {
    middle = size;
  }
  if (size > 0 && rank == count / 50) {
    lowest = sample.x;
  }
  workgroupBarrier();

  if (thread == 0) {
    let scale = ldexp(1.0f, -clamp(frexp(select(1, middle, middle > 0)).exp, -120, 120));
    levels = Levels(scale, select(lowest * scale, 0, args.isComplex != 0));
  }
}
