// Long computations that need neither the GPU nor the images. Every export can be called from the main thread.
import { MAX_CSV_CHARACTERS } from '../../../core/csv';
import { InputError } from '../../../core/errors';
import { formatBytes } from '../../../core/format';
import { decodeText } from '../../../io/headers/text';
import type { OpenedResults, ResultContext } from '../../../io/results/isce-results';
import { locateShapes, type Shapes } from '../../../io/masks/locate-shapes';
import { readMaskFile, readRegions } from '../../../io/masks/read-mask';
import { createBlobFileSet, type PathedFile } from '../../../io/sources/blob-files';
import { computeHillshade } from '../../../geometry/hillshade';
import * as polygons from '../../../io/tables/polygons';
import { readPoints } from '../../../io/tables/points';
import { readTiePoints } from '../../../io/tables/tie-points';
import {
  createProduct,
  exportRun,
  type ExportOptions,
  type OutputFormat,
} from '../../../io/writers/export-run';
import { createRunSummaryFile } from '../../../io/writers/run-summary';
import { readGrossFile } from '../../../model/gross-source';
import { RESULT_BANDS, type OffsetField } from '../../../model/offset-field';
import type { PolygonRole, PostprocessOptions } from '../../../model/postprocess-options';
import { QualityFlag, type FlaggedField } from '../../../model/quality-flags';
import type { RasterInfo } from '../../../model/raster';
import type { RunConfig } from '../../../model/run-config';
import type { RunRecord } from '../../../model/run-record';
import { MAX_WINDOWS, type WindowLayout } from '../../../model/window-grid';
import type { CorrectionName } from '../../../model/correction';
import { createCorrection, type CorrectedRun } from '../../../postprocess/correction';
import { computeDifference, type PositionedField } from '../../../postprocess/difference';
import {
  REQUIRED_BANDS,
  createPostprocessor,
  type PostprocessResult,
} from '../../../postprocess/postprocess';
import { filterWindows } from '../../../postprocess/sampling';
import { summariseWindows, type AxisSummaries } from '../../../postprocess/stable-ground';
import type { Task } from '../protocol';
import { loadTerrain, locateImage, readTerrainData, type TerrainSource } from '../terrain-source';
import { BlobReader, BlobWriter, ZipWriter } from '@zip.js/zip.js/lib/zip-core-custom.js';
import { readProject } from '../../../io/storage/project-file';

export { connectReader } from '../reader-ports';
export * from './stack-operations';
export { writeProject } from '../../../io/storage/project-file';

export async function readPolygons({
  terrain,
  ...request
}: polygons.PolygonsRequest & { terrain?: TerrainSource }) {
  return polygons.readPolygons({
    ...request,
    reference: await locateImage(request.reference, terrain),
  });
}

/** Not in a reader, where each of its steps would wait for the decoding of map tiles. */
export async function readTerrain(source: TerrainSource, task: Task) {
  const dem = await readTerrainData(source);
  for (const { heights } of dem?.tiles ?? []) task.transfer(heights.buffer);
  return dem;
}

export async function shadeTerrain(source: TerrainSource) {
  return computeHillshade(source.reference, (await loadTerrain(source))!);
}

export function computeCorrection(request: {
  run: CorrectedRun;
  name: CorrectionName;
  steps: PostprocessOptions;
}) {
  return createCorrection(request.run, request.name, request.steps);
}

export function readProjectFile(file: File) {
  return readProject(file.name, file);
}

/** Copies of the displayed fields, so that moving a slider sends only the options. */
const cachedFields = new Map<
  string,
  { results: Partial<OffsetField>; process?: (steps: PostprocessOptions) => PostprocessResult }
>();

export function cacheBands({ key, bands }: { key: string; bands: Partial<OffsetField> }): void {
  cachedFields.set(key, { results: { ...cachedFields.get(key)?.results, ...bands } });
}

export function evictOtherFields(keptKeys: readonly string[]): void {
  for (const key of cachedFields.keys()) if (!keptKeys.includes(key)) cachedFields.delete(key);
}

