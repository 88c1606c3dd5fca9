// A whole stack for the library. Its pairs pass through a temporary directory, not through memory.
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../core/errors';
import type { Engine } from '../engine/engine';
import type { RunOptions } from '../engine/request';
import { replaceInfo } from '../geometry/metadata-overrides';
import { applyTerrain } from '../geometry/terrain-model';
import { exportRun } from '../io/writers/export-run';
import type { StackRecord } from '../io/writers/stack-product';
import type { PostprocessOptions } from '../model/postprocess-options';
import { getSize, type Raster } from '../model/raster';
import type { RunConfig } from '../model/run-config';
import { listFinishedDates, proposeNetwork, type NetworkRule } from '../model/stack';
import type { ReferenceOffsetName } from '../model/unit-choice';
import { planGrid, windowCount } from '../model/window-grid';
import { findStackGround, runStackPair } from '../pipeline/stack/run-stack-pair';
import { selectStackDates } from '../pipeline/stack/select-dates';
import { checkStackInput, invertStack } from '../postprocess/stack/invert-stack';
import { openPriorFiles, openTerrain } from './open-terrain';
import { openStoredPairs } from './stack-files';
import { writeOutputs } from './write-outputs';

export interface StackOptions extends Pick<RunOptions, 'signal' | 'onProgress'> {
  readonly network?: NetworkRule;
  readonly steps?: PostprocessOptions;
  readonly zero?: ReferenceOffsetName;
}

export interface StackRun extends StackRecord {
  readonly zero?: ReferenceOffsetName;
  /** Why each image or pair that was left out was. */
  readonly problems: readonly string[];
}

export async function correlateStack(
  engine: Engine,
  rasters: readonly Raster[],
  config: RunConfig,
  { network, steps, zero, signal, onProgress }: StackOptions,
): Promise<StackRun> {
  const { images, dates, rejected } = selectStackDates(rasters);
  const problems = rejected.map(({ reason }) => reason);
  const proposed = proposeNetwork(dates, network);
  if (proposed.length === 0)
    throw new InputError(
      [`The network of ${dates.length} dates has no pair.`, ...problems].join(' '),
    );
  const terrain = config.terrain && (await openTerrain(config.terrain, images[0].info));
  const prior = config.prior && (await openPriorFiles(config.prior));
  if (terrain) images[0] = replaceInfo(images[0], applyTerrain(images[0].info, terrain));
  const [grid, { params }] = [images[0], config];
  const layout = planGrid(params, getSize(grid.info));
  const input = { dates, layout, regions: steps?.regions, zero };
  checkStackInput(input);

  await using temporary = await mkdtempDisposable(join(tmpdir(), 'driftscope-stack-'));
  const finishedDates = listFinishedDates(proposed);
  const pairs = [];
  for (const [index, pair] of proposed.entries()) {
    const [reference, secondary] = [images[pair.reference], images[pair.secondary]];
    try {
      const run = await runStackPair(
        engine,
        { grid, reference, secondary, terrain, prior },
        config,
        {
          signal,
          onProgress: ({ done, total }) =>
            onProgress?.({
              done: index * total + done,
              total: proposed.length * windowCount(layout),
            }),
        },
      );
      await writeOutputs(
        temporary.path,
        await exportRun(run, 'isce', `${pairs.length}`, { steps }),
      );
      pairs.push(pair);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(error.message);
    }
    for (const date of finishedDates[index]) engine.forget(images[date]);
  }
  if (pairs.length === 0) throw new InputError([...new Set(problems)].join(' '));
  const stems = pairs.map((_, index) => join(temporary.path, `${index}`));
  const stored = openStoredPairs(stems, params.mergeGross);
  const result = await invertStack({ ...input, ...stored, pairs }, signal);
  const ground = await findStackGround({ grid, terrain }, layout, signal);
  return {
    grid: grid.info,
    params,
    layout,
    ground,
    result,
    zero,
    problems: [...new Set(problems)],
  };
}
