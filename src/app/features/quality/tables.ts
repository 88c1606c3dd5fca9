import { clamp } from '../../../core/math';
import { formatMisregistration, type Fit } from '../../../postprocess/surface-correction';
import { evaluatePolynomial, TERM_NAMES } from '../../../postprocess/robust-fit';
import {
  hasStablePolygon,
  summariseWindows,
  type AxisSummaries,
} from '../../../postprocess/stable-ground';
import { AXES, mapAxes, type Axis } from '../../../core/axes';
import { formatCount, formatFixed } from '../../../core/format';
import { computeExtent } from '../../../core/statistics';
import type { RunRecord } from '../../../model/run-record';
import { windowCentre, windowCount } from '../../../model/window-grid';
import type { Conversion } from '../../../geometry/conversion';
import type { ProcessedRun } from './postprocessing';
import type { ProfileView } from './profile';

export interface TableData {
  readonly caption: string;
  readonly headings?: readonly string[];
  /** The first cell of each row is its header. */
  readonly rows: readonly (readonly string[])[];
}

export const MAX_FIT_TABLES = 8;
const AXIS_HEADINGS = ['Azimuth', 'Range'];

const PIXEL_DECIMALS = 3;
const formatPixels = (value: number) => formatFixed(value, PIXEL_DECIMALS);

/** Enough decimals to show two digits of an error. */
function chooseDecimals(error: number): number {
  return error > 0 ? clamp(1 - Math.floor(Math.log10(error)), 0, 6) : 3;
}

function createAxisRow(name: string, formatCell: (axis: Axis) => string): string[] {
  return [name, ...AXES.map(formatCell)];
}

export function createSummaryTable(subject: string, summaries: AxisSummaries): TableData {
  return {
    caption: `${subject}: ${formatCount(summaries.azimuth.count)} windows`,
    headings: AXIS_HEADINGS,
    rows: [
      createAxisRow('Median, px', (axis) => formatPixels(summaries[axis].median)),
      createAxisRow('NMAD, px', (axis) => formatPixels(summaries[axis].nmad)),
    ],
  };
}

function convertSummary({ run, processed }: ProcessedRun, conversion: Conversion) {
  const { layout } = run.record;
  const { summary, flags, stable } = processed;
  if (conversion.motion) {
    const converted = summariseWindows({ ...conversion.convert(processed, layout), flags }, stable);
    return {
      median: mapAxes((axis) => converted[axis].median),
      nmad: mapAxes((axis) => converted[axis].nmad),
    };
  }
  // The weights hardly vary, and the errors in azimuth and range are taken as independent.
  const middleIndex = windowCount(layout) >> 1;
  const weights = conversion.getJacobian(windowCentre(layout, middleIndex));
  return {
    median: conversion.convertAt(
      middleIndex,
      mapAxes((axis) => summary[axis].median),
    ),
    nmad: mapAxes((axis) =>
      Math.hypot(...AXES.map((from) => weights[axis][from] * summary[from].nmad)),
    ),
  };
}

/** The summary in the chosen unit; undefined for pixels. */
function createConvertedTable(
  processedRun: ProcessedRun,
  conversion: Conversion | undefined,
): TableData | undefined {
  if (!conversion || conversion.unit === 'px') return undefined;
  const { labels, symbol } = conversion;
  const { median, nmad } = convertSummary(processedRun, conversion);
  const decimals = chooseDecimals(Math.min(nmad.azimuth, nmad.range));
  return {
    caption: `Converted to ${symbol}`,
    headings: AXES.map((axis) => labels[axis].replace(/ (offset|velocity)$/, '')),
    rows: [
      createAxisRow(`Median, ${symbol}`, (axis) => formatFixed(median[axis], decimals)),
      createAxisRow(`NMAD, ${symbol}`, (axis) => formatFixed(nmad[axis], decimals)),
    ],
  };
}

