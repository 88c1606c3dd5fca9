import { join } from 'node:path';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { postprocess } from '../../src/postprocess/postprocess';
import type { PostprocessOptions } from '../../src/model/postprocess-options';
import { pair, ZERO } from '../../src/core/axes';
import { InputError } from '../../src/core/errors';
import { computeCoordinateShift } from '../../src/geometry/alignment';
import { DEFAULT_PARAMS } from '../../src/model/parameters';
import { exportCsv } from '../../src/io/writers/csv';
import { exportGeoTiff } from '../../src/io/writers/export-run';
import type { OutputFile } from '../../src/io/writers/output-file';
import { createRunSummaryFile } from '../../src/io/writers/run-summary';
import { createConversion } from '../../src/geometry/conversion';
import { computeUnitBasis } from '../../src/geometry/unit-basis';
import { computeIntervalDays, validateUnit } from '../../src/geometry/units';
import { createParamsFile, readParamsFile } from '../../src/io/storage/params-file';
import { parseCommandLine } from '../../src/io/command-line/parse-command-line';
import { readRunFlags } from '../../src/io/command-line/run-flags';
import { createSavedMetadata, resolveOverrides } from '../../src/io/storage/stored-metadata';
import { formatDriftscopeCommand } from '../../src/io/command-line/write-command-line';
import { openRaster } from '../../src/node/open-raster';
import {
  applyOverrides,
  overrideMetadata,
  type MetadataOverrides,
} from '../../src/geometry/metadata-overrides';
import type { PairInfo, RasterInfo } from '../../src/model/raster';
import { writeFiles } from '../support/containers/files';
import { formatIsceXml } from '../support/containers/headers';
import {
  createRasterInfo,
  createNorthUpGeolocation,
  createSyntheticRun,
} from '../support/synthetic-run';
import { createGrid } from '../support/synthetic-field';
import { createTempDirectory } from '../support/temp-directory';

const directory = createTempDirectory();
const RADAR = { spacingMetres: pair(14, 2.33), incidenceDegrees: 39 };
const GRID = createGrid(pair(4, 5));
const OVERRIDES = {
  spacing: pair(13.9, 2.33),
  incidence: 39,
  referenceDate: '2022-04-14T10:22:00Z',
  secondaryDate: '2022-04-26',
  nodata: -9999,
};

function createPair(info: Partial<RasterInfo>, overrides: MetadataOverrides = {}): PairInfo {
  return {
    reference: applyOverrides(createRasterInfo(info), 'reference', overrides),
    secondary: applyOverrides(createRasterInfo({ ...info, name: 'b.slc' }), 'secondary', overrides),
  };
}

function decodeFile({ bytes }: OutputFile): string {
  return new TextDecoder().decode(bytes);
}

describe('metadata flags', () => {
  test('survive a copied command line and a parameters file', () => {
    const settings = { params: DEFAULT_PARAMS, metadata: OVERRIDES };
    expect(parseCommandLine(formatDriftscopeCommand(settings).text).metadata).toEqual(OVERRIDES);
    const text = decodeFile(createParamsFile('a.json', settings));
    expect(readParamsFile('a.json', text).metadata).toEqual(OVERRIDES);
  });

  test.each([
    ['20220414', '2022-04-14'],
    ['2022-04-14 10:22', '2022-04-14T10:22:00Z'],
    ['20220414T102205.25', '2022-04-14T10:22:05.250Z'],
    ['2022-04-14T01:00+02:00', '2022-04-13T23:00:00Z'],
    ['2022-04-14T00:00', '2022-04-14T00:00:00Z'],
  ])('read the date %s as %s', (text, expected) => {
    expect(readRunFlags(['--reference-date', text]).referenceDate).toBe(expected);
  });

  test.each([
    ['--spacing', '14'],
    ['--spacing', '14,'],
    ['--spacing', '14,-2'],
    ['--incidence', '90'],
    ['--reference-date', '2022-02-30'],
    ['--reference-date', '04/05/2022'],
    ['--secondary-date', '2022-04-14T25:00'],
    ['--nodata', ''],
  ])('refuse %s "%s"', (flag, text) => {
    expect(() => readRunFlags([flag, text])).toThrow(`${flag} must be`);
  });

  test('keep the ground spacing of a ground-range product when the incidence changes', () => {
    const info = { spacingMetres: pair(10, 5), incidenceDegrees: 30, isGroundRange: true };
    expect(computeUnitBasis(createPair(info, { incidence: 45 })).groundSpacingMetres).toEqual({
      azimuth: 10,
      range: expect.closeTo(10),
    });
  });

  test('apply to rasters in the library, and are validated there', () => {
    const raster = { info: createRasterInfo(), read: async () => {} };
    const images = { reference: raster, secondary: raster };
    expect(overrideMetadata(images, OVERRIDES).secondary.info).toMatchObject({
      spacingMetres: OVERRIDES.spacing,
      incidenceDegrees: 39,
      date: '2022-04-26T00:00:00.000Z',
      noData: -9999,
    });
    expect(() => overrideMetadata(images, { incidence: NaN })).toThrow(InputError);
  });
});

