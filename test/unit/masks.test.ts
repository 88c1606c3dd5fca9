import { BlobWriter, Uint8ArrayReader, ZipWriter } from '@zip.js/zip.js';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { pair } from '../../src/core/axes';
import { loadProjection } from '../../src/geometry/crs';
import { createSensorModel } from '../../src/geometry/sensor-model';
import { applyTerrain } from '../../src/geometry/terrain-model';
import { readRasterMask } from '../../src/io/masks/raster-mask';
import { readMaskFile, readRegions } from '../../src/io/masks/read-mask';
import { memoryRaster } from '../../src/io/rasters/memory-raster';
import { createBlobFileSet } from '../../src/io/sources/blob-files';
import { createParamsFile, readParamsFile } from '../../src/io/storage/params-file';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import { PixelMask, PixelMaskBuilder } from '../../src/model/pixel-mask';
import type { RasterInfo } from '../../src/model/raster';
import { planLayout } from '../../src/model/run-config';
import { postprocess } from '../../src/postprocess/postprocess';
import { encodeTiff } from '../support/containers/tiff';
import { createRadar, createTestTerrain } from '../support/orbit-pair';
import { createGrid, createSyntheticField } from '../support/synthetic-field';

const PLAIN: RasterInfo = {
  name: 'ref',
  format: 'raw',
  height: 200,
  width: 300,
  sampleType: 'CFloat32',
  byteOrder: 'little',
};
const UTM: RasterInfo = {
  ...PLAIN,
  geolocation: {
    kind: 'transform',
    crs: 'EPSG:32622',
    transform: [600_000, 100, 0, 7_500_000, 0, -100],
  },
};
const UTM_PRJ =
  'PROJCS["WGS_1984_UTM_Zone_22N",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],' +
  'PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000.0],' +
  'PARAMETER["False_Northing",0.0],PARAMETER["Central_Meridian",-51.0],PARAMETER["Scale_Factor",0.9996],' +
  'PARAMETER["Latitude_Of_Origin",0.0],UNIT["Meter",1.0]]';

type Contents = Record<string, string | Uint8Array<ArrayBuffer> | Blob>;
const createFiles = (contents: Contents) =>
  createBlobFileSet(
    Object.entries(contents).map(([path, content]) => ({ path, file: new Blob([content]) })),
  );
const readPixelMask = async (contents: Contents, reference: RasterInfo) =>
  PixelMask.decode((await readMaskFile(createFiles(contents), reference)).part.pixels!);

/** A clockwise ring. */
const createBox = (x0: number, y0: number, x1: number, y1: number) => [
  [x0, y0],
  [x0, y1],
  [x1, y1],
  [x1, y0],
  [x0, y0],
];
const formatGeoJson = (...polygons: number[][][][]) =>
  JSON.stringify({
    type: 'GeometryCollection',
    geometries: polygons.map((coordinates) => ({ type: 'Polygon', coordinates })),
  });
const createEnviFiles = (values: Uint8Array<ArrayBuffer>, width: number, bandCount = 1) => ({
  'mask.img': values,
  'mask.hdr': `ENVI\nsamples = ${width}\nlines = ${values.length / width / bandCount}\nbands = ${bandCount}\ndata type = 1\ninterleave = bsq\nbyte order = 0\n`,
});

/** One polygon record with one ring. */
function encodeShapefile(ring: number[][]): Uint8Array<ArrayBuffer> {
  const view = new DataView(new ArrayBuffer(156 + 16 * ring.length));
  const bigEndianWords = {
    0: 9994,
    24: view.byteLength / 2,
    100: 1,
    104: (view.byteLength - 108) / 2,
  };
  const littleEndianWords = { 28: 1000, 32: 5, 108: 5, 144: 1, 148: ring.length };
  for (const [offset, value] of Object.entries(bigEndianWords))
    view.setInt32(Number(offset), value);
  for (const [offset, value] of Object.entries(littleEndianWords))
    view.setInt32(Number(offset), value, true);
  ring.flat().forEach((value, index) => view.setFloat64(156 + 8 * index, value, true));
  return new Uint8Array(view.buffer);
}

function countMismatches(
  mask: PixelMask,
  isExpected: (row: number, column: number) => boolean,
): number {
  let count = 0;
  for (let row = 0; row < mask.size.azimuth; row++)
    for (let column = 0; column < mask.size.range; column++)
      count += Number(mask.has(row, column) !== isExpected(row, column));
  return count;
}

