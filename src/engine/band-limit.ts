/**
 * Detects complex samples that are not band-limited, such as those of a geocoded SLC that was
 * flattened with a DEM. Their phase is not a carrier that can be tracked, so oversampling them
 * pulls every offset to a whole pixel. docs/methods.md derives the statistics.
 */
import { AXES, computeArea, mapAxes, pair, type Axis } from '../core/axes';
import { InputError } from '../core/errors';
import type { Rect } from '../core/rect';
import { computeMedian } from '../core/statistics';
import { decodeFloat32 } from '../io/rasters/decode';
import {
  IMAGE_ROLES,
  type ImagePair,
  type Raster,
  type RasterInfo,
  getSize,
} from '../model/raster';
import { getBytesPerSample, SAMPLE_TYPES } from '../model/sample-type';
import type { PairMasks, SampleMask } from './masking';
import type { Method } from './methods/method';
import { METHOD_BY_NAME } from './methods/method-table';
import type { Params } from '../model/parameter-table';
import { aliasedAdaptiveMethod } from './methods/adaptive/method';
import { aliasedMethod } from './methods/precise/aliased-method';
import { CARRIER_BLOCK, SMOOTHING_RADIUS } from './stages/amplitudes';
import { copySamples, createPartView } from '../io/rasters/sample-views';

/** Denser grids are tried until enough patches hold data, as they may not on a coast or an island. */
const PATCHES_PER_AXIS = [5, 15, 45];
const MIN_VALID_PATCHES = 6;
/** Patches with fewer valid pairs of adjacent samples are ignored. */
const MIN_PAIR_COUNT = 1024;
/** Speckle is uncorrelated at this lag, in pixels. */
const DISTANT_LAG = 3;
/** Upper bound on the standard deviation of one pair's term in any statistic. */
const PAIR_SIGMA = 0.55;
const MIN_Z_SCORE = 4;
/** One patch in a few hundred passes `MIN_Z_SCORE` by chance, and a small image has only a few. */
const MIN_SINGLE_Z_SCORE = 7;
const MIN_PATCH_FRACTION = 1 / 10;
/** The grid that covers a whole image has patches of this size, in every other row of patches. */
const DENSE_PATCH = pair(32, 64);
/** About a second's work. A larger geocoded image without phase layers is taken as flattened. */
const MAX_DENSE_PIXELS = 2 ** 24;
/** In cycles per sample. In radar geometry the range spectrum is centred more closely. */
const MAX_RADAR_RANGE_CARRIER = 0.1;

/** Means over the pairs (a, b) of adjacent samples along one axis, each divided by |a|² + |b|². */
interface PairStatistics {
  readonly pairCount: number;
  /** The magnitude of 2 b conj(a), averaged coherently. */
  readonly coherence: number;
  /** The frequency of their sum, in cycles per sample. */
  readonly carrier: number;
  /** The squared quadrature part of 2 b conj(a) minus (|a|² - |b|²)². It is 0 if band-limited. */
  readonly phaseExcess: number;
  /** The increase of (|a|² - |b|²)² from lag 1 to `DISTANT_LAG`. It is 0 for white noise. */
  readonly intensityCorrelation: number;
}

interface Patch extends Record<Axis, PairStatistics> {
  readonly rect: Rect;
}

function planPatches({ height, width }: RasterInfo, countPerAxis: number): Rect[][] {
  const size = { azimuth: height, range: width };
  const isDense = countPerAxis === Infinity;
  const patch = mapAxes((axis) =>
    Math.min((isDense ? DENSE_PATCH : CARRIER_BLOCK)[axis], size[axis]),
  );
  const [rows, columns] = AXES.map((axis) => {
    const pitch = isDense ? Math.min(DENSE_PATCH.range, size[axis]) : patch[axis];
    const length = Math.min(countPerAxis, Math.floor(size[axis] / pitch));
    return Array.from({ length }, (_, index) =>
      Math.floor(((index + 0.5) * size[axis]) / length - patch[axis] / 2),
    );
  });
  return rows.map((row) =>
    columns.map((column) => ({ row, column, height: patch.azimuth, width: patch.range })),
  );
}

