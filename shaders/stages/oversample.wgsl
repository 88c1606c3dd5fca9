// Removes the carrier, oversamples by FACTOR and takes magnitudes (real images keep their sign).
// Oversampling comes first because the magnitude doubles the bandwidth.
// An invocation iterates over the rows of one BLOCK at FRACTIONS fractions of COLUMNS pixel columns:
// one of each on a GPU, and several on a CPU, where they share their loads. It uses that block's
// carrier for the filter's whole support, and a constant phase does not change a magnitude, so
// blocks join without seams.
//   samples     [row][column]
//   carrier     [row][column / BLOCK.x]
//   amplitudes  see lib/amplitudes.wgsl
//   FILTER      [fraction - 1][TAPS]

@group(0) @binding(1) var<storage, read> samples: array<vec2f>;
@group(0) @binding(2) var<storage, read> levels: Levels;
@group(0) @binding(3) var<storage, read> carrier: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> amplitudes: array<f32>;

// The tap that lies on the whole pixel before the interpolated point.
const BEFORE = (TAPS - 1) / 2;
// Beyond this many times the typical magnitude, a window's sums could overflow.
const MAX_AMPLITUDE = 1e9f;

fn loadCarrier(row: i32, block: i32) -> vec4f {
  if (!IS_COMPLEX || FACTOR == 1) {
    return vec4f(1, 0, 1, 0);
  }
  return carrier[clamp(row, 0, args.size.y - 1) * args.blockColumns + block];
}

fn detectAmplitude(sample: vec2f, floor: f32) -> f32 {
  let value = select(sample.x - floor, sqrt(dot(sample, sample)), IS_COMPLEX);
  return select(MAX_AMPLITUDE, value, abs(value) <= MAX_AMPLITUDE);
}

@compute @workgroup_size(BLOCK.x / COLUMNS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  const GROUPS_PER_BLOCK = FACTOR / FRACTIONS;
  let block = i32(group.x) / GROUPS_PER_BLOCK;
  // @if cpu
  const firstFraction = 0;
  // @else
  let firstFraction = i32(group.x) % FACTOR;
  // @endif
  let firstColumn = block * BLOCK.x + i32(lane) * COLUMNS;
  let top = i32(group.y) * BLOCK.y;
  if (firstColumn >= args.size.x) {
    return;
  }
  let scale = levels.scale;
  let floor = levels.floor;

  // The range filter is moved to the carrier, which costs less than moving the samples.
  var taps: array<array<vec2f, TAPS>, FRACTIONS>;
  var turn = vec2f(scale, 0);
  let rangeStep = loadCarrier(top, block).zw;
  // @unroll
  for (var tap = 0; tap < TAPS; tap++) {
    // @unroll
    for (var fraction = 0; fraction < FRACTIONS; fraction++) {
      taps[fraction][tap] = turn * FILTER[max(firstFraction + fraction - 1, 0) * TAPS + tap];
    }
    turn = multiplyConjugate(turn, rangeStep);
  }
  // Columns this near the tile's edge lie in its halo, which no window reads.
  let firstTap = clamp(firstColumn - BEFORE, 0, args.size.x - TAPS);

  var recent: array<array<array<vec2f, TAPS>, FRACTIONS>, COLUMNS>;
  var deramp = vec2f(1, 0);
  let rows = min(BLOCK.y, args.size.y - top);
  for (var step = 0; step < rows + TAPS - 1; step++) {
    let row = top - BEFORE + step;
    let line = clamp(row, 0, args.size.y - 1) * args.size.x;
    // @if cpu
    var loaded: array<vec2f, SPAN>;
    // @unroll
    for (var tap = 0; tap < SPAN; tap++) {
      loaded[tap] = samples[line + clamp(firstColumn - BEFORE + tap, 0, args.size.x - 1)];
    }
    // @endif
    // @unroll
    for (var column = 0; column < COLUMNS; column++) {
      // @unroll
      for (var fraction = 0; fraction < FRACTIONS; fraction++) {
        var rangeFiltered = vec2f();
        if (firstFraction + fraction == 0) {
          // @if cpu
          rangeFiltered = loaded[column + BEFORE] * scale;
          // @else
          rangeFiltered = samples[line + firstColumn] * scale;
          // @endif
        } else {
          // @unroll
          for (var tap = 0; tap < TAPS; tap++) {
            // @if cpu
            let sample = loaded[column + tap];
            // @else
            let sample = samples[line + firstTap + tap];
            // @endif
            rangeFiltered = fma(sample, taps[fraction][tap].xx, rangeFiltered);
            if (IS_COMPLEX) {
              rangeFiltered = fma(vec2f(-sample.y, sample.x), taps[fraction][tap].yy, rangeFiltered);
            }
          }
        }
        let history = &recent[column][fraction];
        // @unroll
        for (var tap = 0; tap < TAPS; tap++) {
          history[tap] = history[min(tap + 1, TAPS - 1)];
        }
        history[TAPS - 1] = multiplyComplex(rangeFiltered, deramp);
      }
    }
    deramp = multiplyConjugate(deramp, loadCarrier(row, block).xy);
    if (step < TAPS - 1) {
      continue;
    }

    // @unroll
    for (var column = 0; column < COLUMNS; column++) {
      // @unroll
      for (var fraction = 0; fraction < FRACTIONS; fraction++) {
        let history = &recent[column][fraction];
        // @unroll
        for (var part = 0; part < FACTOR; part++) {
          var azimuthFiltered = history[BEFORE];
          if (part > 0) {
            azimuthFiltered = vec2f();
            // @unroll
            for (var tap = 0; tap < TAPS; tap++) {
              azimuthFiltered = fma(history[tap], vec2f(FILTER[max(part - 1, 0) * TAPS + tap]), azimuthFiltered);
            }
          }
          let sampleRow = (top + step - (TAPS - 1)) * FACTOR + part;
          amplitudes[(sampleRow * FACTOR + firstFraction + fraction) * args.size.x + firstColumn + column] = detectAmplitude(azimuthFiltered, floor);
        }
      }
    }
  }
}
