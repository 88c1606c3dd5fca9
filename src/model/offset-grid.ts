import { type Axis, type AxisPair } from '../core/axes';
import { findBracket, createUniformNodes, type Bracket, type GridNodes } from '../core/interpolate';
import { windowCentre, type WindowGrid, type WindowLayout } from './window-grid';

/** Offsets in pixels at the nodes of a grid over the reference. */
export type OffsetGrid = GridNodes & Readonly<Record<Axis, Float32Array>>;

/** The centres of a grid's windows. */
export function listCentres(grid: WindowGrid): GridNodes {
  const first = windowCentre(grid, 0);
  return {
    rows: createUniformNodes(first.azimuth, grid.skip.azimuth, grid.count.azimuth),
    columns: createUniformNodes(first.range, grid.skip.range, grid.count.range),
  };
}

/** Visits every window with the bracket of its centre among `nodes`. */
export function forEachCentre(
  layout: WindowLayout,
  nodes: GridNodes,
  visit: (index: number, row: Bracket, column: Bracket) => void,
): void {
  const getRow = (position: number) => findBracket(nodes.rows, position, 'hold');
  const getColumn = (position: number) => findBracket(nodes.columns, position, 'hold');
  if (layout.kind === 'points') {
    for (let index = 0; index < layout.origins.length; index++) {
      const centre = windowCentre(layout, index);
      visit(index, getRow(centre.azimuth), getColumn(centre.range));
    }
    return;
  }
  const centres = listCentres(layout);
  const columns = centres.columns.map(getColumn);
  let index = 0;
  for (const row of centres.rows.map(getRow)) {
    for (const column of columns) visit(index++, row, column);
  }
}

export function getNodeOffset(grid: Readonly<Record<Axis, Float32Array>>, node: number): AxisPair {
  return { azimuth: grid.azimuth[node], range: grid.range[node] };
}

export function findNearestNode({ columns }: GridNodes, row: Bracket, column: Bracket): number {
  const findNearerNode = ({ lower, upper, weight }: Bracket) => (weight < 0.5 ? lower : upper);
  return findNearerNode(row) * columns.length + findNearerNode(column);
}

/** The up to eight nodes around one. */
export function listNeighbours({ rows, columns }: GridNodes, node: number): number[] {
  const width = columns.length;
  const row = Math.floor(node / width);
  const column = node % width;
  const neighbours = [];
  for (let i = Math.max(row - 1, 0); i <= Math.min(row + 1, rows.length - 1); i++) {
    for (let j = Math.max(column - 1, 0); j <= Math.min(column + 1, width - 1); j++) {
      if (i !== row || j !== column) neighbours.push(i * width + j);
    }
  }
  return neighbours;
}

/** Gives each NaN node the offset of the nearest node that has one. Undefined if none has. */
export function fillFromNearest(grid: OffsetGrid): OffsetGrid | undefined {
  const [azimuth, range] = [grid.azimuth.slice(), grid.range.slice()];
  const queue = [...azimuth.keys()].filter((node) => !Number.isNaN(azimuth[node]));
  if (queue.length === 0) return undefined;
  for (const node of queue) {
    if (queue.length === azimuth.length) break;
    for (const neighbour of listNeighbours(grid, node)) {
      if (!Number.isNaN(azimuth[neighbour])) continue;
      azimuth[neighbour] = azimuth[node];
      range[neighbour] = range[node];
      queue.push(neighbour);
    }
  }
  return { rows: grid.rows, columns: grid.columns, azimuth, range };
}

const SPIKE_PX = 3;

/** Blanks the nodes that lie far outside the span of their neighbours, if these are many. */
export function removeSpikes(grid: OffsetGrid): OffsetGrid {
  const [azimuth, range] = [grid.azimuth.slice(), grid.range.slice()];
  const isSpike = (values: Float32Array, node: number, neighbours: readonly number[]) => {
    let low = Infinity;
    let high = -Infinity;
    let count = 0;
    for (const other of neighbours) {
      if (Number.isNaN(grid.azimuth[other])) continue;
      low = Math.min(low, values[other]);
      high = Math.max(high, values[other]);
      count++;
    }
    const allowed = SPIKE_PX + (high - low);
    return count >= 3 && (values[node] < low - allowed || values[node] > high + allowed);
  };
  for (let node = 0; node < azimuth.length; node++) {
    const neighbours = listNeighbours(grid, node);
    if (isSpike(grid.azimuth, node, neighbours) || isSpike(grid.range, node, neighbours))
      azimuth[node] = range[node] = NaN;
  }
  return { ...grid, azimuth, range };
}
