/**
 * The deck.gl layers that all vectors share. Callers memoize `data`, so that a frame uploads
 * nothing. Each halo is one more instance in the same layer, drawn before the others.
 */
import type { Color, LayerProps } from '@deck.gl/core';
import { PathStyleExtension, type PathStyleExtensionProps } from '@deck.gl/extensions';
import { PathLayer, ScatterplotLayer, SolidPolygonLayer, TextLayer } from '@deck.gl/layers';
import { memoizeLast } from '../../../core/memoize';
import type { Point } from '../box';
import { FONT_FAMILY } from '../canvas-2d';
import { parseHex } from '../colour-scale';
import type { MapProjection } from '../projection';
import { MapViewport, type ScreenSize } from '../viewport';

const HALO_COLOUR: Color = [8, 10, 13, 180];
const HALO_WIDTH_PX = 2;
const CULL_STEP_PX = 192;
const CULL_STEPS_PER_ZOOM_LEVEL = 4;
const DASH_EXTENSIONS = [new PathStyleExtension({ dash: true, dashMode: 'path' })];

export type Coordinates = [x: number, y: number];

/** Positions are in world coordinates; widths and radii in CSS pixels. */
export interface Stroke {
  readonly path: Coordinates[];
  readonly colour: Color;
  readonly width: number;
  readonly isDashed?: boolean;
}

export interface Fill {
  readonly id?: string;
  readonly polygon: Coordinates[][];
  readonly colour: Color;
}

export interface Dot {
  readonly id?: string;
  readonly position: Coordinates;
  readonly radius: number;
  readonly fill: Color;
  /** Of the outline. */
  readonly colour: Color;
  readonly width: number;
}

export interface Label {
  readonly position: Coordinates;
  readonly text: string;
  readonly colour: Color;
}

export function toCoordinates({ x, y }: Point): Coordinates {
  return [x, y];
}

export function toColour(hex: string, opacity = 1): Color {
  return [...parseHex(hex.slice(1)), 255 * opacity];
}

export function addHalos<Item extends Stroke | Dot>(items: readonly Item[]): Item[] {
  const halos = items.map((item) => ({
    ...item,
    colour: HALO_COLOUR,
    width: item.width + HALO_WIDTH_PX,
  }));
  return [...halos, ...items];
}

export function createStrokeLayer(id: string, data: readonly Stroke[], hasDashes = false) {
  return new PathLayer<Stroke, PathStyleExtensionProps<Stroke>>({
    id,
    data,
    positionFormat: 'XY',
    widthUnits: 'pixels',
    miterLimit: 2,
    antialiasing: true,
    getColor: ({ colour }) => colour,
    getWidth: ({ width }) => width,
    extensions: hasDashes ? DASH_EXTENSIONS : [],
    dashUnits: 'pixels',
    getDashArray: ({ isDashed }) => (isDashed ? [5, 4] : [0, 0]),
  });
}

export function createFillLayer(id: string, data: readonly Fill[], pickable = false) {
  const getFillColor = ({ colour }: Fill) => colour;
  return new SolidPolygonLayer<Fill>({ id, data, pickable, positionFormat: 'XY', getFillColor });
}

export function createDotLayer(id: string, data: readonly Dot[], props?: Partial<LayerProps>) {
  return new ScatterplotLayer<Dot>({
    ...props,
    id,
    data,
    stroked: true,
    radiusUnits: 'pixels',
    lineWidthUnits: 'pixels',
    getRadius: ({ radius }) => radius,
    getFillColor: ({ fill }) => fill,
    getLineColor: ({ colour }) => colour,
    getLineWidth: ({ width }) => width,
  });
}

/** Each label starts above its position. */
export function createLabelLayer(id: string, data: readonly Label[]) {
  return new TextLayer<Label>({
    id,
    data,
    characterSet: 'auto',
    fontFamily: FONT_FAMILY,
    fontWeight: 600,
    fontSettings: { sdf: true, fontSize: 32, buffer: 8, radius: 12, smoothing: 0.12 },
    outlineWidth: 6,
    outlineColor: HALO_COLOUR,
    getSize: 12,
    getColor: ({ colour }) => colour,
    getTextAnchor: 'start',
    getAlignmentBaseline: 'bottom',
    getPixelOffset: [1, -3],
  });
}

const createCullViewport = memoizeLast(
  (
    projection: MapProjection,
    { width, height }: ScreenSize,
    x: number,
    y: number,
    zoom: number,
  ) => {
    const pad = (length: number) => length * 2 ** (0.5 / CULL_STEPS_PER_ZOOM_LEVEL) + CULL_STEP_PX;
    return new MapViewport(projection, { width: pad(width), height: pad(height) }, { x, y, zoom });
  },
);

/**
 * A viewport that contains `viewport`, with a quantized camera. It keeps its identity over most
 * frames of a pan or zoom, so data that are culled or decimated with it can be memoized on it.
 */
export function getCullViewport({ projection, size, camera }: MapViewport): MapViewport {
  const zoom = Math.round(camera.zoom * CULL_STEPS_PER_ZOOM_LEVEL) / CULL_STEPS_PER_ZOOM_LEVEL;
  const step = CULL_STEP_PX / 2 ** zoom;
  const [x, y] = [camera.x, camera.y].map((value) => step * Math.round(value / step));
  return createCullViewport(projection, size, x, y, zoom);
}
