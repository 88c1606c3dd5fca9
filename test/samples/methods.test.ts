import { readdir, readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { AXES, pair, mapAxes } from '../../src/core/axes';
import { computeMedian } from '../../src/core/statistics';
import { countStatuses, Status } from '../../src/model/offset-field';
import { getWindowOrigin } from '../../src/model/window-grid';
import { openRaster } from '../../src/node/open-raster';
import { scoreResults } from '../../src/simulate/accuracy';
import { createGridRequest } from '../support/correlation';
import { cropRaster } from '../support/crop';
import { getTestEngine } from '../support/gpu';
import { getSamplePath } from '../support/samples';

const getEnvisatPath = (name: string) => getSamplePath('pairs/envisat-known-offsets', name);

async function openPair(reference: string, secondary: string) {
  return { reference: await openRaster(reference), secondary: await openRaster(secondary) };
}

test.each(['adaptive', 'precise', 'coherent'] as const)(
  '%s recovers Envisat’s known offsets within 0.021 px',
  async (method) => {
    const images = await openPair(
      getEnvisatPath('warped_envisat.slc'),
      getEnvisatPath('envisat.slc'),
    );
    const request = createGridRequest(images, { method, search: pair(8), skip: pair(32) });
    const [azimuth, range] = await Promise.all(
      AXES.map(
        async (axis) =>
          new Float32Array(new Uint8Array(await readFile(getEnvisatPath(`${axis}.off`))).buffer),
      ),
    );
    const computeWindowMedian = (row: number, column: number) =>
      mapAxes((axis) =>
        computeMedian(
          Float32Array.from(
            { length: 64 * 64 },
            (_, offset) =>
              ({ azimuth, range })[axis][
                (row - 31.5 + (offset >> 6)) * 500 + column - 31.5 + (offset % 64)
              ],
          ),
        ),
      );
    const score = scoreResults(
      await (await getTestEngine()).correlate(request),
      request.layout,
      computeWindowMedian,
    );
    expect(score.good).toBeGreaterThanOrEqual(0.85);
    expect(score.wrong).toBeLessThanOrEqual(0.01);
    expect(score.rms).toBeLessThanOrEqual(0.021);
  },
);

test('the coregistered Amsterdam pair has no median offset, and two different parts of it do not match', async () => {
  const images = await openPair(
    ...(['20230319.slc', '20230331.slc'].map((name) =>
      getSamplePath('pairs/s1-snap-2023', name),
    ) as [string, string]),
  );
  const params = { window: pair(32, 64), search: pair(6, 8), skip: pair(8, 16) };
  const engine = await getTestEngine();
  const results = await engine.correlate(createGridRequest(images, params));
  expect(results.status.every((status) => status === Status.ok)).toBe(true);
  for (const axis of AXES) expect(Math.abs(computeMedian(results[axis]))).toBeLessThan(0.05);

  const createRect = (column: number) => ({ row: 0, column, height: 84, width: 220 });
  const unrelated = {
    reference: cropRaster(images.reference, createRect(0)),
    secondary: cropRaster(images.secondary, createRect(110)),
  };
  const { ok, weak } = countStatuses(
    (await engine.correlate(createGridRequest(unrelated, { ...params, skip: pair(4, 8) }))).status,
  );
  expect(ok).toBeLessThanOrEqual(0.01 * weak);
});

test('on sea ice, adaptive keeps as many windows as precise, and agrees better with its backward run', async () => {
  const directory = getSamplePath('pairs/s1-sea-ice-2020');
  const [first, second] = (await readdir(directory))
    .toSorted()
    .map((name) => `${directory}/${name}`);
  const { reference, secondary } = await openPair(first, second);
  const engine = await getTestEngine();
  const measure = async (method: 'adaptive' | 'precise') => {
    const params = { method, window: pair(32), search: pair(10), skip: pair(80) };
    const request = createGridRequest(
      { reference, secondary },
      { ...params, grossOffset: pair(37, -28) },
    );
    const forward = await engine.correlate(request);
    const indices = [...forward.status.keys()].filter(
      (index) => forward.status[index] === Status.ok,
    );
    const origins = indices.map((index) =>
      mapAxes(
        (axis) => getWindowOrigin(request.layout, index)[axis] + Math.round(forward[axis][index]),
      ),
    );
    const backward = await engine.correlate({
      ...request,
      images: { reference: secondary, secondary: reference },
      layout: { kind: 'points', window: params.window, origins },
      gross: pair(-37, 28),
    });
    const disagreements = indices.map((index, point) =>
      Math.hypot(...AXES.map((axis) => forward[axis][index] + backward[axis][point])),
    );
    return {
      keptCount: indices.length,
      disagreement: computeMedian(Float32Array.from(disagreements.filter(Number.isFinite))),
    };
  };
  const [adaptive, precise] = [await measure('adaptive'), await measure('precise')];
  expect(precise.keptCount).toBeGreaterThan(60);
  expect(adaptive.keptCount).toBeGreaterThanOrEqual(precise.keptCount);
  expect(adaptive.disagreement).toBeLessThan(precise.disagreement / 2);
});