describe('metadata in a parameters file', () => {
  const files = createPair({}, { referenceDate: '2020-01-01', incidence: 30 });
  const saved = createSavedMetadata(files, createPair({}, OVERRIDES));

  test('corrects the pair that it was saved for', () => {
    const { overrides, notes } = resolveOverrides(files, {}, saved);
    expect(overrides).toEqual(OVERRIDES);
    expect(notes).toContain('metadata.incidence (39) of the parameters file replaces 30 in a.slc.');
  });

  test('gives another pair no dates, and only the values that its files lack', () => {
    const other = createPair({ name: 'c.slc', incidenceDegrees: 30 });
    const { overrides, notes } = resolveOverrides(other, {}, saved);
    expect(overrides).toEqual({ spacing: OVERRIDES.spacing, nodata: -9999 });
    expect(notes.filter((note) => note.includes('is ignored'))).toHaveLength(3);
  });

  test('gives no dates to the pairs of a list', () => {
    const { overrides } = resolveOverrides(createPair({}), {}, OVERRIDES, { isPairList: true });
    expect(Object.keys(overrides)).toEqual(['spacing', 'incidence', 'nodata']);
  });

  test('if hand-written, gives its dates unless a file contradicts one; flags always apply', () => {
    const sameDay = createPair({}, { referenceDate: '2022-04-14' });
    expect(resolveOverrides(sameDay, {}, OVERRIDES).overrides).toEqual(OVERRIDES);
    expect(resolveOverrides(files, { incidence: 45 }, OVERRIDES).overrides).toEqual({
      spacing: OVERRIDES.spacing,
      incidence: 45,
      nodata: -9999,
    });
  });

  test('steps without params are accepted', () => {
    const text = '{"format": "driftscope-params", "version": 1, "steps": {"minSnr": 5}}';
    expect(readParamsFile('a.json', text)).toEqual({
      params: { ...DEFAULT_PARAMS, method: 'precise' },
      steps: { minSnr: 5 },
    });
  });
});

describe('a missing time of day', () => {
  const AMPLITUDE_MAP = {
    sampleType: 'Float32',
    geolocation: createNorthUpGeolocation('EPSG:32633', 499_900, 1000, 10),
  } as const;

  test.each([
    ['radar', RADAR, '2022-04-26', 12],
    ['radar', RADAR, '2022-04-15', 1],
    ['radar', RADAR, '2022-04-02', -12],
    ['geocoded', AMPLITUDE_MAP, '2022-04-26', 12],
    ['geocoded', AMPLITUDE_MAP, '2022-06-06', 53],
  ])('counts calendar days for a %s pair (%#)', (_, info, secondaryDate, expectedDays) => {
    const images = createPair(info, { referenceDate: '2022-04-14T10:22', secondaryDate });
    expect(computeUnitBasis(images)).toMatchObject({
      intervalDays: expectedDays,
      intervalAssumption: expect.stringContaining('of the secondary is unknown'),
      withheld: undefined,
    });
  });

  test('withholds the velocity of a pair that may be from two tracks until the time is given', () => {
    const dates = { referenceDate: '2020-03-01T08:32', secondaryDate: '2020-03-02' };
    const images = createPair(AMPLITUDE_MAP, dates);
    expect(validateUnit(images, 'km/day')).toMatch(/need the time of day of the secondary/);
    expect(validateUnit(images, 'ground-m')).toBeUndefined();
    const computeDays = (secondaryDate: string) =>
      computeIntervalDays(createPair(AMPLITUDE_MAP, { ...dates, secondaryDate }));
    expect(computeDays('2020-03-02T07:35')).toBeCloseTo(0.9604, 4);
    expect(computeDays('2020-03-02T00:00')).toBeCloseTo(0.6444, 4);
  });
});

