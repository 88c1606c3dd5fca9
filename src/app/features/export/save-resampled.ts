import { isAbort } from '../../../core/errors';
import { formatCompactDate } from '../../../model/acquisition-time';
import type { AppStore } from '../../store/app-store';
import { selectComplexPair, selectCorrection } from '../layers/interferogram';
import { withActiveRun } from '../runs/active-run';
import { pickNewDirectory } from './export-files';

/** Streams the resampled secondary into a new directory. It shows progress and is cancelled as a run is. */
export async function saveResampled(app: AppStore): Promise<void> {
  const [pair, { name, getOffsets }] = [selectComplexPair(app), selectCorrection(app)];
  if (!pair) return;
  const directory = await pickNewDirectory('resampled');
  const { date } = pair.secondary.info;
  const fileName = `${date ? formatCompactDate(date) : 'secondary'}.slc`;
  try {
    const assumption = await withActiveRun(app, async (options) => {
      const correction = { name, offsets: await getOffsets() };
      return app.workers.callEngine(
        'writeResampled',
        { pair, correction, directory, fileName },
        options,
      );
    });
    app.notify({
      level: 'info',
      title: `Saved ${fileName} in ${directory.name}`,
      message: assumption,
    });
  } catch (error) {
    if (!isAbort(error)) throw error;
  }
}
