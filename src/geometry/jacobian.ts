import { pair, type Axis, type AxisPair } from '../core/axes';
import { createUniformNodes, interpolateGrid } from '../core/interpolate';
import { listCentres, forEachCentre } from '../model/offset-grid';
import { windowCentre, windowCount, type WindowLayout } from '../model/window-grid';
import type { SensorModel } from './sensor-model';

/** The derivatives of the two output components with respect to the offset in pixels. */
export type Jacobian = Readonly<Record<Axis, AxisPair>>;

/** North in `azimuth` and east in `range`, in metres times `rate`. */
export function getEastNorthJacobian(
  { toEastNorth }: SensorModel,
  position: AxisPair,
  rate = 1,
): Jacobian {
  const rowStep = toEastNorth(position, pair(rate, 0));
  const columnStep = toEastNorth(position, pair(0, rate));
  return {
    azimuth: pair(rowStep.north, columnStep.north),
    range: pair(rowStep.east, columnStep.east),
  };
}

const NODES_PER_AXIS = 65;
/** Weights that change faster than this between nodes, as around a pole, are not interpolated. */
const INTERPOLATION_TOLERANCE = 0.02;

export function flattenJacobian({ azimuth, range }: Jacobian): number[] {
  return [azimuth.azimuth, azimuth.range, range.azimuth, range.range];
}

export function unflattenJacobian(weights: ArrayLike<number>): Jacobian {
  return { azimuth: pair(weights[0], weights[1]), range: pair(weights[2], weights[3]) };
}

/**
 * Visits each window with its four weights, row by row. Projecting millions of windows one by one
 * would take a minute, so large grids interpolate them from a coarse grid.
 */
export function forEachJacobian(
  layout: WindowLayout,
  getJacobian: (position: AxisPair) => Jacobian,
  visit: (index: number, weights: ArrayLike<number>) => void,
): void {
  const visitExact = (index: number) =>
    visit(index, flattenJacobian(getJacobian(windowCentre(layout, index))));
  if (layout.kind === 'points' || windowCount(layout) <= NODES_PER_AXIS ** 2) {
    for (let index = 0; index < windowCount(layout); index++) visitExact(index);
    return;
  }
  const centres = listCentres(layout);
  const [rows, columns] = [centres.rows, centres.columns].map((all) => {
    const span = all[all.length - 1] - all[0];
    return all.length <= NODES_PER_AXIS
      ? all
      : createUniformNodes(all[0], span / (NODES_PER_AXIS - 1), NODES_PER_AXIS);
  });
  const width = columns.length;
  const nodes = rows.flatMap((row) =>
    columns.map((column) => flattenJacobian(getJacobian(pair(row, column)))),
  );
  if (nodes.every((node) => node.every((weight, part) => weight === nodes[0][part]))) {
    for (let index = 0, count = windowCount(layout); index < count; index++) visit(index, nodes[0]);
    return;
  }
  const planes = [0, 1, 2, 3].map((part) => Float64Array.from(nodes, (node) => node[part]));
  const isNonlinear = nodes.map((node, index) =>
    [index + 1, index + width].some((next) => {
      if (next >= nodes.length || (next === index + 1 && next % width === 0)) return false;
      const change = Math.hypot(...node.map((weight, part) => nodes[next][part] - weight));
      return change > INTERPOLATION_TOLERANCE * Math.hypot(...node);
    }),
  );
  const weights = new Float64Array(4);
  forEachCentre(layout, { rows, columns }, (index, row, column) => {
    if (isNonlinear[row.lower * width + column.lower]) return visitExact(index);
    for (let part = 0; part < 4; part++)
      weights[part] = interpolateGrid(planes[part], width, row, column);
    visit(index, weights);
  });
}
