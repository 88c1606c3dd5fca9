/** Pins, polygons, profiles and the shape that is being drawn. */
import type { LayersList } from '@deck.gl/core';
import { shallow } from 'zustand/shallow';
import { mapAxes, type AxisPair } from '../../../core/axes';
import { memoizeLast } from '../../../core/memoize';
import { createRectBetween } from '../../store/drawing';
import type { Shape } from '../../store/overlays';
import { usePointer } from '../../store/pointer';
import { useView, type Drawing } from '../../store/view';
import { getShapes } from '../app-state';
import { getCorners, offsetEdges, rectToBox, toPoint, toPosition } from '../box';
import type { MapState } from '../map-state';
import type { MapProjection } from '../projection';
import {
  addHalos,
  createDotLayer,
  createFillLayer,
  createLabelLayer,
  createStrokeLayer,
  getCullViewport,
  toColour,
  toCoordinates,
  type Coordinates,
  type Dot,
  type Fill,
  type Label,
  type Stroke,
} from './primitives';

/** The picking id of the first and last vertex of a drawing. */
export const END_VERTEX_ID = 'end-vertex';
const SKETCH_COLOUR = '#5cc4e6';
const DOT_RADIUS_PX = 3.5;
/** A straight edge in the image is curved in the geographic projection. */
const MAX_EDGE_SUBDIVISIONS = 16;
/** Smaller rectangles are enlarged, so that they stay visible and pickable. */
const MIN_RECT_PX = 6;

function projectPath(
  positions: readonly AxisPair[],
  { mesh, stereographic }: MapProjection,
): Coordinates[] {
  const length = stereographic
    ? Math.ceil(MAX_EDGE_SUBDIVISIONS / Math.ceil(positions.length / 8))
    : 1;
  return positions
    .flatMap((to, index) => {
      const from = positions[index - 1];
      if (!from) return [to];
      return Array.from({ length }, (_, step) =>
        mapAxes((axis) => from[axis] + ((step + 1) / length) * (to[axis] - from[axis])),
      );
    })
    .map((position) => toCoordinates(mesh.toWorld(toPoint(position))));
}

/** Closed rings, or the open path of a line. `minSize` is in image pixels. */
function getOutlines(shape: Shape, minSize: AxisPair): (readonly AxisPair[])[] {
  const closeRing = (ring: readonly AxisPair[]) => [...ring, ...ring.slice(0, 1)];
  if (shape.kind === 'polygon') return [shape.positions, ...(shape.holes ?? [])].map(closeRing);
  if (shape.kind !== 'rect') return shape.kind === 'line' ? [shape.positions] : [];
  const x = Math.max(0, minSize.range - shape.rect.width) / 2;
  const y = Math.max(0, minSize.azimuth - shape.rect.height) / 2;
  const box = offsetEdges(rectToBox(shape.rect), { left: -x, top: -y, right: x, bottom: y });
  return [closeRing(getCorners(box).map(toPosition))];
}

function projectShapes(shapes: readonly Shape[], projection: MapProjection, minSize: AxisPair) {
  const [fills, strokes, dots, labels]: [Fill[], Stroke[], Dot[], Label[]] = [[], [], [], []];
  for (const shape of shapes) {
    const { id, kind, label, lineWidth: width = 1.5, isDashed, fillOpacity = 0 } = shape;
    const [colour, fill] = [toColour(shape.colour), toColour(shape.colour, fillOpacity)];
    const paths = getOutlines(shape, minSize).map((outline) => projectPath(outline, projection));
    const points =
      kind === 'points'
        ? shape.positions.map((position) =>
            toCoordinates(projection.mesh.toWorld(toPoint(position))),
          )
        : [];
    for (const path of paths) strokes.push({ path, colour, width, isDashed });
    for (const position of points)
      dots.push({ id, position, radius: DOT_RADIUS_PX, fill, colour, width });
    if ((kind === 'rect' || kind === 'polygon') && (id || fillOpacity))
      fills.push({ id, polygon: paths, colour: fill });
    // A rectangle may be rotated or mirrored: its label goes on the corner nearest the top left.
    const [position] =
      kind === 'rect'
        ? paths[0].toSorted((a, b) => a[0] + a[1] - b[0] - b[1])
        : (paths[0] ?? points);
    if (label && position) labels.push({ position, text: label, colour });
  }
  return { fills, strokes: addHalos(strokes), dots: addHalos(dots), labels };
}

