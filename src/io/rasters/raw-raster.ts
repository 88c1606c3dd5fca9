import type { Rect } from '../../core/rect';
import type { RawLayout } from '../datasets/descriptor';
import { type ByteRange, type ByteSource, checkWithin } from '../sources/byte-source';
import type { RasterInfo } from '../../model/raster';
import { getBytesPerSample } from '../../model/sample-type';
import { type FileRaster, copySamples, createPartView, forEachStrip } from './sample-views';

export type Strides = Pick<RawLayout, 'offset' | 'pixelStride' | 'rowStride'>;

/** The byte after the last sample. */
export function computeEndOffset(
  info: RasterInfo,
  { offset, pixelStride, rowStride }: Strides,
): number {
  const lastSample = (info.height - 1) * Math.max(rowStride, 0) + (info.width - 1) * pixelStride;
  return offset + lastSample + getBytesPerSample(info.sampleType);
}

/** Adds the ranges that copy `height` rows of `rowBytes` from a file into `to`. */
export function addRowRanges(
  ranges: ByteRange[],
  from: Omit<Strides, 'pixelStride'>,
  to: Omit<Strides, 'pixelStride'> & { readonly bytes: Uint8Array },
  height: number,
  rowBytes: number,
): ByteRange[] {
  const isContiguous = from.rowStride === rowBytes && to.rowStride === rowBytes;
  const [count, length] = isContiguous ? [1, height * rowBytes] : [height, rowBytes];
  for (let row = 0; row < count; row++) {
    const start = to.offset + row * to.rowStride;
    ranges.push({
      offset: from.offset + row * from.rowStride,
      into: to.bytes.subarray(start, start + length),
    });
  }
  return ranges;
}

export function createRawRaster(
  source: ByteSource,
  info: RasterInfo,
  strides: Strides,
): FileRaster {
  const { pixelStride, rowStride } = strides;
  const sampleBytes = getBytesPerSample(info.sampleType);
  checkWithin(source, 0, computeEndOffset(info, strides));

  /** Other bands that lie between the samples are read too. */
  function readRows(
    rect: Rect,
    into: Uint8Array,
    signal?: AbortSignal,
    pitch = rect.width,
  ): Promise<void> {
    const offset = strides.offset + rect.row * rowStride + rect.column * pixelStride;
    const span = (rect.width - 1) * pixelStride + sampleBytes;
    const to = createPartView(into, { ...rect, width: pitch }, rect, pixelStride);
    const ranges = addRowRanges([], { offset, rowStride }, to, rect.height, span);
    return source.read(rowStride < 0 ? ranges.reverse() : ranges, signal);
  }

  if (pixelStride === sampleBytes) return { info, read: readRows };
  return {
    info,
    read: (rect, into, signal, pitch = rect.width) =>
      forEachStrip(rect, pixelStride, async (strip, scratch) => {
        await readRows(strip, scratch, signal);
        const from = createPartView(scratch, strip, strip, pixelStride);
        copySamples(from, createPartView(into, { ...rect, width: pitch }, strip, sampleBytes), {
          ...strip,
          sampleBytes,
        });
      }),
  };
}
