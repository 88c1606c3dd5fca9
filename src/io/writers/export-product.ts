import { describePostprocessing } from '../../postprocess/postprocess';
import { maskInvalid, createRawField } from '../../model/quality-flags';
import { hasStablePolygon, computeStableMedian } from '../../postprocess/stable-ground';
import { hasPostprocessing, NO_POSTPROCESSING } from '../../model/postprocess-options';
import { AXES } from '../../core/axes';
import { InputError } from '../../core/errors';
import { BAND_TABLE, hasBand } from '../../model/offset-field';
import type { RunRecord } from '../../model/run-record';
import { createConversion, type Conversion } from '../../geometry/conversion';
import { computeIntervalDays } from '../../geometry/units';
import type { UnitChoice } from '../../model/unit-choice';
import {
  computeStrain,
  createStrainScaling,
  STRAIN_NAMES,
  type StrainScaling,
} from '../../postprocess/strain';
import { createWindowGeometry, type WindowGeometry } from '../../geometry/window-geometry';
import { combineOffsets, type MotionInput } from './ground-bands';
import { createBand, type Band } from './output-file';
import { describeDifference, type Provenance } from './run-summary';

/** The input of a GeoTIFF or CSV file. With `processed`, it holds the offsets after `steps`. */
export interface ExportProduct extends Provenance {
  readonly run: RunRecord;
  /** A unit to add beside pixels. */
  readonly units?: UnitChoice;
}

export interface ProductContents extends Omit<MotionInput, 'run'> {
  /** Total offsets in pixels first, then any other unit, then the quality bands. */
  listBands(this: void): Band[];
  /** Metadata for the whole file. */
  readonly notes: {
    readonly zero?: string;
    readonly motion?: string;
    readonly days?: number;
    readonly processing?: string;
    readonly difference?: string;
  };
}

const REFERENCE_OFFSET_DESCRIPTIONS = {
  median: 'scene median',
  'stable-ground': 'stable ground',
  motion: 'real motion',
} as const;

function describeReferenceOffset({ zero, zeroPx }: Conversion): string {
  if (!zero) return 'none';
  const removed = AXES.map((axis) => `${axis} ${zeroPx[axis].toFixed(4)} px`).join(' and ');
  return `${REFERENCE_OFFSET_DESCRIPTIONS[zero]}: ${zero === 'motion' ? 'nothing' : removed} subtracted`;
}

/** The offsets in pixels, with their conversion. Throws if `units` cannot be applied. */
export async function prepareConversion(product: ExportProduct) {
  const { run, processed, difference, steps = NO_POSTPROCESSING, units = { unit: 'px' } } = product;
  const fields = difference?.fields ?? processed ?? createRawField(run.results);
  const stableMedian =
    processed && hasStablePolygon(steps.regions) ? computeStableMedian(processed) : undefined;
  const input = { run, fields, stableMedian, isDifference: Boolean(difference) };
  const conversion = await createConversion(input, units);
  if (conversion.withheld) throw new InputError(conversion.withheld);
  const pixels = {
    azimuth: maskInvalid(fields.azimuth, fields.flags),
    range: maskInvalid(fields.range, fields.flags),
  };
  return { conversion, pixels, flags: fields.flags };
}

export function listMatchBands({ results, params }: RunRecord): Band[] {
  const names = (['snr', 'peak', 'coherence'] as const).filter((name) =>
    hasBand(params.method, name),
  );
  return names.map((name) => createBand(name, results[name]));
}

function listQualityBands(run: RunRecord): Band[] {
  const { results, geometric } = run;
  const [snr, peak, ...coherence] = listMatchBands(run);
  return [
    snr,
    peak,
    ...AXES.map((axis) => ({
      name: `${axis} sigma`,
      unit: BAND_TABLE[axis].unit,
      values: results[`${axis}Variance`].map(Math.sqrt),
    })),
    ...coherence,
    ...AXES.flatMap((axis) =>
      geometric ? { name: `${axis} geometric offset`, unit: 'px', values: geometric[axis] } : [],
    ),
  ];
}

/** The results of the backward check and of destriping, where they were made. */
function listArtifactBands({ run, processed }: ExportProduct): Band[] {
  const bands = {
    disagreement: run.results.disagreement,
    'azimuth stripes': processed?.stripes?.azimuth,
    'range stripes': processed?.stripes?.range,
  };
  return Object.entries(bands).flatMap(([name, values]) =>
    values ? { name, unit: 'px', values } : [],
  );
}

/** None unless the method adapts its windows. */
export function listWindowBands({ results, params }: RunRecord): Band[] {
  return AXES.flatMap((axis) => {
    const name = `${axis}Window` as const;
    if (!hasBand(params.method, name)) return [];
    const values = results[name] ?? new Float32Array(results.status.length).fill(NaN);
    return { name: `${axis} window`, unit: BAND_TABLE[name].unit, values };
  });
}

export function listStrainBands(
  { run, processed }: ExportProduct,
  scaling?: StrainScaling,
): Band[] {
  const { layout, results } = run;
  const strain = computeStrain(
    { ...(processed ?? createRawField(results)), layout, results },
    scaling,
  );
  const unit = scaling?.symbol ?? '';
  return strain
    ? STRAIN_NAMES.map((name) => ({
        name: unit ? `${name} rate` : name,
        unit,
        values: strain[name],
      }))
    : [];
}

function listOffsetBands({ conversion, pixels }: MotionInput): Band[] {
  const bands = AXES.map((axis) => createBand(axis, pixels[axis]));
  if (conversion.unit === 'px') return bands;
  const { azimuth, range, up } = conversion.convert(pixels);
  const magnitude = azimuth.map((value, index) => Math.hypot(value, range[index]));
  const converted = { azimuth, range, magnitude, up };
  for (const component of ['azimuth', 'range', 'magnitude', 'up'] as const) {
    const [label, values] = [conversion.labels[component], converted[component]];
    if (label && values) bands.push({ name: label.toLowerCase(), unit: conversion.symbol, values });
  }
  return bands;
}

function listGroundSigmas(input: MotionInput, { getWeights }: WindowGeometry): Band[] {
  const names = ['north', 'east', ...(input.conversion.labels.up ? ['up'] : [])];
  return combineOffsets(input, names, getWeights).sigmas;
}

export async function buildContents(product: ExportProduct): Promise<ProductContents> {
  const { run, processed, difference, steps = NO_POSTPROCESSING } = product;
  const prepared = await prepareConversion(product);
  const { conversion } = prepared;
  const input = { run, ...prepared };
  const isPhysical = conversion.unit !== 'px';
  const geometry = conversion.motion && (await createWindowGeometry(run, conversion.motion));
  // The quality bands of one run do not describe a difference.
  const listBands = () =>
    difference
      ? listOffsetBands(input).map((band) => ({ ...band, name: `difference ${band.name}` }))
      : [
          ...listOffsetBands(input),
          ...(geometry ? listGroundSigmas(input, geometry) : []),
          ...listQualityBands(run),
          ...listWindowBands(run),
          ...listArtifactBands(product),
          ...listStrainBands(product, createStrainScaling(conversion, computeIntervalDays(run))),
        ];

  const notes = {
    zero: isPhysical ? describeReferenceOffset(conversion) : undefined,
    motion: conversion.motion,
    days: isPhysical ? computeIntervalDays(run) : undefined,
    processing:
      processed && hasPostprocessing(steps)
        ? JSON.stringify(describePostprocessing(steps, processed))
        : undefined,
    difference: difference && JSON.stringify(describeDifference(difference.subtracted)),
  };
  return { ...prepared, listBands, notes };
}
