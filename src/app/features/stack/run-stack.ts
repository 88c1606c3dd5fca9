// Runs the pairs of the selected stack that have no result with the current settings.
import { getErrorMessage, isAbort } from '../../../core/errors';
import { formatCount } from '../../../core/format';
import { decodeRun, encodeRun } from '../../../io/storage/stored-run';
import { mapSlots } from '../../../model/acquisition';
import { getPairId } from '../../../model/project';
import type { Run } from '../../../model/run';
import { planLayout } from '../../../model/run-config';
import { listFinishedDates } from '../../../model/stack';
import { windowCount } from '../../../model/window-grid';
import { checkStackConfig } from '../../../pipeline/stack/run-stack-pair';
import { checkStackSize } from '../../../postprocess/stack/invert-stack';
import { createSelector, type AppStore } from '../../store/app-store';
import { isImageLayer, isStackLayer } from '../../store/layers';
import { mark } from '../../store/performance-marks';
import {
  createPriorSource,
  createTerrainSource,
  selectStack,
  updateProject,
} from '../../store/project';
import type { ImageHandle } from '../../workers/image-handle';
import { withNoData } from '../../workers/image-source';
import { withActiveRun, type TaskOptions } from '../runs/active-run';
import type { RunPlan } from '../runs/runs';
import { setTuning } from '../tuning/pins';
import { formatPairDays, selectStackConfig, selectStackRuns, selectStackView } from './stack';

const PROGRESS_INTERVAL_MS = 250;

const selectPendingPairs = createSelector(
  (app) => [selectStackView(app), selectStackRuns(app)],
  (view, { runs, isStale }) =>
    view?.pairs.filter(({ id, isIncluded }) => isIncluded && (isStale || !runs.has(id))) ?? [],
);

/** Undefined unless the files of the selected stack were given in this session. */
export const selectStackPlan = createSelector(
  (app) => [
    selectStackView(app),
    selectPendingPairs(app),
    selectStackConfig(app),
    app.tasks.getState().stackSources,
  ],
  (view, pending, config, sources): RunPlan | undefined => {
    if (!view || !sources.has(view.images[0].id)) return undefined;
    const [grid, other] = view.images;
    try {
      checkStackConfig(grid.info, other.info, config, config.terrain !== undefined);
      const layout = planLayout(config, grid.info);
      checkStackSize(view.images.length, layout);
      const pairCount = view.pairs.filter(({ isIncluded }) => isIncluded).length;
      const doneCount = pairCount - pending.length;
      return {
        canRun: pending.length > 0,
        isResumed: doneCount > 0 && pending.length > 0,
        windows: `${formatCount(pairCount)} ${pairCount === 1 ? 'pair' : 'pairs'} of ${formatCount(windowCount(layout))} windows`,
        memory: `${formatCount(doneCount)} measured, ${formatCount(pending.length)} to run`,
      };
    } catch (error) {
      return { error: getErrorMessage(error) };
    }
  },
);

/** A pair keeps one run on each grid. */
async function storeRun(app: AppStore, run: Run): Promise<void> {
  const packed = await decodeRun(await encodeRun(run), run.name);
  const isReplaced = ({ gridId, acquisitionIds }: Run) =>
    gridId === run.gridId && getPairId(acquisitionIds) === getPairId(run.acquisitionIds);
  updateProject(app, (project) => ({
    ...project,
    runs: [...project.runs.filter((other) => !isReplaced(other)), packed],
  }));
}

/** Returns a message for each error, with the pairs that it affected. */
async function measurePendingPairs(app: AppStore, { signal, onUpdate }: TaskOptions) {
  const { registerImage, closeImage, callEngine } = app.workers;
  const { images } = selectStackView(app)!;
  const [pairs, config] = [selectPendingPairs(app), selectStackConfig(app)];
  const { stackSources, terrainFiles } = app.tasks.getState();
  const startTime = performance.now();
  let publishTime = 0;

  function publishProgress(index: number, fraction: number): void {
    publishTime = performance.now();
    const done = index + fraction;
    const secondsLeft =
      index > 0 ? ((publishTime - startTime) / 1000) * (pairs.length / done - 1) : undefined;
    const label = `Pair ${formatCount(index + 1)} of ${formatCount(pairs.length)}`;
    onUpdate({ done, total: pairs.length, secondsLeft, label });
  }

  // An image keeps one handle until its last pair, so that the engine reads it once.
  const handles = new Map<number, ImageHandle>();
  async function getHandle(index: number): Promise<ImageHandle> {
    const { id, info } = images[index];
    const source = stackSources.get(id);
    if (!source) throw new Error(`${info.name} is not open. Drop the files of the stack again.`);
    if (!handles.has(index))
      handles.set(index, { id: await registerImage(withNoData(source, info.noData)), info });
    return handles.get(index)!;
  }
  function releaseHandle(index: number): void {
    const handle = handles.get(index);
    if (handle) closeImage(handle.id);
    handles.delete(index);
  }

  const grid = await getHandle(0);
  const terrain = createTerrainSource(config.terrain, terrainFiles, grid);
  const prior = createPriorSource(config.prior, terrainFiles);
  const finishedDates = listFinishedDates(pairs);
  const failures = new Map<string, string[]>();
  for (const [index, stackPair] of pairs.entries()) {
    if (signal.aborted) break;
    publishProgress(index, 0);
    const name = formatPairDays(images, stackPair);
    const pairStartTime = performance.now();
    try {
      const [reference, secondary] = [
        await getHandle(stackPair.reference),
        await getHandle(stackPair.secondary),
      ];
      const field = await callEngine(
        'measureStackPair',
        { pair: { reference, secondary, terrain, prior }, grid, config },
        {
          signal,
          onUpdate({ done, total }) {
            if (performance.now() > publishTime + PROGRESS_INTERVAL_MS)
              publishProgress(index, done / total);
          },
        },
      );
      await storeRun(app, {
        id: crypto.randomUUID(),
        name: `Stack, ${name}`,
        createdAt: Date.now(),
        acquisitionIds: mapSlots((slot) => images[stackPair[slot]].id),
        gridId: images[0].id,
        noData: mapSlots((slot) => images[stackPair[slot]].info.noData),
        seconds: (performance.now() - pairStartTime) / 1000,
        status: 'done',
        config,
        field,
      });
    } catch (error) {
      if (!isAbort(error)) failures.getOrInsert(getErrorMessage(error), []).push(name);
    }
    for (const date of finishedDates[index]) if (date > 0) releaseHandle(date);
  }
  for (const index of handles.keys()) releaseHandle(index);
  return [...failures].map(
    ([message, [name, ...others]]) =>
      `${name}${others.length > 0 ? ` and ${formatCount(others.length)} more` : ''} failed. ${message}`,
  );
}

/** Later edits do not affect the run. A pair that fails is reported, and the others go on. */
export async function runStack(app: AppStore): Promise<void> {
  if (app.tasks.getState().activeRun) return;
  mark('run-start');
  setTuning(app, { isPatchEnabled: false });
  app.tasks.setState({ runFailure: undefined, stackFailures: undefined });
  const isCancelled = await withActiveRun(
    app,
    async (options) => {
      app.tasks.setState({ stackFailures: await measurePendingPairs(app, options) });
      app.layers.setState(({ visible }) => ({
        visible: visible.some(isStackLayer)
          ? visible
          : [...visible.filter(isImageLayer), 'displacement'],
      }));
      return options.signal.aborted;
    },
    () => selectStack(app)?.id,
  );
  mark(isCancelled ? 'cancel-done' : 'run-done');
}
