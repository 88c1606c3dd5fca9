// Exposes one two-dimensional layer of an HDF5 dataset as a raster.

import { computeArea } from '../../../core/axes';
import { computeProduct } from '../../../core/math';
import type { FileSet } from '../../sources/file-set';
import { READER_LIMITS } from '../../limits';
import { memoryRaster } from '../../rasters/memory-raster';
import {
  type BlockGrid,
  createBlockRaster,
  checkBlocks,
  type StoredBlock,
} from '../../rasters/block-raster';
import type { RasterPlan } from '../../datasets/descriptor';
import { checkWithin } from '../../sources/byte-source';
import { COMPLEX_TYPES } from '../../../model/sample-type';
import { computeEndOffset, createRawRaster, type Strides } from '../../rasters/raw-raster';
import { createLimitError, createUnsupportedError, createFileChangedError } from '../../errors';
import type { Raster, RasterInfo } from '../../../model/raster';
import { listChunks } from './chunks';
import { type Container, openContainer } from './container';
import { type Dataset, findDataset } from './dataset';
import type { FileRaster } from '../../rasters/sample-views';

/** As layers, rows and columns: a vector is one row, and a matrix is one layer. */
function padToThreeAxes(values: readonly number[], missing: number): number[] {
  return [missing, missing, missing, ...values].slice(-3);
}

/** `unfolded` is the dataset as stored, if that has an axis of components. Its index lists the chunks. */
type ImageDataset = Dataset & { readonly unfolded?: Dataset };

/** Whether the last of three axes holds the real and imaginary parts, as in COSMO-SkyMed's images. */
function hasComponentAxis({ shape, storage }: Dataset): boolean {
  return (
    shape.length === 3 && shape[2] === 2 && (storage.kind !== 'chunked' || storage.shape[2] === 2)
  );
}

/** A dataset that is one image, or undefined. A last axis of length 2 becomes a complex type. */
async function findImageDataset(file: Container, path: string): Promise<ImageDataset | undefined> {
  const dataset = await findDataset(file, path);
  if (!dataset || dataset.shape.length === 2) return dataset;
  const { shape, maxShape, type, storage } = dataset;
  const sampleType = type.kind === 'number' && COMPLEX_TYPES[type.sampleType];
  if (!sampleType || !hasComponentAxis(dataset)) return undefined;
  return {
    ...dataset,
    shape: shape.slice(0, 2),
    maxShape: maxShape.slice(0, 2),
    type: { ...type, sampleType, size: 2 * type.size },
    storage:
      storage.kind === 'chunked' ? { ...storage, shape: storage.shape.slice(0, 2) } : storage,
    fill: undefined,
    unfolded: dataset,
  };
}

/** The plan of the image at `dataset` in the file at `path`, or undefined if there is none. */
export async function planImageDataset(
  file: Container,
  path: string,
  dataset: string,
): Promise<RasterPlan | undefined> {
  const stored = await findImageDataset(file, dataset);
  if (!stored) return undefined;
  const info = getPlaneInfo(file, stored, dataset);
  const storage = await getPlaneStorage(file, stored);
  if ('blocks' in storage) return { info, layout: { kind: 'hdf5', path, dataset } };
  checkWithin(file.source, 0, computeEndOffset(info, storage));
  return { info, layout: { kind: 'raw', path, ...storage } };
}

/** A dataset of numbers, seen as an image. */
function getPlaneInfo({ source }: Container, dataset: Dataset, name: string): RasterInfo {
  const { type, storage } = dataset;
  const [, height, width] = padToThreeAxes(dataset.shape, 1);
  const side = { count: Math.max(height, width), limit: READER_LIMITS.imageSide };
  if (side.count > side.limit)
    throw createLimitError(source.name, `rows or columns in ${name}`, side, 'Extract a subset.');
  if (type.kind !== 'number' || Math.min(height, width) < 1) {
    throw createUnsupportedError(
      source.name,
      `holds ${name} in an unusual type or size`,
      'Rewrite it as complex float32.',
    );
  }
  const [, azimuth, range] = padToThreeAxes(storage.kind === 'chunked' ? storage.shape : [], 1);
  const block = dataset.filters.length > 0 ? { azimuth, range } : undefined;
  return {
    name,
    format: 'HDF5',
    width,
    height,
    sampleType: type.sampleType,
    byteOrder: type.byteOrder,
    block,
  };
}

