// The selected stack's dates and network, the edits of that network, and the runs that belong to it.
import { AXES } from '../../../core/axes';
import { getErrorMessage } from '../../../core/errors';
import { computeCoordinateShift, isRawPair } from '../../../geometry/alignment';
import { unpackField } from '../../../io/storage/stored-run';
import { hashGrossAndPoints } from '../../../io/storage/version-1';
import { resolveInfo } from '../../../model/acquisition';
import { areParamsEqual } from '../../../model/parameters';
import { areMasksEqual } from '../../../model/pixel-mask';
import {
  getPairId,
  type Network,
  type Pair,
  type Project,
  type Stack,
} from '../../../model/project';
import { IMAGE_ROLES, type RasterInfo } from '../../../model/raster';
import type { Run } from '../../../model/run';
import type { RunConfig } from '../../../model/run-config';
import { orderPairs, proposeNetwork, type StackPair } from '../../../model/stack';
import { selectStackDates } from '../../../pipeline/stack/select-dates';
import { createSelector, type AppStore } from '../../store/app-store';
import {
  editProject,
  selectPair,
  selectPairId,
  selectParams,
  selectProject,
  selectStack,
  type EditOptions,
} from '../../store/project';
import { defineQuery } from '../../store/query';

export interface StackImage {
  readonly id: string;
  readonly info: RasterInfo;
}

/** `reference` and `secondary` index `StackView.images`. */
export interface NetworkPair extends StackPair {
  readonly id: string;
  /** Neither it nor one of its dates was dropped. */
  readonly isIncluded: boolean;
}

export interface StackView {
  /** By rising date, dropped ones included. The windows lie in the pixels of the first. */
  readonly images: readonly StackImage[];
  readonly network: Network;
  /** In the order in which they are run. */
  readonly pairs: readonly NetworkPair[];
  /** Why images were left out, or no pair was proposed. */
  readonly notes: readonly string[];
}

export const formatDay = ({ info }: StackImage) => info.date!.slice(0, 10);

export function formatPairDays(images: readonly StackImage[], pair: StackPair): string {
  return `${formatDay(images[pair.reference])} → ${formatDay(images[pair.secondary])}`;
}

export function getStackPairId(images: readonly StackImage[], pair: StackPair): string {
  return getPairId({ reference: images[pair.reference].id, secondary: images[pair.secondary].id });
}

export function sortStackImages(
  ids: Stack['acquisitionIds'],
  acquisitions: Project['acquisitions'],
) {
  return selectStackDates(ids.map((id) => ({ id, info: resolveInfo(acquisitions.get(id)!) })));
}

const selectDates = createSelector(
  (app) => [selectStack(app)?.acquisitionIds, selectProject(app).acquisitions],
  (ids, acquisitions) => ids && sortStackImages(ids, acquisitions),
);

export const selectStackView = createSelector(
  (app) => [selectDates(app), selectStack(app)?.network],
  (selected, network): StackView | undefined => {
    if (!selected || !network || selected.images.length < 2) return undefined;
    const { images, dates, rejected } = selected;
    const notes = rejected.map(({ reason }) => reason);
    const indices = new Map(images.map(({ id }, index) => [id, index]));
    const kept = [...images.keys()].filter(
      (index) => !network.droppedDateIds.includes(images[index].id),
    );
    let proposed: StackPair[] = [];
    try {
      // The rule skips dropped dates, so that the network keeps its redundancy.
      proposed = proposeNetwork(
        kept.map((index) => dates[index]),
        network.rule,
      ).map(({ reference, secondary }) => ({
        reference: kept[reference],
        secondary: kept[secondary],
      }));
    } catch (error) {
      notes.push(getErrorMessage(error));
    }
    const added = network.addedPairIds.flatMap((pairId) => {
      const [reference = -1, secondary = -1] = pairId.split('\n').map((id) => indices.get(id));
      return reference < secondary && kept.includes(reference) && kept.includes(secondary)
        ? { reference, secondary }
        : [];
    });
    const droppedIds = new Set(network.droppedPairIds);
    const byId = new Map(
      [...proposed, ...added].map((pair) => [getStackPairId(images, pair), pair]),
    );
    const pairs = [...byId].map(([id, pair]) => ({ ...pair, id, isIncluded: !droppedIds.has(id) }));
    return { images, network, pairs: orderPairs(pairs), notes };
  },
);

/** Whether the headers put the pixels of `image` on those of `grid`. */
export function isOnGrid(grid: StackImage, image: StackImage): boolean {
  if (image.id === grid.id) return true;
  if (isRawPair({ reference: grid.info, secondary: image.info })) return false;
  const shift = computeCoordinateShift(grid.info, image.info);
  return AXES.every((axis) => Math.abs(shift[axis]) < 0.5);
}

