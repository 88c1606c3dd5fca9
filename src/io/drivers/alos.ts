// Driver for level 1.1 of ALOS PALSAR and ALOS-2 PALSAR-2, in JAXA's CEOS format. Offsets count from 0.

import { wrapLongitude } from '../../geometry/ellipsoid';
import type { RasterInfo } from '../../model/raster';
import { createDescriptor, type DatasetDescriptor } from '../datasets/descriptor';
import { createGridGeolocation, sampleIndices } from '../datasets/geolocation';
import { createCorruptFileError, createUnsupportedError, MissingFilesError } from '../errors';
import { HeaderFields, parseLeadingNumber } from '../headers/fields';
import { decodeText } from '../headers/text';
import { createDataView } from '../rasters/decode';
import { type ByteSource, checkWithin, readBytes, readStart } from '../sources/byte-source';
import { findFile, listFiles } from '../sources/file-set';
import { getBaseName, getDirectory, joinPath } from '../sources/paths';
import type { DriverContext } from './driver';
import {
  describeUnmodelledImage,
  describeZeroDopplerImage,
  METRES_PER_RANGE_SECOND,
  type ZeroDopplerHeader,
} from './zero-doppler';

/** The polarisation, the product and, in ScanSAR, the mode and the number of the beam. */
const IMAGE_NAME = /^IMG-([HV]{2})-(AL.*?)(?:-([BF]\d))?$/i;
const DESCRIPTOR_BYTES = 720;
const SAMPLE_BYTES = 8;
/** The offset and the length of each text field. */
const DESCRIPTOR_FIELDS = {
  'record length': [186, 6],
  'number of lines': [236, 8],
  'number of pixels': [248, 8],
  'prefix bytes': [276, 4],
  'data format': [428, 4],
  'number of bursts': [448, 4],
} as const;
/** Big-endian integers in the prefix of each line. Positions are those of its first, middle and last sample. */
const PREFIX = {
  year: 36,
  day: 40,
  milliseconds: 44,
  prf: 56,
  microseconds: 84,
  range: 116,
  latitudes: 192,
  longitudes: 204,
  bytes: 216,
};
const RECORD_TYPES = { summary: 10, position: 30 };
const MAX_RECORD_BYTES = 65_536;
const GRID_NODES = 17;

async function readLinePrefix(source: ByteSource, offset: number) {
  const view = createDataView(await readBytes(source, offset, PREFIX.bytes));
  const dayMs = Date.UTC(view.getInt32(PREFIX.year), 0, view.getInt32(PREFIX.day));
  const coarse = view.getInt32(PREFIX.milliseconds) / 1e3;
  // ALOS-2 adds a time in microseconds, where ALOS has other fields.
  const precise = Number(view.getBigUint64(PREFIX.microseconds)) / 1e6;
  const readDegrees = (start: number) => [0, 4, 8].map((step) => view.getInt32(start + step) / 1e6);
  return {
    dayMs,
    seconds: Math.abs(precise - coarse) < 2e-3 ? precise : coarse,
    prf: view.getInt32(PREFIX.prf) / 1e3,
    nearRange: view.getInt32(PREFIX.range),
    latitudes: readDegrees(PREFIX.latitudes),
    longitudes: readDegrees(PREFIX.longitudes),
  };
}
type LinePrefix = Awaited<ReturnType<typeof readLinePrefix>>;

/** Ground range is not linear in slant range, so a parabola joins the three positions of a line. */
function createLineGrid(lines: readonly LinePrefix[], rows: readonly number[], width: number) {
  const interpolate = ([first, middle, last]: readonly number[], x: number) =>
    first * (2 * x - 1) * (x - 1) + middle * 4 * x * (1 - x) + last * x * (2 * x - 1);
  return createGridGeolocation(
    lines.flatMap(({ latitudes, longitudes }, index) => {
      const unwrapped = longitudes.map((longitude) => wrapLongitude(longitude, longitudes[0]));
      return sampleIndices(width, GRID_NODES).map((column) => ({
        row: rows[index],
        column,
        latitude: interpolate(latitudes, column / (width - 1)),
        longitude: interpolate(unwrapped, column / (width - 1)),
      }));
    }),
  );
}

/** The first record of a type, as a function that reads the number in one of its text fields. */
async function openLeaderRecord(source: ByteSource, type: keyof typeof RECORD_TYPES) {
  // The position record is the third, or the fourth after a map projection.
  for (let index = 0, offset = 0; index < 4; index++) {
    const start = createDataView(await readBytes(source, offset, 12));
    const length = start.getUint32(8);
    if (start.getUint8(5) === RECORD_TYPES[type] && length <= MAX_RECORD_BYTES) {
      const bytes = await readBytes(source, offset, length);
      return (field: number, size: number) =>
        parseLeadingNumber(decodeText(bytes.subarray(field, field + size))) ?? NaN;
    }
    offset += length;
  }
  throw createCorruptFileError(source.name, `it has no ${type} record`);
}

