import sampleLib from '../../../shaders/lib/sample.wgsl?raw';
import clampSamples from '../../../shaders/stages/clamp-samples.wgsl?raw';
import decode from '../../../shaders/stages/decode.wgsl?raw';
import estimateScale from '../../../shaders/stages/estimate-scale.wgsl?raw';
import { computeArea, pair } from '../../core/axes';
import { intersectRects, type Rect } from '../../core/rect';
import { toFloatBits, type Kernel } from '../../gpu/kernel';
import { WORK_PER_BYTE, type Recorder } from '../../gpu/recorder';
import { ROW_MAJOR_ORDER, type RasterInfo, type SampleOrder } from '../../model/raster';
import { COMPONENT_BYTES, SAMPLE_TYPES } from '../../model/sample-type';
import type { Tile } from '../methods/method';
import type { Page } from './sample-cache';
import type { TilePlan } from './tile-plan';

const UNBOUNDED_PX = 2 ** 29;
const CLAMP_THREADS = 256;
/** On a CPU, starting an invocation costs more than one pixel does. */
const CPU_PIXELS_PER_INVOCATION = 8;

function createDecodeKernel(
  { sampleType, byteOrder, noData }: RasterInfo,
  rows: number,
  order: SampleOrder,
): Kernel {
  const { component, isComplex } = SAMPLE_TYPES[sampleType];
  const constants = {
    ROWS: rows,
    COMPONENT_BYTES: COMPONENT_BYTES[component],
    IS_FLOAT: component.startsWith('float'),
    IS_SIGNED: component.startsWith('int'),
    IS_COMPLEX: isComplex,
    IS_ROW_MAJOR: order === ROW_MAJOR_ORDER,
    IS_BIG_ENDIAN: byteOrder === 'big',
    // Complex zeros are common in dark integer images; runs of them are found as fill anyway.
    HAS_NO_DATA: Number.isFinite(Math.fround(noData ?? NaN)) && !(isComplex && noData === 0),
  };
  return { label: 'decode', sources: [sampleLib, decode], constants };
}

/** A page's rectangle, extended to infinity on the sides that lie on the image boundary. */
function extendEdges({ row, column, height, width }: Rect, info: RasterInfo): Rect {
  const [top, left] = [row === 0 ? -UNBOUNDED_PX : row, column === 0 ? -UNBOUNDED_PX : column];
  const bottom = row + height === info.height ? UNBOUNDED_PX : row + height;
  const right = column + width === info.width ? UNBOUNDED_PX : column + width;
  return { row: top, column: left, height: bottom - top, width: right - left };
}

/** Estimates `tile.levels` from its valid samples. */
export function recordLevels(
  recorder: Recorder,
  { size, isComplex, samples, levels }: Tile,
  work = 0,
): void {
  recorder.dispatch({
    kernel: { label: 'estimate scale', sources: [sampleLib, estimateScale] },
    args: { pixels: computeArea(size), isComplex: Number(isComplex) },
    buffers: { samples, levels },
    groups: 1,
    work,
  });
}

/** Decodes a tile from pages: for each slot, those that cover it. Without any, it only counts the cost. */
export function recordTile(
  recorder: Recorder,
  info: RasterInfo,
  { size, slots }: TilePlan,
  pages: readonly (readonly Page[])[] = [],
): Tile {
  const { component, isComplex } = SAMPLE_TYPES[info.sampleType];
  const samples = recorder.scratch('samples', computeArea(size) * 8);
  const levels = recorder.scratch('levels', 8);
  const pixelsPerInvocation = recorder.isCpu ? CPU_PIXELS_PER_INVOCATION : 1;
  pages.forEach((covering, index) => {
    const slot = slots[index];
    for (const { rect, order, buffer } of covering) {
      const part = intersectRects(slot.rect, extendEdges(rect, info));
      if (!part) continue;
      recorder.dispatch({
        kernel: createDecodeKernel(info, pixelsPerInvocation, order),
        args: {
          size: pair(part.height, part.width),
          pageSize: pair(rect.height, rect.width),
          isReversed: pair(Number(order.reversesRows), Number(order.reversesColumns)),
          isTransposed: Number(order.isTransposed),
          panelWidth: order.panelWidth,
          panelOffset: order.panelOffset,
          isPlanar: Number(order.isPlanar),
          fromPage: pair(part.row - rect.row, part.column - rect.column),
          toTile: pair(slot.top + part.row - slot.rect.row, part.column - slot.rect.column),
          tileWidth: size.range,
          noDataBits: toFloatBits(info.noData ?? 0),
        },
        buffers: { page: buffer, samples },
        groups: [Math.ceil(part.width / 64), Math.ceil(part.height / (4 * pixelsPerInvocation))],
        work: 0,
      });
    }
  });
  // The work accounts for the decoding cost, which a recording without pages omits.
  recordLevels(
    recorder,
    { size, isComplex, samples, levels },
    computeArea(size) * 24 * WORK_PER_BYTE,
  );
  if (component.startsWith('float')) {
    recorder.dispatch({
      kernel: {
        label: 'clamp samples',
        sources: [sampleLib, clampSamples],
        constants: { THREADS: CLAMP_THREADS, PIXELS: pixelsPerInvocation },
      },
      args: { pixels: computeArea(size) },
      buffers: { levels, samples },
      groups: Math.ceil(computeArea(size) / (CLAMP_THREADS * pixelsPerInvocation)),
      work: computeArea(size) * 8 * WORK_PER_BYTE,
    });
  }
  return { size, isComplex, samples, levels };
}
