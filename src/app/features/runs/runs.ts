// Starting, listing, showing, comparing and deleting runs.
import { isAbort, getErrorMessage } from '../../../core/errors';
import { computeIntervalDays, validateUnit } from '../../../geometry/units';
import { getBaseName } from '../../../io/sources/paths';
import { hashGrossAndPoints } from '../../../io/storage/version-1';
import { mapSlots } from '../../../model/acquisition';
import { describeGross } from '../../../model/gross-source';
import { storeBatch } from '../../../model/offset-field';
import { areParamsEqual } from '../../../model/parameters';
import { areMasksEqual } from '../../../model/pixel-mask';
import { addMissing, EMPTY_PROJECT, getPairId, resolveRecord } from '../../../model/project';
import type { Run } from '../../../model/run';
import type { RunConfig } from '../../../model/run-config';
import type { RunRecord } from '../../../model/run-record';
import { areTerrainsEqual } from '../../../model/terrain';
import { createSelector, type AppStore } from '../../store/app-store';
import { mark } from '../../store/performance-marks';
import {
  editProject,
  selectHasImage,
  selectHasPair,
  selectPair,
  selectPairHandle,
  selectPairId,
  selectProject,
  updatePair,
  updateProject,
} from '../../store/project';
import { selectResult } from '../../store/query';
import type { PairHandle } from '../../workers/image-handle';
import { commitSelection } from '../images/images';
import {
  selectIsGrossPending,
  selectRunConfig,
  selectUserConfig,
  toUserSource,
} from '../setup/run-config';
import { selectStackConfig, stackRunQuery } from '../stack/stack';
import { setTuning } from '../tuning/pins';
import type { RunUpdate } from '../../workers/engine/operations';
import { withActiveRun, type TaskOptions } from './active-run';

const REPAINT_INTERVAL_MS = 100;
/** Without a GPU, drawing the map takes the cores that the run needs. */
const SOFTWARE_REPAINT_INTERVAL_MS = 1000;
/** Headers of one pair may give its times to the second or only to the day. */
const INTERVAL_TOLERANCE_DAYS = 1;

/** A run with the current metadata of its acquisitions. */
export interface ResolvedRun extends Run {
  readonly pairId: string;
  readonly record: RunRecord;
}

/** The window count and memory of the next run as text, or the error that prevents it. */
export interface RunPlan {
  readonly canRun?: boolean;
  /** Some pairs of a stack are measured already. */
  readonly isResumed?: boolean;
  readonly windows?: string;
  readonly memory?: string;
  readonly error?: string;
}

const resolvedRuns = new WeakMap<Run, ResolvedRun>();

/** Of the runs of a stack, only the selected pair's is listed, and only if the map can show it. */
export const selectRuns = createSelector(
  (app) => [
    selectProject(app).runs,
    selectProject(app).acquisitions,
    selectResult(app, stackRunQuery)?.output,
  ],
  (runs, acquisitions, stackRun): readonly ResolvedRun[] =>
    runs
      .flatMap((run) => (!run.gridId ? run : run.id === stackRun?.id ? stackRun : []))
      .map((run) => {
        const record = resolveRecord(acquisitions, run);
        if (resolvedRuns.get(run)?.record !== record) {
          resolvedRuns.set(run, { ...run, record, pairId: getPairId(run.acquisitionIds) });
        }
        return resolvedRuns.get(run)!;
      }),
);

/** The run that the map, the quality tools and the exports use: by default the pair's latest. */
export const selectShownRun = createSelector(
  (app) => [selectRuns(app), selectPair(app).shownRunId, selectPairId(app)],
  (runs, shownRunId, pairId) =>
    runs.find(({ id }) => id === shownRunId) ?? runs.findLast((run) => run.pairId === pairId),
);

/** A run is positioned in the pixels of its reference, so it is never drawn over another image. */
export function canShowRun(app: AppStore, run: Run): boolean {
  const { reference } = selectProject(app).selection;
  return !selectHasImage(app) || run.acquisitionIds.reference === reference;
}

/** Selects the pair of `run`, unless the open pair has the same reference. */
export function showRun(app: AppStore, run: Run): void {
  if (!selectHasPair(app) || !canShowRun(app, run)) commitSelection(app, run.acquisitionIds);
  updatePair(app, { shownRunId: run.id });
}

