import { raceWithAbort } from '../../core/async';
import type { AxisPair } from '../../core/axes';
import type { Engine } from '../../engine/engine';
import { computeCoordinateShift } from '../../geometry/alignment';
import { getMaskedRaster } from '../../io/rasters/masked-raster';
import { rasterizeMask, type MaskPart } from '../../model/pixel-mask';
import { getSize, type ImagePair, type Raster } from '../../model/raster';
import type { SearchContext } from './probe';

/** Each edit cancels the preview and requests it again at once, so the abort is delayed. */
const GRACE_MS = 200;

/** A task that several callers await. It runs once, and is aborted when all of them have aborted. */
export class SharedTask<T> {
  #current?: { readonly value: Promise<T>; readonly controller: AbortController };
  #isDone = false;
  #waiting = 0;

  async getResult(work: (signal: AbortSignal) => Promise<T>, signal?: AbortSignal): Promise<T> {
    signal?.throwIfAborted();
    if (!this.#current) {
      const controller = new AbortController();
      this.#current = { controller, value: work(controller.signal) };
    }
    const current = this.#current;
    const forget = () => {
      if (this.#current === current) this.#current = undefined;
    };
    current.value.then(() => (this.#isDone = true), forget);
    this.#waiting++;
    try {
      return await raceWithAbort(current.value, signal);
    } finally {
      this.#waiting--;
      if (signal?.aborted) {
        setTimeout(() => {
          if (this.#waiting > 0 || this.#isDone) return;
          forget();
          current.controller.abort();
        }, GRACE_MS);
      }
    }
  }
}

/**
 * Runs `search`, whose result depends on the images and the mask alone, once for previews and runs
 * alike. `alignment` is the shift that the images' coordinates imply. Masked pixels are searched
 * only if the others give no result, as between dense specks.
 */
export function memoizePerPair<T>(
  search: (context: SearchContext, alignment: AxisPair) => Promise<T | undefined>,
) {
  type Tasks = WeakMap<Raster, Map<string, SharedTask<T | undefined>>>;
  const cache = new WeakMap<Raster, Tasks>();
  async function searchOnce(
    engine: Engine,
    images: ImagePair,
    signal?: AbortSignal,
    mask?: readonly MaskPart[],
  ): Promise<T | undefined> {
    const { secondary } = images;
    const { info } = images.reference;
    const alignment = computeCoordinateShift(info, secondary.info);
    const reference = mask?.length
      ? getMaskedRaster(images.reference, rasterizeMask(mask, getSize(info)))
      : images.reference;
    const isMasked = reference !== images.reference;
    const task = cache
      .getOrInsertComputed(reference, (): Tasks => new WeakMap())
      .getOrInsertComputed(secondary, () => new Map())
      .getOrInsertComputed(JSON.stringify(alignment), () => new SharedTask());
    const found = await task.getResult(
      (shared) =>
        search({ engine, images: { ...images, reference }, signal: shared }, alignment).finally(
          () => isMasked && engine.forget(reference),
        ),
      signal,
    );
    return found ?? (isMasked ? searchOnce(engine, images, signal) : undefined);
  }
  return searchOnce;
}
