// Driver for Zarr 2 and 3 stores, and for SNAP's ZNAP, which is one.

import { z } from 'zod';
import type { Geolocation, RasterInfo } from '../../model/raster';
import { COMPLEX_TYPES, SAMPLE_TYPES } from '../../model/sample-type';
import { readNode, type ZarrArray, type ZarrNode } from '../containers/zarr/metadata';
import { openPlane } from '../containers/zarr/plane';
import { planIqImage } from '../datasets/derived-plans';
import {
  createDescriptor,
  type DatasetDescriptor,
  type RasterPlan,
  type ZarrLayout,
} from '../datasets/descriptor';
import { createAffineGeolocation } from '../datasets/geolocation';
import { openDataset } from '../datasets/open';
import {
  createCorruptFileError,
  createLimitError,
  createUnsupportedError,
  MissingFilesError,
} from '../errors';
import { parseDate, parseDateInName } from '../headers/dates';
import { READER_LIMITS } from '../limits';
import { readPixels, readPixels64 } from '../rasters/decode';
import type { FileSet } from '../sources/file-set';
import { getBaseName, getDirectory, joinPath } from '../sources/paths';
import { createTiePointGrid, findBandDate, SNAP_PART } from './dimap';
import { type DriverContext, isAuxiliaryName } from './driver';
import { readZnapMetadata } from './znap-metadata';

const ROW_DIMENSION = /^(y|azimuth|lines?|rows?|lat|latitude)$/i;
const COLUMN_DIMENSION = /^(x|(slant_)?range|pixels?|samples?|col(umn)?s?|lon|longitude)$/i;
const MAX_GROUP_DEPTH = 16;

const isComplex = ({ info }: RasterPlan) => SAMPLE_TYPES[info.sampleType].isComplex;

/** The arrays of a store, by their paths. */
type Store = ReadonlyMap<string, ZarrNode>;

async function listArrays(files: FileSet, root: ZarrNode, name: string): Promise<Store> {
  const arrays = new Map<string, ZarrNode>();
  const queue = [{ node: root, depth: 0 }];
  for (const { node, depth } of queue) {
    if (queue.length > READER_LIMITS.files || depth > MAX_GROUP_DEPTH) {
      const [unit, limit] =
        depth > MAX_GROUP_DEPTH
          ? ['nested groups', MAX_GROUP_DEPTH]
          : ['groups and arrays', READER_LIMITS.files];
      throw createLimitError(name, unit, { limit }, 'Copy the image to a store of its own.');
    }
    if (node.array) arrays.set(node.path, node);
    for (const member of node.array ? [] : await files.list(node.path)) {
      const child = await readNode(files, joinPath(node.path, member));
      if (child) queue.push({ node: child, depth: depth + 1 });
    }
  }
  return arrays;
}

/** Rows and columns by the names of the dimensions, or else the last two. */
function findImageAxes({ shape, dimensions }: ZarrArray): [rowAxis: number, columnAxis: number] {
  const [rowAxis, columnAxis] = [ROW_DIMENSION, COLUMN_DIMENSION].map((pattern) =>
    shape.findIndex((_, axis) => pattern.test(dimensions[axis] ?? '')),
  );
  return Math.min(rowAxis, columnAxis) >= 0
    ? [rowAxis, columnAxis]
    : [shape.length - 2, shape.length - 1];
}

