// Finds the images among dropped or picked files, and opens them or asks the user to choose.
import { sortIntoSlots } from './sort-into-slots';
import type { AppStore } from '../../store/app-store';
import type { DatasetDescriptor } from '../../../io/datasets/descriptor';
import {
  type DiscoveredImage,
  type ImageChoice,
  enqueueOpening,
  openImages,
  selectOpening,
  setOpening,
} from './images';
import type { HeaderlessSpec } from '../../../io/datasets/headerless';
import type { PathedFile } from '../../../io/sources/blob-files';
import { mapSlots } from '../../../model/acquisition';
import { findAcquisition } from '../../../model/project';
import { isAmong } from '../../workers/image-source';
import { addJoinedDatasets } from '../../../io/datasets/joined-product';
import { listMainDatasets } from '../../../io/datasets/select';
import { listStackImages, openStack } from '../stack/open-stack';
import { findStoredPair } from './find-stored-pair';
import { overrideInfo } from './metadata';
import { mark } from '../../store/performance-marks';
import { selectAcquisition, selectOpenImage, selectProject } from '../../store/project';
import { IMAGE_ROLES, type ImageRole } from '../../../model/raster';

export const HEADERLESS_FORMAT = 'raw';

/** The real images that are open, as the chooser lists them. */
export function getOpenChoice(app: AppStore): ImageChoice {
  // The source of a real image always has a descriptor, also when it is reopened.
  return mapSlots((slot) =>
    selectAcquisition(app, slot)?.sample
      ? undefined
      : (selectOpenImage(app, slot)?.source as DiscoveredImage | undefined),
  );
}

/** Open images that are given again, or get another sidecar or their geometry, keep their slots. */
async function matchOpenImages(
  app: AppStore,
  images: readonly DiscoveredImage[],
): Promise<ImageChoice | undefined> {
  const updates: ImageChoice = {};
  for (const image of images) {
    const slots = IMAGE_ROLES.filter(
      (slot) => selectOpenImage(app, slot)?.source.plan.info.name === image.plan.info.name,
    );
    if (slots.length === 0) return undefined;
    const { fingerprint } = await app.workers.callReader('probe', image);
    const acquisition = findAcquisition(selectProject(app), fingerprint);
    const slot = slots.find((each) => selectAcquisition(app, each) === acquisition);
    if (!slot) return undefined;
    updates[slot] = image;
  }
  return updates;
}

let dropCount = 0;

/** Opens `datasets`, or the chooser if they are ambiguous. Returns whether they gave a whole pair. */
async function openCandidates(
  app: AppStore,
  datasets: readonly DatasetDescriptor[],
  pool: readonly PathedFile[],
  target?: ImageRole,
) {
  const drop = ++dropCount;
  const fresh = datasets.map((plan): DiscoveredImage => ({
    plan,
    files: pool.filter((file) => isAmong(plan.paths, file)),
    drop,
  }));
  const open = getOpenChoice(app);
  const inUse = IMAGE_ROLES.flatMap((slot) => open[slot] ?? []);
  const siblings = selectOpening(app).found.filter((each) =>
    inUse.some((used) => used.drop === each.drop),
  );
  const found = [...new Set([...siblings, ...inUse, ...fresh])];
  setOpening(app, { found });

  const main = listMainDatasets(datasets);
  if (!target && (await openStack(app, listStackImages(fresh)))) return true;
  const stored = !target && (await findStoredPair(app, fresh, await app.storage.listPairIds()));
  if (stored && !IMAGE_ROLES.every((slot) => main.includes(stored[slot].plan))) {
    await openImages(app, stored);
    return true;
  }
  const updates =
    !target &&
    (await matchOpenImages(
      app,
      fresh.filter(({ plan }) => main.includes(plan)),
    ));
  if (updates) {
    await openImages(app, updates);
    return true;
  }
  const plans = { reference: open.reference?.plan, secondary: open.secondary?.plan };
  const { slots, isCertain } = sortIntoSlots(datasets, plans, target);
  const findInSlot = (slot: ImageRole) => found.find(({ plan }) => plan === slots[slot]);
  const choice = { reference: findInSlot('reference'), secondary: findInSlot('secondary') };
  if (isCertain) await openImages(app, choice);
  else setOpening(app, { proposedChoice: choice });
  return IMAGE_ROLES.every((slot) => choice[slot]?.drop === drop);
}

