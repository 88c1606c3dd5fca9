/** One number a cell, row by row. NaN marks a cell without a value. */
export interface Plane {
  readonly height: number;
  readonly width: number;
  readonly values: Float32Array;
}
