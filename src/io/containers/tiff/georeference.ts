// Converts GeoTIFF keys and tags to a geolocation.

import { findEpsgEntry, resolveDefinition } from '../../../geometry/crs';
import { createGridGeolocation, createAffineGeolocation, WGS84 } from '../../datasets/geolocation';
import type { Crs, Geolocation } from '../../../model/raster';
import { type Directory, TAGS } from './directory';

const KEYS = {
  modelType: 1024,
  rasterType: 1025,
  geographicCrs: 2048,
  semiMajorAxis: 2057,
  semiMinorAxis: 2058,
  inverseFlattening: 2059,
  projectedCrs: 3072,
  projection: 3074,
  method: 3075,
  linearUnits: 3076,
  linearUnitSize: 3077,
  parallel1: 3078,
  parallel2: 3079,
  originLongitude: 3080,
  originLatitude: 3081,
  falseEasting: 3082,
  falseNorthing: 3083,
  falseOriginLongitude: 3084,
  falseOriginLatitude: 3085,
  falseOriginEasting: 3086,
  falseOriginNorthing: 3087,
  centreLongitude: 3088,
  centreLatitude: 3089,
  scale: 3092,
  poleLongitude: 3095,
  verticalCrs: 4096,
  verticalUnits: 4099,
} as const;
type GeoKeys = Partial<Record<keyof typeof KEYS, number>>;

const USER_DEFINED = 32767;
const GEOGRAPHIC = 2;
const PIXEL_IS_POINT = 2;
const METRE = 9001;
/** By EPSG unit code: metre, foot, US survey foot and kilometre. */
export const METRES_PER_UNIT: Readonly<Record<number, number | undefined>> = {
  [METRE]: 1,
  9002: 0.3048,
  9003: 1200 / 3937,
  9036: 1000,
};
const DATUM_TERMS = /\+(datum|ellps|a|b|rf|R|pm|towgs84|nadgrids)=(\S+)/g;
const POLAR_STEREOGRAPHIC = 15;
const METHODS: Readonly<Record<number, string | undefined>> = {
  1: 'tmerc',
  8: 'lcc',
  10: 'laea',
  11: 'aea',
  14: 'stere',
  [POLAR_STEREOGRAPHIC]: 'stere',
};

export async function readKeys(directory: Directory): Promise<GeoKeys> {
  const table = await directory.numbers('geoKeys');
  const doubles = await directory.numbers('geoDoubles');
  const values = new Map<number, number>();
  for (let index = 4; index + 3 < table.length; index += 4) {
    if (table[index + 1] === 0) values.set(table[index], table[index + 3]);
    if (table[index + 1] === TAGS.geoDoubles) values.set(table[index], doubles[table[index + 3]]);
  }
  return Object.fromEntries(Object.entries(KEYS).map(([name, id]) => [name, values.get(id)]));
}

/** The PROJ terms of the datum. Undefined for a geographic code that the EPSG table lacks. */
async function loadDatumTerms(keys: GeoKeys): Promise<object | undefined> {
  const { geographicCrs = USER_DEFINED } = keys;
  if (geographicCrs === 4326) return { datum: 'WGS84' };
  if (geographicCrs !== USER_DEFINED) {
    const entry = await findEpsgEntry(geographicCrs);
    const terms = (entry && (await resolveDefinition(entry)))?.matchAll(DATUM_TERMS);
    if (terms) return Object.fromEntries(terms.map(([, name, value]) => [name, value]));
    if (keys.semiMajorAxis === undefined) return undefined;
  }
  if (keys.semiMajorAxis === undefined) return { datum: 'WGS84' };
  const { semiMajorAxis: a, semiMinorAxis: b, inverseFlattening: rf } = keys;
  return rf ? { a, rf } : { a, b: b ?? a };
}

