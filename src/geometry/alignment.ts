// Checks that the two images of a pair are sampled alike, and computes their coordinate shift.

import { AXES, mapAxes, ZERO, roundPair, type Axis, type AxisPair } from '../core/axes';
import { InputError } from '../core/errors';
import { getBounds, getSize, type PairInfo, type RasterInfo } from '../model/raster';
import { MILLISECONDS_PER_DAY } from '../model/acquisition-time';
import { intersectRects, createRect, type Rect } from '../core/rect';
import { parseEpsgCode } from './crs';
import { RADIANS_PER_DEGREE } from './ellipsoid';
import { mapVectorToPixels } from './geotransform';
import { checkSameTrack } from './same-track';

/**
 * Rounding in headers, orbit height and pulse repetition frequency change a spacing by up to about
 * 1.5% between the images of one mode. Different modes differ by far more.
 */
const MAX_RELATIVE_SPACING_DIFFERENCE = 0.02;

function getSpacing(info: RasterInfo, axis: Axis): number | undefined {
  return info.spacingMetres?.[axis] ?? (axis === 'range' ? info.rangeSpacingMetres : undefined);
}

/** NaN if the spacing or the incidence is unknown. */
function computeGroundRangeSpacing(info: RasterInfo): number {
  const incidence = (info.incidenceDegrees ?? NaN) * RADIANS_PER_DEGREE;
  return (getSpacing(info, 'range') ?? NaN) / Math.sin(incidence);
}

function isWithinTolerance(first: number, second: number): boolean {
  return Math.abs(first - second) <= MAX_RELATIVE_SPACING_DIFFERENCE * Math.max(first, second);
}

function listSamplingDifferences({ reference, secondary }: PairInfo): string[] {
  if ([reference, secondary].some(({ geolocation }) => geolocation?.kind === 'transform'))
    return [];
  // Ground-range products of one spacing have different slant spacings at different incidences.
  const hasEqualGroundRange = isWithinTolerance(
    computeGroundRangeSpacing(reference),
    computeGroundRangeSpacing(secondary),
  );
  return AXES.flatMap((axis) => {
    const [first, second] = [getSpacing(reference, axis), getSpacing(secondary, axis)];
    if (!first || !second || isWithinTolerance(first, second)) return [];
    if (axis === 'range' && hasEqualGroundRange) return [];
    const [firstText, secondText] = [first, second].map((value) => Number(value.toPrecision(4)));
    return `the ${axis} spacing is ${firstText} m in ${reference.name} and ${secondText} m in ${secondary.name}`;
  });
}

export function hasEqualSampling(infos: PairInfo): boolean {
  return listSamplingDifferences(infos).length === 0;
}

/** Whether the headers show that each image is on its own radar grid, so that their orbits relate them. */
export function isRawPair(infos: PairInfo): boolean {
  const { reference, secondary } = infos;
  if (!reference.radar || !secondary.radar) return false;
  if (reference.acquisition && secondary.acquisition) return true;
  return (
    reference.height !== secondary.height ||
    reference.width !== secondary.width ||
    !hasEqualSampling(infos)
  );
}

/** Whether only measured offsets tell if a pair is raw: it has two orbits, and one size and sampling. */
export function isUndecidedPair(infos: PairInfo): boolean {
  const [first, second] = [infos.reference.radar?.orbit, infos.secondary.radar?.orbit];
  if (!first || !second || isRawPair(infos)) return false;
  // The bands of a SNAP stack share the reference's metadata.
  return JSON.stringify(first.stateVectors) !== JSON.stringify(second.stateVectors);
}

/** Whether the secondary starts at the reference's time of day and slant range, as no raw image does. */
export function hasSameTiming({ reference, secondary }: PairInfo): boolean {
  const [first, second] = [reference, secondary].map(({ radar }) => ({
    azimuth: (radar!.orbit.epochMs % MILLISECONDS_PER_DAY) / 1000 + radar!.firstLineSeconds,
    range: radar!.nearRangeMetres,
  }));
  const { lineIntervalSeconds: azimuth, rangeSpacingMetres: range } = reference.radar!;
  return AXES.every(
    (axis) => Math.abs((first[axis] - second[axis]) / { azimuth, range }[axis]) < MAX_DRIFT_PX,
  );
}

