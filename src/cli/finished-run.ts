// Decides whether existing outputs are the finished result of a command.
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../core/errors';
import { readVersionedJson } from '../core/json';
import { isAliased } from '../engine/band-limit';
import { computeTimeInterval } from '../geometry/time-interval';
import { UNITS } from '../geometry/units';
import { describeMask } from '../io/masks/describe-mask';
import { paramsSchema } from '../io/storage/run-config-schema';
import type { OutputFormat } from '../io/writers/export-run';
import { ISCE_SUFFIXES } from '../io/writers/isce-files';
import { listIsceRasterNames } from '../io/writers/isce-raster';
import { SUMMARY_FORMAT, SUMMARY_VERSION } from '../io/writers/run-summary';
import {
  hasPostprocessing,
  NO_POSTPROCESSING,
  type PostprocessOptions,
} from '../model/postprocess-options';
import type { ImagePair } from '../model/raster';
import type { RunConfig } from '../model/run-config';
import { terrainChoiceSchema, type TerrainChoice } from '../model/terrain';
import { windowCount, type WindowLayout } from '../model/window-grid';
import type { PairPaths } from './open-pair';
import {
  isSidecar,
  listFileDefects,
  computeDigest,
  listDifferences,
  type RunRequest,
  fileRecordsSchema,
  MAX_FULLY_HASHED_SAMPLES,
} from './run-manifest';

/** A run that the command line asks for, to be compared with existing outputs. */
export interface RequestedRun {
  readonly directory: string;
  readonly name: string;
  /** The main file first and the summary last. */
  readonly names: readonly string[];
  readonly format: OutputFormat;
  readonly paths: PairPaths;
  /** Every file of the images. */
  readonly inputs: readonly string[];
  readonly images: ImagePair;
  readonly config: RunConfig;
  readonly layout: WindowLayout;
  readonly request: RunRequest;
  readonly hasGeometry: boolean;
}

const imageSchema = z.looseObject({ path: z.string().optional(), date: z.string().optional() });

/** What a summary without a manifest records: one from version 0.1.0, the web app or the library. */
const legacyFields = {
  windows: z.int(),
  /** The size of a single file. Absent in version 0.1.0. */
  fileBytes: z.int().optional(),
  geocode: z.looseObject({}).optional(),
  terrain: terrainChoiceSchema.optional(),
  /** Absent in version 0.1.0. */
  unitBasis: z.looseObject({}).optional(),
  gross: z.object({ source: z.string().optional() }),
  processing: z.object({ steps: z.custom<PostprocessOptions>().optional() }).optional(),
  inputs: z.object({ reference: imageSchema, secondary: imageSchema }),
};
type LegacySummary = z.infer<z.ZodObject<typeof legacyFields>>;

/** The band count of each raster of version 0.1.0, by suffix. */
const RAW_BAND_COUNTS = { '': 2, _gross: 2, _snr: 1, _peak: 1, _cov: 3, _status: 1 };
const FILTERED_BAND_COUNTS = { _filtered: 2, _filtered_status: 1 };

const resolveDirectory = (path?: string) =>
  path && existsSync(path) ? realpathSync(dirname(path)) : undefined;

function listImageDifferences(summary: LegacySummary, run: RequestedRun, role: keyof PairPaths) {
  const [recorded, requested] = [summary.inputs[role], run.request[role]];
  const keys = [
    ...(['name', 'width', 'height', 'sampleType', 'noData'] as const),
    ...(run.request.units ? (['spacingMetres', 'incidenceDegrees'] as const) : []),
  ];
  const differences = keys.flatMap((key) =>
    listDifferences(recorded[key], requested[key], `${role}.${key}`),
  );
  // Version 0.1.0 wrote a date without a time as midnight. Times affect only ground units.
  const [before, after] = [recorded.date, requested.date].map((date) =>
    run.request.units ? date && Date.parse(date) : date?.slice(0, 10),
  );
  if (before !== after)
    differences.push(...listDifferences(recorded.date, requested.date, `${role}.date`));
  // A recorded path that no longer resolves was moved, or was relative to another directory.
  const directories = [recorded.path, run.paths[role]].map(resolveDirectory);
  if (directories.every(Boolean) && directories[0] !== directories[1])
    differences.push(...listDifferences(recorded.path, run.paths[role], `${role}.path`));
  return differences;
}

