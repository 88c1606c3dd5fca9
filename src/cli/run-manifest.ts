// What the summary records to identify a finished run: the request and the files' checksums.
import { hash } from 'node:crypto';
import { createReadStream, existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { z } from 'zod';
import { pair } from '../core/axes';
import { listAxisNodes } from '../geometry/footprint';
import { locatePixels } from '../geometry/terrain-model';
import { roundOffsets } from '../model/window-grid';
import { computePriorOffsets } from '../pipeline/gross/prior-offsets';
import { planLattice } from '../pipeline/pair-masks';
import { formatJson } from '../core/json';
import { readSamples } from '../io/rasters/decode';
import { replaceTypedArrays } from '../io/storage/run-config-schema';
import { createTextFile, type OutputFile } from '../io/writers/output-file';
import { getBounds, type ImagePair, type Raster } from '../model/raster';
import type { RunConfig } from '../model/run-config';
import type { RunSetup } from './run-setup';

export const MAX_FULLY_HASHED_SAMPLES = 2 ** 20;
const PATCH_COUNT = 16;
const PATCH_HEIGHT = 16;
const PATCH_WIDTH = 256;
/** Coprime to PATCH_COUNT, so that each patch has its own rows and its own columns. */
const PATCH_COLUMN_STRIDE = 7;

export function computeDigest(value: unknown): string {
  const data = value instanceof Uint8Array ? value : JSON.stringify(replaceTypedArrays(value));
  return hash('sha256', data).slice(0, 16);
}

async function readSampleDigest(raster: Raster): Promise<string> {
  const { info } = raster;
  if (info.height * info.width <= MAX_FULLY_HASHED_SAMPLES)
    return computeDigest(await readSamples(raster, getBounds(info)));
  const [height, width] = [Math.min(PATCH_HEIGHT, info.height), Math.min(PATCH_WIDTH, info.width)];
  const getStart = (index: number, maxStart: number) =>
    Math.floor((((index % PATCH_COUNT) + 0.5) / PATCH_COUNT) * maxStart);
  const patches = await Promise.all(
    Array.from({ length: PATCH_COUNT }, (_, index) => {
      const row = getStart(index, info.height - height);
      const column = getStart(index * PATCH_COLUMN_STRIDE, info.width - width);
      return readSamples(raster, { row, column, height, width });
    }),
  );
  return computeDigest(Buffer.concat(patches));
}

const sampleDigests = new WeakMap<Raster, Promise<string>>();

/** Identifies an image by its samples, since paths and modification times change in a copy. */
export function computeSampleDigest(raster: Raster): Promise<string> {
  return sampleDigests.getOrInsertComputed(raster, readSampleDigest);
}

async function describeImage(raster: Raster) {
  const { name, width, height, sampleType, byteOrder, noData } = raster.info;
  const { date, spacingMetres, incidenceDegrees, geolocation } = raster.info;
  return {
    name,
    width,
    height,
    sampleType,
    byteOrder,
    noData,
    date,
    spacingMetres,
    incidenceDegrees,
    // A geolocation grid is left out: it is derived, and its last digits can depend on the host.
    transform: geolocation?.kind === 'transform' ? geolocation.transform : undefined,
    orbitFile: raster.info.radar?.orbit.fileName,
    sampleDigest: await computeSampleDigest(raster),
  };
}

/** Identifies the terrain by its heights in decimetres, since its files may be moved or renamed. */
async function describeTerrain({ reference, grid, terrain }: ImagePair) {
  if (!terrain) return undefined;
  const { info } = grid ?? reference;
  const pixels = listAxisNodes(info.height, PATCH_COUNT).flatMap((row) =>
    listAxisNodes(info.width, PATCH_COUNT).map((column) => pair(row, column)),
  );
  const positions = await locatePixels(info, terrain, pixels);
  return { heightDigest: computeDigest(positions.map(({ height }) => Math.round(10 * height))) };
}

/** Identifies the prior by the whole-pixel offsets that it predicts across the image. */
async function describePrior(images: ImagePair) {
  if (!images.prior) return undefined;
  const offsets = await computePriorOffsets(
    images,
    images.prior,
    planLattice(images.reference.info),
  );
  return { offsetDigest: computeDigest(roundOffsets(offsets)) };
}

function describeGrossSource({ gross }: RunConfig) {
  // A bulk shift is measured again in each run, and the name of a file does not affect results.
  if (!gross) return { kind: 'bulk' };
  const offsets = 'offsets' in gross ? gross.offsets : 'grid' in gross ? gross.grid : undefined;
  return { kind: gross.kind, digest: offsets && computeDigest(offsets) };
}

/** Everything besides `params` that determines the outputs, with large values as digests. */
export async function describeRequest(
  { flags, settings, format }: Pick<RunSetup, 'flags' | 'settings' | 'format'>,
  config: RunConfig,
  images: ImagePair,
) {
  // The images hold the metadata in effect. Any other setting is recorded as it is.
  const {
    params: _params,
    metadata: _metadata,
    // The summary records the mask itself.
    mask: _mask,
    steps: { regions, ...steps } = {},
    units,
    ...others
  } = settings;
  const [reference, secondary] = await Promise.all(
    [images.reference, images.secondary].map(describeImage),
  );
  return {
    ...others,
    backwardCheck: flags.backwardCheck,
    reference,
    secondary,
    grid: images.grid && (await describeImage(images.grid)),
    terrain: await describeTerrain(images),
    prior: await describePrior(images),
    gross: describeGrossSource(config),
    points: config.points && { count: config.points.length, digest: computeDigest(config.points) },
    steps: { ...steps, regionsDigest: regions?.length ? computeDigest(regions) : undefined },
    // ISCE files always hold pixels.
    units: format === 'isce' || (units?.unit === 'px' && !settings.geocode) ? undefined : units,
  };
}

export type RunRequest = Awaited<ReturnType<typeof describeRequest>>;

const isRecord = (value: unknown) =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** One phrase for each leaf value that differs, such as `params.skip.range was 20, is now 21`. */
export function listDifferences(recorded: unknown, requested: unknown, path = ''): string[] {
  if (isRecord(recorded ?? {}) && isRecord(requested ?? {})) {
    const [before, after] = [Object(recorded), Object(requested)];
    return Object.keys({ ...before, ...after }).flatMap((key) =>
      listDifferences(before[key], after[key], path ? `${path}.${key}` : key),
    );
  }
  // JSON stores NaN as null.
  const [before, after] = [recorded, requested].map((value) => JSON.stringify(value) ?? 'unset');
  return before === after ? [] : [`${path} was ${before}, is now ${after}`];
}

const CHUNK_BYTES = 2 ** 24;

export const fileRecordsSchema = z.array(
  z.object({ name: z.string(), bytes: z.int().optional(), crc32: z.int().optional() }),
);
export type FileRecord = z.infer<typeof fileRecordsSchema>[number];

/** ISCE and GDAL rewrite these in place, so only their completeness is checked. */
export const isSidecar = (name: string) => /\.(xml|vrt)$/.test(name);

function describeFile({ name, bytes }: OutputFile): FileRecord {
  if (isSidecar(name)) return { name };
  let checksum = 0;
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES)
    checksum = crc32(bytes.subarray(start, start + CHUNK_BYTES), checksum);
  return { name, bytes: bytes.length, crc32: checksum };
}

