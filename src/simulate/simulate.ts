import { computeArea, pair, mapAxes, ZERO, type Axis, type AxisPair } from '../core/axes';
import { IMAGE_ROLES, type ImageRole } from '../model/raster';
import { applyGain, UNIT_AMPLITUDE, type Artifact, type SimulatedImage } from './artifacts';
import { getBinFrequency, computeFft2d, computeFactors, modulate } from './fourier';
import { warpImage, createWarpKernel, solveSourceOffsets, type OffsetFunction } from './warp';
import { generateNormalValues, createRandom, type Random } from '../core/random';

export type { OffsetFunction };

/** A value at a pixel of the reference. */
export type GroundMap = (row: number, column: number) => number;

export interface Scene {
  readonly size: AxisPair;
  /** Default 1. */
  readonly seed?: number;
  /** Default 0.8. */
  readonly coherence?: number | GroundMap;
  /** Secondary minus reference position, in pixels. It may be discontinuous. Default none. */
  readonly offset?: AxisPair | OffsetFunction;
  /** The fraction of the sampling rate that holds signal. Default 0.8. */
  readonly bandwidth?: AxisPair;
  /** The centre of the spectrum, in cycles per pixel. */
  readonly carrier?: AxisPair;
  /** The drift of the azimuth carrier in TOPS data, in cycles per line per line. */
  readonly dopplerRate?: number;
  /** Makes a TOPS mosaic: bursts of this many lines, in two subswaths. */
  readonly burstLines?: number;
  /** The secondary's azimuth carrier minus the reference's. */
  readonly dopplerChange?: number;
  /** Interferometric phase, in cycles per pixel. */
  readonly fringes?: AxisPair;
  /** The standard deviation of log amplitude, in patches a few pixels wide. */
  readonly texture?: number;
  /** The standard deviation of the blur that makes those patches, in pixels. Default 3. */
  readonly textureScale?: number;
  /** A factor on the ground's amplitude. */
  readonly brightness?: GroundMap;
  /** A surface that does not move, and hides the moving ground at the pixels that it covers. */
  readonly stationary?: Pick<Scene, 'coherence' | 'texture'> & {
    readonly isCovered: (row: number, column: number) => boolean;
    readonly gain: number;
  };
  /** Applied to each image, in this order. */
  readonly artifacts?: readonly Artifact[];
}

/** Both images hold their samples row by row. */
export interface SimulatedPair {
  readonly size: AxisPair;
  /** Default `CFloat32`: (real, imaginary) pairs. Only an artifact changes it. */
  readonly sampleType?: SimulatedImage['sampleType'];
  readonly reference: Float32Array<ArrayBuffer>;
  readonly secondary: Float32Array<ArrayBuffer>;
  readonly truth: OffsetFunction;
}

const DEFAULT_COHERENCE = 0.8;
/** Added to a scene's seed, for independent random streams. */
const COVER_SEED_OFFSET = 2 ** 29;
const ARTIFACT_SEED_OFFSET = 2 ** 30;
/** The far subswath of a mosaic: where it starts, how its bursts lag, and its relative Doppler rate. */
const FAR_SWATH = { startFraction: 0.45, lagLines: 150, rateFraction: 0.85 };

/**
 * Band-limited speckle seen twice. With a periodic offset, no carrier or fringes, and sides that
 * are powers of two, both images are exactly periodic and can be tiled.
 */
export function simulatePair(scene: Scene): SimulatedPair {
  const { size, seed = 1, stationary, artifacts = [] } = scene;
  const moving = simulateSurface(scene);
  const cover =
    stationary &&
    simulateSurface({
      ...scene,
      ...stationary,
      seed: seed + COVER_SEED_OFFSET,
      offset: ZERO,
      brightness: (row, column) => (stationary.isCovered(row, column) ? stationary.gain : 0),
    });
  const isCovered = (row: number, column: number) =>
    stationary?.isCovered(Math.round(row), Math.round(column));
  const random = createRandom(seed + ARTIFACT_SEED_OFFSET);
  const [reference, secondary] = IMAGE_ROLES.map((slot) => {
    let image: SimulatedImage = { size, sampleType: 'CFloat32', samples: moving[slot] };
    if (cover) {
      image = applyGain((row, column) => (isCovered(row, column) ? 0 : 1))(image, random);
      image = {
        ...image,
        samples: image.samples.map((value, index) => value + cover[slot][index]),
      };
    }
    return artifacts.reduce((input, applyArtifact) => applyArtifact(input, random), image);
  });
  return {
    size,
    sampleType: reference.sampleType,
    reference: reference.samples,
    secondary: secondary.samples,
    truth: cover
      ? (row, column) => (isCovered(row, column) ? ZERO : moving.truth(row, column))
      : moving.truth,
  };
}

