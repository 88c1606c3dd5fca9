// Driver for RADARSAT-2 SLC products: `product.xml` and one TIFF for each polarisation.

import { SAMPLE_TYPES } from '../../model/sample-type';
import { planFlippedImage, planIqImage } from '../datasets/derived-plans';
import { createDescriptor, type DatasetDescriptor, type RasterPlan } from '../datasets/descriptor';
import { createGridGeolocation } from '../datasets/geolocation';
import { createCorruptFileError, MissingFilesError } from '../errors';
import { parseEpochMs, parseSecondsSince } from '../headers/dates';
import {
  findElement,
  findElements,
  findNumber,
  findText,
  readXml,
  type XmlElement,
} from '../headers/xml';
import { findFile } from '../sources/file-set';
import { getDirectory, joinPath } from '../sources/paths';
import type { DriverContext } from './driver';
import { readTiff } from './tiff';
import { describeZeroDopplerImage } from './zero-doppler';

const RASTER = 'imageAttributes/rasterAttributes';
const GEOGRAPHY = 'imageAttributes/geographicInformation';

/** Products are stored north up: ascending ones with the last line first, descending ones with far range first. */
function describeImage(root: XmlElement, stored: RasterPlan): RasterPlan {
  const tiePoints = findElements(root, `${GEOGRAPHY}/geolocationGrid/imageTiePoint`).map(
    (point) => ({
      row: findNumber(point, 'imageCoordinate/line'),
      column: findNumber(point, 'imageCoordinate/pixel'),
      latitude: findNumber(point, 'geodeticCoordinate/latitude'),
      longitude: findNumber(point, 'geodeticCoordinate/longitude'),
    }),
  );
  const [reversesRows, reversesColumns] = ['line', 'pixel'].map(
    (axis) => findText(root, `${RASTER}/${axis}TimeOrdering`)?.toLowerCase() === 'decreasing',
  );
  const { info, layout } = planFlippedImage(
    { ...stored, info: { ...stored.info, geolocation: createGridGeolocation(tiePoints) } },
    { reversesRows, reversesColumns },
  );
  const processing = findElement(root, 'imageGenerationParameters/sarProcessingInformation');
  const epochMs = parseEpochMs(findText(processing, 'zeroDopplerTimeFirstLine'));
  const [first, last] = ['First', 'Last'].map((line) =>
    parseSecondsSince(findText(processing, `zeroDopplerTime${line}Line`), epochMs),
  );
  const header = {
    epochMs,
    stateVectors: findElements(
      root,
      'sourceAttributes/orbitAndAttitude/orbitInformation/stateVector',
    ).map((vector) => ({
      time: findText(vector, 'timeStamp'),
      position: ['x', 'y', 'z'].map((axis) => findNumber(vector, `${axis}Position`)),
      velocity: ['x', 'y', 'z'].map((axis) => findNumber(vector, `${axis}Velocity`)),
    })),
    firstLineTime: Number.isNaN(last) ? first : Math.min(first, last),
    lineInterval: Math.abs(last - first) / (info.height - 1),
    nearRange: findNumber(processing, 'slantRangeNearEdge'),
    rangeSpacing: findNumber(root, `${RASTER}/sampledPixelSpacing`),
    lookSide: findText(root, 'sourceAttributes/radarParameters/antennaPointing'),
    sceneHeight: findNumber(
      root,
      `${GEOGRAPHY}/referenceEllipsoidParameters/geodeticTerrainHeight`,
    ),
    azimuthSpacing: findNumber(root, `${RASTER}/sampledLineSpacing`),
    incidenceDegrees:
      (findNumber(processing, 'incidenceAngleNearRange') +
        findNumber(processing, 'incidenceAngleFarRange')) /
      2,
  };
  return { info: describeZeroDopplerImage(info, header), layout };
}

/** A detected product gives no image here: its TIFFs open by themselves. */
export async function readRadarsat2(
  context: DriverContext,
  path: string,
): Promise<DatasetDescriptor[]> {
  const source = await context.files.open(path);
  const root = await readXml(source);
  if (findText(root, `${RASTER}/dataType`) !== 'Complex') return [];
  const layers = findElements(root, 'imageAttributes/fullResolutionImageData');
  const [height, width] = ['numberOfLines', 'numberOfSamplesPerLine'].map((key) =>
    findNumber(root, `${RASTER}/${key}`),
  );
  const descriptors: DatasetDescriptor[] = [];
  for (const { text: fileName, attributes } of layers) {
    const imagePath = await findFile(context.files, joinPath(getDirectory(path), fileName));
    if (imagePath === undefined) continue;
    const bands = await readTiff(context, imagePath);
    const stored =
      bands.length === 2
        ? planIqImage(bands[0], bands[1])
        : bands.find(({ info }) => SAMPLE_TYPES[info.sampleType].isComplex);
    if (stored?.info.height !== height || stored.info.width !== width)
      throw createCorruptFileError(
        fileName,
        `it is not the complex image of ${height} lines and ${width} samples that ${source.name} describes`,
      );
    const dataset = attributes.pole ?? fileName;
    const naming = {
      name: `${findText(root, 'productId') ?? 'RADARSAT-2'} ${dataset}`,
      format: 'RADARSAT-2',
      band: undefined,
    };
    const info = { ...stored.info, ...naming, acquisition: { polarisation: attributes.pole } };
    descriptors.push(
      createDescriptor({
        path,
        dataset,
        paths: [imagePath, path],
        ...describeImage(root, { info, layout: stored.layout }),
      }),
    );
  }
  if (descriptors.length > 0 || layers.length === 0) return descriptors;
  throw new MissingFilesError(
    source.name,
    layers.map(({ text }) => text),
  );
}