async function readLeader(
  source: ByteSource,
  lines: readonly LinePrefix[],
  height: number,
): Promise<ZeroDopplerHeader> {
  const readSummary = await openLeaderRecord(source, 'summary');
  const readPosition = await openLeaderRecord(source, 'position');
  const [count, year, month, day] = [140, 144, 148, 152].map((field) => readPosition(field, 4));
  const [first, last] = [lines[0], lines[lines.length - 1]];
  const epochMs = first.dayMs;
  const orbitStart = (Date.UTC(year, month - 1, day) - epochMs) / 1000 + readPosition(160, 22);
  const duration = (last.dayMs - epochMs) / 1000 + last.seconds - first.seconds;
  // The lines are as far apart as the leader's PRF says, except in ScanSAR, where each beam has its own.
  const prf = [readSummary(934, 16) / 1e3, first.prf].find(
    (hertz) => Math.abs(duration - (height - 1) / hertz) < 2e-3,
  );
  return {
    epochMs,
    stateVectors: Array.from({ length: count }, (_, index) => {
      const values = [0, 1, 2, 3, 4, 5].map((field) =>
        readPosition(386 + 132 * index + 22 * field, 22),
      );
      return {
        time: orbitStart + index * readPosition(182, 22),
        position: values.slice(0, 3),
        velocity: values.slice(3),
      };
    }),
    firstLineTime: first.seconds,
    lineInterval: 1 / (prf ?? NaN),
    nearRange: first.nearRange,
    rangeSpacing: METRES_PER_RANGE_SECOND / (1e6 * readSummary(710, 16)),
    // The clock angle is +90 degrees to the right of the flight direction, and -90 to the left.
    lookSide: { 1: 'right', [-1]: 'left' }[Math.sign(readSummary(476, 8))],
    sceneHeight: 1000 * readSummary(308, 16),
    azimuthSpacing: readSummary(1686, 16),
    incidenceDegrees: readSummary(484, 8),
  };
}

async function readImageFile({ files }: DriverContext, path: string): Promise<DatasetDescriptor> {
  const source = await files.open(path);
  const { name } = source;
  const [, polarisation, product, beam] = IMAGE_NAME.exec(name) ?? [];
  const descriptor = await readBytes(source, 0, DESCRIPTOR_BYTES);
  const fields = new HeaderFields(
    name,
    Object.entries(DESCRIPTOR_FIELDS).map(([key, [offset, length]]) => [
      key,
      decodeText(descriptor.subarray(offset, offset + length)),
    ]),
  );
  if (fields.text('data format') !== 'C*8') {
    throw createUnsupportedError(
      name,
      `has CEOS samples of type ${fields.text('data format') ?? 'unknown'}, not the C*8 of level 1.1`,
      'Use the level 1.1 product, or convert a detected one with gdal_translate.',
    );
  }
  const [height, width] = [fields.side('number of lines'), fields.side('number of pixels')];
  const prefixBytes = fields.integer('prefix bytes', { min: PREFIX.bytes });
  const rowStride = fields.integer('record length', { min: prefixBytes + width * SAMPLE_BYTES });
  checkWithin(source, DESCRIPTOR_BYTES, height * rowStride);
  const rows = sampleIndices(height, GRID_NODES);
  const lines: LinePrefix[] = [];
  for (const row of rows)
    lines.push(await readLinePrefix(source, DESCRIPTOR_BYTES + row * rowStride));

  const isBursts =
    beam?.toUpperCase().startsWith('B') || (fields.number('number of bursts') ?? 0) > 1;
  const image: RasterInfo = {
    name,
    format: 'ALOS CEOS',
    width,
    height,
    sampleType: 'CFloat32',
    byteOrder: 'big',
    date: new Date(Math.round(lines[0].dayMs + 1000 * lines[0].seconds)).toJSON() ?? undefined,
    geolocation: isBursts ? undefined : createLineGrid(lines, rows, width),
    acquisition: { polarisation },
  };
  const leaderPath = await findFile(files, joinPath(getDirectory(path), `LED-${product}`));
  const header =
    leaderPath === undefined
      ? undefined
      : await readLeader(await files.open(leaderPath), lines, height);
  const geometry = isBursts
    ? 'holds ScanSAR bursts'
    : /^ALPSR/i.test(product) && 'is focused to the Doppler centroid of the acquisition';
  const info = geometry
    ? describeUnmodelledImage(image, geometry, header?.rangeSpacing)
    : header
      ? describeZeroDopplerImage(image, header)
      : {
          ...image,
          unknownSpacingReason: `${name} is a CEOS image without its leader file. Add LED-${product}.`,
        };
  return createDescriptor({
    path: leaderPath ?? path,
    dataset: beam ? `${polarisation}/${beam}` : polarisation,
    paths: leaderPath === undefined ? [path] : [path, leaderPath],
    info,
    layout: {
      kind: 'raw',
      path,
      offset: DESCRIPTOR_BYTES + prefixBytes,
      pixelStride: SAMPLE_BYTES,
      rowStride,
    },
  });
}

/** An image file gives its own image. Any other file of the product gives them all. */
export async function readAlos(context: DriverContext, path: string): Promise<DatasetDescriptor[]> {
  const { files } = context;
  const name = getBaseName(path);
  if (IMAGE_NAME.test(name)) return [await readImageFile(context, path)];
  const product =
    name.toLowerCase() === 'summary.txt'
      ? /"VOL-(AL[^"]+)"/.exec(decodeText(await readStart(await files.open(path), 16_384)))?.[1]
      : name.slice('LED-'.length);
  if (product === undefined) return [];
  const imagePaths = await listFiles(
    files,
    getDirectory(path),
    (each) => IMAGE_NAME.exec(each)?.[2] === product.toLowerCase(),
  );
  if (imagePaths.length === 0)
    throw new MissingFilesError(`The ALOS product ${product}`, ['its IMG file']);
  return Promise.all(imagePaths.map((imagePath) => readImageFile(context, imagePath)));
}
