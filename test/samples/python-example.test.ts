import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { simulatePair } from '../../src/simulate/simulate';
import { PROGRAM, runCommand } from '../support/driftscope';
import { writePair } from '../support/simulated';
import { createTempDirectory } from '../support/temp-directory';

const directory = createTempDirectory();

test('the Python example of the docs reads its result with xarray', async () => {
  const [, script] = /```python\n(.*?)```/s.exec(readFileSync('docs/command-line.md', 'utf8'))!;
  await writePair(
    directory,
    simulatePair({ size: pair(128), coherence: 0.95, offset: pair(0, 1) }),
    'isce',
  );
  writeFileSync(
    join(directory, 'driftscope'),
    `#!/bin/sh\nexec '${process.execPath}' '${PROGRAM}' "$@"\n`,
    { mode: 0o755 },
  );
  const { stdout, stderr, code } = await runCommand('/usr/bin/python3', ['-c', script], {
    cwd: directory,
    env: { ...process.env, PATH: `${directory}:${process.env.PATH}` },
  });
  expect(code, stderr).toBe(0);
  expect(stdout.split(' ').map(Number)).toEqual([4, expect.closeTo(1, 1)]);
});
