// Sums reference × secondary for pairs of chips that share nothing with their neighbours.
// A strand of LANES invocations takes one cell of one window at DOWN x ACROSS lags. Each invocation
// walks down four columns, with all its sums in registers: 256 multiply-adds for 6 coalesced loads.
//   reference, secondary  [row][chip][column / 4]; whatever pads a row is finite
//   products              [chip][cell row][cell column][lag down][lag across]

@group(0) @binding(1) var<storage, read> reference: array<vec4f>;
@group(0) @binding(2) var<storage, read> secondary: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> products: array<f32>;

// One more than THREADS, so that the lags of one invocation lie in different banks.
const PITCH = THREADS + 1;

var<workgroup> partial: array<f32, ACROSS * PITCH>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
  let thread = i32(index);
  let lane = thread % LANES;
  let strand = flatGroup(id) * (THREADS / LANES) + thread / LANES;
  let lagBlock = strand % (args.lagBlocks.x * args.lagBlocks.y);
  let cell = strand / (args.lagBlocks.x * args.lagBlocks.y);
  let lag = vec2i(lagBlock % args.lagBlocks.x * ACROSS, lagBlock / args.lagBlocks.x * DOWN);
  let chip = cell / (args.cells.x * args.cells.y);
  let top = cell / args.cells.x % args.cells.y * args.cellRows;
  let quad = cell % args.cells.x * LANES + lane;
  let rows = min(args.cellRows, args.window.y - top);

  var sums = array<f32, DOWN * ACROSS>();
  if (chip < args.items && 4 * quad < args.window.x) {
    let isInWindow = vec4f(4 * quad + vec4i(0, 1, 2, 3) < vec4i(args.window.x));
    let strides = args.items * vec2i(args.referenceQuads, args.secondaryQuads);
    let firstQuad = quad + lag.x / 4;
    // Past the last lag, addresses stop advancing. Those sums are never stored.
    let lastQuad = args.secondaryQuads - 1 - firstQuad;
    let lastRow = args.window.y + args.lags.y - 2;
    // The reference's last DOWN rows, the latest first. Rows beyond the cell count as zero.
    var recent = array<vec4f, DOWN>();
    for (var row = 0; row < rows + DOWN - 1; row++) {
      let referenceAt = (top + min(row, rows - 1)) * strides.x + chip * args.referenceQuads + quad;
      let secondaryAt = min(top + lag.y + row, lastRow) * strides.y + chip * args.secondaryQuads + firstQuad;
      // @unroll
      for (var down = 0; down < DOWN; down++) {
        recent[DOWN - 1 - down] = recent[max(DOWN - 2 - down, 0)];
      }
      recent[0] = reference[referenceAt] * select(vec4f(), isInWindow, row < rows);
      var moving = array<vec4f, QUADS>();
      // @unroll
      for (var step = 0; step < QUADS; step++) {
        moving[step] = secondary[secondaryAt + min(step, lastQuad)];
      }
      // @unroll
      for (var column = 0; column < 4; column++) {
        // @unroll
        for (var down = 0; down < DOWN; down++) {
          // @unroll
          for (var across = 0; across < ACROSS; across++) {
            sums[down * ACROSS + across] += recent[down][column] * moving[(column + across) / 4][(column + across) % 4];
          }
        }
      }
    }
  }

  // A strand has as many lanes as lags across, so each lane adds up one lag.
  const_assert LANES == ACROSS;
  // @unroll
  for (var down = 0; down < DOWN; down++) {
    // @unroll
    for (var across = 0; across < ACROSS; across++) {
      partial[across * PITCH + thread] = sums[down * ACROSS + across];
    }
    workgroupBarrier();
    var total = 0f;
    for (var other = 0; other < LANES; other++) {
      total += partial[lane * PITCH + thread - lane + other];
    }
    let at = lag + vec2i(lane, down);
    if (chip < args.items && all(at < args.lags)) {
      products[(cell * args.lags.y + at.y) * args.lags.x + at.x] = total;
    }
    workgroupBarrier();
  }
}
