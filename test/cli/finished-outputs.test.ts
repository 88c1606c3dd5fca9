import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { runCommand } from '../../src/cli/run';
import { pair } from '../../src/core/axes';
import { InputError } from '../../src/core/errors';
import { createIsceRaster } from '../../src/io/writers/isce-raster';
import { writeOutputs } from '../../src/node/write-outputs';
import { simulateFlattenedPair } from '../support/flattened';
import { getTestEngine } from '../support/gpu';
import { snapshotDirectory, createTempDirectory } from '../support/temp-directory';
import { writeImage } from '../support/simulated';
import { getFixturePath } from '../support/v1-fixtures';

const root = createTempDirectory();
const size = pair(128);
/** No window has room for its search, so no kernel is compiled. `@` stands for `root`. */
const BASE_FLAGS = '-r @a.slc -s @b.slc --gross 0 --startpixeldw 1 --kh 4 --kw 4 --nwd 2 --nwa 3';
const METADATA_FLAGS =
  '--spacing 4,2 --incidence 30 --reference-date 2024-01-01 --secondary-date 2024-01-13';
const createUnitFlags = (format: string, unit: string) =>
  `${METADATA_FLAGS} --format ${format} --unit ${unit} --zero motion`;
let directoryCount = 0;
const createDirectoryName = () => `run-${directoryCount++}`;

async function runLine(line: string): Promise<string> {
  const args = line.split(' ').flatMap((word) => word.replace('@', `${root}/`) || []);
  using _progress = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const spy = vi.spyOn(console, 'error').mockImplementation(() => {});
  try {
    const code = await runCommand(args, { engine: await getTestEngine() });
    return `${spy.mock.calls.join('\n')}\nexit ${code}`;
  } finally {
    spy.mockRestore();
  }
}

const runInto = (directory: string, flags = '') =>
  runLine(`${BASE_FLAGS} --op @${directory}/offset ${flags}`);

async function expectRefusal(directory: string, flags: string, message: RegExp): Promise<void> {
  const before = snapshotDirectory(join(root, directory));
  const run = runInto(directory, flags);
  await expect(run).rejects.toThrow(InputError);
  await expect(run).rejects.toThrow(message);
  await expect(run).rejects.toThrow('--redo');
  expect(snapshotDirectory(join(root, directory))).toEqual(before);
}

/** Leaves what version 0.1.0 recorded. */
function removeManifest(directory: string): void {
  const name = readdirSync(join(root, directory)).find((each) => each.endsWith('.json'))!;
  const path = join(root, directory, name);
  const summary = JSON.parse(readFileSync(path, 'utf8'));
  for (const key of ['request', 'files', 'unitBasis']) delete summary[key];
  writeFileSync(path, JSON.stringify(summary));
}

const writeConstantImage = (directory: string, name: string, value: number) =>
  writeImage(join(root, directory), name, new Float32Array(2 * 128 * 128).fill(value), size);

beforeAll(async () => {
  await writeConstantImage('', 'a.slc', 1);
  await writeConstantImage('', 'b.slc', 2);
  await writeConstantImage('other', 'b.slc', 3);
  const createParams = (steps: object) =>
    JSON.stringify({ format: 'driftscope-params', version: 1, params: {}, steps });
  const files = {
    'snr-3.json': createParams({ minSnr: 3 }),
    'snr-5.json': createParams({ minSnr: 5 }),
    'points-1.csv': 'row,column\n1,1',
    'points-2.csv': 'row,column\n1,2',
    'gross-1.bin': new Int32Array(12).fill(1),
    'gross-2.bin': new Int32Array(12).fill(2),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(root, name), content);
  cpSync(getFixturePath(''), join(root, 'v1'), { recursive: true });
  const values = Float32Array.from({ length: 128 * 128 }, (_, index) => index / 1000);
  const latitudes = createIsceRaster('lat.rdr.full', size, [
    { name: 'latitude', unit: '', values },
  ]);
  await writeOutputs(join(root, 'full'), latitudes);
});

