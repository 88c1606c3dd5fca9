// Driver for SICD in NITF (NGA.STND.0024). Its rows are range, so it is transposed.

import { getBounds, type RasterInfo } from '../../model/raster';
import { listSegments, readImageSubheader, type Segment } from '../containers/nitf';
import { planTransposedImage } from '../datasets/derived-plans';
import {
  createDescriptor,
  type DatasetDescriptor,
  type MosaicPiece,
  type RasterPlan,
} from '../datasets/descriptor';
import { createGridGeolocation } from '../datasets/geolocation';
import { createCorruptFileError, createLimitError, createUnsupportedError } from '../errors';
import { parseDate, parseEpochMs, parseSecondsSince } from '../headers/dates';
import { decodeText } from '../headers/text';
import {
  findElement,
  findElements,
  findNumber,
  findText,
  parseXml,
  toHeaderFields,
  type XmlElement,
} from '../headers/xml';
import { READER_LIMITS } from '../limits';
import { type ByteSource, readBytes } from '../sources/byte-source';
import type { DriverContext } from './driver';
import {
  describeUnmodelledImage,
  describeZeroDopplerImage,
  type ZeroDopplerHeader,
} from './zero-doppler';

/** The two bytes of an `AMP8I_PHS8I` sample are read as one code, the amplitude in its low byte. */
const PIXEL_TYPES = {
  RE32F_IM32F: { sampleType: 'CFloat32', byteOrder: 'big', pixelBytes: 8 },
  RE16I_IM16I: { sampleType: 'CInt16', byteOrder: 'big', pixelBytes: 4 },
  AMP8I_PHS8I: { sampleType: 'UInt16', byteOrder: 'little', pixelBytes: 2 },
} as const;
const STATE_VECTOR_COUNT = 11;
/** The orbit polynomial is sampled this far beyond the image, in seconds. */
const ORBIT_MARGIN = 2;
/** The line times count as evenly spaced if none is further from that, in lines. */
const MAX_TIME_DEVIATION = 0.01;

async function readSicdXml(source: ByteSource, segments: readonly Segment[]): Promise<XmlElement> {
  const limit = READER_LIMITS.xmlHeaderBytes;
  for (const { offset, length } of segments.filter(({ kind }) => kind === 'extension')) {
    const start = decodeText(await readBytes(source, offset, Math.min(length, 1024)));
    if (!/<SICD[\s>]/.test(start)) continue;
    if (length > limit)
      throw createLimitError(
        source.name,
        'bytes of XML',
        { count: length, limit },
        'Check that it is the right file.',
      );
    return parseXml(source.name, decodeText(await readBytes(source, offset, length)));
  }
  throw createUnsupportedError(
    source.name,
    'is a NITF file without SICD metadata',
    'Convert it to a GeoTIFF with gdal_translate.',
  );
}

/** The image as stored: its segments, one below the other. */
async function planSegments(
  source: ByteSource,
  path: string,
  segments: readonly Segment[],
  root: XmlElement,
): Promise<RasterPlan> {
  const { name } = source;
  const fields = toHeaderFields(name, findElement(root, 'ImageData'));
  const { pixelBytes, ...encoding } = fields.choice<(typeof PIXEL_TYPES)[keyof typeof PIXEL_TYPES]>(
    'PixelType',
    PIXEL_TYPES,
  );
  const info = {
    name,
    format: 'SICD',
    height: fields.side('NumRows'),
    width: fields.side('NumCols'),
    ...encoding,
  };
  const pieces: MosaicPiece[] = [];
  let row = 0;
  for (const segment of segments.filter(({ kind }) => kind === 'image')) {
    const stored = await readImageSubheader(source, segment);
    const { height, width, rowBytes } = stored;
    if (
      width !== info.width ||
      stored.pixelBytes !== pixelBytes ||
      height * rowBytes > segment.length
    ) {
      throw createCorruptFileError(
        name,
        `an image segment has ${height} x ${width} samples of ${stored.pixelBytes} bytes in ${segment.length} bytes, ` +
          `but NumCols is ${info.width} and PixelType is ${fields.text('PixelType')}`,
      );
    }
    const layout = {
      kind: 'raw',
      path,
      offset: segment.offset,
      pixelStride: pixelBytes,
      rowStride: rowBytes,
    } as const;
    pieces.push({
      plan: { info: { ...info, height }, layout },
      from: getBounds(stored),
      row,
      column: 0,
    });
    row += height;
  }
  if (row !== info.height)
    throw createCorruptFileError(
      name,
      `its image segments have ${row} rows, but NumRows is ${info.height}`,
    );
  return { info, layout: pieces.length === 1 ? pieces[0].plan.layout : { kind: 'mosaic', pieces } };
}

/** Without an `AmpTable`, the stored byte is the amplitude. */
function readAmplitudeTable(name: string, root: XmlElement): number[] {
  const entries = findElements(root, 'ImageData/AmpTable/Amplitude');
  const table = new Map(
    entries.map(({ attributes, text }) => [Number(attributes.index), Number(text)]),
  );
  return Array.from({ length: 256 }, (_, code) => {
    const amplitude = entries.length > 0 ? table.get(code) : code;
    if (amplitude !== undefined && Number.isFinite(amplitude)) return amplitude;
    throw createCorruptFileError(name, `its AmpTable has no amplitude for index ${code}`);
  });
}

