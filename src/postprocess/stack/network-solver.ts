// Weighted least squares on one cell's network of pairs. The normal matrix is a graph Laplacian, so
// eliminating the dates from last to first only adds positive weights: a pivot is exactly zero where
// a date has no link to an earlier one. Both axes share the weights, and so one factorisation.
import type { StackPair } from '../../model/stack';

/** A misfit is an outlier beyond this many variances, summed over both axes, plus the floor in px². */
const MAX_SQUARED_MISFIT = 9;
const MISFIT_FLOOR = 0.01;
/** Below this redundancy number, no other pair checks a pair. */
const MIN_REDUNDANCY = 1e-6;
/** Pairs in series have equal test statistics, to within this ratio. */
const TIE_RATIO = 1 - 1e-4;
/** With this many closed triangles, the threshold is a multiple of their mean squared misfit instead. */
const MIN_TRIANGLES = 10;
const TRIANGLE_MISFIT_FACTOR = 12;
/** A pair follows the trend if it is this many times closer to it than the solution is. */
const MIN_TREND_RATIO = 4;
/** Of restoring and rejecting pairs. One at the threshold may alternate between the two. */
const MAX_ROUNDS = 5;
const IS_OPEN = 1;
const IS_CLOSED = 2;
const UNREACHED = -1;

/** The sparsity of the factor, which is the same for every cell. An edge leads to an earlier date. */
function analyseNetwork(dateCount: number, pairs: readonly StackPair[]) {
  const sets = Array.from({ length: dateCount }, () => new Set<number>());
  for (const { reference, secondary } of pairs) sets[secondary].add(reference);
  const lists: number[][] = [];
  for (let date = dateCount - 1; date >= 0; date--) {
    const list = (lists[date] = [...sets[date]].sort((a, b) => a - b));
    for (const other of list.slice(0, -1)) sets[list.at(-1)!].add(other);
  }
  const starts = new Int32Array(dateCount + 1);
  lists.forEach(({ length }, date) => (starts[date + 1] = starts[date] + length));
  const findEdge = (earlier: number, later: number) =>
    starts[later] + lists[later].indexOf(earlier);
  const indices = new Map(
    pairs.map((pair, index) => [pair.reference * dateCount + pair.secondary, index]),
  );
  return {
    starts,
    neighbours: Int32Array.from(lists.flat()),
    pairEdges: Int32Array.from(pairs, (pair) => findEdge(pair.reference, pair.secondary)),
    /** For each date, the edges between every two of its neighbours. */
    fills: lists.map((list) =>
      Int32Array.from(
        list.flatMap((later, count) => list.slice(0, count).map((each) => findEdge(each, later))),
      ),
    ),
    /** Triples of pairs: the two short sides, then the long one. */
    triangles: Int32Array.from(
      pairs.flatMap(({ reference, secondary }, long) =>
        lists[secondary].flatMap((middle) => {
          const first = indices.get(reference * dateCount + middle);
          const second = indices.get(middle * dateCount + secondary);
          return first === undefined || second === undefined ? [] : [first, second, long];
        }),
      ),
    ),
  };
}

