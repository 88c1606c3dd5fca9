import { describe, expect, it } from 'vitest';
import { chooseDataset } from '../../../src/io/datasets/select';
import { readPixels } from '../../../src/io/rasters/decode';
import { openDataset } from '../../../src/io/datasets/open';
import { discoverBlobs, openBlobs } from '../../support/containers/blobs';
import {
  formatDimapHeader,
  formatEnviHeader,
  formatIsceXml,
  formatMosaicVrt,
} from '../../support/containers/headers';
import {
  encodeSamples,
  cropImage,
  extractComponent,
  createRandomImage,
  type TestImage,
} from '../../support/containers/image';
import { encodeTiff, type TiffOptions } from '../../support/containers/tiff';

const image = createRandomImage(40, 48);
const int16Image: TestImage = { ...image, sampleType: 'CInt16' };
const bandShape = extractComponent(image, 0);

/** Replaces both values of each pixel. */
function mapPixels(
  source: TestImage,
  transform: (first: number, second: number, index: number) => number[],
): TestImage {
  const { values } = source;
  const pixels = Array.from({ length: values.length / 2 }, (_, index) =>
    transform(values[2 * index], values[2 * index + 1], index),
  );
  return { ...source, values: Float32Array.from(pixels.flat()) };
}

const polarImage = mapPixels(image, (i, q) => [Math.hypot(i, q), Math.atan2(q, i)]);

function expectClose(actual: Float32Array, expected: ArrayLike<number>, tolerance = 1e-3): void {
  expect(actual).toHaveLength(expected.length);
  const errors = actual.map((value, index) => Math.abs(value - expected[index]));
  expect(Math.max(...errors)).toBeLessThan(tolerance);
}

function createTiff(source: TestImage, options: TiffOptions = {}): Buffer {
  return encodeTiff(source, { asTwoSamples: true, firstOffset: 4096, ...options });
}

function formatGdalMetadata(names: readonly string[], extraItems = ''): string {
  const items = names.map(
    (name, band) => `<Item name="DESCRIPTION" sample="${band}" role="description">${name}</Item>`,
  );
  return `<GDALMetadata>${items.join('')}${extraItems}</GDALMetadata>`;
}

function formatVrt(names: readonly string[]): string {
  const bands = names.map(
    (name, band) => `<VRTRasterBand dataType="Float32" subClass="VRTRawRasterBand">
      <Description>${name}</Description><SourceFilename>a.slc</SourceFilename>
      <ImageOffset>${4 * band}</ImageOffset><PixelOffset>8</PixelOffset></VRTRasterBand>`,
  );
  return `<VRTDataset rasterXSize="48" rasterYSize="40">${bands.join('')}</VRTDataset>`;
}

const NAMED_BAND_WRITERS = {
  TIFF: (source: TestImage, names: string[]) => ({
    'a.tif': createTiff(source, { tags: { 42112: formatGdalMetadata(names) } }),
  }),
  ENVI: (source: TestImage, names: string[]) => ({
    'a.hdr': formatEnviHeader(bandShape, { bands: 2, 'band names': `{${names.join(', ')}}` }),
    'a.slc': Buffer.concat([0, 1].map((band) => encodeSamples(extractComponent(source, band)))),
  }),
  VRT: (source: TestImage, names: string[]) => ({
    'b.vrt': formatVrt(names),
    'a.slc': encodeSamples(source),
  }),
  ISCE: (source: TestImage, names: string[]) => ({
    'a.slc.xml': formatIsceXml(bandShape, { number_bands: 2 }),
    'a.slc.vrt': formatVrt(names),
    'a.slc': encodeSamples(source),
  }),
  'BEAM-DIMAP': (source: TestImage, names: string[]) => ({
    'a.dim': formatDimapHeader('a', names),
    ...Object.fromEntries(
      names.flatMap((name, band) => [
        [`a.data/${name}.hdr`, formatEnviHeader(bandShape)],
        [`a.data/${name}.img`, encodeSamples(extractComponent(source, band))],
      ]),
    ),
  }),
};

describe.each(Object.entries(NAMED_BAND_WRITERS))('%s bands', (_, createFiles) => {
  it.each([
    [['i_VV', 'q_VV'], image],
    [['Real', 'Imaginary'], image],
    [['Q', 'I'], mapPixels(image, (i, q) => [q, i])],
    [['Amplitude_VV', 'Phase_VV'], polarImage],
  ])('named %j are one complex image', async (names, source) => {
    const raster = await openBlobs(createFiles(source, names));
    expect(raster.info.sampleType).toBe('CFloat32');
    expectClose(await readPixels(raster), image.values);
  });

  it.each([
    [['azimuth', 'range'], image],
    [['VV', 'VH'], image],
    [['real_VV', 'imag_VH'], image],
    [['amplitude', 'unwrapped_phase'], polarImage],
    [['amplitude', 'phase'], mapPixels(polarImage, (amplitude, phase) => [amplitude, 57 * phase])],
  ])('named %j stay two real images', async (names, source) => {
    const { main } = await discoverBlobs(createFiles(source, names));
    expect(main.map(({ info }) => info.sampleType)).toEqual(['Float32', 'Float32']);
  });
});

