import { AXES, mapAxes } from '../core/axes';
import {
  windowCentre,
  type WindowGrid,
  type WindowPoints,
  type WindowLayout,
} from '../model/window-grid';
import { hasOffset, QualityFlag, type FlaggedField } from '../model/quality-flags';
import { getWindowCentres } from './sampling';

export interface PositionedField extends FlaggedField {
  readonly layout: WindowLayout;
}

/** Subtracts the other run's offset at a position from window `index`, or sets its failure flag. */
type Subtract = (index: number, row: number, column: number) => void;

/** Bilinear between window centres. An edge value used beyond them would turn a gradient into a stripe. */
function createGridSubtraction(
  result: FlaggedField,
  other: FlaggedField,
  grid: WindowGrid,
): Subtract {
  const first = windowCentre(grid, 0);
  const last = mapAxes((axis) => grid.count[axis] - 1);
  return (index, row, column) => {
    const y = (row - first.azimuth) / grid.skip.azimuth;
    const x = (column - first.range) / grid.skip.range;
    if (Math.min(y, x, last.azimuth - y, last.range - x) < 0) {
      result.flags[index] = QualityFlag.outside;
      return;
    }
    for (let top = Math.floor(y); top < y + 1; top++) {
      for (let left = Math.floor(x); left < x + 1; left++) {
        const cell = top * grid.count.range + left;
        const weight = (1 - Math.abs(y - top)) * (1 - Math.abs(x - left));
        if (!hasOffset(other.flags[cell])) {
          result.flags[index] = other.flags[cell];
          return;
        }
        if (other.flags[cell] === QualityFlag.filled) result.flags[index] = QualityFlag.filled;
        result.azimuth[index] -= weight * other.azimuth[cell];
        result.range[index] -= weight * other.range[cell];
      }
    }
  };
}

/** Listed points are not interpolated: they count where both runs have one at the same pixel. */
function createPointSubtraction(
  result: FlaggedField,
  other: FlaggedField,
  points: WindowPoints,
): Subtract {
  const formatKey = (row: number, column: number) => `${Math.floor(row)} ${Math.floor(column)}`;
  const { azimuth: rows, range: columns } = getWindowCentres(points);
  const byPixel = new Map(
    Array.from(rows, (row, index) => [formatKey(row, columns[index]), index]),
  );
  return (index, row, column) => {
    const point = byPixel.get(formatKey(row, column));
    if (point === undefined) result.flags[index] = QualityFlag.outside;
    else if (!hasOffset(other.flags[point])) result.flags[index] = other.flags[point];
    else for (const axis of AXES) result[axis][index] -= other[axis][point];
  };
}

/** `first` minus `second`, on the windows of `first`. A window missing from either has no offset. */
export function computeDifference(first: PositionedField, second: PositionedField): FlaggedField {
  const result = {
    azimuth: first.azimuth.slice(),
    range: first.range.slice(),
    flags: first.flags.slice(),
  };
  const subtract =
    second.layout.kind === 'grid'
      ? createGridSubtraction(result, second, second.layout)
      : createPointSubtraction(result, second, second.layout);
  const centres = getWindowCentres(first.layout);
  for (let index = 0; index < result.flags.length; index++) {
    if (hasOffset(result.flags[index]))
      subtract(index, centres.azimuth[index], centres.range[index]);
    if (!hasOffset(result.flags[index])) result.azimuth[index] = result.range[index] = NaN;
  }
  return result;
}
