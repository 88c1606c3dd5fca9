// Sets of pixels, stored as spans of their row-major indices, so that memory grows with the length
// of the boundary and not with the area.
import { z } from 'zod';
import { computeArea, pair, ZERO, arePairsEqual, type AxisPair } from '../core/axes';
import { InputError } from '../core/errors';
import { formatCount, formatSize } from '../core/format';
import type { Rect } from '../core/rect';
import { findLowerBound, forEachPolygonSpan } from './polygon';

const MAX_MASK_SPANS = 2_000_000;
export const MAX_MASK_PARTS = 1000;
/** Two lengths a span, each of up to 11 digits and a space. */
const MAX_ENCODED_LENGTH = 24 * MAX_MASK_SPANS;

/** A `PixelMask` as plain data: the lengths of its gaps and spans in turn, separated by spaces. */
export const encodedPixelsSchema = z.strictObject({
  size: z.strictObject({ azimuth: z.int().positive(), range: z.int().positive() }),
  lengths: z
    .string()
    .max(MAX_ENCODED_LENGTH)
    .refine((text) => !/[^\d ]|\d{12}/.test(text), 'Expected whole numbers separated by spaces'),
});
export type EncodedPixels = z.infer<typeof encodedPixelsSchema>;

const number = z.number();

/** A shape in map coordinates: the rings of each polygon, or the marked pixels of a raster. */
export const shapeSourceSchema = z.union([
  z.strictObject({
    crs: z.string().optional(),
    outlines: z.array(z.array(z.array(z.tuple([number, number]).readonly()).readonly()).readonly()),
  }),
  z.strictObject({
    crs: z.string(),
    transform: z.tuple([number, number, number, number, number, number]).readonly(),
    pixels: encodedPixelsSchema,
  }),
]);
export type ShapeSource = z.infer<typeof shapeSourceSchema>;

/** Ground that is marked by a polygon or by `pixels`, in pixel indices of the reference. */
export interface MaskPart {
  readonly name: string;
  readonly rings: AxisPair[][];
  readonly pixels?: EncodedPixels;
  /** Kept for a reference with an orbit, where the pixels depend on the terrain. */
  readonly source?: ShapeSource;
}

/** Receives the columns from `start` up to `end` of a row. */
export type SpanVisitor = (row: number, start: number, end: number) => void;

export class PixelMask {
  /** `edges` ascend, and hold the start and the end of each span. */
  constructor(
    readonly size: AxisPair,
    private readonly edges: Float64Array,
  ) {}

  static decode({ size, lengths }: EncodedPixels): PixelMask {
    let index = 0;
    const edges = Float64Array.from(lengths.match(/\d+/g) ?? [], (text) => (index += Number(text)));
    return new PixelMask(size, edges.subarray(0, edges.length & ~1));
  }

  encode(): EncodedPixels {
    const lengths = this.edges.map((edge, index, edges) => edge - (edges[index - 1] ?? 0));
    return { size: this.size, lengths: lengths.join(' ') };
  }

  /** The part of the image that is in the set, from 0 to 1. */
  get fraction(): number {
    const count = this.edges.reduce((sum, edge, index) => sum + (index % 2 ? edge : -edge), 0);
    return count / computeArea(this.size);
  }

  /** Whether the pixel nearest to a position is in the set. */
  has(azimuth: number, range: number): boolean {
    const [row, column] = [Math.round(azimuth), Math.round(range)];
    if (!(column >= 0 && column < this.size.range)) return false;
    return findLowerBound(this.edges, row * this.size.range + column + 0.5) % 2 === 1;
  }

  /** Visits the spans inside `rect`, which may extend beyond the image. */
  forEachSpan({ row: top, column, height, width }: Rect, visit: SpanVisitor): void {
    const { edges, size } = this;
    const [left, right] = [Math.max(0, column), Math.min(size.range, column + width)];
    if (left >= right) return;
    for (let row = Math.max(0, top); row < Math.min(size.azimuth, top + height); row++) {
      const rowStart = row * size.range;
      let index = findLowerBound(edges, rowStart + left + 0.5) & ~1;
      for (; edges[index] < rowStart + right; index += 2) {
        const start = Math.max(left, edges[index] - rowStart);
        visit(row, start, Math.min(right, edges[index + 1] - rowStart));
      }
    }
  }
}

