import { pair, type AxisPair } from '../core/axes';
import { createCachedPlanner, planFft } from '../gpu/fft/plan';
import type { Plane } from '../core/plane';
import { recordPasses } from '../gpu/fft/record';
import type { Gpu } from '../gpu/gpu';
import { Recorder } from '../gpu/recorder';
import type { Chip } from './inspection';

/**
 * Power in dB below the strongest bin. Cell (i, j) is the frequency
 * ((i - floor(height / 2)) / height, (j - floor(width / 2)) / width) in cycles per pixel.
 */
export type ChipSpectrum = Readonly<Record<'stored' | 'deramped', Plane>>;

/** Below this, float32 holds only rounding errors. */
const FLOOR_DB = -120;

const planSpectrum = createCachedPlanner((size: AxisPair, limits) =>
  planFft({ label: 'chip spectrum', size, direction: 'forward', padTo: size }, limits),
);

/** The power spectra of a chip before and after deramping, padded to a fast size. */
export async function computeChipSpectrum(gpu: Gpu, chip: Chip): Promise<ChipSpectrum> {
  const { passes, spectrumSize } = planSpectrum(pair(chip.height, chip.width), gpu.limits);
  const samples = new Float32Array(2 * chip.stored.length);
  samples.set(normaliseChip(chip.stored));
  samples.set(normaliseChip(chip.deramped), chip.stored.length);

  const recorder = new Recorder(gpu.isCpu);
  const floats = 2 * spectrumSize.azimuth * spectrumSize.range;
  const input = recorder.upload('chips', samples);
  const output = recorder.scratch('spectra', 2 * floats * Float32Array.BYTES_PER_ELEMENT);
  recordPasses(recorder, passes, { input, output }, { items: 2 });
  const readback = recorder.read(output);
  await gpu.run(recorder);
  const bins = readback.floats();
  return {
    stored: toCentredDecibels(bins.subarray(0, floats), spectrumSize),
    deramped: toCentredDecibels(bins.subarray(floats, 2 * floats), spectrumSize),
  };
}

/** Removes the mean, whose bin would dominate an amplitude image's spectrum, and scales to at most 1. */
function normaliseChip(samples: Float32Array): Float32Array {
  const finite = samples.map((value) => (Number.isFinite(value) ? value : 0));
  const mean = [0, 0];
  finite.forEach((value, offset) => (mean[offset % 2] += (2 * value) / finite.length));
  const largest = finite.reduce((maxValue, value) => Math.max(maxValue, Math.abs(value)), 0) || 1;
  return finite.map((value, offset) => (value - mean[offset % 2]) / largest);
}

function toCentredDecibels(bins: Float32Array, { azimuth: height, range: width }: AxisPair): Plane {
  const power = new Float32Array(height * width).map((_, cell) => {
    const row = (Math.floor(cell / width) + Math.ceil(height / 2)) % height;
    const offset = 2 * (row * width + ((cell + Math.ceil(width / 2)) % width));
    return bins[offset] ** 2 + bins[offset + 1] ** 2;
  });
  const maxPower = power.reduce((maxValue, value) => Math.max(maxValue, value), 0) || 1;
  const values = power.map((value) => Math.max(FLOOR_DB, 10 * Math.log10(value / maxPower)));
  return { height, width, values };
}