describe.each([
  ['with a manifest', () => {}],
  ['of version 0.1.0', removeManifest],
])('outputs %s', (_name, convert) => {
  test.each([
    ['', '--kw 5', /params\.skip\.range was 4, is now 5/],
    ['', '-s @a.slc', /secondary\.name was "b\.slc", is now "a\.slc"/],
    ['', '-s @other/b.slc', /secondary\.(sampleDigest|path)/],
    ['', '--params @snr-3.json', /steps\.minSnr was unset, is now 3/],
    ['--params @snr-3.json', '--params @snr-5.json', /steps\.minSnr was 3, is now 5/],
    ['', '--nodata 7', /reference\.noData was unset, is now 7/],
    [METADATA_FLAGS, `${METADATA_FLAGS} --secondary-date 2024-01-25`, /secondary\.date/],
    [createUnitFlags('csv', 'px'), createUnitFlags('csv', 'm/day'), /units\.unit/],
    [createUnitFlags('csv', 'km/day'), createUnitFlags('csv', 'm/day'), /unit was "km\/day"/],
    [createUnitFlags('geotiff', 'slant-m'), createUnitFlags('geotiff', 'ground-m'), /"slant-m"/],
    [
      createUnitFlags('geotiff', 'm/yr'),
      `${createUnitFlags('geotiff', 'm/yr')} --spacing 5,2`,
      /spacingMetres\.azimuth was 4, is now 5/,
    ],
    ['', '--gross auto', /gross\.kind was "constant", is now "auto"/],
    ['-g 1 --gf @gross-1.bin', '-g 1 --gf @gross-2.bin', /gross\.(digest|name)/],
  ])('from "%s" are not finished for "%s"', async (firstFlags, secondFlags, message) => {
    const directory = createDirectoryName();
    await runInto(directory, firstFlags);
    convert(directory);
    expect(await runInto(directory, firstFlags)).toMatch(/skipped[^]*exit 0/);
    await expectRefusal(directory, secondFlags, message);
  });

  test.each([
    ['isce', 'offset.bip', /offset\.bip has 0 bytes, expected 48/],
    ['isce', 'offset_cov.bip', /offset_cov\.bip has 0 bytes, expected 72/],
    ['isce', 'offset_snr.bip.xml', /offset_snr\.bip\.xml is truncated/],
    ['isce', 'offset.json', /offset\.json is not a summary/],
    ['geotiff', 'offset.tif', /offset\.tif (has 0 bytes|is truncated)/],
    ['csv', 'offset.csv', /offset\.csv has 0 (bytes|lines)/],
  ])('in %s format are not finished if %s is empty or missing', async (format, name, message) => {
    const directory = createDirectoryName();
    const flags = `--format ${format}`;
    await runInto(directory, flags);
    convert(directory);
    expect(await runInto(directory, flags)).toContain('skipped');
    truncateSync(join(root, directory, name));
    await expectRefusal(directory, flags, message);
    rmSync(join(root, directory, name));
    await expectRefusal(directory, flags, /is missing|exists without/);
    expect(await runInto(directory, `${flags} --redo`)).toContain('Wrote');
  });
});

test.each([
  ['precise', '--method precise --wh 32 --ww 32 --sh 8 --sw 8 --kh 22 --kw 22'],
  ['points', '--params @v1/params/points.json'],
])('the fixture %s of version 0.1.0 is finished', async (name, flags) => {
  const images = '-r @v1/images/ref.slc -s @v1/images/sec.slc';
  const line = `${images} --op @v1/results/${name}/offset ${flags}`;
  expect(await runLine(line)).toMatch(/skipped[^]*exit 0/);
  await expect(runLine(`${line} --sh 7`)).rejects.toThrow(/search\.azimuth was/);
});

test('velocities of version 0.1.0 are not finished if one date lacks a time', async () => {
  const flags = `${createUnitFlags('csv', 'm/day')} --reference-date 2024-01-01T18:00`;
  await runInto('midnight', flags);
  expect(await runInto('midnight', flags)).toContain('skipped');
  removeManifest('midnight');
  await expectRefusal('midnight', flags, /0\.1\.0 took a date without a time/);
});

test('offsets of version 0.1.0 are not finished for a flattened image', async () => {
  const { reference } = simulateFlattenedPair({ size });
  await writeImage(root, 'flattened.slc', reference, size);
  await runInto('flattened', '-s @flattened.slc');
  expect(await runInto('flattened', '-s @flattened.slc')).toContain('skipped');
  removeManifest('flattened');
  await expectRefusal('flattened', '-s @flattened.slc', /0\.1\.0 biased the offsets/);
});

test('other points are not finished', async () => {
  await runInto('points', '--points @points-1.csv');
  expect(await runInto('points', '--points @points-1.csv')).toContain('skipped');
  await expectRefusal('points', '--points @points-2.csv', /points\.digest/);
});

