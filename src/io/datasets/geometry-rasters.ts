// Derives geolocation, incidence and spacing from ISCE's lat, lon, hgt and los rasters.

import type { AxisPair } from '../../core/axes';
import { computeMedian } from '../../core/statistics';
import {
  EQUATORIAL_RADIUS,
  RADIANS_PER_DEGREE,
  computeEastNorth,
  type EastNorth,
  type LatLon,
  wrapLongitude,
} from '../../geometry/ellipsoid';
import { InputError } from '../../core/errors';
import { findBracket, interpolate } from '../../core/interpolate';
import type { DatasetDescriptor } from './descriptor';
import { readPixels64 } from '../rasters/decode';
import { type FileSet, listFiles } from '../sources/file-set';
import { foldName, getDirectory, joinPath, getBaseName } from '../sources/paths';
import { createGridGeolocation, sampleIndices } from './geolocation';
import type { GeometryLayers } from './geometry-layers';
import { openDataset } from './open';
import type { Geolocation, RasterInfo } from '../../model/raster';

/** One pixel of ISCE's geometry rasters. A missing value is NaN. */
interface GeometryNode extends LatLon {
  readonly row: number;
  readonly column: number;
  readonly heightMetres: number;
  readonly incidenceDegrees: number;
}

function isComplete(node: GeometryNode): boolean {
  return Object.values(node).every(Number.isFinite);
}

/** The horizontal step between two nodes at their mean height, in metres. */
function computeStep(from: GeometryNode, to: GeometryNode): EastNorth {
  const { east, north } = computeEastNorth(from, to, from);
  const scale = 1 + (from.heightMetres + to.heightMetres) / 2 / EQUATORIAL_RADIUS;
  return { east: east * scale, north: north * scale };
}

/** The unit vector toward far range at `node`, from the ends of its row. */
function computeRangeDirection(line: readonly GeometryNode[], node: GeometryNode): EastNorth {
  const { east, north } = computeEastNorth(line[0], line[line.length - 1], node);
  const length = Math.hypot(east, north);
  return { east: east / length, north: north / length };
}

/** The slant range per column: each step between nodes, projected onto the line of sight. */
function computeRangeSpacing(line: readonly GeometryNode[]): number {
  let slantRange = 0;
  for (let index = 1; index < line.length; index++) {
    const [from, to] = [line[index - 1], line[index]];
    const [step, direction] = [computeStep(from, to), computeRangeDirection(line, from)];
    const incidence = ((from.incidenceDegrees + to.incidenceDegrees) / 2) * RADIANS_PER_DEGREE;
    slantRange +=
      (step.east * direction.east + step.north * direction.north) * Math.sin(incidence) -
      (to.heightMetres - from.heightMetres) * Math.cos(incidence);
  }
  return slantRange / (line[line.length - 1].column - line[0].column);
}

/** The ground distance per row, perpendicular to range: terrain displaces a pixel only in range. */
function computeAzimuthSpacing(lines: readonly (readonly GeometryNode[])[]): number {
  let [distance, rowCount] = [0, 0];
  for (let index = 1; index < lines.length; index++) {
    for (const from of lines[index - 1]) {
      const to = lines[index].find(({ column }) => column === from.column);
      if (!to) continue;
      const step = computeStep(from, to);
      const direction = computeRangeDirection(lines[index - 1], from);
      distance += step.east * direction.north - step.north * direction.east;
      rowCount += to.row - from.row;
    }
  }
  return Math.abs(distance) / rowCount;
}

/**
 * Ground azimuth and slant range spacing from geometry nodes, given row by row. The distance between
 * latitudes and longitudes alone is no spacing, because it includes the displacement by terrain.
 */
function deriveSpacing(nodes: readonly (readonly GeometryNode[])[]): AxisPair | undefined {
  const lines = nodes.map((line) => line.filter(isComplete)).filter((line) => line.length > 1);
  const azimuth = computeAzimuthSpacing(lines);
  const range = computeMedian(lines.map(computeRangeSpacing));
  return azimuth > 0 && range > 0 ? { azimuth, range } : undefined;
}

