import { mkdirSync, readdirSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { acquireOutputLock } from '../../src/node/output-lock';
import { createTempDirectory } from '../support/temp-directory';

const root = createTempDirectory();

test('exactly one of several contenders acquires a lock, which covers one name', async () => {
  const directory = join(root, 'contended');
  const attempts = await Promise.allSettled(
    [1, 2, 3].map(() => acquireOutputLock(directory, 'a.bip', 0)),
  );
  const locks = attempts.flatMap((each) => (each.status === 'fulfilled' ? [each.value] : []));
  expect(locks).toHaveLength(1);
  locks.push(await acquireOutputLock(directory, 'b.bip', 0));
  for (const lock of locks) lock[Symbol.dispose]();
  expect(readdirSync(directory)).toEqual([]);
});

test('the lock of another host holds until its heartbeat stops', async () => {
  const directory = join(root, 'remote');
  mkdirSync(directory);
  using firstLock = await acquireOutputLock(directory, 'a.bip');
  const [name] = readdirSync(directory);
  // Another PID scope, and a PID that cannot exist here.
  const remotePath = join(
    directory,
    name.replace(/^(\.\w+-lock-\w+)-\w+-\d+/, '$1-other-99999999'),
  );
  renameSync(join(directory, name), remotePath);
  expect(firstLock.assertHeld).toThrow(/expired or was removed/);
  await expect(acquireOutputLock(directory, 'a.bip', 0)).rejects.toThrow(/process 99999999/);

  const expiredSeconds = Date.now() / 1000 - 130;
  utimesSync(remotePath, expiredSeconds, expiredSeconds);
  using secondLock = await acquireOutputLock(directory, 'a.bip', 0);
  expect(secondLock.assertHeld).not.toThrow();
  expect(readdirSync(directory)).toHaveLength(1);
});
