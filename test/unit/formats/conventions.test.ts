import { describe, expect, it } from 'vitest';
import { pair } from '../../../src/core/axes';
import { createConversion } from '../../../src/geometry/conversion';
import { computeGroundSpacing, validateUnit } from '../../../src/geometry/units';
import { hasTimeOfDay } from '../../../src/model/acquisition-time';
import { createPoints } from '../../../src/model/window-grid';
import { createSyntheticRun } from '../../support/synthetic-run';
import { createSnapBands } from '../../support/containers/containers';
import { discoverBlobs, openBlobs } from '../../support/containers/blobs';
import type { FileContents } from '../../support/containers/files';
import {
  formatDimapHeader,
  formatXmlElements,
  formatEnviHeader,
  formatGammaHeader,
  formatGmtsarHeader,
  formatMosaicVrt,
  formatRoiPacHeader,
  formatSentinelAnnotation,
  formatUavsarHeader,
} from '../../support/containers/headers';
import { encodeSamples, createRandomImage } from '../../support/containers/image';
import { encodeTiff } from '../../support/containers/tiff';

const image = createRandomImage(6, 8);
const raster = { 'a.slc': encodeSamples(image) };
const readInfo = async (contents: FileContents) => (await openBlobs(contents)).info;

const createRoiPac = (keys: object) => ({
  ...raster,
  'a.slc.rsc': formatRoiPacHeader(image, keys),
});
const createGamma = (keys: object) => ({ ...raster, 'a.slc.par': formatGammaHeader(image, keys) });
const createGmtsar = (keys: object) => ({ ...raster, 'a.PRM': formatGmtsarHeader(image, keys) });
const createDimap = (keys: Record<string, string | number>, band = 'VV') => ({
  'a.dim': formatDimapHeader('a', [`i_${band}`, `q_${band}`], keys),
  ...createSnapBands(image, band),
});

describe('spacing', () => {
  const pixelSizes = { AZIMUTH_PIXEL_SIZE: 4.565, RANGE_PIXEL_SIZE: 7.804 };
  const orbit = { HEIGHT: 797_441, EARTH_RADIUS: 6_357_663 };

  it("scales ROI_PAC's azimuth spacing from the orbit to the ground", async () => {
    const info = await readInfo(createRoiPac({ ...pixelSizes, ...orbit, STARTING_RANGE: 835_035 }));
    expect(2 * (info.spacingMetres?.azimuth ?? 0)).toBeCloseTo(8.112, 2);
    // A real header gives the look angle 16.24 degrees at this range, or an incidence of 18.35.
    expect(info.incidenceDegrees).toBeCloseTo(18.35, 1);
  });

  it.each([
    [createRoiPac(pixelSizes), 'needs AZIMUTH_PIXEL_SIZE and HEIGHT'],
    [createRoiPac({ ...pixelSizes, ...orbit, PROCESSOR: 'gamma' }), 'has PROCESSOR gamma'],
    [createGmtsar({ rng_samp_rate: 32e6, PRF: 2000 }), 'needs SC_vel'],
    [createDimap({ azimuth_spacing: 10, range_spacing: 10, srgr_flag: 1 }), 'no incidence angle'],
  ])('withholds metres with the reason: case %#', async (contents, reason) => {
    const info = await readInfo(contents);
    expect(info.spacingMetres).toBeUndefined();
    expect(validateUnit({ reference: info, secondary: info }, 'ground-m')).toContain(reason);
  });

  it('converts each column of a wide swath without an orbit by its own incidence', async () => {
    const [sensorRadius, earthRadius, nearRange, width] = [7_073_899, 6_375_869, 798_980, 68_116];
    const getIncidence = (column: number) => {
      const range = nearRange + 2.33 * column;
      return Math.acos(
        (sensorRadius ** 2 - earthRadius ** 2 - range ** 2) / (2 * earthRadius * range),
      );
    };
    const middle = (width - 1) / 2;
    const info = await readInfo(
      createGamma({
        azimuth_pixel_spacing: 14,
        range_pixel_spacing: 2.33,
        center_range_slc: nearRange + 2.33 * middle,
        incidence_angle: (getIncidence(middle) * 180) / Math.PI,
      }),
    );
    const columns = [0, 20_000, width - 1];
    const layout = createPoints(
      columns.map((column) => pair(0, column)),
      pair(1),
    );
    const run = createSyntheticRun({ ...info, width }, layout, () => ({ azimuth: 0, range: 1 }));
    const { range } = (await createConversion({ run }, { unit: 'ground-m' })).convert(run.results);
    expect([...range]).toEqual(
      columns.map((column) => expect.closeTo(2.33 / Math.sin(getIncidence(column)), 2)),
    );
  });

  it('ignores the radar spacing that a geocoded ROI_PAC header retains', async () => {
    const grid = { X_FIRST: 150, X_STEP: 0.25, Y_FIRST: -33, Y_STEP: -0.25 };
    const info = await readInfo(createRoiPac({ ...pixelSizes, ...orbit, ...grid }));
    expect(info.spacingMetres).toBeUndefined();
  });

  it("converts GMTSAR's effective velocity to the ground", async () => {
    // 7,600 m/s at a height of 700 km is 6,847.6 m/s on the ground, and 7,214.0 m/s effective.
    const keys = { SC_vel: 7214, SC_height: 700_000, earth_radius: 6_371_000, PRF: 2000 };
    const info = await readInfo(createGmtsar({ ...keys, rng_samp_rate: 32e6, near_range: 850e3 }));
    expect(info.spacingMetres?.azimuth).toBeCloseTo(6847.6 / 2000, 3);
    expect(info.spacingMetres?.range).toBeCloseTo(4.684, 3);
    expect(info.incidenceDegrees).toBeCloseTo(36.65, 1);
  });

  const groundRangeGamma = createGamma({
    image_geometry: 'GROUND_RANGE',
    azimuth_pixel_spacing: 12,
    range_pixel_spacing: 10,
    incidence_angle: 30,
  });
  it.each([
    ['GAMMA', groundRangeGamma],
    ['a VRT of it', { ...groundRangeGamma, 'b.vrt': formatMosaicVrt(image, [{ path: 'a.slc' }]) }],
    [
      'SNAP',
      createDimap({
        srgr_flag: 1,
        azimuth_spacing: 12,
        range_spacing: 10,
        incidence_near: 29,
        incidence_far: 31,
      }),
    ],
  ])('does not treat ground range as slant range in %s', async (_, contents) => {
    const info = await readInfo(contents);
    expect(info.spacingMetres?.range).toBeCloseTo(5);
    expect(computeGroundSpacing(info)).toEqual({ azimuth: 12, range: expect.closeTo(10) });
  });

  it('gives a VRT no spacing if its sources disagree', async () => {
    const info = await readInfo({
      ...groundRangeGamma,
      'b.slc': encodeSamples(image),
      'b.slc.par': formatGammaHeader(image, { azimuth_pixel_spacing: 4, range_pixel_spacing: 5 }),
      'c.vrt': formatMosaicVrt(image, [{ path: 'a.slc' }, { path: 'b.slc' }]),
    });
    expect(info.spacingMetres).toBeUndefined();
  });
});

