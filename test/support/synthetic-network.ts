import { pair } from '../../src/core/axes';
import { createRandom, generateNormalValues } from '../../src/core/random';
import { proposeNetwork, type PairField, type StackPair } from '../../src/model/stack';
import type { StackInput } from '../../src/postprocess/stack/invert-stack';
import { runStackTask } from '../../src/postprocess/stack/stack-tasks';

export interface NetworkScene {
  readonly dateCount: number;
  readonly cellCount: number;
  readonly pairs?: readonly StackPair[];
  /** The fraction of a pair's variance that is its own. The rest belongs to its dates. */
  readonly ownFraction?: number;
  /** The dates' errors accumulate, as when speckle decorrelates with time. */
  readonly isRandomWalk?: boolean;
  readonly seed?: number;
}

const SIGMAS = pair(0.05, 0.02);
export const INTERVAL_DAYS = 12;

export function listDates(count: number): string[] {
  return Array.from({ length: count }, (_, index) =>
    new Date(Date.UTC(2024, 0, 1 + INTERVAL_DAYS * index)).toISOString(),
  );
}

/** The same in every cell, in pixels. */
export const getTrueDisplacement = (date: number) => pair(0.3 * date, -0.1 * date);

/** Pairs with honest variances. The dates differ in noise by a factor of two. */
export function simulateNetwork(scene: NetworkScene): StackInput<PairField> {
  const { dateCount, cellCount, ownFraction = 0.2, isRandomWalk, seed = 1 } = scene;
  const dates = listDates(dateCount);
  const { pairs = proposeNetwork(dates) } = scene;
  const random = createRandom(seed);
  const scales = dates.map((_, date) => (isRandomWalk || date % 3 ? 1 : 2));
  const [azimuthNoise, rangeNoise] = [0, 1].map(() => {
    const noise = scales.map((scale) =>
      generateNormalValues(cellCount, random).map((value) => scale * value),
    );
    for (let date = 1; isRandomWalk && date < dateCount; date++)
      noise[date] = noise[date].map((value, cell) => value + noise[date - 1][cell]);
    return noise;
  });
  const sources = pairs.map(({ reference, secondary }): PairField => {
    const variance = isRandomWalk
      ? secondary - reference
      : scales[reference] ** 2 + scales[secondary] ** 2;
    const [ownScale, dateScale] = [ownFraction * variance, 1 - ownFraction].map(Math.sqrt);
    const createOffsets = (axis: 'azimuth' | 'range', noise: Float32Array[]) => {
      const truth = getTrueDisplacement(secondary - reference)[axis];
      return generateNormalValues(cellCount, random).map(
        (value, cell) =>
          truth +
          SIGMAS[axis] *
            (ownScale * value + dateScale * (noise[secondary][cell] - noise[reference][cell])),
      );
    };
    return {
      azimuth: createOffsets('azimuth', azimuthNoise),
      range: createOffsets('range', rangeNoise),
      azimuthVariance: new Float32Array(cellCount).fill(variance * SIGMAS.azimuth ** 2),
      rangeVariance: new Float32Array(cellCount).fill(variance * SIGMAS.range ** 2),
      covariance: new Float32Array(cellCount).fill(0),
    };
  });
  return {
    dates,
    pairs,
    sources,
    layout: {
      kind: 'grid',
      window: pair(8),
      start: pair(0),
      skip: pair(8),
      count: pair(1, cellCount),
    },
    runTask: (task) => runStackTask(task, slicePairField),
    threadCount: 2,
  };
}

/** A view of `count` windows. */
export function slicePairField(field: PairField, start: number, count: number): PairField {
  const getView = (name: keyof PairField) => field[name].subarray(start, start + count);
  return {
    azimuth: getView('azimuth'),
    range: getView('range'),
    azimuthVariance: getView('azimuthVariance'),
    rangeVariance: getView('rangeVariance'),
    covariance: getView('covariance'),
  };
}
