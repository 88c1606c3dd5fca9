import { useLayers, type Layers } from './app-state';
import { useView } from '../store/view';
import { useMapViewport } from './camera';
import { getVisibleLayerViews, type LayerView } from './layer-view';
import { useScene, type Scene } from './scene';
import type { MapViewport } from './viewport';

/** The inputs of one frame. */
export interface MapState {
  readonly scene: Scene;
  readonly viewport: MapViewport;
  readonly styles: Layers['styles'];
  /** Bottom first. */
  readonly views: readonly LayerView[];
  readonly swipe: number;
  readonly showsBasemap: boolean;
}

export function getMapState(): MapState | undefined {
  const { viewport } = useMapViewport.getState();
  if (!viewport) return undefined;
  const [scene, layers] = [useScene.getState(), useLayers.getState()];
  const { swipe, showsBasemap } = useView.getState();
  return {
    scene,
    viewport,
    styles: layers.styles,
    views: getVisibleLayerViews(scene, layers),
    swipe,
    showsBasemap: showsBasemap && viewport.projection.stereographic !== undefined,
  };
}
