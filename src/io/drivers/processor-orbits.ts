// The orbit and timing in the headers of GAMMA, SNAP and GMTSAR. Each reader returns undefined
// unless the header describes the grid that the samples are on, at zero Doppler, in slant range.

import { createRadarGeometry } from '../../geometry/orbit';
import { LIGHT_SPEED, type RadarGeometry, type StateVector } from '../../model/radar-geometry';
import { parseEpochMs, parseSecondsSince } from '../headers/dates';
import type { HeaderFields } from '../headers/fields';

const SECONDS_PER_DAY = 86_400;
const MAX_STATE_VECTORS = 10_000;
const ENVISAT_IDENTITY = 4;

const parseNumbers = (text = '') => text.trim().split(/\s+/).map(Number);

function createStateVector(
  seconds: number,
  [x, y, z]: number[],
  [vx, vy, vz]: number[],
): StateVector {
  return { seconds, position: [x, y, z], velocity: [vx, vy, vz] };
}

/** Stacked bursts and crops that kept their header have another row count than their times imply. */
function checkLineTiming(radar: RadarGeometry, lastLineSeconds: number, rowCount: number) {
  const lastRow = (lastLineSeconds - radar.firstLineSeconds) / radar.lineIntervalSeconds;
  return Math.abs(lastRow - (rowCount - 1)) < 2 ? createRadarGeometry(radar, rowCount) : undefined;
}

/** GAMMA's resampled images (`.rslc`, `.rmli`) keep their own orbit but lie on another's grid. */
export function readGammaGeometry(fields: HeaderFields): RadarGeometry | undefined {
  const getNumber = (key: string) => fields.number(key) ?? NaN;
  const isZeroDoppler =
    fields.text('azimuth_deskew')?.toUpperCase() === 'ON' &&
    Math.abs(getNumber('azimuth_angle')) === 90;
  const isSlantRange = fields.text('image_geometry')?.toUpperCase() === 'SLANT_RANGE';
  if (!isZeroDoppler || !isSlantRange || /(?<![a-z])r(slc|mli)/i.test(fields.fileName))
    return undefined;
  const length = Math.min(getNumber('number_of_state_vectors'), MAX_STATE_VECTORS);
  const stateVectors = Array.from({ length }, (_, index) =>
    createStateVector(
      getNumber('time_of_first_state_vector') + index * getNumber('state_vector_interval'),
      parseNumbers(fields.text(`state_vector_position_${index + 1}`)),
      parseNumbers(fields.text(`state_vector_velocity_${index + 1}`)),
    ),
  );
  return checkLineTiming(
    {
      orbit: { epochMs: parseEpochMs(fields.text('date')), stateVectors },
      firstLineSeconds: getNumber('start_time'),
      lineIntervalSeconds: getNumber('azimuth_line_time'),
      nearRangeMetres: getNumber('near_range_slc'),
      rangeSpacingMetres: getNumber('range_pixel_spacing'),
      wavelengthMetres: LIGHT_SPEED / getNumber('radar_frequency') || undefined,
      dopplerCentroidHertz: fields.number('doppler_polynomial'),
      lookSide: getNumber('azimuth_angle') > 0 ? 'right' : 'left',
    },
    getNumber('end_time'),
    getNumber('azimuth_lines'),
  );
}

/** The abstracted metadata of a stack is the reference's, on whose grid all its bands lie. */
export function readSnapGeometry(
  fields: HeaderFields,
  vectors: readonly HeaderFields[],
  rowCount: number,
): RadarGeometry | undefined {
  const getNumber = (key: string, from = fields) => from.number(key) ?? NaN;
  const lookSide = fields.text('antenna_pointing')?.toLowerCase();
  const isResampled = ['srgr_flag', 'is_terrain_corrected'].some((key) => fields.number(key));
  if (isResampled || (lookSide !== 'left' && lookSide !== 'right')) return undefined;
  const epochMs = parseEpochMs(fields.text('first_line_time'));
  const stateVectors = vectors.map((vector) => {
    const [position, velocity] = ['pos', 'vel'].map((key) =>
      ['x', 'y', 'z'].map((axis) => getNumber(`${axis}_${key}`, vector)),
    );
    return createStateVector(parseSecondsSince(vector.text('time'), epochMs), position, velocity);
  });
  return checkLineTiming(
    {
      orbit: { epochMs, stateVectors },
      firstLineSeconds: parseSecondsSince(fields.text('first_line_time'), epochMs),
      lineIntervalSeconds: getNumber('line_time_interval'),
      nearRangeMetres: getNumber('slant_range_to_first_pixel'),
      rangeSpacingMetres: getNumber('range_spacing'),
      wavelengthMetres: LIGHT_SPEED / (1e6 * getNumber('radar_frequency')) || undefined,
      lookSide,
    },
    parseSecondsSince(fields.text('last_line_time'), epochMs),
    rowCount,
  );
}

/**
 * `orbitText` is the `.LED` file: a heading, then year, day, seconds, position and velocity on each
 * line. GMTSAR records an alignment as shifts and stretches, and keeps the image's own orbit.
 */
export function readGmtsarGeometry(
  fields: HeaderFields,
  orbitText: string,
  epochMs: number,
  rowCount: number,
): RadarGeometry | undefined {
  const getNumber = (key: string, fallback = NaN) => fields.number(key) ?? fallback;
  const keys = [
    'rshift',
    'ashift',
    'sub_int_r',
    'sub_int_a',
    'stretch_r',
    'stretch_a',
    'a_stretch_r',
    'a_stretch_a',
    'fd1',
  ];
  if (keys.some((key) => fields.number(key)) || getNumber('SC_identity') === ENVISAT_IDENTITY)
    return undefined;
  const clock = getNumber('SC_clock_start');
  const [year, day] = [Math.floor(clock / 1000), Math.floor(clock % 1000)];
  const stateVectors = orbitText
    .split('\n')
    .slice(1)
    .flatMap((line) => {
      const [lineYear, lineDay, seconds, ...values] = parseNumbers(line);
      const days =
        (Date.UTC(lineYear, 0, lineDay) - Date.UTC(year, 0, day)) / (1000 * SECONDS_PER_DAY);
      return values.length === 6
        ? createStateVector(days * SECONDS_PER_DAY + seconds, values, values.slice(3))
        : [];
    });
  const rangeSpacingMetres = LIGHT_SPEED / 2 / getNumber('rng_samp_rate');
  const skippedRowCount = (getNumber('nrows', 0) - getNumber('num_valid_az', 0)) / 2;
  return createRadarGeometry(
    {
      orbit: { epochMs, stateVectors },
      // `clock_start` is the same day without the year, and so has more digits.
      firstLineSeconds:
        (getNumber('clock_start', clock % 1000) - day) * SECONDS_PER_DAY +
        skippedRowCount / getNumber('PRF'),
      lineIntervalSeconds: 1 / getNumber('PRF'),
      nearRangeMetres: getNumber('near_range') - getNumber('chirp_ext', 0) * rangeSpacingMetres,
      rangeSpacingMetres,
      wavelengthMetres: fields.number('radar_wavelength'),
      lookSide: fields.text('lookdir')?.toUpperCase() === 'L' ? 'left' : 'right',
    },
    rowCount,
  );
}
