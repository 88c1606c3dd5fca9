// Time axes, geolocation, incidence and spacing of NISAR and OPERA products.

import { computeMedian } from '../../core/statistics';
import type { Container } from '../containers/hdf5/container';
import { readNumbers, readTextAttribute, readNumber, readString } from '../containers/hdf5/values';
import { parseDate } from '../headers/dates';
import { EQUATORIAL_RADIUS, ECCENTRICITY_SQUARED } from '../../geometry/ellipsoid';
import { readPixels64 } from '../rasters/decode';
import {
  createGridGeolocation,
  createSpacing,
  sampleIndices,
  createAffineGeolocation,
} from '../datasets/geolocation';
import { findDataset } from '../containers/hdf5/dataset';
import { openPlane } from '../containers/hdf5/plane';
import { createRadarGeometry } from '../../geometry/orbit';
import { LIGHT_SPEED, type RadarGeometry, type Vector3 } from '../../model/radar-geometry';
import type { RasterInfo } from '../../model/raster';

interface TimeAxis {
  readonly seconds: readonly number[];
  /** Unix time in milliseconds, from the axis's `units` attribute. Each axis has its own. */
  readonly epochMs?: number;
}

export async function readTimeAxis(file: Container, path: string): Promise<TimeAxis> {
  const units = await readTextAttribute(file, path, 'units');
  const epoch = parseDate(units?.match(/^\s*seconds since (.+)/)?.[1]);
  const seconds = Array.from(await readNumbers(file, path));
  return { seconds, epochMs: epoch === undefined ? undefined : Date.parse(epoch) };
}

/** The values of `axis` in seconds since the epoch of `target`. A missing epoch is taken as equal. */
export function convertEpoch(axis: TimeAxis, target: TimeAxis): number[] {
  const isKnown = axis.epochMs !== undefined && target.epochMs !== undefined;
  const shift = isKnown ? (axis.epochMs - target.epochMs) / 1000 : 0;
  return axis.seconds.map((value) => value + shift);
}

/** The first value of `axis` in ISO 8601, if it has an epoch. */
export function getStartTime({ seconds, epochMs = NaN }: TimeAxis): string | undefined {
  const start = new Date(Math.round(epochMs + 1000 * seconds[0]));
  return Number.isNaN(start.getTime()) ? undefined : start.toISOString();
}

const MAX_NODES = 48;
const WGS84_CODE = 4326;

/** The first value of an evenly spaced vector, its step and its length. */
async function readAxis(file: Container, path: string) {
  const values = await readNumbers(file, path);
  const { length } = values;
  return { first: values[0], step: (values[length - 1] - values[0]) / (length - 1), length };
}

/** Of a geocoded grid, whose coordinates are those of pixel centres. */
export async function readMapGeometry(
  file: Container,
  group: string,
  xName: string,
  yName: string,
): Promise<Partial<RasterInfo>> {
  const code = await readNumber(file, `${group}/projection`);
  const [x, y] = [
    await readAxis(file, `${group}/${xName}`),
    await readAxis(file, `${group}/${yName}`),
  ];
  const transform = [x.first - x.step / 2, x.step, 0, y.first - y.step / 2, 0, y.step];
  return { geolocation: createAffineGeolocation(code ? `EPSG:${code}` : undefined, transform) };
}

/** The median of a look-up table of the processor. Undefined if the product lacks it. */
async function readParameter(file: Container, product: string, name: string) {
  const path = `${product}/metadata/processingInformation/parameters/${name}`;
  const dataset = await findDataset(file, path);
  if (dataset?.type.kind !== 'number' || dataset.shape.includes(0)) return undefined;
  return computeMedian(await readPixels64(await openPlane(file, dataset, path))) || undefined;
}

/** The orbit and the axes of a swath. Its epoch is that of the line times. */
async function readOrbitGeometry(
  file: Container,
  product: string,
  frequency: string,
  lineTimes: TimeAxis,
): Promise<RadarGeometry | undefined> {
  const orbit = `${product}/metadata/orbit`;
  const times = convertEpoch(await readTimeAxis(file, `${orbit}/time`), lineTimes);
  async function readVectors(name: string): Promise<Vector3[]> {
    const dataset = await findDataset(file, `${orbit}/${name}`);
    if (times.length === 0 || dataset?.shape.join() !== `${times.length},3`) return [];
    const values = await readPixels64(await openPlane(file, dataset, name));
    return times.map((_, row) => [values[3 * row], values[3 * row + 1], values[3 * row + 2]]);
  }
  const [positions, velocities] = [await readVectors('position'), await readVectors('velocity')];
  const identification = product.replace(/\w+$/, 'identification');
  const lookSide = (await readString(file, `${identification}/lookDirection`))
    ?.trim()
    .toLowerCase();
  if (positions.length !== velocities.length || (lookSide !== 'left' && lookSide !== 'right'))
    return undefined;
  const time = await readAxis(file, `${product}/swaths/zeroDopplerTime`);
  const range = await readAxis(file, `${product}/swaths/${frequency}/slantRange`);
  const hertz = await readNumber(file, `${product}/swaths/${frequency}/processedCenterFrequency`);
  const stateVectors = positions.map((position, index) => ({
    seconds: times[index],
    position,
    velocity: velocities[index],
  }));
  return createRadarGeometry(
    {
      orbit: { epochMs: lineTimes.epochMs ?? NaN, stateVectors },
      firstLineSeconds: time.first,
      lineIntervalSeconds: time.step,
      nearRangeMetres: range.first,
      rangeSpacingMetres: range.step,
      wavelengthMetres: hertz ? LIGHT_SPEED / hertz : undefined,
      dopplerCentroidHertz: await readParameter(file, product, `${frequency}/dopplerCentroid`),
      lookSide,
      track: await readNumber(file, `${identification}/trackNumber`),
    },
    time.length,
  );
}

