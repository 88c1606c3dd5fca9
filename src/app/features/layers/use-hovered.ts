import { useMapViewport } from '../../map/camera';
import { findHoveredWindow } from '../../map/readout';
import { useScene } from '../../map/scene';
import { usePointer } from '../../store/pointer';

/** The position and the window under the pointer. */
export function useHovered() {
  const scene = useScene();
  const pointer = usePointer();
  // No subscription: a camera move that changes the result also updates the pointer store.
  const { viewport } = useMapViewport.getState();
  return {
    position: pointer.position,
    window: viewport && findHoveredWindow(scene, viewport, pointer),
  };
}
