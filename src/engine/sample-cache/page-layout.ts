import { computeArea, pair, type AxisPair } from '../../core/axes';
import { intersectRects, snapOutward, type Rect } from '../../core/rect';
import { getBounds, type RasterInfo } from '../../model/raster';
import { getBytesPerSample } from '../../model/sample-type';

export function getStoredBytes({ sampleType }: RasterInfo, { height, width }: Rect): number {
  return height * width * getBytesPerSample(sampleType);
}

/** Whole lines where they fit in a page, since those read fastest; whole blocks where there are any. */
export function getStripShape(info: RasterInfo, pageBytes: number): AxisPair {
  const samples = Math.floor(pageBytes / getBytesPerSample(info.sampleType));
  const block = info.block && computeArea(info.block) <= samples ? info.block : pair(1);
  const fullRows = Math.floor(samples / info.width / block.azimuth) * block.azimuth;
  if (fullRows > 0) return pair(fullRows, info.width);
  return pair(block.azimuth, Math.floor(samples / computeArea(block)) * block.range);
}

export function splitIntoTiles(cover: Rect, shape: AxisPair, within: Rect): Rect[] {
  const tiles: Rect[] = [];
  for (let row = cover.row; row < cover.row + cover.height; row += shape.azimuth) {
    for (let column = cover.column; column < cover.column + cover.width; column += shape.range) {
      const tile = intersectRects(
        { row, column, height: shape.azimuth, width: shape.range },
        within,
      );
      if (tile) tiles.push(tile);
    }
  }
  return tiles;
}

/** The pages of an image's fixed strips that a rectangle touches. */
export function listStrips(info: RasterInfo, rect: Rect, pageBytes: number): Rect[] {
  const inside = intersectRects(rect, getBounds(info));
  const shape = getStripShape(info, pageBytes);
  return inside ? splitIntoTiles(snapOutward(inside, shape), shape, getBounds(info)) : [];
}

/** Pages that hold just a rectangle's part of the image. */
export function listPatches(info: RasterInfo, rect: Rect, pageBytes: number): Rect[] {
  const inside = intersectRects(rect, getBounds(info));
  if (!inside) return [];
  const rows = Math.floor(pageBytes / getStoredBytes(info, { ...inside, height: 1 }));
  return splitIntoTiles(inside, pair(Math.max(1, rows), inside.width), inside);
}

export function formatRectKey({ row, column, height, width }: Rect): string {
  return `${row} ${column} ${height} ${width}`;
}