/**
 * Throws if a raw pair is from different tracks, or if the pixel spacings of any other pair differ.
 * `computeCoordinateShift` compares two geocoded images.
 */
export function checkPairSampling(reference: RasterInfo, secondary: RasterInfo): void {
  if (isRawPair({ reference, secondary })) return checkSameTrack({ reference, secondary });
  const differences = listSamplingDifferences({ reference, secondary });
  if (differences.length === 0) return;
  throw new InputError(
    `The images are sampled differently: ${differences.join('; ')}. ` +
      'Without the orbits of both, the secondary cannot be resampled. Resample it onto the grid of the reference, or use two images of one mode.',
  );
}

/** Spacings are equal if they diverge by less than this over the whole reference. */
const MAX_DRIFT_PX = 0.01;

/** The part of the reference that is in the secondary when moved by `shift`. */
function computeOverlap(
  reference: RasterInfo,
  secondary: RasterInfo,
  shift: AxisPair,
): Rect | undefined {
  const origin = roundPair(mapAxes((axis) => -shift[axis]));
  return intersectRects(getBounds(reference), createRect(origin, getSize(secondary)));
}

/**
 * The offset that stable ground has between two geocoded images, only because their extents differ.
 * Zero for any other pair. Throws if they are sampled differently or coordinates cannot align them.
 */
export function computeCoordinateShift(reference: RasterInfo, secondary: RasterInfo): AxisPair {
  checkPairSampling(reference, secondary);
  const [first, second] = [reference.geolocation, secondary.geolocation];
  if (first?.kind !== 'transform' || second?.kind !== 'transform') return ZERO;
  const remedy = `Resample ${secondary.name} onto the grid of ${reference.name}, for instance with gdalwarp.`;
  if ((parseEpsgCode(first.crs) ?? first.crs) !== (parseEpsgCode(second.crs) ?? second.crs)) {
    throw new InputError(
      `${reference.name} and ${secondary.name} are in different coordinate systems ` +
        `(${first.crs.slice(0, 60)} and ${second.crs.slice(0, 60)}), so their pixels do not match. ${remedy}`,
    );
  }
  const [x, xPerColumn, xPerRow, y, yPerColumn, yPerRow] = first.transform;
  const toPixels = (dx: number, dy: number) => mapVectorToPixels(first, dx, dy);
  const other = second.transform;
  const drifts = [
    toPixels((other[1] - xPerColumn) * reference.width, (other[4] - yPerColumn) * reference.width),
    toPixels((other[2] - xPerRow) * reference.height, (other[5] - yPerRow) * reference.height),
  ];
  if (drifts.some((drift) => AXES.some((axis) => !(Math.abs(drift[axis]) < MAX_DRIFT_PX)))) {
    throw new InputError(
      `${reference.name} has pixels of ${xPerColumn} × ${yPerRow} and ${secondary.name} of ` +
        `${other[1]} × ${other[5]}. With a different spacing or rotation their windows cover different ground. ${remedy}`,
    );
  }
  const shift = toPixels(x - other[0], y - other[3]);
  if (!computeOverlap(reference, secondary, shift)) {
    throw new InputError(
      `${reference.name} and ${secondary.name} do not overlap, according to their coordinates. Choose two images of the same area.`,
    );
  }
  return shift;
}

/** Coregistered pairs differ by less than this, and any usual search covers it. */
const MIN_BULK_SHIFT_PX = 5;

export function isBulkShift(shift: AxisPair): boolean {
  return AXES.some((axis) => Math.round(Math.abs(shift[axis])) >= MIN_BULK_SHIFT_PX);
}
