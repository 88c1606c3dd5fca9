import { pair, mapAxes, type AxisPair, type Axis } from '../../core/axes';
import { clamp } from '../../core/math';
import type { Plane } from '../../core/plane';
import type { AdaptationPass, Chip, Inspection, Surface } from '../../engine/inspection';
import type { WindowResult } from '../../model/offset-field';

/** A local maximum of a correlation surface, at a total offset. */
export interface SurfacePeak {
  readonly offset: AxisPair;
  readonly value: number;
}

/** An inspected window, reduced to what is drawn. */
export interface WindowView extends Omit<Inspection, 'detail'> {
  readonly pictures?: {
    readonly reference: Plane;
    readonly secondary: Plane;
    readonly surface: Surface;
    readonly zoom: Surface;
    readonly secondPeak?: SurfacePeak;
    readonly adaptation?: {
      readonly passes: readonly AdaptationPass[];
      /** The secondary under the window, moved by the offset to the nearest pixel. */
      readonly shifted: Plane;
      readonly warped: Plane;
    };
  };
}

/** Maxima this close to the answer belong to its own lobe. */
const MAIN_LOBE_PX = 2;

export function createView({ detail, ...window }: Inspection): WindowView {
  if (!detail) return window;
  const [reference, secondary] = [detail.reference, detail.secondary].map(computeAmplitude);
  const { adaptation } = detail;
  const pictures = {
    reference,
    secondary,
    adaptation:
      adaptation && !Number.isNaN(window.result.azimuth)
        ? {
            passes: adaptation.passes,
            shifted: cropPlane(
              secondary,
              findSurfaceCell(detail.surface, window.result),
              reference,
            ),
            warped: computeAmplitude(adaptation.warpedSecondary),
          }
        : undefined,
    surface: detail.surface,
    zoom: detail.zoom,
    secondPeak: findSecondPeak(detail.surface, window.result),
  };
  return { ...window, pictures };
}

/** The part of `plane` with the size of `shape` that starts nearest to `start`. */
function cropPlane(plane: Plane, start: AxisPair, { height, width }: Plane): Plane {
  const top = clamp(Math.round(start.azimuth), 0, plane.height - height);
  const left = clamp(Math.round(start.range), 0, plane.width - width);
  const values = new Float32Array(height * width);
  for (let row = 0; row < height; row++) {
    const first = (top + row) * plane.width + left;
    values.set(plane.values.subarray(first, first + width), row * width);
  }
  return { height, width, values };
}

/**
 * The corners of the window that `adaptive` used, around `centre`, with its deformation multiplied
 * by `gain`: 0 gives the window in the reference, and 1 in the secondary. Undefined for other methods.
 */
export function listWindowCorners(
  result: WindowResult,
  centre: AxisPair,
  gain: number,
): AxisPair[] | undefined {
  const { azimuthWindow = NaN, rangeWindow = NaN } = result;
  if (Number.isNaN(azimuthWindow + rangeWindow)) return undefined;
  return [pair(-1, -1), pair(-1, 1), pair(1, 1), pair(1, -1)].map((corner) => {
    const step = pair((corner.azimuth * azimuthWindow) / 2, (corner.range * rangeWindow) / 2);
    return mapAxes((axis) => {
      const shift =
        result[`${axis}ByAzimuth`]! * step.azimuth + result[`${axis}ByRange`]! * step.range;
      return centre[axis] + step[axis] + gain * shift;
    });
  });
}

/** Magnitudes of complex samples; real ones as they are stored, since they may be in dB. */
export function computeAmplitude({
  height,
  width,
  isComplex,
  stored,
}: Omit<Chip, 'deramped'>): Plane {
  const values = new Float32Array(height * width);
  for (let cell = 0; cell < values.length; cell++) {
    const real = stored[2 * cell];
    values[cell] = isComplex ? Math.sqrt(real * real + stored[2 * cell + 1] ** 2) : real;
  }
  return { height, width, values };
}

/** Where a total offset lies on a surface, in cells. */
export function findSurfaceCell({ first, stepPx }: Surface, offset: AxisPair): AxisPair {
  return mapAxes((axis) => (offset[axis] - first[axis]) / stepPx);
}

/** The highest local maximum away from `best`. */
export function findSecondPeak(surface: Surface, best: AxisPair): SurfacePeak | undefined {
  const { height, width, values, first, stepPx } = surface;
  const getValue = (row: number, column: number) =>
    row >= 0 && row < height && column >= 0 && column < width ? values[row * width + column] : -1;
  const steps = [-1, 0, 1];
  let peak: SurfacePeak | undefined;
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const value = values[row * width + column];
      if (!(value > (peak?.value ?? -1))) continue;
      const offset = pair(first.azimuth + row * stepPx, first.range + column * stepPx);
      const distance = Math.hypot(offset.azimuth - best.azimuth, offset.range - best.range);
      const isLocalMaximum = steps.every((i) =>
        steps.every((j) => !(getValue(row + i, column + j) > value)),
      );
      if (isLocalMaximum && distance > MAIN_LOBE_PX) peak = { offset, value };
    }
  }
  return peak;
}

/** The cut through a surface along one axis, at the cell nearest to `offset`. */
export function extractProfile(surface: Surface, offset: AxisPair, along: Axis) {
  const { height, width, values, first, stepPx } = surface;
  const cell = findSurfaceCell(surface, offset);
  const row = clamp(Math.round(cell.azimuth), 0, height - 1);
  const column = clamp(Math.round(cell.range), 0, width - 1);
  const length = along === 'azimuth' ? height : width;
  return {
    offsets: Float64Array.from({ length }, (_, index) => first[along] + index * stepPx),
    values: Float64Array.from({ length }, (_, index) =>
      along === 'azimuth' ? values[index * width + column] : values[row * width + index],
    ),
  };
}
