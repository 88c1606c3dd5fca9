import type { AxisPair } from '../core/axes';
import { hasOffset, QualityFlag, type FlaggedField } from '../model/quality-flags';

/** Windows that were measured and failed. Ground that was left out or never measured stays empty. */
function isFillable(flag: number): boolean {
  const isSkipped = flag >= QualityFlag.masked && flag <= QualityFlag.noTerrain;
  return (
    !isSkipped &&
    flag !== QualityFlag.excluded &&
    flag !== QualityFlag.outside &&
    flag !== QualityFlag.pending
  );
}

/**
 * Interpolates linearly between the nearest measured cells along the row and along the column,
 * and takes the mean of the two, weighted toward the shorter span. A plane is restored exactly.
 */
function fillCell({ azimuth, range, flags }: FlaggedField, width: number, cell: number): void {
  let weights = 0;
  let azimuthSum = 0;
  let rangeSum = 0;
  for (const stride of [1, width]) {
    let before = 1;
    let after = 1;
    while (flags[cell - before * stride] !== QualityFlag.ok) before++;
    while (flags[cell + after * stride] !== QualityFlag.ok) after++;
    const [first, last] = [cell - before * stride, cell + after * stride];
    weights += 1 / before + 1 / after;
    azimuthSum += azimuth[first] / before + azimuth[last] / after;
    rangeSum += range[first] / before + range[last] / after;
  }
  azimuth[cell] = azimuthSum / weights;
  range[cell] = rangeSum / weights;
  flags[cell] = QualityFlag.filled;
}

/** Fills, in place, gaps of up to `maxCells` that measured cells enclose. Returns their cell count. */
export function fillGaps(fields: FlaggedField, size: AxisPair, maxCells: number): number {
  const { flags } = fields;
  const width = size.range;
  const visited = new Uint8Array(flags.length);
  const gap = new Uint32Array(flags.length);
  let length = 0;
  let filled = 0;
  const visit = (cell: number) => {
    if (visited[cell] || hasOffset(flags[cell])) return;
    visited[cell] = 1;
    gap[length++] = cell;
  };
  for (let start = 0; start < flags.length; start++) {
    if (visited[start] || hasOffset(flags[start])) continue;
    let isEnclosed = true;
    length = 0;
    visit(start);
    for (let next = 0; next < length; next++) {
      const cell = gap[next];
      const column = cell % width;
      const [hasAbove, hasBelow] = [cell >= width, cell + width < flags.length];
      if (hasAbove) visit(cell - width);
      if (hasBelow) visit(cell + width);
      if (column > 0) visit(cell - 1);
      if (column < width - 1) visit(cell + 1);
      isEnclosed &&=
        hasAbove && hasBelow && column > 0 && column < width - 1 && isFillable(flags[cell]);
    }
    if (!isEnclosed || length > maxCells) continue;
    for (let next = 0; next < length; next++) fillCell(fields, width, gap[next]);
    filled += length;
  }
  return filled;
}
