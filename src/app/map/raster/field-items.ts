import type { Texture } from '@luma.gl/core';
import { QualityFlag } from '../../../model/quality-flags';
import { pair } from '../../../core/axes';
import { intersectRects, snapOutward, type Rect } from '../../../core/rect';
import type { WindowGrid } from '../../../model/window-grid';
import type { TextureCache } from './texture-cache';
import {
  getCellBounds,
  cellsToBox,
  boxToCells,
  subtractBox,
  type Placement,
} from '../field-geometry';
import { createFlagMask, OFFSET_FLAGS, type Term, type Formula } from '../field-set';
import { COLOUR_TABLES, FLAG_COLOUR_TABLE } from '../colour-scale';
import type { RasterStyle, RasterDrawItem } from './raster-layer';
import type { LayerView } from '../layer-view';
import type { MapViewport } from '../viewport';

/** Below every device's texture size limit, and small enough to upload within a frame. */
const CHUNK_SIZE = 1024;

interface TextureEntry {
  readonly texture: Texture;
  values?: Term['values'];
  /** The chunk's rows that changed since the last upload; none if `first` is not below `end`. */
  first: number;
  end: number;
}

/** The textures of one block of cells. */
export class Chunk {
  readonly #entries = new Map<string, TextureEntry>();
  /** The number of pending cells in each row at the last update. */
  readonly #pending: Uint16Array;
  #flags?: Uint8Array;
  #version?: object;

  constructor(
    readonly cells: Rect,
    private readonly stride: number,
    private readonly textures: TextureCache,
  ) {
    this.#pending = new Uint16Array(cells.height);
  }

