// Streams the secondary, resampled onto the reference's grid, as a complex raster with its sidecars.
import { mapAhead } from '../../core/async';
import { pair } from '../../core/axes';
import { InputError } from '../../core/errors';
import { intersectRects, moveRect, type Rect } from '../../core/rect';
import type { Engine } from '../../engine/engine';
import type { RunOptions } from '../../engine/request';
import { splitIntoTiles } from '../../engine/sample-cache/page-layout';
import { CARRIER_BLOCK } from '../../engine/stages/amplitudes';
import { createSlcSidecars } from '../../io/writers/isce-raster';
import type { OutputFile, StreamedFile } from '../../io/writers/output-file';
import type { CorrectionName } from '../../model/correction';
import type { OffsetGrid } from '../../model/offset-grid';
import { getBounds, getPairInfo, getSize, type ImagePair, type PairInfo } from '../../model/raster';
import type { RunRecord } from '../../model/run-record';
import { getMeasuredCarrier } from './carrier';
import {
  assertCoregistrable,
  hasDescribedBursts,
  listCoregisteredParts,
  type CoregisteredPart,
} from './parts';

export interface Correction {
  readonly name: CorrectionName;
  readonly offsets: OffsetGrid;
}

/** One strip is being written, and these are being read, resampled and copied back. */
const STRIPS_AHEAD = 3;
/** Thinner strips would be mostly halo. */
const MIN_STRIP_ROWS = 64;

/** Throws if the secondary cannot be resampled with its phase. Returns what is assumed of its carrier. */
export async function checkResampling(images: ImagePair): Promise<string | undefined> {
  await assertCoregistrable(images);
  if (hasDescribedBursts(images)) return undefined;
  const { kind } = await getMeasuredCarrier(images.secondary);
  const { name } = images.secondary.info;
  if (kind === 'mosaic')
    throw new InputError(
      `${name} is a mosaic of TOPS bursts that its header does not describe, so the Doppler frequency of each line, and with it the resampled phase, is unknown. Resample the original product, or one burst at a time.`,
    );
  return kind === 'burst'
    ? `${name} is taken as one TOPS burst, with a Doppler centroid of under half a cycle per line at its middle line.`
    : undefined;
}

/** A run's offsets leave out the geometric ones of its own terrain, so they fit no other. */
export function assertRunOfPair(run: RunRecord, images: ImagePair): void {
  const describe = ({ reference, secondary }: PairInfo, terrain: RunRecord['terrain']) =>
    `${reference.height} x ${reference.width} and ${secondary.height} x ${secondary.width} pixels, terrain ${JSON.stringify(terrain ?? 'none')}`;
  const [actual, expected] = [
    describe(getPairInfo(images), images.terrain?.choice),
    describe(run, run.terrain),
  ];
  if (actual !== expected)
    throw new InputError(`images (${actual}) differ from those of run (${expected}).`);
}

export function createResampledSidecars(
  { reference, secondary }: ImagePair,
  name: string,
  correctionName: CorrectionName,
): OutputFile[] {
  const description = `${secondary.info.name} on the grid of ${reference.info.name}, correction ${correctionName}`;
  return createSlcSidecars(name, getSize(reference.info), description);
}

async function resampleStrip(
  engine: Engine,
  parts: readonly CoregisteredPart[],
  strip: Rect,
  signal?: AbortSignal,
): Promise<Float32Array> {
  const blockCount = Math.ceil(engine.maxTilePixels / strip.height / CARRIER_BLOCK.range);
  const shape = pair(strip.height, blockCount * CARRIER_BLOCK.range);
  const tiles = parts.flatMap((part) =>
    part.areas
      .flatMap((area) => intersectRects(area, strip) ?? [])
      .flatMap((area) => splitIntoTiles(area, shape, area).map((rect) => ({ part, rect }))),
  );
  let joined: Float32Array | undefined;
  const createStrip = () => new Float32Array(2 * strip.height * strip.width);
  for (const { part, rect } of tiles) {
    const target = moveRect(rect, part.origin, -1);
    const samples = await engine.resample(part.images.secondary, part.warp, target, signal);
    if (rect.height === strip.height && rect.width === strip.width) return samples;
    joined ??= createStrip();
    for (let row = 0; row < rect.height; row++)
      joined.set(
        samples.subarray(2 * row * rect.width, 2 * (row + 1) * rect.width),
        2 * ((rect.row - strip.row + row) * strip.width + rect.column),
      );
  }
  return joined ?? createStrip();
}

/** The raster, whose strips are computed as it is read, and then its sidecars. Progress counts lines. */
export async function resampleSecondary(
  engine: Engine,
  images: ImagePair,
  name: string,
  correction: Correction,
  { signal, onProgress }: Pick<RunOptions, 'signal' | 'onProgress'> = {},
): Promise<[StreamedFile, ...OutputFile[]]> {
  await checkResampling(images);
  const parts = await listCoregisteredParts(engine, images, correction.offsets);
  const bounds = getBounds(images.reference.info);
  const rowCount = Math.max(MIN_STRIP_ROWS, Math.floor(engine.maxTilePixels / bounds.width));
  const strips = splitIntoTiles(bounds, pair(rowCount, bounds.width), bounds);
  async function* streamStrips() {
    let done = 0;
    for await (const samples of mapAhead(strips, STRIPS_AHEAD, (strip) =>
      resampleStrip(engine, parts, strip, signal),
    )) {
      signal?.throwIfAborted();
      yield new Uint8Array(samples.buffer as ArrayBuffer, 0, samples.byteLength);
      onProgress?.({ done: (done += samples.length / 2 / bounds.width), total: bounds.height });
    }
  }
  return [
    { name, bytes: streamStrips() },
    ...createResampledSidecars(images, name, correction.name),
  ];
}
