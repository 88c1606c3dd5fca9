// A stack: images of one track by date, the network of pairs between them, and their time series.
import type { Axis, AxisPair } from '../core/axes';
import { InputError } from '../core/errors';
import { MILLISECONDS_PER_DAY } from './acquisition-time';

export const MAX_STACK_DATES = 1000;
export const MAX_STACK_PAIRS = 20_000;

/** Each date with the next `count`, with those within `count` days, or with the first. */
export type NetworkRule =
  | { readonly kind: 'sequential' | 'days'; readonly count: number }
  | { readonly kind: 'single' };

/** It stays connected without any one date, and every pair of it lies in a triangle. */
export const DEFAULT_NETWORK: NetworkRule = { kind: 'sequential', count: 3 };

/** Indices into the stack's dates, which rise. `reference` is the lower. */
export interface StackPair {
  readonly reference: number;
  readonly secondary: number;
}

/** A pair's offsets in pixels of the stack's grid. They are NaN unless the window is good. */
export type PairField = Readonly<Record<Axis | `${Axis}Variance` | 'covariance', Float32Array>>;

export interface PairSummary extends StackPair {
  /** Of all windows. */
  readonly goodFraction: number;
  /** The median offset on stable ground in pixels, or on all ground if none is marked. */
  readonly misregistration: AxisPair;
  /** The median sum of the two variances, in px². */
  readonly variance: number;
}

export interface DateSummary {
  /** ISO 8601. */
  readonly date: string;
  /** Why the date has no value in any cell. */
  readonly flag?: 'decorrelated' | 'disconnected';
  /** In pixels, relative to the origin date. */
  readonly misregistration: AxisPair;
}

/** A vector in each cell, NaN where there is none. `variance` is the sum over both axes. */
export type StackField = Readonly<Record<Axis | 'variance', Float32Array>>;

/** One value for each window of the stack's grid, in that grid's pixels. Plain data. */
export interface StackResult {
  readonly dates: readonly DateSummary[];
  readonly pairs: readonly PairSummary[];
  /** The date that displacements count from: the first without a flag. */
  readonly originIndex: number;
  /** Whether each date's misregistration was subtracted. */
  readonly isRegistered: boolean;
  /** By date. */
  readonly displacements: readonly StackField[];
  /** The slope of the least-squares line through the displacements, in pixels per day. */
  readonly velocity: StackField;
  /** The azimuth variance and the covariance, as fractions of any `variance` of the cell. */
  readonly azimuthFraction: Float32Array;
  readonly covarianceFraction: Float32Array;
  /** The RMS residual of the pairs used, in pixels. NaN where they form no loop. */
  readonly closure: Float32Array;
  readonly pairCount: Float32Array;
}

export function parseNetworkRule(text: string, parameterName: string): NetworkRule {
  const normalised = text.trim().toLowerCase();
  if (normalised === 'single') return { kind: 'single' };
  const [, kind, count] = /^(sequential|days): ?0*([1-9]\d{0,5})$/.exec(normalised) ?? [];
  if (kind === 'sequential' || kind === 'days') return { kind, count: Number(count) };
  throw new InputError(
    `${parameterName} must be sequential:N, days:N or single, with a whole N from 1, not ${JSON.stringify(text)}.`,
  );
}

export function formatNetworkRule(rule: NetworkRule): string {
  return rule.kind === 'single' ? rule.kind : `${rule.kind}:${rule.count}`;
}

/** The days from the first of `dates` to each. */
export function listElapsedDays(dates: readonly string[]): number[] {
  return dates.map((date) => (Date.parse(date) - Date.parse(dates[0])) / MILLISECONDS_PER_DAY);
}

/** The order in which to run pairs: the fewest images are then needed at once. */
export function orderPairs<Pair extends StackPair>(pairs: readonly Pair[]): Pair[] {
  return pairs.toSorted((a, b) => a.secondary - b.secondary || a.reference - b.reference);
}

/** The pairs of `rule`, in the order of `orderPairs`. */
export function proposeNetwork(dates: readonly string[], rule = DEFAULT_NETWORK): StackPair[] {
  const days = listElapsedDays(dates);
  const isProposed = ({ reference, secondary }: StackPair) =>
    rule.kind === 'single'
      ? reference === 0
      : (rule.kind === 'days'
          ? Math.round(days[secondary] - days[reference])
          : secondary - reference) <= rule.count;
  const pairs = dates.flatMap((_, secondary) =>
    Array.from({ length: secondary }, (_, reference) => ({ reference, secondary })).filter(
      isProposed,
    ),
  );
  if (pairs.length <= MAX_STACK_PAIRS) return pairs;
  throw new InputError(
    `The network ${formatNetworkRule(rule)} has ${pairs.length} pairs, over the limit of ${MAX_STACK_PAIRS}. Choose a smaller N.`,
  );
}

/** For each date, the lowest date that `pairs` connect it to. */
export function labelComponents(dateCount: number, pairs: readonly StackPair[]): number[] {
  const parents = Array.from({ length: dateCount }, (_, index) => index);
  const findRoot = (index: number): number =>
    parents[index] === index ? index : (parents[index] = findRoot(parents[index]));
  for (const { reference, secondary } of pairs) {
    const roots = [findRoot(reference), findRoot(secondary)];
    parents[Math.max(...roots)] = Math.min(...roots);
  }
  return parents.map(findRoot);
}

/** For each of the ordered `pairs`, the dates that no later pair needs. */
export function listFinishedDates(pairs: readonly StackPair[]): number[][] {
  const lastUses = new Map<number, number>();
  pairs.forEach(({ reference, secondary }, index) =>
    lastUses.set(reference, index).set(secondary, index),
  );
  return pairs.map(({ reference, secondary }, index) =>
    [reference, secondary].filter((date) => lastUses.get(date) === index),
  );
}
