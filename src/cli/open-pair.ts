import { InputError } from '../core/errors';
import { describeIntervalAssumption } from '../geometry/time-interval';
import { UNITS } from '../geometry/units';
import type { Settings } from '../io/storage/params-file';
import type { RunFlags } from '../io/command-line/run-flags';
import { resolveOverrides } from '../io/storage/stored-metadata';
import { assertStatedLayout, openImageArgument } from './image-argument';
import type { DatasetDescriptor } from '../io/datasets/descriptor';
import {
  chooseImage,
  listMainDatasets,
  findMatchingDataset,
  filterDatasetsByName,
  orderByDate,
} from '../io/datasets/select';
import { applyOverrides } from '../geometry/metadata-overrides';
import { listJoinedDatasets } from '../io/datasets/joined-product';
import { openDataset } from '../io/datasets/open';
import { IMAGE_ROLES, type ImagePair } from '../model/raster';
import { describeRequiredTiles } from '../geometry/footprint';
import { describeOrbitGap } from '../geometry/orbit';
import { applyTerrain } from '../geometry/terrain-model';
import { parseTerrainFlags } from '../io/command-line/terrain-flags';
import { applyOrbitFiles, openPriorFiles, openTerrain } from '../node/open-terrain';
import { checkPairSampling } from '../geometry/alignment';

export interface PairPaths {
  readonly reference: string;
  readonly secondary: string;
}

export interface OpenPair {
  readonly paths: PairPaths;
  readonly images: ImagePair;
  /** Every file that the images need. */
  readonly inputs: readonly string[];
  /** Messages about the metadata in effect. */
  readonly notes: readonly string[];
}

function hasSeveralDates(datasets: readonly DatasetDescriptor[]): boolean {
  return new Set(listMainDatasets(datasets).map(({ info }) => info.date)).size > 1;
}

function selectDatasets(
  paths: PairPaths,
  references: readonly DatasetDescriptor[],
  secondaries: readonly DatasetDescriptor[],
  { dataset, referenceDataset, secondaryDataset }: RunFlags,
  hasTerrain: boolean,
): [DatasetDescriptor, DatasetDescriptor] {
  const stack = filterDatasetsByName(references, dataset);
  const isStackOfTwo =
    references[0].id === secondaries[0].id && stack.length === 2 && hasSeveralDates(stack);
  if (isStackOfTwo && !(referenceDataset ?? secondaryDataset))
    return orderByDate(stack[0], stack[1]);

  const name = referenceDataset ?? dataset;
  const reference = chooseImage(
    paths.reference,
    references,
    name,
    hasTerrain || name === undefined,
  );
  const isJoined = reference.info.radar?.joinedBursts !== undefined;
  // A burst has another number in each product, so its name cannot be carried over.
  const isRaw = reference.info.acquisition && secondaries.some(({ info }) => info.acquisition);
  const match =
    isRaw && !secondaryDataset
      ? findMatchingDataset(reference, isJoined ? listJoinedDatasets(secondaries) : secondaries)
      : undefined;
  if (
    !match &&
    isRaw &&
    !secondaryDataset &&
    reference.info.acquisition?.burst &&
    references[0].id !== secondaries[0].id
  ) {
    throw new InputError(
      `${paths.secondary} has no burst over the same ground as ${reference.label}. Choose another, or name one with --secondary-dataset.`,
    );
  }
  return [
    reference,
    match ?? chooseImage(paths.secondary, secondaries, secondaryDataset ?? dataset, isJoined),
  ];
}

/** Opens both images, with the metadata that `flags` and the parameters file give. */
export async function openPair(
  paths: PairPaths,
  flags: RunFlags,
  { metadata, units, terrain: savedTerrain, prior: savedPrior }: Partial<Settings> = {},
): Promise<OpenPair> {
  const [first, second] = await Promise.all([
    openImageArgument(paths.reference, flags),
    openImageArgument(paths.secondary, flags),
  ]);
  const choice = parseTerrainFlags(flags, savedTerrain);
  const selected = selectDatasets(
    paths,
    first.datasets,
    second.datasets,
    flags,
    choice !== undefined,
  );
  if (selected[0].id === selected[1].id && hasSeveralDates(first.datasets)) {
    throw new InputError(
      `${selected[0].label} would be both the reference and the secondary. Name each with --reference-dataset and --secondary-dataset.`,
    );
  }
  for (const { info } of selected) assertStatedLayout(info, flags);
  const fileInfo = { reference: selected[0].info, secondary: selected[1].info };
  // Before the overrides: one --spacing for both images would hide a difference.
  checkPairSampling(fileInfo.reference, fileInfo.secondary);
  const { overrides, notes } = resolveOverrides(fileInfo, flags, metadata, {
    isPairList: flags.pairs !== undefined,
  });
  const [referenceInfo, secondaryInfo] = await Promise.all(
    IMAGE_ROLES.map((role) =>
      applyOrbitFiles(applyOverrides(fileInfo[role], role, overrides), flags.orbit),
    ),
  );
  const terrain = choice && (await openTerrain(choice, referenceInfo));
  if (
    !terrain &&
    referenceInfo.acquisition &&
    referenceInfo.radar &&
    !describeOrbitGap(referenceInfo.radar, referenceInfo.height)
  )
    notes.push(`No --dem is given. ${await describeRequiredTiles(referenceInfo)}`);
  const info = { reference: applyTerrain(referenceInfo, terrain), secondary: secondaryInfo };
  const assumption = UNITS[units?.unit ?? 'px'].perMetrePerDay && describeIntervalAssumption(info);
  if (assumption) notes.push(assumption);
  const [reference, secondary] = await Promise.all([
    openDataset(first.files, { ...selected[0], info: info.reference }),
    openDataset(second.files, { ...selected[1], info: info.secondary }),
  ]);
  const priorPaths = flags.prior ?? savedPrior ?? [];
  const prior = priorPaths.length > 0 ? await openPriorFiles(priorPaths) : undefined;
  const requiredPaths = [...first.datasets, ...second.datasets].flatMap((each) => each.paths);
  return {
    paths,
    images: { reference, secondary, terrain, prior },
    inputs: [
      ...new Set([
        paths.reference,
        paths.secondary,
        ...requiredPaths,
        ...(flags.dem ?? []),
        ...priorPaths,
      ]),
    ],
    notes,
  };
}
