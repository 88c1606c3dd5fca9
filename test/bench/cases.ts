import { pair, type AxisPair } from '../../src/core/axes';
import type { MethodName, Params } from '../../src/model/parameter-table';
import { parseParams } from '../../src/model/parameters';

export interface BenchCase {
  readonly name: string;
  readonly lines: number;
  readonly window: AxisPair;
  readonly search: AxisPair;
  readonly skip: AxisPair;
  /** How the samples are stored; little-endian complex float32 unless stated. */
  readonly storage?: 'int16' | 'big-endian';
  /** The right half of the secondary is unrelated to the reference. */
  readonly isHalfNoise?: boolean;
  /** Half of the ground shears, as at the margins of glaciers. */
  readonly hasShear?: boolean;
  /** No part repeats nearby, which would give a coarse search false matches. */
  readonly isAperiodic?: boolean;
  /** Every window has its own gross offset. */
  readonly hasVaryingGross?: boolean;
  readonly defaultLimits?: boolean;
}

function createCase(
  name: string,
  lines: number,
  window: AxisPair,
  search: AxisPair,
  skip: AxisPair,
): BenchCase {
  return { name, lines, window, search, skip };
}

export const WORKLOADS: readonly BenchCase[] = [
  createCase('standard', 16384, pair(64), pair(20), pair(32)),
  createCase('dense', 2048, pair(64), pair(20), pair(8)),
  createCase('nisar', 4096, pair(64), pair(16), pair(15)),
  createCase('small', 4096, pair(32), pair(8), pair(16)),
  createCase('sentinel', 4096, pair(64, 256), pair(10, 30), pair(8, 44)),
  { ...createCase('glacier', 4096, pair(64), pair(12), pair(16)), hasShear: true },
];

const baseline = createCase('usual', 4096, pair(64), pair(20), pair(32));

/** Sizes and inputs that the kernels were not tuned to. Each differs from `baseline` as its name states. */
export const WIDE_CASES: readonly BenchCase[] = [
  baseline,
  { ...baseline, name: 'window-63', window: pair(63) },
  { ...baseline, name: 'window-65', window: pair(65) },
  { ...baseline, name: 'window-40x96', window: pair(40, 96) },
  { ...baseline, name: 'window-67x131', window: pair(67, 131) },
  { ...baseline, name: 'window-256', window: pair(256), skip: pair(128) },
  { ...baseline, name: 'window-512', window: pair(512), skip: pair(256) },
  { ...baseline, name: 'window-513', window: pair(513), skip: pair(256) },
  { ...baseline, name: 'window-1024', window: pair(1024), skip: pair(512) },
  { ...baseline, name: 'search-22', search: pair(22) },
  { ...baseline, name: 'search-100', search: pair(100), skip: pair(64) },
  {
    ...baseline,
    name: 'window-256-search-100',
    window: pair(256),
    search: pair(100),
    skip: pair(256),
  },
  { ...baseline, name: 'skip-7', skip: pair(7) },
  { ...baseline, name: 'skip-8', skip: pair(8) },
  { ...baseline, name: 'skip-31', skip: pair(31) },
  { ...baseline, name: 'skip-100', skip: pair(100) },
  { ...baseline, name: 'varying-gross', hasVaryingGross: true },
  { ...baseline, name: 'half-noise', isHalfNoise: true },
  { ...baseline, name: 'int16', storage: 'int16' },
  { ...baseline, name: 'big-endian', storage: 'big-endian' },
  { ...baseline, name: 'default-limits', defaultLimits: true },
];

export function createCaseParams({ window, search, skip }: BenchCase, method: MethodName): Params {
  return parseParams({ method, window, search, skip });
}
