import { GpuError, getErrorMessage } from '../core/errors';
import {
  getArgType,
  formatConstant,
  buildKernelBody,
  buildKernelHeader,
  parseStorageBindings,
  type Args,
  type Kernel,
} from './kernel';

export interface Pipeline {
  readonly pipeline: GPUComputePipeline;
  readonly layout: GPUBindGroupLayout;
  readonly bindings: ReadonlyMap<string, number>;
}

/** Enough for every variant of a long tuning session's recent sizes. */
const MAX_PIPELINES = 512;

/** Compiles each kernel variant once, off the calling thread. */
export class PipelineCache {
  private readonly pipelines = new Map<string, Promise<Pipeline>>();
  private readonly textIds = new Map<string, number>();

  constructor(private readonly device: GPUDevice) {}

  get(kernel: Kernel, args: Args): Promise<Pipeline> {
    const key = this.getKey(kernel, args);
    const pipeline =
      this.pipelines.get(key) ?? this.compile(kernel, buildKernelHeader(kernel, args));
    this.pipelines.delete(key);
    this.pipelines.set(key, pipeline);
    if (this.pipelines.size > MAX_PIPELINES) {
      const [leastRecent] = this.pipelines.keys();
      this.pipelines.delete(leastRecent);
    }
    return pipeline;
  }

  /** Called for every dispatch, so the source texts are interned as numbers. */
  private getKey({ sources, constants = {}, isCpu }: Kernel, args: Args): string {
    let key = isCpu ? 'cpu ' : '';
    for (const source of sources) key += `${this.getId(source)},`;
    for (const name in constants) {
      const value = constants[name];
      const text = formatConstant(value);
      key += ` ${name}=${Array.isArray(value) ? `#${this.getId(text)}` : text}`;
    }
    for (const name in args) key += ` ${name}:${getArgType(args[name])}`;
    return key;
  }

  private getId(text: string): number {
    const id = this.textIds.get(text) ?? this.textIds.size;
    this.textIds.set(text, id);
    return id;
  }

  private async compile(kernel: Kernel, header: string): Promise<Pipeline> {
    const { label } = kernel;
    const code = `${header}\n${buildKernelBody(kernel)}`;
    this.device.pushErrorScope('validation');
    const module = this.device.createShaderModule({ label, code });
    const syntaxError = this.device.popErrorScope();
    try {
      const pipeline = await this.device.createComputePipelineAsync({
        label,
        layout: 'auto',
        compute: { module, entryPoint: 'main' },
      });
      return {
        pipeline,
        layout: pipeline.getBindGroupLayout(0),
        bindings: parseStorageBindings(code),
      };
    } catch (cause) {
      const reason = (await syntaxError)?.message ?? getErrorMessage(cause);
      throw new GpuError(`The kernel "${label}" did not compile: ${reason}`, { cause });
    }
  }
}
