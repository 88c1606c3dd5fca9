import type { QualityFlagName } from '../../../model/quality-flags';
import { DEFAULT_MEDIAN_RESIDUAL } from '../../../postprocess/median-test';
import { filterFinite, computeQuantiles } from '../../../core/statistics';
import type { RunRecord } from '../../../model/run-record';

export interface Threshold {
  /** The value when the filter is first enabled. */
  readonly start: number;
  readonly slider: { readonly min: number; readonly max: number; readonly log?: boolean };
  readonly step: number;
}

export interface Filter {
  readonly name: 'minSnr' | 'minPeak' | 'maxSigma' | 'maxDisagreement' | 'maxMedianResidual';
  readonly label: string;
  /** The label as a condition on the threshold. */
  readonly rule: string;
  readonly help: string;
  readonly flag: QualityFlagName;
  readonly max?: number;
  /** Undefined if `record` lacks the band or the grid that the filter needs. */
  computeThreshold(record: RunRecord): Threshold | undefined;
}

const SAMPLE_SIZE = 10_000;

/** A slider over the range of `values`, starting at their quantile `startQuantile`. */
function computeQuantileThreshold(
  values: ArrayLike<number>,
  startQuantile: number,
): Threshold | undefined {
  const positive = filterFinite(values, SAMPLE_SIZE).filter((value) => value > 0);
  if (positive.length === 0) return undefined;
  const [low, start, high] = computeQuantiles(positive, [0.001, startQuantile, 0.999]);
  const [min, max] = [low / 1.5, high * 1.5];
  return {
    start: Number(start.toPrecision(2)),
    slider: { min, max, log: true },
    step: 10 ** (Math.floor(Math.log10(start)) - 1),
  };
}

export const FILTERS: readonly Filter[] = [
  {
    name: 'minSnr',
    label: 'SNR',
    rule: 'SNR ≥',
    help: 'Removes windows whose peak is low relative to the surrounding correlation surface.',
    flag: 'low-snr',
    computeThreshold: ({ results }) => computeQuantileThreshold(results.snr, 0.1),
  },
  {
    name: 'minPeak',
    label: 'Peak',
    rule: 'Peak ≥',
    help: 'Removes windows whose peak correlation is low.',
    flag: 'low-peak',
    max: 1,
    computeThreshold({ results }) {
      const threshold = computeQuantileThreshold(results.peak, 0.1);
      return threshold && { ...threshold, slider: { min: 0, max: 1 }, step: 0.01 };
    },
  },
  {
    name: 'maxSigma',
    label: 'Sigma',
    rule: 'Sigma in px ≤',
    help: 'Removes windows whose standard error is large on either axis.',
    flag: 'high-sigma',
    computeThreshold: ({ results }) =>
      computeQuantileThreshold(
        filterFinite(results.azimuthVariance, SAMPLE_SIZE).map(Math.sqrt),
        0.9,
      ),
  },
  {
    name: 'maxDisagreement',
    label: 'Disagreement',
    rule: 'Disagreement ≤',
    help: 'Removes windows whose forward and backward offsets disagree by more, in pixels.',
    flag: 'inconsistent',
    computeThreshold: ({ results }) =>
      results.disagreement && { start: 0.5, slider: { min: 0.01, max: 10, log: true }, step: 0.01 },
  },
  {
    name: 'maxMedianResidual',
    label: 'Median test',
    rule: 'Median test ≤',
    help: 'Removes windows whose normalised residual from the median of their eight neighbours exceeds this value, and isolated windows. 2 is typical.',
    flag: 'outlier',
    computeThreshold: ({ layout }) =>
      layout.kind === 'grid'
        ? { start: DEFAULT_MEDIAN_RESIDUAL, slider: { min: 0.5, max: 10, log: true }, step: 0.1 }
        : undefined,
  },
];