/** Both runs are drawn in one position and unit, so they must share the reference and time interval. */
export function canCompareRuns(a: ResolvedRun, b: ResolvedRun): boolean {
  if (a.id === b.id || a.status === 'running' || b.status === 'running') return false;
  if (a.acquisitionIds.reference !== b.acquisitionIds.reference) return false;
  const [first, second] = [computeIntervalDays(a.record), computeIntervalDays(b.record)];
  return (
    first === undefined ||
    second === undefined ||
    Math.abs(first - second) < INTERVAL_TOLERANCE_DAYS
  );
}

export const selectComparedRun = createSelector(
  (app) => [selectRuns(app), selectShownRun(app), selectPair(app).comparedRunId],
  (runs, shown, comparedRunId) =>
    shown && runs.find((run) => run.id === comparedRunId && canCompareRuns(shown, run)),
);

const formatPriorNames = ({ prior }: RunConfig) => prior?.map(getBaseName).join('/');

/** How the shown run differs from the one that Run would compute now, if it does. */
export function selectStaleness(
  app: AppStore,
): 'from other images' | 'with other settings' | undefined {
  const run = selectShownRun(app);
  if (!run || run.isImported || !selectHasPair(app)) return undefined;
  if (run.pairId !== selectPairId(app)) return 'from other images';
  const config = run.gridId ? selectStackConfig(app) : selectRunConfig(app);
  const hash = run.legacyConfigHash ?? hashGrossAndPoints(run.config);
  const isSameSearch = selectIsGrossPending(app) || hash === hashGrossAndPoints(config);
  return isSameSearch &&
    areMasksEqual(run.config.mask, config.mask) &&
    areTerrainsEqual(run.config.terrain, config.terrain) &&
    formatPriorNames(run.config) === formatPriorNames(config) &&
    areParamsEqual(run.config.params, config.params)
    ? undefined
    : 'with other settings';
}

function addRun(app: AppStore, run: Run): void {
  updateProject(app, (project) => addMissing(project, { ...EMPTY_PROJECT, runs: [run] }));
}

export function updateRun(app: AppStore, id: string, changes: Partial<Run>): void {
  updateProject(app, (project) => ({
    ...project,
    runs: project.runs.map((run) => (run.id === id ? { ...run, ...changes } : run)),
  }));
}

function removeRuns(app: AppStore, shouldRemove: (run: Run) => boolean): void {
  updateProject(app, (project) => ({
    ...project,
    runs: project.runs.filter((run) => !shouldRemove(run)),
  }));
}

export function deleteRun(app: AppStore, id: string): void {
  const run = selectProject(app).runs.find((each) => each.id === id);
  removeRuns(app, (each) => each === run);
  if (run?.status === 'running') cancelRun(app);
  if (!run || run.status === 'running') return;
  const restore = () => {
    if (!selectProject(app).pairs.has(getPairId(run.acquisitionIds))) return;
    addRun(app, run);
    if (canShowRun(app, run)) showRun(app, run);
  };
  app.notify({
    level: 'info',
    title: `Deleted ${run.name}`,
    action: { label: 'Undo', run: restore },
  });
}

/** All but the parameters belongs to one pair, so it is restored only on that pair. */
export function restoreRunConfig(app: AppStore, run: ResolvedRun): void {
  const { params, gross, points, mask, terrain, prior } = run.config;
  const isComplete = run.pairId === selectPairId(app) && !run.isImported && !run.legacyConfigHash;
  editProject(app, {
    params,
    ...(isComplete && { gross: toUserSource(gross), points, mask, terrain, prior }),
  });
}

function createRunName(runs: readonly Run[]): string {
  const numbers = runs.map(({ name }) => Number(/^Run (\d+)$/.exec(name)?.[1] ?? 0));
  return `Run ${Math.max(0, ...numbers) + 1}`;
}

/** A velocity where the dates allow it, or else a displacement. */
export function selectGroundUnit(record: RunRecord) {
  return (['m/yr', 'ground-m'] as const).find((name) => !validateUnit(record, name));
}

