import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createSensorModel } from '../../src/geometry/sensor-model';
import { listDatasets, openRaster } from '../../src/node/open-raster';
import { readPixels } from '../../src/io/rasters/decode';
import type { ByteOrder } from '../../src/model/sample-type';
import { encodeZip } from '../support/containers/containers';
import { readFiles, writeFiles, writeSparse } from '../support/containers/files';
import { formatEnviHeader } from '../support/containers/headers';
import {
  encodeSamples,
  extractComponent,
  createRandomImage,
  type TestImage,
} from '../support/containers/image';
import { driftscope } from '../support/driftscope';
import { getSamplePath } from '../support/samples';
import { createTempDirectory } from '../support/temp-directory';

interface ManifestRaster {
  readonly file: string;
  readonly dataset?: string;
  readonly width: number;
  readonly height: number;
  readonly pixels: readonly { row: number; col: number; re: number; im: number | null }[];
}

const directory = createTempDirectory();
const { sets } = JSON.parse(readFileSync(getSamplePath('manifest.json'), 'utf8')) as {
  sets: { dir: string; rasters?: ManifestRaster[] }[];
};
const manifestRasters = sets.flatMap(({ dir, rasters = [] }) =>
  rasters.map((raster) => ({
    ...raster,
    path: getSamplePath(dir, raster.file),
    // SICD is transposed. The sample is square.
    pixels: raster.pixels.map((pixel) =>
      dir === 'formats/sicd' ? { ...pixel, row: pixel.col, col: pixel.row } : pixel,
    ),
  })),
);

type FieldRaster = Pick<ManifestRaster, 'dataset' | 'pixels'> & { shape: [number, number] };
const field = JSON.parse(readFileSync(getSamplePath('field/manifest.json'), 'utf8')) as {
  sets: { dir: string; files: { file: string; rasters?: FieldRaster[] }[] }[];
};
// The two bands of the ICEYE COG open as one complex image, which has its own test below.
const fieldRasters = field.sets
  .filter(({ dir }) => dir !== 'iceye-cog')
  .flatMap(({ dir, files }) =>
    files.flatMap(({ file, rasters = [] }) =>
      rasters.map(({ shape: [height, width], dataset, pixels }) => ({
        file,
        path: getSamplePath('field', dir, file),
        dataset: dataset === 'band 1' ? undefined : dataset,
        height,
        width,
        pixels,
      })),
    ),
  );

it.each([...manifestRasters, ...fieldRasters])(
  'gives the listed pixels of $file through driftscope info',
  async ({ path, dataset, width, height, pixels }) => {
    const flags = pixels.flatMap(({ row, col }) => ['--pixel', `${row},${col}`]);
    const { stdout, stderr } = await driftscope([
      'info',
      path,
      ...flags,
      ...(dataset ? ['--dataset', dataset] : []),
    ]);
    expect(stderr).toBe('');
    expect(JSON.parse(stdout)).toMatchObject({
      width,
      height,
      pixels: pixels.map(({ re, im }) => [re, im ?? 0]),
    });
  },
);

/** A sparse raster of `height` rows, of which only the last holds samples. */
function writeLastRow(path: string, height: number, row: TestImage, byteOrder: ByteOrder): void {
  const bytes = encodeSamples(row, byteOrder);
  writeSparse(path, [[(height - 1) * bytes.length, bytes]]);
}

function copyHeader(path: string): string {
  const name = basename(path);
  return join(
    writeFiles(directory, { [name]: readFileSync(getSamplePath('formats', path)) }),
    name,
  );
}

