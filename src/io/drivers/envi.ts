// Driver for rasters with an ENVI `.hdr` header.

import type { DatasetDescriptor } from '../datasets/descriptor';
import { findFilesByStem } from '../sources/file-set';
import { foldName, getBaseName, stripExtension } from '../sources/paths';
import { createAffineGeolocation, WGS84 } from '../datasets/geolocation';
import { parseDate } from '../headers/dates';
import { HeaderFields, splitLines } from '../headers/fields';
import { readText } from '../headers/text';
import { READER_LIMITS } from '../limits';
import { MissingFilesError } from '../errors';
import type { Geolocation } from '../../model/raster';
import {
  computeExpectedBytes,
  INTERLEAVES,
  describeRawBands,
  type RawDescription,
} from './raw-bands';
import { type DriverContext, mayHoldRawSamples } from './driver';

const DATA_TYPES = {
  1: 'Byte',
  2: 'Int16',
  3: 'Int32',
  4: 'Float32',
  5: 'Float64',
  6: 'CFloat32',
  9: 'CFloat64',
  12: 'UInt16',
  13: 'UInt32',
} as const;

function parseHeader(name: string, text: string): HeaderFields {
  // A value in braces may span lines and hold anything.
  const braced: string[] = [];
  const flat = text
    .replace(/^[ \t]*[;#].*/gm, '')
    .replace(/\{([^{}]*)\}/g, (_, inside: string) => `{${braced.push(inside) - 1}}`);
  const entries = splitLines(flat, { separator: /=/, comment: /[;#]/ });
  const restoreBraces = (value: string) => value.replace(/\{(\d+)\}/, (_, index) => braced[index]);
  return new HeaderFields(
    name,
    entries.map(([key, value]) => [key, restoreBraces(value)]),
  );
}

function parseList(fields: HeaderFields, key: string): string[] {
  return (
    fields
      .text(key)
      ?.split(',')
      .map((item) => item.trim()) ?? []
  );
}

function readGeolocation(fields: HeaderFields): Geolocation | undefined {
  const items = parseList(fields, 'map info').map((item) => item.toLowerCase());
  const [column, row, x, y, xStep, yStep, zone] = items.slice(1).map(Number);
  if (items.some((item) => item.startsWith('rotation') && Number(item.split('=')[1]) !== 0))
    return undefined;
  let crs = fields.text('coordinate system string');
  // The EPSG codes below are in metres and degrees. Other units need the coordinate system string.
  const hasOtherUnits = items.some((item) => /^units\s*=(?!\s*(met(er|re)s|degrees)$)/.test(item));
  if (!hasOtherUnits && items.some((item) => /^wgs.?84$/.test(item))) {
    if (items[0] === 'utm') crs = `EPSG:${(items[8] === 'south' ? 32700 : 32600) + zone}`;
    if (items[0].startsWith('geographic')) crs = WGS84;
  }
  // The tie point counts from 1 at the outer corner of the first pixel.
  return createAffineGeolocation(crs, [
    x - (column - 1) * xStep,
    xStep,
    0,
    y + (row - 1) * yStep,
    0,
    -yStep,
  ]);
}

function describeImage(fields: HeaderFields): RawDescription {
  return {
    info: {
      format: 'ENVI',
      width: fields.side('samples'),
      height: fields.side('lines'),
      sampleType: fields.choice('data type', DATA_TYPES),
      byteOrder: fields.choice('byte order', { 0: 'little', 1: 'big' } as const, 'little'),
      noData: fields.number('data ignore value'),
      date: parseDate(fields.text('acquisition time')),
      geolocation: readGeolocation(fields),
    },
    bands: fields.integer('bands', { min: 1, max: READER_LIMITS.bands, fallback: 1 }),
    bandNames: parseList(fields, 'band names').map((name) =>
      /^(band \d+)?$/i.test(name) ? undefined : name,
    ),
    interleave: fields.choice('interleave', INTERLEAVES, 'band'),
    headerBytes: fields.integer('header offset', { fallback: 0 }),
  };
}

/** `a.hdr` describes `a`, or else `a.slc`, `a.img` and the like: whichever has the right size. */
export async function readEnvi(
  { files }: DriverContext,
  headerPath: string,
): Promise<DatasetDescriptor[]> {
  const source = await files.open(headerPath);
  const description = describeImage(
    parseHeader(source.name, await readText(source, READER_LIMITS.textHeaderBytes)),
  );
  const stem = getBaseName(stripExtension(headerPath));
  const isExact = (path: string) => foldName(getBaseName(path)) === foldName(stem);
  const rasters = (await findFilesByStem(files, stripExtension(headerPath))).filter(
    (path) => isExact(path) || mayHoldRawSamples(path),
  );
  if (rasters.length === 0) {
    throw new MissingFilesError(source.name, [
      stem.includes('.') ? stem : `its raster (${stem}, ${stem}.slc or ${stem}.img)`,
    ]);
  }
  const sources = await Promise.all(rasters.map((path) => files.open(path)));
  const matchingSize = rasters.filter(
    (_, index) => sources[index].size === computeExpectedBytes(description),
  );
  const chosen = matchingSize.some(isExact)
    ? matchingSize.filter(isExact)
    : matchingSize.length
      ? matchingSize
      : [rasters[0]];
  const bands = await Promise.all(
    chosen.map((path) => describeRawBands(files, path, headerPath, description)),
  );
  return bands.flat();
}
