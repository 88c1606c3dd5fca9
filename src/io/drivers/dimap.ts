// Driver for SNAP's BEAM-DIMAP products and their ENVI bands.

import { InputError } from '../../core/errors';
import { type DatasetDescriptor, createDescriptor } from '../datasets/descriptor';
import { planIqImage } from '../datasets/derived-plans';
import { readPixels64 } from '../rasters/decode';
import { findFile, resolveReference } from '../sources/file-set';
import { getDirectory, joinPath, getBaseName, stripExtension } from '../sources/paths';
import { createGridGeolocation, createSpacing } from '../datasets/geolocation';
import { parseDateInName, parseDate } from '../headers/dates';
import { HeaderFields } from '../headers/fields';
import {
  findElement,
  findElements,
  toHeaderFields,
  readXml,
  findText,
  type XmlElement,
} from '../headers/xml';
import { openDataset } from '../datasets/open';
import { MissingFilesError } from '../errors';
import type { Geolocation, RasterInfo } from '../../model/raster';
import { COMPLEX_TYPES } from '../../model/sample-type';
import { readEnvi } from './envi';
import { readSnapGeometry } from './processor-orbits';
import { describeGroundSpacing } from './radar-geometry';
import { type DriverContext, isAuxiliaryName } from './driver';

/** What SNAP writes where it has no time. */
const NO_METADATA_TIME = /^01-JAN-2000 00:00:00/i;
/** SNAP names the parts of a complex band `i_NAME` and `q_NAME`, or just `i` and `q`. */
export const SNAP_PART = /^[iq](?=[_.]|$)/i;

/** An ENVI raster, joined with its other part if it is one of SNAP's I and Q bands. */
export async function readSnapBand(
  context: DriverContext,
  headerPath: string,
): Promise<DatasetDescriptor[]> {
  const name = getBaseName(headerPath);
  if (!SNAP_PART.test(name)) return readEnvi(context, headerPath);
  const partPaths = ['i', 'q'].map((part) =>
    joinPath(getDirectory(headerPath), name.replace(SNAP_PART, part)),
  );
  const [realPath, imaginaryPath] = await Promise.all(
    partPaths.map((path) => findFile(context.files, path)),
  );
  if (realPath === undefined || imaginaryPath === undefined) {
    // One component alone would correlate, with wrong offsets.
    const singleBand = await readEnvi(context, headerPath);
    if (!/\.img$/i.test(singleBand[0].path) || !COMPLEX_TYPES[singleBand[0].info.sampleType])
      return singleBand;
    const stem = stripExtension(getBaseName(partPaths[realPath === undefined ? 0 : 1]));
    throw new MissingFilesError(name, [`${stem}.hdr`, `${stem}.img`]);
  }
  const [[real], [imaginary]] = [
    await readEnvi(context, realPath),
    await readEnvi(context, imaginaryPath),
  ];
  const plan = planIqImage(real, imaginary);
  if (!plan) {
    throw new InputError(
      `${real.label} and ${imaginary.label} are not the I and Q of one image: their sizes or types do not match. Check their headers.`,
    );
  }
  return [
    createDescriptor({
      path: real.path,
      paths: [...real.paths, ...imaginary.paths],
      info: {
        ...plan.info,
        name: `${real.label} + ${imaginary.label}`,
        band: undefined,
      },
      layout: plan.layout,
    }),
  ];
}

function readAttributes(fileName: string, element: XmlElement | undefined): HeaderFields {
  return new HeaderFields(
    fileName,
    findElements(element, 'MDATTR').map(
      ({ attributes, text }) => [attributes.name ?? '', text] as const,
    ),
  );
}

async function readTiePointLocation(
  context: DriverContext,
  path: string,
  root: XmlElement,
): Promise<Geolocation | undefined> {
  const grids = [];
  for (const name of ['latitude', 'longitude']) {
    const described = findElements(root, 'Tie_Point_Grids/Tie_Point_Grid_Info').find(
      (grid) => findText(grid, 'TIE_POINT_GRID_NAME') === name,
    );
    const reference = findElements(root, 'Data_Access/Tie_Point_Grid_File/TIE_POINT_GRID_FILE_PATH')
      .map(({ attributes }) => attributes.href ?? '')
      .find((href) => getBaseName(href) === `${name}.hdr`);
    const header = reference && (await resolveReference(context.files, path, reference));
    if (!described || !header) return undefined;
    const [grid] = await readEnvi(context, header);
    const values = await readPixels64(await openDataset(context.files, grid));
    grids.push({
      fields: toHeaderFields(getBaseName(path), described),
      width: grid.info.width,
      values,
    });
  }
  const [{ fields, width, values }, longitudes] = grids;
  return createTiePointGrid(values, longitudes.values, width, (axis) =>
    ['OFFSET', 'STEP'].map((key) => fields.number(`${key}_${axis}`) ?? Number.NaN),
  );
}

