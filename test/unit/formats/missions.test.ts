import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { pair } from '../../../src/core/axes';
import { createSensorModel } from '../../../src/geometry/sensor-model';
import { computeKnownGroundSpacing, validateUnit } from '../../../src/geometry/units';
import { openDataset } from '../../../src/io/datasets/open';
import { readPixels } from '../../../src/io/rasters/decode';
import { getBounds, type RasterInfo } from '../../../src/model/raster';
import { openRaster } from '../../../src/node/open-raster';
import { discoverBlobs, openBlobs } from '../../support/containers/blobs';
import { encodeZip } from '../../support/containers/containers';
import { type FileContents, writeFiles, writeSparse } from '../../support/containers/files';
import {
  createRandomImage,
  cropImage,
  encodeSamples,
  type TestImage,
} from '../../support/containers/image';
import * as missions from '../../support/containers/missions';
import { computeEquatorTruth, LIGHT_SPEED, PASS, type Pass } from '../../support/containers/pass';
import { encodeTiff } from '../../support/containers/tiff';
import { createTempDirectory } from '../../support/temp-directory';

const scratch = createTempDirectory();
const image = createRandomImage(21, 13);
const REVERSED = { reversesRows: true, reversesColumns: true };
const WRITERS: Record<
  string,
  (image: TestImage, pass: Pass) => FileContents | Promise<FileContents>
> = {
  ...missions.MISSION_CONTAINERS,
  'TerraSAR-X, late and far first': (each, pass) =>
    missions.createTerraSarFiles(each, pass, REVERSED),
  'COSMO-SkyMed, late and far first': (each, pass) =>
    missions.createCosmoFiles(each, pass, REVERSED),
  'ICEYE COG': missions.createIceyeCogFiles,
};
const readRounded = async (...args: Parameters<typeof readPixels>) =>
  (await readPixels(...args)).map((value) => Math.round(value) || 0);
const explainMetres = (info: RasterInfo) =>
  validateUnit({ reference: info, secondary: info }, 'ground-m');

describe.each(Object.keys(WRITERS))('%s', (name) => {
  it.each(['right', 'left'] as const)(
    'gives the pixels, time and ground geometry of a pass that looks %s',
    async (lookSide) => {
      const pass = { ...PASS, lookSide };
      const raster = await openBlobs(await WRITERS[name](image, pass));
      const { info } = raster;
      expect(await readRounded(raster)).toEqual(image.values.map((value) => value || 0));
      expect(info.date).toBe('2020-03-01T10:00:00.250Z');
      expect(info.radar?.lookSide).toBe(lookSide);

      // Equal pixels give equal offsets, and these factors turn offsets into ground motion.
      const centre = computeEquatorTruth(pass, (image.width - 1) / 2);
      const rangeSpacing = pass.rangeSpacing / Math.sin((centre.incidenceDegrees * Math.PI) / 180);
      expect(computeKnownGroundSpacing(info)).toEqual({
        azimuth: expect.closeTo(centre.azimuthSpacing, 3),
        range: expect.closeTo(rangeSpacing, 3),
      });
      const { toLatLon, toEastNorth } = await createSensorModel(info.geolocation!);
      expect(toLatLon(pair(0, 5))).toEqual({
        latitude: expect.closeTo(0, 6),
        longitude: expect.closeTo(computeEquatorTruth(pass, 5).longitude, 6),
      });
      expect(toEastNorth(pair(10, 6), pair(1, 1))).toEqual({
        east: expect.closeTo(lookSide === 'right' ? rangeSpacing : -rangeSpacing, 2),
        north: expect.closeTo(centre.azimuthSpacing, 2),
      });
    },
  );

  it('opens from a zip, and from each of its files', async () => {
    const contents = await WRITERS[name](image, PASS);
    const directory = writeFiles(join(scratch, name), {
      ...contents,
      'b.zip': await encodeZip(contents, 0),
    });
    for (const path of [...Object.keys(contents), 'b.zip'])
      expect((await openRaster(join(directory, path))).info.radar, path).toBeDefined();
  });

  it('gives any rectangle of an image of any size', async () => {
    const side = fc.integer({ min: 3, max: 80 });
    const property = fc.property(
      side,
      side,
      fc.nat(),
      fc.nat(),
      async (height, width, top, left) => {
        const whole = createRandomImage(height, width);
        const [row, column] = [top % height, left % width];
        const rect = {
          row,
          column,
          height: 1 + (left % (height - row)),
          width: 1 + (top % (width - column)),
        };
        const raster = await openBlobs(
          await WRITERS[name](whole, { ...PASS, lookSide: top % 2 ? 'left' : 'right' }),
        );
        const { values } = cropImage(whole, rect);
        expect(
          (await readRounded(raster, rect)).every((value, index) => value === values[index]),
        ).toBe(true);
      },
    );
    await fc.assert(property, { seed: 3, numRuns: 6 });
  });

  it('is refused wherever its image file is cut', async () => {
    const contents = await WRITERS[name](image, PASS);
    const path = Object.keys(contents).at(-1)!;
    const bytes = Buffer.from(contents[path]);
    const property = fc.property(fc.nat(bytes.length - 1), async (length) => {
      const { datasets, messages } = await discoverBlobs({
        ...contents,
        [path]: bytes.subarray(0, length),
      });
      expect(datasets).toEqual([]);
      expect(messages).toMatch(/truncated|damaged/);
    });
    await fc.assert(property, { seed: 5, numRuns: 10 });
  });
});

