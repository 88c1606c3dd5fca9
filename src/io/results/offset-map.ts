// Geocoded results of other programs: autoRIFT, ITS_LIVE and PyCuAmpcor's `geo_offsets`.
import { InputError } from '../../core/errors';
import type { BandName } from '../../model/offset-field';
import type { Raster } from '../../model/raster';
import { discoverDatasets } from '../datasets/discover';
import { openDataset } from '../datasets/open';
import { parseDate } from '../headers/dates';
import { openNetCdf, readNetCdfLayers } from '../prior/netcdf-layers';
import { findMetresPerDay } from '../prior/open-prior';
import type { FileSet } from '../sources/file-set';
import { getBaseName } from '../sources/paths';

/** In a map, `range` is x or slant range, and `azimuth` is y or along-track. */
export type ResultBands<Value> = Record<'azimuth' | 'range', Value> &
  Partial<Record<BandName, Value>>;

export interface OffsetMap {
  readonly name: string;
  /** `map`: along x and y, in the coordinate system's unit. `radar`: in metres. */
  readonly axes: 'map' | 'radar';
  /** On one grid, with the geolocation of `range`. */
  readonly bands: ResultBands<Raster>;
  /** Set for velocities: the metres per day in one unit. */
  readonly metresPerDay?: number;
  /** In m/s, on a grid of its own. It converts along-track metres to lines. */
  readonly groundSpeed?: Raster;
  readonly referenceDate?: string;
  readonly secondaryDate?: string;
}

const GEO_OFFSETS_BANDS = {
  range: 'east',
  azimuth: 'north',
  snr: 'snr',
  peak: 'peak',
  rangeVariance: 'var_east',
  azimuthVariance: 'var_north',
  covariance: 'cov_east_north',
};

/** `bands` with each value converted in turn. A band that becomes undefined is left out. */
export async function convertBands<From, To>(
  bands: ResultBands<From>,
  convert: (value: From) => Promise<To>,
): Promise<ResultBands<To>> {
  const entries = await Array.fromAsync(Object.entries(bands), async ([key, value]) => [
    key,
    await convert(value),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}

/** The bands that `open` finds, by their names in `table`. Undefined without both offsets. */
export async function openResultBands(
  table: ResultBands<string>,
  open: (name: string) => Promise<Raster | undefined>,
): Promise<ResultBands<Raster> | undefined> {
  const bands = await convertBands(table, open);
  const { azimuth, range } = bands;
  if (!azimuth || !range) return undefined;
  const { height, width } = range.info;
  const other = Object.values(bands).find(
    (band) => band?.info.height !== height || band.info.width !== width,
  );
  if (other)
    throw new InputError(
      `${other.info.name} differs in size from ${range.info.name} (${height} × ${width}).`,
    );
  return { ...bands, azimuth, range };
}

/** Its `east` and `north` follow the map's axes. */
export async function readGeoOffsets(files: FileSet, path: string): Promise<OffsetMap | undefined> {
  const { datasets, problems } = await discoverDatasets({ ...files, given: [path] });
  if (problems.length > 0) throw new InputError(problems[0].message);
  const bands = await openResultBands(GEO_OFFSETS_BANDS, async (name) => {
    const dataset = datasets.find(({ info }) => info.band?.name === name);
    return dataset && openDataset(files, dataset);
  });
  return bands && { name: getBaseName(path), axes: 'map', bands };
}

/** autoRIFT writes its dates as `YYYYMMDDThh:mm:ss.f`, without trailing zeros. */
export async function readVelocityMap(
  files: FileSet,
  path: string,
): Promise<OffsetMap | undefined> {
  const source = await files.open(path);
  const layers = (await readNetCdfLayers(source, ['vx', 'vy'])) ?? [];
  const bands = await openResultBands(
    { range: 'vx', azimuth: 'vy' },
    async (name) => layers.find((each) => each.name === name)?.raster,
  );
  if (!bands) return undefined;
  const scale = layers[0].scaling?.scale ?? 1;
  if (layers.some(({ scaling }) => scaling?.offset || (scaling?.scale ?? 1) !== scale))
    throw new InputError(
      `vx and vy of ${source.name} have an add_offset or unequal scale factors. Unpack them.`,
    );
  const variables = await openNetCdf(source);
  const readDate = async (index: number) =>
    parseDate(
      (await variables?.readAttribute('img_pair_info', `acquisition_date_img${index}`))
        ?.replace(/^(\d{4})(\d\d)(\d\d)/, '$1-$2-$3')
        .replace(/\.$/, ''),
    );
  return {
    name: source.name,
    axes: 'map',
    bands,
    metresPerDay: scale * findMetresPerDay(layers[0], source.name),
    referenceDate: await readDate(1),
    secondaryDate: await readDate(2),
  };
}
