import {
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';

/** Contents by relative path. */
export type FileContents = Readonly<Record<string, string | Uint8Array>>;

export function writeFiles(directory: string, contents: FileContents): string {
  for (const [path, content] of Object.entries(contents)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
  return directory;
}

export function readFiles(directory: string): FileContents {
  const entries = readdirSync(directory, { recursive: true, withFileTypes: true });
  const paths = entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [relative(directory, path), readFileSync(path)]));
}

/** Writes a sparse file: the gaps between `pieces` use no disk space. */
export function writeSparse(
  path: string,
  pieces: readonly (readonly [offset: number, bytes: Uint8Array])[],
): void {
  const descriptor = openSync(path, 'w');
  for (const [offset, bytes] of pieces) writeSync(descriptor, bytes, 0, bytes.length, offset);
  closeSync(descriptor);
}
