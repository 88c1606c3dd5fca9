// Writers of the missions' own products. Each takes an image with time down the rows and range
// along the columns, and stores it in the order that the mission does.

import type { FileContents } from './files';
import { encodeHdf5 } from './hdf5';
import { encodeSamples, extractComponent, toInt16, type TestImage } from './image';
import {
  LIGHT_SPEED,
  formatTime,
  getState,
  listStates,
  PASS,
  STATE_VECTOR_INTERVAL,
  type Pass,
} from './pass';
import { encodeTiff } from './tiff';

type Tree = string | number | undefined | readonly Tree[] | { readonly [tag: string]: Tree };

/** An array repeats its tag. A tag may carry attributes, as in `Coef exponent1="0"`. */
function formatXml(tree: Tree): string {
  if (typeof tree !== 'object') return String(tree);
  return Object.entries(tree)
    .flatMap(([tag, value]) =>
      [value ?? []].flat().map((each) => `<${tag}>${formatXml(each)}</${tag.split(' ')[0]}>`),
    )
    .join('');
}

const nameComponents = (names: string, values: readonly number[]) =>
  Object.fromEntries(names.split(' ').map((name, index) => [name, values[index]]));
const getLastLineSeconds = (pass: Pass, image: TestImage) =>
  pass.firstLineSeconds + (image.height - 1) * pass.lineInterval;

export interface StorageOrder {
  readonly reversesRows?: boolean;
  readonly reversesColumns?: boolean;
}

function reorderImage(image: TestImage, order: StorageOrder, transposes = false): TestImage {
  const { height, width } = image;
  const values = new Float32Array(image.values.length);
  for (let index = 0; index < height * width; index++) {
    const row = order.reversesRows
      ? height - 1 - Math.floor(index / width)
      : Math.floor(index / width);
    const column = order.reversesColumns ? width - 1 - (index % width) : index % width;
    const target = transposes ? column * height + row : row * width + column;
    values[2 * target] = image.values[2 * index];
    values[2 * target + 1] = image.values[2 * index + 1];
  }
  return { ...image, values, ...(transposes && { height: width, width: height }) };
}

const padNumber = (value: number, digits: number) => String(value).padStart(digits, '0');

/** A NITF file of image segments, each given by its row count and its bytes, and one XML segment. */
export function encodeNitf(
  width: number,
  segments: readonly { height: number; length: number }[],
  xml: string,
) {
  const subheaders = segments.map(({ height, length }, index) => {
    const bits = padNumber((4 * length) / height / width, 2);
    const type = { '32': 'R  ', '16': 'SI ' }[bits] ?? 'INT';
    const blockSize = [width, height].map((side) => padNumber(side > 8192 ? 0 : side, 4)).join('');
    return (
      `IMSICD${padNumber(index + 1, 3)}`
        .padEnd(123)
        .concat('U')
        .padEnd(290)
        .concat('0')
        .padEnd(333) +
      `${padNumber(height, 8)}${padNumber(width, 8)}${type}NODISPLYSAR     ${bits}R 0NC2  I     N   0  Q     N   0` +
      `0P00010001${blockSize}${bits}${padNumber(index + 1, 3)}${padNumber(index, 3)}00000000001.0 0000000000`
    );
  });
  const extension = `${'DEXML_DATA_CONTENT'.padEnd(27)}01U`.padEnd(196) + '0000';
  const lengths =
    padNumber(segments.length, 3) +
    segments
      .map(({ length }, index) => padNumber(subheaders[index].length, 6) + padNumber(length, 10))
      .join('') +
    `000000000001${padNumber(extension.length, 4)}${padNumber(xml.length, 9)}0000000000000`;
  const headerLength = 360 + lengths.length;
  const fileLength = segments.reduce(
    (sum, { length }, index) => sum + length + subheaders[index].length,
    headerLength + extension.length + xml.length,
  );
  const header =
    `${'NITF02.1003BF01'.padEnd(119)}U`.padEnd(342) +
    padNumber(fileLength, 12) +
    padNumber(headerLength, 6) +
    lengths;
  return { header, subheaders, trailer: extension + xml };
}

