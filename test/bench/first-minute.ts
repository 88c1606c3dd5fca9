import { computeMedian } from '../../src/core/statistics';
import { MapPage } from '../support/map-page';
import { measureRunSeconds, waitForEntry, withPage } from './page';
import type { BenchContext, Measurement } from './timing';

/** What a first visitor waits for with the glacier sample, in a new profile. */
export async function* measureFirstMinute(benchContext: BenchContext): AsyncGenerator<Measurement> {
  yield* await withPage(benchContext, {}, async (app) => {
    const { page } = app;
    await page.getByRole('button', { name: /^GPU:/ }).waitFor();
    const sample = page.getByRole('button', { name: 'Simulated glacier' });
    const click = await sample.evaluateHandle((button) => ({
      time: new Promise<number>((resolve) =>
        button.addEventListener('click', ({ timeStamp }) => resolve(timeStamp)),
      ),
    }));
    const first = await waitForEntry(page, 'preview', () => sample.click());
    const firstMs = first.startTime + first.duration - (await click.evaluate(({ time }) => time));

    await new MapPage(app).settle();
    await page.getByText('Checking for a bulk shift').waitFor({ state: 'hidden' });
    const edits: number[] = [];
    // The last value is the sample's own, so the run is the one that is offered.
    for (const search of [11, 12, 9, 8, 10]) {
      const edit = await waitForEntry(page, 'preview', () => app.fill('Search, range', search));
      edits.push(edit.duration);
    }
    const runMs = 1000 * (await measureRunSeconds(app));
    return Object.entries({
      'Glacier sample: click to the first preview': firstMs,
      'Glacier sample: edit to the preview of 3 pins, median of 5': computeMedian(edits),
      'Glacier sample: edit to the preview of 3 pins, slowest of 5': Math.max(...edits),
      'Glacier sample: the run as offered': runMs,
    }).map(([name, value]) => ({ name, value, unit: 'ms' }));
  });
}
