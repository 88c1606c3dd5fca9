import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openRaster } from '../../../src/node/open-raster';
import {
  chooseDataset,
  findMatchingDataset,
  orderByDate,
  listPairNotes,
} from '../../../src/io/datasets/select';
import { readPixels } from '../../../src/io/rasters/decode';
import { openDataset } from '../../../src/io/datasets/open';
import { CONTAINERS, createSafeFiles, createSnapBands } from '../../support/containers/containers';
import { discoverBlobs, openBlobs } from '../../support/containers/blobs';
import { writeFiles } from '../../support/containers/files';
import { createComplexDataset, encodeHdf5 } from '../../support/containers/hdf5';
import {
  formatDimapHeader,
  formatEnviHeader,
  formatIsceXml,
  formatRawVrt,
  formatRoiPacHeader,
} from '../../support/containers/headers';
import { encodeSamples, cropImage, createRandomImage } from '../../support/containers/image';
import { encodeTiff } from '../../support/containers/tiff';
import { createTempDirectory } from '../../support/temp-directory';

const scratch = createTempDirectory();
const image = createRandomImage(6, 8);
const other = createRandomImage(6, 8, 'CFloat32', 2);
const createDoubles = (...values: number[]) => ({ data: Float64Array.from(values) });

describe('Sentinel-1', () => {
  const bursts = (first: number, hasIds: boolean) =>
    [0, 1, 2].map((index) => ({
      id: hasIds ? first + index : undefined,
      seconds: 2.758 * (first + index) + first / 1e4,
    }));

  it.each([true, false])('matches the bursts of two products (identifiers: %s)', async (hasIds) => {
    const early = await discoverBlobs(createSafeFiles(image, '2022-04-02', bursts(100, hasIds)));
    const late = await discoverBlobs(createSafeFiles(other, '2022-04-14', bursts(101, hasIds)));
    const matches = early.datasets.map(
      (descriptor) => findMatchingDataset(descriptor, late.datasets)?.dataset,
    );
    expect(matches).toEqual(['IW1/VV', undefined, 'IW1/VV/1', 'IW1/VV/2']);
    expect(listPairNotes(early.datasets[2].info, late.datasets[1].info)).toEqual([
      expect.stringContaining('not coregistered'),
    ]);
    expect(listPairNotes(early.datasets[2].info, late.datasets[2].info)[1]).toContain(
      'bursts differ',
    );
    expect(orderByDate(late.main[0], early.main[0])).toEqual([early.main[0], late.main[0]]);
  });

  it('reads one burst', async () => {
    const directory = writeFiles(
      join(scratch, 'safe'),
      createSafeFiles(image, '2022-04-02', bursts(100, true)),
    );
    const raster = await openRaster(join(directory, '2022-04-02.SAFE'), { dataset: 'iw1/vv/2' });
    expect(await readPixels(raster)).toEqual(
      cropImage(image, { row: 2, column: 0, height: 2, width: 8 }).values,
    );
  });
});

describe('BEAM-DIMAP', () => {
  const names = ['VV_mst_19Mar2023', 'VV_slv1_31Mar2023'];
  const metadata = {
    first_line_time: '19-MAR-2023 05:50:05.14',
    range_spacing: 2.33,
    azimuth_spacing: 13.9,
  };
  const stack = {
    'a.dim': formatDimapHeader(
      'a',
      names.flatMap((name) => [`i_${name}`, `q_${name}`]),
      metadata,
    ),
    ...createSnapBands(image, names[0]),
    ...createSnapBands({ ...other, sampleType: 'CInt16' }, names[1]),
  };

  it('finds both images of a stack, each with its own date', async () => {
    const { files, main } = await discoverBlobs(stack);
    expect(main.map(({ info }) => info.date)).toEqual([
      '2023-03-19T05:50:05.140Z',
      '2023-03-31T00:00:00.000Z',
    ]);
    expect(main[0].info.spacingMetres).toEqual({ azimuth: 13.9, range: 2.33 });
    expect(
      await readPixels(await openDataset(files, chooseDataset('a.dim', main, 'slv1'))),
    ).toEqual(other.values);
    expect(() => chooseDataset('a.dim', main)).toThrow(
      `Choose one with --dataset: ${names.join(', ')}`,
    );
    expect(() => chooseDataset('a.dim', main, 'HH')).toThrow('has no dataset "HH"');
  });

  it('reports Q as missing when only I is given', async () => {
    const { messages } = await discoverBlobs(
      Object.fromEntries(Object.entries(createSnapBands(image, 'VV')).slice(0, 2)),
    );
    expect(messages).toContain('needs q_VV.hdr, q_VV.img');
  });
});

