import sampleLib from '../../../../shaders/lib/sample.wgsl?raw';
import averagePixels from '../../../../shaders/methods/adaptive/average-pixels.wgsl?raw';
import bandLib from '../../../../shaders/methods/adaptive/band.wgsl?raw';
import blur from '../../../../shaders/methods/adaptive/blur.wgsl?raw';
import limitPixels from '../../../../shaders/methods/adaptive/limit-pixels.wgsl?raw';
import normaliseBand from '../../../../shaders/methods/adaptive/normalise-band.wgsl?raw';
import readBlockLib from '../../../../shaders/methods/adaptive/read-block.wgsl?raw';
import sumBlocks from '../../../../shaders/methods/adaptive/sum-blocks.wgsl?raw';
import { computeArea, mapAxes, pair, type AxisPair } from '../../../core/axes';
import { WORK_PER_BYTE, type Recorder, type Scratch } from '../../../gpu/recorder';
import {
  recordAmplitudes,
  recordCarrier,
  type Amplitudes,
  type PlaneView,
} from '../../stages/amplitudes';
import type { Tile } from '../method';

/** As in shaders/methods/adaptive/band.wgsl. */
const BLOCK = 8;
const BLOCK_SUMS_BYTES = 48;
const BLUR_RUN = 16;
/** The coarse band lies between blurs whose taps are 1 and this many pixels apart. */
const COARSE_STEP = 3;
/** A real tile's detail is already scaled. */
const UNIT_LEVELS = Float32Array.of(1, 0);

/** The pixels beyond a sample on which its value depends: in any band, and in the fine band's plane. */
export const BAND_HALO = pair(40, 32);
export const FINE_PLANE_HALO = 32;

export const BAND_NAMES = ['fine', 'coarse'] as const;
export type BandName = (typeof BAND_NAMES)[number];

type TileCarrier = Omit<Amplitudes, 'factor' | 'values'>;

/** An image as speckle or fine detail, and as features. Brightness counts in neither. */
export interface Bands {
  /** Set if complex samples were oversampled before they were detected. */
  readonly speckle?: Amplitudes;
  readonly carrier: TileCarrier;
  /** Each band at whole pixels, for the search. */
  readonly planes: Readonly<Record<BandName, PlaneView>>;
  /** A byte per sample: the oversampled fine band, then the coarse one and the fine one's plane. */
  readonly packed: Scratch;
  readonly coarseWord: number;
  /** Fills the coarse band's plane and its part of `packed`. Few batches need them. */
  recordCoarseBand(): void;
}

function recordPixelMeans(recorder: Recorder, { tile, factor, values, fill }: Amplitudes): Scratch {
  const { size } = tile;
  const pixels = recorder.scratch('pixels', computeArea(size) * 4);
  recorder.dispatch({
    kernel: {
      label: 'average pixels',
      sources: [bandLib, averagePixels],
      constants: { PLANES: factor * factor },
    },
    args: { size },
    buffers: { amplitudes: values, fill, pixels },
    groups: [size.range / 128, Math.ceil(size.azimuth / 4)],
    work: computeArea(size) * 4 * (1 + factor * factor) * WORK_PER_BYTE,
  });
  return pixels;
}

function recordLimitedPixels(recorder: Recorder, { tile, fill }: TileCarrier): Scratch {
  const { size, samples, levels, isComplex } = tile;
  const pixels = recorder.scratch('pixels', computeArea(size) * 4);
  recorder.dispatch({
    kernel: {
      label: 'limit pixels',
      sources: [sampleLib, bandLib, limitPixels],
      constants: { IS_COMPLEX: isComplex },
    },
    args: { size },
    buffers: { samples, levels, fill, pixels },
    groups: [Math.ceil(size.range / 64), Math.ceil(size.azimuth / 4)],
    work: computeArea(size) * 24 * WORK_PER_BYTE,
  });
  return pixels;
}

/** Splits `pixels` and recycles them. Only a `step` of 1 gives `means`. */
function recordBlur(
  recorder: Recorder,
  pixels: Scratch,
  size: AxisPair,
  {
    step = 1,
    isMagnitude = false,
    hasSamples = false,
    detail = recorder.scratch('detail', computeArea(size) * 4),
  },
) {
  const area = computeArea(size);
  const means = recorder.scratch('local means', step === 1 ? area * 4 : 0);
  const samples = recorder.scratch('detail samples', hasSamples ? area * 8 : 0);
  recorder.dispatch({
    kernel: {
      label: 'blur',
      sources: [bandLib, blur],
      constants: { RUN: BLUR_RUN, HAS_SAMPLES: hasSamples },
    },
    args: { size, step, isMagnitude: Number(isMagnitude) },
    buffers: { pixels, means, detail, samples },
    groups: [
      Math.ceil((Math.ceil(size.range / (4 * step)) * step) / 32),
      Math.ceil(size.azimuth / (BLUR_RUN * step)),
      step,
    ],
    work: area * 16 * WORK_PER_BYTE,
  });
  recorder.recycle(pixels);
  return { means, detail, samples };
}

