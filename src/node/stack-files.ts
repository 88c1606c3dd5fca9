// A stack on disk: its pairs in ISCE's files, read a block at a time, and its time series.
import { closeSync, existsSync, openSync, readdirSync, readSync } from 'node:fs';
import { AXES } from '../core/axes';
import { STACK_FILE_PATTERN } from '../io/writers/export-stack';
import { FILTERED_SUFFIXES, ISCE_SUFFIXES } from '../io/writers/isce-files';
import { formatDatePair } from '../model/acquisition-time';
import { QualityFlag } from '../model/quality-flags';
import type { PairField, StackPair } from '../model/stack';
import {
  runStackTask,
  type StackTask,
  type StackTaskOutput,
} from '../postprocess/stack/stack-tasks';
import { createThreadPool, MAX_THREADS } from './thread-pool';

interface StoredPair {
  /** The path that `createIsceFiles` was given, without a suffix. */
  readonly stem: string;
  readonly hasMergedGross: boolean;
}

export function formatPairName(dates: readonly string[], pair: StackPair): string {
  return formatDatePair([dates[pair.reference], dates[pair.secondary]]);
}

function readBands(path: string, bandCount: number, start: number, count: number) {
  using cleanup = new DisposableStack();
  const file = cleanup.adopt(openSync(path, 'r'), closeSync);
  const values = new Float32Array(bandCount * count);
  const bytes = new Uint8Array(values.buffer);
  const bytesRead = readSync(file, bytes, 0, bytes.length, 4 * bandCount * start);
  if (bytesRead < bytes.length) throw new Error(`${path} was truncated while it was read.`);
  return Array.from({ length: bandCount }, (_, band) => {
    const plane = new Float32Array(count);
    for (let index = 0; index < count; index++) plane[index] = values[bandCount * index + band];
    return plane;
  });
}

/** The motion of `count` windows, after any quality steps. */
function readStoredPair(
  { stem, hasMergedGross }: StoredPair,
  start: number,
  count: number,
): PairField {
  const read = (suffix: string, bandCount: number) =>
    readBands(stem + suffix, bandCount, start, count);
  const isFiltered = existsSync(stem + FILTERED_SUFFIXES.offsets);
  const suffixes = isFiltered ? FILTERED_SUFFIXES : ISCE_SUFFIXES;
  const hasGeometric = !isFiltered && existsSync(stem + ISCE_SUFFIXES.geometric);
  const offsets = read(suffixes.offsets, 2);
  const [flags] = read(suffixes.status, 1);
  const [azimuthVariance, rangeVariance, covariance] = read(ISCE_SUFFIXES.covariance, 3);
  const gross = isFiltered || hasMergedGross ? undefined : read(ISCE_SUFFIXES.gross, 2);
  const geometric = hasGeometric ? read(ISCE_SUFFIXES.geometric, 2) : undefined;
  const { ok } = QualityFlag;
  for (const band of AXES.keys()) {
    const [values, added, removed] = [offsets[band], gross?.[band], geometric?.[band]];
    if (added) for (let index = 0; index < count; index++) values[index] += added[index];
    if (removed) for (let index = 0; index < count; index++) values[index] -= removed[index];
    for (let index = 0; index < count; index++) if (flags[index] !== ok) values[index] = NaN;
  }
  return { azimuth: offsets[0], range: offsets[1], azimuthVariance, rangeVariance, covariance };
}

export const runStoredTask = (task: StackTask<StoredPair>) => runStackTask(task, readStoredPair);
const runInPool = createThreadPool<StackTask<StoredPair>, StackTaskOutput>('stack');

/** The members of a `StackInput` that invert the pairs at `stems` on a pool of threads. */
export function openStoredPairs(stems: readonly string[], hasMergedGross: boolean) {
  return {
    sources: stems.map((stem) => ({ stem, hasMergedGross })),
    runTask: runInPool ?? runStoredTask,
    threadCount: runInPool ? MAX_THREADS : 1,
  };
}

/** The files of an earlier time series, which a new one replaces as a set. */
export function listSeriesFiles(directory: string): string[] {
  const names = existsSync(directory) ? readdirSync(directory) : [];
  return names.filter((name) => STACK_FILE_PATTERN.test(name));
}
