// Sums reference × secondary over each cell, at every whole lag. Overlapping windows are cut into
// the same cells, so each product is made once however many windows hold it.
// An invocation takes one cell, one range lag and LAGS azimuth lags. It iterates over the cell's columns ROWS
// pixels at a time: ROWS × LAGS multiply-adds in registers for 2 ROWS + LAGS coalesced loads.
// On a CPU the axes are exchanged, because a column's pixels evict each other from the cache, and the
// secondary's values are kept between steps, so that a small ROWS needs no more loads. They also serve
// LAG_ROWS azimuth lags at once.
//   cellRows, cellColumns  (start, length, index) of those chosen, from a group's first window
//   products               [group][cell row][cell column][lag row][lag column]

@group(0) @binding(1) var<storage, read> reference: array<f32>;
@group(0) @binding(2) var<storage, read> secondary: array<f32>;
@group(0) @binding(3) var<storage, read> windows: array<Window>;
@group(0) @binding(4) var<storage, read> cellRows: array<vec4i>;
@group(0) @binding(5) var<storage, read> cellColumns: array<vec4i>;
@group(0) @binding(6) var<storage, read> activeCells: array<u32>;
@group(0) @binding(7) var<storage, read_write> products: array<f32>;

fn orient(value: vec2i) -> vec2i {
  return select(value, value.yx, IS_CPU);
}

// @if gpu
// These functions take four rows or lags at once, which makes the unrolled code a tenth as long to compile.
// The driver inlines them, and drops the loads and sums past ROWS and LAGS.
struct Column {
  index: i32,
  stride: i32,
  last: i32,
}

fn createColumn(first: i32, stride: i32, length: i32) -> Column {
  return Column(first, stride, first + (length - 1) * stride);
}

// The next four indices. They stop advancing at the column's end: what lies beyond may be NaN.
fn advance(column: ptr<function, Column>) -> vec4i {
  var indices: vec4i;
  // @unroll
  for (var row = 0; row < 4; row++) {
    indices[row] = column.index;
    column.index = select(min(column.index + column.stride, column.last), column.index + column.stride, IS_EXACT);
  }
  return indices;
}

fn loadReference(at: vec4i) -> vec4f {
  return vec4f(reference[at.x], reference[at.y], reference[at.z], reference[at.w]);
}

fn loadSecondary(at: vec4i) -> vec4f {
  return vec4f(secondary[at.x], secondary[at.y], secondary[at.z], secondary[at.w]);
}

// Adds the first `rowCount` of `values` to four lags. `near` and `far` are eight consecutive rows of the secondary.
fn accumulate(sums: vec4f, values: vec4f, near: vec4f, far: vec4f, rowCount: i32) -> vec4f {
  let one = sums + values.x * near;
  let two = select(one, one + values.y * vec4f(near.yzw, far.x), rowCount > 1);
  let three = select(two, two + values.z * vec4f(near.zw, far.xy), rowCount > 2);
  return select(three, three + values.w * vec4f(near.w, far.xyz), rowCount > 3);
}

