import chipStatisticsSource from '../../../../shaders/methods/ampcor/chip-statistics.wgsl?raw';
import firstPeakSource from '../../../../shaders/methods/ampcor/first-peak.wgsl?raw';
import { computeArea, mapAxes, type AxisPair } from '../../../core/axes';
import { createCachedPlanner } from '../../../gpu/fft/plan';
import type { Pass } from '../../../gpu/fft/line-pass';
import { convolveLines } from '../../../gpu/fft/lines';
import type { Port, PortBuffer } from '../../../gpu/fft/ports';
import type { Params } from '../../../model/parameter-table';
import { computePaddingWeight } from './interpolators';

export interface Oversampling {
  readonly label: string;
  readonly size: AxisPair;
  /** Pixels on every side that feed the transform but are left out of the result. */
  readonly trim: AxisPair;
  readonly factor: number;
  readonly deramp: Params['deramp'];
  readonly derampAxis: Params['derampAxis'];
  readonly isComplex: boolean;
  /** Whether the result of each chip begins after the `skippedCells` of its `FirstPeak`. */
  readonly skipsCells: boolean;
}

const CHIPS = { name: 'chips', element: 'vec2f' };
const WIDENED = { name: 'widened', element: 'vec2f' };
const AMPLITUDES = { name: 'amplitudes', element: 'f32', isWritten: true };
const LEVELS = { name: 'levels', element: 'Levels' };
const CHIP_STATISTICS = { name: 'chipStatistics', element: 'ChipStatistics' };
const FIRST_PEAKS = { name: 'firstPeaks', element: 'FirstPeak' };

const DERAMP_CODE = {
  magnitude: 'vec2f(clampAmplitude(sqrt(dot(sample, sample))), 0)',
  linear: 'derampSample(sample, chipStatistics[item], vec2u(index, row))',
  none: 'sample',
};

export function needsChipStatistics({ isComplex, deramp }: Oversampling): boolean {
  return !isComplex || deramp === 'linear';
}

export function getOversampledSize({ size, trim, factor }: Oversampling): AxisPair {
  return mapAxes((axis) => factor * (size[axis] - 2 * trim[axis]));
}

/** Rows are padded to whole vec4f, by repeating their last value. */
export function getOversampledPitch(request: Oversampling): number {
  return 4 * Math.ceil(getOversampledSize(request).range / 4);
}

/**
 * Oversamples chips as zero padding of their spectra would, and takes amplitudes. The samples at
 * each fraction of a pixel are a circular convolution of the whole ones, so no transform is longer
 * than the chip, and the whole samples are copied through as they are read.
 *
 *   chips       [chip][row][column]
 *   widened     [chip][row][fraction][column]
 *   amplitudes  [oversampled row][chip][oversampled column]: one plane, the chips side by side
 */
export const planOversampling = createCachedPlanner((request: Oversampling, limits): Pass[] => {
  const { label, size, trim, factor, isComplex, skipsCells } = request;
  const { azimuth: height, range: width } = size;
  const output = getOversampledSize(request);
  const pitch = getOversampledPitch(request);
  const deramp = isComplex ? request.deramp : 'none';
  const createPort = (code: string, bindings: PortBuffer[], isColumn = false): Port => ({
    code,
    bindings,
    isColumn,
    libraries: [chipStatisticsSource, firstPeakSource],
  });
  const createFractionFilters = (length: number) => ({
    length,
    isPeriodic: true,
    responses: Array.from(
      { length: factor - 1 },
      (_, index) => (lag: number) => computePaddingWeight(lag + (index + 1) / factor, length),
    ),
  });

  const formatWidenedElement = (row: string, fraction: string, column: string) =>
    `widened[((item * ${height}u + ${row}) * ${factor}u + ${fraction}) * ${width}u + ${column}]`;
  const rowAndFraction = `let row = line % ${height}u; let fraction = line / ${height}u + 1u;`;
  const toWidened = { ...WIDENED, isWritten: true };
  const rows = {
    ...createFractionFilters(width),
    label: `${label} rows`,
    lines: (factor - 1) * height,
    read: createPort(
      `${rowAndFraction}
      let sample = chips[item * ${computeArea(size)}u + row * ${width}u + index] * levels[0].scale;
      value = ${DERAMP_CODE[deramp]};
      if (fraction == 1u) { ${formatWidenedElement('row', '0u', 'index')} = value; }`,
      [CHIPS, LEVELS, toWidened, ...(deramp === 'linear' ? [CHIP_STATISTICS] : [])],
    ),
    write: createPort(
      `${rowAndFraction} ${formatWidenedElement('row', 'fraction', 'index')} = value;`,
      [toWidened],
    ),
  };

  const amplitude = isComplex
    ? 'sqrt(dot(value, value))'
    : 'detectReal(value, chipStatistics[item]) - levels[0].floor';
  const columnAndFraction = `let column = line % ${pitch}u; let fraction = line / ${pitch}u + 1u;
      let skipped = ${skipsCells ? 'firstPeaks[u32(args.first) + item].skippedCells' : 'vec2u()'};`;
  // Rows before the first wrap around to large numbers.
  const emitDetection = (fraction: string) => `
      let row = (index - ${trim.azimuth}u) * ${factor}u + ${fraction} - skipped.y;
      if (${trim.azimuth === 0 && !skipsCells} || row < ${output.azimuth}u) {
        amplitudes[(row * u32(args.items) + item) * ${pitch}u + column] = clampAmplitude(${amplitude});
      }`;
  const detection = [
    AMPLITUDES,
    ...(isComplex ? [] : [CHIP_STATISTICS, LEVELS]),
    ...(skipsCells ? [FIRST_PEAKS] : []),
  ];
  const columns = {
    ...createFractionFilters(height),
    label: `${label} columns`,
    lines: (factor - 1) * pitch,
    read: createPort(
      `${columnAndFraction}
      let source = min(column + skipped.x, ${output.range - 1}u);
      value = ${formatWidenedElement('index', `source % ${factor}u`, `source / ${factor}u + ${trim.range}u`)};
      if (fraction == 1u) { ${emitDetection('0u')} }`,
      [WIDENED, ...detection],
      true,
    ),
    write: createPort(`${columnAndFraction} ${emitDetection('fraction')}`, detection, true),
  };
  return [rows, columns].flatMap((lines) => convolveLines(lines, limits));
});
