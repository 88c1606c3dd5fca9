// NISAR's ROFF and GOFF. Their offsets are in metres, and leave out what orbits and terrain predict.
import { mapAxes, pair, ZERO, type Axis, type AxisPair } from '../../core/axes';
import { InputError } from '../../core/errors';
import { clamp } from '../../core/math';
import { parseParams } from '../../model/parameters';
import { getSize, type ImageRole, type Raster, type RasterInfo } from '../../model/raster';
import { openContainer, type Container } from '../containers/hdf5/container';
import { findDataset } from '../containers/hdf5/dataset';
import { listMemberNames } from '../containers/hdf5/groups';
import { openPlane } from '../containers/hdf5/plane';
import { readNumber, readNumbers, readString, readTextAttribute } from '../containers/hdf5/values';
import {
  convertEpoch,
  readMapGeometry,
  readRadarGeometry,
  readTimeAxis,
} from '../drivers/nisar-geometry';
import { parseDate } from '../headers/dates';
import { readPixels } from '../rasters/decode';
import type { ByteSource } from '../sources/byte-source';
import { assertCellCount, createConvertedField } from './converted-field';
import type { OpenedResults, ResultContext } from './isce-results';
import { convertBands, openResultBands, type OffsetMap } from './offset-map';

const BANDS = {
  azimuth: 'alongTrackOffset',
  range: 'slantRangeOffset',
  snr: 'snr',
  peak: 'correlationSurfacePeak',
  azimuthVariance: 'alongTrackOffsetVariance',
  rangeVariance: 'slantRangeOffsetVariance',
  covariance: 'crossOffsetVariance',
};
/** The fraction by which the spacings of one radar grid may differ between files. */
const SPACING_TOLERANCE = 1e-4;

interface Layer extends Omit<OffsetMap, 'axes'> {
  readonly file: Container;
  /** Such as `science/LSAR/ROFF`, `frequencyA` and `layer1`. */
  readonly product: string;
  readonly frequency: string;
  readonly layer: string;
  readonly path: string;
}

async function openLayerRaster(file: Container, path: string, index = 0) {
  const dataset = await findDataset(file, path);
  return dataset && openPlane(file, dataset, path, index);
}

/** The plane of `groundTrackVelocity` in `group` that is nearest the ellipsoid. */
async function openGroundSpeed(file: Container, group: string): Promise<Raster | undefined> {
  const heights = Array.from(await readNumbers(file, `${group}/heightAboveEllipsoid`), Math.abs);
  const path = `${group}/groundTrackVelocity`;
  const isCube = (await findDataset(file, path))?.shape.length === 3;
  const index = heights.reduce((best, height, each) => (height < heights[best] ? each : best), 0);
  return openLayerRaster(file, path, isCube ? index : 0);
}

async function* listLayers(
  file: Container,
  product: string,
  parent: string,
): AsyncGenerator<Layer> {
  const listGroups = async (path: string, pattern: RegExp) =>
    (await listMemberNames(file, `${product}/${parent}/${path}`)).filter((name) =>
      pattern.test(name),
    );
  const readDate = async (role: ImageRole) =>
    parseDate(
      await readString(file, product.replace(/\w+$/, `identification/${role}ZeroDopplerStartTime`)),
    );
  const dates = {
    referenceDate: await readDate('reference'),
    secondaryDate: await readDate('secondary'),
  };
  for (const frequency of await listGroups('', /^frequency/))
    for (const polarisation of await listGroups(`${frequency}/pixelOffsets`, /^[HVRL][HV]$/))
      for (const layer of await listGroups(
        `${frequency}/pixelOffsets/${polarisation}`,
        /^layer\d+$/,
      )) {
        const path = `${product}/${parent}/${frequency}/pixelOffsets/${polarisation}/${layer}`;
        const name = `${layer} ${frequency} ${polarisation} of ${file.source.name}`;
        const bands = await openResultBands(BANDS, (band) =>
          openLayerRaster(file, `${path}/${band}`),
        );
        if (!bands) throw new InputError(`${name} lacks ${BANDS.azimuth} or ${BANDS.range}.`);
        const unit = (await readTextAttribute(file, `${path}/${BANDS.range}`, 'units')) ?? '';
        if (!/^m(eters?)?$/.test(unit.trim()))
          throw new InputError(
            `${BANDS.range} of ${name} has the unit ${JSON.stringify(unit)}. Expected meters.`,
          );
        yield { file, product, frequency, layer, path, name, bands, ...dates };
      }
}

