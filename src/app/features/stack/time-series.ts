// The time series of the selected stack: its inversion in the analysis worker, its layers and its exports.
import { getErrorMessage, InputError } from '../../../core/errors';
import { isBulkShift } from '../../../geometry/alignment';
import { isGeocoded } from '../../../geometry/units';
import type { PostprocessOptions } from '../../../model/postprocess-options';
import type { Run } from '../../../model/run';
import { findWindowIndex, type WindowGrid } from '../../../model/window-grid';
import type { FieldSummary } from '../../../postprocess/stack/stack-tasks';
import { createSelector, type AppStore } from '../../store/app-store';
import type { StackLayers } from '../../store/overlays';
import { selectAcquisition, selectProject } from '../../store/project';
import { defineQuery, selectResult } from '../../store/query';
import type { invertPairs, StackRequest } from '../../workers/analysis/stack-operations';
import { formatPinName, selectActiveWindow } from '../tuning/pins';
import { selectGridPairId, selectStackRuns, selectStackSettings, selectStackView } from './stack';

interface Inversion {
  readonly request: StackRequest;
  readonly gridId: string;
  /** In the order of `request.pairs`. */
  readonly runs: readonly Run[];
  readonly pairIds: readonly string[];
  readonly steps: PostprocessOptions;
}

export type TimeSeries = Awaited<ReturnType<typeof invertPairs>> & {
  readonly inversion: Inversion;
};

interface StackOutput {
  readonly summaries: ReadonlyMap<string, FieldSummary>;
  readonly series?: TimeSeries;
  readonly error?: string;
}

let latest: { key: string; overrides?: object; inversion: Inversion } | undefined;
const stepKeys = new WeakMap<PostprocessOptions, string>();

/** The measured pairs of the network, on the dates that were not dropped. */
const selectInversion = createSelector(
  (app) => {
    const { postprocess, units, geocode } = selectStackSettings(app);
    const view = selectStackView(app);
    const overrides = view && selectProject(app).acquisitions.get(view.images[0].id)?.overrides;
    return [view, selectStackRuns(app).runs, postprocess, units, geocode, overrides];
  },
  (view, runsById, steps, units, geocode, overrides): Inversion | undefined => {
    const measured =
      view?.pairs.filter(({ id, isIncluded }) => isIncluded && runsById.has(id)) ?? [];
    if (!view || measured.length === 0) return undefined;
    const kept = view.images.filter(({ id }) => !view.network.droppedDateIds.includes(id));
    const runs = measured.map(({ id }) => runsById.get(id)!);
    const stepKey = stepKeys.getOrInsertComputed(steps, () => crypto.randomUUID());
    const request = {
      id: crypto.randomUUID(),
      grid: view.images[0].info,
      params: runs[0].config.params,
      layout: runs[0].field.layout as WindowGrid,
      dates: kept.map(({ info }) => info.date!),
      pairs: measured.map(({ reference, secondary }, index) => ({
        reference: kept.indexOf(view.images[reference]),
        secondary: kept.indexOf(view.images[secondary]),
        key: `${runs[index].id} ${stepKey}`,
      })),
      regions: steps.regions,
      units: { ...units, geocode },
    };
    // Selecting a pair or editing a parameter replaces the inputs, but needs no new inversion.
    const key = JSON.stringify([request.dates, request.pairs, request.units]);
    if (latest?.key !== key || latest.overrides !== overrides) {
      const pairIds = measured.map(({ id }) => id);
      latest = {
        key,
        overrides,
        inversion: { request, gridId: view.images[0].id, runs, steps, pairIds },
      };
    }
    return latest.inversion;
  },
);

let pairQueue: Promise<unknown> = Promise.resolve();

/** Calls `operation` once the worker holds the pairs of `inversion`. Calls take turns, since each frees all other pairs. */
function withPairs<Output>(
  { workers }: AppStore,
  { request, runs, steps }: Inversion,
  operation: () => Promise<Output>,
): Promise<Output> {
  const done = pairQueue.then(async () => {
    const keys = request.pairs.map(({ key }) => key);
    for (const key of await workers.callAnalysis('listMissingPairs', keys)) {
      const { name, field, packed } = runs[keys.indexOf(key)];
      await workers.callAnalysis('cachePair', { key, steps, name, field, packed: packed! });
    }
    return operation();
  });
  pairQueue = done.catch(() => {});
  return done;
}

const selectIsRunning = (app: AppStore) =>
  app.tasks.getState().activeRun?.progress?.label !== undefined;

/** The summary of each pair by its id and, unless the stack is running, the inversion. */
export const stackQuery = defineQuery({
  selectInput(app) {
    const inversion = selectInversion(app);
    return inversion && { inversion, isRunning: selectIsRunning(app) };
  },
  getScope: ({ inversion }) => inversion.gridId,
  run: (app, { inversion, isRunning }) =>
    withPairs(app, inversion, async (): Promise<StackOutput> => {
      const { request, pairIds } = inversion;
      const list = await app.workers.callAnalysis(
        'summarisePairs',
        request.pairs.map(({ key }) => key),
      );
      const summaries = new Map(pairIds.map((id, index) => [id, list[index]]));
      if (isRunning) return { summaries };
      return app.workers.callAnalysis('invertPairs', request).then(
        (series) => ({ summaries, series: { ...series, inversion } }),
        (error: unknown) => ({ summaries, error: getErrorMessage(error) }),
      );
    }),
});

