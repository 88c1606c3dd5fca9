import { swapBytes } from '../rasters/decode';

export interface Prediction {
  readonly rowBytes: number;
  readonly sampleBytes: number;
  readonly samplesPerPixel: number;
  readonly isBigEndian: boolean;
}

/** Gathers words that were stored as planes of their first bytes, their second bytes and so on. */
export function unshuffle(
  planes: Uint8Array,
  into: Uint8Array,
  wordBytes: number,
  reversed = false,
): void {
  const count = Math.floor(planes.length / wordBytes);
  const getPlaneOffset = (byte: number) => (reversed ? wordBytes - 1 - byte : byte) * count;
  const target = new DataView(into.buffer, into.byteOffset, into.length);
  const source = new DataView(planes.buffer, planes.byteOffset, planes.length);
  const [groupedBytes, groupedCount] = [wordBytes & ~3, count & ~3];
  for (let byte = 0; byte < groupedBytes; byte += 4) {
    const offsets = [0, 1, 2, 3].map((plane) => getPlaneOffset(byte + plane));
    transposeBytes(source, offsets, target, byte, wordBytes, groupedCount);
  }
  for (let byte = 0; byte < wordBytes; byte++) {
    const plane = getPlaneOffset(byte);
    for (let index = byte < groupedBytes ? groupedCount : 0; index < count; index++)
      into[index * wordBytes + byte] = planes[plane + index];
  }
}

/** Interleaves four planes, in blocks of 4 x 4 bytes, into words that are `stride` bytes apart. */
function transposeBytes(
  source: DataView,
  [first, second, third, fourth]: readonly number[],
  target: DataView,
  start: number,
  stride: number,
  count: number,
): void {
  for (let index = 0, offset = start; index < count; index += 4, offset += 4 * stride) {
    const a = source.getInt32(first + index, true);
    const b = source.getInt32(second + index, true);
    const c = source.getInt32(third + index, true);
    const d = source.getInt32(fourth + index, true);
    const lowEven = (a & 0x00ff00ff) | ((b & 0x00ff00ff) << 8);
    const lowOdd = ((a >> 8) & 0x00ff00ff) | (b & ~0x00ff00ff);
    const highEven = (c & 0x00ff00ff) | ((d & 0x00ff00ff) << 8);
    const highOdd = ((c >> 8) & 0x00ff00ff) | (d & ~0x00ff00ff);
    target.setInt32(offset, (lowEven & 0xffff) | (highEven << 16), true);
    target.setInt32(offset + stride, (lowOdd & 0xffff) | (highOdd << 16), true);
    target.setInt32(offset + 2 * stride, (lowEven >>> 16) | (highEven & ~0xffff), true);
    target.setInt32(offset + 3 * stride, (lowOdd >>> 16) | (highOdd & ~0xffff), true);
  }
}

function accumulateRows(
  words: Uint8Array | Uint16Array | Int32Array,
  rowWords: number,
  step: number,
): void {
  for (let start = 0; start < words.length; start += rowWords) {
    for (let offset = start + step; offset < start + rowWords; offset++)
      words[offset] += words[offset - step];
  }
}

function accumulateRows64(halves: Uint32Array, rowHalves: number, step: number): void {
  for (let start = 0; start < halves.length; start += rowHalves) {
    for (let offset = start + step; offset < start + rowHalves; offset += 2) {
      const low = halves[offset] + halves[offset - step];
      halves[offset] = low;
      halves[offset + 1] += halves[offset + 1 - step] + (low > 0xffffffff ? 1 : 0);
    }
  }
}

/**
 * TIFF's predictor 2, in place, leaving little-endian samples. As in libtiff a whole sample counts
 * as one integer, even if it is complex or floating.
 */
export function decodeHorizontalPredictor(bytes: Uint8Array, prediction: Prediction): void {
  const { rowBytes, sampleBytes, samplesPerPixel, isBigEndian } = prediction;
  const { buffer, byteOffset, length } = bytes;
  if (isBigEndian) swapBytes(bytes, sampleBytes);
  if (sampleBytes === 8)
    return accumulateRows64(
      new Uint32Array(buffer, byteOffset, length / 4),
      rowBytes / 4,
      2 * samplesPerPixel,
    );
  const Words = sampleBytes === 4 ? Int32Array : sampleBytes === 2 ? Uint16Array : Uint8Array;
  accumulateRows(
    new Words(buffer as ArrayBuffer, byteOffset, length / sampleBytes),
    rowBytes / sampleBytes,
    samplesPerPixel,
  );
}

/** TIFF's predictor 3, in place, leaving little-endian samples. */
export function decodeFloatPredictor(bytes: Uint8Array, prediction: Prediction): void {
  const { rowBytes, sampleBytes, samplesPerPixel } = prediction;
  accumulateRows(bytes, rowBytes, samplesPerPixel);
  const planes = new Uint8Array(rowBytes);
  for (let start = 0; start + rowBytes <= bytes.length; start += rowBytes) {
    const row = bytes.subarray(start, start + rowBytes);
    planes.set(row);
    unshuffle(planes, row, sampleBytes, true);
  }
}
