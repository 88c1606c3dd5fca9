import { pair, type AxisPair } from '../../core/axes';
import { cancelDrawing, finishDrawing, removeLastVertex } from '../store/drawing';
import { useView, fitImage } from '../store/view';
import { bindKeys, type KeyBinding } from '../store/key-map';
import { LAYER_IDS, toggleLayer } from './app-state';
import { queryMapHandlers } from '../store/map-input';
import { moveCamera, setProjection, useMapViewport, zoomBy } from './camera';
import { LAYER_TABLE } from './layer-table';
import { cancelDrag, clickAt, setPointer, type PickShapeId } from './controller';

const PAN_PX = 48;
const DIRECTIONS: Record<string, AxisPair> = {
  ArrowLeft: pair(0, -1),
  ArrowRight: pair(0, 1),
  ArrowUp: pair(-1, 0),
  ArrowDown: pair(1, 0),
};

/** Without a mouse, the centre of the map is the pointer. */
function setPointerToCentre(): void {
  setPointer(useMapViewport.getState().viewport?.screenCentre);
}

function panToward({ azimuth, range }: AxisPair): void {
  moveCamera(({ camera: { x, y, zoom }, scale }) => ({
    x: x + (PAN_PX * range) / scale,
    y: y + (PAN_PX * azimuth) / scale,
    zoom,
  }));
  setPointerToCentre();
}

function stepOrPan({ key }: KeyboardEvent): void {
  const isHandled =
    !useView.getState().drawing && queryMapHandlers((handler) => handler.onStep?.(DIRECTIONS[key]));
  if (!isHandled) panToward(DIRECTIONS[key]);
}

function clickCentre({ key }: KeyboardEvent, pickShapeId: PickShapeId): void {
  const centre = useMapViewport.getState().viewport?.screenCentre;
  if (key === 'Enter' && useView.getState().drawing?.tool === 'polygon') finishDrawing();
  else if (centre) clickAt(centre, pickShapeId(centre));
}

function handleEscape(isOnMap: boolean): boolean {
  const wasDragging = cancelDrag();
  const wasDrawing = useView.getState().drawing !== undefined;
  cancelDrawing();
  return (
    wasDragging ||
    wasDrawing ||
    (isOnMap && queryMapHandlers((handler) => handler.onEscape?.()) === true)
  );
}

function toggleGeographic(): void {
  setProjection(
    useMapViewport.getState().viewport?.projection.stereographic ? 'radar' : 'geographic',
  );
}

/** Returns the function that removes the bindings. */
export function bindMapKeys(map: HTMLElement, pickShapeId: PickShapeId): () => void {
  const isOnMap = ({ target }: KeyboardEvent) => target === map || target === document.body;
  const restrictToMap = (run: (event: KeyboardEvent) => void) => (event: KeyboardEvent) =>
    isOnMap(event) && run(event);
  const arrows = Object.keys(DIRECTIONS);
  const bindings: Omit<KeyBinding, 'group'>[] = [
    { keys: ['Wheel'], label: 'Zoom at the pointer' },
    { keys: ['Ctrl+Drag'], label: 'Zoom to a box' },
    { keys: ['+', '='], label: 'Zoom in', run: () => zoomBy(1) },
    { keys: ['-'], label: 'Zoom out', run: () => zoomBy(-1) },
    { keys: ['F'], label: 'Fit the image', run: fitImage },
    { keys: ['G'], label: 'Radar or geographic view', run: toggleGeographic },
    { keys: arrows, label: 'Step to the next window, or pan', run: restrictToMap(stepOrPan) },
    {
      keys: ['Drag', ...arrows.map((key) => `Shift+${key}`)],
      label: 'Pan',
      run: restrictToMap(({ key }) => panToward(DIRECTIONS[key])),
    },
    {
      keys: [' ', 'Enter'],
      label: 'Click the centre of the map',
      run: (event) => event.target === map && clickCentre(event, pickShapeId),
    },
    {
      keys: ['Backspace'],
      label: 'Remove the last vertex while drawing',
      run: restrictToMap(removeLastVertex),
    },
    {
      keys: ['Escape'],
      label: 'Cancel a drag or a drawing',
      run: (event) => handleEscape(isOnMap(event)),
    },
  ];
  const toggles = LAYER_IDS.flatMap((id) => {
    const { key, label } = LAYER_TABLE[id];
    return key ? [{ keys: [key], label, group: 'Layers', run: () => toggleLayer(id) }] : [];
  });
  const getKeyOrder = ({ keys }: KeyBinding) => Number(keys[0]) || 10;
  const unbindKeys = bindKeys(
    ...bindings.map((binding) => ({ ...binding, group: 'Map' })),
    ...toggles.sort((a, b) => getKeyOrder(a) - getKeyOrder(b)),
  );
  const handleFocus = () => map.matches(':focus-visible') && setPointerToCentre();
  map.addEventListener('focus', handleFocus);
  return () => {
    unbindKeys();
    map.removeEventListener('focus', handleFocus);
  };
}
