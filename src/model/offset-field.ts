import type { Axis } from '../core/axes';
import type { MethodName } from './parameter-table';

/** The codes of `NAME_status.bip`, by index. */
export const STATUS_NAMES = [
  'ok',
  'no-data',
  'outside',
  'edge',
  'weak',
  'ambiguous',
  'mixed',
  'masked',
  'layover',
  'shadow',
  'no-terrain',
] as const;
export type StatusName = (typeof STATUS_NAMES)[number];
export const Status = {
  ok: 0,
  noData: 1,
  outside: 2,
  edge: 3,
  weak: 4,
  ambiguous: 5,
  mixed: 6,
  masked: 7,
  layover: 8,
  shadow: 9,
  noTerrain: 10,
  pending: 255,
} as const;

/** Whether windows with this status keep the values of their best match. The others hold NaN. */
export function hasRawValues(status: number): boolean {
  return status === Status.ok || (status >= Status.edge && status <= Status.mixed);
}

interface BandSpec {
  readonly label: string;
  readonly unit: '' | 'px' | 'px^2';
  readonly description: string;
  /** The only method that measures the band. It is NaN for the others. */
  readonly method?: MethodName;
}

/** The bands that every field holds. */
const COMMON_BAND_TABLE = {
  azimuth: {
    label: 'Azimuth offset',
    unit: 'px',
    description: 'The row in the secondary minus the row in the reference, gross offset included.',
  },
  range: {
    label: 'Range offset',
    unit: 'px',
    description:
      'The column in the secondary minus the column in the reference, gross offset included.',
  },
  snr: {
    label: 'SNR',
    unit: '',
    description: 'The squared peak over the mean square of the surface around it.',
  },
  peak: { label: 'Peak', unit: '', description: 'The normalised correlation at the best match.' },
  azimuthVariance: {
    label: 'Azimuth variance',
    unit: 'px^2',
    description: 'The variance of the azimuth offset.',
  },
  rangeVariance: {
    label: 'Range variance',
    unit: 'px^2',
    description: 'The variance of the range offset.',
  },
  covariance: {
    label: 'Covariance',
    unit: 'px^2',
    description: 'The covariance of the two offsets.',
  },
  significance: {
    label: 'Significance',
    unit: '',
    description: 'The height of the peak in standard deviations of a chance match.',
  },
  coherence: {
    label: 'Coherence',
    unit: '',
    description: 'The interferometric coherence of the window at the measured offset.',
    method: 'coherent',
  },
} as const satisfies Record<string, BandSpec>;

const describeWindowBand = (axis: Axis) =>
  ({
    label: `Window size in ${axis}`,
    unit: 'px',
    description: `The size in ${axis} of the window that was used.`,
    method: 'adaptive',
  }) as const;

const describeGradientBand = (offsetAxis: Axis, positionAxis: Axis) =>
  ({
    label: `Gradient of the ${offsetAxis} offset in ${positionAxis}`,
    unit: '',
    description: `The change of the ${offsetAxis} offset per pixel in ${positionAxis}, by which the window was deformed.`,
    method: 'adaptive',
  }) as const;

/** The bands that only a field of the method `adaptive` allocates. */
const ADAPTATION_BAND_TABLE = {
  azimuthWindow: describeWindowBand('azimuth'),
  rangeWindow: describeWindowBand('range'),
  azimuthByAzimuth: describeGradientBand('azimuth', 'azimuth'),
  azimuthByRange: describeGradientBand('azimuth', 'range'),
  rangeByAzimuth: describeGradientBand('range', 'azimuth'),
  rangeByRange: describeGradientBand('range', 'range'),
} as const satisfies Record<string, BandSpec>;

/**
 * Every band of a result, once: layers, exports and storage read it. The order is that in which
 * the GPU writes them (shaders/lib/result.wgsl).
 */
