import { memoryRaster } from '../io/rasters/memory-raster';
import type { ImagePair, ImageRole, RasterInfo } from '../model/raster';
import type { SimulatedPair } from './simulate';

/** Float images share memory with `simulated`. `info` adds dates, spacing and the like to both. */
export function createRasters(
  simulated: Omit<SimulatedPair, 'truth'>,
  info: Partial<RasterInfo> = {},
): ImagePair {
  const { azimuth: height, range: width } = simulated.size;
  const { sampleType = 'CFloat32' } = simulated;
  const createRaster = (name: ImageRole) =>
    memoryRaster(
      { name, height, width, sampleType, ...info },
      sampleType === 'Byte' ? Uint8Array.from(simulated[name]) : simulated[name],
    );
  return { reference: createRaster('reference'), secondary: createRaster('secondary') };
}
