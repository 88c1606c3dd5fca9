// The DEM and the orbit files of the selected pair: recognising, opening and loading them.
import { getErrorMessage } from '../../../core/errors';
import { describeRequiredTiles } from '../../../geometry/footprint';
import type { Shapes } from '../../../io/masks/locate-shapes';
import type { PathedFile } from '../../../io/sources/blob-files';
import { getBaseName } from '../../../io/sources/paths';
import { hasDemName, isOrbitFileName } from '../../../io/terrain/file-names';
import { setAcquisition } from '../../../model/project';
import { IMAGE_ROLES } from '../../../model/raster';
import type { Terrain, TerrainChoice } from '../../../model/terrain';
import type { AppStore } from '../../store/app-store';
import {
  editProject,
  selectAcquisition,
  selectOpenImage,
  selectPair,
  selectProject,
  selectReferenceInfo,
  selectStack,
  selectTerrainSource,
  updatePair,
  updateProject,
  type EditOptions,
} from '../../store/project';
import { defineQuery, selectResult } from '../../store/query';
import { isAmong } from '../../workers/image-source';
import { createSourceTerrain } from '../../workers/terrain-source';
import { selectGridPairId } from '../stack/stack';

/** Keeps `files` open for any pair whose `TerrainChoice` names them. */
export function addTerrainFiles(app: AppStore, files: readonly PathedFile[]): void {
  const all = [...app.tasks.getState().terrainFiles, ...files];
  app.tasks.setState({ terrainFiles: [...new Map(all.map((file) => [file.path, file])).values()] });
}

export function setTerrain(app: AppStore, terrain?: TerrainChoice, options?: EditOptions): void {
  editProject(app, { terrain }, options);
}

/** Makes `files` the DEM of the selected pair. The files of its stored DEM only reopen that. */
export function setDemFiles(app: AppStore, files: readonly PathedFile[]): void {
  addTerrainFiles(app, files);
  const { terrain } = selectPair(app);
  const names = [...new Set(files.map(({ path }) => getBaseName(path)))];
  const stored = terrain && 'files' in terrain ? terrain.files.map(getBaseName) : [];
  if (!names.every((name) => stored.includes(name))) setTerrain(app, { files: names });
}

/** Products hold no DEM, and discovering them twice would delay the first picture. */
const PRODUCT_PATH = /\.(SAFE|zip|h5)(\/|$)/i;

/** Splits the DEM and the orbit files from the other files of a drop. Orbit files and the pair's prior are opened. */
export async function splitTerrainFiles<File extends PathedFile>(
  app: AppStore,
  given: readonly File[],
) {
  const orbitFiles = given.filter(({ path }) => isOrbitFileName(path));
  if (orbitFiles.length > 0)
    app.tasks.setState({ orbitFiles: [...app.tasks.getState().orbitFiles, ...orbitFiles] });
  const { terrain, prior = [] } = selectPair(app);
  const isPrior = ({ path }: File) => prior.map(getBaseName).includes(getBaseName(path));
  if (given.some(isPrior)) addTerrainFiles(app, given.filter(isPrior));
  const files = given.filter((file) => !isOrbitFileName(file.path) && !isPrior(file));
  const candidates = files.filter(({ path }) => !PRODUCT_PATH.test(path));
  const stored = terrain && 'files' in terrain ? terrain.files.map(getBaseName) : [];
  const paths = candidates.some(({ path }) => hasDemName(path))
    ? await app.workers.callReader('findDemPaths', candidates, { priority: 'preview' })
    : [];
  const dem = files.filter(
    (file) => isAmong(paths, file) || stored.includes(getBaseName(file.path)),
  );
  return { dem, others: files.filter((file) => !dem.includes(file)) };
}

/** Its output has no `terrain` while the datum of the DEM must be asked for. */
export const terrainQuery = defineQuery({
  selectInput: selectTerrainSource,
  async run(app, source, signal) {
    const dem = await app.workers.callAnalysis('readTerrain', source, { signal });
    return {
      terrain: dem && (await createSourceTerrain(source, dem)),
      datum: dem?.tiles[0]?.datum,
    };
  },
});

