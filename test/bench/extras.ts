import { measurePostprocessing } from './postprocess';
import { measureCsvExport } from './csv-export';
import { measureMemory } from './memory';
import { measureReadRates } from './read-rates';
import { measureRepeatability } from './repeatability';
import { measureStartUp } from './start-up';
import type { Measurement, BenchContext } from './timing';

/** What `--extra` measures. */
export const EXTRAS = {
  async *interaction(benchContext) {
    // Playwright is loaded only when it is needed.
    yield* (await import('./interaction')).measureInteraction(benchContext);
  },
  async *'first-minute'(benchContext) {
    yield* (await import('./first-minute')).measureFirstMinute(benchContext);
  },
  async *features(benchContext) {
    yield* (await import('./features')).measureFeatures(benchContext);
  },
  async *interferogram(benchContext) {
    yield* (await import('./coregistration')).measureInterferogram(benchContext);
  },
  async *resample(benchContext) {
    yield* (await import('./coregistration')).measureResampling(benchContext);
  },
  async *stack(benchContext) {
    yield* (await import('./stack')).measureStack(benchContext);
  },
  memory: measureMemory,
  async *filters() {
    for (const { name, milliseconds } of measurePostprocessing()) {
      yield { name: `A million cells: ${name}`, value: milliseconds, unit: 'ms' };
    }
  },
  csv: measureCsvExport,
  'start-up': measureStartUp,
  repeatability: measureRepeatability,
  readers: measureReadRates,
  async *compressed(benchContext) {
    yield* (await import('./compressed-pairs')).measureCompressedPairs(benchContext);
  },
} satisfies Record<string, (benchContext: BenchContext) => AsyncGenerator<Measurement>>;
