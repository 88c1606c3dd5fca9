import { hasTimeOfDay, MILLISECONDS_PER_DAY } from '../model/acquisition-time';
import { IMAGE_ROLES, type ImageRole, type PairInfo, type RasterInfo } from '../model/raster';
import { SAMPLE_TYPES } from '../model/sample-type';

/** A missing time of day changes an interval by up to one day, which is 2% of this. */
const MIN_DAYS_WITHOUT_TIMES = 50;

/** Sentinel-1 and NISAR (6, 12), TerraSAR-X, ALOS-2, COSMO-SkyMed and SAOCOM, ERS and Envisat, ALOS. */
const REPEAT_CYCLE_DAYS = [6, 11, 14, 16, 35, 46];

interface TimeInterval {
  /** Negative if the secondary is the earlier image, so that a velocity keeps its direction. */
  readonly days: number;
  /** The images without a time of day. If there is one, `days` counts calendar days. */
  readonly rolesWithoutTime: readonly ImageRole[];
  /** Whether the missing times could change `days` by more than 2%. */
  readonly isAmbiguous: boolean;
}

/** Radar geometry and speckle both correlate only between passes of one track. */
function requiresOneTrack({ geolocation, sampleType }: RasterInfo): boolean {
  return geolocation?.kind !== 'transform' || SAMPLE_TYPES[sampleType].isComplex;
}

/** Undefined unless both images have a date. */
export function computeTimeInterval(images: PairInfo): TimeInterval | undefined {
  const [start, end] = IMAGE_ROLES.map(
    (role) => Date.parse(images[role].date ?? '') / MILLISECONDS_PER_DAY,
  );
  if (Number.isNaN(end - start)) return undefined;
  const rolesWithoutTime = IMAGE_ROLES.filter((role) => !hasTimeOfDay(images[role].date));
  if (rolesWithoutTime.length === 0)
    return { days: end - start, rolesWithoutTime, isAmbiguous: false };
  const days = Math.floor(end) - Math.floor(start);
  // The passes of one track recur at one time of day.
  const isOneTrack =
    IMAGE_ROLES.every((role) => requiresOneTrack(images[role])) ||
    REPEAT_CYCLE_DAYS.some((cycle) => days % cycle === 0);
  const isAmbiguous = days === 0 || (!isOneTrack && Math.abs(days) < MIN_DAYS_WITHOUT_TIMES);
  return { days, rolesWithoutTime, isAmbiguous };
}

/** States the assumption behind an interval in calendar days. Undefined for an exact interval. */
export function describeIntervalAssumption(images: PairInfo): string | undefined {
  const interval = computeTimeInterval(images);
  if (!interval || interval.isAmbiguous || interval.rolesWithoutTime.length === 0) return undefined;
  return (
    `The time of day of the ${interval.rolesWithoutTime.join(' and the ')} is unknown, ` +
    'so both images are assumed to have the same one.'
  );
}
