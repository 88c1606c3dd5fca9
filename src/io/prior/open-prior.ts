// Opens velocity maps: those of ITS_LIVE and others with `vx` and `vy`, and Driftscope's own.
import { InputError } from '../../core/errors';
import { clamp } from '../../core/math';
import { intersectRects } from '../../core/rect';
import { loadProjection } from '../../geometry/crs';
import { computeMetresPerDegree, wrapLongitude } from '../../geometry/ellipsoid';
import { fromMapCoordinates, type MapTransform } from '../../geometry/geotransform';
import type { Prior } from '../../model/prior';
import { getBounds, type Raster, type RasterInfo } from '../../model/raster';
import { discoverDatasets } from '../datasets/discover';
import { openDataset } from '../datasets/open';
import { readPixels } from '../rasters/decode';
import type { FileSet } from '../sources/file-set';
import { getBaseName } from '../sources/paths';
import { readNetCdfLayers, type Layer } from './netcdf-layers';

/** The names of both components, and whether they follow the map's axes rather than east and north. */
const CONVENTIONS = [
  { names: ['grid_east_velocity', 'grid_north_velocity'], followsGrid: true },
  { names: ['east_velocity', 'north_velocity'], followsGrid: false },
  { names: ['vx', 'vy'], followsGrid: true },
  { names: ['VX', 'VY'], followsGrid: true },
] as const;
const VARIABLE_NAMES = CONVENTIONS.flatMap(({ names }) => names);
/** Metres per day in one unit. A map that states none is in metres per year, as ITS_LIVE's are. */
const UNIT_PATTERNS: readonly (readonly [RegExp, number])[] = [
  [/^$|^m(et(er|re)s?)?(\/| per | )(y|yr|a|(julian_)?year)(\^?-1)?$/i, 1 / 365.25],
  [/^m(et(er|re)s?)?(\/| per | )d(ay)?(\^?-1)?$/i, 1],
  [/^km\/day$/i, 1000],
];
/** ITS_LIVE's fill value, which converted copies do not always declare. */
const FILL_VALUE = -32_767;
/** NetCDF's default fill value for floats is larger. */
const MAX_VALUE = 1e9;
const TILE_SIZE = 256;

