import { memoizeLast } from '../../core/memoize';
import { cancelDrawing } from '../store/drawing';
import { useView, type Camera } from '../store/view';
import { useMapViewport } from './camera';
import { listenToPointer } from './controller';
import { bindMapKeys } from './keys';
import type { MapProjection } from './projection';
import { attachCanvas, getRenderer } from './renderer';
import { useScene } from './scene';
import { MapViewport, type ScreenSize } from './viewport';
import type { Point } from './box';

const getViewport = memoizeLast(
  (projection?: MapProjection, size?: ScreenSize, camera?: Camera) =>
    projection && size && new MapViewport(projection, size, camera),
);

function updateViewport(size: ScreenSize | undefined): void {
  const { projection, camera } = useView.getState();
  const { projections } = useScene.getState();
  // A camera is valid only in its own projection.
  const viewport = projections[projection]
    ? getViewport(projections[projection], size, camera)
    : getViewport(projections.radar, size, undefined);
  if (viewport !== useMapViewport.getState().viewport) useMapViewport.setState({ viewport });
}

/** Shows the map in `element`. Returns the function that unmounts it. */
export function mountMap(element: HTMLElement): () => void {
  attachCanvas(element);
  let size: ScreenSize | undefined;
  const resizeObserver = new ResizeObserver(([{ contentRect }]) => {
    const { width, height } = contentRect;
    size = width > 0 && height > 0 ? { width, height } : undefined;
    updateViewport(size);
  });
  resizeObserver.observe(element);

  const pickShapeId = (screen: Point) => getRenderer()?.pickShapeId(screen);
  const disposers = [
    ...[useScene, useView].map((store) => store.subscribe(() => updateViewport(size))),
    useView.subscribe(({ drawing }, previous) => drawing && !previous.drawing && element.focus()),
    listenToPointer(element, pickShapeId),
    bindMapKeys(element, pickShapeId),
  ];
  return () => {
    for (const dispose of disposers) dispose();
    resizeObserver.disconnect();
    cancelDrawing();
    updateViewport(undefined);
    attachCanvas(undefined);
  };
}
