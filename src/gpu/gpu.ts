import { requestDevice, type AdapterSummary, type DeviceOptions } from './adapter';
import { BindGroupCache } from './bind-group-cache';
import { ARGS_BYTES, submitRecording } from './encode';
import { withErrorScopes, DeviceLostError, mapBuffer, OutOfMemoryError } from './errors';
import { PipelineCache, type Pipeline } from './pipeline-cache';
import type { Recorder } from './recorder';
import { ScratchPool } from './scratch-pool';
import { StageTimer, type StageTimes } from './stage-timer';

type Compiled = readonly Pipeline[];

const MIN_BUFFER_BYTES = 65536;
const MAX_IDLE_READABLES = 8;

/** One open device, which runs recordings. */
export class Gpu {
  /** While set, each kernel's time is added to it, if the device has timestamps. */
  stageTimes?: StageTimes;
  isLost = false;

  private readonly pipelines: PipelineCache;
  private readonly scratch: ScratchPool;
  private readonly bindGroups: BindGroupCache;
  private args?: GPUBuffer;
  private lastOutOfMemory?: OutOfMemoryError;
  private idleReadables: GPUBuffer[] = [];

  static async open(webgpu: GPU, options: DeviceOptions = {}): Promise<Gpu> {
    const { device, adapter } = await requestDevice(webgpu, options);
    return new Gpu(webgpu, device, adapter, options.isCpu ?? adapter.isSoftware);
  }

  private constructor(
    /** Held because Node's WebGPU shuts down when this object is collected. */
    readonly webgpu: GPU,
    readonly device: GPUDevice,
    readonly adapter: AdapterSummary,
    /** The argument for this device's recorders. */
    readonly isCpu: boolean,
  ) {
    this.pipelines = new PipelineCache(device);
    this.scratch = new ScratchPool(device);
    this.bindGroups = new BindGroupCache(device);
    void device.lost.then(() => (this.isLost = true));
  }

  get limits(): GPUSupportedLimits {
    return this.device.limits;
  }

  get workingBytes(): number {
    return this.idleReadables.reduce((sum, buffer) => sum + buffer.size, this.scratch.bytes);
  }

  /** Compiles a recording's kernels, all at once. `run` does this itself; calling it early hides the latency. */
  compile({ steps }: Recorder): Promise<Compiled> {
    return Promise.all(steps.map(({ kernel, args = {} }) => this.pipelines.get(kernel, args)));
  }

  /** Runs a recording as one submission and fills its readbacks. Given `compiled`, it submits at once. */
  async run(recorder: Recorder, compiled?: Compiled): Promise<void> {
    const { lastOutOfMemory } = this;
    try {
      await this.submit(recorder, compiled ?? (await this.compile(recorder)));
    } catch (cause) {
      // After a failure, any pooled buffer may be invalid.
      this.releaseMemory();
      if (this.isLost) throw new DeviceLostError('The GPU device was lost.', { cause });
      if (cause instanceof OutOfMemoryError) this.lastOutOfMemory = cause;
      // A recording that bound another's failed allocation sees only a validation error.
      throw this.lastOutOfMemory === lastOutOfMemory ? cause : this.lastOutOfMemory;
    }
  }

  releaseMemory(): void {
    this.scratch.release();
    this.bindGroups.clear();
    for (const buffer of this.idleReadables.splice(0)) buffer.destroy();
    this.args?.destroy();
    this.args = undefined;
  }

  destroy(): void {
    this.isLost = true;
    this.device.destroy();
  }

  private async submit(recorder: Recorder, pipelines: Compiled): Promise<void> {
    const { device, stageTimes } = this;
    const readBytes = recorder.readbacks.reduce((sum, { source }) => sum + source.bytes, 16);
    const timer =
      stageTimes && device.features.has('timestamp-query') ? new StageTimer(device) : undefined;
    const { value: readable, checked } = withErrorScopes(device, () => {
      const resources = {
        pipelines,
        timer,
        bindGroups: this.bindGroups,
        scratch: this.scratch.assign(recorder.scratches),
        args: this.getArgsBuffer(recorder.steps.length * ARGS_BYTES),
        readable: this.takeReadable(readBytes),
      };
      submitRecording(device, recorder, resources);
      return resources.readable;
    });
    const outcomes = await Promise.allSettled([
      checked,
      mapBuffer(readable, GPUMapMode.READ, readBytes),
    ]);
    const failure = outcomes.find((outcome) => outcome.status === 'rejected');
    if (failure) {
      readable.destroy();
      throw failure.reason;
    }
    const mapped = readable.getMappedRange(0, readBytes);
    let offset = 0;
    for (const readback of recorder.readbacks) {
      readback.contents = mapped.slice(offset, (offset += readback.source.bytes));
    }
    readable.unmap();
    this.idleReadables.push(readable);
    if (this.idleReadables.length > MAX_IDLE_READABLES) this.idleReadables.shift()?.destroy();
    if (stageTimes) await timer?.addTo(stageTimes);
  }

  private getArgsBuffer(bytes: number): GPUBuffer {
    if (this.args && this.args.size >= bytes) return this.args;
    this.args?.destroy();
    this.args = this.createBuffer('arguments', bytes, GPUBufferUsage.UNIFORM);
    return this.args;
  }

  private takeReadable(bytes: number): GPUBuffer {
    const index = this.idleReadables.findIndex((buffer) => buffer.size >= bytes);
    if (index >= 0) return this.idleReadables.splice(index, 1)[0];
    return this.createBuffer('readback', bytes, GPUBufferUsage.MAP_READ);
  }

  private createBuffer(label: string, bytes: number, usage: number): GPUBuffer {
    const size = Math.min(
      this.limits.maxBufferSize,
      2 ** Math.ceil(Math.log2(Math.max(bytes, MIN_BUFFER_BYTES))),
    );
    return this.device.createBuffer({ label, size, usage: usage | GPUBufferUsage.COPY_DST });
  }
}