describe('a Sentinel-1 measurement file', () => {
  const stem = 's1a-iw1-slc-vv-20220414t102211';
  const tiePoints = [0, 5].flatMap((row) =>
    [0, 7].flatMap((column) => [column, row, 0, 10 + column / 1e4, 50 + row / 1e4, 0]),
  );
  const createTiff = (extraTags = {}) =>
    encodeTiff(image, {
      tags: { 33922: tiePoints, 34735: [1, 1, 0, 1, 1024, 0, 1, 2], ...extraTags },
    });

  it.each([
    [stem, {}],
    ['renamed', { 305: 'Sentinel-1 IPF 003.51' }],
  ])(
    'named %s gives no metres or location, and reports its missing annotation',
    async (name, tags) => {
      const info = await readInfo({ [`${name}.tiff`]: createTiff(tags) });
      expect(info.geolocation).toBeUndefined();
      expect(validateUnit({ reference: info, secondary: info }, 'ground-m')).toMatch(
        /without its annotation\. Add .*annotation.*, or open the whole SAFE product/,
      );
    },
  );

  it('has the spacing of its annotation', async () => {
    const geometry = {
      azimuthPixelSpacing: 13.925,
      rangePixelSpacing: 2.33,
      incidenceAngleMidSwath: 34,
    };
    const info = await readInfo({
      [`${stem}.tiff`]: createTiff(),
      [`${stem}.xml`]: formatSentinelAnnotation(image, '2022-04-14', []).replace(
        '</imageInformation>',
        `${formatXmlElements(geometry)}</imageInformation>`,
      ),
    });
    expect(2 * (computeGroundSpacing(info)?.azimuth ?? 0)).toBeCloseTo(27.85);
    expect(info.unknownSpacingReason).toBeUndefined();
  });
});

