import { findEpsgEntry, isGeographicCrs, loadDefinition, parseEpsgCode } from '../../geometry/crs';
import { RADIANS_PER_DEGREE } from '../../geometry/ellipsoid';
import type { Crs } from '../../model/raster';
import type { TiffTag } from './tiff-writer';

/** The keys of OGC GeoTIFF 1.1, by number: those that hold a code and those that hold a measure. */
interface GeoKeys {
  readonly codes: Readonly<Record<number, number>>;
  readonly measures?: Readonly<Record<number, number>>;
}

export const GeoKey = {
  modelType: 1024,
  rasterType: 1025,
  geographicCrs: 2048,
  datum: 2050,
  angularUnit: 2054,
  ellipsoid: 2056,
  semiMajorAxis: 2057,
  semiMinorAxis: 2058,
  projectedCrs: 3072,
  projection: 3074,
  method: 3075,
  linearUnit: 3076,
  parallel1: 3078,
  parallel2: 3079,
  originLongitude: 3080,
  originLatitude: 3081,
  falseEasting: 3082,
  falseNorthing: 3083,
  centreLongitude: 3088,
  centreLatitude: 3089,
  scale: 3092,
  poleLongitude: 3095,
} as const;
const [PROJECTED, GEOGRAPHIC, PIXEL_IS_AREA] = [1, 2, 1];
const [USER_DEFINED, WGS84_CODE, METRE, DEGREE] = [32767, 4326, 9001, 9102];
const [DIRECTORY_TAG, MEASURES_TAG] = [34735, 34736];

/** What proj4 makes of a definition. Angles are in radians. */
export interface ParsedCrs extends Partial<
  Record<'lat1' | 'lat2' | 'lat_ts' | 'to_meter', number>
> {
  readonly names: readonly string[];
  readonly axis: string;
  readonly from_greenwich?: number;
  readonly datumCode?: string;
  readonly datum_params?: readonly unknown[];
  readonly a: number;
  readonly b: number;
  readonly lat0: number;
  readonly long0: number;
  readonly k0: number;
  readonly x0: number;
  readonly y0: number;
}

/** The GeoTIFF code of the projection's method, and its parameters by key. */
export function getProjectionMethod({
  names,
  k0,
  ...angles
}: ParsedCrs): [number, GeoKeys['measures']] | undefined {
  const [latitude, longitude, first, second, trueScale] = (
    ['lat0', 'long0', 'lat1', 'lat2', 'lat_ts'] as const
  ).map((name) => Number(((angles[name] ?? NaN) / RADIANS_PER_DEGREE).toPrecision(14)));
  const origin = { [GeoKey.originLatitude]: latitude, [GeoKey.originLongitude]: longitude };
  const parallels = { ...origin, [GeoKey.parallel1]: first, [GeoKey.parallel2]: second };
  const hasName = (...expectedNames: string[]) =>
    expectedNames.some((name) => names.includes(name));
  if (hasName('tmerc', 'etmerc', 'utm')) return [1, { ...origin, [GeoKey.scale]: k0 }];
  if (hasName('lcc') && k0 === 1 && !Number.isNaN(second)) return [8, parallels];
  if (hasName('laea'))
    return [10, { [GeoKey.centreLatitude]: latitude, [GeoKey.centreLongitude]: longitude }];
  if (hasName('aea')) return [11, parallels];
  if (!hasName('stere') || Math.abs(latitude) !== 90) return undefined;
  // The latitude is that of true scale, or the pole's if a scale factor is given instead.
  const atPole = Number.isNaN(trueScale) || Math.abs(trueScale) === 90;
  const scale = atPole ? k0 : 1;
  return [
    15,
    {
      [GeoKey.originLatitude]: atPole ? latitude : trueScale,
      [GeoKey.poleLongitude]: longitude,
      [GeoKey.scale]: scale,
    },
  ];
}

export async function parseCrs(crs: Crs): Promise<ParsedCrs | undefined> {
  const { default: proj4 } = await import('proj4');
  try {
    return new proj4.Proj(await loadDefinition(crs)) as unknown as ParsedCrs;
  } catch {
    // A projection that proj4 does not know must not keep the offsets from being saved.
    return undefined;
  }
}

async function createUserDefinedKeys(crs: Crs): Promise<GeoKeys | undefined> {
  const parsed = await parseCrs(crs);
  if (!parsed) return undefined;
  if (parsed.datum_params?.some((value) => Number(value) !== 0) || (parsed.to_meter ?? 1) !== 1)
    return undefined;
  if (parsed.from_greenwich || parsed.axis === 'wsu' || parsed.axis === 'swu') return undefined;
  const earth: GeoKeys =
    parsed.datumCode?.toUpperCase() === 'WGS84'
      ? { codes: { [GeoKey.geographicCrs]: WGS84_CODE } }
      : {
          codes: {
            [GeoKey.geographicCrs]: USER_DEFINED,
            [GeoKey.datum]: USER_DEFINED,
            [GeoKey.angularUnit]: DEGREE,
            [GeoKey.ellipsoid]: USER_DEFINED,
          },
          measures: { [GeoKey.semiMajorAxis]: parsed.a, [GeoKey.semiMinorAxis]: parsed.b },
        };
  if (await isGeographicCrs(crs))
    return { ...earth, codes: { ...earth.codes, [GeoKey.modelType]: GEOGRAPHIC } };
  const method = getProjectionMethod(parsed);
  return (
    method && {
      codes: {
        ...earth.codes,
        [GeoKey.modelType]: PROJECTED,
        [GeoKey.projectedCrs]: USER_DEFINED,
        [GeoKey.projection]: USER_DEFINED,
        [GeoKey.method]: method[0],
        [GeoKey.linearUnit]: METRE,
      },
      measures: {
        ...earth.measures,
        ...method[1],
        [GeoKey.falseEasting]: parsed.x0,
        [GeoKey.falseNorthing]: parsed.y0,
      },
    }
  );
}

/** Undefined if the CRS has no EPSG code that a GeoTIFF key can hold. */
async function createCodeKeys(crs: Crs): Promise<GeoKeys | undefined> {
  const code = parseEpsgCode(crs);
  if (code === undefined || code >= USER_DEFINED) return undefined;
  if ((await findEpsgEntry(code))?.kind === 'other') return undefined;
  return (await isGeographicCrs(crs))
    ? { codes: { [GeoKey.modelType]: GEOGRAPHIC, [GeoKey.geographicCrs]: code } }
    : { codes: { [GeoKey.modelType]: PROJECTED, [GeoKey.projectedCrs]: code } };
}

/** The tags that name a coordinate system, or nothing if GeoTIFF's keys cannot spell it. */
export async function createCrsTags(crs: Crs): Promise<TiffTag[] | undefined> {
  const keys = (await createCodeKeys(crs)) ?? (await createUserDefinedKeys(crs));
  if (!keys) return undefined;
  const { codes, measures = {} } = keys;
  const entries = [
    [GeoKey.rasterType, 0, 1, PIXEL_IS_AREA],
    ...Object.entries(codes).map(([key, value]) => [Number(key), 0, 1, value]),
    ...Object.keys(measures).map((key, index) => [Number(key), MEASURES_TAG, 1, index]),
  ].sort(([a], [b]) => a - b);
  return [
    [DIRECTORY_TAG, Uint16Array.of(1, 1, 0, entries.length, ...entries.flat())],
    [MEASURES_TAG, Float64Array.from(Object.values(measures))],
  ];
}
