import { raceWithAbort } from '../../core/async';
import { getBounds, type ImagePair } from '../../model/raster';
import { listStrips } from '../sample-cache/page-layout';
import type { SampleCache } from '../sample-cache/sample-cache';
import { Priority } from '../sample-cache/staging';

/** Few enough to leave the readers free for the map and the preview. */
const READS_IN_FLIGHT = 4;
/** Copying strips takes the threads that a preview needs, so it pauses while the user is editing. */
const PREVIEW_IDLE_MS = 250;

async function waitForPreviewIdle(cache: SampleCache): Promise<void> {
  const getRemainingMs = () => cache.lastPreviewTime + PREVIEW_IDLE_MS - performance.now();
  while (getRemainingMs() > 0)
    await new Promise((resolve) => setTimeout(resolve, getRemainingMs()));
}

/** Fills the free part of the cache with both images, from the first line on. It evicts nothing. */
export async function preloadImages(
  cache: SampleCache,
  images: ImagePair,
  signal?: AbortSignal,
): Promise<void> {
  const { budget } = cache;
  const pageRequests = [images.reference, images.secondary]
    // A run reads a joined image burst by burst, and never these strips.
    .filter(({ info }) => !info.radar?.joinedBursts)
    .flatMap((raster) =>
      listStrips(raster.info, getBounds(raster.info), budget.pageBytes).map((rect) => ({
        raster,
        rect,
        asPatch: false,
      })),
    )
    .sort((a, b) => a.rect.row - b.rect.row)
    .values();
  const loadPages = async () => {
    for (const pageRequest of pageRequests) {
      await raceWithAbort(waitForPreviewIdle(cache), signal);
      if (cache.budget !== budget || cache.freeBytes < budget.pageBytes) return;
      const lease = cache.lease([pageRequest], Priority.preload);
      await raceWithAbort(lease.ready, signal).finally(() => lease.release());
    }
  };
  await Promise.all(Array.from({ length: READS_IN_FLIGHT }, loadPages));
}
