import { chromium, type Page } from '@playwright/test';
import { join } from 'node:path';
import { getErrorMessage } from '../../src/core/errors';
import type { MethodName } from '../../src/model/parameter-table';
import { findChrome, HEADLESS_GPU_FLAGS, WEBGPU_FLAGS } from '../../src/node/chrome';
import { serveApp } from '../../src/node/server';
import type { MarkName } from '../../src/app/store/performance-marks';
import { AppPage } from '../support/app-page';
import type { CaseData } from './data';
import type { BenchContext } from './timing';
import type { Request } from '../../src/app/workers/protocol';

const START_SECONDS = 30;

export interface PageOptions {
  readonly budgetBytes?: number;
  /** Keeps the page from putting samples on the GPU before a run. */
  readonly startsUnloaded?: boolean;
}

/** The engine's operations that load strips as soon as a pair is open. */
const PRELOADING_OPERATIONS = ['preload', 'checkBulkShift'];

/** Answers the named worker calls at once. Those not yet called stay in `uninterceptedNames`. */
function interceptOperations(names: string[]): void {
  const uninterceptedNames = new Set(names);
  Object.assign(globalThis, { uninterceptedNames });
  // oxlint-disable-next-line typescript/unbound-method -- It is applied to the worker below.
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (this: Worker, ...args: [Request, ...unknown[]]) {
    const [request] = args;
    if (request.type !== 'call' || !names.includes(request.name))
      return void Reflect.apply(postMessage, this, args);
    uninterceptedNames.delete(request.name);
    this.dispatchEvent(new MessageEvent('message', { data: { type: 'result', id: request.id } }));
  };
}

/** Opens the built app in a fresh headless Chromium, for the length of `work`. */
export async function withPage<T>(
  benchContext: BenchContext,
  options: PageOptions,
  work: (app: AppPage) => Promise<T>,
): Promise<T> {
  const { url, server } = await serveApp(join(benchContext.app, 'app'), 0);
  const needsVulkan = process.platform === 'linux' && !benchContext.isSoftware;
  const args = [...WEBGPU_FLAGS, ...(needsVulkan ? HEADLESS_GPU_FLAGS : [])];
  // Playwright's handler would close this browser and let the benchmark go on to its next case.
  const browser = await chromium.launch({
    executablePath: findChrome(),
    args,
    handleSIGTERM: false,
  });
  // With a stuck GPU process a new page or an adapter never comes, and neither has a timeout.
  const reason = `Chromium did not open the page and its GPU in ${START_SECONDS} s.`;
  const startLimit = setTimeout(() => void browser.close({ reason }), 1000 * START_SECONDS);
  try {
    // The bare copy makes its workers from text, which the app's policy forbids.
    const context = await browser.newContext({
      viewport: { width: 1280, height: 720 },
      locale: 'en-US',
      serviceWorkers: 'block',
      bypassCSP: true,
    });
    context.setDefaultTimeout(benchContext.isSoftware ? 240_000 : 15_000);
    if (options.startsUnloaded)
      await context.addInitScript(interceptOperations, PRELOADING_OPERATIONS);
    await context.addInitScript((budgetBytes) => {
      localStorage.setItem(
        'driftscope-memory-budget',
        JSON.stringify({ state: { budgetBytes }, version: 1 }),
      );
    }, options.budgetBytes);
    const page = await context.newPage();
    await page.goto(url);
    const isSoftware = await page.evaluate(
      async () => (await navigator.gpu.requestAdapter())?.info.isFallbackAdapter,
    );
    clearTimeout(startLimit);
    if (isSoftware !== benchContext.isSoftware)
      throw new Error('Chromium did not find the adapter that Node did.');
    const outcome = await work(new AppPage(page)).catch(async (cause: unknown) => {
      const marks = await page.evaluate(() =>
        performance
          .getEntriesByType('mark')
          .slice(-4)
          .map(({ name }) => name),
      );
      const alerts = await page.getByRole('alert').allTextContents();
      throw new Error([getErrorMessage(cause), ...marks, ...alerts].join('\n'), { cause });
    });
    const missed = await page.evaluate<string[]>('[...(globalThis.uninterceptedNames ?? [])]');
    if (missed.length > 0)
      throw new Error(`The web app may have read ahead: ${missed.join(', ')} was not intercepted.`);
    return outcome;
  } finally {
    clearTimeout(startLimit);
    await browser.close();
    server.close().closeAllConnections();
  }
}

/** When the page last set a mark, in its own milliseconds. */
export function getMarkTime(page: Page, name: MarkName): Promise<number> {
  return page.evaluate(
    (full) => performance.getEntriesByName(full).at(-1)?.startTime ?? NaN,
    `driftscope:${name}`,
  );
}

/** Acts, and waits for the new mark or measure that follows. Returns its start and length. */
export async function waitForEntry(page: Page, name: string, act: () => Promise<unknown>) {
  // Polling would be work for the very thread that is being timed.
  const observer = await page.evaluateHandle((expected) => {
    const next = new Promise<PerformanceEntry>((resolve) => {
      new PerformanceObserver((entries, observer) => {
        const entry = entries.getEntriesByName(expected).at(-1);
        if (!entry) return;
        observer.disconnect();
        resolve(entry.toJSON() as PerformanceEntry);
      }).observe({ entryTypes: ['mark', 'measure'] });
    });
    return { next };
  }, name);
  const [found] = await Promise.all([page.waitForFunction(({ next }) => next, observer), act()]);
  return found.jsonValue();
}

export async function waitForMark(
  page: Page,
  name: MarkName,
  act: () => Promise<unknown>,
): Promise<number> {
  return (await waitForEntry(page, `driftscope:${name}`, act)).startTime;
}

export async function openFiles(
  app: AppPage,
  { reference, secondary }: Pick<CaseData, 'reference' | 'secondary'>,
): Promise<void> {
  const files = [reference, secondary].flatMap((path) => [path, `${path}.xml`]);
  await waitForMark(app.page, 'files-opened', () => app.chooseFiles(files));
}

export async function setCase(
  app: AppPage,
  { benchCase }: CaseData,
  method: MethodName,
): Promise<void> {
  await app.setPairs({ Window: benchCase.window, Search: benchCase.search, Skip: benchCase.skip });
  await app.page.getByRole('combobox', { name: 'Method' }).selectOption(method);
  // Searches centred on the pair's shift would lose a column of the windows that the peer does.
  await app.page.getByText('Checking for a bulk shift').waitFor({ state: 'hidden' });
  await app.expandSection('Region and gross offsets');
  await app.page.getByRole('combobox', { name: 'Search around' }).selectOption('constant');
  await app.button('Region and gross offsets').click();
}

/** From pressing Run to the last result having reached the page. */
export async function measureRunSeconds(app: AppPage): Promise<number> {
  const done = await waitForMark(app.page, 'run-done', () => app.button('Run').click());
  return (done - (await getMarkTime(app.page, 'run-start'))) / 1000;
}