  /** Uploads the changed rows of `terms`. `version` changes whenever a run has written more cells. */
  update(version: object, flags: Uint8Array, terms: readonly Term[]): void {
    if (version !== this.#version) this.#invalidateChangedRows(flags);
    this.#version = version;
    for (const term of terms) this.#upload(term);
  }

  /** The textures may be stale if `update` was deferred to a later frame. */
  getTextures(terms: readonly Term[]): Texture[] | undefined {
    const textures = terms.flatMap(({ name }) => this.#entries.get(name)?.texture ?? []);
    return textures.length === terms.length ? textures : undefined;
  }

  destroy(): void {
    for (const { texture } of this.#entries.values()) texture.destroy();
  }

  #invalidateChangedRows(flags: Uint8Array): void {
    const { row, column, height, width } = this.cells;
    // A new flag array invalidates every row: the value arrays may have changed in place.
    if (flags !== this.#flags) this.#pending.fill(width + 1);
    this.#flags = flags;
    for (let line = 0; line < height; line++) {
      if (this.#pending[line] === 0) continue;
      const start = (row + line) * this.stride + column;
      const count = countPending(flags.subarray(start, start + width));
      if (count === this.#pending[line]) continue;
      this.#pending[line] = count;
      for (const entry of this.#entries.values()) {
        entry.first = Math.min(entry.first, line);
        entry.end = Math.max(entry.end, line + 1);
      }
    }
  }

  #upload({ name, values }: Term): void {
    const { row, column, height, width } = this.cells;
    const format = values instanceof Float32Array ? 'r32float' : 'r8unorm';
    const entry: TextureEntry = this.#entries.get(name) ?? {
      texture: this.textures.create({ format, width, height }),
      first: 0,
      end: 0,
    };
    this.#entries.set(name, entry);
    let { first, end } = entry.values === values ? entry : { first: 0, end: height };
    if (values instanceof Float32Array) {
      // The flags hide rows that are wholly pending, so their values need no upload yet.
      while (first < end && this.#pending[first] === width) first++;
      while (first < end && this.#pending[end - 1] === width) end--;
    }
    Object.assign(entry, { values, first: height, end: 0 });
    if (first >= end) return;
    entry.texture.writeData(values.subarray((row + first) * this.stride + column), {
      y: first,
      width,
      height: end - first,
      bytesPerRow: this.stride * values.BYTES_PER_ELEMENT,
    });
  }
}

function countPending(flags: Uint8Array): number {
  const first = flags.indexOf(QualityFlag.pending);
  if (first < 0) return 0;
  let count = 0;
  for (let index = first; index < flags.length; index++)
    if (flags[index] === QualityFlag.pending) count++;
  return count;
}

/** A grid's arrays on the GPU, in chunks that are made when they first come into view. */
export class FieldTextures {
  readonly #chunks = new Map<string, Chunk>();

  constructor(
    readonly grid: WindowGrid,
    private readonly textures: TextureCache,
  ) {}

  getChunks(cells: Rect): Chunk[] {
    const { row, column, height, width } = snapOutward(cells, pair(CHUNK_SIZE));
    const chunks: Chunk[] = [];
    for (let top = row; top < row + height; top += CHUNK_SIZE) {
      for (let left = column; left < column + width; left += CHUNK_SIZE) {
        const chunkRect = { row: top, column: left, height: CHUNK_SIZE, width: CHUNK_SIZE };
        const rect = intersectRects(chunkRect, getCellBounds(this.grid));
        if (!rect) continue;
        const key = `${top} ${left}`;
        const chunk =
          this.#chunks.get(key) ?? new Chunk(rect, this.grid.count.range, this.textures);
        this.#chunks.set(key, chunk);
        chunks.push(chunk);
      }
    }
    return chunks;
  }

  destroy(): void {
    for (const chunk of this.#chunks.values()) chunk.destroy();
  }
}

/** The upload time per frame. Further uploads are deferred to the next frame. */
const UPLOAD_BUDGET_MS = 8;
const FILLED = createFlagMask((flag) => flag === QualityFlag.filled);

/** Builds the draw items of result layers, and keeps their textures up to date. */
export class FieldItemBuilder {
  /** Whether this frame deferred an upload. */
  hasPendingUploads = false;
  readonly #gridTextures = new Map<Placement['role'], FieldTextures>();
  #uploadMs = 0;

  constructor(private readonly textures: TextureCache) {}

  /** Frees the textures of grids that have left the map. */
  startFrame(placements: readonly Placement[]): void {
    this.hasPendingUploads = false;
    this.#uploadMs = 0;
    for (const [role, gridTextures] of this.#gridTextures) {
      const layout = placements.find((placement) => placement.role === role)?.set.source.layout;
      if (layout === gridTextures.grid) continue;
      gridTextures.destroy();
      this.#gridTextures.delete(role);
    }
  }

  createItems(
    view: LayerView,
    formula: Formula,
    placement: Placement,
    viewport: MapViewport,
  ): RasterDrawItem[] {
    const { role, set, columns, hole } = placement;
    const { layout, flags } = set.source;
    const cells =
      layout.kind === 'grid' && viewport.visible && boxToCells(layout, viewport.visible);
    if (!cells) return [];
    const gridTextures = this.#gridTextures.get(role) ?? new FieldTextures(layout, this.textures);
    this.#gridTextures.set(role, gridTextures);
    const rasterStyle: RasterStyle = {
      ...formula,
      columns,
      opacity: view.style.opacity,
      colours: formula.mode === 'flag' ? FLAG_COLOUR_TABLE : COLOUR_TABLES[view.scale.table],
      domain: view.scale,
      hatchedFlags: formula.visibleFlags === OFFSET_FLAGS ? FILLED : 0,
    };
    const terms = [{ name: 'flags', values: flags }, ...formula.terms];
    return gridTextures.getChunks(cells).flatMap((chunk) => {
      this.#uploadWithinBudget(() => chunk.update(set, flags, terms));
      const textures = chunk.getTextures(terms);
      if (!textures) return [];
      const [flagTexture, first = flagTexture, second] = textures;
      const extent = cellsToBox(layout, chunk.cells);
      const item = {
        ...rasterStyle,
        mesh: viewport.projection.mesh,
        extent,
        flags: flagTexture,
        first,
        second,
      };
      return subtractBox(extent, hole).map((bounds) => ({ ...item, bounds }));
    });
  }

  #uploadWithinBudget(upload: () => void): void {
    if (this.#uploadMs > UPLOAD_BUDGET_MS) {
      this.hasPendingUploads = true;
      return;
    }
    const start = performance.now();
    upload();
    this.#uploadMs += performance.now() - start;
  }
}
