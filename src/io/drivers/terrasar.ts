// Driver for the complex (SSC) products of TerraSAR-X, TanDEM-X and PAZ.

import type { RadarGeometry } from '../../model/radar-geometry';
import type { Geolocation, RasterInfo } from '../../model/raster';
import { planCosarBursts } from '../containers/cosar';
import { planFlippedImage } from '../datasets/derived-plans';
import { createDescriptor, type DatasetDescriptor } from '../datasets/descriptor';
import { createGridGeolocation, sampleIndices } from '../datasets/geolocation';
import { createCorruptFileError, createUnsupportedError, MissingFilesError } from '../errors';
import { parseDate, parseSecondsSince } from '../headers/dates';
import {
  findElement,
  findElements,
  findNumber,
  findText,
  listFirstTags,
  readXml,
  type XmlElement,
} from '../headers/xml';
import { findFile, listFiles } from '../sources/file-set';
import { getBaseName, getDirectory, joinPath } from '../sources/paths';
import type { DriverContext } from './driver';
import {
  describeUnmodelledImage,
  describeZeroDopplerImage,
  METRES_PER_RANGE_SECOND,
} from './zero-doppler';

const MAX_GRID_NODES = 48;
const RASTER = 'productInfo/imageDataInfo/imageRaster';
const SCENE = 'productInfo/sceneInfo';
const COMPLEX_IMAGE = 'productSpecific/complexImageInfo';

/** For an image whose first line is its earliest, and whose first sample is its nearest. */
function describeImage(root: XmlElement, image: RasterInfo): RasterInfo {
  const firstLineTime = findText(root, `${SCENE}/start/timeUTC`);
  const nearRangeTime = findNumber(root, `${SCENE}/rangeTime/firstPixel`);
  const corners = findElements(root, `${SCENE}/sceneCornerCoord`).map((corner) => ({
    row: findNumber(corner, 'refRow') - 1,
    column: findNumber(corner, 'refColumn') - 1,
    latitude: findNumber(corner, 'lat'),
    longitude: findNumber(corner, 'lon'),
  }));
  return describeZeroDopplerImage(
    { ...image, geolocation: createGridGeolocation(corners) },
    {
      stateVectors: findElements(root, 'platform/orbit/stateVec').map((vector) => ({
        time: findText(vector, 'timeUTC'),
        position: ['posX', 'posY', 'posZ'].map((key) => findNumber(vector, key)),
        velocity: ['velX', 'velY', 'velZ'].map((key) => findNumber(vector, key)),
      })),
      firstLineTime,
      // Each spacing is named after the direction in which it is measured: along a column or a row.
      lineInterval: findNumber(root, `${RASTER}/columnSpacing`),
      rangeSpacing: findNumber(root, `${RASTER}/rowSpacing`) * METRES_PER_RANGE_SECOND,
      nearRange: nearRangeTime * METRES_PER_RANGE_SECOND,
      lookSide: findText(root, 'productInfo/acquisitionInfo/lookDirection'),
      sceneHeight: findNumber(root, `${SCENE}/sceneAverageHeight`),
      azimuthSpacing: findNumber(root, `${COMPLEX_IMAGE}/projectedSpacingAzimuth`),
      incidenceDegrees: findNumber(root, `${SCENE}/sceneCenterCoord/incidenceAngle`),
    },
  );
}

/** The grid in `GEOREF.xml`. It follows the terrain, where that of the orbit lies at one height. */
function readTerrainGrid(georeference: XmlElement, radar: RadarGeometry): Geolocation | undefined {
  const grid = findElement(georeference, 'geolocationGrid');
  const seconds = parseSecondsSince(
    findText(grid, 'gridReferenceTime/tReferenceTimeUTC'),
    radar.orbit.epochMs,
  );
  const rangeTime = findNumber(grid, 'gridReferenceTime/tauReferenceTime');
  const lines = [
    ...Map.groupBy(findElements(grid, 'gridPoint'), ({ attributes }) => attributes.iaz).values(),
  ];
  return createGridGeolocation(
    sampleIndices(lines.length, MAX_GRID_NODES).flatMap((line) =>
      sampleIndices(lines[0].length, MAX_GRID_NODES).map((node) => {
        const range = (rangeTime + findNumber(lines[0][node], 'tau')) * METRES_PER_RANGE_SECOND;
        return {
          row:
            (seconds + findNumber(lines[line][0], 't') - radar.firstLineSeconds) /
            radar.lineIntervalSeconds,
          column: (range - radar.nearRangeMetres) / radar.rangeSpacingMetres,
          latitude: findNumber(lines[line][node], 'lat'),
          longitude: findNumber(lines[line][node], 'lon'),
        };
      }),
    ),
  );
}

