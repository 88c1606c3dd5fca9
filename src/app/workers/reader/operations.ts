// The operations of each reading worker. Every export can be called from the main thread.
import type { AxisPair } from '../../../core/axes';
import type { Plane } from '../../../core/plane';
import type { Rect } from '../../../core/rect';
import type { RasterPlan } from '../../../io/datasets/descriptor';
import { sampleIndices } from '../../../io/datasets/geolocation';
import { openDataset } from '../../../io/datasets/open';
import { readOverview } from '../../../io/rasters/overview';
import { createBlobFileSet, type PathedFile } from '../../../io/sources/blob-files';
import { getBaseName } from '../../../io/sources/paths';
import { deflate } from '../../../io/writers/tiff-writer';
import type { Raster, RasterInfo, ImageRole } from '../../../model/raster';
import { getBytesPerSample } from '../../../model/sample-type';
import type { WindowLayout } from '../../../model/window-grid';
import type { SampleName } from '../../../simulate/sample-list';
import type { SceneRow } from '../../../simulate/simulate';
import { isAmong, type ImageSource } from '../image-source';
import { runBlobTask } from '../pair-blob';
import type { Task } from '../protocol';
import { type HeaderlessSpec, describeHeaderlessDataset } from '../../../io/datasets/headerless';
import { serve } from '../serve';

/** Each worker opens an image for itself, on first use. */
const images = new Map<number, { source: ImageSource; raster?: Promise<Raster> }>();

async function getRaster(imageId: number): Promise<Raster> {
  const image = images.get(imageId);
  if (!image) throw new DOMException('The image was closed.', 'AbortError');
  image.raster ??= openDataset(createBlobFileSet(image.source.files), image.source.plan);
  return image.raster;
}

export function registerImage({ id, source }: { id: number; source: ImageSource }): void {
  images.set(id, { source });
}

export function closeImage(id: number): void {
  images.delete(id);
}

interface ReadRequest {
  readonly imageId: number;
  readonly rect: Rect;
  /** `rect` is in the pixels of this burst of a joined image. */
  readonly burst?: number;
  readonly into: Uint8Array<ArrayBuffer>;
}

/** Fills a buffer that the engine lends with the samples to correlate, and moves it back. */
export async function read({ imageId, rect, burst, into }: ReadRequest, task: Task) {
  const raster = await getRaster(imageId);
  const reader = burst === undefined ? (raster.baseband ?? raster) : raster.getBurstReader!(burst);
  await reader.read(rect, into, task.signal);
  task.transfer(into.buffer);
  return into;
}

export async function hasBaseband(imageId: number): Promise<boolean> {
  return (await getRaster(imageId)).baseband !== undefined;
}

export async function readGround(
  { imageId, layout }: { imageId: number; layout: WindowLayout },
  task: Task,
) {
  return (await getRaster(imageId)).readGround?.(layout, task.signal);
}

interface OverviewRequest {
  readonly imageId: number;
  /** A row of neighbouring tiles, which share their line reads. */
  readonly rect: Rect;
  readonly step: AxisPair;
  readonly tileWidth: number;
}

export async function readOverviewTiles(request: OverviewRequest, task: Task): Promise<Plane[]> {
  const { imageId, rect, step, tileWidth } = request;
  const whole = await readOverview(await getRaster(imageId), rect, step, task.signal);
  return Array.from({ length: Math.ceil(whole.width / tileWidth) }, (_, tile) => {
    const width = Math.min(tileWidth, whole.width - tile * tileWidth);
    const values = new Float32Array(width * whole.height);
    for (let row = 0; row < whole.height; row++) {
      const start = row * whole.width + tile * tileWidth;
      values.set(whole.values.subarray(start, start + width), row * width);
    }
    task.transfer(values.buffer);
    return { height: whole.height, width, values };
  });
}

const PROBE_COUNT = 7;
const PROBE_FILE_COUNT = 32;
const PROBE_BYTES = 4096;

function listSamplePaths({ layout }: RasterPlan): string[] {
  if (layout.kind === 'mosaic') return layout.pieces.flatMap(({ plan }) => listSamplePaths(plan));
  if (layout.kind === 'polar') return [layout.amplitude, layout.phase].flatMap(listSamplePaths);
  if ('source' in layout) return listSamplePaths(layout.source);
  if (layout.kind === 'iq') return [layout.real, layout.imaginary].flatMap(listSamplePaths);
  return [layout.path];
}

