import { MAX_CSV_CHARACTERS } from '../core/csv';
import { InputError } from '../core/errors';
import { grossFromResult, readGrossFile, type GrossSource } from '../model/gross-source';
import { readTiePoints } from '../io/tables/tie-points';
import type { Params } from '../model/parameter-table';
import { MAX_WINDOWS } from '../model/window-grid';
import { readIsceResults, listResultStems } from '../io/results/isce-results';
import { applyParamFlags } from '../io/command-line/param-flags';
import { applyStepFlags } from '../io/command-line/step-flags';
import { MAX_PARAMS_FILE_BYTES, readParamsFile, type Settings } from '../io/storage/params-file';
import { type RunFlags, parseGrossFlags } from '../io/command-line/run-flags';
import { listIsceFileNames } from '../io/writers/isce-files';
import { assertGeocodedFormat, selectFormat, type OutputFormat } from '../io/writers/export-run';
import type { CorrectionName } from '../model/correction';
import type { GeocodeOptions } from '../model/geocode-options';
import { createDiskFileSet } from '../node/files';
import { readInput, readTextInput } from './read-input';

export type Log = (line: string) => void;

/** The part of a command line that is independent of the pair. */
export interface RunSetup {
  readonly flags: RunFlags;
  readonly settings: Settings;
  readonly format: OutputFormat;
  readonly correction?: CorrectionName;
  /** The files read so far. No output may replace one. */
  readonly inputs: readonly string[];
}

export function needsBackwardCheck({ flags, settings }: RunSetup): boolean {
  return flags.backwardCheck ?? settings.steps?.maxDisagreement !== undefined;
}

/** Under this many windows a batch leaves a GPU mostly idle. */
const MIN_EFFICIENT_BATCH_WINDOWS = 1000;

function throwIf(isInvalid: unknown, message: string): void {
  if (isInvalid) throw new InputError(message);
}

function validateImageFlags(flags: RunFlags): void {
  const { pairs, reference, secondary } = flags;
  throwIf(
    !pairs && !(reference && secondary),
    'Name both images: -r REFERENCE -s SECONDARY, or a list with --pairs FILE.',
  );
  throwIf(pairs && (reference ?? secondary), '--pairs lists the images. Leave out -r and -s.');
  throwIf(
    pairs && (flags.referenceDate ?? flags.secondaryDate),
    '--reference-date and --secondary-date apply to one pair, not to --pairs. Put YYYYMMDD or YYYYMMDDThhmmss in the file names, or run each pair with -r and -s.',
  );
  throwIf(
    pairs && flags.resample,
    '--resample names one file, so it cannot go with --pairs. Run each pair with -r and -s.',
  );
  throwIf(
    flags.correction && !flags.resample,
    '--correction applies to the resampled secondary. Add --resample FILE.',
  );
  throwIf(!pairs && flags.task !== undefined, '--task picks a line of a list. Add --pairs FILE.');
}

function validateFlagCombination(flags: RunFlags): void {
  const { gross, grossFile, grossPoints, grossResult } = flags;
  throwIf(gross === '1' && !grossFile, '--gross 1 needs the offsets: add --gf FILE.');
  throwIf(
    grossFile && gross === undefined,
    '--gf is read only with --gross 1. Add that, or leave out --gf.',
  );
  throwIf(
    [gross === '1', gross === 'auto', grossPoints, grossResult].filter(Boolean).length > 1,
    'Give one of --gross 1, --gross auto, --gross-points and --gross-result.',
  );
  throwIf(
    !flags.fullGeometry !== !flags.outputGeometry,
    '--full-geom and --out-geom go together. Give both or neither.',
  );
}

async function readPreviousResult(path: string, params: Params) {
  const files = createDiskFileSet([path]);
  const [stem] = await listResultStems(files);
  if (files.given[0].startsWith(`${stem}_filtered`)) {
    throw new InputError(
      `--gross-result follows raw offsets, not those of ${path}. Name ${stem}.bip instead.`,
    );
  }
  const { record, hasKnownPositions } = await readIsceResults(files, stem, { params });
  if (!hasKnownPositions) {
    throw new InputError(
      `${path} (--gross-result) has no ${stem}.json with the positions of its windows. Use a result of "driftscope run".`,
    );
  }
  return { gross: grossFromResult(path, record), inputs: listIsceFileNames(stem) };
}

