// Reads the ground at each window from ISCE's full-resolution lat, lon, hgt and los rasters.
import { mapAxes, pair, addPairs, type AxisPair } from '../../core/axes';
import { SLOPE_REACH } from '../../geometry/locate-windows';
import type { Raster } from '../../model/raster';
import { windowCount, type WindowGrid, type WindowLayout } from '../../model/window-grid';
import type { WindowGround } from '../../model/window-ground';
import { sampleAtCentres, type SamplingOptions } from '../writers/geometry';

export interface GeometryLayers<Layer> {
  readonly latitude: Layer;
  readonly longitude: Layer;
  /** Its first band is the incidence in degrees. */
  readonly lineOfSight?: Layer;
  readonly height?: Layer;
}

function listGrids(layout: WindowLayout): WindowGrid[] {
  if (layout.kind === 'grid') return [layout];
  const { window } = layout;
  return layout.origins.map((start) => ({
    kind: 'grid',
    window,
    start,
    skip: window,
    count: pair(1),
  }));
}

/** At each window's centre or, with `shift`, at the pixel that far from its first one. */
async function sampleWindows(
  raster: Raster,
  layout: WindowLayout,
  options: SamplingOptions,
  shift?: AxisPair,
): Promise<Float64Array> {
  const values = new Float64Array(windowCount(layout));
  for (const [index, grid] of listGrids(layout).entries()) {
    const shifted = shift && {
      ...grid,
      window: pair(1),
      start: addPairs(grid.start, shift),
    };
    values.set(await sampleAtCentres(raster, shifted ?? grid, options), index);
  }
  return values;
}

async function readHeights(raster: Raster, layout: WindowLayout, signal?: AbortSignal) {
  const { window } = layout;
  const first = mapAxes((axis) => Math.floor((0.5 - SLOPE_REACH) * window[axis]));
  const last = mapAxes((axis) => window[axis] - 1 - first[axis]);
  const shifts = [first, pair(first.azimuth, last.range), pair(last.azimuth, first.range), last];
  const [height, ...corners] = await Promise.all([
    sampleWindows(raster, layout, { signal }),
    // Merged geometry is zero where no burst lies.
    ...shifts.map((shift) => sampleWindows(raster, layout, { noData: 0, signal }, shift)),
  ]);
  const computeDiagonalRise = (index: number, corner: number) => {
    const [from, to] = [corners[corner][index], corners[3 - corner][index]];
    return (
      [to - from, 2 * (to - height[index]), 2 * (height[index] - from)].find(Number.isFinite) ?? 0
    );
  };
  const computeSlopes = (sign: number, pixelCount: number) =>
    Float32Array.from(
      height,
      (_, index) =>
        (computeDiagonalRise(index, 0) + sign * computeDiagonalRise(index, 1)) / (2 * pixelCount),
    );
  return {
    height: Float32Array.from(height),
    heightByRow: computeSlopes(1, last.azimuth - first.azimuth),
    heightByColumn: computeSlopes(-1, last.range - first.range),
  };
}

export async function readWindowGround<Layer>(
  layers: GeometryLayers<Layer>,
  open: (layer: Layer) => Promise<Raster>,
  layout: WindowLayout,
  signal?: AbortSignal,
): Promise<WindowGround> {
  const sampleLayer = async (layer: Layer, isAngle = false) =>
    sampleWindows(await open(layer), layout, { noData: 0, isAngle, signal });
  const [latitude, longitude, incidence, heights] = await Promise.all([
    sampleLayer(layers.latitude),
    sampleLayer(layers.longitude, true),
    layers.lineOfSight && sampleLayer(layers.lineOfSight),
    layers.height && open(layers.height).then((raster) => readHeights(raster, layout, signal)),
  ]);
  return {
    latitude,
    longitude,
    ...heights,
    ...(incidence && { incidence: Float32Array.from(incidence) }),
  };
}
