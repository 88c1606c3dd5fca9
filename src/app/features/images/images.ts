// Opens images as acquisitions, and changes the selected pair.
import { formatSize } from '../../../core/format';
import { computeCoordinateShift } from '../../../geometry/alignment';
import type { DatasetDescriptor } from '../../../io/datasets/descriptor';
import type { FileIssue } from '../../../io/errors';
import type { PathedFile } from '../../../io/sources/blob-files';
import { isSameImage, mapSlots, resolveInfo, getOtherSlot } from '../../../model/acquisition';
import { DEFAULT_PARAMS } from '../../../model/parameters';
import {
  DRAFT_PAIR_ID,
  EMPTY_PAIR,
  findAcquisition,
  getPairId,
  mergeAcquisition,
  mergePairs,
  setAcquisition,
  setPair,
  type Pair,
  type Project,
  type Selection,
} from '../../../model/project';
import { getSize, IMAGE_ROLES, type ImageRole } from '../../../model/raster';
import { SAMPLE_NAMES, SAMPLES, type SampleName } from '../../../simulate/sample-list';
import type { AppStore, ProjectState, OpenImage } from '../../store/app-store';
import { mark } from '../../store/performance-marks';
import {
  editProject,
  selectHasPair,
  selectOpenImage,
  selectPair,
  selectPairHandle,
  selectPairId,
  selectParams,
  selectProject,
  setParams,
} from '../../store/project';
import { type ImageSource, withNoData } from '../../workers/image-source';
import { createInitialPins } from '../tuning/pins';
import { fitParams } from './fit-params';

/** An image among the user's files, open or not. */
export interface DiscoveredImage extends ImageSource {
  readonly plan: DatasetDescriptor;
  /** The index of the drop that it came with. Its siblings stay listed while it is open. */
  readonly drop?: number;
}

export type ImageChoice = Partial<Record<ImageRole, DiscoveredImage>>;

export interface OpeningState {
  readonly activity?: 'files' | SampleName;
  /** Settles when all enqueued operations have. */
  readonly queue: Promise<unknown>;
  readonly found: readonly DiscoveredImage[];
  /** Files that gave no image. A later drop may supply their sidecars. */
  readonly unusedFiles: readonly PathedFile[];
  readonly issues: readonly FileIssue[];
  /** The last drop gave a whole pair, so `issues` concern unrelated files. */
  readonly areIssuesMinor: boolean;
  /** The initial choice of the chooser, while it is open. */
  readonly proposedChoice?: ImageChoice;
  /** The file of the dialog for headerless rasters, while it is open. */
  readonly headerlessFile?: PathedFile;
  /** The images that are being opened came with a DEM, so no search for gross offsets may start. */
  readonly isTerrainPending?: boolean;
  /** The slot that the last files were given to. */
  readonly target?: ImageRole;
}

export const IDLE_OPENING: OpeningState = {
  queue: Promise.resolve(),
  found: [],
  unusedFiles: [],
  issues: [],
  areIssuesMinor: false,
};

export const selectOpening = (app: AppStore) => app.tasks.getState().opening;

export function setOpening(app: AppStore, changes: Partial<OpeningState>): void {
  app.tasks.setState({ opening: { ...selectOpening(app), ...changes } });
}

/** Serializes operations that change the selection, so that they take effect in their order. */
export function enqueueOpening(
  app: AppStore,
  operation: () => Promise<void>,
  activity: OpeningState['activity'] = 'files',
): Promise<void> {
  const done = selectOpening(app).queue.then(async () => {
    setOpening(app, { activity });
    await operation().finally(() => setOpening(app, { activity: undefined }));
  });
  setOpening(app, { queue: done.catch(() => {}) });
  return done;
}

/** The simulated scene that is open, unless its images were swapped or mixed with others. */
export function selectSampleName(app: AppStore): SampleName | undefined {
  return selectHasPair(app) ? findSampleName(selectProject(app)) : undefined;
}

function findSampleName({ acquisitions, selection }: Project): SampleName | undefined {
  const [reference, secondary] = IMAGE_ROLES.map((slot) => acquisitions.get(selection[slot] ?? ''));
  return SAMPLE_NAMES.find(
    (name) =>
      name === reference?.sample &&
      name === secondary?.sample &&
      SAMPLES[name].dates.reference === reference.fileInfo.date,
  );
}

/** The selected acquisitions whose files are open. */
export function selectOpenSelection(app: AppStore): Selection {
  return mapSlots((slot) => selectOpenImage(app, slot) && selectProject(app).selection[slot]);
}

