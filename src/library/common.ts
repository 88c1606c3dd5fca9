// The part of the library that needs no file system. Both entry points export all of it.
import type { z } from 'zod';
import { InputError } from '../core/errors';
import type { AxisPair } from '../core/axes';
import type { Rect } from '../core/rect';
import type { Engine } from '../engine/engine';
import { runPair, type PairRun } from '../pipeline/run-pair';
import * as backwardCheck from '../pipeline/backward-check';
import * as grossSources from '../model/gross-source';
import { locateShapes } from '../io/masks/locate-shapes';
import * as tiePoints from '../io/tables/tie-points';
import type { Params } from '../model/parameter-table';
import { parseParams, DEFAULT_PARAMS } from '../model/parameters';
import type { RunOptions } from '../engine/request';
import * as windowResults from '../model/offset-field';
import type { RunRecord } from '../model/run-record';
import * as layouts from '../model/window-grid';
import { ARGUMENT_SCHEMAS, parseArgument, assertWindowIndex } from './arguments';
import * as decode from '../io/rasters/decode';
import * as memory from '../io/rasters/memory-raster';
import * as metadata from '../geometry/metadata-overrides';
import type { ImagePair, Raster, RasterInfo } from '../model/raster';
import type { RunConfig } from '../model/run-config';
import type { postprocessOptionsSchema } from '../model/postprocess-options';
import type { GeocodeOptions } from '../model/geocode-options';
import type { UnitChoice } from '../model/unit-choice';
import * as postprocessing from '../postprocess/postprocess';
import { createProduct, type OutputFormat } from '../io/writers/export-run';
import { prepareConversion } from '../io/writers/export-product';
import * as writers from '../io/writers/export-run';
import type { OutputFile } from '../io/writers/output-file';

export { pair, type AxisPair } from '../core/axes';
export { GpuError, InputError } from '../core/errors';
export type { Engine } from '../engine/engine';
export type { NamedPoint } from '../model/run-config';
export type { MaskPart } from '../model/pixel-mask';
export type { GrossSource } from '../model/gross-source';
export type { Params } from '../model/parameter-table';
export { DEFAULT_PARAMS } from '../model/parameters';
export type { Progress } from '../engine/request';
export { Status, STATUS_NAMES, type WindowResult, type OffsetField } from '../model/offset-field';
export { QUALITY_FLAG_NAMES } from '../model/quality-flags';
export type { PairRun } from '../pipeline/run-pair';
export type { GeocodeOptions } from '../model/geocode-options';
export type { Terrain, TerrainChoice } from '../model/terrain';
export type { UnitChoice } from '../model/unit-choice';
export type { RunRecord } from '../model/run-record';
export type { WindowGrid, WindowPoints } from '../model/window-grid';
export type { MetadataOverrides } from '../geometry/metadata-overrides';
export type { ImagePair, Raster, RasterInfo } from '../model/raster';
export type { OutputFile };

// JavaScript callers have no type checker, so each function of the library validates its arguments.

export type CorrelateOptions = Pick<RunConfig, 'gross' | 'mask' | 'points'> & RunOptions;

/** Measures the offsets between two images. Parameters that are left out have their defaults. */
export async function correlate(
  engine: Engine,
  images: ImagePair,
  params: Partial<Params> = {},
  options: CorrelateOptions = {},
): Promise<PairRun> {
  parseArgument('engine', engine, ARGUMENT_SCHEMAS.engine);
  parseArgument('images', images, ARGUMENT_SCHEMAS.images);
  parseArgument('params', params, ARGUMENT_SCHEMAS.params);
  const parsed = parseArgument('options', options, ARGUMENT_SCHEMAS.correlateOptions);
  // A `grossOffset` that the caller wrote is explicit even if zero; a spread default is not.
  const isExplicit = params.grossOffset && params.grossOffset !== DEFAULT_PARAMS.grossOffset;
  const { gross = isExplicit ? ({ kind: 'constant' } as const) : undefined, points, mask } = parsed;
  // The mask may have been read before the terrain was added.
  const shapes = await locateShapes({ points, mask }, images.reference.info);
  return runPair(
    engine,
    images,
    { params: parseParams(params), gross, points: shapes.points, mask: shapes.mask },
    options,
  );
}

/** `run` with `results.disagreement`, from correlating the secondary against the reference. */
export async function checkBackward<Run extends RunRecord>(
  engine: Engine,
  images: ImagePair,
  run: Run,
  options: Pick<RunOptions, 'signal' | 'onProgress'> = {},
): Promise<Run> {
  parseArgument('engine', engine, ARGUMENT_SCHEMAS.engine);
  parseArgument('images', images, ARGUMENT_SCHEMAS.images);
  parseArgument('run', run, ARGUMENT_SCHEMAS.record);
  parseArgument(
    'options',
    options,
    ARGUMENT_SCHEMAS.correlateOptions.pick({ signal: true, onProgress: true }),
  );
  return backwardCheck.checkBackward(engine, images, run, options);
}

/** The `steps` of a parameters file. */
export type PostprocessOptions = z.input<typeof postprocessOptionsSchema>;

/** The offsets of `run` after `steps`. `flags` are indices into `QUALITY_FLAG_NAMES`. */
export function postprocess(run: RunRecord, steps: PostprocessOptions) {
  parseArgument('run', run, ARGUMENT_SCHEMAS.run);
  const parsed = parseArgument('steps', steps, ARGUMENT_SCHEMAS.steps);
  const { azimuth, range, flags, counts, stripes, fits, health, warnings } =
    postprocessing.postprocess(run, parsed);
  return { azimuth, range, flags, counts, stripes, fits, health, warnings };
}

