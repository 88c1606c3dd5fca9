import { computeHistogram, computeMedian, type Histogram } from '../core/statistics';
import { QualityFlag } from '../model/quality-flags';
import { gatherValues, subsampleIndices, filterWindows } from './sampling';

const BINS = 21;
const MAX_WINDOWS = 100_000;

/**
 * How far the measured offsets of the kept windows lie from a whole pixel, from -0.5 to 0.5. Where
 * offsets span several pixels it should be flat; a peak at 0 shows pixel locking.
 * Stable ground makes a true peak. `excludesMedian` leaves out the one pixel's width around the median,
 * which takes every fraction equally.
 */
export function computeSubpixelHistogram(
  rawOffsets: Float32Array,
  flags: Uint8Array,
  excludesMedian = false,
): Histogram {
  const validWindows = filterWindows(flags.length, (index) => flags[index] === QualityFlag.ok);
  const offsets = gatherValues(rawOffsets, subsampleIndices(validWindows, MAX_WINDOWS));
  const median = excludesMedian ? computeMedian(offsets) : Infinity;
  const fractions = offsets
    .filter((offset) => Math.abs(offset - median) > 0.5)
    .map((offset) => offset - Math.round(offset));
  return computeHistogram(fractions, BINS, { min: -0.5, max: 0.5 });
}