/** Collects spans in any order. They may overlap. */
export class PixelMaskBuilder {
  readonly #starts: number[] = [];
  readonly #ends: number[] = [];

  /** `name` is used in the error for a mask with too many spans. */
  constructor(
    readonly size: AxisPair,
    private readonly name: string,
  ) {}

  readonly addSpan: SpanVisitor = (row, start, end) => {
    if (start >= end) return;
    if (this.#starts.length >= MAX_MASK_SPANS) {
      throw new InputError(
        `${this.name} has over ${formatCount(MAX_MASK_SPANS)} runs of marked pixels along its rows. ` +
          'Remove its isolated pixels, for instance with gdal_sieve.',
      );
    }
    this.#starts.push(row * this.size.range + start);
    this.#ends.push(row * this.size.range + end);
  };

  /** Adds the pixels of `rect` at which `isMarked` holds. It gets indices in `rect`, row by row. */
  addPixels({ row: top, column: left, height, width }: Rect, isMarked: (index: number) => boolean) {
    for (let row = 0; row < height; row++) {
      for (let column = 0; column < width; column++) {
        const start = column;
        while (column < width && isMarked(row * width + column)) column++;
        this.addSpan(top + row, left + start, left + column);
      }
    }
  }

  build(): PixelMask {
    const [starts, ends] = [this.#starts, this.#ends].map((list) => Float64Array.from(list).sort());
    const edges: number[] = [];
    for (let index = 0; index < starts.length; index++) {
      if (index === 0 || starts[index] > ends[index - 1]) edges.push(starts[index], ends[index]);
      else edges[edges.length - 1] = ends[index];
    }
    return new PixelMask(this.size, Float64Array.from(edges));
  }
}

export function areMasksEqual(a: readonly MaskPart[] = [], b: readonly MaskPart[] = []): boolean {
  const isSamePart = (first: MaskPart, second: MaskPart) =>
    first === second ||
    (first.pixels?.lengths === second.pixels?.lengths &&
      JSON.stringify([first.rings, first.pixels?.size]) ===
        JSON.stringify([second.rings, second.pixels?.size]));
  return a.length === b.length && a.every((part, index) => isSamePart(part, b[index]));
}

/** Throws if a part was made for an image of another size. */
export function checkMaskSize(parts: readonly MaskPart[] = [], size: AxisPair): void {
  for (const { name, pixels } of parts) {
    if (!pixels || arePairsEqual(pixels.size, size)) continue;
    throw new InputError(
      `${name} was read for a reference of ${formatSize(pixels.size)} px, not ${formatSize(size)}. Load that file again.`,
    );
  }
}

/** Each preview receives a new copy of the parts, so the last result is kept by value. */
let lastResult: { parts: readonly MaskPart[]; mask: PixelMask } | undefined;

/** The union of `parts` on an image of `size`. */
export function rasterizeMask(parts: readonly MaskPart[], size: AxisPair): PixelMask {
  if (
    lastResult &&
    arePairsEqual(lastResult.mask.size, size) &&
    areMasksEqual(lastResult.parts, parts)
  )
    return lastResult.mask;
  const builder = new PixelMaskBuilder(size, parts[0]?.name);
  const bounds = { row: 0, column: 0, height: size.azimuth, width: size.range };
  const grid = { kind: 'grid', window: pair(1), start: ZERO, skip: pair(1), count: size } as const;
  for (const { rings, pixels } of parts) {
    forEachPolygonSpan(grid, rings, builder.addSpan);
    if (pixels) PixelMask.decode(pixels).forEachSpan(bounds, builder.addSpan);
  }
  lastResult = { parts, mask: builder.build() };
  return lastResult.mask;
}
