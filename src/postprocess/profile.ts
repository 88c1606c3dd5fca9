// Samples an offset field along a swath, and bins the samples into a profile.

import { computeArea, mapAxes, type AxisPair } from '../core/axes';
import { clamp } from '../core/math';
import { computeSummary } from '../core/statistics';
import type { WindowLayout } from '../model/window-grid';
import type { PositionedField } from './difference';
import { QualityFlag } from '../model/quality-flags';
import { subsampleIndices, filterWindows, getWindowCentres } from './sampling';

const MAX_WINDOWS = 50_000;
const MAX_BINS = 200;

/** A strip along a line. Its ends are pixel indices; lengths are in the unit of `pixelSize`. */
export interface Swath {
  readonly from: AxisPair;
  readonly to: AxisPair;
  readonly width: number;
  /** A pixel's sides, so that "across" is a right angle on the ground. */
  readonly pixelSize: AxisPair;
}

/** The measured windows in a swath. */
export interface SwathSamples {
  readonly length: number;
  /** From the swath's start. */
  readonly distances: Float64Array;
  readonly values: Float64Array;
  /** How far a window reaches along the swath from its centre, and how far apart windows lie. */
  readonly windowHalfLength: number;
  readonly windowSpacing: number;
  /** How many windows share each pixel, and so repeat each other's errors. */
  readonly overlap: number;
}

export interface Profile {
  readonly distances: readonly number[];
  readonly medians: readonly number[];
  readonly nmads: readonly number[];
}

export function computeSwathLength({ from, to, pixelSize }: Omit<Swath, 'width'>): number {
  const { azimuth, range } = mapAxes((axis) => (to[axis] - from[axis]) * pixelSize[axis]);
  return Math.hypot(azimuth, range);
}

function computeDirection(swath: Swath): AxisPair {
  const { from, to, pixelSize } = swath;
  return mapAxes((axis) => ((to[axis] - from[axis]) * pixelSize[axis]) / computeSwathLength(swath));
}

/** The pixel position at a distance along the swath and to the left of its line. */
export function projectOntoSwath(swath: Swath, along: number, across = 0): AxisPair {
  const direction = computeDirection(swath);
  const normal = { azimuth: -direction.range, range: direction.azimuth };
  return mapAxes(
    (axis) =>
      swath.from[axis] + (along * direction[axis] + across * normal[axis]) / swath.pixelSize[axis],
  );
}

export function estimateWindowSpacing(layout: WindowLayout): AxisPair {
  return layout.kind === 'grid' ? layout.skip : layout.window;
}

/** `getValue` turns an offset into the quantity that is profiled. Filled cells are left out. */
export function sampleSwath(
  { layout, azimuth, range, flags }: PositionedField,
  swath: Swath,
  getValue: (offset: AxisPair, index: number) => number,
): SwathSamples {
  const { from, pixelSize } = swath;
  const length = computeSwathLength(swath);
  const direction = computeDirection(swath);
  const centres = getWindowCentres(layout);
  const getAzimuthDistance = (index: number) =>
    (centres.azimuth[index] - from.azimuth) * pixelSize.azimuth;
  const getRangeDistance = (index: number) => (centres.range[index] - from.range) * pixelSize.range;
  const getAlongDistance = (index: number) =>
    getAzimuthDistance(index) * direction.azimuth + getRangeDistance(index) * direction.range;
  const inside = filterWindows(flags.length, (index) => {
    const across =
      getAzimuthDistance(index) * direction.range - getRangeDistance(index) * direction.azimuth;
    if (Math.abs(across) > swath.width / 2 || flags[index] !== QualityFlag.ok) return false;
    return getAlongDistance(index) >= 0 && getAlongDistance(index) <= length;
  });
  const windows = subsampleIndices(inside, MAX_WINDOWS);
  const projectSize = (size: AxisPair) =>
    Math.abs(size.azimuth * pixelSize.azimuth * direction.azimuth) +
    Math.abs(size.range * pixelSize.range * direction.range);
  const spacing = estimateWindowSpacing(layout);
  const windowsPerPixel = computeArea(
    mapAxes((axis) => Math.max(1, layout.window[axis] / spacing[axis])),
  );
  return {
    length,
    distances: Float64Array.from(windows, getAlongDistance),
    values: Float64Array.from(windows, (index) =>
      getValue({ azimuth: azimuth[index], range: range[index] }, index),
    ),
    windowHalfLength: projectSize(layout.window) / 2,
    windowSpacing: projectSize(spacing),
    overlap: Math.max(1, (windowsPerPixel * windows.length) / Math.max(1, inside.length)),
  };
}

/** The median and NMAD in bins about one window spacing long. An empty bin holds NaN. */
export function binProfile({ length, distances, values, windowSpacing }: SwathSamples): Profile {
  const count = clamp(Math.floor(length / windowSpacing), 1, MAX_BINS);
  const bins = Array.from({ length: count }, () => ({ distanceSum: 0, values: [] as number[] }));
  distances.forEach((distance, index) => {
    const bin = bins[Math.min(count - 1, Math.floor((distance / length) * count))];
    bin.distanceSum += distance;
    bin.values.push(values[index]);
  });
  const summaries = bins.map((bin) => computeSummary(bin.values));
  return {
    distances: bins.map(
      (bin, index) => bin.distanceSum / bin.values.length || ((index + 0.5) * length) / count,
    ),
    medians: summaries.map(({ median }) => median),
    nmads: summaries.map(({ nmad }) => nmad),
  };
}
