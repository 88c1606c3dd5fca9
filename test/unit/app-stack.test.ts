import { expect, it, vi } from 'vitest';
import { enqueueOpening, type DiscoveredImage } from '../../src/app/features/images/images';
import { requestRun, selectRunPlan } from '../../src/app/features/runs/run-plan';
import { cancelRun, selectShownRun } from '../../src/app/features/runs/runs';
import { openStack, selectStackPair } from '../../src/app/features/stack/open-stack';
import {
  selectStackRuns,
  selectStackSettings,
  selectStackView,
  setDateIncluded,
  setPairIncluded,
  stackRunQuery,
} from '../../src/app/features/stack/stack';
import {
  createStackFiles,
  selectTimeSeries,
  stackQuery,
} from '../../src/app/features/stack/time-series';
import { addPin } from '../../src/app/features/tuning/pins';
import {
  openProjectFile,
  restoreSession,
  writeProjectFile,
} from '../../src/app/persistence/restore';
import type { AppStore } from '../../src/app/store/app-store';
import {
  redoEdit,
  selectPairId,
  selectProject,
  setParams,
  undoEdit,
} from '../../src/app/store/project';
import { waitForQuery } from '../../src/app/store/query';
import { pair } from '../../src/core/axes';
import { createFakeApp, createSource, FakeDatabase } from '../support/fake-app';

const DATES = ['2024-01-01', '2024-01-02', '2024-01-04', '2024-01-05', '2024-01-08'];

function openDates(app: AppStore, dates = DATES, lastModified = 0) {
  const images = dates.map(
    (date) => createSource(`${date}.slc`, lastModified, date) as DiscoveredImage,
  );
  return enqueueOpening(app, async () => expect(await openStack(app, images)).toBe(true));
}

const listPairs = (app: AppStore) =>
  selectStackView(app)!
    .pairs.filter(({ isIncluded }) => isIncluded)
    .map(({ reference, secondary }) => `${reference}${secondary}`);

async function readRangeShifts(app: AppStore) {
  await waitForQuery(app, stackQuery);
  return selectTimeSeries(app)?.dates.map(
    ({ misregistration }) => Math.round(misregistration.range) + 0,
  );
}

it('undoes and redoes the edits of the network, whichever pair is selected', async () => {
  const app = createFakeApp();
  await openDates(app);
  const proposed = listPairs(app);
  const { images, pairs } = selectStackView(app)!;
  setPairIncluded(app, pairs[0].id, false);
  setDateIncluded(app, images[2].id, false);
  expect(listPairs(app)).toEqual(['03', '13', '04', '14', '34']);
  await selectStackPair(app, { reference: 1, secondary: 3 });
  undoEdit(app);
  undoEdit(app);
  expect(listPairs(app)).toEqual(proposed);
  redoEdit(app);
  expect(listPairs(app)).toEqual(proposed.slice(1));
});

it('keeps its settings when another pair is selected', async () => {
  const app = createFakeApp();
  await openDates(app);
  await selectStackPair(app, { reference: 1, secondary: 3 });
  addPin(app, pair(111, 222));
  await selectStackPair(app, { reference: 0, secondary: 1 });
  expect(selectStackSettings(app).pins.at(-1)?.centre).toEqual(pair(111, 222));
});

it('resumes a cancelled run, and measures only the pairs of an added date', async () => {
  const app = createFakeApp();
  await openDates(app, DATES.slice(0, 4));
  const unsubscribe = app.project.subscribe(
    ({ project }) => project.runs.length === 2 && cancelRun(app),
  );
  await requestRun(app);
  unsubscribe();
  expect(selectRunPlan(app)).toMatchObject({ isResumed: true, memory: '2 measured, 4 to run' });
  expect(await readRangeShifts(app)).toEqual([0, 2, 6, NaN]);
  await requestRun(app);
  const { runs } = selectProject(app);

  await openDates(app);
  expect(selectRunPlan(app).memory).toBe('6 measured, 3 to run');
  await requestRun(app);
  expect(selectProject(app).runs.slice(0, 6)).toEqual(runs);
  expect(await readRangeShifts(app)).toEqual([0, 2, 6, 8, 14]);

  await openDates(app, DATES.slice(0, 3));
  expect(selectRunPlan(app).memory).toBe('9 measured, 0 to run');

  await waitForQuery(app, stackRunQuery);
  expect(selectShownRun(app)?.field.results.range[0]).toBeCloseTo(2, 0);
  expect(selectProject(app).runs.filter(({ field }) => field.results.range.length)).toEqual([]);

  setParams(app, { window: pair(48) });
  expect(selectStackRuns(app).isStale).toBe(true);
  expect(selectRunPlan(app).memory).toBe('0 measured, 9 to run');
});

it('is restored whole from storage and from a project file, also for copies of its files', async () => {
  const database = new FakeDatabase();
  const app = createFakeApp({ database });
  await openDates(app);
  setDateIncluded(app, selectStackView(app)!.images[3].id, false);
  await requestRun(app);
  await app.storage.forgetOtherPairs();
  await vi.waitUntil(() => app.tasks.getState().storageStatus === 'saved', 60_000);

  const reloaded = createFakeApp({ database });
  await restoreSession(reloaded, selectPairId(app));
  const other = createFakeApp();
  await openProjectFile(other, new File([await writeProjectFile(app, '')], 'stack.driftscope'));
  for (const restored of [reloaded, other]) {
    expect(listPairs(restored)).toEqual(listPairs(app));
    expect(await readRangeShifts(restored)).toEqual([0, 2, 6, 14]);
  }
  expect((await createStackFiles(other)).map(({ name }) => name)).toContain(
    'displacement_20240108.tif',
  );

  await openDates(other, DATES, 1);
  expect(selectRunPlan(other).memory).toBe('0 measured, 9 to run');
  other.tasks.getState().notices.at(-1)?.action?.run();
  await other.tasks.getState().opening.queue;
  expect(selectRunPlan(other).memory).toBe('6 measured, 0 to run');
});
