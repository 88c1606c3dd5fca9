import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { split } from 'shlex';
import { beforeAll, expect, test } from 'vitest';
import { runCommand } from '../../src/cli/run';
import * as library from '../../src/index';
import { formatDriftscopeCommand } from '../../src/io/command-line/write-command-line';
import { createParamsFile } from '../../src/io/storage/params-file';
import { parseParams } from '../../src/model/parameters';
import type { RunConfig } from '../../src/model/run-config';
import { writeOutputs } from '../../src/node/write-outputs';
import { runPair } from '../../src/pipeline/run-pair';
import { simulatePair } from '../../src/simulate/simulate';
import { getTestEngine } from '../support/gpu';
import { createTempDirectory } from '../support/temp-directory';
import { writePair } from '../support/simulated';

const { pair } = library;
const root = createTempDirectory();
const paths = { reference: join(root, 'ref.slc'), secondary: join(root, 'sec.slc') };
/** The shift is beyond the search, so only a gross offset finds it. */
const SHIFT = pair(9.25, -11.25);
const params = {
  window: pair(32),
  search: pair(5),
  skip: pair(30),
  start: pair(40),
  count: pair(2),
};
const FLAGS =
  '--wh 32 --ww 32 --sh 5 --sw 5 --kh 30 --kw 30 --startpixeldw 40 --startpixelac 40 --nwd 2 --nwa 2';
const ARGS = ['-r', paths.reference, '-s', paths.secondary, ...FLAGS.split(' ')];
/** Rounding depends on the batches, which are otherwise sized by timing. */
const BATCHING = { batchShape: pair(1) };
const BATCH_ARGS = ['--nwdc', '1', '--nwac', '1'];
let images: library.ImagePair;

beforeAll(async () => {
  await writePair(root, simulatePair({ size: pair(192), coherence: 0.9, offset: SHIFT }));
  const [reference, secondary] = await Promise.all(
    [paths.reference, paths.secondary].map((path) => library.openRaster(path)),
  );
  images = { reference, secondary };
});

/** Expects `driftscope run ARGS` to write the same data files as `writeRun`. */
async function expectSameFiles(
  args: string[],
  run: library.PairRun,
  options?: library.WriteRunOptions,
) {
  const [cliDirectory, libraryDirectory] = [0, 1].map(() => join(root, crypto.randomUUID()));
  const engine = await getTestEngine();
  expect(
    await runCommand([...args, ...BATCH_ARGS, '--op', `${cliDirectory}/`], {
      engine,
      isQuiet: true,
    }),
  ).toBe(0);
  const written = await library.writeRun(run, `${libraryDirectory}/`, options);
  expect(written.map((path) => basename(path)).sort()).toEqual(readdirSync(cliDirectory).sort());
  // The summary of the CLI also holds paths and checksums.
  for (const path of written.slice(0, -1))
    expect(readFileSync(join(cliDirectory, basename(path))), path).toEqual(readFileSync(path));
}

test('the library and the CLI both follow a bulk shift by default', async () => {
  const run = await library.correlate(await getTestEngine(), images, params, BATCHING);
  expect(run.config.gross).toEqual({ kind: 'bulk', shift: pair(9, -11) });
  expect([...run.results.azimuth]).toEqual(Array(4).fill(expect.closeTo(SHIFT.azimuth, 1)));
  await expectSameFiles(ARGS, run);
});

test.each([
  ['--gross 0', {}, { gross: { kind: 'constant' } }],
  ['--aa 0 --rr 0', { grossOffset: pair(0) }, {}],
] as const)('an explicit zero wins in both: %s', async (flags, explicit, options) => {
  const run = await library.correlate(
    await getTestEngine(),
    images,
    { ...params, ...explicit },
    { ...options, ...BATCHING },
  );
  expect(run.gross).toEqual(pair(0));
  expect(library.countStatuses(run.results.status).ok).toBe(0);
  await expectSameFiles([...ARGS, ...flags.split(' ')], run);
});

test.each<[string, RunConfig['gross'], Partial<library.Params>, library.AxisPair]>([
  ['no gross offset', undefined, {}, pair(9, -11)],
  ['a bulk shift', { kind: 'bulk', shift: pair(9, -11) }, {}, pair(9, -11)],
  ['an explicit zero', { kind: 'constant' }, {}, pair(0)],
  ['a constant', { kind: 'constant' }, { grossOffset: pair(8, -10) }, pair(8, -10)],
])(
  'the copied command line reproduces a run with %s',
  async (_name, gross, extra, expectedGross) => {
    const config = { params: parseParams({ ...params, ...extra }), gross };
    const run = await runPair(await getTestEngine(), images, config, BATCHING);
    expect(run.gross).toEqual(expectedGross);
    await expectSameFiles(split(formatDriftscopeCommand(config, paths).text).slice(2), run);
  },
);

test.each(['geotiff', 'csv'] as const)('steps and units give the same %s file', async (format) => {
  const steps = {
    minPeak: 0.1,
    fit: { model: 'constant', perRegion: false, subtract: false },
  } as const;
  const units = { unit: 'slant-m', zero: 'motion' } as const;
  const described = library.overrideMetadata(images, { spacing: pair(4, 2) });
  const run = await library.correlate(await getTestEngine(), described, params, BATCHING);
  await writeOutputs(root, [createParamsFile('params.json', { params: run.params, steps, units })]);
  const flags = ['--params', join(root, 'params.json'), '--spacing', '4,2', '--format', format];
  await expectSameFiles([...ARGS, ...flags], run, { format, steps, units });
});
