import { QualityFlag } from '../../../../model/quality-flags';
import { getWindowCentres } from '../../../../postprocess/sampling';
import { yieldToEventLoop } from '../../../../core/async';
import { AXES, pair, mapAxes, type Axis, type AxisPair } from '../../../../core/axes';
import type { Plane } from '../../../../core/plane';
import { computeExtent } from '../../../../core/statistics';
import { findWindowIndex, windowCentre, type WindowLayout } from '../../../../model/window-grid';
import { computeGroundSpacing } from '../../../../geometry/units';
import { toPoint } from '../../../map/box';
import { colourizePlane, type ColourScale } from '../../../map/colour-scale';
import { OFFSET_FLAGS } from '../../../map/field-set';
import { getLayerView } from '../../../map/layer-view';
import type { Scene } from '../../../map/scene';
import {
  strokeWithHalo,
  addPolyline,
  fillTextWithHalo,
  type Context2D,
} from '../../../map/canvas-2d';
import type { FieldLayerId, Layers } from '../../../store/layers';
import { app } from '../../../app';
import { selectPolygonShapes } from '../../quality/mask-polygons';
import { selectProfileShapes } from '../../quality/profile';

const LAYERS: readonly FieldLayerId[] = ['azimuth', 'range', 'magnitude', 'snr', 'peak', 'sigma'];
/** The maximum size of a map in CSS pixels. */
const MAX_SIZE_PX = pair(260, 330);
const PIXEL_RATIO = 2;
const MIN_SIDE_PX = 40;
const POINT_RADIUS_PX = 5;
const HATCH_PERIOD = 6;
const PIXELS_PER_TASK = 2 ** 15;

export interface ReportMap {
  readonly label: string;
  readonly unit: string;
  readonly scale: ColourScale;
  readonly size: AxisPair;
  readonly dataUrl: string;
}

/** Maps reference pixels to a canvas that spans the run's windows, at the ground's aspect ratio. */
function computeTransform(layout: WindowLayout, pixelSize: AxisPair) {
  const centres = getWindowCentres(layout);
  const cell = layout.kind === 'grid' ? layout.skip : layout.window;
  const bounds = { azimuth: computeExtent(centres.azimuth), range: computeExtent(centres.range) };
  const first = mapAxes((axis) => bounds[axis].min - cell[axis] / 2);
  const span = mapAxes((axis) => bounds[axis].max - bounds[axis].min + cell[axis]);
  const zoom = Math.min(...AXES.map((axis) => MAX_SIZE_PX[axis] / (span[axis] * pixelSize[axis])));
  const size = mapAxes((axis) =>
    Math.round(Math.max(MIN_SIDE_PX, zoom * span[axis] * pixelSize[axis])),
  );
  const scale = mapAxes((axis) => (PIXEL_RATIO * size[axis]) / span[axis]);
  return {
    size,
    toCanvas: (position: AxisPair) =>
      mapAxes((axis) => (position[axis] - first[axis]) * scale[axis]),
    toImage: (pixel: AxisPair) =>
      mapAxes((axis) => first[axis] + (pixel[axis] + 0.5) / scale[axis]),
  };
}
type Transform = ReturnType<typeof computeTransform>;

/** The window index of each canvas pixel, or -1. */
function rasteriseWindows(
  layout: WindowLayout,
  { size, toCanvas, toImage }: Transform,
): Int32Array {
  const [height, width] = AXES.map((axis) => PIXEL_RATIO * size[axis]);
  const windows = new Int32Array(height * width).fill(-1);
  if (layout.kind === 'grid') {
    const getCellIndex = (axis: Axis, pixel: number) =>
      findWindowIndex(layout, { ...windowCentre(layout, 0), [axis]: toImage(pair(pixel))[axis] })!;
    const columns = Array.from({ length: width }, (_, column) => getCellIndex('range', column));
    for (let row = 0; row < height; row++) {
      const rowStart = getCellIndex('azimuth', row);
      for (let column = 0; column < width; column++)
        windows[row * width + column] = rowStart + columns[column];
    }
    return windows;
  }
  const centres = getWindowCentres(layout);
  centres.azimuth.forEach((azimuth, index) => {
    const pixel = toCanvas(pair(azimuth, centres.range[index]));
    const [top, left] = AXES.map((axis) => Math.max(0, Math.round(pixel[axis]) - POINT_RADIUS_PX));
    for (let row = top; row < Math.min(height, top + 2 * POINT_RADIUS_PX); row++) {
      windows.fill(
        index,
        row * width + left,
        row * width + Math.min(width, left + 2 * POINT_RADIUS_PX),
      );
    }
  });
  return windows;
}

/** Draws the mask polygons and the profile. */
function drawOutlines(context: Context2D, { toCanvas }: Transform): void {
  const toCssPoint = (position: AxisPair) =>
    toPoint(mapAxes((axis) => toCanvas(position)[axis] / PIXEL_RATIO));
  context.scale(PIXEL_RATIO, PIXEL_RATIO);
  for (const shape of [...selectPolygonShapes(app), ...selectProfileShapes(app)]) {
    if (shape.kind === 'rect') continue;
    const path = new Path2D();
    for (const ring of [
      shape.positions,
      ...(shape.kind === 'polygon' ? (shape.holes ?? []) : []),
    ]) {
      addPolyline(path, ring.map(toCssPoint)).closePath();
    }
    strokeWithHalo(context, path, shape.colour, 1);
    const { x, y } = toCssPoint(shape.positions[0]);
    if (shape.label) fillTextWithHalo(context, shape.label, { x: x + 3, y: y + 12 }, shape.colour);
  }
}

function renderImage(plane: Plane, scale: ColourScale, transform: Transform): string {
  const { width, height } = plane;
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const context = canvas.getContext('2d', { willReadFrequently: true })!;
  context.putImageData(colourizePlane(plane, scale), 0, 0);
  drawOutlines(context, transform);
  return canvas.toDataURL();
}

/** The result layers in the image's own geometry, in the units and colours that the map gives them. */
export async function renderReportMaps(
  scene: Scene,
  styles: Layers['styles'],
): Promise<ReportMap[]> {
  const { shown, info } = scene;
  if (!shown) return [];
  const { layout, flags } = shown.source;
  const transform = computeTransform(layout, (info && computeGroundSpacing(info)) ?? pair(1));
  const windows = rasteriseWindows(layout, transform);
  const [height, width] = AXES.map((axis) => PIXEL_RATIO * transform.size[axis]);
  const maps: ReportMap[] = [];
  for (const id of LAYERS) {
    await yieldToEventLoop();
    const formula = shown.getFormula(id);
    const { label, unit, scale, sample } = getLayerView(id, scene, styles[id]);
    if (!formula || sample.length === 0) continue;
    const values = new Float32Array(windows.length).fill(NaN);
    for (let pixel = 0; pixel < windows.length; pixel++) {
      if (pixel % PIXELS_PER_TASK === 0) await yieldToEventLoop();
      const index = windows[pixel];
      const isHatched =
        flags[index] === QualityFlag.filled &&
        formula.visibleFlags === OFFSET_FLAGS &&
        ((pixel % width) + Math.floor(pixel / width)) % HATCH_PERIOD < HATCH_PERIOD / 2;
      if (index >= 0 && !isHatched) values[pixel] = shown.getValue(formula, index);
    }
    await yieldToEventLoop();
    const dataUrl = renderImage({ height, width, values }, scale, transform);
    maps.push({ label, unit, scale, size: transform.size, dataUrl });
  }
  return maps;
}