/** A new pair takes the unit from `previous`, and positions from a pair with the same reference. */
function createPair(project: Project, previous: Pair): Pair {
  const { selection, params, acquisitions } = project;
  const sibling = [...project.pairs.values(), previous].findLast(
    ({ acquisitionIds }) => acquisitionIds.reference === selection.reference,
  );
  const { points, mask, pins, postprocess, profile } = sibling ?? EMPTY_PAIR;
  const info = resolveInfo(acquisitions.get(selection.reference!)!);
  const isSwapped = previous.acquisitionIds.secondary === selection.reference;
  return {
    acquisitionIds: selection,
    points,
    mask,
    postprocess,
    profile,
    gross: previous.gross?.kind === 'auto' ? previous.gross : undefined,
    terrain: (sibling ?? (isSwapped ? previous : undefined))?.terrain,
    pins: pins.length > 0 ? pins : createInitialPins(info, params, findSampleName(project)),
    units: { unit: previous.units.unit },
  };
}

/** Creates the selected pair if it is new, and moves the settings of the draft pair into it. */
function completeSelectedPair(project: Project, previous: Pair): Project {
  const pairId = getPairId(project.selection);
  if (pairId === DRAFT_PAIR_ID) return project;
  const pairs = new Map(project.pairs);
  const pair = pairs.get(pairId) ?? createPair(project, previous);
  const draft = pairs.get(DRAFT_PAIR_ID);
  pairs.delete(DRAFT_PAIR_ID);
  return setPair({ ...project, pairs }, draft ? mergePairs(pair, draft) : pair);
}

/** Attaches results that were imported without their images to the selected pair, if they name it. */
function attachImportedResults(project: Project): Project {
  const selected = mapSlots((slot) => project.acquisitions.get(project.selection[slot] ?? ''));
  for (const { acquisitionIds } of project.pairs.values()) {
    const isMatch = IMAGE_ROLES.every((slot) => {
      const source = project.acquisitions.get(acquisitionIds[slot] ?? '');
      const target = selected[slot];
      if (!source || !target?.contentId) return false;
      return source.id === target.id || (!source.contentId && isSameImage(target, source.fileInfo));
    });
    for (const slot of isMatch ? IMAGE_ROLES : []) {
      project = mergeAcquisition(project, acquisitionIds[slot]!, selected[slot]!);
    }
  }
  return project;
}

/**
 * Selects a pair in one update, and closes the images that it does not use. The pair must have been
 * loaded from storage.
 */
export function commitSelection(
  app: AppStore,
  selection: Selection,
  project: Project = selectProject(app),
  opened: ProjectState['openImages'] = new Map(),
): void {
  const state = app.project.getState();
  const previousPairId = selectPairId(app);
  const isNewPair = getPairId(selection) !== previousPairId;
  const wasUnopened = previousPairId !== DRAFT_PAIR_ID && !selectHasPair(app);
  const openImages = new Map([...state.openImages, ...opened]);
  const unused = [...openImages].filter(([id]) => !Object.values(selection).includes(id));
  for (const [id] of unused) openImages.delete(id);
  app.project.setState({
    project: attachImportedResults(
      completeSelectedPair({ ...project, selection }, selectPair(app)),
    ),
    openImages,
    ...(isNewPair && { tuning: {} }),
  });
  app.tasks.setState({
    lastSession: undefined,
    ...(isNewPair && wasUnopened && { unopenedPairId: previousPairId }),
  });
  for (const [, { handleId }] of unused) app.workers.closeImage(handleId);
}

export function swapImages(app: AppStore): Promise<void> {
  return enqueueOpening(app, async () => {
    const { reference, secondary } = selectOpenSelection(app);
    const selection = { reference: secondary, secondary: reference };
    await app.storage.loadPair(getPairId(selection));
    commitSelection(app, selection);
  });
}

function fitParamsToReference(app: AppStore): void {
  const pair = selectPairHandle(app);
  const size = pair && getSize(pair.reference.info);
  const fitted = size && fitParams(selectParams(app), size);
  if (!fitted) return;
  const revert = editProject(app, { params: { ...selectParams(app), ...fitted } });
  app.notify({
    level: 'info',
    title: 'Parameters fitted to a small image',
    message:
      `The window and search did not fit ${formatSize(size)} pixels. The window is now ` +
      `${formatSize(fitted.window)}, the search ${formatSize(fitted.search)} and the skip ${formatSize(fitted.skip)}.`,
    action: { label: 'Undo', run: revert },
  });
}

