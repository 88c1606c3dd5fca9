import { mapAxes, arePairsEqual, type AxisPair } from '../../core/axes';
import { clamp } from '../../core/math';
import { intersectRects, snapOutward, type Rect } from '../../core/rect';
import { getBounds, getSize, type RasterInfo } from '../../model/raster';

export const TILE_SIZE = 256;
/** Compressed images are fully decoded at any step, so a larger base level costs nothing more. */
const BLOCKED_BASE_SIZE = 1024;
/** About how many samples of a compressed image one row of tiles decodes. */
const BLOCKED_STRIP_SAMPLES = 8e6;

/** The base level is split into strips, which several workers read in parallel. */
const BASE_ROWS = 32;

export interface TileAddress {
  readonly key: string;
  /** Image pixels for each value, a power of two on each axis. */
  readonly step: AxisPair;
  readonly rect: Rect;
}

function roundToPowerOfTwo(value: number, round: (exponent: number) => number): number {
  return 2 ** Math.max(0, round(Math.log2(value)));
}

function isBlocked({ block }: RasterInfo): boolean {
  return block !== undefined && block.azimuth > 1;
}

/** The step of the base level, the coarsest one. */
export function computeBaseStep(info: RasterInfo): AxisPair {
  const size = isBlocked(info) ? BLOCKED_BASE_SIZE : TILE_SIZE;
  return mapAxes((axis) => roundToPowerOfTwo(getSize(info)[axis] / size, Math.ceil));
}

/** The step that gives each value from 0.8 to 1.6 screen pixels. Any finer would alias. */
export function selectStep(info: RasterInfo, pixelSize: AxisPair): AxisPair {
  const base = computeBaseStep(info);
  return mapAxes((axis) =>
    Math.min(base[axis], roundToPowerOfTwo(0.8 / pixelSize[axis], Math.ceil)),
  );
}

/** The tiles that touch `area`, row by row. */
export function listTiles(info: RasterInfo, area: Rect, step: AxisPair): TileAddress[] {
  const stripLines = Math.max(info.block?.azimuth ?? 1, BLOCKED_STRIP_SAMPLES / info.width);
  // Short tiles let a slowly decoded image appear strip by strip.
  const rows = isBlocked(info)
    ? clamp(roundToPowerOfTwo(stripLines / step.azimuth, Math.round), 4, TILE_SIZE)
    : arePairsEqual(step, computeBaseStep(info))
      ? BASE_ROWS
      : TILE_SIZE;
  const size = { azimuth: rows * step.azimuth, range: TILE_SIZE * step.range };
  const covered = snapOutward(area, size);
  const tiles: TileAddress[] = [];
  for (let row = covered.row; row < covered.row + covered.height; row += size.azimuth) {
    for (
      let column = covered.column;
      column < covered.column + covered.width;
      column += size.range
    ) {
      const rect = intersectRects(
        { row, column, height: size.azimuth, width: size.range },
        getBounds(info),
      );
      if (rect) tiles.push({ key: `${step.azimuth} ${step.range} ${row} ${column}`, step, rect });
    }
  }
  return tiles;
}

/** Splits tiles, given row by row, into rows of neighbours. */
export function groupIntoStrips(tiles: readonly TileAddress[]): TileAddress[][] {
  const strips: TileAddress[][] = [];
  for (const tile of tiles) {
    const last = strips.at(-1)?.at(-1);
    const isNext =
      last?.step === tile.step &&
      last.rect.row === tile.rect.row &&
      last.rect.column + last.rect.width === tile.rect.column;
    if (isNext) strips[strips.length - 1].push(tile);
    else strips.push([tile]);
  }
  return strips;
}
