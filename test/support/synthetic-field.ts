import type { MeasuredField } from '../../src/postprocess/postprocess';
import type { MaskPolygon } from '../../src/model/postprocess-options';
import { pair, type AxisPair } from '../../src/core/axes';
import {
  RESULT_BANDS,
  createPendingField,
  Status,
  type BandName,
} from '../../src/model/offset-field';
import {
  windowCentre,
  windowCount,
  type WindowGrid,
  type WindowLayout,
} from '../../src/model/window-grid';

export function createGrid(count: AxisPair, skip = pair(32), window = pair(64)): WindowGrid {
  return { kind: 'grid', window, start: pair(20), skip, count };
}

type Values = Partial<Record<BandName | 'status', number>>;

const DEFAULT_VALUES: Record<BandName, number> = {
  azimuth: 0,
  range: 0,
  snr: 100,
  peak: 0.6,
  azimuthVariance: 1e-4,
  rangeVariance: 1e-4,
  covariance: 0,
  significance: 20,
  coherence: NaN,
};

/** Synthetic results: `ok` windows with zero offsets, overridden by `getValues`. */
export function createSyntheticField(
  layout: WindowLayout,
  getValues: (centre: AxisPair, index: number) => Values,
): MeasuredField {
  const results = createPendingField(windowCount(layout));
  for (let index = 0; index < results.status.length; index++) {
    const values = getValues(windowCentre(layout, index), index);
    for (const band of RESULT_BANDS) results[band][index] = values[band] ?? DEFAULT_VALUES[band];
    results.status[index] = values.status ?? Status.ok;
  }
  return { layout, results };
}

export function createBoxPolygon(
  role: MaskPolygon['role'],
  from: AxisPair,
  to: AxisPair,
): MaskPolygon {
  const ring = [from, pair(from.azimuth, to.range), to, pair(to.azimuth, from.range)];
  return { name: `${role} ${from.range}`, role, rings: [ring] };
}
