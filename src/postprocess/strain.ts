// Shear, divergence and rotation, from the gradient of the offsets.
import { AXES, pair, type Axis } from '../core/axes';
import type { Conversion } from '../geometry/conversion';
import { forEachJacobian, type Jacobian } from '../geometry/jacobian';
import { UNITS } from '../geometry/units';
import type { OffsetField } from '../model/offset-field';
import { QualityFlag, type FlaggedField } from '../model/quality-flags';
import type { WindowGrid, WindowLayout } from '../model/window-grid';

export const STRAIN_NAMES = ['shear', 'divergence', 'rotation'] as const;
export type StrainName = (typeof STRAIN_NAMES)[number];
export type StrainField = Readonly<Record<StrainName, Float32Array>>;

/** The frame and the time unit in which strain is given. */
export interface StrainScaling {
  /** Empty if dimensionless. */
  readonly symbol: string;
  /** One over the time interval, or 1. */
  readonly rate: number;
  readonly getJacobian: Conversion['getJacobian'];
}

const IDENTITY: Jacobian = { azimuth: pair(1, 0), range: pair(0, 1) };
export const PIXEL_STRAIN: StrainScaling = { symbol: '', rate: 1, getJacobian: () => IDENTITY };

/** Strain in the frame of a unit conversion; for a velocity, the strain rate over `days`. */
export function createStrainScaling({ unit, getJacobian }: Conversion, days = NaN): StrainScaling {
  const { perMetrePerDay } = UNITS[unit];
  if (!perMetrePerDay) return { symbol: '', rate: 1, getJacobian };
  return unit === 'm/yr'
    ? { symbol: '1/yr', rate: perMetrePerDay / days, getJacobian }
    : { symbol: '1/day', rate: 1 / days, getJacobian };
}

export interface StrainInput extends FlaggedField {
  readonly layout: WindowLayout;
  readonly results: OffsetField;
}

/** Central differences, or one-sided ones beside a gap. NaN if neither neighbour is `ok`. */
function differentiate(input: StrainInput, grid: WindowGrid, offsetAxis: Axis, along: Axis) {
  const { [offsetAxis]: values, flags } = input;
  const width = grid.count.range;
  const [stride, skip] = [along === 'azimuth' ? width : 1, grid.skip[along]];
  const gradient = new Float32Array(flags.length);
  for (let start = 0; start < flags.length; start += width) {
    const [first, end] = along === 'azimuth' ? [0, flags.length] : [start, start + width];
    for (let index = start; index < start + width; index++) {
      const before = index - stride >= first && flags[index - stride] === QualityFlag.ok ? 1 : 0;
      const after = index + stride < end && flags[index + stride] === QualityFlag.ok ? 1 : 0;
      const change = values[index + after * stride] - values[index - before * stride];
      gradient[index] = change / ((before + after) * skip);
    }
  }
  return gradient;
}

/**
 * Four bands in the order of `BAND_TABLE`. The method's own describe only uncorrected offsets, and
 * are zero where it could not tell the gradient from zero. Neighbours resolve such small gradients.
 */
function getGradients(input: StrainInput): Float32Array[] | undefined {
  const { layout, results, isCorrected } = input;
  const { azimuthByAzimuth, azimuthByRange, rangeByAzimuth, rangeByRange } = results;
  const fitted =
    azimuthByAzimuth && azimuthByRange && rangeByAzimuth && rangeByRange && !isCorrected
      ? [azimuthByAzimuth, azimuthByRange, rangeByAzimuth, rangeByRange]
      : undefined;
  if (layout.kind !== 'grid') return fitted;
  const bands = AXES.flatMap((axis) =>
    AXES.map((along) => differentiate(input, layout, axis, along)),
  );
  fitted?.forEach((values, band) => {
    const gradients = bands[band];
    for (let index = 0; index < values.length; index++)
      if (values[index] !== 0 || Number.isNaN(gradients[index])) gradients[index] = values[index];
  });
  return bands;
}

/**
 * The maximum shear strain, the relative change of area, and the rotation in radians, which is
 * positive counterclockwise in an image whose first line is at the top. NaN unless a window is `ok`.
 * Undefined for a list of points without gradient bands.
 */
export function computeStrain(
  input: StrainInput,
  { rate, getJacobian } = PIXEL_STRAIN,
): StrainField | undefined {
  const gradients = getGradients(input);
  if (!gradients) return undefined;
  const [g00, g01, g10, g11] = gradients;
  const { layout, flags } = input;
  const [shear, divergence, rotation] = STRAIN_NAMES.map(() =>
    new Float32Array(flags.length).fill(NaN),
  );
  forEachJacobian(layout, getJacobian, (index, weights) => {
    if (flags[index] !== QualityFlag.ok) return;
    // The gradient in the output frame is J G J⁻¹, where J = [a b; c d].
    const a = weights[0],
      b = weights[1],
      c = weights[2],
      d = weights[3];
    const m00 = a * g00[index] + b * g10[index];
    const m01 = a * g01[index] + b * g11[index];
    const m10 = c * g00[index] + d * g10[index];
    const m11 = c * g01[index] + d * g11[index];
    const e00 = m00 * d - m01 * c;
    const e01 = m01 * a - m00 * b;
    const e10 = m10 * d - m11 * c;
    const e11 = m11 * a - m10 * b;
    const determinant = a * d - b * c;
    const scale = rate / determinant;
    shear[index] = (Math.abs(scale) * Math.sqrt((e00 - e11) ** 2 + (e01 + e10) ** 2)) / 2;
    divergence[index] = scale * (e00 + e11);
    rotation[index] = (Math.sign(determinant) * scale * (e10 - e01)) / 2;
  });
  return { shear, divergence, rotation };
}
