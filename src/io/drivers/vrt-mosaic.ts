import { InputError } from '../../core/errors';
import { intersectRects, type Rect } from '../../core/rect';
import type { DatasetDescriptor, MosaicPiece } from '../datasets/descriptor';
import { joinPath, getBaseName } from '../sources/paths';
import { resolveReference } from '../sources/file-set';
import { createSpacing } from '../datasets/geolocation';
import { parseLeadingNumber } from '../headers/fields';
import { findElement, toHeaderFields, findText, type XmlElement } from '../headers/xml';
import { READER_LIMITS } from '../limits';
import { MissingFilesError, createUnsupportedError } from '../errors';
import { getBounds, type RasterInfo } from '../../model/raster';
import { COMPONENT_BYTES, SAMPLE_TYPES, type SampleType } from '../../model/sample-type';
import type { DriverContext } from './driver';

export const REWRITE_VRT = 'Write it out as a real raster with gdal_translate.';
const SOURCE_TAGS = new Set(['simplesource', 'complexsource']);
const VALUE_CHANGES = ['ScaleOffset', 'ScaleRatio', 'Exponent', 'LUT', 'ColorTableComponent'];

function parseRect(name: string, source: XmlElement, tag: string): Rect | undefined {
  const element = findElement(source, tag);
  if (!element) return undefined;
  const fields = toHeaderFields(name, element);
  const offsetLimits = { min: -READER_LIMITS.imageSide, max: READER_LIMITS.imageSide };
  return {
    row: fields.integer('yOff', offsetLimits),
    column: fields.integer('xOff', offsetLimits),
    height: fields.side('ySize'),
    width: fields.side('xSize'),
  };
}

function readMosaicPiece(
  name: string,
  source: XmlElement,
  bands: readonly DatasetDescriptor[],
): MosaicPiece[] {
  const fields = toHeaderFields(name, source);
  const { info, layout } =
    bands[fields.integer('SourceBand', { min: 1, max: bands.length, fallback: 1 }) - 1];
  const declared = toHeaderFields(name, findElement(source, 'SourceProperties'));
  const { width, height } = info;
  if (
    (declared.number('RasterXSize') ?? width) !== width ||
    (declared.number('RasterYSize') ?? height) !== height
  ) {
    throw new InputError(
      `${name} expects another size of ${info.name} than its width ${width} and height ${height}. ` +
        'Check that it is the right file.',
    );
  }
  const sourceRect = parseRect(name, source, 'SrcRect') ?? getBounds(info);
  const to = parseRect(name, source, 'DstRect') ?? { ...sourceRect, row: 0, column: 0 };
  if (to.height !== sourceRect.height || to.width !== sourceRect.width) {
    throw createUnsupportedError(name, `resamples ${info.name}`, REWRITE_VRT);
  }
  const from = intersectRects(sourceRect, getBounds(info));
  if (!from) return [];
  const row = to.row + from.row - sourceRect.row;
  const column = to.column + from.column - sourceRect.column;
  const transparent = source.tag === 'complexsource' ? fields.number('NODATA') : undefined;
  return [{ plan: { info, layout }, from, row, column, transparent }];
}

function listSources(name: string, band: XmlElement): XmlElement[] {
  const sources = band.children.filter(({ tag }) => tag.endsWith('source'));
  if (sources.length === 0 || sources.length > READER_LIMITS.vrtSources) {
    throw new InputError(
      `${name} has ${sources.length} sources in a band. It needs 1 to ${READER_LIMITS.vrtSources}.`,
    );
  }
  for (const source of sources) {
    const change = VALUE_CHANGES.find((tag) => {
      const text = findText(source, tag);
      return (
        text !== undefined && parseLeadingNumber(text) !== { ScaleOffset: 0, ScaleRatio: 1 }[tag]
      );
    });
    if (change || !SOURCE_TAGS.has(source.tag)) {
      throw createUnsupportedError(
        name,
        `changes values with ${change ?? source.tag}`,
        REWRITE_VRT,
      );
    }
  }
  return sources;
}

/** GDAL names one dataset of a product `HDF5:"file"://path`. */
function getSourceName(name: string, source: XmlElement): { reference: string; dataset?: string } {
  const reference = findText(source, 'SourceFilename') ?? 'a SourceFilename';
  const hdf5 = /^HDF5:"?(.+?)"?:\/+([^:]+)$/i.exec(reference);
  if (hdf5) return { reference: hdf5[1], dataset: hdf5[2] };
  // Other drivers may change the pixels: netCDF's flips some rasters vertically.
  const driver = /^([A-Z]\w+):/.exec(reference)?.[1];
  if (driver)
    throw createUnsupportedError(name, `has a source of GDAL's ${driver} driver`, REWRITE_VRT);
  return { reference };
}

function countPieces(pieces: readonly MosaicPiece[]): number {
  return pieces.reduce(
    (sum, { plan: { layout } }) =>
      sum + (layout.kind === 'mosaic' ? countPieces(layout.pieces) : 1),
    0,
  );
}

