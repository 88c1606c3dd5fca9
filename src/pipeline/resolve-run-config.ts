// The one policy for gross offsets that the user left open, shared by the web app, the CLI and
// the library. An explicit source, or a constant other than zero, is never replaced.
import { isZeroPair, type AxisPair } from '../core/axes';
import type { Engine } from '../engine/engine';
import { hasEqualSampling, isRawPair } from '../geometry/alignment';
import type { GrossSource } from '../model/gross-source';
import { getPairInfo, type ImagePair, type PairInfo } from '../model/raster';
import type { RunConfig } from '../model/run-config';
import { findBulkShift } from './gross/bulk-shift';
import { detectRawPair } from './gross/detect-raw-pair';

export interface ResolvedRunConfig extends RunConfig {
  readonly gross: GrossSource;
}

/** A stored bulk shift or prediction may be that of another pair, so it counts as unset. */
export function isUserSource(gross: GrossSource | undefined): gross is GrossSource {
  return gross !== undefined && gross.kind !== 'bulk' && gross.kind !== 'predicted';
}

/** The gross source for `config`, or undefined if it depends on the check for a bulk shift. */
export function selectGrossSource(
  { params, gross, terrain, prior }: RunConfig,
  infos: PairInfo,
  isRaw = isRawPair(infos),
): GrossSource | undefined {
  if (isUserSource(gross)) return gross;
  if (!isZeroPair(params.grossOffset)) return { kind: 'constant' };
  if (prior || (isRaw && (terrain || !hasEqualSampling(infos)))) return { kind: 'predicted' };
  // Two raw products are not coregistered, and their shift varies over the swath.
  return infos.reference.acquisition && infos.secondary.acquisition ? { kind: 'auto' } : undefined;
}

/** The gross source that the result of `findBulkShift` implies. */
export function createBulkSource(shift: AxisPair | undefined): GrossSource {
  return shift ? { kind: 'bulk', shift } : { kind: 'constant' };
}

/** Completes `config` for a pair. Resolving the result again changes nothing. */
export async function resolveRunConfig(
  engine: Engine,
  images: ImagePair,
  config: RunConfig,
  signal?: AbortSignal,
): Promise<ResolvedRunConfig> {
  const given = {
    ...config,
    ...(images.terrain && { terrain: images.terrain.choice }),
    ...(images.prior && { prior: images.prior.files }),
  };
  const gross =
    selectGrossSource(given, getPairInfo(images), await detectRawPair(engine, images, signal)) ??
    createBulkSource(await findBulkShift(engine, images, signal, config.mask));
  return { ...given, gross };
}
