import { describe, expect, it } from 'vitest';
import { AXES, mapAxes, pair, type AxisPair } from '../../src/core/axes';
import { createConversion } from '../../src/geometry/conversion';
import { createDescriptor, type DatasetDescriptor } from '../../src/io/datasets/descriptor';
import { listJoinedDatasets } from '../../src/io/datasets/joined-product';
import { openDataset } from '../../src/io/datasets/open';
import { createBlobFileSet, type PathedFile } from '../../src/io/sources/blob-files';
import { grossFromResult } from '../../src/model/gross-source';
import { Status } from '../../src/model/offset-field';
import { parseParams } from '../../src/model/parameters';
import type { Prior } from '../../src/model/prior';
import type { RadarGeometry } from '../../src/model/radar-geometry';
import { IMAGE_ROLES, type ImagePair, type ImageRole } from '../../src/model/raster';
import type { RunRecord } from '../../src/model/run-record';
import { createPoints, getWindowOrigin, windowCentre } from '../../src/model/window-grid';
import { inspectWindows, planWindows, runPair } from '../../src/pipeline/run-pair';
import { simulatePair } from '../../src/simulate/simulate';
import { getTestEngine } from '../support/gpu';
import { createExactOffsets, createRadar, createTestTerrain } from '../support/orbit-pair';

const BURST = pair(128);
const VALID = { row: 6, column: 4, height: 116, width: 120 };
/** The first line and sample of each burst. Two swaths overlap, and so do their bursts. */
const SWATHS = [
  { swath: 'IW1', column: 0, rows: [0, 72] },
  { swath: 'IW2', column: 70, rows: [0, 73] },
];
const MOTION = pair(0.4, 5.7);
const DATES = { reference: '2026-03-01T06:00:00Z', secondary: '2026-03-13T06:00:00Z' };
const terrain = createTestTerrain((east) => Math.min(Math.max(0.2 * east + 100, 0), 600), 600);
const params = parseParams({
  method: 'precise',
  window: pair(32),
  search: pair(8),
  skip: pair(20, 30),
});

function createBurstRadar(role: ImageRole, row: number, column: number): RadarGeometry {
  const isSecondary = role === 'secondary';
  const firstLineSeconds = 2e-3 * (row + (isSecondary ? (row ? 2.3 : -1.7) : 0));
  const nearRangeMetres = 850e3 + 5 * column - (isSecondary ? 1150 : 0);
  const bursts = { rowCount: BURST.azimuth, list: [{ firstLineSeconds, valid: VALID }] };
  return createRadar(isSecondary ? 2000 : 0, { firstLineSeconds, nearRangeMetres, bursts });
}

/** Each burst has its own speckle, as in TOPS data, so no window can match across two. */
async function simulateProducts(): Promise<ImagePair> {
  const files: PathedFile[] = [];
  const datasets: Record<ImageRole, DatasetDescriptor[]> = { reference: [], secondary: [] };
  for (const { swath, column, rows } of SWATHS) {
    for (const row of rows) {
      const [first, second] = IMAGE_ROLES.map((role) => createBurstRadar(role, row, column));
      const getGeometric = createExactOffsets(first, second, terrain);
      const offset = (y: number, x: number) => {
        const geometric = getGeometric(y + MOTION.azimuth, x + MOTION.range);
        return mapAxes((axis) => MOTION[axis] + geometric[axis]);
      };
      const simulated = simulatePair({
        size: BURST,
        seed: 1 + row + column,
        coherence: 0.95,
        offset,
      });
      for (const role of IMAGE_ROLES) {
        const path = `${role}/${swath}-${row}`;
        files.push({ path, file: new Blob([simulated[role]]) });
        const radar = createBurstRadar(role, row, column);
        const acquisition = { swath, polarisation: 'VV' };
        const info = {
          name: `${role} ${swath}`,
          format: 'test',
          height: 128,
          width: 128,
          sampleType: 'CFloat32',
          byteOrder: 'little',
          date: DATES[role],
          radar,
        } as const;
        const layout = {
          kind: 'raw',
          path,
          offset: 0,
          pixelStride: 8,
          rowStride: 8 * 128,
        } as const;
        const common = { path: `${role}/${swath}`, paths: [path], layout };
        const burst = { nodeSeconds: row };
        datasets[role].push(
          createDescriptor({
            ...common,
            dataset: `${swath}/${row}`,
            info: { ...info, acquisition: { ...acquisition, burst } },
          }),
        );
        if (row > 0) continue;
        const list = rows.map((each) => createBurstRadar(role, each, column).bursts!.list[0]);
        const stacked = { ...radar, bursts: { rowCount: 128, list } };
        datasets[role].push(
          createDescriptor({
            ...common,
            dataset: swath,
            info: { ...info, radar: stacked, acquisition },
          }),
        );
      }
    }
  }
  const [reference, secondary] = await Promise.all(
    IMAGE_ROLES.map((role) =>
      openDataset(createBlobFileSet(files), listJoinedDatasets(datasets[role])[0]),
    ),
  );
  return { reference, secondary, terrain };
}

const products = simulateProducts();