/** The speed of the nadir point at `time`, in m/s: within 0.5% of that of the swath. */
async function readNadirSpeed(
  file: Container,
  orbit: string,
  lineTimes: TimeAxis,
  time: number,
): Promise<number | undefined> {
  const times = convertEpoch(await readTimeAxis(file, `${orbit}/time`), lineTimes);
  const next = times.findIndex((value, index) => index > 0 && value >= time);
  if (next < 0 || times[0] > time) return undefined;
  const weight = (time - times[next - 1]) / (times[next] - times[next - 1]);
  async function interpolateVector(name: string): Promise<number[]> {
    const dataset = await findDataset(file, `${orbit}/${name}`);
    if (dataset?.shape.join() !== `${times.length},3`) return [NaN, NaN, NaN];
    const rect = { row: next - 1, column: 0, height: 2, width: 3 };
    const values = await readPixels64(await openPlane(file, dataset, name), rect);
    return [0, 1, 2].map((axis) => (1 - weight) * values[axis] + weight * values[3 + axis]);
  }
  const position = await interpolateVector('position');
  const radius = Math.hypot(...position);
  const earthRadius =
    EQUATORIAL_RADIUS * Math.sqrt(1 - ECCENTRICITY_SQUARED * (position[2] / radius) ** 2);
  return (Math.hypot(...(await interpolateVector('velocity'))) * earthRadius) / radius;
}

/** Of a swath, from the layer of its geolocation cubes that is nearest the typical height of the terrain. */
export async function readRadarGeometry(
  file: Container,
  product: string,
  frequency: string,
  timePath = `${product}/swaths/zeroDopplerTime`,
): Promise<Partial<RasterInfo>> {
  const grid = `${product}/metadata/geolocationGrid`;
  const heights = Array.from(await readNumbers(file, `${grid}/heightAboveEllipsoid`));
  const terrainHeight = (await readParameter(file, product, 'referenceTerrainHeight')) ?? 0;
  const distances = heights.map((height) => Math.abs(height - terrainHeight));
  const layer = distances.indexOf(Math.min(...distances));
  const lineTimes = await readTimeAxis(file, timePath);
  const times = convertEpoch(await readTimeAxis(file, `${grid}/zeroDopplerTime`), lineTimes);
  const ranges = await readNumbers(file, `${grid}/slantRange`);
  async function readCubeLayer(name: string): Promise<Float64Array | undefined> {
    const dataset = await findDataset(file, `${grid}/${name}`);
    const hasGridShape =
      heights.length > 0 &&
      dataset?.shape.join() === [heights.length, times.length, ranges.length].join();
    return hasGridShape && dataset
      ? readPixels64(await openPlane(file, dataset, name, layer))
      : undefined;
  }

  const time = await readAxis(file, timePath);
  const range = await readAxis(file, `${product}/swaths/${frequency}/slantRange`);
  const rows = Array.from(times, (value) => (value - time.first) / time.step);
  const columns = Array.from(ranges, (value) => (value - range.first) / range.step);
  const findCentreNode = (nodes: number[], length: number) =>
    nodes.reduce(
      (best, node, index) =>
        Math.abs(node - length / 2) < Math.abs(nodes[best] - length / 2) ? index : best,
      0,
    );
  const centre =
    findCentreNode(rows, time.length) * columns.length + findCentreNode(columns, range.length);
  const incidence = (await readCubeLayer('incidenceAngle'))?.[centre];
  const incidenceDegrees = incidence && incidence > 0 && incidence < 90 ? incidence : undefined;

  // `sceneCenterAlongTrackSpacing` is along the orbit in some files, 12% more than on the ground.
  const middleTime = time.first + (time.step * (time.length - 1)) / 2;
  const gridSpeed = (await readCubeLayer('groundTrackVelocity'))?.[centre] ?? NaN;
  const groundSpeed =
    gridSpeed > 0
      ? gridSpeed
      : await readNadirSpeed(file, `${product}/metadata/orbit`, lineTimes, middleTime);
  const rangeSpacing = await readNumber(file, `${product}/swaths/${frequency}/slantRangeSpacing`);
  const spacingMetres = createSpacing(groundSpeed && groundSpeed * time.step, rangeSpacing);
  const geometry = {
    acquisition: {},
    radar: await readOrbitGeometry(file, product, frequency, lineTimes),
    incidenceDegrees,
    spacingMetres,
    rangeSpacingMetres: spacingMetres ? undefined : rangeSpacing,
  };

  const isGeographic = (await readNumber(file, `${grid}/epsg`)) === WGS84_CODE;
  const [longitudes, latitudes] = isGeographic
    ? [await readCubeLayer('coordinateX'), await readCubeLayer('coordinateY')]
    : [];
  // Without `units`, a grid whose epoch differs from the swath's would lie far from the image.
  const overlaps = rows[0] < time.length && (rows.at(-1) ?? 0) > 0;
  if (!longitudes || !latitudes || !overlaps) return geometry;
  const points = sampleIndices(rows.length, MAX_NODES).flatMap((row) =>
    sampleIndices(columns.length, MAX_NODES).map((column) => {
      const index = row * columns.length + column;
      return {
        row: rows[row],
        column: columns[column],
        latitude: latitudes[index],
        longitude: longitudes[index],
      };
    }),
  );
  return { ...geometry, geolocation: createGridGeolocation(points) };
}