export interface SicdOptions {
  readonly pixelType?: 'RE32F_IM32F' | 'RE16I_IM16I' | 'AMP8I_PHS8I';
  readonly segmentRows?: number;
  readonly amplitudes?: readonly number[];
  readonly gridType?: string;
}

export function formatSicdXml(
  image: Pick<TestImage, 'height' | 'width'>,
  pass: Pass,
  options: SicdOptions = {},
): string {
  const formatPolynomial = (terms: readonly number[]) =>
    Object.fromEntries(terms.map((term, power) => [`Coef exponent1="${power}"`, term]));
  // The image is a crop of a larger one, and time counts from 5 s before the first line.
  const [first, centre, start, columnSpacing] = [7, 20, pass.firstLineSeconds - 5, 3.4];
  const { position, velocity } = getState(pass, start);
  const rateSquared = (Math.hypot(...velocity) / Math.hypot(...position)) ** 2;
  const expandOrbit = (axis: number) =>
    formatPolynomial(
      [1, 1, 2, 6, 24, 120].map(
        (factorial, power) =>
          ((power % 2 ? velocity : position)[axis] * (-rateSquared) ** (power >> 1)) / factorial,
      ),
    );
  const step = pass.lookSide === 'left' ? -pass.lineInterval : pass.lineInterval;
  const firstColumnTime = 5 + (step < 0 ? (image.height - 1) * pass.lineInterval : 0);
  return formatXml({
    'SICD xmlns="urn:SICD:1.1.0"': {
      ImageData: {
        PixelType: options.pixelType ?? 'RE32F_IM32F',
        AmpTable:
          options.amplitudes &&
          Object.fromEntries(
            options.amplitudes.map((value, index) => [`Amplitude index="${index}"`, value]),
          ),
        NumRows: image.width,
        NumCols: image.height,
        FirstRow: first,
        FirstCol: first,
        SCPPixel: { Row: centre, Col: centre },
      },
      GeoData: { SCP: { LLH: { HAE: 0 } } },
      Grid: {
        Type: options.gridType ?? 'RGZERO',
        Row: { SS: pass.rangeSpacing },
        Col: { SS: columnSpacing },
      },
      Timeline: { CollectStart: formatTime(pass, start) },
      Position: { ARPPoly: { X: expandOrbit(0), Y: expandOrbit(1), Z: expandOrbit(2) } },
      SCPCOA: { SideOfTrack: pass.lookSide[0].toUpperCase() },
      RMA: {
        INCA: {
          TimeCAPoly: formatPolynomial([
            firstColumnTime + (centre - first) * step,
            step / columnSpacing,
          ]),
          R_CA_SCP: pass.nearRange + (centre - first) * pass.rangeSpacing,
        },
      },
    },
  });
}

/** For `AMP8I_PHS8I`, the two values of a sample are its amplitude and phase bytes. */
export function createSicdFiles(
  image: TestImage,
  pass = PASS,
  options: SicdOptions = {},
): FileContents {
  const stored = reorderImage(image, { reversesRows: pass.lookSide === 'left' }, true);
  const bytes =
    options.pixelType === 'AMP8I_PHS8I'
      ? Uint8Array.from(stored.values)
      : encodeSamples(options.pixelType === 'RE16I_IM16I' ? toInt16(stored) : stored, 'big');
  const [rowBytes, segmentRows] = [
    bytes.length / stored.height,
    options.segmentRows ?? stored.height,
  ];
  const parts = Array.from({ length: Math.ceil(stored.height / segmentRows) }, (_, index) =>
    bytes.subarray(index * segmentRows * rowBytes, (index + 1) * segmentRows * rowBytes),
  );
  const segments = parts.map(({ length }) => ({ length, height: length / rowBytes }));
  const { header, subheaders, trailer } = encodeNitf(
    stored.width,
    segments,
    formatSicdXml(image, pass, options),
  );
  const pieces = [header, ...parts.flatMap((part, index) => [subheaders[index], part]), trailer];
  return { 'a.nitf': Buffer.concat(pieces.map((piece) => Buffer.from(piece))) };
}

