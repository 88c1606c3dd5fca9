import { existsSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { runCommand } from '../../src/cli/run';
import * as library from '../../src/index';
import { simulatePair } from '../../src/simulate/simulate';
import { measureBlocks } from '../support/coherence';
import { getTestEngine } from '../support/gpu';
import { writePair } from '../support/simulated';
import { createTempDirectory } from '../support/temp-directory';

const { pair } = library;
const root = createTempDirectory();
const getPath = (name: string) => join(root, name);
const simulated = simulatePair({ size: pair(96, 128), offset: pair(0.5, 1.25) });
const FLAGS = '--method precise --wh 24 --ww 24 --sh 3 --sw 3 --kh 20 --kw 24 --gross 0'.split(' ');

async function runCli(name: string, ...flags: string[]): Promise<string> {
  using spy = vi.spyOn(console, 'error').mockImplementation(() => {});
  const images = ['-r', getPath('ref.slc'), '-s', getPath('sec.slc')];
  await runCommand([...images, ...FLAGS, '--op', getPath(name), ...flags], {
    engine: await getTestEngine(),
  });
  return spy.mock.calls.join('\n');
}

async function measureCoherence(name: string): Promise<number> {
  const samples = await library.readPixels(await library.openRaster(getPath(name)));
  return measureBlocks(simulated.reference, samples, simulated.size, pair(16), 8).meanCoherence;
}

beforeAll(() => writePair(root, simulated));

test('--resample writes a raster that opens by either sidecar, and replaces it only with --redo', async () => {
  const flags = ['--resample', getPath('out.slc')];
  await runCli('first', ...flags);
  for (const name of ['out.slc.xml', 'out.slc.vrt'])
    expect(await measureCoherence(name)).toBeCloseTo(0.8, 1);
  expect(await runCli('first', ...flags)).toContain('out.slc exists and is skipped');

  const paramsFile = getPath('params.json');
  writeFileSync(
    paramsFile,
    JSON.stringify({ format: 'driftscope-params', version: 1, correction: 'geometry' }),
  );
  const message = 'out.slc exists but is not the finished result';
  await expect(runCli('first', ...flags, '--params', paramsFile)).rejects.toThrow(message);
  await expect(runCli('other', ...flags)).rejects.toThrow(message);
  truncateSync(getPath('out.slc'), 800);
  await expect(runCli('first', ...flags)).rejects.toThrow(message);
  await runCli('first', ...flags, '--params', paramsFile, '--redo');
  expect(await measureCoherence('out.slc')).toBeLessThan(0.2);
});

test.each([
  [['--resample', getPath('sec.slc'), '--redo'], /would overwrite the input/],
  [['--resample', getPath('bad.bip')], /would overwrite the output/],
  [['--resample', `${root}/`], /names a directory/],
  [['--correction', 'dense'], /Add --resample FILE/],
])('%j is refused before the run', async (flags, message) => {
  await expect(runCli('bad', ...flags)).rejects.toThrow(message);
  expect(existsSync(getPath('bad.json'))).toBe(false);
});

test('the library writes the CLI’s samples, and an aborted write leaves no file', async () => {
  await runCli('cli', '--resample', getPath('cli.slc'), '--correction', 'polynomial');
  const engine = await getTestEngine();
  const [reference, secondary] = await Promise.all(
    ['ref.slc', 'sec.slc'].map((name) => library.openRaster(getPath(name))),
  );
  const images = { reference, secondary };
  const params = {
    method: 'precise',
    window: pair(24),
    search: pair(3),
    skip: pair(20, 24),
    grossOffset: pair(0),
  } as const;
  const run = await library.correlate(engine, images, params);
  const path = getPath('library/out.slc');
  const signal = AbortSignal.abort();
  await expect(library.writeResampled(engine, images, run, path, { signal })).rejects.toBe(
    signal.reason,
  );
  expect(readdirSync(getPath('library'))).toEqual([]);

  await library.writeResampled(engine, images, run, path, { correction: 'polynomial' });
  expect(readFileSync(path).equals(readFileSync(getPath('cli.slc')))).toBe(true);
  await expect(library.writeResampled(engine, images, run, path)).rejects.toThrow(
    'options.overwrite',
  );
});