test('an input that was rewritten in place is not finished', async () => {
  await writeConstantImage('', 'c.slc', 4);
  await runInto('rewritten', '-s @c.slc');
  await writeConstantImage('', 'c.slc', 5);
  await expectRefusal('rewritten', '-s @c.slc', /secondary\.sampleDigest/);
});

test('a large image that was edited between the patches of its digest is not finished', async () => {
  const largeSize = pair(1030);
  const samples = new Float32Array(2 * 1030 * 1030).fill(1);
  await writeImage(root, 'large.slc', samples, largeSize);
  await runInto('edited', '-s @large.slc');
  expect(await runInto('edited', '-s @large.slc')).toMatch(/skipped[^]*exit 0/);
  await writeImage(root, 'large.slc', samples.fill(2, 0, 8), largeSize);
  await expectRefusal('edited', '-s @large.slc', /large\.slc was modified after that run/);
});

test('a raster of the right size from another run is not finished', async () => {
  await runInto('mixed');
  writeFileSync(join(root, 'mixed/offset_snr.bip'), new Float32Array(6).fill(7));
  await expectRefusal('mixed', '', /offset_snr\.bip does not match the checksum/);
});

test('copied files, device flags and an edited sidecar leave a run finished', async () => {
  await runInto('original');
  cpSync(join(root, 'original'), join(root, 'copy'), { recursive: true });
  await writeConstantImage('moved', 'b.slc', 2);
  appendFileSync(join(root, 'copy/offset.bip.vrt'), '\n');
  const flags = '-s @moved/b.slc.hdr --nstreams 1';
  expect(await runInto('copy', flags)).toMatch(/skipped[^]*exit 0/);
});

test('a stack with another skip exits with 2', async () => {
  writeFileSync(join(root, 'pairs.txt'), 'a.slc b.slc first');
  const line = '--pairs @pairs.txt --gross 0 --startpixeldw 1 --nwd 1 --nwa 1 --op @stack/offset';
  expect(await runLine(line)).toMatch(/1 done[^]*exit 0/);
  expect(await runLine(line)).toMatch(/1 skipped[^]*exit 0/);
  expect(await runLine(`${line} --kh 8`)).toMatch(/skip\.azimuth was 64.*--redo[^]*exit 2/);
});

test('--out-geom from another grid is refused, and concurrent tasks share it', async () => {
  const flags = '--full-geom @full --out-geom @geometry';
  const options = { engine: await getTestEngine(), isQuiet: true };
  const startTask = (name: string) => {
    const args = `${BASE_FLAGS} ${flags} --op @${name}/`.split(' ');
    return runCommand(
      args.map((word) => word.replace('@', `${root}/`)),
      options,
    );
  };
  expect(await Promise.all(['task-0', 'task-1'].map(startTask))).toEqual([0, 0]);
  expect(await runInto('task-2', flags)).toMatch(/lat\.rdr exists and is skipped/);
  await expect(runInto('task-3', `${flags} --nwa 4`)).rejects.toThrow(/2 × 3.*2 × 4.*--redo/);
  await expect(runInto('task-3', `${flags} --kw 5`)).rejects.toThrow(/another grid.*--redo/);
  truncateSync(join(root, 'geometry/lat.rdr'), 4);
  await expect(runInto('task-3', flags)).rejects.toThrow(/lat\.rdr exists but.*--redo/);
  expect(existsSync(join(root, 'task-3'))).toBe(false);
  expect(await runInto('task-3', `${flags} --kw 5 --redo`)).toMatch(/Wrote .*lat\.rdr/);
});

test.each([
  ['geotiff', ['offset.tif.ovr', 'offset.tif.aux.xml']],
  ['isce', ['offset.bip.rsc', 'offset_snr.bip.vrt.ovr', 'offset_filtered.bip.aux.xml']],
])('--redo removes the stale companions of %s files', async (format, names) => {
  const directory = createDirectoryName();
  await runInto(directory, `--format ${format}`);
  const expected = [...readdirSync(join(root, directory)), 'other.tif.ovr'].sort();
  for (const name of [...names, 'other.tif.ovr']) writeFileSync(join(root, directory, name), '');
  await runInto(directory, `--format ${format} --redo`);
  expect(readdirSync(join(root, directory)).sort()).toEqual(expected);
});