export function encodeCosarHeader({ height, width }: Pick<TestImage, 'height' | 'width'>): Buffer {
  const lineBytes = 4 * (width + 2);
  const header = Buffer.alloc(4 * lineBytes);
  const fields = [
    (lineBytes * (height + 4)) % 2 ** 32,
    1,
    width,
    height,
    1,
    lineBytes,
    height + 4,
    0x43534152,
    1,
  ];
  for (const [index, value] of fields.entries()) header.writeUInt32BE(value, 4 * index);
  return header;
}

/** `margin` samples at each end of a line are marked invalid. */
export function encodeCosarLines(image: TestImage, margin = 0): Buffer {
  const samples = encodeSamples(toInt16(image), 'big');
  const prefix = Buffer.from(Int32Array.of(1 + margin, image.width - margin).buffer).swap32();
  const rowBytes = 4 * image.width;
  return Buffer.concat(
    Array.from({ length: image.height }, (_, row) => [
      prefix,
      samples.subarray(row * rowBytes, (row + 1) * rowBytes),
    ]).flat(),
  );
}

export function createTerraSarFiles(
  image: TestImage,
  pass = PASS,
  order: StorageOrder = {},
): FileContents {
  const annotation = formatXml({
    level1Product: {
      productComponents: {
        imageData: {
          polLayer: 'HH',
          file: { location: { path: 'IMAGEDATA', filename: 'IMAGE_HH.cos' } },
        },
      },
      productInfo: {
        acquisitionInfo: { imagingMode: 'SM', lookDirection: pass.lookSide.toUpperCase() },
        imageDataInfo: {
          imageDataFormat: 'COSAR',
          imageRaster: {
            numberOfRows: image.height,
            numberOfColumns: image.width,
            rowSpacing: (2 * pass.rangeSpacing) / LIGHT_SPEED,
            columnSpacing: pass.lineInterval,
          },
        },
        sceneInfo: {
          start: { timeUTC: formatTime(pass, pass.firstLineSeconds) },
          rangeTime: { firstPixel: (2 * pass.nearRange) / LIGHT_SPEED },
        },
      },
      productSpecific: {
        complexImageInfo: {
          imageDataStartWith: `${order.reversesRows ? 'LATE' : 'EARLY'}AZ${order.reversesColumns ? 'FAR' : 'NEAR'}RG`,
        },
      },
      platform: {
        orbit: {
          stateVec: listStates(pass).map(({ seconds, position, velocity }) => ({
            timeUTC: formatTime(pass, seconds),
            ...nameComponents('posX posY posZ velX velY velZ', [...position, ...velocity]),
          })),
        },
      },
    },
  });
  return {
    'TSX1_SAR/TSX1_SAR.xml': annotation,
    'TSX1_SAR/IMAGEDATA/IMAGE_HH.cos': Buffer.concat([
      encodeCosarHeader(image),
      encodeCosarLines(reorderImage(image, order)),
    ]),
  };
}

/** Text fields are given by their offsets. */
function encodeCeosRecord(
  type: number,
  length: number,
  fields: Readonly<Record<number, string | number>>,
): Buffer {
  const record = Buffer.alloc(length, ' ');
  record.set([0, 0, 0, 1, 18, type, 18, 18]);
  record.writeUInt32BE(length, 8);
  for (const [offset, value] of Object.entries(fields)) record.write(String(value), Number(offset));
  return record;
}

/** That of ALOS. ALOS-2 has 544, which the descriptor states in the same field. */
export const CEOS_PREFIX_BYTES = 412;

export function encodeCeosDescriptor({
  height,
  width,
}: Pick<TestImage, 'height' | 'width'>): Buffer {
  const descriptor = encodeCeosRecord(192, 720, {
    180: height,
    186: CEOS_PREFIX_BYTES + 8 * width,
    216: '  32   2   8',
    232: 1,
    236: height,
    248: width,
    268: 'BSQ  1 1',
    276: CEOS_PREFIX_BYTES,
    280: 8 * width,
    400: 'COMPLEX*8',
    428: 'C*8',
  });
  descriptor[4] = 50;
  return descriptor;
}