/** The component that a band holds, according to its description or else by its file's name. */
function identifyComponent(label: string): string | undefined {
  const direction = /^((?:grid )?(?:east|north))(?: velocity|$| \()/i.exec(label)?.[1];
  const own = direction && `${direction} velocity`;
  return (own ?? /(?<![a-z])v[xy](?=(\.\w+)?$|[ _]\(|_v?\d)/i.exec(label)?.[0])
    ?.toLowerCase()
    .replaceAll(' ', '_');
}

async function readLayers(files: FileSet, path: string): Promise<Layer[]> {
  const layers = await readNetCdfLayers(await files.open(path), VARIABLE_NAMES);
  if (layers) return layers;
  const { datasets, problems } = await discoverDatasets({ ...files, given: [path] });
  if (datasets.length === 0 && problems.length > 0)
    throw new InputError(`The prior cannot be read. ${problems[0].message}`);
  const bands = datasets.map(async (dataset) => {
    const { band } = dataset.info;
    const name =
      identifyComponent(band?.name ?? '') ??
      (datasets.length === 1 ? identifyComponent(getBaseName(path)) : undefined);
    const unit = /\(([^()]*)\)$/.exec(band?.name ?? '')?.[1];
    return name ? { name, unit, raster: await openDataset(files, dataset) } : [];
  });
  return (await Promise.all(bands)).flat();
}

/** The metres per day in one unit of a layer of `owner`. */
export function findMetresPerDay({ name, unit = '' }: Layer, owner: string): number {
  const scale = UNIT_PATTERNS.find(([pattern]) => pattern.test(unit.trim()))?.[1];
  if (scale) return scale;
  throw new InputError(`${name} of ${owner} is in ${unit}. Expected m/yr, m/day or km/day.`);
}

export function isFillValue(value: number, { noData = NaN }: RasterInfo): boolean {
  return value === Math.fround(noData) || value === FILL_VALUE || Math.abs(value) > MAX_VALUE;
}

/** Bilinear values in metres per day, from tiles that are read on first use. NaN where there is none. */
function createSampler(layer: Layer) {
  const { raster, scaling = { scale: 1, offset: 0 } } = layer;
  const scale = findMetresPerDay(layer, 'the prior');
  const { height, width } = raster.info;
  const tiles = new Map<number, Promise<Float32Array>>();
  return async (row: number, column: number): Promise<number> => {
    if (!(Math.min(row, column) >= -0.5 && row < height - 0.5 && column < width - 0.5)) return NaN;
    const [y, x] = [clamp(row, 0, height - 1), clamp(column, 0, width - 1)];
    const [top, left] = [y, x].map((value) => Math.floor(value / TILE_SIZE) * TILE_SIZE);
    const rect = intersectRects(
      { row: top, column: left, height: TILE_SIZE + 1, width: TILE_SIZE + 1 },
      getBounds(raster.info),
    )!;
    const values = await tiles.getOrInsertComputed(top * width + left, async () =>
      (await readPixels(raster, rect)).map((value) =>
        isFillValue(value, raster.info) ? NaN : value * scaling.scale + scaling.offset,
      ),
    );
    const getValue = (i: number, j: number) => values[(i - top) * rect.width + j - left];
    const interpolateRow = (i: number) =>
      getValue(i, Math.floor(x)) * (1 - (x % 1)) + getValue(i, Math.ceil(x)) * (x % 1);
    const value =
      interpolateRow(Math.floor(y)) * (1 - (y % 1)) + interpolateRow(Math.ceil(y)) * (y % 1);
    return scale * (Number.isNaN(value) ? getValue(Math.round(y), Math.round(x)) : value);
  };
}

async function createMap(
  layers: readonly [Layer, Layer],
  map: MapTransform,
  followsGrid: boolean,
): Promise<Prior['advance']> {
  const { forward, inverse, isGeographic } = await loadProjection(map.crs);
  const [sampleX, sampleY] = layers.map(createSampler);
  const { transform } = map;
  const centreX = transform[0] + (transform[1] * layers[0].raster.info.width) / 2;
  return async ({ latitude, longitude }, days) => {
    const [x, y] = forward([wrapLongitude(longitude, 0), latitude]);
    const { azimuth, range } = fromMapCoordinates(
      map,
      isGeographic ? wrapLongitude(x, centreX) : x,
      y,
    );
    const dx = days * (await sampleX(azimuth, range));
    const dy = days * (await sampleY(azimuth, range));
    if (Number.isNaN(dx + dy)) return undefined;
    if (followsGrid && !isGeographic) {
      const moved = inverse([x + dx, y + dy]);
      return { latitude: moved[1], longitude: moved[0] };
    }
    const { east, north } = computeMetresPerDegree(latitude);
    return { latitude: latitude + dy / north, longitude: longitude + dx / east };
  };
}

const formatGrid = ({ info }: Raster) =>
  JSON.stringify([info.height, info.width, info.geolocation]);

/** Reads only headers. Where several maps overlap, the first that has a value counts. */
export async function openPrior(files: FileSet): Promise<Prior> {
  const layers: (Layer & { path: string })[] = [];
  for (const path of files.given) {
    const found = await readLayers(files, path);
    if (found.length === 0) {
      throw new InputError(
        `${getBaseName(path)} holds no velocity component. Expected bands, variables or files named vx and vy, or a geocoded velocity map of Driftscope.`,
      );
    }
    layers.push(...found.map((layer) => ({ ...layer, path })));
  }
  const maps: Prior['advance'][] = [];
  for (const layer of layers) {
    const { names, followsGrid } = CONVENTIONS.find((each) =>
      each.names.some((name) => name === layer.name),
    )!;
    const otherName = names[Number(names[0] === layer.name)];
    const others = layers.filter(
      ({ name, raster }) => name === otherName && formatGrid(raster) === formatGrid(layer.raster),
    );
    const other = others.find(({ path }) => path === layer.path) ?? others.at(0);
    const { geolocation } = layer.raster.info;
    const subject = `${layer.name} in ${getBaseName(layer.path)}`;
    if (geolocation?.kind !== 'transform')
      throw new InputError(
        `${subject} has no geotransform or no coordinate system, so it cannot be a prior.`,
      );
    if (!other)
      throw new InputError(
        `${subject} has no ${otherName} on the same grid. Give the files of both components.`,
      );
    if (names[0] === layer.name)
      maps.push(await createMap([layer, other], geolocation, followsGrid));
  }
  return {
    files: files.given,
    async advance(position, days) {
      for (const advance of maps) {
        const moved = await advance(position, days);
        if (moved) return moved;
      }
      return undefined;
    },
  };
}
