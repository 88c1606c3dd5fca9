// Joins the bursts of a Sentinel-1 product into one image on a regular grid of time and slant range.
import { pair } from '../../core/axes';
import { uniteRects, type Rect } from '../../core/rect';
import { createGridInterpolator } from '../../geometry/geolocation-grid';
import { getBounds, type RasterInfo } from '../../model/raster';
import { getDirectory } from '../sources/paths';
import { createDescriptor, extractPlan, type DatasetDescriptor } from './descriptor';
import { createGridGeolocation, sampleIndices } from './geolocation';

const GEOLOCATION_NODE_COUNT = 32;
/** Subswaths share a grid if their spacings differ by less than this fraction. */
const SPACING_TOLERANCE = 1e-6;
/** The subswaths of a product start within one burst cycle, and the next product 25 s later. */
const SAME_PRODUCT_MS = 15_000;

const getRadar = ({ info }: DatasetDescriptor) => info.radar!;

/** Follows the annotation's grid of the nearest burst, which includes the terrain. */
function joinGeolocations(bursts: readonly RasterInfo[], rects: readonly Rect[]) {
  const { height, width } = uniteRects(rects);
  const grids = bursts.flatMap(({ geolocation }) =>
    geolocation?.kind === 'grid' ? geolocation : [],
  );
  if (grids.length < bursts.length) return undefined;
  const interpolators = grids.map(createGridInterpolator);
  const locate = (row: number, column: number) => {
    const distances = rects.map((rect) =>
      Math.max(
        Math.abs((row - rect.row) / rect.height - 0.5),
        Math.abs((column - rect.column) / rect.width - 0.5),
      ),
    );
    const index = distances.indexOf(Math.min(...distances));
    const pixel = pair(row - rects[index].row, column - rects[index].column);
    return { row, column, ...interpolators[index](pixel) };
  };
  const [rows, columns] = [height, width].map((length) =>
    sampleIndices(length, GEOLOCATION_NODE_COUNT),
  );
  return createGridGeolocation(rows.flatMap((row) => columns.map((column) => locate(row, column))));
}

function joinBursts(
  swaths: readonly DatasetDescriptor[],
  datasets: readonly DatasetDescriptor[],
  dataset: string,
): DatasetDescriptor {
  const bursts = swaths.flatMap(({ id }) =>
    datasets.filter((each) => each.info.acquisition?.burst && each.id.startsWith(`${id}/`)),
  );
  const { bursts: _bursts, ...radar } = getRadar(swaths[0]);
  const starts = bursts
    .map(getRadar)
    .map(
      ({ orbit, firstLineSeconds }) =>
        firstLineSeconds + (orbit.epochMs - radar.orbit.epochMs) / 1000,
    );
  const ranges = bursts.map((burst) => getRadar(burst).nearRangeMetres);
  const [firstLineSeconds, nearRangeMetres] = [Math.min(...starts), Math.min(...ranges)];
  const joinedBursts = bursts.map((burst, index) => {
    const origin = pair(
      (starts[index] - firstLineSeconds) / radar.lineIntervalSeconds,
      (ranges[index] - nearRangeMetres) / radar.rangeSpacingMetres,
    );
    const rect = {
      ...getBounds(burst.info),
      row: Math.round(origin.azimuth),
      column: Math.round(origin.range),
    };
    const { valid } = getRadar(burst).bursts!.list[0];
    return {
      rect,
      valid,
      origin,
      steeringDegreesPerSecond: getRadar(burst).steeringDegreesPerSecond,
    };
  });
  const rects = joinedBursts.map(({ rect }) => rect);
  const { height, width } = uniteRects(rects);
  const { info } = swaths[(swaths.length - 1) >> 1];
  const swath = swaths.map((each) => each.info.acquisition!.swath).join('+');
  return createDescriptor({
    path: swaths[0].path,
    paths: swaths.flatMap(({ paths }) => paths),
    dataset,
    info: {
      ...info,
      name: `${info.name.replace(info.acquisition!.swath!, swath)} joined`,
      height,
      width,
      block: undefined,
      geolocation: joinGeolocations(
        bursts.map((burst) => burst.info),
        rects,
      ),
      radar: { ...radar, firstLineSeconds, nearRangeMetres, joinedBursts },
      acquisition: { ...info.acquisition, swath },
    },
    layout: {
      kind: 'mosaic',
      pieces: joinedBursts.map(({ rect, valid }, index) => ({
        plan: extractPlan(bursts[index]),
        from: valid,
        row: rect.row + valid.row,
        column: rect.column + valid.column,
      })),
    },
  });
}

function isSameProduct(first: DatasetDescriptor, second: DatasetDescriptor): boolean {
  return (
    getDirectory(first.path) === getDirectory(second.path) &&
    first.info.acquisition!.polarisation === second.info.acquisition!.polarisation &&
    Math.abs(getRadar(first).orbit.epochMs - getRadar(second).orbit.epochMs) < SAME_PRODUCT_MS &&
    (['lineIntervalSeconds', 'rangeSpacingMetres'] as const).every(
      (key) => Math.abs(getRadar(first)[key] / getRadar(second)[key] - 1) < SPACING_TOLERANCE,
    )
  );
}

const hasStackedBursts = ({ info }: DatasetDescriptor) =>
  info.acquisition?.swath !== undefined && (info.radar?.bursts?.list.length ?? 0) > 1;

/**
 * Each swath of `datasets` with its bursts joined, and all swaths of one polarisation joined. The
 * widest of a product has the role `image`, unless a co-polarised one has it.
 */
export function listJoinedDatasets(datasets: readonly DatasetDescriptor[]): DatasetDescriptor[] {
  const stacked = datasets
    .filter(hasStackedBursts)
    .toSorted((a, b) => getRadar(a).nearRangeMetres - getRadar(b).nearRangeMetres);
  const products = Map.groupBy(stacked, (swath) =>
    stacked.find((first) => isSameProduct(first, swath))!,
  );
  const isCopolarised = ({ info }: DatasetDescriptor) =>
    /^(.)\1$/.test(info.acquisition!.polarisation ?? '');
  return [...products].flatMap(([first, swaths]) => {
    const joined = swaths.map((swath) => joinBursts([swath], datasets, `${swath.dataset}/joined`));
    if (swaths.length > 1)
      joined.unshift(
        joinBursts(swaths, datasets, first.info.acquisition!.polarisation ?? 'joined'),
      );
    const isMain =
      isCopolarised(first) ||
      !stacked.some((each) => isCopolarised(each) && each.info.date === first.info.date);
    return joined.map(
      (each, index) => ({ ...each, role: isMain && index === 0 ? 'image' : 'part' }) as const,
    );
  });
}

/** `datasets` as they are offered for a pair: a joined product stands for its swaths. */
export function addJoinedDatasets(datasets: readonly DatasetDescriptor[]): DatasetDescriptor[] {
  return [
    ...listJoinedDatasets(datasets),
    ...datasets.map((each) => (hasStackedBursts(each) ? { ...each, role: 'part' as const } : each)),
  ];
}