describe('GMTSAR', () => {
  it.each([
    ...[1, 2, 4, 5, 6].map((identity) => [identity, '2017-04-10T19:26:24.000Z'] as const),
    ...[7, 8, 9, 10, 11, 12, 14].map((identity) => [identity, '2017-04-11T19:26:24.000Z'] as const),
  ])('dates day 100.81 of SC_identity %i as %s', async (identity, expected) => {
    const info = await readInfo(
      createGmtsar({ SC_identity: identity, SC_clock_start: '2017100.81' }),
    );
    expect(info.date).toBe(expected);
  });

  const createFocusedImage = (lineCount: number) => {
    const focused = createRandomImage(lineCount, 2, 'CInt16');
    const keys = { num_lines: 7000, num_patches: 2, num_valid_az: 2800 };
    return { 'a.SLC': encodeSamples(focused), 'a.PRM': formatGmtsarHeader(focused, keys) };
  };

  it.each([5600, 7000])('opens a file of %i lines', async (lineCount) => {
    expect((await readInfo(createFocusedImage(lineCount))).height).toBe(lineCount);
  });

  it('still refuses a truncated file', async () => {
    expect((await discoverBlobs(createFocusedImage(5000))).messages).toMatch(
      /height 5600.*truncated/,
    );
  });
});

describe('the time of day', () => {
  const seconds = 10 * 3600 + 22 * 60 + 11.5;
  const dateOnlyEnvi = formatEnviHeader(image, { 'acquisition time': '2022-04-14' });
  const createUavsar = (time: string) => ({
    'a.ann': formatUavsarHeader(image, { 'Start Time of Acquisition (&)': time }),
    'a_s1_1x1.slc': encodeSamples(image),
  });

  it.each(
    Object.entries({
      'ROI_PAC FIRST_LINE_UTC': createRoiPac({ DATE: 220414, FIRST_LINE_UTC: seconds }),
      'ROI_PAC CENTER_LINE_UTC': createRoiPac({ DATE: 220414, CENTER_LINE_UTC: seconds }),
      'ROI_PAC clock keys': createRoiPac({
        DATE: 220414,
        FIRST_LINE_HOUR_OF_DAY: 10,
        FIRST_LINE_MN_OF_HOUR: 22,
        FIRST_LINE_S_OF_MN: 11,
        FIRST_LINE_MS_OF_S: 500,
      }),
      'GAMMA date': createGamma({ date: '2022 4 14 10 22 11.5' }),
      'GAMMA start_time': createGamma({ date: '2022 4 14 0 0 0.0', start_time: seconds }),
      SNAP: createDimap({ first_line_time: '14-APR-2022 10:22:11.500000' }, 'VV_14Apr2022'),
      UAVSAR: createUavsar('14-Apr-2022 10:22:11.5 UTC'),
      'a second sidecar': {
        ...createRoiPac({ DATE: 220414, FIRST_LINE_UTC: seconds }),
        'a.slc.hdr': dateOnlyEnvi,
      },
    }),
  )('is read from %s', async (_, contents) => {
    expect((await readInfo(contents)).date).toBe('2022-04-14T10:22:11.500Z');
  });

  it.each([
    ['20220414T102211', '2022-04-14T10:22:11.000Z'],
    ['20230101T102211', '2022-04-14T00:00:00.000Z'],
  ])('is taken from the name %s only for the same day', async (stem, expected) => {
    const info = await readInfo({
      [`${stem}.slc`]: encodeSamples(image),
      [`${stem}.hdr`]: dateOnlyEnvi,
    });
    expect(info.date).toBe(expected);
  });

  it.each(
    Object.entries({
      ROI_PAC: createRoiPac({ DATE: 220414 }),
      GAMMA: createGamma({ date: '2022 4 14' }),
      ENVI: { ...raster, 'a.hdr': dateOnlyEnvi },
      'a SNAP secondary': createDimap({ first_line_time: '02-APR-2022 10:22:11' }, 'VV_14Apr2022'),
    }),
  )('is unknown where %s has only a date', async (_, contents) => {
    const { date = '' } = await readInfo(contents);
    expect([date.slice(0, 10), hasTimeOfDay(date)]).toEqual(['2022-04-14', false]);
  });

  it("does not take SNAP's placeholder for a date", async () => {
    const info = await readInfo(createDimap({ first_line_time: '01-JAN-2000 00:00:00.000000' }));
    expect(info.date).toBeUndefined();
  });
});

it("does not take ENVI's map info in feet for UTM metres", async () => {
  const mapInfo = '{UTM, 1, 1, 1640000, 13000000, 30, 30, 11, North, WGS-84, units=Feet}';
  const info = await readInfo({
    ...raster,
    'a.hdr': formatEnviHeader(image, { 'map info': mapInfo }),
  });
  expect(info.geolocation).toBeUndefined();
});