function encodeCeosPrefix(pass: Pass, row: number, width: number): Buffer {
  const prefix = Buffer.alloc(CEOS_PREFIX_BYTES);
  prefix.set([50, 10, 18, 20], 4);
  prefix.writeUInt32BE(row + 2);
  prefix.writeUInt32BE(CEOS_PREFIX_BYTES + 8 * width, 8);
  const seconds = pass.firstLineSeconds + row * pass.lineInterval;
  const year = pass.day.slice(0, 4);
  const fields = {
    36: Number(year),
    40: 1 + (Date.parse(pass.day) - Date.parse(year)) / 864e5,
    44: Math.floor(1000 * seconds),
    56: 1000 / pass.lineInterval,
    116: pass.nearRange,
  };
  for (const [offset, value] of Object.entries(fields)) prefix.writeInt32BE(value, Number(offset));
  prefix.writeBigUInt64BE(BigInt(Math.round(1e6 * seconds)), 84);
  // Latitudes and longitudes of the first, middle and last sample, in millionths of a degree.
  for (const [index, value] of [0, 0, 0, 4e6, 4.3e6, 4.5e6].entries())
    prefix.writeInt32BE(value || 30 * row, 192 + 4 * index);
  return prefix;
}

export function createAlosFiles(
  image: TestImage,
  pass = PASS,
  product = 'ALOS2084356660-200301-FBDR1.1__A',
  beam = '',
): FileContents {
  const states = listStates(pass);
  const [year, month, day] = pass.day.split('-');
  const vectorFields = states
    .flatMap(({ position, velocity }) => [...position, ...velocity])
    .map((value, index) => [386 + 22 * index, value.toExponential(14)]);
  const leader = Buffer.concat([
    encodeCeosRecord(192, 720, {}),
    encodeCeosRecord(10, 4096, {
      476: pass.lookSide === 'right' ? 90 : -90,
      710: (LIGHT_SPEED / 2e6 / pass.rangeSpacing).toFixed(7),
      934: 1000 / pass.lineInterval,
    }),
    encodeCeosRecord(30, 4680, {
      140: states.length,
      144: year,
      148: month,
      152: day,
      160: states[0].seconds,
      182: STATE_VECTOR_INTERVAL,
      ...Object.fromEntries(vectorFields),
    }),
  ]);
  const samples = encodeSamples(image, 'big');
  const lines = Array.from({ length: image.height }, (_, row) => [
    encodeCeosPrefix(pass, row, image.width),
    samples.subarray(8 * row * image.width, 8 * (row + 1) * image.width),
  ]);
  const volume = encodeCeosRecord(192, 360, { 60: 'AL' });
  volume[4] = 192;
  return {
    [`VOL-${product}`]: volume,
    [`LED-${product}`]: leader,
    [`IMG-HH-${product}${beam}`]: Buffer.concat([encodeCeosDescriptor(image), ...lines.flat()]),
  };
}

export async function createCosmoFiles(
  image: TestImage,
  pass = PASS,
  order: StorageOrder = {},
  chunkSide?: number,
): Promise<FileContents> {
  const states = listStates(pass);
  const times = [pass.firstLineSeconds, getLastLineSeconds(pass, image)];
  const rangeTimes = [0, image.width - 1].map(
    (column) => (2 * (pass.nearRange + column * pass.rangeSpacing)) / LIGHT_SPEED,
  );
  const attributes = {
    'Zero Doppler Azimuth First Time': Float64Array.of(times[order.reversesRows ? 1 : 0]),
    'Zero Doppler Azimuth Last Time': Float64Array.of(times[order.reversesRows ? 0 : 1]),
    'Zero Doppler Range First Time': Float64Array.of(rangeTimes[order.reversesColumns ? 1 : 0]),
    'Zero Doppler Range Last Time': Float64Array.of(rangeTimes[order.reversesColumns ? 0 : 1]),
    'Line Time Interval': Float64Array.of(pass.lineInterval),
    'Column Time Interval': Float64Array.of((2 * pass.rangeSpacing) / LIGHT_SPEED),
  };
  const shape = [image.height, image.width, 2];
  const chunks = chunkSide ? shape.map((side) => Math.min(side, chunkSide)) : undefined;
  const dataset = {
    data: Int16Array.from(reorderImage(image, order).values),
    shape,
    chunks,
    attributes,
  };
  const bytes = await encodeHdf5(
    { 'S01/SBI': dataset },
    order.reversesRows ? 'latest' : undefined,
    {
      'Mission ID': 'CSK',
      'Product Type': 'SCS_B',
      'Look Side': pass.lookSide.toUpperCase(),
      'Lines Order': order.reversesRows ? 'LATE-EARLY' : 'EARLY-LATE',
      'Columns Order': order.reversesColumns ? 'FAR-NEAR' : 'NEAR-FAR',
      'Reference UTC': `${pass.day} 00:00:00.000000000`,
      'State Vectors Times': Float64Array.from(states, ({ seconds }) => seconds),
      'ECEF Satellite Position': Float64Array.from(states.flatMap(({ position }) => position)),
      'ECEF Satellite Velocity': Float64Array.from(states.flatMap(({ velocity }) => velocity)),
    },
  );
  return { 'a.h5': bytes };
}

