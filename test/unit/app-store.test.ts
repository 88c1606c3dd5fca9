import { describe, expect, it } from 'vitest';
import { readFixtureText } from '../support/v1-fixtures';
import { createFakeApp, FakeDatabase, openFakePair } from '../support/fake-app';
import type { AppStore } from '../../src/app/store/app-store';
import type { PolygonRole } from '../../src/model/postprocess-options';
import type { RunRecord } from '../../src/model/run-record';
import type { WindowGrid } from '../../src/model/window-grid';
import { addDrawnPolygon, selectPolygons } from '../../src/app/features/quality/mask-polygons';
import { addPin, setTuning } from '../../src/app/features/tuning/pins';
import {
  applyCommandLine,
  bulkShiftQuery,
  selectRunConfig,
  setGrossSource,
} from '../../src/app/features/setup/run-config';
import {
  canCompareRuns,
  canShowRun,
  restoreRunConfig,
  selectRuns,
  selectShownRun,
  selectStaleness,
  showRun,
  startRun,
  deleteRun,
} from '../../src/app/features/runs/runs';
import {
  clearPostprocess,
  postprocessQuery,
  selectDisplayedFields,
  selectPostprocess,
  setPostprocess,
  waitForProcessedRun,
} from '../../src/app/features/quality/postprocessing';
import { computeIntervalDays } from '../../src/geometry/units';
import {
  confirmCopies,
  openProjectFile,
  restoreSession,
  writeProjectFile,
} from '../../src/app/persistence/restore';
import {
  conversionQuery,
  selectConversion,
  setUnits,
} from '../../src/app/features/units/conversion';
import { createIsceFiles } from '../../src/io/writers/isce-files';
import {
  defineQuery,
  isPending,
  selectResult,
  startQuery,
  waitForQuery,
} from '../../src/app/store/query';
import {
  editProject,
  redoEdit,
  selectCanRedo,
  selectCanUndo,
  selectHasPair,
  selectPair,
  selectPairId,
  selectParams,
  setParams,
  undoEdit,
  selectReferenceHandle,
  updatePair,
} from '../../src/app/store/project';
import { importResults } from '../../src/app/features/runs/import-results';
import { pair } from '../../src/core/axes';
import { readProject } from '../../src/io/storage/project-file';
import {
  selectProfileView,
  setProfileLine,
  updateProfile,
  writeProfileCsv,
} from '../../src/app/features/quality/profile';
import { selectSuggestion, suggestionQuery } from '../../src/app/features/tuning/experiments';
import {
  noDataQuery,
  overrideImageMetadata,
  overrideInfo,
} from '../../src/app/features/images/metadata';

const OPTIONS = { interval: 5, timeout: 20_000 };
const listPolygonNames = (app: AppStore) => selectPolygons(app).map(({ name }) => name);
const listRunNames = (app: AppStore) => selectRuns(app).map(({ name }) => name);
const getNoticeAction = (app: AppStore) => app.tasks.getState().notices.at(-1)!.action!.run;
const POINTS = [{ name: 'P', centre: pair(300, 400) }];

function drawPolygon(app: AppStore, role: PolygonRole, size = 500): void {
  addDrawnPolygon(app, role, [pair(0), pair(0, size), pair(size)]);
}

async function waitUntilIdle(app: AppStore): Promise<void> {
  for (const query of [bulkShiftQuery, postprocessQuery, conversionQuery])
    await waitForQuery(app, query);
  await expect.poll(() => app.tasks.getState().storageStatus, OPTIONS).not.toBe('saving');
}

/** An app with the pair (a, b) open and run once. */
async function createAppWithRun(options?: Parameters<typeof createFakeApp>[0]): Promise<AppStore> {
  const app = createFakeApp(options);
  await openFakePair(app, 'a', 'b');
  await startRun(app);
  await waitUntilIdle(app);
  return app;
}

async function reloadTab(app: AppStore, database: FakeDatabase): Promise<AppStore> {
  await waitUntilIdle(app);
  const reloaded = createFakeApp({ database });
  await restoreSession(reloaded, selectPairId(app));
  await waitUntilIdle(reloaded);
  return reloaded;
}

