import type { Page } from '@playwright/test';
import { computeQuantiles } from '../../src/core/statistics';
import type { AppPage } from '../support/app-page';
import { MapPage } from '../support/map-page';
import { WORKLOADS } from './cases';
import { prepareCase } from './data';
import {
  waitForEntry,
  waitForMark,
  openFiles,
  measureRunSeconds,
  setCase,
  getMarkTime,
  withPage,
} from './page';
import { RESIDENT_BUDGET_BYTES, type Measurement, type BenchContext } from './timing';

const RUN_CLICK_DELAY_MS = 1000;

type Report = (name: string, value: number, unit?: string) => void;

async function measurePreviews(
  app: AppPage,
  field: string,
  values: readonly number[],
): Promise<number[]> {
  const times: number[] = [];
  for (const value of values)
    times.push((await waitForEntry(app.page, 'preview', () => app.fill(field, value))).duration);
  return times;
}

/** The frame rate and the longest main-thread task while the user acts. Tasks under 50 ms read as 0. */
async function measureFrameRate(
  page: Page,
  name: string,
  report: Report,
  act: () => Promise<void>,
): Promise<void> {
  const observer = await page.evaluateHandle(() => {
    const timings = { frames: [] as number[], longest: 0 };
    const count = (time: number) => (timings.frames.push(time), requestAnimationFrame(count));
    requestAnimationFrame(count);
    new PerformanceObserver((tasks) => {
      timings.longest = Math.max(
        timings.longest,
        ...tasks.getEntries().map(({ duration }) => duration),
      );
    }).observe({ type: 'longtask' });
    return timings;
  });
  await act();
  const { frames, longest } = await observer.jsonValue();
  // From frame to frame, since a partial one at either end is worth half a frame a second.
  const gaps = frames.slice(1).map((time, index) => time - frames[index]);
  report(name, (1000 * gaps.length) / (frames.at(-1)! - frames[0]), 'frames/s');
  report(`${name}: longest frame`, Math.max(...gaps));
  report(`${name}: longest task over 50 ms`, longest);
}

async function measureTuning(app: AppPage, report: Report): Promise<void> {
  await waitForEntry(app.page, 'preview', () => app.button('Spread pins over the scene').click());
  const searchValues = Array.from({ length: 42 }, (_, step) => 21 - (step % 2));
  const repeated = (await measurePreviews(app, 'Search, range', searchValues)).slice(2);
  const [median, percentile95] = computeQuantiles(repeated, [0.5, 0.95]);
  report('Preview of 16 pins, edit to paint: median', median);
  report('Preview of 16 pins, edit to paint: 95th percentile', percentile95);
  report(
    'Preview at a size not used before: slowest of 4',
    Math.max(...(await measurePreviews(app, 'Window, range', [57, 71, 96, 33]))),
  );
  await measurePreviews(app, 'Window, range', [64]);
}

async function measureRunAndCancel(app: AppPage, report: Report): Promise<void> {
  const { page } = app;
  await app.setPairs({ Skip: 8 });
  await page.waitForTimeout(RUN_CLICK_DELAY_MS);
  const start = () => waitForMark(page, 'first-results-painted', () => app.button('Run').click());
  const getElapsedMs = async (time: number) => time - (await getMarkTime(page, 'run-start'));
  const cancel = () => waitForMark(page, 'cancel-done', () => app.button('Cancel').click());
  report('First results on the map, first run', await getElapsedMs(await start()));
  report('Cancel', (await cancel()) - (await getMarkTime(page, 'cancel-asked')));
  report('First results on the map, later runs', await getElapsedMs(await start()));
  await app.showTab('Setup');
  const during = await measurePreviews(app, 'Search, range', [21, 20]);
  if ((await app.countMarks('run-done')) === 0) {
    report('Preview during a run: slower of 2', Math.max(...during));
    await cancel().catch(() => {});
  }
  report('Run of 4 million windows', 1000 * (await measureRunSeconds(app)));
}

async function measureMap(app: AppPage, report: Report): Promise<void> {
  const { page } = app;
  const map = new MapPage(app);
  await page.waitForTimeout(2000);
  const { x, y, width, height } = (await map.surface.boundingBox())!;
  await measureFrameRate(page, 'Pan and zoom, 4 million cells', report, async () => {
    await page.mouse.move(x + width / 2, y + height / 2);
    for (const wheel of [-120, 120]) {
      for (let notch = 0; notch < 12; notch++) await page.mouse.wheel(0, wheel);
      await page.mouse.down();
      await page.mouse.move(x + width / 2 + wheel, y + height / 2, { steps: 45 });
      await page.mouse.up();
    }
  });
  const settings = await map.openLayerSettings('SNR');
  await map.settle();
  // Finding a control by its role is itself work for the page, so that is done beforehand.
  await settings.getByRole('slider').first().focus();
  await measureFrameRate(page, 'Recolour, 4 million cells', report, async () => {
    for (const key of ['ArrowRight', 'ArrowLeft', 'ArrowRight'])
      for (let step = 0; step < 40; step++) await page.keyboard.press(key, { delay: 15 });
  });
}

async function measureSuggest(app: AppPage, report: Report): Promise<void> {
  const { page } = app;
  await app.showTab('Setup');
  await app.expandSection('Tuning');
  const { duration } = await waitForEntry(page, 'suggest', () => app.button('Suggest').click());
  report('Suggest', duration);
  const reasons = await page.getByRole('list', { name: 'Suggested parameters' }).innerText();
  report('Suggested run: predicted', 1000 * Number(/in about ([\d.]+) s/.exec(reasons)?.[1]));
  await page.waitForTimeout(RUN_CLICK_DELAY_MS);
  report('Suggested run: measured', 1000 * (await measureRunSeconds(app)));
}

/** The web app's latency and frame rates, on the 4.3 GB pair of the workload `standard`. */
export async function* measureInteraction(benchContext: BenchContext): AsyncGenerator<Measurement> {
  const data = await prepareCase(WORKLOADS[0], benchContext.directory, benchContext.scale);
  const measurements: Measurement[] = [];
  const report: Report = (name, value, unit = 'ms') =>
    void measurements.push({ name, value, unit });
  try {
    await withPage(benchContext, { budgetBytes: RESIDENT_BUDGET_BYTES }, async (app) => {
      const { page } = app;
      const shown = await waitForMark(page, 'first-picture', () => openFiles(app, data));
      report('First picture', shown - (await getMarkTime(page, 'files-given')));
      await setCase(app, data, 'adaptive');
      await measureTuning(app, report);
      await measureRunAndCancel(app, report);
      await measureMap(app, report);
      await measureSuggest(app, report);
    });
  } finally {
    yield* measurements;
  }
}