test('a mask holds the union of its spans, also after it is stored', async () => {
  const index = fc.nat(9);
  await fc.assert(
    fc.property(fc.array(fc.tuple(index, index, fc.nat(10))), index, index, (spans, top, left) => {
      const builder = new PixelMaskBuilder(pair(10), 'mask');
      for (const span of spans) builder.addSpan(...span);
      const mask = PixelMask.decode(builder.build().encode());
      const isMarked = (row: number, column: number) =>
        spans.some(([spanRow, start, end]) => spanRow === row && column >= start && column < end);
      expect(countMismatches(mask, isMarked)).toBe(0);

      const visited = new PixelMaskBuilder(pair(10), 'visited');
      mask.forEachSpan({ row: top - 2, column: left - 2, height: 5, width: 5 }, visited.addSpan);
      const isVisited = (row: number, column: number) =>
        isMarked(row, column) && Math.abs(row - top) <= 2 && Math.abs(column - left) <= 2;
      expect(countMismatches(visited.build(), isVisited)).toBe(0);
    }),
  );
});

describe('a mask file', () => {
  test('with long edges follows the relief between its vertices', async () => {
    const terrain = createTestTerrain((_, north) => 150 + 150 * Math.sin(north / 300), 300);
    const reference = applyTerrain({ ...PLAIN, radar: createRadar() }, terrain);
    const { toLatLon } = await createSensorModel(reference.geolocation!);
    const { longitude } = toLatLon(pair(100, 150));
    const text = formatGeoJson([createBox(longitude, -0.01, longitude + 0.05, 0.04)]);
    const mask = await readPixelMask({ 'a.geojson': text }, reference);
    const isInside = (row: number, column: number) =>
      toLatLon(pair(row, column)).longitude > longitude;
    expect(countMismatches(mask, isInside)).toBeLessThan(PLAIN.height / 4);
  });

  test.each(['none', 'deflate'] as const)(
    'of one bit a pixel is read, compression %s',
    async (compression) => {
      const values = Float32Array.of(0x4081, -0x8000);
      const bytes = encodeTiff(
        { width: 1, height: 2, sampleType: 'Int16', values },
        { compression, stripRows: 2, tags: { 256: [10], 258: [1], 339: [1] } },
      );
      const files = { 'a.tif': new Uint8Array(bytes) };
      const mask = await readPixelMask(files, { ...PLAIN, height: 2, width: 10 });
      expect(mask.encode().lengths).toBe('0 1 6 1 1 1 8 1');
    },
  );

  test('of overlapping polygons in pixels masks their union without the holes', async () => {
    const text = formatGeoJson(
      [createBox(9.5, 19.5, 59.5, 49.5), createBox(19.5, 29.5, 29.5, 39.5)],
      [createBox(49.5, 19.5, 99.5, 49.5)],
    );
    const mask = await readPixelMask({ 'a.geojson': text }, PLAIN);
    const isHole = (row: number, column: number) =>
      row >= 30 && row < 40 && column >= 20 && column < 30;
    expect(
      countMismatches(
        mask,
        (row, column) =>
          row >= 20 && row < 50 && column >= 10 && column < 100 && !isHole(row, column),
      ),
    ).toBe(0);
  });

  test('that is a zipped shapefile is positioned by its .prj file', async () => {
    const zip = new ZipWriter(new BlobWriter());
    await zip.add(
      'layer/a.shp',
      new Uint8ArrayReader(encodeShapefile(createBox(601_000, 7_495_000, 604_000, 7_498_000))),
    );
    await zip.add('layer/a.prj', new Uint8ArrayReader(new TextEncoder().encode(UTM_PRJ)));
    const mask = await readPixelMask({ 'a.zip': await zip.close() }, UTM);
    expect(
      countMismatches(mask, (row, column) => row >= 20 && row < 50 && column >= 10 && column < 40),
    ).toBe(0);
  });

  test('that is a raster marks values other than zero, NaN and no-data', async () => {
    const info = { height: 1, width: 5, sampleType: 'Float32', noData: -9.9 } as const;
    const raster = memoryRaster(info, Float32Array.of(0, -1, NaN, -9.9, 0.5));
    const { mask } = await readRasterMask(raster, { ...PLAIN, height: 1, width: 5 });
    expect([0, 1, 2, 3, 4].filter((column) => mask.has(0, column))).toEqual([1, 4]);
  });

  test.each([
    ['in another coordinate system', 'EPSG:32622', -49.5],
    ['across the antimeridian', 'EPSG:32660', 178.5],
  ])('that is a raster is resampled %s', async (_, crs, west) => {
    const geolocation = {
      kind: 'transform',
      crs,
      transform: [615_000, 100, 0, 7_500_000, 0, -100],
    } as const;
    const isMarked = (row: number, column: number) =>
      (Math.floor(row / 3) + Math.floor(column / 5)) % 2 === 0;
    const values = Uint8Array.from({ length: 50 * 200 }, (__, index) =>
      Number(isMarked(Math.floor(index / 200), index % 200)),
    );
    const raster = memoryRaster(
      {
        height: 50,
        width: 200,
        sampleType: 'Byte',
        geolocation: {
          kind: 'transform',
          crs: 'EPSG:4326',
          transform: [west, 0.02, 0, 67.8, 0, -0.01],
        },
      },
      values,
    );
    const { mask } = await readRasterMask(raster, { ...PLAIN, geolocation });
    const { toLatLon } = await createSensorModel(geolocation);
    const mismatchCount = countMismatches(mask, (row, column) => {
      const { latitude, longitude } = toLatLon(pair(row, column));
      return isMarked(
        Math.floor((67.8 - latitude) / 0.01),
        Math.floor(((longitude - west + 360) % 360) / 0.02),
      );
    });
    // Only pixels within the interpolation error of a boundary may differ.
    expect(mismatchCount / (200 * 300)).toBeLessThan(0.02);
  });

  const shapefile = encodeShapefile(createBox(601_000, 7_495_000, 604_000, 7_498_000));
  test.each<[Contents, RasterInfo, RegExp]>([
    [createEnviFiles(new Uint8Array(600), 30), PLAIN, /20 × 30 px and the reference has 200 × 300/],
    [createEnviFiles(new Uint8Array(60_000).fill(1), 300), PLAIN, /masks every pixel/],
    [
      createEnviFiles(new Uint8Array(120_000), 300, 2),
      PLAIN,
      /Expected one layer or band, found 2/,
    ],
    [
      { 'a.geojson': formatGeoJson([createBox(86.1, 27.1, 86.9, 27.9)]) },
      PLAIN,
      /read as \[column, row\], cover no pixel/,
    ],
    [
      { 'a.geojson': formatGeoJson([createBox(86.1, 27.1, 86.9, 27.9)]) },
      UTM,
      /No polygon in a.geojson lies on ref/,
    ],
    [{ 'a.shp': shapefile }, UTM, /no .prj file/],
    [{ 'a.shp': shapefile, 'a.prj': UTM_PRJ }, PLAIN, /ref has no geolocation/],
    [{ 'a.shp': shapefile.slice(0, 200), 'a.prj': UTM_PRJ }, UTM, /200 bytes, expected 236/],
  ])('is refused with its cause: %#', (contents, reference, message) =>
    expect(readPixelMask(contents, reference)).rejects.toThrow(message),
  );
});