function readProjection(keys: GeoKeys, metresPerUnit: number) {
  // Codes 16001 to 16060 and 16101 to 16160 are the UTM zones, north and south.
  const zone = (keys.projection ?? 0) - 16000;
  if (zone > 0 && zone <= 160)
    return { proj: 'utm', zone: zone % 100, south: zone > 100 || undefined };
  const latitude = keys.originLatitude ?? keys.falseOriginLatitude ?? keys.centreLatitude ?? 0;
  // Away from the pole, a polar projection's "origin" is its latitude of true scale.
  const isPolar = keys.method === POLAR_STEREOGRAPHIC;
  return {
    proj: METHODS[keys.method ?? 0],
    lat_0: isPolar ? 90 * Math.sign(latitude) : latitude,
    lat_ts: isPolar && Math.abs(latitude) !== 90 ? latitude : undefined,
    lat_1: keys.parallel1,
    lat_2: keys.parallel2,
    lon_0:
      keys.poleLongitude ??
      keys.originLongitude ??
      keys.falseOriginLongitude ??
      keys.centreLongitude ??
      0,
    k: keys.scale,
    x_0: (keys.falseEasting ?? keys.falseOriginEasting ?? 0) * metresPerUnit,
    y_0: (keys.falseNorthing ?? keys.falseOriginNorthing ?? 0) * metresPerUnit,
  };
}

function formatProjString(terms: object): Crs {
  return Object.entries(terms)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => (value === true ? `+${name}` : `+${name}=${value}`))
    .join(' ');
}

async function readCrs(keys: GeoKeys): Promise<Crs | undefined> {
  const code = keys.modelType === GEOGRAPHIC ? keys.geographicCrs : keys.projectedCrs;
  if (code && code !== USER_DEFINED) return `EPSG:${code}`;
  if (keys.modelType === GEOGRAPHIC) return WGS84;
  const metresPerUnit = METRES_PER_UNIT[keys.linearUnits ?? METRE] ?? keys.linearUnitSize;
  if (!metresPerUnit) return undefined;
  const projection = readProjection(keys, metresPerUnit);
  const datum = projection.proj && (await loadDatumTerms(keys));
  if (!datum) return undefined;
  const unit = metresPerUnit === 1 ? { units: 'm' } : { to_meter: metresPerUnit };
  return formatProjString({ ...projection, ...datum, ...unit, no_defs: true });
}

export async function readGeoreference(directory: Directory): Promise<Geolocation | undefined> {
  const keys = await readKeys(directory);
  const crs = await readCrs(keys);
  const tiePoints = await directory.numbers('tiePoints');
  const scale = await directory.numbers('pixelScale');
  const matrix = await directory.numbers('transformation');
  /** From the file's raster coordinates to those that count from the first pixel's corner. */
  const shift = keys.rasterType === PIXEL_IS_POINT ? 0.5 : 0;

  if (tiePoints.length > 6 && !scale[0]) {
    if (keys.modelType !== GEOGRAPHIC) return undefined;
    const points = Array.from({ length: Math.floor(tiePoints.length / 6) }, (_, index) => ({
      column: tiePoints[6 * index] + shift - 0.5,
      row: tiePoints[6 * index + 1] + shift - 0.5,
      longitude: tiePoints[6 * index + 3],
      latitude: tiePoints[6 * index + 4],
    }));
    return createGridGeolocation(points);
  }
  const [x, columnX, rowX, y, columnY, rowY] =
    matrix.length === 16
      ? [matrix[3], matrix[0], matrix[1], matrix[7], matrix[4], matrix[5]]
      : [
          tiePoints[3] - tiePoints[0] * scale[0],
          scale[0],
          0,
          tiePoints[4] + tiePoints[1] * scale[1],
          0,
          -scale[1],
        ];
  return createAffineGeolocation(crs, [
    x - shift * (columnX + rowX),
    columnX,
    rowX,
    y - shift * (columnY + rowY),
    columnY,
    rowY,
  ]);
}
