import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readPixels } from '../../../src/io/rasters/decode';
import { describeHeaderlessDataset } from '../../../src/io/datasets/headerless';
import { parseDateInName, parseDate } from '../../../src/io/headers/dates';
import { READER_LIMITS } from '../../../src/io/limits';
import { openDataset } from '../../../src/io/datasets/open';
import { CONTAINER_NAMES, CONTAINERS } from '../../support/containers/containers';
import { discoverBlobs, openBlobs } from '../../support/containers/blobs';
import {
  formatEnviHeader,
  formatGammaHeader,
  formatIsceXml,
  formatRawVrt,
} from '../../support/containers/headers';
import { encodeSamples, createRandomImage } from '../../support/containers/image';
import { encodeTiff } from '../../support/containers/tiff';

const image = createRandomImage(6, 8);
const isXml = (text: string) => text.startsWith('<');

const SAVED_FORMS: Record<string, (text: string) => string | Uint8Array> = {
  'Windows line ends': (text) => text.replaceAll('\n', '\r\n'),
  'a byte-order mark': (text) => `\ufeff${text}`,
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'upper case': (text) => text.toUpperCase(),
  'lower case': (text) => text.toLowerCase(),
  'more spacing': (text) => `\n${text.replaceAll('\n', ' \t\n\n  ')}`,
  'less spacing': (text) => text.replace(/\s*([=:])[ \t]+/g, '$1').trimEnd(),
  comments: (text) =>
    isXml(text)
      ? `<!-- <old> café -->\n${text}`
      : `${text.replaceAll('\n', ' # checked\n')}# samples = 1\n; lines = 1\n`,
};

describe.each([
  'ISCE',
  'ENVI',
  'raw VRT',
  'mosaic VRT',
  'GAMMA',
  'ROI_PAC',
  'GMTSAR',
  'UAVSAR',
  'BEAM-DIMAP',
  'SAFE folder',
] as const)('%s headers', (name) => {
  const entries = Object.entries(CONTAINERS[name](image));

  it.each(Object.keys(SAVED_FORMS))('read the same with %s', async (form) => {
    const saved = entries.map(([path, content]) => [
      path,
      typeof content === 'string' ? SAVED_FORMS[form](content) : content,
    ]);
    expect(await readPixels(await openBlobs(Object.fromEntries(saved)))).toEqual(image.values);
  });

  it('are found with their extensions in another case', async () => {
    const renamed = entries.map(([path, content]) => [
      typeof content === 'string' ? path.replace(/\.\w+$/, (end) => end.toUpperCase()) : path,
      content,
    ]);
    expect(await readPixels(await openBlobs(Object.fromEntries(renamed)))).toEqual(image.values);
  });
});

it('matches accented names however they are composed or encoded', async () => {
  const declared = `<?xml version="1.0" encoding="ISO-8859-1"?>\n${formatRawVrt(image, 'glacière &amp; co.slc')}`;
  const raster = await openBlobs({
    'a.vrt': Buffer.from(declared, 'latin1'),
    ['glacière & co.slc'.normalize('NFD')]: encodeSamples(image),
  });
  expect(await readPixels(raster)).toEqual(image.values);
});

it.each(['BIP', 'BIL', 'BSQ'])(
  'reads each band of a %s raster with its name and no-data value',
  async (interleave) => {
    const order =
      {
        BIP: [1, 5, 2, 6, 3, 7, 4, 8],
        BIL: [1, 2, 5, 6, 3, 4, 7, 8],
        BSQ: [1, 2, 3, 4, 5, 6, 7, 8],
      }[interleave] ?? [];
    const described = { height: 2, width: 2, sampleType: 'Float32' } as const;
    const { files, datasets: descriptors } = await discoverBlobs({
      'offsets.bil': encodeSamples({ ...described, values: Float32Array.from(order) }),
      'offsets.bil.xml': formatIsceXml(described, { number_bands: 2, scheme: interleave }),
      'offsets.bil.hdr': formatEnviHeader(described, {
        bands: 2,
        interleave,
        'band names': '{\nazimuth,\nrange}',
        'data ignore value': -10000,
      }),
    });
    expect(descriptors.map(({ info }) => [info.band?.name, info.noData])).toEqual([
      ['azimuth', -10000],
      ['range', -10000],
    ]);
    expect([...(await readPixels(await openDataset(files, descriptors[1])))]).toEqual([5, 6, 7, 8]);
  },
);

