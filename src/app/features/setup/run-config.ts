// The `RunConfig` of the selected pair. The project stores only what the user set; the default
// gross source, a bulk shift included, is derived.
import type { Settings } from '../../../io/storage/params-file';
import { parseCommandLine } from '../../../io/command-line/parse-command-line';
import { ZERO } from '../../../core/axes';
import { isRawPair, isUndecidedPair } from '../../../geometry/alignment';
import type { GrossSource } from '../../../model/gross-source';
import { NO_POSTPROCESSING } from '../../../model/postprocess-options';
import { EMPTY_PAIR } from '../../../model/project';
import { getPairInfo } from '../../../model/raster';
import type { RunConfig } from '../../../model/run-config';
import {
  createBulkSource,
  isUserSource,
  selectGrossSource,
} from '../../../pipeline/resolve-run-config';
import { createSelector, type AppStore } from '../../store/app-store';
import { editProject, selectPair, selectPairHandle, selectParams } from '../../store/project';
import { defineQuery, isPending, selectResult } from '../../store/query';
import { getSavedMetadata, importMetadata } from '../images/metadata';

export const bulkShiftQuery = defineQuery({
  errorTitle: 'Could not check the pair for a bulk shift',
  selectInput(app) {
    const pair = selectPairHandle(app);
    if (app.tasks.getState().opening.isTerrainPending) return undefined;
    // Geometry predicts the shift of such a pair.
    if (pair?.terrain && isRawPair(getPairInfo(pair))) return undefined;
    const { mask } = selectPair(app);
    const terrain = pair && isUndecidedPair(getPairInfo(pair)) ? pair.terrain : undefined;
    return (
      pair && { referenceId: pair.reference.id, secondaryId: pair.secondary.id, mask, terrain }
    );
  },
  run: (app, { mask, terrain }, signal) =>
    app.workers
      .callEngine('checkBulkShift', { ...selectPairHandle(app)!, mask, terrain }, { signal })
      .catch((error: unknown) => {
        // A missing or failing GPU is reported once, with the device.
        if (error instanceof Error && error.name === 'GpuError') return undefined;
        throw error;
      }),
});

/** The bulk shift of the open pair, whether or not it is in use. */
export const selectBulkShift = (app: AppStore) => selectResult(app, bulkShiftQuery)?.output;

/** The config as the user set it. */
export const selectUserConfig = createSelector(
  (app) => [
    selectParams(app),
    selectPair(app).gross,
    selectPair(app).points,
    selectPair(app).mask,
    selectPair(app).terrain,
    selectPair(app).prior,
  ],
  (params, gross, points, mask, terrain, prior): RunConfig => ({
    params,
    gross,
    points,
    mask,
    terrain,
    prior,
  }),
);

const selectPolicySource = createSelector(
  (app) => [selectUserConfig(app), selectPairHandle(app)],
  (config, pair) => (pair ? selectGrossSource(config, getPairInfo(pair)) : config.gross),
);

/** Whether the searches would be centred on a prediction if the user had set no gross offset. */
export function selectHasPrediction(app: AppStore): boolean {
  const [pair, config] = [selectPairHandle(app), selectUserConfig(app)];
  const unset = { ...config, gross: undefined, params: { ...config.params, grossOffset: ZERO } };
  return pair !== undefined && selectGrossSource(unset, getPairInfo(pair))?.kind === 'predicted';
}

/** The config that a run would use now. `gross` is undefined for the constant or a pending check. */
export const selectRunConfig = createSelector(
  (app) => [selectUserConfig(app), selectPolicySource(app), selectBulkShift(app)],
  (config, gross, shift): RunConfig => ({
    ...config,
    gross: gross ?? (shift && createBulkSource(shift)),
  }),
);

/** Whether `selectRunConfig` still depends on the check for a bulk shift. */
export function selectIsGrossPending(app: AppStore): boolean {
  return !selectPolicySource(app) && isPending(app, bulkShiftQuery);
}

/** A bulk shift or a prediction belongs to one pair of images, so it is stored as the default. */
export function toUserSource(gross: GrossSource | undefined): GrossSource | undefined {
  return isUserSource(gross) ? gross : undefined;
}

/** Any source but `constant` also resets the parameter `grossOffset`. */
export function setGrossSource(app: AppStore, gross: GrossSource): void {
  const params = { ...selectParams(app), grossOffset: ZERO };
  editProject(app, { gross: toUserSource(gross), ...(gross.kind !== 'constant' && { params }) });
}

/** An unset gross source stays unset, so that the CLI resolves it as the web app does. */
export function getSettings(app: AppStore): Settings {
  const { postprocess, units, geocode, correction } = selectPair(app);
  return {
    ...selectUserConfig(app),
    steps: postprocess,
    units,
    geocode,
    correction,
    metadata: getSavedMetadata(app),
  };
}

function notifyImport(
  app: AppStore,
  title: string,
  notes: readonly string[],
  reverts: readonly (() => void)[],
): void {
  const action = { label: 'Undo', run: () => reverts.forEach((revert) => revert()) };
  app.notify({
    level: notes.length > 0 ? 'warning' : 'info',
    title,
    message: notes.join('\n'),
    action,
  });
}

/** Applies a parameters file as one undo step. */
export function applySettings(app: AppStore, fileName: string, settings: Settings): void {
  const {
    params,
    points,
    mask,
    terrain,
    prior,
    steps = NO_POSTPROCESSING,
    units = EMPTY_PAIR.units,
  } = settings;
  const gross = toUserSource(settings.gross);
  const revert = editProject(app, {
    params,
    gross,
    points,
    mask,
    terrain,
    prior,
    postprocess: steps,
    units,
    geocode: settings.geocode,
    correction: settings.correction,
  });
  const imported = importMetadata(app, {}, settings.metadata);
  notifyImport(app, `Loaded ${fileName}`, imported.notes, [revert, imported.revert]);
}

/** Applies the parameters and gross source of a command line as one undo step. Points are kept. */
export function applyCommandLine(app: AppStore, text: string): void {
  const { params, gross, terrain, metadata, notes } = parseCommandLine(text);
  const revert = editProject(app, { params, gross, ...(terrain && { terrain }) });
  const imported = importMetadata(app, metadata);
  notifyImport(
    app,
    'Parameters set from the command',
    [...notes, ...imported.notes],
    [revert, imported.revert],
  );
}

/** A warning if the pair's complex samples are not band-limited. The preview reports read errors. */
export const aliasingQuery = defineQuery({
  selectInput(app) {
    const pair = selectPairHandle(app);
    return pair && { pair, method: selectParams(app).method, mask: selectPair(app).mask };
  },
  run: (app, input, signal) => app.workers.callEngine('checkAliasing', input, { signal }),
});
