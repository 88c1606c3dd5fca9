import { closeSync, openSync, readdirSync, type Stats, statSync } from 'node:fs';
import { isAbsolute, resolve, sep } from 'node:path';
import { InputError, getErrorMessage } from '../core/errors';
import type { ByteSource } from '../io/sources/byte-source';
import { type FileSet, mountArchives } from '../io/sources/file-set';
import { getBaseName } from '../io/sources/paths';
import { decodePool } from './decode-pool';
import { createCopyingSource } from './inflated-copies';
import { readRanges } from './read-ranges';
import { createFileChangedError } from '../io/errors';

function tryStat(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function openDiskSource(path: string, opened: Stats): ByteSource {
  const name = getBaseName(path);

  function assertUnchanged(): void {
    const now = tryStat(path);
    if (now?.size !== opened.size || now.mtimeMs !== opened.mtimeMs || now.ino !== opened.ino) {
      throw createFileChangedError(name);
    }
  }

  const source: ByteSource = {
    name,
    size: opened.size,
    // Opening takes microseconds, and with no descriptor held a raster needs no closing.
    async read(ranges, signal) {
      signal?.throwIfAborted();
      let descriptor: number | undefined;
      try {
        descriptor = openSync(path, 'r');
        await readRanges(source, descriptor, ranges);
      } catch (error) {
        assertUnchanged();
        if (error instanceof InputError) throw error;
        throw new InputError(
          `${name} cannot be read (${getErrorMessage(error)}). Check its permissions and its disk.`,
          { cause: error },
        );
      } finally {
        if (descriptor !== undefined) closeSync(descriptor);
      }
      assertUnchanged();
    },
  };
  return source;
}

/** The disk. Sidecars and sources of the given paths are looked for only when they are needed. */
export function createDiskFileSet(paths: readonly string[]): FileSet {
  const sources = new Map<string, ByteSource>();
  return mountArchives({
    decodePool,
    wrapDeflatedEntry: createCopyingSource,
    given: paths.map((path) => resolve(path).replaceAll(sep, '/')),
    async getKind(path) {
      // A header's relative paths never mean the working directory.
      const stats = isAbsolute(path) ? tryStat(path) : undefined;
      return stats?.isFile() ? 'file' : stats?.isDirectory() ? 'directory' : undefined;
    },
    async list(directory) {
      try {
        return readdirSync(directory).sort();
      } catch {
        return [];
      }
    },
    async open(path) {
      const cached = sources.get(path);
      if (cached) return cached;
      const stats = tryStat(path);
      if (!stats?.isFile())
        throw new InputError(`${path} is not a file that exists. Check the path.`);
      const source = openDiskSource(path, stats);
      sources.set(path, source);
      return source;
    },
  });
}