it("skips GAMMA's line headers", async () => {
  const rows = Array.from({ length: image.height }, (_, row) => [
    Buffer.alloc(12, 1),
    encodeSamples(image, 'big').subarray(64 * row, 64 * row + 64),
  ]);
  const raster = await openBlobs({
    'a.rslc': Buffer.concat(rows.flat()),
    'a.rslc.par': formatGammaHeader(image, { line_header_size: 12 }),
  });
  expect(await readPixels(raster)).toEqual(image.values);
});

describe('a raster without a header', () => {
  it('is reported, and opens from a width and a type', async () => {
    const { files, problems } = await discoverBlobs({
      'b.slc': encodeSamples({ ...image, sampleType: 'CInt16' }, 'big'),
    });
    expect(problems).toMatchObject([
      { path: 'b.slc', kind: 'no-header', message: expect.stringContaining('b.slc.xml') },
    ]);
    const spec = { width: 8, sampleType: 'CInt16', byteOrder: 'big' } as const;
    expect(
      await readPixels(
        await openDataset(files, await describeHeaderlessDataset(files, 'b.slc', spec)),
      ),
    ).toEqual(image.values);
    await expect(describeHeaderlessDataset(files, 'b.slc', { ...spec, width: 7 })).rejects.toThrow(
      'not a whole number of 7-sample CInt16 rows',
    );
  });
});

