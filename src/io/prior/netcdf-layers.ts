// The named variables of a CF NetCDF file as geocoded rasters, in the classic format or in HDF5.
import { NetCDFReader } from 'netcdfjs';
import { InputError } from '../../core/errors';
import type { Raster, RasterInfo } from '../../model/raster';
import { getBytesPerSample, type SampleType } from '../../model/sample-type';
import { findSuperblockOffset, openContainer } from '../containers/hdf5/container';
import { findDataset } from '../containers/hdf5/dataset';
import { openPlane } from '../containers/hdf5/plane';
import { listAttributes } from '../containers/hdf5/values';
import type { LinearScaling } from '../datasets/descriptor';
import { createAffineGeolocation, WGS84 } from '../datasets/geolocation';
import { createCorruptFileError } from '../errors';
import { readPixels64 } from '../rasters/decode';
import { createRawRaster } from '../rasters/raw-raster';
import { readStart, type ByteSource } from '../sources/byte-source';

export interface Layer {
  readonly name: string;
  readonly unit?: string;
  /** From stored values to `unit`. */
  readonly scaling?: LinearScaling;
  readonly raster: Raster;
}

interface Variables {
  /** Undefined if there is no such variable. A vector is one row. */
  open(name: string): Promise<Raster | undefined>;
  readAttribute(name: string, key: string): Promise<string | undefined>;
}

const MAX_HEADER_BYTES = 2 ** 20;
const CLASSIC_TYPES: Readonly<Record<string, SampleType | undefined>> = {
  short: 'Int16',
  int: 'Int32',
  float: 'Float32',
  double: 'Float64',
};
const CRS_ATTRIBUTES = ['crs_wkt', 'spatial_ref', 'proj4text', 'spatial_proj4', 'spatial_proj'];

function assertOnePlane(
  { name: fileName }: ByteSource,
  name: string,
  shape: readonly number[],
): void {
  if (shape.slice(0, -2).every((length) => length === 1)) return;
  throw new InputError(
    `${name} in ${fileName} has the shape ${shape.join(' × ')}. Expected one map: extract one time, or their mean.`,
  );
}

async function openClassic(source: ByteSource): Promise<Variables> {
  const header = await readStart(source, MAX_HEADER_BYTES);
  let reader: NetCDFReader;
  try {
    reader = new NetCDFReader(header);
  } catch (error) {
    throw createCorruptFileError(source.name, 'its NetCDF header cannot be read', error);
  }
  const findVariable = (name: string) => reader.variables.find((each) => each.name === name);
  return {
    async open(name) {
      const variable = findVariable(name);
      const sampleType = CLASSIC_TYPES[variable?.type ?? ''];
      if (!variable || !sampleType) return undefined;
      const shape = variable.dimensions.map(
        (index) => reader.dimensions[index]?.size || reader.recordDimension.length,
      );
      assertOnePlane(source, name, shape);
      const [height, width] = [1, 1, ...shape].slice(-2);
      const info: RasterInfo = {
        name,
        format: 'NetCDF',
        height,
        width,
        sampleType,
        byteOrder: 'big',
      };
      const pixelStride = getBytesPerSample(sampleType);
      return createRawRaster(source, info, {
        offset: variable.offset,
        pixelStride,
        rowStride: width * pixelStride,
      });
    },
    async readAttribute(name, key) {
      const attributes = findVariable(name)?.attributes as
        | { name: string; value: string | number }[]
        | undefined;
      return attributes?.find((each) => each.name === key)?.value.toString();
    },
  };
}

async function openHierarchical(source: ByteSource): Promise<Variables> {
  const file = await openContainer(source);
  return {
    async open(name) {
      const dataset = await findDataset(file, name);
      if (dataset) assertOnePlane(source, name, dataset.shape);
      return dataset && openPlane(file, dataset, name);
    },
    async readAttribute(name, key) {
      const value = await (await listAttributes(file, name)).get(key)?.();
      return typeof value === 'object' ? String(value[0]) : value;
    },
  };
}

/** The outer edge of the first cell and the cell size, along the coordinate with one of `names`. */
async function readAxis(variables: Variables, names: readonly string[]) {
  for (const name of names) {
    const raster = await variables.open(name);
    if (!raster) continue;
    const centres = await readPixels64(raster);
    const step = (centres[centres.length - 1] - centres[0]) / (centres.length - 1);
    return { name, edge: centres[0] - step / 2, step };
  }
  return undefined;
}

/** Undefined if the file is not NetCDF. */
export async function openNetCdf(source: ByteSource): Promise<Variables | undefined> {
  if (String.fromCharCode(...(await readStart(source, 3))) === 'CDF') return openClassic(source);
  return (await findSuperblockOffset(source)) === undefined ? undefined : openHierarchical(source);
}

/** Those of `names` that the file holds. Undefined if it is not NetCDF. */
export async function readNetCdfLayers(
  source: ByteSource,
  names: readonly string[],
): Promise<Layer[] | undefined> {
  const variables = await openNetCdf(source);
  if (!variables) return undefined;
  const x = await readAxis(variables, ['x', 'lon', 'longitude']);
  const y = await readAxis(variables, ['y', 'lat', 'latitude']);
  const layers: Layer[] = [];
  for (const name of names) {
    const raster = await variables.open(name);
    if (!raster) continue;
    const mapping = await variables.readAttribute(name, 'grid_mapping');
    let crs: string | undefined;
    for (const key of CRS_ATTRIBUTES)
      crs ??= mapping && (await variables.readAttribute(mapping, key));
    const transform = [x?.edge, x?.step, 0, y?.edge, 0, y?.step];
    const geolocation = createAffineGeolocation(
      crs ?? (x?.name === 'x' ? undefined : WGS84),
      transform,
    );
    const unit = await variables.readAttribute(name, 'units');
    const [scale = 1, offset = 0, fillValue, missingValue] = await Promise.all(
      ['scale_factor', 'add_offset', '_FillValue', 'missing_value'].map(async (key) => {
        const text = await variables.readAttribute(name, key);
        return text === undefined ? undefined : Number(text);
      }),
    );
    const info = { ...raster.info, geolocation, noData: fillValue ?? missingValue };
    layers.push({ name, unit, scaling: { scale, offset }, raster: { ...raster, info } });
  }
  return layers;
}