/** The id of the selected pair, if its reference lies on the grid of its stack. */
export const selectGridPairId = createSelector(
  (app) => [selectStackView(app)?.images, selectProject(app).selection],
  (images, selection) => {
    const reference = images?.find(({ id }) => id === selection.reference);
    return images && reference && isOnGrid(images[0], reference) ? getPairId(selection) : undefined;
  },
);

const selectGridPairRun = createSelector(
  (app) => [selectProject(app).runs, selectGridPairId(app), selectStackView(app)?.images[0].id],
  (runs, pairId, gridId) =>
    runs.find((run) => gridId && run.gridId === gridId && getPairId(run.acquisitionIds) === pairId),
);

/** Of the runs of a stack, only the selected pair's is unpacked, and only if the map can show it. */
export const stackRunQuery = defineQuery({
  errorTitle: 'Could not show the pair',
  selectInput(app) {
    const run = selectGridPairRun(app);
    return run && { run };
  },
  getScope: ({ run }) => run.id,
  run: async (_, { run }): Promise<Run> => ({
    ...run,
    field: await unpackField({ ...run, packed: run.packed! }),
  }),
});

export function editNetwork(app: AppStore, changes: Partial<Network>, options?: EditOptions): void {
  const { id, network } = selectStack(app)!;
  editProject(app, { stack: { id, network: { ...network, ...changes } } }, options);
}

const setMember = (ids: readonly string[], id: string, isMember: boolean) => [
  ...ids.filter((other) => other !== id),
  ...(isMember ? [id] : []),
];

export function setDateIncluded(app: AppStore, id: string, isIncluded: boolean): void {
  const { droppedDateIds } = selectStack(app)!.network;
  editNetwork(app, { droppedDateIds: setMember(droppedDateIds, id, !isIncluded) });
}

/** A pair that the rule does not propose is added. */
export function setPairIncluded(app: AppStore, id: string, isIncluded: boolean): void {
  const { pairs, network } = selectStackView(app)!;
  const isListed = pairs.some((pair) => pair.id === id);
  editNetwork(app, {
    droppedPairIds: setMember(network.droppedPairIds, id, !isIncluded),
    ...(!isListed && { addedPairIds: setMember(network.addedPairIds, id, true) }),
  });
}

/** The settings that apply to every pair of the selected stack. */
export function selectStackSettings(app: AppStore): Pair {
  return selectPair(app, selectStack(app)?.settingsPairId ?? selectPairId(app));
}

/** A stack is always measured on the grid. Listed points take the series of their cells. */
export const selectStackConfig = createSelector(
  (app) => {
    const { gross, mask, terrain, prior } = selectStackSettings(app);
    return [selectParams(app), gross, mask, terrain, prior];
  },
  (params, gross, mask, terrain, prior): RunConfig => ({ params, gross, mask, terrain, prior }),
);

function areConfigsEqual(a: RunConfig, b: RunConfig): boolean {
  const [first, second] = [a, b].map((config) =>
    JSON.stringify(
      [hashGrossAndPoints(config), config.terrain, config.prior],
      (_, value: unknown) =>
        value?.constructor === Object
          ? Object.entries(value)
              .filter(([, member]) => member !== undefined)
              .sort(([key], [other]) => key.localeCompare(other))
          : value,
    ),
  );
  return first === second && areParamsEqual(a.params, b.params) && areMasksEqual(a.mask, b.mask);
}

export interface StackRuns {
  /** By pair id. All have one config. */
  readonly runs: ReadonlyMap<string, Run>;
  /** No pair has been run with the current settings, so `runs` are those of the last run. */
  readonly isStale: boolean;
}

export const selectStackRuns = createSelector(
  (app) => [selectStackView(app)?.images, selectProject(app).runs, selectStackConfig(app)],
  (images = [], allRuns, config): StackRuns => {
    const infos = new Map(images.map(({ id, info }) => [id, info]));
    const candidates = allRuns.filter(
      ({ gridId, acquisitionIds, noData }) =>
        gridId &&
        gridId === images[0]?.id &&
        IMAGE_ROLES.every((slot) => {
          const info = infos.get(acquisitionIds[slot]);
          return info && Object.is(info.noData, noData[slot]);
        }),
    );
    const listRuns = (expected: RunConfig) =>
      candidates.filter((run) => areConfigsEqual(run.config, expected));
    const current = listRuns(config);
    const isStale = current.length === 0 && candidates.length > 0;
    const runs = isStale ? listRuns(candidates.at(-1)!.config) : current;
    return { runs: new Map(runs.map((run) => [getPairId(run.acquisitionIds), run])), isStale };
  },
);