async function saveProjectFile(app: AppStore): Promise<File> {
  return new File([await writeProjectFile(app, '')], 'saved.driftscope');
}

/** The ISCE files of a run on (a, b) that was filtered with `minSnr` 7. */
async function exportResults() {
  const app = await createAppWithRun();
  setPostprocess(app, { minSnr: 7 });
  const { run, steps, processed } = (await waitForProcessedRun(app))!;
  const files = createIsceFiles(run.record as RunRecord<WindowGrid>, 'offset', {
    steps,
    processed,
  });
  return files.map(({ name, bytes }) => ({ path: name, file: new File([bytes], name) }));
}

describe('undo', () => {
  it('reverts and repeats edits of parameters, gross source, points, pins, polygons and the profile', async () => {
    const app = await createAppWithRun();
    const getSnapshot = () => [selectParams(app), selectPair(app)];
    const edits = [
      () => setParams(app, { window: pair(32) }),
      () => setGrossSource(app, { kind: 'auto' }),
      () => editProject(app, { points: POINTS }),
      () => addPin(app, pair(100)),
      () => drawPolygon(app, 'stable'),
      () => setProfileLine(app, pair(0), pair(900)),
    ];
    const snapshots = [getSnapshot(), ...edits.map((edit) => (edit(), getSnapshot()))];
    for (const expected of snapshots.toReversed().slice(1)) {
      expect(getSnapshot()).not.toEqual(expected);
      undoEdit(app);
      expect(getSnapshot()).toEqual(expected);
    }
    expect(selectCanUndo(app)).toBe(false);
    while (selectCanRedo(app)) redoEdit(app);
    expect(getSnapshot()).toEqual(snapshots.at(-1));
  });

  it('treats a drag as one step, and an invalid or unchanged value as none', () => {
    const app = createFakeApp();
    expect(() => setParams(app, { window: pair(2) })).toThrow(/Window in azimuth/);
    setParams(app, { window: { range: 64, azimuth: 64 } });
    expect(selectCanUndo(app)).toBe(false);
    setParams(app, { window: pair(50) });
    setParams(app, { window: pair(40) }, { amend: true });
    undoEdit(app);
    expect(selectParams(app).window).toEqual(pair(64));
    redoEdit(app);
    expect(selectParams(app).window).toEqual(pair(40));
  });

  it('never changes a pair that is not selected', async () => {
    const app = await createAppWithRun();
    drawPolygon(app, 'stable');
    await openFakePair(app, 'c', 'd');
    undoEdit(app);
    await openFakePair(app, 'a', 'b');
    expect(listPolygonNames(app)).toEqual(['Stable 1']);
  });
});

describe('pairs', () => {
  it('keep their own polygons, also when a notice of another pair is acted on', async () => {
    const app = await createAppWithRun();
    drawPolygon(app, 'stable');
    await openFakePair(app, 'c', 'd');
    expect(listPolygonNames(app)).toEqual([]);
    drawPolygon(app, 'moving', 300);
    clearPostprocess(app);
    await openFakePair(app, 'a', 'b');
    getNoticeAction(app)();
    expect(listPolygonNames(app)).toEqual(['Stable 1']);
    await openFakePair(app, 'c', 'd');
    expect(listPolygonNames(app)).toEqual(['Moving 1']);
  });

  it('inherit positions from a pair with the same reference, but no gross offsets', async () => {
    const app = await createAppWithRun();
    editProject(app, {
      points: POINTS,
      gross: { kind: 'file', name: 'g', offsets: Int32Array.of(1, 2) },
    });
    await openFakePair(app, 'a', 'c');
    expect(selectRunConfig(app)).toMatchObject({ points: POINTS, gross: undefined });
    expect(selectShownRun(app)).toBeUndefined();
  });

  it('are forgotten with their polygons and runs', async () => {
    const database = new FakeDatabase();
    const app = await createAppWithRun({ database });
    drawPolygon(app, 'stable');
    await openFakePair(app, 'c', 'd');
    await app.storage.forgetOtherPairs();
    await waitUntilIdle(app);
    expect([...database.records.keys()].join()).not.toContain('a,0');
    await openFakePair(app, 'a', 'b');
    expect([listPolygonNames(app), listRunNames(app)]).toEqual([[], []]);
  });

  it.each([
    ['the same reference and interval', 'a', '2024-01-13T05:30:00Z', true],
    ['the same reference and twice the interval', 'a', '2024-01-25', false],
    ['another reference of the same size', 'd', '2024-01-13', false],
  ])('with %s: whether their runs can be compared', async (_, reference, date, expected) => {
    const app = await createAppWithRun();
    overrideInfo(app, 'reference', { date: '2024-01-01' });
    overrideInfo(app, 'secondary', { date: '2024-01-13' });
    await openFakePair(app, reference, 'c');
    overrideInfo(app, 'secondary', { date });
    await startRun(app);
    const [first, second] = selectRuns(app);
    expect(canCompareRuns(first, second)).toBe(expected);
  });
});

