// `--full-geom` and `--out-geom`: ISCE's geometry rasters, sampled at the window centres.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../core/errors';
import { openDataset } from '../io/datasets/open';
import { readPixels64 } from '../io/rasters/decode';
import { sampleAtCentres, type SamplingOptions } from '../io/writers/geometry';
import { createIsceRaster, listIsceRasterNames } from '../io/writers/isce-raster';
import type { Raster, RasterInfo } from '../model/raster';
import type { WindowGrid } from '../model/window-grid';
import { openProduct, openBands } from '../node/open-raster';
import { writeOutputs } from '../node/write-outputs';
import { listFileDefects } from './run-manifest';

/** ISCE's geometry rasters, with the name and unit of each band. */
const GEOMETRY_BANDS: Readonly<Record<string, readonly (readonly [string, string])[]>> = {
  lat: [['latitude', 'degrees']],
  lon: [['longitude', 'degrees']],
  los: [
    ['incidence angle', 'degrees'],
    ['azimuth angle', 'degrees'],
  ],
  hgt: [['height', 'm']],
  z: [['height', 'm']],
  shadowMask: [['shadow mask', '']],
  waterMask: [['water mask', '']],
};

export interface GeometryRaster {
  readonly kind: string;
  readonly bands: readonly Raster[];
  readonly inputs: readonly string[];
}

export function listGeometryFileNames({ kind }: GeometryRaster): string[] {
  return listIsceRasterNames(`${kind}.rdr`);
}

/** Opens whichever of ISCE's geometry rasters `directory` holds at the reference's size. */
export async function openGeometry(
  directory: string,
  reference: RasterInfo,
): Promise<GeometryRaster[]> {
  const listKinds = (extension: string) =>
    Object.keys(GEOMETRY_BANDS).filter((kind) =>
      ['', '.vrt'].some((sidecar) => existsSync(join(directory, kind + extension + sidecar))),
    );
  // Beside `.rdr.full` files the `.rdr` ones are multilooked.
  const extension = ['.rdr.full', '.rdr'].find((candidate) => listKinds(candidate).length > 0);
  if (!extension) {
    throw new InputError(
      `${directory} (--full-geom) holds no lat, lon, los or hgt raster, as .rdr.full or .rdr. Check the path.`,
    );
  }
  return Promise.all(
    listKinds(extension).map(async (kind) => {
      const path = join(directory, kind + extension);
      const { files, datasets } = await openProduct(path);
      const { height, width } = datasets[0].info;
      if (height !== reference.height || width !== reference.width) {
        throw new InputError(
          `${path} is ${height} × ${width}, but the reference is ${reference.height} × ${reference.width}. ` +
            '--full-geom needs geometry at full resolution.',
        );
      }
      const bands = await Promise.all(datasets.map((band) => openDataset(files, band)));
      return { kind, bands, inputs: datasets.flatMap(({ paths }) => paths) };
    }),
  );
}

/**
 * ISCE fills its angles with 0 where it has none; a height or a mask of 0 is a value. MintPy needs
 * that 0: a NaN latitude crashes its geocoding, and it casts a NaN in a mask to true.
 */
function selectSamplingOptions(kind: string, { noData }: RasterInfo): SamplingOptions {
  if (kind.endsWith('Mask')) return { isCategorical: true, fillValue: 0 };
  const isAngle = GEOMETRY_BANDS[kind].some(([, unit]) => unit === 'degrees');
  return isAngle || noData === 0 ? { isAngle, noData: 0, fillValue: 0 } : {};
}

/** Writes a geometry raster's values at the window centres, in float64 if it has them. */
export async function writeGeometry(
  directory: string,
  geometry: GeometryRaster,
  grid: WindowGrid,
): Promise<void> {
  const options = selectSamplingOptions(geometry.kind, geometry.bands[0].info);
  const bands = await Promise.all(
    geometry.bands.map(async (raster, index) => {
      const [name, unit] = GEOMETRY_BANDS[geometry.kind].at(index) ?? [`band ${index + 1}`, ''];
      const values = await sampleAtCentres(raster, grid, options);
      return {
        name,
        unit,
        values: raster.info.sampleType === 'Float64' ? values : new Float32Array(values),
      };
    }),
  );
  await writeOutputs(
    directory,
    createIsceRaster(listGeometryFileNames(geometry)[0], grid.count, bands, options.noData),
  );
}

/** The first, middle and last row are enough to identify a grid and a scene. */
async function hasSameValues(stored: Raster, { kind, bands }: GeometryRaster, grid: WindowGrid) {
  const { start, skip, count } = grid;
  const round = stored.info.sampleType === 'Float64' ? Number : Math.fround;
  const options = { isAngle: kind !== 'hgt' && kind !== 'z', noData: 0 };
  for (const row of new Set([0, count.azimuth >> 1, count.azimuth - 1])) {
    const rowGrid = {
      ...grid,
      start: { ...start, azimuth: start.azimuth + row * skip.azimuth },
      count: { ...count, azimuth: 1 },
    };
    const expected = await sampleAtCentres(bands[0], rowGrid, options);
    const actual = await readPixels64(stored, { row, column: 0, height: 1, width: count.range });
    if (expected.some((value, index) => !Number.isNaN(value) && round(value) !== actual[index]))
      return false;
  }
  return true;
}

async function findMismatch(directory: string, geometry: GeometryRaster, grid: WindowGrid) {
  const [name, xmlName] = listGeometryFileNames(geometry);
  const [defect] = await listFileDefects(directory, [{ name: xmlName }]);
  if (defect) return defect;
  const [stored] = await openBands(join(directory, name));
  const { height, width } = stored.info;
  if (height !== grid.count.azimuth || width !== grid.count.range)
    return `it is ${height} × ${width}, and the grid is ${grid.count.azimuth} × ${grid.count.range}`;
  // ISCE samples at other positions, and version 0.1.0 averaged masks.
  const isFromDriftscope = readFileSync(join(directory, xmlName), 'utf8').includes('Band 1: ');
  if (!isFromDriftscope || geometry.kind.endsWith('Mask')) return undefined;
  return (await hasSameValues(stored, geometry, grid))
    ? undefined
    : 'it was sampled on another grid or from another --full-geom';
}

/** Throws unless the existing raster in `--out-geom` is complete and belongs to `grid`. */
export async function assertGeometryFinished(
  directory: string,
  geometry: GeometryRaster,
  grid: WindowGrid,
): Promise<void> {
  const mismatch = await findMismatch(directory, geometry, grid).catch((error: unknown) => {
    if (error instanceof InputError) return `it cannot be read (${error.message})`;
    throw error;
  });
  if (!mismatch) return;
  throw new InputError(
    `${join(directory, listGeometryFileNames(geometry)[0])} exists but does not match this run: ${mismatch}. ` +
      'Add --redo to overwrite it, or choose another --out-geom.',
  );
}
