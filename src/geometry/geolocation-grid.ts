// Forward and inverse geolocation from a grid of latitudes and longitudes.

import { pair, type AxisPair } from '../core/axes';
import { findBracket, interpolateGrid } from '../core/interpolate';
import type { Geolocation } from '../model/raster';
import {
  fromCartesian,
  computeDistanceMetres,
  computeEastNorth,
  toCartesian,
  type LatLon,
} from './ellipsoid';

export type GeolocationGrid = Extract<Geolocation, { kind: 'grid' }>;

const NEWTON_STEPS = 30;
const CONVERGENCE_METRES = 1e-3;

/** Pixel to latitude and longitude, interpolated in Cartesian space to avoid singularities. */
export function createGridInterpolator(grid: GeolocationGrid): (pixel: AxisPair) => LatLon {
  const { rows, columns, latitudes, longitudes } = grid;
  const nodes = latitudes.map((latitude, node) =>
    toCartesian({ latitude, longitude: longitudes[node] }),
  );
  const [x, y, z] = [0, 1, 2].map((sliceRows) =>
    Float64Array.from(nodes, (node) => node[sliceRows]),
  );
  return (pixel) => {
    const row = findBracket(rows, pixel.azimuth, 'extend');
    const column = findBracket(columns, pixel.range, 'extend');
    const interpolateAt = (values: Float64Array) =>
      interpolateGrid(values, columns.length, row, column);
    return fromCartesian([interpolateAt(x), interpolateAt(y), interpolateAt(z)]);
  };
}

/** Stacked bursts overlap on the ground, so the grid steps back between them. It is cut there. */
function splitIntoBursts(grid: GeolocationGrid): GeolocationGrid[] {
  const { rows, columns, latitudes, longitudes } = grid;
  const getLatLon = (row: number) => {
    const node = row * columns.length + (columns.length >> 1);
    return { latitude: latitudes[node], longitude: longitudes[node] };
  };
  const [first, last] = [getLatLon(0), getLatLon(rows.length - 1)];
  const track = computeEastNorth(first, last, first);
  const starts = [...rows.keys()].filter((row) => {
    if (row === 0) return true;
    const step = computeEastNorth(getLatLon(row - 1), getLatLon(row), first);
    return rows[row] - rows[row - 1] <= 1 && step.east * track.east + step.north * track.north < 0;
  });
  return starts.map((start, index) => {
    const end = starts[index + 1] ?? rows.length;
    const sliceRows = (values: readonly number[]) =>
      values.slice(start * columns.length, end * columns.length);
    return {
      ...grid,
      rows: rows.slice(start, end),
      latitudes: sliceRows(latitudes),
      longitudes: sliceRows(longitudes),
    };
  });
}

/** Newton's method. Derivatives span the remaining distance, because terrain distorts local ones. */
function solvePixel(
  toLatLon: (pixel: AxisPair) => LatLon,
  latLon: LatLon,
  start: AxisPair,
  span: number,
) {
  let [pixel, stepPixels] = [start, span];
  for (let step = 0; step < NEWTON_STEPS; step++) {
    const current = toLatLon(pixel);
    if (computeDistanceMetres(current, latLon) < CONVERGENCE_METRES) return pixel;
    const computeDerivative = (azimuth: number, range: number) =>
      computeEastNorth(
        toLatLon(pair(pixel.azimuth - azimuth / 2, pixel.range - range / 2)),
        toLatLon(pair(pixel.azimuth + azimuth / 2, pixel.range + range / 2)),
        current,
      );
    const [rowStep, columnStep, residual] = [
      computeDerivative(stepPixels, 0),
      computeDerivative(0, stepPixels),
      computeEastNorth(current, latLon, current),
    ];
    const scale = stepPixels / (rowStep.east * columnStep.north - rowStep.north * columnStep.east);
    const azimuth = scale * (residual.east * columnStep.north - residual.north * columnStep.east);
    const range = scale * (rowStep.east * residual.north - rowStep.north * residual.east);
    pixel = pair(pixel.azimuth + azimuth, pixel.range + range);
    stepPixels = Math.max(Math.hypot(azimuth, range) / 4, 0.01);
  }
  return undefined;
}

/** Latitude and longitude to pixel. In a burst overlap, the pixel farther from an edge is used. */
export function createGridInverse(grid: GeolocationGrid): (latLon: LatLon) => AxisPair | undefined {
  const { columns } = grid;
  const [left, right] = [columns[0], columns[columns.length - 1]];
  const bursts = splitIntoBursts(grid).map((burst) => {
    const [top, bottom] = [burst.rows[0], burst.rows[burst.rows.length - 1]];
    return { top, bottom, toLatLon: createGridInterpolator(burst) };
  });
  return (latLon) => {
    const found = bursts.flatMap(({ top, bottom, toLatLon }) => {
      const centre = pair((top + bottom) / 2, (left + right) / 2);
      const pixel = solvePixel(toLatLon, latLon, centre, Math.min(bottom - top, right - left) / 2);
      return pixel ? [{ pixel, depth: Math.min(pixel.azimuth - top, bottom - pixel.azimuth) }] : [];
    });
    return found.sort((a, b) => b.depth - a.depth).at(0)?.pixel;
  };
}
