// The correction of the shown run, and the interferogram of the view while one of its layers is visible.
import { pair as createAxisPair } from '../../../core/axes';
import { isRawPair, isUndecidedPair } from '../../../geometry/alignment';
import { DEFAULT_CORRECTION, NO_CORRECTION, type CorrectionName } from '../../../model/correction';
import type { OffsetGrid } from '../../../model/offset-grid';
import { getBounds } from '../../../model/raster';
import { SAMPLE_TYPES } from '../../../model/sample-type';
import { areTerrainsEqual } from '../../../model/terrain';
import type { InterferogramView } from '../../../pipeline/coregistration/view-interferogram';
import { planInterferogramView } from '../../../pipeline/coregistration/view-plan';
import { createSelector, type AppStore } from '../../store/app-store';
import { isInterferogramLayer } from '../../store/layers';
import { measureUntilPaint } from '../../store/performance-marks';
import { selectPair, selectPairHandle, selectPairId } from '../../store/project';
import { getLastResult, isSameInput, type Query } from '../../store/query';
import { selectPostprocess } from '../quality/postprocessing';
import { selectShownRun } from '../runs/runs';

export const CORRECTION_LABELS: Record<CorrectionName, string> = {
  dense: 'Dense field',
  polynomial: 'Polynomial',
  geometry: 'Geometry alone',
};

export function selectComplexPair(app: AppStore) {
  const pair = selectPairHandle(app);
  const images = pair ? [pair.reference, pair.secondary] : [];
  return images.every(({ info }) => SAMPLE_TYPES[info.sampleType].isComplex) ? pair : undefined;
}

/** The shown run, if it is finished and its offsets fit the open images and their terrain. */
export function selectCorrectingRun(app: AppStore) {
  const run = selectShownRun(app);
  if (run?.status !== 'done' || run.pairId !== selectPairId(app)) return undefined;
  const [before, now] = [run.record.terrain, selectPairHandle(app)?.terrain?.choice];
  const mayBeRaw = isRawPair(run.record) || isUndecidedPair(run.record);
  return mayBeRaw && !areTerrainsEqual(before, now) ? undefined : run;
}

export function selectCorrectionName(app: AppStore): CorrectionName {
  return selectCorrectingRun(app) ? (selectPair(app).correction ?? DEFAULT_CORRECTION) : 'geometry';
}

/** Its offsets are computed on first use, and kept. */
export const selectCorrection = createSelector(
  (app) => [
    app.workers,
    selectCorrectingRun(app)?.record,
    selectCorrectionName(app),
    selectPostprocess(app),
  ],
  (workers, record, name, steps) => {
    let offsets: Promise<OffsetGrid> | undefined;
    const computeOffsets = async () => {
      if (!record) return NO_CORRECTION;
      const { layout, results, reference } = record;
      return workers.callAnalysis('computeCorrection', {
        run: { layout, results, reference },
        name,
        steps,
      });
    };
    return { name, getOffsets: () => (offsets ??= computeOffsets()) };
  },
);

function selectView(app: AppStore) {
  const { visible, pixelSize } = app.view.getState();
  const pair = app.layers.getState().visible.some(isInterferogramLayer) && selectComplexPair(app);
  if (!pair || !visible || !pixelSize) return undefined;
  const { area, step } = planInterferogramView(getBounds(pair.reference.info), visible, pixelSize);
  const { engineEpoch } = app.tasks.getState();
  // Spread, since inputs are compared shallowly.
  return { pair, correction: selectCorrection(app), engineEpoch, ...area, ...step };
}

type Input = NonNullable<ReturnType<typeof selectView>> & { readonly allowsDraft: boolean };
type Output = InterferogramView & { readonly afterLabel: string };

export const interferogramQuery: Query<Input, Output> = {
  errorTitle: 'Could not form the interferogram',
  selectInput(app) {
    const view = selectView(app);
    if (!view) return undefined;
    const last = getLastResult(app, interferogramQuery);
    // A draft of this view changes the input, so that the finer cells follow it.
    const hasDraft =
      (last?.output?.isDraft === true || last?.input.allowsDraft === false) &&
      isSameInput(last.input, { ...view, allowsDraft: last.input.allowsDraft });
    return { ...view, allowsDraft: !hasDraft };
  },
  getScope: ({ pair }) => pair,
  async run(app, { pair, correction, allowsDraft, ...cells }, signal) {
    const { row, column, height, width, azimuth, range } = cells;
    const area = { row, column, height, width };
    const view = { area, step: createAxisPair(azimuth, range), allowsDraft };
    const start = performance.now();
    const offsets = await correction.getOffsets();
    const planes = await app.workers.callEngine(
      'computeInterferogram',
      { pair, offsets, view },
      { signal },
    );
    if (allowsDraft) measureUntilPaint('interferogram', start);
    if (!planes.isDraft) measureUntilPaint('interferogram-final', start);
    return { ...planes, afterLabel: `After: ${CORRECTION_LABELS[correction.name].toLowerCase()}` };
  },
};
