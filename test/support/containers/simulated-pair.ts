import { pair } from '../../../src/core/axes';
import { simulatePair } from '../../../src/simulate/simulate';
import type { TestImage } from './image';

export const TRUE_OFFSET = pair(1.25, -2.5);

/** Rounded to whole numbers, so that every container holds the very same pixels. */
export function simulateIntegerPair(side: number): Record<'reference' | 'secondary', TestImage> {
  const scene = simulatePair({ size: pair(side), coherence: 0.95, offset: TRUE_OFFSET });
  const scale =
    1000 / scene.reference.reduce((maxValue, value) => Math.max(maxValue, Math.abs(value)), 0);
  const createImage = (samples: Float32Array): TestImage => ({
    height: side,
    width: side,
    sampleType: 'CFloat32',
    values: samples.map((value) => Math.round(value * scale) || 0),
  });
  return { reference: createImage(scene.reference), secondary: createImage(scene.secondary) };
}