async function createIceyeFiles(image: TestImage, pass = PASS): Promise<FileContents> {
  const states = listStates(pass);
  const components = ['posX', 'posY', 'posZ', 'velX', 'velY', 'velZ'].map((name, index) => [
    name,
    {
      data: Float64Array.from(
        states,
        ({ position, velocity }) => [...position, ...velocity][index],
      ),
    },
  ]);
  const [real, imaginary] = [0, 1].map((part) => ({
    data: Int16Array.from(extractComponent(image, part).values),
    shape: [image.height, image.width],
  }));
  const bytes = await encodeHdf5({
    ...Object.fromEntries(components),
    state_vector_time_utc: {
      data: states.map(({ seconds }) => formatTime(pass, seconds)),
      shape: [states.length, 1],
    },
    zerodoppler_start_utc: { data: formatTime(pass, pass.firstLineSeconds) },
    look_side: { data: pass.lookSide },
    azimuth_time_interval: { data: Float64Array.of(pass.lineInterval) },
    first_pixel_time: { data: Float64Array.of((2 * pass.nearRange) / LIGHT_SPEED) },
    range_sampling_rate: { data: Float64Array.of(LIGHT_SPEED / 2 / pass.rangeSpacing) },
    s_i: real,
    s_q: imaginary,
  });
  return { 'a.h5': bytes };
}

/** Amplitude and phase as float32, so the samples are exact only to rounding. */
export function createIceyeCogFiles(image: TestImage, pass = PASS, croppedLines = 0): FileContents {
  const stored = reorderImage(image, { reversesRows: pass.lookSide === 'left' }, true);
  const values = stored.values.map((value, index, all) =>
    index % 2 ? Math.atan2(value, all[index - 1]) : Math.hypot(value, all[index + 1]),
  );
  const properties = {
    'sar:observation_direction': pass.lookSide,
    'sar:pixel_spacing_range': pass.rangeSpacing,
    'iceye:zero_doppler_start_datetime': formatTime(pass, pass.firstLineSeconds),
    'iceye:zero_doppler_end_datetime': formatTime(
      pass,
      getLastLineSeconds(pass, image) + croppedLines * pass.lineInterval,
    ),
    'iceye:processing_prf': 1 / pass.lineInterval,
    'iceye:range_near': pass.nearRange,
    'iceye:range_far': pass.nearRange + (image.width - 1) * pass.rangeSpacing,
    'iceye:orbit_states': listStates(pass).map((state) => ({
      ...state,
      time: formatTime(pass, state.seconds),
    })),
  };
  const metadata = formatXml({
    GDALMetadata: {
      'Item name="ICEYE_PROPERTIES"': JSON.stringify(properties),
      'Item name="NAME" sample="0"': 'AMPLITUDE',
      'Item name="NAME" sample="1"': 'PHASE',
    },
  });
  return {
    'a.tif': encodeTiff(
      { ...stored, values },
      {
        asTwoSamples: true,
        firstOffset: 8192,
        stripRows: image.height + image.width,
        tags: { 42112: metadata },
      },
    ),
  };
}

