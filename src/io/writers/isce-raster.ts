import { computeArea, type AxisPair } from '../../core/axes';
import { escapeMarkup } from '../../core/format';
import { createTextFile, type Band, type OutputFile } from './output-file';

const FLOAT = { array: Float32Array, bytes: 4, isce: 'FLOAT', gdal: 'Float32' } as const;
const DOUBLE = { array: Float64Array, bytes: 8, isce: 'DOUBLE', gdal: 'Float64' } as const;
const COMPLEX = { array: Float32Array, bytes: 8, isce: 'CFLOAT', gdal: 'CFloat32' } as const;

interface Image {
  readonly name: string;
  readonly size: AxisPair;
  readonly bands: readonly Band[];
  readonly type: typeof FLOAT | typeof DOUBLE | typeof COMPLEX;
  readonly noData: number;
}

/** The names of what `createIsceRaster` returns. */
export function listIsceRasterNames(name: string): [string, string, string] {
  return [name, `${name}.xml`, `${name}.vrt`];
}

/** A pixel-interleaved raster with its `.xml` and `.vrt`: float32, unless a band is float64. */
export function createIsceRaster(
  name: string,
  size: AxisPair,
  bands: readonly Band[],
  noData = NaN,
): OutputFile[] {
  const type = bands.some(({ values }) => values instanceof Float64Array) ? DOUBLE : FLOAT;
  const image = { name, size, bands, type, noData };
  return [{ name, bytes: interleaveBands(image) }, ...createSidecars(image)];
}

/** The `.xml` and `.vrt` of a complex float32 raster, in which zero is no data. */
export function createSlcSidecars(name: string, size: AxisPair, bandName: string): OutputFile[] {
  const bands = [{ name: bandName, unit: '', values: new Float32Array() }];
  return createSidecars({ name, size, bands, type: COMPLEX, noData: 0 });
}

function createSidecars(image: Image): OutputFile[] {
  const [, xmlName, vrtName] = listIsceRasterNames(image.name);
  return [
    createTextFile(xmlName, formatIsceXml(image)),
    createTextFile(vrtName, formatRawVrt(image)),
  ];
}

function interleaveBands({ size, bands, type }: Image): Uint8Array<ArrayBuffer> {
  const stride = bands.length;
  const samples = new type.array(computeArea(size) * stride);
  if (stride === 1) samples.set(bands[0].values);
  else {
    bands.forEach(({ values }, band) => {
      for (let index = 0; index < values.length; index++) {
        samples[index * stride + band] = values[index];
      }
    });
  }
  return new Uint8Array(samples.buffer);
}

function formatProperties(values: Record<string, string | number>, indent: string): string {
  return Object.entries(values)
    .map(
      ([name, value]) =>
        `${indent}<property name="${name}">\n` +
        `${indent}  <value>${escapeMarkup(String(value))}</value>\n` +
        `${indent}</property>\n`,
    )
    .join('');
}

function formatCoordinate(name: string, size: number): string {
  return (
    `  <component name="${name}">\n` +
    '    <factorymodule>isceobj.Image</factorymodule>\n' +
    '    <factoryname>createCoordinate</factoryname>\n' +
    formatProperties({ startingvalue: 0, delta: 1, size }, '    ') +
    '  </component>\n'
  );
}

/** ISCE has no property for band names, units or no-data, so they go in its `description`. */
function formatIsceXml({ name, size, bands, type, noData }: Image): string {
  const described = bands.map(
    (band, index) => `Band ${index + 1}: ${band.name}${band.unit && ` (${band.unit})`}.`,
  );
  const header = {
    file_name: name,
    width: size.range,
    length: size.azimuth,
    number_bands: bands.length,
    data_type: type.isce,
    ...(type === COMPLEX && { image_type: 'slc' }),
    scheme: 'BIP',
    byte_order: 'l',
    access_mode: 'read',
    description: `${described.join(' ')} No-data: ${noData}.`,
  };
  return (
    `<imageFile>\n${formatProperties(header, '  ')}` +
    `${formatCoordinate('coordinate1', size.range)}${formatCoordinate('coordinate2', size.azimuth)}</imageFile>\n`
  );
}

function formatRawVrt({ name, size, bands, type, noData }: Image): string {
  const sampleBytes = type.bytes;
  const pixelBytes = sampleBytes * bands.length;
  const elements = bands.map(
    (band, index) =>
      `  <VRTRasterBand dataType="${type.gdal}" band="${index + 1}" subClass="VRTRawRasterBand">
    <Description>${escapeMarkup(band.name)}</Description>
    <UnitType>${escapeMarkup(band.unit)}</UnitType>
    <NoDataValue>${String(noData).toLowerCase()}</NoDataValue>
    <SourceFilename relativeToVRT="1">${escapeMarkup(name)}</SourceFilename>
    <ByteOrder>LSB</ByteOrder>
    <ImageOffset>${index * sampleBytes}</ImageOffset>
    <PixelOffset>${pixelBytes}</PixelOffset>
    <LineOffset>${pixelBytes * size.range}</LineOffset>
  </VRTRasterBand>
`,
  );
  return `<VRTDataset rasterXSize="${size.range}" rasterYSize="${size.azimuth}">\n${elements.join('')}</VRTDataset>\n`;
}
