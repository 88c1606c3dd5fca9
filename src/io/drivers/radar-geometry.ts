import { createSpacing } from '../datasets/geolocation';
import type { RasterInfo } from '../../model/raster';
import { computeSlantSpacing } from '../../geometry/units';

export type SpacingInfo = Pick<
  RasterInfo,
  'spacingMetres' | 'isGroundRange' | 'rangeSpacingMetres' | 'unknownSpacingReason'
>;

/** A sensor above a spherical Earth, in metres. */
export interface SensorPosition {
  readonly height: number;
  readonly earthRadius: number;
}

/** The incidence angle in degrees, or undefined if `slantRange` does not meet the visible surface. */
export function computeIncidence(
  { height, earthRadius }: SensorPosition,
  slantRange: number,
): number | undefined {
  const cosine =
    ((earthRadius + height) ** 2 - earthRadius ** 2 - slantRange ** 2) /
    (2 * earthRadius * slantRange);
  return cosine > 0 && cosine < 1 ? (Math.acos(cosine) * 180) / Math.PI : undefined;
}

/** The spacing of an image in slant range. `reason` explains an undefined `azimuth`. */
export function describeSlantSpacing(
  azimuth: number | undefined,
  range: number | undefined,
  reason: string,
): SpacingInfo {
  const spacingMetres = createSpacing(azimuth, range);
  if (spacingMetres) return { spacingMetres };
  return range ? { rangeSpacingMetres: Math.abs(range), unknownSpacingReason: reason } : {};
}

/** The spacing of an image in ground range, converted to the slant range that `RasterInfo` holds. */
export function describeGroundSpacing(
  headerName: string,
  groundSpacing: RasterInfo['spacingMetres'],
  incidenceDegrees: number | undefined,
): SpacingInfo {
  const spacingMetres = computeSlantSpacing(groundSpacing, incidenceDegrees);
  if (!groundSpacing) return {};
  if (spacingMetres) return { spacingMetres, isGroundRange: true };
  return {
    unknownSpacingReason: `${headerName} gives a ground range spacing but no incidence angle.`,
  };
}
