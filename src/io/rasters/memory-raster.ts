import { InputError } from '../../core/errors';
import { getBounds, type Raster, type RasterInfo } from '../../model/raster';
import { getBytesPerSample } from '../../model/sample-type';
import { copySamples, createPartView } from './sample-views';

type RequiredInfo = Pick<RasterInfo, 'width' | 'height' | 'sampleType'>;

/** An image over samples that are already in memory, packed row by row. They are not copied. */
export function memoryRaster(
  described: RequiredInfo & Partial<RasterInfo>,
  samples: ArrayBufferView,
): Raster {
  const info: RasterInfo = { name: 'image', format: 'memory', byteOrder: 'little', ...described };
  const sampleBytes = getBytesPerSample(info.sampleType);
  const bytes = new Uint8Array(samples.buffer, samples.byteOffset, samples.byteLength);
  if (bytes.length !== info.width * info.height * sampleBytes) {
    throw new InputError(
      `${bytes.length} bytes are not ${info.height} x ${info.width} ${info.sampleType} samples.`,
    );
  }
  return {
    info,
    async read(rect, into, signal) {
      signal?.throwIfAborted();
      copySamples(
        createPartView(bytes, getBounds(info), rect, sampleBytes),
        createPartView(into, rect, rect, sampleBytes),
        { ...rect, sampleBytes },
      );
    },
  };
}