/** One plan for each index along a third axis. None unless the array holds numbers in two or three dimensions. */
async function planLayers(files: FileSet, { path, array }: ZarrNode): Promise<RasterPlan[]> {
  if (!array?.sampleType || ![2, 3].includes(array.shape.length) || array.shape.includes(0))
    return [];
  const name = getBaseName(path);
  if (array.fileShape.length !== array.shape.length)
    throw createCorruptFileError(
      name,
      `its shape is ${array.shape.join(' x ')} but its chunks are ${array.fileShape.join(' x ')}`,
    );
  const [rowAxis, columnAxis] = findImageAxes(array);
  const layerCount = array.shape.length > 2 ? array.shape[3 - rowAxis - columnAxis] : 1;
  const sizes = [
    [
      'rows or columns',
      Math.max(array.shape[rowAxis], array.shape[columnAxis]),
      READER_LIMITS.imageSide,
    ],
    ['layers', layerCount, READER_LIMITS.bands],
    [
      'chunks in a layer',
      [rowAxis, columnAxis].reduce(
        (count, axis) => count * Math.ceil(array.shape[axis] / array.fileShape[axis]),
        1,
      ),
      READER_LIMITS.blocks,
    ],
  ] as const;
  for (const [unit, count, limit] of sizes) {
    if (count > limit) throw createLimitError(name, unit, { count, limit }, 'Extract a subset.');
  }
  const layout: ZarrLayout = { kind: 'zarr', path, rowAxis, columnAxis, layer: 0 };
  const plane = await openPlane(files, layout, array, array.sampleType);
  // A codec that is missing, or a copy that stopped in the last chunk, is reported on opening.
  await readPixels(plane, {
    row: plane.info.height - 1,
    column: plane.info.width - 1,
    height: 1,
    width: 1,
  });
  const noData =
    typeof array.fillValue === 'number' && array.fillValue !== 0 ? array.fillValue : undefined;
  return Array.from({ length: layerCount }, (_, layer) => ({
    info: { ...plane.info, noData },
    layout: { ...layout, layer },
  }));
}

/** The first coordinate and the step of a dimension, if its coordinates are evenly spaced. */
async function readCoordinates(files: FileSet, { path, array }: ZarrNode, length: number) {
  if (array?.shape.length !== 1 || array.shape[0] !== length || length < 2) return undefined;
  const values = await (await import('../containers/zarr/chunks')).readVector(files, path, array);
  const step = (values[length - 1] - values[0]) / (length - 1);
  const isEven = values.every(
    (value, index) => Math.abs(value - values[0] - index * step) < 0.1 * Math.abs(step),
  );
  return isEven ? { edge: values[0] - step / 2, step } : undefined;
}

const mapAttributesSchema = z.object({
  _CRS: z.object({ wkt: z.string() }).optional().catch(undefined),
  grid_mapping: z.string().default('spatial_ref').catch('spatial_ref'),
  crs_wkt: z.string().optional().catch(undefined),
});

/** From coordinate arrays, with the coordinate system of GDAL's `_CRS` or of a CF grid mapping. */
async function readMapGeolocation(
  files: FileSet,
  store: Store,
  node: ZarrNode,
  array: ZarrArray,
): Promise<Geolocation | undefined> {
  const findSibling = (name: string | null | undefined) =>
    store.get(joinPath(getDirectory(node.path), name ?? ''));
  const { _CRS: gdalCrs, grid_mapping: mapping } = mapAttributesSchema.parse(node.attributes);
  const crs =
    gdalCrs?.wkt ?? mapAttributesSchema.parse(findSibling(mapping)?.attributes ?? {}).crs_wkt;
  if (crs === undefined) return undefined;
  const [y, x] = await Promise.all(
    findImageAxes(array).map(async (axis) => {
      const coordinates = findSibling(array.dimensions[axis]);
      return coordinates && readCoordinates(files, coordinates, array.shape[axis]);
    }),
  );
  return x && y && createAffineGeolocation(crs, [x.edge, x.step, 0, y.edge, 0, y.step]);
}

async function readTiePoints(
  files: FileSet,
  store: Store,
  root: string,
): Promise<Geolocation | undefined> {
  const nodes = ['latitude', 'longitude'].map((name) => store.get(joinPath(root, name)));
  const [latitude, longitude] = await Promise.all(
    nodes.map(async (node) => node && (await planLayers(files, node)).at(0)),
  );
  if (!latitude || !longitude) return undefined;
  const [latitudes, longitudes] = await Promise.all(
    [latitude, longitude].map(async (plan) => readPixels64(await openDataset(files, plan))),
  );
  return createTiePointGrid(latitudes, longitudes, latitude.info.width, (axis) =>
    ['offset', 'subsampling'].map((key) => Number(nodes[0]?.attributes[`${key}_${axis}`])),
  );
}