/** Sums over `length` pairs whose first samples start at index `start`, and lie `stride` apart. */
function sumRowPairs(samples: Float32Array, start: number, length: number, stride: number) {
  const sums = { x: 0, y: 0, xx: 0, yy: 0, xy: 0, contrast: 0, distantContrast: 0, count: 0 };
  for (let a = start; a < start + 2 * length; a += 2) {
    const b = a + stride;
    const c = a + DISTANT_LAG * stride;
    const power = samples[a] * samples[a] + samples[a + 1] * samples[a + 1];
    const nearPower = samples[b] * samples[b] + samples[b + 1] * samples[b + 1];
    const distantPower = samples[c] * samples[c] + samples[c + 1] * samples[c + 1];
    const product = power * nearPower * distantPower;
    if (!(product > 0 && product < Infinity) || power === nearPower) continue;
    const scale = 1 / (power + nearPower);
    const x = 2 * scale * (samples[b] * samples[a] + samples[b + 1] * samples[a + 1]);
    const y = 2 * scale * (samples[b + 1] * samples[a] - samples[b] * samples[a + 1]);
    const nearRatio = scale * (power - nearPower);
    const distantRatio = (power - distantPower) / (power + distantPower);
    sums.x += x;
    sums.y += y;
    sums.xx += x * x;
    sums.yy += y * y;
    sums.xy += x * y;
    sums.contrast += nearRatio * nearRatio;
    sums.distantContrast += distantRatio * distantRatio;
    sums.count++;
  }
  return sums;
}

/** Removes the carrier as shaders/stages/track-carrier.wgsl does. Zero and missing samples are skipped. */
function measurePairs(samples: Float32Array, rect: Rect, axis: Axis): PairStatistics {
  const isAzimuth = axis === 'azimuth';
  const stride = isAzimuth ? 2 * rect.width : 2;
  const rowCount = Math.max(0, rect.height - (isAzimuth ? DISTANT_LAG : 0));
  const columnCount = rect.width - (isAzimuth ? 0 : DISTANT_LAG);
  const rows = Array.from({ length: rowCount }, (_, row) =>
    sumRowPairs(samples, 2 * row * rect.width, columnCount, stride),
  );
  const sumRows = (key: keyof (typeof rows)[number]) =>
    rows.reduce((sum, row) => sum + row[key], 0);
  const pairCount = sumRows('count');

  const radius = isAzimuth ? SMOOTHING_RADIUS : rowCount;
  let inPhase = 0;
  const rowExcesses: number[] = [];
  rows.forEach(({ x, y, xx, yy, xy, contrast, count }, row) => {
    // Including the row in its own carrier would make even noise look coherent.
    let [carrierX, carrierY] = [-x, -y];
    for (
      let other = Math.max(0, row - radius);
      other <= row + radius && other < rowCount;
      other++
    ) {
      carrierX += rows[other].x;
      carrierY += rows[other].y;
    }
    const angle = Math.atan2(carrierY, carrierX);
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    inPhase += x * cos + y * sin;
    const quadrature = yy * cos * cos - 2 * xy * cos * sin + xx * sin * sin;
    if (count > 0) rowExcesses.push((quadrature - contrast) / count);
  });
  return {
    pairCount,
    coherence: inPhase / pairCount,
    carrier: Math.atan2(sumRows('y'), sumRows('x')) / (2 * Math.PI),
    // The median ignores the rows around a seam between bursts.
    phaseExcess: rowExcesses.sort((a, b) => a - b)[rowExcesses.length >> 1],
    intensityCorrelation: (sumRows('distantContrast') - sumRows('contrast')) / pairCount,
  };
}

/** The standard deviation of a statistic that is averaged over `pairCount` pairs. */
function computeNoise(pairCount: number): number {
  return PAIR_SIGMA / Math.sqrt(pairCount);
}

/** Whether enough patches have more phase noise than their amplitudes explain. */
function hasPhaseNoise(patches: readonly Patch[]): boolean {
  const exceeds = (patch: Patch, zScore: number) =>
    AXES.some((axis) => patch[axis].phaseExcess > zScore * computeNoise(patch[axis].pairCount));
  const noisy = patches.filter((patch) => exceeds(patch, MIN_Z_SCORE));
  if (noisy.length === 1 && !exceeds(noisy[0], MIN_SINGLE_Z_SCORE)) return false;
  // A seam between subswaths has two carriers, and affects one column of patches.
  const hasOneColumn = patches.every(({ rect }) => rect.column === patches[0].rect.column);
  const columnCounts = [...Map.groupBy(noisy, ({ rect }) => rect.column).values()].map(
    ({ length }) => length,
  );
  const seamCount = hasOneColumn ? 0 : Math.max(0, ...columnCounts);
  return noisy.length - seamCount >= MIN_PATCH_FRACTION * patches.length;
}

/**
 * With wide bands on both axes, `phaseExcess` is too small to measure in one patch, and texture
 * lowers it. A white spectrum whose intensities are correlated identifies that case.
 */