function listOkWindows({ results }: RunRecord): number[] {
  return [...results.status.keys()].filter((index) => results.status[index] === Status.ok);
}

function measureMaxError(run: RunRecord, getExpected: (index: number) => AxisPair): number {
  const errors = listOkWindows(run).flatMap((index) =>
    AXES.map((axis) => Math.abs(run.results[axis][index] - getExpected(index)[axis])),
  );
  expect(errors.length).toBeGreaterThan(40);
  return Math.max(...errors);
}

describe('a raw pair of several bursts and swaths', () => {
  it('refuses a point in map coordinates without terrain', async () => {
    const points = [{ name: 'Site', centre: pair(60), source: { latitude: 0, longitude: 4 } }];
    const images = { ...(await products), terrain: undefined };
    await expect(runPair(await getTestEngine(), images, { params, points })).rejects.toThrow(
      /"Site" is given in map coordinates.*Add a DEM/,
    );
  });

  it('gives motion alone, in one field with no gap and no step', async () => {
    const run = await runPair(await getTestEngine(), await products, { params });
    expect(run.config.gross).toEqual({ kind: 'predicted' });
    expect(run.reference).toMatchObject({ height: 201, width: 198 });
    const inner = [...run.results.status.keys()].filter(
      (index) => getWindowOrigin(run.layout, index).range > 8,
    );
    expect(listOkWindows(run)).toEqual(expect.arrayContaining(inner));
    expect(measureMaxError(run, () => MOTION)).toBeLessThan(0.06);
    const [first, second] = IMAGE_ROLES.map((role) => createBurstRadar(role, 0, 0));
    const getGeometric = createExactOffsets(first, second, terrain);
    for (const index of inner) {
      const { azimuth, range } = windowCentre(run.layout, index);
      expect(run.geometric!.range[index]).toBeCloseTo(getGeometric(azimuth, range).range, 2);
      expect(run.geometric!.azimuth[index]).toBeCloseTo(getGeometric(azimuth, range).azimuth, 2);
    }
    expect((await createConversion({ run }, { unit: 'm/yr' })).withheld).toBeUndefined();
  });

  it('keeps the geometric offsets under a constant gross offset of zero', async () => {
    const config = { params, gross: { kind: 'constant' } } as const;
    const plan = await planWindows(
      await getTestEngine(),
      await products,
      config,
      createPoints([pair(90, 100)], params.window),
    );
    expect(Math.abs(plan.geometric!.range[0])).toBeGreaterThan(1);
    expect(plan.gross).toEqual(pair(0));
  });

  it('previews what the run measures, and reports missing terrain', async () => {
    const partial = createTestTerrain(
      (east, north) => (north > 1800 ? NaN : 0.2 * east + 100),
      600,
    );
    const layout = createPoints([pair(90, 100), pair(165, 100), pair(-50, 100)], params.window);
    const config = { params, gross: { kind: 'predicted' } } as const;
    const [valid, ...rejected] = await inspectWindows(
      await getTestEngine(),
      { ...(await products), terrain: partial },
      config,
      layout,
    );
    expect(valid.result.range).toBeCloseTo(MOTION.range, 1);
    expect(valid.detail?.surface.first).toEqual(pair(-8));
    expect(rejected.map(({ result }) => result.status)).toEqual(['no-terrain', 'outside']);
  });

  it('gives total offsets, in pixels only, without terrain', async () => {
    const [engine, images] = [await getTestEngine(), await products];
    const corrected = await runPair(engine, images, { params });
    const run = await runPair(
      engine,
      { ...images, terrain: undefined },
      { params, gross: grossFromResult('corrected', corrected) },
    );
    const getTotal = (index: number) =>
      mapAxes((axis) => corrected.geometric![axis][index] + MOTION[axis]);
    expect(run.geometric).toBeUndefined();
    expect(measureMaxError(run, getTotal)).toBeLessThan(0.1);
    expect((await createConversion({ run }, { unit: 'm/yr', zero: 'median' })).withheld).toMatch(
      /need a run with a DEM/,
    );
  });

  it('centres a narrow search on a prior, unless a gross offset is given', async () => {
    // Up the slope, 4.6 m a day is about 5 px of range in 12 days.
    const prior: Prior = {
      files: ['prior.tif'],
      advance: async ({ latitude, longitude }, days) => ({
        latitude,
        longitude: longitude + (4.6 * days) / 111_319.5,
      }),
    };
    const [engine, images] = [await getTestEngine(), { ...(await products), prior }];
    const narrow = { ...params, search: pair(3) };
    const run = await runPair(engine, images, { params: narrow });
    expect(measureMaxError(run, () => MOTION)).toBeLessThan(0.06);
    const overruled = await runPair(engine, images, {
      params: { ...narrow, grossOffset: pair(2, -12) },
    });
    expect(listOkWindows(overruled).length).toBeLessThan(3);
    const [index] = [...overruled.geometric!.range.keys()].filter(
      (each) => overruled.geometric!.range[each],
    );
    expect((overruled.gross as Int32Array)[2 * index + 1]).toBe(
      Math.round(-12 - overruled.geometric!.range[index]),
    );
  });
});
