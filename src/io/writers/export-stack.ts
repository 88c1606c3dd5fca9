// The files of a stack's time series, for the web app, the CLI and the library.
import { version } from '../../../package.json';
import { CsvEncoder } from '../../core/csv-encoder';
import { formatJson } from '../../core/json';
import { createMapMesh, planMapGrid } from '../../geometry/map-mesh';
import { requireGround } from '../../geometry/window-geometry';
import { formatCompactDate } from '../../model/acquisition-time';
import type { GeocodeOptions } from '../../model/geocode-options';
import { createGeoreference, type MapRaster, type RasterBand } from '../../model/map-raster';
import { QualityFlag } from '../../model/quality-flags';
import type { RasterInfo } from '../../model/raster';
import { windowCentre } from '../../model/window-grid';
import { createGeocoder } from '../../postprocess/geocode';
import { formatHeading } from './csv';
import { assertMapOptions } from './geocoded-raster';
import { streamGeoTiff } from './geotiff';
import { streamNetCdf } from './netcdf';
import { createTextFile, type Band, type OutputFile, type StreamedFile } from './output-file';
import { locateWindowRaster } from './run-raster';
import type { StackProduct } from './stack-product';

export const SERIES_NAME = 'timeseries';
/** Any file that `exportStack` or `exportSeriesCsv` names. */
export const STACK_FILE_PATTERN =
  /^(displacement_\d{8}\.tif|velocity\.tif|timeseries\.(nc|csv|json))$/;

/** A stack in radar geometry is mapped whenever it has terrain. Any other stays on its windows unless asked. */
export function selectStackGeocoding(
  grid: RasterInfo,
  hasTerrain: boolean,
  requested?: GeocodeOptions,
): GeocodeOptions | undefined {
  return requested ?? (grid.radar && hasTerrain ? {} : undefined);
}

interface Placement extends Pick<MapRaster, 'size' | 'georeference'> {
  readonly locationBands: readonly RasterBand[];
  resample(this: void, values: Band['values']): Band['values'];
}

async function createMapPlacement(
  { run, layout, result }: StackProduct,
  options: GeocodeOptions,
): Promise<Placement> {
  await assertMapOptions(run.reference, Boolean(run.ground), options);
  const ground = await requireGround(run);
  const mesh = await createMapMesh(layout.count, ground, options);
  const flags = new Uint8Array(result.pairCount.length).map((_, index) =>
    result.pairCount[index] > 0 ? QualityFlag.ok : QualityFlag.noData,
  );
  const { grid, resample } = createGeocoder(
    mesh,
    planMapGrid(mesh, options),
    flags,
    ground.longitude,
  );
  return {
    size: grid.size,
    georeference: createGeoreference(grid),
    locationBands: [],
    // Each date has its own gaps. A cell needs half of its weight on windows that have a value.
    resample(values) {
      const [filled, isKnown] = [0, 1].map(() => new Float32Array(values.length));
      for (let index = 0; index < values.length; index++) {
        isKnown[index] = Number(!Number.isNaN(values[index]));
        filled[index] = values[index] || 0;
      }
      const weights = resample(isKnown);
      return resample(filled).map((sum, cell) =>
        weights[cell] >= 0.5 ? sum / weights[cell] : NaN,
      );
    },
  };
}

/** Computes the bands when the first chunk is requested, so that one date is held at a time. */
function deferGeoTiff(name: string, createRaster: () => MapRaster): StreamedFile {
  async function* generateChunks() {
    yield* streamGeoTiff(name, createRaster()).bytes;
  }
  return { name: `${name}.tif`, bytes: generateChunks() };
}