/** The main annotation. Layers whose files were deleted are skipped. */
export async function readTerraSar(
  { files }: DriverContext,
  path: string,
): Promise<DatasetDescriptor[]> {
  const source = await files.open(path);
  const root = await readXml(source);
  if (findText(root, 'productInfo/imageDataInfo/imageDataFormat')?.toUpperCase().includes('TIFF'))
    throw createUnsupportedError(
      source.name,
      'annotates a detected TerraSAR-X product',
      'Open the GeoTIFF in IMAGEDATA.',
    );
  const layers = findElements(root, 'productComponents/imageData');
  const order = findText(root, `${COMPLEX_IMAGE}/imageDataStartWith`) ?? '';
  const reversal = {
    reversesRows: order.startsWith('LATE'),
    reversesColumns: order.endsWith('FARRG'),
  };
  const mode = findText(root, 'productInfo/acquisitionInfo/imagingMode');
  const coordinates = findText(root, `${COMPLEX_IMAGE}/imageCoordinateType`) ?? 'ZERODOPPLER';
  const gridPath = await findFile(files, joinPath(getDirectory(path), 'ANNOTATION/GEOREF.xml'));
  const georeference =
    gridPath === undefined ? undefined : await readXml(await files.open(gridPath));
  const descriptors: DatasetDescriptor[] = [];
  const missing: string[] = [];
  for (const layer of layers) {
    const location = findElement(layer, 'file/location');
    const fileName = findText(location, 'filename') ?? '';
    const reference = joinPath(findText(location, 'path') ?? '', fileName);
    const imagePath = await findFile(
      files,
      ...[reference, fileName].map((each) => joinPath(getDirectory(path), each)),
    );
    if (imagePath === undefined) {
      missing.push(reference);
      continue;
    }
    const bursts = await planCosarBursts(files, imagePath);
    const isScanSar = mode === 'SC' || bursts.length > 1;
    const [height, width] = ['numberOfRows', 'numberOfColumns'].map((key) =>
      findNumber(root, `${RASTER}/${key}`),
    );
    const stored = bursts[0].info;
    if (!isScanSar && (stored.height !== height || stored.width !== width)) {
      throw createCorruptFileError(
        stored.name,
        `it has ${stored.height} lines of ${stored.width} samples, but ${source.name} describes ${height} of ${width}`,
      );
    }
    const polarisation = findText(layer, 'polLayer');
    for (const [index, burst] of bursts.entries()) {
      const plan = planFlippedImage(burst, reversal);
      const words = [
        polarisation,
        findText(layer, 'DRAoffset'),
        ...(isScanSar ? [findText(layer, 'beamID'), index + 1] : []),
      ];
      const dataset = words.filter((word) => word && word !== 'SRA').join('/') || fileName;
      const image = {
        ...plan.info,
        name: `${source.name} ${dataset}`,
        format: 'TerraSAR-X',
        date: parseDate(findText(root, `${SCENE}/start/timeUTC`)),
        acquisition: { polarisation },
      };
      const info =
        isScanSar || coordinates !== 'ZERODOPPLER'
          ? describeUnmodelledImage(
              image,
              isScanSar ? 'is a ScanSAR burst' : `has ${coordinates} coordinates`,
            )
          : describeImage(root, image);
      const geolocation =
        (georeference && info.radar && readTerrainGrid(georeference, info.radar)) ??
        info.geolocation;
      const paths = [imagePath, path, gridPath ?? []].flat();
      descriptors.push(
        createDescriptor({
          path,
          dataset,
          paths,
          info: { ...info, geolocation },
          layout: plan.layout,
        }),
      );
    }
  }
  if (layers.length === 0) throw createCorruptFileError(source.name, 'it lists no imageData');
  if (descriptors.length === 0) throw new MissingFilesError(source.name, missing);
  return descriptors;
}

/** A COSAR file, with the annotation that lies beside it or above its `IMAGEDATA` directory. */
export async function readCosar(
  context: DriverContext,
  path: string,
): Promise<DatasetDescriptor[]> {
  const { files, listImages } = context;
  for (const directory of [getDirectory(path), getDirectory(getDirectory(path))]) {
    for (const header of await listFiles(files, directory, /\.xml$/)) {
      if ((await listFirstTags(await files.open(header)))[0] !== 'level1product') continue;
      const images = await listImages(header).catch((error: unknown) => {
        if (error instanceof MissingFilesError) return [];
        throw error;
      });
      const own = images.filter(({ paths }) => paths.includes(path));
      if (own.length > 0) return own;
    }
  }
  const unknownSpacingReason = `${getBaseName(path)} is a COSAR file without its annotation. Add the product’s main XML file.`;
  const bursts = await planCosarBursts(files, path);
  return bursts.map(({ info, layout }, index) => {
    const dataset = bursts.length > 1 ? String(index + 1) : undefined;
    const name = dataset ? `${info.name} burst ${dataset}` : info.name;
    return createDescriptor({
      path,
      dataset,
      paths: [path],
      info: { ...info, name, unknownSpacingReason, acquisition: {} },
      layout,
    });
  });
}
