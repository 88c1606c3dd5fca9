// One pair of `driftscope run`: check the outputs, correlate, export, and sample the geometry.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pair as createAxisPair } from '../core/axes';
import { MAX_CSV_CHARACTERS } from '../core/csv';
import { InputError } from '../core/errors';
import { formatCount, formatDuration } from '../core/format';
import { getAliasingWarning } from '../engine/band-limit';
import type { Engine } from '../engine/engine';
import { computeCoordinateShift } from '../geometry/alignment';
import { createSensorModel } from '../geometry/sensor-model';
import { hasUncorrectedGeometry } from '../geometry/raw-pair-evidence';
import { checkShapeTerrain } from '../geometry/terrain-model';
import { describeMissingTerrain, validateUnit } from '../geometry/units';
import { listPairNotes } from '../io/datasets/select';
import { readPoints } from '../io/tables/points';
import { createProduct, exportRun, listOutputNames } from '../io/writers/export-run';
import { assertGeocodable } from '../io/writers/geocoded-raster';
import { describeGross } from '../model/gross-source';
import { countStatuses } from '../model/offset-field';
import { IMAGE_ROLES } from '../model/raster';
import { planLayout, type RunConfig } from '../model/run-config';
import { MAX_WINDOWS } from '../model/window-grid';
import { acquireOutputLock, isOutputLocked, type OutputLock } from '../node/output-lock';
import { writeOutputs, type OutputLocation } from '../node/write-outputs';
import { listAdvice } from '../pipeline/advice';
import { checkBackward } from '../pipeline/backward-check';
import { createInitialMasks } from '../pipeline/pair-masks';
import { selectGrossSource } from '../pipeline/resolve-run-config';
import { runPair, type PairRun } from '../pipeline/run-pair';
import { runStackPair } from '../pipeline/stack/run-stack-pair';
import { hasStablePolygon } from '../postprocess/stable-ground';
import { listFindings } from './findings';
import { assertRunFinished, type RequestedRun } from './finished-run';
import {
  assertGeometryFinished,
  listGeometryFileNames,
  openGeometry,
  writeGeometry,
  type GeometryRaster,
} from './geometry';
import { addMaskFiles } from './mask-files';
import type { OpenPair } from './open-pair';
import { needsWriting } from './output-guard';
import { createProgressReporter } from './progress';
import { readTextInput } from './read-input';
import { planResampling } from './resample';
import { addManifest, describeRequest } from './run-manifest';
import { needsBackwardCheck, type Log, type RunSetup } from './run-setup';

/** The tasks of a stack share `--out-geom`, so they wait for each other instead of failing. */
const GEOMETRY_LOCK_TIMEOUT_MS = 3_600_000;

export interface RunContext extends RunSetup {
  readonly log: Log;
  readonly isQuiet?: boolean;
  getEngine(): Promise<Engine>;
}

/** The settings for this pair. Throws if they are invalid for it. */
async function buildRunConfig(
  { flags, settings, format, log }: RunContext,
  { images, notes }: OpenPair,
): Promise<RunConfig> {
  notes.forEach((note) => log(note));
  const [reference, secondary] = [images.reference.info, images.secondary.info];
  computeCoordinateShift(reference, secondary);
  const unit = format === 'isce' ? 'px' : (settings.units?.unit ?? 'px');
  // This throws if the coordinate system is not supported.
  if (unit !== 'px' && reference.geolocation?.kind === 'transform')
    await createSensorModel(reference.geolocation);
  const [terrain, prior] = [images.terrain?.choice, images.prior?.files];
  if (!terrain) checkShapeTerrain(reference, settings.steps?.regions ?? []);
  const terrainError =
    unit !== 'px' && !terrain && describeMissingTerrain({ reference, secondary });
  if (terrainError) throw new InputError(`${terrainError} Add --dem FILE or --dem-height M.`);
  const unitError = validateUnit({ reference, secondary }, unit);
  if (unitError)
    throw new InputError(
      `${unitError} Give the missing value with --spacing, --incidence, --reference-date or --secondary-date, or choose another --unit.`,
    );
  const isZeroStable = unit !== 'px' && settings.units?.zero === 'stable-ground';
  if (isZeroStable && !hasStablePolygon(settings.steps?.regions))
    throw new InputError('--zero stable-ground needs a stable region. Add --stable FILE.');

  const missingMetres =
    settings.geocode && unit === 'px' && validateUnit({ reference, secondary }, 'ground-m');
  if (missingMetres && !reference.radar) log(`${missingMetres} The map holds pixel offsets.`);
  if (reference.radar && (flags.spacing ?? flags.incidence))
    log('Ground units come from the orbit at each window, not from --spacing and --incidence.');
  listPairNotes(reference, secondary, terrain !== undefined).forEach((note) => log(note));
  const { params, mask } = settings;
  const gross = selectGrossSource({ ...settings, terrain, prior }, { reference, secondary });
  if (gross?.kind === 'auto' && !settings.gross)
    log('--gross auto is used; --gross 0 turns it off.');
  if (!flags.points) return { params, gross, mask, points: settings.points };
  const text = await readTextInput('--points', flags.points, MAX_CSV_CHARACTERS);
  return { params, gross, mask, points: await readPoints(flags.points, text, reference) };
}

