// Post-processing of the shown run, and the fields that the map displays as a result.
import {
  hasPostprocessing,
  NO_POSTPROCESSING,
  type PostprocessOptions,
} from '../../../model/postprocess-options';
import { mergePostprocess } from '../../../model/project';
import { createRawField, type FlaggedField } from '../../../model/quality-flags';
import type { RunField } from '../../../model/run';
import type { RunRecord } from '../../../model/run-record';
import {
  OPTIONAL_BANDS,
  REQUIRED_BANDS,
  type PostprocessResult,
} from '../../../postprocess/postprocess';
import type { AxisSummaries } from '../../../postprocess/stable-ground';
import { createSelector, type AppStore } from '../../store/app-store';
import { editProject, selectPair, selectPairId, type EditOptions } from '../../store/project';
import { defineQuery, selectResult, waitForQuery } from '../../store/query';
import { selectComparedRun, selectShownRun, type ResolvedRun } from '../runs/runs';
import { selectLivePatch } from '../tuning/experiments';

export interface ProcessedRun {
  readonly run: ResolvedRun;
  /** The options that `processed` was computed with. They lag behind a slider drag. */
  readonly steps: PostprocessOptions;
  readonly processed: PostprocessResult;
  /** Of the shown run minus the compared one, while that is displayed. */
  readonly difference?: AxisSummaries;
}

/** Offsets as the map shows them. A new object after every change. */
export interface DisplayedFields extends FlaggedField {
  readonly name: string;
  /** The raw run: its layout, parameters and quality bands. */
  readonly record: RunRecord;
  readonly stripes?: PostprocessResult['stripes'];
  /** The offsets are one run's minus another's, so no reference offset applies. */
  readonly isDifference: boolean;
  /** The run is still writing to these arrays. */
  readonly isLive: boolean;
}

export const selectPostprocess = (app: AppStore) => selectPair(app).postprocess;

/** An option set to undefined is disabled. */
export function setPostprocess(
  app: AppStore,
  changes: PostprocessOptions,
  options?: EditOptions,
): void {
  editProject(app, { postprocess: { ...selectPostprocess(app), ...changes } }, options);
}

/** Returns an action that adds `removed` back to the pair that is selected now. */
export function createRestoreAction(app: AppStore, removed: PostprocessOptions): () => void {
  const pairId = selectPairId(app);
  return () => {
    const postprocess = mergePostprocess(removed, selectPair(app, pairId).postprocess);
    editProject(app, { postprocess }, { pairId });
  };
}

export function clearPostprocess(app: AppStore): void {
  const action = { label: 'Restore', run: createRestoreAction(app, selectPostprocess(app)) };
  editProject(app, { postprocess: NO_POSTPROCESSING });
  app.notify({ level: 'info', title: 'Filters, regions and corrections were cleared', action });
}

const cacheKeys = new WeakMap<RunField, string>();
const getCacheKey = (field: RunField) =>
  cacheKeys.getOrInsertComputed(field, () => crypto.randomUUID());

/** The analysis worker caches a copy of `field`, so that later calls send only `steps`. */
async function processField({ workers }: AppStore, field: RunField, steps: PostprocessOptions) {
  const key = getCacheKey(field);
  for (;;) {
    const processed = await workers.callAnalysis('postprocessField', {
      key,
      layout: field.layout,
      steps,
    });
    if (processed) return processed;
    // One band per message: copying them all in one task would block the main thread.
    for (const name of [...OPTIONAL_BANDS, ...REQUIRED_BANDS]) {
      await workers.callAnalysis('cacheBands', { key, bands: { [name]: field.results[name] } });
    }
  }
}

/** The live patch is raw and shares its colour scale with the run, which is then shown raw too. */
const selectIsRaw = (app: AppStore) => selectLivePatch(app) !== undefined;

export const postprocessQuery = defineQuery({
  errorTitle: 'Could not apply the filters, so raw offsets are shown',
  selectInput(app) {
    const run = selectShownRun(app);
    if (!run || run.status === 'running') return undefined;
    const otherField = selectIsRaw(app) ? undefined : selectComparedRun(app)?.field;
    const subtracts = otherField && app.project.getState().comparisonMode === 'difference';
    return { field: run.field, otherField, subtracts, steps: selectPostprocess(app) };
  },
  getScope: ({ field }) => field,
  async run(app, { field, otherField, subtracts, steps }) {
    const keptKeys = [field, otherField ?? field].map(getCacheKey);
    await app.workers.callAnalysis('evictOtherFields', keptKeys);
    const processed = await processField(app, field, steps);
    const other = otherField && (await processField(app, otherField, steps));
    if (!otherField || !other || !subtracts) return { processed, other };
    const position = ({ azimuth, range, flags }: FlaggedField, { layout }: RunField) => ({
      azimuth,
      range,
      flags,
      layout,
    });
    const operands = { first: position(processed, field), second: position(other, otherField) };
    return { processed, difference: await app.workers.callAnalysis('subtractFields', operands) };
  },
});

/** Undefined while the shown run is running or first being processed. */
export const selectProcessedRun = createSelector(
  (app) => [selectShownRun(app), selectResult(app, postprocessQuery)],
  (run, result): ProcessedRun | undefined =>
    run &&
    result?.output && {
      run,
      steps: result.input.steps,
      processed: result.output.processed,
      difference: result.output.difference?.summary,
    },
);

/** The shown run after the current options, for exports. */
export async function waitForProcessedRun(app: AppStore): Promise<ProcessedRun | undefined> {
  await waitForQuery(app, postprocessQuery);
  return selectProcessedRun(app);
}

function createDisplayedFields(
  run: ResolvedRun,
  offsets?: FlaggedField & Pick<PostprocessResult, 'stripes'>,
): DisplayedFields {
  const { name, record, status } = run;
  const { azimuth, range, flags, isCorrected } = offsets ?? createRawField(record.results);
  return {
    name,
    record,
    azimuth,
    range,
    flags,
    isCorrected,
    stripes: offsets?.stripes,
    isDifference: false,
    isLive: status === 'running',
  };
}

/** `swipeFields` is the run to the right of the swipe divider. */
export const selectDisplayed = createSelector(
  (app) => [
    selectShownRun(app),
    selectComparedRun(app),
    selectResult(app, postprocessQuery),
    selectIsRaw(app),
  ],
  (run, compared, result, isRaw): { fields?: DisplayedFields; swipeFields?: DisplayedFields } => {
    if (!run || !result?.output || isRaw) return { fields: run && createDisplayedFields(run) };
    const { input, output } = result;
    const other = compared?.field === input.otherField ? compared : undefined;
    if (other && output.difference) {
      const fields = createDisplayedFields(run, output.difference.fields);
      return {
        fields: {
          ...fields,
          name: `${run.name} − ${other.name}`,
          isDifference: true,
          isCorrected: true,
        },
      };
    }
    return {
      fields: createDisplayedFields(
        run,
        hasPostprocessing(input.steps) ? output.processed : undefined,
      ),
      swipeFields: other && createDisplayedFields(other, output.other),
    };
  },
);

export const selectDisplayedFields = (app: AppStore) => selectDisplayed(app).fields;
