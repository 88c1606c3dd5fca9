// NetCDF in the classic format with 64-bit offsets, after the CF conventions. Every offset is known
// beforehand, so the file streams one plane at a time.
import { computeArea } from '../../core/axes';
import { InputError } from '../../core/errors';
import type { BandValues, MapRaster, RasterBand } from '../../model/map-raster';
import { describeGridMapping, type Attributes } from './netcdf-crs';
import { formatIdentifier, type StreamedFile } from './output-file';

type Bytes = Uint8Array<ArrayBuffer>;

interface Variable {
  readonly name: string;
  readonly dimensions: readonly string[];
  readonly attributes: Attributes;
  readonly isDouble?: boolean;
  readPlane(timeIndex: number): BandValues | Promise<BandValues>;
}

const MAGIC = Uint8Array.of(0x43, 0x44, 0x46, 2);
const [DIMENSION_LIST, VARIABLE_LIST, ATTRIBUTE_LIST] = [10, 11, 12];
const [CHAR, FLOAT, DOUBLE] = [2, 5, 6];
const MAX_VARIABLE_BYTES = 2 ** 32 - 4;
/** In the spelling of UDUNITS, whose `year` is the tropical one. */
const CF_UNITS: Readonly<Record<string, string | undefined>> = {
  '': '1',
  px: '1',
  'm/yr': 'm/Julian_year',
};

function encodeNumbers(values: BandValues, isDouble = false): Bytes {
  const view = new DataView(new ArrayBuffer(values.length * (isDouble ? 8 : 4)));
  for (let index = 0; index < values.length; index++) {
    if (isDouble) view.setFloat64(8 * index, values[index]);
    else view.setFloat32(4 * index, values[index]);
  }
  return new Uint8Array(view.buffer);
}

/** A header is a sequence of 32-bit integers and of byte strings that are padded to four bytes. */
type HeaderItem = number | Uint8Array;

function encodeText(text: string): HeaderItem[] {
  const bytes = new TextEncoder().encode(text);
  return [bytes.length, bytes];
}

function encodeList(tag: number, items: readonly HeaderItem[][]): HeaderItem[] {
  return [items.length > 0 ? tag : 0, items.length, ...items.flat()];
}

function encodeAttributes(attributes: Attributes): HeaderItem[] {
  const items = Object.entries(attributes).flatMap(([name, value]) => {
    if (value === undefined || value === '') return [];
    if (typeof value === 'string') return [[...encodeText(name), CHAR, ...encodeText(value)]];
    const array = typeof value === 'number' ? Float64Array.of(value) : value;
    const isDouble = array instanceof Float64Array;
    return [
      [
        ...encodeText(name),
        isDouble ? DOUBLE : FLOAT,
        array.length,
        encodeNumbers(array, isDouble),
      ],
    ];
  });
  return encodeList(ATTRIBUTE_LIST, items);
}

function joinHeader(items: readonly HeaderItem[]): Bytes {
  const getSize = (item: HeaderItem) =>
    typeof item === 'number' ? 4 : 4 * Math.ceil(item.length / 4);
  const bytes = new Uint8Array(items.reduce((sum: number, item) => sum + getSize(item), 0));
  const view = new DataView(bytes.buffer);
  let offset = 0;
  for (const item of items) {
    if (typeof item === 'number') view.setUint32(offset, item);
    else bytes.set(item, offset);
    offset += getSize(item);
  }
  return bytes;
}

function createCoordinate(name: string, values: Float64Array, attributes: Attributes): Variable {
  return { name, dimensions: [name], attributes, isDouble: true, readPlane: () => values };
}

async function listCoordinates({ size, georeference, times }: MapRaster): Promise<Variable[]> {
  if (georeference.kind !== 'transform' || georeference.transform[2] || georeference.transform[4])
    throw new Error('georeference must be a transform without rotation.');
  const { crs, transform } = georeference;
  const listCentres = (length: number, edge: number, step: number) =>
    Float64Array.from({ length }, (_, index) => edge + (index + 0.5) * step);
  const [x, y] = [
    listCentres(size.range, transform[0], transform[1]),
    listCentres(size.azimuth, transform[3], transform[5]),
  ];
  const coordinates: Variable[] = [];
  if (times) {
    const seconds = Float64Array.from(times, (time) => Date.parse(time) / 1000);
    const units = 'seconds since 1970-01-01 00:00:00';
    coordinates.push(
      createCoordinate('time', seconds, {
        standard_name: 'time',
        axis: 'T',
        units,
        calendar: 'standard',
      }),
    );
  }
  if (!crs) {
    const createIndices = (name: string, axis: string, values: Float64Array) =>
      createCoordinate(
        name,
        values.map((value) => value - 0.5),
        { long_name: `${name} of the reference image`, units: '1', axis },
      );
    return [...coordinates, createIndices('row', 'Y', y), createIndices('column', 'X', x)];
  }
  const { mapping, ...axes } = await describeGridMapping(crs);
  const attributes = { ...mapping, GeoTransform: transform.join(' ') };
  return [
    ...coordinates,
    createCoordinate('y', y, axes.y),
    createCoordinate('x', x, axes.x),
    { name: 'crs', dimensions: [], attributes, readPlane: () => Float32Array.of(0) },
  ];
}

