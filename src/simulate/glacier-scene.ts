import { pair, type AxisPair } from '../core/axes';
import { interpolateLinear, sampleReliefShade, smoothStep, sampleValueNoise } from './landscape';
import type { Scene } from './simulate';

const SIZE = pair(1024, 1536);
const JUNCTION_COLUMN = 640;

/** Where a pixel lies in a channel of ice: `crossFlow` is ±1 at its margins. */
interface Channel {
  readonly crossFlow: number;
  /** Rows per column of the flow line. */
  readonly slope: number;
}

/** The terms of both channels that depend on the column alone. */
function computeColumnTerms(column: number) {
  const phase = column / 250 + 0.5;
  const rise = 620 * Math.exp(-(column - 130) / 260);
  const slope = rise / 260;
  return {
    trunkBend: 105 * Math.sin(phase),
    trunkSlope: (105 / 250) * Math.cos(phase),
    tributaryRise: rise,
    tributarySlope: slope,
    tributaryHalfWidth: 78 * Math.sqrt(1 + slope * slope),
  };
}

type ColumnTerms = ReturnType<typeof computeColumnTerms>;
let columnTerms: ColumnTerms[] | undefined;

/** Whole columns, which most calls name, come from a table. */
function getColumnTerms(column: number): ColumnTerms {
  columnTerms ??= Array.from({ length: SIZE.range }, (_, index) => computeColumnTerms(index));
  const index = column | 0;
  return index === column && index >= 0 && index < SIZE.range
    ? columnTerms[index]
    : computeColumnTerms(column);
}

function sampleTrunk(row: number, column: number, terms: ColumnTerms): Channel {
  const crossFlow = (row - 590 - terms.trunkBend) / (135 + 0.065 * column);
  return { crossFlow, slope: terms.trunkSlope + 0.065 * crossFlow };
}

/** It comes down from the top left and bends into the trunk. */
function sampleTributary(row: number, terms: ColumnTerms): Channel {
  const crossFlow = (row - 560 + terms.tributaryRise) / terms.tributaryHalfWidth;
  return { crossFlow, slope: terms.tributarySlope };
}

function computeTributaryFraction(column: number): number {
  return smoothStep(JUNCTION_COLUMN + 200, JUNCTION_COLUMN - 60, column);
}

/** Pixels past the calving front, which bulges in the middle. */
function computeFrontDistance(column: number, trunk: Channel): number {
  return column - 1300 + 55 * trunk.crossFlow * trunk.crossFlow;
}

/** Plug flow under Glen's law with n = 3. */
function computeFlowProfile({ crossFlow }: Channel): number {
  const square = crossFlow * crossFlow;
  return Math.max(0, 1 - square * square);
}

export function computeGlacierOffset(row: number, column: number): AxisPair {
  const terms = getColumnTerms(column);
  const trunk = sampleTrunk(row, column, terms);
  const tributary = sampleTributary(row, terms);
  const main = computeFrontDistance(column, trunk) > 0 ? 0 : computeFlowProfile(trunk);
  const side = computeFlowProfile(tributary) * computeTributaryFraction(column) * (1 - main);
  const mainRange = (main * (2.6 + column / 340)) / Math.sqrt(1 + trunk.slope * trunk.slope);
  const sideRange = (side * 2.4) / Math.sqrt(1 + tributary.slope * tributary.slope);
  return {
    azimuth: mainRange * trunk.slope + sideRange * tributary.slope,
    range: mainRange + sideRange,
  };
}

/** The fraction of a pixel that each surface covers; the rest is rock. */
function sampleCover(row: number, column: number) {
  const terms = getColumnTerms(column);
  const trunk = sampleTrunk(row, column, terms);
  const tributary = sampleTributary(row, terms);
  const trunkDistance = Math.abs(trunk.crossFlow);
  const tributaryDistance = Math.abs(tributary.crossFlow);
  // The noise, within ±1.4, changes nothing this far from the margins and the front.
  const isClear =
    (trunkDistance > 1.4 && (tributaryDistance > 1.2 || column >= JUNCTION_COLUMN + 200)) ||
    (trunkDistance < 0.9 && computeFrontDistance(column, trunk) < -25);
  const edgeNoise = isClear
    ? 0
    : sampleValueNoise(row / 46, column / 46) + 0.4 * sampleValueNoise(row / 13, column / 13);
  const frontDistance = computeFrontDistance(column, trunk) + 9 * edgeNoise;
  const shore = 1 + 0.28 * smoothStep(-10, 160, frontDistance);
  const valley = smoothStep(shore + 0.03, shore - 0.01, trunkDistance + 0.04 * edgeNoise);
  const water = valley * smoothStep(-2, 2, frontDistance);
  const side = smoothStep(1.05, 0.98, tributaryDistance + 0.07 * edgeNoise);
  const tributaryIce = column < JUNCTION_COLUMN + 200 ? side * (1 - valley) : 0;
  return { trunk, tributary, water, trunkIce: valley - water, tributaryIce };
}

/** Log amplitude: flow bands, dark moraines, and bright crevasses where the ice is strained. */
function sampleIceShade({ crossFlow }: Channel, alongFlow: number, stretch: number): number {
  const bands =
    0.2 * sampleValueNoise(9 * crossFlow + 40, alongFlow / 700) +
    0.13 * sampleValueNoise(31 * crossFlow, alongFlow / 300);
  const moraine = smoothStep(0.07, 0.01, Math.abs(crossFlow + 0.42));
  const arcs = (alongFlow + 70 * crossFlow * crossFlow) / 5.5;
  const crevasses = smoothStep(0.25, 0.7, sampleValueNoise(7 * crossFlow + 90, arcs));
  const strain = Math.max(stretch, 0.8 * smoothStep(0.6, 0.92, Math.abs(crossFlow)));
  return 0.55 + bands - 0.6 * moraine + 0.85 * strain * crevasses;
}

function sampleBrightness(row: number, column: number): number {
  const { trunk, tributary, water, trunkIce, tributaryIce } = sampleCover(row, column);
  const rock = 1 - water - trunkIce - tributaryIce;
  let shade = water * (-1.7 + 0.2 * sampleValueNoise(row / 30, column / 110));
  if (rock > 0) shade += rock * (0.95 * sampleReliefShade(row, column) - 0.3);
  if (trunkIce > 0)
    shade += trunkIce * sampleIceShade(trunk, column, smoothStep(700, 1200, column));
  if (tributaryIce > 0)
    shade += tributaryIce * sampleIceShade(tributary, 0.8 * row + column / 2, 0.35);
  return Math.exp(shade);
}

function sampleCoherence(row: number, column: number): number {
  const { water, trunkIce, tributaryIce } = sampleCover(row, column);
  return interpolateLinear(0.9, 0.75, trunkIce + tributaryIce) * (1 - water);
}

/** A valley glacier and its tributary, speeding up toward a calving front in a lake. */
export const GLACIER: Scene = {
  size: SIZE,
  seed: 11,
  offset: computeGlacierOffset,
  coherence: sampleCoherence,
  brightness: sampleBrightness,
  carrier: pair(0.12, 0),
};