/** A Zarr array can have thousands of files, and a few of them identify it. */
function sampleChunkFiles(files: readonly PathedFile[]): PathedFile[] {
  const sorted = files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  return sampleIndices(sorted.length, PROBE_FILE_COUNT).map((index) => sorted[index]);
}

/** Some content counts too: the images of an unpacked stack can share name, size and time. */
async function hashFile({ path, file }: PathedFile): Promise<string> {
  const length = Math.min(PROBE_BYTES, file.size);
  const probes = new Uint8Array(PROBE_COUNT * length);
  const source = await createBlobFileSet([{ path, file }]).open(path);
  await source.read(
    Array.from({ length: PROBE_COUNT }, (_, index) => ({
      // Off the round fractions, where rows tend to start with a border of zeros.
      offset: Math.floor((file.size - length) * ((index + 0.37) / PROBE_COUNT)),
      into: probes.subarray(index * length, (index + 1) * length),
    })),
  );
  const [digest] = new BigUint64Array(await crypto.subtle.digest('SHA-256', probes));
  return [getBaseName(path), file.size, digest].join();
}

/**
 * Reads one sample, so that an image that cannot be decoded is refused before it replaces another,
 * and returns its fingerprint. That leaves out directories, sidecars and geometry, which may differ
 * when the same pixels are given again.
 */
export async function probe({ plan, files }: ImageSource) {
  const { name, height, width, sampleType, byteOrder } = plan.info;
  const raster = await openDataset(createBlobFileSet(files), plan);
  const sample = new Uint8Array(getBytesPerSample(sampleType));
  await raster.read({ row: 0, column: 0, height: 1, width: 1 }, sample);
  const paths = listSamplePaths(plan);
  const used = files.filter((file) => isAmong(paths, file));
  const rasters = /^(Zarr|ZNAP)$/.test(plan.info.format) ? sampleChunkFiles(used) : used;
  const identities = await Promise.all(rasters.map(hashFile));
  const offset = plan.layout.kind === 'raw' && plan.layout.offset;
  const contentId = [
    name,
    height,
    width,
    sampleType,
    byteOrder,
    offset,
    ...identities.sort(),
  ].join();
  const times = rasters.map(({ file }) => (file instanceof File ? file.lastModified : 0));
  return { contentId, fingerprint: [contentId, ...times.sort((a, b) => a - b)].join() };
}

export { deflate, runBlobTask };

/** Serves reads to the engine worker, and the tasks of an inversion to the analysis worker. */
export function acceptPort(port: MessagePort): void {
  serve(port, { read, readGround, hasBaseband, runBlobTask, deflate });
}

export async function discover(files: readonly PathedFile[], task: Task) {
  const { discoverDatasets } = await import('../../../io/datasets/discover');
  return discoverDatasets(createBlobFileSet(files), task.signal);
}

export function describeHeaderless({ file, spec }: { file: PathedFile; spec: HeaderlessSpec }) {
  return describeHeaderlessDataset(createBlobFileSet([file]), file.path, spec);
}

export async function tabulateSample(input: { name: SampleName; rows: number[] }, task: Task) {
  const { tabulateSampleRows } = await import('../../../simulate/samples');
  const rows = tabulateSampleRows(input.name, input.rows);
  task.transfer(...rows.flatMap((row) => Object.values({ ...row }).map(({ buffer }) => buffer)));
  return rows;
}

export async function simulateImage(input: {
  name: SampleName;
  slot: ImageRole;
  rows: readonly SceneRow[];
}): Promise<ImageSource> {
  const { simulateSampleImage } = await import('../../../simulate/samples');
  const { info, blob } = simulateSampleImage(input.name, input.slot, input.rows);
  const path = info.name;
  const pixelStride = getBytesPerSample(info.sampleType);
  const rowStride = pixelStride * info.width;
  return {
    plan: { info, layout: { kind: 'raw', path, offset: 0, pixelStride, rowStride } },
    files: [{ path, file: blob }],
  };
}

export async function findDemPaths(files: readonly PathedFile[]) {
  return (await import('../../../io/terrain/read-dem')).findDemPaths(createBlobFileSet(files));
}

export async function readOrbit({
  files,
  info,
}: {
  files: readonly PathedFile[];
  info: RasterInfo;
}) {
  const { replaceOrbit } = await import('../../../io/terrain/orbit-files');
  return replaceOrbit(createBlobFileSet(files), info);
}