/** Adds `request` and the checksums of the other files to the summary, which is the last file. */
export function addManifest(files: readonly OutputFile[], request: RunRequest): OutputFile[] {
  const [dataFiles, { name, bytes }] = [files.slice(0, -1), files[files.length - 1]];
  const summary: object = JSON.parse(new TextDecoder().decode(bytes));
  const manifest = { request, files: dataFiles.map(describeFile) };
  return [...dataFiles, createTextFile(name, formatJson({ ...summary, ...manifest }))];
}

async function computeFileChecksum(path: string): Promise<number> {
  let checksum = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES }))
    checksum = crc32(chunk, checksum);
  return checksum;
}

/** One phrase for each file in `directory` that is missing or does not match its record. */
export async function listFileDefects(
  directory: string,
  records: readonly FileRecord[],
): Promise<string[]> {
  const defects: string[] = [];
  for (const record of records) {
    const name = basename(record.name);
    const path = join(directory, name);
    const size = existsSync(path) ? statSync(path).size : undefined;
    if (size === undefined) defects.push(`${name} is missing`);
    else if (isSidecar(name)) {
      if (!/<\/(imageFile|VRTDataset)>\s*$/.test(readFileSync(path, 'utf8')))
        defects.push(`${name} is truncated`);
    } else if (size !== (record.bytes ?? size))
      defects.push(`${name} has ${size} bytes, expected ${record.bytes}`);
    else if (record.crc32 !== undefined && record.crc32 !== (await computeFileChecksum(path)))
      defects.push(`${name} does not match the checksum in the summary`);
  }
  return defects;
}
