// Opens three or more dates as a stack, and selects its pairs.
import { getErrorMessage, InputError } from '../../../core/errors';
import { isRawPair } from '../../../geometry/alignment';
import { validateUnit } from '../../../geometry/units';
import { listMainDatasets } from '../../../io/datasets/select';
import {
  findAcquisition,
  getPairId,
  mergeAcquisition,
  mergePairs,
  setAcquisition,
  setPair,
  setStack,
  type Project,
  type Stack,
} from '../../../model/project';
import { DEFAULT_NETWORK, type StackPair } from '../../../model/stack';
import type { AppStore } from '../../store/app-store';
import { showTab } from '../../store/layout';
import {
  selectPair,
  selectPairId,
  selectProject,
  selectStack,
  updateProject,
} from '../../store/project';
import {
  commitSelection,
  enqueueOpening,
  openImages,
  selectOpening,
  type DiscoveredImage,
} from '../images/images';
import { findCounterpart } from '../images/sort-into-slots';
import {
  formatDay,
  isOnGrid,
  selectGridPairId,
  selectStackSettings,
  selectStackView,
  sortStackImages,
} from './stack';

export const MIN_STACK_DATES = 3;

const getDay = ({ plan }: DiscoveredImage) => plan.info.date?.slice(0, 10);

/** The main images among `found`, or none if a product holds several, of which the user must choose. */
export function listStackImages(found: readonly DiscoveredImage[]): DiscoveredImage[] {
  const plans = listMainDatasets(found.map(({ plan }) => plan));
  const images = found.filter(({ plan }) => plans.includes(plan));
  const parts = images.filter(({ plan }) => plan.dataset !== undefined || plan.info.acquisition);
  const isAmbiguous = Map.groupBy(parts, getDay)
    .values()
    .some(([first, ...others]) => others.some(({ plan }) => !findCounterpart(first.plan, [plan])));
  return isAmbiguous ? [] : images;
}

/** `chosen`, with the same swath, polarisation and burst of every other date: of its own drop, if that is a stack. */
export function listCounterparts(
  chosen: DiscoveredImage,
  found: readonly DiscoveredImage[],
): DiscoveredImage[] {
  const own = Map.groupBy(
    found.filter(({ drop }) => drop === chosen.drop),
    getDay,
  );
  return [...(own.size >= MIN_STACK_DATES ? own : Map.groupBy(found, getDay))].flatMap(
    ([day, images]) => {
      if (day === getDay(chosen)) return chosen;
      const match = findCounterpart(
        chosen.plan,
        images.map(({ plan }) => plan),
      );
      return images.find(({ plan }) => plan === match) ?? [];
    },
  );
}

/** The acquisitions of the `images` that can be read, and the errors of the others. */
async function probeImages(app: AppStore, images: readonly DiscoveredImage[]) {
  const probes = await Promise.allSettled(
    images.map((image) => app.workers.callReader('probe', image)),
  );
  let project = selectProject(app);
  const sources = new Map<string, DiscoveredImage>();
  const errors: string[] = [];
  for (const [index, probe] of probes.entries()) {
    const { plan, files } = images[index];
    if (probe.status === 'rejected') {
      errors.push(`${plan.info.name} cannot be read: ${getErrorMessage(probe.reason)}`);
      continue;
    }
    const { fingerprint, contentId } = probe.value;
    // A fingerprint only samples the content, so two dates can share one.
    const known = findAcquisition(project, fingerprint);
    const isOtherDate = known && known.fileInfo.date !== plan.info.date;
    const id = isOtherDate ? `${known.id},${plan.info.date}` : (known?.id ?? fingerprint);
    if (sources.has(id)) errors.push(`${plan.path} is a copy of ${sources.get(id)!.plan.path}.`);
    const paths = files.map(({ path }) => path);
    const stored = project.acquisitions.get(id);
    project = setAcquisition(project, {
      overrides: {},
      ...stored,
      id,
      contentId,
      paths,
      fileInfo: plan.info,
    });
    sources.set(id, images[index]);
  }
  return { acquisitions: project.acquisitions, sources, errors };
}

function deleteStack(project: Project, id: string): Project {
  return { ...project, stacks: new Map([...project.stacks].filter(([other]) => other !== id)) };
}

/** Offers the work on `previous` to the new `stack`, if their files differ only in modification time. */
function offerEarlierWork(app: AppStore, previous: Stack | undefined, stack: Stack): void {
  if (!previous || previous.id === stack.id) return;
  const listAcquisitions = ({ acquisitionIds }: Stack) =>
    acquisitionIds.map((id) => selectProject(app).acquisitions.get(id)!);
  const copies = listAcquisitions(previous).flatMap(({ id, contentId, fileInfo }) => {
    const copy = listAcquisitions(stack).find(
      (other) => other.contentId === contentId && other.fileInfo.date === fileInfo.date,
    );
    return copy ? { id, copy } : [];
  });
  if (copies.length < MIN_STACK_DATES) return;
  const merge = async () => {
    const project = copies.reduce(
      (merged, { id, copy }) => mergeAcquisition(merged, id, copy),
      deleteStack(selectProject(app), stack.id),
    );
    commitSelection(app, project.selection, project);
  };
  app.notify({
    level: 'warning',
    title: 'These files look like those of the earlier stack',
    message:
      'They were modified at another time. If they are copies, its network and runs can be used here.',
    action: {
      label: 'They are copies',
      run: () => app.attempt('Could not use the earlier stack', () => enqueueOpening(app, merge)),
    },
  });
}

