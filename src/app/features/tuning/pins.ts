// Pinned windows of the selected pair, and the transient state of the tuning tools.
import { mapAxes, arePairsEqual, type AxisPair } from '../../../core/axes';
import { InputError } from '../../../core/errors';
import { clamp } from '../../../core/math';
import type { Params } from '../../../model/parameter-table';
import { MAX_PINS, type Pin } from '../../../model/pin';
import { getBounds, getSize, type RasterInfo } from '../../../model/raster';
import { getCentreBounds, distributePositions } from '../../../pipeline/tuning/sample-positions';
import type { SweepParameter } from '../../../pipeline/tuning/sweep-parameters';
import { SAMPLES, type SampleName } from '../../../simulate/sample-list';
import { createSelector, type AppStore } from '../../store/app-store';
import { editProject, selectPair, selectParams, selectReferenceInfo } from '../../store/project';

const INITIAL_PIN_COUNT = 3;

/** The id of the window under a clicked result cell. It moves with each click and is not stored. */
export const CELL_ID = 0;

export interface TuningState {
  readonly cell?: Pin;
  readonly selectedPinId?: number;
  /** The user clicked the selected window, so the arrow keys move it instead of the map. */
  readonly isPinFocused?: boolean;
  readonly isPatchEnabled?: boolean;
  /** `id` is unique for each request. */
  readonly suggestionRequest?: { readonly id: string };
  readonly sweepRequest?: { readonly id: string; readonly subject: SweepParameter };
  readonly sweepProgress?: number;
}

export const selectTuning = (app: AppStore) => app.project.getState().tuning;

export function setTuning(app: AppStore, changes: TuningState): void {
  app.project.setState({ tuning: { ...selectTuning(app), ...changes } });
}

export const selectPins = (app: AppStore) => selectPair(app).pins;

/** The pins and the inspected cell. */
export const selectWindows = createSelector(
  (app) => [selectPins(app), selectTuning(app).cell],
  (pins, cell): readonly Pin[] => (cell ? [...pins, cell] : pins),
);

export function selectActiveWindow(app: AppStore): Pin | undefined {
  const windows = selectWindows(app);
  const { selectedPinId } = selectTuning(app);
  return selectedPinId === undefined
    ? windows[0]
    : (windows.find(({ id }) => id === selectedPinId) ?? windows.at(-1));
}

export function formatPinName(id: number): string {
  return id === CELL_ID ? 'Result cell' : `Pin ${id}`;
}

function createPins(centres: readonly AxisPair[]): Pin[] {
  return centres.map((centre, index) => ({ id: index + 1, centre }));
}

/** The pins of a new pair: those of its sample scene, or a few along the diagonal. */
export function createInitialPins(info: RasterInfo, params: Params, sample?: SampleName): Pin[] {
  const { row, column, height, width } = getCentreBounds(getBounds(info), params);
  const diagonal = Array.from({ length: INITIAL_PIN_COUNT }, (_, index) => {
    const fraction = (index + 1) / (INITIAL_PIN_COUNT + 1);
    return {
      azimuth: row + Math.floor(fraction * height),
      range: column + Math.floor(fraction * width),
    };
  });
  return createPins(sample ? SAMPLES[sample].pins : diagonal);
}

export function distributePins(app: AppStore): void {
  const info = selectReferenceInfo(app);
  if (!info) return;
  const hadPins = selectPins(app).length > 0;
  const bounds = getCentreBounds(getBounds(info), selectParams(app));
  const run = editProject(app, { pins: createPins(distributePositions(bounds, MAX_PINS)) });
  setTuning(app, { cell: undefined, selectedPinId: undefined, isPinFocused: false });
  if (hadPins)
    app.notify({
      level: 'info',
      title: 'The pins were replaced',
      action: { label: 'Restore', run },
    });
}

function clampToImage(app: AppStore, position: AxisPair): AxisPair {
  const info = selectReferenceInfo(app);
  if (!info) return position;
  return mapAxes((axis) => clamp(position[axis], 0, getSize(info)[axis] - 1));
}

export function focusPin(app: AppStore, id: number): void {
  setTuning(app, { selectedPinId: id, isPinFocused: true });
}

export function addPin(app: AppStore, centre: AxisPair): void {
  const pins = selectPins(app);
  if (pins.length === MAX_PINS) {
    throw new InputError(`${MAX_PINS} windows are pinned already. Drag one here, or remove one.`);
  }
  let id = 1;
  while (pins.some((pin) => pin.id === id)) id++;
  editProject(app, {
    pins: [...pins, { id, centre: clampToImage(app, centre) }].sort((a, b) => a.id - b.id),
  });
  focusPin(app, id);
}

export function inspectCell(app: AppStore, centre: AxisPair): void {
  const cell = { id: CELL_ID, centre: clampToImage(app, centre) };
  setTuning(app, { cell, selectedPinId: CELL_ID, isPinFocused: true });
}

/** Moves with the same `mergeKey`, such as those of one drag, form one undo step. */
export function movePin(app: AppStore, id: number, position: AxisPair, mergeKey?: string): void {
  const centre = clampToImage(app, position);
  const before = selectWindows(app).find((pin) => pin.id === id);
  if (!before || arePairsEqual(before.centre, centre)) return;
  if (id === CELL_ID) return setTuning(app, { cell: { id, centre } });
  editProject(
    app,
    { pins: selectPins(app).map((pin) => (pin.id === id ? { id, centre } : pin)) },
    { mergeKey },
  );
}

export function removePin(app: AppStore, id: number): void {
  if (selectActiveWindow(app)?.id === id)
    setTuning(app, { selectedPinId: id, isPinFocused: false });
  if (id === CELL_ID) setTuning(app, { cell: undefined });
  else editProject(app, { pins: selectPins(app).filter((pin) => pin.id !== id) });
}
