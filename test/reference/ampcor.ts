import { computeArea, AXES, pair, mapAxes, type AxisPair } from '../../src/core/axes';
import type { Params } from '../../src/model/parameter-table';
import { getSurfaceOversampling } from '../../src/model/parameters';
import { getCell, createComplexGrid, oversample, type ComplexGrid } from './dft';

/** The method `ampcor` for one window, in float64 and with every surface built in full. */

export interface ReferenceImage extends ComplexGrid {
  readonly isComplex: boolean;
}

type Rows = number[][];

const createRows = (size: AxisPair, getValue: (row: number, column: number) => number): Rows =>
  Array.from({ length: size.azimuth }, (_, row) =>
    Array.from({ length: size.range }, (_cell, column) => getValue(row, column)),
  );
const getRowsSize = (rows: Rows) => pair(rows.length, rows[0].length);
const cropRows = (rows: Rows, from: AxisPair, size: AxisPair) =>
  createRows(size, (row, column) => rows[from.azimuth + row][from.range + column]);
const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

function removeSlopes(chip: ComplexGrid, axis: Params['derampAxis']): ComplexGrid {
  const estimateSlope = (rowShift: number, columnShift: number) => {
    let [real, imaginary] = [0, 0];
    for (let cell = 0; cell < chip.height * chip.width; cell++) {
      const [row, column] = [Math.floor(cell / chip.width), cell % chip.width];
      const [a, b] = getCell(chip, row, column);
      const [c, d] = getCell(chip, row + rowShift, column + columnShift);
      real += a * c + b * d;
      imaginary += a * d - b * c;
    }
    return Math.atan2(imaginary, real);
  };
  const azimuth = axis === 'range' ? 0 : estimateSlope(1, 0);
  const range = axis === 'azimuth' ? 0 : estimateSlope(0, 1);
  return createComplexGrid(chip.height, chip.width, (row, column) => {
    const [a, b] = getCell(chip, row, column);
    const phase = -(azimuth * row + range * column);
    return [a * Math.cos(phase) - b * Math.sin(phase), a * Math.sin(phase) + b * Math.cos(phase)];
  });
}

function detectAmplitudes(
  image: ReferenceImage,
  from: AxisPair,
  size: AxisPair,
  factor: number,
  params: Params,
) {
  let chip = createComplexGrid(size.azimuth, size.range, (row, column) => {
    const sample = getCell(image, from.azimuth + row, from.range + column);
    return image.isComplex && params.deramp === 'magnitude' ? [Math.hypot(...sample), 0] : sample;
  });
  const signs = [1, -1].filter((sign) => chip.values.every((value) => sign * value >= 0));
  const sign = image.isComplex ? 1 : signs.at(0);
  if (image.isComplex && params.deramp === 'linear') chip = removeSlopes(chip, params.derampAxis);
  if (factor > 1) chip = oversample(chip, factor);
  return createRows(pair(chip.height, chip.width), (row, column) => {
    const sample = getCell(chip, row, column);
    return sign ? sign * Math.hypot(...sample) : sample[0];
  });
}

/** Normalised cross-correlation at every lag that keeps `template` inside `chip`. */
export function computeNcc(template: Rows, chip: Rows): Rows {
  const size = getRowsSize(template);
  const count = computeArea(size);
  const mean = template.flat().reduce((sum, value) => sum + value) / count;
  const energy = template.flat().reduce((sum, value) => sum + (value - mean) ** 2, 0);
  const lags = mapAxes((axis) => getRowsSize(chip)[axis] - size[axis] + 1);
  return createRows(lags, (rowShift, columnShift) => {
    let [product, sum, squares] = [0, 0, 0];
    for (let row = 0; row < size.azimuth; row++) {
      for (let column = 0; column < size.range; column++) {
        const value = chip[rowShift + row][columnShift + column];
        product += (template[row][column] - mean) * value;
        sum += value;
        squares += value * value;
      }
    }
    return product / Math.sqrt(energy * (squares - (sum * sum) / count));
  });
}

function argmax(rows: Rows, from = pair(0), size = getRowsSize(rows)): AxisPair {
  const values = cropRows(rows, from, size).flat();
  const best = values.indexOf(values.reduce((a, b) => Math.max(a, b)));
  return pair(from.azimuth + Math.floor(best / size.range), from.range + (best % size.range));
}

