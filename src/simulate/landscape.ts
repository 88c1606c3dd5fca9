import { clamp } from '../core/math';
import { createRandom } from '../core/random';

const SIDE = 256;
const random = createRandom(7);
const lattice = Float32Array.from({ length: SIDE * SIDE }, () => 2 * random() - 1);

/** Eases from 0 at `from` to 1 at `to`. */
export function smoothStep(from: number, to: number, value: number): number {
  const fraction = clamp((value - from) / (to - from), 0, 1);
  return fraction * fraction * (3 - 2 * fraction);
}

export function interpolateLinear(from: number, to: number, fraction: number): number {
  return from + (to - from) * fraction;
}

/** Smooth noise within ±1, with features about one unit wide. */
export function sampleValueNoise(y: number, x: number): number {
  const row = Math.floor(y);
  const column = Math.floor(x);
  const top = (row & (SIDE - 1)) * SIDE;
  const bottom = ((row + 1) & (SIDE - 1)) * SIDE;
  const left = column & (SIDE - 1);
  const right = (column + 1) & (SIDE - 1);
  const columnWeight = smoothStep(0, 1, x - column);
  return interpolateLinear(
    interpolateLinear(lattice[top + left], lattice[top + right], columnWeight),
    interpolateLinear(lattice[bottom + left], lattice[bottom + right], columnWeight),
    smoothStep(0, 1, y - row),
  );
}

/** Sharp ridges with ever finer gullies. Each octave is rotated, which hides the lattice. */
function sampleMountainHeight(row: number, column: number): number {
  let y = (0.8 * row + 0.6 * column) / 260;
  let x = (0.8 * column - 0.6 * row) / 260;
  let height = 0;
  for (let octave = 0, weight = 260; octave < 5; octave++, weight *= 0.42) {
    height -= weight * Math.abs(sampleValueNoise(y, x));
    const rotatedY = 1.7 * y + 1.2 * x + 17.3;
    x = 1.7 * x - 1.2 * y + 5.1;
    y = rotatedY;
  }
  return height;
}

/** The last height on an even and on an odd column, each as (row, column, height). */
const recentHeights = new Float64Array(6).fill(NaN);

/** The log amplitude of mountains seen from near range: slopes that face the radar are bright. */
export function sampleReliefShade(row: number, column: number): number {
  // Along a row, the height before this pixel is the one after the pixel two columns back.
  const slot = 3 * (column & 1);
  const isCached = recentHeights[slot] === row && recentHeights[slot + 1] === column - 1;
  const before = isCached ? recentHeights[slot + 2] : sampleMountainHeight(row, column - 1);
  const after = sampleMountainHeight(row, column + 1);
  recentHeights[slot] = row;
  recentHeights[slot + 1] = column + 1;
  recentHeights[slot + 2] = after;
  const slope = (after - before) / 2;
  return Math.tanh(0.42 * slope);
}
