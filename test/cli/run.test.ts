import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { runCommand } from '../../src/cli/run';
import { pair } from '../../src/core/axes';
import { DEFAULT_PARAMS, parseParams } from '../../src/model/parameters';
import { createIsceRaster } from '../../src/io/writers/isce-raster';
import { createParamsFile } from '../../src/io/storage/params-file';
import { writeOutputs } from '../../src/node/write-outputs';
import { simulatePair } from '../../src/simulate/simulate';
import { getTestEngine } from '../support/gpu';
import { readBip, createTempDirectory } from '../support/temp-directory';
import { writeImage, writePair } from '../support/simulated';

const directory = createTempDirectory();
const getPath = (...path: string[]) => join(directory, ...path);
const size = pair(128);
const scene = simulatePair({ size, coherence: 0.95, offset: pair(1.25, -3.5) });
const IMAGES = ['-r', getPath('ref.slc'), '-s', getPath('sec.slc.xml')];
/** 2 × 3 windows from (24, 24). One shape for every test, so that kernels are compiled once. */
const GRID =
  '--gross 0 --wh 32 --ww 32 --sh 5 --sw 5 --kh 30 --kw 20 --mm 19 --nwd 2 --nwa 3'.split(' ');

/** Runs the command in this process on the test engine, and captures its log. */
async function runCli(...args: string[]) {
  const spy = vi.spyOn(console, 'error').mockImplementation(() => {});
  try {
    const code = await runCommand(args, { engine: await getTestEngine() });
    return { code, log: spy.mock.calls.join('\n') };
  } finally {
    spy.mockRestore();
  }
}

function runTo(name: string, ...args: string[]) {
  return runCli(...IMAGES, ...GRID, '--op', getPath(name, 'offset'), ...args);
}

function expectOffsets(path: string, azimuth: number, range: number): void {
  const createMatcher = (value: number) => Array(6).fill(expect.closeTo(value, 1));
  expect(readBip(path, 2)).toEqual([createMatcher(azimuth), createMatcher(range)]);
}

const readSummary = (...path: string[]) => JSON.parse(readFileSync(getPath(...path), 'utf8'));

beforeAll(async () => {
  await writePair(directory, scene, 'isce');
  await runTo('plain');
});

test('band 1 is azimuth and band 2 is range, signed and named', () => {
  expectOffsets(getPath('plain/offset.bip'), 1.25, -3.5);
  for (const sidecar of ['xml', 'vrt']) {
    expect(readFileSync(getPath(`plain/offset.bip.${sidecar}`), 'utf8')).toMatch(
      /azimuth offset[^]*pixels[^]*range offset[^]*pixels/,
    );
  }
});

test('writes nine rasters with their sidecars, and a summary', () => {
  const rasters = [
    '',
    '_cov',
    '_gross',
    '_peak',
    '_range_cov',
    '_snr',
    '_status',
    '_strain',
    '_window',
  ].map((each) => `offset${each}.bip`);
  const names = [...rasters.flatMap((name) => [name, `${name}.vrt`, `${name}.xml`]), 'offset.json'];
  expect(readdirSync(getPath('plain')).sort()).toEqual(names.sort());
  expect(readSummary('plain/offset.json')).toMatchObject({
    version: 1,
    inputs: { reference: { path: getPath('ref.slc'), width: 128 } },
    params: { method: DEFAULT_PARAMS.method, skip: pair(30, 20), snrBox: 21 },
    grid: { start: pair(24), count: pair(2, 3) },
    counts: { ok: 6, weak: 0 },
  });
});

test('skips existing outputs until --redo', async () => {
  await runTo('again', '--os', '_a');
  const getInode = () => statSync(getPath('again/offset_a.bip')).ino;
  const first = getInode();
  expect(await runTo('again', '--os', '_a')).toEqual({
    code: 0,
    log: expect.stringMatching(/skipped.*--redo/),
  });
  expect(getInode()).toBe(first);
  await runTo('again', '--os', '_a', '--redo', '--nwdc', '1', '--nwac', '2', '--nstreams', '1');
  expect(getInode()).not.toBe(first);
  expectOffsets(getPath('again/offset_a.bip'), 1.25, -3.5);
});

