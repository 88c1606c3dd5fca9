// The azimuth carrier of an image whose header describes no bursts. Samples give its frequency only
// modulo one cycle per line, so at the middle line it is taken as nearest to the header's, or else to zero.
import { pair } from '../../core/axes';
import { createRect, intersectRects } from '../../core/rect';
import { computeMedian } from '../../core/statistics';
import { readPixels } from '../../io/rasters/decode';
import { getBounds, type Raster } from '../../model/raster';
import type { CarrierModel } from '../../model/warp';

const PATCH = pair(96, 256);
const PATCH_POSITIONS = [0.25, 0.5, 0.75];
/** The distance, in lines, over which the change of frequency is measured. */
const RATE_LAG = 8;
/** In cycles per line per line. Sentinel-1 sweeps at 0.006 to 0.02. */
const MIN_SWEEP_RATE = 0.001;
/** The length of a mean of unit phasors above which they are not noise. */
const MIN_CONSISTENCY = 0.5;
/** The same for all lines of one burst, once the sweep is removed. */
const MIN_BURST_CONSISTENCY = 0.85;
/** In cycles per line. A Sentinel-1 burst sweeps up to 14. */
const MAX_BURST_SWEEP = 16;
/** Lines that are summed before their consistency is judged. */
const BLOCK_LINES = 16;

export interface MeasuredCarrier extends CarrierModel {
  /** `mosaic` holds several bursts, whose true frequencies the samples do not tell. */
  readonly kind: 'constant' | 'burst' | 'mosaic';
}

/** The frequency between each line of a patch and the next, in cycles. NaN without data. */
async function measureFrequencies(raster: Raster, row: number, height: number, position: number) {
  const column = Math.floor(position * raster.info.width - PATCH.range / 2);
  const patch = createRect(pair(row, column), pair(height, PATCH.range));
  const rect = intersectRects(patch, getBounds(raster.info))!;
  const samples = await readPixels(raster, rect);
  const stride = 2 * rect.width;
  return Array.from({ length: rect.height - 1 }, (_, line) => {
    let [real, imaginary] = [0, 0];
    for (let above = line * stride, below = above + stride; above < (line + 1) * stride;) {
      const [a, b, c, d] = [samples[below++], samples[below++], samples[above++], samples[above++]];
      const length = Math.sqrt((a * a + b * b) * (c * c + d * d));
      real += (a * c + b * d) / length || 0;
      imaginary += (b * c - a * d) / length || 0;
    }
    return real || imaginary ? Math.atan2(imaginary, real) / (2 * Math.PI) : NaN;
  });
}

/** The circular mean of the finite `cycles`, and the length of their mean phasor. */
function averageCycles(cycles: readonly number[]) {
  const angles = cycles.filter(Number.isFinite).map((value) => 2 * Math.PI * value);
  const [real, imaginary] = [Math.cos, Math.sin].map((apply) =>
    angles.reduce((sum, angle) => sum + apply(angle) / angles.length, 0),
  );
  const mean = Math.atan2(imaginary, real) / (2 * Math.PI);
  return { mean, consistency: Math.hypot(real, imaginary) };
}

/** The change of frequency per line, from lines `lag` apart and an estimate that is within 0.5 / `lag`. */
function measureRate(frequencies: readonly number[], lag: number, estimate = 0): number {
  const { mean, consistency } = averageCycles(
    frequencies.slice(lag).map((value, line) => value - frequencies[line] - estimate * lag),
  );
  return consistency > MIN_CONSISTENCY ? estimate + mean / lag : estimate;
}

async function measureCarrier(raster: Raster): Promise<MeasuredCarrier> {
  const { height } = raster.info;
  const centreRow = height / 2;
  const patches = await Promise.all(
    PATCH_POSITIONS.map((position) =>
      measureFrequencies(
        raster,
        Math.floor(position * (height - PATCH.azimuth)),
        PATCH.azimuth,
        position,
      ),
    ),
  );
  const estimate = computeMedian(
    patches.filter((each) => each.some(Number.isFinite)).map((each) => measureRate(each, RATE_LAG)),
  );
  if (!(Math.abs(estimate) > MIN_SWEEP_RATE)) {
    const { mean, consistency } = averageCycles(patches.flat());
    const { dopplerCentroidHertz = 0, lineIntervalSeconds = 0 } = raster.info.radar ?? {};
    const stated = dopplerCentroidHertz * lineIntervalSeconds;
    const frequency = consistency > MIN_CONSISTENCY ? mean + Math.round(stated - mean) : stated;
    return { kind: 'constant', frequency, centreRow, rates: [0, 0] };
  }
  const mosaic = { kind: 'mosaic', frequency: 0, centreRow, rates: [0, 0] } as const;
  if (Math.abs(estimate) * height > MAX_BURST_SWEEP) return mosaic;

  const strips = await Promise.all(
    PATCH_POSITIONS.map((position) => measureFrequencies(raster, 0, height, position)),
  );
  const sweeps = strips
    .filter((each) => each.some(Number.isFinite))
    .map((frequencies) => {
      const rate = measureRate(frequencies, Math.min(PATCH.azimuth, height >> 1), estimate);
      const centred = frequencies.map((value, line) => value - rate * (line + 0.5 - centreRow));
      const blocks = Array.from({ length: Math.ceil(height / BLOCK_LINES) }, (_, block) =>
        averageCycles(centred.slice(block * BLOCK_LINES, (block + 1) * BLOCK_LINES)),
      ).filter(({ consistency }) => consistency > MIN_CONSISTENCY);
      return { rate, ...averageCycles(blocks.map(({ mean }) => mean)) };
    });
  const { mean: frequency, consistency } = averageCycles(sweeps.map(({ mean }) => mean));
  if ([...sweeps, { consistency }].some((each) => each.consistency < MIN_BURST_CONSISTENCY))
    return mosaic;
  const rate = computeMedian(sweeps.map((sweep) => sweep.rate));
  return { kind: 'burst', frequency, centreRow, rates: [rate, rate] };
}

const measuredCarriers = new WeakMap<Raster, Promise<MeasuredCarrier>>();

export function getMeasuredCarrier(raster: Raster): Promise<MeasuredCarrier> {
  return measuredCarriers.getOrInsertComputed(raster, () =>
    measureCarrier(raster).catch((error: unknown) => {
      measuredCarriers.delete(raster);
      throw error;
    }),
  );
}
