// The one path from a finished run to output files, for the web app, the CLI and the library.
import { InputError } from '../../core/errors';
import { computeIntervalDays, UNITS } from '../../geometry/units';
import type { UnitChoice } from '../../model/unit-choice';
import { hasPostprocessing, NO_POSTPROCESSING } from '../../model/postprocess-options';
import { createRawField } from '../../model/quality-flags';
import type { RunRecord } from '../../model/run-record';
import { computeDifference } from '../../postprocess/difference';
import { postprocess, type PostprocessResult } from '../../postprocess/postprocess';
import { exportCsv } from './csv';
import type { ExportProduct } from './export-product';
import { createGeocodedRaster } from './geocoded-raster';
import { streamGeoTiff } from './geotiff';
import { streamNetCdf } from './netcdf';
import { createWindowRaster } from './run-raster';
import { createIsceFiles, listIsceFileNames } from './isce-files';
import { collectFile, type OUTPUT_FORMATS, type OutputFile } from './output-file';
import { createRunSummaryFile, type Provenance } from './run-summary';

export type OutputFormat = (typeof OUTPUT_FORMATS)[number];

function createRaster(product: ExportProduct, format: 'geotiff' | 'netcdf') {
  const { geocode } = product;
  return geocode ? createGeocodedRaster(product, geocode) : createWindowRaster(product, format);
}

export async function exportGeoTiff(name: string, product: ExportProduct): Promise<OutputFile> {
  return collectFile(streamGeoTiff(name, await createRaster(product, 'geotiff')));
}

async function exportNetCdf(name: string, product: ExportProduct): Promise<OutputFile> {
  return collectFile(streamNetCdf(name, await createRaster(product, 'netcdf')));
}

const SINGLE_FILE_FORMATS = {
  geotiff: { extension: '.tif', write: exportGeoTiff },
  netcdf: { extension: '.nc', write: exportNetCdf },
  csv: { extension: '.csv', write: exportCsv },
};

export interface ExportOptions extends Omit<Provenance, 'difference'> {
  /** A unit to add beside pixels. ISCE files hold pixels only. */
  readonly units?: UnitChoice;
  /** Exports the run minus this one, each after `steps`. */
  readonly subtract?: RunRecord;
}

/** Every name that `exportRun` may return, in its order. */
export function listOutputNames(format: OutputFormat, name: string): string[] {
  if (format === 'isce') return listIsceFileNames(name);
  const mainName = name + SINGLE_FILE_FORMATS[format].extension;
  return [mainName, `${mainName}.json`];
}

function assertComparable(run: RunRecord, other: RunRecord, units?: UnitChoice): void {
  const sizes = [run, other].map(({ reference }) => `${reference.height} × ${reference.width}`);
  if (sizes[0] !== sizes[1])
    throw new InputError(`A difference needs references of one size, not ${sizes.join(' and ')}.`);
  const days = [run, other].map(computeIntervalDays);
  if (units && UNITS[units.unit].perMetrePerDay && days[0] !== days[1]) {
    throw new InputError(
      `A difference in ${units.unit} needs runs of one time interval, not ${days.map((value) => value ?? 'unknown').join(' and ')} days.`,
    );
  }
}

/** Applies `steps`, unless `processed` is given, and then `subtract`. */
export function createProduct(
  run: RunRecord,
  { subtract, ...options }: ExportOptions,
): ExportProduct {
  const { steps = NO_POSTPROCESSING } = options;
  const applySteps = (record: RunRecord) =>
    hasPostprocessing(steps) ? postprocess(record, steps) : undefined;
  const processed = options.processed ?? applySteps(run);
  const health = options.health ?? (processed ?? postprocess(run, steps)).health;
  if (!subtract) return { ...options, run, processed, health };
  assertComparable(run, subtract, options.units);
  const createOperand = ({ layout, results }: RunRecord, fields?: PostprocessResult) => ({
    ...(fields ?? createRawField(results)),
    layout,
  });
  const fields = computeDifference(
    createOperand(run, processed),
    createOperand(subtract, applySteps(subtract)),
  );
  return { ...options, run, processed, health, difference: { fields, subtracted: subtract } };
}

/** `format`, or else the default for a map, a list of points or a grid. */
export function selectFormat(
  hasPoints: boolean,
  { format, geocode }: { readonly format?: OutputFormat } & Pick<ExportOptions, 'geocode'>,
): OutputFormat {
  return format ?? (geocode ? 'geotiff' : hasPoints ? 'csv' : 'isce');
}

/** Throws unless `format` can hold a geocoded result. */
export function assertGeocodedFormat(format: OutputFormat): void {
  if (format === 'isce' || format === 'csv')
    throw new InputError(`A geocoded result is written as geotiff or netcdf, not as ${format}.`);
}

/** The files of `format`: the main file first and the summary last. */
export async function exportRun(
  run: RunRecord,
  format: OutputFormat,
  name: string,
  options: ExportOptions = {},
): Promise<OutputFile[]> {
  const product = createProduct(run, options);
  if (options.geocode) assertGeocodedFormat(format);
  if (format !== 'isce') {
    const file = await SINGLE_FILE_FORMATS[format].write(name, product);
    return [file, createRunSummaryFile(run, file.name, product, file.bytes.length)];
  }
  const { layout } = run;
  if (layout.kind !== 'grid')
    throw new InputError('ISCE files cannot hold a list of points. Export it as CSV.');
  if (product.difference)
    throw new InputError('ISCE files cannot hold a difference. Export it as GeoTIFF or CSV.');
  return createIsceFiles({ ...run, layout }, name, product);
}