/** Bands of these names are auxiliary coordinates of the others, in double precision. */
const LOCATION_NAMES = ['latitude', 'longitude'];

async function* writeNetCdf(raster: MapRaster): AsyncGenerator<Bytes> {
  const { size, bands, times = [], metadata } = raster;
  const coordinates = await listCoordinates(raster);
  const hasCrs = coordinates.some(({ name }) => name === 'crs');
  const planeDimensions = hasCrs ? ['y', 'x'] : ['row', 'column'];
  const lengths: Record<string, number> = {
    ...(times.length > 0 && { time: times.length }),
    [planeDimensions[0]]: size.azimuth,
    [planeDimensions[1]]: size.range,
  };
  const locationNames = LOCATION_NAMES.filter((name) => bands.some((band) => band.name === name));
  const createVariable = (band: RasterBand): Variable => {
    const { name, unit, categories, hasTimeAxis } = band;
    const isLocation = LOCATION_NAMES.includes(name);
    return {
      name: formatIdentifier(name),
      dimensions: [...(hasTimeAxis ? ['time'] : []), ...planeDimensions],
      isDouble: isLocation,
      readPlane: (timeIndex) => band.readPlane(timeIndex),
      attributes: {
        _FillValue: (isLocation ? Float64Array : Float32Array).of(NaN),
        long_name: unit && !isLocation ? `${name} (${unit})` : name,
        units: categories ? undefined : (CF_UNITS[unit] ?? unit),
        flag_values: categories && Float32Array.from(categories.keys()),
        flag_meanings: categories?.join(' '),
        grid_mapping: hasCrs ? 'crs' : undefined,
        ...(isLocation
          ? { standard_name: name }
          : { coordinates: locationNames.toReversed().join(' ') }),
      },
    };
  };
  const variables = [...coordinates, ...bands.map(createVariable)];
  const countBytes = ({ dimensions, isDouble }: Variable) =>
    dimensions.reduce((product, name) => product * lengths[name], isDouble ? 8 : 4);
  if (variables.some((variable) => countBytes(variable) > MAX_VARIABLE_BYTES)) {
    throw new InputError(
      `A NetCDF variable of ${times.length} times and ${computeArea(size)} cells would exceed the limit of 4 GB. Raise the posting.`,
    );
  }
  const encodeHeader = (dataOffset: number) => {
    let offset = dataOffset;
    const descriptions = variables.map((variable) => {
      const { name, dimensions, attributes, isDouble } = variable;
      const start = offset;
      offset += countBytes(variable);
      return [
        ...encodeText(name),
        dimensions.length,
        ...dimensions.map((dimension) => Object.keys(lengths).indexOf(dimension)),
        ...encodeAttributes(attributes),
        isDouble ? DOUBLE : FLOAT,
        countBytes(variable),
        Math.floor(start / 2 ** 32),
        start % 2 ** 32,
      ];
    });
    return joinHeader([
      MAGIC,
      0, // No dimension is unlimited, so there are no records.
      ...encodeList(
        DIMENSION_LIST,
        Object.entries(lengths).map(([name, length]) => [...encodeText(name), length]),
      ),
      ...encodeAttributes({ Conventions: 'CF-1.8', ...metadata }),
      ...encodeList(VARIABLE_LIST, descriptions),
    ]);
  };
  yield encodeHeader(encodeHeader(0).length);
  for (const variable of variables) {
    const planeCount = variable.dimensions.length === 3 ? times.length : 1;
    for (let timeIndex = 0; timeIndex < planeCount; timeIndex++)
      yield encodeNumbers(await variable.readPlane(timeIndex), variable.isDouble);
  }
}

/** `NAME.nc`, with a variable for each band. The raster must have a transform without rotation. */
export function streamNetCdf(name: string, raster: MapRaster): StreamedFile {
  return { name: `${name}.nc`, bytes: writeNetCdf(raster) };
}
