import { createReadStream, createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { computeArea, pair } from '../../src/core/axes';
import * as library from '../../src/index';
import { WORKLOADS } from './cases';
import { prepareCase } from './data';
import { measureRunSeconds, openFiles, setCase, waitForEntry, withPage } from './page';
import { measureSeconds, type BenchContext, type Measurement } from './timing';

const ZOOM_STEPS = 6;

/** The time from a request for the coherence layer to its paint, with the whole image in view and then closer. */
export async function* measureInterferogram(
  benchContext: BenchContext,
): AsyncGenerator<Measurement> {
  const data = await prepareCase(WORKLOADS[0], benchContext.directory, benchContext.scale);
  yield* await withPage(benchContext, {}, async (app) => {
    const { page } = app;
    await openFiles(app, data);
    await setCase(app, data, 'precise');
    await measureRunSeconds(app);
    await app.showTab('Layers');
    await app.button('Interferogram').click();
    const measureView = async (name: string, act: () => Promise<unknown>) => {
      const final = await waitForEntry(page, 'interferogram-final', act);
      const first = await page.evaluate(
        () => performance.getEntriesByName('interferogram').at(-1)!.toJSON() as PerformanceEntry,
      );
      return Object.entries({ appears: first, 'is final': final }).map(([stage, entry]) => ({
        name: `Coherence of a view ${stage}: ${name}`,
        value: entry.startTime + entry.duration - first.startTime,
        unit: 'ms',
      }));
    };
    const toggle = page.getByRole('checkbox', { name: 'Interferogram coherence' });
    const measurements = await measureView('first, with the correction and compiling', () =>
      toggle.check(),
    );
    for (let step = 0; step < ZOOM_STEPS; step++) {
      await toggle.uncheck();
      await toggle.blur();
      if (step > 0) await page.keyboard.press('+');
      // The view reaches the query only once the camera is at rest.
      await page.waitForTimeout(1000);
      measurements.push(...(await measureView(`zoomed in ${step} steps`, () => toggle.check())));
    }
    return measurements;
  });
}

/** Resampling an image of 4.3 GB into a file, beside reading and writing the same bytes. */
export async function* measureResampling({
  directory,
  scale,
}: BenchContext): AsyncGenerator<Measurement> {
  const data = await prepareCase(
    { ...WORKLOADS[0], name: 'resample', lines: 32768 },
    directory,
    scale,
  );
  const [reference, secondary] = await Promise.all(
    [data.reference, data.secondary].map((path) => library.openRaster(path)),
  );
  const images = { reference, secondary };
  const path = join(directory, 'resampled.slc');
  const gigabytes = ((8 * computeArea(data.size)) / 1e9).toFixed(1);
  const engine = await library.createEngine();
  try {
    const run = await library.correlate(engine, images, { method: 'precise', skip: pair(128) });
    engine.forget(reference);
    const resample = () => library.writeResampled(engine, images, run, path, { overwrite: true });
    const copy = () =>
      pipeline(
        createReadStream(data.secondary, { highWaterMark: 2 ** 25 }),
        createWriteStream(path),
      );
    for (const [name, write] of [
      ['resampling, with compiling', resample],
      ['reading and writing alone', copy],
      ['resampling', resample],
    ] as const) {
      engine.forget(secondary);
      yield { name: `${gigabytes} GB: ${name}`, value: await measureSeconds(write), unit: 's' };
      await rm(path);
    }
  } finally {
    engine.destroy();
  }
}
