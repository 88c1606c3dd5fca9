// The bands that follow from each window's geometry: east, north and up with their sigmas, and what
// a solution from several tracks needs.
import type { Components, Conversion } from '../../geometry/conversion';
import { getGradients } from '../../geometry/pixel-steps';
import { computeRate, UNITS, isGeocoded } from '../../geometry/units';
import type { WindowGeometry } from '../../geometry/window-geometry';
import { QualityFlag } from '../../model/quality-flags';
import type { RunRecord } from '../../model/run-record';
import type { Band } from './output-file';

export interface MotionInput {
  readonly run: RunRecord;
  readonly conversion: Conversion;
  readonly pixels: Components;
  readonly flags: Uint8Array;
}

type WeightGetter = WindowGeometry['getWeights'];

/** A band of each name, as a weighted sum of the two offsets, and a band of its sigma. */
export function combineOffsets(
  { run, conversion: { unit, symbol, zeroPx }, pixels, flags }: MotionInput,
  names: readonly string[],
  getWeights: WeightGetter,
): { values: Band[]; sigmas: Band[] } {
  const { azimuthVariance, rangeVariance, covariance } = run.results;
  const rate = computeRate(run, unit);
  const [values, sigmas] = [0, 1].map(() => names.map(() => new Float32Array(flags.length)));
  const weights = new Float64Array(6);
  for (let index = 0; index < flags.length; index++) {
    getWeights(index, weights);
    const azimuth = pixels.azimuth[index] - zeroPx.azimuth;
    const range = pixels.range[index] - zeroPx.range;
    for (let part = 0; part < names.length; part++) {
      const a = rate * weights[2 * part];
      const r = rate * weights[2 * part + 1];
      const variance =
        a * a * azimuthVariance[index] +
        2 * a * r * covariance[index] +
        r * r * rangeVariance[index];
      values[part][index] = a * azimuth + r * range;
      // A filled window keeps the covariance of a match that was rejected.
      sigmas[part][index] =
        flags[index] === QualityFlag.ok ? Math.sqrt(Math.max(variance, 0)) : NaN;
    }
  }
  const quantity = UNITS[unit].perMetrePerDay ? 'velocity' : 'offset';
  const createBands = (planes: Float32Array[], suffix: string) =>
    planes.map((plane, part) => ({
      name: `${names[part]} ${suffix}`,
      unit: symbol,
      values: plane,
    }));
  return { values: createBands(values, quantity), sigmas: createBands(sigmas, 'sigma') };
}

/**
 * The unit vectors toward the sensor and along its track, and the motion along each, which is
 * measured and rests on no assumption. A geocoded image has none of them.
 */
export function listViewBands(input: MotionInput, { steps }: WindowGeometry): Band[] {
  if (isGeocoded(input.run.reference)) return [];
  const vectors = Array.from({ length: 6 }, () => new Float32Array(input.flags.length));
  const gradients = new Float64Array(6);
  const { values, sigmas } = combineOffsets(
    input,
    ['line-of-sight', 'along-track'],
    (index, weights) => {
      getGradients(steps, index, gradients);
      for (let part = 0; part < 2; part++) {
        // Range grows away from the sensor, so the look vector is against the column's gradient.
        const start = 3 - 3 * part;
        const scale =
          (part ? 1 : -1) /
          Math.sqrt(gradients[start] ** 2 + gradients[start + 1] ** 2 + gradients[start + 2] ** 2);
        weights[1 + part] = scale;
        for (let axis = 0; axis < 3; axis++)
          vectors[3 * part + axis][index] = scale * gradients[start + axis];
      }
    },
  );
  const names = ['look', 'track'].flatMap((vector) =>
    ['east', 'north', 'up'].map((axis) => `${vector} ${axis}`),
  );
  return [
    ...names.map((name, part) => ({ name, unit: '', values: vectors[part] })),
    ...values,
    ...sigmas,
  ];
}
