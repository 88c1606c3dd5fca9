import type { OffsetGrid } from './offset-grid';

/** What of a run moves the secondary onto the reference, on top of any geometric offsets. */
export const CORRECTION_NAMES = ['dense', 'polynomial', 'geometry'] as const;
export type CorrectionName = (typeof CORRECTION_NAMES)[number];

export const DEFAULT_CORRECTION: CorrectionName = 'dense';

export const NO_CORRECTION: OffsetGrid = {
  rows: [0],
  columns: [0],
  azimuth: Float32Array.of(0),
  range: Float32Array.of(0),
};