function hasRandomPhase(patches: readonly Patch[]): boolean {
  const statistics = patches.flatMap((patch) => AXES.map((axis) => patch[axis]));
  const pairCount = statistics.reduce((sum, each) => sum + each.pairCount, 0);
  const computeMean = (key: keyof PairStatistics) =>
    statistics.reduce((sum, each) => sum + each[key] * each.pairCount, 0) / pairCount;
  const threshold = MIN_Z_SCORE * computeNoise(pairCount);
  const correlation = Math.max(computeMean('phaseExcess'), computeMean('intensityCorrelation'));
  return computeMean('coherence') < threshold && correlation > threshold;
}

/** Flattening is part of geocoding. Where the coordinates were lost, its range carrier remains. */
function mayBeFlattened({ geolocation, radar }: RasterInfo, patches: readonly Patch[]): boolean {
  if (geolocation?.kind === 'transform') return true;
  const carriers = patches.map(({ range }) => Math.abs(range.carrier));
  return !radar && !geolocation && computeMedian(carriers) > MAX_RADAR_RANGE_CARRIER;
}

/** Tests a patch for phase noise on both axes, or for far less coherence than `patches` have. */
function createReliefTest(patches: readonly Patch[]): (patch: Patch) => boolean {
  const usual = mapAxes((axis) => computeMedian(patches.map((patch) => patch[axis].coherence)));
  return (patch) => {
    const scores = AXES.map((axis) => {
      const { phaseExcess, coherence, pairCount } = patch[axis];
      const loss = coherence < usual[axis] / 2 ? usual[axis] - coherence : 0;
      // A full band has no coherence to lose, so that axis is no evidence against relief.
      const isWhite = usual[axis] < MIN_SINGLE_Z_SCORE * computeNoise(pairCount);
      return isWhite ? MIN_Z_SCORE : Math.max(phaseExcess, loss) / computeNoise(pairCount);
    });
    return Math.min(...scores) >= MIN_Z_SCORE && Math.max(...scores) > MIN_SINGLE_Z_SCORE;
  };
}

/** Measures `rects`, which have the same rows and ascending columns, with one read. */
async function measurePatchRow(
  raster: Raster,
  rects: readonly Rect[],
  mask?: SampleMask,
): Promise<Patch[]> {
  const sampleBytes = getBytesPerSample(raster.info.sampleType);
  const [first, last] = [rects[0], rects[rects.length - 1]];
  const span = { ...first, width: last.column + last.width - first.column };
  const bytes = new Uint8Array(span.height * span.width * sampleBytes);
  await (raster.baseband ?? raster).read(span, bytes);
  return rects.map((rect) => {
    const patch = new Uint8Array(rect.height * rect.width * sampleBytes);
    const source = createPartView(bytes, span, rect, sampleBytes);
    copySamples(source, createPartView(patch, rect, rect, sampleBytes), { ...rect, sampleBytes });
    const samples = decodeFloat32(patch, raster.info);
    mask?.forEachSpan(rect, (row, start, end) => {
      const rowStart = (row - rect.row) * rect.width - rect.column;
      samples.fill(0, 2 * (rowStart + start), 2 * (rowStart + end));
    });
    const [azimuth, range] = AXES.map((axis) => measurePairs(samples, rect, axis));
    return { rect, azimuth, range };
  });
}

async function measureGrid(raster: Raster, countPerAxis: number): Promise<Patch[]> {
  const { info } = raster;
  const patchRows = planPatches(info, countPerAxis);
  // Separate reads would repeat each row, or each compressed block that spans several patches.
  if (raster.readsWholeRows || (info.block?.range ?? 1) > info.width / countPerAxis) {
    const patches: Patch[] = [];
    for (const rects of patchRows) patches.push(...(await measurePatchRow(raster, rects)));
    return patches;
  }
  return (
    await Promise.all(patchRows.flat().map((rect) => measurePatchRow(raster, [rect])))
  ).flat();
}

const patchCache = new WeakMap<Raster, Map<string, Promise<Patch[]>>>();

function getCachedPatches(raster: Raster, key: string, measure: () => Promise<Patch[]>) {
  const cache = patchCache.getOrInsertComputed(raster, () => new Map());
  return cache.getOrInsertComputed(key, () => {
    const patches = measure();
    patches.catch(() => cache.delete(key));
    return patches;
  });
}

