// The user's overrides of the selected acquisitions' metadata.
import type { AppStore } from '../../store/app-store';
import { IMAGE_ROLES, type ImageRole } from '../../../model/raster';
import { type InfoOverrides, mapSlots, resolveInfo } from '../../../model/acquisition';
import { type MetadataOverrides, applyOverrides } from '../../../geometry/metadata-overrides';
import {
  type SavedMetadata,
  createSavedMetadata,
  resolveOverrides,
} from '../../../io/storage/stored-metadata';
import { defineQuery } from '../../store/query';
import {
  selectAcquisition,
  selectHasPair,
  selectProject,
  updateProject,
} from '../../store/project';
import { setAcquisition } from '../../../model/project';
import { withNoData } from '../../workers/image-source';

/** Stores `overrides` as they are. A key whose value is undefined hides the files' value. */
export function overrideInfo(app: AppStore, slot: ImageRole, changes: InfoOverrides): void {
  const acquisition = selectAcquisition(app, slot);
  if (!acquisition) return;
  const overrides = { ...acquisition.overrides, ...changes };
  updateProject(app, (project) => setAcquisition(project, { ...acquisition, overrides }));
}

/** Validates and applies values in the form of the CLI's flags. */
export function overrideImageMetadata(
  app: AppStore,
  slot: ImageRole,
  overrides: MetadataOverrides,
): void {
  const acquisition = selectAcquisition(app, slot);
  if (!acquisition) return;
  const before = resolveInfo(acquisition);
  const changed = Object.entries(applyOverrides(before, slot, overrides)).filter(
    ([key, value]) => !Object.is(value, Reflect.get(before, key)),
  );
  overrideInfo(app, slot, Object.fromEntries(changed));
}

function selectOpenAcquisitions(app: AppStore) {
  return selectHasPair(app) ? mapSlots((slot) => selectAcquisition(app, slot)!) : undefined;
}

/** The overrides of the open pair, for a parameters file or a command line. */
export function getSavedMetadata(app: AppStore): SavedMetadata | undefined {
  const images = selectOpenAcquisitions(app);
  return (
    images &&
    createSavedMetadata(
      mapSlots((slot) => images[slot].fileInfo),
      mapSlots((slot) => resolveInfo(images[slot])),
    )
  );
}

/** Applies the metadata of a pasted command or a parameters file to the open pair. */
export function importMetadata(app: AppStore, explicit: MetadataOverrides, saved?: SavedMetadata) {
  const images = selectOpenAcquisitions(app);
  if (!images) {
    const hasMetadata = Object.keys({ ...explicit, ...saved }).length > 0;
    const note = 'Dates, spacing, incidence and no-data were not applied: open both images first.';
    return { notes: hasMetadata ? [note] : [], revert: () => {} };
  }
  const { overrides, notes } = resolveOverrides(
    mapSlots((slot) => images[slot].fileInfo),
    explicit,
    saved,
  );
  const slots = Object.keys(overrides).length > 0 ? IMAGE_ROLES : [];
  for (const slot of slots) overrideImageMetadata(app, slot, overrides);
  const revert = () =>
    updateProject(app, (project) =>
      slots.map((slot) => images[slot]).reduce(setAcquisition, project),
    );
  return { notes, revert };
}

/** Workers cache samples and overviews by handle id, so another no-data value needs a new handle. */
export const noDataQuery = defineQuery({
  errorTitle: 'Could not apply no-data',
  selectInput(app) {
    for (const [id, image] of app.project.getState().openImages) {
      const { noData } = resolveInfo(selectProject(app).acquisitions.get(id)!);
      if (!Object.is(noData, image.noData)) return { id, image, noData };
    }
    return undefined;
  },
  async run(app, { id, image, noData }, signal) {
    const handleId = await app.workers.registerImage(withNoData(image.source, noData));
    if (signal.aborted) return app.workers.closeImage(handleId);
    app.project.setState(({ openImages }) => ({
      openImages: new Map(openImages).set(id, { ...image, handleId, noData }),
    }));
    app.workers.closeImage(image.handleId);
  },
});
