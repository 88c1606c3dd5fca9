// Tells a DEM from an image, and its vertical datum from its metadata or its name.
import type { DemDatum } from '../../model/terrain';
import { readDirectory } from '../containers/tiff/directory';
import { METRES_PER_UNIT, readKeys } from '../containers/tiff/georeference';
import type { DatasetDescriptor, LinearScaling } from '../datasets/descriptor';
import { readText } from '../headers/text';
import { READER_LIMITS } from '../limits';
import type { FileSet } from '../sources/file-set';
import { findDatumInName, hasDemName } from './file-names';
import { SAMPLE_TYPES } from '../../model/sample-type';

/** WGS 84 in three dimensions, and GeoTIFF 1.0's codes for heights above an ellipsoid. */
const isEllipsoidalCode = (code: number) => code === 4979 || (code > 5000 && code < 5034);

/** A geocoded raster of real values whose name says that it holds heights. */
export function isDem({ info, path, paths }: DatasetDescriptor): boolean {
  return (
    info.geolocation?.kind === 'transform' &&
    !SAMPLE_TYPES[info.sampleType].isComplex &&
    [path, ...paths].some(hasDemName)
  );
}

interface VerticalReference extends LinearScaling {
  readonly datum?: DemDatum;
}

async function readStatedReference(files: FileSet, path: string): Promise<VerticalReference> {
  if (/\.tiff?$/i.test(path)) {
    const directory = await readDirectory(await files.open(path));
    const { verticalCrs, verticalUnits, geographicCrs } = await readKeys(directory);
    const metadata = await directory.text('gdalMetadata');
    const readItem = (role: string) => new RegExp(`role="${role}">([^<]*)`).exec(metadata)?.[1];
    const isFeet = /^(f(oo|ee)?t|US survey foot)$/i.test(readItem('unittype') ?? '');
    const unit = METRES_PER_UNIT[verticalUnits ?? 0] ?? (isFeet ? 0.3048 : 1);
    const isEllipsoidal = isEllipsoidalCode(verticalCrs ?? 0) || geographicCrs === 4979;
    return {
      datum: isEllipsoidal
        ? 'ellipsoid'
        : verticalCrs && verticalCrs !== 32767
          ? 'geoid'
          : undefined,
      scale: unit * Number(readItem('scale') ?? 1),
      offset: unit * Number(readItem('offset') ?? 0),
    };
  }
  const text = /\.(xml|vrt)$/i.test(path)
    ? await readText(await files.open(path), READER_LIMITS.xmlHeaderBytes)
    : '';
  // ISCE's `reference` property, or the coordinate system of a VRT.
  const isEllipsoidal = /"reference">\s*<value>WGS84|EPSG\W+4979|ellipsoidal height/i.test(text);
  const isOrthometric = /"reference">\s*<value>EGM|VERT_CS\[|VERTCRS\[/i.test(text);
  return {
    datum: isEllipsoidal ? 'ellipsoid' : isOrthometric ? 'geoid' : undefined,
    scale: Number(/<Scale>([^<]+)/.exec(text)?.[1] ?? 1),
    offset: Number(/<Offset>([^<]+)/.exec(text)?.[1] ?? 0),
  };
}

/** The datum, if it can be told, and the scaling from stored values to metres. */
export async function readVerticalReference(
  files: FileSet,
  { path, paths }: DatasetDescriptor,
): Promise<VerticalReference> {
  // A VRT is described by itself first, then by its first source.
  const candidates = [
    ...new Set([path, ...paths.filter((each) => each.startsWith(path)), paths[0]]),
  ];
  const stated = await Promise.all(candidates.map((each) => readStatedReference(files, each)));
  const datums = [...stated.map(({ datum }) => datum), ...candidates.map(findDatumInName)];
  return { ...stated[0], datum: datums.find(Boolean) };
}
