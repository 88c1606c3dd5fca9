// Correlations of sample windows that help to choose parameters: live patch, suggestion and sweep.
import { areParamsEqual } from '../../../model/parameters';
import { getBounds } from '../../../model/raster';
import type { Suggestion } from '../../../pipeline/tuning/suggest';
import type { AppStore } from '../../store/app-store';
import { selectParams, setParams } from '../../store/project';
import { defineQuery, selectResult, waitForQuery } from '../../store/query';
import { bulkShiftQuery, selectIsGrossPending } from '../setup/run-config';
import { selectTuning, setTuning } from './pins';
import { selectEngineInput } from './preview';

export const SUGGESTED_PARAM_NAMES = ['window', 'search', 'skip'] as const;

/** A coarse grid over the visible part of the reference. */
export const livePatchQuery = defineQuery({
  selectInput(app) {
    const engineInput = selectTuning(app).isPatchEnabled ? selectEngineInput(app) : undefined;
    return engineInput && { ...engineInput, visible: app.view.getState().visible };
  },
  getScope: ({ pairId }) => pairId,
  run: (app, { pair, config, visible = getBounds(pair.reference.info) }, signal) =>
    app.workers.callEngine('correlatePatch', { pair, config, view: visible }, { signal }),
});

export const selectLivePatch = (app: AppStore) => selectResult(app, livePatchQuery)?.output;

/** Calls `compute` with the resolved config, and records its duration as the measure `name`. */
async function runExperiment<Output>(
  app: AppStore,
  name: string,
  compute: (input: NonNullable<ReturnType<typeof selectEngineInput>>) => Promise<Output>,
): Promise<Output | undefined> {
  const start = performance.now();
  if (selectIsGrossPending(app)) await waitForQuery(app, bulkShiftQuery);
  const input = selectEngineInput(app);
  const output = input && (await compute(input));
  performance.measure(name, { start });
  return output;
}

export const sweepQuery = defineQuery({
  selectInput: (app) => selectTuning(app).sweepRequest,
  run: (app, { subject }, signal) =>
    runExperiment(app, 'sweep', async ({ pair, config }) => {
      const onUpdate = (sweepProgress: number) => setTuning(app, { sweepProgress });
      return {
        subject,
        trials: await app.workers.callEngine(
          'computeSweep',
          { pair, config, subject },
          { signal, onUpdate },
        ),
      };
    }),
});

function pickSuggested({ params: { window, search, skip } }: Suggestion) {
  return { window, search, skip };
}

/** A suggestion is applied at once, as one undo step. */
export const suggestionQuery = defineQuery({
  selectInput: (app) => selectTuning(app).suggestionRequest,
  run: (app, _request, signal) =>
    runExperiment(app, 'suggest', async ({ pair, config }) => {
      const suggestion = await app.workers.callEngine(
        'computeSuggestion',
        { pair, config },
        { signal },
      );
      setParams(app, pickSuggested(suggestion));
      return suggestion;
    }),
});

/** The last suggestion, while the parameters still have its values. */
export function selectSuggestion(app: AppStore): Suggestion | undefined {
  const suggestion = selectResult(app, suggestionQuery)?.output;
  const params = selectParams(app);
  return suggestion && areParamsEqual(params, { ...params, ...pickSuggested(suggestion) })
    ? suggestion
    : undefined;
}
