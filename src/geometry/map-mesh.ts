// The centres of a grid's windows in map coordinates, and the map grid that covers them.
import { computeArea, mapAxes, type AxisPair } from '../core/axes';
import { InputError } from '../core/errors';
import { formatCount } from '../core/format';
import { computeExtent, computeMedian, filterFinite } from '../core/statistics';
import type { GeocodeOptions } from '../model/geocode-options';
import type { MapGrid } from '../model/map-raster';
import type { Crs } from '../model/raster';
import type { WindowGround } from '../model/window-ground';
import { fromCartesian, toCartesian, type LatLon } from './ellipsoid';
import { createMapProjector, selectDefaultCrs, type MapProjector } from './map-projection';

const MAX_MAP_CELLS = 30_000_000;
const MAX_SAMPLES = 4001;
const ROUND_POSTINGS = [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8];

/** A node for each window, inside a border of extrapolated nodes. */
export interface MapMesh {
  readonly crs: Crs;
  readonly projector: MapProjector;
  /** The number of windows plus two, on each axis. */
  readonly size: AxisPair;
  readonly x: Float64Array;
  readonly y: Float64Array;
  /** The window of each node, or -1 if the node is extrapolated. */
  readonly windows: Int32Array;
  /** The first node of each quadrilateral that has four corners and spans no cut of the projection. */
  readonly quads: Int32Array;
}

function computeCentre({ latitude, longitude }: WindowGround): LatLon {
  const located = latitude.map((value, index) => (Number.isNaN(value) ? NaN : index));
  const points = Array.from(filterFinite(located, MAX_SAMPLES), (index) =>
    toCartesian({ latitude: latitude[index], longitude: longitude[index] }),
  );
  if (points.length === 0)
    throw new InputError('No window has a location, so nothing can be geocoded.');
  const sum = (axis: number) => points.reduce((total, point) => total + point[axis], 0);
  return fromCartesian([sum(0), sum(1), sum(2)]);
}

/** Continues each line of nodes by one step into the gaps beside it. */
function extrapolateNodes(values: Float64Array, step: number): void {
  const known = values.slice();
  for (let node = 0; node < known.length; node++) {
    if (!Number.isNaN(known[node])) continue;
    const before = 2 * known[node - step] - known[node - 2 * step];
    values[node] = Number.isNaN(before) ? 2 * known[node + step] - known[node + 2 * step] : before;
  }
}

export async function createMapMesh(
  count: AxisPair,
  ground: WindowGround,
  options: GeocodeOptions,
): Promise<MapMesh> {
  const { latitude, longitude } = ground;
  const centre = computeCentre(ground);
  const { crs = selectDefaultCrs(centre), bbox } = options;
  const { min, max } = computeExtent(filterFinite(latitude, MAX_SAMPLES));
  // A box whose xMax is below its xMin crosses the antimeridian.
  const centralLongitude = bbox
    ? (bbox[0] + bbox[2] + (bbox[2] < bbox[0] ? 360 : 0)) / 2
    : centre.longitude;
  const projector = await createMapProjector(crs, centralLongitude, max - min);
  const size = mapAxes((axis) => count[axis] + 2);
  const width = size.range;
  const [x, y] = [0, 1].map(() => new Float64Array(computeArea(size)).fill(NaN));
  const windows = new Int32Array(x.length).fill(-1);
  const projected = new Float64Array(6);
  for (let index = 0; index < latitude.length; index++) {
    projector.project(latitude[index], longitude[index], projected);
    if (!Number.isFinite(projected[0] + projected[1])) continue;
    const node = index + width + 1 + 2 * Math.floor(index / count.range);
    x[node] = projected[0];
    y[node] = projected[1];
    windows[node] = index;
  }
  for (const values of [x, y]) for (const step of [1, width]) extrapolateNodes(values, step);

  // A quarter of the equator, or half of it in degrees, of which a cell at a pole can span as much.
  const maxSpan = projector.isGeographic ? 180 : 1e7 / projector.metresPerUnit;
  const quads = new Int32Array(x.length);
  let quadCount = 0;
  for (let node = 0; node < x.length - width - 1; node++) {
    const below = node + width;
    const span =
      Math.max(x[node], x[node + 1], x[below], x[below + 1]) -
      Math.min(x[node], x[node + 1], x[below], x[below + 1]);
    const hasWindow =
      Math.max(windows[node], windows[node + 1], windows[below], windows[below + 1]) >= 0;
    if (hasWindow && span < maxSpan && (node + 1) % width > 0) quads[quadCount++] = node;
  }
  if (quadCount === 0)
    throw new InputError(
      `Geocoding needs 2 × 2 neighbouring windows that have a location in ${crs.slice(0, 80)}, and this run has none.`,
    );
  return { crs, projector, size, x, y, windows, quads: quads.subarray(0, quadCount) };
}

