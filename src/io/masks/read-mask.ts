// Reads the ground that `--mask` and `--stable` mark: a raster, GeoJSON or a shapefile.
import { InputError } from '../../core/errors';
import { rasterizeMask, type MaskPart } from '../../model/pixel-mask';
import {
  MAX_NAME_LENGTH,
  type MaskPolygon,
  type PolygonRole,
} from '../../model/postprocess-options';
import { getSize, type RasterInfo } from '../../model/raster';
import { discoverDatasets } from '../datasets/discover';
import { openDataset } from '../datasets/open';
import { decodeText } from '../headers/text';
import type { FileSet } from '../sources/file-set';
import { getBaseName, getExtension, joinPath } from '../sources/paths';
import { parseGeoJson, type Outlines } from '../tables/geojson';
import { projectOutlines } from '../tables/polygons';
import { readRasterMask } from './raster-mask';
import { readPolygonFile, readShapefile } from './shapefile';

const VECTOR_EXTENSIONS = ['.shp', '.geojson', '.json'];

export interface RegionFile {
  readonly name: string;
  readonly regions: MaskPolygon[];
  /** Every file that was read. */
  readonly paths: readonly string[];
}

/** GeoJSON holds pixels where it names no coordinate system and cannot hold longitudes and latitudes. */
function detectCoordinates({ outlines, crs }: Outlines, { geolocation }: RasterInfo) {
  const isLonLat = () =>
    outlines.every(({ rings }) =>
      rings.every((ring) => ring.every(([x, y]) => Math.abs(x) <= 360 && Math.abs(y) <= 90)),
    );
  return crs !== undefined || (geolocation && isLonLat()) ? 'geographic' : 'pixels';
}

function selectOnly<T>(candidates: readonly T[], getName: (candidate: T) => string): T {
  if (candidates.length === 1) return candidates[0];
  const names = candidates.slice(0, 5).map(getName).join(', ');
  throw new InputError(
    `Expected one layer or band, found ${candidates.length}: ${names}. Give one of them.`,
  );
}

/** The vector files that are given, or that a given zip holds. Hidden files are resource forks. */
async function listVectorFiles(files: FileSet): Promise<string[]> {
  const paths = [...files.given];
  for (const path of paths) {
    if (!/\.zip(\/|$)/i.test(path) || (await files.getKind(path)) !== 'directory') continue;
    for (const name of await files.list(path))
      if (!name.startsWith('.')) paths.push(joinPath(path, name));
  }
  return paths.filter((path) => VECTOR_EXTENSIONS.includes(getExtension(path)));
}

/** The ground that the one layer or raster in `files` marks. Polygons may have their own `role`. */
export async function readRegions(
  files: FileSet,
  reference: RasterInfo,
  role: PolygonRole,
): Promise<RegionFile> {
  const vectorPaths = await listVectorFiles(files);
  if (vectorPaths.length > 0) {
    const path = selectOnly(vectorPaths, getBaseName);
    const name = getBaseName(files.given.length === 1 ? files.given[0] : path);
    const outlines =
      getExtension(path) === '.shp'
        ? await readShapefile(files, path)
        : parseGeoJson(name, decodeText(await readPolygonFile(files, path)));
    const coordinates = detectCoordinates(outlines, reference);
    const { regions } = await projectOutlines(name, outlines, { coordinates, role, reference });
    if (rasterizeMask(regions, getSize(reference)).fraction > 0)
      return { name, regions, paths: files.given };
    const system = coordinates === 'pixels' ? '[column, row]' : 'map coordinates';
    throw new InputError(
      `The polygons of ${name}, read as ${system}, cover no pixel of ${reference.name}. Check their coordinates.`,
    );
  }
  const { datasets, problems } = await discoverDatasets(files);
  if (datasets.length === 0) {
    const reasons = problems.map(({ message }) => message).join('\n');
    throw new InputError(
      reasons || `${getBaseName(files.given[0])} is not a raster, GeoJSON or shapefile.`,
    );
  }
  const mainDatasets = datasets.filter((dataset) => dataset.role !== 'part');
  const dataset = selectOnly(mainDatasets, ({ label }) => label);
  const { mask, source } = await readRasterMask(await openDataset(files, dataset), reference);
  const name = getBaseName(dataset.path).slice(0, MAX_NAME_LENGTH);
  if (role === 'stable' && mask.fraction === 0)
    throw new InputError(
      `${name} has no nonzero pixel on ${reference.name}, so it marks no stable ground.`,
    );
  return {
    name,
    regions: [{ name, role, rings: [], pixels: mask.encode(), ...(source && { source }) }],
    paths: dataset.paths,
  };
}

/** All that `files` mark, as one part of a mask. */
export async function readMaskFile(files: FileSet, reference: RasterInfo) {
  const { name, regions, paths } = await readRegions(files, reference, 'excluded');
  const mask = rasterizeMask(regions, getSize(reference));
  if (mask.fraction === 1) {
    throw new InputError(
      `${name} masks every pixel of ${reference.name}. Mark only the pixels to leave out: nonzero, or inside a polygon.`,
    );
  }
  const [{ source: first }] = regions;
  const outlines = regions.flatMap(({ source }) =>
    source && 'outlines' in source ? source.outlines : [],
  );
  const part: MaskPart = {
    name: name.slice(0, MAX_NAME_LENGTH),
    rings: [],
    pixels: mask.encode(),
    ...(first && { source: 'outlines' in first ? { ...first, outlines } : first }),
  };
  return { part, paths, fraction: mask.fraction };
}
