// Turns a run into offsets that are defined at every pixel, by which the secondary is resampled.
import { AXES, computeArea, mapAxes, pair, type Axis, type AxisPair } from '../core/axes';
import { InputError } from '../core/errors';
import { interpolateGrid } from '../core/interpolate';
import { clamp } from '../core/math';
import { NO_CORRECTION, type CorrectionName } from '../model/correction';
import { listCentres, type OffsetGrid } from '../model/offset-grid';
import type { PostprocessOptions } from '../model/postprocess-options';
import { QualityFlag } from '../model/quality-flags';
import { getSize } from '../model/raster';
import type { RunRecord } from '../model/run-record';
import type { WindowGrid } from '../model/window-grid';
import { classifyWindows } from './mask-polygons';
import { createMedianTest, DEFAULT_MEDIAN_RESIDUAL, NOISE_PX } from './median-test';
import { postprocess } from './postprocess';
import { evaluatePolynomial, fitRobustSurface } from './robust-fit';
import { filterWindows, gatherValues, getWindowCentres, subsampleIndices } from './sampling';
import { assignNearestFits, countRequiredWindows, subtractFits } from './surface-correction';

export type CorrectedRun = Pick<RunRecord, 'layout' | 'results' | 'reference'>;

/** Bilinear interpolation then follows a quadratic of 10 px to within 0.0001 px. */
const LATTICE_CELLS = 256;
const MAX_TREND_WINDOWS = 2000;
/** Smoothing moves an offset by at most half this many of its standard errors. */
const SMOOTHING_SIGMAS = 3;

function tabulateFits(run: CorrectedRun, steps: PostprocessOptions): OffsetGrid {
  const { model = 'plane', perRegion = false } = steps.fit ?? {};
  const { fits, warnings } = postprocess(run, {
    ...steps,
    fit: { model, perRegion, subtract: false },
  });
  if (fits.length === 0) throw new InputError(warnings.join(' '));
  const size = getSize(run.reference);
  const skip = mapAxes((axis) => Math.ceil(size[axis] / LATTICE_CELLS));
  const count = mapAxes((axis) => Math.ceil(size[axis] / skip[axis]) + 1);
  const lattice: WindowGrid = { kind: 'grid', window: pair(1), start: pair(0), skip, count };
  const [azimuth, range] = AXES.map(() => new Float32Array(computeArea(count)));
  const regions = fits.flatMap(({ region }) => region ?? []);
  const labels =
    fits.length > 1
      ? assignNearestFits(lattice, classifyWindows(lattice, steps.regions ?? []), regions)
      : undefined;
  if (labels?.[0] === 0)
    throw new InputError('The stable regions are too small for one fit each. Enlarge them.');
  subtractFits({ azimuth, range, flags: new Uint8Array() }, lattice, fits, labels);
  const negate = (values: Float32Array) => values.map((value) => -value);
  return { ...listCentres(lattice), azimuth: negate(azimuth), range: negate(range) };
}

/** Replaces NaN, in place, by the interpolated means of ever larger blocks. One value must be finite. */
function fillFromPyramid(values: Float32Array, height: number, width: number): void {
  if (!values.some(Number.isNaN)) return;
  const [coarseHeight, coarseWidth] = [Math.ceil(height / 2), Math.ceil(width / 2)];
  const [sums, counts] = [0, 1].map(() => new Float32Array(coarseHeight * coarseWidth));
  values.forEach((value, index) => {
    if (Number.isNaN(value)) return;
    const cell = ((index / width) >> 1) * coarseWidth + ((index % width) >> 1);
    sums[cell] += value;
    counts[cell]++;
  });
  const means = sums.map((sum, cell) => sum / counts[cell]);
  fillFromPyramid(means, coarseHeight, coarseWidth);
  const findOther = (position: number, length: number) =>
    clamp((position >> 1) + (position % 2 ? 1 : -1), 0, length - 1);
  values.forEach((value, index) => {
    if (!Number.isNaN(value)) return;
    const [row, column] = [Math.floor(index / width), index % width];
    const interpolateRow = (coarseRow: number) =>
      0.75 * means[coarseRow * coarseWidth + (column >> 1)] +
      0.25 * means[coarseRow * coarseWidth + findOther(column, coarseWidth)];
    values[index] =
      0.75 * interpolateRow(row >> 1) + 0.25 * interpolateRow(findOther(row, coarseHeight));
  });
}

/** A 3 x 3 binomial mean. A cell that differs from it by far more than its noise keeps its value. */
function smoothNoise(values: Float32Array, variances: Float32Array, count: AxisPair): Float32Array {
  const { azimuth: height, range: width } = count;
  const blurred = values.map((value, index) => {
    const column = index % width;
    const isInner = column > 0 && column < width - 1;
    return isInner ? (values[index - 1] + 2 * value + values[index + 1]) / 4 : value;
  });
  return blurred.map((value, index) => {
    const isInner = index >= width && index < (height - 1) * width;
    const mean = isInner
      ? (blurred[index - width] + 2 * value + blurred[index + width]) / 4
      : value;
    const change = mean - values[index];
    return (
      values[index] + change / (1 + (change ** 2 / SMOOTHING_SIGMAS ** 2 / variances[index] || 0))
    );
  });
}

