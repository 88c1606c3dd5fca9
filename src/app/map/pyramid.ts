import { computeArea, type AxisPair } from '../../core/axes';
import type { Plane } from '../../core/plane';
import { intersectRects, type Rect } from '../../core/rect';
import { filterFinite } from '../../core/statistics';
import { getBounds, type RasterInfo } from '../../model/raster';
import { reportError, callReader, type ImageHandle } from './app-state';
import {
  computeBaseStep,
  selectStep,
  groupIntoStrips,
  TILE_SIZE,
  listTiles,
  type TileAddress,
} from './tile-grid';

/** 64 MB of values, beyond those in view. */
const MAX_CACHED_TILES = 256;
const SAMPLE_SIZE = 20_000;
const MAX_WORKER_FAILURES = 24;

export interface Tile extends TileAddress {
  readonly plane: Plane;
}

/** A tile and the part of it to draw. */
export interface TileRegion {
  readonly tile: Tile;
  readonly rect: Rect;
}

/** The overview tiles of one image: fetches those in view and keeps the most recently used. */
export class Pyramid {
  readonly id: number;
  readonly info: RasterInfo;
  /** Values of the base level, for the automatic contrast. It grows as strips load. */
  sample: Float64Array = new Float64Array();
  readonly #base: readonly TileAddress[];
  /** Least recently used first. */
  readonly #tiles = new Map<string, Tile>();
  readonly #loading = new Map<string, AbortController>();
  readonly #failed = new Set<string>();
  #requested: TileAddress[] = [];
  #isInUse = false;
  #workerFailureCount = 0;

  constructor(
    { id, info }: ImageHandle,
    private readonly onTiles: (isBase: boolean) => void,
  ) {
    this.id = id;
    this.info = info;
    this.#base = listTiles(info, getBounds(info), computeBaseStep(info));
  }

  get isLoading(): boolean {
    return this.#loading.size > 0;
  }

  /** Whether every tile of the base level has loaded or failed. */
  get hasBase(): boolean {
    return this.#base.every(({ key }) => this.#tiles.has(key) || this.#failed.has(key));
  }

  /** Requests the base level before the first frame. */
  prefetch(): void {
    if (this.#isInUse) return;
    this.#isInUse = true;
    this.flushRequests();
  }

  /** The regions to draw for `rect`, bottom first. Other levels substitute for missing tiles. */
  requestRegions(rect: Rect, pixelSize: AxisPair): TileRegion[] {
    const addresses = listTiles(this.info, rect, selectStep(this.info, pixelSize));
    this.#requested.push(...addresses);
    return addresses.flatMap((address) => {
      const tile = this.#tiles.get(address.key);
      return tile ? [{ tile, rect: tile.rect }] : this.#findFallbackRegions(address);
    });
  }

  /** Loads the tiles passed through `requestRegions` since the last call, and aborts other loads. */
  flushRequests(): void {
    this.#isInUse ||= this.#requested.length > 0;
    const requested = this.#isInUse ? [...this.#base, ...this.#requested] : [];
    this.#requested = [];
    const keys = new Set(requested.map(({ key }) => key));
    const needed = new Set([...keys].map((key) => this.#loading.get(key)));
    for (const [key, request] of this.#loading) {
      if (needed.has(request)) continue;
      request.abort();
      this.#loading.delete(key);
    }
    this.#evict(keys);
    const isMissing = ({ key }: TileAddress) =>
      keys.delete(key) &&
      !this.#tiles.has(key) &&
      !this.#loading.has(key) &&
      !this.#failed.has(key);
    const missing = requested.filter(isMissing);
    // Other levels wait for the base level.
    const loadable = this.hasBase ? missing : missing.filter((tile) => this.#base.includes(tile));
    for (const strip of groupIntoStrips(loadable)) void this.#load(strip);
  }

  close(): void {
    for (const request of this.#loading.values()) request.abort();
  }

  /** From the finest cached tile; NaN if there is none. */
  getValue(position: AxisPair): number {
    const [row, column] = [Math.round(position.azimuth), Math.round(position.range)];
    const pixel = { row, column, height: 1, width: 1 };
    const tile = this.#listTilesCoarsestFirst(
      (other) => intersectRects(other.rect, pixel) !== undefined,
    ).at(-1);
    if (!tile) return NaN;
    const tileRow = Math.floor((row - tile.rect.row) / tile.step.azimuth);
    const tileColumn = Math.floor((column - tile.rect.column) / tile.step.range);
    return tile.plane.values[tileRow * tile.plane.width + tileColumn];
  }

  #listTilesCoarsestFirst(predicate: (tile: Tile) => boolean): Tile[] {
    return [...this.#tiles.values()]
      .filter(predicate)
      .sort((a, b) => computeArea(b.step) - computeArea(a.step));
  }

  #findFallbackRegions(address: TileAddress): TileRegion[] {
    return this.#listTilesCoarsestFirst(
      ({ step }) => 4 * computeArea(step) >= computeArea(address.step),
    ).flatMap((tile) => {
      const rect = intersectRects(tile.rect, address.rect);
      return rect ? [{ tile, rect }] : [];
    });
  }

  #evict(retainedKeys: ReadonlySet<string>): void {
    for (const key of retainedKeys) {
      const tile = this.#tiles.get(key);
      if (tile && this.#tiles.delete(key)) this.#tiles.set(key, tile);
    }
    for (const key of this.#tiles.keys()) {
      if (this.#tiles.size <= retainedKeys.size + MAX_CACHED_TILES) break;
      this.#tiles.delete(key);
    }
  }

  async #load(strip: readonly TileAddress[]): Promise<void> {
    const [first, last] = [strip[0], strip[strip.length - 1]];
    const rect = { ...first.rect, width: last.rect.column + last.rect.width - first.rect.column };
    const request = new AbortController();
    for (const { key } of strip) this.#loading.set(key, request);
    try {
      const input = { imageId: this.id, rect, step: first.step, tileWidth: TILE_SIZE };
      const planes = await callReader('readOverviewTiles', input, { signal: request.signal });
      strip.forEach((address, index) =>
        this.#tiles.set(address.key, { ...address, plane: planes[index] }),
      );
    } catch (error) {
      if (request.signal.aborted) return;
      // A lost worker is replaced, so the tile is retried, up to `MAX_WORKER_FAILURES` times.
      const isWorkerLost = error instanceof Error && error.name === 'WorkerLostError';
      if (!isWorkerLost || ++this.#workerFailureCount > MAX_WORKER_FAILURES) {
        for (const { key } of strip) this.#failed.add(key);
        reportError(`Could not show ${this.info.name}`, error);
      }
    }
    for (const { key } of strip) if (this.#loading.get(key) === request) this.#loading.delete(key);
    const isBase = this.#base.includes(first);
    if (isBase) this.sample = this.#sampleBase();
    this.onTiles(isBase);
  }

  #sampleBase(): Float64Array {
    const countPerTile = Math.ceil(SAMPLE_SIZE / this.#base.length);
    const planes = this.#base.map(({ key }) => this.#tiles.get(key)?.plane.values ?? []);
    return Float64Array.from(planes.flatMap((values) => [...filterFinite(values, countPerTile)]));
  }
}
