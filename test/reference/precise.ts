import { pair, mapAxes, type AxisPair } from '../../src/core/axes';
import type { Params } from '../../src/model/parameter-table';
import { CARRIER_BLOCK } from '../../src/engine/stages/amplitudes';
import { OVERSAMPLING_TAPS, designOversamplingFilter } from '../../src/engine/stages/interpolators';
import { computeNcc, type ReferenceImage } from './ampcor';
import { getCell } from './dft';

/** The stages of the method `precise` for one window, in float64 and one sample at a time. */

type Rows = number[][];

const listIndices = (count: number) => Array.from({ length: count }, (_, index) => index);
const BEFORE = OVERSAMPLING_TAPS / 2 - 1;

function memoizeByCell(compute: (row: number, block: number) => number) {
  const cache = new Map<string, number>();
  return (row: number, block: number) => {
    const value = cache.get(`${row} ${block}`) ?? compute(row, block);
    cache.set(`${row} ${block}`, value);
    return value;
  };
}

/** The phase of summed unit lag-1 products, pulled to zero where it could be chance. */
function estimateCarrierStep(
  image: ReferenceImage,
  rows: number[],
  block: number,
  lag: AxisPair,
): number {
  let [real, imaginary] = [0, 0];
  for (const row of rows) {
    for (const column of listIndices(CARRIER_BLOCK.range - lag.range).map(
      (offset) => offset + block * CARRIER_BLOCK.range,
    )) {
      const [a, b] = getCell(image, row, column);
      const [c, d] = getCell(image, row + lag.azimuth, column + lag.range);
      const length = Math.hypot(a, b) * Math.hypot(c, d) || 1;
      real += (a * c + b * d) / length;
      imaginary += (a * d - b * c) / length;
    }
  }
  const shortfall = 3 * Math.sqrt(rows.length * CARRIER_BLOCK.range) - Math.hypot(real, imaginary);
  return Math.atan2(imaginary, real + 4 * Math.max(0, shortfall));
}

/** Returns the amplitude at a position counted in samples of 1 / `factor` pixel. */
export function createAmplitudeSampler(
  image: ReferenceImage,
  factor: number,
): (row: number, column: number) => number {
  const filter = designOversamplingFilter(factor);
  const listTaps = (part: number): [at: number, weight: number][] =>
    part === 0
      ? [[0, 1]]
      : listIndices(OVERSAMPLING_TAPS).map((tap) => [
          tap - BEFORE,
          filter[(part - 1) * OVERSAMPLING_TAPS + tap],
        ]);
  const getAzimuthStep = memoizeByCell((row, block) =>
    estimateCarrierStep(
      image,
      listIndices(9).map((line) => row + line - 4),
      block,
      pair(1, 0),
    ),
  );
  const getRangeStep = memoizeByCell((top, block) =>
    estimateCarrierStep(
      image,
      listIndices(CARRIER_BLOCK.azimuth).map((line) => top + line),
      block,
      pair(0, 1),
    ),
  );
  const clamp = (offset: number, size: number) => Math.min(Math.max(offset, 0), size - 1);
  return memoizeByCell((sampleRow, sampleColumn) => {
    const [row, column] = [Math.floor(sampleRow / factor), Math.floor(sampleColumn / factor)];
    const block = Math.floor(column / CARRIER_BLOCK.range);
    const top = Math.floor(row / CARRIER_BLOCK.azimuth) * CARRIER_BLOCK.azimuth;
    let [real, imaginary, azimuthPhase] = [0, 0, 0];
    for (const [i, azimuthWeight] of listTaps(sampleRow - row * factor)) {
      const rangeStep = image.isComplex ? getRangeStep(top, block) : 0;
      for (const [j, rangeWeight] of listTaps(sampleColumn - column * factor)) {
        const [a, b] = image.isComplex
          ? getCell(image, row + i, column + j)
          : getCell(image, clamp(row + i, image.height), clamp(column + j, image.width));
        const phase = azimuthPhase + j * rangeStep;
        real += azimuthWeight * rangeWeight * (a * Math.cos(phase) + b * Math.sin(phase));
        imaginary += azimuthWeight * rangeWeight * (b * Math.cos(phase) - a * Math.sin(phase));
      }
      if (image.isComplex) azimuthPhase += getAzimuthStep(row + i, block);
    }
    return image.isComplex ? Math.hypot(real, imaginary) : real;
  });
}

export class PreciseReference {
  private readonly amplitudes;

  constructor(
    images: [reference: ReferenceImage, secondary: ReferenceImage],
    private readonly params: Params,
  ) {
    this.amplitudes = images.map((image) => createAmplitudeSampler(image, params.rawOversampling));
  }

  /** Correlation at `lags` offsets from `first` on, using every `stride`th sample. */
  computeSurface(origin: AxisPair, first: AxisPair, lags: AxisPair, stride: number): Rows {
    const { window, rawOversampling: factor } = this.params;
    const size = mapAxes((axis) => (window[axis] * factor) / stride);
    const extractChip = (
      image: number,
      shift: AxisPair,
      { azimuth: height, range: width }: AxisPair,
    ) => {
      const from = mapAxes((axis) => Math.round((origin[axis] + shift[axis]) * factor));
      return listIndices(height).map((row) =>
        listIndices(width).map((column) =>
          this.amplitudes[image](from.azimuth + row * stride, from.range + column * stride),
        ),
      );
    };
    return computeNcc(
      extractChip(0, pair(0), size),
      extractChip(
        1,
        first,
        mapAxes((axis) => size[axis] + lags[axis] - 1),
      ),
    );
  }
}

/** The subpixel peak, in cells from the centre, of a square surface interpolated by polynomial weights. */
export function findSubpixelPeak(
  values: Rows,
  weights: readonly number[],
): AxisPair & { readonly peak: number } {
  const terms = weights.length / values.length;
  const evaluateWeights = (position: number) =>
    listIndices(values.length).map((lag) =>
      listIndices(terms).reduce(
        (sum, power) => sum + weights[lag * terms + power] * position ** power,
        0,
      ),
    );
  const middle = values[values.length >> 1][values.length >> 1];
  let best = { azimuth: 0, range: 0, peak: -Infinity };
  for (let step = 0.25; step > 1e-4; step /= 4) {
    const listPositions = (centre: number) =>
      listIndices(9).map((index) => centre + (index - 4) * step);
    const [rows, columns] = [listPositions(best.azimuth), listPositions(best.range)];
    for (const azimuth of rows) {
      for (const range of columns) {
        const [azimuthWeights, rangeWeights] = [evaluateWeights(azimuth), evaluateWeights(range)];
        const peak = values.reduce(
          (sum, line, row) =>
            sum +
            azimuthWeights[row] *
              line.reduce(
                (part, value, column) => part + (value - middle) * rangeWeights[column],
                0,
              ),
          middle,
        );
        if (peak > best.peak) best = { azimuth, range, peak };
      }
    }
  }
  return best;
}
