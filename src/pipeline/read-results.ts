// Opens results as runs. A geocoded result is sampled at the window centres of the open pair.
import { mapAxes, pair, ZERO, type AxisPair } from '../core/axes';
import { InputError } from '../core/errors';
import { computeCoordinateShift } from '../geometry/alignment';
import { loadProjection } from '../geometry/crs';
import { wrapLongitude, type LatLon } from '../geometry/ellipsoid';
import { mapVectorToPixels, type MapTransform } from '../geometry/geotransform';
import { createPixelLocator } from '../geometry/pixel-locator';
import { locateWindows } from '../geometry/locate-windows';
import { addGroundSpacing } from '../geometry/sensor-model';
import { computeIntervalDays } from '../geometry/units';
import { findSuperblockOffset } from '../io/containers/hdf5/container';
import { isFillValue } from '../io/prior/open-prior';
import { readPixels } from '../io/rasters/decode';
import {
  assertCellCount,
  createConvertedField,
  type UnitOffsets,
} from '../io/results/converted-field';
import {
  listResultStems,
  readIsceResults,
  type OpenedResults,
  type ResultContext,
} from '../io/results/isce-results';
import { isImageOfDay, readNisarOffsets } from '../io/results/nisar-offsets';
import {
  convertBands,
  readGeoOffsets,
  readVelocityMap,
  type OffsetMap,
} from '../io/results/offset-map';
import type { FileSet } from '../io/sources/file-set';
import { parseParams } from '../model/parameters';
import { getSize, type Raster, type RasterInfo } from '../model/raster';
import type { Terrain } from '../model/terrain';
import { planGrid, windowCentre, windowCount, type WindowGrid } from '../model/window-grid';

/** Without images, a cell of the map is this many pixels of a placeholder: the smallest window. */
const CELL_PIXELS = 4;
/** The step over which a map vector is converted to pixels: about 10 m. */
const STEPS = { projected: 10, geographic: 1e-4 };

type TerrainLoader = () => Promise<Terrain | undefined>;

function getTransform(name: string, { info }: Raster): MapTransform {
  if (info.geolocation?.kind === 'transform') return info.geolocation;
  throw new InputError(`${name} has no geotransform or no coordinate system.`);
}

/** A pair on the map's own grid, with one window for each cell. */
async function createPlaceholderPair({ name, bands, referenceDate, secondaryDate }: OffsetMap) {
  const count = getSize(bands.range.info);
  assertCellCount(name, count);
  const { crs, transform } = getTransform(name, bands.range);
  const [, xPerColumn, xPerRow, , yPerColumn, yPerRow] = transform.map(
    (each) => each / CELL_PIXELS,
  );
  const createImage = (role: string, date?: string): Promise<RasterInfo> =>
    addGroundSpacing({
      name: `${role} of ${name}`,
      format: 'unknown',
      height: CELL_PIXELS * count.azimuth,
      width: CELL_PIXELS * count.range,
      sampleType: 'Float32',
      byteOrder: 'little',
      date,
      geolocation: {
        kind: 'transform',
        crs,
        transform: [transform[0], xPerColumn, xPerRow, transform[3], yPerColumn, yPerRow],
      },
    });
  const cell = pair(CELL_PIXELS);
  return {
    reference: await createImage('reference', referenceDate),
    secondary: await createImage('secondary', secondaryDate),
    params: parseParams({ method: 'ampcor', window: cell, skip: cell, start: ZERO, count }),
  };
}

