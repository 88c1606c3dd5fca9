// Measures a pair at the windows of a third image, the stack's grid. Raw products are both resampled
// onto that grid. Other images differ from it by a shift, by which the windows are moved.
import {
  addPairs,
  isZeroPair,
  AXES,
  mapAxes,
  ZERO,
  roundPair,
  type AxisPair,
} from '../../core/axes';
import { InputError } from '../../core/errors';
import type { Engine } from '../../engine/engine';
import type { RunOptions } from '../../engine/request';
import { computeCoordinateShift, isRawPair } from '../../geometry/alignment';
import { hasUncorrectedGeometry } from '../../geometry/raw-pair-evidence';
import { findWindowGround } from '../../geometry/locate-windows';
import { isGeocoded } from '../../geometry/units';
import { getPairInfo, type ImagePair, type Raster, type RasterInfo } from '../../model/raster';
import { planLayout, type RunConfig } from '../../model/run-config';
import type { RunRecord } from '../../model/run-record';
import type { WindowLayout } from '../../model/window-grid';
import { findBulkShift } from '../gross/bulk-shift';
import { detectRawPair } from '../gross/detect-raw-pair';
import { createPairMasks } from '../pair-masks';
import { assignWindows } from '../partition/assign-windows';
import { listBurstPairs } from '../partition/burst-pairs';
import { moveMasks } from '../partition/run-partition';
import { isUserSource, resolveRunConfig } from '../resolve-run-config';
import { correlatePlan, planWindows, type PairRun } from '../run-pair';

/** `grid` is the first date, with any terrain applied to its `info`. Masks, regions and points are in its pixels. */
export type StackPairImages = ImagePair & { readonly grid: Raster };

const MISSING_TERRAIN_MESSAGE =
  'A stack of raw products needs a DEM, or one height for a flat scene, to put every date on one grid.';

/** Throws if a stack of `grid` and `other` cannot be run with `config`. */
export function checkStackConfig(
  grid: RasterInfo,
  other: RasterInfo,
  { params, gross }: RunConfig,
  hasTerrain: boolean,
): void {
  if (!isRawPair({ reference: grid, secondary: other })) return;
  if (!hasTerrain) throw new InputError(MISSING_TERRAIN_MESSAGE);
  if (isUserSource(gross) || !isZeroPair(params.grossOffset))
    throw new InputError(
      'Each pair of raw products has its own geometric offsets, so a stack takes no gross offset. Use a prior velocity map or a wider search.',
    );
}

function moveLayout(layout: WindowLayout, shift: AxisPair): WindowLayout {
  const move = (position: AxisPair) => addPairs(position, shift);
  return layout.kind === 'grid'
    ? { ...layout, start: move(layout.start) }
    : { ...layout, origins: layout.origins.map(move) };
}

async function correlateResampled(
  engine: Engine,
  { grid, ...images }: StackPairImages,
  config: RunConfig,
  layout: WindowLayout,
  options: RunOptions,
): Promise<RunRecord> {
  const listPairs = async (secondary: Raster) =>
    (await listBurstPairs(engine, { reference: grid, secondary, terrain: images.terrain })) ?? [];
  const second = await listPairs(images.secondary);
  const first = images.reference === grid ? undefined : await listPairs(images.reference);
  const burstPairs = second.flatMap((bursts) => {
    if (!first) return bursts;
    const own = first.find((each) => each.images.reference === bursts.images.reference);
    if (!own) return [];
    const rasters = { ...bursts.images, reference: own.images.secondary };
    return { ...bursts, images: rasters, referenceFilter: own.warp };
  });
  if (burstPairs.length === 0)
    throw new InputError(
      `${images.reference.info.name} and ${images.secondary.info.name} have no burst of ${grid.info.name} in common.`,
    );
  // The prior needs the geometry of the grid and the dates of the pair.
  const reference = { ...grid, info: { ...grid.info, date: images.reference.info.date } };
  const plan = await planWindows(engine, { ...images, reference }, config, layout, {
    signal: options.signal,
    burstPairs,
  });
  const own = first && assignWindows(first, layout, { gross: ZERO, isTotal: false }).geometric;
  for (const axis of AXES)
    own?.[axis].forEach((value, index) => (plan.geometric![axis][index] -= value || 0));
  return correlatePlan(engine, images, plan, options);
}

async function correlateShifted(
  engine: Engine,
  { grid, ...images }: StackPairImages,
  config: RunConfig,
  layout: WindowLayout,
  options: RunOptions,
): Promise<RunRecord> {
  const { signal } = options;
  const { reference, secondary } = images;
  const isRegistered = reference === grid || isGeocoded(grid.info);
  const shift = roundPair(
    isRegistered
      ? computeCoordinateShift(grid.info, reference.info)
      : ((await findBulkShift(engine, { reference: grid, secondary: reference }, signal)) ?? ZERO),
  );
  const plan = await planWindows(engine, images, config, moveLayout(layout, shift), { signal });
  const alignment = roundPair(computeCoordinateShift(reference.info, secondary.info));
  const masks =
    plan.mask &&
    moveMasks(
      createPairMasks(plan.mask, grid.info, alignment),
      mapAxes((axis) => -shift[axis]),
      ZERO,
    );
  return correlatePlan(engine, images, { ...plan, masks }, options);
}

const latestGrounds = new WeakMap<
  Raster,
  { key: string; terrain: ImagePair['terrain']; ground: RunRecord['ground'] }
>();

/** The ground at the stack's windows. All of its pairs share the arrays. */
export async function findStackGround(
  { grid, terrain }: Pick<StackPairImages, 'grid' | 'terrain'>,
  layout: WindowLayout,
  signal?: AbortSignal,
): Promise<RunRecord['ground']> {
  const [key, latest] = [JSON.stringify(layout), latestGrounds.get(grid)];
  if (latest?.key === key && latest.terrain === terrain) return latest.ground;
  const images = { reference: grid, secondary: grid, terrain };
  const ground = await findWindowGround(images, layout, signal);
  latestGrounds.set(grid, { key, terrain, ground });
  return ground;
}

/**
 * Measures every window of `config` on the grid. The record's reference has the geometry of the grid,
 * with its own name and date. Pass the same rasters for every pair, so that each is read once.
 */
export async function runStackPair(
  engine: Engine,
  images: StackPairImages,
  given: RunConfig,
  options: RunOptions = {},
): Promise<PairRun> {
  const { grid, terrain } = images;
  const { reference, secondary } = getPairInfo(images);
  checkStackConfig(grid.info, secondary, given, terrain !== undefined);
  const layout = planLayout(given, grid.info);
  const config = await resolveRunConfig(engine, images, given, options.signal);
  const isOffGrid = (other: Raster) =>
    detectRawPair(engine, { reference: grid, secondary: other, terrain }, options.signal);
  const isRaw =
    (await isOffGrid(images.secondary)) &&
    (images.reference === grid || (await isOffGrid(images.reference)));
  const correlate = isRaw ? correlateResampled : correlateShifted;
  const record = await correlate(engine, images, config, layout, options);
  if (hasUncorrectedGeometry(record)) throw new InputError(MISSING_TERRAIN_MESSAGE);
  return {
    ...record,
    reference: { ...grid.info, name: reference.name, date: reference.date },
    layout,
    ground: await findStackGround(images, layout, options.signal),
    terrain: terrain?.choice,
    config,
  };
}
