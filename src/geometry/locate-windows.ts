// Finds the ground at each window's centre, and its slope at the scale of the window.
import { yieldToEventLoop } from '../core/async';
import type { ImagePair, RasterInfo } from '../model/raster';
import type { Terrain } from '../model/terrain';
import { windowCentre, windowCount, type WindowLayout } from '../model/window-grid';
import type { WindowGround } from '../model/window-ground';
import { computeMetresPerDegree } from './ellipsoid';
import { getPixelSteps, STEP_COUNT, type PixelSteps } from './pixel-steps';
import { createRangeDopplerModel, GroundPosition } from './range-doppler';
import { tryCreateSensorModel } from './sensor-model';
import { isGeocoded } from './units';

/**
 * The distance from the centre, as a fraction of the window, at which heights are sampled. These are
 * the nodes of Gauss's three-point rule, which gives the least-squares plane of a smooth surface.
 */
export const SLOPE_REACH = Math.sqrt(0.6) / 2;
const GAUSS_WEIGHTS = [5, 8, 5];

/** About 10 ms of work. The event loop runs after each chunk, for a concurrent correlation. */
const CHUNK_WINDOW_COUNT = 8192;

async function forEachWindow(count: number, visit: (index: number) => void): Promise<void> {
  for (let start = 0; start < count; start += CHUNK_WINDOW_COUNT) {
    if (start > 0) await yieldToEventLoop();
    const end = Math.min(start + CHUNK_WINDOW_COUNT, count);
    for (let index = start; index < end; index++) visit(index);
  }
}

/** The rise between two lines of three heights, from those pairs that avoid voids. */
function averageRise(heights: Float64Array, lineStep: number, pairStep: number): number {
  let sum = 0;
  let weightSum = 0;
  for (let index = 0; index < 3; index++) {
    const rise = heights[index * pairStep + 2 * lineStep] - heights[index * pairStep];
    if (Number.isNaN(rise)) continue;
    sum += GAUSS_WEIGHTS[index] * rise;
    weightSum += GAUSS_WEIGHTS[index];
  }
  return sum / weightSum;
}

async function measureSlopes(
  { window }: WindowLayout,
  { latitude, longitude }: WindowGround,
  steps: PixelSteps,
  { getHeight }: Terrain,
) {
  const [heightByRow, heightByColumn] = [0, 1].map(() => new Float32Array(latitude.length));
  const [rowReach, columnReach] = [SLOPE_REACH * window.azimuth, SLOPE_REACH * window.range];
  const heights = new Float64Array(9);
  await forEachWindow(latitude.length, (index) => {
    const start = index * STEP_COUNT;
    const { east, north } = computeMetresPerDegree(latitude[index]);
    for (let sample = 0; sample < 9; sample++) {
      if (sample === 4) continue;
      const row = (Math.floor(sample / 3) - 1) * rowReach;
      const column = ((sample % 3) - 1) * columnReach;
      heights[sample] = getHeight(
        latitude[index] + (steps[start] * row + steps[start + 1] * column) / north,
        longitude[index] + (steps[start + 2] * row + steps[start + 3] * column) / east,
      );
    }
    const byRow = averageRise(heights, 3, 1) / (2 * rowReach);
    const byColumn = averageRise(heights, 1, 3) / (2 * columnReach);
    // A slope that faces the radar is foreshortened, so each of its pixels rises more.
    const foreshortening = 1 + byRow * steps[start + 4] + byColumn * steps[start + 5];
    heightByRow[index] = byRow / foreshortening;
    heightByColumn[index] = byColumn / foreshortening;
  });
  return { heightByRow, heightByColumn };
}

/**
 * With `terrain`, for an image that has an orbit or a geotransform, the result has heights and
 * slopes. Undefined if the image has no location.
 */
export async function locateWindows(
  reference: RasterInfo,
  layout: WindowLayout,
  terrain?: Terrain,
): Promise<WindowGround | undefined> {
  const { radar, geolocation } = reference;
  const sensorModel = radar && terrain ? undefined : await tryCreateSensorModel(geolocation);
  const model = radar && createRangeDopplerModel(radar);
  if (!sensorModel && !(model && terrain)) return undefined;
  const [latitude, longitude] = [0, 1].map(() => new Float64Array(windowCount(layout)));
  const height = new Float32Array(latitude.length);
  const position = new GroundPosition();
  const hasHeights = terrain && (model || geolocation?.kind === 'transform');
  await forEachWindow(latitude.length, (index) => {
    const centre = windowCentre(layout, index);
    if (sensorModel) {
      Object.assign(position, sensorModel.toLatLon(centre));
      if (hasHeights) position.height = terrain.getHeight(position.latitude, position.longitude);
    } else if (model && terrain) {
      const startHeight = Number.isNaN(position.height) ? undefined : position.height;
      model.locateOnTerrain(centre.azimuth, centre.range, terrain, position, startHeight);
    }
    latitude[index] = position.latitude;
    longitude[index] = position.longitude;
    height[index] = position.height;
  });
  if (!hasHeights) return { latitude, longitude };
  const ground = { latitude, longitude, height };
  const steps = await getPixelSteps(reference, layout, ground);
  return { ...ground, ...(await measureSlopes(layout, ground, steps, terrain)) };
}

/** The ground that a run keeps: from terrain, or else from the reference's geometry rasters. */
export async function findWindowGround(
  { reference, terrain }: ImagePair,
  layout: WindowLayout,
  signal?: AbortSignal,
): Promise<WindowGround | undefined> {
  const ground = terrain && (await locateWindows(reference.info, layout, terrain));
  return ground?.height ? ground : reference.readGround?.(layout, signal);
}

/** Why a run of `reference` cannot be geocoded, or undefined if it can. */
export function validateGeocoding(reference: RasterInfo, hasTerrain: boolean): string | undefined {
  const { name, radar, geolocation, acquisition } = reference;
  if (isGeocoded(reference) || (radar && hasTerrain)) return undefined;
  // The geolocation grid of a raw product can be kilometres off between its nodes.
  if (radar && (acquisition ?? !geolocation))
    return `Geocoding ${name} needs a DEM, or a height for flat ground.`;
  return geolocation
    ? undefined
    : `${name} cannot be geocoded: it has no orbit, geotransform or latitude and longitude rasters.`;
}
