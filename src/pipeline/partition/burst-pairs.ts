// Pairs each burst of the reference with the burst of the secondary that sees the same ground, and
// builds the warp between the two. An image without bursts counts as one.
import { AXES, mapAxes, pair, type AxisPair } from '../../core/axes';
import { InputError } from '../../core/errors';
import type { Engine } from '../../engine/engine';
import { hasEqualSampling } from '../../geometry/alignment';
import { RADIANS_PER_DEGREE } from '../../geometry/ellipsoid';
import { createGeometricOffsets, type GeometricOffsets } from '../../geometry/geometric-offsets';
import { checkOrbit } from '../../geometry/orbit';
import {
  createRangeDopplerModel,
  GroundPosition,
  type RangeDopplerModel,
} from '../../geometry/range-doppler';
import { listBurstRasters, listBursts, type Burst } from '../../model/bursts';
import { getPairInfo, getSize, type ImagePair, type Raster } from '../../model/raster';
import { SAMPLE_TYPES } from '../../model/sample-type';
import { createConstantTerrain } from '../../model/terrain';
import type { CarrierModel, Warp } from '../../model/warp';
import { getMeasuredCarrier } from '../coregistration/carrier';
import { detectRawPair } from '../gross/detect-raw-pair';

export interface BurstPair {
  readonly images: ImagePair;
  readonly reference: Burst;
  readonly secondary: Burst;
  /** In the bursts' own pixels. Absent if the secondary is correlated as it is stored. */
  readonly warp?: Warp & GeometricOffsets;
  /** Narrows the reference's band to the secondary's, if that is sampled more coarsely. In a stack, resamples it onto the grid. */
  readonly referenceFilter?: Warp;
}

/** A burst recurs to within a few lines, and its neighbours lie most of its height away. */
const MAX_BURST_MISMATCH = 1 / 4;
const MAX_SCALE = 8;
/** Below this ratio of samplings, the whole band of the finer image is kept. */
const MIN_DECIMATION = 1.03;
const ELLIPSOID = createConstantTerrain(0);

/** The index of the burst whose middle is nearest to the ground in the middle of `burst`. */
function findSameBurst(
  burst: Burst,
  candidates: readonly Burst[],
  projectors: readonly RangeDopplerModel[],
): number {
  if (candidates.length === 1 && !candidates[0].radar.steeringDegreesPerSecond) return 0;
  const [ground, pixel] = [new GroundPosition(), { azimuth: NaN, range: NaN }];
  const { height, width } = burst.rect;
  createRangeDopplerModel(burst.radar).locateAtHeight(height / 2, width / 2, 0, ground);
  return candidates.findIndex(
    ({ rect }, index) =>
      projectors[index].project(ground, pixel) &&
      AXES.every((axis) => Math.abs(pixel[axis] / getSize(rect)[axis] - 0.5) < MAX_BURST_MISMATCH),
  );
}

export async function createCarrierModel(
  raster: Raster,
  { radar, rect }: Burst,
): Promise<CarrierModel> {
  const { wavelengthMetres, steeringDegreesPerSecond, lineIntervalSeconds } = radar;
  const model = { frequency: 0, centreRow: rect.height / 2, rates: [0, 0] } as const;
  if (!SAMPLE_TYPES[raster.info.sampleType].isComplex) return model;
  if (!steeringDegreesPerSecond || !wavelengthMetres) {
    // Sentinel-1 is steered to zero Doppler, and its zipped files are slow to seek in.
    return raster.info.acquisition?.swath ? model : await getMeasuredCarrier(raster);
  }
  const { locateAtHeight, getState } = createRangeDopplerModel(radar);
  const [ground, state] = [new GroundPosition(), new Float64Array(9)];
  // The Doppler rates of a target and of the steered beam combine into that of the focused burst.
  const computeRate = (column: number) => {
    locateAtHeight(model.centreRow, column, 0, ground);
    getState(model.centreRow, column, state);
    const look = [ground.x - state[0], ground.y - state[1], ground.z - state[2]];
    const speed = Math.hypot(...state.subarray(3, 6));
    const pull = look.reduce((sum, value, axis) => sum + value * state[6 + axis], 0);
    const targetRate = (2 * (speed ** 2 - pull)) / wavelengthMetres / Math.hypot(...look);
    const beamRate = (2 * speed * steeringDegreesPerSecond * RADIANS_PER_DEGREE) / wavelengthMetres;
    return ((targetRate * beamRate) / (targetRate + beamRate)) * lineIntervalSeconds ** 2;
  };
  return { ...model, rates: [computeRate(0), computeRate(rect.width)] };
}

