import { hasOffset, QualityFlag, type FlaggedField } from '../../model/quality-flags';
import { ZERO, AXES, mapAxes, type AxisPair, type Axis } from '../../core/axes';
import { toPoint, toPosition, type Box } from './box';
import { sampleCoarseGrid, createCoarseGrid, type CoarseGrid } from './mesh';
import { PIXEL_LABELS, type Components, type Conversion } from '../../geometry/conversion';
import { UNITS } from '../../geometry/units';
import type { OffsetField } from '../../model/offset-field';
import type { WindowOffsets } from '../../model/run-record';
import {
  findWindowIndex,
  windowCentre,
  windowCount,
  getGrossBand,
  type GrossOffsets,
  type WindowLayout,
} from '../../model/window-grid';
import {
  computeStrain,
  createStrainScaling,
  PIXEL_STRAIN,
  type StrainField,
  type StrainScaling,
} from '../../postprocess/strain';
import { isStackLayer, type FieldLayerId } from '../store/layers';
import type { StackLayers } from '../store/overlays';

/** One bit for each `QualityFlag`. */
export type FlagMask = number;

export function createFlagMask(isMember: (flag: number) => boolean): FlagMask {
  const members = Object.values(QualityFlag).filter(
    (flag) => flag !== QualityFlag.pending && isMember(flag),
  );
  return members.reduce<number>((set, flag) => set | (1 << flag), 0);
}

const FINISHED_FLAGS = createFlagMask(() => true);
export const OFFSET_FLAGS = createFlagMask(hasOffset);

/** How a layer's value is computed from stored arrays. shaders/map/raster.frag.glsl does the same. */
export interface Formula {
  /**
   * `first`, `second` and `length` apply to the two terms once `zero` is subtracted and `coarse`
   * has weighted them. `sigma` is the square root of the larger term. `flag` is the quality flag.
   */
  readonly mode: 'first' | 'second' | 'length' | 'sigma' | 'flag';
  /** Arrays by names that stay the same from run to run, so their textures can be reused. */
  readonly terms: readonly Term[];
  readonly visibleFlags: FlagMask;
  readonly zero?: AxisPair;
  readonly coarse?: CoarseGrid;
}

export interface Term {
  readonly name: string;
  readonly values: Float32Array | Uint8Array;
}

/** NaN where the layer leaves the cell transparent. */
function evaluateFormula(
  formula: Formula,
  flag: number,
  index: number,
  centre: () => AxisPair,
): number {
  const { mode, terms, visibleFlags, zero = ZERO, coarse } = formula;
  if (flag === QualityFlag.pending || ((visibleFlags >> flag) & 1) === 0) return NaN;
  if (mode === 'flag') return flag;
  const azimuth = terms[0].values[index] - zero.azimuth;
  const range = terms[terms.length - 1].values[index] - zero.range;
  if (mode === 'sigma') return Math.sqrt(Math.max(azimuth, range));
  let [first, second] = [azimuth, range];
  if (coarse) {
    const weights =
      coarse.nodes.length > 4 ? sampleCoarseGrid(coarse, toPoint(centre())) : coarse.nodes;
    first = weights[0] * azimuth + weights[1] * range;
    second = weights[2] * azimuth + weights[3] * range;
  }
  return mode === 'length' ? Math.hypot(first, second) : mode === 'first' ? first : second;
}

/** The direction of north varies slowly across a scene, so few nodes are needed. */
const WEIGHT_NODES = 17;

/** A unit conversion in the form that the shader takes. */
export interface Units {
  readonly symbol: string;
  readonly isSlant?: boolean;
  readonly labels: Conversion['labels'];
  readonly zero: AxisPair;
  readonly weights?: CoarseGrid;
  /** Replaces `weights` where they follow the terrain, and so differ from window to window. */
  readonly convert?: Conversion['convert'];
  /** -1 for a velocity whose secondary is the earlier image: it points against the offset. */
  readonly direction: number;
  readonly strain: StrainScaling;
}

export const PIXEL_UNITS: Units = {
  symbol: 'px',
  labels: PIXEL_LABELS,
  zero: ZERO,
  direction: 1,
  strain: PIXEL_STRAIN,
};

