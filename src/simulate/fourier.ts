import type { AxisPair } from '../core/axes';

/** The frequency of a bin in cycles per sample, from -0.5 up to 0.5. */
export function getBinFrequency(bin: number, length: number): number {
  return (bin < length / 2 ? bin : bin - length) / length;
}

/** Transforms interleaved complex samples in place, keeping their power. Sides are powers of two. */
export function computeFft2d(
  samples: Float32Array,
  size: AxisPair,
  direction: 'forward' | 'inverse',
): void {
  const sign = direction === 'forward' ? -1 : 1;
  const transformRow = createLineTransform(size.range, sign);
  const transformColumn = createLineTransform(size.azimuth, sign);
  for (let row = 0; row < size.azimuth; row++) transformRow(samples, 2 * row * size.range, 2);
  for (let column = 0; column < size.range; column++) {
    transformColumn(samples, 2 * column, 2 * size.range);
  }
}

function createLineTransform(length: number, sign: number) {
  const reversed = new Uint32Array(length);
  for (let index = 1; index < length; index++) {
    reversed[index] = (reversed[index >> 1] >> 1) | (index & 1 ? length >> 1 : 0);
  }
  const twiddles = Float64Array.from({ length }, (_, index) => {
    const angle = (sign * 2 * Math.PI * (index >> 1)) / length;
    return index & 1 ? Math.sin(angle) : Math.cos(angle);
  });
  const line = new Float64Array(2 * length);
  const scale = 1 / Math.sqrt(length);
  return (samples: Float32Array, first: number, stride: number) => {
    for (let index = 0, offset = first; index < length; index++, offset += stride) {
      line[2 * reversed[index]] = samples[offset];
      line[2 * reversed[index] + 1] = samples[offset + 1];
    }
    applyButterflies(line, twiddles);
    for (let index = 0, offset = first; index < length; index++, offset += stride) {
      samples[offset] = scale * line[2 * index];
      samples[offset + 1] = scale * line[2 * index + 1];
    }
  };
}

function applyButterflies(line: Float64Array, twiddles: Float64Array): void {
  const end = line.length;
  for (let half = 2, step = end >> 1; half < end; half <<= 1, step >>= 1) {
    for (let within = 0, twiddle = 0; within < half; within += 2, twiddle += step) {
      const cos = twiddles[twiddle];
      const sin = twiddles[twiddle + 1];
      for (let even = within; even < end; even += 2 * half) {
        const odd = even + half;
        const real = cos * line[odd] - sin * line[odd + 1];
        const imaginary = cos * line[odd + 1] + sin * line[odd];
        line[odd] = line[even] - real;
        line[odd + 1] = line[even + 1] - imaginary;
        line[even] += real;
        line[even + 1] += imaginary;
      }
    }
  }
}

/** One complex factor for each index along an axis, interleaved. */
export type Factors = Float64Array;

export function computeFactors(
  length: number,
  getCycles: (index: number) => number,
  getGain: (index: number) => number = () => 1,
): Factors {
  const factors = new Float64Array(2 * length);
  for (let index = 0; index < length; index++) {
    const angle = 2 * Math.PI * getCycles(index);
    const gain = getGain(index);
    factors[2 * index] = gain * Math.cos(angle);
    factors[2 * index + 1] = gain * Math.sin(angle);
  }
  return factors;
}

/** Multiplies each sample, in the columns given, by its row's factor and its column's. */
export function modulate(
  samples: Float32Array,
  rowFactors: Factors,
  columnFactors: Factors,
  [firstColumn, endColumn] = [0, columnFactors.length / 2],
): void {
  for (let row = 0; row < rowFactors.length; row += 2) {
    const rowStart = (row / 2) * columnFactors.length;
    for (let column = 2 * firstColumn; column < 2 * endColumn; column += 2) {
      const cos =
        rowFactors[row] * columnFactors[column] - rowFactors[row + 1] * columnFactors[column + 1];
      const sin =
        rowFactors[row] * columnFactors[column + 1] + rowFactors[row + 1] * columnFactors[column];
      const offset = rowStart + column;
      const real = samples[offset];
      samples[offset] = real * cos - samples[offset + 1] * sin;
      samples[offset + 1] = real * sin + samples[offset + 1] * cos;
    }
  }
}
