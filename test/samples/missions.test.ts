// Real headers of the missions' products, with rasters built to match where only headers exist.

import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { pair, type AxisPair } from '../../src/core/axes';
import { computeDistanceMetres, fromCartesian, type LatLon } from '../../src/geometry/ellipsoid';
import { createRangeDopplerModel, GroundPosition } from '../../src/geometry/range-doppler';
import { createSensorModel } from '../../src/geometry/sensor-model';
import { readPixels } from '../../src/io/rasters/decode';
import type { RasterInfo } from '../../src/model/raster';
import { openRaster } from '../../src/node/open-raster';
import { writeFiles, writeSparse } from '../support/containers/files';
import { createRandomImage } from '../support/containers/image';
import {
  createAlosFiles,
  createRadarsatFiles,
  createSicdFiles,
  encodeCosarHeader,
  encodeCosarLines,
} from '../support/containers/missions';
import { PASS } from '../support/containers/pass';
import { encodeTiff } from '../support/containers/tiff';
import { getSamplePath } from '../support/samples';
import { createTempDirectory } from '../support/temp-directory';

const directory = createTempDirectory();

async function measureMisplacement(info: RasterInfo, pixel: AxisPair, expected: LatLon) {
  return computeDistanceMetres(
    (await createSensorModel(info.geolocation!)).toLatLon(pixel),
    expected,
  );
}

/** The real and imaginary part of a pixel, as GDAL reads them from one band or from two. */
function readWithGdal(path: string, row: number, column: number): number[] {
  const text = execFileSync('gdallocationinfo', ['-valonly', path, String(column), String(row)], {
    encoding: 'utf8',
  });
  return text.match(/-?[\d.]+/g)!.map(Number);
}

const readPixel = async (path: string, row: number, column: number) => [
  ...(await readPixels(await openRaster(path), { row, column, height: 1, width: 1 })),
];

it('locates a SICD crop at its corners', async () => {
  const { info } = await openRaster(getSamplePath('formats/sicd/cropped_sicd_110.nitf'));
  expect(info.spacingMetres).toEqual({
    azimuth: expect.closeTo(1.2793, 2),
    range: expect.closeTo(0.9094, 4),
  });
  // The header gives no height for its corners, so only their azimuth is exact.
  for (const [row, latitude, longitude] of [
    [0, 47.898_108_39, 12.227_657_22],
    [4, 47.898_062_89, 12.227_646_93],
  ]) {
    const pixel = { azimuth: NaN, range: NaN };
    createRangeDopplerModel(info.radar!).project(
      new GroundPosition().setGeodetic(latitude, longitude, 488),
      pixel,
    );
    expect(pixel.azimuth).toBeCloseTo(row, 0);
    expect(await measureMisplacement(info, pair(row, 0), { latitude, longitude })).toBeLessThan(20);
  }
});

it('reads a TanDEM-X product as GDAL does, and locates it at its centre', async () => {
  const name = 'TDX1_SAR__SSC______SM_S_SRA_20170411T192821_20170411T192829.xml';
  const path = join(
    writeFiles(directory, { [name]: readFileSync(getSamplePath('formats/terrasar-x', name)) }),
    name,
  );
  const [height, width] = [29_475, 20_748];
  const line = createRandomImage(1, width);
  const bytes = encodeCosarLines(line);
  mkdirSync(join(directory, 'IMAGEDATA'));
  writeSparse(join(directory, 'IMAGEDATA/IMAGE_HH_SRA_strip_009.cos'), [
    [0, encodeCosarHeader({ height, width })],
    [(height + 3) * bytes.length, bytes],
  ]);
  expect(await readPixel(path, height - 1, 20_000)).toEqual([
    ...line.values.subarray(40_000, 40_002),
  ]);
  expect(readWithGdal(path, height - 1, 20_000)).toEqual([...line.values.subarray(40_000, 40_002)]);
  const { info } = await openRaster(path);
  expect(info).toMatchObject({
    date: '2017-04-11T19:28:21.237Z',
    spacingMetres: { azimuth: expect.closeTo(1.9306, 2), range: expect.closeTo(0.9094, 4) },
    incidenceDegrees: expect.closeTo(35.33, 1),
  });
  // The annotated centre lies on the terrain, and the grid at the scene's mean height.
  const centre = { latitude: -35.250_858_07, longitude: 149.091_096_43 };
  expect(await measureMisplacement(info, pair(14_737, 10_199), centre)).toBeLessThan(250);
});

async function openCapellaHeader(stem: string) {
  const text = readFileSync(
    getSamplePath('field/capella-headers', `${stem}_extended.json`),
    'utf8',
  );
  const { image } = (
    JSON.parse(text) as {
      collect: {
        image: {
          rows: number;
          columns: number;
          center_pixel: { target_position: [number, number, number] };
        };
      };
    }
  ).collect;
  // One strip that was never written stands for the whole image.
  const tiff = encodeTiff(createRandomImage(1, 1, 'CInt16'), {
    tags: {
      256: [image.columns],
      257: [image.rows],
      259: [8],
      273: [0],
      278: [image.rows],
      279: [0],
    },
  });
  writeFiles(directory, { [`${stem}.tif`]: tiff, [`${stem}_extended.json`]: text });
  return { image, info: (await openRaster(join(directory, `${stem}_extended.json`))).info };
}

