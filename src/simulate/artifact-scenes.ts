import { computeArea, pair, type AxisPair } from '../core/axes';
import { createRandom, generateNormalValues, type Random } from '../core/random';
import {
  addInterference,
  applyGain,
  convertToBytes,
  detectAmplitude,
  fillWithNoise,
  mapSamples,
} from './artifacts';
import type { Scene } from './simulate';

const DECIBELS = [detectAmplitude(2), mapSamples((value) => 20 * Math.log10(value) - 12)];

/** Pairs in which something that is not the ground competes for the match. */
const SCENE_BUILDERS = {
  /** A fill value that the header does not declare, at the same pixels on both dates. */
  'fill-specks': (size, random) => {
    const draws = Float32Array.from({ length: computeArea(size) }, random);
    const fill = mapSamples((value, row, column) =>
      draws[row * size.range + column] < 5e-4 ? -9999 : value,
    );
    return { coherence: 0.7, artifacts: [...DECIBELS, fill] };
  },
  /** The logarithm of zero. */
  'infinite-specks': (_size, random) => ({
    coherence: 0.7,
    artifacts: [...DECIBELS, mapSamples((value) => (random() < 2e-3 ? -Infinity : value))],
  }),
  'zero-columns': () => ({
    coherence: 0.8,
    artifacts: [applyGain((_row, column) => Math.sign(column % 100))],
  }),
  /** About a quarter of the pixels are at 255. */
  'saturated-bytes': () => ({
    coherence: 0.7,
    texture: 0.8,
    textureScale: 4,
    artifacts: [detectAmplitude(2), convertToBytes(200)],
  }),
  /** Strips 20 dB down, as between NISAR's subswaths. */
  'dim-gaps': () => ({
    coherence: 0.45,
    artifacts: [applyGain((_row, column) => (column % 100 < 12 ? 0.1 : 1))],
  }),
  /** A ragged border at the noise floor, over a third of the image. */
  'noisy-border': (size) => {
    const isBorder = (row: number, column: number) =>
      column + 0.35 * row + 12 * Math.sin(row / 9) < 0.513 * size.range;
    return {
      coherence: 0.7,
      texture: 0.3,
      artifacts: [...DECIBELS, fillWithNoise(isBorder, -45, 2)],
    };
  },
  /** Radio interference 20 dB above the ground, on other lines on each date. */
  interference: () => ({ coherence: 0.7, artifacts: [addInterference(0.06, 8)] }),
  /** Bright points every 12 px that move with the ground, over faint speckle. */
  lattice: () => ({
    coherence: 0.3,
    brightness: (row, column) => (row % 12 < 3 && column % 12 < 3 ? 4 : 1),
  }),
  /** Straight edges and no coherence: the motion along an edge is undetermined. */
  shore: () => ({
    coherence: 0,
    brightness: (_row, column) => (column % 150 < 75 ? 10 : 1),
    artifacts: [detectAmplitude(1)],
  }),
  /** The images share only the sensor's row and column gains, so nothing can be measured. */
  'gain-stripes': (size, random) => {
    const rowGains = generateNormalValues(size.azimuth, random);
    const columnGains = generateNormalValues(size.range, random);
    const stripes = applyGain(
      (row, column) => 1 + (0.08 * (rowGains[row] + columnGains[column])) / Math.SQRT2,
    );
    return { coherence: 0, artifacts: [detectAmplitude(3), stripes] };
  },
} satisfies Record<string, (size: AxisPair, random: Random) => Omit<Scene, 'size'>>;

export type ArtifactSceneName = keyof typeof SCENE_BUILDERS;
export const ARTIFACT_SCENE_NAMES = Object.keys(SCENE_BUILDERS) as ArtifactSceneName[];
export const ARTIFACT_PARAMS = { window: pair(64), search: pair(12), skip: pair(32) };

export function createArtifactScene(name: ArtifactSceneName, size = pair(448), seed = 1): Scene {
  // The speckle uses `seed` itself, and must be independent of the artifacts.
  return {
    size,
    seed,
    offset: pair(1.3, -4.6),
    ...SCENE_BUILDERS[name](size, createRandom(~seed)),
  };
}
