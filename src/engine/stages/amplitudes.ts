import sampleLib from '../../../shaders/lib/sample.wgsl?raw';
import oversample from '../../../shaders/stages/oversample.wgsl?raw';
import detectNoData from '../../../shaders/stages/detect-nodata.wgsl?raw';
import trackCarrier from '../../../shaders/stages/track-carrier.wgsl?raw';
import { computeArea, pair, mapAxes, ZERO, type AxisPair } from '../../core/axes';
import { memoize } from '../../core/memoize';
import { WORK_PER_BYTE, type Recorder, type Scratch } from '../../gpu/recorder';
import type { Tile } from '../methods/method';
import { OVERSAMPLING_TAPS, designOversamplingFilter } from './interpolators';
import type { Chip } from '../inspection';

/** The carrier is tracked in blocks fixed to the image, so that no result depends on the tiling. */
export const CARRIER_BLOCK = pair(32, 128);
export const SMOOTHING_RADIUS = 4;

/** Covers the filter's radius, the carrier's smoothing and the lags refined past the search. */
export const AMPLITUDE_HALO = pair(16, 12);

/** The pixel columns that one invocation oversamples on a CPU. More take too long to compile. */
const CPU_COLUMNS = 4;

const getFilter = memoize((factor: number) =>
  factor > 1 ? designOversamplingFilter(factor) : [1],
);

/** A tile's magnitudes (or real values), scaled to be near 1, with its fill mask and carrier. */
export interface Amplitudes {
  readonly tile: Tile;
  readonly factor: number;
  /** Laid out as in shaders/lib/amplitudes.wgsl. */
  readonly values: Scratch;
  /** The number of carrier blocks in a row of the tile. */
  readonly blockColumns: number;
  /** A bit per pixel, in rows of `blockColumns` blocks: zero fill, missing or constant. */
  readonly fill: Scratch;
  /** See shaders/stages/track-carrier.wgsl. Not filled for a real tile. */
  readonly carrier: Scratch;
}

/** A whole-pixel f32 image within a buffer. */
export interface PlaneView {
  readonly buffer: Scratch;
  readonly size: AxisPair;
  readonly first: number;
  readonly rowStride: number;
}

/** The amplitudes `phase` samples past each whole pixel. */
export function getPlaneView(
  { values, tile, factor }: Amplitudes,
  phase: AxisPair = ZERO,
): PlaneView {
  const width = tile.size.range;
  const first = (phase.azimuth * factor + phase.range) * width;
  return { buffer: values, size: tile.size, first, rowStride: factor * factor * width };
}

/** Finds a tile's fill and tracks its carrier. The tile must be aligned to `CARRIER_BLOCK`. */
export function recordCarrier(
  recorder: Recorder,
  tile: Tile,
): Pick<Amplitudes, 'blockColumns' | 'fill' | 'carrier'> {
  const { size, samples, levels, isComplex } = tile;
  const pixels = computeArea(size);
  const blocks = mapAxes((axis) => Math.ceil(size[axis] / CARRIER_BLOCK[axis]));
  const blockColumns = blocks.range;
  const lines = size.azimuth * blockColumns;
  const fill = recorder.scratch('fill', (lines * CARRIER_BLOCK.range) / 8);
  const lagProducts = recorder.scratch('lag products', lines * 16);
  const carrier = recorder.scratch('carrier', lines * 16);

  recorder.dispatch({
    kernel: {
      label: 'detect no-data',
      sources: [sampleLib, detectNoData],
      constants: { BLOCK: CARRIER_BLOCK, IS_COMPLEX: isComplex },
    },
    args: { size, blockColumns },
    buffers: { samples, levels, fill, lagProducts },
    groups: [blocks.range, blocks.azimuth],
    work: pixels * 12 * WORK_PER_BYTE,
  });
  if (isComplex) {
    recorder.dispatch({
      kernel: {
        label: 'track carrier',
        sources: [trackCarrier],
        constants: { BLOCK: CARRIER_BLOCK, SMOOTHING_RADIUS },
      },
      args: { blocks: pair(size.azimuth, blockColumns) },
      buffers: { lagProducts, carrier },
      groups: [Math.ceil(blockColumns / 8), Math.ceil(size.azimuth / 8)],
      work: pixels,
    });
  }
  return { blockColumns, fill, carrier };
}

/** With a factor above 1, the tile needs `AMPLITUDE_HALO` and must be aligned to `CARRIER_BLOCK`. */
export function recordAmplitudes(recorder: Recorder, tile: Tile, factor: number): Amplitudes {
  const { size, samples, levels, isComplex } = tile;
  const pixels = computeArea(size);
  const { blockColumns, fill, carrier } = recordCarrier(recorder, tile);
  const values = recorder.scratch('amplitudes', pixels * factor * factor * 4);
  const TAPS = factor > 1 ? OVERSAMPLING_TAPS : 1;
  const FRACTIONS = recorder.isCpu ? factor : 1;
  const COLUMNS =
    recorder.isCpu && factor === 2 && size.range % CPU_COLUMNS === 0 ? CPU_COLUMNS : 1;
  recorder.dispatch({
    kernel: {
      label: 'oversample',
      sources: [sampleLib, oversample],
      constants: {
        BLOCK: CARRIER_BLOCK,
        IS_COMPLEX: isComplex,
        FACTOR: factor,
        TAPS,
        FRACTIONS,
        COLUMNS,
        SPAN: COLUMNS + TAPS - 1,
        FILTER: getFilter(factor),
      },
    },
    args: { size, blockColumns },
    buffers: { samples, levels, carrier, amplitudes: values },
    groups: [(blockColumns * factor) / FRACTIONS, Math.ceil(size.azimuth / CARRIER_BLOCK.azimuth)],
    work: pixels * (12 + 7 * factor * factor) * WORK_PER_BYTE,
  });
  return { tile, factor, values, blockColumns, fill, carrier };
}

export type Deramp = (origin: AxisPair, chip: Omit<Chip, 'deramped'>) => Float32Array;

/** For the inspector: removes from a chip the carrier that the GPU tracked at the chip's middle. */
export function readCarrier(
  recorder: Recorder,
  { tile, carrier, blockColumns }: Pick<Amplitudes, 'tile' | 'carrier' | 'blockColumns'>,
): Deramp {
  if (!tile.isComplex) return (_, { stored }) => stored.slice();
  const readback = recorder.read(carrier);
  return (origin, { height, width, stored }) => {
    const steps = readback.floats();
    const block = Math.floor((origin.range + width / 2) / CARRIER_BLOCK.range);
    const getStepAngle = (row: number, part: number) => {
      const offset = 4 * ((origin.azimuth + row) * blockColumns + block) + part;
      return Math.atan2(steps[offset + 1], steps[offset]);
    };
    const rangeStep = getStepAngle(height >> 1, 2);
    const [stepCos, stepSin] = [Math.cos(rangeStep), Math.sin(rangeStep)];
    const deramped = new Float32Array(stored.length);
    for (let row = 0, phase = 0; row < height; phase += getStepAngle(row++, 0)) {
      let [cos, sin] = [Math.cos(phase), Math.sin(phase)];
      for (let offset = 2 * row * width; offset < 2 * (row + 1) * width; offset += 2) {
        deramped[offset] = stored[offset] * cos + stored[offset + 1] * sin;
        deramped[offset + 1] = stored[offset + 1] * cos - stored[offset] * sin;
        const nextCos = cos * stepCos - sin * stepSin;
        sin = sin * stepCos + cos * stepSin;
        cos = nextCos;
      }
    }
    return deramped;
  };
}
