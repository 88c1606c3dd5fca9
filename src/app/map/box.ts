import type { AxisPair } from '../../core/axes';
import type { Rect } from '../../core/rect';

/** An axis-aligned rectangle with fractional edges. In an image, pixel centres are integers. */
export interface Box {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

/** Image, world or screen coordinates: x to the right, y down. */
export interface Point {
  readonly x: number;
  readonly y: number;
}

export function toPoint({ azimuth, range }: AxisPair): Point {
  return { x: range, y: azimuth };
}

export function toPosition({ x, y }: Point): AxisPair {
  return { azimuth: y, range: x };
}

export function rectToBox({ row, column, height, width }: Rect): Box {
  const [left, top] = [column - 0.5, row - 0.5];
  return { left, top, right: left + width, bottom: top + height };
}

/** Every pixel that the box touches. */
export function boxToRect({ left, top, right, bottom }: Box): Rect {
  const [row, column] = [Math.floor(top + 0.5), Math.floor(left + 0.5)];
  const [height, width] = [Math.ceil(bottom + 0.5) - row, Math.ceil(right + 0.5) - column];
  return { row, column, height, width };
}

export function computeBoundingBox(points: readonly Point[]): Box {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const { x, y } of points) {
    box.left = Math.min(box.left, x);
    box.top = Math.min(box.top, y);
    box.right = Math.max(box.right, x);
    box.bottom = Math.max(box.bottom, y);
  }
  return box;
}

export function intersectBoxes(a: Box, b: Box): Box | undefined {
  const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  const [right, bottom] = [Math.min(a.right, b.right), Math.min(a.bottom, b.bottom)];
  return left < right && top < bottom ? { left, top, right, bottom } : undefined;
}

export function containsPoint({ left, top, right, bottom }: Box, { x, y }: Point): boolean {
  return x >= left && x < right && y >= top && y < bottom;
}

/** Adds `offsets` edge by edge: the Minkowski sum, if `offsets` is a box of translations. */
export function offsetEdges(box: Box, offsets: Box): Box {
  return {
    left: box.left + offsets.left,
    top: box.top + offsets.top,
    right: box.right + offsets.right,
    bottom: box.bottom + offsets.bottom,
  };
}

export function interpolateBox({ left, top, right, bottom }: Box, u: number, v: number): Point {
  return { x: left + u * (right - left), y: top + v * (bottom - top) };
}

/** The nodes of a regular grid over `box`, in row-major order. */
export function sampleBox(box: Box, divisions: number): Point[] {
  const side = divisions + 1;
  return Array.from({ length: side * side }, (_, node) =>
    interpolateBox(box, (node % side) / divisions, Math.floor(node / side) / divisions),
  );
}

/** Clockwise from the top left. */
export function getCorners(box: Box): Point[] {
  return [
    interpolateBox(box, 0, 0),
    interpolateBox(box, 1, 0),
    interpolateBox(box, 1, 1),
    interpolateBox(box, 0, 1),
  ];
}

export function computeDistance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
