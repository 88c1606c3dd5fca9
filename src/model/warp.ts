import { mapAxes, pair, type AxisPair } from '../core/axes';
import { snapOutward, type Rect } from '../core/rect';

/** The azimuth frequency that a source is expected to have, to within half a cycle per line. */
export interface CarrierModel {
  /** In cycles per line, at `centreRow`. */
  readonly frequency: number;
  readonly centreRow: number;
  /** Its change per line at the first and the last column. Zero except in a TOPS burst. */
  readonly rates: readonly [number, number];
}

/** Maps the pixels of a target grid into a source image, by offsets at coarse nodes. */
export interface Warp {
  /** Nodes lie at multiples of this, in target pixels, and are interpolated bilinearly. */
  readonly step: AxisPair;
  /**
   * Source minus target position at the nodes of one row, from node column `first` on, as `count`
   * finite (range, azimuth) pairs. Any node may be requested, beyond the target's edges too.
   */
  getNodes(nodeRow: number, first: number, count: number): Float32Array;
  /** Source pixels per target pixel, approximately. */
  readonly scale: AxisPair;
  /** Above 1, the source is filtered to a band that is narrower by this factor. */
  readonly decimation: AxisPair;
  /** The centre of that filter relative to the source's range spectrum, in cycles per sample. */
  readonly bandShift: number;
  /** Source samples outside this rectangle are invalid. */
  readonly valid: Rect;
  /** Resolves the aliasing of the tracked carrier, on which the phase between two lines depends. */
  readonly carrier: CarrierModel;
}

/** The nodes of a warp around a rectangle of the target. */
export interface WarpPatch {
  /** The target position of the first node. */
  readonly origin: AxisPair;
  readonly count: AxisPair;
  readonly offsets: Float32Array;
}

export function getWarpPatch(warp: Warp, rect: Rect): WarpPatch {
  const { step } = warp;
  const { row, column, height, width } = snapOutward(rect, step);
  const size = pair(height, width);
  const count = mapAxes((axis) => size[axis] / step[axis] + 1);
  const offsets = new Float32Array(2 * count.azimuth * count.range);
  for (let index = 0; index < count.azimuth; index++) {
    const nodes = warp.getNodes(row / step.azimuth + index, column / step.range, count.range);
    offsets.set(nodes, 2 * index * count.range);
  }
  return { origin: pair(row, column), count, offsets };
}

/** The bounding rectangle of the source positions of a patch. */
export function getSourceBounds({ step }: Warp, { origin, count, offsets }: WarpPatch): Rect {
  let [top, left, bottom, right] = [Infinity, Infinity, -Infinity, -Infinity];
  for (let row = 0, index = 0; row < count.azimuth; row++) {
    for (let column = 0; column < count.range; column++) {
      const x = origin.range + column * step.range + offsets[index++];
      const y = origin.azimuth + row * step.azimuth + offsets[index++];
      left = Math.min(left, x);
      right = Math.max(right, x);
      top = Math.min(top, y);
      bottom = Math.max(bottom, y);
    }
  }
  return snapOutward(
    { row: top, column: left, height: bottom - top + 1, width: right - left + 1 },
    pair(1),
  );
}