/** Opens all `sources` or, if it throws, none. A slot set to undefined is emptied; others stay. */
export async function openImages(
  app: AppStore,
  sources: Partial<Record<ImageRole, ImageSource>>,
  sample?: SampleName,
): Promise<void> {
  const { callReader, registerImage, closeImage } = app.workers;
  await app.storage.loadAcquisitions();
  const probed: { id: string; contentId: string; source: ImageSource }[] = [];
  const requested = { ...selectOpenSelection(app) };
  for (const slot of IMAGE_ROLES.filter((each) => each in sources)) {
    const source = sources[slot];
    requested[slot] = undefined;
    if (!source) continue;
    // An open image is not read again: it may be damaged, and next to be replaced.
    const openId = [...app.project.getState().openImages].find(
      ([, open]) => open.source === source,
    )?.[0];
    const { fingerprint, contentId } = openId
      ? { fingerprint: openId, contentId: selectProject(app).acquisitions.get(openId)!.contentId! }
      : await callReader('probe', source, { priority: 'preview' });
    const known = findAcquisition(selectProject(app), fingerprint);
    const knownId = known?.id ?? fingerprint;
    // A fingerprint only samples the content, so two dates of a sparse stack can share one.
    const otherSlot = getOtherSlot(slot);
    const otherInfo =
      probed.find((each) => each.id === knownId)?.source.plan.info ??
      (!(otherSlot in sources) && requested[otherSlot] === knownId ? known?.fileInfo : undefined);
    const { date } = source.plan.info;
    const datedId = `${knownId},${date}`;
    const isDated =
      selectProject(app).acquisitions.has(datedId) || (otherInfo && otherInfo.date !== date);
    const id = isDated ? datedId : knownId;
    probed.push({ id, contentId, source });
    requested[slot] = id;
  }
  // Files of a selected pair that is not open yet keep their slots, in any order of opening.
  const current = selectProject(app).selection;
  const isReopening =
    selectPairId(app) !== DRAFT_PAIR_ID &&
    !selectHasPair(app) &&
    probed.length > 0 &&
    probed.every(({ id }) => Object.values(current).includes(id));
  const selection = isReopening ? current : requested;
  await app.storage.loadPair(getPairId(selection));

  const before = app.project.getState().openImages;
  const opened = new Map<string, OpenImage>();
  for (const { id, source } of probed) {
    // The same pixels keep their handle, and with it their samples on the GPU.
    const existing = opened.get(id) ?? before.get(id);
    const { noData } = existing ?? {
      ...source.plan.info,
      ...selectProject(app).acquisitions.get(id)?.overrides,
    };
    const handleId = await registerImage(withNoData(source, noData), existing?.handleId);
    opened.set(id, { handleId, source, noData });
  }
  let project = selectProject(app);
  for (const { id, contentId, source } of probed) {
    const paths = source.files.map(({ path }) => path);
    const files = { id, contentId, paths, sample, fileInfo: source.plan.info };
    project = setAcquisition(project, { overrides: {}, ...project.acquisitions.get(id), ...files });
  }
  const [reference, secondary] = IMAGE_ROLES.map((slot) =>
    project.acquisitions.get(selection[slot] ?? ''),
  );
  try {
    if (reference && secondary && !isReopening)
      computeCoordinateShift(resolveInfo(reference), resolveInfo(secondary));
  } catch (error) {
    for (const [id, { handleId }] of opened) if (!before.has(id)) closeImage(handleId);
    throw error;
  }
  if (sample) setParams(app, getSampleParams(sample));
  commitSelection(app, selection, { ...project, params: selectParams(app) }, opened);
  fitParamsToReference(app);
  mark('files-opened');
}

const getSampleParams = (name: SampleName) => ({ ...DEFAULT_PARAMS, ...SAMPLES[name].params });

/** The maximum number of reader workers. */
const SAMPLE_BAND_COUNT = 8;

async function simulateSample({ workers: { callReader } }: AppStore, name: SampleName) {
  const indices = [...Array(SAMPLES[name].scene.size.azimuth).keys()];
  // Interleaved rows give every band the same cost.
  const bands = await Promise.all(
    Array.from({ length: SAMPLE_BAND_COUNT }, (_, band) => {
      const rows = indices.filter((row) => row % SAMPLE_BAND_COUNT === band);
      return callReader('tabulateSample', { name, rows });
    }),
  );
  const rows = indices.map((row) => bands[row % bands.length][Math.floor(row / bands.length)]);
  const unused = { coherence: new Float64Array(), sourceOffsets: new Float64Array() };
  const brightnessRows = rows.map(({ brightness }) => ({ ...unused, brightness }));
  const transfer = rows.flatMap((row) => Object.values({ ...row }).map(({ buffer }) => buffer));
  // The first call copies its tables, and the second then moves them.
  const [reference, secondary] = await Promise.all([
    callReader('simulateImage', { name, slot: 'reference', rows: brightnessRows }),
    callReader('simulateImage', { name, slot: 'secondary', rows }, { transfer }),
  ]);
  return { reference, secondary };
}

export function openSample(app: AppStore, name: SampleName): Promise<void> {
  // The preview itself reports a failure.
  app.workers.callEngine('warmUpPreview', getSampleParams(name)).catch(() => {});
  const open = async () => openImages(app, await simulateSample(app, name), name);
  return enqueueOpening(app, open, name);
}