describe('a given gross offset', () => {
  beforeAll(() => {
    writeFileSync(
      getPath('gross.bin'),
      Int32Array.from({ length: 12 }, (_, index) => (index % 2 ? -3 : 1)),
    );
    writeFileSync(
      getPath('ties.csv'),
      '\ufeffRow;Column;Azimuth;Range\r\n0;0;1,2;-3\r\n0;99;0,9;-3\r\n',
    );
  });

  test.each([
    ['constant', ['--aa', '1', '--rr', '-3']],
    ['file', ['-g', '1', '--gf', getPath('gross.bin')]],
    ['tie points', ['--gross-points', getPath('ties.csv')]],
  ])('from a %s is left out unless merged', async (name, args) => {
    await runTo(name, ...args);
    expectOffsets(getPath(name, 'offset.bip'), 0.25, -0.5);
    expectOffsets(getPath(name, 'offset_gross.bip'), 1, -3);
    await runTo(name, ...args, '--mg', '1', '--redo');
    expectOffsets(getPath(name, 'offset.bip'), 1.25, -3.5);
  });

  test('can follow an earlier result, which is then an input', async () => {
    const args = ['--gross-result', getPath('plain/offset.bip'), '--mg', '1', '--redo'];
    await runTo('followed', ...args);
    expectOffsets(getPath('followed/offset.bip'), 1.25, -3.5);
    expect(readBip(getPath('followed/offset_gross.bip'), 2)[0]).toEqual(Array(6).fill(1));
    await expect(runTo('plain', ...args)).rejects.toThrow(/would overwrite the input/);
  });
});

test('logs why windows failed, and writes NaN for them', async () => {
  const { log } = await runTo('missed', '--aa', '15');
  expect(log).toMatch(/% of the windows.*widen the search[^]*--gross auto/i);
  expect(readBip(getPath('missed/offset.bip'), 2).flat()).toEqual(Array(12).fill(NaN));
});

test('applies saved steps beside the raw offsets, with flags over the saved parameters', async () => {
  const settings = { params: parseParams({ window: pair(16), snrBox: 9 }), steps: { minPeak: 1 } };
  await writeOutputs(directory, [createParamsFile('saved.json', settings)]);
  await runTo('steps', '--params', getPath('saved.json'), '--corr-stat-size', '21');
  expectOffsets(getPath('steps/offset.bip'), 1.25, -3.5);
  expect(readBip(getPath('steps/offset_filtered.bip'), 2).flat()).toEqual(Array(12).fill(NaN));
  expect(readSummary('steps/offset.json')).toMatchObject({
    params: { window: pair(32), snrBox: 21 },
    processing: { steps: { minPeak: 1 }, counts: { 'low-peak': 6 } },
  });
  await expect(
    runTo('next', '--gross-result', getPath('steps/offset_filtered.bip')),
  ).rejects.toThrow(/follows raw offsets/);
  await runTo('steps', '--redo');
  expect(existsSync(getPath('steps/offset_filtered.bip'))).toBe(false);
});

