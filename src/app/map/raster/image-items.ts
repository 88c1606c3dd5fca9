import { memoizeLast } from '../../../core/memoize';
import { QualityFlag } from '../../../model/quality-flags';
import { mapAxes, ZERO, type AxisPair } from '../../../core/axes';
import { computeExtent, computeMedian } from '../../../core/statistics';
import { findWindowIndex, windowCount } from '../../../model/window-grid';
import { toPosition, rectToBox, intersectBoxes, boxToRect, offsetEdges, type Box } from '../box';
import { createCoarseGrid, type CoarseGrid } from '../mesh';
import { cellsToBox, boxToCells } from '../field-geometry';
import type { FieldSource } from '../field-set';
import { intersectRects } from '../../../core/rect';
import { getBounds } from '../../../model/raster';
import type { LayerStyle } from '../app-state';
import { COLOUR_TABLES } from '../colour-scale';
import type { RasterStyle, RasterDrawItem } from './raster-layer';
import type { TextureCache } from './texture-cache';
import { getLayerView, type LayerView } from '../layer-view';
import { listInterferogramPlanes, type Scene } from '../scene';
import type { MapViewport } from '../viewport';
import type { Pyramid } from '../pyramid';

const MAX_NODES = 96;
const MEDIAN_SAMPLES = 2000;

/** Where each pixel of the reference lies in the secondary, as a displacement. */
export interface Warp {
  readonly grid: CoarseGrid;
  /** The range of the displacements on each axis. */
  readonly offsetBounds: Box;
}

function createWarp(grid: CoarseGrid): Warp {
  const [x, y] = [0, 1].map((component) =>
    computeExtent(grid.nodes.filter((_, index) => index % 4 === component)),
  );
  return { grid, offsetBounds: { left: x.min, top: y.min, right: x.max, bottom: y.max } };
}

function createConstantWarp({ azimuth, range }: AxisPair, area: Box): Warp {
  return createWarp(createCoarseGrid(area, 1, 1, () => [range, azimuth]));
}

/** As measured: a correction that was subtracted from the displayed offsets still moves the image. */
function getRawOffset(
  { flags, results }: FieldSource,
  index: number | undefined,
): AxisPair | undefined {
  if (index === undefined || flags[index] !== QualityFlag.ok) return undefined;
  return mapAxes((axis) => results[axis][index]);
}

function computeMedianOffset(source: FieldSource): AxisPair {
  const total = windowCount(source.layout);
  const length = Math.min(total, MEDIAN_SAMPLES);
  const offsets = Array.from({ length }, (_, sampleIndex) =>
    getRawOffset(source, Math.floor((sampleIndex * total) / length)),
  );
  return mapAxes((axis) => computeMedian(offsets.map((offset) => offset?.[axis] ?? NaN)) || 0);
}

/** The measured offsets over `area`, with their median where a window has none. */
function createMeasuredWarp(source: FieldSource, alignment: AxisPair, area: Box): Warp {
  const { layout } = source;
  const median = computeMedianOffset(source);
  const displacement = ({ azimuth, range } = median) => [
    range + alignment.range,
    azimuth + alignment.azimuth,
  ];
  const cells = layout.kind === 'grid' && boxToCells(layout, area);
  if (!cells) return createWarp(createCoarseGrid(area, 1, 1, () => displacement()));
  const { row, column, height, width } = cells;
  // From the first centre to the last. A single row or column gets a small non-zero extent.
  const centres = {
    row: row + 0.5,
    column: column + 0.5,
    height: height - 1 || 1e-3,
    width: width - 1 || 1e-3,
  };
  const [columnCount, rowCount] = [width, height].map((count) => Math.min(count, MAX_NODES));
  return createWarp(
    createCoarseGrid(cellsToBox(layout, centres), columnCount, rowCount, (pixel) =>
      displacement(getRawOffset(source, findWindowIndex(layout, toPosition(pixel)))),
    ),
  );
}

const getAlignmentWarp = memoizeLast(createConstantWarp);
const getMeasuredWarp = memoizeLast(createMeasuredWarp);

const ZERO_BOX: Box = { left: 0, top: 0, right: 0, bottom: 0 };