function computePeriod(size: AxisPair): AxisPair {
  return mapAxes((axis) => 1 << Math.ceil(Math.log2(size[axis])));
}

/** A scene's maps along one row. Rows are independent, so several threads can tabulate them. */
export interface SceneRow {
  readonly brightness: Float64Array<ArrayBuffer>;
  readonly coherence: Float64Array<ArrayBuffer>;
  /** From `solveSourceOffsets`, if the offset varies. */
  readonly sourceOffsets: Float64Array<ArrayBuffer>;
}

function tabulateMap(map: number | GroundMap, row: number, width: number) {
  const values = new Float64Array(width);
  if (typeof map === 'number') return values.fill(map);
  for (let column = 0; column < width; column++) values[column] = map(row, column);
  return values;
}

export function tabulateRow(scene: Scene, row: number): SceneRow {
  const { size, brightness = 1, coherence = DEFAULT_COHERENCE, offset } = scene;
  return {
    brightness: tabulateMap(brightness, row, size.range),
    coherence: tabulateMap(coherence, row, size.range),
    sourceOffsets:
      typeof offset === 'function'
        ? solveSourceOffsets(offset, row, size.range)
        : new Float64Array(),
  };
}

function simulateSurface(scene: Scene): SimulatedPair {
  const { size, offset = ZERO, brightness = 1, coherence = DEFAULT_COHERENCE } = scene;
  const ground = generateGround(scene, true, (row) => ({
    brightness: tabulateMap(brightness, row, size.range),
    coherence: tabulateMap(coherence, row, size.range),
  }));
  const truth = typeof offset === 'function' ? offset : () => offset;
  const getSourceOffsets = (row: number) => solveSourceOffsets(truth, row, size.range);
  return {
    size,
    reference: focusImage(scene, 'reference', ground.reference, getSourceOffsets),
    secondary: focusImage(scene, 'secondary', ground.secondary, getSourceOffsets),
    truth,
  };
}

/** One image of a scene that has no cover or artifacts. The reference reads only `brightness`. */
export function simulateImage(scene: Scene, slot: ImageRole, rows: readonly SceneRow[]) {
  const ground = generateGround(scene, slot === 'secondary', (row) => rows[row]);
  return focusImage(scene, slot, ground[slot], (row) => rows[row].sourceOffsets);
}

/** Band-limits and moves the scatterers in `spectrum`, which it overwrites. */
function focusImage(
  scene: Scene,
  slot: ImageRole,
  spectrum: Float32Array<ArrayBuffer>,
  getSourceOffsets: (row: number) => Float64Array,
): Float32Array<ArrayBuffer> {
  const { size, offset = ZERO, bandwidth = pair(0.8), fringes = ZERO, dopplerChange = 0 } = scene;
  const period = computePeriod(size);
  // Uniform white noise is as good as its own spectrum.
  if (scene.texture || scene.brightness || typeof scene.coherence === 'function')
    computeFft2d(spectrum, period, 'forward');

  const focusSpectrum = (
    shift: AxisPair,
    getResponse: (axis: Axis, frequency: number) => number = () => 1,
  ) => {
    const createFilter = (axis: Axis) => {
      const getFrequency = (bin: number) => getBinFrequency(bin, period[axis]);
      return computeFactors(
        period[axis],
        (bin) => -shift[axis] * getFrequency(bin),
        (bin) =>
          Math.abs(getFrequency(bin)) < bandwidth[axis] / 2
            ? Math.sqrt(UNIT_AMPLITUDE / Math.SQRT2) / getResponse(axis, getFrequency(bin))
            : 0,
      );
    };
    modulate(spectrum, createFilter('azimuth'), createFilter('range'));
    computeFft2d(spectrum, period, 'inverse');
    return spectrum;
  };
  const focusSecondary = () => {
    if (typeof offset !== 'function') return cropImage(focusSpectrum(offset), period, size);
    const kernels = {
      azimuth: createWarpKernel(bandwidth.azimuth),
      range: createWarpKernel(bandwidth.range),
    };
    const sharpened = focusSpectrum(ZERO, (axis, frequency) =>
      kernels[axis].getResponse(frequency),
    );
    return warpImage(sharpened, period, size, getSourceOffsets, kernels.azimuth, kernels.range);
  };

  const isReference = slot === 'reference';
  const image = isReference ? cropImage(focusSpectrum(ZERO), period, size) : focusSecondary();
  addCarrier(
    image,
    scene,
    isReference ? ZERO : pair(fringes.azimuth + dopplerChange, fringes.range),
  );
  return image;
}