describe('terrain in the lat and lon rasters', () => {
  const size = { height: 40, width: 2080 };
  const [ALTITUDE, RANGE_SPACING, AZIMUTH_SPACING] = [700_000, 2.33, 14];
  const CENTRE_RANGE = ALTITUDE / Math.cos((39 * Math.PI) / 180);
  const HEADING = (-12 * Math.PI) / 180;

  /** A right-looking radar at the equator, with a ridge of 1,500 m at far range. */
  function computeGeometry(row: number, column: number) {
    const hgt = Math.max(0, (column - 1200) / 879) * (1100 + 10 * row);
    const slantRange = CENTRE_RANGE + (column - size.width / 2) * RANGE_SPACING;
    const incidence = Math.acos((ALTITUDE - hgt) / slantRange);
    const [crossTrack, alongTrack] = [
      slantRange * Math.sin(incidence) - 560_000,
      row * AZIMUTH_SPACING,
    ];
    return {
      lat: 0.1 + (alongTrack * Math.cos(HEADING) - crossTrack * Math.sin(HEADING)) / 110_574,
      lon: 30 + (alongTrack * Math.sin(HEADING) + crossTrack * Math.cos(HEADING)) / 111_319,
      hgt,
      los: (incidence * 180) / Math.PI,
    };
  }

  async function openScene(names: readonly ('lat' | 'lon' | 'hgt' | 'los')[]) {
    const pixelCount = size.height * size.width;
    const sceneDirectory = writeFiles(join(directory, names.join('-')), {
      'a.slc': new Uint8Array(8 * pixelCount),
      'a.slc.xml': formatIsceXml({ ...size, sampleType: 'CFloat32' }),
    });
    for (const name of names) {
      // ISCE's merged geometry is 0 outside the bursts.
      const values = Float64Array.from({ length: pixelCount }, (_, index) => {
        const [row, column] = [Math.floor(index / size.width), index % size.width];
        return row === size.height / 2 ? 0 : computeGeometry(row, column)[name];
      });
      writeFiles(sceneDirectory, {
        [`${name}.rdr`]: new Uint8Array(values.buffer),
        [`${name}.rdr.xml`]: formatIsceXml({ ...size, sampleType: 'Float64' }),
      });
    }
    return (await openRaster(join(sceneDirectory, 'a.slc'))).info;
  }

  function convertToMetres(info: RasterInfo) {
    return createConversion(
      { run: createSyntheticRun(info, GRID, () => ({ range: 3 })) },
      { unit: 'ground-m' },
    );
  }

  test('3 px are 11.11 m with hgt and los', async () => {
    const { convertAt } = await convertToMetres(await openScene(['lat', 'lon', 'hgt', 'los']));
    expect(convertAt(0, pair(1, 3))).toEqual({
      azimuth: expect.closeTo(14, 2),
      range: expect.closeTo(11.11, 2),
    });
  });

  test('without hgt, metres are withheld until a spacing is given', async () => {
    const info = await openScene(['lat', 'lon', 'los']);
    expect((await convertToMetres(info)).withheld).toMatch(/pixel spacing.*hgt and los/);
    const given = applyOverrides(info, 'reference', { spacing: pair(14, 2.33) });
    expect((await convertToMetres(given)).convertAt(0, pair(0, 3)).range).toBeCloseTo(11.11, 2);
  });
});

