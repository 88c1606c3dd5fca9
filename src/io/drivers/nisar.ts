// Driver for NISAR RSLC and GSLC, and OPERA CSLC products.

import { type DatasetDescriptor, createDescriptor, type RasterPlan } from '../datasets/descriptor';
import { type Container, openContainer } from '../containers/hdf5/container';
import { listMemberNames } from '../containers/hdf5/groups';
import { planImageDataset } from '../containers/hdf5/plane';
import { readBoolean, readString } from '../containers/hdf5/values';
import { parseDate } from '../headers/dates';
import { FileError, createUnsupportedError } from '../errors';
import type { RasterInfo } from '../../model/raster';
import { SAMPLE_TYPES } from '../../model/sample-type';
import type { DriverContext } from './driver';
import { getStartTime, readTimeAxis, readMapGeometry, readRadarGeometry } from './nisar-geometry';

/** A group whose members are the polarisations of one grid. */
interface ImageGroup {
  readonly path: string;
  readonly label: string;
  readonly shared: Partial<RasterInfo>;
}

const POLARISATION = /^[HVRL][HV]$/;
const OPERA_FORMAT = 'OPERA CSLC';
const FLATTENING_FLAG = 'metadata/processing_information/parameters/ellipsoidal_flattening_applied';

async function listNisarGroups(file: Container, band: string): Promise<ImageGroup[]> {
  const startTime = parseDate(
    await readString(file, `${band}/identification/zeroDopplerStartTime`),
  );
  const groups: ImageGroup[] = [];
  // Files from before launch call the RSLC group SLC.
  for (const product of ['RSLC', 'SLC', 'GSLC']) {
    const isGeocoded = product === 'GSLC';
    const parent = `${band}/${product}/${isGeocoded ? 'grids' : 'swaths'}`;
    // `zeroDopplerStartTime` can be minutes before the first line.
    const date = getStartTime(await readTimeAxis(file, `${parent}/zeroDopplerTime`)) ?? startTime;
    for (const label of (await listMemberNames(file, parent)).filter((name) =>
      name.startsWith('frequency'),
    )) {
      const path = `${parent}/${label}`;
      const shared = isGeocoded
        ? {
            format: 'NISAR GSLC',
            ...(await readMapGeometry(file, path, 'xCoordinates', 'yCoordinates')),
          }
        : {
            format: 'NISAR RSLC',
            ...(await readRadarGeometry(file, `${band}/${product}`, label)),
          };
      groups.push({ path, label: `${label} `, shared: { ...shared, date } });
    }
  }
  return groups;
}

async function listImageGroups(file: Container): Promise<ImageGroup[]> {
  const groups: ImageGroup[] = [];
  for (const band of await listMemberNames(file, 'science'))
    groups.push(...(await listNisarGroups(file, `science/${band}`)));
  if (groups.length > 0) return groups;
  const date = parseDate(await readString(file, 'identification/zero_doppler_start_time'));
  const location = await readMapGeometry(file, 'data', 'x_coordinates', 'y_coordinates');
  return [{ path: 'data', label: '', shared: { format: OPERA_FORMAT, date, ...location } }];
}

/**
 * ISCE3's `geocodeSlc` multiplies the samples by exp(i × (carrier + flattening)). COMPASS stores
 * both phases, the flattening phase even if it was not applied. A NISAR GSLC stores neither.
 */
async function planPhaseLayers(
  file: Container,
  path: string,
  image: RasterInfo,
): Promise<RasterPlan[]> {
  const { component, isComplex } = SAMPLE_TYPES[image.sampleType];
  if (image.format !== OPERA_FORMAT || !isComplex || !component.startsWith('float')) return [];
  const isFlattened = (await readBoolean(file, FLATTENING_FLAG)) ?? true;
  const names = ['azimuth_carrier_phase', ...(isFlattened ? ['flattening_phase'] : [])];
  const layers = await Promise.all(
    names.map((name) => planImageDataset(file, path, `data/${name}`)),
  );
  return layers
    .filter((layer) => layer !== undefined)
    .filter(
      ({ info }) =>
        info.height === image.height &&
        info.width === image.width &&
        !SAMPLE_TYPES[info.sampleType].isComplex,
    );
}

/** NISAR RSLC and GSLC, and OPERA CSLC. Lists of polarisations can name absent ones, and are not used. */
export async function readHdf5Product(
  { files }: DriverContext,
  path: string,
): Promise<DatasetDescriptor[]> {
  const source = await files.open(path);
  const file = await openContainer(source);
  const descriptors: DatasetDescriptor[] = [];
  const groups = await listImageGroups(file);
  for (const group of groups) {
    for (const polarisation of (await listMemberNames(file, group.path)).filter((name) =>
      POLARISATION.test(name),
    )) {
      const dataset = `${group.path}/${polarisation}`;
      const plan = await planImageDataset(file, path, dataset);
      if (!plan) continue;
      const name = `${source.name} ${group.label}${polarisation}`;
      const info = { ...plan.info, ...group.shared, name };
      const phaseLayers = await planPhaseLayers(file, path, info);
      const layout = phaseLayers.length > 0 ? { ...plan.layout, phaseLayers } : plan.layout;
      descriptors.push(createDescriptor({ path, dataset, paths: [path], info, layout }));
    }
  }
  if (descriptors.length > 0) return descriptors;
  const { format, date } = groups[0].shared;
  // Any HDF5 file is tried as an OPERA CSLC, so only its start time identifies one.
  if (format !== OPERA_FORMAT || date !== undefined) {
    const searched = groups.map((group) => group.path).join(' or ');
    throw new FileError(
      'invalid',
      `${source.name} has the metadata of ${format}, but no polarisation raster (HH, HV, VH, VV, RH, RV, LH or LV) in ${searched}. Open the complete product.`,
    );
  }
  throw createUnsupportedError(
    source.name,
    'is an HDF5 file other than a NISAR RSLC or GSLC, an OPERA CSLC, or a COSMO-SkyMed or ICEYE SLC',
    'Convert its image with gdal_translate.',
  );
}
