// The part of the reference that is correlated: a rectangle, or a list of points.
import { clamp } from '../../../core/math';
import { AUTOMATIC, type Params } from '../../../model/parameter-table';
import { AXES, mapAxes, pair, subtractPairs } from '../../../core/axes';
import { type AppStore, createSelector } from '../../store/app-store';
import type { NamedPoint } from '../../../model/run-config';
import { type RasterInfo, getSize } from '../../../model/raster';
import { type Rect, createRect } from '../../../core/rect';
import type { Shape } from '../../store/overlays';
import { planGrid } from '../../../model/window-grid';
import { selectPair, selectParams, selectReferenceInfo, setParams } from '../../store/project';

const COLOUR = '#ffd166';
/** More names than this would cover the map. */
const MAX_LABELS = 40;
const UNBOUNDED = {
  start: pair(AUTOMATIC),
  end: pair(AUTOMATIC),
  count: pair(AUTOMATIC),
  useCenter: false,
  coverRegion: false,
};

export function hasRegion({ margin, start, end, count }: Params): boolean {
  return (
    margin > 0 ||
    [start, end, count].some((value) => AXES.some((axis) => value[axis] !== AUTOMATIC))
  );
}

export function clearRegion(app: AppStore): void {
  setParams(app, { ...UNBOUNDED, margin: 0 });
}

/** Clamps the rectangle to where windows can be searched, and enlarges it to hold at least one. */
export function setRegion(app: AppStore, { row, column, height, width }: Rect): void {
  const info = selectReferenceInfo(app);
  if (!info) return;
  const [first, drawn] = [pair(row, column), pair(height, width)];
  const { window, search } = selectParams(app);
  const last = subtractPairs(getSize(info), search);
  const start = mapAxes((axis) => clamp(first[axis], search[axis], last[axis] - window[axis]));
  const end = mapAxes((axis) =>
    clamp(first[axis] + drawn[axis], start[axis] + window[axis], last[axis]),
  );
  setParams(app, { ...UNBOUNDED, start, end, coverRegion: true });
}

/** From the first window to the end pixel if one is set, or else to the last window. */
function computeOutline(params: Params, info: RasterInfo): Rect | undefined {
  try {
    const { start, count, skip, window } = planGrid(params, getSize(info));
    const size = mapAxes((axis) => {
      const covered = (count[axis] - 1) * skip[axis] + window[axis];
      return params.count[axis] > 0 ? covered : Math.max(covered, params.end[axis] - start[axis]);
    });
    return createRect(start, size);
  } catch {
    // The reason is shown beside Run.
    return undefined;
  }
}

function createMarkers(points: readonly NamedPoint[], { width, height }: RasterInfo): Shape[] {
  const inside = points.filter(
    ({ centre }) =>
      centre.azimuth >= 0 && centre.azimuth < height && centre.range >= 0 && centre.range < width,
  );
  return inside.length > MAX_LABELS
    ? [{ kind: 'points', colour: COLOUR, positions: inside.map(({ centre }) => centre) }]
    : inside.map(({ name, centre }) => ({
        kind: 'points',
        colour: COLOUR,
        label: name,
        positions: [centre],
      }));
}

/** The outline of the region, or the markers of the points. */
export const selectAreaShapes = createSelector(
  (app) => [selectReferenceInfo(app), selectParams(app), selectPair(app).points],
  (info, params, points): Shape[] => {
    if (info && points) return createMarkers(points, info);
    const rect = info && hasRegion(params) && computeOutline(params, info);
    return rect ? [{ kind: 'rect', rect, colour: COLOUR, label: 'Region', lineWidth: 2 }] : [];
  },
);
