// Converts offsets in physical units, with their covariance, to an `OffsetField` in pixels.
import { computeArea, ZERO, type Axis, type AxisPair } from '../../core/axes';
import { InputError } from '../../core/errors';
import { formatCount } from '../../core/format';
import { createPendingField, Status, type OffsetField } from '../../model/offset-field';
import { encodeRejection } from '../../model/significance';
import { MAX_WINDOWS } from '../../model/window-grid';
import { FAILED_VARIANCE } from './isce-results';
import type { ResultBands } from './offset-map';

/** The offset in pixels for one unit of each stored component. */
export type UnitOffsets = Readonly<Record<Axis, AxisPair>>;

/** A ground speed that is 0.5% off leaves PyCuAmpcor's failed variance this far off. */
const FAILED_VARIANCE_TOLERANCE = 1;

export function assertCellCount(name: string, size: AxisPair): void {
  if (computeArea(size) <= MAX_WINDOWS) return;
  throw new InputError(
    `${name} has ${formatCount(computeArea(size))} cells to read, over the limit of ${formatCount(MAX_WINDOWS)}. Crop it.`,
  );
}

/** A window without values or `getUnitOffsets` is `no-data`. `shift` is added to every offset. */
export function createConvertedField(
  stored: ResultBands<Float32Array>,
  getUnitOffsets: (index: number) => UnitOffsets | undefined,
  shift = ZERO,
): OffsetField {
  const results = createPendingField(stored.range.length);
  for (let index = 0; index < stored.range.length; index++) {
    const [y, x] = [stored.azimuth[index], stored.range[index]];
    const unit = Number.isFinite(x + y) && stored.snr?.[index] !== 0 && getUnitOffsets(index);
    let status: number = Status.noData;
    if (unit && Number.isFinite(unit.azimuth.azimuth + unit.range.range)) {
      const { azimuth: perY, range: perX } = unit;
      const computeCovariance = (a: Axis, b: Axis) =>
        perY[a] * perY[b] * (stored.azimuthVariance?.[index] ?? NaN) +
        perX[a] * perX[b] * (stored.rangeVariance?.[index] ?? NaN) +
        (perY[a] * perX[b] + perX[a] * perY[b]) * (stored.covariance?.[index] ?? 0);
      results.azimuth[index] = shift.azimuth + y * perY.azimuth + x * perX.azimuth;
      results.range[index] = shift.range + y * perY.range + x * perX.range;
      results.azimuthVariance[index] = computeCovariance('azimuth', 'azimuth');
      results.rangeVariance[index] = computeCovariance('range', 'range');
      results.covariance[index] = computeCovariance('azimuth', 'range');
      results.snr[index] = stored.snr?.[index] ?? NaN;
      results.peak[index] = stored.peak?.[index] ?? NaN;
      // `geo_offsets` replaces the failed variance with NaN.
      const isFailed =
        Number.isNaN(stored.rangeVariance?.[index]) ||
        [results.azimuthVariance, results.rangeVariance].every(
          (band) => Math.abs(band[index] - FAILED_VARIANCE) < FAILED_VARIANCE_TOLERANCE,
        );
      status = isFailed ? Status.edge : Status.ok;
    }
    results.status[index] = status;
    results.onEdge[index] = encodeRejection(status);
  }
  return results;
}
