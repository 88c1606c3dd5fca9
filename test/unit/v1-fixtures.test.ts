import { openAsBlob } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { postprocess } from '../../src/postprocess/postprocess';
import { pair } from '../../src/core/axes';
import { countStatuses, DEFAULT_PARAMS, resultAt, windowCentre } from '../../src/index';
import { readIsceResults, listResultStems } from '../../src/io/results/isce-results';
import { readParamsFile } from '../../src/io/storage/params-file';
import { createDiskFileSet } from '../../src/node/files';
import { readProject } from '../../src/io/storage/project-file';
import { readLink } from '../../src/app/persistence/link';
import { getFixturePath, readFixtureText } from '../support/v1-fixtures';
import { decodeProject } from '../../src/io/storage/stored-project';
import { decodeRun } from '../../src/io/storage/stored-run';
import { getPairId, resolveRecord } from '../../src/model/project';
import { hashGrossAndPoints } from '../../src/io/storage/version-1';

const GRID_PARAMS = { method: 'precise', window: pair(32), search: pair(8), skip: pair(22) };
const GRID = { window: pair(32), start: pair(8), skip: pair(22), count: pair(5) };
const ALL_PARAMS = {
  method: 'ampcor',
  window: pair(40, 96),
  search: pair(6, 12),
  skip: pair(10, 30),
  rawOversampling: 3,
  surfaceOversampling: 16,
  snrBox: 11,
  margin: 9,
  start: pair(50, 70),
  end: pair(400, 500),
  count: pair(4, 5),
  useCenter: true,
  coverRegion: false,
  grossOffset: pair(-7, 3),
  mergeGross: true,
  deramp: 'linear',
  algorithm: 'direct',
  workflow: 'one-pass',
  zoomSearch: 3,
  peakFit: 'sinc',
};
const TIE_POINTS = {
  kind: 'tie-points',
  name: 'ties.csv',
  grid: {
    rows: [0, 159],
    columns: [0, 159],
    azimuth: Float32Array.of(2, 4, 2, 4),
    range: Float32Array.of(-6, -6, -3, -3),
  },
};

function loadParams(name: string) {
  return readParamsFile(`${name}.json`, readFixtureText(`params/${name}.json`));
}

async function loadProject(name: string) {
  const file = await openAsBlob(getFixturePath(`projects/${name}.driftscope`));
  const { document, arrays } = await readProject(name, file);
  const project = decodeProject(
    document,
    await Promise.all(
      document.runs.map((header, index) => decodeRun({ header, arrays: arrays[index] }, name)),
    ),
  );
  const runs = project.runs.map((run) => ({
    ...run,
    record: resolveRecord(project.acquisitions, run),
  }));
  return {
    project,
    settings: project.pairs.get(getPairId(project.selection))!,
    link: document.link!,
    runs,
  };
}

async function loadResults(path: string) {
  const files = createDiskFileSet([getFixturePath(`results/${path}`)]);
  const [stem] = await listResultStems(files);
  return readIsceResults(files, stem, { params: DEFAULT_PARAMS });
}

describe('v1 parameters files', () => {
  test.each([
    ['gross-constant', { gross: { kind: 'constant' }, params: { grossOffset: pair(3, -4) } }],
    ['gross-bulk', { gross: { kind: 'bulk', shift: pair(3, -5) } }],
    ['gross-auto', { gross: { kind: 'auto' } }],
    ['gross-file', { gross: { kind: 'file', name: 'gross.bin', offsets: { length: 50 } } }],
    ['gross-tie-points', { gross: TIE_POINTS }],
    [
      'gross-result',
      { gross: { kind: 'result', grid: { rows: [23.5, 45.5, 67.5, 89.5, 111.5] } } },
    ],
    ['points', { points: [{ name: 'Site A', centre: pair(50, 60) }, {}, { name: 'Outside' }] }],
    [
      'steps-units',
      {
        units: { unit: 'm/day', zero: 'motion' },
        steps: {
          minSignificance: 6,
          minSnr: 20,
          minPeak: 0.3,
          maxSigma: 0.2,
          maxMedianResidual: 3,
          regions: [
            { name: 'Bedrock', role: 'stable', rings: { length: 2 } },
            { name: 'Lake', role: 'excluded' },
            { name: 'Landslide', role: 'moving' },
          ],
          fit: { model: 'plane', perRegion: false, subtract: false },
          smoothing: 3,
          fillGaps: 2,
        },
      },
    ],
  ])('%s keeps its settings', (name, expected) => {
    const settings = loadParams(name);
    expect(settings.params).toMatchObject(GRID_PARAMS);
    expect(settings).toMatchObject(expected);
  });

  test('all-params keeps every parameter', () => {
    expect(loadParams('all-params').params).toMatchObject(ALL_PARAMS);
  });
});

