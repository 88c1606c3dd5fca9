// The units of offsets, and the metadata that each requires.

import { formatList } from '../core/format';
import { pair, mapAxes, type AxisPair } from '../core/axes';
import type { RunRecord } from '../model/run-record';
import { getSize, type RasterInfo } from '../model/raster';
import { isRawPair } from './alignment';
import { computeDistanceMetres, RADIANS_PER_DEGREE } from './ellipsoid';
import { createLookupGridModel } from './sensor-model';
import { computeTimeInterval } from './time-interval';
import type { UnitName } from '../model/unit-choice';

interface Unit {
  readonly label: string;
  readonly symbol: string;
  /** For a velocity: how many of the unit one metre a day is. */
  readonly perMetrePerDay?: number;
}

export const UNITS: Readonly<Record<UnitName, Unit>> = {
  px: { label: 'Pixels', symbol: 'px' },
  'slant-m': { label: 'Slant metres', symbol: 'm' },
  'ground-m': { label: 'Ground metres', symbol: 'm' },
  'm/day': { label: 'Metres per day', symbol: 'm/day', perMetrePerDay: 1 },
  'km/day': { label: 'Kilometres per day', symbol: 'km/day', perMetrePerDay: 0.001 },
  'm/yr': { label: 'Metres per year', symbol: 'm/yr', perMetrePerDay: 365.25 },
};

export function isGroundUnit(unit: UnitName): boolean {
  return unit !== 'px' && unit !== 'slant-m';
}

export type Scene = Pick<RunRecord, 'reference' | 'secondary'>;

export function isGeocoded({ geolocation }: RasterInfo): boolean {
  return geolocation?.kind === 'transform';
}

/** Negative if the secondary is the earlier image, so that a velocity keeps its direction. */
export function computeIntervalDays(scene: Scene): number | undefined {
  const interval = computeTimeInterval(scene);
  return interval?.isAmbiguous ? undefined : interval?.days;
}

/** How many of `unit` a displacement of one metre is. */
export function computeRate(scene: Scene, unit: UnitName): number {
  const { perMetrePerDay } = UNITS[unit];
  return perMetrePerDay ? perMetrePerDay / (computeIntervalDays(scene) ?? NaN) : 1;
}

/**
 * The mean size of a pixel on the ground, for aspect ratios and scale bars. It falls back to a
 * geolocation grid, which includes terrain, so measurements use `computeKnownGroundSpacing`.
 */
export function computeGroundSpacing(info: RasterInfo): AxisPair | undefined {
  const { spacingMetres, incidenceDegrees, geolocation } = info;
  if (geolocation?.kind !== 'transform' && spacingMetres && incidenceDegrees) {
    const sine = Math.sin(incidenceDegrees * RADIANS_PER_DEGREE);
    return pair(spacingMetres.azimuth, spacingMetres.range / sine);
  }
  if (!geolocation) return undefined;
  if (geolocation.kind === 'transform') return geolocation.groundSpacingMetres;
  const { toLatLon } = createLookupGridModel(geolocation);
  const size = getSize(info);
  const centre = mapAxes((axis) => size[axis] / 2);
  const spacing = mapAxes(
    (axis) =>
      computeDistanceMetres(
        toLatLon({ ...centre, [axis]: 0 }),
        toLatLon({ ...centre, [axis]: size[axis] }),
      ) / size[axis],
  );
  return spacing.azimuth > 0 && spacing.range > 0 ? spacing : undefined;
}

/** The ground spacing from a geotransform, or from a spacing and an incidence. Never an estimate. */
export function computeKnownGroundSpacing(info: RasterInfo): AxisPair | undefined {
  const isKnown = isGeocoded(info) || (info.spacingMetres && info.incidenceDegrees);
  return isKnown ? computeGroundSpacing(info) : undefined;
}

export const MEAN_EARTH_RADIUS = 6_371_000;

/** The ground range spacing at `column` over that at the middle column, on a spherical Earth. */
export function computeGroundRangeRatio(info: RasterInfo, column: number): number {
  const { centreRangeMetres: centre = NaN, incidenceDegrees = NaN, spacingMetres, width } = info;
  const incidence = incidenceDegrees * RADIANS_PER_DEGREE;
  const range = centre + (column - (width - 1) / 2) * (spacingMetres?.range ?? NaN);
  const cosine =
    (centre * Math.cos(incidence) + (centre ** 2 - range ** 2) / (2 * MEAN_EARTH_RADIUS)) / range;
  return Math.sin(incidence) / Math.sqrt(1 - cosine ** 2);
}

/** Why a raw pair that no terrain has corrected has only pixels. Undefined for any other pair. */
export function describeMissingTerrain(scene: Scene, isRaw = isRawPair(scene)): string | undefined {
  if (!isRaw) return undefined;
  return (
    'Offsets between raw products include their baseline and the terrain, so metres and velocities ' +
    'need a run with a DEM, or with one height for a flat scene.'
  );
}

/** Names the metadata that `unit` needs and `scene` lacks. Undefined if `unit` is available. */
export function validateUnit(scene: Scene, unit: UnitName): string | undefined {
  const { reference } = scene;
  const { label, perMetrePerDay } = UNITS[unit];
  if (unit === 'px') return undefined;
  const isRadar = !isGeocoded(reference);
  if (unit === 'slant-m' && !isRadar)
    return 'Geocoded images have no slant range. Use ground metres.';
  const interval = perMetrePerDay ? computeTimeInterval(scene) : undefined;
  const needsMetadata = isRadar && !(reference.radar && isGroundUnit(unit));
  const lacksSpacing = needsMetadata && !reference.spacingMetres;
  const missing = [
    lacksSpacing && 'the reference’s pixel spacing',
    needsMetadata && unit !== 'slant-m' && !reference.incidenceDegrees && 'the incidence angle',
    perMetrePerDay && !interval && 'both dates',
  ].filter((what) => typeof what === 'string');
  if (missing.length > 0) {
    const problem = `${label} need ${formatList(missing)}, which the files do not give.`;
    const reason = lacksSpacing && reference.unknownSpacingReason;
    return reason ? `${problem} ${reason}` : problem;
  }
  if (interval?.days === 0) return `${label} need two different dates, or times of day.`;
  if (!interval?.isAmbiguous) return undefined;
  return (
    `${label} need the time of day of the ${interval.rolesWithoutTime.join(' and the ')}: the images may be ` +
    `from different tracks, so their interval of ${Math.abs(interval.days)} d is uncertain by up to a day.`
  );
}

/** `RasterInfo` holds slant range, from which users of it get the ground range back. */
export function computeSlantSpacing(
  ground: AxisPair | undefined,
  incidenceDegrees: number | undefined,
) {
  if (!ground || !incidenceDegrees) return undefined;
  return { ...ground, range: ground.range * Math.sin(incidenceDegrees * RADIANS_PER_DEGREE) };
}
