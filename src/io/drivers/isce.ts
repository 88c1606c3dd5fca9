// Driver for rasters with an ISCE `.xml` header.

import type { DatasetDescriptor } from '../datasets/descriptor';
import { findFile } from '../sources/file-set';
import { getBaseName, stripExtension } from '../sources/paths';
import { createAffineGeolocation, WGS84 } from '../datasets/geolocation';
import { HeaderFields } from '../headers/fields';
import { findElements, readXml, findText, type XmlElement } from '../headers/xml';
import { READER_LIMITS } from '../limits';
import { MissingFilesError } from '../errors';
import type { Geolocation } from '../../model/raster';
import { INTERLEAVES, describeRawBands } from './raw-bands';
import type { DriverContext } from './driver';

const DATA_TYPES = {
  CFLOAT: 'CFloat32',
  CSHORT: 'CInt16',
  CINT: 'CInt32',
  CDOUBLE: 'CFloat64',
  FLOAT: 'Float32',
  DOUBLE: 'Float64',
  BYTE: 'Byte',
  SHORT: 'Int16',
  INT: 'Int32',
} as const;
const BYTE_ORDERS = { l: 'little', b: 'big', little: 'little', big: 'big' } as const;

/** Only the element's own properties: its components repeat some of the names. */
function readProperties(fileName: string, element: XmlElement | undefined): HeaderFields {
  const entries = findElements(element, 'property').map(
    (property) =>
      [property.attributes.name ?? '', findText(property, 'value') ?? property.text] as const,
  );
  return new HeaderFields(fileName, entries);
}

/** Geocoded images count their coordinates in fractions of a degree, others in pixels. */
function readGeolocation(fileName: string, root: XmlElement): Geolocation | undefined {
  const [x, y] = ['coordinate1', 'coordinate2'].map((name) => {
    const component = findElements(root, 'component').find(
      (each) => each.attributes.name?.toLowerCase() === name,
    );
    const fields = readProperties(fileName, component);
    return { first: fields.number('startingvalue'), step: fields.number('delta') ?? 1 };
  });
  if (Math.abs(x.step) >= 1 || Math.abs(y.step) >= 1) return undefined;
  return createAffineGeolocation(WGS84, [x.first, x.step, 0, y.first, 0, y.step]);
}

/** The raster is found by the XML's own name, since `file_name` is often from another computer. */
export async function readIsce(
  context: DriverContext,
  headerPath: string,
): Promise<DatasetDescriptor[]> {
  const { files } = context;
  const source = await files.open(headerPath);
  const root = await readXml(source);
  const fields = readProperties(source.name, root);
  const stem = stripExtension(headerPath);
  const path = await findFile(files, stem);
  if (path === undefined) {
    // topsApp often writes only a VRT where the XML describes a raster.
    const vrt = await findFile(files, `${stem}.vrt`);
    if (vrt === undefined) throw new MissingFilesError(source.name, [getBaseName(stem)]);
    return context.listImages(vrt);
  }
  return describeRawBands(files, path, headerPath, {
    info: {
      format: 'ISCE',
      width: fields.side('width'),
      height: fields.side('length'),
      sampleType: fields.choice('data_type', DATA_TYPES),
      byteOrder: fields.choice('byte_order', BYTE_ORDERS, 'little'),
      geolocation: readGeolocation(source.name, root),
    },
    bands: fields.integer('number_bands', { min: 1, max: READER_LIMITS.bands, fallback: 1 }),
    interleave: fields.choice('scheme', INTERLEAVES, 'pixel'),
  });
}