export function createRadarsatFiles(
  image: TestImage,
  pass = PASS,
  order: StorageOrder = { reversesRows: true },
): FileContents {
  const times = [pass.firstLineSeconds, getLastLineSeconds(pass, image)].map((seconds) =>
    formatTime(pass, seconds),
  );
  const [first, last] = order.reversesRows ? times.toReversed() : times;
  const product = formatXml({
    'product xmlns="http://www.rsi.ca/rs2/prod/xml/schemas"': {
      productId: 'PDS_1',
      sourceAttributes: {
        radarParameters: { antennaPointing: pass.lookSide === 'left' ? 'Left' : 'Right' },
        orbitAndAttitude: {
          orbitInformation: {
            stateVector: listStates(pass).map(({ seconds, position, velocity }) => ({
              timeStamp: formatTime(pass, seconds),
              ...nameComponents('xPosition yPosition zPosition xVelocity yVelocity zVelocity', [
                ...position,
                ...velocity,
              ]),
            })),
          },
        },
      },
      imageGenerationParameters: {
        sarProcessingInformation: {
          zeroDopplerTimeFirstLine: first,
          zeroDopplerTimeLastLine: last,
          slantRangeNearEdge: pass.nearRange,
        },
      },
      imageAttributes: {
        rasterAttributes: {
          dataType: 'Complex',
          bitsPerSample: 16,
          numberOfSamplesPerLine: image.width,
          numberOfLines: image.height,
          sampledPixelSpacing: pass.rangeSpacing,
          lineTimeOrdering: order.reversesRows ? 'Decreasing' : 'Increasing',
          pixelTimeOrdering: order.reversesColumns ? 'Decreasing' : 'Increasing',
        },
        'fullResolutionImageData pole="HH"': 'imagery_HH.tif',
      },
    },
  });
  return {
    'product.xml': product,
    'imagery_HH.tif': encodeTiff(toInt16(reorderImage(image, order)), { asTwoSamples: true }),
  };
}

export function createCapellaFiles(
  image: TestImage,
  pass = PASS,
  geometry: object = {},
): FileContents {
  const firstLineTime = formatTime(pass, pass.firstLineSeconds);
  const collect = {
    start_timestamp: firstLineTime,
    image: {
      rows: image.height,
      columns: image.width,
      image_geometry: {
        type: 'slant_plane',
        first_line_time: firstLineTime,
        delta_line_time: pass.lineInterval,
        range_to_first_sample: pass.nearRange,
        delta_range_sample: pass.rangeSpacing,
        ...geometry,
      },
    },
    radar: { pointing: pass.lookSide, transmit_polarization: 'H', receive_polarization: 'H' },
    state: {
      state_vectors: listStates(pass).map((state) => ({
        ...state,
        time: formatTime(pass, state.seconds),
      })),
    },
  };
  return {
    'a.tif': encodeTiff(toInt16(image), {
      firstOffset: 8192,
      stripRows: image.height + image.width,
      tags: { 270: JSON.stringify({ collect }) },
    }),
  };
}

/** Each stores a complex image of whole numbers exactly, with the orbit and timing of a pass. */
export const MISSION_CONTAINERS = {
  SICD: (image, pass?) => createSicdFiles(image, pass),
  'SICD int16 segments': (image, pass?) =>
    createSicdFiles(image, pass, {
      pixelType: 'RE16I_IM16I',
      segmentRows: Math.ceil(image.width / 3),
    }),
  'TerraSAR-X': (image, pass?) => createTerraSarFiles(image, pass),
  'ALOS-2': (image, pass?) => createAlosFiles(image, pass),
  'COSMO-SkyMed': (image, pass?) => createCosmoFiles(image, pass, {}, 128),
  'RADARSAT-2 ascending': (image, pass?) => createRadarsatFiles(image, pass),
  'RADARSAT-2 descending': (image, pass?) =>
    createRadarsatFiles(image, pass, { reversesColumns: true }),
  'ICEYE HDF5': (image, pass?) => createIceyeFiles(image, pass),
  Capella: (image, pass?) => createCapellaFiles(image, pass),
} satisfies Record<string, (image: TestImage, pass?: Pass) => FileContents | Promise<FileContents>>;
