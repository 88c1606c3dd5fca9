import { pair, type AxisPair } from '../../core/axes';
import { readCsv, type CsvLayout, type CsvUnit } from '../../core/csv';
import { InputError } from '../../core/errors';
import { PIXEL_HEADINGS, PIXEL_UNITS } from './tie-points';
import { PARAM_TABLE } from '../../model/parameter-table';
import type { RasterInfo } from '../../model/raster';
import { createSensorModel } from '../../geometry/sensor-model';
import type { NamedPoint } from '../../model/run-config';

export const MAX_POINTS = 100_000;
/** Replaces a position too distant to have a pixel. Its window is `outside`. */
export const INVALID_POSITION: AxisPair = pair(-PARAM_TABLE.start.max);

type Column = 'name' | 'row' | 'column' | 'latitude' | 'longitude' | 'azimuth' | 'range';

const HEADINGS: CsvLayout<Column>['headings'] = {
  name: [
    'name',
    'site',
    'station',
    'sitename',
    'stationname',
    'label',
    'id',
    'siteid',
    'stationid',
  ],
  ...PIXEL_HEADINGS,
  latitude: ['latitude', 'lat', 'latitudedeg', 'latdeg'],
  longitude: ['longitude', 'lon', 'long', 'lng', 'longitudedeg', 'londeg'],
  azimuth: ['azimuth'],
  range: ['range'],
};

const DEGREES: CsvUnit = {
  name: 'decimal degrees, positive north and east',
  pattern: /^(in|dec(imal)?|deg(rees?)?|dd|north|east|wgs.?84|epsg.?4326|[nexy°º\s_,.])*$/i,
};

/** Reads window centres, as pixels of the reference or as latitude and longitude, with any names. */
export async function readPoints(
  fileName: string,
  text: string,
  reference: RasterInfo,
): Promise<NamedPoint[]> {
  const { columns, rows } = readCsv<Column>(fileName, text, {
    headings: HEADINGS,
    units: { ...PIXEL_UNITS, latitude: DEGREES, longitude: DEGREES },
    required: [
      ['row', 'column'],
      ['latitude', 'longitude'],
      ['azimuth', 'range'],
    ],
  });
  if (rows.length > MAX_POINTS) {
    throw new InputError(
      `${fileName} lists ${rows.length} points, over the limit of ${MAX_POINTS}. Split it, or run a grid.`,
    );
  }
  const isGeographic = columns[0] === 'latitude';
  const toCentre = isGeographic ? await createPositionParser(fileName, reference) : pair;
  return rows.map((row, index) => {
    const [first, second] = [row.number(columns[0]), row.number(columns[1])];
    const centre = toCentre(first, second, row.line);
    const isInRange =
      Math.max(Math.abs(centre.azimuth), Math.abs(centre.range)) < -INVALID_POSITION.azimuth;
    return {
      name: row.text('name') || String(index + 1),
      centre: isInRange ? centre : INVALID_POSITION,
      ...(isGeographic && reference.radar && { source: { latitude: first, longitude: second } }),
    };
  });
}

async function createPositionParser(fileName: string, { name, geolocation }: RasterInfo) {
  if (!geolocation) {
    throw new InputError(
      `${fileName} gives latitude and longitude, but ${name} has no geolocation. ` +
        'Add its latitude and longitude rasters, or list the points by row and column.',
    );
  }
  const { toPixel } = await createSensorModel(geolocation);
  return (latitude: number, longitude: number, line: number): AxisPair => {
    if (Math.abs(latitude) > 90 || Math.abs(longitude) > 360) {
      throw new InputError(
        `${fileName}, line ${line}: latitude ${latitude}, longitude ${longitude} is not on the Earth. ` +
          'Give decimal degrees, and check that the columns are not swapped.',
      );
    }
    return toPixel({ latitude, longitude }) ?? INVALID_POSITION;
  };
}
