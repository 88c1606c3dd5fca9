import type { Rect } from '../../../core/rect';
import type { Raster, SampleReader } from '../../../model/raster';
import { getBytesPerSample } from '../../../model/sample-type';
import type { WindowLayout } from '../../../model/window-grid';
import type { ImageHandle } from '../image-handle';
import { PriorityQueue } from '../priority-queue';
import { WorkerLostError, type Priority } from '../protocol';
import { selectReader } from '../reader-ports';

/** Larger reads are the strips of a run or a preload; smaller ones are a preview's chips. */
const MAX_PREVIEW_READ = 2 ** 20;
const MAX_SPARE_BYTES = 256 * 2 ** 20;
const SPARE_LIFETIME_MS = 5000;
const MAX_ATTEMPTS = 3;

/**
 * Chrome shares one thread among all reads of files. More of them at once bring no more bytes, and
 * end late together instead of in order. Compressed blocks are exempt: decoding needs every worker.
 */
const plainReads = new PriorityQueue(4);

// Fresh buffers would cost a page fault for every 4 kB, more than the copy itself.
let spares: ArrayBuffer[] = [];
let expiry: ReturnType<typeof setTimeout> | undefined;

function acquireBuffer(bytes: number): Uint8Array<ArrayBuffer> {
  const index = spares.findIndex(({ byteLength }) => byteLength >= bytes && byteLength < 2 * bytes);
  return index < 0 ? new Uint8Array(bytes) : new Uint8Array(spares.splice(index, 1)[0], 0, bytes);
}

function releaseBuffer(buffer: ArrayBuffer): void {
  spares.push(buffer);
  while (spares.reduce((sum, spare) => sum + spare.byteLength, 0) > MAX_SPARE_BYTES) spares.shift();
  clearTimeout(expiry);
  expiry = setTimeout(() => (spares = []), SPARE_LIFETIME_MS);
}

function selectPriority(bytes: number): Priority {
  return bytes > MAX_PREVIEW_READ ? 'bulk' : 'preview';
}

async function readRemotely(
  part: { imageId: number; rect: Rect; burst?: number },
  bytes: number,
  signal?: AbortSignal,
) {
  const priority = selectPriority(bytes);
  for (let attempt = 1; ; attempt++) {
    const into = acquireBuffer(bytes);
    const options = { signal, priority, transfer: [into.buffer] as Transferable[] } as const;
    try {
      return await selectReader().call('read', { ...part, into }, options);
    } catch (error) {
      if (!(error instanceof WorkerLostError) || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}

/** A raster whose reads are done by the reading workers. */
export class RemoteRaster implements Raster {
  constructor(public handle: ImageHandle) {}

  get info() {
    return this.handle.info;
  }

  /** Blob reads are slow to start, so they run through the gaps between rows. */
  get readsWholeRows(): boolean {
    return !this.info.block;
  }

  read(rect: Rect, into: Uint8Array, signal?: AbortSignal): Promise<void> {
    return this.readEarly(rect, Promise.resolve(into), signal);
  }

  readonly getBurstReader = (burst: number): SampleReader => ({
    read: (rect, into, signal) => this.readEarly(rect, Promise.resolve(into), signal, burst),
    readEarly: (rect, into) => this.readEarly(rect, into, undefined, burst),
  });

  /** Whether reads give the samples without the product's phase layers. */
  hasBaseband(): Promise<boolean> {
    return selectReader().call('hasBaseband', this.handle.id);
  }

  readGround(layout: WindowLayout, signal?: AbortSignal) {
    const input = { imageId: this.handle.id, layout };
    return selectReader().call('readGround', input, { signal });
  }

  async readEarly(
    rect: Rect,
    into: Promise<Uint8Array>,
    signal?: AbortSignal,
    burst?: number,
  ): Promise<void> {
    const bytes = rect.height * rect.width * getBytesPerSample(this.info.sampleType);
    const read = () => readRemotely({ imageId: this.handle.id, rect, burst }, bytes, signal);
    const filled = await (this.info.block ? read() : plainReads.run(selectPriority(bytes), read));
    (await into).set(filled);
    releaseBuffer(filled.buffer);
  }
}
