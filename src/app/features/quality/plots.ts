import { computeSubpixelHistogram } from '../../../postprocess/subpixel-histogram';
import { gatherValues, subsampleIndices } from '../../../postprocess/sampling';
import type { Discontinuity, DiscontinuityPosition } from '../../../postprocess/discontinuity-fit';
import { AXES, type Axis } from '../../../core/axes';
import {
  PLOT_COLOURS,
  type PlotContent,
  type PlotSeries,
} from '../../components/plot/plot-options';
import type { ProcessedRun } from './postprocessing';
import type { ProfileView } from './profile';

const MAX_SCATTER_WINDOWS = 2000;
/** The half-range of the scatter plot's axes, in NMADs. */
const SCATTER_NMADS = 6;
const MIN_SCATTER_PX = 0.02;

export type LabelledPlot = PlotContent & { readonly label: string };

export function createScatterPlot({ processed }: ProcessedRun): LabelledPlot {
  const { azimuth, range, stable, summary } = processed;
  const windows = subsampleIndices(stable, MAX_SCATTER_WINDOWS).toSorted(
    (a, b) => range[a] - range[b],
  );
  const halfRange = Math.max(
    MIN_SCATTER_PX,
    ...AXES.map((axis) => SCATTER_NMADS * summary[axis].nmad),
  );
  const getAxisRange = (axis: Axis) => ({
    min: summary[axis].median - halfRange,
    max: summary[axis].median + halfRange,
  });
  return {
    label: 'Azimuth against range offset on stable ground',
    x: gatherValues(range, windows),
    series: [{ label: 'Windows', values: gatherValues(azimuth, windows), style: 'dots' }],
    xAxis: { label: 'Range offset, px', range: getAxisRange('range') },
    yAxis: { label: 'Azimuth offset, px', range: getAxisRange('azimuth') },
    hasEqualScales: true,
  };
}

export function createFractionPlot(
  { run, processed }: ProcessedRun,
  axis: Axis,
  omitsStationary = false,
): LabelledPlot {
  const { min, max, counts } = computeSubpixelHistogram(
    run.record.results[axis],
    processed.flags,
    omitsStationary,
  );
  const total = counts.reduce((sum, count) => sum + count, 0) || 1;
  const percentages = Array.from(counts, (count) => (100 * count) / total);
  const colour = PLOT_COLOURS[AXES.indexOf(axis)];
  return {
    label: `Histogram of fractional ${axis} offsets`,
    x: percentages.map((_, bin) => min + ((bin + 0.5) / counts.length) * (max - min)),
    series: [{ label: 'Windows', values: percentages, style: 'bars', colour }],
    xAxis: {
      label: `Fraction of the ${axis} offset, px`,
      range: { min, max },
      ticks: [-0.5, -0.25, 0, 0.25, 0.5],
    },
    yAxis: { label: 'Windows, %', range: { min: 0, max: 1.1 * Math.max(1, ...percentages) } },
  };
}

function createFitSeries(
  distances: readonly number[],
  step: Discontinuity,
  { at, gap, span }: DiscontinuityPosition,
): PlotSeries {
  const values = distances.map((distance, bin) => {
    const delta = distance - at;
    const { value, slope } = delta < 0 ? step.before : step.after;
    // The first bin past the step is NaN, which separates the two lines.
    const isBreak = delta >= 0 && distances[bin - 1] < at;
    return isBreak || Math.abs(delta) > gap + span ? NaN : value + slope * delta;
  });
  return { label: 'Fitted sides', values, style: 'dashed' };
}

export function createProfilePlot(view: ProfileView): LabelledPlot {
  const { distances, medians, nmads } = view.profile;
  const { step, position } = view;
  const getEnvelope = (sign: number) => medians.map((median, bin) => median + sign * nmads[bin]);
  return {
    label: `Profile from A to B: ${view.label}`,
    x: distances,
    series: [
      {
        label: 'Median ± NMAD',
        values: medians,
        spread: { low: getEnvelope(-1), high: getEnvelope(1) },
      },
      ...(step && position ? [createFitSeries(distances, step, position)] : []),
    ],
    xAxis: { label: `Distance from A, ${view.lengthUnit}`, range: { min: 0, max: view.length } },
    yAxis: { label: `${view.label}, ${view.unit}` },
    marker: position?.at,
  };
}
