import { toPathedFile, type PathedFile } from '../../../io/sources/blob-files';
import { setFold, showTab } from '../../store/layout';
import { pickFiles } from '../../components/pick-files';
import { loadParamsFrom } from '../setup/params-file-actions';
import { app, attempt } from '../../app';
import { applyLink } from '../../persistence/url-state';
import { areResultFiles, importResults } from '../runs/import-results';
import { InputError } from '../../../core/errors';
import { resolveInfo } from '../../../model/acquisition';
import { selectAcquisition, selectReferenceInfo, selectTerrainSource } from '../../store/project';
import type { PolygonRole } from '../../../model/postprocess-options';
import { loadRegions, loadPolygons } from '../quality/mask-polygons';
import { loadMask } from '../setup/mask';
import { setDemFiles, splitTerrainFiles } from '../terrain/terrain';
import { setOpening } from './images';
import { openFiles } from './open-files';
import { openProjectFile } from '../../persistence/restore';
import type { ImageRole } from '../../../model/raster';

export interface GivenFile extends PathedFile {
  readonly file: File;
}

const PROJECT_EXTENSION = '.driftscope';
const JSON_NAME = /\.json$/i;

export async function openProject(file: File): Promise<void> {
  await applyLink(app, await openProjectFile(app, file));
}

async function isGeoJson({ path, file }: GivenFile): Promise<boolean> {
  if (!JSON_NAME.test(path)) return /\.geojson$/i.test(path);
  return /"type"\s*:\s*"(Feature|(Multi)?Polygon")/.test(await file.slice(0, 4096).text());
}

/** GeoJSON is in longitude and latitude. It is read as pixels only if the user confirms that. */
async function openPolygons(files: readonly GivenFile[]): Promise<void> {
  const acquisition = selectAcquisition(app, 'reference');
  if (!acquisition)
    throw new InputError(`Open the images before the polygons of ${files[0].path}.`);
  const reference = resolveInfo(acquisition);
  async function loadFiles(coordinates: 'geographic' | 'pixels') {
    for (const { file } of files)
      await loadPolygons(app, { file, coordinates, role: 'stable', reference });
    const message =
      'Features without a role property mark stable ground. The Quality tab lists them.';
    app.notify({ level: 'info', title: 'Polygons loaded', message });
  }
  if (reference.geolocation ?? selectTerrainSource(app)) return loadFiles('geographic');
  app.notify({
    level: 'warning',
    title: `${reference.name} has no geolocation`,
    message: `The polygons of ${files[0].path} can be loaded only if their positions are [column, row].`,
    action: {
      label: 'Load as pixels',
      run: () => attempt('Could not load the polygons', () => loadFiles('pixels')),
    },
  });
}

/** Opens a project, polygons, parameters, results or images, whichever the files are. */
export function openGivenFiles(listing: Promise<readonly GivenFile[]>, slot?: ImageRole): void {
  attempt('Could not open the files', async () => {
    const files = await listing;
    if (files.length === 0) return;
    if (files.length === 1 && files[0].path.toLowerCase().endsWith(PROJECT_EXTENSION))
      return openProject(files[0].file);
    if ((await Promise.all(files.map(isGeoJson))).every(Boolean)) return openPolygons(files);
    if (files.length === 1 && JSON_NAME.test(files[0].path)) return loadParamsFrom(files[0].file);
    if (!slot && areResultFiles(files)) return importResults(app, files);
    // That section lists the issues of the files.
    showTab('setup');
    setFold('Images', true);
    // A file that is given to a slot is an image, whatever its name.
    const { dem, others } = slot ? { dem: [], others: files } : await splitTerrainFiles(app, files);
    setOpening(app, { isTerrainPending: dem.length > 0 });
    try {
      if (others.length > 0) await openFiles(app, others, slot);
      // A processor's directory may hold the DEM of images that have no orbit to use it with.
      const reference = others.length > 0 ? selectReferenceInfo(app) : undefined;
      const isInDirectory = dem.every(({ path }) => path.includes('/'));
      const isUnused = reference && !reference.radar && (isInDirectory || !reference.geolocation);
      if (dem.length === 0 || isUnused) return;
      setFold('Terrain', true);
      setDemFiles(app, dem);
    } finally {
      setOpening(app, { isTerrainPending: false });
    }
  });
}

const addPaths = (files: File[]) => files.map(toPathedFile);

export function chooseFiles(slot?: ImageRole): void {
  openGivenFiles(pickFiles({ multiple: true }).then(addPaths), slot);
}

/** Opens the images of the selected stack again, together with the files that the user picks. */
export function chooseStackFiles(): void {
  const open = app.tasks
    .getState()
    .stackSources.values()
    .flatMap(({ files }) => files)
    .toArray();
  attempt('Could not add the dates', async () => {
    const picked = addPaths(await pickFiles({ multiple: true }));
    if (picked.length > 0) await openFiles(app, [...open, ...picked]);
  });
}

/** What a file of marked ground is used for. */
export type GroundKind = PolygonRole | 'mask';

export function openGroundFiles(listing: Promise<readonly GivenFile[]>, kind: GroundKind): void {
  if (kind === 'mask') attempt('Could not load the mask', async () => loadMask(app, await listing));
  else attempt('Could not load the regions', async () => loadRegions(app, await listing, kind));
}

export function chooseGroundFiles(kind: GroundKind): void {
  openGroundFiles(pickFiles({ multiple: true }).then(addPaths), kind);
}

export function chooseDirectory(): void {
  openGivenFiles(pickFiles({ webkitdirectory: true }).then(addPaths));
}
