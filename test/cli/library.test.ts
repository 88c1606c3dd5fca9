import { expect, test } from 'vitest';
import * as library from '../../src/index';
import { createRasters } from '../../src/simulate/rasters';
import { simulatePair } from '../../src/simulate/simulate';
import { getTestEngine } from '../support/gpu';
import { createNoisyField, createStreaks } from '../support/noisy-field';

const { InputError, pair } = library;
const info = { width: 128, height: 128, sampleType: 'Float32' } as const;
const raster = library.memoryRaster(info, new Float32Array(128 * 128));
const images = { reference: raster, secondary: raster };
const layout = { kind: 'grid', window: pair(8), start: pair(0), skip: pair(8), count: pair(2) };
const grid = { rows: [0], columns: [0], azimuth: Float32Array.of(NaN), range: Float32Array.of(0) };

async function expectInputError(name: keyof typeof library, args: unknown[], message: RegExp) {
  const call = Promise.try(() =>
    Reflect.apply(Reflect.get(library, name) as () => unknown, undefined, args),
  );
  await expect(call).rejects.toThrow(InputError);
  await expect(call).rejects.toThrow(message);
}

test.each([
  [{ gross: 'auto' }, /options\.gross is 'auto'\. Expected \{ kind: 'auto' \}/],
  [{ gross: { kind: 'bulk' } }, /options\.gross\.shift is undefined/],
  [{ gross: { kind: 'result', name: 'a', grid } }, /grid\.azimuth .*finite offsets/],
  [{ points: [{ name: 'a', centre: pair(NaN, 3) }] }, /options\.points\.0\.centre\.azimuth is NaN/],
  [{ points: [pair(3)] }, /options\.points\.0\.name is undefined/],
  [{ points: [] }, /options\.points is \[\]/],
  [{ onProgress: true }, /options\.onProgress is true/],
  [{ signal: new AbortController() }, /options\.signal .*AbortSignal/],
  [{ batchShape: pair(0) }, /options\.batchShape\.azimuth is 0/],
  [{ window: pair(32) }, /key: "window"/],
  [null, /options is null/],
])('correlate rejects invalid options: %$', async (options, message) => {
  await expectInputError('correlate', [await getTestEngine(), images, {}, options], message);
});

test('correlate rejects an invalid engine, image or params', async () => {
  const engine = await getTestEngine();
  await expectInputError('correlate', [getTestEngine(), images], /await createEngine/);
  await expectInputError('correlate', [engine, { reference: raster }], /images\.secondary/);
  await expectInputError('correlate', [engine, images, null], /params is null/);
});

test.each<[keyof typeof library, unknown[], RegExp]>([
  ['createEngine', [{ adapterIndex: '0' }], /options\.adapterIndex is '0'/],
  ['createEngine', [{ memoryBudgetBytes: NaN }], /options\.memoryBudgetBytes is NaN/],
  ['openRaster', [], /path is undefined/],
  ['openRaster', ['a', { dataset: 1 }], /options\.dataset is 1/],
  ['openRaster', ['a', { headerless: { width: 2, sampleType: 'c8' } }], /sampleType is 'c8'/],
  ['listDatasets', [3], /path is 3/],
  ['memoryRaster', [{ ...info, width: -1 }, new Float32Array(1)], /info\.width is -1/],
  ['memoryRaster', [info, [1, 2]], /samples .*typed array/],
  ['overrideMetadata', [images, { incidence: NaN }], /overrides\.incidence is NaN/],
  ['readPixels', ['a.slc'], /raster is 'a\.slc'/],
  ['readPixels', [raster, null], /rect is null/],
  ['readGrossFile', ['a', new Int32Array(8)], /bytes .*Uint8Array/],
  ['readTiePoints', ['a.csv'], /text is undefined/],
  ['grossFromResult', ['a', {}], /run\.layout is undefined/],
  ['resultAt', [{ status: new Uint8Array(4) }, 4], /index is 4.*0 to 3/],
  ['countStatuses', [{}], /status is \{\}/],
  ['windowCount', [{}], /layout is \{\}/],
  ['windowCentre', [layout, 0.5], /index is 0\.5/],
])('%s rejects an invalid argument: %$', expectInputError);

test('correlate accepts valid options', async () => {
  const { results } = await library.correlate(await getTestEngine(), images, undefined, {
    gross: library.readTiePoints('a.csv', 'row,column,azimuth,range\n0,0,1,2'),
    points: [{ name: 'a', centre: pair(5000) }],
    signal: new AbortController().signal,
  });
  expect(library.resultAt(results, 0).status).toBe('outside');
});

test('checkBackward adds the disagreement, and postprocess reports and removes stripes', async () => {
  const engine = await getTestEngine();
  const shifted = createRasters(simulatePair({ size: pair(96), offset: pair(1.3, -0.6) }));
  const params = {
    method: 'precise',
    window: pair(32),
    search: pair(4),
    start: pair(16),
    skip: pair(32),
    count: pair(2),
  } as const;
  const run = await library.correlate(engine, shifted, params, { gross: { kind: 'constant' } });
  run.results.range[1] += 0.4;
  const checked = await library.checkBackward(engine, shifted, run);
  expect([...checked.results.disagreement!]).toEqual(
    [0, 0.4, 0, 0].map((expected) => expect.closeTo(expected, 1)),
  );
  expect(library.postprocess(checked, { maxDisagreement: 0.2 }).counts).toMatchObject({
    ok: 3,
    inconsistent: 1,
  });

  const streaks = createStreaks(20, 1);
  const striped = {
    ...run,
    ...createNoisyField((row, column) => pair(streaks(row, column), 0), { skipPx: 32 }),
  };
  expect(library.postprocess(striped, {}).health).toMatchObject([
    { kind: 'stripes', axis: 'azimuth' },
  ]);
  const { stripes, health } = library.postprocess(striped, { destripe: 'auto' });
  expect(stripes?.degrees).toBeCloseTo(20, 0);
  expect(health).toEqual([]);
});