/** `timeseries.nc`, `velocity.tif`, a GeoTIFF for each date after the origin, and the summary. Write them in turn. */
export async function exportStack(product: StackProduct): Promise<StreamedFile[]> {
  const { run, layout, params, result, geocode, components, unit } = product;
  const { dates, originIndex } = result;
  const map = geocode && (await createMapPlacement(product, geocode));
  const [tiff, netCdf] = await Promise.all(
    (['geotiff', 'netcdf'] as const).map(
      async (format): Promise<Placement> =>
        map ?? { ...(await locateWindowRaster(run, format)), resample: (values) => values },
    ),
  );
  const metadata = {
    origin_date: dates[originIndex].date,
    grid_image: product.grid.name,
    parameters: JSON.stringify(params),
    misregistration: result.isRegistered ? 'subtracted' : 'not subtracted',
    motion: product.motion,
    flagged_dates: dates
      .flatMap(({ date, flag }) => (flag ? `${date.slice(0, 10)} ${flag}` : []))
      .join(', '),
  };
  const toRasterBand = ({ values, ...band }: Band): RasterBand => ({
    ...band,
    readPlane: () => tiff.resample(values),
  });
  const velocity = product.getVelocity();
  const networkBands = [
    { name: 'closure residual', unit: 'px', values: result.closure },
    { name: 'pair count', unit: '', values: result.pairCount },
  ];
  const createSeriesBands = (kind: 'values' | 'sigmas', suffix: string) =>
    components.map((name, component): RasterBand => ({
      name: `${name} ${suffix}`,
      unit,
      hasTimeAxis: true,
      readPlane: (date) => tiff.resample(product.getDisplacement(date, component)[kind][0].values),
    }));
  const velocitySigmas = velocity.sigmas.map((band) => ({
    ...band,
    name: band.name.replace(/sigma$/, 'velocity sigma'),
  }));
  const series = streamNetCdf(SERIES_NAME, {
    ...netCdf,
    times: dates.map(({ date }) => date),
    metadata,
    bands: [
      ...createSeriesBands('values', 'displacement'),
      ...createSeriesBands('sigmas', 'sigma'),
      ...[...velocity.values, ...velocitySigmas, ...networkBands].map(toRasterBand),
      ...netCdf.locationBands,
    ],
  });
  const velocityFile = deferGeoTiff('velocity', () => ({
    ...tiff,
    metadata,
    bands: [
      ...velocity.values,
      ...velocity.sigmas,
      ...networkBands,
      ...product.listViewBands(),
    ].map(toRasterBand),
  }));
  const dateFiles = dates.flatMap(({ date, flag }, index) =>
    index <= originIndex
      ? []
      : deferGeoTiff(`displacement_${formatCompactDate(date)}`, () => {
          const { values, sigmas } = product.getDisplacement(index);
          const bands = [...values, ...sigmas, ...product.listViewBands(index)].map(toRasterBand);
          return { ...tiff, metadata: { ...metadata, date, flag }, bands };
        }),
  );
  const summary = createTextFile(
    `${SERIES_NAME}.json`,
    formatJson({
      format: 'driftscope-stack',
      version: 1,
      driftscope: version,
      params,
      grid: { image: product.grid.name, ...layout },
      geocode,
      unit,
      originDate: metadata.origin_date,
      isRegistered: result.isRegistered,
      dates,
      pairs: result.pairs.map((pair) => ({
        ...pair,
        reference: dates[pair.reference].date,
        secondary: dates[pair.secondary].date,
      })),
    }),
  );
  async function* generateSummary() {
    yield summary.bytes;
  }
  return [series, velocityFile, ...dateFiles, { ...summary, bytes: generateSummary() }];
}

/** A row for each point and date. `index` is the point's window, and is undefined beyond the grid. */
export function exportSeriesCsv(
  { layout, ground, components, unit, result, getSeries }: StackProduct,
  points: readonly { readonly name: string; readonly index?: number }[],
): OutputFile {
  const headings = ['displacement', 'sigma'].flatMap((quantity) =>
    components.map((name) => formatHeading({ name: `${name} ${quantity}`, unit })),
  );
  const location = ['row', 'column', ...(ground ? ['latitude', 'longitude'] : [])];
  const csv = new CsvEncoder();
  csv.addRow(['name', ...location, 'date', ...headings, 'status']);
  for (const { name, index } of points) {
    if (index === undefined) {
      csv.addRow([name, ...[...location, 'date', ...headings].map(() => ''), 'outside']);
      continue;
    }
    const { azimuth, range } = windowCentre(layout, index);
    const degrees = ground ? [ground.latitude[index], ground.longitude[index]] : [];
    for (const [dateIndex, { date, values, sigmas }] of getSeries(index).entries()) {
      csv.add(name);
      for (const coordinate of [azimuth, range, ...degrees]) csv.addFixed(coordinate, 7);
      csv.add(date);
      for (const value of [...values, ...sigmas]) csv.addFloat32(value);
      csv.add(result.dates[dateIndex].flag ?? (Number.isNaN(values[0]) ? 'disconnected' : 'ok'));
      csv.endRow();
    }
  }
  return { name: `${SERIES_NAME}.csv`, bytes: csv.finish() };
}