/** Finds the cell of a raster under each of `count` windows, and reads the values of those cells. */
async function createCellSampler(name: string, raster: Raster, count: number) {
  const map = getTransform(name, raster);
  const { forward, inverse, isGeographic } = await loadProjection(map.crs);
  const { height, width } = raster.info;
  const [left, xPerColumn, , top] = map.transform;
  const cells = new Int32Array(2 * count).fill(-1);
  let [first, last] = [pair(Infinity), pair(-1)];
  const project = ({ latitude, longitude }: LatLon) =>
    forward([
      wrapLongitude(longitude, isGeographic ? left + (xPerColumn * width) / 2 : 0),
      latitude,
    ]);
  return {
    step: STEPS[isGeographic ? 'geographic' : 'projected'],
    movePosition(position: LatLon, dx: number, dy: number): LatLon {
      const [x, y] = project(position);
      const [longitude, latitude] = inverse([x + dx, y + dy]);
      return { latitude, longitude };
    },
    addWindow(index: number, position: LatLon): void {
      const [x, y] = project(position);
      const cell = mapVectorToPixels(map, x - left, y - top);
      if (!(cell.azimuth >= 0 && cell.range >= 0 && cell.azimuth < height && cell.range < width))
        return;
      cells.set([cell.azimuth, cell.range], 2 * index);
      first = mapAxes((axis) => Math.min(first[axis], Math.floor(cell[axis])));
      last = mapAxes((axis) => Math.max(last[axis], Math.floor(cell[axis])));
    },
    async readValues(this: void, band: Raster): Promise<Float32Array> {
      if (last.azimuth < 0)
        throw new InputError(`${name} covers none of the windows of the open images.`);
      const size = mapAxes((axis) => last[axis] - first[axis] + 1);
      assertCellCount(name, size);
      const rect = {
        row: first.azimuth,
        column: first.range,
        height: size.azimuth,
        width: size.range,
      };
      const values = await readPixels(band, rect);
      return new Float32Array(count).map((_, index) => {
        const value =
          values[(cells[2 * index] - rect.row) * rect.width + cells[2 * index + 1] - rect.column];
        return cells[2 * index] < 0 || isFillValue(value, band.info) ? NaN : value;
      });
    },
  };
}

/** The values under each window of `reference`, and what `scale` of their units is in pixels there. */
async function sampleWindows(
  { name, axes, bands, groundSpeed }: OffsetMap,
  reference: RasterInfo,
  layout: WindowGrid,
  scale: number,
  loadTerrain: TerrainLoader,
) {
  const radar = axes === 'radar' ? reference.radar : undefined;
  const count = windowCount(layout);
  const locate = await createPixelLocator(
    reference,
    reference.radar && (await loadTerrain()),
    name,
  );
  const sampler = await createCellSampler(name, bands.range, count);
  const speedSampler = groundSpeed && (await createCellSampler(name, groundSpeed, count));
  for (let index = 0; index < count; index++) {
    const position = locate(windowCentre(layout, index))?.position;
    if (position) for (const each of [sampler, speedSampler]) each?.addWindow(index, position);
  }
  const values = await convertBands(bands, sampler.readValues);
  const speeds = groundSpeed && (await speedSampler?.readValues(groundSpeed));

  function getUnitOffsets(index: number): UnitOffsets | undefined {
    if (radar) {
      const lineMetres =
        (speeds?.[index] ?? NaN) * radar.lineIntervalSeconds || reference.spacingMetres?.azimuth;
      return {
        azimuth: pair(1 / (lineMetres ?? NaN), 0),
        range: pair(0, 1 / radar.rangeSpacingMetres),
      };
    }
    const ground = locate(windowCentre(layout, index));
    const { step } = sampler;
    const getOffset = (dx: number, dy: number) =>
      ground?.getOffset(sampler.movePosition(ground.position, dx, dy));
    const [origin, alongY, alongX] = [getOffset(0, 0), getOffset(0, step), getOffset(step, 0)];
    if (!origin || !alongY || !alongX) return undefined;
    const computeRate = (moved: AxisPair) =>
      mapAxes((axis) => ((moved[axis] - origin[axis]) * scale) / step);
    return { azimuth: computeRate(alongY), range: computeRate(alongX) };
  }
  return { values, getUnitOffsets };
}

/** `sampleWindows` for a placeholder image, whose windows are the cells of the map. */
async function readCells({ name, bands }: OffsetMap, scale: number) {
  const map = getTransform(name, bands.range);
  const unit = {
    azimuth: mapVectorToPixels(map, 0, CELL_PIXELS * scale),
    range: mapVectorToPixels(map, CELL_PIXELS * scale, 0),
  };
  const values = await convertBands(bands, async (band) =>
    (await readPixels(band)).map((value) => (isFillValue(value, band.info) ? NaN : value)),
  );
  return { values, getUnitOffsets: () => unit };
}