/**
 * Opens `images` as a stack, unless they give fewer than `MIN_STACK_DATES` dates. Returns whether it
 * did. A stack that holds two of them is continued, with its network and its runs.
 */
export async function openStack(
  app: AppStore,
  images: readonly DiscoveredImage[],
): Promise<boolean> {
  if (new Set(images.map(getDay).filter(Boolean)).size < MIN_STACK_DATES) return false;
  await app.storage.loadAcquisitions();
  const { acquisitions, sources, errors } = await probeImages(app, images);
  const acquisitionIds = [...sources.keys()];
  const dates = sortStackImages(acquisitionIds, acquisitions).images;
  if (dates.length < MIN_STACK_DATES) return false;
  const previous = selectStack(app);
  updateProject(app, (project) =>
    acquisitionIds.map((id) => acquisitions.get(id)!).reduce(setAcquisition, project),
  );
  await app.storage.loadRelatedPairs(acquisitionIds);
  const [first, second] = dates.map(({ id }) => sources.get(id)!);
  await openImages(app, { reference: first, secondary: second });

  const known = [...selectProject(app).stacks.values()].findLast(
    (other) => other.acquisitionIds.filter((id) => sources.has(id)).length >= 2,
  );
  // A date that is not among `images` stays, with its pairs, unless the grid would change or one replaces it.
  const givenDays = new Set(dates.map(formatDay));
  const earlier = known
    ? sortStackImages(known.acquisitionIds, selectProject(app).acquisitions).images
    : [];
  const keptIds =
    earlier[0]?.id === dates[0].id
      ? earlier.filter((image) => !givenDays.has(formatDay(image))).map(({ id }) => id)
      : [];
  const stack: Stack = {
    id: crypto.randomUUID(),
    network: { rule: DEFAULT_NETWORK, addedPairIds: [], droppedPairIds: [], droppedDateIds: [] },
    ...known,
    acquisitionIds: [...new Set([...acquisitionIds, ...keptIds])],
    settingsPairId: selectPairId(app),
  };
  // A new stack gathers what was set on any of its pairs. Otherwise the stack's settings are the latest.
  const gridIds = dates.filter((image) => isOnGrid(dates[0], image)).map(({ id }) => id);
  const donors = [...selectProject(app).pairs.values()].filter(
    ({ acquisitionIds: ids }) =>
      gridIds.includes(ids.reference!) && (!known || getPairId(ids) === known.settingsPairId),
  );
  const { acquisitionIds: selection, shownRunId } = selectPair(app);
  const settings = donors.length > 0 ? donors.reduce(mergePairs) : selectPair(app);
  const scene = { reference: dates[0].info, secondary: dates[1].info };
  const hasMetres = isRawPair(scene) || !validateUnit(scene, 'm/yr');
  const units =
    !known && settings.units.unit === 'px' && hasMetres
      ? { ...settings.units, unit: 'm/yr' as const }
      : settings.units;
  updateProject(app, (project) =>
    setStack(
      setPair(project, { ...settings, units, acquisitionIds: selection, shownRunId }),
      stack,
    ),
  );
  const stackErrors = [...errors, ...selectOpening(app).issues.map(({ message }) => message)];
  const keptSources = [...app.tasks.getState().stackSources].filter(([id]) => keptIds.includes(id));
  app.tasks.setState({
    stackSources: new Map([...keptSources, ...sources]),
    stackErrors,
    stackFailures: undefined,
    stackDate: undefined,
  });
  showTab('stack');
  offerEarlierWork(app, previous, stack);
  return true;
}

/** Selects a pair for tuning. It takes the stack's settings, and holds them if it lies on the stack's grid. */
export function selectStackPair(app: AppStore, pair: StackPair): Promise<void> {
  return enqueueOpening(app, async () => {
    const { images } = selectStackView(app)!;
    const [settings, stack] = [selectStackSettings(app), selectStack(app)!];
    const ids = { reference: images[pair.reference].id, secondary: images[pair.secondary].id };
    const [reference, secondary] = Object.values(ids).map((id) =>
      app.tasks.getState().stackSources.get(id),
    );
    if (reference && secondary) await openImages(app, { reference, secondary });
    else if (app.project.getState().openImages.size === 0) commitSelection(app, ids);
    else
      throw new InputError(
        `${images[reference ? pair.secondary : pair.reference].info.name} is not open. Drop the files of the stack again.`,
      );
    const own = selectPair(app);
    const { terrain, prior, units } = settings;
    updateProject(app, (project) =>
      selectGridPairId(app)
        ? setStack(
            setPair(project, {
              ...settings,
              acquisitionIds: ids,
              shownRunId: own.shownRunId,
              comparedRunId: undefined,
            }),
            { ...stack, settingsPairId: getPairId(ids) },
          )
        : setPair(project, { ...own, terrain, prior, units }),
    );
  });
}

/** Leaves the selected pair on its own. The measured pairs are used again if the stack is reopened. */
export function closeStack(app: AppStore): void {
  const stack = selectStack(app)!;
  updateProject(app, (project) => deleteStack(project, stack.id));
  const run = () => updateProject(app, (project) => setStack(project, stack));
  app.notify({ level: 'info', title: 'The stack was closed', action: { label: 'Undo', run } });
}
