// East, north and up from the line-of-sight and along-track motion of several tracks.
import { computeArea, mapAxes, pair, type AxisPair } from '../../core/axes';
import { InputError } from '../../core/errors';
import { formatCount } from '../../core/format';
import {
  toMapCoordinates,
  fromMapCoordinates,
  type MapTransform,
} from '../../geometry/geotransform';
import { createSensorModel } from '../../geometry/sensor-model';
import { UNITS } from '../../geometry/units';
import { readPixels } from '../../io/rasters/decode';
import { formatCodes } from '../../io/writers/output-file';
import type { MapRaster } from '../../model/map-raster';
import { getSize, type Raster } from '../../model/raster';

const COMPONENTS = ['east', 'north', 'up'];
const STATUS_NAMES = ['resolved', 'partly-resolved', 'unresolved'];
/** A component is resolved if, with equal weights, its sigma is at most this many of a measurement's. */
const MAX_DILUTION = 10;
/** Added to the diagonal, relative to the trace, so that one free direction leaves the others solvable. */
const DAMPING = 1e-9;
const MAX_CELLS = 50_000_000;
/** The unit vector, the value and the sigma. */
const PLANES_PER_MEASUREMENT = 5;

/** Every band of a geocoded result. */
export interface TrackBands {
  readonly name: string;
  readonly bands: readonly Raster[];
}

interface Track {
  readonly name: string;
  readonly unit: string;
  readonly size: AxisPair;
  readonly geolocation: MapTransform;
  readonly planes: readonly Float32Array[];
}

async function readTrack({ name, bands }: TrackBands): Promise<Track> {
  const findBand = (prefix: string) => {
    const band = bands.find(({ info }) => new RegExp(`^${prefix}`).test(info.band?.name ?? ''));
    if (band) return band;
    throw new InputError(
      `${name} has no line-of-sight and along-track bands. Expected a GeoTIFF that Driftscope geocoded, in a ground unit, from images in radar geometry. Offsets between geocoded images, such as GSLC or CSLC, have no look vectors: measure the RSLC or SLC products instead.`,
    );
  };
  const selected = [
    ['look', 'line-of-sight'],
    ['track', 'along-track'],
  ].flatMap(([vector, value]) =>
    [...COMPONENTS.map((axis) => `${vector} ${axis}`), `${value} (?!sigma)`, `${value} sigma`].map(
      findBand,
    ),
  );
  const { info } = selected[3];
  if (info.geolocation?.kind !== 'transform')
    throw new InputError(`${name} has no geotransform. Geocode it first.`);
  return {
    name,
    unit: /\((.*)\)$/.exec(info.band?.name ?? '')?.[1] ?? '',
    size: getSize(info),
    geolocation: info.geolocation,
    planes: await Promise.all(selected.map((band) => readPixels(band))),
  };
}

/** The factor from the unit of `track` to that of `first`. */
function computeUnitScale(track: Track, first: Track): number {
  if (track.unit === first.unit) return 1;
  const [from, to] = [track, first].map(
    ({ unit }) => Object.values(UNITS).find(({ symbol }) => symbol === unit)?.perMetrePerDay,
  );
  if (from && to) return to / from;
  throw new InputError(
    `${first.name} is in ${first.unit} and ${track.name} in ${track.unit}. Write both as velocities.`,
  );
}

/** Maps the pixels of one raster to those of another. */
async function createPixelMapping(from: MapTransform, to: MapTransform) {
  if (from.crs === to.crs)
    return (pixel: AxisPair) => fromMapCoordinates(to, ...toMapCoordinates(from, pixel));
  const [source, target] = await Promise.all([from, to].map(createSensorModel));
  return (pixel: AxisPair) => target.toPixel(source.toLatLon(pixel)) ?? pair(NaN);
}

/** The cells of the first track, extended to hold the others. */
async function planUnion(tracks: readonly Track[]) {
  const [{ geolocation }] = tracks;
  const corners: AxisPair[] = [];
  for (const { size, geolocation: own } of tracks) {
    const toFirst = await createPixelMapping(own, geolocation);
    for (const row of [0, size.azimuth - 1])
      for (const column of [0, size.range - 1]) corners.push(toFirst(pair(row, column)));
  }
  const [first, last] = [Math.min, Math.max].map((select) =>
    mapAxes((axis) => Math.round(select(...corners.map((corner) => corner[axis])))),
  );
  const size = mapAxes((axis) => last[axis] - first[axis] + 1);
  if (!(computeArea(size) <= MAX_CELLS))
    throw new InputError(
      `${tracks.map(({ name }) => name).join(' and ')} span over ${formatCount(MAX_CELLS)} cells of the first. Choose results over one area, or geocode them with one --bbox.`,
    );
  const [x, y] = toMapCoordinates(
    geolocation,
    mapAxes((axis) => first[axis] - 0.5),
  );
  const [, xPerColumn, xPerRow, , yPerColumn, yPerRow] = geolocation.transform;
  const transform = [x, xPerColumn, xPerRow, y, yPerColumn, yPerRow] as const;
  return { size, georeference: { kind: 'transform', crs: geolocation.crs, transform } as const };
}

/** Interpolates one measurement bilinearly. False unless cells with a value hold half of the weight. */
function sampleMeasurement(
  { size, planes }: Track,
  first: number,
  { azimuth, range }: AxisPair,
  out: Float64Array,
): boolean {
  let weightSum = 0;
  out.fill(0);
  for (let corner = 0; corner < 4; corner++) {
    const row = Math.floor(azimuth) + (corner >> 1);
    const column = Math.floor(range) + (corner & 1);
    const index = row * size.range + column;
    const isInside = row >= 0 && row < size.azimuth && column >= 0 && column < size.range;
    if (!isInside || !(planes[first + 4][index] > 0) || Number.isNaN(planes[first + 3][index]))
      continue;
    const weight = (1 - Math.abs(azimuth - row)) * (1 - Math.abs(range - column));
    weightSum += weight;
    for (let part = 0; part < out.length; part++) out[part] += weight * planes[first + part][index];
  }
  for (let part = 0; part < out.length; part++) out[part] /= weightSum;
  return weightSum >= 0.5;
}

