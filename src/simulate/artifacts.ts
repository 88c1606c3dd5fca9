import { computeArea, type AxisPair } from '../core/axes';
import { generateNormalValues, type Random } from '../core/random';
import type { GroundMap } from './simulate';

/** The RMS amplitude of a scatterer of brightness 1, before band-limiting. */
export const UNIT_AMPLITUDE = 100 * Math.SQRT2;

/** Complex samples are (real, imaginary) pairs. `Byte` samples are truncated when they are stored. */
export interface SimulatedImage {
  readonly size: AxisPair;
  readonly sampleType: 'CFloat32' | 'Float32' | 'Byte';
  readonly samples: Float32Array<ArrayBuffer>;
}

/** An effect of the sensor or of processing. It is called once for each date. */
export type Artifact = (image: SimulatedImage, random: Random) => SimulatedImage;

/** Replaces each real sample, or both parts of each complex one. */
export function mapSamples(
  getValue: (value: number, row: number, column: number, random: Random) => number,
): Artifact {
  return (image, random) => {
    const partCount = image.samples.length / computeArea(image.size);
    const width = image.size.range;
    const samples = image.samples.map((value, offset) => {
      const index = Math.floor(offset / partCount);
      return getValue(value, Math.floor(index / width), index % width, random);
    });
    return { ...image, samples };
  };
}

/** A gain that is fixed to the image, not to the ground. */
export function applyGain(getGain: GroundMap): Artifact {
  return mapSamples((value, row, column) => value * getGain(row, column));
}

/** Converts a complex image to its amplitude over `looks` x `looks` pixels, in `UNIT_AMPLITUDE`s. */
export function detectAmplitude(looks: number): Artifact {
  return ({ size, samples }) => {
    const { azimuth: height, range: width } = size;
    const amplitudes = new Float32Array(height * width).map((_, index) => {
      let power = 0;
      for (let look = 0; look < looks * looks; look++) {
        const row = Math.min(height - 1, Math.floor(index / width) + Math.floor(look / looks));
        const offset = 2 * (row * width + Math.min(width - 1, (index % width) + (look % looks)));
        power += samples[offset] ** 2 + samples[offset + 1] ** 2;
      }
      return Math.sqrt(power) / (looks * UNIT_AMPLITUDE);
    });
    return { size, sampleType: 'Float32', samples: amplitudes };
  };
}

/** Stores `scale` times a real image in 8 bits, saturating at 255. */
export function convertToBytes(scale: number): Artifact {
  const scaleSamples = mapSamples((value) => Math.min(255, scale * value));
  return (image, random) => ({ ...scaleSamples(image, random), sampleType: 'Byte' });
}

/** Replaces the pixels of a real image where `isMasked` holds by normal noise. */
export function fillWithNoise(
  isMasked: (row: number, column: number) => boolean,
  mean: number,
  sigma: number,
): Artifact {
  return mapSamples((value, row, column, random) =>
    isMasked(row, column) ? mean + sigma * generateNormalValues(1, random)[0] : value,
  );
}

/** Adds a range chirp of `amplitude` `UNIT_AMPLITUDE`s to `lineFraction` of a complex image, three lines at a time. */
export function addInterference(lineFraction: number, amplitude: number): Artifact {
  return (image, random) => {
    const { azimuth: height, range: width } = image.size;
    const samples = image.samples.slice();
    for (let row = 0, endRow = 0; row < height; row++) {
      if (random() < lineFraction / 3) endRow = row + 3;
      if (row >= endRow) continue;
      const startCycles = random();
      for (let column = 0; column < width; column++) {
        const angle = 2 * Math.PI * (startCycles + 0.21 * column + 1e-4 * column * column);
        samples[2 * (row * width + column)] += amplitude * UNIT_AMPLITUDE * Math.cos(angle);
        samples[2 * (row * width + column) + 1] += amplitude * UNIT_AMPLITUDE * Math.sin(angle);
      }
    }
    return { ...image, samples };
  };
}
