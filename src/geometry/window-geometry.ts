// East, north and up from the two offsets of each window, under an assumption about the motion.
import { mapAxes, type AxisPair } from '../core/axes';
import { InputError } from '../core/errors';
import { clamp } from '../core/math';
import type { RunRecord } from '../model/run-record';
import type { MotionName } from '../model/unit-choice';
import { windowCentre, windowCount, type WindowLayout } from '../model/window-grid';
import type { WindowGround } from '../model/window-ground';
import { unflattenJacobian, type Jacobian } from './jacobian';
import { locateWindows } from './locate-windows';
import { getPixelSteps, STEP_COUNT, type PixelSteps } from './pixel-steps';

export type LocatedRun = Pick<RunRecord, 'reference' | 'layout' | 'ground'>;

export interface WindowGeometry {
  readonly steps: PixelSteps;
  /** The assumption in effect. Without slopes it is `horizontal`. */
  readonly motion: MotionName;
  /** Writes the metres per row and per column of offset: for north, then east, then up. */
  getWeights(this: void, index: number, out: Float64Array): void;
}

/** Whether the windows have more than the image's one spacing and incidence, or its geotransform. */
export function hasWindowGeometry({ reference, ground }: LocatedRun): boolean {
  return Boolean(reference.radar ?? ground?.incidence ?? ground?.height);
}

/** The run's own locations, or else those of the image's geolocation. */
export async function requireGround({
  reference,
  layout,
  ground,
}: LocatedRun): Promise<WindowGround> {
  const located = ground ?? (await locateWindows(reference, layout));
  if (located) return located;
  throw new InputError(`The windows of ${reference.name} have no latitudes and longitudes.`);
}

export async function createWindowGeometry(
  run: LocatedRun,
  motion?: MotionName,
): Promise<WindowGeometry> {
  const { reference, layout, ground } = run;
  const steps = await getPixelSteps(
    reference,
    layout,
    reference.radar ? ground : await requireGround(run),
  );
  const { heightByRow, heightByColumn } = (motion !== 'horizontal' && ground) || {};
  return {
    steps,
    motion: heightByRow ? 'surface-parallel' : 'horizontal',
    getWeights(index, out) {
      const start = STEP_COUNT * index;
      const upByRow = (out[4] = heightByRow ? heightByRow[index] : 0);
      const upByColumn = (out[5] = heightByColumn ? heightByColumn[index] : 0);
      for (let part = 0; part < 4; part += 2) {
        const byRow = steps[start + part];
        const byColumn = steps[start + part + 1];
        // Rising shifts a point in a radar image, and that shift is no horizontal motion.
        const byUp = byRow * steps[start + 4] + byColumn * steps[start + 5];
        out[part] = byUp === 0 ? byRow : byRow - byUp * upByRow;
        out[part + 1] = byUp === 0 ? byColumn : byColumn - byUp * upByColumn;
      }
    },
  };
}

export function findNearestWindow(layout: WindowLayout, position: AxisPair): number {
  if (layout.kind === 'grid') {
    const first = windowCentre(layout, 0);
    const cell = mapAxes((axis) =>
      clamp(
        Math.round((position[axis] - first[axis]) / layout.skip[axis]),
        0,
        layout.count[axis] - 1,
      ),
    );
    return cell.azimuth * layout.count.range + cell.range;
  }
  let [nearest, minDistance] = [0, Infinity];
  for (let index = 0; index < windowCount(layout); index++) {
    const { azimuth, range } = windowCentre(layout, index);
    const distance = Math.hypot(azimuth - position.azimuth, range - position.range);
    if (distance < minDistance) [nearest, minDistance] = [index, distance];
  }
  return nearest;
}

const LINE_SAMPLE_COUNT = 256;

/** The mean weights of the windows along a line, which turn its pixels into its horizontal extent. */
export async function createLineMeasure(run: LocatedRun) {
  const { getWeights } = await createWindowGeometry(run);
  return (from: AxisPair, to: AxisPair): Jacobian => {
    const samples = Array.from({ length: LINE_SAMPLE_COUNT }, (_, sample) => {
      const fraction = (sample + 0.5) / LINE_SAMPLE_COUNT;
      const position = mapAxes((axis) => from[axis] + fraction * (to[axis] - from[axis]));
      const weights = new Float64Array(6);
      getWeights(findNearestWindow(run.layout, position), weights);
      return weights;
    }).filter((weights) => weights.subarray(0, 4).every(Number.isFinite));
    const computeMean = (part: number) =>
      samples.reduce((sum, weights) => sum + weights[part], 0) / samples.length;
    return unflattenJacobian([0, 1, 2, 3].map(computeMean));
  };
}
