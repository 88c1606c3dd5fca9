import { isAbort } from '../../../core/errors';
import type { AppStore } from '../../store/app-store';
import { selectPairHandle, selectPairId, updatePair } from '../../store/project';
import { withActiveRun } from '../runs/active-run';
import { selectShownRun, updateRun } from '../runs/runs';

/** The check correlates again, so it needs the shown run's images and an idle engine. */
export function selectCanCheckBackward(app: AppStore): boolean {
  const run = selectShownRun(app);
  const isIdle = !app.tasks.getState().activeRun;
  return (
    isIdle && run?.status === 'done' && run.pairId === selectPairId(app) && !!selectPairHandle(app)
  );
}

/** Adds the band `disagreement` to the shown run. Returns false if it was cancelled or failed. */
export async function startBackwardCheck(app: AppStore): Promise<boolean> {
  const [run, pair] = [selectShownRun(app), selectPairHandle(app)];
  if (!run || !pair || !selectCanCheckBackward(app)) return false;
  const { params, layout, gross, geometric, results } = run.record;
  try {
    const forward = {
      params,
      layout,
      gross,
      geometric,
      config: { mask: run.config.mask },
      results: { azimuth: results.azimuth, range: results.range },
    };
    const disagreement = await withActiveRun(app, (options) =>
      app.workers.callEngine('checkBackward', { pair, forward }, options),
    );
    // The stored arrays of a run id never change, so the checked run gets a new one.
    const id = crypto.randomUUID();
    updateRun(app, run.id, { id, field: { ...run.field, results: { ...results, disagreement } } });
    updatePair(app, { shownRunId: id });
    return true;
  } catch (error) {
    if (!isAbort(error)) app.reportError('The backward check failed', error);
    return false;
  }
}