const MAX_NODES = 64;
/** From an image's directory: its own, and where ISCE's processors keep the geometry. */
const GEOMETRY_DIRECTORIES = [
  '',
  'geom_reference',
  '../geom_reference',
  '../../geom_reference',
  '../../geom_master',
  '../geometry',
];
const NAME_PATTERNS = {
  latitude: /^lat(itude)?([._]|$)|[._]lat(\.|$)/,
  longitude: /^lon(gitude)?([._]|$)|[._]lon(\.|$)/,
  lineOfSight: /^los([._]|$)/,
  height: /^(hgt|height|z)([._]|$)|[._]hgt(\.|$)/,
};
const UNKNOWN_SPACING_REASON =
  'The lat and lon rasters include the displacement by terrain, so a spacing is derived from them ' +
  'only together with valid hgt and los rasters of the same size.';

type Geometry = Pick<RasterInfo, 'geolocation' | 'incidenceDegrees' | 'spacingMetres'>;

/** Continues each line of nodes over its gaps: merged geometry is zero where no burst lies. */
function fillGaps(lines: number[][], positions: readonly number[]): number[][] {
  return lines.map((line) => {
    const nodes = positions.filter((_, index) => !Number.isNaN(line[index]));
    const validValues = line.filter((value) => !Number.isNaN(value));
    if (validValues.length < 2) return line;
    return line.map((value, index) =>
      Number.isNaN(value)
        ? interpolate(validValues, findBracket(nodes, positions[index], 'extend'))
        : value,
    );
  });
}

function transposeValues(lines: number[][]): number[][] {
  return lines[0].map((_, index) => lines.map((line) => line[index]));
}

function selectNodes({ height, width }: RasterInfo) {
  return { rows: sampleIndices(height, MAX_NODES), columns: sampleIndices(width, MAX_NODES) };
}

/** The values at the nodes, row by row, with NaN for `fillValue` and the declared no-data value. */
async function sampleNodes(
  files: FileSet,
  descriptor: DatasetDescriptor,
  fillValue?: number,
): Promise<number[][]> {
  const { width, noData } = descriptor.info;
  const { rows, columns } = selectNodes(descriptor.info);
  const raster = await openDataset(files, descriptor);
  const lines = await Promise.all(
    rows.map((row) => readPixels64(raster, { row, column: 0, height: 1, width })),
  );
  const isMissing = (value: number) => value === fillValue || value === noData;
  return lines.map((line) =>
    columns.map((column) => (isMissing(line[column]) ? Number.NaN : line[column])),
  );
}

function createGeolocation(
  { rows, columns }: ReturnType<typeof selectNodes>,
  sampledLatitudes: number[][],
  wrapped: number[][],
): Geolocation | undefined {
  const fillGrid = (lines: number[][]) =>
    transposeValues(fillGaps(transposeValues(fillGaps(lines, columns)), rows));
  const latitudes = fillGrid(sampledLatitudes);
  const referenceLongitude = wrapped.flat().find(Number.isFinite) ?? 0;
  const longitudes = fillGrid(
    wrapped.map((line) => line.map((value) => wrapLongitude(value, referenceLongitude))),
  );
  return createGridGeolocation(
    rows.flatMap((row, rowIndex) =>
      columns.map((column, columnIndex) => ({
        row,
        column,
        latitude: latitudes[rowIndex][columnIndex],
        longitude: wrapLongitude(longitudes[rowIndex][columnIndex], 0),
      })),
    ),
  );
}

/** The first band of ISCE's `los.rdr` is the incidence in degrees. */
async function readCentreIncidence(
  files: FileSet,
  lineOfSight: DatasetDescriptor,
): Promise<number | undefined> {
  const { height, width } = lineOfSight.info;
  const centre = { row: height >> 1, column: width >> 1, height: 1, width: 1 };
  const [value] = await readPixels64(await openDataset(files, lineOfSight), centre);
  return value > 0 && value < 90 ? value : undefined;
}

function ignoreInputError(error: unknown): undefined {
  if (error instanceof InputError) return undefined;
  throw error;
}

