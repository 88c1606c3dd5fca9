// The driver interface, and the classification of files by name that drivers share.

import type { DatasetDescriptor } from '../datasets/descriptor';
import type { FileSet } from '../sources/file-set';
import { getExtension } from '../sources/paths';

export interface DriverContext {
  readonly files: FileSet;
  /** The images in another file that this one refers to, whatever its format. */
  readonly listImages: (path: string) => Promise<DatasetDescriptor[]>;
}

/** Returns the images that the file at `path` holds or describes, or throws an `InputError`. */
export type Driver = (context: DriverContext, path: string) => Promise<DatasetDescriptor[]>;

const parseExtensions = (text: string) => new Set(text.split(' ').map((word) => `.${word}`));

export const HEADER_EXTENSIONS = parseExtensions('xml vrt hdr par rsc prm ann dim safe');
const CONTAINER_EXTENSIONS = parseExtensions('tif tiff h5 hdf5 he5 nc zip');
/** Found beside images, and never an image that could be correlated. */
const IGNORED_EXTENSIONS = parseExtensions(
  'png jpg jpeg gif bmp ras pdf ps html xsd kml kmz txt md log json geojson csv yaml yml cfg ini ' +
    'py sh csh pkl led eof tops_par aux ovr prj sta md5 ds_store db',
);

export function isIgnoredFile(path: string): boolean {
  return IGNORED_EXTENSIONS.has(getExtension(path));
}

/** macOS writes an AppleDouble file beside each file on other file systems and in zips. */
export function isResourceFork(path: string): boolean {
  return /(^|\/)(\._|__MACOSX\/)/.test(path);
}

export function mayHoldRawSamples(path: string): boolean {
  const extension = getExtension(path);
  return (
    !HEADER_EXTENSIONS.has(extension) &&
    !CONTAINER_EXTENSIONS.has(extension) &&
    !isIgnoredFile(path)
  );
}

/** Geometry, heights and results, by the names that ISCE, ROI_PAC and SNAP give them. */
export function isAuxiliaryName(name: string): boolean {
  return /^(lat|lon|latitude|longitude|hgt|los|elevation)([._]|$)|\.(rdr|off|bi[pl]|unw|cor|dem)(\.|$)/i.test(
    name,
  );
}