/** The offsets of `run` after `steps`, in `units`. They are NaN where a window has none. */
export async function convertUnits(
  run: RunRecord,
  units: UnitChoice,
  steps: PostprocessOptions = {},
) {
  parseArgument('run', run, ARGUMENT_SCHEMAS.record);
  const { conversion, pixels } = await prepareConversion(
    createProduct(run, {
      units: parseArgument('units', units, ARGUMENT_SCHEMAS.units),
      steps: parseArgument('steps', steps, ARGUMENT_SCHEMAS.steps),
    }),
  );
  return { ...conversion.convert(pixels), symbol: conversion.symbol, labels: conversion.labels };
}

/** An image over samples that are already in memory, packed row by row. They are not copied. */
export function memoryRaster(
  info: Pick<RasterInfo, 'width' | 'height' | 'sampleType'> & Partial<RasterInfo>,
  samples: ArrayBufferView,
): Raster {
  parseArgument('info', info, ARGUMENT_SCHEMAS.rasterInfo);
  parseArgument('samples', samples, ARGUMENT_SCHEMAS.samples);
  return memory.memoryRaster(info, samples);
}

/** The same samples with the metadata of `overrides`. */
export function overrideMetadata(
  images: ImagePair,
  overrides: metadata.MetadataOverrides,
): ImagePair {
  parseArgument('images', images, ARGUMENT_SCHEMAS.images);
  parseArgument('overrides', overrides, metadata.metadataOverridesSchema);
  return metadata.overrideMetadata(images, overrides);
}

/** The values in `rect`, row by row, two to a complex sample. No-data values are left as stored. */
export async function readPixels(
  raster: Raster,
  rect?: Rect,
  signal?: AbortSignal,
): Promise<Float32Array> {
  parseArgument('raster', raster, ARGUMENT_SCHEMAS.raster);
  parseArgument('rect', rect, ARGUMENT_SCHEMAS.rect);
  parseArgument('signal', signal, ARGUMENT_SCHEMAS.signal);
  return decode.readPixels(raster, rect, signal);
}

/** Reads ISCE's per-window gross offsets. */
export function readGrossFile(name: string, bytes: Uint8Array): grossSources.GrossSource {
  parseArgument('name', name, ARGUMENT_SCHEMAS.string);
  parseArgument('bytes', bytes, ARGUMENT_SCHEMAS.bytes);
  return grossSources.readGrossFile(name, bytes);
}

/** Reads a CSV of gross offsets on a grid, which may be uneven. */
export function readTiePoints(name: string, text: string): grossSources.GrossSource {
  parseArgument('name', name, ARGUMENT_SCHEMAS.string);
  parseArgument('text', text, ARGUMENT_SCHEMAS.string);
  return tiePoints.readTiePoints(name, text);
}

/** Gross offsets that follow the `ok` windows of an earlier run. */
export function grossFromResult(
  name: string,
  run: Pick<RunRecord, 'layout' | 'results'>,
): grossSources.GrossSource {
  parseArgument('name', name, ARGUMENT_SCHEMAS.string);
  parseArgument('run', run, ARGUMENT_SCHEMAS.run);
  return grossSources.grossFromResult(name, run);
}

export function resultAt(
  results: windowResults.OffsetField,
  index: number,
): windowResults.WindowResult {
  parseArgument('results', results, ARGUMENT_SCHEMAS.results);
  assertWindowIndex(index, results.status.length);
  return windowResults.resultAt(results, index);
}

export function countStatuses(status: Uint8Array): Record<windowResults.StatusName, number> {
  parseArgument('status', status, ARGUMENT_SCHEMAS.bytes);
  return windowResults.countStatuses(status);
}

export function windowCount(layout: layouts.WindowLayout): number {
  parseArgument('layout', layout, ARGUMENT_SCHEMAS.layout);
  return layouts.windowCount(layout);
}

/** The position of a window's result, in pixel indices of the reference. */
export function windowCentre(layout: layouts.WindowLayout, index: number): AxisPair {
  assertWindowIndex(index, windowCount(layout));
  return layouts.windowCentre(layout, index);
}

export interface ExportRunOptions {
  /** Default: `isce` for a grid and `csv` for points. */
  readonly format?: OutputFormat;
  readonly steps?: PostprocessOptions;
  readonly units?: UnitChoice;
  /** Writes a north-up map, as `geotiff` unless `format` is `netcdf`. */
  readonly geocode?: GeocodeOptions;
  /** Writes the run minus this one. */
  readonly subtract?: RunRecord;
}

/** The files of `driftscope run --op name` in memory, the main file first. */
export async function exportRun(
  run: RunRecord & Partial<PairRun>,
  name: string,
  options: ExportRunOptions = {},
): Promise<OutputFile[]> {
  parseArgument('run', run, ARGUMENT_SCHEMAS.record);
  parseArgument('name', name, ARGUMENT_SCHEMAS.path);
  const { steps, units, geocode } = parseArgument(
    'options',
    options,
    ARGUMENT_SCHEMAS.writeOptions.omit({ overwrite: true }),
  );
  const format = writers.selectFormat(run.layout.kind === 'points', options);
  if (format === 'isce' && units && units.unit !== 'px')
    throw new InputError(
      `ISCE files hold pixels. For ${units.unit}, set options.format to 'geotiff' or 'csv'.`,
    );
  return writers.exportRun(run, format, name, {
    steps,
    units,
    geocode,
    subtract: options.subtract,
    grossSource: run.config && grossSources.describeGross(run.config.gross),
    mask: run.config?.mask,
  });
}
