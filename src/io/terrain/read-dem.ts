// Reads the part of a DEM that lies under an image.
import { pair, AXES } from '../../core/axes';
import { computeExtent } from '../../core/statistics';
import { InputError } from '../../core/errors';
import { createUniformNodes } from '../../core/interpolate';
import { intersectRects, type Rect } from '../../core/rect';
import { loadProjection } from '../../geometry/crs';
import { createTerrain, TILE_BORDER, type DemData, type DemTile } from '../../geometry/dem';
import { wrapLongitude } from '../../geometry/ellipsoid';
import {
  computeFootprint,
  describeRequiredTiles,
  formatFootprint,
  listAxisNodes,
  type Footprint,
} from '../../geometry/footprint';
import {
  toMapCoordinates,
  mapVectorToPixels,
  type MapTransform,
} from '../../geometry/geotransform';
import { locatePixels } from '../../geometry/terrain-model';
import { getBounds, type Raster, type RasterInfo } from '../../model/raster';
import { SAMPLE_TYPES } from '../../model/sample-type';
import { MAX_HEIGHT, MIN_HEIGHT, type Terrain, type TerrainChoice } from '../../model/terrain';
import type { DatasetDescriptor, LinearScaling } from '../datasets/descriptor';
import { discoverDatasets } from '../datasets/discover';
import { openDataset } from '../datasets/open';
import { readPixels } from '../rasters/decode';
import type { FileSet } from '../sources/file-set';
import { getBaseName } from '../sources/paths';
import { isDem, readVerticalReference } from './dem-datum';

/** 320 MB: a whole Sentinel-1 product at 30 m. A finer DEM is subsampled to fit. */
const MAX_DEM_SAMPLES = 80e6;
const STRIP_SAMPLES = 2 ** 22;
const OUTLINE_NODE_COUNT = 33;
const COVERAGE_NODE_COUNT = 48;
/** The layers that Copernicus delivers beside each tile: masks and height errors. */
const QUALITY_LAYER = /_(EDM|FLM|HEM|WBM|ACM|QL|QL_ABS)\.tif$/i;

/** The vertical datum of a DEM cannot be told, so the user must give it. */
export class UnknownDatumError extends InputError {}

/** The rectangles of a raster that `footprint` touches: two if it crosses the raster's wrap-around. */
async function listCoveredRects(
  info: RasterInfo,
  map: MapTransform,
  footprint: Footprint,
): Promise<Rect[]> {
  const { forward, isGeographic } = await loadProjection(map.crs);
  const listNodes = (from: number, to: number) =>
    createUniformNodes(from, (to - from) / (OUTLINE_NODE_COUNT - 1), OUTLINE_NODE_COUNT);
  const positions = listNodes(footprint.south, footprint.north)
    .flatMap((latitude) =>
      listNodes(footprint.west, footprint.east).map((longitude) => {
        const [x, y] = forward([wrapLongitude(longitude, 0), Math.min(latitude, 90)]);
        return [isGeographic ? wrapLongitude(x, longitude) : x, y];
      }),
    )
    .filter(([x, y]) => Number.isFinite(x + y));
  return (isGeographic ? [0, -360, 360] : [0]).flatMap((shift) => {
    const pixels = positions.map(([x, y]) =>
      mapVectorToPixels(map, x + shift - map.transform[0], y - map.transform[3]),
    );
    const [[row, height], [column, width]] = AXES.map((axis) => {
      const values = pixels.map((pixel) => pixel[axis]);
      const start = Math.floor(Math.min(...values)) - TILE_BORDER;
      return [start, Math.ceil(Math.max(...values)) + TILE_BORDER - start];
    });
    return intersectRects(getBounds(info), { row, column, height, width }) ?? [];
  });
}

/** Every `step`th sample of `rect` in metres, inside a border of NaN. */
async function readTile(
  raster: Raster,
  map: MapTransform,
  rect: Rect,
  step: number,
  { scale, offset }: LinearScaling,
  signal?: AbortSignal,
): Promise<Omit<DemTile, 'datum'>> {
  const [rowCount, columnCount] = [Math.ceil(rect.height / step), Math.ceil(rect.width / step)];
  const [height, width] = [rowCount + 2 * TILE_BORDER, columnCount + 2 * TILE_BORDER];
  const heights = new Float32Array(height * width).fill(NaN);
  const noData = Math.fround(raster.info.noData ?? NaN);
  const stripRowCount = Math.ceil(
    Math.max(STRIP_SAMPLES / rect.width, raster.info.block?.azimuth ?? 1) / step,
  );
  for (let first = 0; first < rowCount; first += stripRowCount) {
    const count = Math.min(stripRowCount, rowCount - first);
    const strip = { ...rect, row: rect.row + first * step, height: (count - 1) * step + 1 };
    const values = await readPixels(raster, strip, signal);
    for (let row = 0; row < count; row++) {
      const start = (TILE_BORDER + first + row) * width + TILE_BORDER;
      for (let column = 0; column < columnCount; column++) {
        const stored = values[(row * rect.width + column) * step];
        const value = stored * scale + offset;
        if (stored !== noData && value >= MIN_HEIGHT && value <= MAX_HEIGHT)
          heights[start + column] = value;
      }
    }
  }
  const corner = -(TILE_BORDER + 0.5) * step;
  const [x, y] = toMapCoordinates(map, pair(rect.row + corner, rect.column + corner));
  const [, columnX, rowX, , columnY, rowY] = map.transform.map((value) => value * step);
  return {
    kind: 'transform',
    crs: map.crs,
    transform: [x, columnX, rowX, y, columnY, rowY],
    height,
    width,
    heights,
    extent: computeExtent(heights),
  };
}

