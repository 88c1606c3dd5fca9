// The table of format drivers, and the selection of one for a file.

import { readStart, type ByteSource } from '../sources/byte-source';
import type { FileSet } from '../sources/file-set';
import { getExtension } from '../sources/paths';
import { listFirstTags } from '../headers/xml';
import { readDimap, readSnapBand } from './dimap';
import { readGamma } from './gamma';
import { readGmtsar } from './gmtsar';
import { readIsce } from './isce';
import { rejectByContent } from './unsupported-formats';
import { CAPELLA_SIDECAR, readCapellaSidecar, readTiffProduct } from './tiff-products';
import { type Driver, isIgnoredFile } from './driver';
import { readRoiPac } from './roi-pac';
import { readAnnotation, readManifest } from './sentinel1';
import { readUavsar } from './uavsar';
import { readVrt } from './vrt';
import { createCorruptFileError } from '../errors';
import { findSuperblockOffset } from '../containers/hdf5/container';

interface DriverEntry {
  readonly driver: Driver;
  /** The driver reads every file whose path matches, even an empty one. */
  readonly pathPattern?: RegExp;
  /** The driver reads every file with this extension, whatever its content. */
  readonly extension?: string;
  /** The first tags of an XML file, root first, in lower case. */
  readonly xmlTags?: readonly string[];
  /** For a file that is not XML. `start` holds its first 32 bytes, one character each. */
  readonly hasSignature?: (start: string, source: ByteSource) => boolean | Promise<boolean>;
}

const TIFF_SIGNATURES = ['II*\0', 'MM\0*', 'II+\0', 'MM\0+'];
/** A file with one of these extensions is damaged if it lacks the signature. */
const SIGNED_FORMATS = new Map(
  Object.entries({
    '.tif': 'TIFF',
    '.tiff': 'TIFF',
    '.h5': 'HDF5',
    '.hdf5': 'HDF5',
    '.cos': 'COSAR',
    '.nitf': 'NITF',
    '.ntf': 'NITF',
  }),
);

/** A driver whose module is loaded when a file first needs it. */
function loadLazily(load: () => Promise<Driver>): Driver {
  return async (context, path) => (await load())(context, path);
}

const DRIVERS: readonly DriverEntry[] = [
  {
    driver: loadLazily(async () => (await import('./zarr')).readZarr),
    pathPattern: /(^|\/)(zarr\.json|\.zgroup|\.zarray)$/,
  },
  {
    driver: loadLazily(async () => (await import('./alos')).readAlos),
    // The one dot is that of the processing level, as in `FBDR1.1__A`.
    pathPattern: /(^|\/)((IMG-[HV]{2}|VOL|LED|TRL)-AL[\w-]+\d\.\d[\w-]*|summary\.txt)$/i,
  },
  { driver: readCapellaSidecar, pathPattern: CAPELLA_SIDECAR },
  { driver: readUavsar, extension: '.ann' },
  { driver: readDimap, extension: '.dim' },
  { driver: readSnapBand, extension: '.hdr' },
  { driver: readGamma, extension: '.par' },
  { driver: readGmtsar, extension: '.prm' },
  { driver: readRoiPac, extension: '.rsc' },
  { driver: readManifest, extension: '.safe' },
  { driver: readVrt, extension: '.vrt' },
  { driver: readIsce, xmlTags: ['imagefile'] },
  { driver: readAnnotation, xmlTags: ['product', 'adsheader'] },
  {
    driver: loadLazily(async () => (await import('./terrasar')).readTerraSar),
    xmlTags: ['level1product'],
  },
  {
    driver: loadLazily(async () => (await import('./radarsat2')).readRadarsat2),
    xmlTags: ['product', 'productid'],
  },
  {
    driver: loadLazily(async () => (await import('./terrasar')).readCosar),
    hasSignature: (start) => start.slice(28) === 'CSAR',
  },
  {
    driver: loadLazily(async () => (await import('./sicd')).readSicd),
    hasSignature: (start) => /^(NITF|NSIF)0/.test(start),
  },
  { driver: readTiffProduct, hasSignature: (start) => TIFF_SIGNATURES.includes(start.slice(0, 4)) },
  {
    driver: loadLazily(async () => (await import('./hdf5')).readHdf5),
    hasSignature: async (_, source) => (await findSuperblockOffset(source)) !== undefined,
  },
];

/** The driver for a header or a self-describing file. Throws for a known unsupported format. */
export async function selectDriver(files: FileSet, path: string): Promise<Driver | undefined> {
  const source = await files.open(path);
  const extension = getExtension(path);
  const named = DRIVERS.find(({ pathPattern }) => pathPattern?.test(path));
  if (named) return named.driver;
  if (isIgnoredFile(path)) return undefined;
  if (source.size === 0) throw createCorruptFileError(source.name, 'it is empty');
  const match = DRIVERS.find((entry) => entry.extension === extension);
  if (match) return match.driver;

  if (extension === '.xml') {
    const tags = await listFirstTags(source);
    return DRIVERS.find(({ xmlTags }) => xmlTags?.every((tag, index) => tag === tags[index]))
      ?.driver;
  }

  const start = String.fromCharCode(...(await readStart(source, 32)));
  for (const { driver, hasSignature } of DRIVERS) {
    if (await hasSignature?.(start, source)) return driver;
  }
  rejectByContent(source.name, start);
  const format = SIGNED_FORMATS.get(extension);
  if (format === undefined) return undefined;
  throw createCorruptFileError(source.name, `it has no ${format} signature`);
}
