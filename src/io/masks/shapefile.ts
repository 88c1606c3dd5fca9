import { InputError, getErrorMessage } from '../../core/errors';
import { createCorruptFileError } from '../errors';
import { decodeText } from '../headers/text';
import { readBytes } from '../sources/byte-source';
import { findFile, type FileSet } from '../sources/file-set';
import { getBaseName, stripExtension } from '../sources/paths';
import { readOutlines, type Outlines } from '../tables/geojson';
import { checkPolygonFileSize } from '../tables/polygons';

const HEADER_BYTES = 100;
const FILE_CODE = 9994;

export async function readPolygonFile(files: FileSet, path: string) {
  const source = await files.open(path);
  checkPolygonFileSize(source);
  return readBytes(source, 0, source.size);
}

/** The polygons of a `.shp` file, in the coordinate system of the `.prj` file beside it. */
export async function readShapefile(files: FileSet, path: string): Promise<Outlines> {
  const name = getBaseName(path);
  const projectionPath = await findFile(files, `${stripExtension(path)}.prj`);
  const crs = projectionPath && decodeText(await readPolygonFile(files, projectionPath)).trim();
  if (!crs) {
    throw new InputError(`${name} has no .prj file, so its coordinate system is unknown. Add it.`);
  }
  const { buffer } = await readPolygonFile(files, path);
  const header = new DataView(buffer);
  // The parser accepts any bytes, and returns the first records of a truncated file.
  if (buffer.byteLength < HEADER_BYTES || header.getInt32(0) !== FILE_CODE)
    throw createCorruptFileError(name, 'it does not start with the header of a shapefile');
  const expectedBytes = 2 * header.getUint32(24);
  if (buffer.byteLength < expectedBytes)
    throw createCorruptFileError(
      name,
      `it has ${buffer.byteLength} bytes, expected ${expectedBytes}`,
    );
  const shpjs = await import('shpjs');
  let geometries;
  try {
    geometries = shpjs.parseShp(buffer).filter(Boolean);
  } catch (error) {
    throw createCorruptFileError(name, getErrorMessage(error), error);
  }
  return { ...readOutlines(name, { type: 'GeometryCollection', geometries }), crs };
}
