// An image whose masked pixels read as fill, for the checks that sample it before a run.
import type { PixelMask } from '../../model/pixel-mask';
import type { Raster } from '../../model/raster';
import { createFillSample, createPartView, fillSamples } from './sample-views';

const maskedRasters = new WeakMap<PixelMask, WeakMap<Raster, Raster>>();

function createMaskedRaster(raster: Raster, mask: PixelMask): Raster {
  const fillSample = createFillSample(raster.info);
  const wrapReader = (source: Pick<Raster, 'read'>): Pick<Raster, 'read'> => ({
    async read(rect, into, signal) {
      await source.read(rect, into, signal);
      mask.forEachSpan(rect, (row, column, end) => {
        const span = { row, column, height: 1, width: end - column };
        fillSamples(createPartView(into, rect, span, fillSample.length), span, fillSample);
      });
    },
  });
  const { info, baseband, readsWholeRows } = raster;
  return {
    info,
    readsWholeRows,
    ...wrapReader(raster),
    baseband: baseband && wrapReader(baseband),
  };
}

/** The same object for the same arguments, so that results can be cached by it. */
export function getMaskedRaster(raster: Raster, mask: PixelMask): Raster {
  return maskedRasters
    .getOrInsertComputed(mask, () => new WeakMap())
    .getOrInsertComputed(raster, () => createMaskedRaster(raster, mask));
}
