import { clamp } from '../../../core/math';
import { computeExtent } from '../../../core/statistics';
import { wrapLongitude, RADIANS_PER_DEGREE, type LatLon } from '../../../geometry/ellipsoid';
import { containsPoint, sampleBox, type Box, type Point } from '../box';
import { listMultiples, floorToNiceStep } from '../colour-scale';
import type { StereographicProjection } from '../projection';

/** One segment per degree, within these limits. */
const SEGMENT_COUNTS = { min: 12, max: 96 };
export const MIN_PARALLEL_COUNT = 3;
const WIDE_STEPS = [30, 15, 10];

export interface GraticuleLine {
  readonly kind: keyof LatLon;
  readonly label: string;
  readonly points: readonly Point[];
}

export function formatDegrees(kind: keyof LatLon, degrees: number, decimals?: number): string {
  const value = kind === 'longitude' ? wrapLongitude(degrees, 0) : degrees;
  const size = Math.abs(value);
  const digits = decimals === undefined ? String(Number(size.toFixed(6))) : size.toFixed(decimals);
  const hemisphere = (kind === 'longitude' ? 'EW' : 'NS')[Number(value < 0)];
  return `${digits}°${size === 0 || size === 180 ? '' : hemisphere}`;
}

function selectDegreeStep(limit: number): number {
  return WIDE_STEPS.find((step) => step <= limit) ?? floorToNiceStep(limit);
}

/** Parallels and meridians at round degrees over `area`, with at least `parallelCount` parallels. */
export function computeGraticule(
  area: Box,
  stereographic: StereographicProjection,
  parallelCount = MIN_PARALLEL_COUNT,
): GraticuleLine[] {
  const locations = sampleBox(area, 16).map((point) => stereographic.unproject(point));
  const centre = locations[locations.length >> 1];
  const poles = [90, -90].filter((latitude) =>
    containsPoint(area, stereographic.project({ latitude, longitude: 0 })),
  );
  const latitudes = computeExtent([...locations.map(({ latitude }) => latitude), ...poles]);
  const longitudes =
    poles.length > 0
      ? { min: -180, max: 180 }
      : computeExtent(locations.map(({ longitude }) => wrapLongitude(longitude, centre.longitude)));
  const spans = { latitude: latitudes, longitude: longitudes };
  const limit = (latitudes.max - latitudes.min) / parallelCount;
  const steps = {
    latitude: selectDegreeStep(limit),
    longitude: selectDegreeStep(
      poles.length > 0 ? Infinity : limit / Math.cos(centre.latitude * RADIANS_PER_DEGREE),
    ),
  };

  return (['latitude', 'longitude'] as const).flatMap((kind) => {
    const span = spans[kind === 'latitude' ? 'longitude' : 'latitude'];
    const values = listMultiples(spans[kind].min, spans[kind].max - 1e-9, steps[kind]);
    const segmentCount = clamp(
      Math.ceil(span.max - span.min),
      SEGMENT_COUNTS.min,
      SEGMENT_COUNTS.max,
    );
    return values
      .filter((value) => kind === 'longitude' || value > -90)
      .map((value) => {
        const points = Array.from({ length: segmentCount + 1 }, (_, segment) => {
          const other = span.min + (segment / segmentCount) * (span.max - span.min);
          return stereographic.project({ latitude: other, longitude: other, [kind]: value });
        });
        return { kind, label: formatDegrees(kind, value), points };
      });
  });
}
