import { pair, type AxisPair, AXES, mapAxes } from '../core/axes';
import { FEATURES_ONLY } from './deformation-scenes';
import { simulatePair, type Scene, type SimulatedPair } from './simulate';
import { Status, type OffsetField } from '../model/offset-field';
import { windowCentre, windowCount, type WindowLayout } from '../model/window-grid';
import type { OffsetFunction } from './warp';

const TOPS = { coherence: 0.8, bandwidth: pair(0.67, 0.88), dopplerRate: 0.0072 };

const SCENE_OPTIONS = {
  'coherence-95': { coherence: 0.95 },
  'coherence-80': { coherence: 0.8 },
  'coherence-60': { coherence: 0.6 },
  'coherence-40': { coherence: 0.4 },
  'coherence-30': { coherence: 0.3 },
  doppler: { coherence: 0.8, carrier: pair(0.35, 0) },
  tops: TOPS,
  mosaic: { ...TOPS, burstLines: 430, dopplerChange: 0.2 },
  fringes: { coherence: 0.6, fringes: pair(0.011, 0.037) },
  textured: { coherence: 0.6, texture: 0.6 },
  features: FEATURES_ONLY,
} satisfies Record<string, Omit<Scene, 'size'>>;

export type AccuracySceneName = keyof typeof SCENE_OPTIONS;
export const ACCURACY_SCENE_NAMES = Object.keys(SCENE_OPTIONS) as AccuracySceneName[];

/** A scene of the accuracy table. Its offsets sweep every fraction of a pixel on both axes. */
export function createAccuracyScene(
  name: AccuracySceneName,
  size: AxisPair = pair(2048),
  seed = 1,
): Scene {
  const offset = (row: number, column: number) => ({
    azimuth: 2 + column / size.range,
    range: -5 + row / size.azimuth,
  });
  return { ...SCENE_OPTIONS[name], size, seed, offset };
}

/** The kinds of ground on which chance matches are counted. */
export const UNRELATED_SCENES = {
  'unrelated-speckle': {},
  'unrelated-texture': { texture: 0.6 },
  'unrelated-narrow-band': { bandwidth: pair(0.3) },
} satisfies Record<string, Omit<Scene, 'size'>>;

/** Two images of the same kind of ground that have nothing in common. */
export function simulateUnrelatedPair(scene: Scene): SimulatedPair {
  const { secondary } = simulatePair({ ...scene, seed: ~(scene.seed ?? 1) });
  return { ...simulatePair(scene), secondary };
}

export interface Score {
  /** The error per axis in pixels, over the good windows. */
  readonly rms: number;
  /** Their mean error. */
  readonly bias: AxisPair;
  /** The RMS of their errors over their reported sigmas: 1 if the covariance is calibrated. */
  readonly errorOverSigma: number;
  /** Fractions of all windows: with an offset within a pixel of the truth, beyond it, and without. */
  readonly good: number;
  readonly wrong: number;
  readonly missing: number;
  /** The fraction within 0.2 px on both axes. */
  readonly accurate: number;
  /** The fraction that is off by over 0.1 px and 4 sigmas on either axis. */
  readonly overconfident: number;
  /** The fraction within 0.5 px on both axes. */
  readonly measured: number;
  /** The fraction that is off by over 0.5 px and 4 sigmas on either axis. */
  readonly mismatched: number;
}

/** Compares results with the truth at each window's centre. `counted` statuses carry an offset. */
export function scoreResults(
  results: OffsetField,
  layout: WindowLayout,
  truth: OffsetFunction,
  counted: readonly number[] = [Status.ok],
): Score {
  const total = windowCount(layout);
  const sums = { azimuth: 0, range: 0, squares: 0, scaledSquares: 0, good: 0, wrong: 0 };
  const counts = { accurate: 0, overconfident: 0, measured: 0, mismatched: 0 };
  for (let index = 0; index < total; index++) {
    if (!counted.includes(results.status[index])) continue;
    const centre = windowCentre(layout, index);
    const expected = truth(centre.azimuth, centre.range);
    const error = mapAxes((axis) => results[axis][index] - expected[axis]);
    const isWithin = (limitPx: number) => AXES.every((axis) => Math.abs(error[axis]) <= limitPx);
    const exceedsSigmas = (limitPx: number) =>
      AXES.some(
        (axis) => error[axis] ** 2 > Math.max(limitPx ** 2, 16 * results[`${axis}Variance`][index]),
      );
    if (isWithin(0.2)) counts.accurate++;
    if (exceedsSigmas(0.1)) counts.overconfident++;
    if (isWithin(0.5)) counts.measured++;
    if (exceedsSigmas(0.5)) counts.mismatched++;
    if (!isWithin(1)) {
      sums.wrong++;
      continue;
    }
    sums.good++;
    for (const axis of AXES) {
      sums[axis] += error[axis];
      sums.squares += error[axis] ** 2;
      sums.scaledSquares += error[axis] ** 2 / results[`${axis}Variance`][index];
    }
  }
  return {
    rms: Math.sqrt(sums.squares / (2 * sums.good)),
    bias: mapAxes((axis) => sums[axis] / sums.good),
    errorOverSigma: Math.sqrt(sums.scaledSquares / (2 * sums.good)),
    good: sums.good / total,
    wrong: sums.wrong / total,
    missing: (total - sums.good - sums.wrong) / total,
    accurate: counts.accurate / total,
    overconfident: counts.overconfident / total,
    measured: counts.measured / total,
    mismatched: counts.mismatched / total,
  };
}
