import { spawn, type SpawnOptionsWithoutStdio } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';

/** The CLI bundle that `npm run build` writes. */
export const PROGRAM = resolve(process.env.DRIFTSCOPE_DIST ?? 'dist', 'node/driftscope.cjs');

export interface ProcessResult {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export async function runCommand(
  command: string,
  args: readonly string[],
  options?: SpawnOptionsWithoutStdio,
): Promise<ProcessResult> {
  const child = spawn(command, args, options);
  const [stdout, stderr] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { code: child.exitCode, stdout, stderr };
}

export function driftscope(args: readonly string[], options?: SpawnOptionsWithoutStdio) {
  return runCommand(process.execPath, [PROGRAM, ...args], options);
}
