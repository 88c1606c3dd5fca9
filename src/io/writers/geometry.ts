import { InputError } from '../../core/errors';
import { listCentres } from '../../model/offset-grid';
import { windowCount, type WindowGrid } from '../../model/window-grid';
import { wrapLongitude } from '../../geometry/ellipsoid';
import { readPixels64 } from '../rasters/decode';
import type { Raster } from '../../model/raster';
import { SAMPLE_TYPES } from '../../model/sample-type';

export interface SamplingOptions {
  /** The values are degrees that wrap around, as longitudes and headings do. */
  readonly isAngle?: boolean;
  /** A no-data value besides NaN and the raster's own. ISCE's geometry uses 0. */
  readonly noData?: number;
  /** The values are class codes: takes the nearest pixel, as stored, instead of an average. */
  readonly isCategorical?: boolean;
  /** The result where a value is missing. Default: NaN. */
  readonly fillValue?: number;
  readonly signal?: AbortSignal;
}

/**
 * A full-resolution geometry raster at each window's centre. The centre of an even window lies
 * between pixels, which are then averaged. Centres off the raster or beside missing values get
 * `fillValue`.
 */
export async function sampleAtCentres(
  raster: Raster,
  grid: WindowGrid,
  { isAngle, noData, isCategorical, fillValue = NaN, signal }: SamplingOptions = {},
): Promise<Float64Array> {
  const { name, width, height, sampleType } = raster.info;
  if (SAMPLE_TYPES[sampleType].isComplex) {
    throw new InputError(`${name} holds complex samples. A geometry raster must hold real ones.`);
  }
  const { rows, columns } = listCentres(grid);
  const sampled = new Float64Array(windowCount(grid)).fill(NaN);
  const firstColumn = Math.max(0, Math.floor(columns[0]));
  const span = Math.min(width - 1, Math.ceil(columns[columns.length - 1])) - firstColumn + 1;
  for (const [i, row] of rows.entries()) {
    if (row < 0 || row > height - 1 || span < 1) continue;
    const rowCount = Number.isInteger(row) ? 1 : 2;
    const samples = await readPixels64(
      raster,
      { row: Math.floor(row), column: firstColumn, height: rowCount, width: span },
      signal,
    );
    const getValue = (index: number) =>
      samples[index] === noData || samples[index] === raster.info.noData ? NaN : samples[index];
    const lastRowOffset = (rowCount - 1) * span;
    for (const [j, column] of columns.entries()) {
      if (column < 0 || column > width - 1) continue;
      const [left, right] = [Math.floor(column) - firstColumn, Math.ceil(column) - firstColumn];
      if (isCategorical) {
        // Of two equally near pixels the later one, which is ISCE's window centre.
        sampled[i * columns.length + j] = samples[lastRowOffset + right];
        continue;
      }
      const first = getValue(left);
      const addValue = (sum: number, index: number) =>
        sum + (isAngle ? wrapLongitude(getValue(index), first) : getValue(index));
      sampled[i * columns.length + j] =
        [right, lastRowOffset + left, lastRowOffset + right].reduce(addValue, first) / 4;
    }
  }
  return sampled.map((value) => (Number.isNaN(value) ? fillValue : value));
}