test('tie points give no metres, and the reader’s reason is shown', () => {
  const images = createPair({
    unknownSpacingReason: 'Add the annotation.',
    geolocation: {
      kind: 'grid',
      rows: [0, 799],
      columns: [0, 999],
      latitudes: [60, 60, 60.1, 60.1],
      longitudes: [10, 10.1, 10, 10.1],
    },
  });
  expect(validateUnit(images, 'ground-m')).toMatch(/pixel spacing.*Add the annotation\.$/);
  expect(computeUnitBasis(images).groundSpacingMetres).toBeUndefined();
});

describe('images that are sampled differently', () => {
  test.each([
    [{ rangeSpacingMetres: 4.684 }, /range spacing is 2.33 m in a.slc and 4.684 m in b.slc/],
    [{ spacingMetres: pair(7, 2.33) }, /azimuth spacing is 14 m in a.slc and 7 m in b.slc/],
  ])('are refused with both spacings (%#)', (info, expectedMessage) => {
    const secondary = createRasterInfo({ ...info, name: 'b.slc' });
    expect(() => computeCoordinateShift(createRasterInfo(RADAR), secondary)).toThrow(
      expectedMessage,
    );
  });

  test.each([
    ['rounding', { spacingMetres: pair(14, 2.3) }],
    ['orbit height', { spacingMetres: pair(13.87, 2.33) }],
    [
      'the incidence of a ground-range product',
      { spacingMetres: pair(14, 1.851), incidenceDegrees: 30 },
    ],
    ['an unknown spacing', {}],
  ])('do not include a difference due to %s', (_, info) => {
    expect(computeCoordinateShift(createRasterInfo(RADAR), createRasterInfo(info))).toEqual(ZERO);
  });
});

describe('the record of an export', () => {
  const ring = Array.from({ length: 4000 }, (_, index) =>
    pair(1e4 * Math.sin(index / 637), 1e4 * Math.cos(index / 637)),
  );
  const steps: PostprocessOptions = {
    minSnr: 0,
    regions: [{ name: 'rock', role: 'stable', rings: [ring] }],
  };
  const run = {
    ...createSyntheticRun({}, GRID, () => ({ range: 1 })),
    ...createPair({}, OVERRIDES),
  };
  const processed = postprocess(run, steps);
  const product = { run, steps, processed, units: { unit: 'm/day' } } as const;

  test('CSV cells are short, and hold the spacing, incidence and times', async () => {
    const text = decodeFile(await exportCsv('a', product));
    const [firstRow] = Papa.parse<Record<string, string>>(text, { header: true }).data;
    expect(Math.max(...Object.values(firstRow).map((cell) => cell.length))).toBeLessThan(200);
    expect(firstRow).toMatchObject({
      azimuth_spacing_m: '13.9',
      slant_range_spacing_m: '2.33',
      incidence_degrees: '39',
      reference_time: '2022-04-14T10:22:00Z',
      secondary_time: '2022-04-26',
      interval_days: '12',
    });
  });

  test('the summary holds them and every vertex', () => {
    const summary = JSON.parse(decodeFile(createRunSummaryFile(run, 'a', product)));
    expect(summary.processing.steps.regions[0].rings[0]).toHaveLength(4000);
    expect(summary.unitBasis).toMatchObject({
      spacingMetres: OVERRIDES.spacing,
      incidenceDegrees: 39,
      referenceTime: '2022-04-14T10:22:00Z',
      secondaryTime: '2022-04-26',
      intervalDays: 12,
    });
  });

  test('the GeoTIFF holds them', async () => {
    const text = decodeFile(await exportGeoTiff('a', product));
    const items = [
      'SLANT_RANGE_SPACING_M">2.33<',
      'INCIDENCE_DEGREES">39<',
      'SECONDARY_TIME">2022-04-26<',
    ];
    for (const item of items) expect(text).toContain(item);
  });
});