/** `getSampling` gives the position of the first node along an axis, and the step to the next. */
export function createTiePointGrid(
  latitudes: Float64Array,
  longitudes: Float64Array,
  width: number,
  getSampling: (axis: 'x' | 'y') => number[],
): Geolocation | undefined {
  const [[firstRow, rowStep], [firstColumn, columnStep]] = [getSampling('y'), getSampling('x')];
  // SNAP counts from the corner of the first pixel, whose centre is then at 0.5.
  return createGridGeolocation(
    Array.from(latitudes, (latitude, index) => ({
      row: firstRow - 0.5 + Math.floor(index / width) * rowStep,
      column: firstColumn - 0.5 + (index % width) * columnStep,
      latitude,
      longitude: longitudes[index],
    })),
  );
}

/** The metadata common to all bands, and the acquisition time of each image of a stack. */
export function readSnapMetadata(fileName: string, root: XmlElement) {
  const groups = findElements(root, 'Dataset_Sources/MDElem/MDElem');
  const findGroup = (pattern: RegExp) =>
    groups.find(({ attributes }) => pattern.test(attributes.name ?? ''));
  const abstracted = readAttributes(fileName, findGroup(/^Abstracted_Metadata$/i));
  const secondaries = findElements(findGroup(/^(Slave|Secondary)_Metadata$/i), 'MDElem').map(
    (each) => readAttributes(fileName, each),
  );
  const [near, far] = ['incidence_near', 'incidence_far'].map((key) => abstracted.number(key) ?? 0);
  // SNAP writes 99999 where it has no value.
  const incidenceDegrees = near > 0 && far > 0 && far < 90 ? (near + far) / 2 : undefined;
  const spacing = createSpacing(
    ...(['azimuth_spacing', 'range_spacing'].map(
      (key) => (abstracted.number(key) ?? 0) % 99_999,
    ) as [number, number]),
  );
  const halfWidth = (Number(findText(root, 'Raster_Dimensions/NCOLS')) - 1) / 2;
  const nearRange = abstracted.number('slant_range_to_first_pixel') ?? 0;
  const centreRange = nearRange % 99_999 && nearRange + halfWidth * (spacing?.range ?? NaN);
  const isGroundRange = abstracted.number('srgr_flag') === 1;
  const orbit = findElements(findGroup(/^Abstracted_Metadata$/i), 'MDElem').find(
    ({ attributes }) => attributes.name === 'Orbit_State_Vectors',
  );
  const vectors = findElements(orbit, 'MDElem').map((vector) => readAttributes(fileName, vector));
  return {
    shared: {
      radar: readSnapGeometry(
        abstracted,
        vectors,
        Number(findText(root, 'Raster_Dimensions/NROWS')),
      ),
      incidenceDegrees,
      ...(isGroundRange
        ? describeGroundSpacing(fileName, spacing, incidenceDegrees)
        : { spacingMetres: spacing, centreRangeMetres: centreRange || undefined }),
    },
    times: [abstracted, ...secondaries].flatMap((fields) => {
      const time = fields.text('first_line_time') ?? '';
      return NO_METADATA_TIME.test(time) ? [] : (parseDate(time) ?? []);
    }),
  };
}

/** In a stack only the band's name gives its day. The time is that of the same day's metadata. */
export function findBandDate(bandName: string, times: readonly string[]): string | undefined {
  const day = parseDateInName(bandName);
  return day ? (times.find((time) => time.startsWith(day.slice(0, 10))) ?? day) : times[0];
}

export async function readDimap(
  context: DriverContext,
  path: string,
): Promise<DatasetDescriptor[]> {
  const source = await context.files.open(path);
  const root = await readXml(source);
  const references = findElements(root, 'Data_Access/Data_File').map(
    (file) => findElement(file, 'DATA_FILE_PATH')?.attributes.href ?? '',
  );
  // A renamed product's directory follows the new name.
  const headers = await Promise.all(
    references.map(
      async (reference) =>
        (await findFile(context.files, `${stripExtension(path)}.data/${getBaseName(reference)}`)) ??
        resolveReference(context.files, path, reference),
    ),
  );
  const missing = references.filter((_, index) => headers[index] === undefined);
  if (missing.length > 0) throw new MissingFilesError(source.name, missing);

  const { shared, times } = readSnapMetadata(source.name, root);
  const tiePoints = await readTiePointLocation(context, path, root);
  const descriptors: DatasetDescriptor[] = [];
  for (const header of headers) {
    if (header === undefined || /^q(?=[_.])/i.test(getBaseName(header))) continue;
    const [band] = await context.listImages(header);
    const bandName = stripExtension(getBaseName(header));
    const dataset = band.layout.kind === 'iq' ? bandName.slice(2) || 'i+q' : bandName;
    const info: RasterInfo = {
      ...band.info,
      ...(band.info.geolocation ? {} : { ...shared, geolocation: tiePoints }),
      name: `${source.name} ${dataset}`,
      format: 'BEAM-DIMAP',
      band: undefined,
      date: findBandDate(bandName, times),
    };
    const role = isAuxiliaryName(bandName) ? 'auxiliary' : 'image';
    descriptors.push(
      createDescriptor({
        path,
        dataset,
        role,
        info,
        layout: band.layout,
        paths: [...band.paths, path],
      }),
    );
  }
  return descriptors;
}