describe('v1 projects', () => {
  test('coherence-80 gives its counts and fit, with its own steps or the parameters file’s', async () => {
    const { settings, runs } = await loadProject('coherence-80');
    expect(runs.map(({ name }) => name)).toEqual(['Run 1', 'Run 2', 'dense']);
    expect(settings.pins.at(-1)?.centre).toEqual(pair(400, 100));
    for (const steps of [settings.postprocess, loadParams('coherence-80').steps!]) {
      const { counts, fits } = postprocess(runs[0].record, steps);
      expect(counts).toMatchObject({ ok: 76, 'low-snr': 9, excluded: 15, filled: 3 });
      expect(fits[0].azimuth.coefficients[0]).toBeCloseTo(1.9945, 4);
      expect(fits[0].range.coefficients[0]).toBeCloseTo(-4.9945, 4);
    }
  });

  test('three-runs keeps its settings and typed metadata', async () => {
    const { project, settings, link } = await loadProject('three-runs');
    expect(project.params).toMatchObject(GRID_PARAMS);
    expect(settings).toMatchObject({
      gross: TIE_POINTS,
      postprocess: loadParams('steps-units').steps,
      units: { unit: 'm/day', zero: 'motion' },
    });
    expect(settings.pins.at(-1)).toEqual({ id: 4, centre: pair(50, 110) });
    expect(project.acquisitions.get(project.selection.reference!)?.overrides).toMatchObject({
      date: expect.stringMatching(/^2024-01-01/),
      spacingMetres: pair(14, 2.3),
      incidenceDegrees: 39,
    });
    expect(readLink(link).layers.visible).toContain('snr');
  });

  test('three-runs has the stored hashes of its bulk shift, points and tie points', async () => {
    const { runs } = await loadProject('three-runs');
    const [bulk, points, tiePoints] = ['gross-bulk', 'points', 'gross-tie-points'].map(loadParams);
    expect(runs.map((run) => run.legacyConfigHash)).toEqual(
      [bulk, points, tiePoints].map(hashGrossAndPoints),
    );
  });

  test('three-runs keeps its results', async () => {
    const [bulk, points, tiePoints] = (await loadProject('three-runs')).runs.map(
      ({ record }) => record,
    );
    expect(bulk).toMatchObject({ layout: GRID, gross: pair(3, -5), givenGross: pair(0) });
    expect(countStatuses(bulk.results.status)).toMatchObject({ ok: 19, outside: 5, weak: 1 });
    expect(resultAt(bulk.results, 1).azimuth).toBe(3.2459259033203125);

    expect(points.layout).toMatchObject({ names: ['Site A', 'Site B', 'Outside'] });
    expect([0, 2].map((index) => resultAt(points.results, index))).toMatchObject([
      { status: 'ok', azimuth: expect.closeTo(3.2485, 4), range: expect.closeTo(-4.6992, 4) },
      { status: 'outside' },
    ]);

    const exported = (await loadResults('web-app/offset_20240101_20240113.bip')).record;
    expect(tiePoints.givenGross).toEqual(exported.givenGross);
    for (const field of ['status', 'snr', 'peak', 'azimuthVariance', 'rangeVariance'] as const) {
      expect(tiePoints.results[field]).toEqual(exported.results[field]);
    }
  });
});

describe('v1 run summaries with their rasters', () => {
  test.each([
    ['precise/offset.bip', 'precise', 24, 0.04],
    ['coherent/offset.json', 'coherent', 24, 0.04],
    ['ampcor/offset.bip', 'ampcor', 24, 0.25],
    ['gross-constant/offset.bip', 'precise', 16, 0.04],
    ['gross-file/offset.bip', 'precise', 19, 0.04],
    ['web-app/offset_20240101_20240113.bip', 'precise', 19, 0.04],
  ])('%s gives total offsets on its grid', async (path, method, okCount, tolerance) => {
    const { record, notes } = await loadResults(path);
    expect(notes).toEqual([]);
    expect(record.params).toMatchObject({ ...GRID_PARAMS, method });
    expect(countStatuses(record.results.status).ok).toBe(okCount);
    const centre = windowCentre(record.layout, 7);
    const { azimuth, range } = resultAt(record.results, 7);
    expect(Math.abs(azimuth - (3.3 + 0.002 * (centre.range - 80)))).toBeLessThan(tolerance);
    expect(Math.abs(range - (-4.6 + 0.003 * (centre.azimuth - 80)))).toBeLessThan(tolerance);
  });

  test('keep the metadata of their images', async () => {
    const { record } = await loadResults('web-app/offset_20240101_20240113.bip');
    expect(record.layout).toMatchObject(GRID);
    expect(record.secondary).toMatchObject({
      date: expect.stringMatching(/^2024-01-13/),
      spacingMetres: pair(14, 2.3),
      incidenceDegrees: 39,
    });
  });
});

describe('v1 links', () => {
  const links: Record<string, string> = JSON.parse(readFixtureText('links.json'));

  // A v1 link omits every v1 default, so a link without a method means precise.
  test.each([
    ['grid', { params: GRID_PARAMS }],
    [
      'view',
      {
        params: GRID_PARAMS,
        view: { camera: { x: 79.5, y: 79.5, zoom: 2.911 } },
        layers: { visible: ['amplitude', 'magnitude', 'arrows', 'snr'] },
      },
    ],
    [
      'allParams',
      {
        params: ALL_PARAMS,
        layers: { styles: { snr: { opacity: 0.5, table: 'batlow', isLog: true } } },
      },
    ],
    ['sample', { sample: 'fault', params: { window: pair(48), search: pair(6), skip: pair(16) } }],
  ])('%s keeps its settings', (name, expected) => {
    expect(readLink(links[name])).toMatchObject(expected);
  });
});
