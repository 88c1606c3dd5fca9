import type { CDPSession } from '@playwright/test';
import { readFile } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import type { CaseData } from './data';
import { openFiles, measureRunSeconds, setCase, withPage } from './page';
import type { Measurement, BenchContext } from './timing';

const SAMPLE_INTERVAL_MS = 500;
const MAX_RUN_MS = 120_000;

/** Linux's proportional set size, in which a page that processes share counts once. */
async function readMegabytes(processId: number): Promise<number> {
  const summary = await readFile(`/proc/${processId}/smaps_rollup`, 'utf8');
  return Number(/^Pss:\s+(\d+)/m.exec(summary)![1]) * 1024e-6;
}

async function sumResidentMegabytes(browser: CDPSession): Promise<number> {
  const { processInfo } = await browser.send('SystemInfo.getProcessInfo');
  const sizes = await Promise.all(processInfo.map(({ id }) => readMegabytes(id)));
  return sizes.reduce((sum, size) => sum + size);
}

/** The browser's host memory before a pair is opened, and at its peak up to the end of a run. */
export function measurePageMemory(
  benchContext: BenchContext,
  data: CaseData,
): Promise<Measurement[]> {
  return withPage(benchContext, {}, async (app) => {
    const context = app.page.context();
    context.setDefaultTimeout(MAX_RUN_MS);
    const browser = await context.browser()!.newBrowserCDPSession();
    const idle = await sumResidentMegabytes(browser);
    const run = openFiles(app, data)
      .then(() => setCase(app, data, 'precise'))
      .then(() => measureRunSeconds(app));
    let peak = idle;
    let seconds: number | undefined;
    while (seconds === undefined) {
      seconds = await Promise.race([run, setTimeout(SAMPLE_INTERVAL_MS, undefined)]);
      peak = Math.max(peak, await sumResidentMegabytes(browser));
    }
    return [
      { name: 'page, host memory with nothing open', value: idle, unit: 'MB' },
      { name: 'page, peak host memory', value: peak, unit: 'MB' },
      { name: 'page, run', value: seconds, unit: 's' },
    ];
  });
}
