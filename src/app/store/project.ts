// Selectors over the project store, and the edits that undo covers.
import type { PathedFile } from '../../io/sources/blob-files';
import { getBaseName } from '../../io/sources/paths';
import { resolveInfo, type Acquisition } from '../../model/acquisition';
import type { Params } from '../../model/parameter-table';
import { areParamsEqual, parseParams } from '../../model/parameters';
import {
  EMPTY_PAIR,
  findSelectedStack,
  getPairId,
  setPair,
  setStack,
  type Pair,
  type Project,
} from '../../model/project';
import type { RasterInfo, ImageRole } from '../../model/raster';
import type { ImageHandle, PairHandle, PriorSource } from '../workers/image-handle';
import type { TerrainSource } from '../workers/terrain-source';
import { createSelector, type AppStore, type Changes, type HistoryEntry } from './app-store';

const MAX_UNDO_STEPS = 200;

export const selectProject = (app: AppStore): Project => app.project.getState().project;
export const selectParams = (app: AppStore): Params => selectProject(app).params;
export const selectPairId = createSelector((app) => [selectProject(app).selection], getPairId);

export const selectStack = createSelector((app) => [selectProject(app)], findSelectedStack);

export function selectPair(app: AppStore, pairId = selectPairId(app)): Pair {
  return selectProject(app).pairs.get(pairId) ?? EMPTY_PAIR;
}

/** The selected acquisition in `slot`, whether or not its files are open. */
export function selectAcquisition(app: AppStore, slot: ImageRole): Acquisition | undefined {
  const { acquisitions, selection } = selectProject(app);
  return acquisitions.get(selection[slot] ?? '');
}

export function selectOpenImage(app: AppStore, slot: ImageRole) {
  return app.project.getState().openImages.get(selectProject(app).selection[slot] ?? '');
}

function createHandleSelector(slot: ImageRole) {
  return createSelector(
    (app) => [selectOpenImage(app, slot)?.handleId, selectAcquisition(app, slot)],
    (id, acquisition): ImageHandle | undefined =>
      id !== undefined && acquisition ? { id, info: resolveInfo(acquisition) } : undefined,
  );
}

export const selectReferenceHandle = createHandleSelector('reference');
export const selectSecondaryHandle = createHandleSelector('secondary');

let terrainSourceCount = 0;

function findOpenFiles(openFiles: readonly PathedFile[], names: readonly string[]): PathedFile[] {
  return names.flatMap(
    (name) => openFiles.findLast(({ path }) => getBaseName(path) === name) ?? [],
  );
}

export function createPriorSource(
  paths: Pair['prior'],
  openFiles: readonly PathedFile[],
): PriorSource | undefined {
  const names = paths?.map(getBaseName);
  return names && { id: ++terrainSourceCount, names, files: findOpenFiles(openFiles, names) };
}

export const selectPriorSource = createSelector(
  (app) => [selectPair(app).prior, app.tasks.getState().terrainFiles],
  createPriorSource,
);

export function createTerrainSource(
  choice: Pair['terrain'],
  openFiles: readonly PathedFile[],
  reference: ImageHandle | undefined,
): TerrainSource | undefined {
  if (!choice || !reference) return undefined;
  const names = 'files' in choice ? choice.files.map(getBaseName) : [];
  const files = findOpenFiles(openFiles, names);
  const isOpen = files.length === names.length;
  return {
    id: ++terrainSourceCount,
    choice,
    files: isOpen ? files : [],
    reference: reference.info,
  };
}

/** The terrain of the selected pair, while its reference is open. */
export const selectTerrainSource = createSelector(
  (app) => [selectPair(app).terrain, app.tasks.getState().terrainFiles, selectReferenceHandle(app)],
  createTerrainSource,
);

/** Defined while the files of both selected acquisitions are open. */
export const selectPairHandle = createSelector(
  (app) => [
    selectReferenceHandle(app),
    selectSecondaryHandle(app),
    selectTerrainSource(app),
    selectPriorSource(app),
  ],
  (reference, secondary, terrain, prior): PairHandle | undefined =>
    reference && secondary && { reference, secondary, terrain, prior },
);

export const selectHasPair = (app: AppStore) => selectPairHandle(app) !== undefined;
export const selectHasImage = (app: AppStore) => app.project.getState().openImages.size > 0;

/** The metadata of the reference, while its files are open. */
export function selectReferenceInfo(app: AppStore): RasterInfo | undefined {
  return selectReferenceHandle(app)?.info;
}