it.each([undefined, Array.from({ length: 256 }, (_, code) => code ** 1.5)])(
  'decodes the amplitude and phase bytes of SICD, case %#',
  async (amplitudes) => {
    const codes = { ...image, values: image.values.map((value) => (value + 300) % 256) };
    const raster = await openBlobs(
      missions.createSicdFiles(codes, PASS, {
        pixelType: 'AMP8I_PHS8I',
        amplitudes,
        segmentRows: 5,
      }),
    );
    const expected = Array.from(codes.values, (_, index) => {
      const [code, phase] = codes.values.subarray(index & ~1);
      return expect.closeTo(
        (amplitudes?.[code] ?? code) * (index % 2 ? Math.sin : Math.cos)((Math.PI * phase) / 128),
        2,
      );
    });
    expect([...(await readPixels(raster))]).toEqual(expected);
  },
);

describe('COSAR', () => {
  const encodeBurst = (burst: TestImage, margin = 0) => [
    missions.encodeCosarHeader(burst),
    missions.encodeCosarLines(burst, margin),
  ];

  it('reads the samples outside the valid range of a line as zero', async () => {
    const raster = await openBlobs({ 'a.cos': Buffer.concat(encodeBurst(image, 2)) });
    const line = await readPixels(raster, { row: 0, column: 1, height: 1, width: 12 });
    expect([...line]).toEqual([0, 0, ...image.values.subarray(4, 22), 0, 0, 0, 0]);
    expect(explainMetres(raster.info)).toContain('without its annotation');
  });

  it('lists each ScanSAR burst, without metres', async () => {
    const second = createRandomImage(9, image.width, 'CFloat32', 2);
    const { files, main } = await discoverBlobs({
      ...missions.createTerraSarFiles(image),
      'TSX1_SAR/IMAGEDATA/IMAGE_HH.cos': Buffer.concat([
        ...encodeBurst(image),
        ...encodeBurst(second),
      ]),
      'TSX1_SAR/PREVIEW/QL_HH.tif': encodeTiff(createRandomImage(4, 4, 'Int16')),
    });
    expect(main.map(({ dataset }) => dataset)).toEqual(['HH/1', 'HH/2']);
    expect(await readRounded(await openDataset(files, main[1]))).toEqual(
      second.values.map((value) => value || 0),
    );
    expect(explainMetres(main[1].info)).toContain('is a ScanSAR burst');
  });
});

it.each([
  ['grid type RGAZIM', missions.createSicdFiles(image, PASS, { gridType: 'RGAZIM' })],
  ['polar format', missions.createCapellaFiles(image, PASS, { type: 'pfa' })],
  [
    'other than zero',
    missions.createCapellaFiles(image, PASS, {
      doppler_centroid_polynomial: { coefficients: [[0, 2]] },
    }),
  ],
  [
    'Doppler centroid of the acquisition',
    missions.createAlosFiles(image, PASS, 'ALPSRP212176530-H1.1__A'),
  ],
  [
    'ScanSAR bursts',
    missions.createAlosFiles(image, PASS, 'ALOS2084356660-200301-WBDR1.1__A', '-B2'),
  ],
  ['neither a usable orbit', missions.createIceyeCogFiles(image, PASS, 500)],
])('withholds metres and the orbit, and names the cause: %s', async (cause, contents) => {
  const { info } = await openBlobs(contents);
  expect(info.radar).toBeUndefined();
  expect(explainMetres(info)).toContain(cause);
});

