import { describe, expect, test } from 'vitest';
import { pair, type AxisPair } from '../../src/core/axes';
import type { Params } from '../../src/model/parameter-table';
import { DEFAULT_PARAMS, parseParams } from '../../src/model/parameters';
import { planGrid } from '../../src/model/window-grid';
import { readIsceResults } from '../../src/io/results/isce-results';
import { parseCommandLine } from '../../src/io/command-line/parse-command-line';
import { formatCuDenseOffsetsCommand } from '../../src/io/command-line/write-command-line';
import { createBlobFileSet } from '../../src/io/sources/blob-files';

/** The argparse options of contrib/PyCuAmpcor/examples/cuDenseOffsets.py in ISCE2 at b7702cf. */
const ISCE2_FLAGS =
  `-r -s --outprefix --ww --wh --sw --sh --kw --kh --mm --nwa --nwd --startpixelac --startpixeldw
  --alg --raw-osf --deramp --gross --aa --rr --gf --mg --corr-stat-size --corr-srch-size --oo
  --corr-osm`.split(/\s+/);

describe('a copied cuDenseOffsets.py line', () => {
  const referenceSize = pair(900, 700);
  const listRejectedFlags = (text: string) =>
    text.split(' ').filter((word) => /^--?[a-z]/.test(word) && !ISCE2_FLAGS.includes(word));

  test.each<Partial<Params>>([
    { start: pair(100, 150), end: pair(600, 500) },
    { start: pair(100, 150), end: pair(600, 500), useCenter: true },
    { start: pair(100, 150), end: pair(600, 500), coverRegion: true },
    { start: pair(300, -1) },
    { end: pair(-1, 400), grossOffset: pair(-7, 30) },
    { skip: pair(2000, 64) },
  ])('gives ISCE2 the grid of %o as start pixels and counts', (overrides) => {
    const params = parseParams(overrides);
    const { text } = formatCuDenseOffsetsCommand({ params }, { referenceSize });
    expect(listRejectedFlags(text)).toEqual([]);
    const { start, count } = planGrid(params, referenceSize);
    expect(parseCommandLine(text).params).toMatchObject({ start, count });
  });

  test('resolves an end pixel without the reference, and names a count that it cannot', () => {
    const params = parseParams({ start: pair(100, 150), end: pair(600, -1) });
    const { text, notes } = formatCuDenseOffsetsCommand({ params });
    expect(parseCommandLine(text).params).toMatchObject({ end: pair(-1), count: pair(6, -1) });
    expect(notes.join()).toContain('--nwd and --nwa');
  });

  test('has the ampcor options of ISCE2, and a note for the workflow that it lacks', () => {
    const options = { deramp: 'none', algorithm: 'direct', zoomSearch: 2, peakFit: 'sinc' };
    const params = parseParams({ ...options, method: 'ampcor', workflow: 'one-pass' });
    const { text, notes } = formatCuDenseOffsetsCommand(
      { params },
      { reference: 'a.slc.full.vrt' },
    );
    expect(listRejectedFlags(text)).toEqual([]);
    expect(text).toContain('-r a.slc.full -s');
    expect(parseCommandLine(text).params).toMatchObject(options);
    expect(notes).toEqual([expect.stringContaining('ISCE2 has no one-pass workflow')]);
  });
});

describe('topsApp’s dense offsets', () => {
  /** A raster whose bands are constant, with its ISCE sidecar. */
  function createRaster(
    path: string,
    scheme: 'BIL' | 'BIP',
    count: AxisPair,
    bandValues: number[],
  ) {
    const bandCount = bandValues.length;
    const samples = Float32Array.from(
      { length: count.azimuth * count.range * bandCount },
      (_, index) =>
        bandValues[(scheme === 'BIL' ? Math.floor(index / count.range) : index) % bandCount],
    );
    const header = {
      width: count.range,
      length: count.azimuth,
      number_bands: bandCount,
      data_type: 'FLOAT',
      scheme,
      byte_order: 'l',
    };
    const properties = Object.entries(header).map(
      ([key, value]) => `<property name="${key}"><value>${value}</value></property>`,
    );
    return [
      { path, file: new Blob([samples]) },
      { path: `${path}.xml`, file: new Blob([`<imageFile>${properties.join('')}</imageFile>`]) },
    ];
  }

  function openResults(scheme: 'BIL' | 'BIP', count: AxisPair, params = DEFAULT_PARAMS) {
    const files = createBlobFileSet([
      ...createRaster('dense_offsets.bil', scheme, count, [1.25, -3.5]),
      ...createRaster('dense_offsets_cov.bil', scheme, count, [0.25, 0.5, 0.125]),
    ]);
    const reference = {
      name: 'reference.slc.full',
      format: 'ISCE',
      height: 1500,
      width: 2000,
      sampleType: 'CFloat32',
      byteOrder: 'little',
    } as const;
    return readIsceResults(files, 'dense_offsets', { params, reference });
  }

  // The counts and first pixels come from running DenseAmpcor.py's grid code for 1500 × 2000.
  test.each([
    ['topsApp’s defaults', {}, pair(34, 50), pair(242, 192)],
    [
      'the current parameters',
      { window: pair(32, 128), search: pair(8, 10), skip: pair(14, 50), grossOffset: pair(5, -70) },
      pair(90, 29),
      pair(127, 236),
    ],
  ])(
    'from the CPU lie on DenseAmpcor.py’s grid for %s',
    async (source, overrides, count, start) => {
      const { record, hasKnownPositions, notes } = await openResults(
        'BIL',
        count,
        parseParams(overrides),
      );
      expect(hasKnownPositions).toBe(true);
      expect(notes.join()).toContain(`DenseAmpcor.py’s grid for ${source}`);
      expect(record.layout).toMatchObject({ start, count });
    },
  );

  test.each([
    ['BIL', { azimuthVariance: 0.5, rangeVariance: 0.25 }],
    ['BIP', { azimuthVariance: 0.25, rangeVariance: 0.5 }],
  ] as const)('in %s have the variances %o', async (scheme, variances) => {
    const { results } = (await openResults(scheme, pair(2, 3))).record;
    const expected = { azimuth: 1.25, range: -3.5, covariance: 0.125, ...variances };
    for (const [field, value] of Object.entries(expected)) {
      expect(Reflect.get(results, field), field).toEqual(new Float32Array(6).fill(value));
    }
  });

  test('from the GPU keep PyCuAmpcor’s grid', async () => {
    expect((await openResults('BIP', pair(40, 56))).record.layout.start).toEqual(pair(70));
  });
});
