import { pair } from '../../core/axes';
import type { Params } from '../../model/parameter-table';
import { DEFAULT_PARAMS } from '../../model/parameters';

export interface Preset {
  readonly name: string;
  readonly description: string;
  /** The matching parameters. The region and gross offsets are not changed. */
  readonly params: Partial<Params>;
}

const { margin, start, end, count, useCenter, coverRegion, grossOffset, mergeGross, ...MATCHING } =
  DEFAULT_PARAMS;

export const PRESETS: readonly Preset[] = [
  {
    name: 'Sentinel-1',
    description: 'IW pixels are four times as long as wide: about 900 m square on the ground.',
    params: { ...MATCHING, window: pair(64, 256), search: pair(10, 30), skip: pair(8, 44) },
  },
  {
    name: 'NISAR',
    description: 'A dense grid of square windows, for pixels that are about square.',
    params: { ...MATCHING, window: pair(64), search: pair(16), skip: pair(15) },
  },
  {
    name: 'Stripmap',
    description: 'ERS and Envisat pixels are five times as wide as long: about 650 m square.',
    params: { ...MATCHING, window: pair(160, 32), search: pair(20, 8), skip: pair(40, 8) },
  },
  {
    name: 'ISCE defaults',
    description: 'The method ampcor with the sizes that topsApp uses for dense offsets.',
    params: { ...MATCHING, method: 'ampcor', window: pair(64), search: pair(20), skip: pair(32) },
  },
];
