import { waitForAll } from '../../core/async';
import { pair } from '../../core/axes';
import { containsRect, expandRect, intersectRects, snapOutward, type Rect } from '../../core/rect';
import { withErrorScopes } from '../../gpu/errors';
import { getBounds, planFastestRead, type Raster, type SampleOrder } from '../../model/raster';
import type { MemoryBudget } from './memory-budget';
import { listPatches, formatRectKey, getStoredBytes, listStrips } from './page-layout';
import { Priority, Staging } from './staging';

/** A rectangle of samples on the GPU, as the file stores them. */
export interface Page {
  readonly rect: Rect;
  readonly order: SampleOrder;
  readonly buffer: GPUBuffer;
}

interface Entry extends Page {
  readonly raster: Raster;
  readonly isPatch: boolean;
  loaded: Promise<unknown>;
  isLoading: boolean;
  /** The priority of each lease that holds it. */
  readonly leasePriorities: number[];
  lastUse: number;
}

export interface PageRequest {
  readonly raster: Raster;
  readonly rect: Rect;
  /** Read just this rectangle, unless its whole strips are already there. */
  readonly asPatch: boolean;
}

/** Pages that cannot be evicted until released. They may be bound at once, and used when `ready`. */
export interface Lease {
  /** For each request, the pages that cover it. */
  readonly pages: readonly (readonly Page[])[];
  readonly ready: Promise<unknown>;
  release(): void;
}

/** A preview's patch is padded, so that its window can grow or move without a new read. */
const PATCH_SLACK = pair(32);
const PATCH_GRID = pair(128);
/** Up to this fraction of the cache, strips are evicted before patches. */
export const PATCH_FRACTION = 1 / 8;

/** Keeps images on the GPU within a budget, and streams them through it beyond. */
export class SampleCache {
  private readonly entries = new Map<Raster, Map<string, Entry>>();
  private readonly allocated = new Set<Entry>();
  private readonly staging: Staging;
  private clock = 0;
  /** When a preview last asked for samples, by `performance.now()`. */
  lastPreviewTime = -Infinity;

  constructor(
    private readonly device: GPUDevice,
    public budget: MemoryBudget,
    readsInFlight?: number,
  ) {
    this.staging = new Staging(device, readsInFlight);
  }

  get bytes(): number {
    return this.getPageBytes(() => true) + this.staging.bytes;
  }

  get isLoading(): boolean {
    return this.getPageBytes(({ isLoading }) => isLoading) > 0;
  }

  get bytesPerSecond(): number {
    return this.staging.bytesPerSecond;
  }

  get freeBytes(): number {
    return this.budget.cacheBytes - this.getPageBytes(() => true);
  }

  /** The bytes of a rectangle's strips that would have to be read. */
  countMissingBytes(raster: Raster, rect: Rect): number {
    return listStrips(raster.info, rect, this.budget.pageBytes)
      .filter((strip) => !this.entries.get(raster)?.has(formatRectKey(strip)))
      .reduce((sum, strip) => sum + getStoredBytes(raster.info, strip), 0);
  }

  /** The total size of all leases, including one more for `pageRequests`. */
  countLeasedBytes(pageRequests: readonly PageRequest[], priority: number): number {
    const keysByRaster = new Map<Raster, Set<string>>();
    let bytes = this.getPageBytes(({ leasePriorities }) => leasePriorities.length > 0);
    for (const pageRequest of pageRequests) {
      const { raster } = pageRequest;
      const keys = keysByRaster.get(raster) ?? new Set();
      keysByRaster.set(raster, keys);
      for (const rect of this.listPages(pageRequest, priority)) {
        if (keys.has(formatRectKey(rect)) || this.find(raster, rect)?.leasePriorities.length)
          continue;
        keys.add(formatRectKey(rect));
        bytes += getStoredBytes(raster.info, rect);
      }
    }
    return bytes;
  }

  lease(pageRequests: readonly PageRequest[], priority: number): Lease {
    if (priority === Priority.preview) this.lastPreviewTime = performance.now();
    const rasters = new Set(pageRequests.map(({ raster }) => raster));
    const retain = (entry: Entry) => (entry.leasePriorities.push(priority), entry);
    // Cached pages are retained first, or allocating the missing ones could evict them.
    const plans = pageRequests.map((pageRequest) => this.listPages(pageRequest, priority));
    const cached = plans.map((rects, index) =>
      rects
        .map((rect) => this.find(pageRequests[index].raster, rect))
        .map((entry) => entry && retain(entry)),
    );
    const pages = plans.map((rects, index) => {
      const { raster, asPatch } = pageRequests[index];
      return rects.map(
        (rect, pageIndex) =>
          cached[index][pageIndex] ??
          retain(this.find(raster, rect) ?? this.load(raster, rect, asPatch, rasters)),
      );
    });
    const ready = Promise.all(pages.flat().map(({ loaded }) => loaded));
    // A lease that is released early is never awaited.
    ready.catch(() => {});
    let entries = pages.flat();
    const release = () => {
      for (const entry of entries) {
        entry.leasePriorities.splice(entry.leasePriorities.indexOf(priority), 1);
        if (priority !== Priority.preload) entry.lastUse = ++this.clock;
        this.destroyIfOrphaned(entry);
      }
      entries = [];
    };
    return { pages, ready, release };
  }

  forget(raster: Raster): void {
    for (const entry of this.entries.get(raster)?.values() ?? []) this.remove(entry);
  }

