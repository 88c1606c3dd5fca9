import type { OffsetField } from '../model/offset-field';
import { QualityFlag } from '../model/quality-flags';
import type { PostprocessOptions } from '../model/postprocess-options';

/**
 * Flags each `ok` window with the first filter that it fails. A band that a run lacks is NaN,
 * which fails no filter. `residuals` are those of the median test.
 */
export function applyFilters(
  results: OffsetField,
  statuses: Uint8Array,
  residuals: Float32Array | undefined,
  options: PostprocessOptions,
): Uint8Array {
  const { snr, peak, azimuthVariance, rangeVariance, disagreement } = results;
  const { maxDisagreement = Infinity } = options;
  const { minSnr = -Infinity, minPeak = -Infinity, maxMedianResidual = Infinity } = options;
  const maxVariance = (options.maxSigma ?? Infinity) ** 2;
  const flags = statuses.slice();
  for (let index = 0; index < flags.length; index++) {
    if (flags[index] !== QualityFlag.ok) continue;
    if (snr[index] < minSnr) flags[index] = QualityFlag.lowSnr;
    else if (peak[index] < minPeak) flags[index] = QualityFlag.lowPeak;
    else if (azimuthVariance[index] > maxVariance || rangeVariance[index] > maxVariance) {
      flags[index] = QualityFlag.highSigma;
    } else if (disagreement && disagreement[index] > maxDisagreement) {
      flags[index] = QualityFlag.inconsistent;
    } else if (residuals && residuals[index] > maxMedianResidual)
      flags[index] = QualityFlag.outlier;
  }
  return flags;
}
