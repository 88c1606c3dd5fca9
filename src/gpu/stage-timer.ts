import { mapBuffer } from './errors';

/** Time on the GPU beside the work that was estimated, summed by kernel label. */
export type StageTimes = Map<string, { milliseconds: number; work: number }>;

/** The capacity of one query set, at two timestamps per pass. */
const MAX_PASSES = 2048;

/** Times the dispatches of one submission, each in a pass of its own. */
export class StageTimer {
  private readonly passes: { label: string; work: number }[] = [];
  private readonly queries: GPUQuerySet;
  private readonly resolved: GPUBuffer;
  private readonly readable: GPUBuffer;

  constructor(device: GPUDevice) {
    const { QUERY_RESOLVE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const size = MAX_PASSES * 16;
    this.queries = device.createQuerySet({ type: 'timestamp', count: 2 * MAX_PASSES });
    this.resolved = device.createBuffer({ size, usage: QUERY_RESOLVE | COPY_SRC });
    this.readable = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
  }

  getTimestampWrites(label: string, work: number): GPUComputePassTimestampWrites | undefined {
    if (this.passes.length === MAX_PASSES) return undefined;
    const first = 2 * (this.passes.push({ label, work }) - 1);
    return {
      querySet: this.queries,
      beginningOfPassWriteIndex: first,
      endOfPassWriteIndex: first + 1,
    };
  }

  resolve(encoder: GPUCommandEncoder): void {
    encoder.resolveQuerySet(this.queries, 0, 2 * this.passes.length, this.resolved, 0);
    encoder.copyBufferToBuffer(this.resolved, 0, this.readable, 0, this.readable.size);
  }

  async addTo(times: StageTimes): Promise<void> {
    await mapBuffer(this.readable, GPUMapMode.READ);
    const nanoseconds = new BigInt64Array(this.readable.getMappedRange());
    this.passes.forEach(({ label, work }, pass) => {
      const elapsed = Number(nanoseconds[2 * pass + 1] - nanoseconds[2 * pass]) / 1e6;
      const sum = times.get(label) ?? { milliseconds: 0, work: 0 };
      times.set(label, { milliseconds: sum.milliseconds + elapsed, work: sum.work + work });
    });
    for (const resource of [this.queries, this.resolved, this.readable]) resource.destroy();
  }
}
