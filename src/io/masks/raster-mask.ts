// Reads the nonzero pixels of a raster onto the reference, by nearest neighbour.
import { AXES, pair, arePairsEqual, type AxisPair, type Axis } from '../../core/axes';
import { InputError } from '../../core/errors';
import { formatSize } from '../../core/format';
import { intersectRects, type Rect } from '../../core/rect';
import { computeExtent } from '../../core/statistics';
import { loadProjection } from '../../geometry/crs';
import { wrapLongitude } from '../../geometry/ellipsoid';
import {
  toMapCoordinates,
  fromMapCoordinates,
  type MapTransform,
} from '../../geometry/geotransform';
import { computeReliefColumns, createSensorModel } from '../../geometry/sensor-model';
import { PixelMaskBuilder, type PixelMask, type ShapeSource } from '../../model/pixel-mask';
import {
  getBounds,
  getSize,
  type Geolocation,
  type Raster,
  type RasterInfo,
} from '../../model/raster';
import { SAMPLE_TYPES } from '../../model/sample-type';
import { readSamples, viewComponents } from '../rasters/decode';

const STRIP_PIXELS = 2 ** 23;
/** Positions in the raster are interpolated over cells of the reference of up to this side. */
const CELL_SIZE = 128;
/** A cell is divided while the interpolation is off by this many pixels of the raster at its centre. */
const MAX_INTERPOLATION_ERROR = 0.05;
const BOUNDS_DIVISIONS = 64;
/** Covers the curvature between the positions that give the bounds, as a fraction of their extent. */
const BOUNDS_MARGIN = 0.02;

/** From a pixel of the reference to one of the raster. NaN if there is none. */
type PixelTransform = (pixel: AxisPair) => AxisPair;

/** NaN and the no-data value count as zero. */
async function readNonzeroPixels(raster: Raster, rect: Rect): Promise<PixelMask> {
  const { info } = raster;
  const builder = new PixelMaskBuilder(getSize(info), info.name);
  const noData = info.sampleType === 'Float32' ? Math.fround(info.noData ?? 0) : info.noData;
  const blockHeight = info.block?.azimuth ?? 1;
  const stripHeight = blockHeight * Math.ceil(STRIP_PIXELS / rect.width / blockHeight);
  for (let row = rect.row; row < rect.row + rect.height; row += stripHeight) {
    const strip = intersectRects(rect, { ...rect, row, height: stripHeight })!;
    const values = viewComponents(await readSamples(raster, strip), info);
    builder.addPixels(strip, (index) => Math.abs(values[index]) > 0 && values[index] !== noData);
  }
  return builder.build();
}

async function createPixelTransform(
  from: Geolocation,
  to: MapTransform,
  size: AxisPair,
): Promise<PixelTransform> {
  if (from.kind === 'transform' && from.crs === to.crs)
    return (pixel) => fromMapCoordinates(to, ...toMapCoordinates(from, pixel));
  const [{ toLatLon }, projection] = await Promise.all([
    createSensorModel(from),
    loadProjection(to.crs),
  ]);
  const [centreX] = toMapCoordinates(to, pair(size.azimuth / 2, size.range / 2));
  return (pixel) => {
    const { latitude, longitude } = toLatLon(pixel);
    if (!Number.isFinite(latitude + longitude)) return pair(NaN);
    const [x, y] = projection.forward([longitude, latitude]);
    return fromMapCoordinates(to, projection.isGeographic ? wrapLongitude(x, centreX) : x, y);
  };
}

/** The pixels that cover the finite ones of `positions`, with a margin relative to their extent. */
function computeBounds(positions: readonly AxisPair[], margin = 0): Rect {
  const finite = positions.filter(({ azimuth, range }) => Number.isFinite(azimuth + range));
  const [[row, height], [column, width]] = AXES.map((axis) => {
    const { min, max } = computeExtent(finite.map((position) => position[axis]));
    const first = Math.floor(min - margin * (max - min));
    return [first, Math.ceil(max + margin * (max - min)) + 1 - first];
  });
  return { row, column, height, width };
}

