import type { Scratch } from './recorder';

/** Sizes are rounded up a little, so that batches of nearly equal size share their buffers. */
function roundUpSize(bytes: number, maxBytes: number): number {
  const step = 2 ** Math.max(12, Math.floor(Math.log2(bytes)) - 3);
  return Math.max(bytes, Math.min(maxBytes, Math.ceil(bytes / step) * step));
}

/** The buffers behind scratch memory. The queue runs recordings in turn, so all of them share it. */
export class ScratchPool {
  private buffers: GPUBuffer[] = [];

  constructor(private readonly device: GPUDevice) {}

  get bytes(): number {
    return this.buffers.reduce((sum, buffer) => sum + buffer.size, 0);
  }

  assign(scratches: readonly Scratch[]): Map<Scratch, GPUBuffer> {
    const largestFirst = scratches.toSorted((a, b) => b.bytes - a.bytes);
    return new Map(
      largestFirst.map((scratch, rank) => [scratch, this.getBuffer(rank, scratch.bytes)]),
    );
  }

  release(): void {
    for (const buffer of this.buffers) buffer.destroy();
    this.buffers = [];
  }

  private getBuffer(rank: number, bytes: number): GPUBuffer {
    const existing = this.buffers.at(rank);
    if (existing && existing.size >= bytes) return existing;
    existing?.destroy();
    this.buffers[rank] = this.device.createBuffer({
      label: `scratch ${rank}`,
      size: roundUpSize(bytes, this.device.limits.maxBufferSize),
      usage:
        GPUBufferUsage.STORAGE |
        GPUBufferUsage.INDIRECT |
        GPUBufferUsage.COPY_SRC |
        GPUBufferUsage.COPY_DST,
    });
    return this.buffers[rank];
  }
}
