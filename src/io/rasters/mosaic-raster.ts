import { containsRect, intersectRects, subtractRect, type Rect } from '../../core/rect';
import type { MosaicPiece, RasterPlan } from '../datasets/descriptor';
import { viewComponents, encodeComponents } from './decode';
import type { RasterInfo } from '../../model/raster';
import { getBytesPerSample } from '../../model/sample-type';
import {
  type FileRaster,
  copySamples,
  type SampleView,
  createPartView,
  createFillSample,
  fillSamples,
  forEachStrip,
} from './sample-views';

/** Finding the gaps between pieces takes quadratic time. Above this, the whole target is cleared. */
const MAX_SUBTRACTED_PIECES = 64;

function getDestinationRect({ from, row, column }: MosaicPiece): Rect {
  return { ...from, row, column };
}

/** Copies the samples whose first component is not `transparent`. */
function overlayPiece(
  bytes: Uint8Array,
  values: ArrayLike<number>,
  transparent: number,
  to: SampleView,
  size: Rect,
): void {
  const components = values.length / (size.height * size.width);
  for (let index = 0; index < size.height * size.width; index++) {
    const value = values[index * components];
    if (value === transparent || Object.is(value, transparent)) continue;
    const offset =
      to.offset +
      Math.floor(index / size.width) * to.rowStride +
      (index % size.width) * to.pixelStride;
    for (let byte = 0; byte < to.pixelStride; byte++)
      to.bytes[offset + byte] = bytes[index * to.pixelStride + byte];
  }
}

/** Pieces are opened when they are first read. */
export function createMosaicRaster(
  info: RasterInfo,
  pieces: readonly MosaicPiece[],
  open: (plan: RasterPlan) => Promise<FileRaster>,
): FileRaster {
  const sampleBytes = getBytesPerSample(info.sampleType);
  const fillSample = createFillSample(info);
  const opened = new Map<MosaicPiece, Promise<FileRaster>>();
  const openPiece = (piece: MosaicPiece) =>
    opened.getOrInsertComputed(piece, () => open(piece.plan));

  async function copyPiece(
    piece: MosaicPiece,
    part: Rect,
    targetRect: Rect,
    into: Uint8Array,
    signal?: AbortSignal,
  ) {
    const raster = await openPiece(piece);
    const { from, transparent } = piece;
    const toSourceRect = (destination: Rect): Rect => ({
      ...destination,
      row: destination.row - piece.row + from.row,
      column: destination.column - piece.column + from.column,
    });
    const hasSameEncoding =
      raster.info.sampleType === info.sampleType && raster.info.byteOrder === info.byteOrder;
    if (hasSameEncoding && transparent === undefined) {
      const { offset } = createPartView(into, targetRect, part, sampleBytes);
      return raster.read(toSourceRect(part), into.subarray(offset), signal, targetRect.width);
    }
    return forEachStrip(part, getBytesPerSample(raster.info.sampleType), async (strip, scratch) => {
      await raster.read(toSourceRect(strip), scratch, signal);
      const bytes = hasSameEncoding
        ? scratch
        : encodeComponents(viewComponents(scratch, raster.info), info);
      const to = createPartView(into, targetRect, strip, sampleBytes);
      if (transparent === undefined)
        copySamples(createPartView(bytes, strip, strip, sampleBytes), to, {
          ...strip,
          sampleBytes,
        });
      else overlayPiece(bytes, viewComponents(scratch, raster.info), transparent, to, strip);
    });
  }

  return {
    info,
    getBurstReader: (index) => ({
      read: async (rect, into, signal) => (await openPiece(pieces[index])).read(rect, into, signal),
    }),
    async read(rect, into, signal, pitch = rect.width) {
      const targetRect = { ...rect, width: pitch };
      const coversRect = (piece: MosaicPiece) =>
        piece.transparent === undefined && containsRect(getDestinationRect(piece), rect);
      const lowest = pieces.findLastIndex(coversRect);
      const visiblePieces = pieces
        .slice(Math.max(lowest, 0))
        .filter((piece) => intersectRects(getDestinationRect(piece), rect));
      const opaque = visiblePieces
        .filter(({ transparent }) => transparent === undefined)
        .map(getDestinationRect);
      const holes = opaque.length > MAX_SUBTRACTED_PIECES ? [] : opaque;
      for (const gap of holes.reduce(
        (gaps, hole) => gaps.flatMap((each) => subtractRect(each, hole)),
        [rect],
      )) {
        fillSamples(createPartView(into, targetRect, gap, sampleBytes), gap, fillSample);
      }
      for (const piece of visiblePieces) {
        const part = intersectRects(getDestinationRect(piece), rect);
        if (part) await copyPiece(piece, part, targetRect, into, signal);
      }
    },
  };
}
