import { GROUPS_PER_ROW, type Args, type Kernel } from './kernel';

/** Working memory that lasts for one recording. It starts with arbitrary contents. */
export class Scratch {
  constructor(
    readonly label: string,
    /** It grows if the scratch is recycled for something larger. */
    public bytes: number,
  ) {}
}

export type Binding = Scratch | GPUBuffer;

export interface Dispatch {
  readonly kernel: Kernel;
  readonly args?: Args;
  /** Storage buffers, by their names in the shader. */
  readonly buffers: Readonly<Record<string, Binding>>;
  /** A plain count may be rounded up: the shader takes `flatGroup(workgroup_id)` and checks it. */
  readonly groups: number | readonly [x: number, y: number, z?: number];
  /** Estimated time in multiply-adds; a byte moved to or from memory counts as `WORK_PER_BYTE`. */
  readonly work: number;
  /** Reads the workgroup counts from the `index`th three u32 of `grids`, which an earlier step may change. */
  readonly indirect?: { readonly grids: Scratch; readonly index: number };
}

export function computeDispatchGrid(groups: Dispatch['groups']): [x: number, y: number, z: number] {
  if (typeof groups !== 'number') return [groups[0], groups[1], groups[2] ?? 1];
  return [Math.min(groups, GROUPS_PER_ROW), Math.ceil(groups / GROUPS_PER_ROW), 1];
}

export const WORK_PER_BYTE = 12;

/** One SIMD vector of lavapipe, and two of SwiftShader. */
export const CPU_THREADS = 8;

/** The size of a workgroup that has barriers. On a CPU, each invocation pays for every barrier. */
export function chooseThreads({ isCpu }: Pick<Recorder, 'isCpu'>, gpuThreads: number): number {
  return isCpu ? CPU_THREADS : gpuThreads;
}

export type UploadData = Int32Array | Uint32Array | Float32Array;

/** A buffer's contents at the end of a recording. */
export class Readback {
  contents?: ArrayBuffer;

  constructor(readonly source: Scratch) {}

  get bytes(): ArrayBuffer {
    if (!this.contents)
      throw new Error(`"${this.source.label}" was read before its recording ran.`);
    return this.contents;
  }

  floats(): Float32Array {
    return new Float32Array(this.bytes);
  }
}

/** A much smaller request would keep a large scratch from a later one. */
const MAX_REUSE_RATIO = 4;

const alignSize = (bytes: number) => Math.max(1, Math.ceil(bytes / 16)) * 16;

/**
 * GPU work as plain data. Nothing is compiled or allocated until `Gpu.run`, so a planner can record
 * a batch just to learn what it would cost.
 */
export class Recorder {
  readonly steps: Dispatch[] = [];
  readonly scratches: Scratch[] = [];
  readonly uploads = new Map<UploadData, Scratch>();
  readonly readbacks: Readback[] = [];
  private readonly recycled: Scratch[] = [];

  /** With `isCpu`, stages shape their kernels for a software adapter. Either shape runs on any adapter. */
  constructor(readonly isCpu = false) {}

  /** Takes the recycled scratch that is closest in size, or else a new one. */
  scratch(label: string, bytes: number): Scratch {
    const ratios = this.recycled.map((each) => Math.max(each.bytes / bytes, bytes / each.bytes));
    const minRatio = Math.min(...ratios);
    if (minRatio > MAX_REUSE_RATIO) return this.reserve(label, bytes);
    const [scratch] = this.recycled.splice(ratios.indexOf(minRatio), 1);
    scratch.bytes = Math.max(scratch.bytes, alignSize(bytes));
    return scratch;
  }

  /** Lets later calls of `scratch` reuse memory that no later step or readback needs. */
  recycle(...scratches: Scratch[]): void {
    this.recycled.push(...scratches);
  }

  /** Scratch that holds `data` before the first step, allocated once per array. Not for bulk data. */
  upload(label: string, data: UploadData): Scratch {
    const scratch = this.uploads.get(data) ?? this.reserve(label, data.byteLength);
    this.uploads.set(data, scratch);
    return scratch;
  }

  dispatch(dispatch: Dispatch): void {
    this.steps.push(
      this.isCpu ? { ...dispatch, kernel: { ...dispatch.kernel, isCpu: true } } : dispatch,
    );
  }

  /** The result may be longer than the size asked of `scratch`. */
  read(source: Scratch): Readback {
    const readback = new Readback(source);
    this.readbacks.push(readback);
    return readback;
  }

  get totalBytes(): number {
    return this.scratches.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  get largestBytes(): number {
    return this.scratches.reduce((maxBytes, { bytes }) => Math.max(maxBytes, bytes), 0);
  }

  get work(): number {
    return this.steps.reduce((sum, step) => sum + step.work, 0);
  }

  private reserve(label: string, bytes: number): Scratch {
    const scratch = new Scratch(label, alignSize(bytes));
    this.scratches.push(scratch);
    return scratch;
  }
}