/** Inverts a symmetric 3 × 3 matrix in place, by Gauss-Jordan elimination. */
function invertDamped(matrix: Float64Array): void {
  const damping = DAMPING * (matrix[0] + matrix[4] + matrix[8]);
  for (let pivot = 0; pivot < 3; pivot++) {
    const inverse = 1 / (matrix[4 * pivot] + damping);
    matrix[4 * pivot] = 1;
    for (let column = 0; column < 3; column++) matrix[3 * pivot + column] *= inverse;
    for (let row = 0; row < 3; row++) {
      if (row === pivot) continue;
      const factor = matrix[3 * row + pivot];
      matrix[3 * row + pivot] = 0;
      for (let column = 0; column < 3; column++)
        matrix[3 * row + column] -= factor * matrix[3 * pivot + column];
    }
  }
}

/** Solves each cell by weighted least squares. `notes` say where a component is not resolved. */
export async function decomposeTracks(
  inputs: readonly TrackBands[],
): Promise<{ raster: MapRaster; notes: string[] }> {
  if (inputs.length < 2)
    throw new InputError(`A decomposition needs two or more results, not ${inputs.length}.`);
  const tracks = await Promise.all(inputs.map(readTrack));
  const scales = tracks.map((track) => computeUnitScale(track, tracks[0]));
  const { size, georeference } = await planUnion(tracks);
  const mappings = await Promise.all(
    tracks.map(({ geolocation }) => createPixelMapping(georeference, geolocation)),
  );
  const createPlane = () => new Float32Array(computeArea(size)).fill(NaN);
  const [values, sigmas] = [0, 1].map(() => COMPONENTS.map(createPlane));
  const [trackCounts, statuses] = [createPlane(), createPlane()];
  const [normal, unweighted] = [new Float64Array(9), new Float64Array(9)];
  const [rightSide, sample] = [new Float64Array(3), new Float64Array(PLANES_PER_MEASUREMENT)];
  const unresolvedCounts = [0, 0, 0];
  let [singleCount, overlapCount] = [0, 0];
  for (let cell = 0; cell < statuses.length; cell++) {
    for (const sums of [normal, unweighted, rightSide]) sums.fill(0);
    const position = pair(Math.floor(cell / size.range), cell % size.range);
    let trackCount = 0;
    tracks.forEach((track, index) => {
      const pixel = mappings[index](position);
      for (let first = 0; first < track.planes.length; first += PLANES_PER_MEASUREMENT) {
        if (!sampleMeasurement(track, first, pixel, sample)) return;
        if (first === 0) trackCount++;
        const weight = (scales[index] * sample[4]) ** -2;
        for (let row = 0; row < 3; row++) {
          rightSide[row] += weight * sample[row] * scales[index] * sample[3];
          for (let column = 0; column < 3; column++) {
            normal[3 * row + column] += weight * sample[row] * sample[column];
            unweighted[3 * row + column] += sample[row] * sample[column];
          }
        }
      }
    });
    if (trackCount === 0) continue;
    if (trackCount === 1) singleCount++;
    else overlapCount++;
    invertDamped(normal);
    invertDamped(unweighted);
    let resolvedCount = 0;
    for (let part = 0; part < 3; part++) {
      if (!(unweighted[4 * part] <= MAX_DILUTION ** 2)) {
        if (trackCount > 1) unresolvedCounts[part]++;
        continue;
      }
      resolvedCount++;
      values[part][cell] = rightSide.reduce(
        (sum, value, k) => sum + normal[3 * part + k] * value,
        0,
      );
      sigmas[part][cell] = Math.sqrt(normal[4 * part]);
    }
    trackCounts[cell] = trackCount;
    statuses[cell] = resolvedCount === 3 ? 0 : resolvedCount > 0 ? 1 : 2;
  }
  const names = tracks.map(({ name }) => name).join(' and ');
  if (overlapCount === 0)
    throw new InputError(
      `${names} have no cell with a value in common. Choose results over one area.`,
    );

  const [{ unit }] = tracks;
  const notes = COMPONENTS.flatMap((name, part) =>
    unresolvedCounts[part] > 0
      ? `The look directions are too similar to resolve ${name} in ${formatCount(unresolvedCounts[part])} of the ${formatCount(overlapCount)} cells that several tracks cover. It has no value there.`
      : [],
  );
  if (singleCount > 0)
    notes.push(
      `${formatCount(singleCount)} cells have one track, which cannot resolve three components.`,
    );
  if (unit === 'm')
    notes.push('Displacements are joined as they are. If their intervals differ, use velocities.');
  const createBands = (planes: Float32Array[], suffix: string) =>
    planes.map((plane, part) => ({
      name: `${COMPONENTS[part]} ${suffix}`,
      unit,
      readPlane: () => plane,
    }));
  const bands = [
    ...createBands(values, unit === 'm' ? 'displacement' : 'velocity'),
    ...createBands(sigmas, 'sigma'),
    { name: 'track count', unit: '', readPlane: () => trackCounts },
    { name: 'status', unit: '', categories: STATUS_NAMES, readPlane: () => statuses },
  ];
  const metadata = { inputs: names, status_codes: formatCodes(STATUS_NAMES) };
  return { raster: { size, georeference, bands, metadata }, notes };
}
