import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { pair } from '../../src/core/axes';
import { formatCount } from '../../src/core/format';
import { windowCount } from '../../src/model/window-grid';
import type { AppPage } from '../support/app-page';
import type { BenchCase } from './cases';
import { checkOffsets, readOffsets } from './check';
import { prepareCase, type CaseData } from './data';
import { openFiles, measureRunSeconds, setCase, withPage } from './page';
import { measureSeconds, type Measurement, type BenchContext } from './timing';
import { createRandom } from '../../src/core/random';

/** A million windows on 4.3 GB, at sizes that no workload has. */
const CASE: BenchCase = {
  name: 'features',
  lines: 16384,
  window: pair(48),
  search: pair(12),
  skip: pair(16),
  isAperiodic: true,
};
const SMALL_SCALE = 0.1;
const POINTS = 2000;

type Report = (name: string, seconds: number) => void;

/** A disc of 1,000 vertices in the middle of the scene. */
async function writeMask(directory: string, { size }: CaseData): Promise<string> {
  const ring = Array.from({ length: 1001 }, (_, vertex) => {
    const angle = (2 * Math.PI * (vertex % 1000)) / 1000;
    return [size.range * (0.5 + Math.cos(angle) / 4), size.azimuth * (0.5 + Math.sin(angle) / 4)];
  });
  const path = join(directory, 'mask.geojson');
  await writeFile(path, JSON.stringify({ type: 'Polygon', coordinates: [ring] }));
  return path;
}

async function measureCli({ app, directory }: BenchContext, data: CaseData, report: Report) {
  const [points, steps] = [join(directory, 'points.csv'), join(directory, 'steps.json')];
  const random = createRandom(1);
  const drawCoordinate = () => Math.floor(random() * data.size.range);
  const rows = Array.from({ length: POINTS }, () => `${drawCoordinate()},${drawCoordinate()}`);
  await writeFile(points, ['row,column', ...rows].join('\n'));
  const filters = { minSnr: 5, maxMedianResidual: 2, smoothing: 3, fillGaps: 4 };
  await writeFile(
    steps,
    JSON.stringify({ format: 'driftscope-params', version: 1, params: {}, steps: filters }),
  );
  const features = {
    'ISCE files': ['--op', `${data.outputPrefix}-first`],
    GeoTIFF: ['--format', 'geotiff'],
    CSV: ['--format', 'csv'],
    'automatic gross offsets': ['--gross', 'auto', '--op', `${data.outputPrefix}-auto`],
    'following a result': ['--gross-result', `${data.outputPrefix}-first.bip`],
    'filters, smoothing and gap filling': ['--params', steps],
    'a mask': ['--mask', await writeMask(directory, data)],
    'the backward check': ['--backward-check'],
    [`${POINTS} points`]: ['--points', points],
  };
  const program = [join(app, 'node/driftscope.cjs'), 'run', ...data.flags, '--redo'];
  for (const [name, flags] of Object.entries(features)) {
    const words = [...program, '--op', data.outputPrefix, ...flags];
    report(
      `driftscope run, ${name}`,
      await measureSeconds(() => promisify(execFile)(process.execPath, words)),
    );
  }
  for (const name of ['first', 'auto'])
    checkOffsets(data, 'precise', await readOffsets(`${data.outputPrefix}-${name}.bip`));
}

async function measureExportSeconds(app: AppPage, menu: string, entry: string): Promise<number> {
  await app.button(menu).click();
  const item = app.page.getByRole('menuitem', { name: new RegExp(`^${entry}`) });
  await item.hover();
  return measureSeconds(() => Promise.all([app.page.waitForEvent('download'), item.click()]));
}

/** Reports with each time the longest task of the main thread since the last. Tasks under 50 ms read as 0. */
async function observeLongTasks({ page }: AppPage, report: Report) {
  const durations = await page.evaluateHandle(() => {
    const found: number[] = [];
    new PerformanceObserver((tasks) =>
      found.push(...tasks.getEntries().map(({ duration }) => duration)),
    ).observe({ type: 'longtask' });
    return found;
  });
  return async (name: string, seconds: number) => {
    const longestMs = await durations.evaluate((found) => Math.max(0, ...found.splice(0)));
    report(`page, ${name} (longest task ${longestMs} ms)`, seconds);
  };
}

async function measureWebApp(app: AppPage, data: CaseData, maskPath: string, reportTime: Report) {
  const report = await observeLongTasks(app, reportTime);
  await openFiles(app, data);
  await setCase(app, data, 'adaptive');
  await report('first run', await measureRunSeconds(app));
  for (const entry of ['ISCE files as a zip', 'GeoTIFF', 'CSV', 'PNG', 'HTML report'])
    await report(`${entry}`, await measureExportSeconds(app, 'Export', entry));
  await report('project file', await measureExportSeconds(app, 'Project', 'Save project'));

  await app.showTab('Setup');
  await app.expandSection('Tuning');
  await app.expandSection('Sweep');
  await app.button('Start the sweep').click();
  const table = app.page.getByRole('table', { name: 'Sweep results' });
  await report('sweep', await measureSeconds(() => table.waitFor()));

  await app.expandSection('Region and gross offsets');
  const gross = app.page.getByRole('combobox', { name: 'Search around' });
  for (const label of ['Earlier result', 'Automatic']) {
    await report(`choosing "${label}"`, await measureSeconds(() => gross.selectOption({ label })));
    await report(`run with "${label}"`, await measureRunSeconds(app));
  }
  checkOffsets(data, 'precise', await app.exportOffsets());

  await gross.selectOption('constant');
  const section = await app.expandSection('Mask');
  await section.getByText('Drop a raster').scrollIntoViewIfNeeded();
  await app.drop([maskPath], section.getByText('Drop a raster'));
  await section.getByText('of the reference').waitFor();
  await report('run with a mask', await measureRunSeconds(app));
}

/** Each feature from start to end, through the program and the page, on a small pair and a large one. */
export async function* measureFeatures(benchContext: BenchContext): AsyncGenerator<Measurement> {
  for (const scale of [Math.min(SMALL_SCALE, benchContext.scale / 2), benchContext.scale]) {
    const data = await prepareCase(CASE, benchContext.directory, scale);
    const size = `${formatCount(windowCount(data.grid))} windows`;
    const measurements: Measurement[] = [];
    const report: Report = (name, seconds) =>
      void measurements.push({ name: `${size}: ${name}`, value: 1000 * seconds, unit: 'ms' });
    try {
      await measureCli(benchContext, data, report);
      const maskPath = await writeMask(benchContext.directory, data);
      await withPage(benchContext, {}, (app) => measureWebApp(app, data, maskPath, report));
    } finally {
      yield* measurements;
    }
  }
}
