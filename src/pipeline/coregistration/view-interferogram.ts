// The multilooked interferogram of the part of a pair that is in view, with bounded work.
import { mapAhead } from '../../core/async';
import { subtractPairs, mapAxes, pair, type AxisPair } from '../../core/axes';
import type { Plane } from '../../core/plane';
import { createRect, intersectRects, snapOutward, type Rect } from '../../core/rect';
import type { Engine } from '../../engine/engine';
import { LOOKS, SAMPLED_LINES, STAGES, type CellLayout } from '../../engine/interferogram';
import { splitIntoTiles } from '../../engine/sample-cache/page-layout';
import type { OffsetGrid } from '../../model/offset-grid';
import type { ImagePair, Raster } from '../../model/raster';
import { listCoregisteredParts } from './parts';
import type { ViewRequest } from './view-plan';

export interface InterferogramPlanes {
  /** Of reference times conjugate secondary, in radians. NaN where either has no data. */
  readonly phase: Plane;
  readonly coherence: Plane;
}

export interface InterferogramView extends Record<(typeof STAGES)[number], InterferogramPlanes> {
  /** The pixels of the reference that the cells tile. It may pass the image's last row and column. */
  readonly extent: Rect;
  readonly isFlattened: boolean;
  /** The cells are coarser than those of a request without `allowsDraft`. */
  readonly isDraft: boolean;
}

/** The samples that one view may read, of both images together. */
const MAX_VIEW_SAMPLES = { hardware: 2 ** 26, software: 2 ** 23 };
/** A view that reads more samples from its files takes too long to appear, so a draft precedes it. */
const MAX_DRAFT_SAMPLES = 2 ** 25;
const MIN_SAMPLED_STEP = 32;
/** In cells. A thinner tile would be mostly halo. */
const MIN_TILE_ROWS = 16;
const TILES_AHEAD = 4;

/** Where all lines would pass `maxSamples`, a cell takes `LOOKS` of its lines, and grows until those fit. */
function planCells(area: Rect, finestStep: AxisPair, maxSamples: number): CellLayout {
  if (2 * area.height * area.width <= maxSamples) return { step: finestStep, isSampled: false };
  const rowCount = Math.max(1, maxSamples / (SAMPLED_LINES * area.width));
  const rowStep = Math.max(finestStep.azimuth, MIN_SAMPLED_STEP, area.height / rowCount);
  const azimuth = LOOKS * 2 * Math.ceil(rowStep / LOOKS / 2);
  const growth = 2 ** Math.floor(Math.log2(azimuth / finestStep.azimuth));
  return { step: pair(azimuth, finestStep.range * growth), isSampled: true };
}

/** The cells for `request`. A file may be read in whole rows, however narrow the area is. */
export function selectCells(
  { info, readsWholeRows }: Pick<Raster, 'info' | 'readsWholeRows'>,
  { area, step, allowsDraft }: ViewRequest,
  maxSamples: number,
) {
  const layout = planCells(area, step, maxSamples);
  const readWidth = readsWholeRows ? info.width : area.width;
  const lineCount = area.height * (layout.isSampled ? SAMPLED_LINES / layout.step.azimuth : 2);
  // A draft that saves little would only delay the result.
  if (!allowsDraft || lineCount * readWidth < 1.25 * MAX_DRAFT_SAMPLES)
    return { layout, isDraft: false };
  return {
    layout: planCells(area, step, (MAX_DRAFT_SAMPLES * area.width) / readWidth),
    isDraft: true,
  };
}

export async function computeInterferogramView(
  engine: Engine,
  images: ImagePair,
  correction: OffsetGrid,
  request: ViewRequest,
  signal?: AbortSignal,
  maxSamples = MAX_VIEW_SAMPLES[engine.adapter.isSoftware ? 'software' : 'hardware'],
): Promise<InterferogramView> {
  const parts = await listCoregisteredParts(engine, images, correction);
  const { layout, isDraft } = selectCells(images.reference, request, maxSamples);
  const { step, isSampled } = layout;
  const extent = snapOutward(request.area, step);
  const [height, width] = [extent.height / step.azimuth, extent.width / step.range];
  const createPlane = () => ({ height, width, values: new Float32Array(height * width).fill(NaN) });
  const [before, after] = STAGES.map(() => ({ phase: createPlane(), coherence: createPlane() }));

  const cellPixels = (isSampled ? SAMPLED_LINES : step.azimuth) * step.range;
  const tileCells = Math.max(1, Math.floor(engine.maxTilePixels / cellPixels));
  const tileWidth = Math.min(width, isSampled ? tileCells : Math.ceil(tileCells / MIN_TILE_ROWS));
  const shape = pair(Math.floor(tileCells / tileWidth), tileWidth);
  const extentOrigin = pair(extent.row, extent.column);
  /** The cells whose centres lie in `rect`. */
  const findCells = (rect: Rect) => {
    const toCell = (position: AxisPair) =>
      mapAxes((axis) => Math.round((position[axis] - extentOrigin[axis]) / step[axis]));
    const first = toCell(pair(rect.row, rect.column));
    const end = toCell(pair(rect.row + rect.height, rect.column + rect.width));
    const count = subtractPairs(end, first);
    return intersectRects(createRect(first, count), { row: 0, column: 0, height, width });
  };
  const tiles = parts.flatMap((part) =>
    part.areas
      .flatMap((rect) => findCells(rect) ?? [])
      .flatMap((cells) => splitIntoTiles(cells, shape, cells).map((tile) => ({ part, tile }))),
  );
  const results = mapAhead(tiles, TILES_AHEAD, async ({ part, tile }) => {
    const cell = pair(tile.row, tile.column);
    const origin = mapAxes(
      (axis) => extentOrigin[axis] + cell[axis] * step[axis] - part.origin[axis],
    );
    const count = pair(tile.height, tile.width);
    return {
      tile,
      values: await engine.formInterferogram(part, { ...layout, origin, count }, signal),
    };
  });
  for await (const { tile, values } of results) {
    [before, after].forEach(({ phase, coherence }, stage) => {
      for (let cell = 0; cell < tile.height * tile.width; cell++) {
        if (!(values[stage][2 * cell + 1] > 0)) continue;
        const row = tile.row + Math.floor(cell / tile.width);
        const index = row * width + tile.column + (cell % tile.width);
        phase.values[index] = values[stage][2 * cell];
        coherence.values[index] = values[stage][2 * cell + 1];
      }
    });
  }
  return { extent, before, after, isDraft, isFlattened: parts[0].geometricPhase !== undefined };
}
