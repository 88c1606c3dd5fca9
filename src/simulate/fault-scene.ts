import { pair, type AxisPair } from '../core/axes';
import { interpolateLinear, sampleReliefShade, smoothStep, sampleValueNoise } from './landscape';
import type { Scene } from './simulate';

const SIZE = pair(1024, 1536);
/** The trace runs through `through` along the unit vector `strike`. */
export const FAULT_TRACE = { through: pair(512, 768), strike: pair(0.28, 0.96), slipPx: 3 };
const RUPTURE_DEPTH_PX = 1500;

/** Signed pixels from the trace, rising with the row. */
function computeTraceDistance(row: number, column: number): number {
  const { through, strike } = FAULT_TRACE;
  return (row - through.azimuth) * strike.range - (column - through.range) * strike.azimuth;
}

/** A screw dislocation that breaks the surface of an elastic half-space. */
export function computeFaultOffset(row: number, column: number): AxisPair {
  const { strike, slipPx } = FAULT_TRACE;
  const alongStrike =
    (-slipPx / Math.PI) * Math.atan(RUPTURE_DEPTH_PX / computeTraceDistance(row, column));
  return { azimuth: alongStrike * strike.azimuth, range: alongStrike * strike.range };
}

function sampleWater(row: number, column: number): number {
  const radius = Math.sqrt(((row - 250) / 95) ** 2 + ((column - 1130) / 170) ** 2);
  if (radius > 1.5) return 0;
  const edgeNoise =
    sampleValueNoise(row / 60, column / 60) + 0.3 * sampleValueNoise(row / 17, column / 17);
  return smoothStep(1.02, 0.98, radius + 0.22 * edgeNoise);
}

/** Log amplitude of fields laid out along the valley. */
function sampleFieldShade(row: number, column: number, distance: number): number {
  const strip = Math.floor(distance / 38);
  const alongStrike = row * FAULT_TRACE.strike.azimuth + column * FAULT_TRACE.strike.range;
  return (
    0.42 * sampleValueNoise(strip, Math.floor(alongStrike / 64 + 3 * sampleValueNoise(strip, 0)))
  );
}

function sampleBrightness(row: number, column: number): number {
  const distance = computeTraceDistance(row, column);
  const hills = smoothStep(
    90,
    190,
    Math.abs(distance) + 70 * sampleValueNoise(row / 120, column / 120),
  );
  const scarp =
    smoothStep(4, 0, Math.abs(distance)) * (0.6 + 0.4 * sampleValueNoise(3, column / 25));
  const land = interpolateLinear(
    sampleFieldShade(row, column, distance),
    0.95 * sampleReliefShade(row, column),
    hills,
  );
  return Math.exp(interpolateLinear(land + scarp, -1.6, sampleWater(row, column)));
}

/** A strike-slip rupture along a farmed valley between hills, with a lake. */
export const FAULT: Scene = {
  size: SIZE,
  seed: 12,
  offset: computeFaultOffset,
  coherence: (row, column) => 0.85 * (1 - sampleWater(row, column)),
  brightness: sampleBrightness,
  carrier: pair(-0.08, 0),
};
