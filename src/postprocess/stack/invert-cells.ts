// Displacements and their variances, cell by cell. A pair's error has a part of its own, which shows
// in the closure residuals, and a part that belongs to its two dates, which cancels in every loop.
// Only the first averages out over the network.
import type { PairField, StackPair, StackResult } from '../../model/stack';
import { createNetworkSolver } from './network-solver';

/** The pairs' own fraction of their variance, where few loops measure it, and its degrees of freedom. */
const PRIOR_OWN_FRACTION = 0.3;
const PRIOR_FREEDOM = 1;
/** A date has at least this fraction of the variance of its pairs. */
const MIN_DATE_FRACTION = 1 / 8;
/** Keeps the weight of an exact match finite, in px². */
const MIN_VARIANCE = 1e-8;
/** The values of this many cells stay in the processor's cache. */
const TILE_CELLS = 64;

export interface CellModel {
  readonly days: readonly number[];
  readonly pairs: readonly StackPair[];
  readonly originIndex: number;
  /** What to subtract from each date, as azimuth and range in turn. */
  readonly corrections: Float64Array;
  /** The fractions of a pair's date error that is white, and that a random walk adds each day. */
  readonly whiteFraction: number;
  readonly walkFractionPerDay: number;
}

export type CellResults = Omit<StackResult, 'dates' | 'pairs' | 'originIndex' | 'isRegistered'>;

export function allocateCellResults(dateCount: number, cellCount: number): CellResults {
  const createPlane = () => new Float32Array(cellCount);
  const createField = () => ({
    azimuth: createPlane(),
    range: createPlane(),
    variance: createPlane(),
  });
  return {
    displacements: Array.from({ length: dateCount }, createField),
    velocity: createField(),
    azimuthFraction: createPlane(),
    covarianceFraction: createPlane(),
    closure: createPlane(),
    pairCount: createPlane(),
  };
}

export function listResultPlanes({
  displacements,
  velocity,
  ...planes
}: CellResults): Float32Array[] {
  return [...displacements, velocity, planes].flatMap((group) => Object.values(group));
}

