// Converts offsets in pixels to metres or velocities, after subtracting a reference offset.

import { createRawField, type FlaggedField, hasOffset } from '../model/quality-flags';
import { pair, mapAxes, ZERO, subtractPairs, type Axis, type AxisPair } from '../core/axes';
import { InputError } from '../core/errors';
import { formatPair } from '../core/format';
import type { RunRecord } from '../model/run-record';
import { windowCentre, type WindowLayout, getGrossOffset } from '../model/window-grid';
import { hasUncorrectedGeometry } from './raw-pair-evidence';
import { createSensorModel } from './sensor-model';
import {
  computeGroundRangeRatio,
  computeKnownGroundSpacing,
  computeRate,
  isGroundUnit,
  describeMissingTerrain,
  validateUnit,
  UNITS,
  isGeocoded,
} from './units';
import {
  forEachJacobian,
  getEastNorthJacobian,
  unflattenJacobian,
  type Jacobian,
} from './jacobian';
import {
  createLineMeasure,
  createWindowGeometry,
  findNearestWindow,
  hasWindowGeometry,
  type WindowGeometry,
} from './window-geometry';
import { computeMedian } from '../core/statistics';
import { hasEqualSampling, isBulkShift } from './alignment';
import type { MotionName, ReferenceOffsetName, UnitChoice, UnitName } from '../model/unit-choice';

export type Components = Readonly<Record<Axis, Float32Array>>;

export interface ConversionInput {
  readonly run: RunRecord;
  /** The post-processed offsets. Defaults to the raw offsets of `run`. */
  readonly fields?: FlaggedField;
  /** The median offset over the ground that the user marked as stable, if any. */
  readonly stableMedian?: AxisPair;
  /** One run minus another, in which the reference offset cancels. */
  readonly isDifference?: boolean;
}

/** Turns offsets in pixels into a unit. With a geotransform or `motion`, `azimuth` holds north and `range` east. */
export interface Conversion {
  readonly unit: UnitName;
  readonly symbol: string;
  readonly labels: Readonly<Record<Axis | 'magnitude', string>> & { readonly up?: string };
  /** Set if each window is converted by its own geometry. */
  readonly motion?: MotionName;
  /** The selected reference offset and its value, subtracted first. Never applied to pixels. */
  readonly zero?: ReferenceOffsetName;
  readonly zeroPx: AxisPair;
  /** A shift of the whole scene that withholds metres and velocity until `zero` is set. */
  readonly bulkShift?: AxisPair;
  /** Why this gives pixels although another unit was chosen. */
  readonly withheld?: string;
  /** Whether the weights are the same everywhere. */
  readonly isUniform: boolean;
  getJacobian(this: void, position: AxisPair): Jacobian;
  /** With `motion`: the mean metres north and east per pixel along a line over the surface. */
  measureLine?(this: void, from: AxisPair, to: AxisPair): Jacobian;
  convertAt(this: void, index: number, offset: AxisPair): AxisPair;
  /** `up` is present with its label. `layout` defaults to the run's; another takes its nearest windows. */
  convert(
    this: void,
    offsets: Components,
    layout?: WindowLayout,
    zeroPx?: AxisPair,
  ): Components & { readonly up?: Float32Array };
}

type UnitScaling = Pick<
  Conversion,
  'unit' | 'labels' | 'motion' | 'measureLine' | 'isUniform' | 'getJacobian'
> & {
  /** The weights of a window of the run: those of `getJacobian`, then two for up. */
  readonly getWindowWeights?: (index: number) => Float64Array;
};

function createUniformScaling(
  unit: UnitName,
  labels: UnitScaling['labels'],
  scale: AxisPair,
): UnitScaling {
  const weights = { azimuth: pair(scale.azimuth, 0), range: pair(0, scale.range) };
  return { unit, labels, isUniform: true, getJacobian: () => weights };
}

export const PIXEL_LABELS = {
  azimuth: 'Azimuth offset',
  range: 'Range offset',
  magnitude: 'Magnitude',
};
const PIXELS = createUniformScaling('px', PIXEL_LABELS, pair(1));

