import { waitForAll } from '../../core/async';
import { withErrorScopes, mapBuffer } from '../../gpu/errors';
import { READS_IN_FLIGHT } from './memory-budget';

/** Lower values are uploaded first. */
export const Priority = { preview: 0, run: 1, preload: 2 } as const;

export interface Upload {
  readonly target: GPUBuffer;
  /** The target's size, less its padding. */
  readonly bytes: number;
  /** Evaluated at each dequeue, since a preview may request a page that a run has queued. */
  priority(): number;
  /** Evaluated at dequeue: an upload that no lease requests any more is dropped. */
  isRequested(): boolean;
  /** Called at once, while the memory is still being mapped. */
  fill(into: Promise<Uint8Array>): Promise<void>;
}

const ASSUMED_BYTES_PER_SECOND = 1e9;

/** Moves bulk data to the GPU through mapped buffers, several times faster than `writeBuffer`. */
export class Staging {
  private readonly idle: GPUBuffer[] = [];
  private readonly waiting: { upload: Upload; start: () => void }[] = [];
  private readonly allocated = new Set<GPUBuffer>();
  private active = 0;
  private busySince = 0;
  private busySeconds = 0;
  private uploadedBytes = 0;

  constructor(
    private readonly device: GPUDevice,
    private readonly maxReads = READS_IN_FLIGHT,
  ) {}

  get bytes(): number {
    return [...this.allocated].reduce((sum, buffer) => sum + buffer.size, 0);
  }

  /** The rate of reading and uploading so far, counting only the time spent at it. */
  get bytesPerSecond(): number {
    return (this.uploadedBytes + ASSUMED_BYTES_PER_SECOND / 100) / (this.busySeconds + 1 / 100);
  }

  /** Resolves once later submissions can use the target. */
  async upload(upload: Upload): Promise<void> {
    // The lease, and so the priority, is known only after the caller's synchronous code has run.
    await Promise.resolve();
    if (this.active === 0) this.busySince = performance.now();
    await new Promise<void>((start) => {
      this.waiting.push({ upload, start });
      this.startWaiting();
    });
    let buffer = this.idle.pop();
    let copied: Promise<unknown>;
    try {
      if (!upload.isRequested()) return;
      const { size } = upload.target;
      const memory = this.getMappedBuffer(buffer, size).then((mapped) => {
        buffer = mapped;
        return new Uint8Array(mapped.getMappedRange(0, size), 0, upload.bytes);
      });
      await waitForAll([memory, upload.fill(memory)]);
      copied = this.submitCopy(buffer!, upload.target);
      const now = performance.now();
      this.busySeconds += (now - this.busySince) / 1000;
      this.busySince = now;
      this.uploadedBytes += upload.target.size;
    } catch (error) {
      buffer = this.discard(buffer);
      throw error;
    } finally {
      if (buffer) this.idle.push(buffer);
      this.active--;
      this.startWaiting();
    }
    await copied;
  }

  releaseIdle(): void {
    for (const buffer of this.idle.splice(0)) this.discard(buffer);
  }

  private discard(buffer?: GPUBuffer): undefined {
    if (buffer && this.allocated.delete(buffer)) buffer.destroy();
  }

  private async getMappedBuffer(given: GPUBuffer | undefined, bytes: number): Promise<GPUBuffer> {
    let buffer = given;
    if (!buffer || buffer.size < bytes) {
      this.discard(buffer);
      const size = 2 ** Math.ceil(Math.log2(bytes));
      const usage = GPUBufferUsage.MAP_WRITE | GPUBufferUsage.COPY_SRC;
      const created = withErrorScopes(this.device, () =>
        this.device.createBuffer({ label: 'staging', size, usage }),
      );
      await created.checked;
      buffer = created.value;
      this.allocated.add(buffer);
    }
    await mapBuffer(buffer, GPUMapMode.WRITE, bytes);
    return buffer;
  }

  private submitCopy(buffer: GPUBuffer, target: GPUBuffer): Promise<unknown> {
    const { device } = this;
    return withErrorScopes(device, () => {
      buffer.unmap();
      const encoder = device.createCommandEncoder();
      encoder.copyBufferToBuffer(buffer, 0, target, 0, target.size);
      device.queue.submit([encoder.finish()]);
    }).checked;
  }

  private startWaiting(): void {
    while (this.active < this.maxReads && this.waiting.length > 0) {
      const priorities = this.waiting.map(({ upload }) => upload.priority());
      const [next] = this.waiting.splice(priorities.indexOf(Math.min(...priorities)), 1);
      this.active++;
      next.start();
    }
  }
}