export function createStableTables(
  processedRun: ProcessedRun,
  conversion?: Conversion,
): TableData[] {
  const { steps, processed } = processedRun;
  const subject = hasStablePolygon(steps.regions) ? 'Stable ground' : 'Unmarked ground';
  const converted = createConvertedTable(processedRun, conversion);
  return [createSummaryTable(subject, processed.summary), ...(converted ? [converted] : [])];
}

/** The fit's centre value and range over the image, which expose extrapolation from a small region. */
function createSurfaceRows(fit: Fit, { reference: { height, width } }: RunRecord): string[][] {
  const fractions = [0, 0.25, 0.5, 0.75, 1];
  const evaluateFit = (axis: Axis, rowFraction: number, columnFraction: number) =>
    evaluatePolynomial(
      fit[axis].coefficients,
      rowFraction * (height - 1),
      columnFraction * (width - 1),
    );
  const computeSpan = (axis: Axis) => {
    const { min, max } = computeExtent(
      fractions.flatMap((rowFraction) =>
        fractions.map((columnFraction) => evaluateFit(axis, rowFraction, columnFraction)),
      ),
    );
    return max - min;
  };
  return [
    createAxisRow('At the centre, px', (axis) => formatPixels(evaluateFit(axis, 0.5, 0.5))),
    createAxisRow('Range over the image, px', (axis) => formatPixels(computeSpan(axis))),
  ];
}

export function createFitTable(
  fit: Fit,
  { run, steps: { regions = [] } }: ProcessedRun,
): TableData {
  const subject = fit.region === undefined ? 'Fit' : `Fit to ${regions[fit.region].name}`;
  const formatTerm = (term: number, value: number, digits: number) =>
    term === 0 ? formatFixed(value, 4) : value.toExponential(digits).replaceAll('-', '−');
  const terms = fit.azimuth.coefficients.flatMap((_, term) => [
    createAxisRow(term === 0 ? 'Constant, px' : `× ${TERM_NAMES[term]}`, (axis) =>
      formatTerm(term, fit[axis].coefficients[term], 3),
    ),
    createAxisRow('± standard error', (axis) =>
      formatTerm(term, fit[axis].standardErrors[term], 1),
    ),
  ]);
  return {
    caption: `${subject}: ${formatCount(fit.windows)} windows`,
    headings: AXIS_HEADINGS,
    rows: [
      createAxisRow('Worst, px', (axis) => formatMisregistration(fit[axis])),
      createAxisRow(`Tolerance of ${fit.tolerance} px`, (axis) => fit[axis].verdict),
      ...terms,
      ...(fit.azimuth.coefficients.length > 1 && fit.region === undefined
        ? createSurfaceRows(fit, run.record)
        : []),
      createAxisRow('Residual median, px', (axis) => formatPixels(fit[axis].residual.median)),
      createAxisRow('Residual NMAD, px', (axis) => formatPixels(fit[axis].residual.nmad)),
    ],
  };
}

export function createProfileTable({
  profile,
  step,
  wholeStep,
  unit,
  windows,
  label,
}: ProfileView): TableData {
  const medians = profile.medians.filter(Number.isFinite);
  const size = Math.max(...medians.map(Math.abs));
  const decimals = chooseDecimals(step?.sigma ?? size / 100);
  const formatEstimate = (value: number, sigma: number) =>
    `${formatFixed(value, decimals)} ± ${formatFixed(sigma, decimals)} ${unit}`;
  return {
    caption: `${label}: ${formatCount(windows)} windows`,
    rows: step
      ? [
          ['Side A', formatEstimate(step.before.value, step.before.sigma)],
          ['Side B', formatEstimate(step.after.value, step.after.sigma)],
          ['Step, B − A', formatEstimate(step.size, step.sigma)],
          ...(wholeStep
            ? [['Length of the whole step', formatEstimate(wholeStep.size, wholeStep.sigma)]]
            : []),
        ]
      : [
          ['Minimum', `${formatFixed(Math.min(...medians), decimals)} ${unit}`],
          ['Maximum', `${formatFixed(Math.max(...medians), decimals)} ${unit}`],
        ],
  };
}
