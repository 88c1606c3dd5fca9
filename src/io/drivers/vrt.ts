// Driver for GDAL VRT files. `vrt-mosaic.ts` reads the bands that have sources.

import { InputError } from '../../core/errors';
import { type DatasetDescriptor, createDescriptor, type RawLayout } from '../datasets/descriptor';
import { foldName, getBaseName, stripExtension } from '../sources/paths';
import { resolveReference } from '../sources/file-set';
import { createAffineGeolocation } from '../datasets/geolocation';
import { findElements, toHeaderFields, readXml, findText, type XmlElement } from '../headers/xml';
import { READER_LIMITS } from '../limits';
import { computeEndOffset } from '../rasters/raw-raster';
import { MissingFilesError, createUnsupportedError } from '../errors';
import type { RasterInfo } from '../../model/raster';
import { getBytesPerSample, SAMPLE_TYPES, type SampleType } from '../../model/sample-type';
import { createBandIdentity, describeSizeMismatch } from './raw-bands';
import type { DriverContext } from './driver';
import { readMosaicBand, REWRITE_VRT } from './vrt-mosaic';

const DATA_TYPES = Object.fromEntries(
  Object.keys(SAMPLE_TYPES).map((type) => [type, type as SampleType]),
);

async function readRawBand(
  { files }: DriverContext,
  vrtPath: string,
  band: XmlElement,
  described: RasterInfo,
) {
  const fields = toHeaderFields(getBaseName(vrtPath), band);
  const reference = fields.text('SourceFilename');
  if (reference === undefined) {
    throw new InputError(
      `${fields.fileName} has no "SourceFilename". Set it to the raster's name.`,
    );
  }
  const path = await resolveReference(files, vrtPath, reference);
  if (path === undefined) throw new MissingFilesError(fields.fileName, [reference]);

  const sampleBytes = getBytesPerSample(described.sampleType);
  const pixelStride = fields.integer('PixelOffset', { min: sampleBytes, fallback: sampleBytes });
  const layout: RawLayout = {
    kind: 'raw',
    path,
    offset: fields.integer('ImageOffset', { fallback: 0 }),
    pixelStride,
    rowStride: fields.integer('LineOffset', {
      min: pixelStride * (described.width - 1) + sampleBytes,
      fallback: pixelStride * described.width,
    }),
  };
  const byteOrder = fields.choice('ByteOrder', { LSB: 'little', MSB: 'big' } as const, 'little');
  const info = { ...described, byteOrder };
  const { size } = await files.open(path);
  const end = computeEndOffset(info, layout);
  if (size < end) throw describeSizeMismatch(path, size, fields.fileName, info, end);
  return { info, layout, paths: [path] };
}

/** Other VRTs may show part of a file, but a sidecar that omits rows has the wrong size. */
async function checkComplete(
  { files }: DriverContext,
  vrtName: string,
  info: RasterInfo,
  layout: RawLayout,
) {
  const { size } = await files.open(layout.path);
  const expected = info.height * layout.rowStride;
  if (layout.offset === 0 && size > expected)
    throw describeSizeMismatch(layout.path, size, vrtName, info, expected);
}

export async function readVrt(
  context: DriverContext,
  vrtPath: string,
): Promise<DatasetDescriptor[]> {
  const source = await context.files.open(vrtPath);
  const root = await readXml(source);
  const dataset = toHeaderFields(source.name, root);
  const bands = findElements(root, 'VRTRasterBand');
  if (bands.length === 0 || bands.length > READER_LIMITS.bands) {
    throw new InputError(
      `${source.name} has ${bands.length} VRTRasterBand elements. It needs 1 to ${READER_LIMITS.bands}.`,
    );
  }
  const transform = findText(root, 'GeoTransform')?.split(',').map(Number) ?? [];
  const stem = stripExtension(vrtPath);

  const descriptors: DatasetDescriptor[] = [];
  for (const [index, band] of bands.entries()) {
    const fields = toHeaderFields(source.name, band);
    const subClass = fields.text('subClass') ?? 'VRTSourcedRasterBand';
    const read = { vrtrawrasterband: readRawBand, vrtsourcedrasterband: readMosaicBand }[
      subClass.toLowerCase()
    ];
    if (!read) throw createUnsupportedError(source.name, `has a ${subClass}`, REWRITE_VRT);
    const { info, layout, paths } = await read(context, vrtPath, band, {
      name: source.name,
      format: 'VRT',
      width: dataset.side('rasterXSize'),
      height: dataset.side('rasterYSize'),
      sampleType: fields.choice('dataType', DATA_TYPES),
      byteOrder: 'little',
      noData: fields.number('NoDataValue'),
      geolocation: createAffineGeolocation(dataset.text('SRS'), transform),
    });
    // `a.slc.vrt` beside `a.slc` is one more sidecar of that raster, not another image.
    const isSidecar = layout.kind === 'raw' && foldName(layout.path) === foldName(stem);
    if (isSidecar && bands.length === 1) await checkComplete(context, source.name, info, layout);
    const path = isSidecar ? layout.path : vrtPath;
    const { dataset: name, naming } = createBandIdentity(
      path,
      index,
      bands.length,
      fields.text('Description'),
    );
    descriptors.push(
      createDescriptor({
        path,
        dataset: name,
        paths: [...paths, vrtPath],
        info: { ...info, ...naming },
        layout,
      }),
    );
  }
  return descriptors;
}