describe('metadata overrides', () => {
  it('reach the displayed run when they are typed after it, and survive a reload', async () => {
    const database = new FakeDatabase();
    const app = await createAppWithRun({ database });
    overrideInfo(app, 'reference', {
      date: '2024-01-11',
      spacingMetres: pair(10),
      incidenceDegrees: 30,
    });
    overrideInfo(app, 'secondary', { date: '2024-01-01' });
    setUnits(app, { unit: 'm/day', zero: 'motion' });
    for (const each of [app, await reloadTab(app, database)]) {
      // The map takes the sign of its arrows from this interval.
      expect(computeIntervalDays(selectDisplayedFields(each)!.record)).toBe(-10);
      expect(selectConversion(each)!.convertAt(0, pair(1, 2))).toEqual(
        pair(-1, expect.closeTo(-4)),
      );
    }
  });
});

describe('a no-data override', () => {
  it('gives the image a new handle, and leaves the value of an earlier run', async () => {
    const app = await createAppWithRun();
    const { id } = selectReferenceHandle(app)!;
    overrideImageMetadata(app, 'reference', { nodata: -1 });
    await waitForQuery(app, noDataQuery);
    expect(selectReferenceHandle(app)!.id).not.toBe(id);
    await startRun(app);
    expect(selectRuns(app).map(({ record }) => record.reference.noData)).toEqual([undefined, -1]);
  });
});

describe('a profile', () => {
  async function createAppWithProfile(database?: FakeDatabase): Promise<AppStore> {
    const app = await createAppWithRun({
      database,
      getOffset: ({ range }) => pair(range > 500 ? 1.5 : 0, 0),
    });
    setProfileLine(app, pair(500, 0), pair(500, 1000));
    updateProfile(app, {
      component: 'azimuth',
      fitsDiscontinuity: true,
      width: 400,
      at: 500,
      gap: 40,
      span: 400,
    });
    return app;
  }

  it('measures the same step after a spacing is typed', async () => {
    const app = await createAppWithProfile();
    const { step, windows } = selectProfileView(app)!;
    expect(step?.size).toBeCloseTo(1.5);
    overrideInfo(app, 'reference', { spacingMetres: pair(14, 2), incidenceDegrees: 30 });
    await waitUntilIdle(app);
    expect(selectProfileView(app)).toMatchObject({
      windows,
      lengthUnit: 'm',
      swath: { width: expect.closeTo(5600) },
      position: { at: expect.closeTo(2000) },
      step: { size: expect.closeTo(1.5) },
    });
  });

  it('is kept in storage and in a project file, and exported with its settings', async () => {
    const database = new FakeDatabase();
    const app = await createAppWithProfile(database);
    const other = createFakeApp();
    await openProjectFile(other, await saveProjectFile(app));
    await waitUntilIdle(other);
    for (const each of [other, await reloadTab(app, database)]) {
      expect(selectProfileView(each)).toEqual(selectProfileView(app));
    }
    const csv = await new Blob([writeProfileCsv(selectProfileView(app)!)].flat()).text();
    expect(csv).toMatch(/Swath width \(px\).*Fit each side over \(px\)/);
    expect(csv).toContain(',500,0,500,1000,400,500,40,400,1.5,');
  });
});

