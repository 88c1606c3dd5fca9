import { mapAxes, type Axis, type AxisPair } from '../core/axes';
import { computeSummary, type Summary } from '../core/statistics';
import { QualityFlag, type FlaggedField } from '../model/quality-flags';
import { MaskClass } from './mask-polygons';
import { gatherValues, subsampleIndices } from './sampling';
import type { MaskPolygon } from '../model/postprocess-options';

/** The median of an even sample of this many is off by about 0.5% of the NMAD. */
const MAX_SUMMARY_WINDOWS = 65_536;

export type AxisSummaries = Readonly<Record<Axis, Summary>>;

/** Fields with the indices of their measured windows on stable ground. */
export type ClassifiedField = FlaggedField & { readonly stable: Uint32Array };

export function hasStablePolygon(polygons: readonly MaskPolygon[] = []): boolean {
  return polygons.some(({ role }) => role === 'stable');
}

/** With no stable region, all unmarked ground counts as stable. */
export function findStableWindows(
  flags: Uint8Array,
  maskClasses: Int16Array,
  polygons: readonly MaskPolygon[],
): Uint32Array {
  const lowestLabel = hasStablePolygon(polygons) ? 1 : MaskClass.unmarked;
  const indices = new Uint32Array(flags.length);
  let count = 0;
  for (let index = 0; index < flags.length; index++) {
    if (flags[index] === QualityFlag.ok && maskClasses[index] >= lowestLabel)
      indices[count++] = index;
  }
  return indices.subarray(0, count);
}

/** The median and NMAD of the given windows' offsets. NaN if there are none. */
export function summariseWindows(fields: FlaggedField, windows: Uint32Array): AxisSummaries {
  const used = subsampleIndices(windows, MAX_SUMMARY_WINDOWS);
  const summariseAxis = (axis: Axis) => ({
    ...computeSummary(gatherValues(fields[axis], used)),
    count: windows.length,
  });
  return { azimuth: summariseAxis('azimuth'), range: summariseAxis('range') };
}

/** NaN if no window lies on stable ground. */
export function computeStableMedian(fields: ClassifiedField): AxisPair {
  const summaries = summariseWindows(fields, fields.stable);
  return mapAxes((axis) => summaries[axis].median);
}