/** Changes the project without an undo step. */
export function updateProject(app: AppStore, update: (project: Project) => Project): void {
  app.project.setState({ project: update(selectProject(app)) });
}

/** Changes the selected pair without an undo step. */
export function updatePair(app: AppStore, changes: Partial<Pair>): void {
  updateProject(app, (project) => setPair(project, { ...selectPair(app), ...changes }));
}

/** The project after `changes`, and the entry that reverts them. */
function applyChanges(app: AppStore, { pairId, changes }: HistoryEntry) {
  const project = selectProject(app);
  const pair = selectPair(app, pairId);
  const stack = changes.stack && project.stacks.get(changes.stack.id);
  const previous = { ...pair, params: project.params, stack };
  const keys = Object.keys(changes) as (keyof Changes)[];
  const { params = project.params, stack: stackEdit, ...settings } = changes;
  // The action of a notice can outlive its pair.
  const hasPair = pairId === selectPairId(app) || project.pairs.has(pairId);
  const edited = hasPair && !isShared(changes) ? { ...pair, ...settings } : selectPair(app);
  const inverse: HistoryEntry = {
    pairId,
    changes: Object.fromEntries(keys.map((key) => [key, previous[key]])),
  };
  const base =
    stack && stackEdit ? setStack(project, { ...stack, network: stackEdit.network }) : project;
  return { project: setPair({ ...base, params }, edited), inverse };
}

/** Whether `changes` belong to no single pair. */
function isShared(changes: Changes): boolean {
  return Object.keys(changes).every((key) => key === 'params' || key === 'stack');
}

export interface EditOptions {
  /** Joins the latest undo step, as the later moves of a slider drag do. */
  readonly amend?: boolean;
  /** Consecutive edits with the same key form one undo step. */
  readonly mergeKey?: string;
  /** Default: the selected pair. */
  readonly pairId?: string;
}

/** Applies `changes` as one undo step. Returns an edit that reverts them on the same pair. */
export function editProject(
  app: AppStore,
  changes: Changes,
  { amend, mergeKey, pairId = selectPairId(app) }: EditOptions = {},
): () => void {
  const { undoStack } = app.project.getState();
  const { project, inverse } = applyChanges(app, { pairId, changes });
  const last = undoStack.at(-1);
  const isMerged = last?.pairId === pairId && (amend || (mergeKey && mergeKey === last.mergeKey));
  const entry = {
    pairId,
    mergeKey,
    changes: { ...inverse.changes, ...(isMerged && last.changes) },
  };
  app.project.setState({
    project,
    undoStack: [...undoStack.slice(-MAX_UNDO_STEPS, isMerged ? -1 : undefined), entry],
    redoStack: [],
  });
  return () => editProject(app, inverse.changes, { pairId });
}

/** Throws an InputError, and changes nothing, if the resulting parameters are invalid. */
export function setParams(app: AppStore, changes: Partial<Params>, options?: EditOptions): void {
  const params = parseParams({ ...selectParams(app), ...changes });
  if (!areParamsEqual(params, selectParams(app))) editProject(app, { params }, options);
}

type StackName = 'undoStack' | 'redoStack';

/** The latest entry with a visible effect: those of other pairs wait until their pair is selected. */
function findHistoryEntry(app: AppStore, stack: StackName): HistoryEntry | undefined {
  const entries = app.project.getState()[stack];
  return entries.findLast(({ pairId, changes }) =>
    changes.stack
      ? changes.stack.id === selectStack(app)?.id
      : pairId === selectPairId(app) || isShared(changes),
  );
}

function moveHistoryEntry(app: AppStore, from: StackName, to: StackName): void {
  const entry = findHistoryEntry(app, from);
  if (!entry) return;
  const state = app.project.getState();
  const { project, inverse } = applyChanges(app, entry);
  app.project.setState({
    project,
    [from]: state[from].filter((other) => other !== entry),
    [to]: [...state[to], inverse],
  });
}

export const selectCanUndo = (app: AppStore) => findHistoryEntry(app, 'undoStack') !== undefined;
export const selectCanRedo = (app: AppStore) => findHistoryEntry(app, 'redoStack') !== undefined;
export const undoEdit = (app: AppStore) => moveHistoryEntry(app, 'undoStack', 'redoStack');
export const redoEdit = (app: AppStore) => moveHistoryEntry(app, 'redoStack', 'undoStack');