export const selectPairSummaries = (app: AppStore) =>
  selectResult(app, stackQuery)?.output?.summaries;
export const selectTimeSeries = (app: AppStore) => selectResult(app, stackQuery)?.output?.series;

export function selectInversionError(app: AppStore): string | undefined {
  const result = selectResult(app, stackQuery);
  return result?.error ?? result?.output?.error;
}

export function selectDateIndex(app: AppStore): number {
  const dates = selectTimeSeries(app)?.dates ?? [];
  const index = dates.findIndex(({ date }) => date === app.tasks.getState().stackDate);
  return index < 0 ? dates.findLastIndex(({ flag }) => !flag) : index;
}

export const displacementQuery = defineQuery({
  errorTitle: 'Could not show the displacement',
  selectInput(app) {
    const series = selectTimeSeries(app);
    return series && { series, dateIndex: selectDateIndex(app) };
  },
  getScope: ({ series }) => series.inversion.gridId,
  run: (app, { series: { inversion }, dateIndex }) =>
    withPairs(app, inversion, () =>
      app.workers.callAnalysis('getDisplacement', { request: inversion.request, dateIndex }),
    ),
});

/** Whether the map shows an image whose pixels are those of the stack's windows. */
export function selectIsGridShown(app: AppStore): boolean {
  const series = selectTimeSeries(app);
  if (!series || !selectGridPairId(app)) return false;
  const reference = selectStackView(app)?.images.find(
    ({ id }) => id === selectAcquisition(app, 'reference')?.id,
  );
  const summary = series.dates.find(({ date }) => date === reference?.info.date);
  return (
    isGeocoded(series.inversion.request.grid) || !summary || !isBulkShift(summary.misregistration)
  );
}

export const capitalise = (text: string) => text[0].toUpperCase() + text.slice(1);

export const selectStackLayers = createSelector(
  (app) => [selectResult(app, displacementQuery), selectIsGridShown(app)],
  (result, isGridShown): StackLayers | undefined => {
    if (!result?.output || !isGridShown) return undefined;
    const { series, dateIndex } = result.input;
    const { components, unit, velocityUnit, maxDisplacement } = series;
    const day = series.dates[dateIndex].date.slice(0, 10);
    const layers: StackLayers['layers'] = {
      velocitySigma: { label: 'Velocity sigma', unit: velocityUnit, values: series.velocitySigma },
      closure: { label: 'Closure residual', unit: 'px', values: series.closure },
      pairCount: { label: 'Pairs used', unit: '', values: series.pairCount },
    };
    for (const [index, name] of ['', ...components].entries()) {
      const suffix = !name
        ? ''
        : name === 'up'
          ? 'Up'
          : /north|azimuth/.test(name)
            ? 'Azimuth'
            : 'Range';
      layers[`displacement${suffix}`] = {
        label: `${capitalise(name || 'displacement')}, ${day}`,
        unit,
        values: result.output[index],
        scaleValues: maxDisplacement[index],
      };
      layers[`velocity${suffix}`] = {
        label: `${capitalise(name || 'mean')} velocity`,
        unit: velocityUnit,
        values: series.velocity[index],
      };
    }
    return { layout: series.inversion.request.layout, layers };
  },
);

/** The series of the cell under the selected pin or the last click. */
export const seriesQuery = defineQuery({
  errorTitle: 'Could not read the time series',
  selectInput(app) {
    const [series, pin] = [selectTimeSeries(app), selectActiveWindow(app)];
    if (!series || !pin || !selectIsGridShown(app)) return undefined;
    const cell = findWindowIndex(series.inversion.request.layout, pin.centre);
    return cell === undefined ? undefined : { series, cell };
  },
  getScope: ({ series }) => series.inversion.gridId,
  run: (app, { series: { inversion }, cell }) =>
    withPairs(app, inversion, () =>
      app.workers.callAnalysis('getCellSeries', { request: inversion.request, cell }),
    ),
});

function requireInversion(app: AppStore): Inversion {
  const inversion = selectInversion(app);
  if (!inversion) throw new InputError('Run the stack first.');
  return inversion;
}

/** The files that `driftscope stack` writes besides the pairs, or the one called `name`. */
export function createStackFiles(app: AppStore, name?: string): Promise<File[]> {
  const inversion = requireInversion(app);
  return withPairs(app, inversion, () =>
    app.workers.callAnalysis('exportStackFiles', { request: inversion.request, name }),
  );
}

/** The series of the listed points, the pins and the clicked cell. */
export function createSeriesCsv(app: AppStore): Promise<File> {
  const inversion = requireInversion(app);
  const { request } = inversion;
  const { points: listed = [], pins } = selectStackSettings(app);
  const { cell } = app.project.getState().tuning;
  const windows = cell && selectIsGridShown(app) ? [...pins, cell] : pins;
  const points = [
    ...listed,
    ...windows.map(({ id, centre }) => ({ name: formatPinName(id), centre })),
  ].map(({ name, centre }) => ({ name, index: findWindowIndex(request.layout, centre) }));
  return withPairs(app, inversion, () =>
    app.workers.callAnalysis('exportSeries', { request, points }),
  );
}