/** The first run of a pair with terrain selects the geographic view and a ground unit. Later runs change neither. */
function showFirstTerrainRun(app: AppStore): void {
  const { pairId, record, config } = selectShownRun(app)!;
  if (selectRuns(app).filter((run) => run.pairId === pairId && run.config.terrain).length > 1)
    return;
  const { units } = selectPair(app);
  const unit = selectGroundUnit(record);
  if (unit && units.unit === 'px') updatePair(app, { units: { ...units, unit } });
  if (config.terrain && 'files' in config.terrain) {
    app.layers.setState(({ visible }) => ({
      visible: [...new Set(visible.map((id) => (id === 'amplitude' ? 'hillshade' : id)))],
    }));
  }
  if (app.view.getState().projection !== 'geographic')
    app.view.setState({ projection: 'geographic', camera: undefined });
}

/** Adds a run to the project, and fills it as its batches arrive. */
async function recordRun(
  app: AppStore,
  pair: PairHandle,
  { signal, onUpdate }: TaskOptions,
): Promise<Run['status']> {
  const { selection } = selectProject(app);
  const [id, pairId] = [crypto.randomUUID(), selectPairId(app)];
  const startTime = performance.now();
  const { device } = app.tasks.getState();
  const isSoftware = device.status === 'ready' && device.adapter.isSoftware;
  const repaintIntervalMs = isSoftware ? SOFTWARE_REPAINT_INTERVAL_MS : REPAINT_INTERVAL_MS;
  let field: Run['field'] | undefined;
  let done = 0;
  let firstBatch: { readonly time: number; readonly done: number } | undefined;
  let repaintTimer: ReturnType<typeof setTimeout> | undefined;

  function publishProgress(): void {
    repaintTimer = undefined;
    const total = field!.results.status.length;
    // The first batch includes kernel compilation, so the rate is measured from there.
    const secondsLeft =
      firstBatch && done > firstBatch.done
        ? ((performance.now() - firstBatch.time) / 1000) *
          ((total - done) / (done - firstBatch.done))
        : undefined;
    updateRun(app, id, {});
    onUpdate({ done, total, secondsLeft });
  }

  function handleUpdate(update: RunUpdate): void {
    if (update.type === 'planned') {
      const { config } = update;
      field = update.field;
      addRun(app, {
        id,
        config,
        field,
        status: 'running',
        createdAt: Date.now(),
        name: createRunName(selectProject(app).runs),
        acquisitionIds: mapSlots((slot) => selection[slot]!),
        noData: mapSlots((slot) => pair[slot].info.noData),
        grossSource: describeGross(config.gross),
      });
      updatePair(app, { shownRunId: id });
      if (config.terrain) showFirstTerrainRun(app);
      return publishProgress();
    }
    storeBatch(field!.results, update.batch);
    done += update.batch.results.status.length;
    if (firstBatch) repaintTimer ??= setTimeout(publishProgress, repaintIntervalMs);
    else {
      firstBatch = { time: performance.now(), done };
      publishProgress();
      mark('first-results');
    }
  }

  const options = { signal, onUpdate: handleUpdate };
  let status: Run['status'] = 'done';
  try {
    await app.workers.callEngine('streamRun', { pair, config: selectUserConfig(app) }, options);
  } catch (error) {
    status = isAbort(error) ? 'cancelled' : 'failed';
    if (!isAbort(error))
      app.tasks.setState({ runFailure: { pairId, message: getErrorMessage(error) } });
  }
  clearTimeout(repaintTimer);
  // Of the incomplete runs, only the latest with any result is kept.
  removeRuns(app, (run) => (done === 0 ? run.id === id : run.id !== id && run.status !== 'done'));
  updateRun(app, id, { status, seconds: (performance.now() - startTime) / 1000 });
  return status;
}

/** Correlates every window with the current config. Later edits do not affect the run. */
export async function startRun(app: AppStore): Promise<void> {
  const pair = selectPairHandle(app);
  if (!pair || app.tasks.getState().activeRun) return;
  mark('run-start');
  // The live patch would hide the run.
  setTuning(app, { isPatchEnabled: false });
  app.tasks.setState({ runFailure: undefined });
  const status = await withActiveRun(app, (options) => recordRun(app, pair, options));
  if (status !== 'failed') mark(status === 'done' ? 'run-done' : 'cancel-done');
}

export function cancelRun(app: AppStore): void {
  const { activeRun } = app.tasks.getState();
  if (activeRun) mark('cancel-asked');
  activeRun?.controller.abort();
}
