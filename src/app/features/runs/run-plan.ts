import { computeArea } from '../../../core/axes';
import { getErrorMessage } from '../../../core/errors';
import { formatBytes, formatCount } from '../../../core/format';
import { listAdaptationBands, RESULT_BANDS } from '../../../model/offset-field';
import type { MethodName } from '../../../model/parameter-table';
import { getSize, type RasterInfo } from '../../../model/raster';
import { planLayout } from '../../../model/run-config';
import { getBytesPerSample } from '../../../model/sample-type';
import { windowCount } from '../../../model/window-grid';
import { createSelector, type AppStore } from '../../store/app-store';
import { showTab, useLayout } from '../../store/layout';
import { selectPairHandle } from '../../store/project';
import { selectUserConfig } from '../setup/run-config';
import { runStack, selectStackPlan } from '../stack/run-stack';
import { selectShownRun, startRun, type RunPlan } from './runs';

const countResultBytes = (method: MethodName) =>
  (RESULT_BANDS.length + listAdaptationBands(method).length) * Float32Array.BYTES_PER_ELEMENT + 2;

const estimateBytes = (info: RasterInfo) =>
  computeArea(getSize(info)) * getBytesPerSample(info.sampleType);

const selectPairPlan = createSelector(
  (app) => [selectPairHandle(app), selectUserConfig(app)],
  (pair, config): RunPlan => {
    if (!pair) return { memory: 'Open two images to begin' };
    try {
      const count = windowCount(planLayout(config, pair.reference.info));
      const imageBytes = estimateBytes(pair.reference.info) + estimateBytes(pair.secondary.info);
      return {
        canRun: true,
        windows: `${formatCount(count)} ${count === 1 ? 'window' : 'windows'}`,
        memory: `${formatBytes(imageBytes)} images, ${formatBytes(count * countResultBytes(config.params.method))} results`,
      };
    } catch (error) {
      return { error: getErrorMessage(error) };
    }
  },
);

/** That of the stack while its files are open, otherwise that of the selected pair. */
export const selectRunPlan = (app: AppStore) => selectStackPlan(app) ?? selectPairPlan(app);

/** The action of the Run button and of its shortcut. The first run of a pair opens the Layers tab. */
export async function requestRun(app: AppStore): Promise<void> {
  if (!selectRunPlan(app).canRun) return;
  if (selectStackPlan(app)) return runStack(app);
  if (!selectShownRun(app) && useLayout.getState().tab === 'setup') showTab('layers');
  await startRun(app);
}
