// Driver for rasters with a GAMMA `.par` header.

import type { DatasetDescriptor } from '../datasets/descriptor';
import { findFile } from '../sources/file-set';
import { getBaseName, stripExtension } from '../sources/paths';
import { createSpacing } from '../datasets/geolocation';
import { formatIsoDate } from '../headers/dates';
import { type HeaderFields, readFields } from '../headers/fields';
import { MissingFilesError } from '../errors';
import { describeGroundSpacing } from './radar-geometry';
import { readGammaGeometry } from './processor-orbits';
import { describeRawBands } from './raw-bands';
import type { DriverContext } from './driver';

const IMAGE_FORMATS = {
  FCOMPLEX: 'CFloat32',
  SCOMPLEX: 'CInt16',
  FLOAT: 'Float32',
  SHORT: 'Int16',
  BYTE: 'Byte',
} as const;

/** `date` may hold the time too. If that is absent or zero, `start_time` gives it in seconds. */
function readDate(fields: HeaderFields): string | undefined {
  const parts = fields.text('date')?.split(/\s+/).map(Number) ?? [];
  const date = formatIsoDate(parts);
  const seconds = parts.slice(3).some(Boolean) ? undefined : fields.number('start_time');
  return date && seconds ? new Date(Date.parse(date) + 1000 * seconds).toISOString() : date;
}

export async function readGamma(
  { files }: DriverContext,
  headerPath: string,
): Promise<DatasetDescriptor[]> {
  const fields = await readFields(await files.open(headerPath), { separator: /:/, comment: /#/ });
  // GAMMA names the parameters of DEMs, baselines and offsets `.par` as well.
  if (!['range_samples', 'azimuth_lines', 'image_format'].some((key) => fields.text(key)))
    return [];
  const stem = stripExtension(headerPath);
  const path = await findFile(files, stem, `${stem}.slc`, `${stem}.rslc`);
  if (path === undefined) throw new MissingFilesError(fields.fileName, [getBaseName(stem)]);

  const incidenceDegrees = fields.number('incidence_angle') || undefined;
  const spacing = createSpacing(
    fields.number('azimuth_pixel_spacing'),
    fields.number('range_pixel_spacing'),
  );
  const isGroundRange = fields.text('image_geometry')?.toUpperCase() === 'GROUND_RANGE';
  return describeRawBands(files, path, headerPath, {
    info: {
      format: 'GAMMA',
      width: fields.side('range_samples'),
      height: fields.side('azimuth_lines'),
      sampleType: fields.choice('image_format', IMAGE_FORMATS),
      byteOrder: 'big',
      date: readDate(fields),
      ...(isGroundRange
        ? describeGroundSpacing(fields.fileName, spacing, incidenceDegrees)
        : {
            spacingMetres: spacing,
            centreRangeMetres: fields.number('center_range_slc') || undefined,
          }),
      incidenceDegrees,
      radar: readGammaGeometry(fields),
    },
    rowPrefixBytes: fields.integer('line_header_size', { fallback: 0 }),
  });
}
