import { AXES, mapAxes, type AxisPair } from '../../core/axes';
import { PARAM_TABLE, type Params } from '../../model/parameter-table';

export const SWEEP_PARAMETERS = [
  'window',
  'search',
  'rawOversampling',
  'surfaceOversampling',
] as const;
export type SweepParameter = (typeof SWEEP_PARAMETERS)[number];

/** For a pair, these are the values of its smaller side. */
const SWEEP_VALUES: Record<SweepParameter, readonly number[]> = {
  window: [16, 24, 32, 48, 64, 96, 128],
  search: [2, 4, 8, 16, 32, 64],
  rawOversampling: [1, 2, 3, 4],
  surfaceOversampling: [2, 4, 8, 16, 32, 64],
};

/** An axis with a search of 0 does not count. */
export function getMinSide(value: AxisPair | number): number {
  if (typeof value === 'number') return value;
  return Math.min(value.azimuth, value.range) || Math.max(value.azimuth, value.range, 1);
}

/** The parameters with one of them stepped through its useful range. Pairs keep their shape. */
export function listSweepValues(params: Params, subject: SweepParameter): Params[] {
  const now = params[subject];
  const { max } = PARAM_TABLE[subject];
  const minimum = subject === 'rawOversampling' && params.method === 'ampcor' ? 2 : 1;
  return [...new Set([...SWEEP_VALUES[subject], getMinSide(now)])]
    .filter((step) => step >= minimum)
    .toSorted((a, b) => a - b)
    .map((step) =>
      typeof now === 'number'
        ? step
        : mapAxes((axis) => Math.round((now[axis] * step) / getMinSide(now))),
    )
    .filter((value) => typeof value === 'number' || AXES.every((axis) => value[axis] <= max))
    .map((value) => ({ ...params, [subject]: value }));
}
