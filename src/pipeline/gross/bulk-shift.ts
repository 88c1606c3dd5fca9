import {
  subtractPairs,
  computeArea,
  pair,
  mapAxes,
  roundPair,
  type AxisPair,
} from '../../core/axes';
import { readOverview } from '../../io/rasters/overview';
import { getBounds, type RasterInfo } from '../../model/raster';
import { getBytesPerSample } from '../../model/sample-type';
import { PARAM_TABLE } from '../../model/parameter-table';
import { computeCoordinateShift, isBulkShift } from '../../geometry/alignment';
import type { Level, SearchContext } from './probe';
import {
  createFullResolutionLevel,
  computeLooks,
  Pyramid,
  getMaxSize,
  withReducedImages,
} from './pyramid';
import { findConsensus, NEAR_PROBE } from './consensus';
import { memoizePerPair } from './shared-task';

const WIDE_PROBE = { window: 128, search: pair(PARAM_TABLE.search.max), rawOversampling: 1 };
/** One search spans a quarter of these. The larger costs ten times more and finds fainter matches. */
const REDUCED_SIZES = [256, 512];
/** What the quick check may read of each image in one stage. */
const FAST_READ_BYTES = 150e6;
const OVERVIEW_LOOKS = 16;

/** Searches a quarter of the reduced scene in each direction, then refines at full resolution. */
async function searchReducedLevel(context: SearchContext, level: Level, around: AxisPair) {
  const size = getMaxSize(level.images, Math.max);
  const search = mapAxes((axis) => 8 * Math.ceil((size[axis] / 4 + 2) / 8));
  const rough = await findConsensus(level, around, { ...WIDE_PROBE, search });
  if (!rough) return undefined;
  const radius = mapAxes((axis) =>
    Math.min(WIDE_PROBE.search[axis], Math.max(NEAR_PROBE.search[axis], level.looks[axis])),
  );
  return (
    (await findConsensus(createFullResolutionLevel(context), rough, {
      ...NEAR_PROBE,
      search: radius,
    })) ?? rough
  );
}

function estimateReadBytes(
  { width, height, block, sampleType }: RasterInfo,
  lines: number,
): number {
  return Math.min(height, lines * (block?.azimuth ?? 1)) * width * getBytesPerSample(sampleType);
}

/**
 * The shift of the scene as a whole between the images' own pixels, or nothing if they do not match.
 * Stages run in order of cost. Without a `pyramid`, no stage reads much of a large file.
 */
export async function searchBulkShift(
  context: SearchContext,
  pyramid?: Pyramid,
): Promise<AxisPair | undefined> {
  const { images, signal } = context;
  const rasters = [images.reference, images.secondary];
  const around = computeCoordinateShift(images.reference.info, images.secondary.info);
  const near = await findConsensus(createFullResolutionLevel(context), around, NEAR_PROBE);
  if (near) return near;

  const size = getMaxSize(images, Math.max);
  const [coarse, fine] = REDUCED_SIZES.map((side) =>
    mapAxes((axis) => computeLooks(size[axis], side)),
  );
  const onReduced = (level: Level) => searchReducedLevel(context, level, around);
  const onPyramid = async (levels: Pyramid) =>
    (await levels.withLevel(coarse, onReduced)) ??
    (computeArea(fine) < computeArea(coarse) ? levels.withLevel(fine, onReduced) : undefined);
  const isQuickToRead = (lines: number) =>
    rasters.every(({ info }) => estimateReadBytes(info, lines) <= FAST_READ_BYTES);
  if (isQuickToRead(Infinity)) return onPyramid(pyramid ?? new Pyramid(context));

  // The broad view goes first: in a small one, regular fields or streets match at a wrong period.
  if (isQuickToRead((size.azimuth / fine.azimuth) * Math.ceil(OVERVIEW_LOOKS / fine.range))) {
    const overviews = await Promise.all(
      rasters.map((raster) => readOverview(raster, getBounds(raster.info), fine, signal)),
    );
    const found = await withReducedImages(context, fine, overviews, onReduced);
    if (found) return found;
  }
  // Speckle with no texture matches only at full resolution, or once every sample is averaged.
  return (
    (await findConsensus(createFullResolutionLevel(context), around, WIDE_PROBE)) ??
    (pyramid && onPyramid(pyramid))
  );
}

const findSceneShift = memoizePerPair(async (context, alignment) => {
  const found = await searchBulkShift(context);
  return found && roundPair(subtractPairs(found, alignment));
});

/** A fast check for a shift of the whole scene, in whole pixels. Undefined if small or unknown. */
export async function findBulkShift(...args: Parameters<typeof findSceneShift>) {
  const shift = await findSceneShift(...args);
  return shift && isBulkShift(shift) ? shift : undefined;
}