/**
 * Whether two `ok` windows in line with `index` predict its offset. The median test rejects the
 * border of a steep field, where all neighbours lie to one side.
 */
function continuesSlope(
  field: Record<Axis, Float32Array>,
  flags: Uint8Array,
  { range: width }: AxisPair,
  index: number,
): boolean {
  const column = index % width;
  const steps = [-1, 0, 1]
    .filter((step) => column + 2 * step >= 0 && column + 2 * step < width)
    .flatMap((step) => [step - width, step, step + width]);
  return steps.some((step) => {
    const [near, far] = [index + step, index + 2 * step];
    return (
      [near, far].every((neighbour) => flags[neighbour] === QualityFlag.ok) &&
      AXES.every((axis) => {
        const slope = field[axis][near] - field[axis][far];
        const error = field[axis][index] - field[axis][near] - slope;
        return Math.abs(error) < NOISE_PX + Math.abs(slope) / 2;
      })
    );
  });
}

/**
 * The window centres on one axis with two more nodes on each side, and where each takes its value.
 * The slope between the outermost windows that do not overlap continues for twice their distance.
 */
function extendNodes(centres: readonly number[], { window, skip }: WindowGrid, axis: Axis) {
  const last = centres.length - 1;
  const baseline = Math.min(last, Math.ceil(window[axis] / skip[axis]));
  const near = 2 * Math.max(1, baseline) * skip[axis];
  const far = near + centres.length * skip[axis];
  const before = { lower: 0, upper: baseline, weight: -2 };
  const after = { lower: last, upper: last - baseline, weight: -2 };
  const inner = centres.map((_, index) => ({ lower: index, upper: index, weight: 0 }));
  return {
    positions: [
      centres[0] - far,
      centres[0] - near,
      ...centres,
      centres[last] + near,
      centres[last] + far,
    ],
    brackets: [before, before, ...inner, after, after],
  };
}

function smoothDenseField(run: CorrectedRun, layout: WindowGrid, steps: PostprocessOptions) {
  const { count } = layout;
  // Streaks and ramps are misregistration too, so they stay in the offsets.
  const { destripe: _destripe, fit: _fit, fillGaps: _fillGaps, ...filters } = steps;
  const field = postprocess(run, filters);
  const findValid = (flags: Uint8Array) =>
    filterWindows(flags.length, (index) => flags[index] === QualityFlag.ok);
  const runMedianTest = createMedianTest(field, count);
  let { flags } = field;
  // The second pass removes what the rim of a cluster of false matches shielded from the first.
  for (let pass = 0; pass < 2; pass++) {
    const residuals = runMedianTest(flags);
    const tested = flags.map((flag, index) =>
      flag === QualityFlag.ok && residuals[index] > DEFAULT_MEDIAN_RESIDUAL
        ? QualityFlag.outlier
        : flag,
    );
    if (!tested.includes(QualityFlag.ok)) continue;
    flags = flags.map((flag, index) =>
      flag !== tested[index] && continuesSlope(field, tested, count, index) ? flag : tested[index],
    );
  }
  const valid = subsampleIndices(findValid(flags), MAX_TREND_WINDOWS);
  if (valid.length === 0)
    throw new InputError(
      'No window of the run has an offset, so there is no dense field. Choose the correction geometry, or run again with other parameters.',
    );

  const positions = listCentres(layout);
  const rows = extendNodes(positions.rows, layout, 'azimuth');
  const columns = extendNodes(positions.columns, layout, 'range');
  const nodes = { rows: rows.positions, columns: columns.positions };
  const centres = getWindowCentres(layout);
  const [azimuth, range] = AXES.map((axis) => {
    const trend = fitRobustSurface(
      {
        rows: gatherValues(centres.azimuth, valid),
        columns: gatherValues(centres.range, valid),
        values: gatherValues(field[axis], valid),
      },
      valid.length < countRequiredWindows('plane') ? 'constant' : 'plane',
    );
    const maskRejected = (value: number, index: number) =>
      flags[index] === QualityFlag.ok ? value : NaN;
    const residuals = field[axis].map((value, index) =>
      maskRejected(
        value - evaluatePolynomial(trend, centres.azimuth[index], centres.range[index]),
        index,
      ),
    );
    fillFromPyramid(residuals, count.azimuth, count.range);
    const variances = run.results[`${axis}Variance`].map(maskRejected);
    const smoothed = smoothNoise(residuals, variances, count);
    const width = nodes.columns.length;
    return new Float32Array(nodes.rows.length * width).map((_, node) => {
      const [row, column] = [Math.floor(node / width), node % width];
      return (
        interpolateGrid(smoothed, count.range, rows.brackets[row], columns.brackets[column]) +
        evaluatePolynomial(trend, nodes.rows[row], nodes.columns[column])
      );
    });
  });
  return { ...nodes, azimuth, range };
}

/**
 * Finite offsets that leave out the geometric ones, as the run's do. They hold their value beyond
 * the outermost nodes. A list of points has no dense field, and gives the polynomial instead.
 */
export function createCorrection(
  run: CorrectedRun,
  name: CorrectionName,
  steps: PostprocessOptions = {},
): OffsetGrid {
  if (name === 'geometry') return NO_CORRECTION;
  return name === 'dense' && run.layout.kind === 'grid'
    ? smoothDenseField(run, run.layout, steps)
    : tabulateFits(run, steps);
}