function listRasterDefects({ windows, processing }: LegacySummary, run: RequestedRun) {
  const isFiltered = hasPostprocessing(processing?.steps ?? NO_POSTPROCESSING);
  const bandCounts = { ...RAW_BAND_COUNTS, ...(isFiltered ? FILTERED_BAND_COUNTS : {}) };
  const records = Object.entries(bandCounts).flatMap(([suffix, bandCount]) => {
    const bytes = windows * bandCount * Float32Array.BYTES_PER_ELEMENT;
    return listIsceRasterNames(`${run.name}${suffix}.bip`).map((name) =>
      isSidecar(name) ? { name } : { name, bytes },
    );
  });
  return listFileDefects(run.directory, records);
}

/** The summary has no unit, so it is read from the CSV header or the raster's band names. */
function listSingleFileDefects({ windows, fileBytes }: LegacySummary, run: RequestedRun): string[] {
  const [name] = run.names;
  const bytes = readFileSync(join(run.directory, name));
  let header: string;
  if (run.format === 'csv') {
    let lineCount = 0;
    for (let end = bytes.indexOf('\n'); end >= 0; end = bytes.indexOf('\n', end + 1)) lineCount++;
    if (lineCount <= windows) return [`${name} has ${lineCount} lines, expected ${windows + 1}`];
    header = bytes.toString('utf8', 0, bytes.indexOf('\n')).replaceAll('_per_', '/');
  } else if (bytes.length !== (fileBytes ?? bytes.length)) {
    return [`${name} has ${bytes.length} bytes, expected ${fileBytes}`];
  } else if (run.format === 'netcdf') {
    header = bytes.toString('latin1', bytes.indexOf('long_name'), bytes.indexOf('flag_meanings'));
  } else {
    // In version 0.1.0 the metadata follows the samples.
    const [start, end] = ['<GDALMetadata>', '</GDALMetadata>'].map((tag) => bytes.lastIndexOf(tag));
    if (end < 0) return [`${name} is truncated`];
    header = bytes.toString('utf8', start, end);
  }
  const symbol = /[_(](k?m(?:\/day|\/yr)?)[,)]/.exec(header)?.[1] ?? 'px';
  const metreUnit = /slant.range/.test(header) ? 'slant-m' : 'ground-m';
  const recordedUnit = symbol === 'm' ? metreUnit : symbol;
  return listDifferences(recordedUnit, run.request.units?.unit ?? 'px', 'units.unit');
}

/** The errors of version 0.1.0 that affect `run`, and that its recorded settings do not reveal. */
async function listKnownErrors({ images, config, request }: RequestedRun): Promise<string[]> {
  const errors: string[] = [];
  const rasters = [images.reference, images.secondary];
  const isFlattened = async () =>
    rasters.some(({ baseband }) => baseband) ||
    (await Promise.all(rasters.map((raster) => isAliased(raster)))).includes(true);
  if (config.params.method !== 'ampcor' && (await isFlattened()))
    errors.push('version 0.1.0 biased the offsets of flattened images toward whole pixels');
  const interval = computeTimeInterval({ reference: rasters[0].info, secondary: rasters[1].info });
  if (UNITS[request.units?.unit ?? 'px'].perMetrePerDay && interval?.rolesWithoutTime.length === 1)
    errors.push(
      'version 0.1.0 took a date without a time as midnight, which biased the velocities',
    );
  return errors;
}

async function listLegacyDifferences(summary: LegacySummary, run: RequestedRun): Promise<string[]> {
  const { gross, steps } = run.request;
  const { regions, ...otherSteps } = summary.processing?.steps ?? NO_POSTPROCESSING;
  const regionsDigest = regions?.length ? computeDigest(regions) : undefined;
  // The source is `KIND`, `KIND: NAME` or `bulk shift (AZIMUTH, RANGE)`.
  const [, kind, fileName] = /^([\w-]*)(?:: (.*))?/.exec(summary.gross.source ?? 'constant') ?? [];
  const requestedName =
    run.config.gross && 'name' in run.config.gross ? run.config.gross.name : undefined;
  const getBaseName = (path?: string) => path?.split(/[/\\]/).at(-1);
  const describeTerrain = (choice?: TerrainChoice) =>
    choice && 'files' in choice ? { ...choice, files: choice.files.map(getBaseName) } : choice;
  return [
    ...(summary.unitBasis ? [] : await listKnownErrors(run)),
    ...listImageDifferences(summary, run, 'reference'),
    ...listImageDifferences(summary, run, 'secondary'),
    ...listDifferences(summary.windows, windowCount(run.layout), 'windows'),
    // These summaries record `constant` where no bulk shift was found, or none was searched for.
    ...(kind === 'constant' && gross.kind === 'bulk'
      ? []
      : listDifferences(kind, gross.kind, 'gross.kind')),
    ...listDifferences(getBaseName(fileName), getBaseName(requestedName), 'gross.name'),
    ...listDifferences(
      describeTerrain(summary.terrain),
      describeTerrain(run.images.terrain?.choice),
      'terrain',
    ),
    ...listDifferences(summary.geocode, run.request.geocode, 'geocode'),
    ...listDifferences({ ...otherSteps, regionsDigest }, steps, 'steps'),
    ...(run.format === 'isce'
      ? await listRasterDefects(summary, run)
      : listSingleFileDefects(summary, run)),
  ];
}