describe('a pasted command', () => {
  it('keeps the points, and its constant replaces a bulk shift', async () => {
    const app = await createAppWithRun({ bulkShift: pair(40, -30) });
    editProject(app, { points: POINTS });
    expect(selectRunConfig(app).gross).toEqual({ kind: 'bulk', shift: pair(40, -30) });
    applyCommandLine(app, 'cuDenseOffsets.py --aa 5 --rr -5');
    expect(selectRunConfig(app)).toMatchObject({
      params: { grossOffset: pair(5, -5) },
      gross: { kind: 'constant' },
      points: POINTS,
    });
  });
});

describe('a run', () => {
  it('is stale once its bulk shift is rejected, and current after its config is restored', async () => {
    const app = await createAppWithRun({ bulkShift: pair(40, -30) });
    expect(selectStaleness(app)).toBeUndefined();
    setGrossSource(app, { kind: 'constant' });
    expect(selectStaleness(app)).toBe('with other settings');
    restoreRunConfig(app, selectShownRun(app)!);
    expect(selectStaleness(app)).toBeUndefined();
  });

  it.each([{ terrain: { height: 500 } }, { prior: ['velocity.nc'] }])(
    'is stale after the edit %o, which restoring its config reverts',
    async (changes) => {
      const app = await createAppWithRun();
      editProject(app, changes);
      expect(selectStaleness(app)).toBe('with other settings');
      restoreRunConfig(app, selectShownRun(app)!);
      expect(selectStaleness(app)).toBeUndefined();
      expect(selectPair(app)).not.toMatchObject(changes);
    },
  );

  it('is displayed as a difference until the compared run is deleted', async () => {
    const app = await createAppWithRun();
    await startRun(app);
    const [first] = selectRuns(app);
    updatePair(app, { comparedRunId: first.id });
    app.project.setState({ comparisonMode: 'difference' });
    await waitUntilIdle(app);
    expect(selectDisplayedFields(app)).toMatchObject({ name: 'Run 2 − Run 1', azimuth: { 0: 0 } });
    deleteRun(app, first.id);
    expect(selectDisplayedFields(app)).toMatchObject({ name: 'Run 2', azimuth: { 0: 1 } });
  });

  it('is stored by a retry after the quota was exceeded', async () => {
    const database = Object.assign(new FakeDatabase(), { isFull: true });
    const app = await createAppWithRun({ database });
    expect(app.tasks.getState().storageStatus).toBe('failed');
    database.isFull = false;
    getNoticeAction(app)();
    expect(listRunNames(await reloadTab(app, database))).toEqual(['Run 1']);
  });
});

describe('a project file', () => {
  it('keeps polygons that are newer than the file', async () => {
    const app = await createAppWithRun();
    drawPolygon(app, 'stable');
    const file = await saveProjectFile(app);
    drawPolygon(app, 'moving', 300);
    await openProjectFile(app, file);
    expect([listPolygonNames(app), listRunNames(app)]).toEqual([
      ['Stable 1', 'Moving 1'],
      ['Run 1'],
    ]);
  });

  it('lists each run once on copies of its images, also after a reload and a second opening', async () => {
    const file = await saveProjectFile(await createAppWithRun());
    const database = new FakeDatabase();
    const app = createFakeApp({ database });
    await openProjectFile(app, file);
    await openFakePair(app, 'a', 'b', 99);
    expect(selectShownRun(app)).toBeUndefined();
    await confirmCopies(app);
    await openProjectFile(app, file);
    expect(selectHasPair(app)).toBe(true);
    for (const each of [app, await reloadTab(app, database)]) {
      expect([listRunNames(each), selectShownRun(each)?.name]).toEqual([['Run 1'], 'Run 1']);
    }
  });
});

