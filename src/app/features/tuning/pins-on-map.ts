// Draws the pins on the map, and lets the pointer and keys edit them.
import { mapAxes, ZERO, type AxisPair } from '../../../core/axes';
import { expandRect, createRect } from '../../../core/rect';
import { createPoints } from '../../../model/window-grid';
import { listWindowCorners } from '../../../pipeline/tuning/window-view';
import { type AppStore, createSelector } from '../../store/app-store';
import {
  CELL_ID,
  addPin,
  focusPin,
  inspectCell,
  movePin,
  removePin,
  selectActiveWindow,
  selectTuning,
  selectWindows,
  setTuning,
} from './pins';
import { type MapDrag, type MapPoint, addMapHandler } from '../../store/map-input';
import type { Pin } from '../../../model/pin';
import type { Shape } from '../../store/overlays';
import { bindKeys } from '../../store/key-map';
import { revealOnMap } from '../../store/view';
import { selectHasPair, selectParams } from '../../store/project';
import { selectPinViews } from './preview';
import { selectShownRun } from '../runs/runs';
import { useLayout } from '../../store/layout';

const PIN_COLOURS = { plain: '#ffffff', selected: '#5cc4e6', failed: '#f2b155' } as const;
/** For the window that the method `adaptive` used, with its deformation. */
const USED_WINDOW_COLOUR = '#f783ff';

const selectShapesJson = createSelector(
  (app) => [
    selectHasPair(app) && useLayout.getState().isInspectorOpen,
    selectWindows(app),
    selectActiveWindow(app),
    selectParams(app),
    selectPinViews(app),
  ],
  (isVisible, windows, active, { window, search }, views) => {
    const shapes = (isVisible ? windows : []).flatMap(({ id, centre }): Shape[] => {
      const view = views.get(id);
      const [origin] = createPoints([centre], window).origins;
      const searchOrigin = mapAxes((axis) => origin[axis] + (view?.gross ?? ZERO)[axis]);
      const isSelected = id === active?.id;
      const hasFailed = view && view.result.status !== 'ok';
      const colour = PIN_COLOURS[isSelected ? 'selected' : hasFailed ? 'failed' : 'plain'];
      const label = id === CELL_ID ? undefined : String(id);
      const middle = mapAxes((axis) => origin[axis] + (window[axis] - 1) / 2);
      const corners = view && isSelected ? listWindowCorners(view.result, middle, 1) : undefined;
      return [
        ...(corners
          ? [{ kind: 'polygon', positions: corners, colour: USED_WINDOW_COLOUR } as const]
          : []),
        {
          kind: 'rect',
          rect: expandRect(createRect(searchOrigin, window), search),
          colour,
          isDashed: true,
          lineWidth: 1,
        },
        {
          kind: 'rect',
          id: String(id),
          rect: createRect(origin, window),
          colour,
          label,
          lineWidth: isSelected ? 2 : 1.25,
        },
      ];
    });
    return JSON.stringify(shapes);
  },
);

/** Memoized on content: most previews change no shape, and then the map need not be repainted. */
export const selectPinShapes = createSelector(
  (app) => [selectShapesJson(app)],
  (json) => JSON.parse(json) as Shape[],
);

function findWindowAt(app: AppStore, { shapeId }: MapPoint): Pin | undefined {
  return selectWindows(app).find(({ id }) => String(id) === shapeId);
}

function handleClick(app: AppStore, point: MapPoint): boolean {
  if (!selectHasPair(app) || !point.isOnImage) return false;
  const hit = findWindowAt(app, point);
  if (hit && hit.id !== CELL_ID) focusPin(app, hit.id);
  else if (point.cell) inspectCell(app, point.cell.centre);
  else {
    const centre = mapAxes((axis) => Math.round(point.position[axis]));
    app.attempt('Could not pin the window', () => addPin(app, centre));
  }
  useLayout.setState({ isInspectorOpen: true });
  return true;
}

function startDrag(app: AppStore, from: MapPoint): MapDrag | undefined {
  const hit = findWindowAt(app, from);
  if (!hit) return undefined;
  focusPin(app, hit.id);
  const mergeKey = crypto.randomUUID();
  const move = ({ position }: MapPoint) => {
    const centre = mapAxes(
      (axis) => hit.centre[axis] + Math.round(position[axis] - from.position[axis]),
    );
    movePin(app, hit.id, centre, mergeKey);
  };
  return { move, cancel: () => move(from) };
}

const selectFocusedWindow = (app: AppStore) =>
  selectTuning(app).isPinFocused ? selectActiveWindow(app) : undefined;

function stepFocusedWindow(app: AppStore, direction: AxisPair): boolean {
  const focused = selectFocusedWindow(app);
  if (!focused) return false;
  const layout = focused.id === CELL_ID ? selectShownRun(app)?.record.layout : undefined;
  const { skip } = layout?.kind === 'grid' ? layout : selectParams(app);
  const centre = mapAxes((axis) => focused.centre[axis] + direction[axis] * skip[axis]);
  movePin(app, focused.id, centre);
  revealOnMap(centre);
  return true;
}

function clearFocus(app: AppStore): boolean {
  const { isPinFocused = false } = selectTuning(app);
  setTuning(app, { cell: undefined, isPinFocused: false });
  return isPinFocused;
}

function focusAdjacentWindow(app: AppStore, direction: number): void {
  const windows = selectWindows(app);
  const next = windows.at((windows.indexOf(selectActiveWindow(app)!) + direction) % windows.length);
  if (!next) return;
  focusPin(app, next.id);
  revealOnMap(next.centre);
}

function removeFocusedWindow(app: AppStore): boolean {
  const focused = selectFocusedWindow(app);
  if (focused) removePin(app, focused.id);
  return focused !== undefined;
}

export function bindPinInput(app: AppStore): void {
  addMapHandler({
    onClick: (point) => handleClick(app, point),
    onDragStart: (point) => startDrag(app, point),
    onStep: (direction) => stepFocusedWindow(app, direction),
    onEscape: () => clearFocus(app),
    cursorAt: (point) => (findWindowAt(app, point) ? 'move' : undefined),
  });
  const group = 'Pinned windows';
  const togglePatch = () => setTuning(app, { isPatchEnabled: !selectTuning(app).isPatchEnabled });
  bindKeys(
    { group, keys: ['Click'], label: 'Pin a window, or inspect a result cell' },
    { group, keys: ['Drag'], label: 'Move a pinned window' },
    { group, keys: ['Arrows'], label: 'Step the clicked window by one skip' },
    { group, keys: [']'], label: 'Next pin', run: () => focusAdjacentWindow(app, 1) },
    { group, keys: ['['], label: 'Previous pin', run: () => focusAdjacentWindow(app, -1) },
    {
      group,
      keys: ['Delete'],
      label: 'Remove the clicked pin',
      run: () => removeFocusedWindow(app),
    },
    { group, keys: ['P'], label: 'Switch the live patch on or off', run: togglePatch },
  );
}