fn storeSums(sums: vec4f, first: i32, lagCount: i32) {
  // @unroll
  for (var lagRow = 0; lagRow < 4; lagRow++) {
    if (lagRow < lagCount) {
      products[first + lagRow * args.lags.x] = sums[lagRow];
    }
  }
}
// @endif

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let task = u32(flatGroup(id)) * THREADS + thread;
  let strip = task / u32(args.laneCount);
  let chosen = strip / u32(args.lagChunks);
  let chosenRow = chosen / u32(args.chosen.x);
  let group = chosenRow / u32(args.chosen.y);
  if (group >= u32(args.groups)) {
    return;
  }
  let rows = cellRows[chosenRow - group * u32(args.chosen.y)];
  let columns = cellColumns[chosen - chosenRow * u32(args.chosen.x)];
  let cell = (i32(group) * args.cells.y + rows.z) * args.cells.x + columns.z;
  if (args.hasMask != 0 && activeCells[cell] == 0) {
    return;
  }
  let lag = orient(vec2i(i32(task - strip * u32(args.laneCount)) * LAG_ROWS, i32(strip - chosen * u32(args.lagChunks)) * LAGS));
  let corner = vec2i(columns.x, rows.x);
  let inReference = windows[group].reference + corner;
  let inSecondary = windows[group].search + corner + lag;
  let lagsLeft = orient(args.lags - lag).y;
  let first = (cell * args.lags.y + lag.y) * args.lags.x + lag.x;

  // @if cpu
  var sums: array<array<f32, LAGS>, LAG_ROWS>;
  let lagRowsLeft = min(LAG_ROWS, args.lags.y - lag.y);
  for (var row = 0; row < rows.y + lagRowsLeft - 1; row++) {
    let referenceRow = args.referenceFirst + (inReference.y + row) * args.referenceStride + inReference.x;
    let secondaryRow = args.secondaryFirst + (inSecondary.y + row) * args.secondaryStride + inSecondary.x;
    // Past the cell's last column or lag, addresses stop advancing: what lies beyond may be NaN.
    let secondaryEnd = u32(secondaryRow + columns.y + lagsLeft - 2);
    var moving = array<f32, SPAN>();
    // @unroll
    for (var step = 0; step < KEPT; step++) {
      moving[ROWS + step] = secondary[min(u32(secondaryRow) + step, secondaryEnd)];
    }
    for (var left = 0; left < columns.y; left += ROWS) {
      // @unroll
      for (var step = 0; step < KEPT; step++) {
        moving[step] = moving[ROWS + step];
      }
      // @unroll
      for (var step = 0; step < ROWS; step++) {
        moving[KEPT + step] = secondary[min(u32(secondaryRow + left) + (KEPT + step), secondaryEnd)];
      }
      // @unroll
      for (var lagRow = 0; lagRow < LAG_ROWS; lagRow++) {
        let referenceAt = referenceRow - lagRow * args.referenceStride + left;
        let columnsLeft = select(0, columns.y - left, u32(row - lagRow) < u32(rows.y));
        var values = array<f32, ROWS>();
        // @unroll
        for (var step = 0; step < ROWS; step++) {
          values[step] = select(0, reference[referenceAt + step], step < columnsLeft);
        }
        // @unroll
        for (var lagColumn = 0; lagColumn < LAGS; lagColumn++) {
          // @unroll
          for (var step = 0; step < ROWS; step++) {
            sums[lagRow][lagColumn] = fma(values[step], moving[step + lagColumn], sums[lagRow][lagColumn]);
          }
        }
      }
    }
  }
  for (var lagColumn = 0; lagColumn < min(LAGS, lagsLeft); lagColumn++) {
    // @unroll
    for (var lagRow = 0; lagRow < LAG_ROWS; lagRow++) {
      if (lagRow < lagRowsLeft) {
        products[first + lagRow * args.lags.x + lagColumn] = sums[lagRow][0];
      }
      // @unroll
      for (var step = 0; step < KEPT; step++) {
        sums[lagRow][step] = sums[lagRow][step + 1];
      }
    }
  }
  // @else
  var sums: array<vec4f, LAG_QUADS>;
  for (var top = 0; top < rows.y; top += ROWS) {
    let rowsLeft = select(min(rows.y - top, ROWS), ROWS, IS_EXACT);
    let referenceRow = args.referenceFirst + (inReference.y + top) * args.referenceStride + inReference.x;
    let secondaryRow = args.secondaryFirst + (inSecondary.y + top) * args.secondaryStride + inSecondary.x;
    for (var column = 0; column < columns.y; column++) {
      var inValues = createColumn(referenceRow + column, args.referenceStride, rowsLeft);
      var values: array<vec4f, ROW_QUADS>;
      // @unroll
      for (var quad = 0; quad < ROW_QUADS; quad++) {
        values[quad] = select(vec4f(), loadReference(advance(&inValues)), vec4i(0, 1, 2, 3) + 4 * quad < vec4i(rowsLeft));
      }
      var inMoving = createColumn(secondaryRow + column, args.secondaryStride, rowsLeft + lagsLeft - 1);
      var moving: array<vec4f, SPAN_QUADS>;
      // @unroll
      for (var quad = 0; quad < SPAN_QUADS; quad++) {
        moving[quad] = select(vec4f(), loadSecondary(advance(&inMoving)), vec4i(0, 1, 2, 3) + 4 * quad < vec4i(SPAN));
      }
      // @unroll
      for (var row = 0; row < ROW_QUADS; row++) {
        // @unroll
        for (var quad = 0; quad < LAG_QUADS; quad++) {
          sums[quad] = accumulate(sums[quad], values[row], moving[row + quad], moving[row + quad + 1], ROWS - 4 * row);
        }
      }
    }
  }

  // @unroll
  for (var quad = 0; quad < LAG_QUADS; quad++) {
    storeSums(sums[quad], first + 4 * quad * args.lags.x, select(min(lagsLeft, LAGS), LAGS, IS_EXACT) - 4 * quad);
  }
  // @endif
}