/** Where the range band of `target` lies in that of `source`, in cycles per sample of `source`. */
function computeBandShift(source: Burst, target: Burst): number {
  const [from, to] = [source, target].map(({ radar }) => 1 / (radar.wavelengthMetres ?? NaN));
  const shift = 2 * source.radar.rangeSpacingMetres * (to - from);
  return Math.abs(shift) < 0.5 ? shift : 0;
}

/** The part of a `Warp` that filters `source` to the band that it shares with `target`. */
async function planFilter(raster: Raster, source: Burst, target: Burst, decimation: AxisPair) {
  return {
    decimation,
    bandShift: decimation.range > MIN_DECIMATION ? computeBandShift(source, target) : 0,
    carrier: await createCarrierModel(raster, source),
    valid: source.valid,
  };
}

async function addWarp(bursts: BurstPair, terrain = ELLIPSOID): Promise<BurstPair> {
  const { reference, secondary, images } = bursts;
  const offsets = createGeometricOffsets(
    reference.radar,
    secondary.radar,
    getSize(reference.rect),
    terrain,
  );
  const { scale } = offsets;
  const axis = AXES.find((each) => !(scale[each] <= MAX_SCALE && scale[each] >= 1 / MAX_SCALE));
  if (axis) {
    throw new InputError(
      `One pixel of ${images.reference.info.name} spans ${scale[axis].toFixed(2)} pixels of ${images.secondary.info.name} in ${axis}. ` +
        `Resampling covers ratios from 1/${MAX_SCALE} to ${MAX_SCALE}.`,
    );
  }
  const warp = { ...offsets, ...(await planFilter(images.secondary, secondary, reference, scale)) };
  const decimation = mapAxes((each) => 1 / scale[each]);
  if (AXES.every((each) => decimation[each] <= MIN_DECIMATION)) return { ...bursts, warp };
  const referenceFilter: Warp = {
    ...(await planFilter(images.reference, reference, secondary, decimation)),
    step: offsets.step,
    scale: pair(1),
    getNodes: (_row, _first, count) => new Float32Array(2 * count),
  };
  return { ...bursts, warp, referenceFilter };
}

export async function matchBursts(images: ImagePair, isWarped: boolean): Promise<BurstPair[]> {
  const { reference, secondary } = getPairInfo(images);
  for (const info of [reference, secondary]) checkOrbit(info.radar!, info);
  const candidates = listBursts(secondary);
  const projectors = candidates.map(({ radar }) => createRangeDopplerModel(radar));
  const pairs = listBursts(reference).flatMap((burst, index) => {
    const match = findSameBurst(burst, candidates, projectors);
    if (match < 0) return [];
    const rasters = {
      reference: listBurstRasters(images.reference)[index],
      secondary: listBurstRasters(images.secondary)[match],
    };
    return { images: rasters, reference: burst, secondary: candidates[match] };
  });
  if (pairs.length === 0) {
    throw new InputError(
      `${reference.name} and ${secondary.name} have no burst in common. Choose two products over the same ground.`,
    );
  }
  return isWarped ? Promise.all(pairs.map((bursts) => addWarp(bursts, images.terrain))) : pairs;
}

/** By secondary, so that each date of a stack keeps its warps onto the one grid. */
const latestMatches = new WeakMap<
  Raster,
  { images: ImagePair; radars: string; pairs: Promise<BurstPair[]> }
>();

/**
 * Undefined if the pair is correlated whole and as it is stored. Without terrain, images that are
 * sampled differently are still resampled, through the ellipsoid.
 */
export async function listBurstPairs(
  engine: Engine,
  images: ImagePair,
  signal?: AbortSignal,
): Promise<BurstPair[] | undefined> {
  const infos = getPairInfo(images);
  if (!(await detectRawPair(engine, images, signal))) return undefined;
  const isWarped = images.terrain !== undefined || !hasEqualSampling(infos);
  if (!isWarped && !infos.reference.radar?.joinedBursts) return undefined;
  // An orbit file changes the geometry of a raster, but not its identity.
  const radars = JSON.stringify([infos.reference.radar, infos.secondary.radar]);
  const latest = latestMatches.get(images.secondary);
  if (
    latest?.radars === radars &&
    latest.images.reference === images.reference &&
    latest.images.terrain === images.terrain
  )
    return latest.pairs;
  const pairs = matchBursts(images, isWarped);
  latestMatches.set(images.secondary, { images, radars, pairs });
  pairs.catch(() => latestMatches.delete(images.secondary));
  return pairs;
}
