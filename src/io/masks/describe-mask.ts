import CRC32 from 'crc-32';
import { rasterizeMask, type MaskPart } from '../../model/pixel-mask';
import { getSize, type RasterInfo } from '../../model/raster';

/** What a run summary records of a mask. The checksum identifies its pixels, whatever their source. */
export function describeMask(parts: readonly MaskPart[] | undefined, reference: RasterInfo) {
  if (!parts?.length) return undefined;
  const mask = rasterizeMask(parts, getSize(reference));
  const crc32 = CRC32.bstr(mask.encode().lengths) >>> 0;
  return { names: parts.map(({ name }) => name), fraction: mask.fraction, crc32 };
}
