// Driver for Sentinel-1 SAFE products: swaths, bursts and their geolocation.

import { SAMPLE_TYPES } from '../../model/sample-type';
import { findBracket, interpolate } from '../../core/interpolate';
import { createGridGeolocation, type GroundPoint, createSpacing } from '../datasets/geolocation';
import { parseDate } from '../headers/dates';
import {
  findElements,
  toHeaderFields,
  type XmlElement,
  findElement,
  readXml,
  findText,
} from '../headers/xml';
import { type Geolocation, getBounds, type RasterInfo } from '../../model/raster';
import { wrapLongitude } from '../../geometry/ellipsoid';
import { InputError } from '../../core/errors';
import { type DatasetDescriptor, createDescriptor, type RasterPlan } from '../datasets/descriptor';
import { listFiles, findFile } from '../sources/file-set';
import { getDirectory, joinPath, getBaseName, stripExtension } from '../sources/paths';
import { MissingFilesError } from '../errors';
import { readDirectory } from '../containers/tiff/directory';
import { selectBurst } from '../../model/radar-geometry';
import { readAnnotationGeometry } from './sentinel1-orbit';
import { readTiff } from './tiff';
import { describeGroundSpacing } from './radar-geometry';
import type { DriverContext } from './driver';

interface TimedPoint extends GroundPoint {
  readonly seconds: number;
}

function parseSeconds(date: string | undefined): number {
  return Date.parse(date ?? '') / 1000;
}

/**
 * Creates a function that locates a stack of bursts from the times at which they start. Bursts
 * overlap, so the annotation's grid is followed by time: by line it is up to 2 km off.
 */
function createSwathGeolocator(
  fileName: string,
  root: XmlElement,
  rowSeconds: number,
  burstRows: number,
): (burstTimes: readonly (string | undefined)[]) => Geolocation | undefined {
  const elements = findElements(
    root,
    'geolocationGrid/geolocationGridPointList/geolocationGridPoint',
  );
  const points = elements.map((element): TimedPoint => {
    const fields = toHeaderFields(fileName, element);
    const [row, column, latitude, longitude] = ['line', 'pixel', 'latitude', 'longitude'].map(
      (key) => fields.number(key) ?? Number.NaN,
    );
    return {
      row,
      column,
      latitude,
      longitude,
      seconds: parseSeconds(parseDate(fields.text('azimuthTime'))),
    };
  });
  const tracks = [...Map.groupBy(points, ({ column }) => column).values()];

  function interpolateTrack(
    track: readonly TimedPoint[],
    row: number,
    seconds: number,
  ): GroundPoint {
    const bracket = findBracket(
      track.map((point) => point.seconds),
      seconds,
      'extend',
    );
    const longitudes = track.map(({ longitude }) => wrapLongitude(longitude, track[0].longitude));
    const latitude = interpolate(
      track.map((point) => point.latitude),
      bracket,
    );
    return {
      row,
      column: track[0].column,
      latitude,
      longitude: wrapLongitude(interpolate(longitudes, bracket), 0),
    };
  }

  return (burstTimes) => {
    if (burstTimes.length === 0) return createGridGeolocation(points);
    const edges = burstTimes.flatMap((time, burst) =>
      [0, burstRows - 1].map((row) => [
        burst * burstRows + row,
        parseSeconds(time) + row * rowSeconds,
      ]),
    );
    return createGridGeolocation(
      edges.flatMap(([row, seconds]) =>
        tracks.map((track) => interpolateTrack(track, row, seconds)),
      ),
    );
  };
}

/** In a sibling directory of the SAFE, or beside it if the files were dropped on their own. */
function findCompanionFiles(
  path: string,
  directory: string,
  extensions: readonly string[],
): string[] {
  const stem = stripExtension(getBaseName(path));
  return [`../${directory}/`, ''].flatMap((prefix) =>
    extensions.map((extension) => joinPath(getDirectory(path), prefix + stem + extension)),
  );
}

/** Reaching the tags of a deflated TIFF can take seconds, so the annotation is trusted instead. */
async function planRaster(
  context: DriverContext,
  path: string,
  described: RasterInfo,
  describedBy: string,
): Promise<RasterPlan> {
  if ((await context.files.open(path)).hasSlowSeek)
    return { info: described, layout: { kind: 'tiff', path, band: 0 } };
  const [{ info, layout }] = await readTiff(context, path);
  if (info.width !== described.width || info.height !== described.height) {
    throw new InputError(
      `${getBaseName(path)} has width ${info.width} and height ${info.height}, but ${describedBy} describes ` +
        `${described.width} and ${described.height}. If it is a crop, rename it and open it without the annotation.`,
    );
  }
  const { sampleType, byteOrder, block, noData } = info;
  return { info: { ...described, sampleType, byteOrder, block, noData }, layout };
}

