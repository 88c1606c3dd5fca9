/** The graticule, the coastlines and a ring that marks a scene too small to see. */
import type { LayersList } from '@deck.gl/core';
import { clamp } from '../../../core/math';
import { memoizeLast } from '../../../core/memoize';
import { attempt } from '../app-state';
import {
  computeDistance,
  containsPoint,
  getCorners,
  interpolateBox,
  intersectBoxes,
  offsetEdges,
  type Box,
  type Point,
} from '../box';
import { FOREGROUND } from '../canvas-2d';
import type { MapState } from '../map-state';
import type { StereographicProjection } from '../projection';
import { MAX_BAR_PX } from '../scale-bar';
import { incrementTileCount } from '../scene';
import type { MapViewport } from '../viewport';
import type { CoastSegment } from './coastlines';
import { computeGraticule, MIN_PARALLEL_COUNT, type GraticuleLine } from './graticule';
import {
  addHalos,
  createDotLayer,
  createLabelLayer,
  createStrokeLayer,
  getCullViewport,
  toColour,
  toCoordinates,
  type Label,
} from './primitives';

const GRATICULE_COLOUR = toColour('#d7dee6', 0.35);
const LABEL_COLOUR = toColour('#c3c8cf');
const COAST_COLOUR = toColour('#e0c98a');
const LABEL_INSET = { left: 6, top: 16, right: -56, bottom: -4 };
const MIN_LABEL_DISTANCE_PX = 44;
/** Coastlines are simplified to this edge length, since each edge is one instance to draw. */
const MIN_COAST_EDGE_PX = 3;
const RING_DIAMETER_PX = 24;
/** At a finer scale, the atlas's own error would look like an error in the image's location. */
const MIN_COAST_METRES_PER_PX = 25;

const getGraticule = memoizeLast(
  (stereographic: StereographicProjection, cullViewport: MapViewport, screenHeight: number) => {
    const parallelCount = (MIN_PARALLEL_COUNT * cullViewport.height) / screenHeight;
    const lines = computeGraticule(cullViewport.worldBox, stereographic, parallelCount);
    const strokes = lines.map(({ points }) => ({
      path: points.map(toCoordinates),
      colour: GRATICULE_COLOUR,
      width: 1,
    }));
    return { lines, strokes };
  },
);

/** The vertices of a polyline inside `box`, and the points where it crosses the edge. */
function clipPolyline(points: readonly Point[], box: Box): Point[] {
  return points.flatMap((from, index) => {
    if (!containsPoint(box, from)) return [];
    return [points[index - 1] ?? from, points[index + 1] ?? from].map((to) => {
      const fraction = Math.min(
        to.x === from.x ? 1 : (clamp(to.x, box.left, box.right) - from.x) / (to.x - from.x),
        to.y === from.y ? 1 : (clamp(to.y, box.top, box.bottom) - from.y) / (to.y - from.y),
      );
      return { x: from.x + fraction * (to.x - from.x), y: from.y + fraction * (to.y - from.y) };
    });
  });
}

/** Labels follow the left and bottom edges of the screen, so they depend on the exact camera. */
const getGraticuleLabels = memoizeLast((lines: readonly GraticuleLine[], viewport: MapViewport) => {
  const { screenBox, height, scale } = viewport;
  const [topLeft, , bottomRight] = getCorners(offsetEdges(screenBox, LABEL_INSET)).map((corner) =>
    viewport.screenToWorld(corner),
  );
  const box = { left: topLeft.x, top: topLeft.y, right: bottomRight.x, bottom: bottomRight.y };
  const scaleBarBox = { left: 0, top: height - 70, right: MAX_BAR_PX + 16, bottom: height - 16 };
  const labels: (Label & Point)[] = [];
  for (const { kind, label, points } of lines) {
    const [point] = clipPolyline(points, box).sort((a, b) =>
      kind === 'latitude' ? a.x - b.x : b.y - a.y,
    );
    if (!point || containsPoint(scaleBarBox, viewport.worldToScreen(point))) continue;
    if (labels.some((other) => scale * computeDistance(other, point) < MIN_LABEL_DISTANCE_PX))
      continue;
    labels.push({ ...point, position: toCoordinates(point), text: label, colour: LABEL_COLOUR });
  }
  return labels;
});

/** `segments` is empty until the atlas has loaded. */
const requestCoastlines = memoizeLast((stereographic: StereographicProjection) => {
  const coastlines = { segments: [] as readonly CoastSegment[] };
  attempt('Could not load the coastlines', async () => {
    const { projectCoastlines } = await import('./coastlines');
    coastlines.segments = await projectCoastlines(stereographic);
    incrementTileCount();
  });
  return coastlines;
});

const getCoastStrokes = memoizeLast((segments: readonly CoastSegment[], viewport: MapViewport) => {
  const minDistance = MIN_COAST_EDGE_PX / viewport.scale;
  const strokes = segments.flatMap(({ box, points }) => {
    if (!intersectBoxes(box, viewport.worldBox)) return [];
    const vertices = [points[0]];
    for (const point of points)
      if (computeDistance(point, vertices.at(-1)!) >= minDistance) vertices.push(point);
    if (vertices.length === 1 && computeDistance(points[0], points.at(-1)!) < 1 / viewport.scale)
      return [];
    return {
      path: [...vertices, points.at(-1)!].map(toCoordinates),
      colour: COAST_COLOUR,
      width: 1,
    };
  });
  return addHalos(strokes);
});

const getSceneRing = memoizeLast((footprint: Box) => {
  const position = toCoordinates(interpolateBox(footprint, 0.5, 0.5));
  const style = { fill: toColour(FOREGROUND, 0), colour: toColour(FOREGROUND), width: 1.5 };
  return addHalos([{ ...style, position, radius: RING_DIAMETER_PX / 2 }]);
});

export function createGeographicLayers({ viewport, showsBasemap }: MapState): LayersList {
  const { stereographic, mesh } = viewport.projection;
  if (!stereographic) return [];
  const cullViewport = getCullViewport(viewport);
  const { lines, strokes } = getGraticule(stereographic, cullViewport, viewport.height);
  const [topLeft, , bottomRight] = getCorners(mesh.footprint);
  const hasRing = viewport.scale * computeDistance(topLeft, bottomRight) <= RING_DIAMETER_PX;
  const hasCoastlines = !showsBasemap && viewport.scale <= 1 / MIN_COAST_METRES_PER_PX;
  return [
    createStrokeLayer('graticule', strokes),
    hasRing && createDotLayer('scene-ring', getSceneRing(mesh.footprint)),
    hasCoastlines &&
      createStrokeLayer(
        'coastlines',
        getCoastStrokes(requestCoastlines(stereographic).segments, cullViewport),
      ),
    createLabelLayer('graticule-labels', getGraticuleLabels(lines, viewport)),
  ];
}
