// Driver for rasters with a UAVSAR `.ann` annotation.

import type { DatasetDescriptor } from '../datasets/descriptor';
import { listFiles, findFile } from '../sources/file-set';
import { foldName, getDirectory, joinPath, getBaseName, stripExtension } from '../sources/paths';
import { createSpacing } from '../datasets/geolocation';
import { parseDate } from '../headers/dates';
import { type HeaderFields, readFields } from '../headers/fields';
import { MissingFilesError } from '../errors';
import { describeRawBands } from './raw-bands';
import type { DriverContext } from './driver';

/** A raster that the annotation may describe, with the keys that do. */
interface AnnotatedFile {
  readonly name: string;
  readonly prefix: string;
  readonly looks?: string;
  readonly dateKey: string;
}

const START_TIME = 'Start Time of Acquisition';
const SEGMENT = /_s(\d+)_(\d+x\d+)\.slc$/;

function listPasses(fields: HeaderFields, stem: string): AnnotatedFile[] {
  return [1, 2].flatMap((pass) =>
    [fields.text(`Single Look Complex Data of Pass ${pass}`) ?? '', `${stem}.T${pass}.slc`]
      .filter(Boolean)
      .map((name) => ({
        name: getBaseName(name),
        prefix: 'slc_mag',
        dateKey: `${START_TIME} for Pass ${pass}`,
      })),
  );
}

function parseSegment(name: string): AnnotatedFile {
  const [, segment, looks] = SEGMENT.exec(foldName(name)) ?? [];
  return { name, prefix: `slc_${segment}_${looks}_mag`, looks, dateKey: START_TIME };
}

/** A repeat-pass annotation describes two passes, and a stack's the segments of one. */
export async function readUavsar(
  { files }: DriverContext,
  headerPath: string,
): Promise<DatasetDescriptor[]> {
  const fields = await readFields(await files.open(headerPath), {
    separator: /(\([^()=]{0,20}\)\s*)?=/,
    comment: /[;#]/,
  });
  const directory = getDirectory(headerPath);
  const stem = getBaseName(stripExtension(headerPath));
  const segments = await listFiles(
    files,
    directory,
    (name) => SEGMENT.test(name) && name.replace(SEGMENT, '') === foldName(stem),
  );
  const isStack = fields.text('slc_mag.set_rows') === undefined;
  const described = isStack
    ? (segments.length > 0 ? segments.map(getBaseName) : [`${stem}_s1_1x1.slc`]).map(parseSegment)
    : [
        ...listPasses(fields, stem),
        { name: `${stem}.slc`, prefix: 'slc_mag', dateKey: `${START_TIME} for Pass 1` },
      ];

  const found = new Map<string, DatasetDescriptor[]>();
  for (const { name, prefix, looks, dateKey } of described) {
    const path = await findFile(files, joinPath(directory, name));
    if (path === undefined || found.has(path)) continue;
    const readSpacing = (axis: string, key: string) =>
      fields.number(`${looks} SLC ${axis} Pixel Spacing`) ?? fields.number(`${prefix}.${key}`);
    const info = {
      format: 'UAVSAR',
      width: fields.side(`${prefix}.set_cols`),
      height: fields.side(`${prefix}.set_rows`),
      sampleType: 'CFloat32',
      byteOrder: fields.choice('val_endi', { LITTLE: 'little', BIG: 'big' } as const, 'little'),
      date: parseDate(fields.text(dateKey)),
      spacingMetres: createSpacing(
        readSpacing('Azimuth', 'row_mult'),
        readSpacing('Range', 'col_mult'),
      ),
    } as const;
    found.set(path, await describeRawBands(files, path, headerPath, { info }));
  }
  if (found.size === 0) throw new MissingFilesError(fields.fileName, [described[0].name]);
  return [...found.values()].flat();
}