async function getPlaneStorage(
  file: Container,
  dataset: ImageDataset,
  layer = 0,
): Promise<Strides | BlockGrid> {
  const { storage, filters, fill: fillSample } = dataset;
  const pixelStride = dataset.type.size;
  const [, height, width] = padToThreeAxes(dataset.shape, 1);
  if (storage.kind === 'compact')
    throw createUnsupportedError(
      file.source.name,
      'holds its image inside an HDF5 header',
      'Rewrite it with h5repack -l CONTI.',
    );
  if (storage.kind === 'contiguous' && storage.address !== undefined) {
    const rowStride = width * pixelStride;
    return {
      offset: file.base + storage.address + layer * height * rowStride,
      pixelStride,
      rowStride,
    };
  }
  const [depth, azimuth, range] = padToThreeAxes(
    storage.kind === 'chunked' ? storage.shape : [height, width],
    1,
  );
  const shape = { azimuth, range };
  const decodedBytes = computeProduct([depth, azimuth, range, pixelStride]);
  if (decodedBytes === 0) throw new Error('its chunks are empty');
  const blocksPerRow = Math.ceil(width / range);
  const allSteps = filters.toReversed();
  const blocks = new Map<number, StoredBlock>();
  const indexed = dataset.unfolded ?? dataset;
  for (const { position, address, length, filterMask } of indexed.storage.kind === 'chunked'
    ? await listChunks(file, indexed, indexed.storage)
    : []) {
    const [slab, row, column] = padToThreeAxes(position.slice(0, dataset.shape.length), 0);
    if (!position.every(Number.isInteger))
      throw new Error(`chunk index ${position.join()} is not integral`);
    if (address === undefined || slab !== Math.floor(layer / depth) || column >= blocksPerRow)
      continue;
    const steps = filterMask
      ? filters.filter((_, index) => !(filterMask & (1 << index))).reverse()
      : allSteps;
    blocks.set(row * blocksPerRow + column, {
      offset: file.base + address,
      length,
      steps,
      minBytes: decodedBytes,
    });
  }
  const grid = {
    shape,
    decodedBytes,
    firstByte: (layer % depth) * computeArea(shape) * pixelStride,
    pixelStride,
    blocks,
    fillSample,
  };
  checkBlocks(file.source, grid);
  return grid;
}

/** One layer of a small dataset of metadata. */
export async function openPlane(
  file: Container,
  dataset: Dataset,
  name: string,
  layer = 0,
): Promise<Raster> {
  const info = getPlaneInfo(file, dataset, name);
  if (dataset.storage.kind === 'compact') {
    const size = info.height * info.width * dataset.type.size;
    return memoryRaster(info, dataset.storage.bytes.subarray(layer * size, (layer + 1) * size));
  }
  const storage = await getPlaneStorage(file, dataset, layer);
  return 'blocks' in storage
    ? createBlockRaster(file.source, info, storage)
    : createRawRaster(file.source, info, storage);
}

/** A chunked image. A contiguous one is opened as a flat raster. */
export async function openHdf5(
  files: FileSet,
  path: string,
  datasetPath: string,
  info: RasterInfo,
): Promise<FileRaster> {
  const file = await openContainer(await files.open(path));
  const dataset = await findImageDataset(file, datasetPath);
  const storage = dataset && (await getPlaneStorage(file, dataset));
  if (!storage || !('blocks' in storage)) throw createFileChangedError(file.source.name);
  return createBlockRaster(file.source, info, storage, files.decodePool);
}
