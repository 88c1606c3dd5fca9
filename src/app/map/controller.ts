/** Pointer input. deck.gl pans, zooms and picks; this file adds box zoom, drawing and `MapHandler`s. */
import {
  OrthographicController,
  type DeckProps,
  OrthographicView,
  type PickingInfo,
} from '@deck.gl/core';
import { windowCentre } from '../../model/window-grid';
import { addVertex, finishDrawing } from '../store/drawing';
import { queryMapHandlers, type MapPoint } from '../store/map-input';
import { usePointer } from '../store/pointer';
import { useView } from '../store/view';
import { isImageLayer, isStackLayer } from './app-state';
import { computeBoundingBox, containsPoint, toPoint, type Point } from './box';
import { moveCamera, useMapViewport } from './camera';
import { getMapState, type MapState } from './map-state';
import { END_VERTEX_ID } from './vectors/shape-layers';

const DRAG_THRESHOLD_PX = 4;
export const PICKING_RADIUS_PX = 3;

export type PickShapeId = (screen: Point) => string | undefined;
type GestureEvent = Parameters<NonNullable<DeckProps['onDragStart']>>[1];

/** A drag that replaces panning. Its points are in screen coordinates. */
interface Drag {
  move?(screen: Point): void;
  end?(screen: Point): void;
  cancel?(): void;
}

let activeDrag: Drag | undefined;
/** Whether the latest press became a drag, in which case its `click` event is ignored. */
let hasDragged = false;
let hoverCursor: string | undefined;
let pointerScreen: Point | undefined;

function getDragOrigin({ offsetCenter, deltaX, deltaY }: GestureEvent): Point {
  return { x: offsetCenter.x - deltaX, y: offsetCenter.y - deltaY };
}

class MapController extends OrthographicController {
  /** The base class anchors a pan where the threshold was crossed, not where the press was. */
  override handleEvent(event: Parameters<OrthographicController['handleEvent']>[0]): boolean {
    if (event.type !== 'panstart') return super.handleEvent(event);
    const gesture = event as GestureEvent;
    return (
      super.handleEvent({ ...gesture, offsetCenter: getDragOrigin(gesture) }) &&
      super.handleEvent({ ...gesture, type: 'panmove' })
    );
  }

  /** There is no rotation, so Shift and Alt must not select it. */
  override isFunctionKeyPressed(): boolean {
    return false;
  }
}

function createMapPoint(
  { scene, viewport, views }: MapState,
  screen: Point,
  shapeId?: string,
): MapPoint {
  const position = viewport.toPosition(screen);
  const resultIds = views.map(({ id }) => id).filter((id) => !isImageLayer(id));
  const set = resultIds.some(isStackLayer) ? scene.stack : resultIds[0] && scene.shown;
  const index = set?.findWindow(position, viewport.tolerance);
  return {
    position,
    shapeId,
    isOnImage: containsPoint(viewport.projection.mesh.box, toPoint(position)),
    cell:
      set && index !== undefined
        ? { index, centre: windowCentre(set.source.layout, index) }
        : undefined,
  };
}

/** Calls `callback` unless the map is empty. */
function withMapPoint<Result>(
  screen: Point,
  shapeId: string | undefined,
  callback: (point: MapPoint) => Result,
): Result | undefined {
  const state = getMapState();
  return state && callback(createMapPoint(state, screen, shapeId));
}

/** Publishes the position under `screen` for the readouts. */
export function setPointer(screen: Point | undefined): void {
  pointerScreen = screen;
  const state = getMapState();
  if (!screen || !state) return usePointer.setState({}, true);
  const { scene, viewport, swipe } = state;
  const position = viewport.toPosition(screen);
  const isOnImage = containsPoint(viewport.projection.mesh.box, toPoint(position));
  const location =
    isOnImage && scene.sensorModel?.hasHeight?.(position) !== false
      ? scene.sensorModel?.toLatLon(position)
      : viewport.projection.stereographic?.unproject(viewport.screenToWorld(screen));
  usePointer.setState({ position, location, isPastSwipe: screen.x > swipe * viewport.width });
}

function addVertexAt(screen: Point): void {
  withMapPoint(screen, undefined, ({ position }) => addVertex(position));
}

export function clickAt(screen: Point, shapeId: string | undefined): void {
  if (useView.getState().drawing) return addVertexAt(screen);
  withMapPoint(screen, shapeId, (point) => queryMapHandlers((handler) => handler.onClick?.(point)));
}

function startBoxZoom(origin: Point): Drag {
  const cancel = () => useMapViewport.setState({ zoomBox: undefined });
  return {
    move: (screen) => useMapViewport.setState({ zoomBox: computeBoundingBox([origin, screen]) }),
    end(screen) {
      cancel();
      moveCamera((viewport) => viewport.fitCorners(origin, screen));
    },
    cancel,
  };
}

