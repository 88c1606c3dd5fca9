// Resamples values at windows onto a map grid. A cell has a value only if the window that covers it
// has one, so gaps keep their extent and nothing is interpolated across them.
import { computeArea } from '../core/axes';
import type { MapMesh } from '../geometry/map-mesh';
import type { BandValues, MapGrid } from '../model/map-raster';
import { hasOffset, QualityFlag } from '../model/quality-flags';

/** A cell that holds this many good windows takes their mean instead of interpolating. */
const MIN_AVERAGED_WINDOWS = 4;
/** True east and north turn this fast only beside a pole, where neighbours must not be mixed. */
const MAX_LONGITUDE_STEP = 2;
const EDGE_TOLERANCE = 1e-9;

export interface Geocoder {
  readonly grid: MapGrid;
  /** The quality flag of the window that covers each cell, NaN outside the footprint. */
  readonly flags: Float32Array;
  /** Turns one value for each window into one for each cell. Cells without an offset are NaN. */
  resample(this: void, values: BandValues): Float32Array;
}

/** For each cell, the quadrilateral that holds its centre (or -1) and the position within that. */
function rasteriseMesh({ x, y, quads, size }: MapMesh, grid: MapGrid) {
  const {
    left,
    top,
    posting,
    size: { azimuth: height, range: width },
  } = grid;
  const columns = x.map((value) => (value - left) / posting - 0.5);
  const rows = y.map((value) => (top - value) / posting - 0.5);
  const nodes = new Int32Array(height * width).fill(-1);
  const [rowFractions, columnFractions] = [0, 1].map(() => new Float32Array(nodes.length));
  for (const node of quads) {
    const right = node + 1;
    const below = node + size.range;
    for (let half = 0; half < 2; half++) {
      // Each triangle is spanned from its own corner, along the window's row and along its column.
      const corner = half ? below + 1 : node;
      const alongRow = half ? below : right;
      const alongColumn = half ? right : below;
      const column0 = columns[corner];
      const row0 = rows[corner];
      const ux = columns[alongRow] - column0;
      const uy = rows[alongRow] - row0;
      const vx = columns[alongColumn] - column0;
      const vy = rows[alongColumn] - row0;
      const scale = 1 / (ux * vy - uy * vx);
      const firstColumn = Math.max(0, Math.ceil(column0 + Math.min(0, ux, vx) - EDGE_TOLERANCE));
      const lastColumn = Math.min(width - 1, column0 + Math.max(0, ux, vx) + EDGE_TOLERANCE);
      const lastRow = Math.min(height - 1, row0 + Math.max(0, uy, vy) + EDGE_TOLERANCE);
      for (
        let row = Math.max(0, Math.ceil(row0 + Math.min(0, uy, vy) - EDGE_TOLERANCE));
        row <= lastRow;
        row++
      ) {
        for (let column = firstColumn; column <= lastColumn; column++) {
          const u = ((column - column0) * vy - (row - row0) * vx) * scale;
          const v = ((row - row0) * ux - (column - column0) * uy) * scale;
          if (!(Math.min(u, v, 1 - u - v) >= -EDGE_TOLERANCE)) continue;
          const cell = row * width + column;
          nodes[cell] = node;
          columnFractions[cell] = half ? 1 - u : u;
          rowFractions[cell] = half ? 1 - v : v;
        }
      }
    }
  }
  return { nodes, rowFractions, columnFractions, rows, columns };
}

/** The windows whose centres lie in each cell, as linked lists that end with -1. */
function binWindows(
  { windows }: MapMesh,
  { size }: MapGrid,
  rows: Float64Array,
  columns: Float64Array,
) {
  const first = new Int32Array(computeArea(size)).fill(-1);
  const next = new Int32Array(windows.length);
  for (let node = 0; node < windows.length; node++) {
    const row = Math.round(rows[node]);
    const column = Math.round(columns[node]);
    if (windows[node] < 0 || row < 0 || column < 0 || row >= size.azimuth || column >= size.range)
      continue;
    next[windows[node]] = first[row * size.range + column];
    first[row * size.range + column] = windows[node];
  }
  return { first, next };
}

/** `windowFlags` and `longitudes` have one value for each window. */
export function createGeocoder(
  mesh: MapMesh,
  grid: MapGrid,
  windowFlags: Uint8Array,
  longitudes: Float64Array,
): Geocoder {
  const { nodes, rowFractions, columnFractions, rows, columns } = rasteriseMesh(mesh, grid);
  const bins = binWindows(mesh, grid, rows, columns);
  const flags = new Float32Array(nodes.length).fill(NaN);
  // The windows of cell i and their weights are entries starts[i] to starts[i + 1].
  const starts = new Uint32Array(nodes.length + 1);
  const capacity =
    4 * nodes.reduce((count, node) => count + (node < 0 ? 0 : 1), 0) + windowFlags.length;
  const [sources, weights] = [new Int32Array(capacity), new Float32Array(capacity)];
  let entryCount = 0;

  function addEntry(window: number, weight: number, start: number): void {
    if (window < 0 || !hasOffset(windowFlags[window])) return;
    const step = entryCount > start ? Math.abs(longitudes[window] - longitudes[sources[start]]) : 0;
    if (step > MAX_LONGITUDE_STEP && step < 360 - MAX_LONGITUDE_STEP) return;
    sources[entryCount] = window;
    weights[entryCount++] = weight;
  }

  function addAverage(cell: number, start: number): boolean {
    let windowCount = 0;
    for (let window = bins.first[cell]; window >= 0; window = bins.next[window], windowCount++)
      addEntry(window, 1, start);
    if (entryCount - start >= Math.max(MIN_AVERAGED_WINDOWS, windowCount / 2)) return true;
    entryCount = start;
    return false;
  }

  function addInterpolation(cell: number, start: number): void {
    const u = columnFractions[cell];
    const v = rowFractions[cell];
    const nearest = (u < 0.5 ? 0 : 1) + (v < 0.5 ? 0 : 2);
    for (let step = 0; step < 4; step++) {
      const corner = nearest ^ step;
      const window = mesh.windows[nodes[cell] + (corner & 1) + (corner >> 1) * mesh.size.range];
      if (step === 0 && window < 0) return;
      const flag = windowFlags[window];
      // Ground is folded or hidden there, so the quadrilateral can span any distance.
      const isDistorted = flag === QualityFlag.layover || flag === QualityFlag.shadow;
      if (step === 0 || isDistorted) flags[cell] = flag;
      if (!hasOffset(flags[cell])) return void (entryCount = start);
      addEntry(window, (corner & 1 ? u : 1 - u) * (corner & 2 ? v : 1 - v), start);
    }
  }

  for (let cell = 0; cell < nodes.length; cell++) {
    const start = entryCount;
    if (addAverage(cell, start)) flags[cell] = windowFlags[sources[start]];
    else if (nodes[cell] >= 0) addInterpolation(cell, start);
    starts[cell + 1] = entryCount;
  }

  function resample(values: BandValues): Float32Array {
    const plane = new Float32Array(flags.length).fill(NaN);
    for (let cell = 0; cell < plane.length; cell++) {
      const end = starts[cell + 1];
      let sum = 0;
      let weightSum = 0;
      for (let entry = starts[cell]; entry < end; entry++) {
        const value = values[sources[entry]];
        if (Number.isNaN(value)) {
          if (weightSum === 0) break;
          continue;
        }
        sum += weights[entry] * value;
        weightSum += weights[entry];
      }
      if (weightSum > 0) plane[cell] = sum / weightSum;
    }
    return plane;
  }
  return { grid, flags, resample };
}
