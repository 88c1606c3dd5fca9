import {
  computeArea,
  AXES,
  mapAxes,
  ZERO,
  arePairsEqual,
  isZeroPair,
  type AxisPair,
} from '../../core/axes';
import { InputError } from '../../core/errors';
import { formatCount } from '../../core/format';
import { readVersionedJson } from '../../core/json';
import type { Params } from '../../model/parameter-table';
import {
  createPendingField,
  Status,
  STATUS_NAMES,
  type OffsetField,
} from '../../model/offset-field';
import { encodeRejection } from '../../model/significance';
import type { PostprocessOptions } from '../../model/postprocess-options';
import type { RunRecord } from '../../model/run-record';
import {
  MAX_WINDOWS,
  roundOffsets,
  type WindowGrid,
  type GrossOffsets,
} from '../../model/window-grid';
import { ISCE_SUFFIXES } from '../writers/isce-files';
import type { RasterPlan } from '../datasets/descriptor';
import { readPixels } from '../rasters/decode';
import { findFile, type FileSet } from '../sources/file-set';
import { getBaseName } from '../sources/paths';
import { readText } from '../headers/text';
import { createDatasetFinder } from '../datasets/find';
import { openDataset } from '../datasets/open';
import { getSize, type RasterInfo } from '../../model/raster';
import { getBytesPerSample, SAMPLE_TYPES } from '../../model/sample-type';
import { guessGrid, type IsceProducer } from './isce-grid';
import { MAX_PARAMS_FILE_BYTES } from '../storage/params-file';
import { RUN_SUMMARY } from '../storage/run-summary-schema';

const TOPS_APP_NO_DATA = -10_000;
/** PyCuAmpcor's variance for a peak on the border of the surface, or a flat one. */
export const FAILED_VARIANCE = 99;

/** Any file of a result: `NAME`, what the raster holds, its extension and that of a sidecar. */
const RESULT_FILE =
  /^(.*?)(?:(?:_gross|_geometric|_snr|_peak|_cov|_range_cov|_status|_disagreement|_stripes|_window|_strain|_filtered|_filtered_status)?\.bi[pl](?:\.xml|\.vrt|\.hdr)?|\.json)$/i;

const BAND_COUNTS = {
  offsets: 2,
  gross: 2,
  geometric: 2,
  snr: 1,
  peak: 1,
  covariance: 3,
  status: 1,
  disagreement: 1,
  window: 2,
} as const;
type RasterKind = keyof typeof BAND_COUNTS;

/** The current images and parameters, which locate results that come without a `NAME.json`. */
export interface ResultContext {
  readonly params: Params;
  readonly reference?: RasterInfo;
  readonly secondary?: RasterInfo;
}

export interface OpenedResults {
  readonly name: string;
  readonly record: RunRecord<WindowGrid>;
  /** False if the window positions are only a guess. */
  readonly hasKnownPositions: boolean;
  /** Set for a map that was sampled at the windows and converted to pixels. */
  readonly isConverted?: boolean;
  /** The post-processing that `NAME.json` records. */
  readonly postprocess?: PostprocessOptions;
  /** The assumptions made. */
  readonly notes: readonly string[];
}

function getRasterPath(
  files: FileSet,
  stem: string,
  kind: RasterKind,
): Promise<string | undefined> {
  const path = stem + ISCE_SUFFIXES[kind];
  return findFile(files, path, path.replace(/p$/, 'l'));
}

/** The `NAME` of each result among the given files, with its directory. */
export async function listResultStems(files: FileSet): Promise<string[]> {
  const stems = [...new Set(files.given.map((path) => RESULT_FILE.exec(path)?.[1] ?? path))];
  const offsets = await Promise.all(stems.map((stem) => getRasterPath(files, stem, 'offsets')));
  const found = stems.filter((_, index) => offsets[index]);
  if (found.length > 0) return found;
  throw new InputError(
    `No offsets were found in ${files.given.slice(0, 3).map(getBaseName).join(', ')}. ` +
      'Expected NAME.bip or dense_offsets.bil, with its .xml or .vrt and the files beside it.',
  );
}