/** The patches that hold enough valid samples. Those that `mask` touches are measured again without it. */
async function selectValidPatches(raster: Raster, patches: readonly Patch[], mask?: SampleMask) {
  const isValid = (patch: Patch) => AXES.every((axis) => patch[axis].pairCount >= MIN_PAIR_COUNT);
  const unmasked: Patch[] = [];
  for (const patch of patches.filter(isValid)) {
    const { rect } = patch;
    const spans: number[] = [];
    let freeCount = rect.height * rect.width;
    mask?.forEachSpan(rect, (row, start, end) => {
      spans.push(row, start, end);
      freeCount -= end - start;
    });
    const measure = () => measurePatchRow(raster, [rect], mask);
    if (spans.length === 0) unmasked.push(patch);
    else if (freeCount >= MIN_PAIR_COUNT)
      unmasked.push(...(await getCachedPatches(raster, JSON.stringify([rect, spans]), measure)));
  }
  return unmasked.filter(isValid);
}

/** Decided from patches at fixed positions, so no batch or region can change it. */
export async function isAliased(raster: Raster, mask?: SampleMask): Promise<boolean> {
  const { info } = raster;
  // Products in acquisition geometry are never flattened, and are often zipped, so slow to seek in.
  if (!SAMPLE_TYPES[info.sampleType].isComplex || info.acquisition?.swath) return false;
  const getGrid = (count: number) =>
    getCachedPatches(raster, String(count), () => measureGrid(raster, count));
  const size = getSize(info);
  let patches: Patch[] = [];
  let isFullyCovered = false;
  for (const count of PATCHES_PER_AXIS) {
    patches = await selectValidPatches(raster, await getGrid(count), mask);
    isFullyCovered = AXES.every((axis) => (count + 1) * CARRIER_BLOCK[axis] > size[axis]);
    if (patches.length >= MIN_VALID_PATCHES || isFullyCovered) break;
  }
  if (patches.length > 0 && (hasPhaseNoise(patches) || hasRandomPhase(patches))) return true;
  if (!mayBeFlattened(info, patches) || raster.baseband || (await raster.hasBaseband?.()))
    return false;
  // Data may lie between the patches. Geocoded SLCs are usually flattened.
  if (patches.length === 0) return !isFullyCovered;
  // Flattening leaves level ground band-limited, and relief may lie anywhere.
  const isScannable = computeArea(size) <= MAX_DENSE_PIXELS;
  if (!isScannable && info.geolocation) return true;
  const hasRelief = createReliefTest(patches);
  const suspects = (await getGrid(isScannable ? Infinity : PATCHES_PER_AXIS.at(-1)!)).filter(
    hasRelief,
  );
  return (await selectValidPatches(raster, suspects, mask)).some(hasRelief);
}

/** Names the images of the pair that are aliased, or returns `undefined` if neither is. */
async function describeAliasing(images: ImagePair, masks?: PairMasks): Promise<string | undefined> {
  const flags = await Promise.all(
    IMAGE_ROLES.map((role) => isAliased(images[role], masks?.[role])),
  );
  const names = IMAGE_ROLES.filter((_, index) => flags[index]).map((role) => `the ${role}`);
  if (names.length === 0) return undefined;
  return `The complex samples of ${names.join(' and ')} are not band-limited, as in a flattened geocoded SLC`;
}

/** The implementation of the method `name` that suits the samples of `images`. */
export async function selectMethod(
  images: ImagePair,
  name: Params['method'],
  masks?: PairMasks,
): Promise<Method> {
  const aliasing = name !== 'ampcor' && (await describeAliasing(images, masks));
  if (!aliasing) return METHOD_BY_NAME[name];
  if (name === 'adaptive') return aliasedAdaptiveMethod;
  if (name === 'precise') return aliasedMethod;
  throw new InputError(
    `${aliasing}, so the method ${name} cannot interpolate them. Choose the method precise.`,
  );
}

/** A warning for the user if the pair is aliased. */
export async function getAliasingWarning(
  images: ImagePair,
  method: Params['method'],
  masks?: PairMasks,
): Promise<string | undefined> {
  const aliasing = await describeAliasing(images, masks);
  if (!aliasing) return undefined;
  const coarser =
    'Their amplitudes are correlated without raw oversampling, so errors are about twice as large; sigma includes this.';
  const consequence = {
    adaptive: coarser,
    precise: coarser,
    coherent: 'The method coherent cannot interpolate them: choose the method precise.',
    ampcor:
      'The method ampcor biases their offsets by up to 0.5 px toward whole pixels, and its sigma excludes this: choose the method precise.',
  }[method];
  return `${aliasing}. ${consequence} For full accuracy, use the product with its phase layers (OPERA CSLC) or in radar geometry (NISAR RSLC).`;
}
