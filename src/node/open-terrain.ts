import { createCheckedTerrain, readDem } from '../io/terrain/read-dem';
import { replaceOrbit } from '../io/terrain/orbit-files';
import type { Prior } from '../model/prior';
import type { RasterInfo } from '../model/raster';
import { type Terrain, type TerrainChoice } from '../model/terrain';
import { createDiskFileSet } from './files';

/** Reads the DEM files of `choice` under an image, or takes its constant height. */
export async function openTerrain(choice: TerrainChoice, info: RasterInfo): Promise<Terrain> {
  const files = createDiskFileSet('files' in choice ? choice.files : []);
  return createCheckedTerrain(await readDem(files, choice, info), info);
}

export async function openPriorFiles(paths: readonly string[]): Promise<Prior> {
  return (await import('../io/prior/open-prior')).openPrior(createDiskFileSet(paths));
}

/** `info` with the orbit of the Sentinel-1 `.EOF` files, or directories of them, at `paths`. */
export async function applyOrbitFiles(
  info: RasterInfo,
  paths: readonly string[] = [],
): Promise<RasterInfo> {
  if (paths.length === 0) return info;
  return { ...info, radar: await replaceOrbit(createDiskFileSet(paths), info) };
}
