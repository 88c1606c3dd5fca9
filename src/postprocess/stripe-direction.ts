// Detects parallel streaks from the second differences of offsets, which ramps and broad motion barely affect.

import { AXES, mapAxes, type Axis, type AxisPair } from '../core/axes';
import { computeMedian } from '../core/statistics';
import type { WindowGrid } from '../model/window-grid';
import { gatherValues, getWindowCentres, subsampleIndices } from './sampling';
import type { ClassifiedField } from './stable-ground';

/** Half the side of the searched area, in lags. Steps of one degree resolve its lines. */
const SEARCH_RADIUS_LAGS = 32;
/** A straight fault or glacier margin stays under this, since it affects few lines. */
const MIN_CORRELATION = 0.15;
/** The weakest part of a line over the strongest. It is near 1 for streaks, and low for a patch of motion. */
const MIN_UNIFORMITY = 0.35;

/** Pairs each stable window with the nearest ones that it does not overlap. */
export class Stencil {
  /** The distance to those neighbours, in cells. */
  readonly lag: AxisPair;
  readonly #isStable: Uint8Array;

  constructor(
    readonly field: ClassifiedField,
    readonly grid: WindowGrid,
    window: AxisPair,
  ) {
    this.lag = mapAxes((axis) => Math.max(1, Math.round(window[axis] / grid.skip[axis] + 0.4)));
    this.#isStable = new Uint8Array(field.flags.length);
    field.stable.forEach((index) => (this.#isStable[index] = 1));
  }

  getStride(axis: Axis): number {
    return this.lag[axis] * (axis === 'azimuth' ? this.grid.count.range : 1);
  }

  /** Whether the window `lagCount` lags after window `index` is stable. */
  hasNeighbour(index: number, axis: Axis, lagCount: number): boolean {
    const width = this.grid.count.range;
    const column = (index % width) + (axis === 'range' ? lagCount * this.lag.range : 0);
    return (
      column >= 0 && column < width && this.#isStable[index + lagCount * this.getStride(axis)] === 1
    );
  }

  /** NaN unless both neighbours along `axis` are stable. */
  computeSecondDifference(values: Float32Array, index: number, axis: Axis): number {
    if (!this.hasNeighbour(index, axis, -1) || !this.hasNeighbour(index, axis, 1)) return NaN;
    const stride = this.getStride(axis);
    return values[index - stride] - 2 * values[index] + values[index + stride];
  }

  /**
   * The unit normal of streaks at `degrees` from the range axis, the axis on which neighbours lie
   * farther apart across them, and that signed distance in pixels.
   */
  project(degrees: number, fixedAxis?: Axis) {
    const radians = (degrees * Math.PI) / 180;
    const normal = { azimuth: Math.cos(radians), range: -Math.sin(radians) };
    const distances = mapAxes((axis) => this.lag[axis] * this.grid.skip[axis] * normal[axis]);
    const axis =
      fixedAxis ?? (Math.abs(distances.azimuth) >= Math.abs(distances.range) ? 'azimuth' : 'range');
    return { normal, axis, distance: distances[axis] };
  }
}

/** Stable windows that do not overlap, around the one nearest to the middle of stable ground. */
function listSearchedWindows(stencil: Stencil): Uint32Array {
  const {
    field: { stable },
    grid,
    lag,
  } = stencil;
  const width = grid.count.range;
  const sample = Array.from(subsampleIndices(stable, 500));
  const middleRow = Math.floor(computeMedian(sample) / width);
  const middleColumn = computeMedian(sample.map((index) => index % width));
  const distances = sample.map((index) =>
    Math.hypot(Math.floor(index / width) - middleRow, (index % width) - middleColumn),
  );
  const centre = sample[distances.indexOf(Math.min(...distances))];
  const windows = [];
  for (let row = -SEARCH_RADIUS_LAGS; row <= SEARCH_RADIUS_LAGS; row++) {
    for (let column = -SEARCH_RADIUS_LAGS; column <= SEARCH_RADIUS_LAGS; column++) {
      const index = centre + row * lag.azimuth * width;
      if (index >= 0 && stencil.hasNeighbour(index, 'range', column))
        windows.push(index + column * lag.range);
    }
  }
  return Uint32Array.from(windows);
}

/** Whether the pattern across the lines is about as strong between each two adjacent quarters of them. */
function isUniformAlongLines(
  values: Float64Array,
  getLine: (index: number) => number,
  getPosition: (index: number) => number,
): boolean {
  const covariances = [0, 0, 0];
  const valid = values.keys().filter((index) => !Number.isNaN(values[index]));
  for (const line of Map.groupBy(valid, getLine).values()) {
    if (line.length < 4) continue;
    const sorted = line
      .sort((a, b) => getPosition(a) - getPosition(b))
      .map((index) => values[index]);
    const medians = [0, 1, 2, 3].map((quarter) =>
      computeMedian(sorted.slice((quarter * line.length) >> 2, ((quarter + 1) * line.length) >> 2)),
    );
    for (const index of covariances.keys())
      covariances[index] += line.length * medians[index] * medians[index + 1];
  }
  return Math.min(...covariances) >= MIN_UNIFORMITY * Math.max(...covariances);
}

export interface StripeDetection {
  /** The offset component that has the streaks. */
  readonly axis: Axis;
  readonly degrees: number;
  /** In standard deviations of chance. */
  readonly significance: number;
}

/**
 * For each of the offset `components` with streaks of at least `minSignificance`, the best of `candidates`:
 * the direction along which second differences most often share their sign. The strongest is first.
 */
export function detectStripes(
  stencil: Stencil,
  components: readonly Axis[],
  minSignificance: number,
  candidates: readonly number[] = Array.from({ length: 180 }, (_, index) => index - 89),
): StripeDetection[] {
  if (stencil.field.stable.length === 0 || components.length === 0) return [];
  const windows = listSearchedWindows(stencil);
  const centres = getWindowCentres(stencil.grid);
  const [rows, columns] = AXES.map((axis) =>
    gatherValues(centres[axis], windows).map((position) => position - centres[axis][windows[0]]),
  );
  // Two bins to a lag. Each axis spans up to twice the radius, on either side of the first window.
  const middleBin = 8 * SEARCH_RADIUS_LAGS + 1;
  const [sums, counts] = [new Int32Array(2 * middleBin), new Int32Array(2 * middleBin)];
  const detections = components.flatMap((component) => {
    const differences = AXES.map((axis) => {
      const values = Float64Array.from(windows, (index) =>
        stencil.computeSecondDifference(stencil.field[component], index, axis),
      );
      const median = computeMedian(values);
      return values.map((value) => value - median);
    });
    const [azimuthSigns, rangeSigns] = differences.map((values) =>
      Int8Array.from(values, Math.sign),
    );
    let best: (StripeDetection & { isMotion(this: void): boolean }) | undefined;
    for (const degrees of candidates) {
      const { normal, axis, distance } = stencil.project(degrees);
      const signs = axis === 'azimuth' ? azimuthSigns : rangeSigns;
      const [rowScale, columnScale] = AXES.map((each) => (2 * normal[each]) / distance);
      const getBin = (index: number) =>
        (middleBin + 0.5 + rowScale * rows[index] + columnScale * columns[index]) | 0;
      sums.fill(0);
      counts.fill(0);
      let [productSum, pairCount] = [0, 0];
      for (let index = 0; index < signs.length; index++) {
        const sign = signs[index];
        if (sign === 0) continue;
        const bin = getBin(index);
        productSum += sign * sums[bin];
        pairCount += counts[bin]++;
        sums[bin] += sign;
      }
      const significance = productSum / Math.sqrt(pairCount);
      const correlation = productSum / pairCount;
      const isBest = significance > (best?.significance ?? minSignificance);
      if (!isBest || correlation < MIN_CORRELATION) continue;
      const getPosition = (index: number) =>
        normal.azimuth * columns[index] - normal.range * rows[index];
      const isMotion = () =>
        !isUniformAlongLines(differences[AXES.indexOf(axis)], getBin, getPosition);
      best = { axis: component, degrees, significance, isMotion };
    }
    return best ?? [];
  });
  detections.sort((a, b) => b.significance - a.significance);
  // Motion shows in both components, so it explains a weaker detection too.
  const firstMotion = detections.findIndex(({ isMotion }) => isMotion());
  return firstMotion < 0 ? detections : detections.slice(0, firstMotion);
}