  /** Evicts pages until the cache fits a new budget. */
  resize(budget: MemoryBudget): void {
    const hasSamePageSize = budget.pageBytes === this.budget.pageBytes;
    this.budget = budget;
    if (!hasSamePageSize) for (const raster of this.entries.keys()) this.forget(raster);
    this.staging.releaseIdle();
    this.evictToFit(0, new Set());
  }

  private getPageBytes(isCounted: (entry: Entry) => boolean): number {
    let bytes = 0;
    for (const entry of this.allocated)
      if (isCounted(entry)) bytes += getStoredBytes(entry.raster.info, entry.rect);
    return bytes;
  }

  private find(raster: Raster, rect: Rect): Entry | undefined {
    return this.entries.get(raster)?.get(formatRectKey(rect));
  }

  private listPages({ raster, rect, asPatch }: PageRequest, priority: number): Rect[] {
    const { info } = raster;
    const { pageBytes } = this.budget;
    const strips = listStrips(info, rect, pageBytes);
    if (!asPatch || strips.every((strip) => this.find(raster, strip))) return strips;
    const inside = intersectRects(rect, getBounds(info))!;
    const patch = [...(this.entries.get(raster)?.values() ?? [])].find((entry) =>
      containsRect(entry.rect, inside),
    );
    if (patch) return [patch.rect];
    const padded =
      priority === Priority.preview ? snapOutward(expandRect(rect, PATCH_SLACK), PATCH_GRID) : rect;
    return listPatches(info, padded, pageBytes);
  }

  private load(raster: Raster, rect: Rect, isPatch: boolean, inUse: ReadonlySet<Raster>): Entry {
    const bytes = getStoredBytes(raster.info, rect);
    const size = Math.ceil(bytes / 4) * 4;
    const reusableBuffer = this.evictToFit(size, inUse);
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
    const { value: buffer, checked: passed } = withErrorScopes(
      this.device,
      () => reusableBuffer ?? this.device.createBuffer({ label: 'page', size, usage }),
    );
    const stored = planFastestRead(raster.baseband ?? raster, rect);
    const entry: Entry = {
      raster,
      rect,
      order: stored.order,
      buffer,
      isPatch,
      leasePriorities: [],
      lastUse: 0,
      isLoading: true,
      loaded: passed,
    };
    this.allocated.add(entry);
    this.entries.set(
      raster,
      (this.entries.get(raster) ?? new Map<string, Entry>()).set(formatRectKey(rect), entry),
    );
    const uploaded = this.staging.upload({
      target: buffer,
      bytes,
      priority: () => Math.min(Priority.preload, ...entry.leasePriorities),
      isRequested: () => entry.leasePriorities.length > 0 || (this.remove(entry), false),
      fill: async (into) => raster.readEarly?.(rect, into) ?? stored.read(await into),
    });
    // A retry must not find the failed page while its read is still going.
    passed.catch(() => this.remove(entry));
    // A failed allocation comes first, since it is why the upload would fail too.
    entry.loaded = waitForAll([passed, uploaded])
      .catch((error: unknown) => {
        this.remove(entry);
        throw error;
      })
      .finally(() => {
        entry.isLoading = false;
        this.destroyIfOrphaned(entry);
      });
    return entry;
  }

  /** Evicts until `bytes` fit. Returns an evicted buffer of just that size, if there was one. */
  private evictToFit(bytes: number, inUse: ReadonlySet<Raster>): GPUBuffer | undefined {
    let reusableBuffer: GPUBuffer | undefined;
    for (let evicted; this.freeBytes < bytes && (evicted = this.findEvictionCandidate(inUse));) {
      if (!reusableBuffer && evicted.buffer.size === bytes) {
        reusableBuffer = evicted.buffer;
        this.allocated.delete(evicted);
      }
      this.remove(evicted);
    }
    return reusableBuffer;
  }

  /**
   * A run sweeps its images from top to bottom, so evicting the oldest strip would always hit the
   * one that the next run needs first. The newest is evicted instead, after other images and surplus patches.
   */
  private findEvictionCandidate(inUse: ReadonlySet<Raster>): Entry | undefined {
    const idle = [...this.allocated]
      .filter(({ leasePriorities, isLoading }) => leasePriorities.length === 0 && !isLoading)
      .sort((a, b) => a.lastUse - b.lastUse);
    const hasSurplusPatches =
      this.getPageBytes(({ isPatch }) => isPatch) > PATCH_FRACTION * this.budget.cacheBytes;
    return (
      idle.find(({ raster, isPatch }) => !inUse.has(raster) || (isPatch && hasSurplusPatches)) ??
      idle.findLast(({ isPatch }) => !isPatch) ??
      idle[0]
    );
  }

  private remove(entry: Entry): void {
    const pages = this.entries.get(entry.raster);
    if (this.find(entry.raster, entry.rect) === entry) pages?.delete(formatRectKey(entry.rect));
    if (pages?.size === 0) this.entries.delete(entry.raster);
    this.destroyIfOrphaned(entry);
  }

  private destroyIfOrphaned(entry: Entry): void {
    const isNeeded =
      entry.leasePriorities.length > 0 ||
      entry.isLoading ||
      this.find(entry.raster, entry.rect) === entry;
    if (!isNeeded && this.allocated.delete(entry)) entry.buffer.destroy();
  }
}