export function createCellInverter(model: CellModel, results: CellResults) {
  const { pairs, originIndex, corrections, whiteFraction, walkFractionPerDay } = model;
  const days = Float64Array.from(model.days);
  const [dateCount, pairCount] = [days.length, pairs.length];
  const solver = createNetworkSolver(days, pairs);
  const { references, secondaries, azimuth, range, cofactors, roots, rejected } = solver;
  const { degrees, weightSums, solveRobustly, computeCofactor } = solver;
  const values = new Float64Array(3 * pairCount * TILE_CELLS);
  const shapes = new Float64Array(3 * TILE_CELLS);
  const series = new Float32Array(3 * dateCount * TILE_CELLS);
  const halfVariances = new Float64Array(dateCount);
  const dateVariances = new Float64Array(dateCount);
  const slopes = new Float64Array(dateCount);

  function gatherPair(field: PairField, pair: number, first: number, count: number): void {
    const { azimuth: rows, range: columns, azimuthVariance, rangeVariance, covariance } = field;
    for (let cell = 0, offset = 3 * pair; cell < count; cell++, offset += 3 * pairCount) {
      const row = rows[first + cell];
      const column = columns[first + cell];
      const rowVariance = azimuthVariance[first + cell] + MIN_VARIANCE;
      const variance = rowVariance + rangeVariance[first + cell] + MIN_VARIANCE;
      if (!(variance > 0 && Number.isFinite(row + column + variance))) {
        values[offset] = values[offset + 1] = values[offset + 2] = 0;
        continue;
      }
      const weight = 1 / variance;
      values[offset] = row;
      values[offset + 1] = column;
      values[offset + 2] = weight;
      shapes[3 * cell]++;
      shapes[3 * cell + 1] += weight * rowVariance;
      shapes[3 * cell + 2] += weight * covariance[first + cell] || 0;
    }
  }

  function invertCell(cell: number, index: number): void {
    const base = 3 * pairCount * cell;
    solveRobustly(values, base);
    let connectedCount = 0;
    let daySum = 0;
    for (let date = 0; date < dateCount; date++) {
      halfVariances[date] = degrees[date] / (2 * weightSums[date]);
      dateVariances[date] = 0;
      if (roots[date] !== originIndex) continue;
      connectedCount++;
      daySum += days[date];
    }
    let usedCount = 0;
    let chiSquared = 0;
    let squareSum = 0;
    for (let pair = 0, offset = base; pair < pairCount; pair++, offset += 3) {
      const weight = values[offset + 2];
      const first = references[pair];
      const second = secondaries[pair];
      if (weight === 0 || rejected[pair] || roots[first] !== originIndex) continue;
      const azimuthMisfit = values[offset] - azimuth[second] + azimuth[first];
      const rangeMisfit = values[offset + 1] - range[second] + range[first];
      const squared = azimuthMisfit * azimuthMisfit + rangeMisfit * rangeMisfit;
      usedCount++;
      squareSum += squared;
      chiSquared += weight * squared;
      // A date's variance is that of its pairs, less that of their other dates.
      dateVariances[first] += 1 - weight * halfVariances[second];
      dateVariances[second] += 1 - weight * halfVariances[first];
    }
    const loopCount = usedCount - connectedCount + 1;
    const ownFraction =
      (chiSquared + PRIOR_FREEDOM * PRIOR_OWN_FRACTION) / (loopCount + PRIOR_FREEDOM);
    const dateFraction = Math.max(1 - ownFraction, 0);
    const meanDay = daySum / connectedCount;
    let spread = 0;
    let varianceSum = 0;
    for (let date = 0; date < dateCount; date++) {
      slopes[date] = 0;
      if (roots[date] !== originIndex) continue;
      const slope = (slopes[date] = days[date] - meanDay);
      spread += slope * slope;
      varianceSum += dateVariances[date] =
        dateFraction *
        Math.max(
          dateVariances[date] / weightSums[date],
          2 * MIN_DATE_FRACTION * halfVariances[date],
        );
    }
    const walkRate = (2 * walkFractionPerDay * varianceSum) / connectedCount;
    let azimuthSum = 0;
    let rangeSum = 0;
    let slopeVariance = 0;
    for (let date = 0, slopeSum = 0, offset = 3 * cell; date < dateCount; date++) {
      if (date > 0) slopeVariance += walkRate * slopeSum * slopeSum * (days[date] - days[date - 1]);
      if (usedCount > 0 && roots[date] === originIndex) {
        const slope = slopes[date];
        const row = azimuth[date] - corrections[2 * date];
        const column = range[date] - corrections[2 * date + 1];
        series[offset] = row;
        series[offset + 1] = column;
        series[offset + 2] =
          date === originIndex
            ? 0
            : ownFraction * cofactors[date] +
              whiteFraction * (dateVariances[date] + dateVariances[originIndex]) +
              walkRate * (days[date] - days[originIndex]);
        azimuthSum += slope * row;
        rangeSum += slope * column;
        slopeVariance += whiteFraction * slope * slope * dateVariances[date];
        slopeSum += slope;
      } else {
        series[offset] = series[offset + 1] = series[offset + 2] = NaN;
      }
      offset += 3 * TILE_CELLS;
    }
    results.velocity.azimuth[index] = azimuthSum / spread;
    results.velocity.range[index] = rangeSum / spread;
    results.velocity.variance[index] =
      (slopeVariance + ownFraction * computeCofactor(slopes)) / (spread * spread);
    results.azimuthFraction[index] = shapes[3 * cell + 1] / shapes[3 * cell];
    results.covarianceFraction[index] = shapes[3 * cell + 2] / shapes[3 * cell];
    results.closure[index] = loopCount > 0 ? Math.sqrt(squareSum / usedCount) : NaN;
    results.pairCount[index] = usedCount;
  }

  function scatterDate(date: number, start: number, count: number): void {
    const { azimuth: rows, range: columns, variance } = results.displacements[date];
    for (let cell = 0, offset = 3 * TILE_CELLS * date; cell < count; cell++) {
      rows[start + cell] = series[offset++];
      columns[start + cell] = series[offset++];
      variance[start + cell] = series[offset++];
    }
  }

  return {
    /** Inverts the cells of `fields`, one for each pair, into `results`. */
    invertBlock(fields: readonly PairField[]): void {
      const { length } = fields[0].azimuth;
      for (let first = 0; first < length; first += TILE_CELLS) {
        const count = Math.min(TILE_CELLS, length - first);
        shapes.fill(0);
        for (let pair = 0; pair < pairCount; pair++) gatherPair(fields[pair], pair, first, count);
        for (let cell = 0; cell < count; cell++) invertCell(cell, first + cell);
        for (let date = 0; date < dateCount; date++) scatterDate(date, first, count);
      }
    },
    /** Whether a pair was used, after a block of one cell. */
    isUsed: (pair: number) =>
      values[3 * pair + 2] > 0 && !rejected[pair] && roots[references[pair]] === originIndex,
  };
}