async function readGeometry(
  files: FileSet,
  rasters: GeometryLayers<DatasetDescriptor>,
): Promise<Geometry> {
  const { latitude, longitude, lineOfSight, height } = rasters;
  const { rows, columns } = selectNodes(latitude.info);
  const [latitudes, longitudes, incidences, heights] = await Promise.all([
    sampleNodes(files, latitude, 0),
    sampleNodes(files, longitude, 0),
    lineOfSight && sampleNodes(files, lineOfSight, 0).catch(ignoreInputError),
    lineOfSight && height && sampleNodes(files, height).catch(ignoreInputError),
  ]);
  const nodes = rows.map((row, rowIndex) =>
    columns.map((column, columnIndex) => ({
      row,
      column,
      latitude: latitudes[rowIndex][columnIndex],
      longitude: longitudes[rowIndex][columnIndex],
      heightMetres: heights?.[rowIndex][columnIndex] ?? NaN,
      incidenceDegrees: incidences?.[rowIndex][columnIndex] ?? NaN,
    })),
  );
  // The centre pixel of merged geometry can lie between bursts.
  const medianIncidence = computeMedian(incidences?.flat() ?? []);
  return {
    geolocation: createGeolocation({ rows, columns }, latitudes, longitudes),
    incidenceDegrees:
      (lineOfSight && (await readCentreIncidence(files, lineOfSight).catch(ignoreInputError))) ??
      (medianIncidence > 0 && medianIncidence < 90 ? medianIncidence : undefined),
    spacingMetres: deriveSpacing(nodes),
  };
}

/**
 * Creates a function that adds geometry to an image from rasters of its size: latitude, longitude,
 * height and line of sight, found in `GEOMETRY_DIRECTORIES` or else among the `given` descriptors.
 */
export function createGeometryFinder(
  files: FileSet,
  listImages: (path: string) => Promise<DatasetDescriptor[]>,
  given: readonly DatasetDescriptor[],
) {
  const givenByPattern = new Map(
    Object.values(NAME_PATTERNS).map((pattern) => [
      pattern,
      given.filter(({ path }) => pattern.test(foldName(getBaseName(path)))),
    ]),
  );
  const geometries = new Map<string, Promise<Geometry | undefined>>();

  async function findRaster(
    image: DatasetDescriptor,
    pattern: RegExp,
  ): Promise<DatasetDescriptor | undefined> {
    const hasImageSize = ({ info }: DatasetDescriptor) =>
      info.width === image.info.width && info.height === image.info.height && !info.band?.index;
    for (const directory of GEOMETRY_DIRECTORIES) {
      for (const path of await listFiles(
        files,
        joinPath(getDirectory(image.path), directory),
        pattern,
      )) {
        const found = (await listImages(path).catch(ignoreInputError))?.find(hasImageSize);
        if (found) return found;
      }
    }
    const others = givenByPattern.get(pattern)?.filter(hasImageSize) ?? [];
    return others.length === 1 ? others[0] : undefined;
  }

  return async (image: DatasetDescriptor): Promise<DatasetDescriptor> => {
    if (image.info.geolocation || image.role !== 'image') return image;
    const latitude = await findRaster(image, NAME_PATTERNS.latitude);
    const longitude = latitude && (await findRaster(image, NAME_PATTERNS.longitude));
    if (!latitude || !longitude) return image;
    const rasters = {
      latitude,
      longitude,
      lineOfSight: await findRaster(image, NAME_PATTERNS.lineOfSight),
      height: await findRaster(image, NAME_PATTERNS.height),
    };
    const found = Object.values(rasters).filter((raster) => raster !== undefined);
    const key = found.map(({ id }) => id).join(' ');
    if (!geometries.has(key))
      geometries.set(key, readGeometry(files, rasters).catch(ignoreInputError));
    const geometry = await geometries.get(key);
    const spacingMetres = image.info.spacingMetres ?? geometry?.spacingMetres;
    const info: RasterInfo = {
      ...image.info,
      geolocation: geometry?.geolocation,
      incidenceDegrees: image.info.incidenceDegrees ?? geometry?.incidenceDegrees,
      spacingMetres,
      unknownSpacingReason: spacingMetres
        ? undefined
        : (image.info.unknownSpacingReason ?? UNKNOWN_SPACING_REASON),
    };
    const geometryLayers = geometry?.geolocation && {
      ...rasters,
      // Without any valid incidence the raster is a placeholder.
      lineOfSight: geometry.incidenceDegrees ? rasters.lineOfSight : undefined,
    };
    const layout = { ...image.layout, geometryLayers };
    return {
      ...image,
      info,
      layout,
      paths: [...image.paths, ...found.flatMap(({ paths }) => paths)],
    };
  };
}
