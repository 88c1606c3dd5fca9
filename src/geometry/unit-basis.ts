import type { AxisPair } from '../core/axes';
import { formatAcquisitionTime } from '../model/acquisition-time';
import type { RunRecord } from '../model/run-record';
import { describeIntervalAssumption } from './time-interval';
import {
  computeKnownGroundSpacing,
  computeIntervalDays,
  isGeocoded,
  validateUnit,
  type Scene,
} from './units';

/** The metadata from which metres and velocities are computed. An unknown value is undefined. */
interface UnitBasis {
  /** Set if each window has its own incidence. The scene's incidence and ground spacing are then unused. */
  readonly windowGeometry?: 'orbit' | 'geometry rasters';
  /** Ground azimuth and slant range. Undefined for geocoded images, which use their geotransform. */
  readonly spacingMetres?: AxisPair;
  readonly incidenceDegrees?: number;
  /** For geocoded images, at the centre of the image. */
  readonly groundSpacingMetres?: AxisPair;
  /** ISO 8601, without a time of day where that is unknown. */
  readonly referenceTime?: string;
  readonly secondaryTime?: string;
  readonly intervalDays?: number;
  readonly intervalAssumption?: string;
  /** Why ground metres, or else velocities, cannot be computed. */
  readonly withheld?: string;
}

export function computeUnitBasis(scene: Scene & Pick<RunRecord, 'ground'>): UnitBasis {
  const { reference, secondary, ground } = scene;
  const { spacingMetres, incidenceDegrees } = reference;
  const windowGeometry = reference.radar ? 'orbit' : ground?.incidence && 'geometry rasters';
  return {
    windowGeometry,
    ...(!isGeocoded(reference) && {
      spacingMetres,
      incidenceDegrees: windowGeometry ? undefined : incidenceDegrees,
    }),
    groundSpacingMetres: windowGeometry ? undefined : computeKnownGroundSpacing(reference),
    referenceTime: reference.date && formatAcquisitionTime(reference.date),
    secondaryTime: secondary.date && formatAcquisitionTime(secondary.date),
    intervalDays: computeIntervalDays(scene),
    intervalAssumption: describeIntervalAssumption(scene),
    withheld: validateUnit(scene, 'ground-m') ?? validateUnit(scene, 'm/day'),
  };
}

/** `basis` as scalars, keyed by the CSV column names. GeoTIFF uses the same names in upper case. */
export function flattenUnitBasis(basis: UnitBasis): Record<string, string | number | undefined> {
  return {
    azimuth_spacing_m: basis.groundSpacingMetres?.azimuth ?? basis.spacingMetres?.azimuth,
    slant_range_spacing_m: basis.spacingMetres?.range,
    ground_range_spacing_m: basis.groundSpacingMetres?.range,
    incidence_degrees: basis.incidenceDegrees,
    window_geometry: basis.windowGeometry,
    reference_time: basis.referenceTime,
    secondary_time: basis.secondaryTime,
    interval_days: basis.intervalDays,
    interval_assumption: basis.intervalAssumption,
  };
}
