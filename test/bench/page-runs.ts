import { link, mkdtemp } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { MethodName } from '../../src/model/parameter-table';
import { windowCount } from '../../src/model/window-grid';
import type { AppPage } from '../support/app-page';
import { measureBareCopy } from './bare-copy';
import { checkOffsets } from './check';
import type { CaseData } from './data';
import { openFiles, measureRunSeconds, setCase, withPage } from './page';
import { measureBestTime, RESIDENT_BUDGET_BYTES, type BenchContext, type Timing } from './timing';

/** Lets the map's tiles and the storing of the last run finish, as a user's pause would. */
const PAUSE_MS = 500;

async function verifyTiming(app: AppPage, data: CaseData, method: MethodName) {
  const rmsErrorPx = checkOffsets(data, method, await app.exportOffsets());
  return {
    name: data.benchCase.name,
    method,
    host: 'chromium',
    windows: windowCount(data.grid),
    rmsErrorPx,
  } as const;
}

/** The page would recognise the files of the last run, and find them on the GPU. */
async function linkUnderNewNames({ reference, secondary }: CaseData) {
  const directory = await mkdtemp(join(dirname(reference), 'links-'));
  const renamed = async (path: string) => {
    const other = join(directory, `${basename(directory)}-${basename(path)}`);
    await Promise.all(['', '.xml'].map((ending) => link(path + ending, other + ending)));
    return other;
  };
  return { reference: await renamed(reference), secondary: await renamed(secondary) };
}

export function timePageResident(
  benchContext: BenchContext,
  data: CaseData,
  method: MethodName,
  repeats: number,
): Promise<Timing> {
  return withPage(benchContext, { budgetBytes: RESIDENT_BUDGET_BYTES }, async (app) => {
    await openFiles(app, data);
    await setCase(app, data, method);
    const times = await measureBestTime(repeats, () =>
      app.page.waitForTimeout(PAUSE_MS).then(() => measureRunSeconds(app)),
    );
    return { ...(await verifyTiming(app, data, method)), mode: 'resident', ...times };
  });
}

export function timePageFromFiles(
  benchContext: BenchContext,
  data: CaseData,
  method: MethodName,
  repeats: number,
): Promise<Timing> {
  return withPage(benchContext, { startsUnloaded: true }, async (app) => {
    const times = await measureBestTime(repeats, async () => {
      await openFiles(app, await linkUnderNewNames(data));
      await setCase(app, data, method);
      await app.page.waitForTimeout(PAUSE_MS);
      return measureRunSeconds(app);
    });
    const timing = await verifyTiming(app, data, method);
    const bareCopy = await measureBareCopy(app.page, [data.reference, data.secondary]);
    return { ...timing, mode: 'from files', ...times, bareCopySeconds: bareCopy };
  });
}
