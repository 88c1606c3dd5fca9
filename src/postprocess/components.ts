import { mapAxes, subtractPairs, type AxisPair } from '../core/axes';
import type { Conversion } from '../geometry/conversion';
import { projectOntoSwath, computeSwathLength, type Swath } from './profile';
import type { ProfileComponent } from '../model/profile-definition';

export const PERPENDICULAR: Partial<Record<ProfileComponent, ProfileComponent>> = {
  across: 'along',
  along: 'across',
  azimuth: 'range',
  range: 'azimuth',
};

const computeDot = (a: AxisPair, b: AxisPair) => a.azimuth * b.azimuth + a.range * b.range;

export function formatComponentLabel(component: ProfileComponent, { labels }: Conversion): string {
  return { ...labels, across: 'Across the line', along: 'Along the line' }[component];
}

/**
 * Turns the offset of a window into one component, in the conversion's unit: with the window's own
 * geometry, or else that of the swath's middle.
 */
export function computeComponent(
  component: ProfileComponent,
  swath: Swath,
  conversion: Pick<Conversion, 'getJacobian' | 'zeroPx'> & Partial<Conversion>,
): (offset: AxisPair, index: number) => number {
  const { getJacobian, zeroPx, measureLine, convertAt } = conversion;
  const weights =
    measureLine?.(swath.from, swath.to) ??
    getJacobian(projectOntoSwath(swath, computeSwathLength(swath) / 2));
  const convertDifference = (to: AxisPair, from: AxisPair) => {
    const step = subtractPairs(to, from);
    return mapAxes((axis) => computeDot(weights[axis], step));
  };
  const line = convertDifference(swath.to, swath.from);
  const along = mapAxes((axis) => line[axis] / Math.hypot(line.azimuth, line.range));
  const normal = { azimuth: along.range, range: -along.azimuth };
  // A conversion may mirror the image; the positive side of the line stays the same.
  const sign = Math.sign(
    computeDot(normal, convertDifference(projectOntoSwath(swath, 0, 1), swath.from)),
  );
  return (offset, index) => {
    const motion =
      measureLine && convertAt ? convertAt(index, offset) : convertDifference(offset, zeroPx);
    if (component === 'magnitude') return Math.hypot(motion.azimuth, motion.range);
    if (component === 'across') return sign * computeDot(motion, normal);
    return component === 'along' ? computeDot(motion, along) : motion[component];
  };
}
