import type { Rect } from '../../core/rect';
import { windowCentre, type WindowGrid } from '../../model/window-grid';
import { intersectBoxes, boxToRect, containsPoint, type Box, type Point } from './box';
import { isStackLayer } from '../store/layers';
import type { Scene } from './scene';
import type { FieldSet, ResultLayerId } from './field-set';

export function getCellBounds({ count }: WindowGrid): Rect {
  return { row: 0, column: 0, height: count.azimuth, width: count.range };
}

/** The image area of grid cells. Each is one skip wide, centred on its window. */
export function cellsToBox(
  grid: WindowGrid,
  { row, column, height, width }: Rect = getCellBounds(grid),
): Box {
  const first = windowCentre(grid, 0);
  const left = first.range + (column - 0.5) * grid.skip.range;
  const top = first.azimuth + (row - 0.5) * grid.skip.azimuth;
  return {
    left,
    top,
    right: left + width * grid.skip.range,
    bottom: top + height * grid.skip.azimuth,
  };
}

/** The cells that touch a part of the image. */
export function boxToCells(grid: WindowGrid, area: Box): Rect | undefined {
  const box = intersectBoxes(cellsToBox(grid), area);
  if (!box) return undefined;
  const first = windowCentre(grid, 0);
  return boxToRect({
    left: (box.left - first.range) / grid.skip.range,
    top: (box.top - first.azimuth) / grid.skip.azimuth,
    right: (box.right - first.range) / grid.skip.range,
    bottom: (box.bottom - first.azimuth) / grid.skip.azimuth,
  });
}

/** Where on the map a set of fields is drawn. */
export interface Placement {
  readonly role: 'shown' | 'compared' | 'patch' | 'stack';
  readonly set: FieldSet;
  /** The horizontal clip range, as fractions of the map's width. */
  readonly columns: readonly [number, number];
  /** The image area that is left out because the live patch covers it. */
  readonly hole?: Box;
}

export function listPlacements(scene: Scene, swipe: number, id?: ResultLayerId): Placement[] {
  const { shown, compared, stack } = scene;
  const stackPlacements = stack ? [{ role: 'stack', set: stack, columns: [0, 1] } as const] : [];
  if (id && isStackLayer(id)) return stackPlacements;
  const patch = id && !scene.patch?.getFormula(id) ? undefined : scene.patch;
  const layout = patch?.source.layout;
  const hole = layout?.kind === 'grid' ? cellsToBox(layout) : undefined;
  const placements: (Placement | undefined)[] = [
    shown && { role: 'shown', set: shown, columns: [0, compared ? swipe : 1], hole },
    compared && { role: 'compared', set: compared, columns: [swipe, 1], hole },
    patch && { role: 'patch', set: patch, columns: [0, 1] },
    ...(id ? [] : stackPlacements),
  ];
  return placements.filter((placement) => placement !== undefined);
}

export function isDrawnAt({ columns, hole }: Placement, pixel: Point, fraction: number): boolean {
  return fraction >= columns[0] && fraction <= columns[1] && !(hole && containsPoint(hole, pixel));
}

/** Up to four boxes that cover `box` minus `hole`. */
export function subtractBox(box: Box, hole: Box | undefined): Box[] {
  const intersection = hole && intersectBoxes(box, hole);
  if (!intersection) return [box];
  const parts = [
    { ...box, bottom: intersection.top },
    { ...box, top: intersection.bottom },
    { ...intersection, left: box.left, right: intersection.left },
    { ...intersection, left: intersection.right, right: box.right },
  ];
  return parts.filter(({ left, top, right, bottom }) => left < right && top < bottom);
}