function createWindowScaling(
  layout: WindowLayout,
  { motion, getWeights }: WindowGeometry,
  rate: number,
) {
  const weights = new Float64Array(6);
  const getWindowWeights = (index: number) => {
    getWeights(index, weights);
    for (let part = 0; part < weights.length; part++) weights[part] *= rate;
    return weights;
  };
  const getJacobian = (position: AxisPair) =>
    unflattenJacobian(getWindowWeights(findNearestWindow(layout, position)));
  return { motion, isUniform: false, getJacobian, getWindowWeights };
}

async function createScaling(run: RunRecord, { unit, motion }: UnitChoice): Promise<UnitScaling> {
  const { perMetrePerDay } = UNITS[unit];
  const { geolocation, spacingMetres } = run.reference;
  const rate = computeRate(run, unit);
  const quantity = perMetrePerDay ? 'velocity' : 'offset';
  const createLabels = (azimuth: string, range: string, magnitude: string) => {
    return {
      azimuth: `${azimuth} ${quantity}`,
      range: `${range} ${quantity}`,
      magnitude: perMetrePerDay ? 'Speed' : magnitude,
    };
  };
  const groundLabels = createLabels('North', 'East', 'Ground distance');
  if (isGroundUnit(unit) && hasWindowGeometry(run)) {
    const geometry = await createWindowGeometry(run, motion);
    const up = geometry.motion === 'horizontal' ? undefined : `Up ${quantity}`;
    return {
      unit,
      labels: { ...groundLabels, up },
      measureLine: await createLineMeasure(run),
      ...createWindowScaling(run.layout, geometry, rate),
    };
  }
  if (geolocation?.kind === 'transform') {
    const sensorModel = await createSensorModel(geolocation);
    const getJacobian = (position: AxisPair) => getEastNorthJacobian(sensorModel, position, rate);
    return { unit, labels: groundLabels, isUniform: false, getJacobian };
  }
  const isSlant = unit === 'slant-m';
  const spacing = (isSlant ? spacingMetres : computeKnownGroundSpacing(run.reference)) ?? pair(NaN);
  const plane = isSlant ? 'Slant' : 'Ground';
  const labels = createLabels('Azimuth', `${plane} range`, `${plane} distance`);
  const scale = mapAxes((axis) => spacing[axis] * rate);
  if (isSlant || !run.reference.centreRangeMetres) return createUniformScaling(unit, labels, scale);
  const getJacobian = ({ range: column }: AxisPair) => ({
    azimuth: pair(scale.azimuth, 0),
    range: pair(0, scale.range * computeGroundRangeRatio(run.reference, column)),
  });
  return { unit, labels, isUniform: false, getJacobian };
}

function applyScaling(
  { getJacobian, getWindowWeights, ...scaling }: UnitScaling,
  layout: WindowLayout,
  zeroPx: AxisPair,
): Conversion {
  return {
    ...scaling,
    symbol: UNITS[scaling.unit].symbol,
    zeroPx,
    getJacobian,
    convertAt(index, offset) {
      const weights = getWindowWeights
        ? unflattenJacobian(getWindowWeights(index))
        : getJacobian(windowCentre(layout, index));
      const [azimuth, range] = [offset.azimuth - zeroPx.azimuth, offset.range - zeroPx.range];
      return mapAxes((axis) => weights[axis].azimuth * azimuth + weights[axis].range * range);
    },
    convert(offsets, target = layout, zero = zeroPx) {
      const first = new Float32Array(offsets.azimuth.length);
      const second = new Float32Array(first.length);
      const up = scaling.labels.up ? new Float32Array(first.length) : undefined;
      const convertWindow = (index: number, weights: ArrayLike<number>) => {
        const azimuth = offsets.azimuth[index] - zero.azimuth;
        const range = offsets.range[index] - zero.range;
        first[index] = weights[0] * azimuth + weights[1] * range;
        second[index] = weights[2] * azimuth + weights[3] * range;
        if (up) up[index] = weights[4] * azimuth + weights[5] * range;
      };
      if (!getWindowWeights) forEachJacobian(target, getJacobian, convertWindow);
      for (let index = 0; getWindowWeights && index < first.length; index++) {
        const nearest =
          target === layout ? index : findNearestWindow(layout, windowCentre(target, index));
        convertWindow(index, getWindowWeights(nearest));
      }
      return { azimuth: first, range: second, ...(up && { up }) };
    },
  };
}

