import sampleLib from '../../../shaders/lib/sample.wgsl?raw';
import multilookSource from '../../../shaders/stages/multilook.wgsl?raw';
import { raceWithAbort } from '../../core/async';
import { computeArea, pair, mapAxes, ZERO, type AxisPair } from '../../core/axes';
import type { Plane } from '../../core/plane';
import { createRect, type Rect } from '../../core/rect';
import { Recorder } from '../../gpu/recorder';
import { getSize, type Raster } from '../../model/raster';
import type { Session } from '../scheduler/run-batches';
import { recordTile } from './load-tile';
import { getStripShape, splitIntoTiles } from './page-layout';
import { Priority } from './staging';

const THREADS = 64;
/** Two images at once then keep every read busy, even while some tiles wait for the GPU. */
const TILES_IN_FLIGHT = 6;
const TILE_BYTES_PER_PIXEL = 8;

/** The means of `part`, a rectangle of the reduced image. */
async function computeMeans(
  { gpu, cache }: Session,
  raster: Raster,
  looks: AxisPair,
  part: Rect,
  signal?: AbortSignal,
): Promise<Float32Array> {
  const blocks = pair(part.height, part.width);
  const size = mapAxes((axis) => blocks[axis] * looks[axis]);
  const rect = createRect(pair(part.row * looks.azimuth, part.column * looks.range), size);
  const lease = cache.lease([{ raster, rect, asPatch: false }], Priority.run);
  try {
    const recorder = new Recorder(gpu.isCpu);
    const plan = { size, slots: [{ rect, top: 0 }] };
    const { samples, isComplex } = recordTile(recorder, raster.info, plan, lease.pages);
    const means = recorder.scratch('means', computeArea(blocks) * 4);
    recorder.dispatch({
      kernel: { label: 'multilook', sources: [sampleLib, multilookSource], constants: { THREADS } },
      args: { blocks, looks, isComplex: Number(isComplex) },
      buffers: { samples, means },
      groups: Math.ceil(computeArea(blocks) / THREADS),
      work: 0,
    });
    const written = recorder.read(means);
    const [compiled] = await raceWithAbort(
      Promise.all([gpu.compile(recorder), lease.ready]),
      signal,
    );
    await gpu.run(recorder, compiled);
    return written.floats();
  } finally {
    lease.release();
  }
}

/**
 * The mean amplitude, or mean stored value, of each block of `looks`. Every sample counts, unlike
 * in an overview: only then does speckle still match between the two reduced images.
 */
export async function multilook(
  session: Session,
  raster: Raster,
  looks: AxisPair,
  signal?: AbortSignal,
): Promise<Plane> {
  const size = getSize(raster.info);
  const whole = createRect(
    ZERO,
    mapAxes((axis) => Math.floor(size[axis] / looks[axis])),
  );
  const { height, width } = whole;
  const values = new Float32Array(height * width);
  // A part as tall as a strip and as large as a page holds only a few pages at a time.
  const { pageBytes } = session.cache.budget;
  const rows = Math.ceil(getStripShape(raster.info, pageBytes).azimuth / looks.azimuth);
  const columns = Math.ceil(pageBytes / TILE_BYTES_PER_PIXEL / computeArea(looks) / rows);
  const parts = splitIntoTiles(whole, pair(rows, columns), whole);
  const reduceParts = async () => {
    for (let part; (part = parts.shift());) {
      signal?.throwIfAborted();
      const means = await computeMeans(session, raster, looks, part, signal).catch(
        (error: unknown) => {
          parts.length = 0;
          throw error;
        },
      );
      for (let row = 0; row < part.height; row++) {
        const line = means.subarray(row * part.width, (row + 1) * part.width);
        values.set(line, (part.row + row) * width + part.column);
      }
    }
  };
  await Promise.all(Array.from({ length: TILES_IN_FLIGHT }, reduceParts));
  return { height, width, values };
}