/** `DenseAmpcor.py` writes BIL. PyCuAmpcor writes BIP, even where topsApp names the file `.bil`. */
function identifyProducer({ info, layout }: RasterPlan): IsceProducer {
  const sampleBytes = getBytesPerSample(info.sampleType);
  const isLineInterleaved =
    layout.kind === 'raw' &&
    layout.pixelStride === sampleBytes &&
    layout.rowStride > info.width * sampleBytes;
  return isLineInterleaved ? 'DenseAmpcor' : 'PyCuAmpcor';
}

async function readBands(files: FileSet, stem: string, kind: RasterKind, expectedSize?: AxisPair) {
  const path = await getRasterPath(files, stem, kind);
  if (!path) return undefined;
  const bands = await createDatasetFinder(files)(path);
  if (bands.length !== BAND_COUNTS[kind] || SAMPLE_TYPES[bands[0].info.sampleType].isComplex) {
    throw new InputError(
      `${getBaseName(path)} has ${bands.length} band(s) of ${bands[0]?.info.sampleType}, but ISCE's ${kind} ` +
        `file has ${BAND_COUNTS[kind]} of real numbers. Check that it is the right file.`,
    );
  }
  const size = getSize(bands[0].info);
  if (computeArea(size) > MAX_WINDOWS) {
    throw new InputError(
      `${getBaseName(path)} is over the limit of ${formatCount(MAX_WINDOWS)} windows. Crop it.`,
    );
  }
  assertSize(getBaseName(path), size, expectedSize);
  const values = await Promise.all(
    bands.map(async (band) => readPixels(await openDataset(files, band))),
  );
  const producer = identifyProducer(bands[0]);
  // DenseAmpcor.py writes the azimuth offset first, but the range variance first.
  if (kind === 'covariance' && producer === 'DenseAmpcor') {
    [values[0], values[1]] = [values[1], values[0]];
  }
  return { size, values, producer };
}

function assertSize(name: string, size: AxisPair, expected: AxisPair = size): void {
  if (arePairsEqual(size, expected)) return;
  throw new InputError(
    `${name} is for ${size.azimuth} × ${size.range} windows, but the offsets have ` +
      `${expected.azimuth} × ${expected.range}. Give the files of one run.`,
  );
}

function extractGross([azimuth, range]: Float32Array[]): GrossOffsets {
  const isConstant = [azimuth, range].every((band) => band.every((value) => value === band[0]));
  return isConstant ? { azimuth: azimuth[0], range: range[0] } : roundOffsets({ azimuth, range });
}

/** ISCE keeps no status, so it is inferred from the values that ISCE uses for failure. */
function inferStatus(results: OffsetField, index: number): number {
  const isMissing = (offset: number) => !Number.isFinite(offset) || offset === TOPS_APP_NO_DATA;
  if (isMissing(results.azimuth[index]) || isMissing(results.range[index])) return Status.noData;
  if (results.snr[index] === 0) return Status.noData;
  return results.azimuthVariance[index] === FAILED_VARIANCE ? Status.edge : Status.ok;
}