describe('bad input', () => {
  const raster = { 'a.slc': encodeSamples(image) };
  it.each([
    [{ 'a.slc.xml': formatIsceXml(image) }, 'a.slc.xml needs a.slc, which is missing'],
    [
      { ...raster, 'a.slc.xml': formatIsceXml({ ...image, width: 7 }) },
      'a.slc holds 384 bytes, but a.slc.xml describes 336',
    ],
    [{ ...raster, 'a.slc.xml': formatIsceXml(image, { width: '8.5' }) }, 'gives "width" as "8.5"'],
    [
      { ...raster, 'a.slc.xml': formatIsceXml(image).slice(0, 90) },
      'a.slc.xml is not well-formed XML',
    ],
    [
      { ...raster, 'a.slc.vrt': formatRawVrt({ ...image, width: 4 }, 'a.slc') },
      'a.slc holds 384 bytes, but a.slc.vrt describes 192',
    ],
    [{ ...raster, 'a.slc.xml': '' }, 'a.slc.xml is damaged: it is empty'],
    [
      { ...raster, 'a.hdr': formatEnviHeader(image, { 'data type': 15 }) },
      'gives "data type" as "15"',
    ],
    [{ ...raster, 'a.hdr': 'ENVI\nlines = 6' }, 'a.hdr has no "samples"'],
    [{ ...raster, 'a.hdr': Buffer.alloc(READER_LIMITS.textHeaderBytes + 1) }, 'at most 4 MiB'],
    [{ 'a.vrt': Buffer.alloc(READER_LIMITS.xmlHeaderBytes + 1) }, 'at most 64 MiB'],
    [
      { 'a.vrt': `<!DOCTYPE a [<!ENTITY b "c">]>${formatRawVrt(image, '&b;')}` },
      'it defines entities',
    ],
    [{ 'a.tif': encodeTiff(image, { tags: { 259: [7] } }) }, 'a.tif uses TIFF compression JPEG'],
    [
      { 'a.tif': encodeTiff(image, { compression: 'lzw', tags: { 317: [5] } }) },
      'a.tif uses TIFF predictor 5',
    ],
    [
      {
        'a.tif': encodeTiff(image, {
          tile: 16,
          compression: 'deflate',
          tags: { 322: [8192], 323: [8192] },
        }),
      },
      'at most 256 MiB',
    ],
    [{ 'a.tif': '<html>Please log in</html>' }, 'a.tif is damaged: it has no TIFF signature'],
    [{ 'a.zip': '<html>Please log in</html>' }, 'a.zip is damaged'],
    [{ 'a.nitf': 'NITF02.10' }, 'a.nitf is truncated'],
    [{ 'a.cos': '<html>Please log in</html>' }, 'a.cos is damaged: it has no COSAR signature'],
    [{ 'IMG-HH-ALOS2015976960-140909-FBDR1.1__A': '' }, /FBDR1.1__A is truncated/],
    [{ 'a.zarr/.zgroup': '{}' }, 'a.zarr has no array of numbers'],
  ])('is rejected with its cause: case %#', async (contents, cause) => {
    const { datasets: descriptors, messages } = await discoverBlobs(contents);
    expect(messages).toMatch(cause);
    expect(descriptors).toEqual([]);
  });

  it('fails the read of a block that is damaged or holds more than it should', async () => {
    const bytes = encodeTiff(image, { stripRows: 6, compression: 'deflate' });
    bytes[bytes.length - 2] ^= 1;
    const oversized = encodeTiff(image, {
      stripRows: 6,
      compression: 'deflate',
      tags: { 256: [2] },
    });
    for (const tiff of [bytes, oversized]) {
      await expect(readPixels(await openBlobs({ 'a.tif': tiff }))).rejects.toThrow(
        'a.tif is damaged: the block at byte',
      );
    }
  });

  it.each(CONTAINER_NAMES)('throws only InputError for a damaged %s', async (name) => {
    const contents = await CONTAINERS[name](image);
    const paths = Object.keys(contents);
    const edits = fc.array(
      fc.tuple(fc.double({ min: 0, max: 1, noNaN: true }), fc.nat(999), fc.nat(255)),
      { minLength: 1, maxLength: 6 },
    );
    const property = fc.property(fc.constantFrom(...paths), edits, async (path, changes) => {
      const bytes = Buffer.from(contents[path as keyof typeof contents]);
      // Structure lies at the start of most files, and at the end of a zip.
      for (const [fraction, near, value] of changes)
        bytes[(fraction < 0.5 ? near : Math.floor(fraction * 1e6)) % bytes.length] = value;
      const { files, datasets: descriptors } = await discoverBlobs({
        ...contents,
        [path]: bytes,
      });
      for (const descriptor of descriptors) {
        const { height, width } = descriptor.info;
        await openDataset(files, descriptor)
          .then((opened) =>
            readPixels(opened, {
              row: 0,
              column: 0,
              height: Math.min(height, 6),
              width: Math.min(width, 8),
            }),
          )
          .catch((error: unknown) => expect(error).toMatchObject({ name: 'InputError' }));
      }
    });
    await fc.assert(property, { seed: 11, numRuns: Number(process.env.PROPERTY_RUNS ?? 40) });
  });
});

describe('dates', () => {
  it('reads back any time in the forms that products use', async () => {
    const dates = fc.date({
      min: new Date('1990-01-01'),
      max: new Date('2070-01-01'),
      noInvalidDate: true,
    });
    const property = fc.property(dates, (date) => {
      const iso = date.toISOString();
      const [, day, month, year] = date.toUTCString().split(' ');
      for (const text of [
        iso,
        iso.replace(/[-T:]/g, ' '),
        `${day}-${month.toUpperCase()}-${year} ${iso.slice(11, -1)}`,
      ]) {
        expect(parseDate(text)).toBe(iso);
      }
      expect(parseDateInName(`S1B_EW_${iso.slice(0, 19).replace(/[-:]/g, '')}_020496.tif`)).toBe(
        `${iso.slice(0, 19)}.000Z`,
      );
      expect(parseDateInName(`i_VV_${day}${month}${year}`)).toBe(
        `${iso.slice(0, 10)}T00:00:00.000Z`,
      );
    });
    await fc.assert(property, { seed: 3 });
  });

  it.each(['20231345.slc', '20230230.slc', 'orbit_12345678.slc', 'ALPSRP025826990.slc'])(
    'finds none in %s',
    (name) => {
      expect(parseDateInName(name)).toBeUndefined();
    },
  );
});
