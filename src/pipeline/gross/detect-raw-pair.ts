import { pair, ZERO } from '../../core/axes';
import { createUniformNodes } from '../../core/interpolate';
import type { Engine } from '../../engine/engine';
import { hasSameTiming, isBulkShift, isRawPair, isUndecidedPair } from '../../geometry/alignment';
import { createOffsetPredictor, hasGeometricOffsets } from '../../geometry/raw-pair-evidence';
import { checkSameTrack } from '../../geometry/same-track';
import { getPairInfo, type ImagePair } from '../../model/raster';
import { NEAR_PROBE } from './consensus';
import { matchProbes } from './probe';
import { createFullResolutionLevel } from './pyramid';
import { memoizePerPair } from './shared-task';

const PROBES_PER_AXIS = 4;
const PROBE_SHAPE = { ...NEAR_PROBE, window: pair(NEAR_PROBE.window) };

/** Searches around zero and, where that does not cover it, around the geometric offset. */
const measureProbes = memoizePerPair(async (context) => {
  const infos = getPairInfo(context.images);
  const predict = createOffsetPredictor(infos);
  const [rows, columns] = [infos.reference.height, infos.reference.width].map((length) =>
    createUniformNodes(length / PROBES_PER_AXIS / 2, length / PROBES_PER_AXIS, PROBES_PER_AXIS),
  );
  const probes = rows
    .flatMap((row) => columns.map((column) => pair(row, column)))
    .flatMap((centre) =>
      [ZERO, ...[predict(centre)].filter(isBulkShift)].map((around) => ({ centre, around })),
    );
  const matches = await matchProbes(createFullResolutionLevel(context), probes, PROBE_SHAPE);
  return matches.flatMap((match, index) => (match ? { ...probes[index], ...match } : []));
});

/**
 * `isRawPair`, completed by a few matches where the headers cannot tell. Without terrain such a pair
 * is correlated as it is stored in either case, and `hasUncorrectedGeometry` judges the result.
 */
export async function detectRawPair(
  engine: Engine,
  images: ImagePair,
  signal?: AbortSignal,
): Promise<boolean> {
  const infos = getPairInfo(images);
  if (!images.terrain || !isUndecidedPair(infos) || hasSameTiming(infos)) return isRawPair(infos);
  const measured = (await measureProbes(engine, images, signal)) ?? [];
  const isRaw = hasGeometricOffsets(infos, measured, images.terrain);
  if (isRaw) checkSameTrack(infos);
  return isRaw;
}
