import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { PARAM_FLAGS } from '../../src/io/command-line/param-flags';
import { driftscope, PROGRAM, runCommand } from '../support/driftscope';
import { snapshotDirectory, createTempDirectory } from '../support/temp-directory';
import { writeImage } from '../support/simulated';

const cwd = createTempDirectory();
const size = pair(120, 200);
const IMAGES = '-r a.slc -s b.bip';

beforeAll(async () => {
  const samples = Float32Array.from({ length: 2 * 120 * 200 }, (_, index) => index);
  await writeImage(cwd, 'a.slc', samples, size);
  await writeImage(cwd, 'b.bip', samples, size, 'isce');
  symlinkSync('a.slc', join(cwd, 'link_snr.bip'));
  writeFileSync(join(cwd, 'short.bin'), new Int32Array(6));
  writeFileSync(join(cwd, 'mine.json'), 'notes');
});

test('info prints the header and the asked pixels as JSON', async () => {
  const { code, stdout } = await driftscope(
    ['info', 'a.slc.hdr', '--pixel', '0,1', '--pixel', '2,0'],
    { cwd },
  );
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    format: 'ENVI',
    width: 200,
    height: 120,
    sampleType: 'CFloat32',
    pixels: [
      [2, 3],
      [800, 801],
    ],
  });
});

test('a pipe that closes early is no failure', async () => {
  const child = spawn(process.execPath, [PROGRAM, 'info', 'a.slc'], { cwd });
  child.stdout.destroy();
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
});

test('devices lists an adapter 0', async () => {
  expect(await driftscope(['devices'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^0 +\S/),
  });
});

test('the built program is executable, as npx needs it to be after a rebuild', async () => {
  expect(await runCommand(PROGRAM, ['--version'])).toMatchObject({ code: 0, stderr: '' });
});

test('the help of run names every parameter', async () => {
  const { code, stdout } = await driftscope(['run', '--help']);
  expect(code).toBe(0);
  expect(Object.keys(PARAM_FLAGS).filter((flag) => !stdout.includes(flag))).toEqual([]);
});

test.each([
  ['rnu', /not a command/],
  ['--port x', /whole number/],
  ['info a.slc --pixel 120,0', /from 0,0 to 119,199/],
  ['run -r a.slc', /Name both images/],
  ['run -r a.slc -s c.slc', /c\.slc/],
  [`run ${IMAGES} --wx 3`, /--wx is not a flag/],
  [`run ${IMAGES} --wh 128`, /--wh.*120 lines/],
  [`run ${IMAGES} -g 1 --gf short.bin`, /short\.bin holds 24 bytes.*int32/],
  [`run ${IMAGES} --params mine.json`, /mine\.json is not JSON/],
  [`run ${IMAGES} --format geotiff --unit m/day`, /both dates/],
  [`run ${IMAGES} --op b --redo`, /would overwrite the input/],
  [`run ${IMAGES} --op link --redo`, /link_snr\.bip would overwrite the input/],
  [`run ${IMAGES} --op mine`, /mine\.json exists/],
  [`run ${IMAGES} --op a.slc/out`, /cannot go in .*a\.slc/],
])('"%s" exits with 2 before any work', async (line, message) => {
  const before = [readdirSync(cwd), snapshotDirectory(cwd)];
  const { code, stdout, stderr } = await driftscope(line.split(' '), { cwd });
  expect({ code, stdout, stderr }).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
  expect(stderr).not.toContain('Adapter');
  expect([readdirSync(cwd), snapshotDirectory(cwd)]).toEqual(before);
});