describe.each([undefined, 'latest'] as const)('HDF5 written with library version %s', (libver) => {
  it('geolocates a GSLC by the centres of its pixels', async () => {
    const grid = 'science/LSAR/GSLC/grids/frequencyA';
    const padding = Array.from({ length: 60 }, (_, index) => [
      `${grid}/unused${index}`,
      createDoubles(index),
    ]);
    const datasets = {
      ...Object.fromEntries(padding),
      [`${grid}/HH`]: createComplexDataset(image, [4, 4]),
      [`${grid}/HV`]: createComplexDataset(other),
      [`${grid}/projection`]: { data: Int32Array.of(3031) },
      [`${grid}/xCoordinates`]: createDoubles(105, 115),
      [`${grid}/yCoordinates`]: createDoubles(-2.5, -7.5),
      'science/LSAR/identification/zeroDopplerStartTime': { data: '2026-01-02T03:04:05.000000000' },
    };
    const { files, datasets: descriptors } = await discoverBlobs({
      'a.h5': await encodeHdf5(datasets, libver),
    });
    expect(descriptors[0].info).toMatchObject({
      format: 'NISAR GSLC',
      date: '2026-01-02T03:04:05.000Z',
      geolocation: { crs: 'EPSG:3031', transform: [100, 10, 0, 0, 0, -5] },
    });
    expect(
      await readPixels(await openDataset(files, chooseDataset('a.h5', descriptors, 'A/HH'))),
    ).toEqual(image.values);
    expect(
      await readPixels(await openDataset(files, chooseDataset('a.h5', descriptors, 'hv'))),
    ).toEqual(other.values);
  });

  it('locates an RSLC on the layer nearest the ellipsoid', async () => {
    const [swaths, grid] = ['swaths', 'metadata/geolocationGrid'].map(
      (name) => `science/LSAR/RSLC/${name}`,
    );
    const cube = (...values: number[]) => ({
      ...createDoubles(9, 9, 9, 9, ...values),
      shape: [2, 2, 2],
      chunks: [2, 1, 2],
    });
    const datasets = {
      [`${swaths}/frequencyA/HH`]: createComplexDataset(image),
      [`${swaths}/frequencyA/slantRange`]: createDoubles(800, 802),
      [`${swaths}/zeroDopplerTime`]: createDoubles(50, 50.5),
      [`${grid}/epsg`]: { data: BigInt64Array.of(4326n) },
      [`${grid}/heightAboveEllipsoid`]: createDoubles(-500, 0),
      [`${grid}/zeroDopplerTime`]: createDoubles(49, 53),
      [`${grid}/slantRange`]: createDoubles(800, 820),
      [`${grid}/coordinateX`]: cube(10, 11, 10, 11),
      [`${grid}/coordinateY`]: cube(60, 60, 61, 61),
    };
    const { info } = await openBlobs({ 'a.h5': await encodeHdf5(datasets, libver) });
    expect(info.geolocation).toEqual({
      kind: 'grid',
      rows: [-2, 6],
      columns: [0, 10],
      latitudes: [60, 60, 61, 61],
      longitudes: [10, 11, 10, 11],
    });
  });
});

describe('geolocation', () => {
  const readGeolocation = async (contents: Parameters<typeof openBlobs>[0]) =>
    (await openBlobs(contents)).info.geolocation;
  const raster = { 'a.slc': encodeSamples(image) };

  it('is not taken from a placeholder transform', async () => {
    const vrt = formatRawVrt(image, 'a.slc').replace(
      '<VRTRasterBand',
      '<SRS>EPSG:4326</SRS><GeoTransform>0, 1, 0, 0, 0, 1</GeoTransform>$&',
    );
    expect(await readGeolocation({ ...raster, 'a.slc.vrt': vrt })).toBeUndefined();
  });

  it('is read from ENVI and ROI_PAC headers', async () => {
    const header = formatEnviHeader(image, {
      'map info': '{UTM, 1.5, 1.5, 500005, 7000005, 10, 10, 33, South, WGS-84}',
    });
    expect(await readGeolocation({ ...raster, 'a.hdr': header })).toMatchObject({
      crs: 'EPSG:32733',
      transform: [500_000, 10, 0, 7_000_010, 0, -10],
    });
    const rsc = formatRoiPacHeader(image, {
      X_FIRST: 150,
      X_STEP: 0.25,
      Y_FIRST: -33,
      Y_STEP: -0.25,
    });
    expect(await readGeolocation({ ...raster, 'a.slc.rsc': rsc })).toMatchObject({
      crs: 'EPSG:4326',
      transform: [150, 0.25, 0, -33, 0, -0.25],
    });
  });

  it('is read from GeoKeys that define their own projection', async () => {
    const keys = [1, 1, 0, 4, 1024, 0, 1, 1, 3072, 0, 1, 32767, 3075, 0, 1, 15, 3081, 34736, 1, 0];
    const tags = {
      33550: [100, 100, 0],
      33922: [0, 0, 0, 2000, -3000, 0],
      34735: keys,
      34736: [-71],
    };
    expect(await readGeolocation({ 'a.tif': encodeTiff(image, { tags }) })).toMatchObject({
      crs: expect.stringContaining('+proj=stere +lat_0=-90 +lat_ts=-71'),
      transform: [2000, 100, 0, -3000, 0, -100],
    });
  });

  it('is sampled from latitude and longitude rasters, over their empty border', async () => {
    const createLookup = (name: string, getValue: (row: number, column: number) => number) => {
      const values = Float32Array.from({ length: 48 }, (_, at) =>
        at < 8 || at % 8 === 7 ? 0 : getValue(at >> 3, at % 8),
      );
      const realRaster = { ...image, sampleType: 'Float64', values } as const;
      return {
        [`geom_reference/${name}.rdr.full`]: encodeSamples(realRaster),
        [`geom_reference/${name}.rdr.full.xml`]: formatIsceXml(realRaster),
      };
    };
    const stacked = Object.entries(CONTAINERS.ISCE(image)).map(([path, content]) => [
      `SLC/20210304/${path}`,
      content,
    ]);
    const directory = writeFiles(join(scratch, 'stack'), {
      ...Object.fromEntries(stacked),
      ...createLookup('lat', (row) => 50 + row / 4),
      ...createLookup('lon', (_, column) => 5 + column / 8),
      ...createLookup('los', () => 39),
    });
    const { info } = await openRaster(join(directory, 'SLC/20210304/a.slc'));
    expect(info).toMatchObject({ date: '2021-03-04T00:00:00.000Z', incidenceDegrees: 39 });
    expect(info.geolocation).toMatchObject({
      latitudes: Array.from({ length: 48 }, (_, at) => 50 + (at >> 3) / 4),
      longitudes: Array.from({ length: 48 }, (_, at) => 5 + (at % 8) / 8),
    });
  });
});
