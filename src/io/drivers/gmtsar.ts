// Driver for rasters with a GMTSAR `.PRM` header.

import type { DatasetDescriptor } from '../datasets/descriptor';
import { findFile } from '../sources/file-set';
import { getDirectory, joinPath, getBaseName, stripExtension } from '../sources/paths';
import { formatIsoDate, parseEpochMs } from '../headers/dates';
import { readText } from '../headers/text';
import { READER_LIMITS } from '../limits';
import { LIGHT_SPEED } from '../../model/radar-geometry';
import { type HeaderFields, readFields } from '../headers/fields';
import { MissingFilesError } from '../errors';
import { getBytesPerSample } from '../../model/sample-type';
import { computeIncidence, describeSlantSpacing, type SensorPosition } from './radar-geometry';
import { readGmtsarGeometry } from './processor-orbits';
import { describeRawBands } from './raw-bands';
import type { DriverContext } from './driver';
import { MILLISECONDS_PER_DAY } from '../../model/acquisition-time';

/**
 * The `SC_identity` values whose importers count days from 0: TerraSAR-X, COSMO-SkyMed, RADARSAT-2,
 * Sentinel-1, GF-3, LT-1 and NISAR. Those of ERS, Envisat and ALOS count from 1.
 */
const ZERO_BASED_DAY_IDENTITIES = new Set([7, 8, 9, 10, 11, 12, 14]);

/** `SC_clock_start` is year x 1000 + day. */
function readDate(fields: HeaderFields): string | undefined {
  const clock = fields.number('SC_clock_start') ?? 0;
  const newYear = formatIsoDate([Math.floor(clock / 1000), 1, 1]);
  const firstDay = ZERO_BASED_DAY_IDENTITIES.has(fields.number('SC_identity') ?? 0) ? 0 : 1;
  const days = (clock % 1000) - firstDay;
  return (
    newYear && new Date(Date.parse(newYear) + Math.round(days * MILLISECONDS_PER_DAY)).toISOString()
  );
}

/** The orbit's keys appear once GMTSAR has computed them. */
function readSensorPosition(fields: HeaderFields): SensorPosition | undefined {
  const [height, earthRadius] = ['SC_height', 'earth_radius'].map((key) => fields.number(key));
  return height && earthRadius ? { height, earthRadius } : undefined;
}

/** `SC_vel` is the effective velocity: the geometric mean of the orbital and ground velocities. */
function computeAzimuthSpacing(fields: HeaderFields, sensor: SensorPosition): number | undefined {
  const [velocity, rate] = ['SC_vel', 'PRF'].map((key) => fields.number(key));
  return velocity && rate
    ? velocity / Math.sqrt(1 + sensor.height / sensor.earthRadius) / rate
    : undefined;
}

/**
 * GMTSAR's programs read `num_patches` x `num_valid_az` lines. After focusing, `num_lines` still
 * counts the raw echoes, so it is used only if it is the sole count or fits the file exactly.
 */
function readLineCount(fields: HeaderFields, storedLineCount: number): number {
  const hasPatches = fields.number('num_patches') && fields.number('num_valid_az');
  return hasPatches && fields.number('num_lines') !== storedLineCount
    ? fields.side('num_patches') * fields.side('num_valid_az')
    : fields.side('num_lines');
}

export async function readGmtsar(
  { files }: DriverContext,
  headerPath: string,
): Promise<DatasetDescriptor[]> {
  const fields = await readFields(await files.open(headerPath), { separator: /=/, comment: /#/ });
  const defaultPath = `${stripExtension(headerPath)}.SLC`;
  const slcName = getBaseName(fields.text('SLC_file') ?? defaultPath);
  const path = await findFile(files, joinPath(getDirectory(headerPath), slcName), defaultPath);
  if (path === undefined) throw new MissingFilesError(fields.fileName, [slcName]);

  const samplingRate = fields.number('rng_samp_rate');
  const range = samplingRate ? LIGHT_SPEED / (2 * samplingRate) : undefined;
  const width = fields.side('num_rng_bins');
  const sampleType = fields.choice('dtype', { a: 'CInt16', c: 'CFloat32' } as const, 'CInt16');
  const { size } = await files.open(path);
  const sensor = readSensorPosition(fields);
  const centreRange =
    (fields.number('near_range') ?? Number.NaN) + ((width - 1) / 2) * (range ?? Number.NaN);
  const height = readLineCount(fields, size / (width * getBytesPerSample(sampleType)));
  const date = readDate(fields);
  const orbitName = getBaseName(fields.text('led_file') ?? `${stripExtension(headerPath)}.LED`);
  const orbitPath = await findFile(files, joinPath(getDirectory(headerPath), orbitName));
  const orbitText =
    orbitPath && (await readText(await files.open(orbitPath), READER_LIMITS.textHeaderBytes));
  const bands = await describeRawBands(files, path, headerPath, {
    info: {
      format: 'GMTSAR',
      width,
      height,
      sampleType,
      byteOrder: 'little',
      date,
      radar: readGmtsarGeometry(fields, orbitText ?? '', parseEpochMs(date), height),
      ...describeSlantSpacing(
        sensor && computeAzimuthSpacing(fields, sensor),
        range,
        `${fields.fileName} needs SC_vel, SC_height, earth_radius and PRF for its azimuth spacing. ` +
          "GMTSAR's calc_dop_orb computes the first three.",
      ),
      incidenceDegrees: sensor && computeIncidence(sensor, centreRange),
      centreRangeMetres: centreRange || undefined,
    },
  });
  return orbitPath ? bands.map((band) => ({ ...band, paths: [...band.paths, orbitPath] })) : bands;
}