async function measureOffsets(
  context: RunContext,
  { images }: OpenPair,
  config: RunConfig,
  signal?: AbortSignal,
): Promise<PairRun> {
  const { maxBatchRows, maxBatchColumns, batchesInFlight } = context.flags;
  const { grid } = images;
  // The check reads its patches while the device starts.
  const [aliasingWarning, engine] = await Promise.all([
    getAliasingWarning(images, config.params.method, createInitialMasks(images, config.mask)),
    context.getEngine(),
  ]);
  if (aliasingWarning) context.log(aliasingWarning);
  try {
    const batchShape =
      (maxBatchRows ?? maxBatchColumns)
        ? createAxisPair(maxBatchRows ?? MAX_WINDOWS, maxBatchColumns ?? MAX_WINDOWS)
        : undefined;
    const onProgress = context.isQuiet ? undefined : createProgressReporter();
    const options = { onProgress, batchShape, batchesInFlight, signal };
    if (grid) return await runStackPair(engine, { ...images, grid }, config, options);
    const run = await runPair(engine, images, config, options);
    if (!needsBackwardCheck(context)) return run;
    context.log('Correlating backward.');
    return await checkBackward(engine, images, run, {
      onProgress: onProgress && createProgressReporter(),
      signal,
    });
  } finally {
    // A stack keeps its images for the next pairs.
    if (!grid) for (const role of IMAGE_ROLES) engine.forget(images[role]);
  }
}

async function writeOffsets(
  context: RunContext,
  pair: OpenPair,
  { directory, name, names, config }: Omit<RequestedRun, 'request'>,
  lock: OutputLock,
): Promise<PairRun> {
  const { settings, format, log } = context;
  const { steps, units, geocode } = settings;
  const started = performance.now();
  // The digests of the images are read during the run, which ends early if they cannot be.
  const request = describeRequest(context, config, pair.images);
  const controller = new AbortController();
  request.catch((error: unknown) => controller.abort(error));
  const run = await measureOffsets(context, pair, config, controller.signal);
  const { gross } = run.config;
  if (gross.kind === 'bulk') log(`Gross offset: ${describeGross(gross)}. --gross 0 turns it off.`);
  const product = createProduct(run, {
    paths: pair.paths,
    grossSource: describeGross(gross),
    mask: config.mask,
    steps,
  });
  const exported = await exportRun(run, format, name, { ...product, units, geocode }).catch(
    async (error: unknown) => {
      // Only the results show that a reference offset is required, and they must not be lost.
      if (!(error instanceof InputError)) throw error;
      const inPixels = { ...product, units: { ...units, unit: 'px' as const }, geocode };
      const pixelFiles = await exportRun(run, format, name, inPixels);
      const remedy = hasUncorrectedGeometry(run)
        ? 'add --dem FILE or --dem-height M, and --redo'
        : '--zero makes that choice';
      log(`${error.message} Only pixels are written; ${remedy}.`);
      return pixelFiles;
    },
  );
  const files = addManifest(exported, await request);
  await writeOutputs(directory, files, { replacedNames: names, beforeCommit: lock.assertHeld });

  const counts = countStatuses(run.results.status);
  const reported = Object.entries(counts).filter(([status, count]) => count > 0 || status === 'ok');
  log(
    `Windows: ${reported.map(([status, count]) => `${formatCount(count)} ${status}`).join(', ')}.`,
  );
  for (const note of [...listAdvice(counts, run.params), ...listFindings(product)]) log(note);
  if (counts.weak + counts.edge > counts.ok && gross.kind !== 'auto')
    log('--gross auto finds a shift that lies beyond the search.');
  log(
    `Wrote ${join(directory, files[0].name)} and the files beside it in ${formatDuration((performance.now() - started) / 1000)}.`,
  );
  return run;
}

