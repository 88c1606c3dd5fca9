// How each window's pixels lie on level ground, from the best geometry that its image has.
import { yieldToEventLoop } from '../core/async';
import { pair, type AxisPair } from '../core/axes';
import type { RadarGeometry } from '../model/radar-geometry';
import type { RasterInfo } from '../model/raster';
import { windowCentre, windowCount, type WindowLayout } from '../model/window-grid';
import type { WindowGround } from '../model/window-ground';
import { RADIANS_PER_DEGREE, toCartesian, rotateToEastNorthUp } from './ellipsoid';
import { forEachJacobian, getEastNorthJacobian } from './jacobian';
import { createRangeDopplerModel, GroundPosition } from './range-doppler';
import { createSensorModel, type SensorModel } from './sensor-model';

/**
 * For each window, `STEP_COUNT` values: the metres north per row and per column, the metres east
 * per row and per column, and the rows and columns by which a metre of height moves a point.
 */
export type PixelSteps = Float32Array;
export const STEP_COUNT = 6;
/** The web app converts units on its main thread. */
const WINDOWS_PER_TASK = 2 ** 12;

/** Takes the east, north and up components of the gradients of the row and of the column. */
function setSteps(
  steps: PixelSteps,
  index: number,
  row: ArrayLike<number>,
  column: ArrayLike<number>,
): void {
  const scale = 1 / (row[0] * column[1] - row[1] * column[0]);
  const start = STEP_COUNT * index;
  steps[start] = -column[0] * scale;
  steps[start + 1] = row[0] * scale;
  steps[start + 2] = column[1] * scale;
  steps[start + 3] = -row[1] * scale;
  steps[start + 4] = row[2];
  steps[start + 5] = column[2];
}

/** The inverse of `setSteps`: writes the row's gradient and then the column's into `out`. */
export function getGradients(steps: PixelSteps, index: number, out: Float64Array): void {
  const start = STEP_COUNT * index;
  const scale = 1 / (steps[start + 2] * steps[start + 1] - steps[start + 3] * steps[start]);
  out[0] = steps[start + 1] * scale;
  out[1] = -steps[start + 3] * scale;
  out[2] = steps[start + 4];
  out[3] = -steps[start] * scale;
  out[4] = steps[start + 2] * scale;
  out[5] = steps[start + 5];
}

/** Without heights the windows are taken to lie on the ellipsoid. */
async function setOrbitSteps(
  steps: PixelSteps,
  radar: RadarGeometry,
  layout: WindowLayout,
  ground?: WindowGround,
): Promise<void> {
  const { getState, locateAtHeight } = createRangeDopplerModel(radar);
  const [state, position] = [new Float64Array(9), new GroundPosition()];
  for (let index = 0; index < windowCount(layout); index++) {
    if ((index + 1) % WINDOWS_PER_TASK === 0) await yieldToEventLoop();
    const { azimuth: row, range: column } = windowCentre(layout, index);
    if (ground?.height)
      position.setGeodetic(ground.latitude[index], ground.longitude[index], ground.height[index]);
    else locateAtHeight(row, column, 0, position);
    getState(row, column, state);
    const x = position.x - state[0];
    const y = position.y - state[1];
    const z = position.z - state[2];
    // The derivative in time of the zero-Doppler condition (position - sensor) . velocity = 0.
    const rate =
      state[3] * state[3] +
      state[4] * state[4] +
      state[5] * state[5] -
      x * state[6] -
      y * state[7] -
      z * state[8];
    const rowScale = 1 / (rate * radar.lineIntervalSeconds);
    const columnScale = 1 / (Math.sqrt(x * x + y * y + z * z) * radar.rangeSpacingMetres);
    setSteps(
      steps,
      index,
      rotateToEastNorthUp(
        [state[3] * rowScale, state[4] * rowScale, state[5] * rowScale],
        position,
      ),
      rotateToEastNorthUp([x * columnScale, y * columnScale, z * columnScale], position),
    );
  }
}

/** Terrain displaces a pixel only along its row, so a row's two ends give the direction of range. */
function setHeadingSteps(
  steps: PixelSteps,
  reference: RasterInfo,
  { toLatLon }: SensorModel,
  layout: WindowLayout,
  ground: WindowGround,
): void {
  const {
    width,
    height,
    spacingMetres = pair(NaN),
    incidenceDegrees = NaN,
    isGroundRange,
  } = reference;
  const computeChord = (from: AxisPair, to: AxisPair) => {
    const [start, end] = [toCartesian(toLatLon(from)), toCartesian(toLatLon(to))];
    return [end[0] - start[0], end[1] - start[1], end[2] - start[2]] as const;
  };
  const alongTrack = computeChord(pair(0, width / 2), pair(height - 1, width / 2));
  const position = new GroundPosition();
  let [chordRow, chord, side] = [NaN, alongTrack, 0];
  for (let index = 0; index < windowCount(layout); index++) {
    const row = windowCentre(layout, index).azimuth;
    if (row !== chordRow)
      [chordRow, chord] = [row, computeChord(pair(row, 0), pair(row, width - 1))];
    position.latitude = ground.latitude[index];
    position.longitude = ground.longitude[index];
    const [east, north] = rotateToEastNorthUp(chord, position);
    if (!side) {
      const [trackEast, trackNorth] = rotateToEastNorthUp(alongTrack, position);
      side = Math.sign(trackNorth * east - trackEast * north);
    }
    const length = Math.sqrt(east * east + north * north);
    const incidence = (ground.incidence?.[index] ?? incidenceDegrees) * RADIANS_PER_DEGREE;
    const rangeSpacing =
      spacingMetres.range *
      (isGroundRange ? Math.sin(incidence) / Math.sin(incidenceDegrees * RADIANS_PER_DEGREE) : 1);
    const rowScale = side / (length * spacingMetres.azimuth);
    const columnScale = Math.sin(incidence) / (length * rangeSpacing);
    setSteps(
      steps,
      index,
      [-north * rowScale, east * rowScale, 0],
      [east * columnScale, north * columnScale, -Math.cos(incidence) / rangeSpacing],
    );
  }
}

/** From the orbit, else the geotransform, else the geolocation grid, spacing and incidence. */
async function computePixelSteps(
  reference: RasterInfo,
  layout: WindowLayout,
  ground?: WindowGround,
): Promise<PixelSteps> {
  const { radar, geolocation } = reference;
  const steps = new Float32Array(STEP_COUNT * windowCount(layout));
  if (radar) await setOrbitSteps(steps, radar, layout, ground);
  else if (geolocation?.kind === 'transform') {
    const sensorModel = await createSensorModel(geolocation);
    forEachJacobian(
      layout,
      (position) => getEastNorthJacobian(sensorModel, position),
      (index, weights) => steps.set(weights, STEP_COUNT * index),
    );
  } else if (geolocation && ground)
    setHeadingSteps(steps, reference, await createSensorModel(geolocation), layout, ground);
  else steps.fill(NaN);
  return steps;
}

/** A run's conversion is created again for every batch of results, and its steps never change. */
const stepsCache = new WeakMap<
  WindowLayout,
  { reference: RasterInfo; latitude?: Float64Array; steps: Promise<PixelSteps> }
>();

export function getPixelSteps(
  reference: RasterInfo,
  layout: WindowLayout,
  ground?: WindowGround,
): Promise<PixelSteps> {
  const cached = stepsCache.get(layout);
  if (cached?.reference === reference && cached.latitude === ground?.latitude) return cached.steps;
  const steps = computePixelSteps(reference, layout, ground);
  stepsCache.set(layout, { reference, latitude: ground?.latitude, steps });
  return steps;
}