/** A swath in one polarisation, then each of its bursts. */
export async function readAnnotation(
  context: DriverContext,
  annotationPath: string,
): Promise<DatasetDescriptor[]> {
  const source = await context.files.open(annotationPath);
  const path = await findFile(
    context.files,
    ...findCompanionFiles(annotationPath, 'measurement', ['.tiff', '.tif']),
  );
  if (path === undefined)
    throw new MissingFilesError(source.name, [`measurement/${stripExtension(source.name)}.tiff`]);
  const root = await readXml(source);
  const header = toHeaderFields(source.name, findElement(root, 'adsHeader'));
  const image = toHeaderFields(source.name, findElement(root, 'imageAnnotation/imageInformation'));
  const [swath, polarisation, date] = [
    header.text('swath'),
    header.text('polarisation'),
    parseDate(header.text('startTime')),
  ];
  const dataset = `${swath}/${polarisation}`;
  const isComplex = header.text('productType') === 'SLC';
  const incidenceDegrees = image.number('incidenceAngleMidSwath');
  const spacing = createSpacing(
    image.number('azimuthPixelSpacing'),
    image.number('rangePixelSpacing'),
  );
  const height = image.side('numberOfLines');

  const bursts = findElements(root, 'swathTiming/burstList/burst').map((burst) =>
    toHeaderFields(source.name, burst),
  );
  const burstRows = Number(findText(root, 'swathTiming/linesPerBurst'));
  if (bursts.length > 0 && bursts.length * burstRows !== height) {
    throw new InputError(
      `${source.name} lists bursts that do not add up to its ${height} lines. Download it again.`,
    );
  }
  const geolocateBursts = createSwathGeolocator(
    source.name,
    root,
    image.number('azimuthTimeInterval') ?? Number.NaN,
    burstRows,
  );
  const times = bursts.map((burst) => parseDate(burst.text('azimuthTime')));
  const described: RasterInfo = {
    name: `${header.text('missionId')} ${date?.slice(0, 10)} ${swath} ${polarisation}`,
    format: 'Sentinel-1 SAFE',
    width: image.side('numberOfSamples'),
    height,
    sampleType: isComplex ? 'CInt16' : 'UInt16',
    byteOrder: 'little',
    date,
    ...(isComplex
      ? { spacingMetres: spacing }
      : describeGroundSpacing(source.name, spacing, incidenceDegrees)),
    incidenceDegrees,
    geolocation: geolocateBursts(times),
    radar: isComplex ? readAnnotationGeometry(root) : undefined,
    acquisition: { swath, polarisation },
  };
  const { info, layout } = await planRaster(context, path, described, source.name);
  const paths = [path, annotationPath];

  const parts = bursts.map((burst, index) => {
    const from = { ...getBounds(info), row: index * burstRows, height: burstRows };
    const identity = {
      id: burst.number('burstId'),
      nodeSeconds: burst.number('azimuthAnxTime') ?? Number.NaN,
    };
    return createDescriptor({
      path,
      paths,
      dataset: `${dataset}/${index + 1}`,
      role: 'part',
      info: {
        ...info,
        name: `${info.name} burst ${index + 1}`,
        height: burstRows,
        date: times[index] ?? date,
        geolocation: geolocateBursts([times[index]]),
        radar: info.radar && selectBurst(info.radar, index),
        acquisition: { swath, polarisation, burst: identity },
      },
      layout: { kind: 'mosaic', pieces: [{ plan: { info, layout }, from, row: 0, column: 0 }] },
    });
  });
  return [createDescriptor({ path, paths, dataset, info, layout }), ...parts];
}

/** The name as ESA delivers it, or the processor's signature in a renamed file. */
async function isMeasurementFile({ files }: DriverContext, path: string): Promise<boolean> {
  if (/^s1[a-d]-\w+-(slc|grd)-/i.test(getBaseName(path))) return true;
  const directory = await readDirectory(await files.open(path));
  return (await directory.text('software')).startsWith('Sentinel-1 IPF');
}

/** Any TIFF. One that a Sentinel-1 annotation describes is read with it. */
export async function readMeasurement(
  context: DriverContext,
  path: string,
): Promise<DatasetDescriptor[]> {
  const annotationPaths = /^s1[a-d]-/i.test(getBaseName(path))
    ? findCompanionFiles(path, 'annotation', ['.xml'])
    : [];
  const annotation = await findFile(context.files, ...annotationPaths);
  if (annotation !== undefined) return context.listImages(annotation);
  const bands = await readTiff(context, path);
  if (bands[0].info.geolocation?.kind === 'transform' || !(await isMeasurementFile(context, path)))
    return bands;
  // The control points give no spacing: bursts overlap, so rows cover less ground than they seem to.
  const unknownSpacingReason =
    `${getBaseName(path)} is a Sentinel-1 measurement file without its annotation. ` +
    `Add annotation/${stripExtension(getBaseName(path))}.xml, or open the whole SAFE product.`;
  return bands.map(({ info, ...band }) => {
    // For the same reason they misplace the rows of an SLC by up to 2 km.
    const geolocation = SAMPLE_TYPES[info.sampleType].isComplex ? undefined : info.geolocation;
    return { ...band, info: { ...info, geolocation, unknownSpacingReason } };
  });
}

/** Users often delete unneeded swaths, so swaths without a raster are skipped. */
export async function readManifest(
  context: DriverContext,
  path: string,
): Promise<DatasetDescriptor[]> {
  const descriptors: DatasetDescriptor[] = [];
  for (const directory of [joinPath(getDirectory(path), 'measurement'), getDirectory(path)]) {
    for (const tiff of await listFiles(context.files, directory, (name) =>
      /^s1.*\.tiff?$/.test(name),
    )) {
      descriptors.push(...(await context.listImages(tiff)));
    }
  }
  if (descriptors.length === 0)
    throw new MissingFilesError(getBaseName(path), ['annotation/*.xml', 'measurement/*.tiff']);
  return descriptors;
}
