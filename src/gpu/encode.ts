import type { BindGroupCache } from './bind-group-cache';
import { packArgs } from './kernel';
import type { Pipeline } from './pipeline-cache';
import { computeDispatchGrid, Scratch, type Binding, type Recorder } from './recorder';
import type { StageTimer } from './stage-timer';

/** WebGPU's default alignment of uniform offsets; it holds 31 arguments. */
export const ARGS_BYTES = 256;

export interface Resources {
  /** One for each step. */
  readonly pipelines: readonly Pipeline[];
  readonly scratch: ReadonlyMap<Scratch, GPUBuffer>;
  readonly args: GPUBuffer;
  readonly readable: GPUBuffer;
  readonly bindGroups: BindGroupCache;
  readonly timer?: StageTimer;
}

/** Sends a recording to the queue. Its readbacks are concatenated in `resources.readable`. */
export function submitRecording(device: GPUDevice, recorder: Recorder, resources: Resources): void {
  const { pipelines, timer } = resources;
  const bind = (binding: Binding): GPUBufferBinding =>
    binding instanceof Scratch
      ? { buffer: resources.scratch.get(binding)!, size: binding.bytes }
      : { buffer: binding };
  const args = new Int32Array((recorder.steps.length * ARGS_BYTES) / 4);
  const encoder = device.createCommandEncoder();
  let pass: GPUComputePassEncoder | undefined;

  for (const [index, step] of recorder.steps.entries()) {
    if (timer) {
      pass?.end();
      pass = undefined;
    }
    const { label } = step.kernel;
    const { pipeline, layout, bindings } = pipelines[index];
    const entries = Object.entries(step.buffers).map(([name, buffer]) => {
      const binding = bindings.get(name);
      if (binding === undefined) throw new Error(`The kernel "${label}" has no buffer "${name}".`);
      return { binding, resource: bind(buffer) };
    });
    if (step.args) {
      const offset = index * ARGS_BYTES;
      packArgs(step.args, args, offset / 4);
      entries.push({ binding: 0, resource: { buffer: resources.args, offset, size: ARGS_BYTES } });
    }
    pass ??= encoder.beginComputePass({
      timestampWrites: timer?.getTimestampWrites(label, step.work),
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, resources.bindGroups.get(label, layout, entries));
    const { indirect } = step;
    if (indirect) pass.dispatchWorkgroupsIndirect(bind(indirect.grids).buffer, 12 * indirect.index);
    else pass.dispatchWorkgroups(...computeDispatchGrid(step.groups));
  }
  pass?.end();
  timer?.resolve(encoder);

  let offset = 0;
  for (const { source } of recorder.readbacks) {
    encoder.copyBufferToBuffer(bind(source).buffer, 0, resources.readable, offset, source.bytes);
    offset += source.bytes;
  }
  device.queue.writeBuffer(resources.args, 0, args);
  for (const [data, scratch] of recorder.uploads) {
    device.queue.writeBuffer(
      bind(scratch).buffer,
      0,
      data.buffer,
      data.byteOffset,
      data.byteLength,
    );
  }
  device.queue.submit([encoder.finish()]);
}
