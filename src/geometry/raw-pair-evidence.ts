// Tells from measured offsets whether a pair is raw, where its headers cannot. A processor's resampled
// secondary keeps its own orbit, so it has the same header as a raw image that was cropped to fit.
import { ZERO, subtractPairs, type AxisPair } from '../core/axes';
import { clamp } from '../core/math';
import { Status } from '../model/offset-field';
import type { PairInfo } from '../model/raster';
import type { RunRecord } from '../model/run-record';
import type { Terrain } from '../model/terrain';
import { windowCentre } from '../model/window-grid';
import { hasSameTiming, isBulkShift, isUndecidedPair } from './alignment';
import { createRangeDopplerModel, GroundPosition } from './range-doppler';

export interface MeasuredOffset {
  readonly centre: AxisPair;
  readonly offset: AxisPair;
}

/** Without terrain, the prediction is the segment between these heights, in metres. */
const HEIGHT_SPAN = [0, 5000];
/** A window supports zero, or its prediction, within this fraction of the distance between the two. */
const MAX_RELATIVE_DISTANCE = 1 / 3;
/** Smaller predictions are within the noise of a window. */
const MIN_PREDICTION_PX = 0.1;
/** Moving ground crosses any small prediction in some windows. */
const MIN_SUPPORT_FRACTION = 0.1;
const MAX_SAMPLE_COUNT = 256;

/** The geometric offset of a pixel on `terrain`, or at a height where that has none. NaN if unsolved. */
export function createOffsetPredictor({ reference, secondary }: PairInfo, terrain?: Terrain) {
  const [first, second] = [reference.radar!, secondary.radar!].map(createRangeDopplerModel);
  return (centre: AxisPair, height = 0): AxisPair => {
    const [ground, pixel] = [new GroundPosition(), { azimuth: NaN, range: NaN }];
    if (!terrain || !first.locateOnTerrain(centre.azimuth, centre.range, terrain, ground))
      first.locateAtHeight(centre.azimuth, centre.range, height, ground);
    second.project(ground, pixel);
    return subtractPairs(pixel, centre);
  };
}

function computeSegmentDistance(point: AxisPair, [from, to]: readonly AxisPair[]): number {
  const [along, apart] = [to, point].map((end) => subtractPairs(end, from));
  const project = (vector: AxisPair) => vector.azimuth * along.azimuth + vector.range * along.range;
  const fraction = clamp(project(apart) / project(along) || 0, 0, 1);
  return Math.hypot(apart.azimuth - fraction * along.azimuth, apart.range - fraction * along.range);
}

/** Whether more of `measured` lie at their geometric offsets than at zero. */
export function hasGeometricOffsets(
  infos: PairInfo,
  measured: readonly MeasuredOffset[],
  terrain?: Terrain,
): boolean {
  const predict = createOffsetPredictor(infos, terrain);
  let [rawCount, coregisteredCount] = [0, 0];
  for (const { centre, offset } of measured) {
    const segment = HEIGHT_SPAN.map((height) => predict(centre, height));
    const distance = computeSegmentDistance(ZERO, segment);
    const tolerance = MAX_RELATIVE_DISTANCE * Math.max(distance, MIN_PREDICTION_PX);
    if (Math.hypot(offset.azimuth, offset.range) < tolerance) coregisteredCount++;
    else if (distance > MIN_PREDICTION_PX && computeSegmentDistance(offset, segment) < tolerance)
      rawCount++;
  }
  if (Math.max(rawCount, coregisteredCount) > MIN_SUPPORT_FRACTION * measured.length)
    return rawCount > coregisteredCount;
  // GAMMA moves the timing and range of a resampled image until they predict about zero.
  const { height, width } = infos.reference;
  return !hasSameTiming(infos) && isBulkShift(predict({ azimuth: height / 2, range: width / 2 }));
}

/** Whether `run` took a pair as coregistered whose offsets show that it is raw. */
export function hasUncorrectedGeometry(run: RunRecord): boolean {
  if (run.geometric || !isUndecidedPair(run)) return false;
  const { status, azimuth, range } = run.results;
  const measured: MeasuredOffset[] = [];
  // A fractional stride does not fall on a few columns.
  const stride = Math.max(1, status.length / MAX_SAMPLE_COUNT + 1 / Math.PI);
  for (let position = 0; position < status.length; position += stride) {
    let index = Math.floor(position);
    while (status[index] !== Status.ok && index + 1 < Math.floor(position + stride)) index++;
    if (status[index] !== Status.ok) continue;
    const offset = { azimuth: azimuth[index], range: range[index] };
    measured.push({ centre: windowCentre(run.layout, index), offset });
  }
  return measured.length > 0 && hasGeometricOffsets(run, measured);
}