/** `step` cells of the surface make a pixel. */
function computeStatistics(
  surface: Rows,
  peakCell: AxisPair,
  step: number,
  { search, snrBox, window }: Params,
) {
  const c = (rowShift: number, columnShift: number) =>
    surface[peakCell.azimuth + step * rowShift]?.[peakCell.range + step * columnShift] ?? NaN;
  const peak = c(0, 0);
  const box = mapAxes((axis) => Math.min(snrBox, 2 * search[axis] + 1));
  const middle = mapAxes((axis) => getRowsSize(surface)[axis] >> 1);
  const cells = createRows(box, (row, column) => {
    const shift = pair(row - (box.azimuth >> 1), column - (box.range >> 1));
    const isSearched = AXES.every(
      (axis) => Math.abs(peakCell[axis] + step * shift[axis] - middle[axis]) <= step * search[axis],
    );
    return isSearched ? c(shift.azimuth, shift.range) : NaN;
  })
    .flat()
    .filter((value) => !Number.isNaN(value));
  const noise =
    (cells.reduce((sum, value) => sum + value ** 2, 0) - peak ** 2) / (cells.length - 1);
  const n = computeArea(window) * step ** 2;
  const e = Math.max(1 - peak, 0);
  const a = n * (2 * peak - c(1, 0) - c(-1, 0));
  const b = n * (2 * peak - c(0, 1) - c(0, -1));
  const x = (n * (c(1, 1) + c(-1, -1) - c(1, -1) - c(-1, 1))) / 4;
  const det = a * b - x * x;
  const inverse = [b / det, a / det, -x / det];
  const squared = [b * b + x * x, a * a + x * x, -x * (a + b)].map((value) => value / det ** 2);
  const [azimuthVariance, rangeVariance, covariance] =
    Math.abs(det) >= 0.01
      ? inverse.map((value, index) => 2 * e * value + ((n * e * e) / 2) * squared[index])
      : [99, 99, 0];
  return { peak, snr: peak ** 2 / noise, azimuthVariance, rangeVariance, covariance };
}

function oversampleZoom(zoom: Rows, params: Params): Rows {
  const side = zoom.length;
  const factor = getSurfaceOversampling(params);
  if (params.peakFit === 'fft') {
    const cells = createComplexGrid(side, side, (row, column) => [zoom[row][column], 0]);
    const fine = oversample(cells, factor);
    return createRows(pair(side * factor), (row, column) => getCell(fine, row, column)[0]);
  }
  const interpolate = (position: number, getValue: (index: number) => number) => {
    let [sum, weights] = [0, 0];
    for (let tap = -3; tap <= 4; tap++) {
      const index = Math.floor(position / factor) + tap;
      const x = position / factor - index + 0.5 / 4096;
      const weight = ((1 + Math.cos((Math.PI * x) / 4)) * Math.sin(0.75 * Math.PI * x)) / x;
      sum += weight * getValue((index + 4 * side) % side);
      weights += weight;
    }
    return sum / weights;
  };
  return createRows(pair(side * factor), (rowShift, columnShift) =>
    interpolate(rowShift, (row) => interpolate(columnShift, (column) => zoom[row][column])),
  );
}

export function runReferenceAmpcor(
  images: Record<'reference' | 'secondary', ReferenceImage>,
  origin: AxisPair,
  gross: AxisPair,
  params: Params,
) {
  const { window, search, rawOversampling: f, zoomSearch } = params;
  const oo = getSurfaceOversampling(params);
  const extractChip = (
    name: keyof typeof images,
    shift: AxisPair,
    margin: AxisPair,
    factor: number,
  ) => {
    const from = mapAxes((axis) => origin[axis] + shift[axis] - margin[axis]);
    const size = mapAxes((axis) => window[axis] + 2 * margin[axis]);
    return detectAmplitudes(images[name], from, size, factor, params);
  };
  const none = pair(0);
  if (params.workflow === 'one-pass') {
    const margin = mapAxes((axis) => search[axis] + zoomSearch);
    const template = cropRows(
      extractChip('reference', none, margin, f),
      mapAxes((axis) => f * margin[axis]),
      mapAxes((axis) => f * window[axis]),
    );
    const surface = computeNcc(template, extractChip('secondary', gross, margin, f));
    const half = f * zoomSearch;
    const searched = mapAxes((axis) => 2 * f * search[axis] + 1);
    const peakCell = argmax(surface, pair(half), searched);
    const start = mapAxes((axis) => peakCell[axis] - half);
    const fine = oversampleZoom(cropRows(surface, start, pair(2 * half + 1)), params);
    const best = argmax(fine, pair((half - f) * oo), pair(2 * f * oo));
    return {
      ...mapAxes((axis) => gross[axis] - margin[axis] + (start[axis] + best[axis] / oo) / f),
      ...computeStatistics(surface, peakCell, f, params),
    };
  }
  const surface = computeNcc(
    extractChip('reference', none, none, 1),
    extractChip('secondary', gross, search, 1),
  );
  const peakCell = argmax(surface);
  const h = Math.min(zoomSearch, ...AXES.map((axis) => search[axis]));
  const lag = mapAxes((axis) => clamp(peakCell[axis], h, 2 * search[axis] - h) - search[axis]);
  const shift = mapAxes((axis) => gross[axis] + lag[axis]);
  const zoom = computeNcc(
    extractChip('reference', none, none, f),
    extractChip('secondary', shift, pair(h), f),
  );
  const pastMiddle = mapAxes((axis) => peakCell[axis] - search[axis] - lag[axis]);
  const skipped = mapAxes((axis) => Number(pastMiddle[axis] > 0));
  const fine = oversampleZoom(cropRows(zoom, skipped, pair(2 * f * h)), params);
  const centre = mapAxes((axis) => ((pastMiddle[axis] + h) * f - skipped[axis]) * oo);
  const from = mapAxes((axis) => Math.max(centre[axis] - 2 * oo, 0));
  const extent = mapAxes((axis) => Math.min(centre[axis] + 2 * oo + 1, fine.length) - from[axis]);
  const best = params.peakFit === 'sinc' ? argmax(fine, from, extent) : argmax(fine);
  return {
    ...mapAxes((axis) => shift[axis] - h + (skipped[axis] + best[axis] / oo) / f),
    ...computeStatistics(surface, peakCell, 1, params),
  };
}
