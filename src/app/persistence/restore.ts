// Restores earlier work from browser storage or a project file, and writes project files.
import { decodeProject, encodeProject } from '../../io/storage/stored-project';
import { decodeRun, encodeRun } from '../../io/storage/stored-run';
import { type Acquisition } from '../../model/acquisition';
import {
  addMissing,
  DRAFT_PAIR_ID,
  EMPTY_PAIR,
  extractSelectedPair,
  findAcquisition,
  getPairId,
  mergeAcquisition,
  mergeParts,
  mergePostprocess,
  setAcquisition,
  setStack,
  type Project,
} from '../../model/project';
import { findStoredPair } from '../features/images/find-stored-pair';
import {
  commitSelection,
  enqueueOpening,
  openImages,
  selectOpening,
  selectOpenSelection,
} from '../features/images/images';
import type { AppStore } from '../store/app-store';
import {
  editProject,
  selectAcquisition,
  selectHasPair,
  selectPair,
  selectPairId,
  selectProject,
  setParams,
  updatePair,
} from '../store/project';
import { readProjectLink, type Link } from './link';
import { IMAGE_ROLES } from '../../model/raster';

export function formatPairName(
  acquisitions: readonly (Pick<Acquisition, 'fileInfo'> | undefined)[],
): string {
  return acquisitions.map((acquisition) => acquisition?.fileInfo.name).join(' and ');
}

async function selectStoredPair(app: AppStore, pairId: string): Promise<void> {
  await app.storage.loadPair(pairId);
  const { acquisitionIds } = selectPair(app, pairId);
  // A sample is generated again from the URL, which then selects it.
  const isSample = selectProject(app).acquisitions.get(acquisitionIds.reference ?? '')?.sample;
  if (acquisitionIds.reference && !isSample) commitSelection(app, acquisitionIds);
}

/** After a reload, selects the tab's pair `tabPairId` again. A new tab offers the last pair instead. */
export function restoreSession(app: AppStore, tabPairId: string | undefined): Promise<void> {
  // Enqueued at once, ahead of any write of the parameters in the URL.
  const loading = Promise.all([
    app.storage.loadAcquisitions(),
    app.storage.loadDetachedPairs(tabPairId === DRAFT_PAIR_ID),
  ]);
  return enqueueOpening(app, async () => {
    await loading;
    if (tabPairId !== undefined) return selectStoredPair(app, tabPairId);
    const {
      pairs: [pair] = [],
      acquisitions = [],
      params,
    } = (await app.storage.readLastPair()) ?? {};
    if (!pair || acquisitions.some(({ sample }) => sample)) return;
    const lastSession = {
      pairId: getPairId(pair.acquisitionIds),
      label: formatPairName(acquisitions),
      params,
    };
    if (selectPairId(app) === DRAFT_PAIR_ID) app.tasks.setState({ lastSession });
  });
}

/** Selects the pair of `TasksState.lastSession`, with the parameters that it was left with. */
export function continueLastSession(app: AppStore): Promise<void> {
  const { pairId = DRAFT_PAIR_ID, params = {} } = app.tasks.getState().lastSession ?? {};
  setParams(app, params);
  return enqueueOpening(app, () => selectStoredPair(app, pairId));
}

/** Deselects acquisitions whose files are not open. Their work stays in the project. */
export function dismissRestoredPair(app: AppStore): void {
  commitSelection(app, selectOpenSelection(app));
  app.tasks.setState({ unopenedPairId: undefined });
}

/** The acquisitions, by slot, of which the open images appear to be copies. */
export function findOriginals(app: AppStore): Acquisition[] | undefined {
  const { acquisitions, pairs } = selectProject(app);
  const { unopenedPairId = DRAFT_PAIR_ID } = app.tasks.getState();
  if (!selectHasPair(app) || unopenedPairId === selectPairId(app)) return undefined;
  const originals = IMAGE_ROLES.flatMap((slot) => {
    const original = acquisitions.get(pairs.get(unopenedPairId)?.acquisitionIds[slot] ?? '');
    return original && original.contentId === selectAcquisition(app, slot)?.contentId
      ? original
      : [];
  });
  return originals.length === IMAGE_ROLES.length ? originals : undefined;
}

