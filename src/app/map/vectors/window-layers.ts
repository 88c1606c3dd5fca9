/** One symbol per window, decimated to the screen: arrows, and dots for a run on a list of points. */
import type { Color, LayerProps, LayersList } from '@deck.gl/core';
import { ClipExtension } from '@deck.gl/extensions';
import { IconLayer } from '@deck.gl/layers';
import { mapAxes, type AxisPair } from '../../../core/axes';
import { memoizeLast } from '../../../core/memoize';
import { QUALITY_FLAG_NAMES } from '../../../model/quality-flags';
import { windowCentre, type WindowGrid } from '../../../model/window-grid';
import { isImageLayer } from '../app-state';
import { containsPoint, toPoint, type Box } from '../box';
import { BACKGROUND, FOREGROUND, strokeWithHalo } from '../canvas-2d';
import { FLAG_COLOURS, getRgb, normalizeValue } from '../colour-scale';
import { boxToCells, listPlacements } from '../field-geometry';
import type { FieldSet, ResultLayerId } from '../field-set';
import type { LayerView } from '../layer-view';
import type { MapState } from '../map-state';
import type { MapProjection } from '../projection';
import { applyJacobian } from '../mesh';
import { formatArrowPath, FULL_ARROW_PX } from '../scale-bar';
import type { MapViewport } from '../viewport';
import {
  createDotLayer,
  getCullViewport,
  toColour,
  toCoordinates,
  type Coordinates,
  type Dot,
} from './primitives';

const DOT_RADIUS_PX = 5;
const ARROW_SPACING_PX = 28;
const ARROW_WIDTH_PX = 1.5;
const MIN_ARROW_PX = 3;
const MAX_ARROW_PX = 1.5 * FULL_ARROW_PX;
/** The size of an atlas cell in CSS pixels, and the texels per CSS pixel. */
const ICON = { width: 48, height: 16, resolution: 2 };
const PLAIN_COLOUR = toColour(FOREGROUND);
const CLIP_EXTENSIONS = [new ClipExtension()];

interface Arrow {
  readonly position: Coordinates;
  readonly icon: string;
  /** Degrees anticlockwise. */
  readonly angle: number;
  readonly colour: Color;
}

/** A white arrow with a halo for each whole length, so that the head and line width do not scale. */
const getArrowAtlas = memoizeLast(() => {
  const [width, height] = [ICON.width * ICON.resolution, ICON.height * ICON.resolution];
  const context = new OffscreenCanvas(width, (MAX_ARROW_PX + 1) * height).getContext('2d', {
    willReadFrequently: true,
  })!;
  Object.assign(context, { lineCap: 'round', lineJoin: 'round' });
  const iconMapping: Record<string, { x: number; y: number; width: number; height: number }> = {};
  for (let length = MIN_ARROW_PX; length <= MAX_ARROW_PX; length++) {
    iconMapping[length] = { x: 0, y: length * height, width, height };
    context.setTransform(
      ICON.resolution,
      0,
      0,
      ICON.resolution,
      width / 2,
      (length + 0.5) * height,
    );
    context.translate(-length / 2, 0);
    strokeWithHalo(context, new Path2D(formatArrowPath(length)), '#fff', ARROW_WIDTH_PX);
  }
  // The prop's type omits bitmaps, which deck.gl accepts as it does any image source.
  return { iconAtlas: context.canvas.transferToImageBitmap() as unknown as string, iconMapping };
});

/** Multiplies each icon by its colour, which leaves the halo dark. */
class ArrowLayer extends IconLayer<Arrow> {
  static override layerName = 'ArrowLayer';

  override getShaders() {
    return { ...super.getShaders(), inject: { 'fs:#main-end': 'fragColor.rgb *= vColor.rgb;' } };
  }
}

export function createArrowLayer(id: string, data: readonly Arrow[], props?: Partial<LayerProps>) {
  const accessors = {
    getAngle: ({ angle }: Arrow) => angle,
    getColor: ({ colour }: Arrow) => colour,
  };
  return new ArrowLayer({
    ...props,
    ...getArrowAtlas(),
    ...accessors,
    id,
    data,
    getSize: ICON.height,
    // Mipmaps blur lines this thin.
    textureParameters: { lodMaxClamp: 0 },
    extensions: CLIP_EXTENSIONS,
  });
}

/** Radians clockwise from the x axis of the screen. */
export function computeArrowAngle(
  { mesh }: MapProjection,
  position: AxisPair,
  motion: AxisPair,
): number {
  const { x, y } = applyJacobian(mesh.computeJacobian(toPoint(position)), toPoint(motion));
  return Math.atan2(y, x);
}

/** Rounds up to 1 or 1.5 times a power of two, so that zooming seldom changes the selection. */
function quantizeStride(minStride: number): number {
  const octave = 2 ** Math.floor(Math.log2(Math.max(1, minStride)));
  return [octave, Math.ceil(1.5 * octave)].find((stride) => stride >= minStride) ?? 2 * octave;
}

