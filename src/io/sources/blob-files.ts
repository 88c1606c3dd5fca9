import { waitForAll } from '../../core/async';
import { InputError } from '../../core/errors';
import { createRunFiller, coalesceRanges, type ByteSource, type RangeRun } from './byte-source';
import { type FileSet, mountArchives } from './file-set';
import { buildPathTree, joinPath, getBaseName } from './paths';
import { createFileChangedError } from '../errors';

/** A dropped or picked file, with its path below the drop. It can be posted to a worker. */
export interface PathedFile {
  readonly path: string;
  readonly file: Blob;
}

/** A picked file has a path of its own only if its directory was picked. */
export function toPathedFile(file: File) {
  return { path: file.webkitRelativePath || file.name, file };
}

/** A read of a Blob costs about half a millisecond before its first byte. */
const GAP_BYTES = 512 * 1024;
const READS_IN_FLIGHT = 8;
const STREAM_BUFFER_BYTES = 4 * 1024 * 1024;
const bufferPool: ArrayBuffer[] = [];
/** Chromium 156 collects a stream that only its pending read refers to, which then never ends. */
const openStreams = new Set<object>();

/** Returns the end position. */
async function readRun(blob: Blob, run: RangeRun, signal?: AbortSignal): Promise<number> {
  const slice = blob.slice(run.offset, run.end);
  const fill = createRunFiller(run);
  if (slice.size < GAP_BYTES) {
    const bytes = new Uint8Array(await slice.arrayBuffer());
    fill(bytes, run.offset);
    return run.offset + bytes.length;
  }
  // In Chromium, a reader that brings its own buffer is about twice as fast as `arrayBuffer()`.
  const stream = slice.stream();
  const reader = stream.getReader({ mode: 'byob' });
  const streamReferences = { slice, stream, reader };
  openStreams.add(streamReferences);
  try {
    let buffer = bufferPool.pop() ?? new ArrayBuffer(STREAM_BUFFER_BYTES);
    let position = run.offset;
    while (position < run.end && !signal?.aborted) {
      const { value, done } = await reader.read(new Uint8Array(buffer));
      if (done) return position;
      fill(value, position);
      position += value.length;
      buffer = value.buffer;
    }
    if (bufferPool.length < READS_IN_FLIGHT) bufferPool.push(buffer);
    await reader.cancel();
    return position;
  } finally {
    openStreams.delete(streamReferences);
  }
}

function createBlobSource(name: string, blob: Blob): ByteSource {
  async function readRunOrThrow(run: RangeRun, signal?: AbortSignal): Promise<void> {
    // The browser refuses to read a file that has changed since it was chosen.
    const endPosition = await readRun(blob, run, signal).catch((error: unknown) => {
      throw createFileChangedError(name, error);
    });
    signal?.throwIfAborted();
    if (endPosition < run.end) throw createFileChangedError(name);
  }

  const source: ByteSource = {
    name,
    size: blob.size,
    async read(ranges, signal) {
      const runs = coalesceRanges(source, ranges, { gapBytes: GAP_BYTES });
      for (let first = 0; first < runs.length; first += READS_IN_FLIGHT) {
        signal?.throwIfAborted();
        const batch = runs.slice(first, first + READS_IN_FLIGHT);
        await waitForAll(batch.map((run) => readRunOrThrow(run, signal)));
      }
    },
  };
  return source;
}

/** Of two files with the same path, the later one counts. */
export function createBlobFileSet(entries: readonly PathedFile[]): FileSet {
  const blobs = new Map(entries.map(({ path, file }) => [joinPath('', path), file]));
  return mountArchives({
    given: [...blobs.keys()].sort(),
    ...buildPathTree(blobs.keys()),
    async open(path) {
      const blob = blobs.get(path);
      if (!blob) throw new InputError(`${path} is not among the opened files. Add it.`);
      return createBlobSource(getBaseName(path), blob);
    },
  });
}
