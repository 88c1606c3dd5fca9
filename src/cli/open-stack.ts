// Opens the images of `driftscope stack`, and lists those that cannot take part.
import { InputError } from '../core/errors';
import { applyOverrides, replaceInfo } from '../geometry/metadata-overrides';
import { applyTerrain } from '../geometry/terrain-model';
import { parseTerrainFlags } from '../io/command-line/terrain-flags';
import type { DatasetDescriptor } from '../io/datasets/descriptor';
import { openDataset } from '../io/datasets/open';
import { chooseImage, findMatchingDataset, listMainDatasets } from '../io/datasets/select';
import { parseDateInPath } from '../io/headers/dates';
import { resolveOverrides } from '../io/storage/stored-metadata';
import type { Raster } from '../model/raster';
import { assertStatedLayout, openImageArgument } from './image-argument';
import { applyOrbitFiles, openPriorFiles, openTerrain } from '../node/open-terrain';
import { selectStackDates } from '../pipeline/stack/select-dates';
import { computeSampleDigest } from './run-manifest';
import type { RunContext } from './run-pair';

/** The bursts and swaths of one pass lie within this. */
const MAX_PASS_MILLISECONDS = 3_600_000;

interface StackImage extends Pick<Raster, 'info'> {
  readonly raster: Raster;
  readonly path: string;
  readonly inputs: readonly string[];
}

/** A directory, or a product that holds several dates, gives one group for each pass. */
function groupByPass(datasets: readonly DatasetDescriptor[]): (readonly DatasetDescriptor[])[] {
  const passes: number[] = [];
  const groups = Map.groupBy(listMainDatasets(datasets), ({ info, id }) => {
    const time = Date.parse(info.date ?? '');
    if (Number.isNaN(time)) return id;
    const pass = passes.find((each) => Math.abs(each - time) < MAX_PASS_MILLISECONDS);
    if (pass === undefined) passes.push(time);
    return pass ?? time;
  });
  return passes.length > 1 ? [...groups.values()] : [datasets];
}

export async function openStack(paths: readonly string[], { flags, settings, log }: RunContext) {
  const choice = parseTerrainFlags(flags, settings.terrain);
  const problems: string[] = [];
  const notes = new Set<string>();
  const candidates: StackImage[] = [];
  let firstBurst: DatasetDescriptor | undefined;

  async function attempt(path: string, action: () => Promise<void>): Promise<void> {
    try {
      await action();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(`${path} is left out. ${error.message}`);
    }
  }
  async function openPath(path: string): Promise<void> {
    const { files, datasets, problems: unreadable = [] } = await openImageArgument(path, flags);
    const passes = groupByPass(datasets);
    if (passes.length > 1)
      problems.push(...unreadable.map(({ message }) => `Part of ${path} is left out. ${message}`));
    for (const pass of passes)
      await attempt(passes.length > 1 ? `${pass[0].label} of ${path}` : path, async () => {
        // A burst has another number in each product, so its name cannot be carried over.
        const dataset =
          (firstBurst && findMatchingDataset(firstBurst, pass)) ??
          chooseImage(path, pass, flags.dataset, choice !== undefined || !flags.dataset);
        assertStatedLayout(dataset.info, flags);
        if (dataset.info.acquisition?.burst) firstBurst ??= dataset;
        const own = { ...dataset.info, date: dataset.info.date ?? parseDateInPath(dataset.path) };
        const { overrides, notes: messages } = resolveOverrides(
          { reference: own, secondary: own },
          flags,
          settings.metadata,
          { isPairList: true },
        );
        for (const message of messages) notes.add(message);
        const info = await applyOrbitFiles(
          applyOverrides(own, 'reference', overrides),
          flags.orbit,
        );
        const raster = await openDataset(files, { ...dataset, info });
        // Every pair needs the digest of the grid, so an image that has none must not become the grid.
        if (info.date) await computeSampleDigest(raster);
        const source = passes.length > 1 ? dataset.path : path;
        candidates.push({ info, raster, path: source, inputs: [path, ...dataset.paths] });
      });
  }
  for (const path of paths) await attempt(path, () => openPath(path));
  notes.forEach((note) => log(note));

  const { images, dates, rejected } = selectStackDates(candidates);
  problems.push(...rejected.map(({ image, reason }) => `${image.path} is left out. ${reason}`));
  problems.forEach((problem) => log(problem));
  if (images.length < 2)
    throw new InputError(
      `A stack needs images of two or more dates from one track, and has ${images.length}.`,
    );
  const terrain = choice && (await openTerrain(choice, images[0].info));
  const priorPaths = flags.prior ?? settings.prior ?? [];
  return {
    dates,
    paths: images.map(({ path }) => path),
    rasters: images.map(({ raster, info }, index) =>
      index === 0 && terrain ? replaceInfo(raster, applyTerrain(info, terrain)) : raster,
    ),
    terrain,
    prior: priorPaths.length > 0 ? await openPriorFiles(priorPaths) : undefined,
    inputs: [...candidates.flatMap(({ inputs }) => inputs), ...(flags.dem ?? []), ...priorPaths],
    problems,
  };
}

export type OpenStack = Awaited<ReturnType<typeof openStack>>;
