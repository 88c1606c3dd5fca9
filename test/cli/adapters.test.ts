import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { findSwiftShader } from '../../src/node/chrome';
import { simulatePair } from '../../src/simulate/simulate';
import { driftscope, PROGRAM, runCommand } from '../support/driftscope';
import { writePair } from '../support/simulated';
import { createTempDirectory } from '../support/temp-directory';

const cwd = createTempDirectory();
const RUN = 'run -r ref.slc -s sec.slc --wh 16 --ww 16 --sh 4 --sw 4 --gross 0 --redo'.split(' ');
const withDriver = (manifest?: string) => ({
  cwd,
  env: { ...process.env, VK_DRIVER_FILES: manifest },
});

beforeAll(() => writePair(cwd, simulatePair({ size: pair(64), offset: pair(1) })));

describe.runIf(process.platform === 'linux')('software adapters', () => {
  test('--cpu names the fastest one, and the drivers print nothing', async () => {
    const { stdout } = await driftscope(['devices'], withDriver());
    const expected = stdout.includes('llvmpipe') ? 'lavapipe' : 'SwiftShader';
    const { code, stderr } = await driftscope([...RUN, '--cpu', '--nthreads', '2'], withDriver());
    expect(code).toBe(0);
    expect(stderr.split('\n')[0]).toBe(`Adapter: ${expected} (software, on the CPU)`);
    expect(stderr).not.toMatch(/warning|error/i);
  });

  test('SwiftShader alone brings the advice to install lavapipe', async () => {
    const { code, stderr } = await driftscope(RUN, withDriver(findSwiftShader()));
    expect(code).toBe(0);
    expect(stderr).toMatch(/^Adapter: SwiftShader.*\n.*conda-forge mesa-lavapipe/);
  });

  test('without any driver, the error says what to install', async () => {
    const { code, stderr } = await driftscope(RUN, withDriver(join(cwd, 'missing.json')));
    expect(code).toBe(1);
    expect(stderr).toMatch(/^driftscope: No WebGPU adapter .*mesa-lavapipe.*\n$/);
  });

  test.each([
    ['the fastest', undefined],
    ['SwiftShader', findSwiftShader()],
  ])('threadCount sets the threads of %s', async (_, manifest) => {
    const script = `
      import { readdirSync, readFileSync } from 'node:fs';
      import { createEngine } from '${pathToFileURL(join(dirname(PROGRAM), 'index.mjs')).href}';
      const engine = await createEngine({ useCpu: true, threadCount: 3 });
      await engine.withGpu(({ device }) => device.queue.onSubmittedWorkDone());
      const list = () => readdirSync('/proc/self/task').map((id) => readFileSync('/proc/self/task/' + id + '/comm', 'utf8'));
      const getWorkers = () => new Set(list().filter((name) => /^(llvmpipe-|Thread<)/.test(name)));
      // A thread names itself after it has started.
      for (let attempt = 0; attempt < 200 && getWorkers().size < 3; attempt++) await new Promise((resolve) => setTimeout(resolve, 50));
      console.log(String(getWorkers().size));
      engine.destroy();`;
    const args = ['--input-type=module', '--eval', script];
    const result = await runCommand(process.execPath, args, withDriver(manifest));
    // The library does not redirect stderr, where Dawn reports the limits that it lowers.
    const stderr = result.stderr.replaceAll(/^Warning: \w+ artificially reduced .*\n/gm, '');
    expect({ ...result, stderr }).toEqual({ code: 0, stdout: '3\n', stderr: '' });
  });
});
