import computeChipStatistics from '../../../../shaders/methods/ampcor/compute-chip-statistics.wgsl?raw';
import chipStatisticsLib from '../../../../shaders/methods/ampcor/chip-statistics.wgsl?raw';
import reduceLib from '../../../../shaders/lib/reduce.wgsl?raw';
import sampleLib from '../../../../shaders/lib/sample.wgsl?raw';
import { computeArea, mapAxes, pair } from '../../../core/axes';
import type { Pass, WorkgroupLimits } from '../../../gpu/fft/line-pass';
import { recordPasses, getTemporaryBytes } from '../../../gpu/fft/record';
import { chooseThreads, WORK_PER_BYTE, type Recorder, type Scratch } from '../../../gpu/recorder';
import { gatherWindows, type Origins } from '../../../gpu/windows';
import type { Tile } from '../method';
import type { PlaneView } from '../../stages/amplitudes';
import type { Chunk } from '../../stages/chunks';
import {
  needsChipStatistics,
  getOversampledPitch,
  getOversampledSize,
  planOversampling,
  type Oversampling,
} from './oversampling-plan';

const THREADS = 256;
/** The size of `ChipStatistics` in shaders/methods/ampcor/chip-statistics.wgsl. */
export const CHIP_STATISTICS_BYTES = 16;

/** One image's chips: where they lie, and how each is oversampled. */
export interface ChipSource extends Oversampling {
  readonly tile: Tile;
  readonly origins: Origins;
  readonly passes: readonly Pass[];
}

export interface OversampledChips {
  /** The chips' amplitudes, side by side. */
  readonly plane: PlaneView;
  readonly chipStatistics: Scratch;
}

export function createChipSource(
  tile: Tile,
  origins: Origins,
  oversampling: Oversampling,
  limits: WorkgroupLimits,
): ChipSource {
  return { ...oversampling, tile, origins, passes: planOversampling(oversampling, limits) };
}

const getWidenedBytes = ({ size, factor }: Oversampling) => computeArea(size) * factor * 8;
const getAmplitudeBytes = (source: Oversampling) =>
  getOversampledSize(source).azimuth * getOversampledPitch(source) * 4;

/** What one chip takes in the largest of its buffers. */
export function getChipBytes(source: ChipSource): number {
  return Math.max(
    getWidenedBytes(source),
    getAmplitudeBytes(source),
    getTemporaryBytes(source.passes),
  );
}

export function recordChips(
  recorder: Recorder,
  source: ChipSource,
  { first, items }: Chunk,
  firstPeaks: Scratch,
): OversampledChips {
  const { tile, origins, size, passes, derampAxis } = source;
  const { levels } = tile;
  const chips = recorder.scratch('chips', items * computeArea(size) * 8);
  const widened = recorder.scratch('widened chips', items * getWidenedBytes(source));
  const amplitudes = recorder.scratch('oversampled chips', items * getAmplitudeBytes(source));
  const chipStatistics = recorder.scratch('chip statistics', items * CHIP_STATISTICS_BYTES);
  gatherWindows(recorder, {
    type: 'vec2f',
    tile: tile.samples,
    tileSize: tile.size,
    size,
    origins,
    first,
    count: items,
    gathered: chips,
  });
  if (needsChipStatistics(source)) {
    recorder.dispatch({
      kernel: {
        label: 'ampcor chip statistics',
        sources: [sampleLib, reduceLib, chipStatisticsLib, computeChipStatistics],
        constants: { THREADS: chooseThreads(recorder, THREADS) },
      },
      args: {
        items,
        size,
        derampedAxes: mapAxes((axis) => Number([axis, 'both'].includes(derampAxis))),
      },
      buffers: { chips, levels, chipStatistics },
      groups: items,
      work: items * computeArea(size) * 12 * WORK_PER_BYTE,
    });
  }
  recordPasses(
    recorder,
    passes,
    { chips, levels, chipStatistics, widened, amplitudes, firstPeaks },
    { first, items },
  );
  recorder.recycle(chips, widened);
  const height = getOversampledSize(source).azimuth;
  const rowStride = items * getOversampledPitch(source);
  return {
    plane: { buffer: amplitudes, size: pair(height, rowStride), first: 0, rowStride },
    chipStatistics,
  };
}
