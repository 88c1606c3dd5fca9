import type { Crs, Geolocation } from '../../model/raster';

export const WGS84: Crs = 'EPSG:4326';

/** ENVI headers hold Esri's WKT, whose northern polar projection proj4 2.23 misreads. */
function convertToOgcNames(crs: Crs): Crs {
  const polar = /"Stereographic_(North|South)_Pole"/i;
  if (!polar.test(crs)) return crs;
  return crs
    .replace(polar, '"Polar_Stereographic"')
    .replace(/"Standard_Parallel_1"/i, '"latitude_of_origin"');
}

/** Undefined for a placeholder, such as the identity transform that ISCE declares as EPSG:4326. */
export function createAffineGeolocation(
  crs: Crs | undefined,
  numbers: readonly (number | undefined)[],
): Geolocation | undefined {
  if (!crs || numbers.length !== 6 || !numbers.every(Number.isFinite)) return undefined;
  const [x, columnX, rowX, y, columnY, rowY] = numbers as number[];
  const isIdentity = columnX === 1 && Math.abs(rowY) === 1 && Math.abs(x) <= 1 && Math.abs(y) <= 1;
  const countsPixels = crs === WGS84 && columnX >= 1 && rowY >= 1;
  if (isIdentity || countsPixels || columnX * rowY === rowX * columnY) return undefined;
  return {
    kind: 'transform',
    crs: convertToOgcNames(crs),
    transform: [x, columnX, rowX, y, columnY, rowY],
  };
}

export interface GroundPoint {
  readonly row: number;
  readonly column: number;
  readonly latitude: number;
  readonly longitude: number;
}

/** Undefined unless the points, in any order, fill a grid of at least 2 x 2 valid positions. */
export function createGridGeolocation(points: readonly GroundPoint[]): Geolocation | undefined {
  const sorted = points.toSorted((a, b) => a.row - b.row || a.column - b.column);
  const rows = [...new Set(sorted.map(({ row }) => row))];
  const columns = [...new Set(sorted.map(({ column }) => column))];
  const isGrid =
    rows.length > 1 && columns.length > 1 && rows.length * columns.length === points.length;
  const isOnEarth = ({ row, column, latitude, longitude }: GroundPoint) =>
    Number.isFinite(row + column) &&
    Math.abs(latitude) <= 90 &&
    Math.abs(longitude) <= 360 &&
    (latitude !== 0 || longitude !== 0);
  if (!isGrid || !sorted.every(isOnEarth)) return undefined;
  const latitudes = sorted.map(({ latitude }) => latitude);
  const longitudes = sorted.map(({ longitude }) => longitude);
  if (new Set(latitudes).size === 1 && new Set(longitudes).size === 1) return undefined;
  return { kind: 'grid', rows, columns, latitudes, longitudes };
}

/** A spacing, if both parts are known. */
export function createSpacing(azimuth: number | undefined, range: number | undefined) {
  return azimuth && range ? { azimuth: Math.abs(azimuth), range: Math.abs(range) } : undefined;
}

/** Up to `maxCount` evenly spread indices below `count`, the first and last among them. */
export function sampleIndices(count: number, maxCount: number): number[] {
  const nodes = Math.min(count, maxCount);
  return Array.from({ length: nodes }, (_, index) =>
    Math.round((index * (count - 1)) / Math.max(nodes - 1, 1)),
  );
}