describe('real headers, with rasters built to match', () => {
  const UAVSAR_PASS = 'brazos_14937_17087-002_17088-003_0001d_s01_L090HH_01.T2.slc';
  it.each([
    [
      'gamma/20151127_VV_IW1.slc.par',
      '20151127_VV_IW1.slc',
      16_456,
      21_998,
      'CFloat32',
      'big',
      {
        date: '2015-11-27T19:14:50.095Z',
        spacingMetres: { azimuth: 14.06986, range: 2.329562 },
        incidenceDegrees: 30.7593,
      },
    ],
    [
      'gamma/20151127_VV.slc.par',
      '20151127_VV.slc',
      15797,
      67987,
      'CFloat32',
      'big',
      { date: expect.stringContaining('2015-11-27T19:14') },
    ],
    [
      'gamma/output_20170411.slc.par',
      'output_20170411.slc',
      29475,
      20748,
      'CInt16',
      'big',
      { date: expect.stringContaining('2017-04-11T19:28') },
    ],
    [
      'gamma/test_alos.slc.par',
      'test_alos.slc',
      27131,
      9640,
      'CFloat32',
      'big',
      { date: expect.stringContaining('2010-01-17T15:29') },
    ],
    [
      'gmtsar/S1A20150526_F1.PRM',
      'S1A20150526_F1.SLC',
      12_196,
      21_928,
      'CInt16',
      'little',
      { date: '2015-05-26T01:49:35.275Z', rangeSpacingMetres: expect.closeTo(2.32956, 4) },
    ],
    [
      'uavsar/brazos_14937_17090_017_170903_L090_CX_01.ann',
      UAVSAR_PASS,
      273_921,
      9900,
      'CFloat32',
      'little',
      { date: '2017-09-01T16:19:37.000Z', spacingMetres: { azimuth: 0.6, range: 1.66551366 } },
    ],
  ] as const)('%s', async (header, name, height, width, sampleType, byteOrder, info) => {
    const row = createRandomImage(1, width, sampleType);
    writeLastRow(join(directory, name), height, row, byteOrder);
    for (const path of [copyHeader(header), join(directory, name)]) {
      const raster = await openRaster(path);
      expect(raster.info).toMatchObject({ height, width, sampleType, ...info });
      expect(await readPixels(raster, { row: height - 1, column: 0, height: 1, width })).toEqual(
        row.values,
      );
    }
  });

  it('a geocoded ROI_PAC interferogram, two bands by line', async () => {
    const header = copyHeader('roipac/geo_060619-060828.unw.rsc');
    const row = createRandomImage(1, 2 * 5451, 'Float32');
    writeLastRow(header.replace('.rsc', ''), 4366, row, 'little');
    const raster = await openRaster(header, { dataset: '2' });
    expect(raster.info).toMatchObject({
      date: '2006-06-19T00:00:00.000Z',
      geolocation: { crs: 'EPSG:4326' },
    });
    expect(await readPixels(raster, { row: 4365, column: 0, height: 1, width: 5451 })).toEqual(
      row.values.slice(5451),
    );
  });

  it('a BEAM-DIMAP split, with its tie points', async () => {
    const stem = 'S1A_IW_SLC__1SDV_20181115T125000_20181115T125015_024599_02B387_2799_split';
    const data = join(directory, `${stem}.data`);
    const [height, width] = [1488, 20_513];
    const row = createRandomImage(1, width, 'CInt16');
    for (const [index, name] of ['latitude', 'longitude'].entries()) {
      const values = Float32Array.from(
        { length: 63 },
        (_, offset) => 30 + (index ? offset % 21 : Math.floor(offset / 21)),
      );
      const grid = { height: 3, width: 21, sampleType: 'Float32', values } as const;
      const [band, part] = [`${'iq'[index]}_IW1_VH`, extractComponent(row, index)];
      writeFiles(data, {
        [`tie_point_grids/${name}.hdr`]: formatEnviHeader(grid, { 'byte order': 1 }),
        [`tie_point_grids/${name}.img`]: encodeSamples(grid, 'big'),
        [`${band}.hdr`]: formatEnviHeader({ ...part, height }, { 'byte order': 1 }),
      });
      writeLastRow(join(data, `${band}.img`), height, part, 'big');
    }
    const raster = await openRaster(copyHeader(`snap-dimap/${stem}.dim`));
    expect(raster.info).toMatchObject({
      sampleType: 'CInt16',
      date: '2018-11-15T12:50:05.141Z',
      spacingMetres: { range: 2.329562 },
      geolocation: { rows: [-1488, 0, 1488] },
      radar: { firstLineSeconds: expect.closeTo(46_205.140_583, 6), lookSide: 'right' },
    });
    expect(await readPixels(raster, { row: height - 1, column: 0, height: 1, width })).toEqual(
      row.values,
    );
  });
});

it.each([0, 6])('finds the swath and bursts of a SAFE zipped at level %i', async (level) => {
  writeFiles(directory, {
    'safe.zip': await encodeZip(readFiles(getSamplePath('formats/sentinel1-safe')), level),
  });
  const [swath, ...bursts] = await listDatasets(join(directory, 'safe.zip'));
  expect(swath).toMatchObject({ dataset: 'IW1/HH', info: { width: 21_169, height: 13_500 } });
  expect(bursts.map(({ info }) => info.acquisition?.burst?.id)).toEqual(
    Array.from({ length: 9 }, (_, index) => 365_915 + index),
  );
});

it('geolocates the overlap of two bursts consistently', async () => {
  const [, first, second] = await listDatasets(getSamplePath('formats/sentinel1-safe'));
  const [above, below] = await Promise.all(
    [first, second].map(({ info }) => createSensorModel(info.geolocation!)),
  );
  // The second burst starts 2.760612 s after the first: 1343 lines.
  const location = above.toLatLon({ azimuth: 1343 + 50, range: 9000 });
  expect(below.toPixel(location)).toEqual({
    azimuth: expect.closeTo(50, -0.7),
    range: expect.closeTo(9000, -1.5),
  });
});

it.each([
  ['pairs/s1-snap-2023/20230319.slc', 52.37, 4.9],
  [
    'pairs/s1-sea-ice-2020/clip_HH_S1B_EW_GRDM_1SDH_20200301T083237_20200301T083346_020496_026D68_5471_adjusted.tif',
    83.55,
    10.52,
  ],
])('geolocates the centre of %s', async (path, latitude, longitude) => {
  const { geolocation, height, width } = (await openRaster(getSamplePath(path))).info;
  const centre = (await createSensorModel(geolocation!)).toLatLon({
    azimuth: height / 2,
    range: width / 2,
  });
  expect(centre).toEqual({
    latitude: expect.closeTo(latitude, 2),
    longitude: expect.closeTo(longitude, 2),
  });
});

it('opens a real ICEYE COG as one complex image with azimuth in rows', async () => {
  const name = 'ICEYE_D59J8T_20231225T040435Z_3175275_X31_SLEDF_crop_SLC.tif';
  const raster = await openRaster(getSamplePath('field/iceye-cog', name));
  expect(raster.info).toMatchObject({
    sampleType: 'CFloat32',
    height: 192,
    width: 128,
    date: '2023-12-25T04:04:42.885Z',
    spacingMetres: { azimuth: 0.067555, range: 0.183056 },
    incidenceDegrees: 28.670126,
  });
  // GDAL reads 12585 and 23516 at row 10, column 20 of the TIFF.
  const amplitude = (12_585 * 0.000_288_185_899) ** 4;
  const phase = 23_516 * 9.587_526_218e-5 - Math.PI;
  expect([...(await readPixels(raster, { row: 171, column: 10, height: 1, width: 1 }))]).toEqual([
    expect.closeTo(amplitude * Math.cos(phase), 3),
    expect.closeTo(amplitude * Math.sin(phase), 3),
  ]);
});
