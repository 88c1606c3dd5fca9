// A run as a raster with one cell for each window.
import { pair, mapAxes, type Axis, type AxisPair } from '../../core/axes';
import { InputError } from '../../core/errors';
import { createUniformNodes } from '../../core/interpolate';
import { wrapLongitude } from '../../geometry/ellipsoid';
import { toMapCoordinates, type MapTransform } from '../../geometry/geotransform';
import { tryCreateSensorModel } from '../../geometry/sensor-model';
import { computeUnitBasis, flattenUnitBasis } from '../../geometry/unit-basis';
import { locateWindows } from '../../geometry/locate-windows';
import type { Georeference, MapRaster, RasterBand } from '../../model/map-raster';
import { STATUS_NAMES } from '../../model/offset-field';
import { QUALITY_FLAG_NAMES } from '../../model/quality-flags';
import type { RunRecord } from '../../model/run-record';
import { windowCentre, type WindowGrid } from '../../model/window-grid';
import { buildContents, type ExportProduct, type ProductContents } from './export-product';
import { createCrsTags } from './geotiff-keys';
import { formatCodes, type Band } from './output-file';
import { OFFSET_CONVENTION } from './run-summary';

const MAX_CONTROL_POINTS_PER_AXIS = 21;
const REFERENCE_PIXELS: MapTransform = {
  kind: 'transform',
  crs: '',
  transform: [0, 1, 0, 0, 0, 1],
};

/** Converts cell coordinates, whose origin is the grid's outer corner, to reference pixels. */
function toReferencePixel(grid: WindowGrid, cell: AxisPair): AxisPair {
  const first = windowCentre(grid, 0);
  return mapAxes((axis) => first[axis] + (cell[axis] - 0.5) * grid.skip[axis]);
}

function createTransform(grid: WindowGrid, geolocation: MapTransform): Georeference {
  const [x, y] = toMapCoordinates(geolocation, toReferencePixel(grid, pair(0)));
  const { azimuth, range } = grid.skip;
  const [, xPerColumn, xPerRow, , yPerColumn, yPerRow] = geolocation.transform;
  return {
    kind: 'transform',
    crs: geolocation.crs || undefined,
    transform: [x, xPerColumn * range, xPerRow * azimuth, y, yPerColumn * range, yPerRow * azimuth],
  };
}

/** At the centres of located windows, or else on a lattice from corner to corner. */
async function createControlPoints(
  { reference, ground }: RunRecord,
  grid: WindowGrid,
): Promise<Georeference | undefined> {
  const sensorModel = ground ? undefined : await tryCreateSensorModel(reference.geolocation);
  const listNodes = (axis: Axis) => {
    const span = grid.count[axis] - (ground ? 1 : 0);
    const count = Math.min(MAX_CONTROL_POINTS_PER_AXIS, span + 1);
    const nodes = createUniformNodes(0, span / (count - 1) || 0, count);
    return ground ? nodes.map((node) => Math.round(node) + 0.5) : nodes;
  };
  const located = listNodes('azimuth').flatMap((row) =>
    listNodes('range').flatMap((column) => {
      const index = Math.floor(row) * grid.count.range + Math.floor(column);
      const location = ground
        ? { latitude: ground.latitude[index], longitude: ground.longitude[index] }
        : sensorModel?.toLatLon(toReferencePixel(grid, pair(row, column)));
      return location && !Number.isNaN(location.latitude) ? { row, column, ...location } : [];
    }),
  );
  // A jump at the antimeridian would invalidate any fit through the points.
  const points = located.map(
    ({ row, column, latitude, longitude }) =>
      [column, row, wrapLongitude(longitude, located[0].longitude), latitude] as const,
  );
  return points.length > 0 ? { kind: 'control-points', points } : undefined;
}

export function requireGrid({ layout }: RunRecord): WindowGrid {
  if (layout.kind === 'grid') return layout;
  throw new InputError('A list of points cannot be written as a raster. Export it as CSV.');
}

export function createStatusBand(
  notes: ProductContents['notes'],
  values: Band['values'],
): RasterBand {
  const categories = notes.processing ? QUALITY_FLAG_NAMES : STATUS_NAMES;
  return { name: 'status', unit: '', categories, readPlane: () => values };
}

export function describeRaster(
  { run, grossSource }: ExportProduct,
  notes: ProductContents['notes'],
): MapRaster['metadata'] {
  const { reference, secondary, params } = run;
  return {
    convention: OFFSET_CONVENTION,
    difference: notes.difference,
    reference: reference.name,
    reference_date: reference.date,
    secondary: secondary.name,
    secondary_date: secondary.date,
    parameters: JSON.stringify(params),
    gross_offset: grossSource,
    status_codes: formatCodes(notes.processing ? QUALITY_FLAG_NAMES : STATUS_NAMES),
    zero: notes.zero,
    motion: notes.motion,
    days: notes.days,
    ...flattenUnitBasis(computeUnitBasis(run)),
    processing: notes.processing,
  };
}

const toRasterBand = ({ values, ...band }: Band): RasterBand => ({
  ...band,
  readPlane: () => values,
});

/** Where no transform can locate the cells, GeoTIFF gets control points and NetCDF two more bands. */
export async function locateWindowRaster(
  run: RunRecord,
  format: 'geotiff' | 'netcdf',
): Promise<Pick<MapRaster, 'size' | 'georeference'> & { locationBands: RasterBand[] }> {
  const grid = requireGrid(run);
  const { geolocation } = run.reference;
  const raster = {
    size: grid.count,
    georeference: createTransform(grid, REFERENCE_PIXELS),
    locationBands: [],
  };
  if (geolocation?.kind === 'transform') {
    const { crs, transform } = geolocation;
    const isExpressible =
      format === 'geotiff'
        ? await createCrsTags(crs)
        : !transform[2] && !transform[4] && (await tryCreateSensorModel(geolocation));
    if (isExpressible) return { ...raster, georeference: createTransform(grid, geolocation) };
  }
  if (format === 'geotiff')
    return {
      ...raster,
      georeference: (await createControlPoints(run, grid)) ?? raster.georeference,
    };
  const ground = run.ground ?? (await locateWindows(run.reference, grid));
  const locationBands = ground
    ? [
        { name: 'latitude', unit: 'degrees_north', values: ground.latitude },
        { name: 'longitude', unit: 'degrees_east', values: ground.longitude },
      ]
    : [];
  return { ...raster, locationBands: locationBands.map(toRasterBand) };
}

export async function createWindowRaster(
  product: ExportProduct,
  format: 'geotiff' | 'netcdf',
): Promise<MapRaster> {
  const { locationBands, ...raster } = await locateWindowRaster(product.run, format);
  const { listBands, flags, notes } = await buildContents(product);
  return {
    ...raster,
    bands: [...listBands().map(toRasterBand), createStatusBand(notes, flags), ...locationBands],
    metadata: describeRaster(product, notes),
  };
}
