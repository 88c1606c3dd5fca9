// A phase-preserving resampler: a windowed sinc in range and then in azimuth, each moved to the
// source's local carrier.
import resampleLib from '../../../shaders/lib/resample.wgsl?raw';
import sampleLib from '../../../shaders/lib/sample.wgsl?raw';
import resampleAzimuth from '../../../shaders/stages/resample-azimuth.wgsl?raw';
import resampleRange from '../../../shaders/stages/resample-range.wgsl?raw';
import { raceWithAbort } from '../../core/async';
import { computeArea, mapAxes, pair, type AxisPair } from '../../core/axes';
import { clamp } from '../../core/math';
import { createRect, expandRect, snapOutward, type Rect } from '../../core/rect';
import { toFloatBits } from '../../gpu/kernel';
import { Recorder, WORK_PER_BYTE } from '../../gpu/recorder';
import type { Raster, RasterInfo } from '../../model/raster';
import { getSourceBounds, getWarpPatch, type Warp } from '../../model/warp';
import type { Tile } from '../methods/method';
import type { Session } from '../scheduler/run-batches';
import { CARRIER_BLOCK, recordCarrier, SMOOTHING_RADIUS } from '../stages/amplitudes';
import { recordTile } from './load-tile';
import type { Page } from './sample-cache';
import { Priority } from './staging';
import { stackSlots, type TilePlan } from './tile-plan';

/** Half of the filter's length, in samples of the coarser grid. */
const FILTER_RADIUS = 6;
/** With that radius, the filter is flat to 1% over 82% of the band. */
const KAISER_BETA = 3.2;
/** The fractions of a pixel at which the filter is tabulated. */
const PHASES = 64;
/** The rows and the columns that one invocation of each pass takes. */
const [ROWS, COLUMNS] = [4, 8];
/** The markers of shaders/lib/sample.wgsl are no larger than this. */
const MAX_MARKER = 2 ** -119;

/** A source tile may be this many times as large as `getMaxTilePixels`. */
const MAX_SOURCE_FACTOR = 3;
const TILE_BYTES_PER_PIXEL = 80;

/** Nearly equal factors share a filter. */
function roundDecimation(factor: number): number {
  return Math.max(1, Math.round(factor * 16) / 16);
}

function countTaps(decimation: number): number {
  return 2 * Math.ceil(FILTER_RADIUS * roundDecimation(decimation));
}

function computeBesselI0(x: number): number {
  let sum = 1;
  for (let order = 1, term = 1; order < 20; order++) sum += term *= (x / (2 * order)) ** 2;
  return sum;
}

const filters = new Map<number, Float32Array>();

/** `weights` of shaders/lib/resample.wgsl. */
function designFilter(factor: number): Float32Array {
  return filters.getOrInsertComputed(roundDecimation(factor), (decimation) => {
    const radius = countTaps(decimation) / 2;
    const byPhase = Array.from({ length: PHASES + 1 }, (_, phase) => {
      const taps = Array.from({ length: 2 * radius }, (_, tap) => {
        const distance = tap + 1 - radius - phase / PHASES;
        const angle = (Math.PI * distance) / decimation;
        const taper = computeBesselI0(KAISER_BETA * Math.sqrt(1 - (distance / radius) ** 2));
        return taper * (angle ? Math.sin(angle) / angle : 1);
      });
      const gain = taps.reduce((sum, weight) => sum + weight);
      return taps.map((weight) => weight / gain);
    });
    return Float32Array.from(byPhase.flat());
  });
}

function addSourceHalo({ decimation }: Warp, rect: Rect): Rect {
  const halo = mapAxes((axis) => countTaps(decimation[axis]) / 2 + SMOOTHING_RADIUS + 1);
  return snapOutward(expandRect(rect, halo), CARRIER_BLOCK);
}

/**
 * The tile of the source that `target` is resampled from, slot by slot. If `isCompact`, the blocks of
 * the carrier start at each slot and are not fixed to the image, which halves the lines of a thin slot.
 */
