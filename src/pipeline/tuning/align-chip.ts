import { pair, type AxisPair } from '../../core/axes';
import { clamp } from '../../core/math';
import type { Plane } from '../../core/plane';
import type { Chip } from '../../engine/inspection';
import { computeAmplitude } from './window-view';

const LOBES = 4;

function computeLanczosWeights(fraction: number): number[] {
  const sinc = (x: number) => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x));
  return Array.from({ length: 2 * LOBES }, (_, tap) => {
    const distance = tap + 1 - LOBES - fraction;
    return sinc(distance) * sinc(distance / LOBES);
  });
}

/** Resamples each row at `count` positions from `start` on, and returns the result transposed. */
function cutRows(
  samples: Float32Array,
  size: AxisPair,
  start: number,
  count: number,
): Float32Array {
  const whole = Math.floor(start);
  const weights = computeLanczosWeights(start - whole);
  const cut = new Float32Array(2 * count * size.azimuth);
  for (let row = 0; row < size.azimuth; row++) {
    for (let position = 0; position < count; position++) {
      const to = 2 * (position * size.azimuth + row);
      for (let tap = 0; tap < weights.length; tap++) {
        const column = clamp(whole + position + tap + 1 - LOBES, 0, size.range - 1);
        const from = 2 * (row * size.range + column);
        cut[to] += weights[tap] * samples[from];
        cut[to + 1] += weights[tap] * samples[from + 1];
      }
    }
  }
  return cut;
}

/** The amplitude of a part of a chip that starts between pixels. Only deramped samples interpolate. */
export function resampleAmplitude(chip: Chip, start: AxisPair, size: AxisPair): Plane {
  const across = cutRows(chip.deramped, pair(chip.height, chip.width), start.range, size.range);
  const stored = cutRows(across, pair(size.range, chip.height), start.azimuth, size.azimuth);
  return computeAmplitude({
    height: size.azimuth,
    width: size.range,
    isComplex: chip.isComplex,
    stored,
  });
}