/** All arrays are reused from cell to cell. */
export function createNetworkSolver(days: Float64Array, pairs: readonly StackPair[]) {
  const dateCount = days.length;
  const { starts, neighbours, pairEdges, fills, triangles } = analyseNetwork(dateCount, pairs);
  const pairCount = pairs.length;
  const references = Int32Array.from(pairs, ({ reference }) => reference);
  const secondaries = Int32Array.from(pairs, ({ secondary }) => secondary);
  /** Edge weights, which elimination turns into multipliers. */
  const factors = new Float64Array(neighbours.length);
  const edgeCofactors = new Float64Array(neighbours.length);
  const inversePivots = new Float64Array(dateCount);
  const azimuth = new Float64Array(dateCount);
  const range = new Float64Array(dateCount);
  const cofactors = new Float64Array(dateCount);
  const roots = new Int32Array(dateCount);
  const degrees = new Float64Array(dateCount);
  const weightSums = new Float64Array(dateCount);
  /** 1 for each pair that is left out. */
  const rejected = new Uint8Array(pairCount);
  const statistics = new Float64Array(pairCount);
  const suspects = new Int32Array(pairCount);
  /** The squared misfit and the variance of each triangle. */
  const loops = new Float64Array(triangles.length);
  /** The azimuth misfit, the range misfit and the variance of each suspect. */
  const misfits = new Float64Array(3 * pairCount);
  /** From a pair's reference to its secondary. */
  const flows = new Int8Array(pairCount);
  /** The pair through which a search reached each date. */
  const parents = new Int32Array(dateCount);
  const incidentPairs = Array.from({ length: dateCount }, (): number[] => []);
  pairs.forEach(({ reference, secondary }, pair) => {
    for (const date of [reference, secondary]) incidentPairs[date].push(pair);
  });
  /** Whether a pair in use is the only link between two sets of dates. */
  let hasBridge = false;
  let threshold = MAX_SQUARED_MISFIT;
  const isOutlier = (rows: number, columns: number, variance: number) =>
    rows * rows + columns * columns > threshold * variance + MISFIT_FLOOR;

  /** Solves for the pairs that are not rejected. The first date of each component is zero. */
  function solve(values: Float64Array, base: number): void {
    for (let edge = 0; edge < factors.length; edge++) factors[edge] = 0;
    for (let date = 0; date < dateCount; date++)
      azimuth[date] = range[date] = degrees[date] = weightSums[date] = 0;
    for (let pair = 0, offset = base; pair < pairCount; pair++, offset += 3) {
      const weight = values[offset + 2];
      if (weight === 0 || rejected[pair]) continue;
      const first = references[pair];
      const second = secondaries[pair];
      const weightedAzimuth = weight * values[offset];
      const weightedRange = weight * values[offset + 1];
      factors[pairEdges[pair]] = weight;
      azimuth[first] -= weightedAzimuth;
      azimuth[second] += weightedAzimuth;
      range[first] -= weightedRange;
      range[second] += weightedRange;
      degrees[first]++;
      degrees[second]++;
      weightSums[first] += weight;
      weightSums[second] += weight;
    }
    for (let date = dateCount - 1; date >= 0; date--) {
      const start = starts[date];
      const end = starts[date + 1];
      let pivot = 0;
      for (let edge = start; edge < end; edge++) pivot += factors[edge];
      const inverse = (inversePivots[date] = pivot > 0 ? 1 / pivot : 0);
      const fill = fills[date];
      const azimuthSum = azimuth[date];
      const rangeSum = range[date];
      for (let edge = start, position = 0; edge < end; edge++) {
        const weight = factors[edge];
        for (let other = start; other < edge; other++)
          factors[fill[position++]] += weight * factors[other];
        const factor = (factors[edge] = weight * inverse);
        azimuth[neighbours[edge]] += factor * azimuthSum;
        range[neighbours[edge]] += factor * rangeSum;
      }
    }
    // Back substitution, with Takahashi's recurrence for the entries of the inverse on the edges.
    for (let date = 0; date < dateCount; date++) {
      const start = starts[date];
      const end = starts[date + 1];
      const fill = fills[date];
      let cofactor = inversePivots[date];
      let azimuthSum = azimuth[date] * cofactor;
      let rangeSum = range[date] * cofactor;
      let root = date;
      for (let edge = start, position = 0; edge < end; edge++) {
        const factor = factors[edge];
        const neighbour = neighbours[edge];
        if (factor > 0) root = roots[neighbour];
        azimuthSum += factor * azimuth[neighbour];
        rangeSum += factor * range[neighbour];
        let sum = factor * cofactors[neighbour];
        for (let other = start; other < edge; other++) {
          const between = edgeCofactors[fill[position++]];
          sum += factors[other] * between;
          edgeCofactors[other] += factor * between;
        }
        edgeCofactors[edge] = sum;
      }
      for (let edge = start; edge < end; edge++) cofactor += factors[edge] * edgeCofactors[edge];
      azimuth[date] = azimuthSum;
      range[date] = rangeSum;
      cofactors[date] = cofactor;
      roots[date] = root;
    }
  }

  const getMisfit = (solution: Float64Array, pair: number, value: number) =>
    value - solution[secondaries[pair]] + solution[references[pair]];

  /** Baarda's test: rejects the worst pair, with all that cannot be told from it. False if none fails. */
  function rejectWorst(values: Float64Array, base: number, isDryRun: boolean): boolean {
    let maximum = 0;
    hasBridge = false;
    for (let pair = 0, offset = base; pair < pairCount; pair++, offset += 3) {
      const weight = values[offset + 2];
      const first = references[pair];
      const second = secondaries[pair];
      const azimuthMisfit = values[offset] - azimuth[second] + azimuth[first];
      const rangeMisfit = values[offset + 1] - range[second] + range[first];
      const squared = azimuthMisfit * azimuthMisfit + rangeMisfit * rangeMisfit;
      const redundancy =
        1 - weight * (cofactors[first] + cofactors[second] - 2 * edgeCofactors[pairEdges[pair]]);
      statistics[pair] = 0;
      hasBridge ||= redundancy < MIN_REDUNDANCY && !rejected[pair];
      if (
        squared * weight <= redundancy * (threshold + MISFIT_FLOOR * weight * redundancy) ||
        rejected[pair] ||
        redundancy < MIN_REDUNDANCY
      )
        continue;
      if (isDryRun) return true;
      maximum = Math.max(maximum, (statistics[pair] = (squared * weight) / redundancy));
    }
    if (maximum === 0) return false;
    for (let pair = 0; pair < pairCount; pair++)
      if (statistics[pair] >= TIE_RATIO * maximum) rejected[pair] = 1;
    return true;
  }

  /** Writes the rejected pairs to `suspects`, and returns their count. */
  function listRejected(): number {
    let count = 0;
    for (let pair = 0; pair < pairCount; pair++) if (rejected[pair]) suspects[count++] = pair;
    return count;
  }

  /** Rejects the pairs that lie in triangles, none of which closes. False if there is none. */
  function rejectUnclosed(values: Float64Array, base: number): boolean {
    let closedCount = 0;
    let ratioSum = 0;
    for (let index = 0; index < triangles.length; index += 3) {
      const first = base + 3 * triangles[index];
      const second = base + 3 * triangles[index + 1];
      const long = base + 3 * triangles[index + 2];
      const variance = 1 / values[first + 2] + 1 / values[second + 2] + 1 / values[long + 2];
      const azimuthSum = values[first] + values[second] - values[long];
      const rangeSum = values[first + 1] + values[second + 1] - values[long + 1];
      loops[index] = azimuthSum * azimuthSum + rangeSum * rangeSum;
      loops[index + 1] = variance;
      if (variance === Infinity || isOutlier(azimuthSum, rangeSum, variance)) continue;
      closedCount++;
      ratioSum += loops[index] / variance;
    }
    // Loops close better than the variances suggest, and two outliers agree less often within less.
    if (closedCount >= MIN_TRIANGLES)
      threshold = Math.min(threshold, (TRIANGLE_MISFIT_FACTOR * ratioSum) / closedCount);
    for (let index = 0; index < triangles.length; index += 3) {
      if (loops[index + 1] === Infinity) continue;
      const isOpen = loops[index] > threshold * loops[index + 1] + MISFIT_FLOOR;
      for (let side = 0; side < 3; side++)
        rejected[triangles[index + side]] |= isOpen ? IS_OPEN : IS_CLOSED;
    }
    for (let pair = 0; pair < pairCount; pair++)
      rejected[pair] = Number(rejected[pair] === IS_OPEN);
    return rejected.includes(1);
  }

  /** Restores rejected pairs that fit the solution and, if `canJoin`, two that join the same components alike. */
  function restoreConsistent(values: Float64Array, base: number, canJoin: boolean): boolean {
    const count = listRejected();
    let isChanged = false;
    for (let index = 0; index < count; index++) {
      const pair = suspects[index];
      const offset = base + 3 * pair;
      const from = roots[references[pair]];
      const to = roots[secondaries[pair]];
      const azimuthMisfit = getMisfit(azimuth, pair, values[offset]);
      const rangeMisfit = getMisfit(range, pair, values[offset + 1]);
      const variance = 1 / values[offset + 2];
      let isConsistent = from === to && !isOutlier(azimuthMisfit, rangeMisfit, 2 * variance);
      for (let position = 0; canJoin && from !== to && position < count; position++) {
        const other = suspects[position];
        const otherFrom = roots[references[other]];
        const otherTo = roots[secondaries[other]];
        const sign = otherFrom === from ? 1 : -1;
        const otherOffset = base + 3 * other;
        isConsistent ||=
          other !== pair &&
          (sign > 0 ? otherTo === to : otherFrom === to && otherTo === from) &&
          !isOutlier(
            azimuthMisfit - sign * getMisfit(azimuth, other, values[otherOffset]),
            rangeMisfit - sign * getMisfit(range, other, values[otherOffset + 1]),
            variance + 1 / values[otherOffset + 2],
          );
      }
      if (isConsistent) rejected[pair] = 0;
      isChanged ||= isConsistent;
    }
    return isChanged;
  }

  /** Sends a unit of flow through the pairs in use. If it cannot, `parents` marks the dates that it reached. */
  function augmentFlow(values: Float64Array, base: number, source: number, sink: number): boolean {
    parents.fill(UNREACHED);
    parents[source] = pairCount;
    const queue = [source];
    for (const date of queue)
      for (const pair of incidentPairs[date]) {
        const isForward = references[pair] === date;
        const next = isForward ? secondaries[pair] : references[pair];
        if (rejected[pair] || values[base + 3 * pair + 2] === 0) continue;
        if (parents[next] !== UNREACHED || flows[pair] === (isForward ? 1 : -1)) continue;
        parents[next] = pair;
        queue.push(next);
      }
    if (parents[sink] === UNREACHED) return false;
    for (let date = sink; date !== source;) {
      const pair = parents[date];
      flows[pair] += secondaries[pair] === date ? 1 : -1;
      date = references[pair] + secondaries[pair] - date;
    }
    return true;
  }

  /** Whether a pair, unlike the solution, continues the mean velocity of the time outside its dates. */
  function followsTrend(values: Float64Array, base: number, pair: number): boolean {
    const from = references[pair];
    const to = secondaries[pair];
    const root = roots[from];
    const last = roots.lastIndexOf(root);
    const interval = days[to] - days[from];
    const scale = interval / (days[last] - days[root] - interval);
    let pairSquare = 0;
    let solutionSquare = 0;
    for (let axis = 0; axis < 2; axis++) {
      const solution = axis === 0 ? azimuth : range;
      const step = solution[to] - solution[from];
      const trend = scale * (solution[last] - step);
      pairSquare += (values[base + 3 * pair + axis] - trend) ** 2;
      solutionSquare += (step - trend) ** 2;
    }
    return MIN_TREND_RATIO ** 2 * pairSquare < solutionSquare;
  }

  /**
   * Rejected pairs with one misfit support another solution, in which some dates are shifted by it.
   * The pairs in use that oppose it are a minimum cut. They are rejected unless they are the majority,
   * and replaced if they are the minority. The trend is one more vote, which can withhold a value
   * but never supply one. False if nothing changed.
   */
  function rejectOutvoted(values: Float64Array, base: number): boolean {
    let count = 0;
    for (let pair = 0; pair < pairCount; pair++) {
      if (!rejected[pair] || roots[references[pair]] !== roots[secondaries[pair]]) continue;
      misfits[3 * count] = getMisfit(azimuth, pair, values[base + 3 * pair]);
      misfits[3 * count + 1] = getMisfit(range, pair, values[base + 3 * pair + 1]);
      misfits[3 * count + 2] = 1 / values[base + 3 * pair + 2];
      suspects[count++] = pair;
    }
    for (let first = 0; first < 3 * count; first += 3) {
      const group = [];
      for (let other = first; other < 3 * count; other += 3) {
        const rows = misfits[other];
        const columns = misfits[other + 1];
        const sign = Math.sign(misfits[first] * rows + misfits[first + 1] * columns);
        const variance = misfits[first + 2] + misfits[other + 2];
        if (isOutlier(misfits[first] - sign * rows, misfits[first + 1] - sign * columns, variance))
          continue;
        const pair = suspects[other / 3];
        const source = sign > 0 ? secondaries[pair] : references[pair];
        group.push({ pair, source, sink: references[pair] + secondaries[pair] - source });
      }
      const votes = followsTrend(values, base, suspects[first / 3]) ? [...group, group[0]] : group;
      if (votes.length < 2 && !hasBridge) continue;
      flows.fill(0);
      // One unit more than the votes tells a tie from a majority.
      const blocked = [...votes, group[0]].findIndex(
        ({ source, sink }) => !augmentFlow(values, base, source, sink),
      );
      if (blocked < 0) continue;
      const isShifted = (date: number) => parents[date] !== UNREACHED;
      for (let pair = 0; pair < pairCount; pair++)
        if (
          isShifted(references[pair]) !== isShifted(secondaries[pair]) &&
          values[base + 3 * pair + 2] > 0
        )
          rejected[pair] = 1;
      for (const { pair, source, sink } of blocked < group.length ? group : [])
        if (isShifted(source) && !isShifted(sink)) rejected[pair] = 0;
      return true;
    }
    return false;
  }

  return {
    references,
    secondaries,
    azimuth,
    range,
    /** The variance of each date if the pairs were independent. */
    cofactors,
    /** The first date of each date's component. */
    roots,
    /** The count and the total weight of the pairs used at each date. */
    degrees,
    weightSums,
    rejected,
    /** `values` holds, from `base`, each pair's azimuth, range and weight. A missing pair has zeros. */
    solveRobustly(this: void, values: Float64Array, base: number): void {
      rejected.fill(0);
      threshold = MAX_SQUARED_MISFIT;
      solve(values, base);
      if (!rejectWorst(values, base, true)) return;
      // Several outliers mask each other in least squares, but not in triangles.
      if (rejectUnclosed(values, base)) solve(values, base);
      for (let round = 0; round < MAX_ROUNDS; round++) {
        // Two outliers that agree by chance close a triangle, and then right pairs seem wrong.
        let isChanged =
          restoreConsistent(values, base, round === 0) ||
          (round > 0 && rejectOutvoted(values, base));
        if (isChanged) solve(values, base);
        for (; rejectWorst(values, base, false); isChanged = true) solve(values, base);
        if (!isChanged && round > 0) return;
      }
    },
    /** The same as `cofactors`, for a weighted sum of the dates. It overwrites `coefficients`. */
    computeCofactor(this: void, coefficients: Float64Array): number {
      let sum = 0;
      for (let date = dateCount - 1; date >= 0; date--) {
        const value = coefficients[date];
        sum += value * value * inversePivots[date];
        for (let edge = starts[date]; edge < starts[date + 1]; edge++)
          coefficients[neighbours[edge]] += factors[edge] * value;
      }
      return sum;
    },
  };
}
