/** `min` wins if it exceeds `max`. NaN stays NaN. */
export function clamp(value: number, min: number, max: number): number {
  return Math.max(min, Math.min(max, value));
}

export function computeProduct(values: readonly number[]): number {
  return values.reduce((total, value) => total * value, 1);
}
