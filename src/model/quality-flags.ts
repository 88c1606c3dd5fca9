import type { Axis } from '../core/axes';
import { Status, STATUS_NAMES, type OffsetField } from './offset-field';

/** What became of each window, by code. The statuses come first, with the same codes. */
export const QUALITY_FLAG_NAMES = [
  ...STATUS_NAMES,
  'low-snr',
  'low-peak',
  'high-sigma',
  'outlier',
  'excluded',
  'filled',
  'inconsistent',
] as const;
export type QualityFlagName = (typeof QUALITY_FLAG_NAMES)[number];
export const QualityFlag = {
  ...Status,
  lowSnr: 11,
  lowPeak: 12,
  highSigma: 13,
  outlier: 14,
  excluded: 15,
  filled: 16,
  inconsistent: 17,
} as const;

/** Total offsets in pixels, one a window. Read them only where `hasOffset(flags[index])`. */
export type FlaggedField = Readonly<Record<Axis, Float32Array>> & {
  readonly flags: Uint8Array;
  /** A fitted surface or another run was subtracted, so the run's gradient bands do not apply. */
  readonly isCorrected?: boolean;
};

export function hasOffset(flag: number): boolean {
  return flag === QualityFlag.ok || flag === QualityFlag.filled;
}

/** A run before any step. It shares the run's arrays, so it fills in as they do. */
export function createRawField({ azimuth, range, status }: OffsetField): FlaggedField {
  return { azimuth, range, flags: status };
}

/** A copy of `values` with NaN wherever the window has no offset. */
export function maskInvalid(values: Float32Array, flags: Uint8Array): Float32Array {
  const copy = values.slice();
  for (let index = 0; index < copy.length; index++) if (!hasOffset(flags[index])) copy[index] = NaN;
  return copy;
}

export function countQualityFlags(flags: Uint8Array): Record<QualityFlagName, number> {
  const counts = new Uint32Array(256);
  for (let index = 0; index < flags.length; index++) counts[flags[index]]++;
  const entries = QUALITY_FLAG_NAMES.map((name, code) => [name, counts[code]]);
  return Object.fromEntries(entries) as Record<QualityFlagName, number>;
}