/** Returns undefined if the field `key` is not cached, as after a restart. */
export function postprocessField(
  { key, layout, steps }: { key: string; layout: WindowLayout; steps: PostprocessOptions },
  task: Task,
): PostprocessResult | undefined {
  const cached = cachedFields.get(key);
  if (!cached || !REQUIRED_BANDS.every((name) => cached.results[name])) return undefined;
  cached.process ??= createPostprocessor({ layout, results: cached.results as OffsetField });
  const processed = cached.process(steps);
  const { azimuth, range, flags, stable } = processed;
  task.transfer(azimuth.buffer, range.buffer, flags.buffer, stable.buffer);
  return processed;
}

export function subtractFields(
  { first, second }: { first: PositionedField; second: PositionedField },
  task: Task,
): { fields: FlaggedField; summary: AxisSummaries } {
  const fields = computeDifference(first, second);
  const { azimuth, range, flags } = fields;
  const shared = filterWindows(flags.length, (index) => flags[index] === QualityFlag.ok);
  task.transfer(azimuth.buffer, range.buffer, flags.buffer);
  return { fields, summary: summariseWindows(fields, shared) };
}

/** Emits each result as it is read, so that a bad one does not lose those before it. */
export async function readResults(
  {
    given,
    context,
    terrain,
  }: { given: readonly PathedFile[]; context: ResultContext; terrain?: TerrainSource },
  task: Task<OpenedResults>,
): Promise<void> {
  const files = createBlobFileSet(given);
  const { readResultFiles } = await import('../../../pipeline/read-results');
  for await (const opened of readResultFiles(files, context, () => loadTerrain(terrain))) {
    task.emit(opened, [...new Set(RESULT_BANDS.map((name) => opened.record.results[name].buffer))]);
  }
}

interface RegionFiles {
  readonly given: readonly PathedFile[];
  readonly reference: RasterInfo;
  readonly terrain?: TerrainSource;
}

export async function locateOnTerrain(input: { shapes: Shapes; terrain: TerrainSource }) {
  return locateShapes(input.shapes, await locateImage(input.terrain.reference, input.terrain));
}

export async function readMask({ given, reference, terrain }: RegionFiles) {
  return (await readMaskFile(createBlobFileSet(given), await locateImage(reference, terrain))).part;
}

export async function readRegionFile({
  given,
  reference,
  terrain,
  role,
}: RegionFiles & { role: PolygonRole }) {
  return readRegions(createBlobFileSet(given), await locateImage(reference, terrain), role);
}

type PositionsFile = { readonly file: File } & (
  | { readonly kind: 'file' | 'tie-points' }
  | { readonly kind: 'points'; readonly reference: RasterInfo; readonly terrain?: TerrainSource }
);

/** Reads gross offsets or points into the part of a `RunConfig` that they set. */
export async function readPositions(
  input: PositionsFile,
): Promise<Pick<RunConfig, 'gross' | 'points'>> {
  const { name, size } = input.file;
  const limit = input.kind === 'file' ? 8 * MAX_WINDOWS : MAX_CSV_CHARACTERS;
  if (size > limit) {
    throw new InputError(
      `${name} holds ${formatBytes(size)}, over the limit of ${formatBytes(limit)}. Check that it is the right file.`,
    );
  }
  const bytes = new Uint8Array(await input.file.arrayBuffer());
  if (input.kind === 'points')
    return {
      points: await readPoints(
        name,
        decodeText(bytes),
        await locateImage(input.reference, input.terrain),
      ),
    };
  return {
    gross:
      input.kind === 'file' ? readGrossFile(name, bytes) : readTiePoints(name, decodeText(bytes)),
  };
}

export type ExportFormat = OutputFormat | 'summary';

/** Returns `File` objects, which pass between threads without a copy. */
export async function exportFiles(input: {
  record: RunRecord;
  format: ExportFormat;
  name: string;
  options: ExportOptions;
}): Promise<File[]> {
  const { record, format, name, options } = input;
  const files =
    format === 'summary'
      ? [createRunSummaryFile(record, name, createProduct(record, options))]
      : await exportRun(record, format, name, options);
  return files.map((file) => new File([file.bytes], file.name));
}

/** Stored, not deflated: float offsets hardly compress. */
export async function zipFiles(files: readonly File[]): Promise<Blob> {
  const zip = new ZipWriter(new BlobWriter(), { level: 0, useWebWorkers: false });
  for (const file of files) await zip.add(file.name, new BlobReader(file));
  return zip.close();
}