/** The files among `files` that belong to a DEM, by their names. */
export async function findDemPaths(files: FileSet): Promise<string[]> {
  return (await discoverDatasets(files)).datasets.filter(isDem).flatMap(({ paths }) => paths);
}

async function listDemDatasets(files: FileSet, signal?: AbortSignal): Promise<DatasetDescriptor[]> {
  const { datasets, problems } = await discoverDatasets(files, signal);
  const problem =
    problems.find(({ path }) => files.given.includes(path)) ??
    (datasets.length > 0 ? undefined : problems.at(0));
  if (problem) throw new InputError(`The DEM cannot be read. ${problem.message}`);
  const dems = datasets.filter(
    ({ info, path, role }) => role !== 'part' && !info.band?.index && !QUALITY_LAYER.test(path),
  );
  const invalid = dems.find(
    ({ info }) => info.geolocation?.kind !== 'transform' || SAMPLE_TYPES[info.sampleType].isComplex,
  );
  if (dems.length > 0 && !invalid) return dems;
  throw new InputError(
    `${getBaseName(invalid?.path ?? files.given[0])} is not a DEM. Expected a raster of real heights with a geotransform and a coordinate system.`,
  );
}

/**
 * Reads the DEM in `files` under the image of `info`. Throws `UnknownDatumError` if neither `choice`
 * nor a file gives its datum.
 */
export async function readDem(
  files: FileSet,
  choice: TerrainChoice,
  info: RasterInfo,
  signal?: AbortSignal,
): Promise<DemData> {
  const footprint = await computeFootprint(info);
  if ('height' in choice) return { choice, footprint, tiles: [] };
  const parts = [];
  for (const dataset of await listDemDatasets(files, signal)) {
    const map = dataset.info.geolocation as MapTransform;
    for (const rect of await listCoveredRects(dataset.info, map, footprint))
      parts.push({ dataset, map, rect });
  }
  const sampleCount = parts.reduce((sum, { rect }) => sum + rect.height * rect.width, 0);
  const step = Math.ceil(Math.sqrt(sampleCount / MAX_DEM_SAMPLES));
  const tiles: DemTile[] = [];
  for (const { dataset, map, rect } of parts) {
    const reference = await readVerticalReference(files, dataset);
    const datum = choice.datum ?? reference.datum;
    if (!datum) {
      throw new UnknownDatumError(
        `${getBaseName(dataset.path)} does not say what its heights are measured from, and a wrong guess moves the results by up to 100 m. ` +
          'Set its datum (--dem-datum) to geoid (Copernicus, SRTM and most others) or ellipsoid (ArcticDEM, REMA, and DEMs prepared for ISCE or NISAR).',
      );
    }
    tiles.push({
      ...(await readTile(await openDataset(files, dataset), map, rect, step, reference, signal)),
      datum,
    });
  }
  return { choice, footprint, tiles };
}

/** The terrain of `dem`. Throws `InputError` if it has no height under the image of `info`. */
export async function createCheckedTerrain(dem: DemData, info: RasterInfo): Promise<Terrain> {
  const terrain = await createTerrain(dem);
  for (const row of listAxisNodes(info.height, COVERAGE_NODE_COUNT)) {
    const pixels = listAxisNodes(info.width, COVERAGE_NODE_COUNT).map((column) =>
      pair(row, column),
    );
    if ((await locatePixels(info, terrain, pixels)).some(({ height }) => Number.isFinite(height)))
      return terrain;
  }
  const { choice, footprint } = dem;
  if ('height' in choice)
    throw new InputError(
      `The slant ranges of ${info.name} do not reach a height of ${choice.height} m.`,
    );
  const others = choice.files.length > 1 ? ` (with ${choice.files.length - 1} more)` : '';
  throw new InputError(
    `The DEM ${getBaseName(choice.files[0])}${others} has no height under ${info.name}, which lies within ${formatFootprint(footprint)}. ${await describeRequiredTiles(info)}`,
  );
}
