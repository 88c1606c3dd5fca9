/** The current viewport and the camera actions. Part of the first screen, so free of deck.gl. */
import { create } from 'zustand';
import { intersectRects } from '../../core/rect';
import { getBounds } from '../../model/raster';
import { fitImage, useView, type Camera, type Projection } from '../store/view';
import { boxToRect, containsPoint, offsetEdges, toPoint, type Box } from './box';
import { useScene } from './scene';
import type { MapViewport } from './viewport';

const VISIBLE_DEBOUNCE_MS = 120;
/** A revealed position is centred unless it lies within these margins, in CSS pixels. */
const REVEAL_INSET = { left: 32, top: 32, right: -32, bottom: -32 };

interface MapViewportState {
  /** Defined while a map is mounted and has an image or a run. */
  readonly viewport?: MapViewport;
  /** In screen coordinates, during a Ctrl-drag. */
  readonly zoomBox?: Box;
}

export const useMapViewport = create<MapViewportState>(() => ({}));

export function moveCamera(getCamera: (viewport: MapViewport) => Camera): void {
  const { viewport } = useMapViewport.getState();
  if (viewport)
    useView.setState({ projection: viewport.projection.name, camera: getCamera(viewport) });
}

export function zoomBy(levels: number): void {
  moveCamera((viewport) => ({
    ...viewport.camera,
    zoom: viewport.clampZoom(viewport.zoom + levels),
  }));
}

export function setProjection(name: Projection): void {
  const { viewport } = useMapViewport.getState();
  const projection = useScene.getState().projections[name];
  if (!projection) return;
  const camera = useView.getState().camera && viewport?.convertCamera(projection);
  useView.setState({ projection: name, camera });
}

function panToRevealed(): void {
  const { revealed } = useView.getState();
  const { viewport } = useMapViewport.getState();
  if (!revealed || !viewport) return;
  if (containsPoint(offsetEdges(viewport.screenBox, REVEAL_INSET), viewport.toScreen(revealed)))
    return;
  moveCamera(({ projection, zoom }) => ({ ...projection.mesh.toWorld(toPoint(revealed)), zoom }));
}

function publishVisibleRect(): void {
  const { visible: box, pixelSize } = useMapViewport.getState().viewport ?? {};
  const { info } = useScene.getState();
  useView.setState({
    visible: box && info && intersectRects(boxToRect(box), getBounds(info)),
    pixelSize,
  });
}

export function watchCamera(): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  // The first image keeps the camera of a link, provided that part of the image is on screen.
  useScene.subscribe(({ info }, { info: previous }) => {
    if (previous && (info?.width !== previous.width || info?.height !== previous.height))
      fitImage();
  });
  useView.subscribe(({ revealed }, previous) => revealed !== previous.revealed && panToRevealed());
  useMapViewport.subscribe(({ viewport }, { viewport: previous }) => {
    if (viewport === previous) return;
    if (viewport && !viewport.visible && viewport.projection !== previous?.projection) fitImage();
    clearTimeout(timer);
    timer = setTimeout(publishVisibleRect, VISIBLE_DEBOUNCE_MS);
  });
}