/** The drawing so far, with its next vertex at `pointer`. */
const getSketch = memoizeLast((drawing?: Drawing, pointer?: AxisPair): Shape[] => {
  if (!drawing?.vertices.length) return [];
  const { tool, vertices } = drawing;
  const positions = pointer ? [...vertices, pointer] : vertices;
  const style = { colour: SKETCH_COLOUR, isDashed: true, fillOpacity: 0.15 };
  const vertexStyle = { kind: 'points', colour: SKETCH_COLOUR, fillOpacity: 1 } as const;
  return [
    tool === 'rectangle'
      ? {
          ...style,
          kind: 'rect',
          rect: createRectBetween(positions[0], positions[positions.length - 1]),
        }
      : { ...style, kind: tool === 'polygon' ? 'polygon' : 'line', positions },
    { ...vertexStyle, positions: vertices.slice(1, -1) },
    { ...vertexStyle, positions: [vertices[0], vertices[vertices.length - 1]], id: END_VERTEX_ID },
  ];
});

/** Returns a function that reuses its last array if equal, so that deck.gl uploads nothing. */
function createDataCache<Item>(): (data: Item[]) => Item[] {
  let last: { json: string; data: Item[] } | undefined;
  return (data) => {
    const json = JSON.stringify(data);
    if (json !== last?.json) last = { json, data };
    return last.data;
  };
}

/** Returns a function that reprojects only when its shapes, the projection or the zoom step change. */
function createShapeGroup(name: string) {
  const hasId = ({ id }: Fill | Dot) => id !== undefined;
  let lastShapes: readonly Shape[] = [];
  // An edit of the search or a zoom step usually changes only the strokes.
  const [reuseFills, reuseLabels] = [createDataCache<Fill>(), createDataCache<Label>()];
  const getData = memoizeLast(
    (shapes: readonly Shape[], projection: MapProjection, azimuth: number, range: number) => {
      const minSize = { azimuth: MIN_RECT_PX / azimuth, range: MIN_RECT_PX / range };
      const data = projectShapes(shapes, projection, minSize);
      return { ...data, fills: reuseFills(data.fills), labels: reuseLabels(data.labels) };
    },
  );
  return (shapes: readonly Shape[], { viewport }: MapState, isPickable: boolean): LayersList => {
    if (!shallow(shapes, lastShapes)) lastShapes = shapes;
    const { projection, pixelSize } = getCullViewport(viewport);
    const { fills, strokes, dots, labels } = getData(
      lastShapes,
      projection,
      pixelSize.azimuth,
      pixelSize.range,
    );
    return [
      fills.length > 0 && createFillLayer(`${name}-fills`, fills, isPickable && fills.some(hasId)),
      strokes.length > 0 && createStrokeLayer(`${name}-strokes`, strokes, true),
      dots.length > 0 &&
        createDotLayer(`${name}-dots`, dots, { pickable: isPickable && dots.some(hasId) }),
      labels.length > 0 && createLabelLayer(`${name}-labels`, labels),
    ];
  };
}

const createOverlayLayers = createShapeGroup('shapes');
const createSketchLayers = createShapeGroup('sketch');

export function createShapeLayers(state: MapState): LayersList {
  const { drawing } = useView.getState();
  const sketch = getSketch(drawing, drawing && usePointer.getState().position);
  return [
    createOverlayLayers(getShapes(), state, !drawing),
    createSketchLayers(sketch, state, true),
  ];
}