export const BAND_TABLE = { ...COMMON_BAND_TABLE, ...ADAPTATION_BAND_TABLE };
export type BandName = keyof typeof COMMON_BAND_TABLE;
export type AdaptationBandName = keyof typeof ADAPTATION_BAND_TABLE;
export type AnyBandName = keyof typeof BAND_TABLE;
export const RESULT_BANDS = Object.keys(COMMON_BAND_TABLE) as readonly BandName[];
export const ADAPTATION_BANDS = Object.keys(ADAPTATION_BAND_TABLE) as readonly AdaptationBandName[];
export const ALL_BANDS = Object.keys(BAND_TABLE) as readonly AnyBandName[];

/** The adaptation bands that `method` writes: all or none. */
export function listAdaptationBands(method: MethodName): AdaptationBandName[] {
  return ADAPTATION_BANDS.filter((name) => hasBand(method, name));
}

export function hasBand(method: MethodName, name: AnyBandName): boolean {
  const spec: BandSpec = BAND_TABLE[name];
  return (spec.method ?? method) === method;
}

/**
 * One value per window in each band. Rejected matches keep their raw values (`hasRawValues`), so
 * that a threshold can change without a new run. An absent adaptation band stands for NaN.
 */
export type OffsetField = Readonly<Record<BandName, Float32Array>> &
  Partial<Record<AdaptationBandName, Float32Array>> & {
    readonly status: Uint8Array;
    /**
     * Why a match is not `ok` even if it is significant, kept where the status is `weak` too: 1 if
     * the peak is on the search boundary, or `Status.ambiguous` or `Status.mixed`. Otherwise 0.
     */
    readonly onEdge: Uint8Array;
    /** After a backward check: the length of the sum of both directions' offsets, in pixels. */
    disagreement?: Float32Array;
  };

export type WindowResult = Readonly<
  Record<BandName, number> & Partial<Record<AdaptationBandName, number>>
> & { readonly status: StatusName };

const ARRAYS = [...RESULT_BANDS, 'status', 'onEdge'] as const;

/** Finished windows. `runs` holds (first index, length) pairs that locate them in the full field. */
export interface ResultBatch {
  readonly runs: Uint32Array;
  readonly results: OffsetField;
}

export function mapBands<T>(getValue: (band: BandName, index: number) => T): Record<BandName, T> {
  const entries = RESULT_BANDS.map((band, index) => [band, getValue(band, index)]);
  return Object.fromEntries(entries) as Record<BandName, T>;
}

/** All pending, with zeros in the bands: for a caller that will overwrite every one. */
export function allocateField(count: number): OffsetField {
  return {
    ...mapBands(() => new Float32Array(count)),
    status: new Uint8Array(count).fill(Status.pending),
    onEdge: new Uint8Array(count),
  };
}

export function createPendingField(count: number): OffsetField {
  const results = allocateField(count);
  for (const band of RESULT_BANDS) results[band].fill(NaN);
  return results;
}

type ResultArray = Float32Array | Uint8Array;

/** Copies one array of a batch to the index ranges `runs` of `whole`. */
export function copyIndexRuns(whole: ResultArray, part: ResultArray, runs: Uint32Array): void {
  for (let run = 0, from = 0; run < runs.length; from += runs[run + 1], run += 2) {
    whole.set(part.subarray(from, from + runs[run + 1]), runs[run]);
  }
}

export function storeBatch(whole: OffsetField, { runs, results }: ResultBatch): void {
  for (const name of ARRAYS) copyIndexRuns(whole[name], results[name], runs);
  for (const name of ADAPTATION_BANDS) {
    if (!results[name]) continue;
    whole[name] ??= new Float32Array(whole.status.length).fill(NaN);
    copyIndexRuns(whole[name], results[name], runs);
  }
}

/** The result of a finished window. */
export function resultAt(results: OffsetField, index: number): WindowResult {
  return {
    ...mapBands((band) => results[band][index]),
    ...Object.fromEntries(
      ADAPTATION_BANDS.flatMap((band) => (results[band] ? [[band, results[band][index]]] : [])),
    ),
    status: STATUS_NAMES[results.status[index]],
  };
}

export function countStatuses(status: Uint8Array): Record<StatusName, number> {
  const counts = new Uint32Array(256);
  for (let index = 0; index < status.length; index++) counts[status[index]]++;
  const entries = STATUS_NAMES.map((name, code) => [name, counts[code]]);
  return Object.fromEntries(entries) as Record<StatusName, number>;
}