/** `--json`: the summary file and the path of the main file. ISCE's own results have no summary. */
function printSummary(directory: string, names: readonly string[]): void {
  const path = join(directory, names[names.length - 1]);
  const summary: object = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
  console.log(JSON.stringify({ ...summary, output: join(directory, names[0]) }));
}

/** Checks everything first, then writes whichever of the geometry and the offsets is missing. */
export async function processPair(
  sharedContext: RunContext,
  pair: OpenPair,
  { directory, name }: OutputLocation,
): Promise<'done' | 'skipped'> {
  const reference = (pair.images.grid ?? pair.images.reference).info;
  const context = await addMaskFiles(sharedContext, reference);
  const { flags, format, log } = context;
  const { fullGeometry, outputGeometry = '', redo } = flags;
  const config = await buildRunConfig(context, pair);
  const layout = planLayout(config, reference);
  const { geocode } = context.settings;
  if (geocode) await assertGeocodable(pair.images, layout, geocode, format);
  const geometry = fullGeometry ? await openGeometry(fullGeometry, reference) : [];
  const inputs = [...context.inputs, ...pair.inputs, ...geometry.flatMap((each) => each.inputs)];
  const names = listOutputNames(format, name);
  const run: Omit<RequestedRun, 'request'> = {
    directory,
    name,
    names,
    format,
    paths: pair.paths,
    inputs: pair.inputs,
    images: pair.images,
    config,
    layout,
    hasGeometry: geometry.length > 0,
  };

  async function needsOffsets(): Promise<boolean> {
    if (needsWriting(directory, names, inputs, redo)) return true;
    await assertRunFinished({
      ...run,
      request: await describeRequest(context, config, pair.images),
    });
    return false;
  }
  async function listMissingGeometry(): Promise<GeometryRaster[]> {
    const missing: GeometryRaster[] = [];
    for (const raster of geometry) {
      if (needsWriting(outputGeometry, listGeometryFileNames(raster), inputs, redo))
        missing.push(raster);
      else if (layout.kind === 'grid') await assertGeometryFinished(outputGeometry, raster, layout);
    }
    return missing;
  }
  const lockGeometry = () => acquireOutputLock(outputGeometry, '*.rdr', GEOMETRY_LOCK_TIMEOUT_MS);
  const logSkipped = (path: string) => log(`${path} exists and is skipped. --redo overwrites it.`);

  // Finished outputs need no lock, so their directory can be read-only.
  let isWritten = await needsOffsets();
  let missingGeometry = await listMissingGeometry().catch(async (error: unknown) => {
    // Another task may be between two renames.
    if (!isOutputLocked(outputGeometry, '*.rdr')) throw error;
    using _lock = await lockGeometry();
    return await listMissingGeometry();
  });
  const writeResampled =
    flags.resample &&
    (await planResampling(context, flags.resample, pair.images, {
      inputs,
      outputs: names.map((each) => join(directory, each)),
      hasOffsets: !isWritten,
    }));
  let measured: PairRun | undefined;
  if (isWritten) {
    using lock = await acquireOutputLock(directory, names[0]);
    // Another run may have finished since the first check.
    isWritten = await needsOffsets();
    if (isWritten) measured = await writeOffsets(context, pair, run, lock);
  }
  if (!isWritten) logSkipped(join(directory, names[0]));
  if (writeResampled) {
    // Finished outputs do not hold all that a correction needs, so they are measured again.
    measured ??= await measureOffsets(context, pair, config);
    await writeResampled(measured, context.isQuiet ? undefined : createProgressReporter('lines'));
  }

  if (missingGeometry.length > 0 && layout.kind === 'grid') {
    using lock = await lockGeometry();
    missingGeometry = await listMissingGeometry();
    // Masks first: only the other rasters reveal their grid after an interrupted run.
    for (const raster of missingGeometry.toReversed()) {
      lock.assertHeld();
      await writeGeometry(outputGeometry, raster, layout);
    }
  }
  for (const raster of geometry) {
    const path = join(outputGeometry, listGeometryFileNames(raster)[0]);
    if (missingGeometry.includes(raster)) log(`Wrote ${path}.`);
    else logSkipped(path);
  }
  if (flags.json) printSummary(directory, names);
  return isWritten ? 'done' : 'skipped';
}
