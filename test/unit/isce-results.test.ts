import { describe, expect, test } from 'vitest';
import { pair, ZERO } from '../../src/core/axes';
import { DEFAULT_PARAMS, parseParams } from '../../src/model/parameters';
import { Status } from '../../src/model/offset-field';
import type { RunRecord } from '../../src/model/run-record';
import { planGrid, type WindowGrid } from '../../src/model/window-grid';
import { createIsceFiles } from '../../src/io/writers/isce-files';
import { createTextFile, type OutputFile } from '../../src/io/writers/output-file';
import {
  readIsceResults,
  listResultStems,
  type ResultContext,
} from '../../src/io/results/isce-results';
import { createBlobFileSet } from '../../src/io/sources/blob-files';
import { getSize, type RasterInfo } from '../../src/model/raster';
import { createSyntheticField } from '../support/synthetic-field';

const image: RasterInfo = {
  name: 'a <b>.slc',
  format: 'ISCE',
  height: 240,
  width: 300,
  sampleType: 'CFloat32',
  byteOrder: 'little',
  date: '2023-03-19T00:00:00Z',
};

/** 2 × 3 windows; the last is weak. */
function createRun(
  overrides: Parameters<typeof parseParams>[0],
  gross: RunRecord['gross'] = ZERO,
): RunRecord<WindowGrid> {
  const params = parseParams({ method: 'precise', ...overrides });
  const layout = planGrid(params, getSize(image));
  const { results } = createSyntheticField(layout, (_, index) => ({
    azimuth: index + 0.25,
    range: -index - 0.5,
    snr: 10 + index,
    status: index === 5 ? Status.weak : Status.ok,
  }));
  return { reference: image, secondary: image, params, layout, gross, givenGross: gross, results };
}

async function openResults(
  outputs: readonly OutputFile[],
  context: ResultContext = { params: DEFAULT_PARAMS },
) {
  const files = createBlobFileSet(
    outputs.map(({ name, bytes }) => ({ path: name, file: new File([bytes], name) })),
  );
  const [stem] = await listResultStems(files);
  return readIsceResults(files, stem, context);
}

describe('Driftscope’s files', () => {
  test.each([
    ['no', {}, ZERO],
    ['a constant', {}, pair(2, -1)],
    ['a merged', { mergeGross: true }, pair(2, -1)],
    ['a varying', {}, Int32Array.from({ length: 12 }, (_, index) => index - 4)],
  ])('round-trip total offsets with %s gross offset', async (_, overrides, gross) => {
    const run = createRun(overrides, gross);
    const { name, record, notes } = await openResults(createIsceFiles(run, 'é & <offset>'));
    expect({ name, notes }).toEqual({ name: 'é & <offset>', notes: [] });
    expect({ ...record, results: undefined }).toEqual({ ...run, results: undefined });
    expect([...record.results.azimuth]).toEqual([0.25, 1.25, 2.25, 3.25, 4.25, NaN]);
    expect([...record.results.range]).toEqual([-0.5, -1.5, -2.5, -3.5, -4.5, NaN]);
    for (const band of ['snr', 'peak', 'rangeVariance', 'status'] as const) {
      expect(record.results[band]).toEqual(run.results[band]);
    }
  });

  test('keep the offsets of weak windows under ampcor', async () => {
    const { record } = await openResults(
      createIsceFiles(createRun({ method: 'ampcor' }), 'offset'),
    );
    expect([record.results.azimuth[5], record.results.status[5]]).toEqual([5.25, Status.weak]);
  });

  test('hold a gross offset that Driftscope found in the offsets, not beside them', () => {
    const files = createIsceFiles({ ...createRun({}, pair(40, -15)), givenGross: ZERO }, 'offset');
    const readFirstValue = (name: string) =>
      new Float32Array(files.find((file) => file.name === name)!.bytes.buffer)[0];
    expect([readFirstValue('offset.bip'), readFirstValue('offset_gross.bip')]).toEqual([0.25, 0]);
  });

  test('are refused when mixed with those of another grid', async () => {
    const isSnr = ({ name }: OutputFile) => name.includes('_snr');
    const others = createIsceFiles(createRun({ skip: pair(20) }), 'offset').filter(isSnr);
    const own = createIsceFiles(createRun({}), 'offset').filter((file) => !isSnr(file));
    await expect(openResults([...own, ...others])).rejects.toThrow(
      /offset_snr.bip is for 6 × 9 windows/,
    );
  });
});

describe('ISCE’s files', () => {
  const run = createRun({ skip: pair(40, 50), method: 'ampcor' }, pair(2, -1));
  const isceFiles = createIsceFiles(run, 'offset').filter(({ name }) => !/_status|json/.test(name));

  test('are positioned by parameters that match their size', async () => {
    const { record, hasKnownPositions, notes } = await openResults(isceFiles, {
      params: run.params,
      reference: image,
    });
    expect([record.layout, hasKnownPositions]).toEqual([run.layout, true]);
    expect(record.results.azimuth).toEqual(run.results.azimuth);
    expect(notes.join()).toMatch(/current parameters.*_gross was added/);
  });

  test('have a note when their positions are assumed', async () => {
    const { hasKnownPositions, notes } = await openResults(isceFiles);
    expect([hasKnownPositions, notes[0]]).toEqual([false, expect.stringContaining('a guess')]);
  });

  test.each([
    ['BIL', [1, -10000, 3, -10000]],
    ['BIP', [1, 3, -10000, -10000]],
  ])('from topsApp are read as the sidecar’s %s, without -10000', async (scheme, values) => {
    const header = {
      width: 2,
      length: 1,
      number_bands: 2,
      data_type: 'FLOAT',
      scheme,
      byte_order: 'l',
    };
    const properties = Object.entries(header).map(
      ([key, value]) => `<property name="${key}"><value>${value}</value></property>`,
    );
    const { record } = await openResults([
      { name: 'dense_offsets.bil', bytes: new Uint8Array(Float32Array.from(values).buffer) },
      createTextFile('dense_offsets.bil.xml', `<imageFile>${properties.join('')}</imageFile>`),
    ]);
    const { azimuth, range, status } = record.results;
    expect([...azimuth, ...range, ...status]).toEqual([1, NaN, 3, NaN, Status.ok, Status.noData]);
  });

  test('must include the offsets', async () => {
    await expect(
      openResults(isceFiles.filter(({ name }) => name.includes('_snr'))),
    ).rejects.toThrow(/No offsets were found/);
  });
});
