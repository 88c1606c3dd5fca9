// Chooses the images that form a stack, and derives what its network plot and its run need.
import { InputError } from '../../core/errors';
import { computeCoordinateShift } from '../../geometry/alignment';
import { createRangeDopplerModel, GroundPosition } from '../../geometry/range-doppler';
import { computeCacheBudget } from '../../engine/sample-cache/memory-budget';
import { formatCompactDate } from '../../model/acquisition-time';
import type { RasterInfo } from '../../model/raster';
import { getBytesPerSample } from '../../model/sample-type';
import { listFinishedDates, MAX_STACK_DATES, type StackPair } from '../../model/stack';

export interface SelectedDates<Image> {
  /** By rising date. The windows lie on the grid of the first. */
  readonly images: Image[];
  readonly dates: string[];
  /** Each `reason` is a sentence that names the image. */
  readonly rejected: { readonly image: Image; readonly reason: string }[];
}

/** Why `other` cannot be measured on the grid of `first`. */
function describeMismatch(first: RasterInfo, other: RasterInfo): string | undefined {
  const tracks = [first, other].map(({ radar }) => radar?.track);
  if (tracks.every(Boolean) && tracks[0] !== tracks[1])
    return `${first.name} and ${other.name} are from different tracks (relative orbits ${tracks.join(' and ')}).`;
  try {
    computeCoordinateShift(first, other);
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

/** Keeps the largest set of images that share a track, with one image for each day. */
export function selectStackDates<Image extends { readonly info: RasterInfo }>(
  candidates: readonly Image[],
): SelectedDates<Image> {
  if (candidates.length > MAX_STACK_DATES)
    throw new InputError(
      `${candidates.length} images are over the limit of ${MAX_STACK_DATES} in a stack.`,
    );
  const getDay = ({ info }: Image) => formatCompactDate(info.date!);
  const dated = candidates
    .filter(({ info }) => info.date)
    .sort((a, b) => getDay(a).localeCompare(getDay(b)));
  const groups: Image[][] = [];
  for (const image of dated) {
    const group = groups.find(([first]) => !describeMismatch(first.info, image.info));
    if (group) group.push(image);
    else groups.push([image]);
  }
  const countDays = (group: Image[]) => new Set(group.map(getDay)).size;
  const [largest = []] = groups.sort((a, b) => countDays(b) - countDays(a));
  const images = largest.filter(
    (image, index) => index === 0 || getDay(image) !== getDay(largest[index - 1]),
  );
  const describeRejection = (image: Image) => {
    const { name, date } = image.info;
    if (!date) return `${name} has no date in its header or name. Put YYYYMMDD in its name.`;
    const twin = largest.includes(image) && images.find((each) => getDay(each) === getDay(image));
    if (twin) return `${name} repeats the date ${date.slice(0, 10)} of ${twin.info.name}.`;
    return describeMismatch(images[0].info, image.info) ?? `${name} covers other ground.`;
  };
  return {
    images,
    dates: images.map(({ info }) => info.date!),
    rejected: candidates
      .filter((image) => !images.includes(image))
      .map((image) => ({ image, reason: describeRejection(image) })),
  };
}

/** The perpendicular baseline of each image to the first, in metres. NaN without both orbits. */
export function computeBaselines(infos: readonly RasterInfo[]): number[] {
  const [{ radar, height, width }] = infos;
  const [ground, state, other] = [new GroundPosition(), new Float64Array(9), new Float64Array(9)];
  const model = radar && createRangeDopplerModel(radar);
  if (!model?.locateAtHeight(height / 2, width / 2, 0, ground)) return infos.map(() => NaN);
  model.getState(height / 2, width / 2, state);
  const [x, y, z] = [ground.x - state[0], ground.y - state[1], ground.z - state[2]];
  const [vx, vy, vz] = state.subarray(3);
  const normal = [y * vz - z * vy, z * vx - x * vz, x * vy - y * vx];
  const project = (getValue: (axis: number) => number) =>
    normal.reduce((sum, value, axis) => sum + value * getValue(axis), 0) / Math.hypot(...normal);
  const upward = Math.sign(project((axis) => state[axis]));
  return infos.map((info) => {
    const own = info.radar && createRangeDopplerModel(info.radar);
    const pixel = { azimuth: NaN, range: NaN };
    if (!own?.project(ground, pixel)) return NaN;
    own.getState(pixel.azimuth, pixel.range, other);
    return upward * project((axis) => other[axis] - state[axis]);
  });
}

/** The engine's memory budget at which the ordered `pairs` read each image once. */
export function computeStackBudget(
  infos: readonly RasterInfo[],
  pairs: readonly StackPair[],
  maxBudgetBytes = Infinity,
): number {
  const sizes = infos.map((info) => info.height * info.width * getBytesPerSample(info.sampleType));
  const resident = new Set<number>();
  let maxBytes = 0;
  listFinishedDates(pairs).forEach((finished, index) => {
    resident.add(pairs[index].reference).add(pairs[index].secondary);
    maxBytes = Math.max(
      maxBytes,
      resident.values().reduce((sum, date) => sum + sizes[date], 0),
    );
    for (const date of finished) resident.delete(date);
  });
  return Math.min(computeCacheBudget(maxBytes), maxBudgetBytes);
}