/** Moves the work on `findOriginals` to the open images, which the user confirmed to be copies. */
export function confirmCopies(app: AppStore): Promise<void> {
  return enqueueOpening(app, async () => {
    const ids = findOriginals(app)?.map(({ id }) => id) ?? [];
    await app.storage.loadRelatedPairs([...ids, ...Object.values(selectProject(app).selection)]);
    let project = selectProject(app);
    for (const [index, id] of ids.entries()) {
      project = mergeAcquisition(project, id, selectAcquisition(app, IMAGE_ROLES[index])!);
    }
    commitSelection(app, project.selection, project);
  });
}

/** The selected pair, or its stack, with the finished runs. `link` holds the view and layers. */
export async function writeProjectFile(app: AppStore, link: string): Promise<Blob> {
  const project = extractSelectedPair(selectProject(app));
  const runs = project.runs.filter(({ status }) => status === 'done');
  const document = { ...encodeProject({ ...project, runs }), link };
  const arrays = await Promise.all(runs.map(async (run) => (await encodeRun(run)).arrays));
  return app.workers.callAnalysis('writeProject', { document, arrays });
}

/** Gives the acquisitions of `opened` the ids under which `project` knows them. */
function resolveAliases(opened: Project, project: Project): Project {
  for (const acquisition of opened.acquisitions.values()) {
    const { id } = findAcquisition(project, acquisition.id) ?? acquisition;
    opened = mergeAcquisition(opened, acquisition.id, { ...acquisition, id });
  }
  return opened;
}

/**
 * Adds a project file to the project and selects its pair. Nothing changes unless the whole file is
 * valid. The file's settings replace the pair's as one undo step; polygons are never removed.
 * Returns the file's view and layers.
 */
export async function openProjectFile(app: AppStore, file: File): Promise<Link> {
  const { document, arrays } = await app.workers.callAnalysis('readProjectFile', file);
  const link = readProjectLink(file.name, document.link ?? '');
  const runs = await Promise.all(
    document.runs.map((header, index) => decodeRun({ header, arrays: arrays[index] }, file.name)),
  );
  const decoded = decodeProject(document, runs);
  await enqueueOpening(app, async () => {
    await app.storage.loadAcquisitions();
    const opened = resolveAliases(decoded, selectProject(app));
    for (const pairId of opened.pairs.keys()) await app.storage.loadPair(pairId);
    let project = addMissing(selectProject(app), opened);
    for (const { id, overrides } of opened.acquisitions.values()) {
      const known = project.acquisitions.get(id)!;
      project = setAcquisition(project, {
        ...known,
        overrides: { ...known.overrides, ...overrides },
      });
    }
    for (const stack of opened.stacks.values()) project = setStack(project, stack);
    commitSelection(app, opened.selection, project);

    const current = selectPair(app);
    const saved = opened.pairs.get(getPairId(opened.selection)) ?? EMPTY_PAIR;
    const { gross, points, pins, units, geocode, profile = current.profile } = saved;
    const { regions } = mergePostprocess(current.postprocess, saved.postprocess);
    const mask = mergeParts(current.mask, saved.mask);
    const postprocess = { ...saved.postprocess, ...(regions && { regions }) };
    const run = editProject(app, {
      params: opened.params,
      gross,
      points,
      terrain: saved.terrain,
      prior: saved.prior,
      mask: mask.length > 0 ? mask : undefined,
      pins,
      units,
      geocode,
      profile,
      postprocess,
    });
    updatePair(app, { shownRunId: saved.shownRunId });
    const keptCount =
      (regions?.length ?? 0) -
      (saved.postprocess.regions?.length ?? 0) +
      mask.length -
      (saved.mask?.length ?? 0);
    if (keptCount === 0) return;
    const message = `Polygons that are not in the file were kept: ${keptCount}.`;
    app.notify({
      level: 'warning',
      title: `Opened ${file.name}`,
      message,
      action: { label: 'Undo', run },
    });
  });
  // The open products may hold the file's images as other datasets.
  await enqueueOpening(app, async () => {
    const images = !selectHasPair(app) && (await findStoredPair(app, selectOpening(app).found));
    if (images) await openImages(app, images);
  });
  return { ...link, params: decoded.params };
}