function validateReferenceOffset(
  zero: ReferenceOffsetName | undefined,
  zeroPx: AxisPair,
  bulkShift?: AxisPair,
): string | undefined {
  if (!zero && bulkShift) {
    return (
      `The whole scene is shifted by ${formatPair(bulkShift, 1)} px. ` +
      'In radar geometry that is usually misregistration, so metres and velocity need a reference offset.'
    );
  }
  if (Number.isFinite(zeroPx.azimuth)) return undefined;
  return zero === 'median'
    ? 'No window has an offset to take the median of.'
    : 'No good window lies on stable ground. Mark some, or choose another reference offset.';
}

/** Images that are sampled differently have geometric offsets without terrain too, for the ellipsoid. */
function hasTerrainCorrection(run: RunRecord): boolean {
  return run.geometric !== undefined && (run.ground !== undefined || hasEqualSampling(run));
}

/** The conversion to a chosen unit, or to pixels with the reason why that unit is `withheld`. */
export async function createConversion(
  field: ConversionInput,
  choice: UnitChoice,
): Promise<Conversion> {
  const {
    run,
    fields = createRawField(run.results),
    stableMedian = pair(NaN),
    isDifference,
  } = field;
  const inPixels = applyScaling(PIXELS, run.layout, ZERO);
  if (choice.unit === 'px') return inPixels;
  const median = computeSceneMedian(fields);
  const bulkShift = isDifference ? undefined : findUnexplainedShift(run, median);
  const zero = isDifference ? undefined : choice.zero;
  const zeroPx = { median, 'stable-ground': stableMedian, motion: ZERO }[zero ?? 'motion'];
  const withheld =
    (hasTerrainCorrection(run) ? undefined : describeMissingTerrain(run)) ??
    describeMissingTerrain(run, hasUncorrectedGeometry(run)) ??
    validateUnit(run, choice.unit) ??
    validateReferenceOffset(zero, zeroPx, bulkShift);
  if (withheld) return { ...inPixels, bulkShift, withheld };
  try {
    return {
      ...applyScaling(await createScaling(run, choice), run.layout, zeroPx),
      zero,
      bulkShift,
    };
  } catch (error) {
    if (error instanceof InputError) return { ...inPixels, withheld: error.message };
    throw error;
  }
}

/** Enough for a median to a hundredth of the offsets' spread, and fast on the main thread. */
const MAX_SAMPLES = 100_000;

/** NaN while no window has an offset. */
function computeSceneMedian(fields: FlaggedField): AxisPair {
  const { flags } = fields;
  const windows: number[] = [];
  // A prime stride does not fall on a few columns, as a round one may.
  const stride = [1, 7, 31, 127, 509].find((step) => flags.length / step <= MAX_SAMPLES) ?? 1021;
  for (let index = 0; index < flags.length; index += stride) {
    if (hasOffset(flags[index])) windows.push(index);
  }
  return mapAxes((axis) => computeMedian(windows.map((index) => fields[axis][index])));
}

/**
 * The shift of a whole scene in radar geometry, which is more likely misregistration than motion:
 * the one that shows in the offsets, or else the one that Driftscope found before the run.
 */
function findUnexplainedShift(run: RunRecord, measured: AxisPair): AxisPair | undefined {
  if (run.geometric || (isGeocoded(run.reference) && isGeocoded(run.secondary))) return undefined;
  const isConstant = !(run.gross instanceof Int32Array);
  const [gross, given] = [getGrossOffset(run.gross, 0), getGrossOffset(run.givenGross, 0)];
  const estimated = isConstant ? subtractPairs(gross, given) : pair(0);
  return [measured, estimated].find(isBulkShift);
}