it('locates a TerraSAR-X image by the terrain grid of its annotation', async () => {
  const points = [0, 1, 2, 3].map(
    (index) =>
      `<gridPoint iaz="${1 + (index >> 1)}"><t>${0.01 * (index >> 1)}</t><tau>${1e-7 * (index & 1)}</tau>` +
      `<lat>${1 + 0.001 * (index >> 1)}</lat><lon>${5 + 0.002 * (index & 1)}</lon></gridPoint>`,
  );
  const reference = `<tReferenceTimeUTC>2020-03-01T10:00:00.251Z</tReferenceTimeUTC><tauReferenceTime>${(2 * PASS.nearRange) / LIGHT_SPEED}</tauReferenceTime>`;
  const { info } = await openBlobs({
    ...missions.createTerraSarFiles(image),
    'TSX1_SAR/ANNOTATION/GEOREF.xml': `<geoReference><geolocationGrid><gridReferenceTime>${reference}</gridReferenceTime>${points.join('')}</geolocationGrid></geoReference>`,
  });
  expect((await createSensorModel(info.geolocation!)).toLatLon(pair(12, 5))).toEqual({
    latitude: expect.closeTo(1.0005, 6),
    longitude: expect.closeTo(5.001, 6),
  });
});

it('locates an ALOS image by the three positions of each line', async () => {
  const { info } = await openBlobs(
    missions.createAlosFiles(image, PASS, 'ALPSRP212176530-H1.1__A'),
  );
  const { toLatLon } = await createSensorModel(info.geolocation!);
  expect([0, 3, 6, 12].map((column) => toLatLon(pair(10, column)).longitude)).toEqual(
    [4, 4.1625, 4.3, 4.5].map((longitude) => expect.closeTo(longitude, 5)),
  );
});

describe('past 4 GB', () => {
  const tail = createRandomImage(2, 50_000);
  const whole = { ...tail, height: 30_000 };
  const last = { ...getBounds(tail), row: whole.height - 2 };
  const expectTail = async (name: string, rect = last, { values } = tail) => {
    const read = await readPixels(await openRaster(join(scratch, name)), rect);
    expect(read.every((value, index) => value === values[index])).toBe(true);
  };

  it('reads the end of a COSAR file', async () => {
    const lines = missions.encodeCosarLines(tail);
    writeSparse(join(scratch, 'far.cos'), [
      [0, missions.encodeCosarHeader(whole)],
      [((4 + last.row) * lines.length) / 2, lines],
    ]);
    await expectTail('far.cos');
  });

  it('reads the end of a CEOS file', async () => {
    const name = 'IMG-HH-ALOS2084356660-200301-FBDR1.1__A';
    const lineBytes = missions.CEOS_PREFIX_BYTES + 8 * tail.width;
    const line = cropImage(tail, { ...getBounds(tail), height: 1 });
    const offset = 720 + (whole.height - 1) * lineBytes + missions.CEOS_PREFIX_BYTES;
    writeSparse(join(scratch, name), [
      [0, missions.encodeCeosDescriptor(whole)],
      [offset, encodeSamples(line, 'big')],
    ]);
    await expectTail(name, { ...last, row: whole.height - 1, height: 1 }, line);
  });

  it('reads the far range of a SICD file in two segments', async () => {
    const size = { height: 50_000, width: 30_000 };
    const segment = { height: size.width / 2, length: 4 * size.width * size.height };
    const { header, subheaders, trailer } = missions.encodeNitf(
      size.height,
      [segment, segment],
      missions.formatSicdXml(size, PASS),
    );
    const column = cropImage(tail, { ...getBounds(tail), height: 1 });
    const second = header.length + subheaders[0].length + segment.length;
    writeSparse(join(scratch, 'far.nitf'), [
      [0, Buffer.from(header + subheaders[0])],
      [second, Buffer.from(subheaders[1])],
      [
        second + subheaders[1].length + segment.length - 8 * size.height,
        Buffer.concat([encodeSamples(column, 'big'), Buffer.from(trailer)]),
      ],
    ]);
    await expectTail(
      'far.nitf',
      { row: 0, column: size.width - 1, height: size.height, width: 1 },
      column,
    );
  });
});