function resampleMask(
  source: PixelMask,
  transform: PixelTransform,
  builder: PixelMaskBuilder,
): void {
  const { azimuth: height, range: width } = builder.size;
  const band = new Uint8Array(CELL_SIZE * width);

  function fillCell(top: number, left: number, side: number): void {
    if (top >= height || left >= width) return;
    const locate = (v: number, u: number) =>
      transform(pair(top + v * (side - 1), left + u * (side - 1)));
    const corners = [locate(0, 0), locate(0, 1), locate(1, 0), locate(1, 1)];
    const [a, b, c, d] = corners;
    const interpolate = (axis: Axis, v: number, u: number) =>
      (1 - v) * (a[axis] + u * (b[axis] - a[axis])) + v * (c[axis] + u * (d[axis] - c[axis]));
    const centre = locate(0.5, 0.5);
    if ([centre, ...corners].every(({ azimuth }) => Number.isNaN(azimuth))) return;
    const isAccurate = AXES.every(
      (axis) => Math.abs(interpolate(axis, 0.5, 0.5) - centre[axis]) < MAX_INTERPOLATION_ERROR,
    );
    if (side > 1 && !isAccurate) {
      const half = side / 2;
      for (const row of [top, top + half])
        for (const column of [left, left + half]) fillCell(row, column, half);
      return;
    }
    const bounds = computeBounds(corners);
    let markedCount = 0;
    source.forEachSpan(bounds, (_, start, end) => (markedCount += end - start));
    if (markedCount === 0) return;
    const isFull = markedCount === bounds.height * bounds.width;
    const columnCount = Math.min(side, width - left);
    for (let row = 0; row < side; row++) {
      const start = ((top % CELL_SIZE) + row) * width + left;
      if (isFull) band.fill(1, start, start + columnCount);
      for (let column = 0; !isFull && column < columnCount; column++) {
        const [v, u] = [row / (side - 1 || 1), column / (side - 1 || 1)];
        const isMarked = source.has(interpolate('azimuth', v, u), interpolate('range', v, u));
        band[start + column] = Number(isMarked);
      }
    }
  }

  for (let top = 0; top < height; top += CELL_SIZE) {
    band.fill(0);
    for (let left = 0; left < width; left += CELL_SIZE) fillCell(top, left, CELL_SIZE);
    const rect = { row: top, column: 0, height: Math.min(CELL_SIZE, height - top), width };
    builder.addPixels(rect, (index) => band[index] === 1);
  }
}

/** The pixels of `reference`, which has a geolocation, that lie on those `marked` in a map's grid. */
export async function resampleMapMask(
  name: string,
  marked: PixelMask,
  map: Pick<MapTransform, 'crs' | 'transform'>,
  reference: RasterInfo,
): Promise<PixelMask> {
  const to = { ...map, kind: 'transform' } as const;
  const builder = new PixelMaskBuilder(getSize(reference), name);
  resampleMask(
    marked,
    await createPixelTransform(reference.geolocation!, to, marked.size),
    builder,
  );
  return builder.build();
}

/** A raster is positioned by its map coordinates if it can be, and must have the reference's size otherwise. */
export async function readRasterMask(
  raster: Raster,
  reference: RasterInfo,
): Promise<{ mask: PixelMask; source?: ShapeSource }> {
  const { info } = raster;
  const size = getSize(reference);
  if (SAMPLE_TYPES[info.sampleType].isComplex)
    throw new InputError(`${info.name} is complex. Give a raster whose marked pixels are nonzero.`);
  if (info.geolocation?.kind !== 'transform' || !reference.geolocation) {
    if (arePairsEqual(getSize(info), size))
      return { mask: await readNonzeroPixels(raster, getBounds(info)) };
    const cause =
      info.geolocation?.kind === 'transform'
        ? `${reference.name} has no geolocation`
        : 'it has no map coordinates';
    throw new InputError(
      `${info.name} has ${formatSize(getSize(info))} px and the reference has ${formatSize(size)}, and ${cause}. ` +
        'Give a raster of the size of the reference, or georeference both.',
    );
  }
  const transform = await createPixelTransform(
    reference.geolocation,
    info.geolocation,
    getSize(info),
  );
  const nodes = Array.from(
    { length: BOUNDS_DIVISIONS + 1 },
    (_, index) => index / BOUNDS_DIVISIONS,
  );
  const margin = computeReliefColumns(reference);
  const positions = nodes.flatMap((v) =>
    nodes.map((u) => transform(pair(v * size.azimuth, u * (size.range + 2 * margin) - margin))),
  );
  const overlap = intersectRects(getBounds(info), computeBounds(positions, BOUNDS_MARGIN));
  if (!overlap) {
    throw new InputError(
      `${info.name} does not overlap ${reference.name}, according to their coordinates. Choose a raster of the same area.`,
    );
  }
  const marked = await readNonzeroPixels(raster, overlap);
  const map = { crs: info.geolocation.crs, transform: info.geolocation.transform };
  return {
    mask: await resampleMapMask(info.name, marked, map, reference),
    source: reference.radar && { ...map, pixels: marked.encode() },
  };
}
