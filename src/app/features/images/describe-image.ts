import { formatSize } from '../../../core/format';
import { computeGroundSpacing, isGeocoded } from '../../../geometry/units';
import { formatAcquisitionTime } from '../../../model/acquisition-time';
import { getSize, type RasterInfo } from '../../../model/raster';

export function describeSize(info: RasterInfo): string {
  return formatSize(getSize(info));
}

export function describeType({ sampleType, byteOrder }: RasterInfo): string {
  return byteOrder === 'big' ? `${sampleType}, big-endian` : sampleType;
}

export function describeDate({ date }: RasterInfo): string {
  return date?.slice(0, 10) ?? 'no date';
}

/** The date, and the time of day in minutes where it is known. */
export function describeDateTime({ date }: RasterInfo): string {
  return date ? formatAcquisitionTime(date).replace(/T(\d\d:\d\d).*/, ' $1') : 'no date';
}

export function describeGeometry(info: RasterInfo): string {
  const { incidenceDegrees, geolocation } = info;
  const roundValue = (value: number) => Number(value.toPrecision(3));
  const spacing = isGeocoded(info) ? computeGroundSpacing(info) : info.spacingMetres;
  const parts = [
    spacing ? `${roundValue(spacing.azimuth)} × ${roundValue(spacing.range)} m` : 'no spacing',
    incidenceDegrees && `${roundValue(incidenceDegrees)}°`,
    geolocation && (isGeocoded(info) ? 'geocoded' : 'located'),
  ];
  return parts.filter(Boolean).join(' · ');
}
