import { clamp } from '../../core/math';
import { computeBoundingBox, sampleBox, interpolateBox, type Box, type Point } from './box';

const NEWTON_STEPS = 16;
const CONVERGED_PX = 1e-4;

/** The derivatives of world coordinates by column (`u`) and by row (`v`). */
export interface MeshJacobian {
  readonly u: Point;
  readonly v: Point;
}

/**
 * Maps image pixels to world coordinates by bilinear interpolation on a regular mesh. Rasters,
 * vectors and the pointer all use it, so they agree in every projection.
 */
export class WarpMesh {
  readonly nodes: readonly Point[];
  readonly footprint: Box;
  /** The mean over the image, used to extrapolate beyond the mesh. */
  readonly jacobian: MeshJacobian;

  constructor(
    readonly box: Box,
    readonly divisions: number,
    projectPixel: (pixel: Point, index: number) => Point,
  ) {
    this.nodes = sampleBox(box, divisions).map(projectPixel);
    this.footprint = computeBoundingBox(this.nodes);
    this.jacobian = this.computeJacobian(interpolateBox(box, 0.5, 0.5), divisions);
  }

  /** Converts pixels to mesh cells from the top left corner. */
  toCells({ x, y }: Point): Point {
    const { box, divisions } = this;
    return {
      x: (divisions * (x - box.left)) / (box.right - box.left),
      y: (divisions * (y - box.top)) / (box.bottom - box.top),
    };
  }

  toWorld(pixel: Point): Point {
    const { box, jacobian } = this;
    const inside = {
      x: clamp(pixel.x, box.left, box.right),
      y: clamp(pixel.y, box.top, box.bottom),
    };
    const edge = this.#interpolate(inside);
    const outside = applyJacobian(jacobian, { x: pixel.x - inside.x, y: pixel.y - inside.y });
    return { x: edge.x + outside.x, y: edge.y + outside.y };
  }

  toPixel(point: Point): Point {
    let pixel = interpolateBox(this.box, 0.5, 0.5);
    for (let step = 0; step < NEWTON_STEPS; step++) {
      const estimate = this.toWorld(pixel);
      const [x, y] = [point.x - estimate.x, point.y - estimate.y];
      const { u, v } = this.computeJacobian(pixel, 2);
      const determinant = u.x * v.y - u.y * v.x;
      if (determinant === 0) break;
      const delta = {
        x: (x * v.y - y * v.x) / determinant,
        y: (y * u.x - x * u.y) / determinant,
      };
      pixel = { x: pixel.x + delta.x, y: pixel.y + delta.y };
      if (Math.hypot(delta.x, delta.y) < CONVERGED_PX) break;
    }
    return pixel;
  }

  /** Central differences over `cells` mesh cells, which smooths the relief in a lookup raster. */
  computeJacobian(pixel: Point, cells = 8): MeshJacobian {
    const { box, divisions } = this;
    const x = clamp(pixel.x, box.left, box.right);
    const y = clamp(pixel.y, box.top, box.bottom);
    const halfSpan = cells / divisions / 2;
    const left = Math.max(box.left, x - halfSpan * (box.right - box.left));
    const right = Math.min(box.right, x + halfSpan * (box.right - box.left));
    const top = Math.max(box.top, y - halfSpan * (box.bottom - box.top));
    const bottom = Math.min(box.bottom, y + halfSpan * (box.bottom - box.top));
    const differentiate = (from: Point, to: Point, length: number) => {
      const [a, b] = [this.#interpolate(from), this.#interpolate(to)];
      return { x: (b.x - a.x) / length, y: (b.y - a.y) / length };
    };
    return {
      u: differentiate({ x: left, y }, { x: right, y }, right - left),
      v: differentiate({ x, y: top }, { x, y: bottom }, bottom - top),
    };
  }

  #interpolate(pixel: Point): Point {
    const { nodes, divisions } = this;
    const cells = this.toCells(pixel);
    const column = clamp(Math.floor(cells.x), 0, divisions - 1);
    const row = clamp(Math.floor(cells.y), 0, divisions - 1);
    const [u, v] = [cells.x - column, cells.y - row];
    const above = row * (divisions + 1) + column;
    const below = above + divisions + 1;
    const mix = (axis: keyof Point) =>
      (1 - v) * ((1 - u) * nodes[above][axis] + u * nodes[above + 1][axis]) +
      v * ((1 - u) * nodes[below][axis] + u * nodes[below + 1][axis]);
    return { x: mix('x'), y: mix('y') };
  }
}

/** Converts a displacement from pixels to world coordinates. */
export function applyJacobian({ u, v }: MeshJacobian, { x, y }: Point): Point {
  return { x: u.x * x + v.x * y, y: u.y * x + v.y * y };
}

/** A low-resolution grid of four-component values. Its corner nodes are the corners of `extent`. */
export interface CoarseGrid {
  readonly extent: Box;
  readonly width: number;
  readonly height: number;
  readonly nodes: Float32Array;
}

export function createCoarseGrid(
  extent: Box,
  width: number,
  height: number,
  getValues: (pixel: Point) => readonly number[],
): CoarseGrid {
  const nodes = new Float32Array(4 * width * height);
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const pixel = interpolateBox(extent, column / (width - 1 || 1), row / (height - 1 || 1));
      nodes.set(getValues(pixel), 4 * (row * width + column));
    }
  }
  return { extent, width, height, nodes };
}

/** The identity matrix as a formula's weights. */
export const IDENTITY = createCoarseGrid({ left: 0, top: 0, right: 1, bottom: 1 }, 1, 1, () => [
  1, 0, 0, 1,
]);

export function sampleCoarseGrid(
  { extent, width, height, nodes }: CoarseGrid,
  { x, y }: Point,
): number[] {
  const u = clamp((x - extent.left) / (extent.right - extent.left), 0, 1) * (width - 1);
  const v = clamp((y - extent.top) / (extent.bottom - extent.top), 0, 1) * (height - 1);
  const sampleRow = (row: number, component: number) => {
    const low = nodes[4 * (row * width + Math.floor(u)) + component];
    return low + (u % 1) * (nodes[4 * (row * width + Math.ceil(u)) + component] - low);
  };
  return [0, 1, 2, 3].map((component) => {
    const low = sampleRow(Math.floor(v), component);
    return low + (v % 1) * (sampleRow(Math.ceil(v), component) - low);
  });
}
