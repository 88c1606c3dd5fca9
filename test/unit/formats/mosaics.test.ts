import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openRaster } from '../../../src/node/open-raster';
import { readPixels } from '../../../src/io/rasters/decode';
import { READER_LIMITS } from '../../../src/io/limits';
import { getBounds } from '../../../src/model/raster';
import { CONTAINERS, createSafeFiles, encodeZip } from '../../support/containers/containers';
import { discoverBlobs, openBlobs } from '../../support/containers/blobs';
import { writeFiles, type FileContents } from '../../support/containers/files';
import { createComplexDataset, encodeHdf5 } from '../../support/containers/hdf5';
import { formatEnviHeader, formatMosaicVrt, formatRawVrt } from '../../support/containers/headers';
import {
  encodeSamples,
  cropImage,
  createRandomImage,
  type TestImage,
} from '../../support/containers/image';
import { createTempDirectory } from '../../support/temp-directory';

const scratch = createTempDirectory();
const image = createRandomImage(6, 8);
const merged = CONTAINERS['mosaic VRT'](image);
const omitFiles = (pattern: RegExp) =>
  Object.fromEntries(Object.entries(merged).filter(([path]) => !pattern.test(path)));

describe('a VRT without the files that it names', () => {
  it('lists every one of them', async () => {
    const { problems } = await discoverBlobs(omitFiles(/^reference/));
    expect(problems).toMatchObject([{ kind: 'missing-files' }]);
    for (const burst of ['IW1/burst_01', 'IW1/burst_02', 'IW2/burst_01', 'IW2/burst_02']) {
      expect(problems[0].message).toContain(`../reference/${burst}.slc.vrt`);
    }
  });

  it('lists those that its sources name in turn', async () => {
    const directory = writeFiles(join(scratch, 'deep'), omitFiles(/IW2\/burst_0\d.slc$/));
    await expect(openRaster(join(directory, 'merged/a.slc.full'))).rejects.toThrow(
      /burst_01.slc \(for \S+IW2\/burst_01.slc.vrt\), burst_02.slc \(for/,
    );
  });

  it('opens once they are given, even without their directory', async () => {
    const vrt = { 'a.vrt': formatRawVrt(image, '../data/b.slc') };
    expect((await discoverBlobs(vrt)).messages).toContain('a.vrt needs ../data/b.slc');
    expect(await readPixels(await openBlobs({ ...vrt, 'b.slc': encodeSamples(image) }))).toEqual(
      image.values,
    );
  });
});

describe('burst names that repeat', () => {
  it('never resolves to a burst of another date', async () => {
    const moved = Object.entries(merged).map(([path, content]) => [
      path.replace('reference/IW2', 'secondary/IW2'),
      content,
    ]);
    expect((await discoverBlobs(Object.fromEntries(moved))).messages).toContain(
      '../reference/IW2/burst_01.slc.vrt',
    );
  });

  it('never uses one file without a directory for the bursts of two swaths', async () => {
    const loose = Object.entries(merged).map(([path, content]) => [
      path.replace(/.*\//, ''),
      content,
    ]);
    expect((await discoverBlobs(Object.fromEntries(loose))).messages).toMatch(
      /a.slc.full.vrt needs .*burst_01/,
    );
  });

  it('offers the merged image first, and its bursts as parts', async () => {
    const { datasets: descriptors } = await discoverBlobs(merged);
    expect(descriptors.map(({ role }) => role).sort()).toEqual([
      'image',
      'part',
      'part',
      'part',
      'part',
    ]);
  });
});

it('opens the real raster that ISCE has made of a merge, with or without its bursts', async () => {
  const realRaster = {
    'merged/a.slc.full': encodeSamples(image),
    'merged/a.slc.hdr': formatEnviHeader(image),
  };
  const { datasets: descriptors } = await discoverBlobs({ ...merged, ...realRaster });
  expect(descriptors.filter(({ path }) => path.startsWith('merged'))).toMatchObject([
    { layout: { kind: 'raw' } },
  ]);
  const directory = writeFiles(join(scratch, 'made'), {
    ...omitFiles(/^reference/),
    ...realRaster,
  });
  expect(await readPixels(await openRaster(join(directory, 'merged/a.slc.full')))).toEqual(
    image.values,
  );
});

it('follows a stale /vsizip/ path to a CInt16 TIFF that the VRT declares as CFloat32', async () => {
  const tiff = '2022-04-14.SAFE/measurement/s1a-iw1-slc-vv.tiff';
  const from = { row: 3, column: 1, height: 3, width: 6 };
  const burst = cropImage(image, from);
  const vrt = {
    'run/IW1/burst.slc.vrt': formatMosaicVrt(burst, [
      { path: `/vsizip//home/old/slc/a.zip/${tiff}`, from },
    ]),
  };
  const zipped = { ...vrt, 'slc/a.zip': await encodeZip(createSafeFiles(image), 6) };
  for (const [index, contents] of [zipped, { ...vrt, ...createSafeFiles(image) }].entries()) {
    const directory = writeFiles(join(scratch, `stale${index}`), contents);
    expect(await readPixels(await openRaster(join(directory, 'run/IW1/burst.slc')))).toEqual(
      burst.values,
    );
  }
});

it('overlays later sources, converts their types and fills the rest with no-data', async () => {
  const line = (values: number[], sampleType: TestImage['sampleType']) => ({
    height: 1,
    width: values.length,
    sampleType,
    values: Float32Array.from(values),
  });
  const [below, above] = [line([1, 2, 3, 4], 'Float32'), line([7, 0, 9], 'Int16')];
  const at = (column: number, { width }: TestImage) => ({ row: 0, column, height: 1, width });
  const sources = [
    { path: 'a', to: at(-1, below) },
    { path: 'b', to: at(1, above), noData: 0 },
  ];
  const raster = await openBlobs({
    'm.vrt': formatMosaicVrt({ ...below, width: 6 }, sources, { NoDataValue: -5 }),
    a: encodeSamples(below),
    'a.hdr': formatEnviHeader(below),
    b: encodeSamples(above, 'big'),
    'b.hdr': formatEnviHeader(above, { 'byte order': 1 }),
  });
  expect([...(await readPixels(raster))]).toEqual([2, 7, 4, 9, -5, -5]);
});

describe('sources as GDAL names them', () => {
  const through = (path: string) => ({ 'm.vrt': formatMosaicVrt(image, [{ path }]) });
  const read = async (name: string, contents: FileContents) =>
    readPixels(await openRaster(join(writeFiles(join(scratch, name), contents), 'm.vrt')));

  it('reads the named dataset of an HDF5 product', async () => {
    const other = { ...image, values: image.values.toReversed() };
    const product = {
      'a.h5': await encodeHdf5({
        'data/VH': createComplexDataset(other),
        'data/VV': createComplexDataset(image),
      }),
    };
    expect(await read('hdf5', { ...product, ...through('HDF5:"a.h5"://data/VV') })).toEqual(
      image.values,
    );
    await expect(read('absent', { ...product, ...through('HDF5:a.h5://data/HH') })).rejects.toThrow(
      'data/HH, which is no image of a.h5',
    );
    await expect(
      read('netcdf', { ...product, ...through('NETCDF:"a.h5":/data/VV') }),
    ).rejects.toThrow(/NETCDF driver/);
  });

  it('reads a zip in braces', async () => {
    const zip = await encodeZip(CONTAINERS.ISCE(image), 0);
    expect(
      await read('braces', { 'a.zip': zip, ...through('/vsizip/{/old/a.zip}/a.slc') }),
    ).toEqual(image.values);
  });
});

it.each([
  ['Float32', 'Int16', false],
  ['Int16', 'Byte', false],
  ['Int16', 'UInt32', false],
  ['Int16', 'Int32', true],
] as const)(
  'a VRT that declares %s samples as %s opens: %s',
  async (sampleType, declared, opens) => {
    const stored = { height: 1, width: 2, sampleType, values: Float32Array.of(-3, 300) };
    const { messages } = await discoverBlobs({
      'm.vrt': formatMosaicVrt(stored, [{ path: 'a' }]).replace(sampleType, declared),
      a: encodeSamples(stored),
      'a.hdr': formatEnviHeader(stored),
    });
    expect(messages).toMatch(opens ? /^$/ : `turns ${sampleType} into ${declared}`);
  },
);

it('refuses to read a rectangle that is not whole pixels of the image', async () => {
  const raster = await openBlobs(CONTAINERS.ISCE(image));
  for (const wrong of [{ column: 7 }, { column: -1 }, { row: 0.5 }]) {
    await expect(
      readPixels(raster, { row: 1, column: 0, height: 1, width: 2, ...wrong }),
    ).rejects.toThrow(/whole pixels inside/);
  }
});

describe('limits', () => {
  const nested = (depth: number, copies = 1) => {
    const levels = Array.from({ length: depth - 1 }, (_, level) => [
      `${level}.vrt`,
      formatMosaicVrt(
        image,
        Array.from({ length: copies }, () => ({ path: `${level + 1}.vrt` })),
      ),
    ]);
    return {
      ...Object.fromEntries(levels),
      [`${depth - 1}.vrt`]: formatRawVrt(image, 'a.slc'),
      'a.slc': encodeSamples(image),
    };
  };

  it('reads VRTs nested to the limit, and no deeper', async () => {
    expect(await readPixels(await openBlobs(nested(READER_LIMITS.vrtDepth)))).toEqual(image.values);
    expect((await discoverBlobs(nested(READER_LIMITS.vrtDepth + 1))).messages).toContain(
      '0.vrt nests VRTs more than 8 deep',
    );
  });

  it('refuses sources that multiply from level to level', async () => {
    expect((await discoverBlobs(nested(8, 30))).messages).toContain('over 4000 sources');
  });

  it('names the files of a cycle', async () => {
    const { messages } = await discoverBlobs({
      'a.vrt': formatMosaicVrt(image, [{ path: 'b.vrt' }]),
      'b.vrt': formatMosaicVrt(image, [{ path: 'a.vrt' }]),
    });
    expect(messages).toContain('a.vrt → b.vrt → a.vrt');
    expect(
      (await discoverBlobs({ 'a.vrt': formatMosaicVrt(image, [{ path: 'a.vrt' }]) })).messages,
    ).toContain('a.vrt refers to itself');
  });

  it('refuses to resample', async () => {
    const sources = [
      { path: 'a.slc', from: getBounds(image), to: { ...getBounds(image), width: 4 } },
    ];
    expect(
      (await discoverBlobs({ ...CONTAINERS.ISCE(image), 'b.vrt': formatMosaicVrt(image, sources) }))
        .messages,
    ).toContain('b.vrt resamples a.slc');
  });
});
