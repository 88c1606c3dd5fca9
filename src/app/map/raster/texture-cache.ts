import type { Device, Texture, TextureProps } from '@luma.gl/core';
import type { Plane } from '../../../core/plane';
import type { CoarseGrid, WarpMesh } from '../mesh';
import { TABLE_LENGTH } from '../colour-scale';

/** Textures that the last frame did not use are kept up to this size. */
const MAX_UNUSED_BYTES = 96e6;
/** The minimum size charged for a texture, which also bounds their number. */
const MIN_BYTES = 2e5;

const NEAREST = { minFilter: 'nearest', magFilter: 'nearest' } as const;

/** Caches immutable data as textures, keyed by the identity of the object that holds it. */
export class TextureCache {
  /** Least recently used first. */
  readonly #entries = new Map<object, { texture: Texture; frame: number }>();
  #frame = 0;

  constructor(private readonly device: Device) {}

  /** A texture that the caller fills and destroys. */
  create(props: TextureProps): Texture {
    return this.device.createTexture({ sampler: NEAREST, ...props });
  }

  get(owner: object, getProps: () => TextureProps): Texture {
    const texture = this.#entries.get(owner)?.texture ?? this.create(getProps());
    this.#entries.delete(owner);
    this.#entries.set(owner, { texture, frame: this.#frame });
    return texture;
  }

  getColourTable(data: Uint8Array): Texture {
    return this.get(data, () => ({ format: 'rgba8unorm', width: TABLE_LENGTH, height: 1, data }));
  }

  getPlane(plane: Plane): Texture {
    const { width, height, values } = plane;
    return this.get(plane, () => ({ format: 'r32float', width, height, data: values }));
  }

  getCoarseGrid(grid: CoarseGrid): Texture {
    const { width, height, nodes } = grid;
    return this.get(grid, () => ({ format: 'rgba32float', width, height, data: nodes }));
  }

  getMesh(mesh: WarpMesh): Texture {
    return this.get(mesh, () => {
      const data = new Float32Array(2 * mesh.nodes.length);
      mesh.nodes.forEach(({ x, y }, index) => {
        data[2 * index] = x;
        data[2 * index + 1] = y;
      });
      return { format: 'rg32float', width: mesh.divisions + 1, height: mesh.divisions + 1, data };
    });
  }

  endFrame(): void {
    let unusedBytes = 0;
    for (const [owner, { texture, frame }] of [...this.#entries].reverse()) {
      if (frame === this.#frame) continue;
      unusedBytes += Math.max(MIN_BYTES, 4 * texture.width * texture.height);
      if (unusedBytes <= MAX_UNUSED_BYTES) continue;
      texture.destroy();
      this.#entries.delete(owner);
    }
    this.#frame++;
  }

  destroy(): void {
    for (const { texture } of this.#entries.values()) texture.destroy();
    this.#entries.clear();
  }
}