/** The round posting, in map units, that gives about one cell for each window. */
function selectPosting({ x, y, quads, size: { range: width } }: MapMesh): number {
  const areas = filterFinite(quads, MAX_SAMPLES).map((node) =>
    Math.abs(
      (x[node + 1] - x[node]) * (y[node + width] - y[node]) -
        (y[node + 1] - y[node]) * (x[node + width] - x[node]),
    ),
  );
  const step = 1.05 * Math.sqrt(computeMedian(areas));
  const exponent = Math.floor(Math.log10(step));
  return Number(
    `${ROUND_POSTINGS.findLast((value) => value * 10 ** exponent <= step) ?? 1}e${exponent}`,
  );
}

/** The bounds of the windows' cells, which reach to the centres of the quadrilaterals. */
function computeFootprint({ x, y, quads, size: { range: width } }: MapMesh): number[] {
  const [xExtent, yExtent] = [x, y].map((values) => {
    const centres = new Float64Array(quads.length);
    quads.forEach(
      (node, index) => (centres[index] = (values[node] + values[node + width + 1]) / 2),
    );
    return computeExtent(centres);
  });
  return [xExtent.min, yExtent.min, xExtent.max, yExtent.max];
}

/** Throws if `bbox` is empty. In degrees, an xMax below xMin crosses the antimeridian. */
function resolveBbox(bbox: readonly number[], isGeographic: boolean): number[] {
  const bounds = [
    bbox[0],
    bbox[1],
    bbox[2] + (isGeographic && bbox[2] < bbox[0] ? 360 : 0),
    bbox[3],
  ];
  if (bounds[0] < bounds[2] && bounds[1] < bounds[3]) return bounds;
  throw new InputError(
    `The bounding box ${bbox.join(' ')} is empty. Give it as XMIN YMIN XMAX YMAX.`,
  );
}

/** Without a bounding box the edges are multiples of the posting, so that results align. */
export function planMapGrid(
  mesh: MapMesh,
  { posting: metres, bbox }: GeocodeOptions,
  defaultPostingScale = 1,
): MapGrid {
  const { crs, projector } = mesh;
  const posting = metres
    ? metres / projector.metresPerUnit
    : defaultPostingScale * selectPosting(mesh);
  const footprint = computeFootprint(mesh);
  const [left, bottom, right, top] = bbox
    ? resolveBbox(bbox, projector.isGeographic)
    : footprint.map((edge, side) => posting * (side < 2 ? Math.floor : Math.ceil)(edge / posting));
  if (left > footprint[2] || right < footprint[0] || bottom > footprint[3] || top < footprint[1]) {
    throw new InputError(
      `The bounding box ${bbox?.join(' ')} misses the scene, which covers ` +
        `${footprint.map((edge) => Number(edge.toPrecision(7))).join(' ')} in ${crs.slice(0, 80)}.`,
    );
  }
  const spans = { azimuth: top - bottom, range: right - left };
  const size = mapAxes((axis) => Math.max(1, Math.ceil(spans[axis] / posting - 1e-6)));
  if (!(computeArea(size) <= MAX_MAP_CELLS)) {
    throw new InputError(
      `A map of ${formatCount(size.azimuth)} × ${formatCount(size.range)} cells is over the limit of ` +
        `${formatCount(MAX_MAP_CELLS)}. Raise the posting, which is in metres, or give a smaller bounding box.`,
    );
  }
  return { crs, left, top, posting, size };
}