export function createUnits(conversion: Conversion, image: Box, days = 1): Units {
  const nodeCount = conversion.isUniform ? 1 : WEIGHT_NODES;
  const weights = createCoarseGrid(image, nodeCount, nodeCount, (pixel) => {
    const { azimuth, range } = conversion.getJacobian(toPosition(pixel));
    return [azimuth.azimuth, azimuth.range, range.azimuth, range.range];
  });
  const direction = UNITS[conversion.unit].perMetrePerDay ? Math.sign(days) : 1;
  return {
    symbol: conversion.symbol,
    isSlant: conversion.unit === 'slant-m',
    labels: conversion.labels,
    zero: conversion.zeroPx,
    weights,
    convert: conversion.motion && conversion.convert,
    direction,
    strain: createStrainScaling(conversion, days),
  };
}

export type ResultLayerId = FieldLayerId | 'arrows';

const SAMPLE_SIZE = 16_000;
const GOLDEN_FRACTION = 0.618034;

export interface FieldSource extends FlaggedField {
  readonly name: string;
  readonly layout: WindowLayout;
  readonly results: OffsetField;
  readonly gross?: GrossOffsets;
  readonly geometric?: WindowOffsets;
  readonly prior?: WindowOffsets;
  readonly smooth?: Readonly<Record<Axis, Float32Array>>;
  readonly stripes?: Readonly<Record<Axis, Float32Array>>;
  readonly isDifference?: boolean;
  readonly stackLayers?: StackLayers['layers'];
}

/** An immutable view of one run's fields for the layers. A new one is made on every change. */
export class FieldSet {
  readonly #samples = new Map<ResultLayerId, Float64Array>();
  #strain?: StrainField;
  #windowSizes?: Float32Array;
  #priorDifference?: Components;
  readonly #converted = new Map<string, ReturnType<Conversion['convert']>>();

  constructor(
    readonly source: FieldSource,
    readonly units: Units,
  ) {}

