import { computeArea, pair, type AxisPair } from '../core/axes';
import { clamp } from '../core/math';
import { createRandom, type Random } from '../core/random';
import { createNoiseMap, type Scene } from './simulate';

/** No coherent speckle: only the texture can be tracked. */
export const FEATURES_ONLY = { coherence: 0, texture: 0.6, textureScale: 2 };
const LANDSLIDE_SPACING_PX = 128;

/** 0 on rock and 1 mid-stream, for meandering streams 256 px wide, one every 512 px. */
function computeStreamProfile(row: number, column: number): number {
  const distance = Math.abs(((column + 512 + 40 * Math.sin(row / 170)) % 512) - 256);
  return (1 - Math.tanh((distance - 128) / 40)) / 2;
}

/**
 * Pairs whose motion varies inside a window. The phase that range motion adds is left out. A range
 * strain of a few percent would decorrelate real speckle, so speckle is strained in azimuth only.
 */
const SCENE_BUILDERS = {
  'shear-speckle': () => ({
    coherence: 0.7,
    offset: (row, column) => pair(6.3 * computeStreamProfile(row, column), 0),
  }),
  'shear-features': () => ({
    ...FEATURES_ONLY,
    offset: (row, column) => {
      const profile = computeStreamProfile(row, column);
      return pair(7.4 * profile, -4.3 * profile);
    },
  }),
  /** Eddies that turn by up to 5 degrees. */
  rotation: () => {
    const rate = (2 * Math.PI) / 640;
    const amplitude = (5 * Math.PI) / 180 / rate;
    return {
      ...FEATURES_ONLY,
      offset: (row, column) =>
        pair(
          amplitude * Math.cos(rate * row) * Math.sin(rate * column),
          -amplitude * Math.sin(rate * row) * Math.cos(rate * column),
        ),
    };
  },
  fault: (_size, random) => {
    const shift = 300 * random();
    return {
      coherence: 0.7,
      offset: (row, column) =>
        Math.sin(((row + 0.6 * column + shift) * Math.PI) / 400) > 0
          ? pair(1.5, -0.95)
          : pair(-0.9, 0.55),
    };
  },
  /** Gaussian bumps of 1 px, with standard deviations of 12 to 30 px. */
  landslides: (size, random) => {
    const createBumps = (rowIndex: number) =>
      Array.from({ length: Math.round(size.range / LANDSLIDE_SPACING_PX) }, (_, columnIndex) => ({
        row: (rowIndex + 0.5) * LANDSLIDE_SPACING_PX + 40 * random() - 20,
        column: (columnIndex + 0.5) * LANDSLIDE_SPACING_PX + 40 * random() - 20,
        height: random() < 0.5 ? -1 : 1,
        variance: (12 + 18 * random()) ** 2,
      }));
    const rowCount = Math.round(size.azimuth / LANDSLIDE_SPACING_PX);
    const bumps = Array.from({ length: rowCount }, (_, rowIndex) => createBumps(rowIndex));
    const offset = (row: number, column: number) => {
      // Bumps beyond the four nearest add under 0.002 px.
      const top = Math.floor(row / LANDSLIDE_SPACING_PX - 0.5);
      const left = Math.floor(column / LANDSLIDE_SPACING_PX - 0.5);
      let azimuth = 0.25;
      for (let corner = 0; corner < 4; corner++) {
        const bump = bumps[top + (corner >> 1)]?.[left + (corner & 1)];
        if (!bump) continue;
        const square = (row - bump.row) ** 2 + (column - bump.column) ** 2;
        azimuth += bump.height * Math.exp(-square / (2 * bump.variance));
      }
      return pair(azimuth, -0.4);
    };
    return { coherence: 0.8, offset };
  },
  'bright-rock': (size, random) => {
    const noise = createNoiseMap(size, 40, random);
    const isCovered = (row: number, column: number) => noise(row, column) > 0.9;
    return {
      coherence: 0.55,
      offset: pair(3.3, -4.4),
      stationary: { isCovered, gain: 4, coherence: 0.9, texture: 0.3 },
    };
  },
  'bright-targets': (size, random) => {
    const draws = Float32Array.from({ length: computeArea(size) }, random);
    const isCovered = (row: number, column: number) => draws[row * size.range + column] < 1e-4;
    return {
      coherence: 0.55,
      offset: pair(-2.6, 5.2),
      stationary: { isCovered, gain: 40, coherence: 1, texture: 0 },
    };
  },
  'patchy-coherence': (size, random) => {
    const noise = createNoiseMap(size, 70, random);
    return {
      texture: 0,
      coherence: (row, column) => clamp(0.33 + 0.2 * noise(row, column), 0.2, 0.9),
      offset: (_row, column) => pair(1.4 + column / size.range, -2.7),
    };
  },
  /** Nearly periodic stripes 9 px apart, which also match one period off. */
  crevasses: (size, random) => {
    const noise = createNoiseMap(size, 60, random);
    const computePhase = (row: number, column: number) =>
      (2 * Math.PI * (0.94 * row + 0.34 * column)) / 9 + 0.5 * noise(row, column);
    return {
      coherence: 0.3,
      texture: 0.1,
      offset: pair(5.6, 2.2),
      brightness: (row, column) => Math.exp(0.8 * Math.sin(computePhase(row, column))),
    };
  },
} satisfies Record<string, (size: AxisPair, random: Random) => Omit<Scene, 'size'>>;

export type DeformationSceneName = keyof typeof SCENE_BUILDERS;
export const DEFORMATION_SCENE_NAMES = Object.keys(SCENE_BUILDERS) as DeformationSceneName[];
export const DEFORMATION_PARAMS = { window: pair(64), search: pair(12), skip: pair(16) };

export function createDeformationScene(
  name: DeformationSceneName,
  size = pair(1024),
  seed = 1,
): Scene {
  // The speckle uses `seed` itself, and must be independent of the maps.
  return { size, seed, texture: 0.3, ...SCENE_BUILDERS[name](size, createRandom(~seed)) };
}
