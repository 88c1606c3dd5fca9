import type { MethodName } from '../../src/model/parameter-table';

export interface Timing {
  readonly name: string;
  readonly method: MethodName | 'peer';
  readonly host: 'node' | 'chromium' | 'peer';
  /** Resident: the samples are on the GPU already. From files: nothing is loaded. */
  readonly mode: 'resident' | 'from files' | 'start to exit';
  readonly windows: number;
  readonly seconds: number;
  /** The run before those timed, which also compiles kernels and allocates memory. */
  readonly firstSeconds?: number;
  /** PyCuAmpcor's time with its start-up. */
  readonly processSeconds?: number;
  readonly rmsErrorPx: number;
  /** By kernel, from a run of its own. */
  readonly stages?: Record<string, { milliseconds: number; work: number }>;
  readonly predictedSeconds?: number;
  /** Moving the same files to the GPU and doing nothing with them. */
  readonly bareCopySeconds?: number;
}

export async function measureSeconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** The best of several timings, after one run that compiles the kernels and is not counted. */
export async function measureBestTime(
  repeats: number,
  time: () => Promise<number>,
): Promise<Pick<Timing, 'seconds' | 'firstSeconds'>> {
  const firstSeconds = await time();
  let best = Infinity;
  for (let repeat = 0; repeat < repeats; repeat++) best = Math.min(best, await time());
  return { seconds: best, firstSeconds };
}

/** A measurement other than a run's time. */
export interface Measurement {
  readonly name: string;
  readonly value: number;
  readonly unit: string;
}

/** Where and on what the benchmark runs. */
export interface BenchContext {
  /** For its files. */
  readonly directory: string;
  readonly scale: number;
  /** The output directory of `npm run build`. */
  readonly app: string;
  readonly isSoftware: boolean;
}

/** Holds the largest pair, 4.3 GB. Runs from files keep the default budget. */
export const RESIDENT_BUDGET_BYTES = 8 * 2 ** 30;
