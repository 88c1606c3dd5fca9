import type { WindowResult } from '../../model/offset-field';

export interface Ellipse {
  /** Half axes, in pixels. */
  readonly major: number;
  readonly minor: number;
  /** The turn of the major axis from range toward azimuth. */
  readonly degrees: number;
}

/** The square root of the 95% point of chi-square with two degrees of freedom. */
const SIGMAS_FOR_95_PERCENT = Math.sqrt(-2 * Math.log(0.05));

/** The ellipse that holds the true offset 95 times in 100. */
export function computeErrorEllipse(
  result: Pick<WindowResult, 'azimuthVariance' | 'rangeVariance' | 'covariance'>,
): Ellipse {
  const { azimuthVariance, rangeVariance, covariance } = result;
  const mean = (rangeVariance + azimuthVariance) / 2;
  const excess = (rangeVariance - azimuthVariance) / 2;
  const spread = Math.hypot(excess, covariance);
  return {
    major: SIGMAS_FOR_95_PERCENT * Math.sqrt(mean + spread),
    minor: SIGMAS_FOR_95_PERCENT * Math.sqrt(Math.max(0, mean - spread)),
    degrees: (Math.atan2(covariance, excess) * 90) / Math.PI,
  };
}
