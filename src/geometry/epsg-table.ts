/** The fields of an `epsg-index` entry that Driftscope reads. */
interface EpsgIndexEntry {
  readonly code: string;
  readonly name: string;
  readonly kind: string;
  readonly proj4: string | null;
  readonly wkt: string | null;
}

export interface EpsgEntry {
  /** `other` is a compound, 3D, geocentric or vertical CRS, which GeoTIFF's CRS keys cannot name. */
  readonly kind: 'geographic' | 'projected' | 'other';
  /** A PROJ string. Absent if PROJ strings cannot express the CRS. */
  readonly definition?: string;
  /** The code of the geographic CRS that defines the datum. */
  readonly baseCode?: number;
}

type EpsgTable = Readonly<Record<number, EpsgEntry | undefined>>;

const KINDS: Readonly<Record<string, EpsgEntry['kind'] | undefined>> = {
  'CRS-GEOGCRS': 'geographic',
  'CRS-PROJCRS': 'projected',
};

/** `epsg-index` also lists Esri's codes, which are larger. */
const MAX_EPSG_CODE = 32766;
const BASE_CODE_IN_WKT = /GEOGCS\[.*?UNIT\[.*?\]\],AUTHORITY\["EPSG","(\d+)"/;

/** Reduces the 8 MB of `epsg-index/all.json` to 1 MB. Runs at build time: see `vite.config.ts`. */
export function buildEpsgTable(index: Readonly<Record<string, EpsgIndexEntry>>): EpsgTable {
  const sources = Object.values(index).filter(({ code }) => Number(code) <= MAX_EPSG_CODE);
  const geographicCodes = new Map(
    sources
      .filter(({ kind }) => KINDS[kind] === 'geographic')
      .map(({ name, code }) => [name, code]),
  );
  const entries = sources.map(({ code, name, kind, proj4, wkt }) => {
    // Some entries have no WKT. EPSG names a projected CRS "<base CRS> / <projection>".
    const baseCode =
      BASE_CODE_IN_WKT.exec(wkt ?? '')?.[1] ?? geographicCodes.get(name.split(/ [/+] /)[0]);
    const entry: EpsgEntry = {
      kind: KINDS[kind] ?? 'other',
      definition: proj4?.replaceAll(/ \+(no_defs|type=crs|vunits=\S+|[xy]_0=0(?= ))/g, ''),
      baseCode: baseCode === undefined ? undefined : Number(baseCode),
    };
    return [code, entry];
  });
  return Object.fromEntries(entries);
}
