import { readFile } from 'node:fs/promises';
import { computeArea, type Axis } from '../../src/core/axes';
import type { MethodName } from '../../src/model/parameter-table';
import { getWindowOrigin } from '../../src/model/window-grid';
import { computeShearOffset, TRUE_OFFSET, type CaseData } from './data';

export type Offsets = Readonly<Record<Axis, Float32Array>>;

/** The RMS error allowed in a 64 x 64 window. ISCE's default takes magnitudes first, and is biased. */
const MAX_ERROR_PX: Record<MethodName, number> = {
  adaptive: 0.02,
  precise: 0.02,
  coherent: 0.015,
  ampcor: 0.2,
};
/** A 32 x 32 window occasionally misses its peak, with any method. */
const MIN_GOOD_FRACTION = 0.98;

/** Returns the RMS error per axis on rigid ground, and throws if it exceeds the method's limit. */
export function checkOffsets(
  { benchCase, grid, size }: CaseData,
  method: MethodName,
  offsets: Offsets,
): number {
  const { window, search } = benchCase;
  let [expected, good, squares] = [0, 0, 0];
  for (let index = 0; index < computeArea(grid.count); index++) {
    const origin = getWindowOrigin(grid, index);
    const end = origin.range + window.range + search.range;
    const isSheared = (column: number) =>
      computeShearOffset(origin.azimuth, column) !== TRUE_OFFSET;
    if (benchCase.hasShear && [origin.range - search.range, end].some(isSheared)) continue;
    if (benchCase.isHalfNoise && end > size.range / 2) continue;
    const error =
      (offsets.azimuth[index] - TRUE_OFFSET.azimuth) ** 2 +
      (offsets.range[index] - TRUE_OFFSET.range) ** 2;
    expected++;
    if (error < 1) [good, squares] = [good + 1, squares + error];
  }
  const rms = Math.sqrt(squares / (2 * good));
  const allowed = MAX_ERROR_PX[method] * Math.max(1, 64 / Math.sqrt(computeArea(window)));
  if (good >= MIN_GOOD_FRACTION * expected && rms <= allowed) return rms;
  throw new Error(
    `${benchCase.name} by ${method} is wrong: ${good} of ${expected} windows found, RMS error ${rms.toFixed(4)} px (allowed ${allowed}).`,
  );
}

export async function readOffsets(path: string): Promise<Offsets> {
  const values = new Float32Array(new Uint8Array(await readFile(path)).buffer);
  const extractBand = (first: number) => values.filter((_, index) => index % 2 === first);
  return { azimuth: extractBand(0), range: extractBand(1) };
}
