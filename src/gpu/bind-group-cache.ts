export interface BufferEntry {
  readonly binding: number;
  readonly resource: GPUBufferBinding;
}

const MAX_BIND_GROUPS = 4096;

/** Creating a bind group dominates a dispatch's CPU cost, and the batches of a run reuse the same ones. */
export class BindGroupCache {
  private readonly groups = new Map<string, GPUBindGroup>();
  private readonly ids = new WeakMap<object, number>();
  private nextId = 0;

  constructor(private readonly device: GPUDevice) {}

  get(label: string, layout: GPUBindGroupLayout, entries: BufferEntry[]): GPUBindGroup {
    let key = `${this.getId(layout)}`;
    for (const { binding, resource } of entries) {
      key += ` ${binding},${this.getId(resource.buffer)},${resource.offset},${resource.size}`;
    }
    const group = this.groups.get(key) ?? this.device.createBindGroup({ label, layout, entries });
    if (this.groups.size > MAX_BIND_GROUPS) this.clear();
    this.groups.set(key, group);
    return group;
  }

  clear(): void {
    this.groups.clear();
  }

  private getId(resource: object): number {
    const id = this.ids.get(resource) ?? this.nextId++;
    this.ids.set(resource, id);
    return id;
  }
}