function decimateGrid(grid: WindowGrid, viewport: MapViewport, spacingPx: number): number[] {
  const cells = viewport.visible && boxToCells(grid, viewport.visible);
  if (!cells) return [];
  const strides = mapAxes((axis) =>
    quantizeStride(spacingPx / (grid.skip[axis] * viewport.pixelSize[axis])),
  );
  const selectIndices = (first: number, count: number, stride: number, total: number) => {
    const phase = ((total - 1) % stride) >> 1;
    const start = phase + stride * Math.ceil((first - phase) / stride);
    const length = Math.ceil((Math.min(total, first + count) - start) / stride);
    return Array.from({ length }, (_, index) => start + index * stride);
  };
  const columns = selectIndices(cells.column, cells.width, strides.range, grid.count.range);
  return selectIndices(cells.row, cells.height, strides.azimuth, grid.count.azimuth).flatMap(
    (row) => columns.map((column) => row * grid.count.range + column),
  );
}

/** The windows in `viewport` and outside `hole` that have a value, about `spacingPx` apart. */
function sampleWindows({ set, view, viewport, hole }: SymbolSource, spacingPx: number) {
  const { layout } = set.source;
  const formula = set.getFormula(view.id as ResultLayerId);
  if (!formula) return [];
  const occupiedBins = new Set<string>();
  const indices =
    layout.kind === 'grid' ? decimateGrid(layout, viewport, spacingPx) : [...layout.origins.keys()];
  return indices.flatMap((index) => {
    const [centre, value] = [windowCentre(layout, index), set.getValue(formula, index)];
    if (Number.isNaN(value) || (hole && containsPoint(hole, toPoint(centre)))) return [];
    const world = viewport.projection.mesh.toWorld(toPoint(centre));
    if (!containsPoint(viewport.worldBox, world)) return [];
    const position = toCoordinates(world);
    if (layout.kind === 'points') {
      const bin = position
        .map((value) => Math.floor((2 * value * viewport.scale) / spacingPx))
        .join();
      if (occupiedBins.has(bin)) return [];
      occupiedBins.add(bin);
    }
    return [{ index, centre, position, value }];
  });
}

interface SymbolSource {
  readonly set: FieldSet;
  readonly view: LayerView;
  readonly viewport: MapViewport;
  readonly hole?: Box;
}

function computeArrows(source: SymbolSource): Arrow[] {
  const { set, view, viewport } = source;
  const { scale, style } = view;
  return sampleWindows(source, ARROW_SPACING_PX).flatMap(({ index, centre, position, value }) => {
    const lengthPx = Math.min(MAX_ARROW_PX, (FULL_ARROW_PX * value) / scale.max);
    if (!(value >= scale.min && lengthPx >= MIN_ARROW_PX)) return [];
    const radians = computeArrowAngle(viewport.projection, centre, set.getMotion(index));
    const colour = style.table ? getRgb(style.table, normalizeValue(scale, value)) : PLAIN_COLOUR;
    return { position, colour, angle: (-180 / Math.PI) * radians, icon: lengthPx.toFixed() };
  });
}

function computeDots(source: SymbolSource): Dot[] {
  const { id, scale } = source.view;
  const outline = { radius: DOT_RADIUS_PX, colour: toColour(BACKGROUND), width: 1 };
  return sampleWindows(source, 2 * DOT_RADIUS_PX).map(({ position, value }) => ({
    ...outline,
    position,
    fill:
      id === 'status'
        ? toColour(FLAG_COLOURS[QUALITY_FLAG_NAMES[value]])
        : getRgb(scale.table, normalizeValue(scale, value)),
  }));
}

/** By layer view, which is replaced whenever the scene or the layer's style changes. */
const symbolCache = new WeakMap<
  LayerView,
  Map<FieldSet, { viewport: MapViewport; symbols: unknown }>
>();

function getSymbols<Symbols>(
  source: SymbolSource,
  compute: (source: SymbolSource) => Symbols,
): Symbols {
  const { set, view, viewport } = source;
  const entries =
    symbolCache.get(view) ?? new Map<FieldSet, { viewport: MapViewport; symbols: unknown }>();
  symbolCache.set(view, entries);
  if (entries.get(set)?.viewport !== viewport)
    entries.set(set, { viewport, symbols: compute(source) });
  return entries.get(set)?.symbols as Symbols;
}

export function createWindowLayers({ scene, viewport, views, swipe }: MapState): LayersList {
  const cullViewport = getCullViewport(viewport);
  const { top, bottom } = cullViewport.worldBox;
  return views.map((view) => {
    if (isImageLayer(view.id)) return null;
    return listPlacements(scene, swipe, view.id).map(({ role, set, columns, hole }) => {
      const id = `${view.id}-${role}`;
      const source = { set, view, hole, viewport: cullViewport };
      const [left, right] = columns.map(
        (fraction) => viewport.screenToWorld({ x: fraction * viewport.width, y: 0 }).x,
      );
      const props = {
        opacity: view.style.opacity,
        extensions: CLIP_EXTENSIONS,
        clipBounds: [left, top, right, bottom] as const,
      };
      if (view.id === 'arrows')
        return createArrowLayer(id, getSymbols(source, computeArrows), props);
      return (
        set.source.layout.kind === 'points' &&
        createDotLayer(id, getSymbols(source, computeDots), props)
      );
    });
  });
}
