// `driftscope stack`: runs the pairs of a network that are not finished, and inverts them.
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { AXES } from '../core/axes';
import { MAX_CSV_CHARACTERS } from '../core/csv';
import { getErrorMessage, InputError } from '../core/errors';
import { formatPair } from '../core/format';
import type { Engine } from '../engine/engine';
import { getDefaultBudget } from '../engine/sample-cache/memory-budget';
import { readStackFlags, type StackFlags } from '../io/command-line/stack-flags';
import { readPoints } from '../io/tables/points';
import {
  exportSeriesCsv,
  exportStack,
  selectStackGeocoding,
  SERIES_NAME,
} from '../io/writers/export-stack';
import { assertGeocodable } from '../io/writers/geocoded-raster';
import { createStackProduct } from '../io/writers/stack-product';
import { hasPostprocessing } from '../model/postprocess-options';
import { getSize } from '../model/raster';
import {
  listFinishedDates,
  proposeNetwork,
  type StackPair,
  type StackResult,
} from '../model/stack';
import { findWindowIndex, planGrid } from '../model/window-grid';
import { acquireOutputLock } from '../node/output-lock';
import { formatPairName, listSeriesFiles, openStoredPairs } from '../node/stack-files';
import { writeOutputs } from '../node/write-outputs';
import { checkStackConfig, findStackGround } from '../pipeline/stack/run-stack-pair';
import { computeStackBudget } from '../pipeline/stack/select-dates';
import { checkStackInput, invertStack } from '../postprocess/stack/invert-stack';
import { EXIT_CODES } from './exit-codes';
import { addMaskFiles } from './mask-files';
import { openStack, type OpenStack } from './open-stack';
import { needsWriting } from './output-guard';
import { readTextInput } from './read-input';
import { withRunContext, type RunCommandOptions } from './run';
import { processPair, type RunContext } from './run-pair';
import { readSettings } from './run-setup';

/** The automatic budget stays within these, since an integrated GPU shares the computer's memory. */
const MAX_BUDGET_BYTES = 8 * 2 ** 30;
const MAX_BUDGET_FRACTION = 1 / 4;
const MIN_REPORTED_MISREGISTRATION_PX = 0.05;

/** Consecutive pairs, which share their images. */
function selectTaskPairs(pairs: StackPair[], { task, taskCount = pairs.length }: StackFlags) {
  if (task === undefined) return pairs;
  if (task >= taskCount)
    throw new InputError(
      `--task must be from 0 to ${taskCount - 1}, not ${task}. The network has ${pairs.length} pairs, and --tasks sets the number of tasks.`,
    );
  const [start, end] = [task, task + 1].map((index) =>
    Math.floor((index * pairs.length) / taskCount),
  );
  return pairs.slice(start, end);
}

/** Pairs are ISCE files in pixels, so units, maps and points change none of them. */
function createPairContext(context: RunContext): RunContext {
  const { params, gross, mask, steps: { regions = [], ...others } = {} } = context.settings;
  const needsRegions = hasPostprocessing(others) || regions.some(({ role }) => role === 'excluded');
  return {
    ...context,
    format: 'isce',
    flags: { ...context.flags, mask: undefined, stable: undefined, points: undefined },
    settings: { params, gross, mask, steps: needsRegions ? context.settings.steps : undefined },
  };
}

/** Runs `pairs` in turn, and continues after a failure. */
async function processPairs(
  context: RunContext,
  { dates, paths, rasters, terrain, prior, inputs }: OpenStack,
  pairs: readonly StackPair[],
  getLocation: (pair: StackPair) => { directory: string; name: string },
) {
  const { flags, log } = context;
  let engine: Engine | undefined;
  const getEngine = async () => {
    if (engine) return engine;
    engine = await context.getEngine();
    const infos = rasters.map(({ info }) => info);
    const limit = Math.min(MAX_BUDGET_BYTES, MAX_BUDGET_FRACTION * totalmem());
    const budget = Math.max(
      getDefaultBudget(engine.adapter),
      computeStackBudget(infos, pairs, limit),
    );
    if (!flags.memoryGigabytes) engine.setMemoryBudget(budget);
    return engine;
  };
  const pairContext = { ...createPairContext(context), getEngine };
  const finishedDates = listFinishedDates(pairs);
  const counts = { done: 0, skipped: 0 };
  const finished: StackPair[] = [];
  const failures: { name: string; error: unknown }[] = [];
  for (const [index, pair] of pairs.entries()) {
    const name = formatPairName(dates, pair);
    log(`Pair ${index + 1} of ${pairs.length}: ${name}`);
    const [reference, secondary] = [rasters[pair.reference], rasters[pair.secondary]];
    const opened = {
      paths: { reference: paths[pair.reference], secondary: paths[pair.secondary] },
      images: { grid: rasters[0], reference, secondary, terrain, prior },
      inputs,
      notes: [],
    };
    try {
      counts[await processPair(pairContext, opened, getLocation(pair))]++;
      finished.push(pair);
    } catch (error) {
      log(`Failed: ${getErrorMessage(error)}`);
      failures.push({ name, error });
    }
    for (const date of finishedDates[index]) engine?.forget(rasters[date]);
  }
  log(`${counts.done} done, ${counts.skipped} skipped as finished, ${failures.length} failed.`);
  return { finished, failures };
}