/** SNAP's bands, with `i_NAME` and `q_NAME` joined as `NAME`. Tie-point grids are left out. */
async function listZnapImages(
  files: FileSet,
  store: Store,
  root: ZarrNode,
): Promise<Map<string, RasterPlan>> {
  const { shared, times } = await readZnapMetadata(files, root.path);
  const startTime = parseDate(String(root.attributes.time_coverage_start));
  const tiePoints = await readTiePoints(files, store, root.path);
  const images = new Map<string, RasterPlan>();
  for (const node of store.values()) {
    const bandName = getBaseName(node.path);
    let plan =
      'subsampling_x' in node.attributes ? undefined : (await planLayers(files, node)).at(0);
    if (!plan) continue;
    const isPart = SNAP_PART.test(bandName) && COMPLEX_TYPES[plan.info.sampleType];
    if (isPart) {
      const isReal = /^i/i.test(bandName);
      const otherName = bandName.replace(SNAP_PART, isReal ? 'q' : 'i');
      const other = store.get(joinPath(root.path, otherName));
      if (!other) throw new MissingFilesError(bandName, [otherName]);
      if (!isReal) continue;
      const imaginary = (await planLayers(files, other)).at(0);
      plan = imaginary && planIqImage(plan, imaginary);
      if (!plan)
        throw createCorruptFileError(
          bandName,
          `its size or type differs from that of ${otherName}`,
        );
    }
    const info: RasterInfo = {
      ...plan.info,
      ...shared,
      format: 'ZNAP',
      geolocation: tiePoints,
      date: findBandDate(bandName, startTime ? [...times, startTime] : times),
    };
    images.set(isPart ? bandName.slice(2) || 'i+q' : bandName, { ...plan, info });
  }
  return images;
}

async function listZarrImages(
  files: FileSet,
  store: Store,
  root: ZarrNode,
): Promise<Map<string, RasterPlan>> {
  const images = new Map<string, RasterPlan>();
  for (const node of store.values()) {
    const layers = await planLayers(files, node);
    if (!node.array || layers.length === 0) continue;
    const arrayName = node.path.slice(root.path.length).replace(/^\//, '');
    const geolocation = await readMapGeolocation(files, store, node, node.array);
    const date =
      parseDateInName(arrayName) ??
      parseDate(String({ ...root.attributes, ...node.attributes }.time_coverage_start));
    for (const [layer, { info, layout }] of layers.entries()) {
      const name = layers.length > 1 ? joinPath(arrayName, String(layer + 1)) : arrayName;
      const band = name ? { index: images.size, count: store.size, name } : undefined;
      // The layers of a stack have different dates, so the store's date is not theirs.
      images.set(name, {
        info: { ...info, geolocation, band, date: layers.length > 1 ? undefined : date },
        layout,
      });
    }
  }
  return images;
}

/** `metadataPath` is the metadata file of the store's root. */
export async function readZarr(
  { files }: DriverContext,
  metadataPath: string,
): Promise<DatasetDescriptor[]> {
  const path = getDirectory(metadataPath);
  const storeName = getBaseName(path) || 'The Zarr store';
  const root = (await readNode(files, path)) ?? { path, attributes: {} };
  const store = await listArrays(files, root, storeName);
  const images = await ('znap_format' in root.attributes ? listZnapImages : listZarrImages)(
    files,
    store,
    root,
  );
  if (images.size === 0)
    throw createUnsupportedError(
      storeName,
      'has no array of numbers in two or three dimensions',
      'Open the store that holds the image.',
    );
  const paths = path === '' ? await files.list(path) : [path];
  // Real bands beside a complex image are derived from it, or describe its geometry.
  const hasComplexImage = [...images.values()].some(isComplex);
  return [...images].map(([dataset, { info, layout }]) =>
    createDescriptor({
      path,
      dataset: dataset || undefined,
      paths,
      role:
        !isComplex({ info, layout }) && (hasComplexImage || isAuxiliaryName(getBaseName(dataset)))
          ? 'auxiliary'
          : 'image',
      info: { ...info, name: `${storeName} ${dataset}`.trim() },
      layout,
    }),
  );
}