describe('two unnamed bands', () => {
  it.each<TiffOptions>([{}, { byteOrder: 'big' }, { tile: 16, compression: 'deflate' }])(
    'are I and Q if they hold Int16 speckle, with %j',
    async (options) => {
      const raster = await openBlobs({ 'a.tif': createTiff(int16Image, options) });
      expect(raster.info.sampleType).toBe('CInt16');
      expect(await readPixels(raster)).toEqual(image.values);
    },
  );

  it.each([
    ['a.hdr', formatEnviHeader(extractComponent(int16Image, 0), { bands: 2, interleave: 'bip' })],
    [
      'b.vrt',
      formatVrt(['', ''])
        .replaceAll('Float32', 'Int16')
        .replace('>4<', '>2<')
        .replaceAll('>8<', '>4<'),
    ],
  ])('are I and Q if they hold Int16 speckle described by %s', async (name, header) => {
    const raster = await openBlobs({ [name]: header, 'a.slc': encodeSamples(int16Image) });
    expect(await readPixels(raster)).toEqual(image.values);
  });

  it('are offered both joined and separately if they hold float speckle', async () => {
    const { files, datasets } = await discoverBlobs({ 'a.tif': createTiff(image) });
    expect(() => chooseDataset('a.tif', datasets)).toThrow('--dataset: i+q, 1, 2.');
    const raster = await openDataset(files, chooseDataset('a.tif', datasets, 'i+q'));
    expect(await readPixels(raster)).toEqual(image.values);
  });

  it('are I and Q of any signed type if product.xml says so', async () => {
    const raster = await openBlobs({
      'imagery/a_HH.tif': createTiff(image),
      'metadata/product.xml':
        '<product><sampleType>Complex</sampleType><ipdf>../imagery/a_HH.tif</ipdf></product>',
    });
    expect(await readPixels(raster)).toEqual(image.values);
  });

  it.each([
    ['amplitudes', mapPixels(int16Image, (a, b) => [Math.abs(a), Math.abs(b)])],
    ['decibels', mapPixels(int16Image, (a, b) => [a - 1500, b - 2200])],
    ['smooth offsets', mapPixels(int16Image, (_a, _b, n) => [(n % 48) - 24, n / 48 - 20])],
    ['zeros', mapPixels(int16Image, () => [0, 0])],
  ])('stay two bands if they hold %s', async (_, source) => {
    expect((await discoverBlobs({ 'a.tif': createTiff(source) })).datasets).toHaveLength(2);
  });

  it('remain available as bands, to --dataset and to a VRT', async () => {
    const expected = extractComponent(int16Image, 1);
    const { files, datasets: descriptors } = await discoverBlobs({
      'a.tif': createTiff(int16Image),
      'b.vrt': formatMosaicVrt(expected, [{ path: 'a.tif' }]).replace(
        '</SimpleSource>',
        '<SourceBand>2</SourceBand></SimpleSource>',
      ),
    });
    for (const dataset of ['2', 'b.vrt']) {
      const raster = await openDataset(files, chooseDataset('a.tif', descriptors, dataset));
      expect(await readPixels(raster)).toEqual(expected.values);
    }
  });
});

describe.each(['left', 'right'])('an ICEYE COG that looks %s', (direction) => {
  const properties = {
    start_datetime: '2023-12-25T04:04:35.674Z',
    'sar:observation_direction': direction,
    'sar:pixel_spacing_azimuth': 0.07,
    'sar:pixel_spacing_range': 0.18,
    'view:incidence_angle': 28.7,
    'iceye:amplitude_mapping': { function: 'power', parameters: { scale: 1, exponent: 0.25 } },
  };
  const stored = mapPixels({ ...polarImage, height: 48, width: 40 }, (_a, _b, index) => {
    const row = direction === 'left' ? 39 - (index % 40) : index % 40;
    const offset = 2 * (row * 48 + Math.floor(index / 40));
    return [polarImage.values[offset] ** 0.25 / 0.5, (polarImage.values[offset + 1] + 3) / 0.01];
  });
  const items = `<Item name="ICEYE_PROPERTIES">${JSON.stringify(properties).replaceAll('"', '&amp;quot;')}</Item>
    <Item name="NAME" sample="0">AMPLITUDE</Item><Item name="NAME" sample="1">PHASE</Item>
    <Item name="SCALE" sample="0" role="scale">0.5</Item>
    <Item name="SCALE" sample="1" role="scale">0.01</Item>
    <Item name="OFFSET" sample="1" role="offset">-3</Item>`;
  const tiePoints = [0, 47].flatMap((row) =>
    [0, 39].flatMap((column) => [column + 0.5, row + 0.5, 0, 10 + row, 20 + column, 0]),
  );
  const tags = {
    33922: tiePoints,
    34735: [1, 1, 0, 1, 1024, 0, 1, 2],
    42112: formatGdalMetadata([], items),
  };

  it('has azimuth in rows, linear amplitude and its metadata', async () => {
    const raster = await openBlobs({ 'a.tif': createTiff(stored, { tags }) });
    expect(raster.info).toMatchObject({
      height: 40,
      width: 48,
      date: '2023-12-25T04:04:35.674Z',
      spacingMetres: { azimuth: 0.07, range: 0.18 },
      incidenceDegrees: 28.7,
      geolocation: {
        latitudes: direction === 'left' ? [59, 59, 20, 20] : [20, 20, 59, 59],
        longitudes: [10, 57, 10, 57],
      },
    });
    expectClose(await readPixels(raster), image.values);
    const rect = { row: 3, column: 7, height: 11, width: 5 };
    expectClose(await readPixels(raster, rect), cropImage(image, rect).values);
  });

  it('is refused under its product name without its properties', async () => {
    const bandItems = items.replace(/<Item name="ICEYE_PROPERTIES">.*/, '');
    const tiff = createTiff(stored, { tags: { 42112: formatGdalMetadata([], bandItems) } });
    await expect(openBlobs({ 'ICEYE_X2_SLC.tif': tiff })).rejects.toThrow(
      'ICEYE_X2_SLC.tif is named as an ICEYE product but has no ICEYE_PROPERTIES',
    );
    expect((await openBlobs({ 'a.tif': tiff })).info).toMatchObject({ height: 48, width: 40 });
  });
});