it('locates a Capella stripmap image at its centre', async () => {
  const { info, image } = await openCapellaHeader(
    'CAPELLA_C11_SM_SLC_VV_20251031191104_20251031191109',
  );
  expect(info).toMatchObject({
    spacingMetres: { azimuth: expect.closeTo(1.089, 3) },
    incidenceDegrees: expect.closeTo(32.31, 1),
  });
  const centre = pair(image.rows / 2, image.columns / 2);
  expect(
    await measureMisplacement(info, centre, fromCartesian(image.center_pixel.target_position)),
  ).toBeLessThan(2);
});

it('withholds metres from a Capella spotlight image in polar format', async () => {
  const { info } = await openCapellaHeader('CAPELLA_C13_SP_SLC_HH_20241126045307_20241126045346');
  expect(info).toMatchObject({
    height: 118_663,
    date: '2024-11-26T04:53:08.030Z',
    unknownSpacingReason: expect.stringContaining('polar format'),
  });
  expect(info.spacingMetres).toBeUndefined();
});

it('locates an ICEYE crop by its own corners, not by the orbit of the whole image', async () => {
  const { info } = await openRaster(
    getSamplePath('field/iceye-cog/ICEYE_D59J8T_20231225T040435Z_3175275_X31_SLEDF_crop_SLC.tif'),
  );
  expect(info.radar).toBeUndefined();
  // The middle of the `bbox` in its STAC item.
  expect(
    await measureMisplacement(info, pair(95.5, 63.5), {
      latitude: 20.680_799_58,
      longitude: -88.566_622_93,
    }),
  ).toBeLessThan(1);
});

it.each(['20230319', '20230331'])(
  'reads the ZNAP product of %s as its ISCE conversion',
  async (day) => {
    const [znap, isce] = await Promise.all(
      ['-coreg.znap', '.slc'].map((suffix) =>
        openRaster(getSamplePath('pairs/s1-snap-2023', day + suffix)),
      ),
    );
    expect(await readPixels(znap)).toEqual(await readPixels(isce));
    expect(znap.info.date?.replaceAll('-', '').slice(0, 8)).toBe(day);
    // The tie points lie at an interpolated height, and the conversion's `lat` and `lon` on the terrain.
    const expected = (await createSensorModel(isce.info.geolocation!)).toLatLon(pair(42, 170));
    expect(await measureMisplacement(znap.info, pair(42, 170), expected)).toBeLessThan(100);
  },
);

it.each([
  ['summary.txt', 'The ALOS product ALOS2084356660-151215-FBDR1.1__A needs its IMG file'],
  ['VOL-ALOS2084356660-151215-FBDR1.1__A', 'needs its IMG file'],
  ['IMG-HH-ALOS2015976960-140909-FBDR1.5GUA', 'type IU2, not the C*8 of level 1.1'],
])('says what the ALOS-2 sample %s lacks', async (name, cause) => {
  await expect(openRaster(getSamplePath('formats/alos2-ceos', name))).rejects.toThrow(cause);
});

const image = createRandomImage(30, 20);

it.each([
  ['SICD', createSicdFiles(image, PASS, { pixelType: 'RE16I_IM16I' }), 'a.nitf', 7, 4],
  ['RADARSAT-2', createRadarsatFiles(image), 'product.xml', 25, 7],
  // GDAL 3.6's JAXAPALSAR driver reads each line one record early.
  [
    'ALOS',
    createAlosFiles(image, PASS, 'ALPSRP212176530-H1.1__A'),
    'VOL-ALPSRP212176530-H1.1__A',
    5,
    7,
  ],
])(
  'reads the same %s pixel as GDAL, at its stored position',
  async (name, contents, file, row, column) => {
    const path = join(writeFiles(join(directory, name), contents), file);
    expect(await readPixel(path, 4, 7)).toEqual(readWithGdal(path, row, column));
  },
);

it.each(['NONE', 'BLOSC', 'ZSTD', 'ZLIB'])(
  'reads a geocoded complex store that GDAL wrote with the codec %s',
  async (codec) => {
    const source = join(writeFiles(directory, { 'source.tif': encodeTiff(image) }), 'source.tif');
    const path = join(directory, `${codec}.zarr`);
    const options = [`COMPRESS=${codec}`, 'BLOCKSIZE=16,8'].flatMap((option) => ['-co', option]);
    execFileSync('gdal_translate', [
      '-q',
      '-of',
      'Zarr',
      '-a_srs',
      'EPSG:32633',
      '-a_ullr',
      '500000',
      '6000300',
      '500100',
      '6000000',
      ...options,
      source,
      path,
    ]);
    const raster = await openRaster(path);
    expect(await readPixels(raster)).toEqual(image.values);
    expect(raster.info.geolocation).toMatchObject({
      transform: [500_000, 5, 0, 6_000_300, 0, -10],
    });
  },
);
