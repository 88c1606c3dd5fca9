import Papa from 'papaparse';
import { expect, it } from 'vitest';
import { createExportFiles } from '../../src/app/features/export/export-files';
import { createStatusTable } from '../../src/app/features/export/report/report-tables';
import { setPostprocess, waitForProcessedRun } from '../../src/app/features/quality/postprocessing';
import { requestRun } from '../../src/app/features/runs/run-plan';
import { selectRuns } from '../../src/app/features/runs/runs';
import { setParams, updatePair } from '../../src/app/store/project';
import { pair, type AxisPair } from '../../src/core/axes';
import { createFakeApp, openFakePair } from '../support/fake-app';

async function createAppWithRun(getOffset: (centre: AxisPair) => AxisPair) {
  const app = createFakeApp({ getOffset });
  await openFakePair(app, 'a.slc', 'b.slc');
  await requestRun(app);
  return app;
}

it('exports a run and a difference under different names', async () => {
  let offset = pair(1, 2);
  const app = await createAppWithRun(() => offset);
  offset = pair(1.5, 1.75);
  await requestRun(app);
  updatePair(app, { comparedRunId: selectRuns(app)[0].id });
  for (const [isDifference, expectedName, expectedOffset] of [
    [false, 'offset.csv', [1.5, 1.75]],
    [true, 'difference.csv', [0.5, -0.25]],
  ] as const) {
    const [file] = await createExportFiles(app, 'csv', { isDifference });
    const [header, row] = Papa.parse<string[]>(await file.text()).data;
    expect(file.name).toBe(expectedName);
    expect(row.filter((_, column) => header[column].includes('offset')).map(Number)).toEqual(
      expectedOffset,
    );
  }
});

it('counts a filled window once in the report', async () => {
  let windowIndex = 0;
  const app = await createAppWithRun(() => pair(windowIndex++ % 11 === 0 ? 9 : 1));
  setPostprocess(app, { maxMedianResidual: 2, fillGaps: 3 });
  const { rows } = createStatusTable((await waitForProcessedRun(app))!);
  expect(rows.map(([name]) => name)).toContain('filled');
  expect(rows.reduce((sum, row) => sum + Number.parseFloat(row[2]), 0)).toBeCloseTo(100, 0);
});

it('starts no run while the plan is invalid', async () => {
  const app = await createAppWithRun(() => pair(1));
  setParams(app, { start: pair(5000) });
  const request = requestRun(app);
  expect(app.tasks.getState().activeRun).toBeUndefined();
  await request;
  expect(app.tasks.getState().runFailure).toBeUndefined();
});
