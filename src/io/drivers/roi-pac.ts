// Driver for rasters with a ROI_PAC `.rsc` header.

import type { DatasetDescriptor } from '../datasets/descriptor';
import { findFile } from '../sources/file-set';
import { getExtension, getBaseName, stripExtension } from '../sources/paths';
import { createGridGeolocation, createAffineGeolocation, WGS84 } from '../datasets/geolocation';
import { expandYear, formatIsoDate } from '../headers/dates';
import { type HeaderFields, readFields } from '../headers/fields';
import { MissingFilesError } from '../errors';
import type { Geolocation, RasterInfo } from '../../model/raster';
import type { SampleType } from '../../model/sample-type';
import { MEAN_EARTH_RADIUS } from '../../geometry/units';
import { computeIncidence, describeSlantSpacing, type SpacingInfo } from './radar-geometry';
import { describeRawBands, type RawDescription } from './raw-bands';
import type { DriverContext } from './driver';

type Content = { readonly sampleType: SampleType } & Pick<RawDescription, 'bands' | 'interleave'>;

const COMPLEX: Content = { sampleType: 'CFloat32' };
const TWO_BY_LINE: Content = { sampleType: 'Float32', bands: 2, interleave: 'line' };
/** No key gives the type: the raster's extension does. */
const CONTENTS: Readonly<Record<string, Content | undefined>> = {
  '.amp': { sampleType: 'Float32', bands: 2, interleave: 'pixel' },
  '.cor': TWO_BY_LINE,
  '.dem': { sampleType: 'Int16' },
  '.flg': { sampleType: 'Byte' },
  '.hgt': TWO_BY_LINE,
  '.msk': TWO_BY_LINE,
  '.trans': TWO_BY_LINE,
  '.unw': TWO_BY_LINE,
};

/** For headers without `EARTH_RADIUS`. It changes the azimuth spacing by under 0.04%. */

function readDate(fields: HeaderFields): string | undefined {
  const match = /^(\d\d|\d{4})(\d\d)(\d\d)$/.exec(fields.text('DATE') ?? '');
  const [year, month, day] = match?.slice(1).map(Number) ?? [];
  const date = formatIsoDate([year < 100 ? expandYear(year) : year, month, day]);
  const [hour, minute, second, millisecond] = [
    'HOUR_OF_DAY',
    'MN_OF_HOUR',
    'S_OF_MN',
    'MS_OF_S',
  ].map((part) => fields.number(`FIRST_LINE_${part}`) ?? 0);
  const seconds =
    3600 * hour + 60 * minute + second + millisecond / 1000 ||
    fields.number('FIRST_LINE_UTC') ||
    fields.number('CENTER_LINE_UTC');
  return date && seconds
    ? new Date(Date.parse(date) + Math.round(1000 * seconds)).toISOString()
    : date;
}

/** `AZIMUTH_PIXEL_SIZE` is measured along the orbit, and is scaled down to the ground here. */
function readRadarGeometry(
  fields: HeaderFields,
  width: number,
): SpacingInfo & Pick<RasterInfo, 'incidenceDegrees' | 'centreRangeMetres'> {
  // A geocoded file keeps the keys of the radar image that it was made from.
  if (fields.text('X_FIRST') !== undefined) return {};
  const [orbitSpacing, rangeSpacing, nearRange, height] = [
    'AZIMUTH_PIXEL_SIZE',
    'RANGE_PIXEL_SIZE',
    'STARTING_RANGE',
    'HEIGHT',
  ].map((key) => fields.number(key) || Number.NaN);
  const earthRadius = fields.number('EARTH_RADIUS') || MEAN_EARTH_RADIUS;
  const centreRange = nearRange + ((width - 1) / 2) * rangeSpacing;
  // MintPy writes these headers for other processors too, whose spacing may be on the ground.
  const processor = fields.text('PROCESSOR') ?? 'roipac';
  const isAlongOrbit = /^(roi_?pac|isce)$/i.test(processor);
  return {
    ...describeSlantSpacing(
      isAlongOrbit ? (orbitSpacing * earthRadius) / (earthRadius + height) : undefined,
      rangeSpacing,
      isAlongOrbit
        ? `${fields.fileName} needs AZIMUTH_PIXEL_SIZE and HEIGHT for the azimuth spacing on the ground.`
        : `${fields.fileName} has PROCESSOR ${processor}, whose AZIMUTH_PIXEL_SIZE may be along the orbit or on the ground.`,
    ),
    incidenceDegrees: computeIncidence({ height, earthRadius }, centreRange),
    centreRangeMetres: centreRange || undefined,
  };
}

function readGeolocation(
  fields: HeaderFields,
  width: number,
  height: number,
): Geolocation | undefined {
  if (fields.text('X_FIRST') !== undefined) {
    const [x, xStep, y, yStep] = ['X_FIRST', 'X_STEP', 'Y_FIRST', 'Y_STEP'].map((key) =>
      fields.number(key),
    );
    const isDegrees = /^deg/i.test(fields.text('X_UNIT') ?? 'degrees') && Math.abs(xStep ?? 1) < 1;
    return createAffineGeolocation(isDegrees ? WGS84 : undefined, [x, xStep, 0, y, 0, yStep]);
  }
  // The corners go near then far range, on the first line and then the last.
  const corners = [0, 1, 2, 3].map((corner) => ({
    row: corner < 2 ? 0 : height - 1,
    column: corner % 2 ? width - 1 : 0,
    latitude: fields.number(`LAT_REF${corner + 1}`) ?? Number.NaN,
    longitude: fields.number(`LON_REF${corner + 1}`) ?? Number.NaN,
  }));
  return createGridGeolocation(corners);
}

export async function readRoiPac(
  { files }: DriverContext,
  headerPath: string,
): Promise<DatasetDescriptor[]> {
  const fields = await readFields(await files.open(headerPath), {
    separator: /[\s=]+/,
    comment: /#/,
  });
  const stem = stripExtension(headerPath);
  const path = await findFile(files, stem);
  if (path === undefined) throw new MissingFilesError(fields.fileName, [getBaseName(stem)]);
  const [width, height] = [fields.side('WIDTH'), fields.side('FILE_LENGTH')];
  const { sampleType, ...bands } = CONTENTS[getExtension(path)] ?? COMPLEX;
  return describeRawBands(files, path, headerPath, {
    ...bands,
    info: {
      format: 'ROI_PAC',
      width,
      height,
      sampleType,
      byteOrder: 'little',
      date: readDate(fields),
      ...readRadarGeometry(fields, width),
      geolocation: readGeolocation(fields, width, height),
    },
  });
}
