// Driver for the complex (SCS) products of both generations of COSMO-SkyMed.

import type { Container } from '../containers/hdf5/container';
import { listMemberNames } from '../containers/hdf5/groups';
import { planImageDataset } from '../containers/hdf5/plane';
import { listAttributes } from '../containers/hdf5/values';
import { planFlippedImage } from '../datasets/derived-plans';
import { createDescriptor, type DatasetDescriptor, type RasterPlan } from '../datasets/descriptor';
import { createGridGeolocation } from '../datasets/geolocation';
import { createUnsupportedError } from '../errors';
import { parseDate, parseEpochMs, parseSecondsSince } from '../headers/dates';
import { getDirectory } from '../sources/paths';
import {
  describeUnmodelledImage,
  describeZeroDopplerImage,
  METRES_PER_RANGE_SECOND,
} from './zero-doppler';

/** The attributes of the objects at `paths`. Of those with one name, the last counts. */
async function openAttributes(file: Container, ...paths: string[]) {
  const levels = await Promise.all(paths.map((path) => listAttributes(file, path)));
  const attributes = new Map(levels.flatMap((level) => [...level]));
  const readNumbers = async (name: string) => {
    const value = await attributes.get(name)?.();
    return typeof value === 'object' ? Array.from(value) : [];
  };
  const readText = async (name: string) => {
    const value = await attributes.get(name)?.();
    return typeof value === 'string' ? value.trim() : undefined;
  };
  return {
    readText,
    readNumbers,
    readNumber: async (name: string) => (await readNumbers(name))[0] ?? NaN,
  };
}

async function describeImage(
  file: Container,
  dataset: string,
  stored: RasterPlan,
): Promise<RasterPlan> {
  const group = getDirectory(dataset);
  const { readText, readNumbers, readNumber } = await openAttributes(
    file,
    '',
    group,
    `${group}/B001`,
    dataset,
  );
  const { height, width } = stored.info;
  const corners = await Promise.all(
    ['Top Left', 'Top Right', 'Bottom Left', 'Bottom Right'].map(async (name, index) => {
      const [latitude, longitude] = await readNumbers(`${name} Geodetic Coordinates`);
      return {
        row: (index >> 1) * (height - 1),
        column: (index & 1) * (width - 1),
        latitude,
        longitude,
      };
    }),
  );
  const { info, layout } = planFlippedImage(
    { ...stored, info: { ...stored.info, geolocation: createGridGeolocation(corners) } },
    {
      reversesRows: (await readText('Lines Order')) === 'LATE-EARLY',
      reversesColumns: (await readText('Columns Order')) === 'FAR-NEAR',
    },
  );
  const image = {
    ...info,
    format: 'COSMO-SkyMed',
    date: parseDate(await readText('Scene Sensing Start UTC')),
    acquisition: {
      polarisation: (await readText('Polarisation')) ?? (await readText('Polarization')),
    },
  };
  if (/REGION|SCANSAR/.test((await readText('Acquisition Mode')) ?? ''))
    return { info: describeUnmodelledImage(image, 'holds ScanSAR bursts'), layout };

  const reference = await readText('Reference UTC');
  const epochMs = parseEpochMs(reference);
  const epoch = parseSecondsSince(reference, epochMs);
  const readEarliest = async (axis: string) =>
    Math.min(
      await readNumber(`Zero Doppler ${axis} First Time`),
      (await readNumbers(`Zero Doppler ${axis} Last Time`))[0] ?? Infinity,
    );
  const [positions, velocities] = [
    await readNumbers('ECEF Satellite Position'),
    await readNumbers('ECEF Satellite Velocity'),
  ];
  const header = {
    epochMs,
    stateVectors: (await readNumbers('State Vectors Times')).map((time, index) => ({
      time: epoch + time,
      position: positions.slice(3 * index, 3 * index + 3),
      velocity: velocities.slice(3 * index, 3 * index + 3),
    })),
    firstLineTime: epoch + (await readEarliest('Azimuth')),
    lineInterval: Math.abs(await readNumber('Line Time Interval')),
    nearRange: (await readEarliest('Range')) * METRES_PER_RANGE_SECOND,
    rangeSpacing:
      Math.abs(await readNumber('Column Time Interval')) * METRES_PER_RANGE_SECOND ||
      (await readNumber('Column Spacing')),
    lookSide: await readText('Look Side'),
    sceneHeight: (await readNumbers('Scene Centre Geodetic Coordinates'))[2],
    azimuthSpacing: await readNumber('Line Spacing'),
    incidenceDegrees:
      ((await readNumber('Near Incidence Angle')) + (await readNumber('Far Incidence Angle'))) / 2,
  };
  return { info: describeZeroDopplerImage(image, header), layout };
}

/** Each group `S01`, `S02` and so on is a polarisation or a subswath. Undefined for another mission. */
export async function readCosmoSkyMed(
  file: Container,
  path: string,
): Promise<DatasetDescriptor[] | undefined> {
  const { name } = file.source;
  const { readText } = await openAttributes(file, '');
  if (!/^CS[KG]/.test((await readText('Mission ID')) ?? '')) return undefined;
  const productType = (await readText('Product Type')) ?? 'SCS';
  if (!productType.startsWith('SCS'))
    throw createUnsupportedError(
      name,
      `is a COSMO-SkyMed ${productType} product`,
      'Use the SCS product, or convert its image with gdal_translate.',
    );
  const descriptors: DatasetDescriptor[] = [];
  for (const group of (await listMemberNames(file, '')).filter((member) => /^S\d+$/.test(member))) {
    // The first generation calls the image SBI, and the second IMG.
    for (const member of (await listMemberNames(file, group)).filter((each) =>
      /^(SBI|IMG)$/.test(each),
    )) {
      const stored = await planImageDataset(file, path, `${group}/${member}`);
      if (!stored) continue;
      const { info, layout } = await describeImage(file, `${group}/${member}`, stored);
      const dataset = [group, info.acquisition?.polarisation].filter(Boolean).join('/');
      descriptors.push(
        createDescriptor({
          path,
          dataset,
          paths: [path],
          info: { ...info, name: `${name} ${dataset}` },
          layout,
        }),
      );
    }
  }
  if (descriptors.length > 0) return descriptors;
  throw createUnsupportedError(
    name,
    'has the metadata of COSMO-SkyMed but no image in S01/SBI or S01/IMG',
    'Open the complete product.',
  );
}
