import { createWriteStream, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { waitForAll } from '../core/async';
import { GpuError, InputError, isAbort } from '../core/errors';
import type { OutputFile, StreamedFile } from '../io/writers/output-file';
import { registerCleanup } from './stop-signals';
import { describeSystemError } from './system-error';

const DEFAULT_NAME = 'offset';

export interface OutputLocation {
  readonly directory: string;
  readonly name: string;
}

export function resolveOutputLocation({
  outputPrefix = '',
  outputSuffix = '',
}: {
  outputPrefix?: string;
  outputSuffix?: string;
}): OutputLocation {
  const isDirectory = outputPrefix === '' || [sep, '/'].some((end) => outputPrefix.endsWith(end));
  const path = outputPrefix + (isDirectory ? DEFAULT_NAME : '') + outputSuffix;
  return { directory: dirname(path), name: basename(path) };
}

/** What GDAL, QGIS and MintPy derive from a raster, and then read in preference to it. */
const COMPANION_SUFFIXES = ['.ovr', '.ovr.aux.xml', '.aux.xml', '.aux', '.msk', '.rsc', '.hdr'];

export function listCompanionNames(names: readonly string[]): string[] {
  return names.flatMap((name) => COMPANION_SUFFIXES.map((suffix) => name + suffix));
}

export interface WriteOptions {
  /** Names of an earlier output set. Those that have no new file are removed. */
  readonly replacedNames?: readonly string[];
  /** Called just before the first existing file changes. It cancels the write by throwing. */
  readonly beforeCommit?: () => void;
}

/**
 * Writes every file into a staging directory and then renames them, so that a kill or a full disk
 * during the write leaves earlier outputs intact. `files[0]` marks a complete set: its old version
 * is removed first and its new one renamed last, so it never exists in a mixed set.
 */
export async function writeOutputs(
  directory: string,
  files: readonly (OutputFile | StreamedFile)[],
  { replacedNames = [], beforeCommit }: WriteOptions = {},
): Promise<void> {
  try {
    mkdirSync(directory, { recursive: true });
    const staging = mkdtempSync(join(directory, '.driftscope-partial-'));
    using _cleanup = registerCleanup(() =>
      rmSync(staging, { recursive: true, force: true, maxRetries: 3 }),
    );
    // A stream computes its planes as it is written, so streams are written in sequence.
    let previousStream = Promise.resolve();
    const writes = files.map(({ name, bytes }) => {
      const path = join(staging, name);
      if (bytes instanceof Uint8Array) return writeFile(path, bytes);
      // `writeFile` returns to this thread every 512 KiB, so it would be blocked while a chunk is computed.
      return (previousStream = previousStream.then(() => pipeline(bytes, createWriteStream(path))));
    });
    await waitForAll(writes);

    // Synchronous from here, so that no signal handler runs between the old set and the new.
    beforeCommit?.();
    const names = files.map(({ name }) => name);
    const staleNames = new Set([
      ...replacedNames,
      ...listCompanionNames([...names, ...replacedNames]),
    ]).difference(new Set(names));
    for (const name of [...names.slice(0, 1), ...staleNames]) removeFile(join(directory, name));
    for (const name of names.toReversed()) renameSync(join(staging, name), join(directory, name));
  } catch (cause) {
    // A streamed file is computed while it is written.
    if (cause instanceof InputError || cause instanceof GpuError || isAbort(cause)) throw cause;
    const message = `The outputs could not be written to ${directory}: ${describeSystemError(cause)}.`;
    throw new Error(`${message} Free disk space there, or choose another directory.`, { cause });
  }
}

function removeFile(path: string): void {
  // `existsSync` also covers a companion name that is too long for the file system.
  if (existsSync(path)) rmSync(path, { force: true });
}