/** The new files, with earlier ones that they may complete. An earlier file with the same path is dropped. */
function collectFilePool(app: AppStore, given: readonly PathedFile[]): PathedFile[] {
  const paths = new Set(given.map(({ path }) => path));
  const isOther = ({ path }: PathedFile) => !paths.has(path);
  const open = Object.values(getOpenChoice(app)).flatMap((image) =>
    image?.files.every(isOther) ? image.files : [],
  );
  const files = [...open, ...selectOpening(app).unusedFiles, ...given];
  return [...new Map(files.map((file) => [file.path, file])).values()];
}

function reportNoImage(
  app: AppStore,
  given: readonly PathedFile[],
  geometry: readonly DatasetDescriptor[],
): void {
  const subject = given.length === 1 ? `${given[0].path} is not` : 'None of these files is';
  app.notify(
    geometry.length > 0
      ? {
          level: 'info',
          title: `${geometry[0].label} is kept for the images that it belongs to`,
          message: 'Latitude and longitude rasters geolocate an image of the same size.',
        }
      : {
          level: 'warning',
          title: 'No image found',
          message: `${subject} a radar image or the sidecar of one.`,
        },
  );
}

/** The slot in which `file`, or a file with the same fingerprint, is open as a headerless image. */
async function findHeaderlessSlot(app: AppStore, file: PathedFile) {
  for (const slot of IMAGE_ROLES) {
    const { plan, files } = selectOpenImage(app, slot)?.source ?? {};
    const isSimilar = files?.[0]?.path === file.path && files[0].file.size === file.file.size;
    if (plan?.info.format !== HEADERLESS_FORMAT || !isSimilar) continue;
    const { fingerprint } = await app.workers.callReader('probe', { plan, files: [file] });
    if (findAcquisition(selectProject(app), fingerprint) === selectAcquisition(app, slot))
      return slot;
  }
  return undefined;
}

/** Finds the images among files given in any order, and opens them or asks which. */
export function openFiles(
  app: AppStore,
  given: readonly PathedFile[],
  target?: ImageRole,
): Promise<void> {
  mark('files-given');
  return enqueueOpening(app, async () => {
    const pool = collectFilePool(app, given);
    const { datasets: stored, problems: allIssues } = await app.workers.callReader(
      'discover',
      pool,
      { priority: 'preview' },
    );
    const all = addJoinedDatasets(stored);
    const isImage = ({ role }: DatasetDescriptor) => role !== 'auxiliary';
    const images = all.filter(isImage);
    const datasets = all.filter(({ paths }) => given.some((file) => isAmong(paths, file)));
    const unusedFiles: PathedFile[] = [];
    const openPaths = new Set<string | undefined>();
    for (const file of pool.filter((each) => !images.some(({ paths }) => isAmong(paths, each)))) {
      // An open headerless image needs no description, unless it is given to a slot again.
      const isOpen = !(target && given.includes(file)) && (await findHeaderlessSlot(app, file));
      if (isOpen) openPaths.add(file.path);
      else unusedFiles.push(file);
    }
    const issues = allIssues.filter(({ path }) => !openPaths.has(path));
    setOpening(app, { unusedFiles, issues, areIssuesMinor: false, target });
    if (datasets.some((candidate) => target ?? isImage(candidate))) {
      setOpening(app, { areIssuesMinor: await openCandidates(app, datasets, pool, target) });
    } else if (issues.length === 0 && !given.some(({ path }) => openPaths.has(path)))
      reportNoImage(app, given, datasets);
  });
}

/** Opens a raster that has no header, as the user describes it. */
export function openHeaderless(
  app: AppStore,
  file: PathedFile,
  spec: HeaderlessSpec,
): Promise<void> {
  return enqueueOpening(app, async () => {
    const candidate = await app.workers.callReader('describeHeaderless', { file, spec });
    const openSlot = await findHeaderlessSlot(app, file);
    const overrides = openSlot && selectAcquisition(app, openSlot)?.overrides;
    const target = selectOpening(app).target ?? openSlot;
    await openCandidates(app, [candidate], [file], target);
    // Another layout of the same file is a new acquisition, which inherits the typed metadata.
    if (target && overrides) overrideInfo(app, target, overrides);
    const { unusedFiles, issues } = selectOpening(app);
    setOpening(app, {
      unusedFiles: unusedFiles.filter(({ path }) => path !== file.path),
      issues: issues.filter(({ path }) => path !== file.path),
      headerlessFile: undefined,
      target: undefined,
    });
  });
}
