import type { AxisPair } from './axes';

/** Whole pixels of an image, from (row, column) onward. */
export interface Rect {
  readonly row: number;
  readonly column: number;
  readonly height: number;
  readonly width: number;
}

export function createRect(origin: AxisPair, size: AxisPair): Rect {
  return { row: origin.azimuth, column: origin.range, height: size.azimuth, width: size.range };
}

export function getRectOrigin({ row, column }: Rect): AxisPair {
  return { azimuth: row, range: column };
}

export function intersectRects(a: Rect, b: Rect): Rect | undefined {
  const row = Math.max(a.row, b.row);
  const column = Math.max(a.column, b.column);
  const height = Math.min(a.row + a.height, b.row + b.height) - row;
  const width = Math.min(a.column + a.width, b.column + b.width) - column;
  return height > 0 && width > 0 ? { row, column, height, width } : undefined;
}

export function containsRect(outer: Rect, inner: Rect): boolean {
  const intersection = intersectRects(outer, inner);
  return intersection?.height === inner.height && intersection.width === inner.width;
}

export function expandRect(rect: Rect, margin: AxisPair): Rect {
  return {
    row: rect.row - margin.azimuth,
    column: rect.column - margin.range,
    height: rect.height + 2 * margin.azimuth,
    width: rect.width + 2 * margin.range,
  };
}

/** The smallest rectangle around `rect` whose edges lie on multiples of `step`. */
export function snapOutward(rect: Rect, step: AxisPair): Rect {
  const row = Math.floor(rect.row / step.azimuth) * step.azimuth;
  const column = Math.floor(rect.column / step.range) * step.range;
  return {
    row,
    column,
    height: Math.ceil((rect.row + rect.height) / step.azimuth) * step.azimuth - row,
    width: Math.ceil((rect.column + rect.width) / step.range) * step.range - column,
  };
}

/** The smallest rectangle that holds them all. */
export function uniteRects(rects: readonly Rect[]): Rect {
  let [top, left, bottom, right] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { row, column, height, width } of rects) {
    top = Math.min(top, row);
    left = Math.min(left, column);
    bottom = Math.max(bottom, row + height);
    right = Math.max(right, column + width);
  }
  return { row: top, column: left, height: bottom - top, width: right - left };
}

/** What is left of `rect` without `hole`. */
export function subtractRect(rect: Rect, hole: Rect): Rect[] {
  const intersection = intersectRects(rect, hole);
  if (!intersection) return [rect];
  const [below, right] = [
    intersection.row + intersection.height,
    intersection.column + intersection.width,
  ];
  return [
    { ...rect, height: intersection.row - rect.row },
    { ...rect, row: below, height: rect.row + rect.height - below },
    { ...intersection, column: rect.column, width: intersection.column - rect.column },
    { ...intersection, column: right, width: rect.column + rect.width - right },
  ].filter(({ height, width }) => height > 0 && width > 0);
}

export function moveRect(rect: Rect, shift: AxisPair, factor = 1): Rect {
  return {
    ...rect,
    row: rect.row + factor * shift.azimuth,
    column: rect.column + factor * shift.range,
  };
}