const MAX_LISTED_DIFFERENCES = 6;
const OFFSET_PAIR_BYTES = 2 * Float32Array.BYTES_PER_ELEMENT;

const SUMMARY = {
  format: SUMMARY_FORMAT,
  version: SUMMARY_VERSION,
  noun: 'the summary of a Driftscope run',
  schema: z.object({
    ...legacyFields,
    params: paramsSchema,
    mask: z.object({ crc32: z.int() }).optional(),
    request: z.looseObject({}).optional(),
    files: fileRecordsSchema.optional(),
  }),
};

/** ISCE writes no summary, so only the size of its offsets can be compared. */
function listIsceDifferences({ directory, names, layout }: RequestedRun): Promise<string[]> {
  const bytes = windowCount(layout) * OFFSET_PAIR_BYTES;
  return listFileDefects(directory, [{ name: names[0], bytes }]);
}

/**
 * The digest of a large image covers only patches, so it misses a local edit. A file that existed
 * when the summary was written, and has been written since, is such an edit. A copy is created later.
 */
function listEditedInputs({ images, inputs }: RequestedRun, summaryPath: string): string[] {
  const sampleCounts = [images.reference, images.secondary].map(
    ({ info }) => info.height * info.width,
  );
  if (Math.max(...sampleCounts) <= MAX_FULLY_HASHED_SAMPLES) return [];
  const finishedMs = statSync(summaryPath).mtimeMs;
  return inputs.flatMap((path) => {
    // A path may lead into a zip. GDAL rewrites sidecars, whose values are compared.
    const stats = existsSync(path) && !isSidecar(path) && statSync(path);
    if (!stats || !stats.isFile() || !stats.birthtimeMs) return [];
    const isEdited = stats.birthtimeMs < finishedMs && stats.mtimeMs > finishedMs;
    return isEdited ? `${path} was modified after that run` : [];
  });
}

async function listRunDifferences(run: RequestedRun): Promise<string[]> {
  const { directory, names, name, config, request } = run;
  const summaryName = names[names.length - 1];
  const summaryPath = join(directory, summaryName);
  if (!existsSync(summaryPath)) {
    const isFromIsce =
      run.format === 'isce' && !existsSync(join(directory, name + ISCE_SUFFIXES.status));
    return isFromIsce && run.hasGeometry
      ? listIsceDifferences(run)
      : [`${summaryName} is missing, so the inputs and settings cannot be compared`];
  }
  let summary;
  try {
    summary = readVersionedJson(summaryName, readFileSync(summaryPath, 'utf8'), SUMMARY);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [`${summaryName} is not a summary that this version can read`];
  }
  const mask = describeMask(config.mask, (run.images.grid ?? run.images.reference).info);
  const differences = [
    ...listDifferences(summary.params, config.params, 'params'),
    ...listDifferences(summary.mask?.crc32, mask?.crc32, 'mask.crc32'),
    ...listEditedInputs(run, summaryPath),
  ];
  if (!summary.request || !summary.files)
    return [...differences, ...(await listLegacyDifferences(summary, run))];
  return [
    ...differences,
    ...listDifferences(summary.request, request),
    ...(await listFileDefects(directory, summary.files)),
  ];
}

/** Throws unless the existing outputs are complete and are those that `run` would write. */
export async function assertRunFinished(run: RequestedRun): Promise<void> {
  const differences = await listRunDifferences(run);
  if (differences.length === 0) return;
  const omittedCount = differences.length - MAX_LISTED_DIFFERENCES;
  const listed = differences.slice(0, MAX_LISTED_DIFFERENCES).join('; ');
  throw new InputError(
    `${join(run.directory, run.names[0])} exists but is not the finished result of this command: ` +
      `${listed}${omittedCount > 0 ? `; and ${omittedCount} more` : ''}. ` +
      'Add --redo to overwrite it, or choose another --op.',
  );
}
