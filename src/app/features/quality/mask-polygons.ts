import { type AppStore, createSelector } from '../../store/app-store';
import type { AxisPair } from '../../../core/axes';
import {
  type MaskPolygon,
  type PolygonRole,
  parsePostprocessOptions,
} from '../../../model/postprocess-options';
import type { PolygonsRequest } from '../../../io/tables/polygons';
import type { PathedFile } from '../../../io/sources/blob-files';
import { createMaskRequest } from '../setup/mask';
import type { Shape } from '../../store/overlays';
import { selectTerrainSource } from '../../store/project';
import { createRestoreAction, selectPostprocess, setPostprocess } from './postprocessing';
import { formatCount, createNumberedName } from '../../../core/format';

export const ROLE_STYLES: Record<PolygonRole, { label: string; ground: string; colour: string }> = {
  stable: { label: 'Stable', ground: 'stable ground', colour: '#7ee08a' },
  moving: { label: 'Moving', ground: 'moving ground', colour: '#f2b155' },
  excluded: { label: 'Excluded', ground: 'ground to exclude', colour: '#ff8787' },
};

/** More labels than this would cover the map. */
const MAX_LABELS = 12;
const NO_POLYGONS: readonly MaskPolygon[] = [];

export const selectPolygons = (app: AppStore) => selectPostprocess(app).regions ?? NO_POLYGONS;

function addPolygons(app: AppStore, added: readonly MaskPolygon[], sourceName: string): void {
  setPostprocess(
    app,
    parsePostprocessOptions({ regions: [...selectPolygons(app), ...added] }, sourceName),
  );
}

export function addDrawnPolygon(app: AppStore, role: PolygonRole, ring: readonly AxisPair[]): void {
  const name = createNumberedName(ROLE_STYLES[role].label, selectPolygons(app));
  addPolygons(app, [{ name, role, rings: [[...ring]] }], 'The outline');
}

export async function loadPolygons(app: AppStore, request: PolygonsRequest): Promise<void> {
  const input = { ...request, terrain: selectTerrainSource(app) };
  const { regions, missed } = await app.workers.callAnalysis('readPolygons', input);
  addPolygons(app, regions, request.file.name);
  if (missed === 0) return;
  const message = `${formatCount(missed)} of ${formatCount(missed + regions.length)} polygons lie outside the image and were skipped.`;
  app.notify({ level: 'info', title: `Loaded ${request.file.name}`, message });
}

/** Loads a raster, GeoJSON or a shapefile, as `--stable` does. */
export async function loadRegions(
  app: AppStore,
  given: readonly PathedFile[],
  role: PolygonRole,
): Promise<void> {
  if (given.length === 0) return;
  const input = { ...createMaskRequest(app, given), role };
  const { name, regions } = await app.workers.callAnalysis('readRegionFile', input);
  addPolygons(app, regions, name);
}

export function updatePolygon(app: AppStore, index: number, changes: Partial<MaskPolygon>): void {
  const polygons = selectPolygons(app);
  const mergeKey = `polygon ${index} ${Object.keys(changes).join()}`;
  setPostprocess(
    app,
    { regions: polygons.with(index, { ...polygons[index], ...changes }) },
    { mergeKey },
  );
}

export function removePolygons(app: AppStore, shouldRemove: (index: number) => boolean): void {
  const removed = selectPolygons(app).filter((_, index) => shouldRemove(index));
  setPostprocess(app, { regions: selectPolygons(app).filter((_, index) => !shouldRemove(index)) });
  app.notify({
    level: 'info',
    title: 'Regions removed',
    message: removed.length === 1 ? removed[0].name : `${formatCount(removed.length)} regions`,
    action: { label: 'Undo', run: createRestoreAction(app, { regions: removed }) },
  });
}

/** The regions that came from rasters, by role. */
export const selectMarkedPixels = createSelector(
  (app) => [selectPolygons(app)],
  (polygons) =>
    Object.groupBy(
      polygons.filter(({ pixels }) => pixels),
      ({ role }) => role,
    ),
);

export const selectPolygonShapes = createSelector(
  (app) => [selectPolygons(app)],
  (polygons) =>
    polygons
      .filter(({ pixels }) => !pixels)
      .map(({ name, role, rings: [positions, ...holes] }): Shape => ({
        kind: 'polygon',
        positions,
        holes,
        colour: ROLE_STYLES[role].colour,
        isDashed: role !== 'stable',
        label: polygons.length <= MAX_LABELS ? name : undefined,
      })),
);
