import { memoize } from '../../../core/memoize';
import { computePhasor, type Complex } from '../../../gpu/fft/tables';
import type { Params } from '../../../model/parameter-table';

const SINC_TAPS = 8;
const SINC_BANDWIDTH = 0.75;
/** ISCE tabulates its sinc 4096 times a cell, about a centre half an entry off. */
const SINC_SKEW = 0.5 / 4096;

/**
 * The weight of a sample at `distance` when `length` samples are oversampled by padding their
 * spectrum. An even length's Nyquist bin counts as negative, which makes the weight complex.
 */
export function computePaddingWeight(distance: number, length: number): Complex {
  if (distance % length === 0) return [1, 0];
  const size = Math.sin(Math.PI * distance) / (length * Math.sin((Math.PI * distance) / length));
  const [real, imaginary] = computePhasor(length % 2 === 0 ? -distance / (2 * length) : 0);
  return [size * real, size * imaginary];
}

function evaluateWindowedSinc(distance: number): number {
  const angle = Math.PI * (distance + SINC_SKEW);
  return ((1 + Math.cos(angle / (SINC_TAPS / 2))) * Math.sin(SINC_BANDWIDTH * angle)) / angle;
}

/** The raised-cosine sinc, with weights that sum to 1 and taps that wrap around `length` samples. */
function computeSincWeight(cell: number, fraction: number, length: number): Complex {
  let [own, all] = [0, 0];
  for (let tap = -SINC_TAPS / 2; tap < SINC_TAPS / 2; tap++) {
    const weight = evaluateWindowedSinc(tap + fraction);
    all += weight;
    if ((tap - cell) % length === 0) own += weight;
  }
  return [own / all, 0];
}

export interface ZoomInterpolator {
  readonly peakFit: Params['peakFit'];
  readonly side: number;
  readonly factor: number;
}

/** The table `weights` of shaders/methods/ampcor/search-oversampled-peak.wgsl. */
export const getZoomWeights = memoize(({ peakFit, side, factor }: ZoomInterpolator) => {
  const period = Array.from({ length: side * factor }, (_, index) =>
    peakFit === 'fft'
      ? computePaddingWeight(index / factor, side)
      : computeSincWeight(Math.floor(index / factor), (index % factor) / factor, side),
  ).flat();
  return Float32Array.from(period.concat(period));
});