async function readGrossSource(
  flags: RunFlags,
  params: Params,
): Promise<{ gross?: GrossSource; inputs?: string[] }> {
  const { gross, grossFile, grossPoints, grossResult } = flags;
  if (grossResult) return readPreviousResult(grossResult, params);
  if (grossPoints) {
    const text = await readTextInput('--gross-points', grossPoints, MAX_CSV_CHARACTERS);
    return { gross: readTiePoints(grossPoints, text) };
  }
  if (gross === '1' && grossFile) {
    return { gross: readGrossFile(grossFile, await readInput('--gf', grossFile, 8 * MAX_WINDOWS)) };
  }
  return { gross: parseGrossFlags(flags) };
}

/** A parameters file's geocoding applies unless `--format` names one that has no map grid. */
function selectGeocoding(flags: RunFlags, saved?: GeocodeOptions): GeocodeOptions | undefined {
  const isRaster = flags.format !== 'isce' && flags.format !== 'csv' && !flags.points;
  const base = isRaster ? saved : undefined;
  if (!flags.geocode && !base) {
    const name = (['posting', 'bbox', 'axes'] as const).find((key) => flags[key]);
    if (name) throw new InputError(`--${name} applies to a geocoded result. Add --geocode.`);
    return undefined;
  }
  const crs = flags.geocode?.crs ?? base?.crs;
  // A saved box is in the saved system's coordinates.
  const savedBbox = crs === base?.crs ? base?.bbox : undefined;
  const { posting = base?.posting, bbox = savedBbox, axes = base?.axes } = flags;
  return { crs, posting, bbox, axes };
}

function resolveFormat(
  flags: RunFlags,
  hasPoints: boolean,
  geocode?: GeocodeOptions,
): OutputFormat {
  const format = selectFormat(hasPoints, { format: flags.format, geocode });
  throwIf(
    hasPoints && geocode,
    'A list of points is written as CSV, with its latitudes and longitudes. Leave out --geocode.',
  );
  throwIf(
    hasPoints && (format !== 'csv' || flags.fullGeometry),
    'A list of points is written as CSV, not as a raster. Leave out --format and --full-geom.',
  );
  if (geocode) assertGeocodedFormat(format);
  return format;
}

/** Reads every file that the flags name besides the images, and validates the combination. */
export async function readSettings(flags: RunFlags, log: Log): Promise<RunSetup> {
  validateFlagCombination(flags);
  const { paramsFile, maxBatchRows = Infinity, maxBatchColumns = Infinity } = flags;
  const saved = paramsFile
    ? readParamsFile(paramsFile, await readTextInput('--params', paramsFile, MAX_PARAMS_FILE_BYTES))
    : undefined;
  const { params, notes } = applyParamFlags(flags, saved?.params);
  const { gross = saved?.gross, inputs = [] } = await readGrossSource(flags, params);
  const geocode = selectGeocoding(flags, saved?.points ? undefined : saved?.geocode);
  const format = resolveFormat(flags, Boolean(flags.points ?? saved?.points), geocode);
  const units = {
    unit: flags.unit ?? saved?.units?.unit ?? 'px',
    zero: flags.zero ?? saved?.units?.zero,
    motion: flags.motion ?? saved?.units?.motion,
  };

  if (flags.grossFile && flags.gross !== '1') notes.push('--gf is not read, as --gross is not 1.');
  if (format === 'isce' && units.unit !== 'px') {
    notes.push(`ISCE’s files hold pixels. For ${units.unit}, use --format geotiff or csv.`);
  }
  if (maxBatchRows * maxBatchColumns < MIN_EFFICIENT_BATCH_WINDOWS) {
    notes.push(
      `Batches of ${maxBatchRows * maxBatchColumns} windows are slow. Without --nwdc and --nwac they fit the device.`,
    );
  }
  notes.forEach((note) => log(note));

  const flagPaths = [paramsFile, flags.points, flags.pairs, flags.grossFile, flags.grossPoints];
  return {
    flags,
    settings: {
      ...saved,
      steps: applyStepFlags(flags, saved?.steps),
      params,
      gross,
      geocode,
      // It does not decide the offsets, which `settings` are compared for.
      correction: undefined,
      units,
    },
    format,
    correction: flags.correction ?? saved?.correction,
    inputs: [...inputs, ...flagPaths.filter((path) => path !== undefined)],
  };
}

/** `readSettings` for `driftscope run`, whose flags name the images too. */
export async function setUpRun(flags: RunFlags, log: Log): Promise<RunSetup> {
  validateImageFlags(flags);
  return readSettings(flags, log);
}
