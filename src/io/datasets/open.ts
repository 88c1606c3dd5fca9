import { openTiff } from '../containers/tiff/structure';
import { simplifyLayout } from './derived-plans';
import type { RasterPlan } from './descriptor';
import { readWindowGround } from './geometry-layers';
import type { FileSet } from '../sources/file-set';
import { createMosaicRaster } from '../rasters/mosaic-raster';
import { createRawRaster } from '../rasters/raw-raster';
import type { FileRaster } from '../rasters/sample-views';
import {
  createFlippedRaster,
  createIqRaster,
  createPolarCodeRaster,
  createPolarRaster,
  createTransposedRaster,
  createBasebandReader,
} from '../rasters/derived-rasters';

/** Reads no sidecar again, so each worker can open its own copy cheaply. Nothing needs closing. */
export async function openDataset(files: FileSet, plan: RasterPlan): Promise<FileRaster> {
  const { phaseLayers, geometryLayers } = plan.layout;
  const stored = await openStoredSamples(files, plan);
  const open = (layer: RasterPlan) => openStoredSamples(files, layer);
  const raster: FileRaster = geometryLayers
    ? {
        ...stored,
        readGround: (layout, signal) => readWindowGround(geometryLayers, open, layout, signal),
      }
    : stored;
  if (!phaseLayers?.length) return raster;
  const layers = await Promise.all(phaseLayers.map(open));
  return { ...raster, baseband: { read: createBasebandReader(raster, layers) } };
}

async function openStoredSamples(files: FileSet, stored: RasterPlan): Promise<FileRaster> {
  const [info, layout] = [stored.info, simplifyLayout(stored)];
  const open = (plan: RasterPlan) => openDataset(files, plan);
  switch (layout.kind) {
    case 'raw':
      return createRawRaster(await files.open(layout.path), info, layout);
    case 'tiff':
      return openTiff(files, layout.path, layout.band, info);
    case 'hdf5':
      return (await import('../containers/hdf5/plane')).openHdf5(
        files,
        layout.path,
        layout.dataset,
        info,
      );
    case 'polar':
      return createPolarRaster(
        info,
        layout,
        await open(layout.amplitude),
        await open(layout.phase),
      );
    case 'transposed':
      return createTransposedRaster(info, await open(layout.source), layout.reversesColumns);
    case 'flipped':
      return createFlippedRaster(info, await open(layout.source), layout);
    case 'polar-codes':
      return createPolarCodeRaster(info, await open(layout.source), layout.amplitudes);
    case 'cosar':
      return (await import('../containers/cosar')).openCosar(files, layout, info);
    case 'zarr':
      return (await import('../containers/zarr/plane')).openZarr(files, layout, info);
    case 'iq':
      return createIqRaster(info, await open(layout.real), await open(layout.imaginary));
    case 'mosaic':
      return createMosaicRaster(info, layout.pieces, open);
  }
}
