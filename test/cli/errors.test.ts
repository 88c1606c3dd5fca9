import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { listIsceFileNames } from '../../src/io/writers/isce-files';
import { driftscope, PROGRAM, runCommand } from '../support/driftscope';
import { snapshotDirectory, createTempDirectory } from '../support/temp-directory';
import { writeImage } from '../support/simulated';

const cwd = createTempDirectory();

/** 250,000 windows, all outside the image: nothing to correlate, and 10 MB to write. */
const createLargeRun = (directory: string) =>
  `run -r a.slc -s a.slc --gross 0 --startpixeldw 500 --nwd 500 --nwa 500 --redo --op ${directory}/offset`.split(
    ' ',
  );

/** Preloaded into the CLI process, so that the signal is not late on a busy machine. */
const createKillScript = (signal: string) => `
  const { readdirSync, statSync, watch } = require('node:fs');
  const isPartlyWritten = (name) =>
    name.includes('/') && name.endsWith('_cov.bip') && statSync('${signal}/' + name).size > 0;
  const check = () =>
    readdirSync('${signal}', { recursive: true }).some(isPartlyWritten)
      ? process.kill(process.pid, '${signal}')
      : setImmediate(check).unref();
  watch('${signal}').unref().once('change', check);`;

function writeEarlierOutputs(name: string): string {
  const directory = join(cwd, name);
  mkdirSync(directory);
  for (const file of listIsceFileNames('offset'))
    writeFileSync(join(directory, file), `earlier ${file}`);
  return directory;
}

beforeAll(() => writeImage(cwd, 'a.slc', new Float32Array(2 * 128 * 128), pair(128)));

test.each([
  // The staging directory and the lock.
  ['SIGKILL', 2],
  ['SIGTERM', 0],
] as const)(
  '%s while writing leaves the earlier outputs intact',
  async (signal, remainingCount) => {
    const directory = writeEarlierOutputs(signal);
    const before = snapshotDirectory(directory);
    const scriptPath = join(cwd, `${signal}.cjs`);
    writeFileSync(scriptPath, createKillScript(signal));
    const child = spawn(
      process.execPath,
      ['--require', scriptPath, PROGRAM, ...createLargeRun(signal)],
      {
        cwd,
        stdio: 'ignore',
      },
    );
    await once(child, 'exit');
    expect(child.signalCode).toBe(signal);
    expect(snapshotDirectory(directory)).toMatchObject(before);
    expect(readdirSync(directory).filter((name) => name.startsWith('.'))).toHaveLength(
      remainingCount,
    );
  },
);

test('a file size limit fails with the cause, and leaves the earlier outputs intact', async () => {
  const directory = writeEarlierOutputs('full');
  const before = snapshotDirectory(directory);
  // A limit of 1 or 2 MB a file stops the larger rasters part-way, as a full disk does, and needs no root.
  const shellArgs = ['-c', 'ulimit -f 2000 && exec "$@"', 'sh', process.execPath, PROGRAM];
  const { code, stderr } = await runCommand('sh', [...shellArgs, ...createLargeRun('full')], {
    cwd,
  });
  expect({ code, stderr }).toEqual({
    code: 1,
    stderr: expect.stringMatching(/could not be written to full: file too large/),
  });
  expect(snapshotDirectory(directory)).toEqual(before);
  expect(readdirSync(directory)).toHaveLength(Object.keys(before).length);
});

const createSmallRun = (directory: string) =>
  `run -r a.slc -s a.slc --gross 0 --startpixeldw 500 --nwd 2 --nwa 2 --op ${directory}/offset`.split(
    ' ',
  );

/** Starts the CLI with `statement` executed before each call of the `fs` function `name`. */
function spawnWithHook(name: string, statement: string, args: readonly string[]) {
  const hookPath = join(cwd, `${crypto.randomUUID()}.cjs`);
  writeFileSync(
    hookPath,
    `const fs = require('node:fs');
    const original = fs.${name};
    fs.${name} = (...args) => { ${statement}; return original(...args); };`,
  );
  const child = spawn(process.execPath, ['--require', hookPath, PROGRAM, ...args], { cwd });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

describe('concurrent and interrupted runs', () => {
  async function interruptLastRename(signal: string) {
    const args = createSmallRun(`rename-${signal}`);
    await driftscope(args, { cwd });
    const statement = `if (args[1].endsWith('offset.bip')) process.kill(process.pid, '${signal}')`;
    const child = spawnWithHook('renameSync', statement, [...args, '--kw', '9', '--redo']);
    await once(child, 'exit');
    expect(child.signalCode).toBe(signal);
    return args;
  }

  test('SIGKILL between renames leaves no finished set and no blocking lock', async () => {
    const args = await interruptLastRename('SIGKILL');
    expect(await driftscope([...args, '--kw', '9'], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/interrupted run.*--redo/),
    });
    expect((await driftscope([...args, '--redo'], { cwd })).code).toBe(0);
  });

  test('SIGTERM between renames completes the set and then terminates the process', async () => {
    const args = await interruptLastRename('SIGTERM');
    expect(await driftscope([...args, '--kw', '9'], { cwd })).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('skipped'),
    });
  });

  test('a second run with the same --op is refused while the first is running', async () => {
    const args = createSmallRun('concurrent');
    // The first run blocks until the file `resume` exists.
    const statement = `fs.writeSync(1, 'blocked');
      const cell = new Int32Array(new SharedArrayBuffer(4));
      while (!fs.existsSync('resume')) Atomics.wait(cell, 0, 0, 20)`;
    const first = spawnWithHook('mkdtempSync', statement, args);
    await once(first.stdout, 'data');
    expect(await driftscope([...args, '--redo'], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`Another run (process ${first.pid} `),
    });
    writeFileSync(join(cwd, 'resume'), '');
    expect(await once(first, 'exit')).toEqual([0, null]);
  });
});

describe.runIf(existsSync('/dev/full'))('a full disk', () => {
  const runRedirected = (redirection: string, args: readonly string[]) =>
    runCommand('sh', ['-c', `exec "$@" ${redirection}`, 'sh', process.execPath, PROGRAM, ...args], {
      cwd,
    });

  test('behind standard error does not stop a run', async () => {
    expect((await runRedirected('2>/dev/full', createSmallRun('no-log'))).code).toBe(0);
    expect(existsSync(join(cwd, 'no-log/offset.bip'))).toBe(true);
  });

  test.each(['info a.slc', '--help', 'run --help'])(
    'behind standard output ends "%s" with one line',
    async (line) => {
      expect(await runRedirected('>/dev/full', line.split(' '))).toMatchObject({
        code: 1,
        stderr: 'driftscope: Standard output could not be written: no space left on device.\n',
      });
    },
  );
});
