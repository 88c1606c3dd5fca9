import { clamp } from './math';

/** A position between two neighbouring nodes: `weight` is 0 at `lower` and 1 at `upper`. */
export interface Bracket {
  readonly lower: number;
  readonly upper: number;
  readonly weight: number;
}

/** Beyond the outermost nodes, hold their value or extrapolate linearly. */
type ExtrapolationMode = 'hold' | 'extend';

/** Ascending positions of the nodes of a grid, evenly spaced or not. Its values go row by row. */
export interface GridNodes {
  readonly rows: readonly number[];
  readonly columns: readonly number[];
}

/** Finds `position` among ascending `nodes`. */
export function findBracket(
  nodes: ArrayLike<number>,
  position: number,
  extrapolation: ExtrapolationMode,
): Bracket {
  let lower = 0;
  let upper = nodes.length - 1;
  while (upper - lower > 1) {
    const middle = (lower + upper) >> 1;
    if (nodes[middle] <= position) lower = middle;
    else upper = middle;
  }
  const weight = lower === upper ? 0 : (position - nodes[lower]) / (nodes[upper] - nodes[lower]);
  return {
    lower,
    upper,
    weight: extrapolation === 'hold' ? clamp(weight, 0, 1) : weight,
  };
}

/** The value at a bracketed position, in the line of `values` that starts at index `first`. */
export function interpolate(values: ArrayLike<number>, bracket: Bracket, first = 0): number {
  const low = values[first + bracket.lower];
  return low + (values[first + bracket.upper] - low) * bracket.weight;
}

/** The bilinear value in a grid that is `width` nodes wide. */
export function interpolateGrid(
  values: ArrayLike<number>,
  width: number,
  row: Bracket,
  column: Bracket,
): number {
  const top = interpolate(values, column, row.lower * width);
  return top + (interpolate(values, column, row.upper * width) - top) * row.weight;
}

/** `count` nodes from `first` on, `step` apart. */
export function createUniformNodes(first: number, step: number, count: number): number[] {
  return Array.from({ length: count }, (_, index) => first + index * step);
}
