// A project is immutable data: any number of acquisitions, pairs and runs, and a selection. All that
// the user sets for a pair stays with that pair, so changing the pair only changes `selection`.
import type { RunConfig } from './run-config';
import { mapSlots, resolveInfo, type Acquisition } from './acquisition';
import type { CorrectionName } from './correction';
import type { GeocodeOptions } from './geocode-options';
import type { Params } from './parameter-table';
import { DEFAULT_PARAMS } from './parameters';
import type { MaskPart } from './pixel-mask';
import type { Pin } from './pin';
import { NO_POSTPROCESSING, type PostprocessOptions } from './postprocess-options';
import type { Run } from './run';
import type { RunRecord } from './run-record';
import { IMAGE_ROLES, type ImageRole, type PairInfo } from './raster';
import type { ProfileDefinition } from './profile-definition';
import type { NetworkRule } from './stack';
import type { UnitChoice } from './unit-choice';

/** Acquisition ids by slot. */
export type Selection = Readonly<Partial<Record<ImageRole, string>>>;

export interface PairSettings extends Pick<
  RunConfig,
  'gross' | 'points' | 'mask' | 'terrain' | 'prior'
> {
  readonly pins: readonly Pin[];
  /** Filters, corrections and mask polygons. */
  readonly postprocess: PostprocessOptions;
  readonly profile?: ProfileDefinition;
  readonly units: UnitChoice;
  /** The grid of geocoded exports, if the user set one. */
  readonly geocode?: GeocodeOptions;
  /** What the interferogram layers and the resampled secondary apply. */
  readonly correction?: CorrectionName;
}

export interface Pair extends PairSettings {
  /** Empty for the draft pair. */
  readonly acquisitionIds: Selection;
  readonly shownRunId?: string;
  readonly comparedRunId?: string;
}

/** The pairs of a stack: those that `rule` proposes, and the user's edits. */
export interface Network {
  readonly rule: NetworkRule;
  readonly addedPairIds: readonly string[];
  readonly droppedPairIds: readonly string[];
  readonly droppedDateIds: readonly string[];
}

/** Acquisitions that are measured together. Their results are the runs with a `gridId`. */
export interface Stack {
  readonly id: string;
  readonly acquisitionIds: readonly string[];
  readonly network: Network;
  /** The pair whose settings apply to all pairs. */
  readonly settingsPairId: string;
}

export interface Project {
  /** Shared by all pairs. */
  readonly params: Params;
  readonly acquisitions: ReadonlyMap<string, Acquisition>;
  /** By `getPairId`. */
  readonly pairs: ReadonlyMap<string, Pair>;
  /** Sorted by `createdAt`. */
  readonly runs: readonly Run[];
  readonly stacks: ReadonlyMap<string, Stack>;
  readonly selection: Selection;
}

/** The draft pair holds the settings that are made while a slot is empty. */
export const DRAFT_PAIR_ID = '';

export const EMPTY_PAIR: Pair = {
  acquisitionIds: {},
  pins: [],
  postprocess: NO_POSTPROCESSING,
  units: { unit: 'px' },
};

export const EMPTY_PROJECT: Project = {
  params: DEFAULT_PARAMS,
  acquisitions: new Map(),
  pairs: new Map(),
  runs: [],
  stacks: new Map(),
  selection: {},
};

export function getPairId({ reference, secondary }: Selection): string {
  return reference && secondary ? `${reference}\n${secondary}` : DRAFT_PAIR_ID;
}

export function setPair(project: Project, pair: Pair): Project {
  return { ...project, pairs: new Map(project.pairs).set(getPairId(pair.acquisitionIds), pair) };
}

export function setStack(project: Project, stack: Stack): Project {
  return { ...project, stacks: new Map(project.stacks).set(stack.id, stack) };
}

/** Whether both images of the pair `pairId` belong to `stack`. */
export function hasStackPair({ acquisitionIds }: Stack, pairId: string): boolean {
  return pairId.split('\n').every((id) => acquisitionIds.includes(id));
}

/** The stack that the selected pair belongs to. */
export function findSelectedStack({ stacks, selection }: Project): Stack | undefined {
  return [...stacks.values()].findLast((stack) => hasStackPair(stack, getPairId(selection)));
}

export function setAcquisition(project: Project, acquisition: Acquisition): Project {
  return {
    ...project,
    acquisitions: new Map(project.acquisitions).set(acquisition.id, acquisition),
  };
}

export function findAcquisition({ acquisitions }: Project, id: string): Acquisition | undefined {
  return acquisitions.values().find(({ aliases }) => aliases?.includes(id)) ?? acquisitions.get(id);
}

/** The parts of `top`, then those of `base` that mark other ground. */
export function mergeParts<Part extends MaskPart>(
  base: readonly Part[] = [],
  top: readonly Part[] = [],
): Part[] {
  const getKey = ({ rings, pixels }: Part) => pixels?.lengths ?? JSON.stringify(rings);
  const topKeys = new Set(top.map(getKey));
  return [...top, ...base.filter((part) => !topKeys.has(getKey(part)))];
}

/** `base` with the options of `top` applied. Polygons of both are kept, without duplicates. */
export function mergePostprocess(
  base: PostprocessOptions,
  top: PostprocessOptions,
): PostprocessOptions {
  const regions = mergeParts(base.regions, top.regions);
  return { ...base, ...top, ...(regions.length > 0 && { regions }) };
}