/** GDAL rounds and clips samples to an integer type that cannot hold them. */
function isValuePreserving(stored: SampleType, declared: SampleType): boolean {
  const [from, to] = [SAMPLE_TYPES[stored], SAMPLE_TYPES[declared]];
  if (from.isComplex !== to.isComplex) return false;
  if (from.component === to.component || to.component.startsWith('float')) return true;
  const isWider = COMPONENT_BYTES[to.component] > COMPONENT_BYTES[from.component];
  const keepsSign = from.component.startsWith('uint') || to.component.startsWith('int');
  return !from.component.startsWith('float') && isWider && keepsSign;
}

/** Pieces that agree keep their stored type, whatever the VRT declares, and so need no conversion. */
function getEncoding(name: string, declared: RasterInfo, pieces: readonly MosaicPiece[]) {
  const infos = pieces.map(({ plan }) => plan.info);
  const { isComplex } = SAMPLE_TYPES[declared.sampleType];
  const lossySource = infos.find(
    ({ sampleType }) => !isValuePreserving(sampleType, declared.sampleType),
  );
  if (lossySource)
    throw createUnsupportedError(
      name,
      `turns ${lossySource.sampleType} into ${declared.sampleType}`,
      REWRITE_VRT,
    );
  const { sampleType, byteOrder } = infos[0] ?? declared;
  const hasOneEncoding = infos.every(
    (info) => info.sampleType === sampleType && info.byteOrder === byteOrder,
  );
  const keepsNoData = !declared.noData || sampleType === declared.sampleType;
  if (hasOneEncoding && keepsNoData) return { sampleType, byteOrder };
  const isDouble = declared.sampleType.endsWith('64');
  return {
    sampleType: `${isComplex ? 'C' : ''}Float${isDouble ? 64 : 32}`,
    byteOrder: 'little',
  } as const;
}

/** Sentinel-1's swaths differ by under 1% in azimuth spacing. */
const MAX_RELATIVE_DIFFERENCE = 0.01;

/** The spacing and incidence of the first piece, each only if every other piece agrees. */
function findSharedGeometry(pieces: readonly MosaicPiece[]) {
  const findSharedValue = (getValue: (info: RasterInfo) => number | undefined) => {
    const values = pieces.map(({ plan }) => getValue(plan.info) ?? Number.NaN);
    const isShared = (value: number) => Math.abs(value / values[0] - 1) <= MAX_RELATIVE_DIFFERENCE;
    return values.every(isShared) ? values.at(0) : undefined;
  };
  const range = findSharedValue((info) => info.spacingMetres?.range ?? info.rangeSpacingMetres);
  const spacingMetres = createSpacing(
    findSharedValue((info) => info.spacingMetres?.azimuth),
    range,
  );
  return {
    spacingMetres,
    rangeSpacingMetres: spacingMetres ? undefined : range,
    incidenceDegrees: findSharedValue((info) => info.incidenceDegrees),
    unknownSpacingReason: pieces.at(0)?.plan.info.unknownSpacingReason,
  };
}

/** A band assembled from other images. Every missing file is named, at whatever depth. */
export async function readMosaicBand(
  context: DriverContext,
  vrtPath: string,
  band: XmlElement,
  declared: RasterInfo,
) {
  const name = getBaseName(vrtPath);
  const pieces: MosaicPiece[] = [];
  const paths = new Set<string>();
  const missing = new Set<string>();
  const references = new Map<string, string>();
  let leafCount = 0;
  for (const source of listSources(name, band)) {
    const { reference, dataset } = getSourceName(name, source);
    const path = await resolveReference(context.files, vrtPath, reference);
    // Without their directories, one dropped file would stand in for every burst of its name.
    const normalizedReference = joinPath('', reference);
    if (
      path === undefined ||
      (references.get(path) ?? normalizedReference) !== normalizedReference
    ) {
      missing.add(reference);
      continue;
    }
    references.set(path, normalizedReference);
    try {
      const images = await context.listImages(path);
      const bands =
        dataset === undefined ? images : images.filter((each) => each.dataset === dataset);
      if (bands.length === 0)
        throw new InputError(
          `${name} refers to ${dataset}, which is no image of ${getBaseName(path)}.`,
        );
      const sourcePieces = readMosaicPiece(name, source, bands);
      pieces.push(...sourcePieces);
      leafCount += countPieces(sourcePieces);
      for (const used of bands[0].paths) paths.add(used);
    } catch (error) {
      if (!(error instanceof MissingFilesError)) throw error;
      for (const file of error.missing) missing.add(`${file} (for ${reference})`);
    }
    if (leafCount > READER_LIMITS.vrtSources) {
      throw new InputError(
        `${name} has over ${READER_LIMITS.vrtSources} sources in all. ${REWRITE_VRT}`,
      );
    }
  }
  if (missing.size > 0) throw new MissingFilesError(name, [...missing]);
  const first = pieces.at(0)?.plan.info;
  const info: RasterInfo = {
    ...declared,
    ...getEncoding(name, declared, pieces),
    date: first?.date,
    ...findSharedGeometry(pieces),
  };
  return { info, layout: { kind: 'mosaic', pieces } as const, paths: [...paths] };
}
