// Imports the outputs of `driftscope run`, ISCE and other programs as runs.
import type { OpenedResults } from '../../../io/results/isce-results';
import type { PathedFile } from '../../../io/sources/blob-files';
import {
  createDetachedAcquisition,
  isSameImage,
  mapSlots,
  resolveInfo,
} from '../../../model/acquisition';
import {
  addMissing,
  EMPTY_PAIR,
  EMPTY_PROJECT,
  findAcquisition,
  getPairId,
  mergePostprocess,
} from '../../../model/project';
import type { Run } from '../../../model/run';
import type { AppStore } from '../../store/app-store';
import {
  editProject,
  selectAcquisition,
  selectPair,
  selectParams,
  selectProject,
  selectTerrainSource,
  updateProject,
} from '../../store/project';
import { canShowRun, selectGroundUnit, showRun } from './runs';

/** The run joins the selected acquisitions that it names, and gets detached ones otherwise. */
async function addImportedRun(
  app: AppStore,
  { name, record, notes, postprocess, isConverted }: OpenedResults,
) {
  const { reference, secondary, params, ...field } = record;
  const images = mapSlots((slot) => {
    const selected = selectAcquisition(app, slot);
    if (selected && isSameImage(selected, record[slot])) return selected;
    const detached = createDetachedAcquisition(record[slot]);
    return findAcquisition(selectProject(app), detached.id) ?? detached;
  });
  const acquisitionIds = mapSlots((slot) => images[slot].id);
  const pairId = getPairId(acquisitionIds);
  await app.storage.loadPair(pairId);
  const run: Run = {
    acquisitionIds,
    field,
    config: { params },
    status: 'done',
    isImported: true,
    id: crypto.randomUUID(),
    name: notes.length > 0 && !isConverted ? `${name} (settings assumed)` : name,
    noData: mapSlots((slot) => record[slot].noData),
    createdAt: Date.now(),
  };
  // The pixels of a map's placeholder images mean nothing, so it opens in ground units, as stored.
  const unit = isConverted && selectGroundUnit(record);
  const units = unit ? ({ unit, zero: 'motion' } as const) : EMPTY_PAIR.units;
  updateProject(app, (project) =>
    addMissing(project, {
      ...EMPTY_PROJECT,
      acquisitions: new Map(Object.values(images).map((image) => [image.id, image])),
      pairs: new Map([[pairId, { ...EMPTY_PAIR, acquisitionIds, units }]]),
      runs: [run],
    }),
  );
  const isShown = canShowRun(app, run);
  if (isShown) showRun(app, run);
  if (postprocess) {
    const options = isShown ? {} : { pairId };
    const merged = mergePostprocess(selectPair(app, options.pairId).postprocess, postprocess);
    editProject(app, { postprocess: merged }, options);
  }
  if (isShown && notes.length === 0) return;
  const mismatch = `They were measured on ${reference.name} and ${secondary.name}, not on the open images.`;
  app.notify({
    level: isConverted && isShown ? 'info' : 'warning',
    title: `Opened ${name}`,
    message: [...notes, ...(isShown ? [] : [mismatch])].join(' '),
    action: isShown
      ? undefined
      : { label: 'Close the images and show them', run: () => showRun(app, run) },
  });
}

export async function importResults(app: AppStore, given: readonly PathedFile[]): Promise<void> {
  const infos = mapSlots((slot) => {
    const acquisition = selectAcquisition(app, slot);
    return acquisition?.contentId ? resolveInfo(acquisition) : undefined;
  });
  const input = {
    given,
    context: { params: selectParams(app), ...infos },
    terrain: selectTerrainSource(app),
  };
  const opened: OpenedResults[] = [];
  try {
    await app.workers.callAnalysis('readResults', input, { onUpdate: (each) => opened.push(each) });
  } finally {
    // Results that were read before a failure are kept.
    for (const each of opened) await addImportedRun(app, each);
  }
}

/** Whether dropped files are outputs, not images: ISCE writes an SNR raster beside its offsets. */
export function areResultFiles(given: readonly PathedFile[]): boolean {
  const isOutput = ({ path }: PathedFile) => /\.bi[pl](\.xml|\.vrt|\.hdr)?$|\.json$/i.test(path);
  if (given.length > 0 && given.every(({ path }) => /_[RG]OFF_[^/]*\.h5$/.test(path))) return true;
  return given.every(isOutput) && given.some(({ path }) => /_snr\.bi[pl]$/i.test(path));
}