async function readResults(files: FileSet, stem: string) {
  const offsets = await readBands(files, stem, 'offsets');
  if (!offsets)
    throw new InputError(`${getBaseName(stem)}.bip is missing. Add it and its sidecar.`);
  const [gross, geometric, snr, peak, covariance, status, window, disagreement] = await Promise.all(
    (
      [
        'gross',
        'geometric',
        'snr',
        'peak',
        'covariance',
        'status',
        'window',
        'disagreement',
      ] as const
    ).map(async (kind) => (await readBands(files, stem, kind, offsets.size))?.values),
  );
  const empty = createPendingField(computeArea(offsets.size));
  const results: OffsetField = {
    ...empty,
    azimuth: offsets.values[0],
    range: offsets.values[1],
    ...(snr && { snr: snr[0] }),
    ...(disagreement && { disagreement: disagreement[0] }),
    ...(peak && { peak: peak[0] }),
    ...(window && { azimuthWindow: window[0], rangeWindow: window[1] }),
    ...(covariance && {
      azimuthVariance: covariance[0],
      rangeVariance: covariance[1],
      covariance: covariance[2],
    }),
  };
  for (let index = 0; index < results.status.length; index++) {
    const stored = status?.[0][index] ?? NaN;
    const code = stored in STATUS_NAMES ? stored : inferStatus(results, index);
    results.status[index] = code;
    results.onEdge[index] = encodeRejection(code);
    if (code === Status.noData) results.azimuth[index] = results.range[index] = NaN;
  }
  AXES.forEach((axis, band) =>
    geometric?.[band].forEach((value, index) => (results[axis][index] -= value)),
  );
  return { size: offsets.size, producer: offsets.producer, results, gross, geometric };
}

/** Undefined if the results have no `NAME.json`, which ISCE does not write. */
export async function readSummary(files: FileSet, stem: string) {
  const path = await findFile(files, `${stem}.json`);
  if (!path) return undefined;
  const text = await readText(await files.open(path), MAX_PARAMS_FILE_BYTES);
  return readVersionedJson(getBaseName(path), text, RUN_SUMMARY);
}

/** A placeholder for an image that is not open, just large enough for the grid. */
function createUnknownImage(name: string, { start, count, skip, window }: WindowGrid): RasterInfo {
  const size = mapAxes((axis) => 2 * start[axis] + count[axis] * skip[axis] + window[axis]);
  return {
    name,
    format: 'unknown',
    height: size.azimuth,
    width: size.range,
    sampleType: 'CFloat32',
    byteOrder: 'little',
  };
}

/** Reads the files of `driftscope run`, `cuDenseOffsets.py` or topsApp as a run. */
export async function readIsceResults(
  files: FileSet,
  stem: string,
  context: ResultContext,
): Promise<OpenedResults> {
  const name = getBaseName(stem);
  const [{ size, producer, results, gross, geometric }, summary] = await Promise.all([
    readResults(files, stem),
    readSummary(files, stem),
  ]);
  if (summary) assertSize(`${name}.json`, summary.grid.count, size);
  const { params, grid, hasKnownPositions, note } = summary
    ? { ...summary, hasKnownPositions: true, note: undefined }
    : guessGrid(size, context.params, context.reference && getSize(context.reference), producer);
  const notes = note ? [note] : [];

  const givenGross = gross ? extractGross(gross) : ZERO;
  const hasGross = givenGross instanceof Int32Array || !isZeroPair(givenGross);
  if (gross && hasGross && !params.mergeGross) {
    AXES.forEach((axis, band) =>
      gross[band].forEach((value, index) => (results[axis][index] += value)),
    );
    if (!summary)
      notes.push(
        `${name}_gross was added to the offsets. If ISCE had merged it (--mg 1), turn on “Merge gross offset” and open them again.`,
      );
  }
  if (!gross && summary && !params.mergeGross) {
    notes.push(
      `${name}_gross.bip was not among the files, so any gross offset that was given is left out.`,
    );
  }

  const {
    reference = createUnknownImage('reference', grid),
    secondary = createUnknownImage('secondary', grid),
  } = summary?.inputs ?? context;
  const record = {
    reference,
    secondary,
    params,
    layout: grid,
    gross: summary?.gross.constant ?? givenGross,
    givenGross,
    ...(geometric && { geometric: { azimuth: geometric[0], range: geometric[1] } }),
    results,
  };
  return { name, record, hasKnownPositions, notes, postprocess: summary?.processing?.steps };
}