test('measures at listed points, as CSV', async () => {
  writeFileSync(getPath('sites.csv'), 'name,row,column\n=A1,60,70\nfar,5000,5\n');
  await runCli(...IMAGES, ...GRID, '--points', getPath('sites.csv'), '--op', getPath('sites/'));
  const [header, near, far] = readFileSync(getPath('sites/offset.csv'), 'utf8')
    .trim()
    .split(/\r?\n/);
  expect(header).toMatch(/name,row,column,azimuth/);
  expect(near).not.toMatch(/^"?=/);
  expect(near.split(',').slice(3, 5).map(Number)).toEqual([
    expect.closeTo(1.25, 1),
    expect.closeTo(-3.5, 1),
  ]);
  expect(far).toMatch(/outside$/);
});

test('geometry is sampled at the window centres, even after the run', async () => {
  const createBand = (getValue: (index: number) => number) => ({
    name: 'own',
    unit: '',
    values: Float32Array.from({ length: 128 * 128 }, (_, index) => getValue(index)),
  });
  const [rows, columns] = [createBand((index) => index >> 7), createBand((index) => index % 128)];
  await writeOutputs(getPath('full'), [
    ...createIsceRaster('lat.rdr.full', size, [rows]),
    ...createIsceRaster('lon.rdr.full', size, [columns]),
    ...createIsceRaster('los.rdr.full', size, [rows, columns]),
  ]);
  const geometryArgs = ['--full-geom', getPath('full'), '--out-geom', getPath('geometry')];
  await expect(runTo('plain', ...geometryArgs, '--kw', '21')).rejects.toThrow(
    /params\.skip\.range was 20/,
  );
  await runTo('plain', ...geometryArgs);
  const centres = [
    [39.5, 39.5, 39.5, 69.5, 69.5, 69.5],
    [39.5, 59.5, 79.5, 39.5, 59.5, 79.5],
  ];
  expect(['lat', 'lon'].map((name) => readBip(getPath(`geometry/${name}.rdr`), 1)[0])).toEqual(
    centres,
  );
  expect(readBip(getPath('geometry/los.rdr'), 2)).toEqual(centres);

  // As ISCE leaves a run: with no summary.
  await writeOutputs(getPath('bare'), [{ name: 'offset.bip', bytes: new Uint8Array(6 * 8) }]);
  const bareArgs = ['--full-geom', getPath('full'), '--out-geom', getPath('bare')];
  await expect(runTo('bare', ...bareArgs, '--nwa', '2')).rejects.toThrow(
    /has 48 bytes, expected 32/,
  );
  await runTo('bare', ...bareArgs);
  expect(readBip(getPath('bare/los.rdr'), 2)).toEqual(centres);
});

describe('a list of pairs', () => {
  const runStack = (to: string, ...args: string[]) =>
    runCli('--pairs', getPath('stack/pairs.txt'), ...GRID, '--op', getPath(to, 'offset'), ...args);

  beforeAll(async () => {
    await writeImage(getPath('stack/20230319'), 'a.slc', scene.reference, size);
    await writeImage(getPath('stack'), 'b 20230331.slc', scene.secondary, size);
    mkdirSync(getPath('stack/20230412'));
    const lines = [
      '\ufeff# two good pairs around a bad one',
      'Reference,Secondary',
      '20230319/a.slc  "b 20230331.slc"',
      '',
      '20230319/a.slc 20230412/a.slc',
      'b 20230331.slc, 20230319/a.slc',
      '20230319/a.slc\tb 20230331.slc',
    ];
    writeFileSync(getPath('stack/pairs.txt'), lines.join('\r\n'));
  });

  test('is written in MintPy’s layout, past bad pairs, and finished ones are skipped', async () => {
    const { code, log } = await runStack('offsets');
    expect(code).toBe(2);
    expect(log).toMatch(
      /2 done, 0 skipped as finished, 2 failed.\n.*line 5: .*a\.slc.*\n.*line 7: Line 3 writes/,
    );
    expectOffsets(getPath('offsets/20230319_20230331/offset.bip'), 1.25, -3.5);
    expectOffsets(getPath('offsets/20230331_20230319/offset.bip'), -1.25, 3.5);
    expect((await runStack('offsets')).log).toContain('0 done, 2 skipped');
  });

  test('follows its header, whatever the order of the columns', async () => {
    const rows = [
      'Spring;;;',
      'Note;Secondary;Reference;Folder',
      'x;b 20230331.slc;20230319/a.slc;own',
    ];
    writeFileSync(getPath('stack/sheet.csv'), rows.join('\n'));
    await runCli('--pairs', getPath('stack/sheet.csv'), ...GRID, '--op', getPath('sheet/'));
    expectOffsets(getPath('sheet/own/offset.bip'), 1.25, -3.5);
  });

  test('refuses a task whose directory is an earlier line’s, even before that has run', async () => {
    expect(await runStack('conflict', '--task', '3')).toEqual({
      code: 2,
      log: expect.stringContaining('Line 3 writes to 20230319_20230331 too'),
    });
    expect(existsSync(getPath('conflict'))).toBe(false);
  });

  test('gives one pair to each task', async () => {
    expect((await runStack('task', '--task', '2')).code).toBe(0);
    expect(readdirSync(getPath('task'))).toEqual(['20230331_20230319']);
    await expect(runStack('task', '--task', '4')).rejects.toThrow(/--task must be from 0 to 3/);
  });
});
