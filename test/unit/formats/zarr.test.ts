import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { openDataset } from '../../../src/io/datasets/open';
import { readPixels } from '../../../src/io/rasters/decode';
import { discoverBlobs, openBlobs } from '../../support/containers/blobs';
import { encodeZip } from '../../support/containers/containers';
import {
  createRandomImage,
  cropImage,
  encodeSamples,
  extractComponent,
} from '../../support/containers/image';
import { createZarrArray, createZnapFiles } from '../../support/containers/zarr';

const image = createRandomImage(10, 12);
const GROUP = { 'a.zarr/.zgroup': '{"zarr_format":2}' };
const toNumbers = (values: Float32Array) => Array.from(values, (value) => value || 0);

it('reads arrays of any version, type, byte order, chunking and compression', async () => {
  const options = fc.record({
    version: fc.constantFrom(2, 3),
    chunkSide: fc.integer({ min: 5, max: 30 }),
    byteOrder: fc.constantFrom('little', 'big'),
    isCompressed: fc.boolean(),
  });
  const side = fc.integer({ min: 2, max: 25 });
  const types = fc.constantFrom('CFloat32', 'Float32', 'Int16', 'Float64');
  const property = fc.property(side, side, types, options, async (height, width, type, chosen) => {
    const whole = createRandomImage(height, width, type);
    const rect = { row: 1, column: width >> 1, height: height - 1, width: width - (width >> 1) };
    const raster = await openBlobs(createZarrArray('a.zarr', whole, chosen));
    expect(toNumbers(await readPixels(raster, rect))).toEqual(
      toNumbers(cropImage(whole, rect).values),
    );
  });
  await fc.assert(property, { seed: 9, numRuns: 40 });
});

it('joins arrays named real and imaginary, in a zip', async () => {
  const [real, imaginary] = ['real', 'imag'].map((name, part) =>
    createZarrArray(`a.zarr/slc/${name}`, extractComponent(image, part), {
      version: 2,
      chunkSide: 8,
    }),
  );
  const zip = await encodeZip(
    { ...GROUP, 'a.zarr/slc/.zgroup': GROUP['a.zarr/.zgroup'], ...real, ...imaginary },
    0,
  );
  expect(toNumbers(await readPixels(await openBlobs({ 'a.zip': zip })))).toEqual(
    toNumbers(image.values),
  );
});

it('finds rows, columns and layers by the names of the dimensions', async () => {
  const { files, main } = await discoverBlobs({
    'a.zarr/.zarray': JSON.stringify({
      zarr_format: 2,
      shape: [10, 4, 3],
      chunks: [10, 4, 3],
      dtype: '<c8',
      order: 'C',
      compressor: null,
      fill_value: null,
    }),
    'a.zarr/.zattrs': '{"_ARRAY_DIMENSIONS":["range","azimuth","time"]}',
    'a.zarr/0.0.0': encodeSamples(image),
  });
  expect(main.map(({ dataset, info }) => [dataset, info.height, info.width])).toEqual(
    ['1', '2', '3'].map((name) => [name, 4, 10]),
  );
  const sample = await readPixels(await openDataset(files, main[1]), {
    row: 2,
    column: 7,
    height: 1,
    width: 1,
  });
  const index = (7 * 4 + 2) * 3 + 1;
  expect(sample).toEqual(image.values.slice(2 * index, 2 * index + 2));
});

it('reads a shard of complex chunks', async () => {
  const chunks = [0, 5].map((row) =>
    encodeSamples(cropImage(image, { row, column: 0, height: 5, width: 12 })),
  );
  const codecs = [{ name: 'bytes', configuration: { endian: 'little' } }];
  const array = JSON.parse(
    String(createZarrArray('a', image, { version: 3, chunkSide: 12 })['a/zarr.json']),
  ) as object;
  const sharding = {
    name: 'sharding_indexed',
    configuration: { chunk_shape: [5, 12], codecs, index_codecs: codecs },
  };
  const raster = await openBlobs({
    'a.zarr/zarr.json': JSON.stringify({ ...array, codecs: [sharding] }),
    'a.zarr/c/0/0': Buffer.concat([
      chunks[1],
      chunks[0],
      Buffer.from(BigUint64Array.of(480n, 480n, 0n, 480n).buffer),
    ]),
  });
  expect(toNumbers(await readPixels(raster))).toEqual(toNumbers(image.values));
});

it.each([false, true])(
  'reads a chunk that was never written as zero, compressed: %s',
  async (isCompressed) => {
    const { 'a.zarr/0.0': _, ...contents } = createZarrArray('a.zarr', image, {
      version: 2,
      chunkSide: 8,
      isCompressed,
    });
    const samples = await readPixels(await openBlobs(contents), {
      row: 0,
      column: 7,
      height: 1,
      width: 2,
    });
    expect([...samples]).toEqual([0, 0, ...image.values.subarray(16, 18)]);
  },
);

it('gives a ZNAP band the spacing of the product and the time of its own day', async () => {
  const describeGroup = (name: string, values: Record<string, [string, unknown]>) => ({
    name,
    attributes: Object.entries(values).map(([key, [type, elems]]) => ({
      name: key,
      data: { type, elems },
    })),
  });
  const metadata = [
    describeGroup('Abstracted_Metadata', {
      first_line_time: ['utc', [8490, 21_035, 812_250]],
      range_spacing: ['float64', [2.3]],
      azimuth_spacing: ['float64', [13.9]],
      srgr_flag: ['uint8', 'AA=='],
    }),
    {
      name: 'Slave_Metadata',
      elements: [describeGroup('secondary', { first_line_time: ['utc', [8478, 21_034, 5000]] })],
    },
  ];
  const { info } = await openBlobs({
    ...createZnapFiles(image, 'VV_19Mar2023'),
    'a.znap/SNAP/product_metadata.json': JSON.stringify(metadata),
  });
  expect(info).toMatchObject({
    date: '2023-03-19T05:50:34.005Z',
    spacingMetres: { azimuth: 13.9, range: 2.3 },
  });
});

const compressed = createZarrArray('a.zarr', image, {
  version: 2,
  chunkSide: 12,
  isCompressed: true,
});
const editMetadata = (from: string, to: string) => ({
  ...compressed,
  'a.zarr/.zarray': String(compressed['a.zarr/.zarray']).replace(from, to),
});

it.each([
  ['uses the Zarr codec numcodecs.bz2', editMetadata('gzip', 'bz2')],
  ['its field "chunks.0" is missing or invalid', editMetadata('"chunks":[10', '"chunks":[0')],
  ['a.zarr/.zarray is damaged: it is truncated', editMetadata('}}', '')],
  ['has 120 samples, expected 240', editMetadata('"chunks":[10', '"chunks":[20')],
  ['bytes in one chunk', editMetadata('"chunks":[10', '"chunks":[10000000')],
  [
    'chunk 0,0 does not decode',
    { ...compressed, 'a.zarr/0.0': compressed['a.zarr/0.0'].slice(0, 50) },
  ],
  [
    'i_VV needs q_VV',
    Object.fromEntries(
      Object.entries(createZnapFiles(image)).filter(([path]) => !path.includes('q_')),
    ),
  ],
])('is refused on opening: %s', async (cause, contents) => {
  const { datasets, messages } = await discoverBlobs(contents);
  expect(datasets).toEqual([]);
  expect(messages).toContain(cause);
});
