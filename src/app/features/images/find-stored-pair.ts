// Finds the datasets that stored work was done on. Its positions are in their pixels, and they need
// not be a product's default: a swath as it is stored has other rows than the joined image.
import type { AppStore } from '../../store/app-store';
import { selectPairId } from '../../store/project';
import type { DiscoveredImage, ImageChoice } from './images';

/** The images among `found` of the selected pair, or else of the first stored pair that they hold. */
export async function findStoredPair(
  app: AppStore,
  found: readonly DiscoveredImage[],
  storedPairIds: readonly string[] = [],
): Promise<Required<ImageChoice> | undefined> {
  const selectedPairId = selectPairId(app);
  const fingerprints = new Map<DiscoveredImage, { contentId: string; fingerprint: string }>();
  async function findImage(acquisitionId: string, acceptsCopy: boolean) {
    for (const image of found) {
      const { name, height, width } = image.plan.info;
      if (!acquisitionId.startsWith(`${name},${height},${width},`)) continue;
      const probed =
        fingerprints.get(image) ??
        (await app.workers.callReader('probe', image, { priority: 'preview' }));
      fingerprints.set(image, probed);
      if (acquisitionId.startsWith(acceptsCopy ? probed.contentId : probed.fingerprint))
        return image;
    }
    return undefined;
  }
  for (const pairId of [selectedPairId, ...storedPairIds]) {
    const [reference, secondary] = await Promise.all(
      pairId.split('\n').map((id) => findImage(id, pairId === selectedPairId)),
    );
    if (reference && secondary) return { reference, secondary };
  }
  return undefined;
}
