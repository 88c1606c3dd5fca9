import { InputError } from '../../core/errors';
import type { DemData } from '../../geometry/dem';
import { applyTerrain } from '../../geometry/terrain-model';
import { createBlobFileSet, type PathedFile } from '../../io/sources/blob-files';
import type { RasterInfo } from '../../model/raster';
import type { Terrain, TerrainChoice } from '../../model/terrain';

/** All that a worker needs to read the terrain. Cloneable, and free of heights. */
export interface TerrainSource {
  /** Never used again for another choice, other files or another image. */
  readonly id: number;
  readonly choice: TerrainChoice;
  /** Empty for a constant height, and while the files of a stored choice are not open. */
  readonly files: readonly PathedFile[];
  readonly reference: RasterInfo;
}

/** Undefined if the datum of the DEM must be asked for. */
export async function readTerrainData({
  choice,
  files,
  reference,
}: TerrainSource): Promise<DemData | undefined> {
  if ('files' in choice && files.length === 0)
    throw new InputError(
      `The DEM ${choice.files[0]} is not open. Drop it again, or remove it under Terrain.`,
    );
  const { readDem, UnknownDatumError } = await import('../../io/terrain/read-dem');
  return readDem(createBlobFileSet(files), choice, reference).catch((error: unknown) => {
    if (error instanceof UnknownDatumError) return undefined;
    throw error;
  });
}

export async function createSourceTerrain(
  { reference }: TerrainSource,
  dem: DemData,
): Promise<Terrain> {
  return (await import('../../io/terrain/read-dem')).createCheckedTerrain(dem, reference);
}

let latest: { readonly id: number; readonly terrain: Promise<Terrain> } | undefined;

/** The terrain of `source`. Each worker keeps the last one that it read. */
export async function loadTerrain(source: TerrainSource | undefined): Promise<Terrain | undefined> {
  if (!source) return undefined;
  if (latest?.id === source.id) return latest.terrain;
  const terrain = readTerrainData(source).then((dem) => {
    if (dem) return createSourceTerrain(source, dem);
    throw new InputError('The vertical datum of the DEM is unknown. Choose it under Terrain.');
  });
  latest = { id: source.id, terrain };
  return terrain;
}

/** `info`, located on the terrain of `source`. */
export async function locateImage(
  info: RasterInfo,
  source: TerrainSource | undefined,
): Promise<RasterInfo> {
  return applyTerrain(info, await loadTerrain(source));
}
