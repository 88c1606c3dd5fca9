import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { get, type IncomingMessage, type RequestOptions } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { serveApp } from '../../src/node/server';
import { PROGRAM } from '../support/driftscope';
import { createTempDirectory } from '../support/temp-directory';

const directory = createTempDirectory();
let served: Awaited<ReturnType<typeof serveApp>>;

async function sendRequest(options: RequestOptions): Promise<IncomingMessage> {
  const [response] = await once(get(served.url, options), 'response');
  return response.resume();
}

beforeAll(async () => {
  mkdirSync(join(directory, 'app/assets'), { recursive: true });
  for (const name of ['app/index.html', 'app/assets/a.js', 'private.txt'])
    writeFileSync(join(directory, name), name);
  served = await serveApp(join(directory, 'app'), 0);
});
afterAll(() => served.server.close().closeAllConnections());

test('listens on loopback alone', () => {
  expect(served.server.address()).toMatchObject({ address: '127.0.0.1' });
});

test('serves the app isolated and under its content security policy', async () => {
  expect((await sendRequest({ path: '/assets/a.js?x' })).headers).toMatchObject({
    'content-type': expect.stringContaining('javascript'),
    'content-security-policy': expect.stringContaining("default-src 'self'"),
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-embedder-policy': 'require-corp',
  });
});

test.each([
  [{ path: '/../private.txt' }, 404],
  [{ path: '/%2e%2e/private.txt' }, 404],
  [{ path: '/assets' }, 404],
  [{ path: '/%' }, 404],
  [{ method: 'PUT' }, 405],
  [{ headers: { host: 'site.example' } }, 403],
])('answers %j with %i', async (options, status) => {
  expect((await sendRequest(options)).statusCode).toBe(status);
});

test('driftscope alone opens the app in a Chrome that offers WebGPU', async () => {
  const [chrome, record] = [join(directory, 'chrome'), join(directory, 'arguments')];
  writeFileSync(
    chrome,
    `#!/bin/sh\necho "$@" > '${record}.part' && mv '${record}.part' '${record}'\n`,
    { mode: 0o755 },
  );
  const child = spawn(process.execPath, [PROGRAM, '--port', '0'], {
    env: { ...process.env, CHROME_PATH: chrome },
  });
  onTestFinished(() => void child.kill());
  await expect
    .poll(() => existsSync(record) || child.exitCode !== null, { timeout: 60_000 })
    .toBe(true);
  const words = readFileSync(record, 'utf8').trim().split(' ');
  expect(words).toContain('--enable-unsafe-webgpu');
  expect(await (await fetch(words.at(-1)!)).text()).toContain('Content-Security-Policy');
});