function describeDates({ dates, originIndex, isRegistered }: StackResult): string[] {
  const lines = dates.map(({ date, flag, misregistration }, index) => {
    const description = flag
      ? `${flag}, so it has no value`
      : index === originIndex
        ? 'the origin of the displacements'
        : `median offset ${formatPair(misregistration, 2)} px${isRegistered ? ', subtracted' : ''}`;
    return `${date.slice(0, 10)}: ${description}.`;
  });
  const isShifted = dates.some(({ misregistration }) =>
    AXES.some((axis) => Math.abs(misregistration[axis]) > MIN_REPORTED_MISREGISTRATION_PX),
  );
  if (isShifted && !isRegistered)
    lines.push(
      'If those offsets are misregistration, --stable FILE or --zero median removes them.',
    );
  return lines;
}

async function runStack(
  given: RunContext,
  flags: StackFlags,
  paths: readonly string[],
): Promise<number> {
  const stack = await openStack(paths, given);
  const { dates, rasters, terrain } = stack;
  const [grid] = rasters;
  const context = await addMaskFiles(given, grid.info);
  const { log, settings } = context;
  const { params, steps, units } = settings;
  for (const { info } of rasters.slice(1))
    checkStackConfig(grid.info, info, settings, terrain !== undefined);
  const layout = planGrid(params, getSize(grid.info));
  const geocode = selectStackGeocoding(grid.info, terrain !== undefined, settings.geocode);
  if (geocode)
    await assertGeocodable(
      { reference: grid, secondary: grid, terrain },
      layout,
      geocode,
      'geotiff',
    );
  const input = { dates, layout, regions: steps?.regions, zero: units?.zero };
  checkStackInput(input);
  const points = flags.points
    ? await readPoints(
        flags.points,
        await readTextInput('--points', flags.points, MAX_CSV_CHARACTERS),
        grid.info,
      )
    : settings.points;
  const network = proposeNetwork(dates, flags.network);
  if (network.length === 0)
    throw new InputError('No two dates are as close as --network requires. Choose a larger N.');

  const { outputPrefix: directory = '.', outputSuffix = '' } = flags;
  const getLocation = (pair: StackPair) => ({
    directory: join(directory, formatPairName(dates, pair)),
    name: `offset${outputSuffix}`,
  });
  const mainName = `${SERIES_NAME}.nc`;
  const inputs = [...context.inputs, ...stack.inputs];
  needsWriting(directory, [mainName, ...listSeriesFiles(directory)], inputs, true);
  const pairs = selectTaskPairs(network, flags);
  const { finished, failures } = await processPairs(context, stack, pairs, getLocation);

  if (flags.task === undefined && finished.length > 0) {
    using lock = await acquireOutputLock(directory, mainName);
    const stems = finished.map(getLocation).map((each) => join(each.directory, each.name));
    const stored = openStoredPairs(stems, params.mergeGross);
    const result = await invertStack({ ...input, ...stored, pairs: finished });
    const ground = await findStackGround({ grid, terrain }, layout);
    const product = await createStackProduct(
      { grid: grid.info, params, layout, ground, result },
      // A parameters file always names a unit, and `px` there is only its default.
      { ...units, unit: flags.unit ?? (units?.unit === 'px' ? undefined : units?.unit), geocode },
    );
    const cells = points?.map(({ name, centre }) => ({
      name,
      index: findWindowIndex(layout, centre),
    }));
    await writeOutputs(
      directory,
      [...(await exportStack(product)), ...(cells ? [exportSeriesCsv(product, cells)] : [])],
      { replacedNames: listSeriesFiles(directory), beforeCommit: lock.assertHeld },
    );
    describeDates(result).forEach((line) => log(line));
    if (product.withheld) log(`${product.withheld} The time series holds pixels.`);
    log(`Wrote ${join(directory, mainName)} and the files beside it.`);
  }

  for (const problem of stack.problems) log(`  ${problem}`);
  for (const { name, error } of failures) log(`  ${name} is left out. ${getErrorMessage(error)}`);
  if (failures.some(({ error }) => !(error instanceof InputError))) return EXIT_CODES.failure;
  return failures.length + stack.problems.length > 0 ? EXIT_CODES.invalidInput : EXIT_CODES.success;
}

/** `driftscope stack`, from its arguments to its written outputs. Returns the exit code, or throws. */
export async function stackCommand(
  args: readonly string[],
  options: RunCommandOptions = {},
): Promise<number> {
  const { flags, paths } = readStackFlags(args);
  return withRunContext(flags, options, async (log, createContext) => {
    // Points are read from the time series, so they do not replace the grid as they do in `run`.
    const { posting, bbox, axes } = flags;
    const geocode = flags.geocode ?? ((posting ?? bbox ?? axes) ? {} : undefined);
    const own = { ...flags, geocode, points: undefined, format: 'geotiff' } as const;
    const setup = await readSettings(own, log);
    const inputs = [...setup.inputs, ...(flags.points ? [flags.points] : [])];
    return runStack(createContext({ ...setup, inputs }), flags, paths);
  });
}
