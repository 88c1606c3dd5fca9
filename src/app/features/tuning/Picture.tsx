import { useLayoutEffect, useRef, type ReactNode } from 'react';
import type { AxisPair } from '../../../core/axes';
import type { Plane } from '../../../core/plane';
import { computeExtent, filterFinite, computeQuantileInPlace } from '../../../core/statistics';
import { colourizePlane, type ColourScale } from '../../map/colour-scale';
import classes from './Picture.module.css';

const CONTRAST_SAMPLES = 1500;

/** Grey between two percentiles, so that one bright target does not blacken the rest. */
export function createAmplitudeScale({ values }: Plane): ColourScale {
  const sample = filterFinite(values, CONTRAST_SAMPLES);
  const [min, max] = [0.01, 0.985].map((quantile) => computeQuantileInPlace(sample, quantile));
  return { table: 'grey', min, max: max > min ? max : min + 1 };
}

export function createSurfaceScale({ values }: Plane): ColourScale {
  const { min, max } = computeExtent(values);
  return { table: 'lipari', min, max: max > min ? max : min + 1 };
}

interface PictureProps {
  readonly label: string;
  readonly note?: string;
  readonly plane: Plane;
  /** Must keep its identity between renders. */
  readonly createScale: (plane: Plane) => ColourScale;
  /** Interpolates between cells, for a plane that samples something continuous. */
  readonly isSmooth?: boolean;
  /** Draws square cells, for a map. */
  readonly keepsAspect?: boolean;
  /** SVG marks, in cells: the centre of cell (row, column) is at x = column, y = row. */
  readonly children?: ReactNode;
}

/** A plane stretched to a square, as a window is about square on the ground. */
export function Picture({
  label,
  note,
  plane,
  createScale,
  isSmooth,
  keepsAspect,
  children,
}: PictureProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = plane;
  useLayoutEffect(() => {
    // `willReadFrequently` selects a CPU canvas, which does not wait for the GPU.
    const context = canvas.current?.getContext('2d', { willReadFrequently: true });
    context?.putImageData(colourizePlane(plane, createScale(plane)), 0, 0);
  }, [plane, createScale]);
  return (
    <figure className={classes.picture} aria-label={label}>
      <div className={classes.frame}>
        <canvas
          ref={canvas}
          width={width}
          height={height}
          data-smooth={isSmooth}
          style={keepsAspect ? { objectFit: 'contain' } : undefined}
        />
        <svg viewBox={`-0.5 -0.5 ${width} ${height}`} preserveAspectRatio="none" aria-hidden>
          {children}
        </svg>
      </div>
      <figcaption>
        {label} <span>{note}</span>
      </figcaption>
    </figure>
  );
}

export function Outline({
  corners,
  isFaint,
}: {
  corners?: readonly AxisPair[];
  isFaint?: boolean;
}) {
  const points = corners?.map(({ azimuth, range }) => `${range},${azimuth}`).join(' ');
  return points && <polygon points={points} data-faint={isFaint} />;
}

/** A cross with an open middle, sized as a fraction of the plane. */
export function Crosshair({ cell, plane }: { cell: AxisPair; plane: Plane }) {
  if (Number.isNaN(cell.azimuth + cell.range)) return null;
  const [x, y] = [plane.width / 20, plane.height / 20];
  const arms = [1, -1].map((sign) => {
    const moveTo = (dx: number, dy: number) =>
      `M${cell.range + sign * dx} ${cell.azimuth + sign * dy}`;
    return `${moveTo(x, 0)}h${sign * x} ${moveTo(0, y)}v${sign * y}`;
  });
  return <path d={arms.join(' ')} />;
}