  /** Undefined if the set lacks what the layer shows. */
  getFormula(id: ResultLayerId): Formula | undefined {
    const { source, units } = this;
    const { results, gross, geometric, prior, smooth } = source;
    const createOffsetFormula = (mode: Formula['mode']) => ({
      ...this.#convertTerms('', source),
      mode,
      visibleFlags: OFFSET_FLAGS,
    });
    const createBandFormula = (values: Term['values'] | undefined, visibleFlags = FINISHED_FLAGS) =>
      values && { mode: 'first' as const, terms: [{ name: id, values }], visibleFlags };
    const getMode = (axis: Axis) => (axis === 'azimuth' ? 'first' : 'second');
    if (isStackLayer(id)) return createBandFormula(source.stackLayers?.[id]?.values);
    switch (id) {
      case 'azimuth':
      case 'range':
        return createOffsetFormula(getMode(id));
      case 'up':
        return createBandFormula(this.#convert('', source)?.up, OFFSET_FLAGS);
      case 'magnitude':
      case 'arrows':
        return createOffsetFormula('length');
      case 'snr':
      case 'peak':
      case 'coherence':
        return createBandFormula(results[id]);
      case 'sigma': {
        const names = ['azimuthVariance', 'rangeVariance'] as const;
        const terms = names.map((name) => ({ name, values: results[name] }));
        return { mode: 'sigma', terms, visibleFlags: OFFSET_FLAGS };
      }
      case 'windowSize': {
        const { azimuthWindow, rangeWindow } = results;
        if (!azimuthWindow || !rangeWindow) return undefined;
        const values = (this.#windowSizes ??= azimuthWindow.map((size, index) =>
          Math.sqrt(size * rangeWindow[index]),
        ));
        return createBandFormula(values, OFFSET_FLAGS);
      }
      case 'shear':
      case 'divergence':
      case 'rotation':
        return createBandFormula((this.#strain ??= computeStrain(source, units.strain))?.[id]);
      case 'disagreement':
      case 'stripesAzimuth':
      case 'stripesRange': {
        const { azimuth: stripesAzimuth, range: stripesRange } = source.stripes ?? {};
        const values = { disagreement: results.disagreement, stripesAzimuth, stripesRange }[id];
        return createBandFormula(values);
      }
      case 'status':
        return { mode: 'flag', terms: [], visibleFlags: FINISHED_FLAGS };
      case 'smoothAzimuth':
      case 'smoothRange': {
        if (!smooth) return undefined;
        const mode = getMode(id === 'smoothAzimuth' ? 'azimuth' : 'range');
        return { ...this.#convertTerms('smooth ', smooth), mode, visibleFlags: FINISHED_FLAGS };
      }
      case 'geometricAzimuth':
      case 'geometricRange': {
        if (!geometric) return undefined;
        const values = geometric[id === 'geometricAzimuth' ? 'azimuth' : 'range'];
        return createBandFormula(values);
      }
      case 'prior': {
        if (!prior) return undefined;
        return {
          ...this.#convertTerms('prior ', prior, ZERO),
          mode: 'length',
          visibleFlags: FINISHED_FLAGS,
        };
      }
      case 'priorDifference': {
        if (!prior || source.isDifference) return undefined;
        const subtractPrior = (axis: Axis) =>
          source[axis].map((value, index) => value - prior[axis][index]);
        this.#priorDifference ??= {
          azimuth: subtractPrior('azimuth'),
          range: subtractPrior('range'),
        };
        const terms = this.#convertTerms('prior difference ', this.#priorDifference);
        return { ...terms, mode: 'length', visibleFlags: OFFSET_FLAGS };
      }
      case 'grossAzimuth':
      case 'grossRange': {
        if (!gross) return undefined;
        const term = getGrossTerm(
          source.layout,
          gross,
          id === 'grossAzimuth' ? 'azimuth' : 'range',
        );
        return { mode: 'first', terms: [term], visibleFlags: FINISHED_FLAGS };
      }
    }
  }

  getValue(formula: Formula, index: number): number {
    const { flags, layout } = this.source;
    return evaluateFormula(formula, flags[index], index, () => windowCentre(layout, index));
  }

  /** The motion of a window in pixels, which gives its arrow's direction. */
  getMotion(index: number): AxisPair {
    const { source, units } = this;
    return mapAxes((axis) => units.direction * (source[axis][index] - this.#zero[axis]));
  }

  /** The finite values of at most `SAMPLE_SIZE` evenly spaced windows. */
  getSample(id: ResultLayerId): Float64Array {
    const sample = this.#samples.get(id) ?? this.#computeSample(this.#getScaleFormula(id));
    this.#samples.set(id, sample);
    return sample;
  }

  /** The window whose cell holds a position or, in a list of points, one within `tolerance`. */
  findWindow(position: AxisPair, tolerance: AxisPair): number | undefined {
    const { layout } = this.source;
    if (layout.kind === 'grid') return findWindowIndex(layout, position);
    const index = layout.origins.findIndex((origin) =>
      AXES.every(
        (axis) =>
          Math.abs(origin[axis] + (layout.window[axis] - 1) / 2 - position[axis]) <=
          tolerance[axis],
      ),
    );
    return index < 0 ? undefined : index;
  }

  #getScaleFormula(id: ResultLayerId): Formula | undefined {
    const formula = this.getFormula(id);
    const values = isStackLayer(id) && this.source.stackLayers?.[id]?.scaleValues;
    return formula && values ? { ...formula, terms: [{ name: id, values }] } : formula;
  }

  get #zero(): AxisPair {
    return this.source.isDifference ? ZERO : this.units.zero;
  }

  #convert(prefix: string, offsets: Components, zero = this.#zero) {
    const { convert } = this.units;
    if (convert && !this.#converted.has(prefix))
      this.#converted.set(prefix, convert(offsets, this.source.layout, zero));
    return this.#converted.get(prefix);
  }

  /** The terms of `offsets` in the chosen unit, or in pixels with what the shader needs to convert them. */
  #convertTerms(prefix: string, offsets: Components, zero = this.#zero) {
    const converted = this.#convert(prefix, offsets, zero);
    const terms = AXES.map((axis) => ({
      name: prefix + axis,
      values: (converted ?? offsets)[axis],
    }));
    return converted ? { terms } : { terms, zero, coarse: this.units.weights };
  }

  #computeSample(formula: Formula | undefined): Float64Array {
    if (!formula) return new Float64Array();
    const total = windowCount(this.source.layout);
    const sample = new Float64Array(Math.min(total, SAMPLE_SIZE));
    for (let sampleIndex = 0; sampleIndex < sample.length; sampleIndex++) {
      const fraction = (sampleIndex + ((sampleIndex * GOLDEN_FRACTION) % 1)) / sample.length;
      sample[sampleIndex] = this.getValue(formula, Math.floor(fraction * total));
    }
    return sample.filter(Number.isFinite);
  }
}

const grossTerms = new WeakMap<
  WindowLayout,
  { gross: GrossOffsets } & Partial<Record<Axis, Term>>
>();

function getGrossTerm(layout: WindowLayout, gross: GrossOffsets, axis: Axis): Term {
  const cached = grossTerms.get(layout);
  const terms = cached?.gross === gross ? cached : { gross };
  grossTerms.set(layout, terms);
  return (terms[axis] ??= {
    name: `gross ${axis}`,
    values: getGrossBand(gross, axis, windowCount(layout)),
  });
}