/** `base` with every setting that `top` defines. */
export function mergePairs(base: Pair, top: Pair): Pair {
  return {
    ...base,
    gross: top.gross ?? base.gross,
    points: top.points ?? base.points,
    terrain: top.terrain ?? base.terrain,
    prior: top.prior ?? base.prior,
    mask: top.mask ?? base.mask,
    pins: top.pins.length > 0 ? top.pins : base.pins,
    postprocess: mergePostprocess(base.postprocess, top.postprocess),
    profile: top.profile ?? base.profile,
    units: top.units.unit === 'px' ? base.units : top.units,
    geocode: top.geocode ?? base.geocode,
    correction: top.correction ?? base.correction,
    shownRunId: top.shownRunId ?? base.shownRunId,
  };
}

/** Adds the acquisitions, pairs, stacks and runs of `added` whose ids `project` lacks. */
export function addMissing(project: Project, added: Project): Project {
  const runs = new Map([...added.runs, ...project.runs].map((run) => [run.id, run]));
  return {
    ...project,
    acquisitions: new Map([...added.acquisitions, ...project.acquisitions]),
    pairs: new Map([...added.pairs, ...project.pairs]),
    stacks: new Map([...added.stacks, ...project.stacks]),
    runs: [...runs.values()].sort((a, b) => a.createdAt - b.createdAt),
  };
}

/** Moves the pairs, runs and overrides of acquisition `sourceId` to `target`, the same image. */
export function mergeAcquisition(project: Project, sourceId: string, target: Acquisition): Project {
  const source = project.acquisitions.get(sourceId);
  if (!source || sourceId === target.id) return project;
  const usesSource = (ids: Selection) => Object.values(ids).includes(sourceId);
  const remap = <Ids extends Selection>(ids: Ids): Ids => ({
    ...ids,
    ...mapSlots((slot) => (ids[slot] === sourceId ? target.id : ids[slot])),
  });
  const acquisitions = new Map(project.acquisitions).set(target.id, {
    ...target,
    aliases: [...new Set([...(target.aliases ?? []), ...(source.aliases ?? []), sourceId])],
    overrides: { ...source.overrides, ...target.overrides },
  });
  acquisitions.delete(sourceId);
  const pairs = new Map(project.pairs);
  for (const [id, pair] of project.pairs) {
    if (!usesSource(pair.acquisitionIds)) continue;
    const acquisitionIds = remap(pair.acquisitionIds);
    const existing = pairs.get(getPairId(acquisitionIds));
    pairs.delete(id);
    pairs.set(
      getPairId(acquisitionIds),
      existing ? mergePairs(existing, pair) : { ...pair, acquisitionIds },
    );
  }
  /** Maps the id of an acquisition or of a pair. */
  const remapId = (id: string) =>
    id
      .split('\n')
      .map((part) => (part === sourceId ? target.id : part))
      .join('\n');
  const runs = project.runs.map((run) =>
    usesSource(run.acquisitionIds) || run.gridId === sourceId
      ? {
          ...run,
          acquisitionIds: remap(run.acquisitionIds),
          gridId: run.gridId && remapId(run.gridId),
        }
      : run,
  );
  const stacks = new Map(project.stacks);
  for (const { id, acquisitionIds, network, settingsPairId } of project.stacks.values()) {
    if (!acquisitionIds.includes(sourceId)) continue;
    stacks.set(id, {
      id,
      acquisitionIds: [...new Set(acquisitionIds.map(remapId))],
      settingsPairId: remapId(settingsPairId),
      network: {
        rule: network.rule,
        addedPairIds: network.addedPairIds.map(remapId),
        droppedPairIds: network.droppedPairIds.map(remapId),
        droppedDateIds: network.droppedDateIds.map(remapId),
      },
    });
  }
  return { ...project, acquisitions, pairs, runs, stacks, selection: remap(project.selection) };
}

/** The selected pair, or its whole stack, with their acquisitions and runs, and nothing else. */
export function extractSelectedPair(project: Project): Project {
  const stack = findSelectedStack(project);
  const isKept = (id: string) =>
    stack ? hasStackPair(stack, id) : id === getPairId(project.selection);
  const ids = stack?.acquisitionIds ?? Object.values(project.selection);
  return {
    ...project,
    acquisitions: new Map([...project.acquisitions].filter(([id]) => ids.includes(id))),
    pairs: new Map([...project.pairs].filter(([id]) => isKept(id))),
    stacks: new Map(stack && [[stack.id, stack]]),
    runs: project.runs.filter((run) => isKept(getPairId(run.acquisitionIds))),
  };
}

const records = new WeakMap<Run['field'], { infos: PairInfo; record: RunRecord }>();

/** A run with its acquisitions' current metadata. Referentially stable until that changes. */
export function resolveRecord(acquisitions: Project['acquisitions'], run: Run): RunRecord {
  const infos = mapSlots((slot) => resolveInfo(acquisitions.get(run.acquisitionIds[slot])!));
  const cached = records.get(run.field);
  if (cached && IMAGE_ROLES.every((slot) => cached.infos[slot] === infos[slot]))
    return cached.record;
  const images = mapSlots((slot) => ({ ...infos[slot], noData: run.noData[slot] }));
  const record = {
    ...run.field,
    ...images,
    params: run.config.params,
    terrain: run.config.terrain,
  };
  records.set(run.field, { infos, record });
  return record;
}

/** Adds the overrides of each of `sources` that its acquisition in `project` does not set. */
export function addMissingOverrides(project: Project, sources: readonly Acquisition[]): Project {
  return sources.reduce((result, { id, overrides }) => {
    const known = result.acquisitions.get(id);
    return known
      ? setAcquisition(result, { ...known, overrides: { ...overrides, ...known.overrides } })
      : result;
  }, project);
}
