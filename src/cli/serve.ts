import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { join as joinShellArguments } from 'shlex';
import { InputError } from '../core/errors';
import { findChrome, LINUX_GPU_FLAGS, WEBGPU_FLAGS } from '../node/chrome';
import { serveApp } from '../node/server';
import { hasCode, describeSystemError } from '../node/system-error';

/** Always the same, because the browser keeps pins and finished runs by origin. */
const DEFAULT_PORT = 4646;

const APP_DIRECTORY = fileURLToPath(new URL('../app', import.meta.url));

async function startServer(port: number | undefined) {
  try {
    return await serveApp(APP_DIRECTORY, port ?? DEFAULT_PORT);
  } catch (error) {
    if (port !== undefined) {
      throw new InputError(
        `--port ${port} cannot be used: ${describeSystemError(error)}. Choose another.`,
      );
    }
    if (!hasCode(error, 'EADDRINUSE')) throw error;
    console.error(
      `Port ${DEFAULT_PORT} is in use. Work saved in the browser there is not shown here.`,
    );
    return serveApp(APP_DIRECTORY, 0);
  }
}

/** A profile of its own: a Chrome that is already running would ignore the flags. */
function getProfileDirectory(chrome: string): string {
  // A snap cannot access hidden directories in the home directory.
  const parent = chrome.startsWith('/snap/') ? 'snap/chromium/common' : '.config';
  return join(homedir(), parent, 'driftscope/chrome');
}

function openInChrome(chrome: string | undefined, url: string): void {
  const flags = [...WEBGPU_FLAGS, ...(process.platform === 'linux' ? LINUX_GPU_FLAGS : [])];
  const printInstructions = (cause: string) =>
    console.error(`${cause} Open ${url} in a Chrome started with:\n  ${joinShellArguments(flags)}`);
  if (!chrome)
    return printInstructions('No Chrome or Chromium was found; CHROME_PATH can name one.');
  const profile = [
    `--user-data-dir=${getProfileDirectory(chrome)}`,
    '--start-maximized',
    '--no-first-run',
    '--no-default-browser-check',
  ];
  // Detached, so that stopping the server does not close a window with work in it.
  spawn(chrome, [...flags, ...profile, url], { detached: true, stdio: 'ignore' })
    .on('error', (error) =>
      printInstructions(`${chrome} could not be started: ${describeSystemError(error)}.`),
    )
    .on('exit', (code) => {
      if (code)
        printInstructions(
          `${chrome} stopped with code ${code}, as it does with no display or as root.`,
        );
    })
    .unref();
}

export async function serve({ port, open }: { port?: number; open: boolean }): Promise<void> {
  if (!existsSync(join(APP_DIRECTORY, 'index.html'))) {
    throw new Error(`The app is missing from ${APP_DIRECTORY}. Build it with "npm run build".`);
  }
  const chrome = open ? findChrome() : undefined;
  const { url } = await startServer(port);
  console.log(`Driftscope is at ${url} (Ctrl-C stops it)`);
  if (open) openInChrome(chrome, url);
}