describe('imported results', () => {
  it('apply their recorded steps, and keep polygons and filters for a new tab', async () => {
    const database = new FakeDatabase();
    const app = createFakeApp({ database });
    await importResults(app, await exportResults());
    drawPolygon(app, 'stable');
    await waitUntilIdle(app);
    const newTab = createFakeApp({ database });
    await restoreSession(newTab, undefined);
    showRun(newTab, selectRuns(newTab)[0]);
    expect(selectPostprocess(newTab)).toMatchObject({ minSnr: 7, regions: [{ name: 'Stable 1' }] });
  });

  it('are not shown over, compared with or saved into an unrelated pair, and join their own', async () => {
    const app = createFakeApp();
    await openFakePair(app, 'c', 'd');
    await startRun(app);
    await importResults(app, await exportResults());
    const [own, imported] = selectRuns(app);
    expect(selectShownRun(app)).toBe(own);
    expect([canShowRun(app, imported), canCompareRuns(own, imported)]).toEqual([false, false]);
    expect(selectPostprocess(app)).toEqual({});
    const { document } = await readProject('saved', await saveProjectFile(app));
    expect(document.runs.map(({ id }) => id)).toEqual([own.id]);

    await openFakePair(app, 'a', 'b');
    expect([selectShownRun(app)?.id, selectPostprocess(app).minSnr]).toEqual([imported.id, 7]);
  });
});

describe('a suggestion', () => {
  it('is shown only while the parameters have its values', async () => {
    const app = await createAppWithRun();
    setTuning(app, { suggestionRequest: { id: '1' } });
    await waitForQuery(app, suggestionQuery);
    expect(selectSuggestion(app)?.params.window).toEqual(selectParams(app).window);
    undoEdit(app);
    expect(selectSuggestion(app)).toBeUndefined();
  });
});

describe('a query', () => {
  it('runs one call at a time, skips intermediate inputs, and hides a result of another scope', async () => {
    const app = createFakeApp();
    const calls: { size: number; finish: () => void }[] = [];
    const query = defineQuery({
      selectInput: () => ({
        size: selectParams(app).window.range,
        method: selectParams(app).method,
      }),
      getScope: ({ method }) => method,
      run: (_app, { size }) =>
        new Promise<number>((resolve) => calls.push({ size, finish: () => resolve(size) })),
    });
    startQuery(app, query);
    for (const size of [10, 20, 30]) setParams(app, { window: pair(size) });
    calls[0].finish();
    await expect.poll(() => calls.map(({ size }) => size), OPTIONS).toEqual([64, 30]);
    calls[1].finish();
    await waitForQuery(app, query);
    setParams(app, { window: pair(40) });
    expect([selectResult(app, query)?.output, isPending(app, query)]).toEqual([30, true]);
    setParams(app, { method: 'coherent' });
    expect(selectResult(app, query)).toBeUndefined();
  });
});

describe('browser storage of version 1', () => {
  it('restores runs and overrides, also if one image was opened before the other', async () => {
    const database = new FakeDatabase();
    const { records } = JSON.parse(readFixtureText('browser/storage.json')).databases[0].stores[0];
    for (const { key, value, blobBase64 } of records) {
      await database.setMany([
        [key, blobBase64 ? new Blob([Buffer.from(blobBase64, 'base64')]) : value],
      ]);
    }
    const lastModified = 1_700_000_000_000;
    const pairId = (await database.get('last pair')) as string;
    const [reference, secondary] = pairId.replaceAll(`,${lastModified}`, '').split('\n');
    const app = createFakeApp({ database });
    await openFakePair(app, reference, 'other', lastModified);
    await openFakePair(app, reference, secondary, lastModified);
    for (const each of [app, await reloadTab(app, database)]) {
      expect(listRunNames(each)).toEqual(['Run 1', 'Run 2', 'Run 3']);
      expect(selectShownRun(each)?.record.reference.spacingMetres).toEqual(pair(14, 2.3));
    }
  });
});