export const selectTerrain = (app: AppStore) => selectResult(app, terrainQuery)?.output?.terrain;

/** The terrain on which the pixels of a shape were computed. Renaming a shape keeps its key. */
const terrainByGeometry = new WeakMap<object, Terrain>();

/** The keys in `terrainByGeometry` of the shapes that have map coordinates. */
function listGeometries({ points = [], mask = [], regions = [] }: Shapes): object[] {
  return [...points, ...mask, ...regions]
    .filter(({ source }) => source)
    .map((shape) => ('centre' in shape ? shape.centre : (shape.pixels ?? shape.rings)));
}

/** Keeps the shapes that have map coordinates on the pair's terrain, however they got into the pair. */
export const relocateShapesQuery = defineQuery({
  errorTitle: 'Could not move the points, polygons and masks onto the terrain',
  selectInput(app) {
    const { points, mask, postprocess } = selectPair(app);
    // The shapes of a stack are in the pixels of its grid.
    const isOwnGrid = !selectStack(app) || selectGridPairId(app);
    const terrain = isOwnGrid && selectReferenceInfo(app)?.radar && selectTerrain(app);
    return terrain ? { terrain, points, mask, regions: postprocess.regions } : undefined;
  },
  async run(app, { terrain, ...shapes }, signal) {
    if (listGeometries(shapes).every((key) => terrainByGeometry.get(key) === terrain)) return;
    const input = { shapes, terrain: selectTerrainSource(app)! };
    const located = await app.workers.callAnalysis('locateOnTerrain', input, { signal });
    if (signal.aborted) return;
    const isMoved = JSON.stringify(located) !== JSON.stringify(shapes);
    for (const key of listGeometries(isMoved ? located : shapes))
      terrainByGeometry.set(key, terrain);
    if (!isMoved) return;
    const { regions, ...others } = located;
    const { postprocess } = selectPair(app);
    updatePair(app, {
      ...others,
      postprocess: regions ? { ...postprocess, regions } : postprocess,
    });
  },
});

export const hillshadeQuery = defineQuery({
  errorTitle: 'Could not shade the DEM',
  selectInput(app) {
    const isShown = app.layers.getState().visible.includes('hillshade');
    return isShown && selectHasDem(app) ? selectTerrainSource(app) : undefined;
  },
  run: (app, source, signal) => app.workers.callAnalysis('shadeTerrain', source, { signal }),
});

export const selectHasDem = (app: AppStore) => Number.isFinite(selectTerrain(app)?.postingMetres);

export const requiredTilesQuery = defineQuery({
  selectInput(app) {
    const info = selectReferenceInfo(app);
    return info?.radar && { info };
  },
  run: (_app, { info }) => describeRequiredTiles(info),
});

/** Applies the session's orbit files to the open images. Its output says why one did not fit. */
export const orbitQuery = defineQuery({
  selectInput(app) {
    const { orbitFiles: files } = app.tasks.getState();
    const [reference, secondary] = IMAGE_ROLES.map((slot) => selectOpenImage(app, slot)?.handleId);
    return files.length > 0 ? { files, reference, secondary } : undefined;
  },
  async run(app, { files }) {
    const reasons: string[] = [];
    for (const slot of IMAGE_ROLES) {
      const acquisition = selectOpenImage(app, slot) && selectAcquisition(app, slot);
      if (!acquisition) continue;
      try {
        const radar = await app.workers.callReader('readOrbit', {
          files,
          info: acquisition.fileInfo,
        });
        const current = selectProject(app).acquisitions.get(acquisition.id);
        if (!current) continue;
        updateProject(app, (project) =>
          setAcquisition(project, { ...current, overrides: { ...current.overrides, radar } }),
        );
      } catch (error) {
        if (!acquisition.overrides.radar) reasons.push(getErrorMessage(error));
      }
    }
    return reasons;
  },
});
