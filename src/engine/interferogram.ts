// The multilooked interferogram of one tile, with the secondary as it is stored and as it is resampled.
import sampleLib from '../../shaders/lib/sample.wgsl?raw';
import multilookInterferogram from '../../shaders/stages/multilook-interferogram.wgsl?raw';
import { raceWithAbort } from '../core/async';
import { computeArea, mapAxes, pair, type AxisPair } from '../core/axes';
import {
  createRect,
  expandRect,
  intersectRects,
  moveRect,
  uniteRects,
  type Rect,
} from '../core/rect';
import { Recorder, WORK_PER_BYTE } from '../gpu/recorder';
import type { ImagePair, Raster } from '../model/raster';
import { getWarpPatch, type Warp } from '../model/warp';
import { recordTile } from './sample-cache/load-tile';
import { planSourceTile, recordResampledTile } from './sample-cache/resample';
import { Priority } from './sample-cache/staging';
import { stackSlots } from './sample-cache/tile-plan';
import type { Session } from './scheduler/run-batches';

/** Coherence is estimated in blocks of this many lines and samples, at every zoom. */
export const LOOKS = 8;
/** About how many lines of both images a row of sampled cells reads. */
export const SAMPLED_LINES = 40;
export const STAGES = ['before', 'after'] as const;

export interface InterferogramSource {
  readonly images: ImagePair;
  /** The whole pixels by which the secondary is moved before the correction. */
  readonly storedShift: AxisPair;
  readonly warp: Warp;
  readonly referenceFilter?: Warp;
  /** The phase to remove, from the range offsets of its own `warp`. */
  readonly geometricPhase?: {
    readonly warp: Warp;
    getCycles(column: number, rangeOffset: number): number;
  };
}

export interface CellLayout {
  /** Half of `LOOKS`, or a multiple of it. */
  readonly step: AxisPair;
  /** Whether a cell takes only the `LOOKS` lines after its middle. */
  readonly isSampled: boolean;
}

export interface CellTile extends CellLayout {
  readonly origin: AxisPair;
  readonly count: AxisPair;
}

/** The geometric phase at the nodes around `rect`, less whole cycles that float32 could not hold. */
function tabulatePhase(phase: InterferogramSource['geometricPhase'], rect: Rect) {
  if (!phase)
    return { cycles: new Float32Array(1), firstNode: pair(0), nodeStep: pair(1), nodeColumns: 0 };
  const { step: nodeStep } = phase.warp;
  const { origin, count, offsets } = getWarpPatch(phase.warp, rect);
  const getCycles = (node: number) =>
    phase.getCycles(origin.range + (node % count.range) * nodeStep.range, offsets[2 * node]);
  const whole = Math.round(getCycles(0));
  return {
    cycles: new Float32Array(computeArea(count)).map((_, node) => getCycles(node) - whole),
    firstNode: pair(origin.azimuth - rect.row, origin.range - rect.column),
    nodeStep,
    nodeColumns: count.range,
  };
}

/** For each of `STAGES`, (phase, coherence) pairs, row by row. Both are zero in a cell without data. */
export async function formInterferogram(
  { gpu, cache }: Session,
  { images, storedShift, warp, referenceFilter, geometricPhase }: InterferogramSource,
  { origin, count, step, isSampled }: CellTile,
  signal?: AbortSignal,
): Promise<Float32Array[]> {
  const size = mapAxes((axis) => count[axis] * step[axis]);
  const margin = mapAxes((axis) => Math.max(0, LOOKS - step[axis]) / 2);
  const whole = expandRect(createRect(origin, size), margin);
  const rects = isSampled
    ? Array.from({ length: count.azimuth }, (_, row) => ({
        ...whole,
        row: origin.azimuth + (row + 0.5) * step.azimuth,
        height: LOOKS,
      }))
    : [whole];
  const target = stackSlots(rects);
  const planSource = (raster: Raster, ownWarp?: Warp) =>
    ownWarp ? planSourceTile(ownWarp, raster.info, target, isSampled) : target;
  const inputs = [
    { raster: images.secondary, ownWarp: warp, source: planSource(images.secondary, warp) },
    {
      raster: images.secondary,
      source: stackSlots(rects.map((rect) => moveRect(rect, storedShift))),
    },
    {
      raster: images.reference,
      ownWarp: referenceFilter,
      source: planSource(images.reference, referenceFilter),
    },
  ];
  const leases = inputs.map(({ raster, source }, index) => {
    const requests = source.slots.map(({ rect }, slot) => {
      // Where both tiles of the secondary overlap, they lease the same pages, which are read once.
      const both = inputs.slice(0, 2).map((input) => input.source.slots[slot].rect);
      const isShared = index < 2 && intersectRects(both[0], both[1]);
      return { raster, rect: isShared ? uniteRects(both) : rect, asPatch: true };
    });
    return cache.lease(requests, Priority.run);
  });
  try {
    const recorder = new Recorder(gpu.isCpu);
    const [resampled, stored, reference] = inputs.map(
      ({ raster: { info }, ownWarp, source }, index) =>
        ownWarp
          ? recordResampledTile(recorder, info, ownWarp, { source, target }, leases[index].pages)
          : recordTile(recorder, info, source, leases[index].pages),
    );
    const slotCells = pair(isSampled ? 1 : count.azimuth, count.range);
    const blocks = mapAxes((axis) => Math.ceil(step[axis] / LOOKS));
    const phases = rects.map((rect) => tabulatePhase(geometricPhase, rect));
    const readbacks = [stored, resampled].map((secondary, stage) => {
      const cells = recorder.scratch('interferogram', computeArea(count) * 8);
      target.slots.forEach(({ rect, top }, slot) => {
        const { cycles, ...nodes } = phases[slot];
        // A slot beyond an image has no page, so nothing was decoded into it.
        const isDecoded = [1 - stage, 2].every((input) => leases[input].pages[slot].length > 0);
        recorder.dispatch({
          kernel: {
            label: 'multilook interferogram',
            sources: [sampleLib, multilookInterferogram],
            constants: { LOOKS, HAS_PHASE: geometricPhase !== undefined },
          },
          args: {
            ...nodes,
            top,
            width: rect.width,
            firstCell: slot * count.range,
            count: slotCells,
            step,
            blocks: isDecoded ? pair(isSampled ? 1 : blocks.azimuth, blocks.range) : pair(0),
          },
          buffers: {
            reference: reference.samples,
            referenceLevels: reference.levels,
            secondary: secondary.samples,
            secondaryLevels: secondary.levels,
            cycles: recorder.upload('geometric phase', cycles),
            cells,
          },
          groups: Math.ceil(computeArea(slotCells) / 64),
          work: rect.height * rect.width * 16 * WORK_PER_BYTE,
        });
      });
      return recorder.read(cells);
    });
    const [compiled] = await raceWithAbort(
      Promise.all([gpu.compile(recorder), ...leases.map(({ ready }) => ready)]),
      signal,
    );
    await gpu.run(recorder, compiled);
    return readbacks.map((readback) => readback.floats());
  } finally {
    for (const lease of leases) lease.release();
  }
}
