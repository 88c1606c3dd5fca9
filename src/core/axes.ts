/** Rows are azimuth and columns are range. */
export const AXES = ['azimuth', 'range'] as const;
export type Axis = (typeof AXES)[number];

/** A size, position or offset in pixels. */
export type AxisPair = Readonly<Record<Axis, number>>;

export const ZERO: AxisPair = { azimuth: 0, range: 0 };

export function pair(azimuth: number, range: number = azimuth): AxisPair {
  return { azimuth, range };
}

export function mapAxes(getValue: (axis: Axis) => number): AxisPair {
  return { azimuth: getValue('azimuth'), range: getValue('range') };
}

export function addPairs(a: AxisPair, b: AxisPair): AxisPair {
  return pair(a.azimuth + b.azimuth, a.range + b.range);
}

export function subtractPairs(a: AxisPair, b: AxisPair): AxisPair {
  return pair(a.azimuth - b.azimuth, a.range - b.range);
}

export function roundPair({ azimuth, range }: AxisPair): AxisPair {
  // Adding zero turns -0 into 0.
  return pair(Math.round(azimuth) + 0, Math.round(range) + 0);
}

export function arePairsEqual(a: AxisPair, b: AxisPair): boolean {
  return a.azimuth === b.azimuth && a.range === b.range;
}

export function isZeroPair(value: AxisPair): boolean {
  return arePairsEqual(value, ZERO);
}

export function computeArea(size: AxisPair): number {
  return size.azimuth * size.range;
}
