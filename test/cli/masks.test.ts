import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { split } from 'shlex';
import { beforeAll, expect, test, vi } from 'vitest';
import { runCommand } from '../../src/cli/run';
import * as library from '../../src/index';
import { formatDriftscopeCommand } from '../../src/io/command-line/write-command-line';
import { parseParams } from '../../src/model/parameters';
import { simulatePair } from '../../src/simulate/simulate';
import { encodeTiff } from '../support/containers/tiff';
import { getTestEngine } from '../support/gpu';
import { writePair } from '../support/simulated';
import { createTempDirectory } from '../support/temp-directory';
import { readBip } from '../support/temp-directory';

const { pair, Status } = library;
const root = createTempDirectory();
const getPath = (name: string) => join(root, name);
const paths = { reference: getPath('ref.slc'), secondary: getPath('sec.slc') };
/** One row of windows, centred on the columns 20, 60 and 100. */
const params = parseParams({
  method: 'precise',
  window: pair(24),
  search: pair(3),
  skip: pair(40),
  start: pair(8),
  count: pair(1, 3),
});
const settings = { params, gross: { kind: 'constant' } } as const;
const ARGS = split(formatDriftscopeCommand(settings, paths).text).slice(2);

function writeColumns(name: string, first: number, end: number): string {
  const ring = [
    [first, -1],
    [end, -1],
    [end, 99],
    [first, 99],
  ];
  writeFileSync(getPath(name), JSON.stringify({ type: 'Polygon', coordinates: [ring] }));
  return getPath(name);
}

async function runCli(name: string, ...flags: string[]): Promise<string> {
  using spy = vi.spyOn(console, 'error').mockImplementation(() => {});
  await runCommand([...ARGS, '--op', getPath(name), ...flags], { engine: await getTestEngine() });
  return spy.mock.calls.join('\n');
}

const GEOCODED_IMAGES = ['-r', getPath('reference.tif'), '-s', getPath('secondary.tif')];
const UTM_TAGS = {
  33550: [10.5, 10.5, 0],
  33922: [0, 0, 0, 500_000.5, 5e6, 0],
  34735: [1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32632],
};

beforeAll(() => {
  const scene = simulatePair({ size: pair(64, 128), offset: pair(0.5, 1.25) });
  for (const role of ['reference', 'secondary'] as const) {
    const image = { height: 64, width: 128, sampleType: 'CFloat32', values: scene[role] } as const;
    writeFileSync(getPath(`${role}.tif`), encodeTiff(image, { tags: UTM_TAGS }));
  }
  return writePair(root, scene);
});

test('--mask and --stable select windows, and another mask is not a finished run', async () => {
  const flags = [
    '--mask',
    writeColumns('a.geojson', 48, 72),
    '--stable',
    writeColumns('b.geojson', 0, 40),
  ];
  expect(await runCli('a', ...flags)).toContain('--mask leaves out 18.8% of the reference');
  expect(readBip(getPath('a_status.bip'), 1)[0]).toEqual([Status.ok, Status.masked, Status.ok]);
  expect(JSON.parse(readFileSync(getPath('a.json'), 'utf8'))).toMatchObject({
    mask: { names: ['a.geojson'], fraction: 24 / 128 },
    counts: { masked: 1 },
    processing: { stableGround: { range: { count: 1, median: expect.closeTo(1.25, 0) } } },
  });
  expect(await runCli('a', ...flags)).toContain('skipped');
  await expect(runCli('a', ...flags.slice(2))).rejects.toThrow(/mask.crc32 was \d+, is now unset/);
  writeColumns('a.geojson', 48, 73);
  await expect(runCli('a', ...flags)).rejects.toThrow(/mask.crc32/);
});

test('the library writes a run that the CLI accepts with the same mask', async () => {
  const [reference, secondary] = await Promise.all(
    Object.values(paths).map((path) => library.openRaster(path)),
  );
  const mask = await library.readMask(writeColumns('c.geojson', 90, 128), reference);
  const run = await library.correlate(await getTestEngine(), { reference, secondary }, params, {
    mask,
    gross: settings.gross,
  });
  expect([...run.results.status]).toEqual([Status.ok, Status.ok, Status.masked]);
  await library.writeRun(run, getPath('c'));
  expect(await runCli('c', '--mask', getPath('c.geojson'))).toContain('skipped');
  expect(formatDriftscopeCommand({ params, mask }).text).toContain('--mask c.geojson');

  const regions = await library.readStableGround(getPath('c.geojson'), reference);
  expect(regions).toMatchObject([{ name: 'c', role: 'stable' }]);
});

test('a reference offset on stable ground needs a region, and a map without it holds pixels', async () => {
  const metres = [
    '--spacing',
    '10,5',
    '--incidence',
    '30',
    '--unit',
    'ground-m',
    '--format',
    'geotiff',
  ];
  await expect(runCli('d', ...metres, '--zero', 'stable-ground')).rejects.toThrow(
    /Add --stable FILE/,
  );

  const stable = ['--stable', writeColumns('e.geojson', 30, 50), '--zero', 'stable-ground'];
  const log = await runCli(
    'e',
    ...GEOCODED_IMAGES,
    ...stable,
    '--nwd',
    '2',
    '--kh',
    '20',
    '--geocode',
    '--unit',
    'ground-m',
  );
  expect(log).toContain('Only pixels are written');
  const [first] = await library.listDatasets(getPath('e.tif'));
  expect(first.info.band?.name).toMatch(/\(px\)$/);
});

test('outputs of the library without terrain are not finished for a command with terrain', async () => {
  const [reference, secondary] = await Promise.all(
    ['reference.tif', 'secondary.tif'].map((name) => library.openRaster(getPath(name))),
  );
  const run = await library.correlate(await getTestEngine(), { reference, secondary }, params, {
    gross: settings.gross,
  });
  await library.writeRun(run, getPath('f'));
  expect(await runCli('f', ...GEOCODED_IMAGES)).toContain('skipped');
  await expect(runCli('f', ...GEOCODED_IMAGES, '--dem-height', '50')).rejects.toThrow(
    /terrain.height was unset, is now 50/,
  );
});