export function planSourceTile(
  warp: Warp,
  { height, width }: RasterInfo,
  target: TilePlan,
  isCompact = false,
) {
  const clampIndex = (value: number, size: number) => clamp(value, 0, size - 1);
  return stackSlots(
    target.slots.map(({ rect }) => {
      const bounds = getSourceBounds(warp, getWarpPatch(warp, rect));
      // A slot beyond the image still needs a page, which decodes to invalid samples.
      const [row, column] = [clampIndex(bounds.row, height), clampIndex(bounds.column, width)];
      const size = pair(
        clampIndex(bounds.row + bounds.height, height) - row + 1,
        clampIndex(bounds.column + bounds.width, width) - column + 1,
      );
      const needed = createRect(pair(row, column), size);
      const aligned = addSourceHalo(warp, needed);
      if (!isCompact) return aligned;
      const radius = countTaps(warp.decimation.azimuth) / 2;
      const blockCount = Math.ceil((needed.height + 2 * radius) / CARRIER_BLOCK.azimuth);
      return { ...aligned, row: row - radius, height: blockCount * CARRIER_BLOCK.azimuth };
    }),
  );
}

/** A source tile for any target of `size`, for the cost model. It solves no node. */
export function estimateSourceTile(warp: Warp, size: AxisPair): TilePlan {
  const extent = mapAxes((axis) => (size[axis] + warp.step[axis]) * warp.scale[axis]);
  const rect = addSourceHalo(warp, createRect(pair(0), extent));
  return stackSlots([{ ...rect, row: 0, column: 0 }]);
}

/** Decodes `source` and resamples it onto `target`. Without `pages`, it only counts the cost. */
export function recordResampledTile(
  recorder: Recorder,
  info: RasterInfo,
  warp: Warp,
  { source, target }: Readonly<Record<'source' | 'target', TilePlan>>,
  pages?: readonly (readonly Page[])[],
  keepsMarkers = true,
): Tile {
  const decoded = recordTile(recorder, info, source, pages);
  const { isComplex, levels } = decoded;
  const { carrier, blockColumns } = recordCarrier(recorder, decoded);
  const rows = recorder.scratch('resampled rows', source.size.azimuth * target.size.range * 8);
  const samples = recorder.scratch('resampled', computeArea(target.size) * 8);
  const constants = { IS_COMPLEX: isComplex, BLOCK: CARRIER_BLOCK, PHASES, ROWS, COLUMNS };
  const { scale, decimation, step, valid } = warp;
  const { frequency, centreRow, rates } = warp.carrier;
  const uploadFilter = (factor: number) => recorder.upload('filter', designFilter(factor));
  const rateSlope = (rates[1] - rates[0]) / info.width;

  target.slots.forEach(({ rect, top }, index) => {
    const { rect: from, top: sourceTop } = source.slots[index];
    // The range pass also looks up the rows under the azimuth filter.
    const covered = expandRect(rect, pair(FILTER_RADIUS, 0));
    const { origin, count, offsets } = pages
      ? getWarpPatch(warp, covered)
      : { origin: pair(0), count: pair(1), offsets: new Float32Array(2) };
    for (let node = 0; node < offsets.length; node += 2) {
      offsets[node] += rect.column - from.column;
      offsets[node + 1] += rect.row - from.row;
    }
    const nodes = recorder.upload('warp nodes', offsets);
    const validFirst = pair(valid.row - from.row, valid.column - from.column);
    const args = {
      size: pair(rect.height, rect.width),
      sourceSize: pair(from.height, from.width),
      sourceTop,
      blockColumns,
      step,
      firstNode: pair(origin.azimuth - rect.row, origin.range - rect.column),
      nodeCount: count,
      validFirst,
      validLast: pair(validFirst.azimuth + valid.height - 1, validFirst.range + valid.width - 1),
    };
    const countWork = (pixels: number, tapCount: number) =>
      pixels * (6 * tapCount + 16 * WORK_PER_BYTE);
    const tapCounts = mapAxes((axis) => countTaps(decimation[axis]));
    recorder.dispatch({
      kernel: {
        label: 'resample range',
        sources: [sampleLib, resampleLib, resampleRange],
        constants,
      },
      args: {
        ...args,
        tapCount: tapCounts.range,
        azimuthScaleBits: toFloatBits(scale.azimuth),
        bandShiftBits: toFloatBits(isComplex ? warp.bandShift : 0),
      },
      buffers: {
        nodes,
        weights: uploadFilter(decimation.range),
        carrier,
        source: decoded.samples,
        rows,
      },
      groups: [Math.ceil(rect.width / 64), from.height / ROWS],
      work: countWork(from.height * rect.width, tapCounts.range),
    });
    recorder.dispatch({
      kernel: {
        label: 'resample azimuth',
        sources: [sampleLib, resampleLib, resampleAzimuth],
        constants,
      },
      args: {
        ...args,
        tapCount: tapCounts.azimuth,
        top,
        zeroedBits: toFloatBits(keepsMarkers ? -1 : MAX_MARKER),
        centreRow: Math.round(centreRow) - from.row,
        frequencyBits: toFloatBits(frequency),
        rateBits: toFloatBits(rates[0] + rateSlope * from.column),
        rateSlopeBits: toFloatBits(rateSlope),
      },
      buffers: { nodes, weights: uploadFilter(decimation.azimuth), carrier, rows, samples },
      groups: [Math.ceil(rect.width / (8 * COLUMNS)), Math.ceil(rect.height / 8)],
      work: countWork(rect.height * rect.width, tapCounts.azimuth),
    });
  });
  recorder.recycle(decoded.samples, rows);
  return { size: target.size, isComplex, samples, levels };
}

