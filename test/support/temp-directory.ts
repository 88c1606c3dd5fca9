import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

/** An empty directory that is removed after the test file. Call it at the top level. */
export function createTempDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'driftscope-'));
  afterAll(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** The base64 contents of each file in `directory`, by name. */
export function snapshotDirectory(directory: string): Record<string, string> {
  const files = readdirSync(directory, { withFileTypes: true }).filter((entry) => entry.isFile());
  return Object.fromEntries(
    files.map(({ name }) => [name, readFileSync(join(directory, name), 'base64')]),
  );
}

/** The bands of a pixel-interleaved float32 file, read without any of the project's readers. */
export function readBip(path: string, bandCount: number): number[][] {
  const values = [...new Float32Array(new Uint8Array(readFileSync(path)).buffer)];
  return Array.from({ length: bandCount }, (_, band) =>
    values.filter((_, offset) => offset % bandCount === band),
  );
}