async function sampleMap(
  map: OffsetMap,
  context: ResultContext,
  loadTerrain: TerrainLoader,
): Promise<OpenedResults> {
  const { name, bands, metresPerDay } = map;
  const radar = map.axes === 'radar' ? context.reference?.radar : undefined;
  if (map.axes === 'radar' && !(radar && isImageOfDay(context.reference, map.referenceDate)))
    throw new InputError(
      `${name} holds along-track and slant range offsets. Open its reference RSLC (${map.referenceDate?.slice(0, 10) ?? 'no date'}) and a DEM first, or open the ROFF product, which needs neither.`,
    );
  const { reference, secondary, params } = context.reference
    ? {
        ...context,
        reference: context.reference,
        secondary: context.secondary ?? context.reference,
      }
    : await createPlaceholderPair(map);
  const days = computeIntervalDays({ reference, secondary });
  if (metresPerDay && !days)
    throw new InputError(
      `${name} holds velocities, which need a time interval. Open a pair with both dates first.`,
    );
  const scale = metresPerDay && days ? metresPerDay * days : 1;
  const layout = planGrid(params, getSize(reference));
  if (metresPerDay && (await loadProjection(getTransform(name, bands.range).crs)).isGeographic)
    throw new InputError(
      `${name} is in longitude and latitude. Expected velocities on a projected grid.`,
    );
  const { values, getUnitOffsets } = await (context.reference
    ? sampleWindows(map, reference, layout, scale, loadTerrain)
    : readCells(map, scale));
  const results = createConvertedField(
    values,
    getUnitOffsets,
    computeCoordinateShift(reference, secondary),
  );
  const note = context.reference
    ? `Each window of the current parameters has the value of the cell at its centre${metresPerDay ? ', over the interval of the open pair' : ''}.`
    : `No image is open, so a pixel is 1/${CELL_PIXELS} of a cell.`;
  return {
    name,
    hasKnownPositions: true,
    isConverted: true,
    notes: [note],
    record: { reference, secondary, params, layout, gross: ZERO, givenGross: ZERO, results },
  };
}

/** These results hold only motion, as if measured on a coregistered secondary, so ground units apply. */
async function addGeometry(
  opened: OpenedResults,
  loadTerrain: TerrainLoader,
): Promise<OpenedResults> {
  const { reference, layout } = opened.record;
  if (!reference.radar) return opened;
  const terrain = await loadTerrain();
  const ground = terrain && (await locateWindows(reference, layout, terrain));
  const zeros = new Float32Array(windowCount(layout));
  const geometric = { azimuth: zeros, range: zeros };
  return { ...opened, record: { ...opened.record, geometric, ...(ground && { ground }) } };
}

async function* readSingleFile(files: FileSet, path: string, context: ResultContext) {
  const source = await files.open(path);
  let layerCount = 0;
  if ((await findSuperblockOffset(source)) !== undefined) {
    for await (const layer of readNisarOffsets(source, context)) {
      layerCount++;
      yield layer;
    }
  }
  if (layerCount > 0) return;
  const map = await (/\.tiff?$/i.test(path) ? readGeoOffsets : readVelocityMap)(files, path);
  if (!map)
    throw new InputError(
      `${source.name} holds no offsets. Expected a NISAR ROFF or GOFF, a NetCDF file with vx and vy, or a GeoTIFF with the bands east and north.`,
    );
  yield map;
}

/** A run for each result among the given files, and for each layer of one. */
export async function* readResultFiles(
  files: FileSet,
  context: ResultContext,
  loadTerrain: TerrainLoader,
): AsyncGenerator<OpenedResults> {
  const paths = files.given.filter((path) => /\.(h5|nc|tiff?)$/i.test(path));
  if (paths.length === 0 || files.given.some((path) => /\.bi[pl]$/i.test(path))) {
    for (const stem of await listResultStems(files)) yield readIsceResults(files, stem, context);
    return;
  }
  for (const path of paths)
    for await (const each of readSingleFile(files, path, context))
      yield addGeometry(
        'record' in each ? each : await sampleMap(each, context, loadTerrain),
        loadTerrain,
      );
}