/** The value of a polynomial of one variable, or its first derivative. NaN if it is absent. */
function evaluatePolynomial(
  polynomial: XmlElement | undefined,
  x: number,
  isDerivative = false,
): number {
  return findElements(polynomial, 'Coef').reduce(
    (sum, { attributes, text }) => {
      const exponent = Number(attributes.exponent1);
      const power = isDerivative ? exponent && exponent * x ** (exponent - 1) : x ** exponent;
      return sum + Number(text) * power;
    },
    polynomial ? 0 : NaN,
  );
}

/** Undefined unless the columns are evenly spaced times of closest approach. */
function readZeroDopplerHeader(
  root: XmlElement,
  columnCount: number,
): ZeroDopplerHeader | undefined {
  if (
    findText(root, 'Grid/Type') !== 'RGZERO' ||
    findText(root, 'CollectionInfo/CollectType') === 'BISTATIC'
  )
    return undefined;
  const computeMetresFromCentre = (axis: 'Row' | 'Col', index: number) =>
    (index +
      (findNumber(root, `ImageData/First${axis}`) || 0) -
      findNumber(root, `ImageData/SCPPixel/${axis}`)) *
    findNumber(root, `Grid/${axis}/SS`);
  const lastColumn = Math.max(columnCount - 1, 1);
  const [first, middle, last] = [0, lastColumn / 2, lastColumn].map((column) =>
    evaluatePolynomial(
      findElement(root, 'RMA/INCA/TimeCAPoly'),
      computeMetresFromCentre('Col', column),
    ),
  );
  const lineInterval = Math.abs(last - first) / lastColumn;
  if (Math.abs(middle - (first + last) / 2) > MAX_TIME_DEVIATION * lineInterval) return undefined;
  const epochMs = parseEpochMs(findText(root, 'Timeline/CollectStart'));
  const collectStart = parseSecondsSince(findText(root, 'Timeline/CollectStart'), epochMs);
  const start = Math.min(first, last);
  const step = (lineInterval * lastColumn + 2 * ORBIT_MARGIN) / (STATE_VECTOR_COUNT - 1);
  const stateVectors = Array.from({ length: STATE_VECTOR_COUNT }, (_, index) => {
    const time = start - ORBIT_MARGIN + index * step;
    const [position, velocity] = [false, true].map((isDerivative) =>
      ['X', 'Y', 'Z'].map((axis) =>
        evaluatePolynomial(findElement(root, `Position/ARPPoly/${axis}`), time, isDerivative),
      ),
    );
    return { time: collectStart + time, position, velocity };
  });
  return {
    epochMs,
    stateVectors,
    firstLineTime: collectStart + start,
    lineInterval,
    nearRange: findNumber(root, 'RMA/INCA/R_CA_SCP') + computeMetresFromCentre('Row', 0),
    rangeSpacing: findNumber(root, 'Grid/Row/SS'),
    lookSide: findText(root, 'SCPCOA/SideOfTrack'),
    sceneHeight: findNumber(root, 'GeoData/SCP/LLH/HAE'),
    azimuthSpacing: findNumber(root, 'Grid/Col/SS'),
    incidenceDegrees: findNumber(root, 'SCPCOA/IncidenceAng'),
  };
}

/** A corner's index, such as `2:FRLC`, says whether it is in the first or last row and column. */
function readCorners(root: XmlElement, { height, width }: RasterInfo) {
  return createGridGeolocation(
    findElements(root, 'GeoData/ImageCorners/ICP').map((corner) => ({
      row: corner.attributes.index?.includes('LR') ? height - 1 : 0,
      column: corner.attributes.index?.includes('LC') ? width - 1 : 0,
      latitude: findNumber(corner, 'Lat'),
      longitude: findNumber(corner, 'Lon'),
    })),
  );
}

export async function readSicd(
  { files }: DriverContext,
  path: string,
): Promise<DatasetDescriptor[]> {
  const source = await files.open(path);
  const segments = await listSegments(source);
  const root = await readSicdXml(source, segments);
  const stored = await planSegments(source, path, segments, root);
  // The columns run against the direction of flight when the radar looks left.
  let plan = planTransposedImage(
    { ...stored, info: { ...stored.info, geolocation: readCorners(root, stored.info) } },
    findText(root, 'SCPCOA/SideOfTrack') === 'L',
  );
  if (plan.info.sampleType === 'UInt16') {
    plan = {
      info: { ...plan.info, sampleType: 'CFloat32' },
      layout: {
        kind: 'polar-codes',
        source: plan,
        amplitudes: readAmplitudeTable(source.name, root),
      },
    };
  }
  const image = {
    ...plan.info,
    date: parseDate(findText(root, 'Timeline/CollectStart')),
    acquisition: {
      polarisation: findText(root, 'ImageFormation/TxRcvPolarizationProc')?.replace(':', ''),
    },
  };
  const header = readZeroDopplerHeader(root, stored.info.width);
  const [grid, algorithm] = ['Grid/Type', 'ImageFormation/ImageFormAlgo'].map(
    (key) => findText(root, key) ?? 'unknown',
  );
  const info = header
    ? describeZeroDopplerImage(image, header)
    : describeUnmodelledImage(image, `has the grid type ${grid}, from the algorithm ${algorithm}`);
  return [createDescriptor({ path, paths: [path], info, layout: plan.layout })];
}