test('the .prj file of EPSG:3413 gives the coordinates that GDAL gives', async () => {
  const { forward } = await loadProjection(
    'PROJCS["WGS_1984_NSIDC_Sea_Ice_Polar_Stereographic_North",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Stereographic_North_Pole"],PARAMETER["False_Easting",0.0],PARAMETER["False_Northing",0.0],PARAMETER["Central_Meridian",-45.0],PARAMETER["Standard_Parallel_1",70.0],UNIT["Meter",1.0]]',
  );
  expect(forward([-49, 68])).toEqual([
    expect.closeTo(-168234.24, 1),
    expect.closeTo(-2405861.73, 1),
  ]);
});

test('a raster of stable ground selects the windows of the fit', async () => {
  const values = Uint8Array.from({ length: 200 * 300 }, (_, index) => Number(index % 300 < 120));
  const { regions } = await readRegions(createFiles(createEnviFiles(values, 300)), PLAIN, 'stable');
  // Three of the seven columns are stable.
  const run = createSyntheticField(createGrid(pair(4, 7)), ({ range }) => ({
    range: range < 120 ? 1 : 5,
  }));
  const { range, stable } = postprocess(run, {
    regions,
    fit: { model: 'constant', perRegion: false, subtract: true },
  });
  expect(stable).toHaveLength(12);
  expect([...range.subarray(0, 7)].map(Math.round)).toEqual([0, 0, 0, 4, 4, 4, 4]);
});

test('a parameters file holds its mask, which is refused for a reference of another size', async () => {
  const { part } = await readMaskFile(
    createFiles({ 'a.json': formatGeoJson([createBox(5, 5, 50, 50)]) }),
    PLAIN,
  );
  const { bytes } = createParamsFile('p.json', { params: DEFAULT_PARAMS, mask: [part] });
  const settings = readParamsFile('p.json', new TextDecoder().decode(bytes));
  expect(settings.mask).toEqual([part]);
  expect(() => planLayout(settings, { ...PLAIN, width: 301 })).toThrow(
    /a.json was read for a reference of 200 × 300 px/,
  );
});