interface Normalisation {
  readonly detail: Scratch;
  /** Samples per pixel. Without it `detail` is a plane of pixels, and is normalised in place. */
  readonly factor?: number;
  readonly isHighPass?: boolean;
  /** Where the band is packed. */
  readonly firstWord: number;
  /** In blocks. With 0, stripes remain. */
  readonly stripeRadius: number;
}

function recordNormalisation(
  recorder: Recorder,
  packed: Scratch,
  size: AxisPair,
  band: Normalisation,
): void {
  const { detail, factor = 1, isHighPass = false, firstWord, stripeRadius } = band;
  const blocks = mapAxes((axis) => (size[axis] * factor) / BLOCK);
  const sums = recorder.scratch('block sums', computeArea(blocks) * BLOCK_SUMS_BYTES);
  const args = { blocks, factor, tileWidth: size.range };
  const groups = [Math.ceil(blocks.range / 16), Math.ceil(blocks.azimuth / 4)] as const;
  const sampleCount = computeArea(blocks) * BLOCK * BLOCK;
  recorder.dispatch({
    kernel: {
      label: 'sum blocks',
      sources: [bandLib, readBlockLib, sumBlocks],
      constants: { IS_HIGH_PASS: isHighPass },
    },
    args,
    buffers: { detail, sums },
    groups,
    work: sampleCount * 6 * WORK_PER_BYTE,
  });
  recorder.dispatch({
    kernel: {
      label: 'normalise band',
      sources: [bandLib, readBlockLib, normaliseBand],
      constants: { IS_HIGH_PASS: isHighPass, IS_IN_PLACE: band.factor === undefined },
    },
    args: { ...args, firstWord, stripeRadius },
    buffers: { sums, detail, packed },
    groups,
    work: sampleCount * 10 * WORK_PER_BYTE,
  });
  recorder.recycle(sums);
}

interface BandOptions {
  readonly factor: number;
  /** Otherwise complex samples are detected before they are oversampled. */
  readonly isBandLimited: boolean;
  /** Otherwise the tile's samples and the values of `Bands.speckle` are recycled. */
  readonly keepsSamples: boolean;
}

/** The tile needs `BAND_HALO`, and the alignment of `recordAmplitudes`. */
export function recordBands(
  recorder: Recorder,
  tile: Tile,
  { factor, isBandLimited, keepsSamples }: BandOptions,
): Bands {
  const { size, isComplex } = tile;
  const speckle = isBandLimited ? recordAmplitudes(recorder, tile, factor) : undefined;
  const carrier = speckle ?? { tile, ...recordCarrier(recorder, tile) };
  const pixels = speckle
    ? recordPixelMeans(recorder, speckle)
    : recordLimitedPixels(recorder, carrier);
  const split = recordBlur(recorder, pixels, size, {
    isMagnitude: isComplex,
    hasSamples: !speckle,
  });
  const coarse = recorder.scratch('coarse detail', computeArea(size) * 4);
  // A detected image loses its mean before it is oversampled, so that no step down to its fill rings.
  const levels = recorder.upload('unit levels', UNIT_LEVELS);
  const amplitudes =
    speckle ??
    recordAmplitudes(recorder, { size, isComplex: false, samples: split.samples, levels }, factor);

  recorder.recycle(split.samples);
  if (!keepsSamples) recorder.recycle(tile.samples);
  const coarseWord = (computeArea(size) * factor * factor) / 4;
  const packed = recorder.scratch('bands', 4 * coarseWord + 2 * computeArea(size));
  const bands: Normalisation[] = [
    {
      detail: amplitudes.values,
      factor,
      isHighPass: isBandLimited,
      firstWord: 0,
      stripeRadius: factor + 1,
    },
    { detail: split.detail, firstWord: coarseWord + computeArea(size) / 4, stripeRadius: 2 },
  ];
  for (const band of bands) recordNormalisation(recorder, packed, size, band);
  if (!keepsSamples) recorder.recycle(amplitudes.values);
  const getView = (buffer: Scratch) => ({ buffer, size, first: 0, rowStride: size.range });
  return {
    speckle,
    carrier,
    planes: { fine: getView(split.detail), coarse: getView(coarse) },
    packed,
    coarseWord,
    recordCoarseBand() {
      recordBlur(recorder, split.means, size, { step: COARSE_STEP, detail: coarse });
      recordNormalisation(recorder, packed, size, {
        detail: coarse,
        firstWord: coarseWord,
        stripeRadius: 0,
      });
    },
  };
}