function createPyramidItems(
  pyramid: Pyramid | undefined,
  rasterStyle: RasterStyle,
  viewport: MapViewport,
  textures: TextureCache,
  warp?: Warp,
): RasterDrawItem[] {
  if (!pyramid || !viewport.visible) return [];
  const { mesh } = viewport.projection;
  const offsetBounds = warp?.offsetBounds ?? ZERO_BOX;
  const inverse = {
    left: -offsetBounds.right,
    top: -offsetBounds.bottom,
    right: -offsetBounds.left,
    bottom: -offsetBounds.top,
  };
  const requested = intersectRects(
    boxToRect(offsetEdges(viewport.visible, offsetBounds)),
    getBounds(pyramid.info),
  );
  const regions = requested ? pyramid.requestRegions(requested, viewport.pixelSize) : [];
  return regions.flatMap(({ tile, rect }): RasterDrawItem[] => {
    const bounds = intersectBoxes(offsetEdges(rectToBox(rect), inverse), mesh.box);
    if (!bounds) return [];
    // The last row and column of a tile span a whole step, even beyond the image's edge.
    const height = tile.plane.height * tile.step.azimuth;
    const extent = rectToBox({ ...tile.rect, height, width: tile.plane.width * tile.step.range });
    const first = textures.getPlane(tile.plane);
    const isSmooth = Math.max(tile.step.azimuth, tile.step.range) > 1;
    return [
      {
        ...rasterStyle,
        ...(warp && { mode: 'warped', coarse: warp.grid }),
        mesh,
        bounds,
        extent,
        first,
        isSmooth,
      },
    ];
  });
}

/** The draw items of an amplitude layer or a composite. */
export function createImageItems(
  view: LayerView,
  scene: Scene,
  secondaryStyle: LayerStyle | undefined,
  viewport: MapViewport,
  textures: TextureCache,
): RasterDrawItem[] {
  const { id, scale, style } = view;
  const { reference, secondary, alignment, shown } = scene;
  const rasterStyle: RasterStyle = {
    mode: 'image',
    opacity: style.opacity,
    colours: COLOUR_TABLES[scale.table],
    domain: scale,
  };
  if (id === 'hillshade') {
    const { mesh } = viewport.projection;
    const first = scene.hillshade && textures.getPlane(scene.hillshade);
    return first
      ? [{ ...rasterStyle, mesh, bounds: mesh.box, extent: mesh.box, first, isSmooth: true }]
      : [];
  }
  if (id === 'amplitude') return createPyramidItems(reference, rasterStyle, viewport, textures);
  const area = viewport.visible ?? viewport.projection.mesh.box;
  const aligned =
    alignment === ZERO ? undefined : getAlignmentWarp(alignment, viewport.projection.mesh.box);
  if (id === 'secondary')
    return createPyramidItems(secondary, rasterStyle, viewport, textures, aligned);
  const warp = id === 'after' && shown ? getMeasuredWarp(shown.source, alignment, area) : aligned;
  // Each image has its own stretch, so a difference in calibration does not tint the whole scene.
  const domain = getLayerView('secondary', scene, secondaryStyle).scale;
  return [
    ...createPyramidItems(reference, { ...rasterStyle, channels: 'red' }, viewport, textures),
    ...createPyramidItems(
      secondary,
      { ...rasterStyle, domain, channels: 'cyan' },
      viewport,
      textures,
      warp,
    ),
  ];
}

/** The interferogram before the correction on the left of `swipe`, and after it on the right. */
export function createInterferogramItems(
  { id, scale, style }: LayerView,
  scene: Scene,
  swipe: number,
  { projection: { mesh } }: MapViewport,
  textures: TextureCache,
): RasterDrawItem[] {
  const extent = scene.interferogram && rectToBox(scene.interferogram.extent);
  const bounds = extent && intersectBoxes(extent, mesh.box);
  if (!bounds) return [];
  return listInterferogramPlanes(id, scene).map((plane, stage) => ({
    mode: 'image',
    opacity: style.opacity,
    colours: COLOUR_TABLES[scale.table],
    domain: scale,
    columns: stage ? [swipe, 1] : [0, swipe],
    mesh,
    bounds,
    extent,
    first: textures.getPlane(plane),
  }));
}