async function createGeocodedMap(layer: Layer): Promise<OffsetMap> {
  const { file, product, path, bands } = layer;
  const addTransform = async (raster: Raster, group: string) => ({
    ...raster,
    info: {
      ...raster.info,
      ...(await readMapGeometry(file, group, 'xCoordinates', 'yCoordinates')),
    },
  });
  const cube = `${product}/metadata/radarGrid`;
  const speed = await openGroundSpeed(file, cube);
  return {
    ...layer,
    axes: 'radar',
    bands: { ...bands, range: await addTransform(bands.range, path) },
    groundSpeed: speed && (await addTransform(speed, cube)),
  };
}

export function isImageOfDay(info?: RasterInfo, date?: string): boolean {
  return date !== undefined && info?.date?.slice(0, 10) === date.slice(0, 10);
}

/** The index of the node of an evenly spaced axis that is nearest `value`. */
function findNode(nodes: ArrayLike<number>, value: number): number {
  const last = nodes.length - 1;
  return clamp(Math.round((last * (value - nodes[0])) / (nodes[last] - nodes[0])) || 0, 0, last);
}

/** The run of one ROFF layer: in the open reference if it is the product's, else in a placeholder. */
async function readRadarLayer(layer: Layer, context: ResultContext): Promise<OpenedResults> {
  const { file, product, frequency, name, bands } = layer;
  const group = `${product}/swaths/${frequency}/pixelOffsets`;
  const parameters = `${product}/metadata/processingInformation/parameters/pixelOffsets/${frequency}`;
  async function readRequired(path: string): Promise<number> {
    const value = (await readNumber(file, path)) ?? NaN;
    if (value >= 0) return value;
    throw new InputError(`${file.source.name} has no valid ${path}.`);
  }
  const readPair = async (path: string, suffix: string) =>
    pair(
      await readRequired(`${path}/alongTrack${suffix}`),
      await readRequired(`${path}/slantRange${suffix}`),
    );
  const fullSearch = await readPair(`${parameters}/${layer.layer}`, 'SearchWindowSize');
  const params = parseParams({
    method: 'ampcor',
    window: await readPair(`${parameters}/${layer.layer}`, 'WindowSize'),
    search: mapAxes((axis) => fullSearch[axis] >> 1),
    skip: await readPair(parameters, 'SkipWindowSize'),
  });
  const { window, skip } = params;
  const count = getSize(bands.range.info);
  assertCellCount(name, count);
  const lineSeconds = (await readRequired(`${group}/zeroDopplerTimeSpacing`)) / skip.azimuth;
  const rangeMetres = (await readRequired(`${group}/slantRangeSpacing`)) / skip.range;
  const times = await readTimeAxis(file, `${group}/zeroDopplerTime`);
  const ranges = await readNumbers(file, `${group}/slantRange`);

  const cube = `${product}/metadata/geolocationGrid`;
  const speedRaster = await openGroundSpeed(file, cube);
  if (!speedRaster)
    throw new InputError(
      `${file.source.name} has no ${cube}/groundTrackVelocity, which converts its along-track metres to lines.`,
    );
  const speeds = await readPixels(speedRaster);
  const cubeTimes = convertEpoch(await readTimeAxis(file, `${cube}/zeroDopplerTime`), times);
  const cubeRanges = await readNumbers(file, `${cube}/slantRange`);
  const results = createConvertedField(await convertBands(bands, readPixels), (index) => {
    const row = findNode(cubeTimes, times.seconds[Math.floor(index / count.range)]);
    const speed =
      speeds[row * speedRaster.info.width + findNode(cubeRanges, ranges[index % count.range])];
    return { azimuth: pair(1 / (speed * lineSeconds), 0), range: pair(0, 1 / rangeMetres) };
  });

  const radar = context.reference?.radar;
  const isOpen =
    radar &&
    isImageOfDay(context.reference, layer.referenceDate) &&
    Math.abs(radar.lineIntervalSeconds / lineSeconds - 1) < SPACING_TOLERANCE &&
    Math.abs(radar.rangeSpacingMetres / rangeMetres - 1) < SPACING_TOLERANCE;
  // The axes give the pixel `window >> 1` of each window, which all layers share.
  let firstCentre: AxisPair;
  if (isOpen) {
    const [seconds] = convertEpoch(times, { seconds: [], epochMs: radar.orbit.epochMs });
    firstCentre = pair(
      Math.round((seconds - radar.firstLineSeconds) / lineSeconds),
      Math.round((ranges[0] - radar.nearRangeMetres) / rangeMetres),
    );
  } else {
    const start = await readPair(parameters, 'StartPixel');
    const layerNames = (await listMemberNames(file, parameters)).filter((each) =>
      each.startsWith('layer'),
    );
    const windows = await Promise.all(
      layerNames.map((each) => readPair(`${parameters}/${each}`, 'WindowSize')),
    );
    firstCentre = mapAxes(
      (axis) => start[axis] + (Math.min(...windows.map((each) => each[axis])) >> 1),
    );
  }
  const { geolocation, spacingMetres, incidenceDegrees } = await readRadarGeometry(
    file,
    product,
    `${frequency}/pixelOffsets`,
    `${group}/zeroDopplerTime`,
  );
  const toPixels = (nodes: readonly number[], axis: Axis) =>
    nodes.map((node) => firstCentre[axis] + node * skip[axis]);
  function selectImage(role: ImageRole, date?: string): RasterInfo {
    const info = context[role];
    if (isOpen && info && isImageOfDay(info, date)) return info;
    return {
      name: `${role} of ${file.source.name} ${frequency}`,
      format: 'unknown',
      height: 2 * Math.abs(firstCentre.azimuth) + count.azimuth * skip.azimuth,
      width: 2 * Math.abs(firstCentre.range) + count.range * skip.range,
      sampleType: 'CFloat32',
      byteOrder: 'little',
      date,
      incidenceDegrees,
      spacingMetres: spacingMetres && mapAxes((axis) => spacingMetres[axis] / skip[axis]),
      geolocation:
        geolocation?.kind === 'grid'
          ? {
              ...geolocation,
              rows: toPixels(geolocation.rows, 'azimuth'),
              columns: toPixels(geolocation.columns, 'range'),
            }
          : undefined,
    };
  }
  const start = mapAxes((axis) => firstCentre[axis] - (window[axis] >> 1));
  return {
    name,
    hasKnownPositions: true,
    notes: [],
    record: {
      reference: selectImage('reference', layer.referenceDate),
      secondary: selectImage('secondary', layer.secondaryDate),
      params,
      layout: { kind: 'grid', window, start, skip, count },
      gross: ZERO,
      givenGross: ZERO,
      results,
    },
  };
}

/** A run for each layer of a ROFF, or a map for each layer of a GOFF. */
export async function* readNisarOffsets(
  source: ByteSource,
  context: ResultContext,
): AsyncGenerator<OpenedResults | OffsetMap> {
  const file = await openContainer(source);
  for (const band of await listMemberNames(file, 'science')) {
    for await (const layer of listLayers(file, `science/${band}/ROFF`, 'swaths'))
      yield readRadarLayer(layer, context);
    for await (const layer of listLayers(file, `science/${band}/GOFF`, 'grids'))
      yield createGeocodedMap(layer);
  }
}