/** The pixels of a target tile that suit the memory budget, and keep a submission short. */
export function getMaxTilePixels({ gpu, cache }: Session): number {
  return Math.min(
    gpu.isCpu ? 2 ** 19 : 2 ** 22,
    Math.floor(cache.budget.scratchBytes / TILE_BYTES_PER_PIXEL),
  );
}

/** `rect` of the target grid as (real, imaginary) pairs, row by row. Invalid samples are zero. */
export async function resample(
  session: Session,
  raster: Raster,
  warp: Warp,
  rect: Rect,
  signal?: AbortSignal,
): Promise<Float32Array> {
  const { gpu, cache } = session;
  const target = stackSlots([rect]);
  const source = planSourceTile(warp, raster.info, target);
  // A finer or a sheared source is larger than its target.
  if (
    computeArea(source.size) > MAX_SOURCE_FACTOR * getMaxTilePixels(session) &&
    rect.height > CARRIER_BLOCK.azimuth
  ) {
    const height = rect.height >> 1;
    const rest = { ...rect, row: rect.row + height, height: rect.height - height };
    const samples = new Float32Array(2 * computeArea(target.size));
    samples.set(await resample(session, raster, warp, { ...rect, height }, signal));
    samples.set(await resample(session, raster, warp, rest, signal), 2 * height * rect.width);
    return samples;
  }
  const { range: width } = source.size;
  // Whole strips are shared with the next tile, so its halo is not read again.
  const asPatch = 2 * width < raster.info.width;
  const lease = cache.lease([{ raster, rect: source.slots[0].rect, asPatch }], Priority.run);
  try {
    const recorder = new Recorder(gpu.isCpu);
    const tile = recordResampledTile(
      recorder,
      raster.info,
      warp,
      { source, target },
      lease.pages,
      false,
    );
    const written = recorder.read(tile.samples);
    const [compiled] = await raceWithAbort(
      Promise.all([gpu.compile(recorder), lease.ready]),
      signal,
    );
    await gpu.run(recorder, compiled);
    return written.floats().subarray(0, 2 * computeArea(target.size));
  } finally {
    lease.release();
  }
}