/** Returns undefined to let the map pan. */
function startDrag(event: GestureEvent, shapeId: string | undefined): Drag | undefined {
  const origin = getDragOrigin(event);
  const { drawing } = useView.getState();
  if (event.srcEvent.ctrlKey || event.srcEvent.metaKey) return startBoxZoom(origin);
  if (drawing) {
    const hasTwoVertices = drawing.tool === 'rectangle' || drawing.tool === 'line';
    if (!hasTwoVertices || drawing.vertices.length > 0) return undefined;
    addVertexAt(origin);
    return { end: addVertexAt };
  }
  const drag = withMapPoint(origin, shapeId, (point) =>
    queryMapHandlers((handler) => handler.onDragStart?.(point)),
  );
  return (
    drag && {
      move: (screen) => withMapPoint(screen, undefined, (point) => drag.move(point)),
      end: (screen) => withMapPoint(screen, undefined, (point) => drag.end?.(point)),
      cancel: () => drag.cancel?.(),
    }
  );
}

/** Returns whether a drag was active. */
export function cancelDrag(): boolean {
  const drag = activeDrag;
  activeDrag = undefined;
  drag?.cancel?.();
  return drag !== undefined;
}

export function getShapeId(info: PickingInfo<{ id?: string }> | null): string | undefined {
  return info?.object?.id;
}

export const INPUT_PROPS: DeckProps<OrthographicView> = {
  // Keys go through the app's key map, which also generates the list of shortcuts.
  views: new OrthographicView({
    controller: { type: MapController, keyboard: false, doubleClickZoom: false },
  }),
  eventRecognizerOptions: { pan: { threshold: DRAG_THRESHOLD_PX } },
  pickingRadius: PICKING_RADIUS_PX,
  onViewStateChange({ viewState: { target = [0, 0], zoomX = 0 } }) {
    moveCamera(() => ({ x: target[0], y: target[1], zoom: zoomX }));
  },
  onDragStart(info, event) {
    hasDragged = true;
    activeDrag = event.leftButton ? startDrag(event, getShapeId(info)) : undefined;
    if (activeDrag) event.stopPropagation();
    activeDrag?.move?.(event.offsetCenter);
  },
  onDrag: (_, event) => activeDrag?.move?.(event.offsetCenter),
  onDragEnd(_, event) {
    activeDrag?.end?.(event.offsetCenter);
    activeDrag = undefined;
  },
  onHover(info) {
    hoverCursor = withMapPoint(info, getShapeId(info), (point) =>
      queryMapHandlers((handler) => handler.cursorAt?.(point)),
    );
  },
  getCursor({ isDragging }) {
    if (useView.getState().drawing) return 'crosshair';
    return isDragging || activeDrag ? 'grabbing' : (hoverCursor ?? 'crosshair');
  },
};

/** Tracks the pointer and handles clicks on `element`. Returns the function that stops it. */
export function listenToPointer(element: HTMLElement, pickShapeId: PickShapeId): () => void {
  const listeners = new AbortController();
  const addListener = (type: string, listener: (event: MouseEvent) => unknown) =>
    element.addEventListener(type, listener as EventListener, { signal: listeners.signal });
  const toScreen = ({ clientX, clientY }: MouseEvent): Point => {
    const { left, top } = element.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  addListener('pointerdown', (event) => {
    hasDragged = false;
    // Keeps the readouts and the sketch updating while a drag leaves the map.
    if (event instanceof PointerEvent && event.target instanceof Element)
      event.target.setPointerCapture(event.pointerId);
  });
  addListener('pointermove', (event) => setPointer(toScreen(event)));
  addListener('pointerleave', () => setPointer(undefined));
  addListener('pointercancel', cancelDrag);
  // On macOS, Ctrl with a press opens the context menu.
  addListener('contextmenu', (event) => event.ctrlKey && event.preventDefault());
  // deck.gl's onClick waits 300 ms for a double click, and drops a press longer than 250 ms.
  addListener('click', (event) => {
    if (hasDragged) return;
    const screen = toScreen(event);
    // The second click of a double click can precede the frame that makes the first one pickable.
    const shapeId = event.detail > 1 ? END_VERTEX_ID : pickShapeId(screen);
    if (shapeId === END_VERTEX_ID) finishDrawing();
    else clickAt(screen, shapeId);
  });
  const unsubscribe = useMapViewport.subscribe(() => pointerScreen && setPointer(pointerScreen));
  return () => {
    listeners.abort();
    unsubscribe();
    cancelDrag();
    setPointer(undefined);
  };
}
