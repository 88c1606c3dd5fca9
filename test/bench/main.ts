import { Command, Option } from 'commander';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { throttlePolling } from '../../src/cli/throttle-polling';
import { getErrorMessage } from '../../src/core/errors';
import { METHODS, type MethodName } from '../../src/model/parameter-table';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import { createNodeEngine } from '../../src/node/gpu';
import { WIDE_CASES, WORKLOADS } from './cases';
import { prepareCase, type CaseData } from './data';
import { EXTRAS } from './extras';
import { timeFromFiles, timeProcess, timeResident } from './node-runs';
import { timePeer } from './peer';
import { describeRatios, describeTiming } from './report';
import { RESIDENT_BUDGET_BYTES, type Measurement, type BenchContext, type Timing } from './timing';

const MODES = ['resident', 'files', 'process'] as const;
type Mode = (typeof MODES)[number];
const CASES = [...WORKLOADS, ...WIDE_CASES];
const SOFTWARE_SCALE = 1 / 16;

interface Options {
  case: string[];
  wide?: true;
  method: MethodName[];
  mode: Mode[];
  repeats: number;
  scale?: number;
  peer?: string;
  data?: string;
  json?: string;
  chromium?: true;
  app: string;
  extra?: (keyof typeof EXTRAS)[];
}

const options = new Command('npm run bench --')
  .addOption(
    new Option('--case <name...>')
      .choices(CASES.map(({ name }) => name))
      .default(WORKLOADS.map(({ name }) => name)),
  )
  .option('--wide', 'the sizes and inputs that were not tuned for')
  .addOption(new Option('--method <name...>').choices(METHODS).default([DEFAULT_PARAMS.method]))
  .addOption(new Option('--mode <name...>').choices(MODES).default(['resident', 'files']))
  .option('--chromium', 'times runs through the built web app, instead of in Node')
  .addOption(
    new Option('--extra <name...>', 'other measurements, instead of runs').choices(
      Object.keys(EXTRAS),
    ),
  )
  .option('--app <directory>', 'the built web app and CLI', 'dist')
  .option('--repeats <count>', 'timed runs, of which the best counts', Number, 3)
  .option(
    '--scale <fraction>',
    'shrinks both sides of the images (default: 1, or 1/16 without a GPU)',
    Number,
  )
  .option('--peer <command>', 'also times a command that takes the flags of cuDenseOffsets.py')
  .option('--data <directory>', 'keeps the simulated files there for another run')
  .option('--json <file>', 'writes the figures')
  .parse()
  .opts<Options>();

const directory = options.data
  ? resolve(options.data)
  : await mkdtemp(join(tmpdir(), 'driftscope-bench-'));
await mkdir(directory, { recursive: true });
const firstEngine = await createNodeEngine();
const { adapter } = firstEngine;
firstEngine.destroy();
// As the CLI does.
if (adapter.isSoftware) throttlePolling();
const scale = options.scale ?? (adapter.isSoftware ? SOFTWARE_SCALE : 1);
console.log(
  `Adapter: ${adapter.name}${adapter.isSoftware ? ' (software)' : ''}; images at scale ${scale}`,
);

const timings: Timing[] = [];
const measurements: Measurement[] = [];
const benchContext: BenchContext = {
  directory,
  scale,
  app: resolve(options.app),
  isSoftware: adapter.isSoftware,
};

/** A failure does not stop the other measurements, but sets the exit code to 1. */
async function runAndLogFailure(work: () => Promise<void>): Promise<void> {
  await work().catch((error: unknown) => {
    console.log(`FAILED: ${getErrorMessage(error)}`);
    process.exitCode = 1;
  });
}

function recordTiming(time: () => Promise<Timing>): Promise<void> {
  return runAndLogFailure(async () => {
    const timing = await time();
    timings.push(timing);
    console.log(describeTiming(timing));
    if (timing.host === 'peer') console.log(describeRatios(timing, timings));
  });
}

async function runInNode(data: CaseData, mode: Mode): Promise<void> {
  const { defaultLimits } = data.benchCase;
  const memoryBudgetBytes = mode === 'resident' ? RESIDENT_BUDGET_BYTES : undefined;
  const time = mode === 'resident' ? timeResident : timeFromFiles;
  for (const method of options.method) {
    if (mode === 'process') {
      await recordTiming(() => timeProcess(benchContext.app, data, method, options.repeats));
      continue;
    }
    // A device of its own, so that no figure depends on what was timed before it.
    const engine = await createNodeEngine({ memoryBudgetBytes, defaultLimits });
    await recordTiming(() => time(engine, data, method, options.repeats));
    engine.destroy();
  }
}

async function runInChromium(data: CaseData, mode: Mode): Promise<void> {
  const { timePageFromFiles, timePageResident } = await import('./page-runs');
  const time = mode === 'resident' ? timePageResident : timePageFromFiles;
  for (const method of options.method)
    await recordTiming(() => time(benchContext, data, method, options.repeats));
}

async function runCases(): Promise<void> {
  const { peer, repeats, chromium, wide } = options;
  const chosen = wide ? WIDE_CASES : CASES.filter(({ name }) => options.case.includes(name));
  // The web app requests the adapter's maximum limits, and its gross offsets come through the same engine.
  const cases = chosen.filter((one) => !(chromium && (one.defaultLimits || one.hasVaryingGross)));
  for (const benchCase of cases) {
    const data = await prepareCase(benchCase, directory, scale);
    for (const mode of options.mode)
      await (chromium && mode !== 'process' ? runInChromium : runInNode)(data, mode);
  }
  // PyCuAmpcor runs last: on some hosts, Chromium repeatedly loses its device after it has run.
  for (const benchCase of cases) {
    // It reads only little-endian floats.
    if (!peer || benchCase.storage) continue;
    const data = await prepareCase(benchCase, directory, scale);
    await recordTiming(() => timePeer(peer, data, Math.min(2, repeats), adapter.isSoftware));
  }
}

try {
  if (!options.extra) await runCases();
  for (const extra of options.extra ?? []) {
    await runAndLogFailure(async () => {
      for await (const figure of EXTRAS[extra](benchContext)) {
        measurements.push(figure);
        console.log(
          `${figure.name.padEnd(72)} ${figure.value.toFixed(1).padStart(8)} ${figure.unit}`,
        );
      }
    });
  }
  if (options.json)
    await writeFile(
      options.json,
      JSON.stringify({ adapter, scale, timings, figures: measurements }, null, 2),
    );
} finally {
  if (!options.data) await rm(directory, { recursive: true });
}
