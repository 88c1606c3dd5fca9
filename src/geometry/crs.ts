import { InputError } from '../core/errors';
import type { Crs } from '../model/raster';

const polar = (pole: number, trueScale: number, meridian: number, earth = '+datum=WGS84') =>
  `+proj=stere +lat_0=${pole} +lat_ts=${trueScale} +lon_0=${meridian} ${earth}`;
const HUGHES = '+a=6378273 +b=6356889.449';
const GRS80 = '+ellps=GRS80';

/** Beyond proj4's own, which are latitude and longitude, UTM and UPS on WGS 84, and Web Mercator. */
const DEFINITIONS: Readonly<Record<number, string>> = {
  2193: `+proj=tmerc +lon_0=173 +k=0.9996 +x_0=1600000 +y_0=10000000 ${GRS80}`,
  3031: polar(-90, -71, 0),
  3032: `${polar(-90, -71, 70)} +x_0=6000000 +y_0=6000000`,
  3035: `+proj=laea +lat_0=52 +lon_0=10 +x_0=4321000 +y_0=3210000 ${GRS80}`,
  3057: `+proj=lcc +lat_0=65 +lon_0=-19 +lat_1=64.25 +lat_2=65.75 +x_0=500000 +y_0=500000 ${GRS80}`,
  3338: `+proj=aea +lat_0=50 +lon_0=-154 +lat_1=55 +lat_2=65 ${GRS80}`,
  3411: polar(90, 70, -45, HUGHES),
  3412: polar(-90, -70, 0, HUGHES),
  3413: polar(90, 70, -45),
  3976: polar(-90, -70, 0),
  3995: polar(90, 71, 0),
  3996: polar(90, 75, 0),
  4258: `+proj=longlat ${GRS80}`,
  4979: 'EPSG:4326',
  6931: '+proj=laea +lat_0=90 +lon_0=0 +datum=WGS84',
  6932: '+proj=laea +lat_0=-90 +lon_0=0 +datum=WGS84',
  32661: 'EPSG:5041',
  32761: 'EPSG:5042',
};

/** UTM on ETRS89, NAD83, GDA94 and GDA2020: the code is the base plus the zone. */
const UTM_FAMILIES = [
  { base: 25800, zones: [28, 37], hemisphere: '' },
  { base: 26900, zones: [1, 23], hemisphere: '' },
  { base: 28300, zones: [48, 58], hemisphere: '+south' },
  { base: 7800, zones: [46, 59], hemisphere: '+south' },
];

/** The code of `EPSG:n`, or the one that a WKT gives for itself as a whole. */
export function parseEpsgCode(crs: Crs): number | undefined {
  const match = /^EPSG:(\d+)$|(?:AUTHORITY|ID)\["EPSG",\s*"?(\d+)"?\]\s*\]$/i.exec(crs.trim());
  return match ? Number(match[1] ?? match[2]) : undefined;
}

/** Whether coordinates are longitude and latitude in degrees. */
export function isGeographic(crs: Crs): boolean {
  return /^\s*(EPSG:4\d{3}$|GEO[GD](CS|CRS))|\+proj=(longlat|latlong)/i.test(crs);
}

function getDefinition(crs: Crs): string {
  const code = parseEpsgCode(crs);
  if (code === undefined) return crs;
  const utm = UTM_FAMILIES.find(
    ({ base, zones }) => code >= base + zones[0] && code <= base + zones[1],
  );
  if (utm) return `+proj=utm +zone=${code - utm.base} ${utm.hemisphere} ${GRS80}`;
  return DEFINITIONS[code] ?? crs;
}

/** Loads proj4. `forward` turns [longitude, latitude] into the system's [x, y]. */
export async function loadProjection(crs: Crs) {
  const { default: proj4 } = await import('proj4');
  try {
    return proj4('EPSG:4326', getDefinition(crs));
  } catch (cause) {
    throw new InputError(
      `The coordinate system ${crs.slice(0, 80)} is not one that Driftscope knows. ` +
        'Reproject the images to UTM, polar stereographic or latitude and longitude, for instance with gdalwarp.',
      { cause },
    );
  }
}
