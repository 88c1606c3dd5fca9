// The preview of the pinned windows, and the queries that prepare the engine for it and for a run.
import type { AxisPair } from '../../../core/axes';
import type { Pin } from '../../../model/pin';
import type { RunConfig } from '../../../model/run-config';
import type { WindowView } from '../../../pipeline/tuning/window-view';
import { createSelector, type AppStore } from '../../store/app-store';
import { measureUntilPaint } from '../../store/performance-marks';
import { selectPairHandle, selectPairId } from '../../store/project';
import { defineQuery, selectResult, type Query } from '../../store/query';
import type { PairHandle } from '../../workers/image-handle';
import { selectRunConfig } from '../setup/run-config';
import { selectWindows } from './pins';

/** Longer than the gaps within a burst of edits, and shorter than the move to the Run button. */
const WARM_UP_DEBOUNCE_MS = 300;

export interface EngineInput {
  readonly pairId: string;
  readonly pair: PairHandle;
  readonly config: RunConfig;
  readonly epoch: number;
}

/** All that determines a correlation, besides its windows. */
export const selectEngineInput = createSelector(
  (app) => [
    selectPairId(app),
    selectPairHandle(app),
    selectRunConfig(app),
    app.tasks.getState().engineEpoch,
  ],
  (pairId, pair, config, epoch): EngineInput | undefined => pair && { pairId, pair, config, epoch },
);

export function retryEngineQueries(app: AppStore): void {
  app.tasks.setState(({ engineEpoch }) => ({ engineEpoch: engineEpoch + 1 }));
}

export interface PinView extends WindowView {
  /** The inputs that it was computed with, which may no longer be current. */
  readonly centre: AxisPair;
  readonly engineInput: EngineInput;
  readonly params: RunConfig['params'];
}

type PinViews = ReadonlyMap<number, PinView>;
const NO_VIEWS: PinViews = new Map();

export const previewQuery: Query<{ engineInput: EngineInput; windows: readonly Pin[] }, PinViews> =
  {
    selectInput(app) {
      if (app.tasks.getState().opening.isTerrainPending) return undefined;
      const engineInput = selectEngineInput(app);
      return engineInput && { engineInput, windows: selectWindows(app) };
    },
    // A DEM that follows its products aborts their preview, which searches for gross offsets.
    getScope: ({ engineInput: { pairId, pair } }) => `${pairId}\n${pair.terrain !== undefined}`,
    async run(app, { engineInput, windows }, signal) {
      const startTime = performance.now();
      const { pair, config } = engineInput;
      const views = new Map(
        [...selectPinViews(app)].filter(([id]) => windows.some((pin) => pin.id === id)),
      );
      const stale = windows.filter((pin) => isViewStale(app, pin));
      if (stale.length === 0) return views;
      const centres = stale.map(({ centre }) => centre);
      const computed = await app.workers.callEngine(
        'computePreview',
        { pair, config, centres },
        { signal },
      );
      for (const [index, { id, centre }] of stale.entries()) {
        views.set(id, { ...computed[index], centre, engineInput, params: config.params });
      }
      measureUntilPaint('preview', startTime);
      return views;
    },
  };

export const selectPinViews = (app: AppStore) =>
  selectResult(app, previewQuery)?.output ?? NO_VIEWS;
export const selectPreviewError = (app: AppStore) => selectResult(app, previewQuery)?.error;

export function isViewStale(app: AppStore, { id, centre }: Pin): boolean {
  const view = selectPinViews(app).get(id);
  return view?.centre !== centre || view.engineInput !== selectEngineInput(app);
}

/** Uploads samples ahead of need. A read error is reported by the preview or run that needs them. */
export const preloadQuery = defineQuery({
  selectInput(app) {
    const input = selectEngineInput(app);
    return (
      input && {
        referenceId: input.pair.reference.id,
        secondaryId: input.pair.secondary.id,
        epoch: input.epoch,
      }
    );
  },
  run: (app, _input, signal) =>
    app.workers.callEngine('preload', selectPairHandle(app)!, { signal }),
});

/** Compiles the kernels of the next run when the user pauses. An invalid config is reported beside Run. */
export const warmUpQuery = defineQuery({
  selectInput(app) {
    const { device } = app.tasks.getState();
    // A software adapter compiles on the cores that the preview needs.
    return device.status === 'ready' && !device.adapter.isSoftware
      ? selectEngineInput(app)
      : undefined;
  },
  async run(app, { pair, config }, signal) {
    await new Promise((resolve) => setTimeout(resolve, WARM_UP_DEBOUNCE_MS));
    await app.workers.callEngine('warmUp', { pair, config }, { signal });
  },
});