/** The scatterers on both dates, before they move. */
function generateGround(
  scene: Scene,
  needsSecondary: boolean,
  getRow: (row: number) => Omit<SceneRow, 'sourceOffsets'>,
): Record<ImageRole, Float32Array<ArrayBuffer>> {
  const { size, seed = 1, texture = 0, textureScale = 3 } = scene;
  const period = computePeriod(size);
  const random = createRandom(seed);
  const first = generateNormalValues(2 * computeArea(period), random);
  // The texture's random values come after the secondary's.
  const second = generateNormalValues(needsSecondary || texture ? first.length : 0, random);
  const patches = texture ? generateSmoothNoise(period, textureScale, random) : undefined;
  for (let row = 0, offset = 0; row < period.azimuth; row++) {
    // The padding repeats the last row and column.
    const { brightness, coherence } = getRow(Math.min(row, size.azimuth - 1));
    for (let column = 0; column < period.range; column++, offset += 2) {
      const mapColumn = Math.min(column, brightness.length - 1);
      const gain = (patches ? Math.exp(texture * patches[offset]) : 1) * brightness[mapColumn];
      if (needsSecondary) {
        const correlatedWeight = coherence[mapColumn];
        const noiseWeight = Math.sqrt(1 - correlatedWeight * correlatedWeight);
        for (let part = offset; part < offset + 2; part++)
          second[part] = gain * (correlatedWeight * first[part] + noiseWeight * second[part]);
      }
      first[offset] *= gain;
      first[offset + 1] *= gain;
    }
  }
  return { reference: first, secondary: second };
}

/** Noise under a Gaussian blur of `scale` pixels, with a mean of 0 and a variance of 1 over its period. */
export function createNoiseMap(size: AxisPair, scale: number, random: Random): GroundMap {
  const period = computePeriod(size);
  const noise = generateSmoothNoise(period, scale, random);
  let [mean, meanSquare] = [0, 0];
  for (let offset = 0; offset < noise.length; offset += 2) {
    mean += (2 * noise[offset]) / noise.length;
    meanSquare += (2 * noise[offset] ** 2) / noise.length;
  }
  const sigma = Math.sqrt(meanSquare - mean * mean);
  return (row, column) => (noise[2 * (row * period.range + column)] - mean) / sigma;
}

/** Complex noise under a Gaussian blur of `scale` pixels, each part with unit variance. */
function generateSmoothNoise(period: AxisPair, scale: number, random: Random): Float32Array {
  const createBlurFilter = (length: number) => {
    const getGain = (bin: number) =>
      Math.exp(-2 * (Math.PI * scale * getBinFrequency(bin, length)) ** 2);
    const gains = computeFactors(length, () => 0, getGain);
    const rms = Math.sqrt(gains.reduce((sum, gain) => sum + gain * gain, 0) / length);
    return gains.map((gain) => gain / rms);
  };
  const noise = generateNormalValues(2 * computeArea(period), random);
  modulate(noise, createBlurFilter(period.azimuth), createBlurFilter(period.range));
  computeFft2d(noise, period, 'inverse');
  return noise;
}

function cropImage(samples: Float32Array<ArrayBuffer>, period: AxisPair, size: AxisPair) {
  if (computeArea(period) === computeArea(size)) return samples;
  const cropped = new Float32Array(2 * computeArea(size));
  for (let row = 0; row < size.azimuth; row++) {
    const start = 2 * row * period.range;
    cropped.set(samples.subarray(start, start + 2 * size.range), 2 * row * size.range);
  }
  return cropped;
}

/** `extra` is a further constant frequency, in cycles per pixel. */
function addCarrier(samples: Float32Array, scene: Scene, extra: AxisPair): void {
  const { size, carrier = ZERO, dopplerRate = 0, burstLines } = scene;
  const burst = burstLines ?? size.azimuth;
  const createAzimuthFactors = (lagLines: number, rate: number) =>
    computeFactors(size.azimuth, (row) => {
      const line = ((row + lagLines) % burst) - burst / 2;
      return carrier.azimuth * line + (rate * line * line) / 2 + extra.azimuth * row;
    });
  const rangeFactors = computeFactors(
    size.range,
    (column) => (carrier.range + extra.range) * column,
  );
  const seam = burstLines ? Math.ceil(FAR_SWATH.startFraction * size.range) : size.range;
  const farSwathFactors = createAzimuthFactors(
    FAR_SWATH.lagLines,
    FAR_SWATH.rateFraction * dopplerRate,
  );
  modulate(samples, createAzimuthFactors(0, dopplerRate), rangeFactors, [0, seam]);
  modulate(samples, farSwathFactors, rangeFactors, [seam, size.range]);
}
